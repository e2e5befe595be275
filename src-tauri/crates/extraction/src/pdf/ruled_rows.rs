//! Divides the lines between two horizontal ruling lines into rows. They are one row with wrapped cells, or several
//! rows in a table that has only column rules.

use super::{aligned_rows::is_text_continuation, cells::Row};

/// A line whose cells are all longer than this belongs to columns of prose.
const MAX_SHORT_CELL_BYTES: usize = 25;
/// A grid with at most this many rows has no ruling lines within its body: only around a header, and a total.
const MAX_UNRULED_BODY_GRID_ROWS: usize = 3;
const MAX_HEADER_LINES: usize = 4;
/// Two rows of text are also what a wrapped row looks like, unless the table has no other ruling lines.
const MIN_TEXT_ROWS: usize = 3;

/// `grid_row_count` is the number of non-empty rows that the horizontal ruling lines of the table delimit.
pub fn merge_wrapped_lines(lines: Vec<Row>, is_first_row: bool, grid_row_count: usize) -> Vec<Row> {
    let is_body_unruled = grid_row_count <= MAX_UNRULED_BODY_GRID_ROWS;
    let is_header = is_first_row && grid_row_count > 1 && lines.len() <= MAX_HEADER_LINES;
    if is_body_unruled && !is_header && lines.len() >= MIN_TEXT_ROWS && lines.iter().all(is_complete_row) {
        return lines;
    }

    let data_line_count = lines.iter().filter(|line| line.has_label() && line.has_data()).count();
    let has_data_rows = data_line_count > if is_first_row { 2 } else { 1 };
    if !is_header && !has_data_rows && lines.len() > 1 {
        let rows = merge_lines(merge_interleaved_lines(&lines), |row, line| {
            can_start_row(line) && (line.count_filled_cells() == line.cells.len() || !is_text_continuation(row, line))
        });
        if rows.len() >= if is_body_unruled { 2 } else { MIN_TEXT_ROWS } {
            return rows;
        }
    }
    merge_lines(lines, |_, line| has_data_rows && (line.has_data() || line.cells[0].starts_with(char::is_uppercase)))
}

fn merge_lines(lines: Vec<Row>, mut is_row_start: impl FnMut(&Row, &Row) -> bool) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    for line in lines {
        match rows.last_mut() {
            Some(row) if !is_row_start(row, &line) => row.append_line(&line),
            _ => rows.push(line),
        }
    }
    rows
}

/// Producers draw a wrapped row cell by cell, so a row can end only where everything above is drawn before everything
/// below.
fn merge_interleaved_lines(lines: &[Row]) -> Vec<Row> {
    let mut later_min_indexes: Vec<usize> = Vec::new();
    for line in lines.iter().skip(1).rev() {
        later_min_indexes
            .push(later_min_indexes.last().map_or(line.min_draw_index, |min| line.min_draw_index.min(*min)));
    }
    let mut max_index = lines[0].max_draw_index;
    merge_lines(lines.to_vec(), |_, line| {
        let is_drawn_later = later_min_indexes.pop() > Some(max_index);
        max_index = max_index.max(line.max_draw_index);
        is_drawn_later
    })
}

fn can_start_row(line: &Row) -> bool {
    let is_prose = line.cells.iter().all(|cell| cell.is_empty() || cell.len() > MAX_SHORT_CELL_BYTES);
    line.has_label() && line.count_filled_cells() > 1 && !is_prose
}

/// Whether `line` is a row in any drawing order: no cell is empty, a list item or the middle of a sentence.
fn is_complete_row(line: &Row) -> bool {
    let is_cell_start = |cell: &String| cell.starts_with(|first: char| !first.is_lowercase() && first != '•');
    can_start_row(line) && line.cells.iter().all(is_cell_start)
}
