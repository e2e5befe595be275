//! Builds the rows of a table without cell borders: assigns spans to columns and merges the lines of wrapped cells.

use std::ops::Range;

use hayro_interpret::kurbo::Rect;

use super::{
    cells::{Row, Table, count_header_rows, is_data_value, is_number},
    lines::Line,
    spans::Span,
    table_columns::{Column, find_overlapping_columns, is_overlapping, is_row_candidate},
};

/// The largest spacing between two lines of a wrapped cell.
pub const MAX_WRAP_SPACING_EM: f64 = 1.55;
/// A line whose spacing is below this fraction of the table's row spacing is likely part of a wrapped cell.
const MAX_WRAP_SPACING_RATIO: f64 = 0.85;
/// Separate rows are at least this far apart.
const MIN_ROW_SPACING_EM: f64 = 1.0;
/// The distance between the centers of a group's name and of its columns, relative to the width of a column.
const MAX_GROUP_OFFSET_RATIO: f64 = 0.35;

pub fn build_table(lines: &[Line], columns: &[Column], rules: &[Rect]) -> Table {
    let mut header_rows: Vec<Row> = lines.iter().map(|line| build_row(line, columns, rules)).collect();
    let body_lines = header_rows.split_off(count_header_rows(&header_rows));
    for (row, line) in header_rows.iter_mut().zip(lines).rev().skip(1) {
        if let Some(group_row) = build_group_row(line, columns) {
            *row = group_row;
        }
    }

    let row_spacing = estimate_row_spacing_em(lines);
    let mut body_rows: Vec<Row> = Vec::new();
    for line in body_lines {
        match body_rows.last_mut() {
            Some(row) if is_wrapped_line(row, &line, row_spacing) && !has_rule_between(row, &line, columns, rules) => {
                row.append_line(&line);
            }
            _ => body_rows.push(line),
        }
    }
    Table::from_rows(&header_rows, body_rows)
}

/// Returns the upper tercile of the spacings above multi-cell lines, since the smaller ones include wrapped lines.
fn estimate_row_spacing_em(lines: &[Line]) -> f64 {
    let line_pairs = lines.array_windows().filter(|[_, line]| is_row_candidate(line));
    let mut spacings: Vec<f64> = line_pairs.map(|[previous, line]| line.measure_spacing_em(previous)).collect();
    spacings.sort_by(f64::total_cmp);
    spacings.get(spacings.len() * 2 / 3).copied().unwrap_or_default()
}

fn build_row(line: &Line, columns: &[Column], rules: &[Rect]) -> Row {
    let mut row = Row::new(columns.len(), line.baseline, line.style);
    let is_column_boundary =
        |gap: &Range<f64>| columns.array_windows().any(|[left, right]| gap.start < right.start && gap.end > left.end);
    for span in line.spans.iter().flat_map(|span| span.split_at_gaps(is_column_boundary)) {
        let mut column_range = find_overlapping_columns(columns, extend_to_underline(&span, line, columns, rules));
        if column_range.is_empty() {
            column_range = find_adjacent_columns(column_range.start, columns.len());
        }
        row.add_span(&span, column_range.start, column_range.end - 1);
    }
    row
}

/// Returns the row of an upper header `line` whose spans divide all value columns into groups, each centered over at
/// least two columns. The first line of a wrapped column name is centered over one.
fn build_group_row(line: &Line, columns: &[Column]) -> Option<Row> {
    let (label, names) = line.spans.split_at(usize::from(line.get_left() < columns[0].end));
    let mut row = Row::new(columns.len(), line.baseline, line.style);
    label.iter().for_each(|span| row.add_span(span, 0, 0));
    let mut first = 1;
    for name in names {
        let measure_offset = |last: usize| {
            let (left, right) = (columns[first].start, columns[last].end);
            let column_width = (right - left) / (last - first + 1) as f64;
            (left.midpoint(right) - name.left.midpoint(name.right)).abs() / column_width
        };
        let last = (first..columns.len()).min_by(|a, b| measure_offset(*a).total_cmp(&measure_offset(*b)))?;
        if last == first || measure_offset(last) > MAX_GROUP_OFFSET_RATIO {
            return None;
        }
        row.add_span(name, first, last);
        first = last + 1;
    }
    // A single name over the middle one of three columns may belong to that column alone.
    let is_ambiguous = names.len() == 1 && columns.len().is_multiple_of(2) && !names[0].text.contains(char::is_numeric);
    (first == columns.len() && !is_ambiguous).then_some(row)
}

/// Returns the columns for a span that lies in the gap before `next_column`: those on both sides, except that the
/// label column is never merged with the second.
fn find_adjacent_columns(next_column: usize, column_count: usize) -> Range<usize> {
    let column_range = next_column.saturating_sub(1)..(next_column + 1).min(column_count);
    if column_range == (0..2) { 1..2 } else { column_range }
}

/// Returns the x range of `span`. A header extends over the ruling line that underlines it and no other span of `line`.
fn extend_to_underline(span: &Span, line: &Line, columns: &[Column], rules: &[Rect]) -> Range<f64> {
    if is_data_value(&span.text) {
        return span.get_x_range();
    }
    let is_exclusive_underline = |rule: &Rect| {
        let x_range = rule.x0..rule.x1;
        (0.0..span.style.font_size).contains(&(rule.y0 - span.baseline))
            && rule.x0 > columns[0].end
            && is_overlapping(span, &x_range)
            && line.spans.iter().filter(|line_span| is_overlapping(line_span, &x_range)).count() == 1
    };
    match rules.iter().find(|rule| is_exclusive_underline(rule)) {
        Some(rule) => rule.x0.min(span.left)..rule.x1.max(span.right),
        None => span.get_x_range(),
    }
}

/// Whether a ruling line that crosses the first two columns separates `upper` from `lower`.
fn has_rule_between(upper: &Row, lower: &Row, columns: &[Column], rules: &[Rect]) -> bool {
    rules.iter().any(|rule| {
        (upper.baseline..lower.baseline).contains(&rule.y0) && rule.x0 < columns[0].end && rule.x1 > columns[1].start
    })
}

/// Whether `line` continues the cells of `row`, which is directly above it.
fn is_wrapped_line(row: &Row, line: &Row, row_spacing_em: f64) -> bool {
    let spacing = (line.baseline - row.baseline) / line.style.font_size;
    if spacing > MAX_WRAP_SPACING_EM || row.has_number_above_number(line) || row.cells[0].ends_with(':') {
        return false;
    }
    // The last line of a wrapped sentence can start with a price, so that is data only beside a label or a number.
    let has_own_data = line.has_data() && (line.has_label() || line.cells.iter().any(|cell| is_number(cell)));
    if has_own_data && row.has_data() {
        return false;
    }
    let is_full = line.count_filled_cells() == line.cells.len();
    let can_be_separate_row = has_own_data || (is_full && !line.is_started_before_end_of(row));
    let is_closely_spaced =
        spacing < MAX_WRAP_SPACING_RATIO * row_spacing_em && (spacing < MIN_ROW_SPACING_EM || !can_be_separate_row);
    is_closely_spaced
        || is_text_continuation(row, line)
        || is_centered_cell_continuation(row, line)
        || line.is_drawn_within(row)
}

/// Whether the text of every cell in `line` can continue the cell above it in `row`.
pub fn is_text_continuation(row: &Row, line: &Row) -> bool {
    let can_continue = |upper: &str, lower: &str| {
        upper.is_empty()
            || lower.is_empty()
            || upper.ends_with([',', '-', '/'])
            || lower.starts_with(|character: char| character.is_lowercase() || character == '(')
    };
    let filled_count = row.count_filled_cells();
    let can_be_partial_row =
        line.count_filled_cells() < filled_count || filled_count == 1 || row.cells[0].starts_with(char::is_uppercase);
    can_be_partial_row && row.cells.iter().zip(&line.cells).all(|(upper, lower)| can_continue(upper, lower))
}

/// A multi-line cell that is vertically centered starts above the label of its row, so `row` has no label yet.
fn is_centered_cell_continuation(row: &Row, line: &Row) -> bool {
    let is_same_cell = row.count_filled_cells() == 1 && line.count_filled_cells() == 1 && !line.has_label();
    !row.has_label() && !row.has_data() && (is_same_cell || line.is_started_before_end_of(row))
}
