//! A parsed number, and the rules for when two numbers agree.

use std::ops::Range;

use footnote_domain::Span;

use crate::units::Unit;

/// Relative margin that keeps floating-point error from excluding a value at the boundary of a tolerance.
const BOUNDARY_EPSILON: f64 = 1e-12;

/// A number in a text, with its currency symbol, scale word and unit.
#[derive(Debug, Clone, PartialEq)]
pub struct NumericValue {
    pub span: Span,
    /// The indexes of the tokens that `span` covers.
    pub token_range: Range<usize>,
    /// The absolute value before `scale` is applied. NaN for digits that are not a number, such as "1.2.3".
    pub unscaled_value: f64,
    /// The multiplier of its scale word, or 1.
    pub scale: f64,
    /// The place value of the last written digit before `scale` is applied: 0.01 for "25.18".
    pub precision: f64,
    /// Hash of the digits and separators as written.
    pub spelling_hash: u64,
    pub unit: Option<Unit>,
    pub qualifier: Option<Qualifier>,
    pub is_negative: bool,
    pub role: NumberRole,
    /// The part of the sentence that describes this number and not another amount with the same unit.
    pub scope: Span,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum NumberRole {
    Amount,
    /// An amount in words. It is often the writer's own count rather than a cited value.
    SpelledAmount,
    Year,
    /// Part of a name, a date or a time, as in "Boeing 747".
    Label,
}

/// A word or symbol that makes a number inexact.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Qualifier {
    Approximate,
    /// "over 400", "400+"
    LowerBound,
    /// "under 400"
    UpperBound,
}

impl NumericValue {
    /// Returns the absolute value with `scale` applied.
    pub fn get_value(&self) -> f64 {
        self.unscaled_value * self.scale
    }

    pub fn is_amount(&self) -> bool {
        matches!(self.role, NumberRole::Amount | NumberRole::SpelledAmount)
    }

    /// Whether this number is `exact_value`, a valid rounding of it, or a close bound on it.
    pub fn can_represent(&self, exact_value: f64) -> bool {
        let value = self.get_value();
        let rounding_step = self.compute_rounding_step();
        let max_bound_distance = rounding_step.min(value * 0.5).max(value * 0.1);
        match self.qualifier {
            Some(Qualifier::LowerBound) => {
                (value * (1.0 - BOUNDARY_EPSILON)..=value + max_bound_distance).contains(&exact_value)
            }
            Some(Qualifier::UpperBound) => {
                (value - max_bound_distance..=value * (1.0 + BOUNDARY_EPSILON)).contains(&exact_value)
            }
            Some(Qualifier::Approximate) | None => (exact_value - value).abs() <= self.compute_tolerance(rounding_step),
        }
    }

    /// Returns the place value of the last nonzero digit: 100,000 for "400,000".
    fn compute_rounding_step(&self) -> f64 {
        let value = self.get_value();
        let is_multiple_of_next_step =
            |step: f64| is_approximately_equal((value / step / 10.0).round() * step * 10.0, value);
        let mut step = self.precision * self.scale;
        while value > 0.0 && step < value && is_multiple_of_next_step(step) {
            step *= 10.0;
        }
        step
    }

    /// Returns the maximum absolute difference from a value that rounds to this number.
    fn compute_tolerance(&self, rounding_step: f64) -> f64 {
        let value = self.get_value();
        // Trailing zeros can be rounding in "400,000 people", but are exact in "$40".
        let max_trailing_zero_ratio = match self.qualifier {
            None if value < 1000.0 => 0.0,
            None => 0.05,
            Some(_) => 0.1,
        };
        let last_digit_tolerance = (self.precision * self.scale / 2.0).min(value * 0.25);
        let trailing_zero_tolerance = (rounding_step / 2.0).min(value * max_trailing_zero_ratio);
        last_digit_tolerance.max(trailing_zero_tolerance) + value * BOUNDARY_EPSILON
    }

    /// Whether this number agrees with `source_number` in unit and value.
    pub fn is_supported_by(&self, source_number: &NumericValue) -> bool {
        let has_compatible_unit = match (self.unit, source_number.unit) {
            (Some(unit), Some(source_unit)) => unit.is_compatible_with(source_unit),
            (Some(unit), None) | (None, Some(unit)) => unit != Unit::Percent,
            (None, None) => true,
        };
        // Identical spellings agree even if the two texts were detected with different decimal separators.
        let has_same_spelling = self.scale == source_number.scale && self.spelling_hash == source_number.spelling_hash;
        has_compatible_unit
            && (has_same_spelling
                || if source_number.is_amount() {
                    self.can_represent(source_number.get_value())
                } else {
                    is_approximately_equal(self.get_value(), source_number.get_value())
                })
    }

    /// Whether a lenient reader would accept this number for `exact_value`: it is truncated, is rounded without a
    /// qualifier, or is a true but distant bound.
    pub fn can_loosely_represent(&self, exact_value: f64) -> bool {
        let value = self.get_value();
        let is_truncated = (value..value + self.precision * self.scale * (1.0 - 1e-6)).contains(&exact_value);
        let max_distance = (self.compute_rounding_step() / 2.0).min(value * 0.1);
        let ratio_range = match self.qualifier {
            Some(Qualifier::Approximate) => 0.85..=1.15,
            Some(Qualifier::LowerBound) => 1.0..=2.0,
            Some(Qualifier::UpperBound) => 0.5..=1.0,
            None => 1.0..=1.0,
        };
        is_truncated || (exact_value - value).abs() <= max_distance || ratio_range.contains(&(exact_value / value))
    }
}

/// Whether the values differ only by floating-point error.
pub fn is_approximately_equal(left: f64, right: f64) -> bool {
    (left - right).abs() <= left.abs() * 1e-9
}
