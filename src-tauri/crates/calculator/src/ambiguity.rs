//! Rejects operations whose parse often differs from the writer's intent. An error is preferable to a wrong result.

use dashu::rational::RBig;

use crate::{
    ast::{BinaryOperator, Expr, UnaryOperator},
    error::{CalculatorError, Result},
};

pub fn reject_ambiguous_operation(left: &Expr, operator: BinaryOperator, right: &Expr) -> Result<()> {
    let is_sum = matches!(operator, BinaryOperator::Add | BinaryOperator::Subtract);
    let is_division = matches!(operator, BinaryOperator::Divide | BinaryOperator::FloorDivide);
    // `200 + 15%`
    if is_sum && (is_percentage(left) || is_percentage(right)) && !(is_rate(left) && is_rate(right)) {
        return Err(CalculatorError::AmbiguousPercentSum);
    }
    match right {
        // `1/2 mile`
        Expr::Unary(UnaryOperator::WithUnit(_), _) if is_division && !get_last_factor(left).contains_unit(|_| true) => {
            Err(CalculatorError::AmbiguousDivisorUnit)
        }
        // `1/2 million`
        Expr::Unary(UnaryOperator::Scale(_) | UnaryOperator::Percent, divisor)
            if is_division && is_literal_below(get_last_factor(left), 10) && is_literal_below(divisor, 10) =>
        {
            Err(CalculatorError::AmbiguousDivisorScale)
        }
        // `5-10 million`
        Expr::Unary(UnaryOperator::Scale(_), _) if is_sum && is_literal_below(get_last_term(left), 1000) => {
            Err(CalculatorError::AmbiguousSumScale)
        }
        _ => Ok(()),
    }
}

/// Whether `of` after `expr` means multiplication. It does in `15% of` and `2/3 of`, but `3 of 4` is not 12.
pub fn is_proportion(expr: &Expr) -> bool {
    matches!(
        expr,
        Expr::Binary(BinaryOperator::Divide, ..) | Expr::Unary(UnaryOperator::Parentheses | UnaryOperator::Percent, _)
    )
}

pub fn is_percentage(expr: &Expr) -> bool {
    match expr {
        Expr::Unary(UnaryOperator::Percent, _) => true,
        Expr::Unary(UnaryOperator::Negate | UnaryOperator::Parentheses, operand) => is_percentage(operand),
        Expr::Binary(BinaryOperator::Add | BinaryOperator::Subtract, left, right) => {
            is_percentage(right) && is_percentage(left)
        }
        _ => false,
    }
}

/// Whether every term of `expr` is a percentage or the literal 1.
fn is_rate(expr: &Expr) -> bool {
    match expr {
        Expr::Literal(number) => number.value.is_one(),
        Expr::Binary(BinaryOperator::Add | BinaryOperator::Subtract, left, right) => is_rate(right) && is_rate(left),
        _ => is_percentage(expr),
    }
}

fn get_last_term(expr: &Expr) -> &Expr {
    match expr {
        Expr::Binary(BinaryOperator::Add | BinaryOperator::Subtract, _, right) => right,
        _ => expr,
    }
}

fn get_last_factor(expr: &Expr) -> &Expr {
    match expr {
        Expr::Binary(BinaryOperator::Multiply, _, right) => right,
        _ => expr,
    }
}

fn is_literal_below(expr: &Expr, limit: u32) -> bool {
    matches!(expr, Expr::Literal(number) if number.value < RBig::from(limit))
}
