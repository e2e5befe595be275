//! Arithmetic on numbers with units.

use crate::{
    error::{CalculatorError, Result},
    math,
    number::Number,
    units::Unit,
};

#[derive(Clone, Debug)]
pub struct Quantity {
    pub number: Number,
    pub unit: Unit,
}

impl From<Number> for Quantity {
    fn from(number: Number) -> Self {
        Self { number, unit: Unit::default() }
    }
}

impl Quantity {
    /// Fails if there is a unit.
    pub fn to_scalar(&self) -> Result<Number> {
        if !self.unit.is_empty() {
            return Err(CalculatorError::UnexpectedUnit { unit: self.unit.format_plural() });
        }
        Ok(self.number.clone())
    }

    pub fn to_radians(&self) -> Result<Number> {
        self.unit.convert_number(&self.number, &Unit::default())
    }

    pub fn map_number(&self, function: impl Fn(&Number) -> Result<Number>) -> Result<Self> {
        Ok(Self { number: function(&self.number)?, unit: self.unit.clone() })
    }

    pub fn convert_to(&self, target_unit: &Unit) -> Result<Self> {
        Ok(Self { number: self.unit.convert_number(&self.number, target_unit)?, unit: target_unit.clone() })
    }

    pub fn is_less_than(&self, other: &Self) -> Result<bool> {
        Ok(self.number.value < self.convert_operand(other)?.value)
    }

    /// Applies an `operation` whose operands and result have the same unit, such as addition.
    pub fn combine_with(&self, other: &Self, operation: fn(&Number, &Number) -> Result<Number>) -> Result<Self> {
        self.reject_temperature()?;
        let other_number = self.convert_operand(other)?;
        self.map_number(|number| operation(number, &other_number))
    }

    /// Converts `other` to the unit of `self`.
    fn convert_operand(&self, other: &Self) -> Result<Number> {
        if self.unit.is_angle() != other.unit.is_angle() {
            return Err(CalculatorError::MissingAngleUnit);
        }
        other.unit.convert_number(&other.number, &self.unit)
    }

    pub fn try_mul(&self, other: &Self) -> Result<Self> {
        self.build_product(other, 1, self.number.try_mul(&other.number)?)
    }

    pub fn try_div(&self, other: &Self) -> Result<Self> {
        self.build_product(other, -1, self.number.try_div(&other.number)?)
    }

    /// Gives `number` the unit `self.unit * other.unit^sign`. Units of the same dimension are merged, so that km/h
    /// times minutes is km.
    fn build_product(&self, other: &Self, sign: i32, mut number: Number) -> Result<Self> {
        self.reject_temperature()?;
        other.reject_temperature()?;
        let mut unit = self.unit.clone();
        for (name, exponent) in other.unit.iterate_factors() {
            let exponent = exponent * sign;
            let mut factor = Unit::from_canonical_name(name);
            if let Some(conversion) = self.convert_to_own_factor(&factor) {
                number = number.try_mul(&math::compute_power(&conversion.number, &Number::from_exact(exponent))?)?;
                factor = conversion.unit;
            }
            unit = unit.multiply_by(&factor, exponent);
        }
        let product = Self { number, unit: unit.into_validated()? };
        let has_two_units = !self.unit.is_empty() && !other.unit.is_empty();
        Ok(if has_two_units { product.simplify_unit() } else { product })
    }

    /// Expresses one `unit` in the first factor of `self.unit` that has the same dimension.
    fn convert_to_own_factor(&self, unit: &Unit) -> Option<Self> {
        let unit_quantity = Self { number: Number::from_exact(1), unit: unit.clone() };
        self.unit
            .iterate_factors()
            .find_map(|(name, _)| unit_quantity.convert_to(&Unit::from_canonical_name(name)).ok())
    }

    /// Reduces a compound unit to a scalar (acres / m^2) or to hours (kWh / kW) where possible.
    fn simplify_unit(self) -> Self {
        if self.unit.iterate_factors().count() < 2 || self.unit.is_angle() {
            return self;
        }
        let simple_units = [Unit::default(), Unit::from_canonical_name("hour")];
        simple_units.iter().find_map(|unit| self.convert_to(unit).ok()).unwrap_or(self)
    }

    pub fn compute_power(&self, exponent: &Number) -> Result<Self> {
        let unit = self.compute_unit_power(exponent)?;
        Ok(Self { number: math::compute_power(&self.number, exponent)?, unit })
    }

    pub fn compute_root(&self, degree: &Number) -> Result<Self> {
        let unit = self.compute_unit_power(&Number::from_exact(1).try_div(degree)?)?;
        Ok(Self { number: math::compute_root(&self.number, degree)?, unit })
    }

    fn compute_unit_power(&self, power: &Number) -> Result<Unit> {
        self.reject_temperature()?;
        let mut unit = Unit::default();
        for (name, exponent) in self.unit.iterate_factors() {
            let Some(exponent) = power.try_mul(&Number::from_exact(exponent))?.to_integer() else {
                return Err(CalculatorError::FractionalUnitPower { unit: self.unit.format_plural() });
            };
            unit = unit.multiply_by(&Unit::from_canonical_name(name), exponent);
        }
        unit.into_validated()
    }

    fn reject_temperature(&self) -> Result<()> {
        if self.unit.is_temperature() { Err(CalculatorError::TemperatureArithmetic) } else { Ok(()) }
    }
}
