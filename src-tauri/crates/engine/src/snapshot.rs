//! Builds the page of a source snapshot that surrounds the requested highlights.

use footnote_domain::{Document, SnapshotLine, SnapshotPage, SnapshotQuery, Span};

/// The amount of text on each side of the first highlight, and the amount that each additional page adds. Paging makes
/// a book open as fast as an article.
const PAGE_BYTES: usize = 12_000;

struct Highlight<'a> {
    /// The index in `SnapshotQuery::highlights`.
    index: u32,
    span: &'a Span,
}

/// Ignores highlights that are not valid spans of `document.text`. Without any, the page is the start of the document.
pub fn build_snapshot_page(document: &Document, query: &SnapshotQuery) -> SnapshotPage {
    let text = &document.text;
    let mut highlights: Vec<Highlight> = (0..)
        .zip(&query.highlights)
        .map(|(index, span)| Highlight { index, span })
        .filter(|highlight| text.get(highlight.span.clone()).is_some())
        .collect();
    let center_offset = highlights.first().map_or(0, |highlight| highlight.span.start);
    highlights.sort_by_key(|highlight| highlight.span.start);

    let to_byte_count = |extra_pages: u32| PAGE_BYTES.saturating_mul(extra_pages as usize + 1);
    let page_start = center_offset.saturating_sub(to_byte_count(query.pages_before));
    let page_end = center_offset.saturating_add(to_byte_count(query.pages_after));

    let first_part_index = document.parts.partition_point(|part| part.span.end <= page_start);
    let parts = document.parts[first_part_index..].iter().take_while(|part| part.span.start < page_end);
    let lines = parts.map(|part| {
        // A part is truncated only where it extends more than `PAGE_BYTES` beyond the page.
        let line_start = text.floor_char_boundary(part.span.start.max(page_start.saturating_sub(PAGE_BYTES)));
        let line_end = text.floor_char_boundary(part.span.end.min(page_end.saturating_add(PAGE_BYTES)));
        SnapshotLine {
            kind: part.kind,
            page: document.get_page_number(line_start),
            segments: split_segments(text, line_start..line_end, &highlights),
        }
    });
    SnapshotPage { lines: lines.collect(), has_earlier: page_start > 0, has_later: page_end < text.len() }
}

/// Splits `text[line]` into non-empty segments, each with the index of its highlight if it has one. `highlights` must
/// be sorted by start offset; where two overlap, the earlier one takes precedence.
fn split_segments(text: &str, line: Span, highlights: &[Highlight]) -> Vec<(String, Option<u32>)> {
    let mut segments = Vec::new();
    let mut offset = line.start;
    for Highlight { index, span } in highlights {
        if span.start >= line.end || span.end <= line.start {
            continue;
        }
        let highlight_start = span.start.max(offset);
        let highlight_end = span.end.clamp(offset, line.end);
        segments.push((text[offset..highlight_start].to_owned(), None));
        segments.push((text[highlight_start..highlight_end].to_owned(), Some(*index)));
        offset = highlight_end;
    }
    segments.push((text[offset..line.end].to_owned(), None));
    segments.retain(|(segment_text, _)| !segment_text.is_empty());
    segments
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn centers_page_on_first_highlight_and_ignores_out_of_range_highlights() {
        let text = "Tide tables for é.\n".repeat(5000) + "High water is at noon.\n";
        let document = footnote_extraction::parse_plain_text(&text);
        let offset = document.text.find("noon").unwrap();
        let highlights = vec![offset..offset + 4, 17..offset * 2];
        let query = SnapshotQuery { turn_index: 0, snapshot_id: 1, highlights, pages_before: 0, pages_after: 0 };

        let SnapshotPage { lines, has_earlier, has_later } = build_snapshot_page(&document, &query);

        let expected_segments = [("High water is at ".into(), None), ("noon".into(), Some(0)), (".".into(), None)];
        assert_eq!(lines.last().unwrap().segments, expected_segments);
        assert!(has_earlier && !has_later);
        assert!(lines.len() < 1000);
    }
}
