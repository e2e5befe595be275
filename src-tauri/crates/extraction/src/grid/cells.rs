//! Sparse cell storage, with merged cells and the limit on text size.

use std::ops::Range;

use footnote_domain::StoredValue;
use footnote_text::{CURRENCY_SYMBOLS, is_amount, is_quantity, is_year};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::{ExtractError, ExtractLimit};

/// Empty cells and shared strings can expand to far more text than the file contains.
const MAX_TEXT_BYTES: usize = 150_000_000;
const CELL_SEPARATOR_BYTES: usize = " | ".len();
/// A longer merged cell is prose, which is written only in its first row.
const MAX_REPEATED_CELL_BYTES: usize = 500;
/// Bounds the work for overlapping or oversized merged ranges: the sum of the non-empty rows that they cover.
const MAX_MERGED_ROWS: usize = 4_000_000;

/// Non-empty rows from top to bottom, each with its non-empty cells from left to right.
pub(super) type Rows<'a> = &'a [&'a [Cell]];

/// Stores only non-empty cells, so memory use does not depend on their positions.
#[derive(Default)]
pub struct Grid {
    /// The concatenated text of all cells.
    text: String,
    pub(super) cells: Vec<Cell>,
    stored_values: Vec<StoredValue>,
    marked_header_rows: FxHashSet<u32>,
}

#[derive(Clone)]
pub(super) struct Cell {
    pub row: u32,
    pub column: u32,
    /// Greater than `column` if the cell is merged across columns.
    pub last_column: u32,
    /// A byte range of [`Grid::text`].
    text_range: Range<u32>,
    /// An index of [`Grid::stored_values`].
    value_index: Option<u32>,
}

impl Cell {
    fn get_position(&self) -> (u32, u32) {
        (self.row, self.column)
    }

    /// Whether both cells occupy a common column.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.column <= other.last_column && other.column <= self.last_column
    }

    /// Whether both are rows of one merged cell.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        self.text_range == other.text_range
    }
}

/// Whether no empty row separates `upper` from `lower`.
pub(super) fn are_adjacent(upper: &[Cell], lower: &[Cell]) -> bool {
    lower[0].row - upper[0].row == 1
}

/// The inclusive bounds of a merged cell.
#[derive(Clone, Copy)]
pub struct MergedRange {
    pub first_row: u32,
    pub first_column: u32,
    pub last_row: u32,
    pub last_column: u32,
}

impl MergedRange {
    /// `row_span` and `column_span` must be at least 1.
    pub fn from_spans(first_row: u32, first_column: u32, row_span: u32, column_span: u32) -> Self {
        Self {
            first_row,
            first_column,
            last_row: first_row.saturating_add(row_span - 1),
            last_column: first_column.saturating_add(column_span - 1),
        }
    }
}

impl Grid {
    /// Adds the trimmed `text`, unless it is empty.
    pub fn add_cell(&mut self, row: u32, column: u32, text: &str) -> Result<(), ExtractError> {
        self.add_formatted_cell(row, column, text, None)
    }

    /// Adds a workbook cell. `stored_value` is the value that `text` displays, if the two differ.
    pub fn add_formatted_cell(
        &mut self,
        row: u32,
        column: u32,
        text: &str,
        stored_value: Option<StoredValue>,
    ) -> Result<(), ExtractError> {
        let text = text.trim_matches(|character: char| character.is_whitespace() || character.is_control());
        if text.is_empty() {
            return Ok(());
        }
        check_text_size(self.text.len() + text.len() + CELL_SEPARATOR_BYTES * self.cells.len())?;
        let start_offset = self.text.len() as u32;
        self.text.push_str(text);
        let text_range = start_offset..self.text.len() as u32;
        let value_index = stored_value.is_some().then_some(self.stored_values.len() as u32);
        self.stored_values.extend(stored_value);
        self.cells.push(Cell { row, column, last_column: column, text_range, value_index });
        Ok(())
    }

    /// Records that the markup declares `row` a header. Without a mark, headers are inferred from the cells.
    pub fn mark_header_row(&mut self, row: u32) {
        self.marked_header_rows.insert(row);
    }

    /// Records the width of each merged cell, removes the cells that it covers, and copies its text to each non-empty
    /// row that it covers. An amount is not copied, because it would be counted twice.
    pub fn merge_cells(&mut self, merged_ranges: &[MergedRange]) {
        self.sort_cells();
        let used_rows: Vec<u32> = self.cells.iter().map(|cell| cell.row).dedup().collect();
        let label_column = self.cells.iter().map(|cell| cell.column).min();
        let mut copies = Vec::new();
        let mut remaining_row_count = MAX_MERGED_ROWS;
        for range in merged_ranges {
            let position = (range.first_row, range.first_column);
            let Ok(cell_index) = self.cells.binary_search_by_key(&position, Cell::get_position) else { continue };
            self.cells[cell_index].last_column = range.last_column.max(range.first_column);
            let cell = self.cells[cell_index].clone();
            let text = self.get_text(&cell);
            // "2000" is a year in the label column, and may be an amount in any other.
            let is_amount = || is_quantity(text) || (is_year(text) && Some(cell.column) != label_column);
            let should_copy = range.last_row > cell.row && text.len() <= MAX_REPEATED_CELL_BYTES && !is_amount();
            let first_row_index = used_rows.partition_point(|row| *row < cell.row);
            let covered_rows = used_rows[first_row_index..].iter().take_while(|row| **row <= range.last_row);
            for &row in covered_rows.take(remaining_row_count) {
                remaining_row_count -= 1;
                let first_covered_column = if row == cell.row { cell.column.saturating_add(1) } else { cell.column };
                self.clear_cells(row, first_covered_column, cell.last_column);
                copies.extend((should_copy && row > cell.row).then(|| Cell { row, ..cell.clone() }));
            }
        }
        self.cells.append(&mut copies);
        self.cells.retain(|cell| !cell.text_range.is_empty());
    }

    /// A workbook keeps the values that a merged cell covers, but does not display them.
    fn clear_cells(&mut self, row: u32, first_column: u32, last_column: u32) {
        let start_index = self.cells.partition_point(|cell| cell.get_position() < (row, first_column));
        for cell in self.cells[start_index..].iter_mut().take_while(|cell| cell.get_position() <= (row, last_column)) {
            cell.text_range = 0..0;
        }
    }

    /// Joins a currency symbol, closing parenthesis or percent sign that has a cell of its own to its number. Typeset
    /// financial statements use such cells to align digits. Call this after [`Self::merge_cells`].
    pub fn join_affix_cells(&mut self) {
        self.sort_cells();
        for cell in std::mem::take(&mut self.cells) {
            let previous = self.cells.last().filter(|previous| previous.row == cell.row);
            let previous = previous.filter(|previous| previous.last_column.checked_add(1) == Some(cell.column));
            let joined_text = previous.and_then(|previous| join_affix(self.get_text(previous), self.get_text(&cell)));
            match (joined_text, self.cells.last_mut()) {
                (Some(text), Some(previous)) => {
                    previous.text_range = self.text.len() as u32..(self.text.len() + text.len()) as u32;
                    previous.last_column = cell.last_column;
                    self.text.push_str(&text);
                }
                _ => self.cells.push(cell),
            }
        }
    }

    /// Sorts the cells in row-major order. Of several cells at one position, the first that was added remains.
    pub(super) fn sort_cells(&mut self) {
        if !self.cells.is_sorted_by_key(Cell::get_position) {
            self.cells.sort_by_key(Cell::get_position);
        }
        self.cells.dedup_by_key(|cell| cell.get_position());
    }

    /// Returns the non-empty rows. Requires a preceding call of [`Self::sort_cells`].
    pub(super) fn collect_rows(&self) -> Vec<&[Cell]> {
        self.cells.chunk_by(|a, b| a.row == b.row).collect()
    }

    pub(super) fn get_text(&self, cell: &Cell) -> &str {
        &self.text[cell.text_range.start as usize..cell.text_range.end as usize]
    }

    pub(super) fn get_stored_value(&self, cell: &Cell) -> Option<&StoredValue> {
        self.stored_values.get(cell.value_index? as usize)
    }

    pub(super) fn contains_amount(&self, cells: &[Cell]) -> bool {
        cells.iter().any(|cell| is_amount(self.get_text(cell)))
    }

    pub(super) fn is_marked_header(&self, row: &[Cell]) -> bool {
        self.marked_header_rows.contains(&row[0].row)
    }
}

/// Returns the concatenation of `left` and `right` if one is an affix of the other.
fn join_affix(left: &str, right: &str) -> Option<String> {
    let is_prefix = left.chars().exactly_one().is_ok_and(|character| CURRENCY_SYMBOLS.contains(character));
    let is_value = |text: &str| is_amount(text) || is_year(text);
    let is_joined = (is_prefix && (is_value(right) || matches!(right, "-" | "–" | "—")))
        || (matches!(right, ")" | "%" | ")%" | "%)") && is_value(left) && !left.ends_with([')', '%']));
    is_joined.then(|| format!("{left}{right}"))
}

pub fn check_text_size(size_bytes: usize) -> Result<(), ExtractError> {
    if size_bytes > MAX_TEXT_BYTES {
        return Err(ExtractLimit::TextSize { max_bytes: MAX_TEXT_BYTES }.into());
    }
    Ok(())
}
