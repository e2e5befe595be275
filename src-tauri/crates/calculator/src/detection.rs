//! Distinguishes a calculation from a search term that happens to parse as an expression.

use crate::ast::{BinaryOperator, Expr, UnaryOperator};

/// `expr` is the result of parsing `text`.
pub fn is_calculation(text: &str, expr: &Expr) -> bool {
    let text = text.trim().trim_end_matches('?').replace('–', "-");
    if !text.contains(|character: char| character.is_ascii_digit()) || !contains_operation(expr, |_| true) {
        return false;
    }
    if text.ends_with('=') {
        return true;
    }
    // Numbers joined only by unspaced hyphens are dates, ranges, scores or phone numbers.
    let is_hyphenated = text.contains('-')
        && !text.contains(" - ")
        && !contains_operation(expr, |operator| operator != BinaryOperator::Subtract);
    !is_hyphenated && !is_year_range(&text) && !is_date_or_idiom(&text)
}

/// Whether `expr` has a call, a factorial, a conversion, or a binary operator for which `matches_operator` is true.
/// The division in a rate such as `15 per hour` does not count.
fn contains_operation(expr: &Expr, matches_operator: fn(BinaryOperator) -> bool) -> bool {
    expr.contains_node(&|node| match node {
        Expr::Binary(_, _, right) if matches!(**right, Expr::BareUnit(_)) => false,
        Expr::Binary(operator, ..) => matches_operator(*operator),
        Expr::Call(..) | Expr::Unary(UnaryOperator::Factorial | UnaryOperator::ConvertTo(_), _) => true,
        _ => false,
    })
}

fn is_year(text: &str) -> bool {
    text.trim().parse().is_ok_and(|year: u16| (1000..=2100).contains(&year))
}

fn is_year_range(text: &str) -> bool {
    text.split_once('-').is_some_and(|(start, end)| is_year(start) && is_year(end) && start.trim() < end.trim())
}

/// Matches text such as `9/11`, `24/7`, `2024/25` and `1/15/2024`.
fn is_date_or_idiom(text: &str) -> bool {
    let is_date_part =
        |part: &str| (part.len() <= 2 && part.parse::<u8>().is_ok()) || (part.len() == 4 && is_year(part));
    text == "24/7/365" || (text.contains('/') && text.split('/').all(is_date_part))
}
