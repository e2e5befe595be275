//! Removes the hidden rows and columns of a worksheet from its grid.

use std::ops::RangeInclusive;

use super::cells::Grid;

/// A set of row or column indexes.
#[derive(Default)]
pub struct HiddenIndexes {
    /// Disjoint ranges in ascending order, each with the count of the indexes in the ranges before it.
    ranges: Vec<(RangeInclusive<u32>, u32)>,
}

impl HiddenIndexes {
    /// Files list rows and columns in ascending order. Indexes up to the end of an earlier range are ignored.
    pub fn add_range(&mut self, first_index: u32, last_index: u32) {
        let next_index = self.ranges.last().map_or(0, |(range, _)| range.end().saturating_add(1));
        let range = first_index.max(next_index)..=last_index.min(u32::MAX - 1);
        if !range.is_empty() {
            self.ranges.push((range, self.count_hidden_before(next_index)));
        }
    }

    fn count_hidden_before(&self, index: u32) -> u32 {
        let earlier_ranges = &self.ranges[..self.ranges.partition_point(|(range, _)| *range.start() < index)];
        earlier_ranges.last().map_or(0, |(range, count)| count + index.min(range.end() + 1) - range.start())
    }

    /// The inverse of the renumbering: the index in the file of the visible row or column `visible_index`.
    pub(super) fn to_original_index(&self, visible_index: u32) -> u32 {
        let earlier_count = self.ranges.partition_point(|(range, count)| range.start() - count <= visible_index);
        let last_range = self.ranges[..earlier_count].last();
        visible_index.saturating_add(last_range.map_or(0, |(range, count)| count + (range.end() - range.start()) + 1))
    }

    /// Renumbers `first_index..=last_index` without the hidden indexes. Returns `None` if all of them are hidden.
    fn to_visible_range(&self, first_index: u32, last_index: u32) -> Option<(u32, u32)> {
        let [start, end] =
            [first_index, last_index.saturating_add(1)].map(|index| index - self.count_hidden_before(index));
        (start < end).then(|| (start, end - 1))
    }
}

impl Grid {
    /// Closes the gap, because an empty row can end a table. Returns whether any cell was removed.
    pub fn remove_rows(&mut self, hidden_rows: &HiddenIndexes) -> bool {
        let cell_count = self.cells.len();
        self.cells.retain_mut(|cell| {
            hidden_rows.to_visible_range(cell.row, cell.row).map(|(row, _)| cell.row = row).is_some()
        });
        self.cells.len() < cell_count
    }

    /// A merged cell remains if any of its columns is visible. Returns whether any cell was removed.
    pub fn remove_columns(&mut self, hidden_columns: &HiddenIndexes) -> bool {
        let cell_count = self.cells.len();
        self.cells.retain_mut(|cell| {
            let visible_range = hidden_columns.to_visible_range(cell.column, cell.last_column);
            visible_range.map(|range| (cell.column, cell.last_column) = range).is_some()
        });
        self.cells.len() < cell_count
    }
}
