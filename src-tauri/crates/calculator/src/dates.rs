//! Parses dates and times in common written formats, adds days, and converts between time zones.

use itertools::Itertools;
use jiff::{
    Span, ToSpan, ZonedDateTime,
    civil::{Date, Time, Weekday},
    tz::{self, TimeZone},
};

use crate::error::{CalculatorError, Result};

/// Formats in which the order of day and month is unambiguous.
const DATE_FORMATS: &[&str] = &["%Y-%m-%d", "%Y/%m/%d", "%B %d %Y", "%d %B %Y", "%b %d %Y", "%d %b %Y", "%d-%b-%Y"];
const TIME_FORMATS: &[&str] = &["%H:%M", "%H:%M:%S", "%I:%M%p", "%I%p"];
const WEEKDAY_PREFIXES: &[&str] = &["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
/// The letters of `st`, `nd`, `rd` and `th`.
const ORDINAL_SUFFIX_LETTERS: [char; 6] = ['s', 't', 'n', 'd', 'r', 'h'];

/// One instant, formatted in two time zones.
#[derive(Debug, Clone, PartialEq)]
pub struct TimeConversion {
    pub from: String,
    pub to: String,
}

pub fn parse_date(text: &str) -> Result<Date> {
    let normalized_text = normalize_date_text(text);
    let today = ZonedDateTime::now().date();
    match normalized_text.as_str() {
        "yesterday" => return Ok(today - 1.day()),
        "today" => return Ok(today),
        "tomorrow" => return Ok(today + 1.day()),
        _ => {}
    }
    let numeric_text = normalized_text.replace(['.', '-'], "/");
    let day_first = parse_with_format("%d/%m/%Y", &numeric_text);
    // A date written with periods always has the day first.
    let month_first = parse_with_format("%m/%d/%Y", &numeric_text).filter(|_| !normalized_text.contains('.'));
    if let (Some(day_first), Some(month_first)) = (day_first, month_first)
        && day_first != month_first
    {
        return Err(CalculatorError::AmbiguousDate {
            text: text.into(),
            day_first: day_first.strftime("%-d %B").to_string(),
            month_first: month_first.strftime("%B %-d").to_string(),
        });
    }
    day_first
        .or(month_first)
        .or_else(|| DATE_FORMATS.iter().find_map(|format| parse_with_format(format, &normalized_text)))
        .ok_or_else(|| CalculatorError::InvalidDate { text: text.into() })
}

/// Lowercases `text`, and removes commas, weekdays, `the`, `of`, ordinal suffixes and trailing periods.
fn normalize_date_text(text: &str) -> String {
    let is_ignored =
        |word: &str| matches!(word, "the" | "of") || WEEKDAY_PREFIXES.iter().any(|prefix| word.starts_with(prefix));
    let text = text.to_lowercase().replace(',', " ");
    text.split_whitespace().filter(|word| !is_ignored(word)).map(normalize_date_word).join(" ")
}

fn normalize_date_word(word: &str) -> &str {
    match word.trim_end_matches('.') {
        "sept" => "sep",
        word if word.starts_with(|character: char| character.is_ascii_digit()) => {
            word.trim_end_matches(ORDINAL_SUFFIX_LETTERS)
        }
        word => word,
    }
}

/// Requires a four-digit year, because `25` could be the year 25, 1925 or 2025.
fn parse_with_format(format: &str, text: &str) -> Option<Date> {
    Date::strptime(format, text).ok().filter(|date| text.contains(&format!("{:04}", date.year())))
}

/// Formats `date` as in `2024-01-15 (Monday)`.
pub fn format_date(date: Date) -> String {
    date.strftime("%Y-%m-%d (%A)").to_string()
}

pub fn add_days(date: Date, day_count: i64) -> Result<Date> {
    Span::new().try_days(day_count).and_then(|span| date.checked_add(span)).map_err(|_| CalculatorError::DateOutOfRange)
}

/// Counts Monday to Friday. `day_count` may be negative.
pub fn add_business_days(mut date: Date, day_count: i64) -> Result<Date> {
    let direction = day_count.signum();
    // At least one day is left for the loop, so that a start on a weekend still ends on a business day.
    let week_count = (day_count.saturating_abs() - 1).max(0) / 5;
    date = add_days(date, (week_count * direction).saturating_mul(7))?;
    let mut remaining_days = day_count.saturating_abs() - week_count * 5;
    while remaining_days > 0 {
        date = add_days(date, direction)?;
        if !matches!(date.weekday(), Weekday::Saturday | Weekday::Sunday) {
            remaining_days -= 1;
        }
    }
    Ok(date)
}

/// Converts `text`, which is `now` or a time such as `2025-03-01 2:30 pm New York`, to the zone `target_zone_name`.
pub fn convert_time_zone(text: &str, target_zone_name: &str) -> Result<TimeConversion> {
    let target_zone = parse_time_zone(target_zone_name)?;
    let datetime = parse_zoned_datetime(text)?;
    Ok(TimeConversion { from: format_datetime(&datetime), to: format_datetime(&datetime.with_time_zone(target_zone)) })
}

fn format_datetime(datetime: &ZonedDateTime) -> String {
    datetime.strftime("%Y-%m-%d %H:%M (%A) %:Q").to_string()
}

/// Accepts an IANA identifier, `UTC`, `GMT`, or the city of an IANA identifier. `EST` and `CET` are rejected: the
/// database has them, but without the daylight saving time that users mean by them.
fn parse_time_zone(name: &str) -> Result<TimeZone> {
    let zone = if name.contains('/') || matches!(&*name.to_lowercase(), "utc" | "gmt") {
        TimeZone::get(name.trim()).ok()
    } else if name.len() > 3 {
        find_time_zone_by_city(name)
    } else {
        None
    };
    zone.ok_or_else(|| CalculatorError::UnknownTimeZone { name: name.into() })
}

fn find_time_zone_by_city(city: &str) -> Option<TimeZone> {
    let suffix = format!("/{}", city.trim().replace(' ', "_").to_lowercase());
    let identifier = tz::db().available().find(|identifier| identifier.as_str().to_lowercase().ends_with(&suffix))?;
    TimeZone::get(identifier.as_str()).ok()
}

/// Parses `now`, or an optional date followed by a time of day and a time zone.
fn parse_zoned_datetime(text: &str) -> Result<ZonedDateTime> {
    if text.trim().eq_ignore_ascii_case("now") {
        return Ok(ZonedDateTime::now());
    }
    let normalized_text = normalize_datetime_text(text);
    let words: Vec<&str> = normalized_text.split_whitespace().collect();
    let (time_index, time) = words
        .iter()
        .enumerate()
        .find_map(|(index, word)| Some((index, parse_time(word)?)))
        .ok_or_else(|| CalculatorError::MissingTime { text: text.into() })?;
    let date = if time_index == 0 { ZonedDateTime::now().date() } else { parse_date(&words[..time_index].join(" "))? };
    let zone = parse_time_zone(&words[time_index + 1..].join(" "))?;
    zone.into_ambiguous_zoned_datetime(date.to_datetime(time))
        .unambiguous()
        .map_err(|_| CalculatorError::AmbiguousTime { text: text.into() })
}

/// Lowercases `text` and makes the time of day a single word: removes `at`, attaches `am` or `pm`, and replaces the
/// `T` separator of ISO 8601 with a space.
fn normalize_datetime_text(text: &str) -> String {
    let text = text.to_lowercase().replace(" at ", " ").replace(" am ", "am ").replace(" pm ", "pm ");
    match text.split_at_checked("YYYY-MM-DD".len()) {
        Some((date, time)) if time.starts_with('t') && date.parse::<Date>().is_ok() => text.replacen('t', " ", 1),
        _ => text,
    }
}

fn parse_time(word: &str) -> Option<Time> {
    TIME_FORMATS.iter().find_map(|format| Time::strptime(format, word).ok())
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use jiff::civil::date;

    use super::*;

    #[test]
    fn parses_common_date_formats() {
        for text in [
            "2024-01-15",
            "Monday, January 15th, 2024",
            "the 15th of Jan. 2024",
            "15/01/2024",
            "1/15/2024",
            "15.1.2024",
        ] {
            assert_eq!(parse_date(text), Ok(date(2024, 1, 15)), "{text}");
        }
    }

    #[test]
    fn rejects_ambiguous_and_invalid_dates() {
        assert_matches!(parse_date("03/04/2025"), Err(CalculatorError::AmbiguousDate { .. }));
        assert_matches!(parse_date("2025-02-30"), Err(CalculatorError::InvalidDate { .. }));
        assert_matches!(parse_date("15/01/24"), Err(CalculatorError::InvalidDate { .. }));
    }

    #[test]
    fn adds_business_days_like_day_by_day_iteration() {
        let mut rng = fastrand::Rng::with_seed(6);
        for _ in 0..300 {
            let start_date = date(2025, 1, rng.i8(1..29));
            let day_count = rng.i64(-40..40);
            let step = if day_count < 0 { -1 } else { 1 }.days();
            let business_days = start_date.series(step).skip(1).filter(|day| day.weekday().to_monday_one_offset() <= 5);
            let expected = business_days.take(day_count.unsigned_abs() as usize).last().unwrap_or(start_date);
            assert_eq!(add_business_days(start_date, day_count), Ok(expected));
        }
        assert_eq!(add_business_days(date(2025, 1, 1), i64::MIN), Err(CalculatorError::DateOutOfRange));
    }

    #[test]
    fn converts_time_zone_with_daylight_saving_time() {
        let conversion = convert_time_zone("July 1, 2025 at 2:30 PM New York", "Tokyo").unwrap();
        assert_eq!(conversion.from, "2025-07-01 14:30 (Tuesday) America/New_York");
        assert_eq!(conversion.to, "2025-07-02 03:30 (Wednesday) Asia/Tokyo");
        for text in ["9:00 Toronto", "15th August 2025 14:00 Paris", "2025-08-15T14:00 Paris"] {
            assert!(convert_time_zone(text, "UTC").is_ok(), "{text}");
        }
    }

    #[test]
    fn rejects_skipped_time_and_zone_abbreviation() {
        assert_matches!(
            convert_time_zone("2025-03-30 02:30 Europe/Paris", "UTC"),
            Err(CalculatorError::AmbiguousTime { .. })
        );
        assert_matches!(convert_time_zone("now", "EST"), Err(CalculatorError::UnknownTimeZone { .. }));
    }
}
