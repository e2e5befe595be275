//! Retrieves the few passages that together contain the most words of a claim.

use std::cmp::Ordering;

use footnote_domain::PartKind;
use rustc_hash::FxHashMap;

use crate::{
    parsed_claim::ParsedClaim,
    passage_ref::PassageRef,
    sentence::{Word, WordKind},
    source_index::SourceIndex,
    terms::Term,
};

pub const MAX_PASSAGES: usize = 3;
/// The weight multiplier of a term that an already selected passage covers.
const COVERED_TERM_WEIGHT: f32 = 0.3;
/// The weight of a term from `ParsedClaim::context`.
const CLAIM_CONTEXT_WEIGHT: f32 = 0.4;
/// The weight multiplier of a term that is only in a passage's table headers or parents.
const PASSAGE_CONTEXT_WEIGHT: f32 = 0.5;
/// The score multiplier of a heading or header row, which names a topic but rarely states a fact.
const HEADING_WEIGHT: f32 = 0.6;
/// The number of highest-scoring passages of a source that are rescored with their context.
const MAX_RESCORED_PASSAGES: usize = 50;
/// If the first passage has this coverage, further passages are added only for terms that are not yet covered.
const SUFFICIENT_COVERAGE: f32 = 0.7;

#[derive(Clone, Copy)]
struct WeightedTerm {
    term: Term,
    weight: f32,
}

struct ScoredPassage<'a> {
    passage: PassageRef<'a>,
    score: f32,
}

/// Extends `selection`, the passages that contain the claim's numbers and quotations, to at most `MAX_PASSAGES` while
/// words of the claim remain uncovered.
pub fn retrieve_passages<'a>(
    claim: &ParsedClaim,
    sources: &[&'a SourceIndex],
    mut selection: Vec<PassageRef<'a>>,
) -> Vec<PassageRef<'a>> {
    let claim_terms = collect_weighted_terms(claim);
    let words = &claim.sentence.words;
    while selection.len() < MAX_PASSAGES {
        let is_covered = |term| selection.iter().any(|passage| passage.covers_term(term));
        if !selection.is_empty() && words.iter().all(|word| word.is_amount() || is_covered(word.term)) {
            break;
        }
        let mut query_terms = claim_terms.clone();
        for query_term in query_terms.iter_mut().filter(|query_term| is_covered(query_term.term)) {
            query_term.weight *= COVERED_TERM_WEIGHT;
        }
        let best_match = sources
            .iter()
            .filter_map(|source| find_best_passage(source, &query_terms, &selection))
            .min_by(|left, right| right.score.total_cmp(&left.score));
        let Some(ScoredPassage { passage, .. }) = best_match else { break };

        let adds_term = words.iter().any(|word| passage.contains_term(word.term) && !is_covered(word.term));
        let is_redundant = !adds_term
            && !selection.is_empty()
            && (claim.is_cell || compute_coverage(claim, &selection[..1]) >= SUFFICIENT_COVERAGE);
        if is_redundant {
            break;
        }
        selection.push(passage);
    }
    selection
}

/// Returns the distinct terms of the claim and its context. A term that is in both has the claim's weight.
fn collect_weighted_terms(claim: &ParsedClaim) -> Vec<WeightedTerm> {
    let claim_terms = claim.sentence.words.iter().map(|word| WeightedTerm { term: word.term, weight: 1.0 });
    let context_terms =
        claim.context.words.iter().map(|word| WeightedTerm { term: word.term, weight: CLAIM_CONTEXT_WEIGHT });
    let mut terms: Vec<_> = claim_terms.chain(context_terms).collect();
    terms.sort_by_key(|weighted_term| weighted_term.term);
    terms.dedup_by_key(|weighted_term| weighted_term.term);
    terms
}

fn find_best_passage<'a>(
    source: &'a SourceIndex,
    query_terms: &[WeightedTerm],
    excluded_passages: &[PassageRef],
) -> Option<ScoredPassage<'a>> {
    let mut scores_by_index: FxHashMap<usize, f32> = FxHashMap::default();
    for &WeightedTerm { term, weight } in query_terms {
        let term_score = weight * source.compute_idf(term);
        for index in source.get_postings(term) {
            *scores_by_index.entry(*index as usize).or_default() += term_score;
        }
    }
    let mut candidates: Vec<_> = scores_by_index
        .into_iter()
        .map(|(index, score)| ScoredPassage { passage: PassageRef { source, index }, score })
        .filter(|candidate| !excluded_passages.contains(&candidate.passage))
        .collect();
    candidates.sort_unstable_by(compare_by_rank);
    candidates
        .into_iter()
        .take(MAX_RESCORED_PASSAGES)
        .map(|candidate| rescore_with_context(candidate, query_terms))
        .min_by(compare_by_rank)
}

/// Orders by descending score, and then by position in the source.
fn compare_by_rank(left: &ScoredPassage, right: &ScoredPassage) -> Ordering {
    right.score.total_cmp(&left.score).then(left.passage.index.cmp(&right.passage.index))
}

fn rescore_with_context<'a>(candidate: ScoredPassage<'a>, query_terms: &[WeightedTerm]) -> ScoredPassage<'a> {
    let passage = candidate.passage;
    let context_score: f32 = query_terms
        .iter()
        .filter(|query_term| !passage.contains_term(query_term.term) && passage.covers_term(query_term.term))
        .map(|query_term| PASSAGE_CONTEXT_WEIGHT * query_term.weight * passage.source.compute_idf(query_term.term))
        .sum();
    let is_heading = matches!(passage.get_kind(), PartKind::Heading | PartKind::TableHeader);
    let kind_weight = if is_heading { HEADING_WEIGHT } else { 1.0 };
    ScoredPassage { passage, score: (candidate.score + context_score) * kind_weight }
}

/// Returns the fraction of the claim's words, excluding amounts, that `passages` cover.
pub fn compute_coverage(claim: &ParsedClaim, passages: &[PassageRef]) -> f32 {
    let words = claim.sentence.words.iter().filter(|word| !word.is_amount());
    let word_count = words.clone().count();
    if word_count == 0 {
        return if passages.is_empty() { 0.0 } else { 1.0 };
    }
    let covered_count = words.filter(|word| passages.iter().any(|passage| is_word_covered(word, *passage))).count();
    covered_count as f32 / word_count as f32
}

/// A passage can leave its subject implicit, so a name or date is also covered by the source's metadata and by the
/// preceding sentence.
fn is_word_covered(word: &Word, passage: PassageRef) -> bool {
    if passage.covers_term(word.term) {
        return true;
    }
    let can_be_subject = word.is_identifying() || word.kind == WordKind::PossibleName;
    can_be_subject
        && (passage.source.metadata.contains_term(word.term)
            || passage.get_previous_sentence().is_some_and(|previous| previous.contains_term(word.term)))
}
