//! Writes the tables of a worksheet or of delimited text, and records where in the sheet their cells are.

use std::ops::Range;

use footnote_domain::{Document, SheetTable};
use itertools::Itertools;

use super::{
    cells::Grid,
    hidden::HiddenIndexes,
    layout::find_tables,
    writer::{write_rows, write_titles},
};
use crate::ExtractError;

impl Grid {
    /// `sheet_name` becomes the first caption of each table. `hidden_rows` and `hidden_columns` are those that were
    /// removed from this grid.
    pub fn write_sheet(
        mut self,
        sheet_name: Option<&str>,
        hidden_rows: &HiddenIndexes,
        hidden_columns: &HiddenIndexes,
        document: &mut Document,
    ) -> Result<(), ExtractError> {
        self.sort_cells();
        let rows = self.collect_rows();
        for table in find_tables(&self, &rows) {
            write_titles(&self, sheet_name, &table.title_rows, document);
            let start_offset = document.text.len();
            let columns = write_rows(&self, &table, document)?;
            let table_rows = table.header_rows.iter().chain(table.body_rows);
            document.sheet_tables.push(SheetTable {
                sheet_name: sheet_name.map(String::from),
                span: start_offset..document.text.len(),
                column_indexes: columns.0.into_iter().map(|column| hidden_columns.to_original_index(column)).collect(),
                row_runs: collect_runs(table_rows.map(|row| hidden_rows.to_original_index(row[0].row))),
            });
        }
        Ok(())
    }
}

fn collect_runs(indexes: impl Iterator<Item = u32>) -> Vec<Range<u32>> {
    let ranges = indexes.map(|index| index..index.saturating_add(1));
    ranges
        .coalesce(|run, next| if run.end == next.start { Ok(run.start..next.end) } else { Err((run, next)) })
        .collect()
}

#[cfg(test)]
mod tests {
    use footnote_domain::split_row;

    use super::*;
    use crate::delimited::parse_delimited;

    #[test]
    fn records_the_address_of_every_cell_despite_hidden_rows_and_columns() {
        let mut rng = fastrand::Rng::with_seed(5);
        for _ in 0..50 {
            let [hidden_rows, hidden_columns] = [30, 8].map(|count| {
                let mut indexes = HiddenIndexes::default();
                (0..count).filter(|_| rng.u8(..4) == 0).for_each(|index| indexes.add_range(index, index));
                indexes
            });
            let mut grid = Grid::default();
            for (row, column) in (0..30).filter(|_| rng.u8(..5) > 0).cartesian_product([1, 2, 3, 5, 6, 7]) {
                grid.add_cell(row, column, &format!("{row}.{column}")).unwrap();
            }
            grid.remove_rows(&hidden_rows);
            grid.remove_columns(&hidden_columns);
            let mut document = Document::default();
            grid.write_sheet(Some("Sheet"), &hidden_rows, &hidden_columns, &mut document).unwrap();

            for table in &document.sheet_tables {
                let lines = document.text[table.span.clone()].lines();
                for (line, row) in lines.zip_eq(table.row_runs.iter().cloned().flatten()) {
                    let expected_cells = table.column_indexes.iter().map(|column| format!("{row}.{column}"));
                    assert_eq!(split_row(line).map(|(_, cell)| cell).collect_vec(), expected_cells.collect_vec());
                }
            }
        }
    }

    #[test]
    fn counts_the_empty_lines_of_delimited_text_as_rows() {
        for line_break in ["\n", "\r\n", "\r"] {
            let text = "sep=,\n\nPier,Calls\n\"North\nquay\",12\n\n\nSouth,7\n".replace('\n', line_break);
            assert_eq!(parse_delimited(&text).unwrap().sheet_tables[0].row_runs, [1..3, 5..6]);
        }
    }
}
