//! Determines the verdict, reason and evidence of one claim.

use footnote_domain::{Claim, ClaimReason, Evidence, Span, Verdict};
use footnote_text::TextLocale;

use crate::{
    calculation::CalculationContext,
    conflicts::{AlignedPassage, find_negation_conflict, find_period_conflict, find_substitution_conflict},
    derivation::StatedAmount,
    findings::{ClaimScope, Findings},
    number_match::NumberMatch,
    parsed_claim::ParsedClaim,
    passage_ref::PassageRef,
    retrieval::{MAX_PASSAGES, compute_coverage, retrieve_passages},
    sentence::Word,
    source_index::SourceIndex,
};

/// The fraction of a claim's words that its passages must cover for a `Found` verdict.
const MIN_MATCH_COVERAGE: f32 = 0.55;
/// The threshold is lower for a table cell because its row label is the writer's own abbreviation.
const MIN_CELL_MATCH_COVERAGE: f32 = 0.5;
/// In a claim up to this length, such as "Fare: £18.50", a matching amount with a unit outweighs the words.
const MAX_LABELED_AMOUNT_WORDS: usize = 3;
/// Below this coverage the passages are unrelated to the claim.
const MIN_RELATED_COVERAGE: f32 = 0.12;
/// This many consecutive words that occur in no source are an addition rather than a paraphrase.
const MIN_ADDITION_WORDS: usize = 4;

/// Checks one sentence against `sources`, without the questions and calculations of a conversation.
pub fn check_sentence(text: &str, sources: &[&SourceIndex]) -> Claim {
    let calculations =
        CalculationContext { calculations: &[], questions: "", question_numbers: &[], list_sources: &Vec::new };
    check_claim(&ParsedClaim::new(text, "", TextLocale::from_text(text)), sources, &calculations, &[])
}

pub fn check_claim(
    claim: &ParsedClaim,
    sources: &[&SourceIndex],
    calculations: &CalculationContext,
    earlier_amounts: &[StatedAmount],
) -> Claim {
    let related_passages = retrieve_passages(claim, sources, Vec::new());
    let is_cross_language = !sources.is_empty()
        && sources.iter().all(|source| source.locale.language != claim.locale.language)
        && compute_coverage(claim, &related_passages) < MIN_MATCH_COVERAGE;
    let scope = ClaimScope { claim, sources, related_passages: &related_passages, earlier_amounts, is_cross_language };
    let findings = Findings::new(&scope, calculations);

    let passages = if findings.passages.is_empty() {
        related_passages.clone()
    } else {
        retrieve_passages(claim, sources, findings.passages.iter().copied().take(MAX_PASSAGES).collect())
    };
    let (verdict, reason) = decide_verdict(&scope, &findings, &passages);
    let is_related = |_: &&PassageRef| reason != Some(ClaimReason::UnrelatedSource);
    let mut evidence: Vec<Evidence> = passages.iter().filter(is_related).map(|passage| passage.to_evidence()).collect();
    evidence.extend(collect_unused_source_evidence(&scope, calculations, &passages, verdict));
    Claim {
        text: claim.text.replace('\n', " "),
        verdict,
        reason: reason.map(|reason| reason.to_string()),
        missing_values: findings.missing_values,
        citations: sources.iter().map(|source| source.source_number).collect(),
        evidence,
        calculation_steps: findings.calculation_steps,
        is_remark: false,
    }
}

fn decide_verdict(scope: &ClaimScope, findings: &Findings, passages: &[PassageRef]) -> (Verdict, Option<ClaimReason>) {
    let claim = scope.claim;
    let unclear_reason = findings.unclear_reasons.first().cloned();
    if findings.missing_values.is_empty() && !findings.calculation_steps.is_empty() {
        return (if unclear_reason.is_some() { Verdict::Unclear } else { Verdict::Calculated }, unclear_reason);
    }
    if scope.sources.is_empty() {
        return (Verdict::Uncited, Some(ClaimReason::NoCitation));
    }
    if !findings.missing_values.is_empty() {
        let reason = ClaimReason::MissingValues {
            values: findings.missing_values.clone(),
            detail: findings.competing_reason.clone().map(Box::new),
        };
        return (Verdict::NotFound, Some(reason));
    }
    if scope.is_cross_language {
        return (Verdict::Unclear, Some(ClaimReason::DifferentLanguage));
    }
    let coverage = compute_coverage(claim, passages);
    if coverage < MIN_RELATED_COVERAGE && findings.passages.is_empty() {
        return (Verdict::Unclear, Some(ClaimReason::UnrelatedSource));
    }
    let is_labeled_amount = claim.sentence.words.len() <= MAX_LABELED_AMOUNT_WORDS + findings.number_matches.len()
        && findings.number_matches.iter().any(|number_match| {
            number_match.number.unit.is_some() && (!claim.is_cell || number_match.context_score > 0.0)
        });
    let min_coverage = match (is_labeled_amount, claim.is_cell) {
        (true, _) => 0.0,
        (false, true) => MIN_CELL_MATCH_COVERAGE,
        (false, false) => MIN_MATCH_COVERAGE,
    };
    let reason = unclear_reason
        .or_else(|| find_discrepancy(scope, passages, &findings.number_matches))
        .or((coverage < min_coverage).then_some(ClaimReason::LooseMatch));
    (if reason.is_some() { Verdict::Unclear } else { Verdict::Found }, reason)
}

/// Finds the first reason why `passages`, which contain the claim's numbers, may state something different.
fn find_discrepancy(
    scope: &ClaimScope,
    passages: &[PassageRef],
    number_matches: &[NumberMatch],
) -> Option<ClaimReason> {
    let claim = scope.claim;
    // `min_by` returns the first of several passages with the highest coverage.
    let (best_passage, best_coverage) = passages
        .iter()
        .map(|passage| (*passage, compute_coverage(claim, &[*passage])))
        .min_by(|(_, left), (_, right)| right.total_cmp(left))?;
    let aligned = AlignedPassage::new(claim, best_passage);

    let conflict =
        find_negation_conflict(claim, &aligned).or_else(|| find_substitution_conflict(claim, &aligned, number_matches));
    if conflict.is_some() {
        return conflict;
    }
    // Periods are compared only with a passage that matches by itself, because one of several passages can have a
    // different date than their combined statement. `find_number_conflict` compares those of matched numbers.
    if number_matches.is_empty() && best_coverage >= MIN_MATCH_COVERAGE {
        let claim_words: Vec<&Word> = claim.sentence.words.iter().collect();
        if let Some(conflict) = find_period_conflict(claim, &claim_words, &aligned.words) {
            return Some(conflict);
        }
    }
    let span = find_unmentioned_span(claim, scope.sources)?;
    Some(ClaimReason::NotMentioned { claim_text: claim.get_text(&span).into() })
}

/// Finds a name or a date, or else `MIN_ADDITION_WORDS` consecutive words, that none of `sources` contain.
fn find_unmentioned_span(claim: &ParsedClaim, sources: &[&SourceIndex]) -> Option<Span> {
    let words = &claim.sentence.words;
    let is_unmentioned =
        |word: &Word| !word.is_amount() && !sources.iter().any(|source| source.contains_term(word.term));
    if let Some(word) = words.iter().find(|word| word.is_identifying() && is_unmentioned(word)) {
        return Some(word.span.clone());
    }
    let addition = words.windows(MIN_ADDITION_WORDS).find(|window| window.iter().all(is_unmentioned))?;
    Some(addition[0].span.start..addition[MIN_ADDITION_WORDS - 1].span.end)
}

/// Returns the best passage of each cited source that has none in `passages`, if that source alone gives a verdict no
/// worse than `verdict`.
fn collect_unused_source_evidence(
    scope: &ClaimScope,
    calculations: &CalculationContext,
    passages: &[PassageRef],
    verdict: Verdict,
) -> Vec<Evidence> {
    if scope.sources.len() < 2 {
        return Vec::new();
    }
    scope
        .sources
        .iter()
        .filter(|source| passages.iter().all(|passage| passage.source.source_number != source.source_number))
        .map(|source| check_claim(scope.claim, &[source], calculations, scope.earlier_amounts))
        .filter(|single_source_claim| single_source_claim.verdict <= verdict)
        .filter_map(|single_source_claim| single_source_claim.evidence.into_iter().next())
        .collect()
}
