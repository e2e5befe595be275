//! A Pratt parser from tokens to a syntax tree.

mod cursor;
mod errors;
mod unit_phrase;

use cursor::TokenCursor;

use crate::{
    ambiguity::{is_percentage, is_proportion, reject_ambiguous_operation},
    ast::{BinaryOperator, Expr, UnaryOperator},
    error::{CalculatorError, Result},
    format::format_result,
    functions::{Function, find_function},
    lexer::tokenize_expression,
    math,
    number::Number,
};

const MAX_EXPRESSION_CHARS: usize = 1000;
const MAX_NESTING_DEPTH: usize = 40;

struct Scale {
    word: &'static str,
    /// The power of ten.
    exponent: isize,
    /// Lowercase. They are rejected, because they may also be units.
    abbreviations: &'static [&'static str],
}

const SCALES: &[Scale] = &[
    Scale { word: "hundred", exponent: 2, abbreviations: &[] },
    Scale { word: "thousand", exponent: 3, abbreviations: &["k"] },
    Scale { word: "million", exponent: 6, abbreviations: &["m", "mm", "mn", "mil"] },
    Scale { word: "billion", exponent: 9, abbreviations: &["b", "bn"] },
    Scale { word: "trillion", exponent: 12, abbreviations: &["t", "tn"] },
];

/// Operator precedence, lowest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Conversion,
    Sum,
    Product,
    /// Above `Product`, so that `100 km / 2 hours` divides by the hours. Below `Power`, so that `10^6 km` is a million
    /// km.
    Unit,
    Power,
}

struct InfixOperator {
    operator: BinaryOperator,
    precedence: Precedence,
    /// The minimum precedence of its right operand.
    right_precedence: Precedence,
}

struct Parser {
    cursor: TokenCursor,
    nesting_depth: usize,
}

pub fn parse_text(text: &str) -> Result<Expr> {
    if text.chars().nth(MAX_EXPRESSION_CHARS).is_some() {
        return Err(CalculatorError::ExpressionTooLong { max_chars: MAX_EXPRESSION_CHARS });
    }
    let mut parser = Parser { cursor: TokenCursor::new(tokenize_expression(text)?), nesting_depth: 0 };
    let expr = parser.parse_expression(Precedence::Conversion)?;
    // The empty token is the end of the input.
    parser.expect_token("")?;
    Ok(expr)
}

impl Parser {
    fn expect_token(&mut self, text: &str) -> Result<()> {
        if self.cursor.consume_token(text) { Ok(()) } else { Err(errors::diagnose_missing_operator(&self.cursor)) }
    }

    fn parse_expression(&mut self, min_precedence: Precedence) -> Result<Expr> {
        if self.nesting_depth > MAX_NESTING_DEPTH {
            return Err(CalculatorError::NestingTooDeep { max_depth: MAX_NESTING_DEPTH });
        }
        self.nesting_depth += 1;
        let mut expr = self.parse_operand()?;
        expr = self.parse_postfix(expr)?;
        if self.cursor.consume_token("^") {
            expr = expr.with_binary(BinaryOperator::Power, self.parse_expression(Precedence::Power)?);
        }
        if min_precedence <= Precedence::Unit {
            expr = self.parse_scale_and_unit(expr)?;
        }
        expr = self.parse_infix_operations(expr, min_precedence)?;
        if min_precedence == Precedence::Conversion {
            expr = self.parse_conversion(expr)?;
        }
        self.nesting_depth -= 1;
        Ok(expr)
    }

    fn parse_infix_operations(&mut self, mut left: Expr, min_precedence: Precedence) -> Result<Expr> {
        while let Some(infix) = find_infix_operator(self.cursor.peek_text(0), &left)
            && infix.precedence >= min_precedence
        {
            if self.cursor.consume_token("divided") {
                self.expect_token("by")?;
            } else {
                self.cursor.skip_tokens(1);
            }
            let right = if infix.operator == BinaryOperator::Divide
                && let Some(unit) = unit_phrase::parse_unit_factor(&mut self.cursor)?
            {
                Expr::BareUnit(unit.into_validated()?)
            } else {
                self.parse_expression(infix.right_precedence)?
            };
            reject_ambiguous_operation(&left, infix.operator, &right)?;
            left = left.with_binary(infix.operator, right);
        }
        Ok(left)
    }

    /// Parses an optional unit conversion, such as `to km`, after `expr`.
    fn parse_conversion(&mut self, expr: Expr) -> Result<Expr> {
        if !matches!(self.cursor.peek_text(0), "to" | "in" | "into" | "as") {
            return Ok(expr);
        }
        self.cursor.skip_tokens(1);
        let Some(target_unit) = unit_phrase::parse_unit(&mut self.cursor)? else {
            return Err(errors::diagnose_missing_unit(&self.cursor));
        };
        if !matches!(self.cursor.peek_text(0), "" | ")" | "]" | ",") {
            return Err(CalculatorError::MisplacedConversion);
        }
        Ok(expr.with_unary(UnaryOperator::ConvertTo(target_unit)))
    }

    fn parse_operand(&mut self) -> Result<Expr> {
        if let Some(number) = self.cursor.peek_token(0).and_then(|token| token.number.clone()) {
            self.reject_abbreviated_scale(&number)?;
            self.cursor.skip_tokens(1);
            Ok(Expr::Literal(number))
        } else if let Some(function) = find_function(self.cursor.peek_text(0))
            && self.cursor.peek_text(1) == "("
        {
            self.cursor.skip_tokens(2);
            self.parse_call_arguments(function)
        } else if self.cursor.consume_token("(") {
            let expr = self.parse_expression(Precedence::Conversion)?;
            self.expect_token(")")?;
            Ok(expr.with_unary(UnaryOperator::Parentheses))
        } else if self.cursor.consume_token("-") {
            Ok(self.parse_expression(Precedence::Power)?.with_unary(UnaryOperator::Negate))
        } else if self.cursor.consume_token("+") {
            self.parse_expression(Precedence::Power)
        } else if self.cursor.consume_token("√") {
            let radicand = self.parse_expression(Precedence::Power)?;
            Ok(Expr::Call(find_function("sqrt").expect("FUNCTIONS contains sqrt"), vec![radicand]))
        } else if self.cursor.consume_token("pi") {
            Ok(Expr::Constant(math::compute_pi))
        } else if self.cursor.consume_token("e") {
            Ok(Expr::Constant(math::compute_e))
        } else {
            Err(errors::diagnose_missing_operand(&self.cursor))
        }
    }

    /// Rejects input such as `5M`. The current token is the number, and `number` is its value.
    fn reject_abbreviated_scale(&self, number: &Number) -> Result<()> {
        let suffix = self.cursor.peek_text(1);
        let lowercase_suffix = suffix.to_lowercase();
        let Some(scale) = SCALES.iter().find(|scale| scale.abbreviations.contains(&&*lowercase_suffix)) else {
            return Ok(());
        };
        let is_unit = suffix == "mm" || (matches!(suffix, "m" | "K") && self.cursor.has_leading_space(1));
        let is_money = self.cursor.peek_token(0).is_some_and(|token| token.has_currency_sign);
        if is_unit && !is_money {
            return Ok(());
        }
        let scaled_expr = Expr::Literal(number.clone()).with_unary(UnaryOperator::Scale(scale.exponent));
        Err(CalculatorError::AmbiguousSuffix {
            amount: self.cursor.peek_text(0).into(),
            suffix: suffix.into(),
            scale_word: scale.word.into(),
            scaled_amount: format_result(&scaled_expr.evaluate_tree()?, &scaled_expr)?,
        })
    }

    /// Parses from after the opening parenthesis through the closing one.
    fn parse_call_arguments(&mut self, function: &'static Function) -> Result<Expr> {
        let is_list = function.is_variadic() && self.cursor.consume_token("[");
        let mut arguments = vec![self.parse_expression(Precedence::Conversion)?];
        while self.cursor.consume_token(",") {
            arguments.push(self.parse_expression(Precedence::Conversion)?);
        }
        if is_list {
            self.expect_token("]")?;
        }
        self.expect_token(")")?;
        if !function.arity.contains(&arguments.len()) {
            return Err(CalculatorError::WrongArgumentCount {
                name: function.name.into(),
                min_count: *function.arity.start(),
                max_count: *function.arity.end(),
                actual_count: arguments.len(),
            });
        }
        Ok(Expr::Call(function, arguments))
    }

    fn parse_postfix(&mut self, operand: Expr) -> Result<Expr> {
        Ok(if self.cursor.consume_token("!") {
            operand.with_unary(UnaryOperator::Factorial)
        } else if self.cursor.consume_token("percent") {
            operand.with_unary(UnaryOperator::Percent)
        } else if self.cursor.peek_text(0) == "%" && self.is_percent_sign()? {
            self.cursor.skip_tokens(1);
            operand.with_unary(UnaryOperator::Percent)
        } else if self.cursor.consume_token("squared") {
            operand.with_binary(BinaryOperator::Power, Expr::Literal(Number::from_exact(2)))
        } else if self.cursor.consume_token("cubed") {
            operand.with_binary(BinaryOperator::Power, Expr::Literal(Number::from_exact(3)))
        } else {
            operand
        })
    }

    /// Whether the current `%` token means percent rather than modulo. The next token decides, or the spacing if that
    /// token is a sign.
    fn is_percent_sign(&self) -> Result<bool> {
        let cursor = &self.cursor;
        let has_space_before = cursor.has_leading_space(0);
        if cursor.is_operand_start(1) {
            // `17 % 5` and `17%5` are modulo, but `15% 200` may be a percentage without its `of`.
            let is_ambiguous = !has_space_before && cursor.has_leading_space(1);
            return if is_ambiguous { Err(CalculatorError::AmbiguousPercentSign) } else { Ok(false) };
        }
        if !matches!(cursor.peek_text(1), "+" | "-") {
            return Ok(true);
        }
        let has_space_after_sign = cursor.has_leading_space(2);
        if !has_space_before && (has_space_after_sign || cursor.peek_text(3) == "%") {
            // `15% - 5` or `100%-15%`
            Ok(true)
        } else if has_space_before && !has_space_after_sign {
            // `7 % -3`
            Ok(false)
        } else {
            Err(CalculatorError::AmbiguousPercentSign)
        }
    }

    fn parse_scale_and_unit(&mut self, mut amount: Expr) -> Result<Expr> {
        while let Some(scale) = SCALES.iter().find(|scale| self.cursor.consume_token(scale.word)) {
            amount = amount.with_unary(UnaryOperator::Scale(scale.exponent));
        }
        Ok(match unit_phrase::parse_unit_after_amount(&mut self.cursor)? {
            Some(unit) => amount.with_unary(UnaryOperator::WithUnit(unit)),
            None => amount,
        })
    }
}

/// `left` is the left operand, which determines whether `of` is an operator.
fn find_infix_operator(token: &str, left: &Expr) -> Option<InfixOperator> {
    let (operator, precedence) = match token {
        "+" | "plus" => (BinaryOperator::Add, Precedence::Sum),
        "-" | "minus" => (BinaryOperator::Subtract, Precedence::Sum),
        "*" | "x" | "times" => (BinaryOperator::Multiply, Precedence::Product),
        "/" | "per" | "divided" => (BinaryOperator::Divide, Precedence::Product),
        "//" => (BinaryOperator::FloorDivide, Precedence::Product),
        "%" | "mod" => (BinaryOperator::Modulo, Precedence::Product),
        "of" if is_percentage(left) => (BinaryOperator::Multiply, Precedence::Unit),
        "of" if is_proportion(left) => (BinaryOperator::Multiply, Precedence::Product),
        _ => return None,
    };
    let right_precedence = if precedence == Precedence::Sum { Precedence::Product } else { Precedence::Unit };
    Some(InfixOperator { operator, precedence, right_precedence })
}
