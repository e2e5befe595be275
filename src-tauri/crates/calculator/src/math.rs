//! Powers, logarithms and trigonometry: exact where the result is rational, and with an error bound otherwise.

use dashu::{
    base::{Abs, BitTest, NthRoot, UnsignedAbs},
    integer::{IBig, UBig},
    rational::RBig,
};

use crate::{
    error::{CalculatorError, Result},
    number::{
        Float, MAX_BITS, NEGLIGIBLE_ERROR_EXPONENT, Number, PRECISION_BITS, compute_power_of_ten,
        estimate_rounding_error, to_float, to_rational,
    },
};

/// ln(1e5000), rounded up.
const MAX_EXP_ARGUMENT: u32 = 11_514;
const MAX_FACTORIAL_ARGUMENT: u32 = 1_750;
const MAX_EXACT_ROOT_DEGREE: usize = 100;

pub fn compute_pi() -> Number {
    to_approximate_number(Float::pi(PRECISION_BITS))
}

pub fn compute_e() -> Number {
    to_approximate_number(Float::e(PRECISION_BITS))
}

pub fn compute_radians_per_degree() -> Result<Number> {
    compute_pi().try_div(&Number::from_exact(180))
}

fn to_approximate_number(float: Float) -> Number {
    let value = to_rational(float);
    Number { error_bound: estimate_rounding_error(&value), value, has_extreme_magnitude: false }
}

/// Evaluates `function(x)`, and estimates its error by perturbing `x` by its own error bound. The perturbation is
/// toward zero, which stays within the domain of every function.
fn apply_float_function(function: fn(&Float) -> Float, x: &Number) -> Result<Number> {
    let evaluate_at = |point: &RBig| to_rational(function(&to_float(point)));
    let perturbation = &x.error_bound + estimate_rounding_error(&x.value);
    let perturbed_x = if x.value > RBig::ZERO { &x.value - &perturbation } else { &x.value + &perturbation };
    let value = evaluate_at(&x.value);
    let error_bound = (evaluate_at(&perturbed_x) - &value).abs() * RBig::from(2) + estimate_rounding_error(&value);
    Number::try_new(value, error_bound, x.has_extreme_magnitude)
}

pub fn compute_exp(x: &Number) -> Result<Number> {
    if x.get_magnitude() > MAX_EXP_ARGUMENT.into() {
        return Err(CalculatorError::OutOfRange);
    }
    if x.is_exact() && x.value.is_zero() {
        return Ok(Number::from_exact(1));
    }
    apply_float_function(Float::exp, x)
}

pub fn compute_ln(x: &Number) -> Result<Number> {
    if x.value <= RBig::ZERO {
        return Err(CalculatorError::NonPositiveLogArgument);
    }
    if x.is_exact() && x.value.is_one() {
        return Ok(Number::from_exact(0));
    }
    apply_float_function(Float::ln, x)
}

pub fn compute_log(x: &Number, base: &Number) -> Result<Number> {
    if base.value.is_one() {
        return Err(CalculatorError::InvalidLogBase);
    }
    let logarithm = compute_ln(x)?.try_div(&compute_ln(base)?)?;
    let nearest_integer = Number::from_exact(logarithm.value.round());
    let is_integer = x.is_exact() && compute_exact_power(base, &nearest_integer).is_some_and(|power| power == x.value);
    Ok(if is_integer { nearest_integer } else { logarithm })
}

pub fn compute_power(base: &Number, exponent: &Number) -> Result<Number> {
    if exponent.is_exact() && exponent.value.is_zero() {
        return Ok(Number::from_exact(1));
    }
    if base.is_negative() {
        let integer_exponent: IBig = exponent.to_integer().ok_or(CalculatorError::NonRealPower)?;
        let magnitude = compute_power(&base.to_absolute(), exponent)?;
        return Ok(if is_odd(&integer_exponent) { magnitude.to_negated() } else { magnitude });
    }
    if base.value.is_zero() {
        if exponent.value <= RBig::ZERO {
            return Err(CalculatorError::DivisionByZero);
        }
        let error_bound = if base.is_exact() {
            RBig::ZERO
        } else {
            compute_power(&Number::from_exact(base.error_bound.clone()), exponent)?.value
        };
        return Number::try_new(RBig::ZERO, error_bound, base.has_extreme_magnitude);
    }
    match compute_exact_power(base, exponent) {
        Some(value) => Number::try_new(value, RBig::ZERO, base.has_extreme_magnitude),
        // `compute_exp` checks `MAX_EXP_ARGUMENT` first, so a power such as 9^9^9 is never computed.
        None => compute_exp(&compute_ln(base)?.try_mul(exponent)?),
    }
}

/// `base` must be positive. Returns `None` if the power is inexact, irrational or too large to store.
fn compute_exact_power(base: &Number, exponent: &Number) -> Option<RBig> {
    if !base.is_exact() || !exponent.is_exact() {
        return None;
    }
    let integer_power = isize::try_from(exponent.value.numerator()).ok()?;
    let root_degree =
        usize::try_from(exponent.value.denominator()).ok().filter(|&degree| degree <= MAX_EXACT_ROOT_DEGREE)?;
    let numerator = find_integer_root(&base.value.numerator().unsigned_abs(), root_degree)?;
    let denominator = find_integer_root(base.value.denominator(), root_degree)?;
    let bit_count = numerator.bit_len().max(denominator.bit_len()).checked_mul(integer_power.unsigned_abs())?;
    // `bit_len` overestimates log2 by up to a factor of two.
    (bit_count <= 2 * MAX_BITS).then(|| RBig::from_parts(numerator.into(), denominator).pow(integer_power))
}

fn find_integer_root(radicand: &UBig, degree: usize) -> Option<UBig> {
    let root = NthRoot::nth_root(radicand, degree);
    (root.pow(degree) == *radicand).then_some(root)
}

fn is_odd(integer: &IBig) -> bool {
    integer.bit(0)
}

pub fn compute_root(x: &Number, degree: &Number) -> Result<Number> {
    let exponent = Number::from_exact(1).try_div(degree)?;
    if x.is_negative() && degree.to_integer().is_some_and(|degree| is_odd(&degree)) {
        return Ok(compute_power(&x.to_absolute(), &exponent)?.to_negated());
    }
    compute_power(x, &exponent)
}

pub fn compute_factorial(x: &Number) -> Result<Number> {
    match x.to_integer::<u32>() {
        Some(n @ ..=MAX_FACTORIAL_ARGUMENT) => Ok(Number::from_exact((1..=n).map(UBig::from).product::<UBig>())),
        _ => Err(CalculatorError::InvalidFactorialArgument { max_argument: MAX_FACTORIAL_ARGUMENT }),
    }
}

pub fn compute_sin(angle: &Number) -> Result<Number> {
    check_angle_precision(angle)?;
    apply_float_function(Float::sin, angle)
}

pub fn compute_cos(angle: &Number) -> Result<Number> {
    check_angle_precision(angle)?;
    apply_float_function(Float::cos, angle)
}

/// An error bound near a multiple of the period would invalidate the estimate in `apply_float_function`.
fn check_angle_precision(angle: &Number) -> Result<()> {
    let total_error = &angle.error_bound + estimate_rounding_error(&angle.value);
    (total_error <= compute_power_of_ten(NEGLIGIBLE_ERROR_EXPONENT)).ok_or(CalculatorError::PrecisionLost)
}

pub fn compute_tan(angle: &Number) -> Result<Number> {
    let cosine = compute_cos(angle)?;
    if cosine.value.is_zero() {
        return Err(CalculatorError::UndefinedTangent);
    }
    compute_sin(angle)?.try_div(&cosine)
}

pub fn compute_asin(x: &Number) -> Result<Number> {
    apply_float_function(Float::asin, &clamp_to_sine_range(x)?)
}

pub fn compute_acos(x: &Number) -> Result<Number> {
    apply_float_function(Float::acos, &clamp_to_sine_range(x)?)
}

pub fn compute_atan(x: &Number) -> Result<Number> {
    apply_float_function(Float::atan, x)
}

/// Clamps `x` to [-1, 1]. Fails if it is outside by more than its error bound.
fn clamp_to_sine_range(x: &Number) -> Result<Number> {
    if x.get_magnitude() - &x.error_bound > RBig::ONE {
        return Err(CalculatorError::InvalidInverseTrigArgument);
    }
    Ok(Number { value: x.value.clone().clamp(RBig::NEG_ONE, RBig::ONE), ..x.clone() })
}
