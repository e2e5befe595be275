//! Errors of the calculator and of date arithmetic, and the notes that qualify a result.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Why an expression, date or time has no result. Each message also says what to write instead.
///
/// `text`, `token` and `name` are quoted from the input. `unit` is a formatted unit, such as `km/hour`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum CalculatorError {
    // Syntax
    #[error("The expression is longer than {max_chars} characters. Work it out in parts.")]
    ExpressionTooLong { max_chars: usize },
    #[error("The expression is nested more than {max_depth} deep. Work it out in parts.")]
    NestingTooDeep { max_depth: usize },
    #[error(
        "`{text}` starts with a zero, like part of a date or of a longer number. \
         Write each number in one piece without leading zeros; dates need the date tool."
    )]
    LeadingZero { text: String },
    #[error("`{text}` is not a number. Use one point, for decimals only, as in 1234567.89.")]
    InvalidNumber { text: String },
    #[error("A number is missing at the end. Write a complete expression, such as 847 * 293.")]
    MissingOperand,
    #[error(
        "An operator is missing before `{token}`. Write one, as in 2 * 3 or 5 ft + 3 inches, \
         and write each number without spaces."
    )]
    MissingOperator { token: String },
    #[error("The brackets do not match. Close each one that is opened.")]
    UnbalancedBrackets,
    #[error("A list can only be the whole argument of min, max or sum. Use ( ) for grouping.")]
    MisplacedList,
    #[error("`of` must follow a percentage or a fraction, as in 15% of 200. Otherwise write * or /.")]
    MisplacedOf,
    #[error("A conversion must come last. Put it in brackets, as in (5 miles to km) * 2.")]
    MisplacedConversion,
    #[error("A conversion needs a unit to convert to, as in 5 miles to km. For a percentage, multiply by 100.")]
    MissingTargetUnit,
    #[error("`{name}` needs brackets. Write {name}(x).")]
    FunctionWithoutBrackets { name: String },
    #[error("`{name}` needs a number before it. Write 1 {name}.")]
    UnitWithoutAmount { name: String },
    #[error("`{name}` is not a function here, and code is not run. Use one of {}.", function_names.join(", "))]
    UnknownFunction { name: String, function_names: Vec<String> },
    #[error(
        "`{token}` is not understood here. Write only numbers, operators (+ - * / // % ^), functions and \
         common units, without variables or other words."
    )]
    UnknownToken { token: String },
    #[error(
        "{name} takes {}, not {actual_count}. Write decimals with a point and numbers without commas.",
        describe_arity(*min_count, *max_count)
    )]
    WrongArgumentCount { name: String, min_count: usize, max_count: usize, actual_count: usize },

    // Ambiguous input
    #[error(
        "`{text}` could be one number or two. Write numbers without commas here, and put a space after each \
         comma between arguments."
    )]
    AmbiguousDigitGroup { text: String },
    #[error(
        "This comma is ambiguous. Write decimals with a point (1.5) and large numbers without commas \
         (1500); a list of values goes in brackets, as in sum([1, 2])."
    )]
    AmbiguousComma,
    #[error(
        "`%` could mean percent or remainder here. Write 15% of 200 or (15%) for a percentage, \
         and 17 mod 5 for a remainder."
    )]
    AmbiguousPercentSign,
    /// For `5M`: `amount` is `5`, `suffix` is `M`, `scale_word` is `million` and `scaled_amount` is `5000000`.
    #[error(
        "`{amount}{suffix}` could be a scale or a unit. Write {scaled_amount} or {amount} {scale_word}, \
         or spell the unit out, as in metres, bytes, tonnes or kelvin."
    )]
    AmbiguousSuffix { amount: String, suffix: String, scale_word: String, scaled_amount: String },
    #[error(
        "Adding or subtracting a percentage is ambiguous. To change 200 by 15%, write 200 * (1 + 15%) or \
         200 * (1 - 15%); to add the fraction itself, write 0.15."
    )]
    AmbiguousPercentSum,
    #[error(
        "It is unclear whether the unit belongs to the divisor or to the whole fraction. \
         Write (1/2) mile or 100 / (2 hours)."
    )]
    AmbiguousDivisorUnit,
    #[error(
        "It is unclear whether the word or % belongs to the divisor or to the whole fraction. \
         Write (1/2) million or 1 / (2 million)."
    )]
    AmbiguousDivisorScale,
    #[error("It is unclear whether the scale word applies to both numbers. Write (2 + 3) million or 2 + (3 million).")]
    AmbiguousSumScale,
    #[error("A ton has several sizes. Write tonnes (1000 kg) or short tons (2000 lb).")]
    AmbiguousTon,
    #[error("A calorie has two sizes. Write kcal for food energy, or cal.")]
    AmbiguousCalorie,
    #[error("`{token}` could be bits or bytes. Write MB or megabits, for example.")]
    AmbiguousDataUnit { token: String },

    // Units
    #[error(
        "Currencies cannot be converted or mixed, as there are no exchange rates here. \
         Look up the rate and multiply plain numbers, as in 100 * 0.92."
    )]
    CurrencyConversion,
    #[error(
        "Arithmetic on temperatures is ambiguous, as a reading and a difference convert differently. \
         Calculate with plain numbers, and convert a reading on its own, as in 70 °F to °C."
    )]
    TemperatureArithmetic,
    #[error("A plain number is needed where this has {unit}. Leave the unit out.")]
    UnexpectedUnit { unit: String },
    /// `None` is a number without a unit.
    #[error(
        "Cannot convert {} to {}. Give both sides units of the same kind, or leave units out.",
        describe_unit(source_unit),
        describe_unit(target_unit)
    )]
    IncompatibleUnits { source_unit: Option<String>, target_unit: Option<String> },
    #[error("Only one side is marked as an angle. Write degrees or radians after both.")]
    MissingAngleUnit,
    #[error("A unit's power must be a small whole number, as in m^2.")]
    InvalidUnitExponent,
    #[error("This power of {unit} is not a unit. Convert it first or leave it out.")]
    FractionalUnitPower { unit: String },
    #[error("A value can have at most {max_factors} units, with powers up to {max_exponent}. Leave the units out.")]
    UnitTooComplex { max_factors: usize, max_exponent: i32 },

    // Arithmetic
    #[error(
        "A value is too large or too small: sizes must stay between 1e-5000 and 1e5000. \
         Work with logarithms instead, such as b * log10(a) for a^b."
    )]
    OutOfRange,
    #[error(
        "The result cannot be told apart from rounding error. \
         Rearrange the expression so that it does not subtract nearly equal values or round very large ones."
    )]
    PrecisionLost,
    #[error("Division by zero has no value. Check the divisor.")]
    DivisionByZero,
    #[error("A logarithm needs a number above zero. Check its argument.")]
    NonPositiveLogArgument,
    #[error("A logarithm cannot have base 1. Write log(x, base), with the base second.")]
    InvalidLogBase,
    #[error(
        "A fractional power or even root of a negative number is not a real number. \
         Check the sign; for an odd root write cbrt(x) or root(x, n)."
    )]
    NonRealPower,
    #[error("A factorial needs a whole number from 0 to {max_argument}.")]
    InvalidFactorialArgument { max_argument: u32 },
    #[error("The tangent has no value at an odd multiple of 90 degrees. Check the angle.")]
    UndefinedTangent,
    #[error("asin and acos need a number from -1 to 1. Check the argument.")]
    InvalidInverseTrigArgument,
    #[error("Write round(x, digits) with a whole number of digits from -{max_digits} to {max_digits}.")]
    InvalidRoundingDigits { max_digits: i16 },

    // Dates and times
    /// `day_first` and `month_first` are the two interpretations of `text`, formatted without the year.
    #[error("“{text}” is ambiguous: it could be {day_first} or {month_first}. Write it as YYYY-MM-DD.")]
    AmbiguousDate { text: String, day_first: String, month_first: String },
    #[error("“{text}” is not a day of the calendar. Write it as YYYY-MM-DD.")]
    InvalidDate { text: String },
    #[error("That date is beyond the year 9999.")]
    DateOutOfRange,
    #[error("“{name}” is not a time zone. Name one like Europe/Paris.")]
    UnknownTimeZone { name: String },
    #[error("“{text}” has no time of day. Write it like 2025-03-01 14:00 Europe/Paris.")]
    MissingTime { text: String },
    /// The time is in the gap or the overlap of a daylight saving transition.
    #[error("The clocks change at “{text}”, so that time comes twice or never. Give it in UTC.")]
    AmbiguousTime { text: String },
}

fn describe_arity(min_count: usize, max_count: usize) -> &'static str {
    match (min_count, max_count) {
        (1, 1) => "one argument",
        (1, _) => "one or two arguments",
        _ => "two arguments",
    }
}

fn describe_unit(unit: &Option<String>) -> &str {
    unit.as_deref().unwrap_or("a plain number")
}

/// A qualification of a calculator result, shown in parentheses after it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum CalculatorNote {
    Rounded,
    AverageYear,
    UsVolumeUnits,
}

impl fmt::Display for CalculatorNote {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Rounded => "rounded",
            Self::AverageYear => "using the average year",
            Self::UsVolumeUnits => "US measure",
        })
    }
}
