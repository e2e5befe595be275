//! Groups tokens into whole words, for searching, highlighting and comparing text.

use footnote_domain::Span;

use crate::tokenizer::{Token, TokenKind, tokenize};

/// Symbols that are part of a word when they are between two letters: apostrophes and the soft hyphen.
const WORD_INTERNAL_SYMBOLS: &[&str] = &["'", "’", "\u{ad}"];

/// Returns the words of `text` as written, without whitespace and punctuation. See [`find_word_spans`].
pub fn split_words(text: &str) -> impl Iterator<Item = &str> {
    find_word_spans(text).into_iter().map(|span| &text[span])
}

/// Returns the span of each word of `text`. "ferry's", "H2O" and "1,204.5" are one word each, and so is every Chinese
/// character. No word contains whitespace.
pub fn find_word_spans(text: &str) -> Vec<Span> {
    let tokens = tokenize(text);
    let mut spans: Vec<Span> = Vec::with_capacity(tokens.len());
    for (index, token) in tokens.iter().enumerate() {
        if token.kind == TokenKind::Symbol {
            continue;
        }
        // The digit groups of "15 000" are one token but separate words.
        let mut start_offset = token.span.start;
        for (group_index, group) in text[token.span.clone()].split_inclusive(char::is_whitespace).enumerate() {
            let end_offset = start_offset + group.trim_end().len();
            match spans.last_mut() {
                Some(span) if group_index == 0 && is_word_continuation(&tokens[..index], token) => {
                    span.end = end_offset
                }
                _ => spans.push(start_offset..end_offset),
            }
            start_offset += group.len();
        }
    }
    spans
}

/// Whether `token` belongs to the word that `preceding_tokens` end with.
fn is_word_continuation(preceding_tokens: &[Token], token: &Token) -> bool {
    match preceding_tokens {
        [.., letters, symbol] if symbol.is_any_of(WORD_INTERNAL_SYMBOLS) => {
            letters.kind == TokenKind::Letters
                && token.kind == TokenKind::Letters
                && letters.is_adjacent_to(symbol)
                && symbol.is_adjacent_to(token)
        }
        [.., previous] if previous.is_adjacent_to(token) => match (previous.kind, token.kind) {
            (TokenKind::Letters | TokenKind::Digits, TokenKind::Letters | TokenKind::Digits) => true,
            (TokenKind::UnspacedChar, TokenKind::UnspacedChar) => {
                is_hangul_or_katakana(previous) && is_hangul_or_katakana(token)
            }
            _ => false,
        },
        _ => false,
    }
}

/// A run of these is one word: Korean is written with spaces, and a katakana run is a loanword.
fn is_hangul_or_katakana(token: &Token) -> bool {
    token
        .normalized
        .starts_with(|character| matches!(character, '\u{ac00}'..='\u{d7af}' | '\u{30a1}'..='\u{30fa}' | '\u{30fc}'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joins_adjacent_tokens_and_drops_punctuation() {
        let words: Vec<_> = split_words("The ferry’s H2O-tank doesn't hold 1,204.5 or 15 000 'litres'.").collect();
        assert_eq!(words, ["The", "ferry’s", "H2O", "tank", "doesn't", "hold", "1,204.5", "or", "15", "000", "litres"]);
    }

    #[test]
    fn splits_ideographs_but_not_hangul_or_katakana() {
        let words: Vec<_> = split_words("渡轮 서울 시청 フェリーの").collect();
        assert_eq!(words, ["渡", "轮", "서울", "시청", "フェリー", "の"]);
    }
}
