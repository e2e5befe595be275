//! The stemmer: Snowball, with a per-thread cache.

use std::{cell::RefCell, rc::Rc};

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

use crate::normalize::normalize_word;

/// Stems are truncated to this length, which removes the suffixes of languages other than English and Russian.
pub const MAX_ASCII_STEM_CHARS: usize = 7;
/// Languages in other alphabets are more heavily inflected.
const MAX_NON_ASCII_STEM_CHARS: usize = 5;
/// The cache is cleared when it reaches this size.
const MAX_CACHE_ENTRIES: usize = 20_000;
/// Longer input is an identifier or encoded data. It is truncated to bound the stemming time and the cache key size.
const MAX_WORD_BYTES: usize = 64;

thread_local! {
    static STEM_CACHE: RefCell<FxHashMap<Box<str>, Rc<str>>> = RefCell::default();
}

/// Returns the stem of `word` in normalized form. `word` is passed as written, with its case and diacritics.
///
/// The algorithm depends on the word's script and not on the detected language, because detection is unreliable on
/// short texts and a word must have the same stem in a query, a claim and a source.
pub fn stem_word(word: &str) -> Rc<str> {
    let word = &word[..word.floor_char_boundary(MAX_WORD_BYTES)];
    STEM_CACHE.with_borrow_mut(|cache| {
        if let Some(stem) = cache.get(word) {
            return Rc::clone(stem);
        }
        if cache.len() >= MAX_CACHE_ENTRIES {
            cache.clear();
        }
        let stem = compute_stem(word);
        cache.insert(word.into(), Rc::clone(&stem));
        stem
    })
}

/// Like [`stem_word`], but uncached and not truncated, so it distinguishes "hydrocodone" from "hydrocortisone".
pub fn compute_full_stem(word: &str) -> String {
    let is_cyrillic = word.starts_with(|character| matches!(character, '\u{400}'..='\u{4ff}'));
    if is_cyrillic {
        // Normalization comes last because it turns "й", which many Russian suffixes contain, into "и".
        normalize_word(&Stemmer::create(Algorithm::Russian).stem(&word.to_lowercase())).into_owned()
    } else {
        // The English algorithm recognizes a possessive only with an ASCII apostrophe.
        Stemmer::create(Algorithm::English).stem(&normalize_word(word).replace('’', "'")).into_owned()
    }
}

fn compute_stem(word: &str) -> Rc<str> {
    let stem = compute_full_stem(word);
    let max_chars = if stem.is_ascii() { MAX_ASCII_STEM_CHARS } else { MAX_NON_ASCII_STEM_CHARS };
    let end_offset = stem.char_indices().nth(max_chars).map_or(stem.len(), |(offset, _)| offset);
    stem[..end_offset].into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn maps_inflected_forms_to_one_stem() {
        let word_families: [&[&str]; 6] = [
            &["stop", "stops", "Stopped", "stopping"],
            &["ferry", "ferries", "ferry's", "Ferry’s"],
            &["automate", "automated", "automation"],
            &["café", "CAFES"],
            &["новый", "новая", "Новые"],
            &["beschäftigt", "beschäftigten", "Beschäftigung"],
        ];
        for words in word_families {
            for word in words {
                assert_eq!(stem_word(word), stem_word(words[0]), "{word}");
            }
        }
    }

    #[test]
    fn distinguishes_unrelated_words() {
        for (left, right) in [("new", "news"), ("plan", "plane"), ("car", "care")] {
            assert_ne!(stem_word(left), stem_word(right));
        }
    }

    #[test]
    fn bounds_cache_size() {
        for index in 0..=MAX_CACHE_ENTRIES {
            stem_word(&index.to_string());
        }
        assert!(STEM_CACHE.with_borrow(|cache| cache.len()) <= MAX_CACHE_ENTRIES);
        assert_eq!(&*stem_word("sailing"), "sail");
    }
}
