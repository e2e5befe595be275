//! Distinguishes data tables from layout tables, and arranges the cells of a data table in a [`Grid`].

use footnote_text::is_amount;

use super::flat_dom::FlatDom;
use crate::{
    ExtractError,
    grid::{Grid, MergedRange},
};

const CELL_SEPARATOR_BYTES: usize = " | ".len();
const MAX_COLUMNS: usize = 256;

pub struct TableRow {
    pub is_header: bool,
    pub cells: Vec<TableCell>,
}

pub struct TableCell {
    pub node_index: usize,
    column: usize,
    column_span: usize,
    row_span: usize,
}

/// The node indexes of a `<tr>` and of its `<td>` and `<th>` children.
struct SourceRow {
    index: usize,
    cells: Vec<usize>,
}

/// Returns `None` if `table` is a layout table or if its text does not fit in `remaining_bytes`, which is the budget
/// for all tables of the page and is decremented.
pub fn position_cells(dom: &FlatDom, table: usize, remaining_bytes: &mut usize) -> Option<Vec<TableRow>> {
    let source_rows = collect_rows(dom, table);
    if !is_data_table(dom, table, &source_rows) {
        return None;
    }

    let parse_span = |cell: usize, name| dom[cell].get_attribute(name)?.trim().parse::<usize>().ok();
    let mut column_count = 0;
    let mut rows: Vec<TableRow> = Vec::new();
    // A rowspan ends with its <thead>, <tbody> or <tfoot>.
    for row_group in source_rows.chunk_by(|a, b| dom[a.index].parent == dom[b.index].parent) {
        // For each column, the index in `row_group` of the first row that no rowspan covers.
        let mut free_row_indexes: Vec<usize> = Vec::new();
        for (row_index, row) in row_group.iter().enumerate() {
            let mut cells = Vec::new();
            let mut column = 0;
            for &node_index in &row.cells {
                while free_row_indexes.get(column).is_some_and(|free_row_index| *free_row_index > row_index) {
                    column += 1;
                }
                let max_column_span = MAX_COLUMNS.saturating_sub(column).max(1);
                let column_span = parse_span(node_index, "colspan").unwrap_or(1).clamp(1, max_column_span);
                let max_row_span = row_group.len() - row_index;
                let row_span = match parse_span(node_index, "rowspan") {
                    Some(0) => max_row_span,
                    row_span => row_span.unwrap_or(1).min(max_row_span),
                };
                let cell_bytes = dom[node_index].stats.text_bytes + CELL_SEPARATOR_BYTES;
                *remaining_bytes = remaining_bytes.checked_sub(cell_bytes.saturating_mul(row_span * column_span))?;
                cells.push(TableCell { node_index, column, column_span, row_span });
                free_row_indexes.resize(free_row_indexes.len().max(column + column_span), 0);
                free_row_indexes[column..column + column_span].fill(row_index + row_span);
                column_count = column_count.max(column + 1);
                column += column_span;
            }
            rows.push(TableRow { is_header: is_header_row(dom, row, rows.last()), cells });
        }
    }
    *remaining_bytes = remaining_bytes.checked_sub(column_count.saturating_mul(rows.len() * CELL_SEPARATOR_BYTES))?;
    Some(rows)
}

/// `cell_lines` has the lines of each cell of each of `rows`. Empty rows are left out, since they only add spacing.
pub fn build_grid(rows: &[TableRow], cell_lines: &[Vec<Vec<&str>>]) -> Result<Grid, ExtractError> {
    let mut grid_rows = vec![0];
    for (row, lines) in rows.iter().zip(cell_lines) {
        grid_rows.push(grid_rows[grid_rows.len() - 1] + count_stacked_rows(row, lines) as u32);
    }

    let mut grid = Grid::default();
    let mut merged_ranges = Vec::new();
    for (row_index, (row, row_lines)) in rows.iter().zip(cell_lines).enumerate() {
        let first_row = grid_rows[row_index];
        let stacked_row_count = grid_rows[row_index + 1] - first_row;
        if row.is_header && stacked_row_count > 0 {
            grid.mark_header_row(first_row);
        }
        for (cell, lines) in row.cells.iter().zip(row_lines).filter(|(_, lines)| !lines.is_empty()) {
            let (column, column_span) = (cell.column as u32, cell.column_span as u32);
            if stacked_row_count > 1 && lines.len() > 1 && cell.row_span == 1 {
                for (grid_row, line) in (first_row..).zip(lines) {
                    grid.add_cell(grid_row, column, line)?;
                }
                continue;
            }
            grid.add_cell(first_row, column, &join_lines(lines))?;
            let row_span = grid_rows[row_index + cell.row_span] - first_row;
            if row_span > 1 || column_span > 1 {
                merged_ranges.push(MergedRange::from_spans(first_row, column, row_span, column_span));
            }
        }
    }
    grid.merge_cells(&merged_ranges);
    grid.join_affix_cells();
    Ok(grid)
}

/// Returns how many rows a reader sees in `row`. Some tables stack several labels in one cell, and their amounts in the
/// next.
fn count_stacked_rows(row: &TableRow, cell_lines: &[Vec<&str>]) -> usize {
    let cells = row.cells.iter().zip(cell_lines);
    let stacks: Vec<_> =
        cells.filter(|(cell, lines)| cell.row_span == 1 && lines.len() > 1).map(|(_, lines)| lines).collect();
    let is_new_label = |line: &&str| !line.starts_with(|c: char| c.is_lowercase() || c == '(');
    match &stacks[..] {
        [labels, values @ ..]
            if !row.is_header
                && labels.iter().all(is_new_label)
                && values.iter().all(|lines| lines.len() == labels.len())
                && values.iter().any(|lines| lines.iter().all(|line| is_amount(line))) =>
        {
            labels.len()
        }
        _ => usize::from(cell_lines.iter().any(|lines| !lines.is_empty())),
    }
}

/// A semicolon keeps the numbers of two lines from reading as one number with grouped digits.
fn join_lines(lines: &[&str]) -> String {
    let mut text = String::new();
    for line in lines {
        if !text.is_empty() {
            text += if text.ends_with(char::is_numeric) && line.starts_with(char::is_numeric) { "; " } else { " " };
        }
        text += line;
    }
    text
}

/// Collects the rows that are children of `table` or of one of its row groups.
fn collect_rows(dom: &FlatDom, table: usize) -> Vec<SourceRow> {
    let collect_cells = |row| dom.iter_children(row).filter(|&child| dom[child].is_table_cell()).collect();
    dom.iter_children(table)
        .flat_map(|child| std::iter::once(child).chain(dom.iter_children(child)))
        .filter(|&index| dom[index].tag == "tr")
        .map(|index| SourceRow { index, cells: collect_cells(index) })
        .collect()
}

fn is_header_row(dom: &FlatDom, row: &SourceRow, previous_row: Option<&TableRow>) -> bool {
    if dom[dom[row.index].parent].tag == "thead" {
        return true;
    }
    let cells = &row.cells;
    let has_only_header_cells = cells.iter().all(|&cell| dom[cell].tag == "th" || dom[cell].stats.text_bytes == 0)
        && cells.iter().any(|&cell| dom[cell].tag == "th");
    match previous_row {
        Some(previous_row) => has_only_header_cells && (previous_row.is_header || cells.len() > 2),
        None => has_only_header_cells || (cells.len() > 1 && cells.iter().all(|&cell| is_bold_or_empty(dom, cell))),
    }
}

fn is_bold_or_empty(dom: &FlatDom, cell: usize) -> bool {
    let text_bytes = dom[cell].stats.text_bytes;
    let mut first_nodes = dom.iter_subtree(cell).take(5).map(|index| &dom[index]);
    text_bytes == 0 || first_nodes.any(|node| matches!(node.tag, "b" | "strong") && node.stats.text_bytes == text_bytes)
}

fn is_data_table(dom: &FlatDom, table: usize, rows: &[SourceRow]) -> bool {
    if matches!(dom[table].role, "presentation" | "none")
        || rows.iter().all(|row| row.cells.len() < 2)
        || dom[table].stats.landmark_count > 0
    {
        return false;
    }
    let iter_cells = || rows.iter().flat_map(|row| &row.cells).map(|&cell| &dom[cell]);
    // A table that is made of ARIA roles can have text outside its cells.
    let captions = dom.iter_children(table).map(|child| &dom[child]).filter(|child| child.tag == "caption");
    if iter_cells().chain(captions).map(|node| node.stats.text_bytes).sum::<usize>() < dom[table].stats.text_bytes {
        return false;
    }
    let are_cells_shorter_than = |max_bytes| iter_cells().all(|cell| cell.stats.text_bytes < max_bytes);
    let contains_tag = |tag| dom.iter_subtree(table).skip(1).any(|index| dom[index].tag == tag);
    if iter_cells().any(|cell| cell.tag == "th") {
        !contains_tag("table") || are_cells_shorter_than(1000)
    } else {
        are_cells_shorter_than(if rows.len() > 1 { 600 } else { 100 }) && !contains_tag("table") && !contains_tag("pre")
    }
}
