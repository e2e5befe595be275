//! Writes the tables of a [`Grid`] to a [`Document`], omitting empty columns.

use footnote_domain::{Document, PartKind, split_row};
use itertools::Itertools;

use super::{
    cells::{Cell, Grid, Rows, check_text_size},
    columns::{Columns, extend_group_names},
    headers::Table,
    layout::find_tables,
};
use crate::ExtractError;

/// Captions are repeated with every quoted row, so their count and size are limited.
const MAX_CAPTIONS: usize = 4;
const MAX_CAPTION_BYTES: usize = 300;

impl Grid {
    /// `sheet_name` becomes the first caption of each table.
    pub fn write_tables(mut self, sheet_name: Option<&str>, document: &mut Document) -> Result<(), ExtractError> {
        self.sort_cells();
        let rows = self.collect_rows();
        for table in find_tables(&self, &rows) {
            write_titles(&self, sheet_name, &table.title_rows, document);
            write_rows(&self, &table, document)?;
        }
        Ok(())
    }

    /// Writes a grid whose structure is known: a marked first row is the header, and all other rows are data.
    pub fn write_single_table(mut self, document: &mut Document) -> Result<(), ExtractError> {
        self.sort_cells();
        let rows = self.collect_rows();
        let (header_rows, body_rows) = rows.split_at(rows.first().is_some_and(|row| self.is_marked_header(row)).into());
        write_rows(&self, &Table { title_rows: Vec::new(), header_rows: header_rows.to_vec(), body_rows }, document)
            .map(drop)
    }
}

/// Writes the last short `title_rows` as captions, and those before them as paragraphs.
pub(super) fn write_titles(grid: &Grid, sheet_name: Option<&str>, title_rows: Rows, document: &mut Document) {
    let is_short = |row: &[Cell]| row.iter().map(|cell| grid.get_text(cell).len()).sum::<usize>() <= MAX_CAPTION_BYTES;
    let collect_texts = |row: &[Cell]| row.iter().map(|cell| grid.get_text(cell)).collect_vec();
    let caption_count = title_rows.iter().rev().take(MAX_CAPTIONS).take_while(|row| is_short(row)).count();
    let (paragraph_rows, caption_rows) = title_rows.split_at(title_rows.len() - caption_count);
    for row in paragraph_rows {
        document.push_row(PartKind::Paragraph, &collect_texts(row));
    }
    document.push_row(PartKind::TableCaption, sheet_name.as_slice());
    for row in caption_rows {
        document.push_row(PartKind::TableCaption, &collect_texts(row));
    }
}

/// Writes one part for each header and body row, and returns the columns of their cells.
pub(super) fn write_rows(grid: &Grid, table: &Table, document: &mut Document) -> Result<Columns, ExtractError> {
    let columns = Columns::from_table(table);
    let header_cells = table.header_rows.iter().copied().flatten();
    let header_width = header_cells.map(|cell| columns.get_index(cell.last_column) + 1).max().unwrap_or(0);

    let mut texts: Vec<&str> = Vec::new();
    for (index, row) in table.header_rows.iter().enumerate() {
        let lower_row = table.header_rows.get(index + 1).copied().unwrap_or_default();
        texts.clear();
        texts.resize(header_width, "");
        // A merged header cell is repeated in each column that it covers.
        for cell in extend_group_names(grid, row, lower_row) {
            texts[columns.get_index(cell.column)..=columns.get_index(cell.last_column)].fill(grid.get_text(&cell));
        }
        document.push_row(PartKind::TableHeader, &texts);
    }
    for row in table.body_rows {
        texts.clear();
        for cell in *row {
            texts.resize(columns.get_index(cell.column), "");
            texts.push(grid.get_text(cell));
        }
        texts.resize(texts.len().max(header_width), "");
        let row_offset = document.text.len();
        document.push_row(PartKind::TableRow, &texts);
        check_text_size(document.text.len())?;
        write_stored_values(grid, row, &columns, row_offset, document);
    }
    Ok(columns)
}

/// `row` is the last part of `document`, and starts at `row_offset`.
fn write_stored_values(grid: &Grid, row: &[Cell], columns: &Columns, row_offset: usize, document: &mut Document) {
    let mut written_cells = split_row(&document.text[row_offset..]).enumerate();
    for (cell, value) in row.iter().filter_map(|cell| Some((cell, grid.get_stored_value(cell)?))) {
        let column_index = columns.get_index(cell.column);
        if let Some((_, (offset, _))) = written_cells.find(|(index, _)| *index == column_index) {
            document.stored_values.push((row_offset + offset, value.clone()));
        }
    }
}
