//! Parses unit phrases such as `km/h`, `square feet` and `degrees Celsius`.

use super::cursor::TokenCursor;
use crate::{
    error::{CalculatorError, Result},
    functions::find_function,
    units::Unit,
};

/// `in` before one of these words means inches.
const OPERATOR_WORDS: &[&str] = &["to", "in", "into", "as", "x", "times", "plus", "minus", "per"];

/// Parses the unit after a number, where `in` is either inches or the start of a conversion.
pub fn parse_unit_after_amount(cursor: &mut TokenCursor) -> Result<Option<Unit>> {
    let next_text = cursor.peek_text(1);
    let is_conversion = cursor.peek_text(0) == "in" && can_be_unit(next_text) && !OPERATOR_WORDS.contains(&next_text);
    if is_conversion { Ok(None) } else { parse_unit(cursor) }
}

/// Parses a product of unit factors, followed by any number of divisors.
pub fn parse_unit(cursor: &mut TokenCursor) -> Result<Option<Unit>> {
    let Some(mut unit) = parse_unit_factor(cursor)? else { return Ok(None) };
    while cursor.peek_text(0) != "in"
        && let Some(factor) = parse_unit_factor(cursor)?
    {
        unit = unit.multiply_by(&factor, 1);
    }
    while matches!(cursor.peek_text(0), "/" | "per") {
        cursor.skip_tokens(1);
        let Some(factor) = parse_unit_factor(cursor)? else {
            // The token is a division operator, not part of the unit.
            cursor.rewind_token();
            break;
        };
        unit = unit.multiply_by(&factor, -1);
    }
    unit.into_validated().map(Some)
}

/// Parses one unit name with its optional exponent, such as `square feet` or `s^-2`.
pub fn parse_unit_factor(cursor: &mut TokenCursor) -> Result<Option<Unit>> {
    let (mut exponent, prefix_token_count) = match cursor.peek_text(0) {
        "square" | "sq" => (2, 1),
        "cubic" | "cu" => (3, 1),
        _ => (1, 0),
    };
    let Some((unit, name_token_count)) = peek_unit_name(cursor, prefix_token_count) else { return Ok(None) };
    cursor.skip_tokens(prefix_token_count + name_token_count);
    if cursor.consume_token("squared") {
        exponent *= 2;
    } else if cursor.consume_token("cubed") {
        exponent *= 3;
    } else if cursor.consume_token("^") {
        let sign = if cursor.consume_token("-") { -1 } else { 1 };
        let power: u8 = cursor.peek_text(0).parse().map_err(|_| CalculatorError::InvalidUnitExponent)?;
        cursor.skip_tokens(1);
        exponent *= sign * i32::from(power);
    }
    Ok(Some(Unit::default().multiply_by(&unit, exponent)))
}

/// Returns the unit whose name starts at token `offset`, and the number of tokens in that name.
fn peek_unit_name(cursor: &TokenCursor, offset: usize) -> Option<(Unit, usize)> {
    let word = cursor.peek_text(offset);
    let next_text = cursor.peek_text(offset + 1);
    // `min` is both a unit and a function.
    if !can_be_unit(word) || (next_text == "(" && find_function(word).is_some()) {
        return None;
    }
    let two_word_unit = match word {
        "°" | "deg" | "degree" | "degrees" => Unit::from_word(next_text).filter(Unit::is_temperature),
        _ => Unit::from_word(&format!("{word}_{next_text}")),
    };
    if let Some(unit) = two_word_unit {
        return Some((unit, 2));
    }
    Some((Unit::from_word(if word == "in" { "inch" } else { word })?, 1))
}

fn can_be_unit(token: &str) -> bool {
    token.starts_with(|character: char| character.is_alphabetic() || character == '°')
}
