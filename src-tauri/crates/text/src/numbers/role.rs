//! Classifies digits that have no unit or scale as an amount, a year or a label, by the neighboring tokens.

use std::ops::Range;

use super::value::NumberRole;
use crate::{
    lexicon::{WordClass, is_non_english_month},
    tokenizer::{Token, TokenKind},
};

const YEAR_RANGE: Range<f64> = 1000.0..2200.0;
/// Below this value, four digits before a plural noun are a count rather than a year.
const MIN_MODERN_YEAR: f64 = 1800.0;
pub const MAX_DAY_OF_MONTH: f64 = 31.0;
const HOUR_LIMIT: f64 = 25.0;

/// Returns the role of the digits at `index`, whose value is `value`.
pub fn classify_unitless_number(tokens: &[Token], index: usize, value: f64) -> NumberRole {
    let digits = &tokens[index].normalized;
    // The "000" of "£000" and "'000" is a table scale.
    if digits == "000" || is_time_of_day(tokens, index, value) {
        return NumberRole::Label;
    }
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return if has_label_prefix(tokens, index) { NumberRole::Label } else { NumberRole::Amount };
    }
    let previous_token = tokens[..index].last();
    let next_token = tokens.get(index + 1);
    let preceding_word =
        previous_token.filter(|token| token.kind == TokenKind::Letters && token.class == WordClass::Content);
    let precedes_plural_noun = next_token.is_some_and(is_plural_noun);

    if digits.len() == 4 && YEAR_RANGE.contains(&value) {
        let follows_lowercase_word =
            preceding_word.is_some_and(|word| !word.is_capitalized && !word.is_any_of(&["fiscal"]));
        let is_count = precedes_plural_noun && (value < MIN_MODERN_YEAR || follows_lowercase_word);
        return if is_count { NumberRole::Amount } else { NumberRole::Year };
    }

    // "5 May", "5. Mai", "5 de mayo"
    let following_word = tokens[index + 1..].iter().take(2).find(|token| !token.is_any_of(&[".", "de"]));
    let is_day_of_month = value <= MAX_DAY_OF_MONTH
        && (previous_token.is_some_and(Token::is_month)
            || following_word.is_some_and(|word| word.is_month() || is_non_english_month(&word.normalized)));
    // "Boeing 747". The first word of a sentence is capitalized even if it is not a name.
    let follows_name = index > 1 && preceding_word.is_some_and(|word| word.is_capitalized) && !precedes_plural_noun;
    if is_day_of_month || follows_name || has_label_prefix(tokens, index) || has_label_suffix(tokens, index) {
        NumberRole::Label
    } else {
        NumberRole::Amount
    }
}

/// Matches "9 am", "9.30 p.m." and "14 Uhr".
fn is_time_of_day(tokens: &[Token], index: usize, value: f64) -> bool {
    value < HOUR_LIMIT
        && match &tokens[index + 1..] {
            [suffix, ..] if suffix.is_any_of(&["am", "pm", "uhr"]) => true,
            [first, _, last, ..] => {
                (first.is_any_of(&["a", "p"]) && last.is_any_of(&["m"])) || last.is_any_of(&["clock"])
            }
            _ => false,
        }
}

fn is_plural_noun(token: &Token) -> bool {
    token.class == WordClass::Content
        && !token.is_capitalized
        && (token.normalized.ends_with('s') || token.is_any_of(&["people", "staff"]))
}

/// Matches the last digits of "A380", "#5", "[3", "'99", "10:30" and "COVID-19".
fn has_label_prefix(tokens: &[Token], index: usize) -> bool {
    let Some((prefix, earlier_tokens)) = tokens[..index].split_last() else { return false };
    let token_before_prefix = earlier_tokens.last();
    if prefix.is_any_of(&["-"]) {
        return token_before_prefix.is_some_and(|name| name.is_capitalized && name.is_adjacent_to(prefix));
    }
    prefix.is_adjacent_to(&tokens[index])
        && (prefix.kind == TokenKind::Letters
            || prefix.is_any_of(&["[", "#", "'", "’"])
            || is_date_or_time_separator(prefix, token_before_prefix))
}

/// Matches the first digits of "3rd", "10:30" and "5/12".
fn has_label_suffix(tokens: &[Token], index: usize) -> bool {
    let Some(suffix) = tokens.get(index + 1) else { return false };
    tokens[index].is_adjacent_to(suffix)
        && (suffix.kind == TokenKind::Letters || is_date_or_time_separator(suffix, tokens.get(index + 2)))
}

/// Whether `separator` is a colon or a slash with adjacent digits in `opposite_token`, the token on its other side.
fn is_date_or_time_separator(separator: &Token, opposite_token: Option<&Token>) -> bool {
    separator.is_any_of(&[":", "/"])
        && opposite_token.is_some_and(|token| {
            token.kind == TokenKind::Digits && (token.is_adjacent_to(separator) || separator.is_adjacent_to(token))
        })
}
