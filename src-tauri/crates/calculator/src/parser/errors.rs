//! Selects the most specific error for an unexpected token. Each function examines the cursor's current token.

use super::cursor::TokenCursor;
use crate::{
    error::CalculatorError,
    functions::{find_function, list_function_names},
    units::Unit,
};

const CURRENCY_WORDS: &str = "usd eur gbp jpy cny inr chf cad aud btc dollar dollars euro euros yen yuan rupees cents";

pub fn diagnose_missing_operand(cursor: &TokenCursor) -> CalculatorError {
    match cursor.peek_text(0) {
        "" => CalculatorError::MissingOperand,
        "[" => CalculatorError::MisplacedList,
        name if find_function(name).is_some() => CalculatorError::FunctionWithoutBrackets { name: name.into() },
        name if Unit::from_word(name).is_some() => CalculatorError::UnitWithoutAmount { name: name.into() },
        _ => diagnose_unknown_token(cursor),
    }
}

/// For a token after a complete operand, where an operator, a closing bracket or the end was expected.
pub fn diagnose_missing_operator(cursor: &TokenCursor) -> CalculatorError {
    match cursor.peek_text(0) {
        "" | ")" | "]" => CalculatorError::UnbalancedBrackets,
        "," => CalculatorError::AmbiguousComma,
        "of" => CalculatorError::MisplacedOf,
        token if cursor.is_operand_start(0) => CalculatorError::MissingOperator { token: token.into() },
        _ => diagnose_unknown_token(cursor),
    }
}

pub fn diagnose_missing_unit(cursor: &TokenCursor) -> CalculatorError {
    if cursor.peek_text(0).starts_with(char::is_alphabetic) {
        diagnose_unknown_token(cursor)
    } else {
        CalculatorError::MissingTargetUnit
    }
}

fn diagnose_unknown_token(cursor: &TokenCursor) -> CalculatorError {
    let token = cursor.peek_text(0).to_owned();
    let is_identifier = token.starts_with(|character: char| character.is_alphabetic() || character == '_');
    match token.to_lowercase().as_str() {
        word if CURRENCY_WORDS.split(' ').any(|currency| currency == word) => CalculatorError::CurrencyConversion,
        "ton" | "tons" => CalculatorError::AmbiguousTon,
        "cal" | "calorie" | "calories" => CalculatorError::AmbiguousCalorie,
        "kb" | "mb" | "gb" | "tb" => CalculatorError::AmbiguousDataUnit { token },
        _ if is_identifier && cursor.peek_text(1) == "(" => {
            CalculatorError::UnknownFunction { name: token, function_names: list_function_names() }
        }
        _ => CalculatorError::UnknownToken { token },
    }
}
