//! Restores the logical order of scripts that are not drawn in it: right-to-left scripts, and the reordered vowel signs
//! of Indic scripts.

use std::sync::LazyLock;

use regex::Regex;
use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};
use unicode_normalization::char::{canonical_combining_class, is_combining_mark};

use super::glyph::Glyph;

/// Makes the digits at the left end of a line Arabic numbers, as the letters that logically precede them would.
const ARABIC_LETTER_MARK: char = '\u{61c}';
const LEFT_TO_RIGHT_MARK: char = '\u{200e}';
const BRACKET_PAIRS: [(char, char); 3] = [('(', ')'), ('[', ']'), ('{', '}')];
/// Consecutive glyphs whose baselines differ by less than this are on one line.
const BASELINE_TOLERANCE_EM: f64 = 0.6;

/// The vowel signs that are drawn before their consonant: Devanagari, Bengali, Gurmukhi, Gujarati, Odia, Tamil,
/// Malayalam, Sinhala, Myanmar and Khmer.
const PRE_BASE_VOWELS: &str = "\u{93f}\u{9bf}\u{9c7}\u{9c8}\u{a3f}\u{abf}\u{b47}\u{bc6}\u{bc7}\u{bc8}\u{d46}\u{d47}\
    \u{d48}\u{dd9}\u{ddb}\u{1031}\u{17c1}\u{17c2}\u{17c3}";
const NUKTA_COMBINING_CLASS: u8 = 7;
const VIRAMA_COMBINING_CLASS: u8 = 9;

/// A sign on the left of a number must stay with it. At the right end of a line, the same text is a list marker.
static NEGATIVE_NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new("(^| )([-−][0-9][0-9.,]*%? )").unwrap());

fn is_right_to_left(character: char) -> bool {
    character >= '\u{590}' && matches!(bidi_class(character), BidiClass::R | BidiClass::AL)
}

pub fn contains_right_to_left(text: &str) -> bool {
    text.chars().any(is_right_to_left)
}

/// Whether at least half of the letters in `characters` are right-to-left.
pub fn is_mostly_right_to_left(characters: impl Iterator<Item = char> + Clone) -> bool {
    let right_to_left_count = characters.clone().filter(|character| is_right_to_left(*character)).count();
    right_to_left_count > 0 && 2 * right_to_left_count >= characters.filter(|c| c.is_alphabetic()).count()
}

/// Puts `glyphs` into the order that span building expects: right-to-left lines from left to right, and Indic
/// syllables in logical order.
pub fn reorder_glyphs(glyphs: &mut [Glyph]) {
    if glyphs.iter().any(|glyph| is_right_to_left(glyph.character)) {
        sort_lines_visually(glyphs);
    }
    if has_visual_indic_order(glyphs) {
        reorder_indic_syllables(glyphs);
    }
}

/// Producers draw the words and numbers of a right-to-left line in any order.
fn sort_lines_visually(glyphs: &mut [Glyph]) {
    let is_same_line =
        |a: &Glyph, b: &Glyph| (a.baseline - b.baseline).abs() < BASELINE_TOLERANCE_EM * a.font_size.max(b.font_size);
    for line in glyphs.chunk_by_mut(is_same_line) {
        // A mark is drawn over its letter, and must be on the left of it to follow it after the reversal.
        let get_key = |glyph: &Glyph| {
            if is_combining_mark(glyph.character) { glyph.left } else { glyph.left.midpoint(glyph.right) }
        };
        line.sort_by(|a, b| get_key(a).total_cmp(&get_key(b)));
    }
}

/// Converts `visual_text`, which is in left-to-right drawing order and contains right-to-left letters.
pub fn to_logical_order(visual_text: &str, is_page_right_to_left: bool) -> String {
    let is_line_right_to_left = is_page_right_to_left || is_mostly_right_to_left(visual_text.chars());
    let is_arabic = is_line_right_to_left && visual_text.chars().any(|c| bidi_class(c) == BidiClass::AL);
    let mut text = NEGATIVE_NUMBER.replace_all(visual_text, format!("$1{LEFT_TO_RIGHT_MARK}$2")).into_owned();
    if is_arabic {
        text.insert(0, ARABIC_LETTER_MARK);
    }
    let level = if is_line_right_to_left { Level::rtl() } else { Level::ltr() };
    // Bidi reordering is its own inverse, except at deeply nested embedding levels.
    let reordered_text = ParagraphBidiInfo::new(&text, Some(level)).reorder_line(0..text.len());
    orient_brackets(&reordered_text.replace([ARABIC_LETTER_MARK, LEFT_TO_RIGHT_MARK], ""))
}

/// Some producers map a mirrored bracket to the character that was typed, and others to the one that is shown, so the
/// adjacent spaces decide whether it opens or closes.
fn orient_brackets(text: &str) -> String {
    let characters: Vec<char> = format!(" {text} ").chars().collect();
    let orient_bracket = |&[previous, character, next]: &[char; 3]| {
        let pair = BRACKET_PAIRS.into_iter().find(|(opening, closing)| [*opening, *closing].contains(&character));
        match (pair, previous == ' ', " .,:;،؛".contains(next)) {
            (Some((opening, _)), true, false) => opening,
            (Some((_, closing)), false, true) => closing,
            _ => character,
        }
    };
    characters.array_windows().map(orient_bracket).collect()
}

fn is_pre_base_vowel(character: char) -> bool {
    ('\u{93f}'..='\u{17c3}').contains(&character) && PRE_BASE_VOWELS.contains(character)
}

fn is_base_letter(character: char) -> bool {
    !character.is_ascii() && character.is_alphabetic() && !is_combining_mark(character)
}

/// In logical order, a vowel sign always follows a consonant directly.
fn has_visual_indic_order(glyphs: &[Glyph]) -> bool {
    let is_consonant_end =
        |character| is_base_letter(character) || canonical_combining_class(character) == NUKTA_COMBINING_CLASS;
    let mut vowels = glyphs.iter().enumerate().filter(|(_, glyph)| is_pre_base_vowel(glyph.character));
    vowels.any(|(index, _)| index == 0 || !is_consonant_end(glyphs[index - 1].character))
}

/// Moves each pre-base vowel sign after its consonant cluster. Only the characters move, so that the boxes stay in
/// left-to-right order.
fn reorder_indic_syllables(glyphs: &mut [Glyph]) {
    let mut index = 0;
    while index < glyphs.len() {
        let cluster_length = if is_pre_base_vowel(glyphs[index].character) {
            measure_consonant_cluster(&glyphs[index + 1..])
        } else {
            0
        };
        for offset in index..index + cluster_length {
            (glyphs[offset].character, glyphs[offset + 1].character) =
                (glyphs[offset + 1].character, glyphs[offset].character);
        }
        index += cluster_length + 1;
    }
}

/// Returns the length of the leading consonants that viramas join, with their nuktas.
fn measure_consonant_cluster(glyphs: &[Glyph]) -> usize {
    let has_class =
        |index: usize, class| glyphs.get(index).is_some_and(|g| canonical_combining_class(g.character) == class);
    let mut length = 0;
    while glyphs.get(length).is_some_and(|glyph| is_base_letter(glyph.character)) {
        length += 1 + usize::from(has_class(length + 1, NUKTA_COMBINING_CLASS));
        if !has_class(length, VIRAMA_COMBINING_CLASS) {
            break;
        }
        length += 1;
    }
    length
}
