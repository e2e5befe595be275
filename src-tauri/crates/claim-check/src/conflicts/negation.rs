//! Detects that a claim negates what its passage affirms, or the reverse.

use footnote_domain::{ClaimReason, PartKind};

use super::aligned_passage::AlignedPassage;
use crate::{parsed_claim::ParsedClaim, passage_ref::PassageRef, sentence::Word};

pub fn find_negation_conflict(claim: &ParsedClaim, aligned: &AlignedPassage) -> Option<ClaimReason> {
    let claim_words: Vec<&Word> = claim.sentence.words.iter().collect();
    // "412,000, not 512,000" negates only an amount, so it is an affirmative claim.
    let is_negative_claim = claim_words.iter().any(|word| word.is_negated && !word.is_amount())
        || (claim.is_cell && claim.sentence.has_negator());
    let has_mismatch = if is_entirely_negated(aligned) {
        !is_negative_claim
    } else if is_negative_claim {
        !aligned.has_negator && (claim.is_cell || repeats_negated_clause(&aligned.words, &claim_words))
    } else {
        repeats_negated_clause(&claim_words, &aligned.words)
    };
    has_mismatch.then_some(ClaimReason::NegationMismatch)
}

/// Whether it is a row whose value is "No", or a row or list item under a heading such as "Not covered".
fn is_entirely_negated(aligned: &AlignedPassage) -> bool {
    let passage = aligned.passage;
    let is_negative_row = passage.is_row()
        && aligned.has_negator
        && aligned.words.iter().all(|word| word.cell_index == 0 || word.is_negated);
    let is_row_or_list_item = passage.is_row() || passage.get_kind() == PartKind::ListItem;
    is_negative_row || (is_row_or_list_item && passage.iter_parents().next().is_some_and(is_mostly_negated))
}

fn is_mostly_negated(passage: PassageRef) -> bool {
    let sentence = passage.get_sentence();
    let negated_count = sentence.words.iter().filter(|word| word.is_negated).count();
    sentence.has_negator() && negated_count * 2 >= sentence.words.len()
}

/// Whether `words` contain at least half of a negated clause of `other_words`.
fn repeats_negated_clause(words: &[&Word], other_words: &[&Word]) -> bool {
    other_words.split(|word| !word.is_negated).any(|clause| {
        let common_count = clause.iter().filter(|other| words.iter().any(|word| word.term == other.term)).count();
        common_count > 0 && common_count * 2 >= clause.len()
    })
}
