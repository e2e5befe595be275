//! Formats a result with its unit, and with notes on rounding and on assumed unit sizes.

use dashu::{
    base::{Abs, UnsignedAbs},
    float::DBig,
    rational::RBig,
};
use footnote_domain::CalculatorNote;
use itertools::Itertools;

use crate::{
    ast::Expr,
    error::{CalculatorError, Result},
    number::{Number, compute_power_of_ten, to_rational},
    quantity::Quantity,
};

/// The significant digits of a rounded result.
const ROUNDED_DIGITS: usize = 12;
/// A result is rejected unless its error bound guarantees this many digits.
const MIN_ACCURATE_DIGITS: isize = 14;
// The length limits of an exact result. A longer one is rounded.
const MAX_INTEGER_DIGITS: usize = 200;
const MAX_DECIMAL_DIGITS: usize = 60;
const MAX_LEADING_ZEROS: isize = 12;

/// Groups of units that have more than one definition, each with a note that names the definition used.
const UNIT_ASSUMPTIONS: &[(&[&str], CalculatorNote)] = &[
    (&["month", "year", "decade", "century"], CalculatorNote::AverageYear),
    (&["gallon", "quart", "pint", "cup", "fluid_ounce", "tbsp", "tsp"], CalculatorNote::UsVolumeUnits),
];

struct FormattedNumber {
    text: String,
    is_rounded: bool,
}

/// `result` is the value of `expr`.
pub fn format_result(result: &Quantity, expr: &Expr) -> Result<String> {
    let FormattedNumber { mut text, is_rounded } = format_number(&result.number)?;
    if !result.unit.is_empty() {
        let unit = if text == "1" { result.unit.format_singular() } else { result.unit.format_plural() };
        text = format!("{text} {unit}");
    }
    let mut notes = Vec::from_iter(is_rounded.then_some(CalculatorNote::Rounded));
    for (unit_names, note) in UNIT_ASSUMPTIONS {
        // A conversion within one group does not depend on the definition.
        let has_unit_in_group = expr.contains_unit(|unit| unit.has_any_factor(unit_names));
        let has_unit_outside_group =
            expr.contains_unit(|unit| unit.iterate_factors().any(|(name, _)| !unit_names.contains(&name)));
        if has_unit_in_group && has_unit_outside_group {
            notes.push(*note);
        }
    }
    Ok(if notes.is_empty() { text } else { format!("{text} ({})", notes.iter().join(", ")) })
}

fn format_number(number: &Number) -> Result<FormattedNumber> {
    let Number { value, error_bound, has_extreme_magnitude } = number;
    if number.is_exact() {
        let max_digits = if value.is_int() { MAX_INTEGER_DIGITS } else { MAX_DECIMAL_DIGITS };
        let decimal: DBig = value.to_float(max_digits).value();
        if to_rational(decimal.clone()) == *value {
            return Ok(FormattedNumber { text: format_decimal(&decimal, max_digits), is_rounded: false });
        }
    }
    let magnitude = if value.is_zero() { RBig::ONE } else { number.get_magnitude() };
    if error_bound * compute_power_of_ten(MIN_ACCURATE_DIGITS) > magnitude {
        return Err(CalculatorError::PrecisionLost);
    }
    let decimal: DBig = value.to_float(ROUNDED_DIGITS).value();
    // sin(30°) matches 0.5 to about 90 digits. For values of normal magnitude, such a match is not a coincidence.
    let is_exact = !has_extreme_magnitude && (to_rational(decimal.clone()) - value).abs() <= *error_bound;
    Ok(FormattedNumber { text: format_decimal(&decimal, ROUNDED_DIGITS), is_rounded: !is_exact })
}

/// Uses scientific notation if zero padding would exceed `significant_digits` or `MAX_LEADING_ZEROS`.
fn format_decimal(decimal: &DBig, significant_digits: usize) -> String {
    let significand = decimal.repr().significand();
    if significand.is_zero() {
        return "0".into();
    }
    let digit_count = significand.unsigned_abs().to_string().len();
    let exponent = decimal.repr().exponent() + digit_count.cast_signed() - 1;
    if (-MAX_LEADING_ZEROS..significant_digits.cast_signed()).contains(&exponent) {
        decimal.to_string()
    } else {
        format!("{decimal:e}")
    }
}
