//! Finds a claim's number in the sources, and determines whether it describes the same thing there.

use footnote_text::{NumericValue, Unit};

use crate::{
    parsed_claim::ParsedClaim,
    passage_ref::{PassageRef, iter_passages},
    sentence::{Sentence, Word},
    source_index::SourceIndex,
    terms::{PERCENT_TERM, Term},
};

/// The weight of a name, a date or the counted noun. Other words have weight 1.
const IDENTIFYING_WORD_WEIGHT: f32 = 3.0;
/// The multiplier for a word in the scope of a different number.
const OUT_OF_SCOPE_WEIGHT: f32 = 0.3;
/// The multiplier for a word in a passage's parents, its preceding sentence or the source's metadata.
const PASSAGE_CONTEXT_WEIGHT: f32 = 0.7;
/// The minimum `context_score` of a competing number.
const MIN_COMPETING_SCORE: f32 = 0.6;
/// The minimum is lower between two cells of a table, which differ only in their row labels and column headers.
const MIN_COMPETING_CELL_SCORE: f32 = 0.2;
/// The margin by which a competing number's `context_score` must exceed that of the supporting number.
const MIN_COMPETING_MARGIN: f32 = 0.04;
/// The number of postings of each claim term that are searched for table rows with a competing number.
const MAX_ROW_POSTINGS: usize = 30;

/// A number in a source.
#[derive(Clone, Copy)]
pub struct NumberMatch<'a> {
    pub passage: PassageRef<'a>,
    pub number: &'a NumericValue,
    /// The weighted fraction of the claim's words that occur around `number`.
    pub context_score: f32,
}

pub struct NumberMatches<'a> {
    /// The best match whose value agrees with the claim's number.
    pub supporting: Option<NumberMatch<'a>>,
    /// A different number whose context matches the claim better.
    pub competing: Option<NumberMatch<'a>>,
}

impl<'a> NumberMatch<'a> {
    pub fn get_text(&self) -> &'a str {
        &self.passage.get_text()[self.number.span.clone()]
    }
}

/// Returns the words that describe `number`: those in its scope and, in a table, its row labels and column headers.
pub fn collect_describing_words<'a>(passage: PassageRef<'a>, number: &NumericValue) -> Vec<&'a Word> {
    let sentence = passage.get_sentence();
    if !passage.is_row() {
        return sentence.words.iter().filter(|word| word.is_in_scope_of(number)).collect();
    }
    let cell_index = sentence.find_word(number).cell_index;
    let mut has_amount = vec![false; sentence.cell_count];
    for amount in sentence.iter_amounts() {
        has_amount[sentence.find_word(amount).cell_index] = true;
    }
    let row_words = sentence.words.iter().filter(|word| {
        if word.cell_index == cell_index {
            word.is_in_scope_of(number)
        } else {
            word.cell_index == 0 || !has_amount[word.cell_index]
        }
    });
    row_words.chain(passage.iter_column_words(cell_index)).collect()
}

/// A term of the claim, weighted by how strongly it identifies what one of the claim's numbers describes.
struct ContextTerm {
    term: Term,
    weight: f32,
    is_in_scope: bool,
}

fn collect_context_terms(claim: &ParsedClaim, number: &NumericValue) -> Vec<ContextTerm> {
    let number_index = claim.sentence.find_word_index(number);
    let mut context_terms = Vec::new();
    for (index, word) in claim.sentence.words.iter().enumerate().filter(|(_, word)| !word.is_amount()) {
        let is_counted_noun =
            index == number_index + 1 && number.unit.is_none() && word.span.start <= number.span.end + 1;
        let kind_weight = if word.is_identifying() || is_counted_noun { IDENTIFYING_WORD_WEIGHT } else { 1.0 };
        let is_in_scope = word.is_in_scope_of(number);
        let scope_weight = if is_in_scope { 1.0 } else { OUT_OF_SCOPE_WEIGHT };
        context_terms.push(ContextTerm { term: word.term, weight: kind_weight * scope_weight, is_in_scope });
    }
    for word in &claim.context.words {
        let is_column_header = claim.is_cell && word.cell_index == 0;
        let weight = if is_column_header { IDENTIFYING_WORD_WEIGHT } else { 1.0 };
        context_terms.push(ContextTerm { term: word.term, weight, is_in_scope: true });
    }
    context_terms
}

fn compute_context_score(context_terms: &[ContextTerm], passage: PassageRef, number: &NumericValue) -> f32 {
    let total_weight: f32 = context_terms.iter().map(|context_term| context_term.weight).sum();
    if total_weight == 0.0 {
        return 1.0;
    }
    let describing_words = collect_describing_words(passage, number);
    // If the preceding sentence has an amount with the same unit, its words describe that amount.
    let previous_sentence = passage
        .get_previous_sentence()
        .filter(|previous| previous.get_sentence().iter_amounts().all(|amount| amount.unit != number.unit));
    let context_passages: Vec<PassageRef> = passage.iter_parents().chain(previous_sentence).collect();

    let compute_proximity = |&ContextTerm { term, is_in_scope, .. }| {
        let is_in_passage = passage.contains_term(term);
        if (is_in_passage && !is_in_scope) || describing_words.iter().any(|word| word.term == term) {
            1.0
        } else if context_passages.iter().any(|other| other.contains_term(term))
            || passage.source.metadata.contains_term(term)
        {
            PASSAGE_CONTEXT_WEIGHT
        } else if is_in_passage {
            OUT_OF_SCOPE_WEIGHT
        } else {
            0.0
        }
    };
    let matched_weight: f32 =
        context_terms.iter().map(|context_term| context_term.weight * compute_proximity(context_term)).sum();
    matched_weight / total_weight
}

/// Among the numbers in `passages` that satisfy `is_candidate`, returns the first one whose context best matches that
/// of `claim_number`.
pub fn find_best_number<'a>(
    claim: &ParsedClaim,
    claim_number: &NumericValue,
    passages: impl Iterator<Item = PassageRef<'a>>,
    is_candidate: impl Fn(PassageRef, &NumericValue) -> bool,
) -> Option<NumberMatch<'a>> {
    let context_terms = collect_context_terms(claim, claim_number);
    let mut best_match: Option<NumberMatch> = None;
    for passage in passages {
        for number in passage.get_sentence().numbers.iter().filter(|number| is_candidate(passage, number)) {
            let context_score = compute_context_score(&context_terms, passage, number);
            if best_match.is_none_or(|best_match| context_score > best_match.context_score) {
                best_match = Some(NumberMatch { passage, number, context_score });
            }
        }
    }
    best_match
}

/// Whether the numbers agree, either as written or with the scale or percent sign that a header or a note supplies.
fn is_supported(
    claim: &ParsedClaim,
    claim_number: &NumericValue,
    passage: PassageRef,
    source_number: &NumericValue,
) -> bool {
    let apply_scale = |number: &NumericValue, scale: Option<f64>| {
        scale.filter(|_| number.scale == 1.0).map(|scale| NumericValue { scale, ..number.clone() })
    };
    let convert_to_percent = |number: &NumericValue| NumericValue { unit: Some(Unit::Percent), ..number.clone() };
    match (claim_number.unit, source_number.unit) {
        (Some(Unit::Percent), None) => {
            claim_number.is_supported_by(&convert_to_percent(source_number))
                && claim_number.precision >= source_number.precision
                && is_percentage_cell(passage, source_number)
        }
        (None, Some(Unit::Percent)) => {
            (claim.context.contains_term(PERCENT_TERM) || claim.sentence.contains_term(PERCENT_TERM))
                && convert_to_percent(claim_number).is_supported_by(source_number)
        }
        _ => {
            let scaled_claim_number =
                apply_scale(claim_number, claim.sentence.table_scale.or(claim.context.table_scale));
            let scaled_source_number = apply_scale(source_number, passage.get_noted_scale());
            std::iter::once(claim_number).chain(&scaled_claim_number).any(|number| {
                std::iter::once(source_number).chain(&scaled_source_number).any(|other| number.is_supported_by(other))
            })
        }
    }
}

/// Whether the label, header or caption of the table cell with `number` has a percent sign that applies to it. In
/// "21 (48)" under "n (%)", it applies only to the second number.
fn is_percentage_cell(passage: PassageRef, number: &NumericValue) -> bool {
    let is_count = number.precision == 1.0 && passage.get_text()[number.span.end..].trim_start().starts_with('(');
    passage.is_row()
        && !is_count
        && collect_describing_words(passage, number).iter().any(|word| word.term == PERCENT_TERM)
}

/// Searches all of `sources` for a number that supports `claim_number`, and `related_passages`, which are the passages
/// most similar to the claim, for a competing one.
pub fn match_number<'a>(
    claim: &ParsedClaim,
    claim_number: &NumericValue,
    sources: &[&'a SourceIndex],
    related_passages: &[PassageRef<'a>],
) -> NumberMatches<'a> {
    let supporting = find_best_number(claim, claim_number, iter_passages(sources), |passage, source_number| {
        is_supported(claim, claim_number, passage, source_number)
    });

    let mut candidate_passages = related_passages.to_vec();
    if let Some(NumberMatch { passage, .. }) = supporting {
        candidate_passages.push(passage);
        if passage.is_row() {
            // The row that the claim names can have too few words in common with it to be in `related_passages`.
            candidate_passages.extend(find_rows_with_claim_terms(claim, claim_number, passage.source));
        }
    }
    let competing = find_best_number(claim, claim_number, candidate_passages.into_iter(), |passage, source_number| {
        source_number.is_amount()
            && source_number.unscaled_value != 0.0
            && is_comparable(claim, claim_number, passage, source_number)
            && !is_stated_in_same_scope(claim, claim_number, passage, source_number)
    });
    let competing = competing.filter(|competing| {
        let is_other_cell =
            competing.passage.is_row() && supporting.is_some_and(|supporting| supporting.passage.is_row());
        competing.context_score >= if is_other_cell { MIN_COMPETING_CELL_SCORE } else { MIN_COMPETING_SCORE }
            && supporting
                .is_none_or(|supporting| competing.context_score > supporting.context_score + MIN_COMPETING_MARGIN)
    });
    NumberMatches { supporting, competing }
}

fn find_rows_with_claim_terms<'a>(
    claim: &ParsedClaim,
    claim_number: &NumericValue,
    source: &'a SourceIndex,
) -> Vec<PassageRef<'a>> {
    collect_context_terms(claim, claim_number)
        .into_iter()
        .flat_map(|context_term| source.get_postings(context_term.term).iter().take(MAX_ROW_POSTINGS))
        .map(|index| PassageRef { source, index: *index as usize })
        .filter(|passage| passage.is_row())
        .collect()
}

/// Whether the two numbers can measure the same kind of quantity.
fn is_comparable(
    claim: &ParsedClaim,
    claim_number: &NumericValue,
    passage: PassageRef,
    source_number: &NumericValue,
) -> bool {
    match (claim_number.unit, source_number.unit) {
        (Some(claim_unit), Some(source_unit)) => claim_unit.is_compatible_with(source_unit),
        (Some(Unit::Percent), None) => is_percentage_cell(passage, source_number),
        // A table often has the unit in its column header.
        (_, None) if passage.is_row() => true,
        // Without units, the numbers must have an adjacent word in common.
        (None, None) => {
            claim.is_cell
                || iter_adjacent_terms(&claim.sentence, claim_number).any(|claim_term| {
                    iter_adjacent_terms(passage.get_sentence(), source_number).any(|term| term == claim_term)
                })
        }
        _ => false,
    }
}

fn iter_adjacent_terms(sentence: &Sentence, number: &NumericValue) -> impl Iterator<Item = Term> {
    let index = sentence.find_word_index(number);
    [sentence.words[..index].last(), sentence.words.get(index + 1)].into_iter().flatten().map(|word| word.term)
}

/// Whether the claim states `source_number` in the scope of `claim_number`. If it states it in a different scope, the
/// two numbers may be swapped, so `source_number` can still compete.
fn is_stated_in_same_scope(
    claim: &ParsedClaim,
    claim_number: &NumericValue,
    passage: PassageRef,
    source_number: &NumericValue,
) -> bool {
    claim.sentence.iter_amounts().any(|amount| {
        (claim.is_cell || amount.scope == claim_number.scope) && is_supported(claim, amount, passage, source_number)
    })
}
