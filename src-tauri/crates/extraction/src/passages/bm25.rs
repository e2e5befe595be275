//! BM25 over character n-grams. The texts are scanned once, after which any range of consecutive texts can be scored.

use std::ops::Range;

use footnote_text::{Ngram, for_each_ngram};
use rustc_hash::FxHashMap;

/// Controls term frequency saturation.
const BM25_K1: f32 = 0.6;
/// Controls length normalization.
const BM25_B: f32 = 0.3;
/// About 60 words. It keeps scoring linear in the document size when the query is a pasted page, and lets a term ID fit
/// in a `u8`.
const MAX_QUERY_TERMS: usize = 256;

/// The occurrences of a query's n-grams (its terms) in a list of texts.
pub struct Bm25Index {
    term_ids: FxHashMap<Ngram, u8>,
    /// Indexed by term ID.
    term_weights: Vec<f32>,
    /// The term ID of every occurrence, in text order.
    occurrences: Vec<u8>,
    /// Entry `i` has the totals of the texts before text `i`. The last entry has those of all texts.
    prefix_sums: Vec<PrefixSum>,
}

#[derive(Default)]
struct PrefixSum {
    occurrence_count: usize,
    ngram_count: usize,
}

impl Bm25Index {
    /// `weighted_queries` has each part of the query with the weight of its terms. A repeated term keeps its first
    /// weight.
    pub fn new<'a>(texts: impl Iterator<Item = &'a str>, weighted_queries: &[(&str, f32)]) -> Self {
        let mut term_ids = FxHashMap::default();
        let mut term_weights = Vec::new();
        for (query, weight) in weighted_queries {
            for_each_ngram(query, |ngram| {
                if term_weights.len() < MAX_QUERY_TERMS && !term_ids.contains_key(&ngram) {
                    term_ids.insert(ngram, term_weights.len() as u8);
                    term_weights.push(*weight);
                }
            });
        }

        let mut occurrences = Vec::new();
        let mut prefix_sums = vec![PrefixSum::default()];
        let mut ngram_count = 0;
        for text in texts {
            for_each_ngram(text, |ngram| {
                ngram_count += 1;
                occurrences.extend(term_ids.get(&ngram));
            });
            prefix_sums.push(PrefixSum { occurrence_count: occurrences.len(), ngram_count });
        }
        Self { term_ids, term_weights, occurrences, prefix_sums }
    }

    /// Calls `visit_term` once for each term that occurs in the texts of `range`, with its ID and its frequency there.
    fn for_each_term(&self, range: &Range<usize>, mut visit_term: impl FnMut(usize, f32)) {
        let (start, end) = (&self.prefix_sums[range.start], &self.prefix_sums[range.end]);
        let occurrences = &self.occurrences[start.occurrence_count..end.occurrence_count];
        if occurrences.is_empty() {
            return;
        }
        let mut frequencies = [0u16; MAX_QUERY_TERMS];
        for term_id in occurrences.iter().copied().map(usize::from) {
            frequencies[term_id] = frequencies[term_id].saturating_add(1);
        }
        for term_id in occurrences.iter().copied().map(usize::from) {
            let frequency = std::mem::take(&mut frequencies[term_id]);
            if frequency > 0 {
                visit_term(term_id, frequency.into());
            }
        }
    }

    /// Returns each term's weighted inverse document frequency, treating each of `ranges` as one document.
    pub fn compute_idf(&self, ranges: &[Range<usize>]) -> Vec<f32> {
        let mut document_frequencies = vec![0.0f32; self.term_weights.len()];
        for range in ranges {
            self.for_each_term(range, |term_id, _| document_frequencies[term_id] += 1.0);
        }
        document_frequencies
            .into_iter()
            .zip(&self.term_weights)
            .map(|(frequency, weight)| weight * ((ranges.len() as f32 + 1.0) / (frequency + 0.5)).ln())
            .collect()
    }

    /// Returns the BM25 score of each of `ranges`, divided by the highest score.
    pub fn compute_scores(&self, ranges: &[Range<usize>]) -> Vec<f32> {
        let idf = self.compute_idf(ranges);
        let count_ngrams = |range: &Range<usize>| {
            (self.prefix_sums[range.end].ngram_count - self.prefix_sums[range.start].ngram_count) as f32
        };
        let average_length = ranges.iter().map(count_ngrams).sum::<f32>() / ranges.len() as f32;
        let compute_score = |range| {
            let length_norm = BM25_K1 * (1.0 - BM25_B + BM25_B * count_ngrams(range) / average_length);
            let mut score = 0.0;
            self.for_each_term(range, |term_id, frequency| {
                score += idf[term_id] * frequency / (frequency + length_norm)
            });
            score
        };
        let scores: Vec<f32> = ranges.iter().map(compute_score).collect();
        let max_score = scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        scores.into_iter().map(|score| score / max_score).collect()
    }

    /// Returns the fraction of the query's terms, weighted by `idf`, that occur in the texts of `range`.
    pub fn compute_coverage(&self, range: &Range<usize>, idf: &[f32]) -> f32 {
        let mut matched_idf = 0.0;
        self.for_each_term(range, |term_id, _| matched_idf += idf[term_id]);
        if matched_idf > 0.0 { matched_idf / idf.iter().sum::<f32>() } else { 0.0 }
    }

    /// Whether the query contains `word` or a similar form of it: at least half of the word's n-grams must be terms.
    pub fn is_query_word(&self, word: &str) -> bool {
        let mut ngram_count = 0;
        let mut match_count = 0;
        for_each_ngram(word, |ngram| {
            ngram_count += 1;
            match_count += usize::from(self.term_ids.contains_key(&ngram));
        });
        let min_match_count = match ngram_count {
            0 | 1 => 1,
            2 if !word.is_ascii() => 1,
            _ => 2,
        };
        match_count * 2 >= ngram_count && match_count >= min_match_count
    }
}
