//! Detects near-duplicate documents, such as one news agency story on several sites.

use footnote_domain::{Document, Span};
use rustc_hash::FxHashMap;

/// The fraction of a document that must be repeated. It is below 1 because a duplicate has its own headline, byline and
/// footer.
const MIN_DUPLICATE_RATIO: f32 = 0.7;

/// For each of `documents` that mostly repeats an earlier one, returns the index of the earlier document and the spans
/// of the later one that are repeated.
pub fn find_duplicates(documents: &[&Document]) -> Vec<Option<(usize, Vec<Span>)>> {
    let mut first_document_by_part: FxHashMap<String, usize> = FxHashMap::default();
    let mut duplicates = Vec::with_capacity(documents.len());
    for (document_index, document) in documents.iter().enumerate() {
        let mut spans_by_original = vec![Vec::new(); document_index];
        for part in &document.parts {
            // Punctuation is ignored because sites use different quotation marks and dashes.
            let key = document.text[part.span.clone()].replace(|character: char| !character.is_alphanumeric(), "");
            let original_index = *first_document_by_part.entry(key).or_insert(document_index);
            if original_index < document_index {
                spans_by_original[original_index].push(part.span.clone());
            }
        }
        let compute_ratio =
            |spans: &[Span]| spans.iter().map(Span::len).sum::<usize>() as f32 / document.text.len() as f32;
        duplicates.push(
            spans_by_original.into_iter().enumerate().find(|(_, spans)| compute_ratio(spans) >= MIN_DUPLICATE_RATIO),
        );
    }
    duplicates
}
