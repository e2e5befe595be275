//! A paragraph of a first page, independent of the file format.

/// Prose has at least this many words that start in lowercase.
const MIN_PROSE_WORDS: usize = 18;

pub struct TextBlock {
    /// Keeps the page's line breaks.
    pub text: String,
    /// 0 if unknown.
    pub font_size: f64,
}

impl TextBlock {
    pub fn is_prose(&self) -> bool {
        let is_lowercase_word = |word: &&str| word.starts_with(char::is_lowercase) && !word.contains('@');
        self.text.split_whitespace().filter(is_lowercase_word).count() >= MIN_PROSE_WORDS
    }

    pub fn starts_abstract(&self) -> bool {
        // Some journals space out the letters of the heading.
        let letters: String = self.text.chars().filter(|c| c.is_alphabetic()).take("abstract".len()).collect();
        letters.eq_ignore_ascii_case("abstract")
    }
}
