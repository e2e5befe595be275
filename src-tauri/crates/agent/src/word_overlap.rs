//! The content words of a text, for measuring how much two short texts have in common.

use std::collections::HashSet;

use footnote_text::{is_stop_word, split_words, stem_word};

pub fn collect_stems(text: &str) -> HashSet<String> {
    split_words(text).filter(|word| !is_stop_word(word)).map(|word| stem_word(word).to_string()).collect()
}
