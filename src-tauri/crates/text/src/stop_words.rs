//! The stop-word list.

/// English words that are too frequent to be search terms, separated by spaces.
pub const STOP_WORDS: &str = "a an and are as at be by can did do does for from had has have how i in is it its many \
    me much my of on or that the this to was were what when where which who why will with you";

/// Whether `word` is a stop word, ignoring case.
pub fn is_stop_word(word: &str) -> bool {
    STOP_WORDS.split(' ').any(|stop_word| stop_word.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_whole_words_ignoring_case() {
        assert!(is_stop_word("The") && is_stop_word("which"));
        assert!(!is_stop_word("theory") && !is_stop_word("not") && !is_stop_word(""));
    }
}
