//! Writes to standard output and standard error. Unlike `println!`, these functions do not panic on a broken pipe,
//! which occurs when a reader such as `head` exits.

use std::{
    fmt::Display,
    io::{self, Write},
};

use footnote_engine::Engine;

pub fn print_stdout(text: impl Display) {
    writeln!(io::stdout(), "{}", strip_control_characters(&text.to_string())).ok();
}

pub fn print_stderr(text: impl Display) {
    writeln!(io::stderr(), "{}", strip_control_characters(&text.to_string())).ok();
}

/// Prints and clears the pending storage notices. Reading the history can add some, so call this after reading.
pub fn print_storage_notices(engine: &Engine) {
    engine.take_notices().into_iter().for_each(print_stderr);
}

/// Keeps newlines and tabs. Other control characters from a page or a model could form terminal escape sequences.
fn strip_control_characters(text: &str) -> String {
    text.replace(|character: char| character.is_control() && !matches!(character, '\n' | '\t'), "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strips_control_characters_except_newline_and_tab() {
        assert_eq!(strip_control_characters("a\u{1b}[2J\u{7}\r\n\tb\u{9b}"), "a[2J\n\tb");
    }
}
