//! Reads Rich Text (.rtf) with all tracked changes accepted, and the HTML that Outlook encapsulates in it.

mod fonts;
mod interpreter;
mod lexer;
mod table;
#[cfg(test)]
mod tests;
mod writer;

pub use interpreter::read_rtf;
