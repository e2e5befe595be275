//! Character n-grams, which match across inflected forms without word boundaries or language detection.

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

use crate::normalize::{is_cjk, is_optional_mark};

/// Up to four normalized characters of 32 bits each, with the last character in the lowest bits.
pub type Ngram = u128;

const NGRAM_CHARS: usize = 4;
const BITS_PER_CHAR: u32 = 32;
/// Replaces whitespace and punctuation, and pads both ends of each word.
const WORD_BOUNDARY: char = ' ';

/// The last characters of the current word.
struct SlidingWindow {
    packed_chars: Ngram,
    /// Characters since the start of the word, including the leading `WORD_BOUNDARY`.
    char_count: usize,
}

impl SlidingWindow {
    const WORD_START: Self = Self { packed_chars: WORD_BOUNDARY as Ngram, char_count: 1 };

    #[inline]
    fn get_suffix(&self, char_count: u32) -> Ngram {
        self.packed_chars & (Ngram::MAX >> (Ngram::BITS - BITS_PER_CHAR * char_count))
    }

    /// Appends `character` and calls `emit_ngram` with each n-gram that ends in it.
    #[inline]
    fn push_char(&mut self, character: char, emit_ngram: &mut impl FnMut(Ngram)) {
        let is_word_end = character == WORD_BOUNDARY;
        if is_word_end && self.char_count == 1 {
            return;
        }
        self.packed_chars = self.packed_chars << BITS_PER_CHAR | character as Ngram;
        self.char_count += 1;
        if is_cjk(character) {
            emit_ngram(self.get_suffix(1));
            emit_ngram(self.get_suffix(2));
        } else if self.char_count >= NGRAM_CHARS || is_word_end {
            emit_ngram(self.packed_chars);
        }
        if is_word_end {
            *self = Self::WORD_START;
        }
    }
}

/// Calls `emit_ngram` with each n-gram of `text`, ignoring case and diacritics: unigrams and bigrams for CJK
/// characters, and 4-grams otherwise.
pub fn for_each_ngram(text: &str, mut emit_ngram: impl FnMut(Ngram)) {
    let mut window = SlidingWindow::WORD_START;
    let mut push_char = |character| window.push_char(character, &mut emit_ngram);
    for character in text.chars() {
        if character.is_ascii() {
            push_char(if character.is_ascii_alphanumeric() { character.to_ascii_lowercase() } else { WORD_BOUNDARY });
        } else if is_cjk(character) {
            push_char(character);
        } else {
            decompose_compatible(character, |component| {
                if is_optional_mark(component) {
                    return;
                }
                if component.is_alphanumeric() || is_combining_mark(component) {
                    component.to_lowercase().for_each(&mut push_char);
                } else {
                    push_char(WORD_BOUNDARY);
                }
            });
        }
    }
    push_char(WORD_BOUNDARY);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn collect_ngrams(text: &str) -> Vec<String> {
        let mut ngrams = Vec::new();
        for_each_ngram(text, |ngram| {
            let code_points = (0..4).rev().map(|index| (ngram >> (index * BITS_PER_CHAR)) as u32);
            ngrams.push(code_points.filter(|code_point| *code_point != 0).filter_map(char::from_u32).collect());
        });
        ngrams
    }

    #[test]
    fn emits_padded_normalized_4_grams() {
        assert_eq!(collect_ngrams("Café, a"), [" caf", "cafe", "afe ", " a "]);
    }

    #[test]
    fn emits_unigrams_and_bigrams_for_cjk() {
        assert_eq!(collect_ngrams("渡轮"), ["渡", " 渡", "轮", "渡轮", " 渡轮 "]);
    }
}
