//! Parses English number words.

use super::suffix::parse_unit;
use crate::{lexicon::WordClass, tokenizer::Token};

/// Parses "twenty-five", "two hundred and six", or the "half a", "quarter of a" or "a" before a scale word, starting at `start_index`.
/// Returns the value and the index of the first token after it.
pub fn parse_number_words(tokens: &[Token], start_index: usize) -> Option<(f64, usize)> {
    let is_word_at = |index: usize, words: &[&str]| tokens.get(index).is_some_and(|token| token.is_any_of(words));
    let is_scale_at = |index: usize| tokens.get(index).is_some_and(|token| matches!(token.class, WordClass::Scale(_)));

    let first_token = tokens.get(start_index)?;
    let mut end_index = start_index + 1;
    let mut total = match (first_token.class, &*first_token.normalized) {
        (WordClass::Cardinal(value), _) => value,
        (_, "half") if is_word_at(end_index, &["a"]) && is_scale_at(end_index + 1) => {
            return Some((0.5, end_index + 1));
        }
        (_, "quarter")
            if is_word_at(end_index, &["of"]) && is_word_at(end_index + 1, &["a"]) && is_scale_at(end_index + 2) =>
        {
            return Some((0.25, end_index + 2));
        }
        // Without a scale word or a unit, "a" is an article and "one" is usually a pronoun.
        (_, "a" | "one") if is_scale_at(end_index) => 1.0,
        (_, "one") if parse_unit(tokens, end_index).is_some() => 1.0,
        _ => return None,
    };
    if is_word_at(end_index, &["hundred"]) {
        total *= 100.0;
        end_index += 1;
    }

    let mut addend_limit = compute_addend_limit(total);
    loop {
        let has_connector = is_word_at(end_index, &["-"]) || (addend_limit == 100.0 && is_word_at(end_index, &["and"]));
        let addend_index = end_index + usize::from(has_connector);
        let addend = tokens.get(addend_index).and_then(get_cardinal_value);
        let Some(addend) = addend.filter(|addend| *addend < addend_limit) else { return Some((total, end_index)) };
        total += addend;
        end_index = addend_index + 1;
        addend_limit = compute_addend_limit(addend);
    }
}

/// Returns the exclusive upper bound of a number word that can follow one worth `previous_value`.
fn compute_addend_limit(previous_value: f64) -> f64 {
    match previous_value {
        100.0.. => 100.0,
        20.0.. => 10.0,
        _ => 0.0,
    }
}

fn get_cardinal_value(token: &Token) -> Option<f64> {
    match token.class {
        WordClass::Cardinal(value) => Some(value),
        _ => token.is_any_of(&["one"]).then_some(1.0),
    }
}
