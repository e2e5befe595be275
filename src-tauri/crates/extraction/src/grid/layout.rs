//! Splits the rows of a grid into tables, so that no row is under the header or the period of another table.

use itertools::Itertools;

use super::{
    cells::{Cell, Grid, Rows, are_adjacent},
    headers::{MAX_HEADER_ROWS, Table, find_overlapping_cells, has_only_names, split_table},
    unit_notes::is_unit_note,
};

/// How many single-cell rows can precede the header of a table that follows another.
const MAX_INNER_TITLE_ROWS: usize = 3;
/// Only so many titles, directly above the header, can name the period of a table.
const MAX_PERIOD_TITLE_ROWS: usize = 4;

pub(super) fn find_tables<'a>(grid: &Grid, rows: Rows<'a>) -> Vec<Table<'a>> {
    let mut tables: Vec<Table> = Vec::new();
    for table_rows in split_at_headers(grid, rows) {
        let mut table = split_table(grid, table_rows);
        if let Some(previous_table) = tables.last() {
            inherit_unit_note(grid, previous_table, &mut table);
        }
        split_at_periods(grid, table, &mut tables);
    }
    tables
}

/// A new table starts at a header, once the current table has amounts.
fn split_at_headers<'a>(grid: &Grid, rows: Rows<'a>) -> Vec<Rows<'a>> {
    let mut segments = Vec::new();
    let mut start_index = 0;
    let mut has_amounts = false;
    for index in 1..rows.len() {
        let previous_row = rows[index - 1];
        // A key-value row above a table, such as "Account:, 1234", is not data.
        if !has_amounts && index >= start_index + 2 && !grid.is_marked_header(previous_row) {
            let is_data_row = previous_row.len() > 2 || are_adjacent(rows[index - 2], previous_row);
            has_amounts = is_data_row && grid.contains_amount(previous_row);
        }
        if has_amounts && is_table_start(grid, &rows[index..], !are_adjacent(previous_row, rows[index])) {
            segments.push(&rows[start_index..index]);
            start_index = index;
            has_amounts = false;
        }
    }
    segments.extend((start_index < rows.len()).then(|| &rows[start_index..]));
    segments
}

/// Empty rows and rows of words also occur within a table, so a new table requires names for all columns of amounts.
fn is_table_start(grid: &Grid, rows: Rows, is_after_empty_row: bool) -> bool {
    let title_count = rows.iter().take(MAX_INNER_TITLE_ROWS).take_while(|row| row.len() == 1).count();
    let rows = &rows[title_count..];
    let Some(first_header) = rows.first().filter(|row| row.len() > 1) else { return false };
    if grid.is_marked_header(first_header) {
        return !grid.contains_amount(first_header) && rows.len() > 1;
    }
    let header_count = rows.iter().take(MAX_HEADER_ROWS).take_while(|row| has_only_names(grid, row)).count();
    let (header_rows @ [.., last_header], [first_row, ..]) = rows.split_at(header_count) else { return false };
    let is_named = |cell: &Cell| header_rows.iter().any(|header| !find_overlapping_cells(header, cell).is_empty());
    if !grid.contains_amount(first_row) || !first_row[1..].iter().all(is_named) {
        return false;
    }
    let has_distinct_names = |header: &&[Cell]| {
        !header.iter().filter(|cell| cell.column > first_row[0].column).map(|cell| grid.get_text(cell)).all_equal()
    };
    if is_after_empty_row {
        return (header_count == 1 && are_adjacent(last_header, first_row))
            || header_rows.iter().any(has_distinct_names);
    }
    // Without an empty row, only the lack of a row label and a name over each amount tell a header from data.
    let is_unlabeled =
        |header: &&[Cell]| header[0].column > first_row[0].column || is_unit_note(grid.get_text(&header[0]));
    let is_above_amount = |cell: &&Cell| grid.contains_amount(find_overlapping_cells(first_row, cell));
    let names_all_amounts = |header: &&[Cell]| {
        has_distinct_names(header)
            && header.iter().filter(is_above_amount).count() * 2 > header.len()
            && first_row[1..].iter().all(|cell| !find_overlapping_cells(header, cell).is_empty())
    };
    let name_row_index = header_rows.iter().position(names_all_amounts);
    name_row_index.is_some_and(|index| header_rows[..index.max(1)].iter().all(is_unlabeled))
}

/// A unit is often stated once, above several tables with the same columns.
fn inherit_unit_note<'a>(grid: &Grid, previous_table: &Table<'a>, table: &mut Table<'a>) {
    let is_unit_row = |row: &&[Cell]| row.iter().any(|cell| is_unit_note(grid.get_text(cell)));
    let has_same_columns = matches!(
        (previous_table.header_rows.last(), table.header_rows.last()),
        (Some(previous_header), Some(header)) if are_equal_except_digits(grid, previous_header, header)
    );
    if has_same_columns && !table.title_rows.iter().chain(&table.header_rows).any(is_unit_row) {
        table.title_rows.splice(0..0, previous_table.title_rows.iter().copied().rfind(is_unit_row));
    }
}

/// Appends `table` to `tables`. A body row that repeats a title or header with other digits, such as "First half 2022"
/// below "First half 2023", replaces that title or header for the rows below it.
fn split_at_periods<'a>(grid: &Grid, mut table: Table<'a>, tables: &mut Vec<Table<'a>>) {
    let rows = table.body_rows;
    let mut start_index = 0;
    for (index, &row) in rows.iter().enumerate().skip(1) {
        let is_replaced_by_row = |heading: &&[Cell]| {
            are_equal_except_digits(grid, heading, row)
                && heading.iter().zip(row).any(|(left, right)| grid.get_text(left) != grid.get_text(right))
        };
        let header_index = table.header_rows.iter().position(is_replaced_by_row);
        let title_offset = table.title_rows.iter().rev().take(MAX_PERIOD_TITLE_ROWS).position(is_replaced_by_row);
        if (header_index.is_none() && title_offset.is_none()) || index + 1 == rows.len() {
            continue;
        }
        // In a time series, a row with missing values has the same form of label as its neighbor.
        if grid.contains_amount(row) || are_equal_except_digits(grid, &row[..1], &rows[index + 1][..1]) {
            continue;
        }
        if start_index < index {
            tables.push(Table { body_rows: &rows[start_index..index], ..table.clone() });
            table.title_rows.drain(..table.title_rows.len().saturating_sub(MAX_PERIOD_TITLE_ROWS));
        }
        start_index = index + 1;
        match (header_index, title_offset) {
            (Some(header_index), _) => table.header_rows[header_index] = row,
            (None, title_offset) => {
                let title_index = table.title_rows.len() - 1 - title_offset.unwrap_or(0);
                table.title_rows[title_index] = row;
            }
        }
    }
    tables.push(Table { body_rows: &rows[start_index..], ..table });
}

fn are_equal_except_digits(grid: &Grid, left: &[Cell], right: &[Cell]) -> bool {
    let iter_non_digits = |cell| grid.get_text(cell).bytes().filter(|byte| !byte.is_ascii_digit());
    left.len() == right.len()
        && left.iter().zip(right).all(|(a, b)| a.column == b.column && iter_non_digits(a).eq(iter_non_digits(b)))
}
