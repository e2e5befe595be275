//! Recognizes and parses table cells and short lines that consist of one number.

use std::ops::Range;

use super::{decimal::parse_decimal, parser::parse_numbers, value::NumberRole};
use crate::{locale::TextLocale, units::Unit};

pub const CURRENCY_SYMBOLS: &str = "$€£¥₹";
/// A number that is alone in a cell is a year only in this range.
const CELL_YEAR_RANGE: Range<u16> = 1900..2100;
const MAX_UNIT_BYTES: usize = 3;
const MAX_NUMERIC_CELL_BYTES: usize = 40;
/// An `f64` cannot represent every longer integer, so a longer one is treated as an identifier.
const MAX_INTEGER_DIGITS: usize = 15;

/// Parses the cells of a table with the decimal separator that the table uses.
pub struct NumberParser {
    locale: TextLocale,
}

impl NumberParser {
    pub fn from_sample(text: &str) -> Self {
        Self { locale: TextLocale::from_text(text) }
    }

    /// Parses a cell such as "1,204", "$5.20", "12%" or "(300)". Returns `None` for an identifier such as "007" or
    /// "3B", and for a measurement such as "2 kg", because the next cell may have a different unit.
    pub fn parse_cell(&self, cell: &str) -> Option<f64> {
        let negated_text = cell.strip_circumfix('(', ')').or_else(|| cell.strip_prefix(['-', '−']));
        let text = negated_text.unwrap_or(cell);
        if text.len() > MAX_NUMERIC_CELL_BYTES || is_numeric_identifier(text) {
            return None;
        }
        let numbers = parse_numbers(text, self.locale);
        let [number] = &numbers[..] else { return None };
        let fills_cell = number.span == (0..text.len()) && matches!(number.role, NumberRole::Amount | NumberRole::Year);
        let has_ambiguous_suffix = match number.unit {
            Some(unit) => matches!(unit, Unit::Measure(_)),
            None => text.chars().filter(char::is_ascii_alphabetic).count() == 1,
        };
        if !fills_cell || has_ambiguous_suffix {
            return None;
        }
        Some(if negated_text.is_some() { -number.get_value() } else { number.get_value() })
    }
}

pub(super) fn is_numeric_identifier(text: &str) -> bool {
    text.len() > 1
        && text.bytes().all(|byte| byte.is_ascii_digit())
        && (text.starts_with('0') || text.len() > MAX_INTEGER_DIGITS)
}

pub fn is_year(text: &str) -> bool {
    text.parse::<u16>().is_ok_and(|value| CELL_YEAR_RANGE.contains(&value))
}

/// Whether `text` is a number in any locale, with an optional sign, currency symbol or percent sign. Years and dates
/// are excluded.
pub fn is_amount(text: &str) -> bool {
    let is_affix = |character: char| {
        character.is_whitespace() || "+-−()%".contains(character) || CURRENCY_SYMBOLS.contains(character)
    };
    let is_numeral =
        |character: char| character.is_ascii_digit() || character.is_whitespace() || ".,'".contains(character);
    let digits = text.trim_matches(is_affix);
    // Whitespace separates digit groups, or numbers from table cells that were merged. The decimal separator affects
    // only the value, not whether parsing succeeds.
    digits.ends_with(|character: char| character.is_ascii_digit())
        && digits.chars().all(is_numeral)
        && !is_year(text)
        && digits.split_whitespace().all(|number| parse_decimal(number, '.').is_some())
}

/// Whether `text` is an amount, optionally followed by a short unit such as "kr" or "kg".
pub fn is_quantity(text: &str) -> bool {
    match text.rsplit_once(' ') {
        Some((number, unit)) if unit.len() <= MAX_UNIT_BYTES && unit.chars().all(char::is_alphabetic) => {
            is_amount(number)
        }
        _ => is_amount(text),
    }
}

/// Whether `text` contains both a digit and a currency symbol.
pub fn contains_price(text: &str) -> bool {
    text.contains(|character: char| character.is_ascii_digit())
        && text.contains(|character| CURRENCY_SYMBOLS.contains(character))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_cells_with_table_locale() {
        let english_parser = NumberParser::from_sample("a | 1.5");
        for (cell, expected) in [("1,204", 1204.0), ("-$5.20", -5.2), ("(300)", -300.0), ("12%", 12.0)] {
            assert_eq!(english_parser.parse_cell(cell), Some(expected), "{cell}");
        }
        let german_parser = NumberParser::from_sample("a | 1,5");
        for (cell, expected) in [("1.204", 1204.0), ("1,25 €", 1.25)] {
            assert_eq!(german_parser.parse_cell(cell), Some(expected), "{cell}");
        }
    }

    #[test]
    fn rejects_identifiers_dates_and_measurements() {
        let parser = NumberParser::from_sample("a | 1.5");
        for cell in ["007", "2025-01-02", "4 apples", "two", "2 kg", "3B"] {
            assert_eq!(parser.parse_cell(cell), None, "{cell}");
        }
    }

    #[test]
    fn recognizes_amounts_in_any_locale() {
        for text in ["1,204.50", "1.204,50 €", "1 204,5", "1'204", "1.234.567", "(300)", "−12%", ".5", "10 20"] {
            assert!(is_amount(text), "{text}");
        }
        for text in ["2024", "01.02.2024", "1.2.3", "2025-01-02", "1e5", "3.", "$", "12 kg"] {
            assert!(!is_amount(text), "{text}");
        }
    }

    #[test]
    fn recognizes_quantities_and_prices() {
        assert!(is_quantity("12 kg") && is_quantity("1 204") && !is_quantity("12 apples"));
        assert!(contains_price("from $5") && !contains_price("5 stars") && !contains_price("in $"));
    }
}
