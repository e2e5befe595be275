//! Detects tables without cell borders from the alignment of their text.

use std::ops::Range;

use hayro_interpret::kurbo::Rect;

use super::{
    aligned_rows::{MAX_WRAP_SPACING_EM, build_table},
    cells::{Table, is_data_value, is_number},
    lines::Line,
    spans::Span,
    table_columns::{Column, find_overlapping_columns, infer_columns, is_row_candidate},
};

/// A larger line spacing ends a table.
const MAX_ROW_SPACING_EM: f64 = 3.6;
/// How many single-cell lines, such as section labels and wrapped text, can separate two rows.
const MAX_SINGLE_CELL_LINES: usize = 6;
/// The lower bound of the reference spacing, which is the largest row spacing in the table so far.
const MIN_REFERENCE_SPACING_EM: f64 = 1.8;
/// The spacing before the title of the next table, relative to the reference spacing.
const MIN_TITLE_SPACING_RATIO: f64 = 1.1;
/// The spacing before the first row of the next table, relative to the reference spacing.
const MIN_BREAK_SPACING_RATIO: f64 = 1.3;
/// A cell gap that ends closer than this to the left edge of a cell is aligned with that cell.
const CELL_EDGE_TOLERANCE_PT: f64 = 1.0;

const MIN_ALIGNED_ROWS: usize = 3;
/// Two aligned rows suffice in a table of at most this many lines, if it has numbers or more than two columns.
const MAX_TWO_ROW_TABLE_LINES: usize = 4;
const MIN_FILLED_CELLS_PERCENT: usize = 40;
const MIN_ALIGNED_ROWS_PERCENT: usize = 60;
const MIN_CONTENT_ROWS_PERCENT: usize = 60;
/// A shorter sequence of letters is likely a variable or a diagram label.
const MIN_WORD_BYTES: usize = 4;

const MAX_HEADER_SPACING_EM: f64 = 2.0;
/// The width of a header line, relative to its column.
const MAX_HEADER_WIDTH_RATIO: f64 = 1.5;
/// Replaces [`MAX_WRAP_SPACING_EM`] for a single number below the last row.
const MAX_TRAILING_NUMBER_SPACING_EM: f64 = 2.2;

/// Returns the tables in `lines`, which are one text column, each with the range of lines that it occupies.
pub fn find_aligned_tables(lines: &[Line], rules: &[Rect]) -> Vec<(Range<usize>, Table)> {
    let mut tables = Vec::new();
    let mut start = 0;
    let mut previous_table_end = 0;
    while start < lines.len() {
        if !is_row_candidate(&lines[start]) {
            start += 1;
            continue;
        }
        let mut end = start + count_candidate_lines(&lines[start..]);
        let columns = infer_columns(&lines[start..end]);
        if is_table(&lines[start..end], &columns) {
            while start > previous_table_end && is_upper_header_line(&lines[start - 1], &lines[start], &columns) {
                start -= 1;
            }
            while end < lines.len() && is_trailing_cell_line(&lines[end], &lines[end - 1], &columns) {
                end += 1;
            }
            tables.push((start..end, build_table(&lines[start..end], &columns, rules)));
            previous_table_end = end;
        }
        start = end;
    }
    tables
}

/// Returns how many leading `lines` could form one table. `lines[0]` must be a row candidate.
fn count_candidate_lines(lines: &[Line]) -> usize {
    let mut line_count = 1;
    let mut has_previous_data = false;
    let mut reference_spacing = MIN_REFERENCE_SPACING_EM;
    for (index, line) in lines.iter().enumerate().skip(1) {
        let last_row = &lines[line_count - 1];
        let single_cell_lines = &lines[line_count..index];
        let spacing = line.measure_spacing_em(&lines[index - 1]);
        let is_title = index > 1 && line.style.is_larger_than(last_row.style);
        if spacing > MAX_ROW_SPACING_EM || single_cell_lines.len() > MAX_SINGLE_CELL_LINES || is_title {
            break;
        }
        if !is_row_candidate(line) {
            if is_prose_across_cells(line, last_row) {
                break;
            }
            continue;
        }

        // A row without data that follows data and a break is the header of the next table.
        let value_spans = &line.spans[1..];
        let has_data = value_spans.iter().any(|span| is_data_value(&span.text));
        if has_previous_data && !has_data {
            let is_after_title = single_cell_lines
                .first()
                .is_some_and(|title| title.measure_spacing_em(last_row) > MIN_TITLE_SPACING_RATIO * reference_spacing);
            let is_after_break = is_after_title || spacing > MIN_BREAK_SPACING_RATIO * reference_spacing;
            let is_header =
                line.style.is_bolder_than(last_row.style) || value_spans.iter().all(|span| is_number(&span.text));
            if is_after_break || (!single_cell_lines.is_empty() && is_header) {
                break;
            }
        }
        has_previous_data |= has_data;
        reference_spacing = reference_spacing.max(spacing);
        line_count = index + 1;
    }
    line_count
}

/// Whether `line` extends from the first cell of `row` into the second, with no cell gap at their boundary.
fn is_prose_across_cells(line: &Line, row: &Line) -> bool {
    let (first_cell, second_cell) = (&row.spans[0], &row.spans[1]);
    let segments = line.spans[0].split_at_gaps(|gap| (gap.end - second_cell.left).abs() < CELL_EDGE_TOLERANCE_PT);
    let right = if segments.len() > 1 { segments[0].right } else { line.get_right() };
    line.get_left() < first_cell.right && right > second_cell.left + line.style.font_size
}

fn is_table(lines: &[Line], columns: &[Column]) -> bool {
    let rows: Vec<&Line> = lines.iter().filter(|line| is_row_candidate(line)).collect();
    let aligned_row_count = rows.iter().filter(|row| is_aligned_to_columns(row, columns)).count();
    let content_row_count = rows.iter().filter(|row| contains_words_or_numbers(row)).count();
    let filled_cell_count: usize = rows.iter().map(|row| row.spans.len()).sum();
    let has_numbers = rows.iter().flat_map(|row| &row.spans[1..]).any(|span| span.text.contains(char::is_numeric));
    let is_two_row_table =
        aligned_row_count == 2 && lines.len() <= MAX_TWO_ROW_TABLE_LINES && (has_numbers || columns.len() > 2);
    columns.len() > 1
        && (aligned_row_count >= MIN_ALIGNED_ROWS || is_two_row_table)
        && filled_cell_count * 100 >= rows.len() * columns.len() * MIN_FILLED_CELLS_PERCENT
        && aligned_row_count * 100 >= rows.len() * MIN_ALIGNED_ROWS_PERCENT
        && content_row_count * 100 >= rows.len() * MIN_CONTENT_ROWS_PERCENT
}

/// Whether each span of `line` overlaps exactly one column, and no two adjacent spans overlap the same one.
fn is_aligned_to_columns(line: &Line, columns: &[Column]) -> bool {
    let column_ranges: Vec<_> =
        line.spans.iter().map(|span| find_overlapping_columns(columns, span.get_x_range())).collect();
    column_ranges.iter().all(|range| range.len() == 1) && column_ranges.array_windows().all(|[a, b]| a != b)
}

/// Diagram labels and formula fragments are aligned too, but contain neither words nor numbers.
fn contains_words_or_numbers(line: &Line) -> bool {
    let contains_word = |span: &Span| {
        span.text.split(|character: char| !character.is_alphabetic()).any(|word| word.len() >= MIN_WORD_BYTES)
    };
    let number_count = line.spans.iter().filter(|span| is_number(&span.text)).count();
    line.spans.iter().any(contains_word) || number_count * 2 >= line.spans.len()
}

/// Whether `line`, which is directly above `first_row`, is the upper line of a column header.
fn is_upper_header_line(line: &Line, first_row: &Line, columns: &[Column]) -> bool {
    let column_range = find_overlapping_columns(columns, line.spans[0].get_x_range());
    let [column] = &columns[column_range] else { return false };
    let is_note = line.spans[0].text.starts_with('(');
    first_row.measure_spacing_em(line) < MAX_HEADER_SPACING_EM
        && line.get_left() > columns[0].end
        && line.get_width() < MAX_HEADER_WIDTH_RATIO * (column.end - column.start)
        && !line.style.is_larger_than(first_row.style)
        && !is_note
}

/// Whether `line` continues a wrapped cell of `last_row`, or a column that is longer than the others.
fn is_trailing_cell_line(line: &Line, last_row: &Line, columns: &[Column]) -> bool {
    let [span] = &line.spans[..] else { return false };
    let column_range = find_overlapping_columns(columns, span.get_x_range());
    let is_value_column = column_range.start > 0;
    let max_spacing =
        if is_value_column && is_number(&span.text) { MAX_TRAILING_NUMBER_SPACING_EM } else { MAX_WRAP_SPACING_EM };
    column_range.len() == 1
        && line.measure_spacing_em(last_row) < max_spacing
        && (is_value_column || span.text.starts_with(char::is_lowercase))
}
