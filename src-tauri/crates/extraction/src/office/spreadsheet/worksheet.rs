//! What all workbook formats share: a worksheet's cells and layout, and their conversion to tables.

use std::{io::Cursor, rc::Rc};

use calamine::{Data, Reader, SheetType, SheetVisible};
use footnote_domain::{Document, OmissionKind, OmissionLocation};
use rustc_hash::FxHashMap;

use super::rich_text::RichText;
use crate::{
    ExtractError,
    grid::{Grid, HiddenIndexes, MergedRange},
    office::cell_format::CellFormat,
};

const HEARTBEAT_INTERVAL_ROWS: u32 = 2000;

#[derive(Default)]
pub struct Worksheet {
    pub grid: Grid,
    pub hidden_rows: HiddenIndexes,
    pub hidden_columns: HiddenIndexes,
    pub merged_ranges: Vec<MergedRange>,
    pub omissions: Vec<OmissionKind>,
    /// By row and column. Each replaces the value of its cell.
    pub rich_texts: FxHashMap<(u32, u32), Rc<RichText>>,
}

impl Worksheet {
    pub fn add_cell(
        &mut self,
        (row, column): (u32, u32),
        value: Data,
        format: Option<&CellFormat>,
    ) -> Result<(), ExtractError> {
        let default_format = CellFormat::default();
        let format = format.unwrap_or(&default_format);
        let (text, stored_value) = match self.rich_texts.get(&(row, column)) {
            Some(rich_text) => (rich_text.format_runs(&format.font), None),
            None => format.format_cell(value),
        };
        self.grid.add_formatted_cell(row, column, &text, stored_value)
    }

    /// `number` counts the visible sheets from 1.
    pub fn write_tables(mut self, name: &str, number: u32, document: &mut Document) -> Result<(), ExtractError> {
        self.grid.merge_cells(&self.merged_ranges);
        self.omissions.extend(self.grid.remove_rows(&self.hidden_rows).then_some(OmissionKind::HiddenRows));
        self.omissions.extend(self.grid.remove_columns(&self.hidden_columns).then_some(OmissionKind::HiddenColumns));
        for kind in self.omissions {
            document.add_omission(kind, Some(OmissionLocation::Sheet(number)));
        }
        self.grid.write_sheet(Some(name), &self.hidden_rows, &self.hidden_columns, document)
    }
}

/// Tells the parent process that a long worksheet is not a hang.
pub struct Heartbeat<'a> {
    on_progress: &'a dyn Fn(u32, u32),
    next_row: u32,
}

impl<'a> Heartbeat<'a> {
    pub fn new(on_progress: &'a dyn Fn(u32, u32)) -> Self {
        Self { on_progress, next_row: 0 }
    }

    pub fn report_row(&mut self, row: u32) {
        if row >= self.next_row {
            self.next_row = row.saturating_add(HEARTBEAT_INTERVAL_ROWS);
            // A workbook has no pages, so both page counts are 0.
            (self.on_progress)(0, 0);
        }
    }
}

/// Calls `load_worksheet` with the index among all sheets and the name of each visible worksheet.
pub fn read_worksheets<'a, Workbook: Reader<Cursor<&'a [u8]>>>(
    mut workbook: Workbook,
    mut load_worksheet: impl FnMut(&mut Workbook, usize, &str) -> Result<Worksheet, ExtractError>,
) -> Result<Document, ExtractError> {
    let mut document = Document::default();
    let mut visible_count = 0;
    for (index, sheet) in workbook.sheets_metadata().to_vec().into_iter().enumerate() {
        if sheet.visible != SheetVisible::Visible {
            document.add_omission(OmissionKind::HiddenSheets, None);
            continue;
        }
        visible_count += 1;
        if sheet.typ == SheetType::WorkSheet {
            load_worksheet(&mut workbook, index, &sheet.name)?.write_tables(
                &sheet.name,
                visible_count,
                &mut document,
            )?;
        }
    }
    Ok(document)
}

pub fn to_damaged_error<Error>(_: Error) -> ExtractError {
    ExtractError::Damaged
}
