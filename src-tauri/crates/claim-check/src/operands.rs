//! Finds the numbers in a calculator expression or in Python code, where punctuation is syntax and not part of a
//! decimal, a date or a range.

use std::sync::LazyLock;

use footnote_domain::Span;
use footnote_text::{NumericValue, TextLocale, parse_numbers};
use regex::{Captures, Regex};

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Calculator,
    Python,
}

#[derive(Default)]
pub struct Operands {
    pub inputs: Vec<NumericValue>,
    /// The arguments that give the number of digits to round to.
    pub digit_counts: Vec<NumericValue>,
}

/// An open bracket.
struct Bracket<'a> {
    /// The identifier before the bracket, or an empty string.
    function_name: &'a str,
    is_subscript: bool,
    /// Whether the current argument is the second one of a call, where a method's receiver can count as the first.
    has_previous_argument: bool,
    argument_start: usize,
}

/// The spans of the result refer to `expression`. In Python, years and indexes are not inputs.
pub fn parse_operands(expression: &str, syntax: Syntax) -> Operands {
    let (mut masked_text, code) = match syntax {
        Syntax::Calculator => (expression.to_owned(), expression.to_owned()),
        Syntax::Python => (blank_python_text(expression, false), blank_python_text(expression, true)),
    };
    let (separator_offsets, digit_count_spans) = scan_code(&code, syntax);
    for offset in separator_offsets {
        // The prose parser never joins numbers across a semicolon.
        masked_text.replace_range(offset..=offset, ";");
    }
    let mut operands = Operands::default();
    for mut number in parse_numbers(&masked_text, TextLocale::ENGLISH) {
        // The `+` of `446+95` and the `>` of a comparison are operators.
        number.qualifier = None;
        let span_index = digit_count_spans.partition_point(|span| span.end <= number.span.start);
        if digit_count_spans.get(span_index).is_some_and(|span| span.contains(&number.span.start)) {
            operands.digit_counts.push(number);
        } else if syntax == Syntax::Calculator || number.is_amount() {
            operands.inputs.push(number);
        }
    }
    operands
}

/// Replaces the comments of `code` with spaces, and its strings too if `blanks_strings`, except for their `{}` fields.
/// Byte offsets are preserved.
fn blank_python_text(code: &str, blanks_strings: bool) -> String {
    static COMMENT_OR_STRING_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"#.*|(?s:""".*?"""|'''.*?''')|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"#).unwrap()
    });
    static FIELD_OR_TEXT_PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\{[^{}]*\})|[^{]+|\{").unwrap());
    let blank_text = |part: &Captures| if part.get(1).is_some() { part[0].into() } else { " ".repeat(part[0].len()) };
    let blank_token = |token: &Captures| match &token[0] {
        comment if comment.starts_with('#') => " ".repeat(comment.len()),
        string if blanks_strings => FIELD_OR_TEXT_PATTERN.replace_all(string, blank_text).into(),
        string => string.into(),
    };
    COMMENT_OR_STRING_PATTERN.replace_all(code, blank_token).into()
}

/// Returns the offsets of the ASCII characters that separate two numbers in `code` but would not in prose, and the spans
/// of the digit-count arguments. Both are in ascending order.
fn scan_code(code: &str, syntax: Syntax) -> (Vec<usize>, Vec<Span>) {
    static DIGIT_COUNT_PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^\s*(?:\w+\s*=\s*)?-?[0-9]{1,2}\s*$").unwrap());
    let is_python = syntax == Syntax::Python;
    let (mut separator_offsets, mut digit_count_spans) = (Vec::new(), Vec::new());
    let mut brackets: Vec<Bracket> = Vec::new();
    for (offset, character) in code.char_indices() {
        let is_in_subscript = brackets.last().is_some_and(|bracket| bracket.is_subscript);
        match character {
            '(' | '[' | '{' => {
                let prefix = code[..offset].trim_end_matches(' ');
                let receiver = prefix.trim_end_matches(|previous: char| previous.is_alphanumeric() || previous == '_');
                let follows_value = prefix.len() == offset && (receiver != prefix || prefix.ends_with([')', ']']));
                let is_subscript = is_python && character == '[' && follows_value;
                if character == '[' && !is_subscript {
                    separator_offsets.push(offset);
                }
                brackets.push(Bracket {
                    function_name: &prefix[receiver.len()..],
                    is_subscript,
                    has_previous_argument: is_python && receiver.ends_with('.'),
                    argument_start: offset + 1,
                });
            }
            ')' | ']' | '}' => {
                if let Some(bracket) = brackets.pop()
                    && bracket.function_name.eq_ignore_ascii_case("round")
                    && bracket.has_previous_argument
                    && DIGIT_COUNT_PATTERN.is_match(&code[bracket.argument_start..offset])
                {
                    digit_count_spans.push(bracket.argument_start..offset);
                }
            }
            ',' if !is_in_subscript && (is_python || !is_group_separator(code, offset, brackets.last())) => {
                separator_offsets.push(offset);
                if let Some(bracket) = brackets.last_mut() {
                    bracket.has_previous_argument = true;
                    bracket.argument_start = offset + 1;
                }
            }
            '/' | '-' if is_python && !is_in_subscript => separator_offsets.push(offset),
            _ => {}
        }
    }
    (separator_offsets, digit_count_spans)
}

/// Whether the calculator reads the comma at `offset` as a thousands separator: it does before exactly three digits,
/// except in a function of two arguments. It rejects the other ambiguous cases, such as `max(1,234)`.
fn is_group_separator(expression: &str, offset: usize, bracket: Option<&Bracket>) -> bool {
    let prefix = &expression[..offset];
    let text_before_digits = prefix.trim_end_matches(|character: char| character.is_ascii_digit());
    let has_two_arguments = bracket
        .is_some_and(|bracket| ["pow", "root"].iter().any(|name| bracket.function_name.eq_ignore_ascii_case(name)));
    let leading_digits = &prefix[text_before_digits.len()..];
    (1..=3).contains(&leading_digits.len())
        && !text_before_digits.ends_with('.')
        && (!leading_digits.starts_with('0') || text_before_digits.ends_with(','))
        && expression[offset + 1..].bytes().take_while(u8::is_ascii_digit).count() == 3
        && !has_two_arguments
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each of `cases` is an expression, its expected inputs and its expected digit counts.
    fn assert_operands(syntax: Syntax, cases: &[(&str, &[f64], &[f64])]) {
        let collect_values = |numbers: &[NumericValue]| numbers.iter().map(NumericValue::get_value).collect::<Vec<_>>();
        for (expression, expected_inputs, expected_digit_counts) in cases {
            let Operands { inputs, digit_counts } = parse_operands(expression, syntax);
            assert_eq!(collect_values(&inputs), *expected_inputs, "{expression}");
            assert_eq!(collect_values(&digit_counts), *expected_digit_counts, "{expression}");
        }
    }

    #[test]
    fn parses_commas_like_calculator() {
        assert_operands(
            Syntax::Calculator,
            &[
                ("round(446/95,1)", &[446.0, 95.0], &[1.0]),
                ("ROUND(sqrt(1,234.5), -5)", &[1234.5], &[5.0]),
                ("round(46)", &[46.0], &[]),
                ("1,234.5 * (2,000,000 + 8)", &[1234.5, 2e6, 8.0], &[]),
                ("pow(2,100)", &[2.0, 100.0], &[]),
                ("max(1.5,250,17,9)", &[1.5, 250.0, 17.0, 9.0], &[]),
                ("sum(1200,350) + min(0,125)", &[1200.0, 350.0, 0.0, 125.0], &[]),
            ],
        );
    }

    #[test]
    fn parses_python_punctuation_as_syntax() {
        assert_operands(
            Syntax::Python,
            &[
                ("seats = [120,150,175]", &[120.0, 150.0, 175.0], &[]),
                ("print(round(446/95,5), 500-120)", &[446.0, 95.0, 500.0, 120.0], &[5.0]),
                ("rows[5].round(6) + round(x, ndigits=8) + grid[0,5]", &[], &[6.0, 8.0]),
                ("parse(\"1,234.5\", '2025-01-03') # größer: 9,5", &[1234.5], &[]),
                ("print(f'é {round(x/95,5)} #')", &[95.0], &[5.0]),
            ],
        );
    }

    #[test]
    fn returns_valid_spans_for_arbitrary_text() {
        let fragments = ["round(", ")", "[", "]", "{", "}", ",", "1", "234", ".", "'", "\"", "#", "\n", "é", "-", " "];
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let text: String = (0..16).map(|_| rng.choice(fragments).unwrap()).collect();
            for syntax in [Syntax::Calculator, Syntax::Python] {
                let Operands { inputs, digit_counts } = parse_operands(&text, syntax);
                assert!(inputs.iter().chain(&digit_counts).all(|number| text.get(number.span.clone()).is_some()));
            }
        }
    }
}
