//! Parses the cells of a table as dates and quantities. The other cells of its column decide an ambiguous one.

use std::ops::RangeInclusive;

use footnote_domain::{TableRow, Turn, normalize_whitespace, to_plain_text};
use footnote_text::{DateOrder, PartialDate, Quantity, TextLocale, Unit, parse_date};
use itertools::Itertools;

/// A column whose numbers all have four digits in this range, and no separator, holds years.
const YEAR_RANGE: RangeInclusive<i16> = 1500..=2100;
const MONTHS_PER_QUARTER: i8 = 3;

#[derive(Debug, Clone, PartialEq)]
pub enum CellValue {
    Quantity(Quantity),
    Date(PartialDate),
    /// A quarter or a span of years, by its start.
    Period(PartialDate),
}

#[derive(Debug)]
pub struct Cell {
    pub text: String,
    pub value: Option<CellValue>,
    /// A remark in parentheses after the value, with the space before it. Usually empty.
    pub note: String,
}

/// Returns the cells below the header of `rows`, column by column. The question of `turn` indicates the language.
pub fn parse_columns(turn: &Turn, rows: &[TableRow]) -> Vec<Vec<Cell>> {
    let Some((header, body)) = rows.split_first() else { return Vec::new() };
    let get_text =
        |row: &TableRow, index: usize| row.get(index).map_or_default(|cell| normalize_whitespace(&to_plain_text(cell)));
    let table_text = rows.iter().flatten().map(|cell| to_plain_text(cell)).join(" | ");
    let locale = TextLocale::from_text(&format!("{} {table_text}", turn.question));
    let has_decimal_commas = TextLocale::has_decimal_commas(&table_text);
    let parse_quantity = |text: &str| Quantity::from_cell(text, locale.resolve_cell_locale(text, has_decimal_commas));
    (0..header.len())
        .map(|index| {
            let texts = body.iter().map(|row| get_text(row, index)).collect_vec();
            parse_column(&get_text(header, index), &texts, &parse_quantity)
        })
        .collect()
}

fn parse_column(header: &str, texts: &[String], parse_quantity: &dyn Fn(&str) -> Option<Quantity>) -> Vec<Cell> {
    let value_texts = texts.iter().map(|text| split_note(text).0).collect_vec();
    let slash_order = [DateOrder::DayFirst, DateOrder::MonthFirst].into_iter().filter(|&order| {
        let mut slash_dates = value_texts.iter().filter(|text| text.matches('/').count() == 2);
        slash_dates.all(|text| parse_date(text, Some(order)).is_some())
    });
    let slash_order = slash_order.exactly_one().ok();
    let dates = value_texts
        .iter()
        .map(|text| parse_date(text, slash_order).map(CellValue::Date).or_else(|| parse_period(text)));
    let dates = dates.collect_vec();
    let mut quantities = value_texts.iter().map(|text| parse_quantity(text)).collect_vec();

    let has_other_numbers = dates.iter().zip(&quantities).any(|(date, quantity)| date.is_none() && quantity.is_some());
    let header_states_unit = parse_label_unit(header).is_some_and(|unit| !unit.is_duration());
    let year_count = value_texts.iter().filter(|text| parse_year(text).is_some()).count();
    let has_full_dates = dates.iter().flatten().count() > year_count;
    let holds_years = has_full_dates || !(has_other_numbers || header_states_unit);

    // Beside "950k" or "2bn", "5m" is five million and not five metres.
    let is_unitless_scaled = |text: &&str| {
        (text.ends_with(['k', 'K']) || text.ends_with("bn"))
            && parse_quantity(text).is_some_and(|quantity| quantity.format_unit().is_empty())
    };
    if value_texts.iter().any(is_unitless_scaled) {
        for (text, quantity) in value_texts.iter().zip(&mut quantities) {
            if let Some(number) = text.strip_suffix('m')
                && quantity.as_ref().is_some_and(|quantity| quantity.unit == Some(Unit::Measure("metre")))
            {
                *quantity = parse_quantity(&format!("{number} million"));
            }
        }
    }
    let build_cell = |(text, date, quantity): (&String, Option<CellValue>, Option<Quantity>)| {
        let (value_text, note) = split_note(text);
        let date = date.filter(|_| holds_years || parse_year(value_text).is_none());
        Cell { text: text.clone(), value: date.or(quantity.map(CellValue::Quantity)), note: note.into() }
    };
    itertools::izip!(texts, dates, quantities).map(build_cell).collect()
}

/// Splits "412,000 (2025)" before the space. The parentheses of "(300)" are a sign.
pub fn split_note(text: &str) -> (&str, &str) {
    text.split_at(text.find(" (").filter(|_| text.ends_with(')')).unwrap_or(text.len()))
}

/// Returns the unit of a row label or a header such as "Height (m)".
pub fn parse_label_unit(label: &str) -> Option<Unit> {
    let unit_text = split_note(label).1.trim_matches([' ', '(', ')']);
    Quantity::from_cell(&format!("1 {unit_text}"), TextLocale::ENGLISH)?.unit
}

fn parse_year(text: &str) -> Option<i16> {
    text.parse().ok().filter(|year| text.len() == 4 && YEAR_RANGE.contains(year))
}

/// Parses a year alone as a date, and "Q3 2024", "2024 Q3", "FY2024", "2019–20", "1990s" or "c. 1850" as a period.
fn parse_period(text: &str) -> Option<CellValue> {
    if let Some(year) = parse_year(text) {
        return Some(CellValue::Date(PartialDate { year, month: None, day: None }));
    }
    let text = ["FY", "c.", "ca.", "circa"].iter().fold(text, |text, prefix| text.trim_prefix(prefix).trim_start());
    let parse_quarter =
        |word: &str| word.strip_prefix('Q')?.parse::<i8>().ok().filter(|quarter| (1..=4).contains(quarter));
    let (year, quarter) = match text.split([' ', '-', '–', '/']).filter(|word| !word.is_empty()).collect_vec()[..] {
        [year] => (parse_year(year.trim_end_matches(['s', '*']))?, None),
        [first, second] => match (parse_quarter(first), parse_quarter(second)) {
            (Some(quarter), _) => (parse_year(second)?, Some(quarter)),
            (_, Some(quarter)) => (parse_year(first)?, Some(quarter)),
            _ if text.contains(['-', '–', '/']) && (parse_year(second).is_some() || second.parse::<u8>().is_ok()) => {
                (parse_year(first)?, None)
            }
            _ => return None,
        },
        _ => return None,
    };
    let month = quarter.map(|quarter| (quarter - 1) * MONTHS_PER_QUARTER + 1);
    (!text.starts_with(['-', '–'])).then_some(CellValue::Period(PartialDate { year, month, day: None }))
}
