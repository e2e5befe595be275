//! Splits a document into the units that are ranked and cited: sentences, table rows and headings.

use std::ops::Range;

use footnote_domain::{Part, PartKind, Span};
use footnote_text::find_sentence_ends;

/// Text without sentence boundaries is split at this length.
const MAX_UNIT_CHARS: usize = 500;
/// Rows have a higher limit because a cell is identified by its position, which is lost when the row is split.
const MAX_ROW_CHARS: usize = 2000;
/// A shorter segment is more likely to end in an abbreviation than to be a sentence.
const MIN_SENTENCE_BYTES: usize = 25;
/// Only the last captions and header rows of a table are attached to its rows.
const MAX_HEADER_UNITS: usize = 5;

pub struct TextUnit {
    pub span: Span,
    pub char_count: usize,
    pub kind: PartKind,
    /// For a table row, the indexes of the units that are its table's captions and header rows. Otherwise empty.
    pub header_range: Range<usize>,
    /// The index of the closest preceding heading.
    pub heading_index: Option<usize>,
}

/// Splits `parts`, whose spans refer to `document_text`, into trimmed, non-empty units.
pub fn split_into_units<'a>(document_text: &str, parts: impl IntoIterator<Item = &'a Part>) -> Vec<TextUnit> {
    let mut units = Vec::new();
    let mut header_range = 0..0;
    let mut heading_index = None;
    for part in parts {
        let first_unit_index = units.len();
        for span in split_part(document_text, part) {
            units.push(TextUnit {
                char_count: document_text[span.clone()].chars().count(),
                span,
                kind: part.kind,
                header_range: if part.kind == PartKind::TableRow { header_range.clone() } else { 0..0 },
                heading_index,
            });
        }
        match part.kind {
            PartKind::TableCaption | PartKind::TableHeader => {
                let follows_header = !header_range.is_empty() && header_range.end == first_unit_index;
                let start_index = if follows_header { header_range.start } else { first_unit_index };
                header_range = start_index.max(units.len().saturating_sub(MAX_HEADER_UNITS))..units.len();
            }
            PartKind::TableRow => {}
            _ => header_range = 0..0,
        }
        if part.kind == PartKind::Heading && units.len() > first_unit_index {
            heading_index = Some(first_unit_index);
        }
    }
    units
}

/// Returns the span in `document_text` of each unit of `part`.
fn split_part(document_text: &str, part: &Part) -> Vec<Span> {
    let text = &document_text[part.span.clone()];
    let (end_offsets, max_chars) = match part.kind {
        PartKind::Paragraph | PartKind::ListItem => (find_sentence_ends(text, MIN_SENTENCE_BYTES), MAX_UNIT_CHARS),
        PartKind::TableHeader | PartKind::TableRow => (vec![text.len()], MAX_ROW_CHARS),
        _ => (vec![text.len()], MAX_UNIT_CHARS),
    };
    let mut spans = Vec::with_capacity(end_offsets.len());
    let mut offset = 0;
    for end_offset in end_offsets {
        while offset < end_offset {
            let chunk = truncate_at_space(&text[offset..end_offset], max_chars);
            let trimmed_start = part.span.start + offset + (chunk.len() - chunk.trim_start().len());
            let trimmed_length = chunk.trim().len();
            if trimmed_length > 0 {
                spans.push(trimmed_start..trimmed_start + trimmed_length);
            }
            offset += chunk.len();
        }
    }
    spans
}

/// Returns a prefix of at most `max_chars` characters. A truncated prefix ends at the last space in its second half, if
/// there is one.
fn truncate_at_space(text: &str, max_chars: usize) -> &str {
    if text.len() <= max_chars {
        return text;
    }
    let Some((limit_offset, _)) = text.char_indices().nth(max_chars) else { return text };
    let space_offset = text[..limit_offset].rfind(' ').filter(|offset| *offset > limit_offset / 2);
    &text[..space_offset.unwrap_or(limit_offset)]
}
