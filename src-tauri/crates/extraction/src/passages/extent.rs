//! Computes how much of a document a set of spans covers.

use std::collections::BTreeSet;

use footnote_domain::{Document, ShownPortion, SourceExtent, Span};

use super::spans::split_spans_by_page;

/// Whether `shown_spans`, which must be merged, cover all of the document's text.
pub fn is_whole_document(document: &Document, shown_spans: &[Span]) -> bool {
    matches!(shown_spans, [span] if span.len() >= document.text.trim().len())
}

/// Returns how much of the document `shown_spans`, which must be merged, cover.
pub fn compute_extent(document: &Document, shown_spans: &[Span]) -> SourceExtent {
    let page_count = document.page_offsets.len();
    let portion = if is_whole_document(document, shown_spans) {
        ShownPortion::Whole
    } else if page_count <= 1 {
        let shown_bytes: usize = shown_spans.iter().map(Span::len).sum();
        ShownPortion::Percentage { percent: (shown_bytes * 100 / document.text.len().max(1)).min(99) }
    } else {
        let page_numbers: BTreeSet<_> =
            split_spans_by_page(document, shown_spans).into_iter().map(|(page_number, _)| page_number).collect();
        ShownPortion::Pages { shown_count: page_numbers.len(), page_count }
    };
    SourceExtent::Document { portion, unreadable_pages: document.unreadable_pages.clone() }
}
