//! Parses a text that consists of one date, such as a table cell or the date line of a paper.

use std::ops::RangeInclusive;

use crate::{
    lexicon::find_month_number,
    tokenizer::{TokenKind, tokenize},
};

const YEAR_RANGE: RangeInclusive<u16> = 1000..=2199;
const MONTHS_PER_YEAR: u8 = 12;
const MAX_DAYS_PER_MONTH: u8 = 31;
const IGNORED_TOKENS: &[&str] = &[",", ".", "-", "/", "st", "nd", "rd", "th", "er", "of", "de", "年", "月", "日"];

/// A date that may lack its day, or its month and day.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PartialDate {
    pub year: i16,
    pub month: Option<i8>,
    pub day: Option<i8>,
}

/// The order of the first two numbers in a date such as 03/04/2025.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

impl PartialDate {
    /// Preserves the order of dates, and their distances to within three days.
    pub fn to_fractional_year(self) -> f64 {
        let day_fraction = f64::from(self.day.unwrap_or(1) - 1) / f64::from(MAX_DAYS_PER_MONTH);
        f64::from(self.year) + (f64::from(self.month.unwrap_or(1) - 1) + day_fraction) / f64::from(MONTHS_PER_YEAR)
    }
}

/// Parses a date with a month, such as "3rd March 2024", "Mar. 2024", "2024-03-03" or "3.3.2024". A date with slashes
/// and the year last needs `slash_order`.
pub fn parse_date(text: &str, slash_order: Option<DateOrder>) -> Option<PartialDate> {
    let mut numbers: Vec<u16> = Vec::new();
    let mut month_number = None;
    for token in tokenize(text).iter().filter(|token| !token.is_any_of(IGNORED_TOKENS)) {
        if token.kind == TokenKind::Digits {
            for digits in token.normalized.split('.') {
                numbers.push(digits.parse().ok()?);
            }
        } else if month_number.replace(u16::from(find_month_number(&token.normalized)?)).is_some() {
            return None;
        }
    }
    let (year, month, day) = match (month_number, &numbers[..]) {
        (Some(month), &[year]) => (year, month, None),
        (Some(month), &[first, second]) => (first.max(second), month, Some(first.min(second))),
        // "2010.5" is an amount, and "2010/11" a season.
        (None, &[year, month]) if text.ends_with('月') || (text.len() == "YYYY-MM".len() && text.contains('-')) => {
            (year, month, None)
        }
        (None, &[year, month, day]) if YEAR_RANGE.contains(&year) => (year, month, Some(day)),
        (None, &[first, second, year]) => match if text.contains('.') { DateOrder::DayFirst } else { slash_order? } {
            DateOrder::DayFirst => (year, second, Some(first)),
            DateOrder::MonthFirst => (year, first, Some(second)),
        },
        _ => return None,
    };
    let is_valid = YEAR_RANGE.contains(&year)
        && (1..=MONTHS_PER_YEAR.into()).contains(&month)
        && day.is_none_or(|day| (1..=MAX_DAYS_PER_MONTH.into()).contains(&day));
    is_valid.then(|| PartialDate { year: year as i16, month: Some(month as i8), day: day.map(|day| day as i8) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_dates_in_words_and_digits() {
        let expected = Some(PartialDate { year: 2024, month: Some(3), day: Some(5) });
        for text in [
            "5 March 2024",
            "Mar. 5th, 2024",
            "2024-03-05",
            "5.3.2024",
            "5. März 2024",
            "5 de marzo de 2024",
            "2024年3月5日",
        ] {
            assert_eq!(parse_date(text, None), expected, "{text}");
        }
        assert_eq!(parse_date("3/5/2024", Some(DateOrder::MonthFirst)), expected);
        assert_eq!(parse_date("Sept 2024", None), Some(PartialDate { year: 2024, month: Some(9), day: None }));
    }

    #[test]
    fn rejects_ambiguous_dates_and_other_text() {
        for text in ["3/5/2024", "2010.5", "2010/11", "2024", "May", "45 March 2024", "March to May 2024", ""] {
            assert_eq!(parse_date(text, None), None, "{text}");
        }
    }
}
