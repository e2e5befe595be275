//! Removes the line numbers in the margins of manuscripts, bills and transcripts, which would read as figures.

use footnote_text::is_year;
use rustc_hash::FxHashSet;

use super::{spans::Span, table_columns::is_overlapping};

const MIN_NUMBER_COUNT: usize = 3;
const MAX_NUMBER_BYTES: usize = 5;
/// Every line is numbered, or every second, fifth or tenth.
const NUMBER_STEPS: [u32; 4] = [1, 2, 5, 10];
const MIN_REGULAR_STEPS_PERCENT: usize = 75;
/// Text in the column of the numbers at most this far above the first one is the header of a table.
const MAX_HEADER_DISTANCE_EM: f64 = 2.5;
const MIN_TEXT_WIDTH_EM: f64 = 14.0;
/// The width of a full line, relative to the widest.
const MIN_FULL_LINE_WIDTH_RATIO: f64 = 0.8;
const MIN_FULL_LINES_PERCENT: usize = 40;
const MIN_MID_SENTENCE_LINES_PERCENT: usize = 25;
/// Each column of numbers is compared with all spans of its page.
const MAX_TESTED_COLUMNS: usize = 16;

pub fn remove_line_numbers(spans: &mut Vec<Span>) {
    let mut numbers: Vec<&Span> = spans.iter().filter(|span| parse_line_number(span).is_some()).collect();
    numbers.sort_by(|a, b| a.left.total_cmp(&b.left));
    let mut removed_draw_indexes = FxHashSet::default();
    let columns = numbers.chunk_by_mut(|a, b| b.left < a.right + a.style.font_size / 2.0);
    for column in columns.filter(|column| column.len() >= MIN_NUMBER_COUNT).take(MAX_TESTED_COLUMNS) {
        column.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
        let sequence = trim_to_sequence(column);
        if sequence.len() >= MIN_NUMBER_COUNT && is_beside_wrapped_text(sequence, spans) {
            removed_draw_indexes.extend(sequence.iter().map(|span| span.draw_index));
        }
    }
    spans.retain(|span| !removed_draw_indexes.contains(&span.draw_index));
}

fn parse_line_number(span: &Span) -> Option<u32> {
    let is_digits = span.text.len() <= MAX_NUMBER_BYTES && span.text.bytes().all(|byte| byte.is_ascii_digit());
    if is_digits && !is_year(&span.text) { span.text.parse().ok() } else { None }
}

/// Returns the part of `column` that counts up in regular steps, without a page number above or below it.
fn trim_to_sequence<'a>(column: &'a [&'a Span]) -> &'a [&'a Span] {
    let values: Vec<u32> = column.iter().filter_map(|span| parse_line_number(span)).collect();
    for step in NUMBER_STEPS {
        let is_regular = |[value, next]: &[u32; 2]| value + step == *next;
        let pairs = || values.array_windows();
        if let (Some(first), Some(last)) = (pairs().position(is_regular), pairs().rposition(is_regular))
            && pairs().filter(|pair| is_regular(pair)).count() * 100 >= (last - first + 1) * MIN_REGULAR_STEPS_PERCENT
            && last > first
        {
            return &column[first..last + 2];
        }
    }
    &[]
}

/// The first column of a table and the markers of a list count up too, but the text beside them is short or starts
/// anew at each number.
fn is_beside_wrapped_text(numbers: &[&Span], spans: &[Span]) -> bool {
    let (first, last) = (numbers[0], numbers[numbers.len() - 1]);
    let y_range = first.baseline - MAX_HEADER_DISTANCE_EM * first.style.font_size..=last.baseline;
    let mut texts: Vec<&Span> = spans.iter().filter(|span| parse_line_number(span).is_none()).collect();
    if texts.iter().any(|span| y_range.contains(&span.baseline) && is_overlapping(span, &first.get_x_range())) {
        return false;
    }

    texts.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    let find_numbered_line = |number: &&Span| {
        let count_above = |offset_em: f64| {
            texts.partition_point(|span| span.baseline < number.baseline + offset_em * number.style.font_size)
        };
        let measure_distance = |span: &Span| (span.left - number.right).max(number.left - span.right);
        let candidates = texts[count_above(-0.7)..count_above(0.7)].iter().copied();
        candidates.min_by(|a, b| measure_distance(a).total_cmp(&measure_distance(b)))
    };
    let lines: Vec<&Span> = numbers.iter().filter_map(find_numbered_line).collect();
    let max_width = lines.iter().map(|line| line.right - line.left).fold(0.0, f64::max);
    let is_full = |line: &&&Span| {
        line.right - line.left > (MIN_FULL_LINE_WIDTH_RATIO * max_width).max(MIN_TEXT_WIDTH_EM * line.style.font_size)
    };
    let mid_sentence_count = lines.iter().filter(|line| line.text.starts_with(char::is_lowercase)).count();
    lines.len() >= MIN_NUMBER_COUNT
        && lines.iter().filter(is_full).count() * 100 >= lines.len() * MIN_FULL_LINES_PERCENT
        && mid_sentence_count * 100 >= lines.len() * MIN_MID_SENTENCE_LINES_PERCENT
}
