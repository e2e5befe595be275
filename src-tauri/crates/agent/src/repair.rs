//! The repair of numbers and quotations that the sources do not contain: the instruction to the model, and the record of
//! what it changed. `judge::repair` corrects the sentences that the judge finds contradicted.

use footnote_claim_check::check_sentence;
use footnote_domain::{Claim, Evidence, Mode, Repair, normalize_whitespace};
use itertools::Itertools;

use crate::{check_mode::list_heading_claims, outcome::TurnOutcome, source_index_cache::SourceIndexCache};

const REPAIR_PROMPT: &str = include_str!("../prompts/repair.txt");
const MAX_REPAIRED_CLAIMS: usize = 12;
const MAX_ALTERNATIVE_SOURCES: usize = 2;

/// Returns the claims with a missing value, except those of a checked text, which are not the model's to change.
pub fn list_repairable_claims(outcome: &TurnOutcome, mode: Mode) -> Vec<Claim> {
    let heading_claims = list_heading_claims(&outcome.answer, mode);
    let own_claims = (0..).zip(&outcome.claims).filter(|(index, _)| !heading_claims.contains(index));
    own_claims.map(|(_, claim)| claim).filter(|claim| !claim.missing_values.is_empty()).cloned().collect()
}

/// Other sources are only suggested: code never changes a citation.
pub fn build_repair_instruction(indexes: &SourceIndexCache, faulty_claims: &[Claim]) -> String {
    let findings =
        faulty_claims.iter().take(MAX_REPAIRED_CLAIMS).map(|claim| format_finding(indexes, claim)).join("\n");
    REPAIR_PROMPT.trim().replace("{findings}", &findings)
}

/// Returns a repair for each of `faulty_claims` whose text is no longer in the answer. Its replacement is known only if
/// the number of claims is unchanged.
pub fn list_repairs(faulty_claims: &[Claim], original_claims: &[Claim], repaired_claims: &[Claim]) -> Vec<Repair> {
    let is_aligned = original_claims.len() == repaired_claims.len();
    let changed_claims = original_claims.iter().enumerate().filter(|(_, claim)| {
        faulty_claims.contains(claim) && repaired_claims.iter().all(|repaired_claim| repaired_claim.text != claim.text)
    });
    let repairs = changed_claims.map(|(index, claim)| Repair {
        original_text: claim.text.clone(),
        repaired_text: is_aligned.then(|| repaired_claims[index].text.clone()),
        reason: claim.reason.clone().unwrap_or_default(),
    });
    repairs.collect()
}

fn format_finding(indexes: &SourceIndexCache, claim: &Claim) -> String {
    let mut finding = format!("- {:?} {}", claim.text, claim.reason.as_deref().unwrap_or_default());
    if let Some(evidence) = claim.evidence.first() {
        finding += &format_evidence("The closest passage of", evidence);
    }
    for evidence in find_alternative_evidence(indexes, claim) {
        finding += &format_evidence("It may be from", &evidence);
    }
    finding
}

fn format_evidence(prefix: &str, evidence: &Evidence) -> String {
    format!("\n{prefix} [{}]:\n> {}", evidence.source_number, normalize_whitespace(&evidence.quote))
}

/// Finds passages in uncited sources that contain all of the values that the cited sources lack.
fn find_alternative_evidence(indexes: &SourceIndexCache, claim: &Claim) -> Vec<Evidence> {
    indexes
        .list_recent_indexes()
        .into_iter()
        .filter(|index| !claim.citations.contains(&index.source_number))
        .map(|index| check_sentence(&claim.text, &[index]))
        .filter(|alternative| alternative.missing_values.iter().all(|value| !claim.missing_values.contains(value)))
        .filter_map(|alternative| alternative.evidence.into_iter().next())
        .take(MAX_ALTERNATIVE_SOURCES)
        .collect()
}
