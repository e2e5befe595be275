//! Scores every sentence, table row and heading of a set of documents against a query.

use std::ops::Range;

use footnote_domain::{Document, Span};

use super::{
    bm25::Bm25Index,
    units::{TextUnit, split_into_units},
};

// An answer is as often next to the query's words as in the same sentence. A unit's score is therefore a weighted sum
// of the BM25 scores of its own text, its neighbors, two wider windows, its document and its heading. The weights were
// fitted on questions with known answers.
const UNIT_WEIGHT: f32 = 4.8;
const PREVIOUS_UNIT_WEIGHT: f32 = 1.1;
const NEXT_UNIT_WEIGHT: f32 = 0.3;
const NARROW_WINDOW_WEIGHT: f32 = 3.0;
const WIDE_WINDOW_WEIGHT: f32 = 2.5;
const DOCUMENT_WEIGHT: f32 = 3.3;
const HEADING_WEIGHT: f32 = 1.5;
/// In units on each side of the scored unit.
const NARROW_WINDOW_RADIUS: usize = 2;
const WIDE_WINDOW_RADIUS: usize = 6;

/// Documents tend to state their main points first, so the score falls with the logarithm of a unit's offset.
const POSITION_PENALTY_WEIGHT: f32 = 0.45;
const POSITION_SCALE_BYTES: f32 = 1500.0;
const MAX_LOG_POSITION: f32 = 3.0;

const BACKGROUND_TERM_WEIGHT: f32 = 0.3;
/// Query coverage is computed only around units whose `text_score` exceeds this.
const MIN_COVERAGE_TEXT_SCORE: f32 = 0.3;

#[derive(Clone, Copy, Default)]
pub struct RankingQuery<'a> {
    pub text: &'a str,
    /// Additional terms with a lower weight: the user's question, when `text` is the model's keywords.
    pub background: &'a str,
}

impl<'a> From<&'a str> for RankingQuery<'a> {
    fn from(text: &'a str) -> Self {
        Self { text, background: "" }
    }
}

/// A document to select passages from.
pub struct RankingInput<'a> {
    pub document: &'a Document,
    /// Sorted spans that must not be selected, usually because they were already shown.
    pub excluded_spans: &'a [Span],
}

impl RankingInput<'_> {
    fn is_excluded(&self, offset: usize) -> bool {
        let index = self.excluded_spans.partition_point(|span| span.end <= offset);
        self.excluded_spans.get(index).is_some_and(|span| span.start <= offset)
    }
}

pub(super) struct ScoredUnit {
    pub document_index: usize,
    /// Its `header_range` and `heading_index` are indexes into `Ranking::units`.
    pub unit: TextUnit,
    pub is_excluded: bool,
    /// The BM25 score of the unit's own text, as a fraction of the highest such score.
    pub text_score: f32,
    /// The score including the unit's context.
    pub score: f32,
}

/// A unit that can be selected, with its score for one kind of selection.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub unit_index: usize,
    pub score: f32,
}

pub struct Ranking<'a> {
    pub(super) inputs: &'a [RankingInput<'a>],
    pub(super) query: RankingQuery<'a>,
    /// The units of all documents, in order.
    pub(super) units: Vec<ScoredUnit>,
    /// For each document, its range in `units`.
    pub(super) document_ranges: Vec<Range<usize>>,
    pub(super) bm25: Bm25Index,
    /// The inverse document frequency of each query term over `units`.
    pub(super) idf: Vec<f32>,
}

impl<'a> Ranking<'a> {
    pub fn new(inputs: &'a [RankingInput<'a>], query: RankingQuery<'a>) -> Self {
        let mut units = Vec::new();
        let mut document_ranges = Vec::new();
        for (document_index, input) in inputs.iter().enumerate() {
            let base_index = units.len();
            for mut unit in split_into_units(&input.document.text, &input.document.parts) {
                unit.header_range = base_index + unit.header_range.start..base_index + unit.header_range.end;
                unit.heading_index = unit.heading_index.map(|index| base_index + index);
                let is_excluded = input.is_excluded(unit.span.start);
                units.push(ScoredUnit { document_index, unit, is_excluded, text_score: 0.0, score: 0.0 });
            }
            document_ranges.push(base_index..units.len());
        }
        let texts = units.iter().map(|entry| &inputs[entry.document_index].document.text[entry.unit.span.clone()]);
        let bm25 = Bm25Index::new(texts, &[(query.text, 1.0), (query.background, BACKGROUND_TERM_WEIGHT)]);
        let mut ranking = Self { inputs, query, units, document_ranges, bm25, idf: Vec::new() };
        ranking.score_units();
        ranking
    }

    fn score_units(&mut self) {
        let build_windows =
            |radius| (0..self.units.len()).map(|index| self.compute_window(index, radius)).collect::<Vec<_>>();
        let unit_ranges = build_windows(0);
        let text_scores = self.bm25.compute_scores(&unit_ranges);
        let narrow_window_scores = self.bm25.compute_scores(&build_windows(NARROW_WINDOW_RADIUS));
        let wide_window_scores = self.bm25.compute_scores(&build_windows(WIDE_WINDOW_RADIUS));
        let document_scores = self.bm25.compute_scores(&self.document_ranges);
        self.idf = self.bm25.compute_idf(&unit_ranges);

        for (index, entry) in self.units.iter_mut().enumerate() {
            let document_range = &self.document_ranges[entry.document_index];
            let previous_score = if index > document_range.start { text_scores[index - 1] } else { 0.0 };
            let next_score = if index + 1 < document_range.end { text_scores[index + 1] } else { 0.0 };
            let heading_indexes = entry.unit.heading_index.into_iter().chain(entry.unit.header_range.clone());
            let heading_score = heading_indexes.map(|heading_index| text_scores[heading_index]).fold(0.0, f32::max);
            let log_position = (entry.unit.span.start as f32 / POSITION_SCALE_BYTES).ln_1p().min(MAX_LOG_POSITION);

            entry.text_score = text_scores[index];
            entry.score = UNIT_WEIGHT * text_scores[index]
                + PREVIOUS_UNIT_WEIGHT * previous_score
                + NEXT_UNIT_WEIGHT * next_score
                + NARROW_WINDOW_WEIGHT * narrow_window_scores[index]
                + WIDE_WINDOW_WEIGHT * wide_window_scores[index]
                + DOCUMENT_WEIGHT * document_scores[entry.document_index]
                + HEADING_WEIGHT * heading_score
                - POSITION_PENALTY_WEIGHT * log_position;
        }
    }

    /// Returns the range of the units within `radius` of `unit_index` in the same document.
    fn compute_window(&self, unit_index: usize, radius: usize) -> Range<usize> {
        let document_range = &self.document_ranges[self.units[unit_index].document_index];
        unit_index.saturating_sub(radius).max(document_range.start)..(unit_index + radius + 1).min(document_range.end)
    }

    pub(super) fn get_document_text(&self, document_index: usize) -> &'a str {
        &self.inputs[document_index].document.text
    }

    pub(super) fn get_unit_text(&self, unit_index: usize) -> &'a str {
        let entry = &self.units[unit_index];
        &self.get_document_text(entry.document_index)[entry.unit.span.clone()]
    }

    /// Returns the highest fraction of the query, from 0 to 1, that one unit of the document and its two neighbors
    /// contain.
    pub fn compute_document_coverage(&self, document_index: usize) -> f32 {
        self.document_ranges[document_index]
            .clone()
            .filter(|index| !self.units[*index].is_excluded && self.units[*index].text_score > MIN_COVERAGE_TEXT_SCORE)
            .map(|index| self.bm25.compute_coverage(&self.compute_window(index, 1), &self.idf))
            .fold(0.0, f32::max)
    }

    /// Returns the highest [`Self::compute_document_coverage`] of all documents.
    pub fn compute_query_coverage(&self) -> f32 {
        (0..self.inputs.len()).map(|document_index| self.compute_document_coverage(document_index)).fold(0.0, f32::max)
    }

    pub fn exclude_document(&mut self, document_index: usize) {
        for entry in &mut self.units[self.document_ranges[document_index].clone()] {
            entry.is_excluded = true;
        }
    }

    /// Returns the units that are not excluded, sorted by descending `compute_score(unit_index)`.
    pub(super) fn rank_candidates(&self, compute_score: impl Fn(usize) -> f32) -> Vec<Candidate> {
        let mut candidates: Vec<_> = (0..self.units.len())
            .filter(|unit_index| !self.units[*unit_index].is_excluded)
            .map(|unit_index| Candidate { unit_index, score: compute_score(unit_index) })
            .collect();
        candidates.sort_by(|left, right| right.score.total_cmp(&left.score));
        candidates
    }
}
