//! Aligns extracted text with the characters on its page.
//!
//! Extraction reorders columns and cells, joins hyphenated words, and adds and drops characters. So neither sequence
//! contains the other, and equal words occur many times. The alignment is the chain of equal characters with the highest
//! score: each match gains [`MATCH_SCORE`], and each step costs more the less it resembles reading on.

use hayro_interpret::kurbo::Rect;
use rustc_hash::FxHashMap;
use unicode_bidi::{BidiClass, bidi_class};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::pdf::PageCharacter;

const MATCH_SCORE: f64 = 10.0;
/// A step over a gap that the text lacks, as in letter-spaced text.
const EXTRA_SPACE_COST: f64 = 2.0;
/// A step within a word where the text has a space.
const MISSING_SPACE_COST: f64 = 8.0;
/// For each end of a jump that is inside a word. It exceeds a match, so that a word that the page lacks is not pieced
/// together from the letters of others.
const SPLIT_WORD_COST: f64 = 12.0;
const FORWARD_JUMP_COST: f64 = 2.0;
const BACKWARD_JUMP_COST: f64 = 9.0;
const DOWNWARD_JUMP_COST: f64 = 4.0;
const UPWARD_JUMP_COST: f64 = 5.0;
/// Distances are measured in character heights.
const HORIZONTAL_DISTANCE_COST: f64 = 0.01;
const VERTICAL_DISTANCE_COST: f64 = 1.0;
const MAX_JUMP_COST: f64 = 25.0;
/// A jump can start only from this many of the best chains, which keeps a step linear in its candidates.
const BEAM_WIDTH: usize = 8;

const MAX_LINE_OFFSET_HEIGHTS: f64 = 0.55;
const MIN_WORD_GAP_HEIGHTS: f64 = 0.15;
const MAX_WORD_GAP_HEIGHTS: f64 = 1.0;

/// A normalized character of the page.
pub struct Symbol {
    key: char,
    pub bounds: Rect,
    pub angle_degrees: i32,
    is_right_to_left: bool,
    is_word_start: bool,
    is_word_end: bool,
    /// Whether the next symbol is a hyphen that ends the word.
    pub is_before_final_hyphen: bool,
}

/// The last match of a chain.
#[derive(Clone, Copy)]
struct Link {
    score: f64,
    text_offset: usize,
    symbol_index: usize,
    /// The index of the preceding link in the list of all links.
    previous_index: Option<usize>,
}

pub struct PageSymbols {
    pub symbols: Vec<Symbol>,
    indexes_by_key: FxHashMap<char, Vec<usize>>,
}

impl Symbol {
    pub fn is_on_line_of(&self, other: &Self) -> bool {
        let offset = (self.bounds.center().y - other.bounds.center().y).abs();
        self.angle_degrees == other.angle_degrees && offset < MAX_LINE_OFFSET_HEIGHTS * self.get_max_height(other)
    }

    fn get_max_height(&self, other: &Self) -> f64 {
        self.bounds.height().max(other.bounds.height())
    }

    fn is_within_gap(&self, other: &Self, max_gap_heights: f64) -> bool {
        let gap = (other.bounds.x0 - self.bounds.x1).max(self.bounds.x0 - other.bounds.x1);
        self.is_on_line_of(other) && gap < max_gap_heights * self.get_max_height(other)
    }
}

impl PageSymbols {
    /// `characters` are in drawing order.
    pub fn new(characters: &[PageCharacter]) -> Self {
        let mut symbols: Vec<Symbol> = Vec::with_capacity(characters.len());
        let mut is_after_space = true;
        for &PageCharacter { character, bounds, angle_degrees } in characters {
            is_after_space |= is_separator(character);
            for key in normalize_character(character) {
                let mut symbol = Symbol {
                    key,
                    bounds,
                    angle_degrees,
                    is_right_to_left: is_right_to_left(key),
                    is_word_start: true,
                    is_word_end: true,
                    is_before_final_hyphen: false,
                };
                if let Some(previous) = symbols.last_mut().filter(|_| !is_after_space) {
                    join_neighbors(previous, &mut symbol);
                }
                symbols.push(symbol);
                is_after_space = false;
            }
        }
        let mut indexes_by_key = FxHashMap::<char, Vec<usize>>::default();
        for index in 0..symbols.len() {
            indexes_by_key.entry(symbols[index].key).or_default().push(index);
            let is_final_hyphen = |next: &Symbol| next.key == '-' && next.is_word_end && !next.is_word_start;
            if symbols.get(index + 1).is_some_and(is_final_hyphen) {
                (symbols[index].is_word_end, symbols[index].is_before_final_hyphen) = (true, true);
            }
        }
        Self { symbols, indexes_by_key }
    }

    /// Returns the byte offset of each character of `text` that is on the page, in order, with the index of its symbol.
    pub fn align_text(&self, text: &str) -> Vec<(usize, usize)> {
        let letters = text.chars().filter(|character| character.is_alphabetic());
        let is_text_right_to_left = letters.clone().filter(|c| is_right_to_left(*c)).count() * 2 > letters.count();
        let mut links: Vec<Link> = Vec::new();
        // Both hold indexes of `links`. `beam` is in descending order of score.
        let mut best_link_by_symbol: Vec<Option<usize>> = vec![None; self.symbols.len()];
        let mut beam: Vec<usize> = Vec::new();
        let mut is_after_space = true;
        for (text_offset, character) in text.char_indices() {
            is_after_space |= is_separator(character);
            for key in normalize_character(character) {
                let first_new_index = links.len();
                for &symbol_index in self.indexes_by_key.get(&key).into_iter().flatten() {
                    let neighbors = [symbol_index.wrapping_sub(1), symbol_index + 1];
                    let neighbor_links = neighbors.into_iter().filter_map(|index| *best_link_by_symbol.get(index)?);
                    let mut link = Link { score: MATCH_SCORE, text_offset, symbol_index, previous_index: None };
                    for previous_index in neighbor_links.chain(beam.iter().copied()) {
                        let previous = &links[previous_index];
                        // A step has no negative cost, so most chains can be rejected without computing it.
                        if previous.score + MATCH_SCORE <= link.score {
                            continue;
                        }
                        let step = (previous.symbol_index, symbol_index);
                        let cost = self.compute_step_cost(step, is_after_space, is_text_right_to_left);
                        let score = previous.score + MATCH_SCORE - cost;
                        if score > link.score {
                            link = Link { score, previous_index: Some(previous_index), ..link };
                        }
                    }
                    if best_link_by_symbol[symbol_index].is_none_or(|index| link.score > links[index].score) {
                        links.push(link);
                    }
                }
                for (index, link) in links.iter().enumerate().skip(first_new_index) {
                    best_link_by_symbol[link.symbol_index] = Some(index);
                    beam.insert(beam.partition_point(|other| links[*other].score >= link.score), index);
                    beam.truncate(BEAM_WIDTH);
                }
                is_after_space = false;
            }
        }
        let last_link = beam.first().map(|index| links[*index]);
        let chain = std::iter::successors(last_link, |link| Some(links[link.previous_index?]));
        let mut matches: Vec<_> = chain.map(|link| (link.text_offset, link.symbol_index)).collect();
        matches.reverse();
        matches
    }

    /// `is_after_space` is whether the text has a space between the two symbols.
    fn compute_step_cost(
        &self,
        (from_index, to_index): (usize, usize),
        is_after_space: bool,
        is_text_right_to_left: bool,
    ) -> f64 {
        let (from, to) = (&self.symbols[from_index], &self.symbols[to_index]);
        // Right-to-left text is usually drawn from left to right.
        let is_consecutive = to_index == from_index + 1
            || (to_index + 1 == from_index && (from.is_right_to_left || to.is_right_to_left));
        let offset = (to.bounds.center() - from.bounds.center()) / from.get_max_height(to);
        // The pieces of a word can be drawn in any order, such as those of a date in right-to-left text.
        let is_touching = from.is_within_gap(to, MIN_WORD_GAP_HEIGHTS)
            && if from.is_right_to_left || to.is_right_to_left { offset.x < 0.0 } else { offset.x > 0.0 };
        if is_touching || (is_consecutive && from.is_within_gap(to, MAX_WORD_GAP_HEIGHTS)) {
            return match (is_after_space, to.is_word_start) {
                (true, false) => MISSING_SPACE_COST,
                (false, true) => EXTRA_SPACE_COST,
                _ => 0.0,
            };
        }
        let direction_cost = if from_index == to_index || from.angle_degrees != to.angle_degrees {
            MAX_JUMP_COST
        } else if !from.is_on_line_of(to) {
            VERTICAL_DISTANCE_COST * offset.y.abs() + if offset.y > 0.0 { DOWNWARD_JUMP_COST } else { UPWARD_JUMP_COST }
        } else if (offset.x < 0.0) == is_text_right_to_left {
            FORWARD_JUMP_COST
        } else {
            BACKWARD_JUMP_COST
        };
        let split_count = u8::from(!from.is_word_end) + u8::from(!to.is_word_start);
        (direction_cost + HORIZONTAL_DISTANCE_COST * offset.x.abs()).min(MAX_JUMP_COST)
            + SPLIT_WORD_COST * f64::from(split_count)
    }
}

/// Clears the word boundaries between two symbols that are drawn one after the other, if they touch.
fn join_neighbors(previous: &mut Symbol, next: &mut Symbol) {
    if !previous.is_within_gap(next, MIN_WORD_GAP_HEIGHTS) {
        return;
    }
    let (left, right) = if next.bounds.x0 < previous.bounds.x0 { (next, previous) } else { (previous, next) };
    *(if left.is_right_to_left { &mut left.is_word_start } else { &mut left.is_word_end }) = false;
    *(if right.is_right_to_left { &mut right.is_word_end } else { &mut right.is_word_start }) = false;
}

/// A vertical bar separates the cells of a row.
fn is_separator(character: char) -> bool {
    character.is_whitespace() || character == '|'
}

fn is_right_to_left(character: char) -> bool {
    !character.is_ascii() && matches!(bidi_class(character), BidiClass::R | BidiClass::AL)
}

/// Splits ligatures, turns superscripts into digits and dashes into hyphens, and drops separators and marks.
pub fn normalize_character(character: char) -> impl Iterator<Item = char> {
    let components = character.nfkd().filter(|component| !is_separator(*component) && !is_combining_mark(*component));
    components.map(|component| if matches!(component, '‐'..='―' | '−' | '\u{ad}') { '-' } else { component })
}
