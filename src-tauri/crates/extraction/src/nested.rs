//! Appends a document to the one that contains it: a chart to its slide, a chapter to its book, a file to its e-mail.

use std::sync::LazyLock;

use footnote_domain::{Document, Link, Omission, OmissionKind, OmissionLocation, Part, SheetTable, Span};
use url::Url;

/// Stands for an object within a sentence, so that the sentence does not read as complete without it.
pub const EMBEDDED_OBJECT_PLACEHOLDER: &str = " [embedded object] ";
/// The base URL of a nested document. Relative links resolve to `file:` URLs, which are not kept.
pub static LOCAL_BASE_URL: LazyLock<Url> = LazyLock::new(|| Url::parse("file:///").unwrap());

/// Discards the metadata and the page numbers of `nested`. Its omissions are reported at `location`.
pub fn append_document(document: &mut Document, nested: Document, location: Option<OmissionLocation>) {
    let start_offset = document.text.len();
    let shift_span = |span: Span| span.start + start_offset..span.end + start_offset;
    document.text.push_str(&nested.text);
    if !nested.text.is_empty() && !nested.text.ends_with('\n') {
        document.text.push('\n');
    }
    document.parts.extend(nested.parts.into_iter().map(|part| Part { span: shift_span(part.span), ..part }));
    document.links.extend(nested.links.into_iter().map(|link| Link { span: shift_span(link.span), ..link }));
    let stored_values = nested.stored_values.into_iter();
    document.stored_values.extend(stored_values.map(|(offset, value)| (offset + start_offset, value)));
    let sheet_tables = nested.sheet_tables.into_iter();
    document.sheet_tables.extend(sheet_tables.map(|table| SheetTable { span: shift_span(table.span), ..table }));
    document.omissions.extend(nested.omissions.into_iter().map(|omission| Omission { location, ..omission }));
    if !nested.unreadable_pages.is_empty() {
        document.add_omission(OmissionKind::Image, location);
    }
}
