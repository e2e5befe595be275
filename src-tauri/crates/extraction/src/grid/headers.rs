//! Splits the rows of one table into title, header and body rows.

use footnote_text::{is_amount, is_year};

use super::cells::{Cell, Grid, Rows, are_adjacent};

/// How many leading rows of a table are searched for its header.
const MAX_HEADER_SEARCH_ROWS: usize = 40;
pub(super) const MAX_HEADER_ROWS: usize = 5;
/// How many rows below a header are searched for the columns that hold amounts.
const AMOUNT_SEARCH_ROWS: usize = 8;
/// Fewer numbers in a row do not count as a sequence of column names.
const MIN_HEADER_SEQUENCE_LENGTH: usize = 3;
/// In lowercase.
const MISSING_VALUE_MARKERS: [&str; 8] = ["-", "–", "—", "n/a", "na", "null", "none", "tbd"];

#[derive(Clone)]
pub(super) struct Table<'a> {
    pub title_rows: Vec<&'a [Cell]>,
    pub header_rows: Vec<&'a [Cell]>,
    pub body_rows: Rows<'a>,
}

pub(super) fn split_table<'a>(grid: &Grid, rows: Rows<'a>) -> Table<'a> {
    let search_rows = &rows[..rows.len().min(MAX_HEADER_SEARCH_ROWS)];
    let table_width = search_rows.iter().map(|row| row.len()).max().unwrap_or(0);
    let Some(first_index) = (0..search_rows.len()).find(|&index| !is_title_row(grid, &rows[index..], table_width))
    else {
        return Table { title_rows: Vec::new(), header_rows: Vec::new(), body_rows: rows };
    };
    let first_row = rows[first_index];
    let (mut start, mut end) = (first_index, first_index);
    if grid.is_marked_header(first_row)
        || rows
            .get(first_index + 1)
            .is_some_and(|next_row| is_header_row(grid, first_row) && !has_same_units(grid, first_row, next_row))
    {
        end += 1;
        while end - start < MAX_HEADER_ROWS && is_subheader_row(grid, &rows[start..end], &rows[end..]) {
            end += 1;
        }
        while end - start < MAX_HEADER_ROWS && start > 0 && is_group_row(grid, rows[start - 1], &rows[start..end]) {
            start -= 1;
        }
    }
    Table { title_rows: rows[..start].to_vec(), header_rows: rows[start..end].to_vec(), body_rows: &rows[end..] }
}

/// Whether `rows[0]` is a title or a note above the table. `table_width` is the cell count of the widest row.
fn is_title_row(grid: &Grid, rows: Rows, table_width: usize) -> bool {
    let row = rows[0];
    let adjacent_row = rows.get(1).copied().filter(|next_row| are_adjacent(row, next_row));
    if let [cell] = row {
        // The header of a two-column table has a single cell if its corner is empty.
        let is_above_value = |label: &Cell, value: &Cell| cell.overlaps(value) && !cell.overlaps(label);
        return !(table_width == 2 && matches!(adjacent_row, Some([label, value]) if is_above_value(label, value)));
    }
    let row_width: usize = row.iter().map(|cell| (cell.last_column - cell.column) as usize + 1).sum();
    if row_width >= table_width || grid.is_marked_header(row) {
        return false;
    }
    // Data exports often start with key-value rows such as "Account:, 1234".
    let is_key_value_row = row_width == 2
        && (grid.get_text(&row[0]).ends_with(':') || adjacent_row.is_none() || grid.contains_amount(row));
    let mut later_rows = rows.iter().take(MAX_HEADER_SEARCH_ROWS).skip(1);
    let has_later_header = later_rows.any(|later_row| later_row.len() > row_width && !grid.contains_amount(later_row));
    has_later_header && (row_width * 2 <= table_width || is_key_value_row)
}

/// A header contains no amounts, unless they are an increasing arithmetic sequence such as the days of a month.
fn is_header_row(grid: &Grid, row: &[Cell]) -> bool {
    let amounts = row.iter().map(|cell| grid.get_text(cell)).filter(|text| is_amount(text));
    let Ok(numbers) = amounts.map(|text| text.parse::<u16>().map(i32::from)).collect::<Result<Vec<_>, _>>() else {
        return false;
    };
    if numbers.len() < MIN_HEADER_SEQUENCE_LENGTH {
        return numbers.is_empty();
    }
    let step = numbers[1] - numbers[0];
    step > 0 && numbers.array_windows().all(|[previous, number]| number - previous == step)
}

/// Whether the values of both labeled rows are numbers with the same unit, such as "4 - 20 years" above "9 years".
fn has_same_units(grid: &Grid, upper: &[Cell], lower: &[Cell]) -> bool {
    let find_unit = |cell| {
        let (number, unit) = grid.get_text(cell).rsplit_once(' ')?;
        let is_number =
            number.starts_with(char::is_numeric) && !number.contains(char::is_alphabetic) && !is_year(number);
        (is_number && unit.chars().all(char::is_alphabetic)).then_some(unit)
    };
    upper.len() > 1
        && upper.len() == lower.len()
        && upper.iter().zip(lower).skip(1).all(|(a, b)| find_unit(a).is_some_and(|unit| find_unit(b) == Some(unit)))
}

/// Whether every cell of `row` can be a column name.
pub(super) fn has_only_names(grid: &Grid, row: &[Cell]) -> bool {
    let is_missing_value = |text: &str| MISSING_VALUE_MARKERS.iter().any(|marker| marker.eq_ignore_ascii_case(text));
    row.iter().map(|cell| grid.get_text(cell)).all(|text| !is_amount(text) && !is_missing_value(text))
}

/// Whether `row`, which is above `header_rows`, names groups of their columns.
fn is_group_row(grid: &Grid, row: &[Cell], header_rows: Rows) -> bool {
    let column_names = header_rows[header_rows.len() - 1];
    let is_group = match row {
        // A cell that spans all columns of values is a caption.
        [cell] => {
            let covered_count = column_names.iter().filter(|name| cell.overlaps(name)).count();
            let is_outside = |name: &Cell| !cell.overlaps(name);
            covered_count > 1 && cell.column > 0 && column_names[1..].iter().any(is_outside)
        }
        // Without merged cells, as in CSV, empty cells separate the names of the groups.
        _ => row.array_windows().any(|[cell, next_cell]| next_cell.column - cell.column > 1),
    };
    is_group && are_adjacent(row, header_rows[0]) && is_header_row(grid, row)
}

/// Whether `rows[0]`, which follows `header_rows`, is a further row of column names or of units.
fn is_subheader_row(grid: &Grid, header_rows: Rows, rows: Rows) -> bool {
    let [row, later_rows @ ..] = rows else { return false };
    if grid.is_marked_header(row) && row.len() > 1 {
        return true;
    }
    let previous_row = header_rows[header_rows.len() - 1];
    let data_rows: Vec<_> =
        later_rows.iter().take(AMOUNT_SEARCH_ROWS).filter(|row| grid.contains_amount(row)).collect();
    // Below two header rows of a table without amounts, the first row with a label is data.
    if data_rows.is_empty() && header_rows.len() > 1 && row[0].column < previous_row[0].column {
        return false;
    }
    // A merged cell whose columns are only those of a currency symbol and its number is not subdivided.
    let is_subdivided = |group: &Cell| find_overlapping_cells(row, group).len() > 1;
    if !later_rows.is_empty() && previous_row.iter().any(is_subdivided) && is_header_row(grid, row) {
        return true;
    }

    let Some(label_column) = data_rows.iter().map(|data_row| data_row[0].column).min() else { return false };
    let is_above_amount = |cell: &&Cell| {
        cell.column > label_column
            && data_rows.iter().any(|data_row| grid.contains_amount(find_overlapping_cells(data_row, cell)))
    };
    let names: Vec<&Cell> = row.iter().filter(is_above_amount).collect();
    let is_unnamed = |cell: &&Cell| header_rows.iter().all(|header| find_overlapping_cells(header, cell).is_empty());
    let repeats_name = |[left, right]: &[Cell; 2]| grid.get_text(left) == grid.get_text(right);
    // A first data row can also have words in place of amounts, but it has a label, and its columns are named.
    let is_header_incomplete = names.iter().any(is_unnamed)
        || previous_row.array_windows().any(repeats_name)
        || find_overlapping_cells(previous_row, &row[0]).iter().any(|cell| cell.is_copy_of(&row[0]));
    let is_unlabeled = row[0].column > label_column && !grid.contains_amount(row);
    names.len() * 2 >= row.len() && (is_unlabeled || (is_header_incomplete && has_only_names(grid, row)))
}

/// Returns the cells of `row` that share a column with `cell`.
pub(super) fn find_overlapping_cells<'a>(row: &'a [Cell], cell: &Cell) -> &'a [Cell] {
    let end = row.partition_point(|other| other.column <= cell.last_column);
    let start = row[..end].partition_point(|other| other.last_column < cell.column);
    &row[start..end]
}
