//! Detects that a number with an agreeing value has a different bound, sign or period in the source.

use footnote_domain::ClaimReason;
use footnote_text::{NumericValue, Qualifier, is_approximately_equal};

use super::periods::find_period_conflict;
use crate::{
    number_match::{NumberMatch, collect_describing_words},
    parsed_claim::ParsedClaim,
    sentence::{Word, WordKind},
};

/// A bound on a number below this value and without a unit can define a group, so it must be exact. "Over 400
/// paintings" is a valid rounding of "over 480", but "children under 10" is not one of "children under 5".
const MAX_THRESHOLD_VALUE: f64 = 100.0;

pub fn find_number_conflict(
    claim: &ParsedClaim,
    claim_number: &NumericValue,
    source_match: &NumberMatch,
) -> Option<ClaimReason> {
    let source_number = source_match.number;
    let source_text = source_match.get_text().to_owned();
    match (claim_number.qualifier, source_number.qualifier) {
        (Some(Qualifier::LowerBound), Some(Qualifier::UpperBound))
        | (Some(Qualifier::UpperBound), Some(Qualifier::LowerBound)) => {
            return Some(ClaimReason::OppositeBound { source_text });
        }
        (Some(Qualifier::LowerBound), Some(Qualifier::LowerBound))
        | (Some(Qualifier::UpperBound), Some(Qualifier::UpperBound))
            if claim_number.unit.is_none()
                && claim_number.get_value() < MAX_THRESHOLD_VALUE
                && !is_approximately_equal(claim_number.get_value(), source_number.get_value()) =>
        {
            return Some(ClaimReason::DifferentThreshold { source_text });
        }
        _ => {}
    }

    let claim_words: Vec<&Word> =
        claim.sentence.words.iter().filter(|word| word.is_in_scope_of(claim_number)).collect();
    let passage_words = collect_describing_words(source_match.passage, source_number);
    let passage_text = source_match.passage.get_text();
    let has_opposite_sign = match (claim_number.is_negative, source_number.is_negative) {
        (false, true) => !can_imply_negative_value(&claim_words),
        (true, false) => {
            let is_parenthesized = passage_text[..source_number.span.start].ends_with('(');
            !is_parenthesized && !can_imply_negative_value(&passage_words)
        }
        _ => false,
    };
    if has_opposite_sign {
        return Some(ClaimReason::OppositeSign { source_text });
    }
    find_period_conflict(claim, &claim_words, &passage_words)
}

/// Whether `words` can express a negative value without a sign, as in "fell 5%" or "a deficit of 5%".
fn can_imply_negative_value(words: &[&Word]) -> bool {
    words.iter().any(|word| word.kind == WordKind::Direction { is_increase: false })
}
