//! Reads the authors, date and publication details that a document prints on its first page. A field without
//! positive evidence stays empty.

mod byline;
mod imprint;
mod properties;
mod text_block;

pub use byline::find_authors;
pub use imprint::{read_citation_line, read_imprint};
pub use properties::{is_placeholder, refine_office_metadata, validate_declared_author};
pub use text_block::TextBlock;
