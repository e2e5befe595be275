//! Compound units. fend supplies conversion factors and dimension checks. It receives only canonical unit names, never
//! the user's text.

use dashu::rational::RBig;
use itertools::Itertools;

use crate::{
    error::{CalculatorError, Result},
    math,
    number::Number,
    unit_names,
};

const MAX_UNIT_EXPONENT: i32 = 9;
const MAX_UNIT_FACTORS: usize = 6;
const TEMPERATURE_UNITS: &[&str] = &["°C", "°F", "kelvin"];
const ANGLE_UNITS: &[&str] = &["degree", "radian"];

/// A product of canonical unit names with their exponents. Empty for a scalar.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unit(Vec<(String, i32)>);

impl Unit {
    pub fn from_canonical_name(name: &str) -> Self {
        Self(vec![(name.into(), 1)])
    }

    /// Parses any accepted spelling, such as `feet`, `mph` or `m2`.
    pub fn from_word(word: &str) -> Option<Self> {
        if let Some(rate) = unit_names::find_rate(word) {
            let denominator = Self::from_canonical_name(rate.denominator);
            return Some(Self::from_canonical_name(rate.numerator).multiply_by(&denominator, -1));
        }
        if let Some(base_word) = word.strip_suffix(['2', '3'])
            && base_word.ends_with(char::is_alphabetic)
        {
            let exponent = if word.ends_with('2') { 2 } else { 3 };
            return Some(Self::default().multiply_by(&Self::from_word(base_word)?, exponent));
        }
        unit_names::find_canonical_name(word).map(|name| Self::from_canonical_name(&name))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Yields each canonical name with its exponent.
    pub fn iterate_factors(&self) -> impl Iterator<Item = (&str, i32)> {
        self.0.iter().map(|(name, exponent)| (name.as_str(), *exponent))
    }

    pub fn has_any_factor(&self, names: &[&str]) -> bool {
        self.iterate_factors().any(|(name, _)| names.contains(&name))
    }

    pub fn is_temperature(&self) -> bool {
        self.has_any_factor(TEMPERATURE_UNITS)
    }

    pub fn is_angle(&self) -> bool {
        self.has_any_factor(ANGLE_UNITS)
    }

    /// Returns `self * other^power`.
    pub fn multiply_by(mut self, other: &Self, power: i32) -> Self {
        for (name, exponent) in other.iterate_factors() {
            let exponent = exponent.saturating_mul(power);
            match self.0.iter_mut().find(|(existing_name, _)| existing_name == name) {
                Some((_, existing_exponent)) => *existing_exponent = existing_exponent.saturating_add(exponent),
                None => self.0.push((name.into(), exponent)),
            }
        }
        self.0.retain(|(_, exponent)| *exponent != 0);
        self
    }

    /// Enforces `MAX_UNIT_FACTORS` and `MAX_UNIT_EXPONENT`, and rejects a compound unit that includes a temperature.
    pub fn into_validated(self) -> Result<Self> {
        let exponent_range = -MAX_UNIT_EXPONENT..=MAX_UNIT_EXPONENT;
        if self.0.len() > MAX_UNIT_FACTORS || self.0.iter().any(|(_, exponent)| !exponent_range.contains(exponent)) {
            return Err(CalculatorError::UnitTooComplex {
                max_factors: MAX_UNIT_FACTORS,
                max_exponent: MAX_UNIT_EXPONENT,
            });
        }
        if self.is_temperature() && !matches!(self.0[..], [(_, 1)]) {
            return Err(CalculatorError::TemperatureArithmetic);
        }
        Ok(self)
    }

    /// Converts `number` from this unit to `target`.
    pub fn convert_number(&self, number: &Number, target: &Self) -> Result<Number> {
        if self == target {
            return Ok(number.clone());
        }
        // A radian is dimensionless, so without this check 1 rad/s would convert to 1 Hz.
        if self.is_angle() != target.is_angle() && !self.is_empty() && !target.is_empty() {
            return Err(self.build_conversion_error(target));
        }
        let convert_amount = |amount| match self.convert_with_fend(amount, target) {
            Some(value) => Ok(Number::from_exact(value)),
            None => Err(self.build_conversion_error(target)),
        };
        if self.is_temperature() {
            let offset = convert_amount(0)?;
            let scale = convert_amount(1)?.try_sub(&offset)?;
            return number.try_mul(&scale)?.try_add(&offset);
        }
        let result = number.try_mul(&convert_amount(1)?)?;
        let degree_exponent = self.get_degree_exponent() - target.get_degree_exponent();
        if degree_exponent == 0 {
            return Ok(result);
        }
        let radians_per_degree = math::compute_radians_per_degree()?;
        result.try_mul(&math::compute_power(&radians_per_degree, &Number::from_exact(degree_exponent))?)
    }

    fn build_conversion_error(&self, target: &Self) -> CalculatorError {
        let format_unit = |unit: &Self| (!unit.is_empty()).then(|| unit.format_plural());
        CalculatorError::IncompatibleUnits { source_unit: format_unit(self), target_unit: format_unit(target) }
    }

    fn get_degree_exponent(&self) -> i32 {
        self.iterate_factors().find(|(name, _)| *name == "degree").map_or(0, |(_, exponent)| exponent)
    }

    /// Converts `amount` of this unit to `target`, ignoring angle factors. `None` if the dimensions differ.
    pub fn convert_with_fend(&self, amount: u8, target: &Self) -> Option<RBig> {
        let expression = format!("(({amount} {}) to ({})) to fraction", self.to_fend_syntax(), target.to_fend_syntax());
        let output = fend_core::evaluate(&expression, &mut fend_core::Context::new()).ok()?;
        output.get_main_result().split(' ').next()?.parse().ok()
    }

    /// Omits angles, because fend's pi has too few digits. Writes liters as `l`, because fend parses `TL` as the
    /// Turkish lira.
    fn to_fend_syntax(&self) -> String {
        let product = self
            .iterate_factors()
            .filter(|(name, _)| !ANGLE_UNITS.contains(name))
            .map(|(name, exponent)| format!("{name}^({exponent})"))
            .join(" * ");
        if product.is_empty() { "unitless".into() } else { product.replace('L', "l") }
    }

    pub fn format_singular(&self) -> String {
        self.format_label(false)
    }

    pub fn format_plural(&self) -> String {
        self.format_label(true)
    }

    /// If `is_plural`, the last factor of the numerator is pluralized.
    fn format_label(&self, is_plural: bool) -> String {
        let (mut numerator, denominator): (Vec<_>, Vec<_>) =
            self.iterate_factors().partition(|(_, exponent)| *exponent > 0);
        if is_plural && let Some((name, _)) = numerator.last_mut() {
            *name = unit_names::get_plural_name(name);
        }
        let mut label = numerator.into_iter().map(|(name, exponent)| format_factor(name, exponent)).join(" ");
        for (name, exponent) in denominator {
            label += if label.is_empty() { "per " } else { "/" };
            label += &format_factor(name, -exponent);
        }
        label
    }
}

fn format_factor(name: &str, exponent: i32) -> String {
    if exponent == 1 { name.into() } else { format!("{name}^{exponent}") }
}
