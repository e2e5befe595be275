//! Infers the columns of a table without ruling lines from the horizontal extents of its spans.

use std::{cmp::Reverse, ops::Range};

use super::{cells::is_data_value, lines::Line, spans::Span};

/// A line that contains one of these is a displayed formula, whose spacing resembles that of table cells.
const FORMULA_SYMBOLS: [char; 8] = ['∈', '⊆', '⇒', '⇔', '∀', '∃', '∑', '∫'];
/// A column that only this many leading lines use contains nothing but a header.
const ASSUMED_HEADER_LINES: usize = 2;

/// The x range of a column, in points.
pub type Column = Range<f64>;

/// Whether `line` has several spans and is not a formula.
pub fn is_row_candidate(line: &Line) -> bool {
    let is_formula = |span: &Span| span.text.contains(FORMULA_SYMBOLS) || span.text.starts_with('=');
    line.spans.len() > 1 && !line.spans.iter().any(is_formula)
}

/// Returns the columns of `lines` from left to right. The rows with the most spans define them, and a span of another
/// row widens a column unless it overlaps several.
pub fn infer_columns(lines: &[Line]) -> Vec<Column> {
    let mut rows: Vec<&Line> = lines.iter().rev().filter(|line| is_row_candidate(line)).collect();
    rows.sort_by_key(|line| Reverse(line.spans.len()));
    let mut columns: Vec<Column> = Vec::new();
    for span in rows.iter().flat_map(|line| &line.spans) {
        let column_range = find_overlapping_columns(&columns, span.get_x_range());
        match &mut columns[column_range.clone()] {
            [] => columns.insert(column_range.start, span.get_x_range()),
            [column] => *column = column.start.min(span.left)..column.end.max(span.right),
            _ => {}
        }
    }
    merge_header_only_columns(&mut columns, lines, &rows);
    columns
}

/// A header that is aligned differently from its values produces a separate column, which this merges into the
/// adjacent one. The first column is never merged. `rows` are the row candidates among `lines`.
fn merge_header_only_columns(columns: &mut Vec<Column>, lines: &[Line], rows: &[&Line]) {
    let has_span_in = |line: &Line, column: &Column| line.spans.iter().any(|span| is_overlapping(span, column));
    let is_header_only =
        |column: &Column| lines.iter().skip(ASSUMED_HEADER_LINES).all(|line| !has_span_in(line, column));
    // Spreadsheets align text to the left and numbers to the right, which leaves a column of values without a name.
    let header_lines =
        &lines[..lines.iter().position(|line| line.spans.iter().any(|span| is_data_value(&span.text))).unwrap_or(0)];
    let is_named = |column: &Column| header_lines.iter().any(|line| has_span_in(line, column));
    let has_separate_spans = |line: &Line, left: &Column, right: &Column| {
        line.spans.array_windows().any(|[first, second]| is_overlapping(first, left) && is_overlapping(second, right))
    };
    let mut index = 2;
    while index < columns.len() {
        let (left, right) = (&columns[index - 1], &columns[index]);
        let are_exclusive = !rows.iter().any(|line| has_span_in(line, left) && has_span_in(line, right));
        let is_unnamed_part =
            is_named(left) && !is_named(right) && !rows.iter().any(|line| has_separate_spans(line, left, right));
        if is_unnamed_part || (are_exclusive && (is_header_only(left) || is_header_only(right))) {
            columns[index - 1].end = columns.remove(index).end;
        } else {
            index += 1;
        }
    }
}

pub fn is_overlapping(span: &Span, x_range: &Range<f64>) -> bool {
    span.left < x_range.end && span.right > x_range.start
}

/// Returns the indexes of the columns that overlap `x_range`. If there are none, the range is empty and starts at the
/// insertion index.
pub fn find_overlapping_columns(columns: &[Column], x_range: Range<f64>) -> Range<usize> {
    let start_index = columns.partition_point(|column| column.end <= x_range.start);
    let column_count = columns[start_index..].partition_point(|column| column.start < x_range.end);
    start_index..start_index + column_count
}
