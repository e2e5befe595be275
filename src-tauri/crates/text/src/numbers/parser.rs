//! Finds the numbers in a sentence or a table row.

use std::{hash::BuildHasher, ops::Range};

use rustc_hash::FxBuildHasher;

use super::{
    decimal::{Decimal, parse_decimal},
    number_words::parse_number_words,
    role::{MAX_DAY_OF_MONTH, classify_unitless_number},
    scope::narrow_scopes,
    suffix::{parse_scale, parse_unit, resolve_currency},
    value::{NumberRole, NumericValue, Qualifier},
};
use crate::{
    locale::TextLocale,
    tokenizer::{Token, TokenKind, tokenize},
    units::Unit,
};

pub(super) const RANGE_CONNECTORS: &[&str] = &["-", "–", "—", "to", "and", "bis", "auf", "und", "a", "et", "y"];
/// Words in the label of a table row whose values can be negative.
const SIGNED_ROW_LABELS: &[&str] = &["income", "profit", "earnings", "result", "margin", "change", "growth"];

/// Returns the numbers in `text`, in order. `locale` resolves ambiguous separators, as in "25,180".
pub fn parse_numbers(text: &str, locale: TextLocale) -> Vec<NumericValue> {
    parse_numbers_in_tokens(text, &tokenize(text), locale)
}

/// Like [`parse_numbers`], for a caller that already has the `tokens` of `text`.
pub fn parse_numbers_in_tokens(text: &str, tokens: &[Token], locale: TextLocale) -> Vec<NumericValue> {
    let parser = TokenParser { tokens, decimal_separator: locale.decimal_separator, text_length: text.len() };
    let mut numbers: Vec<NumericValue> = Vec::new();
    let mut index = 0;
    while index < tokens.len() {
        let first_unused_index = numbers.last().map_or(0, |previous| previous.token_range.end);
        let Some(mut number) = parser.parse_number(index, first_unused_index) else {
            index += 1;
            continue;
        };
        if let Some(previous) = numbers.last_mut()
            && previous.token_range.end + 1 == number.token_range.start
            && tokens[previous.token_range.end].is_any_of(RANGE_CONNECTORS)
        {
            resolve_range(previous, &mut number);
        }
        index = number.token_range.end;
        numbers.push(number);
    }
    narrow_scopes(&mut numbers, tokens);
    numbers
}

struct TokenParser<'a> {
    tokens: &'a [Token<'a>],
    decimal_separator: char,
    text_length: usize,
}

/// The part of a number between its currency symbol and its unit.
struct Magnitude {
    decimal: Decimal,
    scale: f64,
    role: NumberRole,
    /// The index of the first token after the digits or number words.
    digits_end_index: usize,
    /// The index of the first token after the scale words.
    end_index: usize,
}

impl TokenParser<'_> {
    /// Parses the number whose digits or first word are at `index`. Tokens before `first_unused_index` belong to the
    /// previous number.
    fn parse_number(&self, index: usize, first_unused_index: usize) -> Option<NumericValue> {
        let tokens = self.tokens;
        let mut magnitude = self.parse_unscaled_magnitude(index)?;
        if let Some((fraction, token_count)) = parse_fraction(&tokens[magnitude.end_index..]) {
            magnitude.decimal = Decimal { value: magnitude.decimal.value + fraction, precision: 0.1 };
            magnitude.end_index += token_count;
            magnitude.digits_end_index = magnitude.end_index;
        }
        let currency_prefix = tokens[first_unused_index..index].last().and_then(Token::get_currency);
        let start_index = index - usize::from(currency_prefix.is_some());
        self.apply_scale_words(&mut magnitude, currency_prefix.is_some())?;

        let unit_match = match currency_prefix {
            Some(currency) => Some(resolve_currency(tokens, magnitude.end_index, start_index, currency)),
            None => parse_unit(tokens, magnitude.end_index),
        };
        let unit = unit_match.as_ref().map(|unit_match| unit_match.unit);
        let end_index = unit_match.map_or(magnitude.end_index, |unit_match| unit_match.end_index);

        let has_no_unit = unit.is_none() || tokens[index].normalized == "000";
        let role = if magnitude.role == NumberRole::Amount && has_no_unit && magnitude.scale == 1.0 {
            classify_unitless_number(tokens, index, magnitude.decimal.value)
        } else {
            magnitude.role
        };
        let spelling: Vec<&str> =
            tokens[index..magnitude.digits_end_index].iter().map(|token| &*token.normalized).collect();
        Some(NumericValue {
            span: tokens[start_index].span.start..tokens[end_index - 1].span.end,
            token_range: start_index..end_index,
            unscaled_value: magnitude.decimal.value,
            scale: magnitude.scale,
            precision: magnitude.decimal.precision,
            spelling_hash: FxBuildHasher.hash_one(spelling),
            unit,
            qualifier: find_qualifier(tokens, start_index..end_index),
            is_negative: has_minus_sign(tokens, start_index) || is_parenthesized_loss(tokens, start_index..end_index),
            role,
            scope: 0..self.text_length,
        })
    }

    fn parse_unscaled_magnitude(&self, index: usize) -> Option<Magnitude> {
        let token = &self.tokens[index];
        let build_magnitude =
            |decimal, role, end_index| Magnitude { decimal, scale: 1.0, role, digits_end_index: end_index, end_index };
        match token.kind {
            TokenKind::Digits => Some(match parse_decimal(&token.normalized, self.decimal_separator) {
                Some(decimal) => build_magnitude(decimal, NumberRole::Amount, index + 1),
                None => build_magnitude(Decimal { value: f64::NAN, precision: 1.0 }, NumberRole::Label, index + 1),
            }),
            TokenKind::Letters => {
                let (value, end_index) = parse_number_words(self.tokens, index)?;
                Some(build_magnitude(Decimal { value, precision: 1.0 }, NumberRole::SpelledAmount, end_index))
            }
            TokenKind::UnspacedChar | TokenKind::Symbol => None,
        }
    }

    /// Extends `magnitude` over the scale words that follow it. Returns `None` if digits after a CJK scale character
    /// are invalid.
    fn apply_scale_words(&self, magnitude: &mut Magnitude, has_currency: bool) -> Option<()> {
        while let Some(scale) = parse_scale(self.tokens, magnitude.end_index, has_currency) {
            let scale_token = &self.tokens[magnitude.end_index];
            magnitude.scale *= scale;
            magnitude.end_index += 1;

            // CJK numbers continue after the scale character: "41万2000" and "41万2千" are 412,000.
            if scale_token.kind == TokenKind::UnspacedChar
                && let Some(remainder) = self.tokens.get(magnitude.end_index)
                && remainder.kind == TokenKind::Digits
                && scale_token.is_adjacent_to(remainder)
            {
                let remainder_value = parse_decimal(&remainder.normalized, self.decimal_separator)?.value;
                let remainder_scale = parse_scale(self.tokens, magnitude.end_index + 1, false);
                magnitude.decimal.value += remainder_value * remainder_scale.unwrap_or(1.0) / magnitude.scale;
                magnitude.end_index += 1 + usize::from(remainder_scale.is_some());
                magnitude.digits_end_index = magnitude.end_index;
            }
        }
        Some(())
    }
}

/// Parses the fraction that ends "2½", "2 1/2" or "two and a half". Returns its value and its token count.
fn parse_fraction(tokens: &[Token]) -> Option<(f64, usize)> {
    match &*tokens.first()?.normalized {
        "¼" => Some((0.25, 1)),
        "½" => Some((0.5, 1)),
        "¾" => Some((0.75, 1)),
        "1" if tokens.get(1)?.is_any_of(&["/"]) && tokens.get(2)?.is_any_of(&["2"]) => Some((0.5, 3)),
        "and" if tokens.get(1)?.is_any_of(&["a"]) && tokens.get(2)?.is_any_of(&["half"]) => Some((0.5, 3)),
        _ => None,
    }
}

/// Adjusts two numbers that are joined by one of `RANGE_CONNECTORS`. The bounds of "$10–12 million" and "5 to 8%" share
/// their scale and unit. The 19 of "2018–19", and both numbers of "14–16 May" and of the score "10–7", are labels.
fn resolve_range(first: &mut NumericValue, second: &mut NumericValue) {
    let is_unitless_suffix = second.unit.is_none() && second.span.start <= first.span.end + '–'.len_utf8();
    let is_descending = first.unscaled_value > second.unscaled_value;
    let is_score = is_unitless_suffix && is_descending && first.unit.is_none() && second.scale == 1.0;
    let starts_date_range =
        second.role == NumberRole::Label && first.unit.is_none() && first.get_value() <= MAX_DAY_OF_MONTH;
    if !first.is_amount() {
        if is_unitless_suffix && second.role != NumberRole::Year {
            second.role = NumberRole::Label;
        }
    } else if is_score || starts_date_range {
        first.role = NumberRole::Label;
        second.role = NumberRole::Label;
    } else if second.is_amount() {
        // "15% to $92 million" is not a range.
        if first.scale == 1.0 && !is_descending && matches!(first.unit, None | Some(Unit::Currency(_))) {
            first.scale = second.scale;
        }
        first.unit = first.unit.or(second.unit);
        second.unit = second.unit.or(first.unit.filter(|unit| matches!(unit, Unit::Currency(_))));
    }
}

/// Whether the number at `start_index` directly follows a dash that is not a hyphen or a range connector.
fn has_minus_sign(tokens: &[Token], start_index: usize) -> bool {
    let Some((sign, earlier_tokens)) = tokens[..start_index].split_last() else { return false };
    let can_precede_minus = |token: &Token| {
        token.get_currency().is_some() || (!token.is_adjacent_to(sign) && token.kind != TokenKind::Digits)
    };
    sign.is_any_of(&["-", "−", "–"])
        && sign.is_adjacent_to(&tokens[start_index])
        && earlier_tokens.last().is_none_or(can_precede_minus)
}

/// Whether the number in `token_range` is a table cell in parentheses, the accounting notation for a loss. Costs and
/// percentages are parenthesized too, so the row label must contain one of `SIGNED_ROW_LABELS`.
fn is_parenthesized_loss(tokens: &[Token], token_range: Range<usize>) -> bool {
    let Some((opening, earlier_tokens)) = tokens[..token_range.start].split_last() else { return false };
    if !opening.is_any_of(&["("]) || !tokens.get(token_range.end).is_some_and(|closing| closing.is_any_of(&[")"])) {
        return false;
    }
    let is_cell_separator = |token: &Token| token.is_any_of(&["|"]);
    let starts_cell =
        earlier_tokens.iter().rfind(|token| token.get_currency().is_none()).is_some_and(is_cell_separator);
    let mut row_label = tokens.iter().take_while(|token| !is_cell_separator(token));
    starts_cell && row_label.any(|token| token.is_any_of(SIGNED_ROW_LABELS))
}

/// Finds the qualifier of the number in `token_range`: a trailing "+", or a word among the three preceding tokens.
fn find_qualifier(tokens: &[Token], token_range: Range<usize>) -> Option<Qualifier> {
    let last_token = &tokens[token_range.end - 1];
    if tokens.get(token_range.end).is_some_and(|next| next.is_any_of(&["+"]) && last_token.is_adjacent_to(next)) {
        return Some(Qualifier::LowerBound);
    }
    let mut preceding_tokens =
        tokens[..token_range.start].iter().rev().take(3).filter(|token| !token.is_any_of(&["than", "als", "us"]));
    let qualifier = parse_qualifier(&preceding_tokens.next()?.normalized)?;
    // "No more than" is an upper bound.
    let is_negated = preceding_tokens.next().is_some_and(|token| token.is_any_of(&["no", "not"]));
    Some(match qualifier {
        Qualifier::LowerBound if is_negated => Qualifier::UpperBound,
        Qualifier::UpperBound if is_negated => Qualifier::LowerBound,
        _ => qualifier,
    })
}

pub(super) fn parse_qualifier(normalized_word: &str) -> Option<Qualifier> {
    match normalized_word {
        "about" | "around" | "roughly" | "approximately" | "approx" | "some" | "circa" | "estimated" | "nearly"
        | "almost" | "~" | "≈" | "etwa" | "rund" | "knapp" | "environ" | "unos" | "约" | "約" => {
            Some(Qualifier::Approximate)
        }
        "over" | "above" | "more" | "least" | "exceeding" | "exceeded" | "exceeds" | ">" | "≥" | "uber" | "mehr" => {
            Some(Qualifier::LowerBound)
        }
        "under" | "below" | "less" | "fewer" | "<" | "≤" | "unter" | "weniger" => Some(Qualifier::UpperBound),
        _ => None,
    }
}
