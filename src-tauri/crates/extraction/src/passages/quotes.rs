//! Selects the sentences that answer a query without their context, for Quotes mode.

use footnote_domain::{PartKind, Span};
use footnote_text::{find_word_spans, is_stop_word, split_words};

use super::{
    ranking::{Candidate, Ranking},
    spans::merge_spans,
};

/// The fraction of the query that a quote must contain.
const MIN_QUERY_COVERAGE: f32 = 0.12;
const MIN_TEXT_SCORE: f32 = 0.2;
/// A quote's minimum score, as a fraction of the highest score.
const MIN_SCORE_RATIO: f32 = 0.6;
/// The first quote of each document has a lower threshold, so that a comparison includes every document.
const MIN_FIRST_QUOTE_SCORE_RATIO: f32 = 0.35;
/// Additional weight of a unit's own text, because a quote is shown without its context.
const TEXT_SCORE_WEIGHT: f32 = 6.0;
/// Added to the score of a unit with a number if the query contains one of `NUMERIC_QUESTION_PHRASES`.
const NUMBER_BONUS: f32 = 1.5;
/// Shorter text is a label rather than a statement.
const MIN_STATEMENT_BYTES: usize = 16;
const NUMERIC_QUESTION_PHRASES: [&str; 10] = [
    "how many",
    "how much",
    "how long",
    "how old",
    "how far",
    "when ",
    "what year",
    "which year",
    "percent",
    "what date",
];

pub struct Quote {
    pub document_index: usize,
    /// The sentence, or a table's captions and header rows followed by one row.
    pub spans: Vec<Span>,
    /// The words that are also in the query.
    pub highlights: Vec<Span>,
}

impl Ranking<'_> {
    /// Returns up to `max_count` quotes by descending score, or none if no unit is relevant enough.
    pub fn select_quotes(&self, max_count: usize) -> Vec<Quote> {
        let candidates = self.rank_quote_candidates();
        let max_score = candidates.first().map_or(0.0, |candidate| candidate.score);

        let mut selection: Vec<Candidate> = Vec::new();
        for (is_one_per_document, min_ratio) in [(true, MIN_FIRST_QUOTE_SCORE_RATIO), (false, MIN_SCORE_RATIO)] {
            for candidate in candidates.iter().take_while(|candidate| candidate.score >= max_score * min_ratio) {
                let is_redundant_with = |other: &Candidate| {
                    let is_same_text = self.get_unit_text(other.unit_index) == self.get_unit_text(candidate.unit_index);
                    let is_same_document =
                        self.units[other.unit_index].document_index == self.units[candidate.unit_index].document_index;
                    is_same_text || (is_one_per_document && is_same_document)
                };
                if selection.len() < max_count && !selection.iter().any(is_redundant_with) {
                    selection.push(*candidate);
                }
            }
        }
        selection.sort_by(|left, right| right.score.total_cmp(&left.score));
        selection.into_iter().map(|candidate| self.build_quote(candidate.unit_index)).collect()
    }

    fn rank_quote_candidates(&self) -> Vec<Candidate> {
        let query_text = self.query.text.to_lowercase();
        let is_numeric_question = NUMERIC_QUESTION_PHRASES.iter().any(|phrase| query_text.contains(phrase));
        let contains_new_number = |unit_index| {
            split_words(self.get_unit_text(unit_index))
                .any(|word| word.starts_with(char::is_numeric) && !query_text.contains(word))
        };
        let mut candidates = self.rank_candidates(|unit_index| {
            let entry = &self.units[unit_index];
            if entry.text_score < MIN_TEXT_SCORE {
                return 0.0;
            }
            let bonus = if is_numeric_question && contains_new_number(unit_index) { NUMBER_BONUS } else { 0.0 };
            entry.score + TEXT_SCORE_WEIGHT * entry.text_score + bonus
        });
        candidates.retain(|candidate| candidate.score > 0.0 && self.is_relevant_statement(candidate.unit_index));
        candidates
    }

    fn is_relevant_statement(&self, unit_index: usize) -> bool {
        let unit = &self.units[unit_index].unit;
        let is_statement = match unit.kind {
            PartKind::Heading | PartKind::TableCaption | PartKind::TableHeader => false,
            PartKind::TableRow => true,
            _ => unit.span.len() >= MIN_STATEMENT_BYTES && !self.get_unit_text(unit_index).ends_with(['?', '？', '؟']),
        };
        is_statement && self.bm25.compute_coverage(&(unit_index..unit_index + 1), &self.idf) >= MIN_QUERY_COVERAGE
    }

    fn build_quote(&self, unit_index: usize) -> Quote {
        let entry = &self.units[unit_index];
        let unit_text = self.get_unit_text(unit_index);
        let unit_offset = entry.unit.span.start;
        let is_highlighted = |word| self.bm25.is_query_word(word) && !is_stop_word(word);
        let highlights = find_word_spans(unit_text)
            .into_iter()
            .filter(|span| is_highlighted(&unit_text[span.clone()]))
            .map(|span| unit_offset + span.start..unit_offset + span.end)
            .collect();
        let unit_indexes = entry.unit.header_range.clone().chain([unit_index]);
        Quote {
            document_index: entry.document_index,
            spans: unit_indexes.map(|index| self.units[index].unit.span.clone()).collect(),
            highlights: merge_spans(self.get_document_text(entry.document_index), highlights),
        }
    }
}
