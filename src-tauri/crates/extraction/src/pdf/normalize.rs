//! Normalizes typeset text: text strings, ligatures, separately drawn accents and end-of-line hyphenation.

use rustc_hash::FxHashSet;
use unicode_normalization::{UnicodeNormalization, char::decompose_compatible};

use super::{
    fonts::UNKNOWN_CHARACTER,
    scripts::{contains_right_to_left, to_logical_order},
};
use crate::emphasis::merge_strikethrough_runs;

const HYPHENS: [char; 2] = ['-', '‐'];
const SOFT_HYPHEN: char = '\u{ad}';
/// A hyphen before one of these words is a suspended hyphen, as in "pre- and post-war".
const SUSPENDED_HYPHEN_CONJUNCTIONS: [&str; 6] = ["and", "or", "und", "oder", "och", "og"];
/// A shorter word is too likely to be a syllable to count as half of a compound.
const MIN_COMPOUND_PART_BYTES: usize = 4;

/// PDFDocEncoding equals Latin-1, except that these characters start at [`PDF_DOC_ENCODING_FIRST_BYTE`].
const PDF_DOC_ENCODING_CHARACTERS: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž €";
const PDF_DOC_ENCODING_FIRST_BYTE: u8 = 0x80;

/// Decodes `bytes` according to their byte order mark, or else as UTF-8, or else as PDFDocEncoding.
pub fn decode_text_string(bytes: &[u8]) -> String {
    if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(bytes) {
        return encoding.decode(bytes).0.into_owned();
    }
    match str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(_) => bytes.iter().copied().map(decode_pdf_doc_byte).collect(),
    }
}

fn decode_pdf_doc_byte(byte: u8) -> char {
    let index = byte.checked_sub(PDF_DOC_ENCODING_FIRST_BYTE);
    index.and_then(|index| PDF_DOC_ENCODING_CHARACTERS.chars().nth(index.into())).unwrap_or(byte.into())
}

/// Returns the combining form of a spacing accent, or `None` if `character` is not one.
pub fn to_combining_accent(character: char) -> Option<char> {
    const SPACING_ACCENTS: &str = "`´ˆ˜¯˘˙¨˚˝ˇ¸˛";
    const COMBINING_ACCENTS: &str =
        "\u{300}\u{301}\u{302}\u{303}\u{304}\u{306}\u{307}\u{308}\u{30a}\u{30b}\u{30c}\u{327}\u{328}";
    let index = SPACING_ACCENTS.chars().position(|accent| accent == character)?;
    COMBINING_ACCENTS.chars().nth(index)
}

/// Converts `visual_text`, which is in left-to-right drawing order, to NFC text in logical order.
pub fn normalize_text(visual_text: &str, is_page_right_to_left: bool) -> String {
    if visual_text.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic()) {
        return visual_text.into();
    }
    let mut text = String::new();
    let logical_text =
        contains_right_to_left(visual_text).then(|| to_logical_order(visual_text, is_page_right_to_left));
    for character in logical_text.as_deref().unwrap_or(visual_text).chars() {
        match character {
            // Ligatures, Arabic presentation forms, and the Kangxi radicals to which some fonts map ideographs.
            '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' | '\u{2f00}'..='\u{2fd5}' => {
                decompose_compatible(character, |component| text.push(component));
            }
            // Zero-width characters and noncharacters.
            '\u{feff}' | '\u{200b}' | '\u{fffe}' | '\u{ffff}' => {}
            _ if character.is_control() => {}
            _ => text.push(character),
        }
    }
    trim_unknown_symbols(text.trim()).nfc().collect()
}

/// An unknown glyph in a word or next to a number stays, because dropping a sign or a digit would change the value. On
/// its own it is a bullet or an icon.
fn trim_unknown_symbols(text: &str) -> &str {
    let trimmed_text = text.trim_start_matches([UNKNOWN_CHARACTER, ' ']);
    let is_separate = text[..text.len() - trimmed_text.len()].ends_with(' ');
    if trimmed_text.is_empty() || (is_separate && !trimmed_text.starts_with(char::is_numeric)) {
        trimmed_text
    } else {
        text
    }
}

/// Joins wrapped lines. It uses the document's own vocabulary to distinguish the hyphen of a compound from one that
/// hyphenation inserted.
#[derive(Default)]
pub struct Dehyphenator {
    /// In lowercase.
    vocabulary: FxHashSet<String>,
}

impl Dehyphenator {
    /// Adds the words of `wrapped_text`, which has the page's line breaks, except both halves of a hyphenated word.
    pub fn add_words(&mut self, wrapped_text: &str) {
        let mut is_after_hyphen = false;
        for word in wrapped_text.split_whitespace() {
            let has_trailing_hyphen = word.ends_with(HYPHENS) || word.ends_with(SOFT_HYPHEN);
            if !has_trailing_hyphen && !is_after_hyphen {
                self.vocabulary.insert(word.trim_matches(is_word_boundary).to_lowercase());
            }
            is_after_hyphen = has_trailing_hyphen;
        }
    }

    pub fn join_lines(&self, wrapped_text: &str) -> String {
        let mut text = String::with_capacity(wrapped_text.len());
        for line in wrapped_text.lines() {
            self.prepare_line_join(&mut text, line);
            text.push_str(line);
        }
        // Some producers encode every visible hyphen as a soft hyphen.
        merge_strikethrough_runs(&text.replace(SOFT_HYPHEN, "-"))
    }

    /// Removes a trailing hyphen from `text` or appends a space, if either is needed before `next_line`.
    fn prepare_line_join(&self, text: &mut String, next_line: &str) {
        if let Some(stem) = text.strip_suffix(HYPHENS).filter(|stem| stem.ends_with(char::is_alphanumeric)) {
            let next_word = next_line.split(' ').next().unwrap_or_default();
            if SUSPENDED_HYPHEN_CONJUNCTIONS.contains(&next_word) {
                text.push(' ');
            } else if self.is_split_word(stem, next_line) {
                text.pop();
            }
        } else if text.ends_with(SOFT_HYPHEN) {
            text.pop();
        } else {
            let is_unspaced = text.ends_with(is_unspaced_script) && next_line.starts_with(is_unspaced_script);
            if !text.is_empty() && !is_unspaced {
                text.push(' ');
            }
        }
    }

    /// Whether the letters on both sides of a hyphen form one word that is spelled without it.
    fn is_split_word(&self, text_before: &str, text_after: &str) -> bool {
        let prefix = text_before.rsplit(is_word_boundary).next().unwrap_or_default().to_lowercase();
        let suffix = text_after.split(is_word_boundary).next().unwrap_or_default().to_lowercase();
        if prefix.is_empty() || suffix.is_empty() {
            return false;
        }
        if self.vocabulary.contains(&format!("{prefix}{suffix}")) {
            return true;
        }
        let is_word = |part: &str| part.len() >= MIN_COMPOUND_PART_BYTES && self.vocabulary.contains(part);
        let is_compound =
            self.vocabulary.contains(&format!("{prefix}-{suffix}")) || (is_word(&prefix) && is_word(&suffix));
        text_after.starts_with(char::is_lowercase) && !is_compound
    }
}

fn is_word_boundary(character: char) -> bool {
    !character.is_alphabetic()
}

/// Thai, Chinese and Japanese have no spaces between words.
fn is_unspaced_script(character: char) -> bool {
    matches!(character, '\u{e00}'..='\u{e7f}' | '\u{3000}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}')
}
