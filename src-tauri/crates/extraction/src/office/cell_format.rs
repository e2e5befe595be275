//! Formats the value of a workbook cell or a chart as it is displayed, and pairs that text with the stored value.

use std::sync::LazyLock;

use calamine::{Data, ExcelDateTime, ExcelDateTimeType};
use footnote_domain::StoredValue;
use jiff::{Unit, civil::DateTime};
use regex::Regex;
use ssfmt::{DateSystem, FormatOptions, NumberFormat};

use crate::{
    emphasis::{format_strikethrough, format_superscript},
    symbol_fonts::decode_symbol_text,
};

const MIN_SIGNIFICANT_DIGITS: usize = 12;
const MAX_SIGNIFICANT_DIGITS: usize = 15;
const CURRENCY_DECIMALS: usize = 2;
const SECONDS_PER_MINUTE: u64 = 60;
const SECONDS_PER_HOUR: u64 = 3_600;
const SECONDS_PER_DAY: f64 = 86_400.0;
const NANOSECONDS_PER_MILLISECOND: i32 = 1_000_000;
/// The short date, without and with a time. They are displayed in the order of the reader's locale.
const LOCALE_DATE_FORMAT_IDS: [u32; 2] = [14, 22];
/// The standard lists this format without the colon that Excel displays.
const LAP_TIME_FORMAT: (u32, &str) = (47, "mm:ss.0");

/// The parts of a format code that are not placeholders: quoted text, escaped characters, brackets and AM/PM.
static FORMAT_LITERAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i)"[^"]*"|\\.|\[[^\]]*\]|am/pm|a/p"#).unwrap());
static SCALING_COMMA: LazyLock<Regex> = LazyLock::new(|| Regex::new("[0#?],([^0#?]|$)").unwrap());
/// A date in which the first two numbers could each be the month.
static AMBIGUOUS_DATE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:\D+ )?(0?[1-9]|1[0-2])[./-] ?(0?[1-9]|1[0-2])\b").unwrap());

/// The text that a cell displays, and its value unless the text is an exact spelling of it in every locale.
pub type FormattedCell = (String, Option<StoredValue>);

#[derive(Default)]
pub struct CellFormat {
    /// `None` for the General format, and for a date format that is replaced by ISO 8601.
    number_format: Option<NumberFormat>,
    is_1904_epoch: bool,
    /// Whether the format divides by a power of 1,000.
    is_scaled: bool,
    pub font: Font,
}

#[derive(Clone, Default)]
pub struct Font {
    pub name: String,
    pub is_struck: bool,
    pub is_superscript: bool,
}

impl Font {
    pub fn format_text(&self, text: &str) -> String {
        match decode_symbol_text(&self.name, text) {
            text if self.is_struck => format_strikethrough(&text),
            text if self.is_superscript => format_superscript(&text),
            text => text.into(),
        }
    }
}

impl CellFormat {
    /// `format_code` is `None` if the file gives only the `format_id` of a built-in format.
    pub fn new(format_id: u32, format_code: Option<&str>, is_1904_epoch: bool) -> Self {
        let format_code = match format_id {
            _ if LOCALE_DATE_FORMAT_IDS.contains(&format_id) => None,
            _ if format_id == LAP_TIME_FORMAT.0 => Some(LAP_TIME_FORMAT.1),
            _ => format_code.or(ssfmt::format_code_from_id(format_id)),
        };
        let is_scaled = format_code.is_some_and(|code| SCALING_COMMA.is_match(code));
        Self { number_format: format_code.and_then(parse_number_format), is_1904_epoch, is_scaled, ..Self::default() }
    }

    pub fn format_cell(&self, value: Data) -> FormattedCell {
        let (text, stored_value) = match value {
            Data::String(text) => (decode_symbol_text(&self.font.name, &text).into_owned(), None),
            Data::Float(number) => self.format_number(number),
            Data::Int(number) => self.format_number(number as f64),
            Data::Bool(boolean) => (boolean.to_string().to_uppercase(), None),
            Data::DateTime(date_time) => self.format_date(date_time),
            Data::DateTimeIso(text) => (format_iso_timestamp(&text), None),
            _ => (value.to_string(), None),
        };
        if self.font.is_struck { (format_strikethrough(&text), stored_value) } else { (text, stored_value) }
    }

    fn format_number(&self, value: f64) -> FormattedCell {
        if self.number_format.as_ref().is_some_and(NumberFormat::is_date_format) {
            return self.format_date(ExcelDateTime::new(value, ExcelDateTimeType::DateTime, self.is_1904_epoch));
        }
        // The nearest `f64` to 1.005 is slightly less, but Excel rounds it up to 1.01. `ssfmt` also truncates
        // an integer that it scales, instead of rounding it.
        let adjusted_value = if value.fract() == 0.0 && !self.is_scaled { value } else { value * (1.0 + f64::EPSILON) };
        pair_with_number(self.apply_number_format(adjusted_value), value)
    }

    fn format_date(&self, value: ExcelDateTime) -> FormattedCell {
        let has_date_format = self.number_format.as_ref().is_some_and(NumberFormat::is_date_format);
        let text = (has_date_format && value.as_f64() >= 0.0).then(|| self.apply_number_format(value.as_f64()));
        pair_with_date(text.flatten(), format_date_time(value))
    }

    fn apply_number_format(&self, value: f64) -> Option<String> {
        let date_system = if self.is_1904_epoch { DateSystem::Date1904 } else { DateSystem::Date1900 };
        self.number_format.as_ref()?.try_format(value, &FormatOptions { date_system, ..Default::default() }).ok()
    }
}

/// Returns `None` for the General and Text formats, and for a date format with placeholders that `ssfmt` lacks, such
/// as those of Japanese eras.
fn parse_number_format(format_code: &str) -> Option<NumberFormat> {
    let format = NumberFormat::parse(format_code).ok()?;
    let placeholders = FORMAT_LITERAL.replace_all(format_code, "").to_lowercase();
    let is_supported = if format.is_date_format() {
        placeholders.chars().filter(char::is_ascii_alphabetic).all(|letter| "ymdhs".contains(letter))
    } else {
        !matches!(placeholders.as_str(), "general" | "@") || format_code.contains('"')
    };
    (is_supported && !format_code.is_empty()).then_some(format)
}

/// `displayed_text` is `None` if `value` has no number format.
pub fn pair_with_number(displayed_text: Option<String>, value: f64) -> FormattedCell {
    let text = match displayed_text {
        // Accounting formats display zero as a dash, and a narrow column displays "###".
        Some(text) if !text.contains(char::is_alphanumeric) => format_general_number(value),
        // Some formats indicate a negative value only by color.
        Some(text)
            if value < 0.0
                && text.contains(char::is_numeric)
                && !text.contains(['-', '−', '–', '(', '▲', '△', '▼']) =>
        {
            format!("-{}", text.trim())
        }
        Some(text) => text,
        None => format_general_number(value),
    };
    let is_exact =
        text.parse::<i32>().is_ok_and(|integer| f64::from(integer) == value) && (text == "0" || !text.starts_with('0'));
    (text, (!is_exact && value.is_finite()).then_some(StoredValue::Number(value)))
}

/// Appends the ISO date to a displayed date such as 03/04/2026, which readers in different countries would disagree on.
pub fn pair_with_date(displayed_text: Option<String>, iso_text: String) -> FormattedCell {
    let Some(mut text) = displayed_text.filter(|text| text.contains(char::is_alphanumeric) && *text != iso_text) else {
        return (iso_text, None);
    };
    if AMBIGUOUS_DATE.captures(text.trim()).is_some_and(|numbers| numbers[1] != numbers[2])
        && let Some(iso_date) = iso_text.split(' ').next().filter(|iso_date| iso_date.contains('-'))
    {
        text = format!("{text} ({iso_date})");
    }
    (text, Some(StoredValue::DateTime(iso_text.into())))
}

/// Omits the time of `timestamp` if it is midnight.
pub fn format_iso_timestamp(timestamp: &str) -> String {
    timestamp.trim_end_matches("T00:00:00").replace('T', " ")
}

/// Rounds away floating-point error. Keeps [`MIN_SIGNIFICANT_DIGITS`], or more if a large `value` needs them for
/// [`CURRENCY_DECIMALS`].
fn format_general_number(value: f64) -> String {
    if value.fract() == 0.0 {
        return value.to_string();
    }
    let integer_digits = value.abs().log10() as usize + 1;
    let significant_digits = (integer_digits + CURRENCY_DECIMALS).clamp(MIN_SIGNIFICANT_DIGITS, MAX_SIGNIFICANT_DIGITS);
    let precision = significant_digits - 1;
    format!("{value:.precision$e}").parse().unwrap_or(value).to_string()
}

fn format_date_time(value: ExcelDateTime) -> String {
    let serial_days = value.as_f64();
    let is_time_of_day = (0.0..1.0).contains(&serial_days);
    if value.is_duration() || is_time_of_day {
        return format_duration(serial_days * SECONDS_PER_DAY);
    }
    match round_to_second(value).filter(|_| serial_days > 0.0) {
        Some(date_time) if date_time == date_time.start_of_day() => date_time.date().to_string(),
        Some(date_time) if date_time.second() == 0 => date_time.strftime("%F %H:%M").to_string(),
        Some(date_time) => date_time.strftime("%F %T").to_string(),
        None => format_general_number(serial_days),
    }
}

/// Returns `None` if `value` is not a valid date.
fn round_to_second(value: ExcelDateTime) -> Option<DateTime> {
    let (year, month, day, hour, minute, second, millisecond) = value.to_ymd_hms_milli();
    let nanosecond = i32::from(millisecond) * NANOSECONDS_PER_MILLISECOND;
    let date_time =
        DateTime::new(year as i16, month as i8, day as i8, hour as i8, minute as i8, second as i8, nanosecond).ok()?;
    date_time.round(Unit::Second).ok()
}

/// Formats `duration_seconds` as `HH:MM:SS`, where the hours can exceed 23, with milliseconds if there are any.
pub fn format_duration(duration_seconds: f64) -> String {
    let sign = if duration_seconds < 0.0 { "-" } else { "" };
    let total_milliseconds = (duration_seconds.abs() * 1000.0).round() as u64;
    let (total_seconds, milliseconds) = (total_milliseconds / 1000, total_milliseconds % 1000);
    let hours = total_seconds / SECONDS_PER_HOUR;
    let minutes = total_seconds % SECONDS_PER_HOUR / SECONDS_PER_MINUTE;
    let seconds = total_seconds % SECONDS_PER_MINUTE;
    let fraction = if milliseconds > 0 { format!(".{milliseconds:03}") } else { String::new() };
    format!("{sign}{hours:02}:{minutes:02}:{seconds:02}{fraction}")
}
