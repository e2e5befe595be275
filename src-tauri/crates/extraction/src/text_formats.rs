//! Detects the format of a file, and parses it if it is a text format. Attachments take the same path.

use footnote_domain::{Document, OmissionKind};

use crate::{
    ExtractError, Input, decode, delimited,
    format::{self, Format},
    grid, html, markdown,
    plain_text::parse_plain_text,
};

/// Calls `read_container` for a format that must be parsed in a child process.
pub fn parse_by_format(
    input: Input,
    read_container: impl FnOnce(&[u8]) -> Result<Document, ExtractError>,
) -> Result<Document, ExtractError> {
    let mut document = match format::detect_format(input)? {
        Format::Html => html::extract_page(&decode::decode_html(input), input.url)?,
        Format::Markdown => markdown::parse_markdown(&decode::decode_text(input), input.url),
        Format::Delimited => delimited::parse_delimited(&decode::decode_text(input))?,
        Format::Text => parse_plain_text(&decode::decode_text(input)),
        Format::Container | Format::Mime => read_container(input.body)?,
    };
    grid::mark_unit_notes_as_captions(&mut document);
    if !document.parts.is_empty() || !document.pending_pages.is_empty() {
        return Ok(document);
    }
    let is_damaged = document.omissions.iter().any(|omission| omission.kind == OmissionKind::DamagedPart);
    Err(if is_damaged { ExtractError::Damaged } else { ExtractError::Empty })
}
