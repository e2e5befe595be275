//! Merges the spans of a document, and splits them by page or by size.

use footnote_domain::{Document, Span};

use super::units::split_into_units;

/// Sorts `spans` and merges those that overlap or have only whitespace between them in `text`.
pub fn merge_spans(text: &str, mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, previous| {
        let is_contiguous = text.get(previous.end..next.start).is_none_or(|gap| gap.trim_start().is_empty());
        if is_contiguous {
            previous.end = previous.end.max(next.end);
        }
        is_contiguous
    });
    spans
}

/// Splits `spans` at page boundaries, and returns each non-empty span with its page number.
pub fn split_spans_by_page(document: &Document, spans: &[Span]) -> Vec<(Option<u32>, Span)> {
    let mut page_spans = Vec::new();
    for span in spans {
        let mut start = span.start;
        while start < span.end {
            let page_number = document.get_page_number(start);
            // Page numbers start at 1, so a page's number is the index of the next page.
            let next_page_offset = page_number.and_then(|number| document.page_offsets.get(number as usize));
            let end = next_page_offset.map_or(span.end, |offset| span.end.min(*offset));
            let trimmed_length = document.text[start..end].trim_end().len();
            if trimmed_length > 0 {
                page_spans.push((page_number, start..start + trimmed_length));
            }
            start = end;
        }
    }
    page_spans
}

/// Splits the whole document into parts of about `part_chars` characters. A part that starts inside a table repeats the
/// table's captions and header rows.
pub fn split_into_parts(document: &Document, part_chars: usize) -> Vec<Vec<Span>> {
    let units = split_into_units(&document.text, &document.parts);
    let mut parts: Vec<Vec<Span>> = Vec::new();
    let mut used_chars = 0;
    for unit in &units {
        match parts.last_mut() {
            Some(part) if used_chars + unit.char_count <= part_chars => part.push(unit.span.clone()),
            _ => {
                let headers = &units[unit.header_range.clone()];
                parts.push(headers.iter().chain([unit]).map(|unit| unit.span.clone()).collect());
                used_chars = 0;
            }
        }
        used_chars += unit.char_count + 1;
    }
    parts.into_iter().map(|spans| merge_spans(&document.text, spans)).collect()
}
