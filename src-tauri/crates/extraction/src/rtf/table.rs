//! Collects the rows of a table. RTF has no columns: each row lists the right edges of its own cells.

use footnote_domain::{Document, PartKind};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::{
    ExtractError,
    grid::{Grid, MergedRange},
};

/// Closer edges in different rows are the same column boundary. An inch has 1,440 twips.
const EDGE_TOLERANCE_TWIPS: u32 = 40;
/// Stands in for the width of a cell that its row does not define.
const DEFAULT_CELL_TWIPS: i32 = 1000;

#[derive(Clone, Copy, Default)]
pub struct CellDefinition {
    pub right_edge: i32,
    pub is_merged_left: bool,
    pub is_merged_up: bool,
}

/// The paragraphs of a cell.
pub type CellContent = Vec<String>;

#[derive(Default)]
pub struct Table {
    rows: Vec<Vec<(CellDefinition, CellContent)>>,
}

impl Table {
    pub fn add_row(&mut self, definitions: &[CellDefinition], cells: Vec<CellContent>) {
        let mut previous_edge = 0i32;
        let define_cell = |(index, content)| {
            let right_edge = previous_edge.saturating_add(DEFAULT_CELL_TWIPS);
            let default = CellDefinition { right_edge, ..CellDefinition::default() };
            let definition: CellDefinition = definitions.get(index).copied().unwrap_or(default);
            previous_edge = definition.right_edge;
            (definition, content)
        };
        self.rows.push(cells.into_iter().enumerate().map(define_cell).collect());
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn write_tables(self, document: &mut Document) -> Result<(), ExtractError> {
        // A single-column table is a layout frame around ordinary text.
        if self.rows.iter().all(|row| row.len() == 1) {
            let paragraphs = self.rows.iter().flatten().flat_map(|(_, paragraphs)| paragraphs);
            paragraphs.for_each(|text| document.push_part(PartKind::Paragraph, text));
            return Ok(());
        }
        // If all rows have as many cells, each is a column, however its width varies.
        let is_uniform = self.rows.iter().map(Vec::len).all_equal();
        let mut edges = self.rows.iter().flatten().map(|(cell, _)| cell.right_edge).sorted_unstable().collect_vec();
        edges.dedup_by(|edge, kept_edge| edge.abs_diff(*kept_edge) <= EDGE_TOLERANCE_TWIPS);

        let mut grid = Grid::default();
        let mut merged_ranges: Vec<MergedRange> = Vec::new();
        // For each column, the index in `merged_ranges` of the last cell that starts in it.
        let mut range_index_by_column: FxHashMap<u32, usize> = FxHashMap::default();
        for (row_index, row) in (0..).zip(self.rows) {
            let mut column = 0;
            for (cell, paragraphs) in row {
                let edge_count =
                    if is_uniform { 0 } else { edges.partition_point(|edge| *edge <= cell.right_edge) as u32 };
                let column_span = edge_count.saturating_sub(column).max(1);
                let range = MergedRange::from_spans(row_index, column, 1, column_span);
                match (range_index_by_column.get(&column), merged_ranges.last_mut()) {
                    (Some(&index), _) if cell.is_merged_up => merged_ranges[index].last_row = row_index,
                    (_, Some(previous)) if cell.is_merged_left && column > 0 && paragraphs.is_empty() => {
                        if previous.first_row == row_index {
                            previous.last_column = range.last_column;
                        }
                    }
                    _ => {
                        grid.add_cell(row_index, column, &paragraphs.join(" "))?;
                        range_index_by_column.insert(column, merged_ranges.len());
                        merged_ranges.push(range);
                    }
                }
                column += column_span;
            }
        }
        grid.merge_cells(&merged_ranges);
        grid.join_affix_cells();
        grid.write_tables(None, document)
    }
}
