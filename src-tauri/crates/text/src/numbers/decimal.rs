//! Converts digits with decimal and group separators to a value.

const MAX_FRACTION_DIGITS: usize = 99;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Decimal {
    pub value: f64,
    /// The place value of the last written digit.
    pub precision: f64,
}

/// Parses `digits`, which must contain only ASCII digits and separators. `decimal_separator` resolves ambiguous input
/// such as "25,180". Returns `None` for invalid grouping, as in a version number or a date.
pub fn parse_decimal(digits: &str, decimal_separator: char) -> Option<Decimal> {
    let (integer_part, fraction) = split_fraction(digits, decimal_separator);
    let groups: Vec<&str> = integer_part.split(|character: char| !character.is_ascii_digit()).collect();
    if let [_, middle_groups @ .., last_group] = &groups[..] {
        // Indian notation has groups of two before the last three digits.
        let is_valid_grouping = last_group.len() == 3 && middle_groups.iter().all(|group| matches!(group.len(), 2 | 3));
        if !is_valid_grouping {
            return None;
        }
    }
    let value: f64 = format!("{}.{fraction}", groups.concat()).parse().ok()?;
    if !value.is_finite() || fraction.len() > MAX_FRACTION_DIGITS {
        return None;
    }
    Some(Decimal { value, precision: 10f64.powi(-(fraction.len() as i32)) })
}

/// Returns the integer part and the fraction, which is empty if the last period or comma is a group separator.
fn split_fraction(digits: &str, decimal_separator: char) -> (&str, &str) {
    let Some(separator_offset) = digits.rfind(['.', ',']) else { return (digits, "") };
    let separator = char::from(digits.as_bytes()[separator_offset]);
    let (prefix, suffix) = (&digits[..separator_offset], &digits[separator_offset + 1..]);
    let is_ambiguous = suffix.len() == 3 && (1..=3).contains(&prefix.len()) && !prefix.starts_with('0');
    let is_group_separator = prefix.contains(separator) || (is_ambiguous && separator != decimal_separator);
    if is_group_separator { (digits, "") } else { (prefix, suffix) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_value(digits: &str, decimal_separator: char) -> Option<f64> {
        parse_decimal(digits, decimal_separator).map(|decimal| decimal.value)
    }

    #[test]
    fn uses_locale_only_for_ambiguous_separator() {
        assert_eq!(parse_value("25,180", '.'), Some(25_180.0));
        assert_eq!(parse_value("25,180", ','), Some(25.18));
        for separator in ['.', ','] {
            assert_eq!(parse_value("0,125", separator), Some(0.125));
            assert_eq!(parse_value("1.234,5", separator), Some(1234.5));
            assert_eq!(parse_value("12,34,567", separator), Some(1_234_567.0));
        }
    }

    #[test]
    fn rejects_versions_dates_and_overflow() {
        for digits in ["1.2.3", "01.02.2024", "", &"9".repeat(400)] {
            assert_eq!(parse_value(digits, '.'), None, "{digits}");
        }
    }
}
