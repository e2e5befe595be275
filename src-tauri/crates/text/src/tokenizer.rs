//! The tokenizer: splits text into runs of letters, numbers and single symbols.

use std::borrow::Cow;

use footnote_domain::Span;
use unicode_normalization::char::is_combining_mark;

use crate::{
    lexicon::{WordClass, classify_word},
    normalize::{is_cjk, normalize_word},
    units::Unit,
};

/// The zero of each supported digit block: ASCII, fullwidth, Arabic-Indic, Persian and Devanagari.
const ZERO_DIGITS: [char; 5] = ['0', '０', '٠', '۰', '०'];
const CLAUSE_PUNCTUATION: &[&str] = &[",", ";", ":", "(", ")", "—", "|", "，", "；", "、"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TokenKind {
    Letters,
    /// Includes the decimal and group separators inside the number.
    Digits,
    /// One character of a script that is written without spaces, or one Hangul syllable.
    UnspacedChar,
    /// Any other single character except whitespace.
    Symbol,
}

#[derive(Debug)]
pub struct Token<'a> {
    pub span: Span,
    pub kind: TokenKind,
    /// The text in lowercase, without diacritics and with ASCII digits. A contraction such as "doesn't" becomes "not".
    pub normalized: Cow<'a, str>,
    pub is_capitalized: bool,
    pub class: WordClass,
}

impl Token<'_> {
    pub fn is_any_of(&self, normalized_words: &[&str]) -> bool {
        normalized_words.contains(&&*self.normalized)
    }

    /// Whether `next` starts where this token ends, with no whitespace between them.
    pub fn is_adjacent_to(&self, next: &Token) -> bool {
        self.span.end == next.span.start
    }

    pub fn is_clause_boundary(&self) -> bool {
        self.class == WordClass::Conjunction || self.is_any_of(CLAUSE_PUNCTUATION)
    }

    /// Whether this is a capitalized month name, which excludes the verbs "may" and "march".
    pub fn is_month(&self) -> bool {
        self.is_capitalized && matches!(self.class, WordClass::Month(_))
    }

    pub(crate) fn get_currency(&self) -> Option<Unit> {
        match self.class {
            WordClass::Unit(currency @ Unit::Currency(_)) => Some(currency),
            _ => None,
        }
    }
}

/// Splits `text` into tokens that cover everything except the whitespace between them.
pub fn tokenize(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::with_capacity(text.len() / 4);
    let mut offset = 0;
    while let Some(first_char) = text[offset..].chars().next() {
        if first_char.is_whitespace() {
            offset += first_char.len_utf8();
            continue;
        }
        let remaining_text = &text[offset..];
        let (kind, mut length) = if is_letter(first_char) {
            (TokenKind::Letters, measure_prefix(remaining_text, is_letter))
        } else if is_digit(first_char) || is_leading_decimal_point(text, offset) {
            let allows_grouping = !is_day_or_quarter(tokens.last(), text, offset);
            (TokenKind::Digits, measure_number(remaining_text, allows_grouping))
        } else if is_unspaced(first_char) {
            (TokenKind::UnspacedChar, first_char.len_utf8())
        } else {
            (TokenKind::Symbol, first_char.len_utf8())
        };

        let mut normalized = normalize_token(&remaining_text[..length], kind);
        if let Some(suffix) = ["'t", "’t"].into_iter().find(|suffix| remaining_text[length..].starts_with(suffix))
            && normalized.ends_with('n')
        {
            normalized = "not".into();
            length += suffix.len();
        }
        let class = classify_word(&normalized);
        let is_capitalized = first_char.is_uppercase();
        tokens.push(Token { span: offset..offset + length, kind, normalized, is_capitalized, class });
        offset += length;
    }
    tokens
}

fn normalize_token(text: &str, kind: TokenKind) -> Cow<'_, str> {
    match kind {
        TokenKind::Letters => normalize_word(text),
        TokenKind::Digits if !text.is_ascii() => text
            .chars()
            .map(|character| match character {
                '·' | '٫' | '．' => '.',
                '٬' => ',',
                _ => to_ascii_digit(character).unwrap_or(character),
            })
            .collect(),
        TokenKind::Digits | TokenKind::UnspacedChar | TokenKind::Symbol => text.into(),
    }
}

fn is_unspaced(character: char) -> bool {
    let is_thai_or_lao = matches!(character, '\u{e00}'..='\u{eff}');
    is_thai_or_lao || is_cjk(character)
}

fn is_letter(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphabetic();
    }
    (character.is_alphabetic() || is_combining_mark(character)) && !is_unspaced(character)
}

fn is_digit(character: char) -> bool {
    to_ascii_digit(character).is_some()
}

fn to_ascii_digit(character: char) -> Option<char> {
    ZERO_DIGITS.into_iter().find_map(|zero| char::from_digit((character as u32).wrapping_sub(zero as u32), 10))
}

/// Returns the byte length of the longest prefix of `text` whose characters all satisfy `predicate`.
fn measure_prefix(text: &str, predicate: impl Fn(char) -> bool) -> usize {
    text.find(|character| !predicate(character)).unwrap_or(text.len())
}

/// Returns the byte length of the number that `text` starts with. If `allows_grouping` is false, a space or an
/// apostrophe ends the number even when three digits follow it.
fn measure_number(text: &str, allows_grouping: bool) -> usize {
    let mut length = measure_prefix(text, is_digit);
    let mut can_add_group = allows_grouping && length <= 3;
    while let Some(separator) = text[length..].chars().next() {
        let group_length = measure_prefix(&text[length + separator.len_utf8()..], is_digit);
        match separator {
            '.' | ',' | '·' | '٫' | '٬' | '．' if group_length > 0 => can_add_group = false,
            ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’' if can_add_group && group_length == 3 => {}
            _ => break,
        }
        length += separator.len_utf8() + group_length;
    }
    length
}

/// Whether the digits at `offset` are a day, a quarter or a fiscal period that a space separates from the next number. This
/// is true for "May 5 200" and "Q3 150", and false for "May 15 000".
fn is_day_or_quarter(previous_token: Option<&Token>, text: &str, offset: usize) -> bool {
    let max_value = match previous_token {
        Some(token) if token.is_month() => 31,
        Some(token) if token.is_any_of(&["fy"]) => 99,
        Some(token) if token.is_capitalized && token.is_any_of(&["q", "h"]) && token.span.end == offset => 4,
        _ => return false,
    };
    let Some((digits, following_text)) = text[offset..].split_once(' ') else { return false };
    digits.parse::<u8>().is_ok_and(|value| value <= max_value) && !following_text.starts_with('0')
}

/// Whether a number without an integer part starts at `offset`, as in "a fee of .5%" and "p < .05".
fn is_leading_decimal_point(text: &str, offset: usize) -> bool {
    let Some(fraction) = text[offset..].strip_prefix('.') else { return false };
    let previous_char = text[..offset].chars().next_back();
    fraction.starts_with(|character: char| character.is_ascii_digit())
        && previous_char.is_none_or(|character| character.is_whitespace() || "(<>=≤≥~-−$€£".contains(character))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn collect_normalized(text: &str) -> Vec<String> {
        tokenize(text).into_iter().map(|token| token.normalized.into_owned()).collect()
    }

    #[test]
    fn assigns_token_kinds() {
        let kinds: Vec<_> = tokenize("Färje $1,204.5万").iter().map(|token| token.kind).collect();
        assert_eq!(kinds, [TokenKind::Letters, TokenKind::Symbol, TokenKind::Digits, TokenKind::UnspacedChar]);
    }

    #[test]
    fn normalizes_contractions_and_non_ascii_digits() {
        assert_eq!(collect_normalized("It doesn’t cost ４２"), ["it", "not", "cost", "42"]);
    }

    #[test]
    fn groups_digits_by_spaces_except_after_day_or_quarter() {
        assert_eq!(collect_normalized("May 15 000"), ["may", "15 000"]);
        assert_eq!(collect_normalized("May 5 200"), ["may", "5", "200"]);
        assert_eq!(collect_normalized("Q3 150"), ["q", "3", "150"]);
    }

    #[test]
    fn distinguishes_leading_decimal_point_from_period() {
        assert_eq!(collect_normalized("p <.05 here.5"), ["p", "<", ".05", "here", ".", "5"]);
    }
}
