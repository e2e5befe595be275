//! Parses a table cell that states one quantity, keeping the words around its number.

use super::{
    cell::is_numeric_identifier,
    parser::{RANGE_CONNECTORS, parse_numbers_in_tokens, parse_qualifier},
    value::NumericValue,
};
use crate::{
    lexicon::contains_word,
    locale::TextLocale,
    tokenizer::{Token, TokenKind, tokenize},
    units::Unit,
};

const MINUS_SIGNS: &[&str] = &["-", "−", "–", "—", "－", "minus"];
/// The parts of "up to", "at least" and "ca." that are not qualifiers themselves.
const QUALIFIER_PARTS: &[&str] = &["than", "at", "up", "to", "no", "from", "ca", "c", "est", ".", "+"];
/// Currencies that the number parser does not know as prefixes.
const CURRENCY_CODES: &str = "nok sek dkk isk kr pln czk huf zar brl mxn krw sgd hkd try rub aed sar ngn kes ₩ ₽ ₪ ₺";
const ORDINAL_SUFFIXES: [&str; 4] = ["st", "nd", "rd", "th"];
const MAX_CELL_BYTES: usize = 80;
const MAX_SUFFIX_WORDS: usize = 3;
const MAX_DECIMAL_PLACES: f64 = 12.0;

#[derive(Debug, Clone, PartialEq)]
pub struct Quantity {
    /// With its sign and scale. A range has its first bound.
    pub value: f64,
    pub decimal_places: usize,
    pub unit: Option<Unit>,
    /// The words before the number, such as "about".
    pub qualifier: String,
    /// A currency that is written before the number.
    pub currency_prefix: String,
    /// The text after the number and its scale word, as written: " km/h" or "%".
    pub suffix: String,
    /// The part of `suffix` that follows `unit`, normalized for comparison.
    pub unit_remainder: String,
    pub is_range: bool,
}

impl Quantity {
    /// Parses a cell such as "about 15,000", "–5 °C", "$1.2M a year", "(300)" or "10–12%". Returns `None` for an
    /// identifier, a time, an ordinal or a sentence.
    pub fn from_cell(cell: &str, locale: TextLocale) -> Option<Self> {
        let parenthesized_text = cell.strip_circumfix('(', ')');
        let cell = parenthesized_text.unwrap_or(cell);
        if cell.len() > MAX_CELL_BYTES || is_numeric_identifier(cell) {
            return None;
        }
        let tokens = tokenize(cell);
        let digits_index = tokens.iter().position(|token| token.kind == TokenKind::Digits)?;
        let prefix = Prefix::from_tokens(cell, &tokens[..digits_index])?;
        // A currency symbol makes "m" a million, so every currency is given to the parser as one.
        let symbol = if prefix.currency.is_empty() { "" } else { "$" };
        let text = format!("{symbol}{}", &cell[tokens[digits_index].span.start..]);
        let tokens = tokenize(&text);
        let numbers = parse_numbers_in_tokens(&text, &tokens, locale);
        let (number, is_range) = combine_range(&numbers, &tokens)?;

        let suffix = &text[find_suffix_offset(&number, &tokens)..];
        let remainder = text[number.span.end..].trim();
        // The digits of "CO2" and "m2" are part of the unit.
        let has_digits = tokens[number.token_range.end - 1..].windows(2).any(|pair| {
            pair[1].kind == TokenKind::Digits
                && !(pair[0].kind == TokenKind::Letters && pair[0].is_adjacent_to(&pair[1]))
        });
        let is_rate =
            remainder.starts_with("per ") || (suffix.contains(char::is_alphabetic) && remainder.contains('/'));
        if !number.get_value().is_finite()
            || (has_digits && !is_rate)
            || remainder.split_whitespace().count() > MAX_SUFFIX_WORDS
            || remainder.starts_with(['⁻', '⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'])
            || ORDINAL_SUFFIXES.contains(&remainder)
        {
            return None;
        }
        let is_negative = prefix.is_negative || parenthesized_text.is_some();
        Some(Self {
            value: if is_negative { -number.get_value() } else { number.get_value() },
            decimal_places: (-(number.precision * number.scale).log10()).round().clamp(0.0, MAX_DECIMAL_PLACES)
                as usize,
            // A code after the number, as in "$5 CAD", is more specific than the prefix.
            unit: if !symbol.is_empty() && number.unit == Some(Unit::Currency("$")) {
                prefix.unit
            } else {
                number.unit
            },
            unit_remainder: prefix.unit_remainder + remainder.to_lowercase().trim_end_matches(['s', '+', '*', '.']),
            qualifier: prefix.qualifier,
            currency_prefix: prefix.currency,
            suffix: suffix.into(),
            is_range,
        })
    }

    pub fn has_same_unit(&self, other: &Self) -> bool {
        self.unit == other.unit && self.unit_remainder == other.unit_remainder
    }

    /// Returns the unit as written, such as "km/h" or "$ a year". Empty for a plain number.
    pub fn format_unit(&self) -> String {
        format!("{} {}", self.currency_prefix, self.suffix.trim_matches([' ', '+', '*'])).trim().into()
    }

    /// Returns `None` unless the units are equal or measure the same dimension.
    pub fn convert_to_unit_of(&self, other: &Self) -> Option<f64> {
        if self.has_same_unit(other) {
            return Some(self.value);
        }
        self.unit?.convert_value(self.value, other.unit?).filter(|_| self.unit_remainder == other.unit_remainder)
    }
}

/// What precedes the digits of a cell.
#[derive(Default)]
struct Prefix {
    qualifier: String,
    currency: String,
    unit: Option<Unit>,
    /// What distinguishes `currency` from `unit`: the "ca" of "CA$", or a code that has no `Unit`.
    unit_remainder: String,
    is_negative: bool,
}

impl Prefix {
    /// Returns `None` if a token is not a qualifier, a sign or a currency, as in "Boeing 747".
    fn from_tokens(cell: &str, tokens: &[Token]) -> Option<Self> {
        let mut prefix = Self::default();
        for (index, token) in tokens.iter().enumerate() {
            let written_text = &cell[token.span.clone()];
            let is_country_code = token.is_capitalized
                && tokens
                    .get(index + 1)
                    .is_some_and(|next| token.is_adjacent_to(next) && next.get_currency().is_some());
            if token.is_any_of(MINUS_SIGNS) {
                prefix.is_negative = true;
            } else if let Some(unit) = token.get_currency() {
                prefix.currency += written_text;
                prefix.unit = Some(unit);
            } else if is_country_code || contains_word(CURRENCY_CODES, &token.normalized) {
                prefix.currency += written_text;
                prefix.unit_remainder += token.normalized.trim_prefix("us");
            } else if parse_qualifier(&token.normalized).is_some() || token.is_any_of(QUALIFIER_PARTS) {
                // "C3" is a label.
                let precedes_digits = cell[token.span.end..].starts_with(char::is_numeric);
                if token.kind == TokenKind::Letters && precedes_digits {
                    return None;
                }
                prefix.qualifier += written_text;
                prefix.qualifier += if cell[token.span.end..].starts_with(' ') { " " } else { "" };
            } else {
                return None;
            }
        }
        Some(prefix)
    }
}

/// Returns the first of `numbers`, and whether it starts a range. A range has the span of its second bound, which
/// carries the unit.
fn combine_range(numbers: &[NumericValue], tokens: &[Token]) -> Option<(NumericValue, bool)> {
    let first = numbers.first()?.clone();
    Some(match numbers.get(1) {
        Some(second)
            if second.token_range.start == first.token_range.end + 1
                && tokens[first.token_range.end].is_any_of(RANGE_CONNECTORS) =>
        {
            (NumericValue { span: second.span.clone(), token_range: second.token_range.clone(), ..first }, true)
        }
        _ => (first, false),
    })
}

/// Returns the offset after the digits, the fraction and the scale word of `number`.
fn find_suffix_offset(number: &NumericValue, tokens: &[Token]) -> usize {
    let number_tokens = &tokens[number.token_range.clone()];
    let is_numeral = |token: &Token| token.kind == TokenKind::Digits || token.is_any_of(&["¼", "½", "¾"]);
    // The last digit of "5 km2" is an exponent.
    let unit_index = number_tokens.iter().position(|token| token.kind == TokenKind::Letters);
    let numeral_tokens = &number_tokens[..unit_index.unwrap_or(number_tokens.len())];
    let last_numeral_index = numeral_tokens.iter().rposition(is_numeral).unwrap_or_default();
    let last_token = number_tokens.get(last_numeral_index + usize::from(number.scale != 1.0));
    last_token.map_or(number.span.end, |token| token.span.end)
}
