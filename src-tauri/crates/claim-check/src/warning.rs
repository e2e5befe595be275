//! The warning policy, which combines a claim's verdict with its judgement, and the tally of an answer's claims.

use footnote_domain::{
    CheckedClaim, Claim, ClaimReview, JudgeLabel, Judgement, Tally, TallySubject, Verdict, Warning, WarningLabel,
};

use crate::quotations::is_missing_quotation;

/// A single missing value up to this length is included in the warning label.
const MAX_LABEL_VALUE_CHARS: usize = 24;

/// Determines the warning and the evidence that the user sees. The judge's ruling replaces the rules' verdict, except
/// that it cannot clear a missing number or quotation.
pub fn apply_warning_policy(mut claim: Claim, judgement: Option<Judgement>) -> CheckedClaim {
    let label = select_warning_label(&claim, judgement.as_ref());
    let warning = label.map(|label| Warning { is_severe: is_severe(&label, &claim), label: label.to_string() });
    if let Some(Judgement { evidence: Some(first_evidence), further_evidence, .. }) = &judgement {
        let mut evidence = vec![first_evidence.clone()];
        evidence.extend_from_slice(further_evidence);
        // A citation of which the judge named no line still opens the passage that the rules matched.
        claim.evidence.retain(|matched| evidence.iter().all(|named| named.source_number != matched.source_number));
        evidence.extend(claim.evidence.into_iter().filter(|_| claim.verdict == Verdict::Found));
        claim.evidence = evidence;
    }
    CheckedClaim { claim, judgement, warning, review: None, is_edited: false }
}

/// Replaces the warning of `checked_claim` with `review`. Does nothing to a claim without a warning.
pub fn apply_review(checked_claim: &mut CheckedClaim, review: &ClaimReview) {
    if checked_claim.warning.take().is_some() {
        checked_claim.review = Some(review.clone());
    }
}

fn select_warning_label(claim: &Claim, judgement: Option<&Judgement>) -> Option<WarningLabel> {
    let is_uncited = claim.verdict == Verdict::Uncited;
    let has_missing_values = !claim.missing_values.is_empty();
    if has_missing_values && !is_uncited {
        return Some(select_missing_values_label(&claim.missing_values));
    }
    match judgement.map(|judgement| judgement.label) {
        Some(JudgeLabel::Contradicted) => Some(WarningLabel::Contradicted),
        // A figure in uncited advice, such as "allow 30 minutes", is attributed to no source.
        Some(JudgeLabel::NotAClaim) => None,
        _ if has_missing_values => Some(WarningLabel::Uncited),
        Some(JudgeLabel::Supported) => None,
        Some(JudgeLabel::Partly) => Some(WarningLabel::PartlySupported),
        Some(JudgeLabel::NoEvidence) if is_uncited => Some(WarningLabel::Uncited),
        Some(JudgeLabel::NoEvidence) => Some(WarningLabel::Unsupported),
        None if claim.is_remark => None,
        None => match claim.verdict {
            Verdict::Found | Verdict::Calculated => None,
            Verdict::Unclear => Some(WarningLabel::Unclear),
            Verdict::Uncited => Some(WarningLabel::Uncited),
            Verdict::NotFound => Some(WarningLabel::ClaimNotFound),
        },
    }
}

fn select_missing_values_label(missing_values: &[String]) -> WarningLabel {
    match missing_values {
        [value] if value.chars().count() <= MAX_LABEL_VALUE_CHARS => {
            WarningLabel::ValueNotFound { value: value.clone() }
        }
        _ if missing_values.iter().any(|value| is_missing_quotation(value)) => WarningLabel::QuotationNotFound,
        _ => WarningLabel::NumbersNotFound,
    }
}

fn is_severe(label: &WarningLabel, claim: &Claim) -> bool {
    *label == WarningLabel::Contradicted || !claim.missing_values.is_empty()
}

/// Whether `checked_claim` states a fact, according to the judge or else to the rules.
fn is_factual(CheckedClaim { claim, judgement, warning, review, .. }: &CheckedClaim) -> bool {
    warning.is_some()
        || review.is_some()
        || judgement.as_ref().map_or(!claim.is_remark, |ruling| ruling.label != JudgeLabel::NotAClaim)
}

/// Counts the factual claims among `checked_claims` by their warnings. Returns `None` if there are none.
pub fn build_tally<'a>(
    checked_claims: impl IntoIterator<Item = &'a CheckedClaim>,
    subject: TallySubject,
) -> Option<Tally> {
    let mut tally = Tally { subject, ..Tally::default() };
    for CheckedClaim { claim, judgement, review, .. } in checked_claims.into_iter().filter(|claim| is_factual(claim)) {
        tally.claim_count += 1;
        if review.is_some() {
            tally.reviewed_count += 1;
            continue;
        }
        tally.unjudged_count += usize::from(judgement.is_none());
        match select_warning_label(claim, judgement.as_ref()) {
            None => {
                tally.matched_count += 1;
                tally.calculated_count += usize::from(!claim.calculation_steps.is_empty());
            }
            Some(
                WarningLabel::ValueNotFound { .. } | WarningLabel::QuotationNotFound | WarningLabel::NumbersNotFound,
            ) => {
                let quotation_count = claim.missing_values.iter().filter(|value| is_missing_quotation(value)).count();
                tally.missing_quotation_count += quotation_count;
                tally.missing_number_count += claim.missing_values.len() - quotation_count;
            }
            Some(WarningLabel::Contradicted) => tally.contradicted_count += 1,
            Some(WarningLabel::PartlySupported) => tally.partly_supported_count += 1,
            Some(WarningLabel::Uncited) => tally.uncited_count += 1,
            Some(WarningLabel::Unsupported | WarningLabel::ClaimNotFound) => tally.unsupported_count += 1,
            Some(WarningLabel::Unclear) => tally.unclear_count += 1,
        }
    }
    (tally.claim_count > 0).then_some(tally)
}

#[cfg(test)]
mod tests {
    use JudgeLabel::*;
    use Verdict::*;
    use footnote_domain::{CalculationStep, Evidence};

    use super::*;
    use crate::check_sentence;

    fn build_claim(verdict: Verdict, missing_values: &[&str]) -> Claim {
        let missing_values = missing_values.iter().map(|value| value.to_string()).collect();
        Claim { verdict, missing_values, is_remark: false, ..check_sentence("", &[]) }
    }

    fn build_judgement(label: JudgeLabel) -> Judgement {
        Judgement { claim_index: 0, label, reason: String::new(), evidence: None, further_evidence: Vec::new() }
    }

    fn build_checked_claim(verdict: Verdict, missing_values: &[&str], label: Option<JudgeLabel>) -> CheckedClaim {
        apply_warning_policy(build_claim(verdict, missing_values), label.map(build_judgement))
    }

    fn compute_warning(verdict: Verdict, missing_values: &[&str], label: Option<JudgeLabel>) -> Option<Warning> {
        build_checked_claim(verdict, missing_values, label).warning
    }

    fn build_warning(is_severe: bool, label: &str) -> Option<Warning> {
        Some(Warning { is_severe, label: label.into() })
    }

    #[test]
    fn keeps_warning_for_missing_value_despite_judgement() {
        for label in [Supported, NotAClaim, Partly] {
            assert_eq!(compute_warning(NotFound, &["$5"], Some(label)), build_warning(true, "$5 not found in source"));
        }
        assert_eq!(compute_warning(NotFound, &["5", "6"], None), build_warning(true, "figures not found in source"));
        assert_eq!(
            compute_warning(NotFound, &["5", "“a”"], None),
            build_warning(true, "quotation not found in source")
        );
        assert_eq!(compute_warning(Uncited, &["5"], Some(Supported)), build_warning(true, "no source cited"));
        assert_eq!(compute_warning(Uncited, &["5"], Some(NotAClaim)), None);
    }

    #[test]
    fn replaces_other_verdicts_with_the_judgement() {
        for verdict in [Unclear, Uncited, NotFound] {
            assert!(!compute_warning(verdict, &[], None).unwrap().is_severe);
            assert_eq!(compute_warning(verdict, &[], Some(Supported)), None);
            assert_eq!(compute_warning(verdict, &[], Some(NotAClaim)), None);
        }
        assert_eq!(compute_warning(Found, &[], Some(Contradicted)), build_warning(true, "contradicted by source"));
        assert_eq!(compute_warning(Found, &[], Some(Partly)), build_warning(false, "only partly supported"));
        assert_eq!(compute_warning(Found, &[], Some(NoEvidence)), build_warning(false, "not supported by source"));
    }

    #[test]
    fn warns_of_a_remark_only_if_the_judge_objects() {
        let check_remark = |label: Option<JudgeLabel>| {
            apply_warning_policy(Claim { is_remark: true, ..build_claim(Uncited, &[]) }, label.map(build_judgement))
        };
        assert_eq!(build_tally(&[check_remark(None), check_remark(Some(NotAClaim))], TallySubject::Statement), None);
        assert_eq!(check_remark(Some(NoEvidence)).warning, build_warning(false, "no source cited"));
    }

    #[test]
    fn replaces_matched_passages_with_the_lines_that_the_judge_named() {
        let build_evidence = |source_number, quote: &str| Evidence {
            source_number,
            snapshot_id: source_number,
            span: 0..1,
            page: None,
            quote: quote.into(),
            table_headers: Vec::new(),
            is_recognized: false,
        };
        let evidence = vec![build_evidence(1, "matched"), build_evidence(2, "other source")];
        let judgement = Judgement {
            evidence: Some(build_evidence(1, "first")),
            further_evidence: vec![build_evidence(1, "second")],
            ..build_judgement(Supported)
        };
        let claim = apply_warning_policy(Claim { evidence, ..build_claim(Found, &[]) }, Some(judgement)).claim;
        let quotes: Vec<&str> = claim.evidence.iter().map(|evidence| evidence.quote.as_str()).collect();
        assert_eq!(quotes, ["first", "second", "other source"]);
    }

    #[test]
    fn counts_each_category_in_tally() {
        let claims = [
            build_checked_claim(Found, &[], None),
            build_checked_claim(Calculated, &[], None),
            build_checked_claim(NotFound, &["5", "6", "“a”"], None),
            build_checked_claim(NotFound, &[], None),
            build_checked_claim(Found, &[], Some(Contradicted)),
            build_checked_claim(Found, &[], Some(Partly)),
            build_checked_claim(Uncited, &[], Some(NoEvidence)),
            build_checked_claim(Unclear, &[], None),
        ];
        let format_line = |claims: &[CheckedClaim], subject| build_tally(claims, subject).unwrap().to_string();
        assert_eq!(
            format_line(&claims, TallySubject::Statement),
            "Meaning of 5 statements not checked. 2 of 8 statements matched to their sources; 2 figures not found; \
             1 quotation not found; 1 contradicted; 1 partly supported; 1 not supported; 1 with no source; \
             1 worth a look"
        );
        assert_eq!(
            format_line(&claims[..1], TallySubject::Finding),
            "Meaning not checked. By words and figures only, 1 of 1 statement in the AI’s explanations matched to its \
             source"
        );
    }

    #[test]
    fn counts_each_claim_with_calculation_steps_as_matched_and_calculated() {
        let step = CalculationStep { expression: "2 * 3".into(), value: "6".into(), inputs: Vec::new() };
        let claims = [Found, Calculated, Unclear].map(|verdict| {
            let claim = Claim { calculation_steps: vec![step.clone()], ..build_claim(verdict, &[]) };
            apply_warning_policy(claim, Some(build_judgement(Supported)))
        });
        let tally = build_tally(&claims, TallySubject::Statement).unwrap();
        assert_eq!(tally.to_string(), "3 of 3 statements matched to their sources (3 calculated)");
    }
}
