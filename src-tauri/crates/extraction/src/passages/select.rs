//! Fills a character budget with the highest-ranked units.

use footnote_domain::Span;

use super::{
    ranking::{Candidate, Ranking},
    spans::merge_spans,
};

/// Multiplied by the logarithm of a `TextUnit`'s length and subtracted from its score, because it uses more of the
/// budget.
const LENGTH_PENALTY_WEIGHT: f32 = 0.6;
/// All units up to this length have the same length penalty.
const SHORT_UNIT_CHARS: usize = 60;
/// Beyond `PassageBudget::min_chars`, a unit is added only if its score is within this distance of the highest score.
const MAX_SCORE_GAP: f32 = 7.0;
/// When there are many documents, only this many of the highest-ranked get a part of `PassageBudget::shared_chars`.
const MAX_SHARING_DOCUMENTS: usize = 12;
/// The first units of a document identify it, so its share starts with this many.
const OPENING_UNIT_COUNT: usize = 2;
/// Below this coverage the query, such as "Summarize this", refers to no specific passage.
const MIN_SPECIFIC_QUERY_COVERAGE: f32 = 0.12;

#[derive(Debug, Clone, Copy)]
pub struct PassageBudget {
    /// Filled whenever the documents have this much text.
    pub min_chars: usize,
    /// Reached only when many passages have scores close to the highest.
    pub max_chars: usize,
    /// Divided evenly among the documents before the remainder is filled by rank. Each document gets its best unit even
    /// if this is 0.
    pub shared_chars: usize,
}

impl PassageBudget {
    pub const fn from_exact_chars(char_count: usize) -> Self {
        Self { min_chars: char_count, max_chars: char_count, shared_chars: 0 }
    }
}

impl Ranking<'_> {
    /// Returns the selected spans of each document, in reading order. For a query that refers to no specific passage,
    /// these are the beginnings of the documents.
    pub fn select_passages(&self, budget: PassageBudget) -> Vec<Vec<Span>> {
        let is_specific_query = self.compute_query_coverage() >= MIN_SPECIFIC_QUERY_COVERAGE;
        let candidates = self.rank_candidates(|unit_index| {
            let entry = &self.units[unit_index];
            if is_specific_query {
                entry.score - LENGTH_PENALTY_WEIGHT * (entry.unit.char_count.max(SHORT_UNIT_CHARS) as f32).ln()
            } else {
                -(entry.unit.span.start as f32)
            }
        });

        let mut selection = Selection::new(self);
        let document_indexes = selection.add_best_unit_per_document(&candidates, budget.min_chars);
        let share_chars = budget.shared_chars / document_indexes.len().max(1);
        for document_index in document_indexes {
            selection.fill_document_share(document_index, &candidates, share_chars, budget.min_chars);
        }
        for candidate in &candidates {
            let is_close_to_best = is_specific_query && candidates[0].score - candidate.score < MAX_SCORE_GAP;
            let limit_chars = if is_close_to_best { budget.max_chars } else { budget.min_chars };
            // This lower bound on the cost avoids computing the exact cost once the budget is full.
            let min_cost_chars = SHORT_UNIT_CHARS.min(self.units[candidate.unit_index].unit.char_count);
            if selection.total_chars + min_cost_chars <= limit_chars {
                selection.try_add_unit(candidate.unit_index, limit_chars);
            }
        }
        (0..self.inputs.len()).map(|document_index| selection.collect_spans(document_index)).collect()
    }
}

struct Selection<'a> {
    ranking: &'a Ranking<'a>,
    /// Parallel to `Ranking::units`.
    is_selected: Vec<bool>,
    total_chars: usize,
    chars_by_document: Vec<usize>,
}

impl<'a> Selection<'a> {
    fn new(ranking: &'a Ranking<'a>) -> Self {
        Self {
            ranking,
            is_selected: vec![false; ranking.units.len()],
            total_chars: 0,
            chars_by_document: vec![0; ranking.inputs.len()],
        }
    }

    /// Adds the first candidate of each of up to `MAX_SHARING_DOCUMENTS` documents, and returns their indexes.
    fn add_best_unit_per_document(&mut self, candidates: &[Candidate], limit_chars: usize) -> Vec<usize> {
        let mut document_indexes = Vec::new();
        for candidate in candidates {
            let document_index = self.ranking.units[candidate.unit_index].document_index;
            if document_indexes.len() < MAX_SHARING_DOCUMENTS && !document_indexes.contains(&document_index) {
                document_indexes.push(document_index);
                self.try_add_unit(candidate.unit_index, limit_chars);
            }
        }
        document_indexes
    }

    /// Adds the document's opening units and then its best candidates, until it has `share_chars` characters.
    fn fill_document_share(
        &mut self,
        document_index: usize,
        candidates: &[Candidate],
        share_chars: usize,
        limit_chars: usize,
    ) {
        let ranking = self.ranking;
        let document_range = &ranking.document_ranges[document_index];
        let opening_indexes =
            document_range.clone().take(OPENING_UNIT_COUNT).filter(|index| !ranking.units[*index].is_excluded);
        let ranked_indexes =
            candidates.iter().map(|candidate| candidate.unit_index).filter(|index| document_range.contains(index));
        for unit_index in opening_indexes.chain(ranked_indexes) {
            if self.chars_by_document[document_index] >= share_chars {
                break;
            }
            self.try_add_unit(unit_index, limit_chars);
        }
    }

    /// Adds a unit and its table headers, unless `total_chars` would exceed `limit_chars`.
    fn try_add_unit(&mut self, unit_index: usize, limit_chars: usize) {
        let entry = &self.ranking.units[unit_index];
        let required_indexes = entry.unit.header_range.clone().chain([unit_index]);
        let new_indexes = required_indexes.clone().filter(|index| !self.is_selected[*index]);
        let cost_chars: usize = new_indexes.map(|index| self.compute_cost_chars(index)).sum();
        if self.total_chars + cost_chars > limit_chars {
            return;
        }
        self.total_chars += cost_chars;
        self.chars_by_document[entry.document_index] += cost_chars;
        for index in required_indexes {
            self.is_selected[index] = true;
        }
    }

    /// Includes the whitespace after the unit, which is part of the output if the next unit is selected too.
    fn compute_cost_chars(&self, unit_index: usize) -> usize {
        let entry = &self.ranking.units[unit_index];
        let following_text = &self.ranking.get_document_text(entry.document_index)[entry.unit.span.end..];
        entry.unit.char_count + following_text.chars().take_while(|character| character.is_whitespace()).count()
    }

    fn collect_spans(&self, document_index: usize) -> Vec<Span> {
        let spans = self.ranking.document_ranges[document_index]
            .clone()
            .filter(|index| self.is_selected[*index])
            .map(|index| self.ranking.units[index].unit.span.clone())
            .collect();
        merge_spans(self.ranking.get_document_text(document_index), spans)
    }
}
