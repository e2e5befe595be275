//! Splits an expression into number, word and symbol tokens, after normalizing alternative notations.

use dashu::{integer::UBig, rational::RBig};

use crate::{
    error::{CalculatorError, Result},
    functions::find_function,
    number::{Number, compute_power_of_ten},
};

/// Alternative notations with their canonical forms.
const NOTATION_REPLACEMENTS: &[(&str, &str)] = &[
    ("math.", " "),
    ("**", "^"),
    ("×", "*"),
    ("·", "*"),
    ("÷", "/"),
    ("−", "-"),
    ("–", "-"),
    ("π", " pi "),
    ("℃", "°C"),
    ("℉", "°F"),
];
const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻";
/// In the order of `SUPERSCRIPTS`.
const SUPERSCRIPT_EQUIVALENTS: &str = "0123456789-";
const CURRENCY_SIGNS: &str = "$€£¥₹";

#[derive(Debug)]
pub struct Token {
    pub text: String,
    /// The value of a number token.
    pub number: Option<Number>,
    pub has_leading_space: bool,
    pub has_currency_sign: bool,
}

/// The meaning of a comma between digits, within the innermost brackets.
#[derive(Clone, Copy, PartialEq)]
enum CommaRole {
    ThousandsSeparator,
    ArgumentSeparator,
    Ambiguous,
}

pub fn tokenize_expression(expression: &str) -> Result<Vec<Token>> {
    let expression = normalize_notation(expression);
    let mut input = expression.as_str();
    let mut tokens: Vec<Token> = Vec::new();
    // One entry for each open bracket.
    let mut comma_roles = Vec::new();
    let mut currency_sign = None;
    loop {
        let has_leading_space = input.starts_with(char::is_whitespace);
        input = input.trim_start();
        let Some(first_char) = input.chars().next() else { return Ok(tokens) };
        let has_currency_sign = CURRENCY_SIGNS.contains(first_char);
        if has_currency_sign {
            input = input[first_char.len_utf8()..].trim_start();
            if *currency_sign.get_or_insert(first_char) != first_char || !is_number_start(input) {
                return Err(CalculatorError::CurrencyConversion);
            }
        }
        let comma_role = comma_roles.last().copied().unwrap_or(CommaRole::ThousandsSeparator);
        let (length, number) = if is_number_start(input) {
            let length = measure_number(input, comma_role)?;
            (length, Some(parse_number(&input[..length])?))
        } else {
            (measure_word_or_symbol(input, first_char), None)
        };
        if matches!(first_char, '(' | '[') {
            comma_roles.push(infer_comma_role(tokens.last(), comma_role));
        } else if matches!(first_char, ')' | ']') {
            comma_roles.pop();
        }
        tokens.push(Token { text: input[..length].into(), number, has_leading_space, has_currency_sign });
        input = &input[length..];
    }
}

/// Strips a trailing `=` or `?`, applies `NOTATION_REPLACEMENTS`, and rewrites superscripts as `^` exponents.
fn normalize_notation(expression: &str) -> String {
    let mut text =
        expression.trim_end_matches(|character: char| character.is_whitespace() || "=?".contains(character)).to_owned();
    for (notation, canonical_form) in NOTATION_REPLACEMENTS {
        text = text.replace(notation, canonical_form);
    }
    let mut output = String::new();
    let mut is_in_superscript = false;
    for character in text.chars() {
        let equivalent = convert_superscript(character);
        match (is_in_superscript, equivalent) {
            (false, Some(_)) => output.push('^'),
            (true, None) => output.push(' '),
            _ => {}
        }
        output.push(equivalent.unwrap_or(character));
        is_in_superscript = equivalent.is_some();
    }
    output
}

fn convert_superscript(character: char) -> Option<char> {
    let index = SUPERSCRIPTS.chars().position(|superscript| superscript == character)?;
    SUPERSCRIPT_EQUIVALENTS.chars().nth(index)
}

/// The role of commas inside a bracket that follows `previous_token`.
fn infer_comma_role(previous_token: Option<&Token>, outer_role: CommaRole) -> CommaRole {
    match previous_token.and_then(|token| find_function(&token.text)).map(|function| &function.arity) {
        Some(arity) if *arity == (1..=1) => CommaRole::ThousandsSeparator,
        Some(arity) if *arity == (2..=2) => CommaRole::ArgumentSeparator,
        None if outer_role == CommaRole::ThousandsSeparator => outer_role,
        _ => CommaRole::Ambiguous,
    }
}

/// The byte length of the longest prefix of `text` whose characters all satisfy `predicate`.
fn measure_prefix(text: &str, predicate: impl Fn(char) -> bool) -> usize {
    text.find(|character| !predicate(character)).unwrap_or(text.len())
}

fn count_leading_digits(text: &str) -> usize {
    measure_prefix(text, |character| character.is_ascii_digit())
}

fn is_number_start(text: &str) -> bool {
    count_leading_digits(text.trim_prefix('.')) > 0
}

/// The byte length of the word or symbol at the start of `text`, whose first character is `first_char`.
fn measure_word_or_symbol(text: &str, first_char: char) -> usize {
    let first_length = first_char.len_utf8();
    if first_char.is_alphabetic() || "_°".contains(first_char) {
        first_length
            + measure_prefix(&text[first_length..], |character| character.is_alphanumeric() || character == '_')
    } else if text.starts_with("//") {
        2
    } else {
        first_length
    }
}

/// The byte length of the number at the start of `text`.
fn measure_number(text: &str, comma_role: CommaRole) -> Result<usize> {
    let mut end = count_leading_digits(text);
    let can_have_digit_groups =
        (1..=3).contains(&end) && !text.starts_with('0') && comma_role != CommaRole::ArgumentSeparator;
    while can_have_digit_groups && text[end..].strip_prefix(',').is_some_and(|group| count_leading_digits(group) == 3) {
        end += ",000".len();
        if comma_role == CommaRole::Ambiguous {
            return Err(CalculatorError::AmbiguousDigitGroup { text: text[..end].into() });
        }
    }
    end += measure_prefix(&text[end..], |character| character.is_ascii_digit() || "._".contains(character));
    if let Some(exponent) = text[end..].strip_prefix(['e', 'E']) {
        let unsigned_exponent = exponent.trim_prefix(['+', '-']);
        let digit_count = count_leading_digits(unsigned_exponent);
        if digit_count > 0 {
            end = text.len() - unsigned_exponent.len() + digit_count;
        }
    }
    Ok(end)
}

fn parse_number(text: &str) -> Result<Number> {
    let literal = text.replace([',', '_'], "");
    let (mantissa, exponent) = literal.split_once(['e', 'E']).unwrap_or((&literal, "0"));
    let (integer_part, fraction_part) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if integer_part.len() > 1 && integer_part.starts_with('0') {
        return Err(CalculatorError::LeadingZero { text: text.into() });
    }
    let significand: UBig = format!("{integer_part}{fraction_part}")
        .parse()
        .map_err(|_| CalculatorError::InvalidNumber { text: text.into() })?;
    let exponent = exponent.parse::<i16>().map_err(|_| CalculatorError::OutOfRange)?;
    let scale = compute_power_of_ten(isize::from(exponent) - fraction_part.len().cast_signed());
    Number::try_new(RBig::from(significand) * scale, RBig::ZERO, false)
}
