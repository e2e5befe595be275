//! Splits the characters of a line into words, whose edges are taken from the ink.
//!
//! The recognizer's positions are only accurate to a character, and it can omit the space between two table cells.

use std::ops::Range;

use rten_tensor::{NdTensor, prelude::*};

/// The rows from the x-height to the baseline, with a margin, as fractions of the line's height. They exclude
/// underlines and the neighboring lines.
pub const WORD_ROWS: Range<f32> = 0.2..0.8;
/// The rows above the baseline, which also exclude dot leaders.
pub const LETTER_ROWS: Range<f32> = 0.15..0.58;
/// The contrast of a column with ink, relative to the highest in the line.
const MIN_INK_CONTRAST_RATIO: f32 = 0.3;
/// A wider gap separates two words even if no space was recognized, in multiples of the line's height.
const MIN_IMPLICIT_SPACE_WIDTH: f32 = 0.55;
/// How far the ink of a character may extend from its position, in the same unit.
const MAX_INK_DISTANCE: f32 = 0.55;
/// In the same unit.
const MAX_CLIPPED_WORD_WIDTH: f32 = 0.2;

pub struct Character {
    pub value: char,
    /// A fraction of the line's length.
    pub position: f32,
    pub probability: f32,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Word {
    /// Not empty, and without whitespace.
    pub text: String,
    /// Fractions of the line's length.
    pub extent: Range<f32>,
}

/// Tells for each column of `line`, a model input, whether it crosses a glyph. Comparing the pixels within a column is
/// independent of the lighting and of the colors, and ignores vertical ruling lines.
pub fn find_ink_columns(line: &NdTensor<f32, 4>, rows: Range<f32>) -> Vec<bool> {
    const GREEN_CHANNEL: usize = 1;
    let [_, _, height, width] = line.shape();
    let rows = (rows.start * height as f32) as usize..(rows.end * height as f32) as usize;
    let measure_contrast = |column: usize| {
        let values = rows.clone().map(|row| line[[0, GREEN_CHANNEL, row, column]]);
        values.clone().fold(f32::MIN, f32::max) - values.fold(f32::MAX, f32::min)
    };
    let contrasts: Vec<f32> = (0..width).map(measure_contrast).collect();
    let min_contrast = MIN_INK_CONTRAST_RATIO * contrasts.iter().copied().fold(0.0, f32::max);
    contrasts.into_iter().map(|contrast| contrast > min_contrast).collect()
}

/// `aspect_ratio` is the line's length divided by its height.
pub fn split_words(characters: &[Character], ink_columns: &[bool], aspect_ratio: f32) -> Vec<Word> {
    let gaps = find_gaps(ink_columns);
    let max_distance = MAX_INK_DISTANCE / aspect_ratio;
    // The line's margin can contain the edge of a neighboring column, so its ink ends at the widest gap nearby.
    let find_ink_start = |position: f32| {
        let nearby = gaps.iter().filter(|gap| get_center(gap) < position && gap.end >= position - max_distance);
        select_widest_gap(nearby).map_or(0.0, |gap| gap.end).clamp(position - max_distance, position)
    };
    let find_ink_end = |&Character { value, position, .. }: &Character| {
        // A comma or a period can lie below `WORD_ROWS`, and so within the gap.
        let is_following =
            |gap: &Range<f32>| position < if value.is_alphanumeric() { get_center(gap) } else { gap.end };
        let nearby = gaps.iter().filter(|gap| is_following(gap) && gap.start <= position + max_distance);
        select_widest_gap(nearby).map_or(1.0, |gap| gap.start).clamp(position, position + max_distance)
    };

    let mut words: Vec<Word> = Vec::new();
    let mut previous: Option<&Character> = None;
    let mut has_space = false;
    for character in characters {
        if character.value.is_whitespace() {
            has_space = true;
            continue;
        }
        let end = find_ink_end(character);
        let start_word = |start| Word { text: character.value.into(), extent: start..end };
        match previous.zip(words.last_mut()) {
            None => words.push(start_word(find_ink_start(character.position))),
            Some((previous, word)) => {
                let gap = find_widest_gap(&gaps, previous.position..character.position);
                // Full-width punctuation is mostly blank.
                let is_wide = (gap.end - gap.start) * aspect_ratio > MIN_IMPLICIT_SPACE_WIDTH
                    && !is_full_width(previous.value)
                    && !is_full_width(character.value);
                if has_space || is_wide {
                    word.extent.end = gap.start;
                    words.push(start_word(gap.end));
                } else {
                    word.text.push(character.value);
                    word.extent.end = end;
                }
            }
        }
        (previous, has_space) = (Some(character), false);
    }
    words
}

/// Removes a first or last word that is a sliver of a glyph at the very edge of the line. It belongs to a neighboring
/// column, and would read as "1" or "l".
pub fn remove_clipped_words(words: &mut Vec<Word>, aspect_ratio: f32) {
    let word_count = words.len();
    words.retain(|Word { extent, .. }| {
        let is_at_edge = extent.start <= 0.0 || extent.end >= 1.0;
        word_count == 1 || !is_at_edge || (extent.end - extent.start) * aspect_ratio > MAX_CLIPPED_WORD_WIDTH
    });
}

/// The fraction of the ink that belongs to one of `characters`. The model skips the letters of a script that it does
/// not know, and is confident of the digits between them.
pub fn measure_ink_coverage(characters: &[Character], ink_columns: &[bool], aspect_ratio: f32) -> f32 {
    let max_distance = MAX_INK_DISTANCE / aspect_ratio;
    let is_covered = |column: &usize| {
        let position = (*column as f32 + 0.5) / ink_columns.len() as f32;
        let start_index = characters.partition_point(|character| character.position < position - max_distance);
        let mut nearby =
            characters[start_index..].iter().take_while(|character| character.position <= position + max_distance);
        nearby.any(|character| !character.value.is_whitespace())
    };
    let columns: Vec<usize> = (0..ink_columns.len()).filter(|column| ink_columns[*column]).collect();
    if columns.is_empty() {
        1.0
    } else {
        columns.iter().copied().filter(is_covered).count() as f32 / columns.len() as f32
    }
}

fn is_full_width(character: char) -> bool {
    character >= '\u{2E80}'
}

/// Returns the runs of columns without ink, as fractions of the line's length.
fn find_gaps(ink_columns: &[bool]) -> Vec<Range<f32>> {
    let to_fraction = |column: usize| column as f32 / ink_columns.len() as f32;
    let mut gaps = Vec::new();
    let mut column = 0;
    for run in ink_columns.chunk_by(PartialEq::eq) {
        if !run[0] {
            gaps.push(to_fraction(column)..to_fraction(column + run.len()));
        }
        column += run.len();
    }
    gaps
}

/// Returns the widest of `gaps` that is centered within `range`, cut to that range, or else an empty range at its center.
fn find_widest_gap(gaps: &[Range<f32>], range: Range<f32>) -> Range<f32> {
    let center = get_center(&range);
    let widest = select_widest_gap(gaps.iter().filter(|gap| range.contains(&get_center(gap))));
    widest.map_or(center..center, |gap| gap.start.max(range.start)..gap.end.min(range.end))
}

fn select_widest_gap<'a>(gaps: impl Iterator<Item = &'a Range<f32>>) -> Option<&'a Range<f32>> {
    gaps.max_by(|left, right| (left.end - left.start).total_cmp(&(right.end - right.start)))
}

fn get_center(range: &Range<f32>) -> f32 {
    range.start.midpoint(range.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `printed` has one column for each character, half as wide as the line is high. `_` is a gap that was not
    /// recognized as a space.
    fn split_printed_line(printed: &str) -> Vec<(String, Range<f32>)> {
        let width = printed.chars().count() as f32;
        let columns = printed.chars().enumerate().filter(|(_, value)| *value != '_');
        let characters: Vec<_> = columns
            .map(|(column, value)| Character { value, position: (column as f32 + 0.5) / width, probability: 1.0 })
            .collect();
        let ink_columns: Vec<bool> = printed.chars().map(|value| !matches!(value, ' ' | '_')).collect();
        let words = split_words(&characters, &ink_columns, width / 2.0).into_iter();
        words.map(|word| (word.text, (word.extent.start * width).round()..(word.extent.end * width).round())).collect()
    }

    #[test]
    fn separates_numbers_at_a_wide_gap_without_a_recognized_space() {
        let expected = [("North".into(), 1.0..6.0), ("120".into(), 7.0..11.0), ("310".into(), 14.0..17.0)];
        assert_eq!(split_printed_line("_North 1_20___310_"), expected);
    }

    #[test]
    fn measures_the_ink_that_no_character_explains() {
        let characters = [('4', 0.05), ('1', 0.15), (' ', 0.55)].map(|(value, position)| Character {
            value,
            position,
            probability: 1.0,
        });
        let ink_columns = [true, true, false, false, true, true, true, true, true, true];
        assert_eq!(measure_ink_coverage(&characters, &ink_columns, 5.0), 0.25);
    }

    #[test]
    fn removes_only_a_sliver_at_the_edge() {
        let build_word = |(text, extent): (&str, _)| Word { text: text.into(), extent };
        let mut words = Vec::from([("41", 0.0..0.1), ("1", 0.5..0.51), ("l", 0.99..1.0)].map(build_word));
        remove_clipped_words(&mut words, 10.0);
        assert_eq!(words, [("41", 0.0..0.1), ("1", 0.5..0.51)].map(build_word));
    }

    #[test]
    fn ends_a_line_before_the_ink_of_a_neighboring_column() {
        let ink_columns = [true, false, false, true, true, false, false, true];
        let words = split_words(&[Character { value: '7', position: 0.5, probability: 1.0 }], &ink_columns, 1.0);
        assert_eq!(words[0].extent, 0.375..0.625);
    }

    #[test]
    fn ends_a_line_at_a_comma_that_has_no_ink() {
        let characters =
            [('a', 0.125), (',', 0.75)].map(|(value, position)| Character { value, position, probability: 1.0 });
        assert_eq!(split_words(&characters, &[true, false, false, false], 1.0)[0].extent.end, 0.75);
    }

    #[test]
    fn keeps_full_width_text_together() {
        assert_eq!(split_printed_line("渡船。__乘客"), [("渡船。乘客".into(), 0.0..7.0)]);
    }

    #[test]
    fn returns_ordered_words_for_any_ink() {
        let mut rng = fastrand::Rng::with_seed(5);
        for _ in 0..500 {
            let count = rng.usize(..20);
            let build_character = |index| Character {
                value: rng.choice(['a', '1', ' ']).unwrap(),
                position: (index as f32 + 0.5) / count as f32,
                probability: 1.0,
            };
            let characters: Vec<_> = (0..count).map(build_character).collect();
            let ink_columns: Vec<bool> = (0..rng.usize(1..60)).map(|_| rng.bool()).collect();
            let words = split_words(&characters, &ink_columns, 0.5 + 20.0 * rng.f32());
            let expected: String =
                characters.iter().map(|character| character.value).filter(|value| *value != ' ').collect();
            assert_eq!(words.iter().map(|word| &*word.text).collect::<String>(), expected);
            assert!(words.iter().flat_map(|word| [word.extent.start, word.extent.end]).is_sorted(), "{words:?}");
        }
    }
}
