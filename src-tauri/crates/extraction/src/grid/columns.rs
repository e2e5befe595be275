//! Decides which output column each cell of a table is in, and which columns each header cell applies to.

use std::ops::RangeInclusive;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{
    cells::{Cell, Grid},
    headers::Table,
};

/// The grid column at which each output column starts, in ascending order.
pub(super) struct Columns(pub Vec<u32>);

impl Columns {
    /// Omits empty columns, and joins neighbors that exist only for alignment: a header spans both, and no row has
    /// separate cells in them.
    pub fn from_table(table: &Table) -> Self {
        let iter_rows = || table.header_rows.iter().chain(table.body_rows).copied();
        let start_columns: FxHashSet<u32> = iter_rows().flatten().map(|cell| cell.column).collect();
        let used_columns = Self(start_columns.into_iter().sorted_unstable().collect());
        let mut is_spanned_from_left = vec![false; used_columns.0.len()];
        for cell in table.header_rows.iter().copied().flatten() {
            let indexes = used_columns.get_index(cell.column) + 1..=used_columns.get_index(cell.last_column);
            is_spanned_from_left.get_mut(indexes).unwrap_or_default().fill(true);
        }
        if !is_spanned_from_left.contains(&true) {
            return used_columns;
        }
        // For each used column, the last grid column that the left neighbor of any of its cells occupies.
        let mut neighbor_ends: Vec<Option<u32>> = vec![None; used_columns.0.len()];
        for [left, right] in iter_rows().flat_map(<[Cell]>::array_windows) {
            let neighbor_end = &mut neighbor_ends[used_columns.get_index(right.column)];
            *neighbor_end = (*neighbor_end).max(Some(left.last_column));
        }
        let mut columns: Vec<u32> = Vec::new();
        for (index, column) in used_columns.0.into_iter().enumerate() {
            if !is_spanned_from_left[index] || neighbor_ends[index] >= columns.last().copied() {
                columns.push(column);
            }
        }
        Self(columns)
    }

    /// Returns the index of the last output column that starts at or before `grid_column`.
    pub fn get_index(&self, grid_column: u32) -> usize {
        self.0.partition_point(|start_column| *start_column <= grid_column).saturating_sub(1)
    }
}

/// Returns the cells of `row`, a header above `lower_row`, with each name of a group extended over the group's columns.
/// Without merged cells, such a name can be above any one column of its group.
pub(super) fn extend_group_names(grid: &Grid, row: &[Cell], lower_row: &[Cell]) -> Vec<Cell> {
    let mut cells = row.to_vec();
    if row.iter().any(|cell| cell.last_column > cell.column) {
        return cells;
    }
    for groups in [group_by_repeated_names(grid, lower_row), group_by_empty_columns(lower_row)] {
        let find_only_cell = |group: &RangeInclusive<u32>| {
            let start = row.partition_point(|cell| cell.column < *group.start());
            (row.partition_point(|cell| cell.column <= *group.end()) == start + 1).then_some(start)
        };
        let cell_indexes: Option<Vec<usize>> = groups.iter().map(find_only_cell).collect();
        if let Some(cell_indexes) = cell_indexes.filter(|indexes| indexes.len() > 1) {
            for (index, group) in cell_indexes.into_iter().zip(groups) {
                (cells[index].column, cells[index].last_column) = group.into_inner();
            }
            break;
        }
    }
    cells
}

/// Finds the groups of a row such as "Route, Sales, Profit, Sales, Profit". The last group extends as far as it repeats
/// the first.
fn group_by_repeated_names(grid: &Grid, row: &[Cell]) -> Vec<RangeInclusive<u32>> {
    let names = row.iter().map(|cell| grid.get_text(cell)).collect_vec();
    let counts = names.iter().counts();
    let Some(first_name) = names.iter().find(|name| counts[name] > 1) else { return Vec::new() };
    let mut bounds = names.iter().positions(|name| name == first_name).collect_vec();
    let last_start = bounds[bounds.len() - 1];
    let repeated_count = names[last_start..].iter().zip(&names[bounds[0]..]).take_while(|(a, b)| a == b).count();
    bounds.push(last_start + repeated_count);
    bounds.array_windows().map(|&[start, end]| row[start].column..=row[end - 1].last_column).collect()
}

/// Finds the runs of names that empty columns separate. The first run starts after the column of row labels.
fn group_by_empty_columns(row: &[Cell]) -> Vec<RangeInclusive<u32>> {
    let runs =
        row.chunk_by(|left, right| right.column <= left.last_column.saturating_add(1)).filter(|run| run.len() > 1);
    let groups = runs.map(|run| run[0].column..=run[run.len() - 1].last_column).collect_vec();
    let get_width = |group: &RangeInclusive<u32>| group.end() - group.start();
    match &groups[..] {
        [first, second, ..] if get_width(first) == get_width(second) + 1 => {
            std::iter::once(first.start() + 1..=*first.end()).chain(groups[1..].iter().cloned()).collect()
        }
        [first, second, ..] if get_width(first) == get_width(second) => groups,
        _ => Vec::new(),
    }
}
