//! Case and diacritic folding, and the character classes that the tokenizer and the n-gram scanner share.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// Whether `character` is kana, a CJK ideograph or a Hangul syllable. One such character carries about as much
/// information as a short word.
#[inline]
pub fn is_cjk(character: char) -> bool {
    matches!(
        character,
        '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}'
    )
}

/// Whether `character` is a mark that writers often omit: a Latin accent, a Hebrew or Arabic vowel point, a tatweel or
/// a soft hyphen. Thai and Devanagari marks are mandatory vowels, so they are not included.
#[inline]
pub fn is_optional_mark(character: char) -> bool {
    matches!(character, '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5c7}' | '\u{640}' | '\u{64b}'..='\u{65f}' | '\u{ad}')
}

/// Returns `word` in lowercase, in compatibility decomposition and without optional diacritics.
pub fn normalize_word(word: &str) -> Cow<'_, str> {
    if word.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        word.into()
    } else if word.is_ascii() {
        word.to_ascii_lowercase().into()
    } else {
        word.nfkd().filter(|character| !is_optional_mark(*character)).flat_map(char::to_lowercase).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folds_case_accents_and_ligatures() {
        for (word, expected) in [("FERRY", "ferry"), ("Färje", "farje"), ("ﬁnal", "final"), ("МАЯК", "маяк")]
        {
            assert_eq!(normalize_word(word), expected);
        }
    }

    #[test]
    fn preserves_devanagari_vowel_signs() {
        assert_eq!(normalize_word("किताब"), "किताब");
    }
}
