//! The functions that an expression can call.

use std::ops::RangeInclusive;

use FunctionBody::{Angle, Quantities, Scalars};

use crate::{
    error::{CalculatorError, Result},
    math,
    number::Number,
    quantity::Quantity,
};

const VARIADIC: RangeInclusive<usize> = 1..=usize::MAX;
const MAX_ROUNDING_DIGITS: i16 = 50;

pub struct Function {
    pub name: &'static str,
    /// The accepted argument counts. The parser enforces it, so `body` can index its arguments.
    pub arity: RangeInclusive<usize>,
    body: FunctionBody,
}

/// A function's implementation, by the type of its arguments.
enum FunctionBody {
    /// The arguments must have no unit.
    Scalars(fn(&[Number]) -> Result<Number>),
    /// The argument is converted to radians.
    Angle(fn(&Number) -> Result<Number>),
    Quantities(fn(&[Quantity]) -> Result<Quantity>),
}

static FUNCTIONS: &[Function] = &[
    Function::new("sqrt", 1..=1, Quantities(|args| args[0].compute_root(&Number::from_exact(2)))),
    Function::new("cbrt", 1..=1, Quantities(|args| args[0].compute_root(&Number::from_exact(3)))),
    Function::new("root", 2..=2, Quantities(|args| args[0].compute_root(&args[1].to_scalar()?))),
    Function::new("pow", 2..=2, Quantities(|args| args[0].compute_power(&args[1].to_scalar()?))),
    Function::new("exp", 1..=1, Scalars(|args| math::compute_exp(&args[0]))),
    Function::new("ln", 1..=1, Scalars(|args| math::compute_ln(&args[0]))),
    Function::new("log", 1..=2, Scalars(evaluate_log)),
    Function::new("log10", 1..=1, Scalars(|args| math::compute_log(&args[0], &Number::from_exact(10)))),
    Function::new("log2", 1..=1, Scalars(|args| math::compute_log(&args[0], &Number::from_exact(2)))),
    Function::new("sin", 1..=1, Angle(math::compute_sin)),
    Function::new("cos", 1..=1, Angle(math::compute_cos)),
    Function::new("tan", 1..=1, Angle(math::compute_tan)),
    Function::new("asin", 1..=1, Scalars(|args| math::compute_asin(&args[0]))),
    Function::new("acos", 1..=1, Scalars(|args| math::compute_acos(&args[0]))),
    Function::new("atan", 1..=1, Scalars(|args| math::compute_atan(&args[0]))),
    Function::new("degrees", 1..=1, Scalars(|args| args[0].try_div(&math::compute_radians_per_degree()?))),
    Function::new("radians", 1..=1, Scalars(|args| args[0].try_mul(&math::compute_radians_per_degree()?))),
    Function::new("abs", 1..=1, Quantities(|args| args[0].map_number(|number| Ok(number.to_absolute())))),
    Function::new("round", 1..=2, Quantities(evaluate_round)),
    Function::new("floor", 1..=1, Quantities(|args| args[0].map_number(Number::round_down))),
    Function::new("ceil", 1..=1, Quantities(|args| args[0].map_number(Number::round_up))),
    Function::new("factorial", 1..=1, Scalars(|args| math::compute_factorial(&args[0]))),
    Function::new("min", VARIADIC, Quantities(evaluate_min)),
    Function::new("max", VARIADIC, Quantities(evaluate_max)),
    Function::new("sum", VARIADIC, Quantities(evaluate_sum)),
];

/// Ignores case, and accepts `arcsin` for `asin` and so on.
pub fn find_function(name: &str) -> Option<&'static Function> {
    let name = name.to_lowercase().replace("arc", "a");
    FUNCTIONS.iter().find(|function| function.name == name)
}

pub fn list_function_names() -> Vec<String> {
    FUNCTIONS.iter().map(|function| function.name.into()).collect()
}

impl Function {
    const fn new(name: &'static str, arity: RangeInclusive<usize>, body: FunctionBody) -> Self {
        Self { name, arity, body }
    }

    pub fn is_variadic(&self) -> bool {
        self.arity == VARIADIC
    }

    pub fn evaluate_call(&self, arguments: &[Quantity]) -> Result<Quantity> {
        match self.body {
            Scalars(body) => {
                let scalars = arguments.iter().map(Quantity::to_scalar).collect::<Result<Vec<_>>>()?;
                body(&scalars).map(Into::into)
            }
            Angle(body) => body(&arguments[0].to_radians()?).map(Into::into),
            Quantities(body) => body(arguments),
        }
    }
}

fn evaluate_log(arguments: &[Number]) -> Result<Number> {
    match arguments.get(1) {
        Some(base) => math::compute_log(&arguments[0], base),
        None => math::compute_ln(&arguments[0]),
    }
}

fn evaluate_round(arguments: &[Quantity]) -> Result<Quantity> {
    let digit_count = match arguments.get(1) {
        Some(argument) => argument.to_scalar()?.to_integer(),
        None => Some(0),
    };
    let digit_count = digit_count
        .filter(|count| (-MAX_ROUNDING_DIGITS..=MAX_ROUNDING_DIGITS).contains(count))
        .ok_or(CalculatorError::InvalidRoundingDigits { max_digits: MAX_ROUNDING_DIGITS })?;
    arguments[0].map_number(|number| number.round_to_digits(digit_count))
}

fn evaluate_min(arguments: &[Quantity]) -> Result<Quantity> {
    let mut minimum = &arguments[0];
    for argument in &arguments[1..] {
        if argument.is_less_than(minimum)? {
            minimum = argument;
        }
    }
    Ok(minimum.clone())
}

fn evaluate_max(arguments: &[Quantity]) -> Result<Quantity> {
    let mut maximum = &arguments[0];
    for argument in &arguments[1..] {
        if maximum.is_less_than(argument)? {
            maximum = argument;
        }
    }
    Ok(maximum.clone())
}

fn evaluate_sum(arguments: &[Quantity]) -> Result<Quantity> {
    arguments[1..].iter().try_fold(arguments[0].clone(), |sum, argument| sum.combine_with(argument, Number::try_add))
}
