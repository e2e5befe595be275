//! Exact arithmetic with units, and [`dates`]. Input is parsed, never executed, and ambiguous input is rejected.

mod ambiguity;
mod ast;
pub mod dates;
mod detection;
mod error;
mod format;
mod functions;
mod lexer;
mod math;
mod number;
mod parser;
mod quantity;
mod unit_names;
mod units;

pub use footnote_domain::CalculatorError;

/// Returns the formatted value of `expression`.
pub fn evaluate_expression(expression: &str) -> Result<String, CalculatorError> {
    let expr = parser::parse_text(expression)?;
    format::format_result(&expr.evaluate_tree()?, &expr)
}

/// Whether `text` is clearly a calculation, as opposed to a number, date, range or phrase to search for.
pub fn is_arithmetic(text: &str) -> bool {
    parser::parse_text(text).is_ok_and(|expr| detection::is_calculation(text, &expr))
}
