//! Distinguishes a copy of a text from an independent source by their common word shingles.

use footnote_text::find_sentence_ends;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::terms::{extract_verbatim_terms, hash_term};

/// Independent texts rarely have this many consecutive words in common.
const SHINGLE_WORDS: usize = 10;
/// This many common shingles, a few sentences, make a document a copy regardless of the text's length.
const COPY_THRESHOLD_SHINGLES: usize = 40;

/// The hashes of all runs of `SHINGLE_WORDS` consecutive words of a text.
pub struct Fingerprint {
    shingles: FxHashSet<u64>,
    /// The shingles of each sentence that is long enough to have one.
    sentence_shingles: Vec<Vec<u64>>,
}

impl Fingerprint {
    pub fn from_text(text: &str) -> Self {
        let sentence_bounds = [0].into_iter().chain(find_sentence_ends(text, 0)).tuple_windows();
        let sentence_shingles = sentence_bounds.map(|(start, end)| compute_shingles(&text[start..end]));
        Self {
            shingles: compute_shingles(text).into_iter().collect(),
            sentence_shingles: sentence_shingles.filter(|shingles| !shingles.is_empty()).collect(),
        }
    }

    /// Whether `document_text` contains half of the shingles, or `COPY_THRESHOLD_SHINGLES` of them.
    pub fn is_copied_by(&self, document_text: &str) -> bool {
        let common_shingles: FxHashSet<u64> =
            compute_shingles(document_text).into_iter().filter(|shingle| self.shingles.contains(shingle)).collect();
        let min_count = self.shingles.len().div_ceil(2).clamp(1, COPY_THRESHOLD_SHINGLES);
        common_shingles.len() >= min_count
    }

    /// Whether `line` is word for word a part of the text, or holds one of its sentences. A line that differs in a word
    /// is neither, since that word may contradict the text.
    pub fn is_repeated_by(&self, line: &str) -> bool {
        let line_shingles: FxHashSet<u64> = compute_shingles(line).into_iter().collect();
        let is_in_line = |shingles: &Vec<u64>| shingles.iter().all(|shingle| line_shingles.contains(shingle));
        !line_shingles.is_empty()
            && (line_shingles.is_subset(&self.shingles) || self.sentence_shingles.iter().any(is_in_line))
    }

    /// Whether more than a third of the shingles of `passage` are in the fingerprinted text.
    pub fn contains_passage(&self, passage: &str) -> bool {
        let shingles = compute_shingles(passage);
        let common_count = shingles.iter().filter(|shingle| self.shingles.contains(shingle)).count();
        common_count * 3 > shingles.len()
    }
}

fn compute_shingles(text: &str) -> Vec<u64> {
    let (terms, _) = extract_verbatim_terms(text);
    terms.windows(SHINGLE_WORDS).map(hash_term).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distinguishes_a_repeated_sentence_from_one_that_differs_in_a_word() {
        let sentence = "The ferry ran aground at dawn and two tugs freed her on the evening tide of Monday.";
        let fingerprint = Fingerprint::from_text(&format!("It was a calm day. {sentence}"));
        assert!(fingerprint.is_repeated_by(&format!("The owner wrote: {sentence}")));
        assert!(fingerprint.is_repeated_by(sentence.trim_suffix(" of Monday.")));
        assert!(!fingerprint.is_repeated_by(&sentence.replace("Monday", "Friday")));
        assert!(!fingerprint.is_repeated_by("Too short."));
    }

    #[test]
    fn detects_copy_but_not_paraphrase() {
        let text = "The ferry ran aground at dawn and tugs freed her on the evening tide.";
        let paraphrase = "Tugs freed the ferry on the evening tide after she ran aground at dawn.";
        let fingerprint = Fingerprint::from_text(text);
        assert!(fingerprint.is_copied_by(&format!("Breaking: {}", text.to_uppercase())));
        assert!(fingerprint.contains_passage(text));
        assert!(!fingerprint.is_copied_by(paraphrase) && !fingerprint.contains_passage(paraphrase));
        assert!(!Fingerprint::from_text("Too short.").is_copied_by("Too short."));
    }
}
