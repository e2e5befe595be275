//! Positioned cells from a worksheet, a CSV file or a document's table, and their conversion to tables in a document.

mod cells;
mod columns;
mod headers;
mod hidden;
mod layout;
mod sheet;
#[cfg(test)]
mod tests;
mod unit_notes;
mod writer;

pub use cells::{Grid, MergedRange, check_text_size};
pub use hidden::HiddenIndexes;
pub use unit_notes::mark_unit_notes_as_captions;
