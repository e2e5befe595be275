//! Detects that a claim replaces one word of its passage with its opposite, a different name or a different noun.

use footnote_domain::ClaimReason;
use footnote_text::{MAX_ASCII_STEM_CHARS, compute_full_stem};

use super::aligned_passage::AlignedPassage;
use crate::{
    number_match::NumberMatch,
    parsed_claim::ParsedClaim,
    sentence::{Word, WordKind},
};

/// A claim with more words that are absent from its passages is a paraphrase rather than a substitution.
const MAX_ABSENT_WORDS: usize = 2;
/// In a longer claim, or one with a matching number, a different common word is usually a synonym.
const MAX_SHORT_CLAIM_WORDS: usize = 6;

/// A word in the passage of one of `number_matches` is not considered absent.
pub fn find_substitution_conflict(
    claim: &ParsedClaim,
    aligned: &AlignedPassage,
    number_matches: &[NumberMatch],
) -> Option<ClaimReason> {
    let claim_words = &claim.sentence.words;
    let get_passage_text = |word: &Word| &aligned.passage.get_text()[word.span.clone()];
    let is_absent = |word: &Word| {
        !word.is_amount()
            && !aligned.passage.covers_term(word.term)
            && !number_matches.iter().any(|number_match| number_match.passage.covers_term(word.term))
    };
    let absent_count = claim_words.iter().filter(|word| is_absent(word)).count();

    claim_words.iter().enumerate().find_map(|(claim_index, claim_word)| {
        let claim_text = claim.get_text(&claim_word.span);
        let is_replaced = |(passage_index, passage_word): &(usize, &&Word)| {
            let has_equal_neighbor = |offset| {
                let neighbor = claim_words.get(claim_index.checked_add_signed(offset)?)?;
                let other = passage_index.checked_add_signed(offset).and_then(|index| aligned.words.get(index));
                Some(other.is_some_and(|other| other.term == neighbor.term))
            };
            let neighbors = [-1, 1].map(has_equal_neighbor);
            let has_any_equal_neighbor = neighbors.contains(&Some(true));
            match (claim_word.kind, passage_word.kind) {
                _ if claim.sentence.contains_term(passage_word.term) => false,
                (WordKind::Direction { .. }, WordKind::Direction { .. }) => true,
                _ if absent_count > MAX_ABSENT_WORDS => false,
                _ if claim_word.can_be_name() && passage_word.can_be_name() => has_any_equal_neighbor,
                (WordKind::Label, WordKind::Label) => has_any_equal_neighbor,
                (WordKind::Common | WordKind::PossibleName, WordKind::Common | WordKind::PossibleName) => {
                    // The first and the last word have both of their neighbors on one side.
                    let equal_count =
                        [-2, -1, 1, 2].iter().filter(|offset| has_equal_neighbor(**offset) == Some(true)).count();
                    absent_count == 1
                        && !claim.is_cell
                        && number_matches.is_empty()
                        && claim_words.len() <= MAX_SHORT_CLAIM_WORDS
                        && equal_count >= 2
                        && !neighbors.contains(&Some(false))
                        && !claim_text.ends_with("ed")
                }
                _ => false,
            }
        };
        let passage_word = if is_absent(claim_word) {
            *aligned.words.iter().enumerate().find(is_replaced)?.1
        } else {
            let mut equal_words = aligned.words.iter().filter(|word| word.term == claim_word.term).peekable();
            let first_word = **equal_words.peek()?;
            let is_lookalike = equal_words.all(|word| has_only_prefix_in_common(claim_text, get_passage_text(word)));
            (is_lookalike && claim.locale.is_english()).then_some(first_word)?
        };
        Some(ClaimReason::DifferentWord {
            source_text: get_passage_text(passage_word).into(),
            claim_text: claim_text.into(),
        })
    })
}

/// Whether two words with the same term differ after the length at which stems are truncated, as "hydrocodone" and
/// "hydrocortisone" do.
fn has_only_prefix_in_common(left: &str, right: &str) -> bool {
    let (left, right) = (compute_full_stem(left), compute_full_stem(right));
    left.get(..MAX_ASCII_STEM_CHARS).is_some_and(|prefix| right.starts_with(prefix))
        && !left.starts_with(&right)
        && !right.starts_with(&left)
}
