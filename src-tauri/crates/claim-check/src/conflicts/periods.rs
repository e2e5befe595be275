//! Detects that a claim and its passage refer to different years, months or quarters.

use footnote_domain::{ClaimReason, PeriodKind};

use crate::{
    parsed_claim::ParsedClaim,
    sentence::{Word, WordKind},
    terms::Term,
};

/// Finds a kind of period that both `claim_words` and `passage_words` specify, with no value in common. The context of
/// a table cell, which includes its column header, is treated as part of `claim_words`.
pub fn find_period_conflict(
    claim: &ParsedClaim,
    claim_words: &[&Word],
    passage_words: &[&Word],
) -> Option<ClaimReason> {
    let header_words = if claim.is_cell { &claim.context.words[..] } else { &[] };
    let has_conflict = |period: &PeriodKind| {
        let kind = WordKind::Period(*period);
        let claim_terms: Vec<Term> = claim_words
            .iter()
            .copied()
            .chain(header_words)
            .filter(|word| word.kind == kind)
            .map(|word| word.term)
            .collect();
        !claim_terms.is_empty()
            && passage_words.iter().any(|word| word.kind == kind)
            && !passage_words.iter().any(|word| claim_terms.contains(&word.term))
    };
    let period = [PeriodKind::Year, PeriodKind::Month, PeriodKind::Ordinal].into_iter().find(has_conflict)?;
    Some(ClaimReason::DifferentPeriod { period })
}
