//! Rational numbers, either exact or with a bound on their absolute error.

use dashu::{
    base::{Abs, BitTest, UnsignedAbs},
    float::{
        FBig,
        round::{Round, mode},
    },
    integer::{IBig, Word},
    rational::RBig,
};

use crate::error::{CalculatorError, Result};

pub type Float = FBig<mode::HalfEven, 2>;

/// About 96 decimal digits, so that the 12 printed digits survive cancellation.
pub const PRECISION_BITS: usize = 320;
/// The size limit of a value: about 5000 decimal digits.
pub const MAX_BITS: usize = 16_612;
/// About 20 decimal digits. Within this binary exponent, the fourth power of a value is still resolved at
/// `PRECISION_BITS`.
const MAX_NORMAL_EXPONENT: usize = 70;
/// An absolute error up to 10 to this power is negligible.
pub const NEGLIGIBLE_ERROR_EXPONENT: isize = -20;
/// The precision at which an error bound is stored.
const ERROR_BOUND_BITS: usize = 16;

#[derive(Clone, Debug)]
pub struct Number {
    pub value: RBig,
    /// The maximum distance between `value` and the true value. Zero if exact.
    pub error_bound: RBig,
    /// Whether this or an intermediate value exceeded `MAX_NORMAL_EXPONENT`, in which case a real difference may be
    /// smaller than `error_bound`.
    pub has_extreme_magnitude: bool,
}

impl Number {
    pub fn from_exact(value: impl Into<RBig>) -> Self {
        let value = value.into();
        let has_extreme_magnitude = estimate_binary_exponent(&value) > MAX_NORMAL_EXPONENT;
        Self { value, error_bound: RBig::ZERO, has_extreme_magnitude }
    }

    /// The constructor for every computed value. It enforces `MAX_BITS`, and replaces a `value` that is within
    /// `error_bound` of zero with zero.
    pub fn try_new(mut value: RBig, mut error_bound: RBig, has_extreme_magnitude: bool) -> Result<Self> {
        if !error_bound.is_zero() || value.denominator().bit_len() > MAX_BITS {
            value = to_rational(to_float(&value));
            error_bound += estimate_rounding_error(&value);
            error_bound = to_rational(error_bound.to_float::<mode::Up, 2>(ERROR_BOUND_BITS).value());
            if value.clone().abs() <= error_bound {
                if has_extreme_magnitude || error_bound > compute_power_of_ten(NEGLIGIBLE_ERROR_EXPONENT) {
                    return Err(CalculatorError::PrecisionLost);
                }
                value = RBig::ZERO;
                error_bound *= RBig::from(2);
            }
        }
        let exponent = estimate_binary_exponent(&value);
        if exponent > MAX_BITS || estimate_binary_exponent(&error_bound) > 2 * MAX_BITS {
            return Err(CalculatorError::OutOfRange);
        }
        Ok(Self { value, error_bound, has_extreme_magnitude: has_extreme_magnitude || exponent > MAX_NORMAL_EXPONENT })
    }

    pub fn is_exact(&self) -> bool {
        self.error_bound.is_zero()
    }

    pub fn is_negative(&self) -> bool {
        self.value < RBig::ZERO
    }

    pub fn get_magnitude(&self) -> RBig {
        self.value.clone().abs()
    }

    pub fn to_negated(&self) -> Self {
        Self { value: -&self.value, ..self.clone() }
    }

    pub fn to_absolute(&self) -> Self {
        Self { value: self.get_magnitude(), ..self.clone() }
    }

    pub fn try_add(&self, other: &Self) -> Result<Self> {
        self.build_result(other, &self.value + &other.value, &self.error_bound + &other.error_bound)
    }

    pub fn try_sub(&self, other: &Self) -> Result<Self> {
        self.try_add(&other.to_negated())
    }

    pub fn try_mul(&self, other: &Self) -> Result<Self> {
        let error_bound = &self.error_bound * (other.get_magnitude() + &other.error_bound)
            + &other.error_bound * self.get_magnitude();
        self.build_result(other, &self.value * &other.value, error_bound)
    }

    pub fn try_div(&self, divisor: &Self) -> Result<Self> {
        if divisor.value.is_zero() {
            return Err(CalculatorError::DivisionByZero);
        }
        let quotient = &self.value / &divisor.value;
        let error_bound = (&self.error_bound + quotient.clone().abs() * &divisor.error_bound)
            / (divisor.get_magnitude() - &divisor.error_bound);
        self.build_result(divisor, quotient, error_bound)
    }

    /// The result has the sign of `divisor`, as in Python.
    pub fn try_mod(&self, divisor: &Self) -> Result<Self> {
        let quotient = self.try_div(divisor)?.round_down()?;
        self.try_sub(&quotient.try_mul(divisor)?)
    }

    /// The result of a binary operation on `self` and `other`.
    fn build_result(&self, other: &Self, value: RBig, error_bound: RBig) -> Result<Self> {
        Self::try_new(value, error_bound, self.has_extreme_magnitude || other.has_extreme_magnitude)
    }

    /// The floor function.
    pub fn round_down(&self) -> Result<Self> {
        let nearest_integer = Self::from_exact(self.value.round());
        // sqrt(2)^2 may be stored as 1.999…, but its floor is 2.
        let is_integer = self.try_sub(&nearest_integer)?.value.is_zero();
        Ok(if is_integer { nearest_integer } else { Self::from_exact(self.value.floor()) })
    }

    /// The ceiling function.
    pub fn round_up(&self) -> Result<Self> {
        Ok(self.to_negated().round_down()?.to_negated())
    }

    /// Rounds to `digit_count` decimal places, with ties away from zero.
    pub fn round_to_digits(&self, digit_count: i16) -> Result<Self> {
        let scale = Self::from_exact(compute_power_of_ten(digit_count.into()));
        let half = Self::from_exact(RBig::ONE / RBig::from(2));
        let scaled_magnitude = self.to_absolute().try_mul(&scale)?;
        let magnitude = scaled_magnitude.try_add(&half)?.round_down()?.try_div(&scale)?;
        Ok(if self.is_negative() { magnitude.to_negated() } else { magnitude })
    }

    /// `None` unless the value is an integer, within `error_bound`, that fits in `T`.
    pub fn to_integer<T: TryFrom<IBig>>(&self) -> Option<T> {
        let nearest_integer = self.value.round();
        let difference = self.try_sub(&Self::from_exact(nearest_integer.clone())).ok()?;
        if difference.value.is_zero() { nearest_integer.try_into().ok() } else { None }
    }
}

pub fn compute_power_of_ten(exponent: isize) -> RBig {
    RBig::from(10).pow(exponent)
}

pub fn to_float(value: &RBig) -> Float {
    value.to_float(PRECISION_BITS).value()
}

pub fn to_rational<R: Round, const BASE: Word>(value: FBig<R, BASE>) -> RBig {
    value.try_into().expect("arguments are range-checked, so the float is finite")
}

/// A loose upper bound on the error of rounding `value` to `PRECISION_BITS`.
pub fn estimate_rounding_error(value: &RBig) -> RBig {
    value.clone().abs() / RBig::from(IBig::ONE << (PRECISION_BITS - 4))
}

/// Approximately |log2 |value||. Returns 1 for zero.
fn estimate_binary_exponent(value: &RBig) -> usize {
    value.numerator().unsigned_abs().bit_len().abs_diff(value.denominator().bit_len())
}
