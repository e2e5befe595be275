//! Determines which part of a sentence describes each of its amounts.

use super::value::NumericValue;
use crate::{lexicon::WordClass, tokenizer::Token};

/// Narrows the `scope` of each amount, which initially is the whole sentence. Between two consecutive amounts with the
/// same unit, the sentence is split at the strongest boundary.
pub fn narrow_scopes(numbers: &mut [NumericValue], tokens: &[Token]) {
    // In "A and B cost $1 and $2 respectively", the words of an amount are not next to it.
    if numbers.len() < 2 || tokens.iter().any(|token| token.is_any_of(&["respectively"])) {
        return;
    }
    // For each distinct unit, the index of its latest amount.
    let mut latest_indexes: Vec<usize> = Vec::new();
    for index in 0..numbers.len() {
        if !numbers[index].is_amount() {
            continue;
        }
        let unit = numbers[index].unit;
        let Some(latest_index) = latest_indexes.iter_mut().find(|latest_index| numbers[**latest_index].unit == unit)
        else {
            latest_indexes.push(index);
            continue;
        };
        let previous_index = std::mem::replace(latest_index, index);
        let tokens_between = &tokens[numbers[previous_index].token_range.end..numbers[index].token_range.start];
        match find_split_offset(tokens_between) {
            Some(offset) => {
                numbers[previous_index].scope.end = offset;
                numbers[index].scope.start = offset;
            }
            None => numbers[index].scope.start = numbers[previous_index].scope.start,
        }
    }
}

/// Returns the offset of the first of the strongest boundaries, or `None` if the two amounts form a range ("5 to 8").
fn find_split_offset(tokens_between: &[Token]) -> Option<usize> {
    if matches!(tokens_between, [connector] if !connector.is_any_of(&[";", "|", ","])) {
        return None;
    }
    // `max_by_key` returns the last maximum, so the tokens are reversed.
    tokens_between.iter().rev().max_by_key(|token| rank_boundary(token)).map(|token| token.span.start)
}

fn rank_boundary(token: &Token) -> u8 {
    if token.is_any_of(&[";", "|"]) {
        4
    } else if token.class == WordClass::Conjunction {
        3
    } else if token.is_clause_boundary() && !token.is_any_of(&[":"]) {
        2
    } else if token.is_any_of(&["to", "from", "than", "of", "with"]) {
        1
    } else {
        0
    }
}
