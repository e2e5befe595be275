//! Reads Excel 95 to 2003 workbooks (.xls). Record and field names are those of [MS-XLS].

use std::{io::Cursor, iter};

use calamine::{Reader, Xls, XlsError, XlsOptions};
use footnote_domain::Document;
use rustc_hash::FxHashMap;

use super::{
    rich_text::RichStrings,
    worksheet::{Worksheet, read_worksheets, to_damaged_error},
    xls_strings::read_rich_strings,
};
use crate::{
    ExtractError, ExtractLimit,
    decode::decode_bytes,
    grid::MergedRange,
    office::{
        binary::{read_u16, read_u32, read_utf16},
        cell_format::{CellFormat, Font},
    },
};

/// calamine stores a worksheet as a dense rectangle, including its empty cells.
const MAX_CELLS: usize = 20_000_000;

const BOF: u32 = 0x0809;
const EOF: u32 = 0x000A;
const BOUND_SHEET: u32 = 0x0085;
const FONT: u32 = 0x0031;
const FORMAT: u32 = 0x041E;
const XF: u32 = 0x00E0;
const ROW: u32 = 0x0208;
const COL_INFO: u32 = 0x007D;
const SST: u32 = 0x00FC;
const CONTINUE: u32 = 0x003C;
const LABEL_SST: u32 = 0x00FD;
const MUL_RK: u32 = 0x00BD;
/// Formula, LabelSst, Number, Label and RK, which all start with a row, a column and an XF index.
const CELL_RECORDS: [u32; 5] = [0x0006, LABEL_SST, 0x0203, 0x0204, 0x027E];
const BIFF8_VERSION: u32 = 0x0600;
const ROW_HIDDEN_MASK: u32 = 0x20;
const COLUMN_HIDDEN_MASK: u32 = 0x01;
const FONT_STRIKEOUT_MASK: u32 = 0x08;
const SUPERSCRIPT_STYLE: u32 = 1;
/// No font has this index.
const SKIPPED_FONT_INDEX: usize = 4;
const RK_ENTRY_BYTES: usize = 6;

/// `stream` is the Workbook stream of the compound file `body`.
pub fn read_xls(body: &[u8], stream: &[u8]) -> Result<Document, ExtractError> {
    let mut options = XlsOptions::default();
    options.max_cells = MAX_CELLS;
    let workbook = Xls::new_with_options(Cursor::new(body), options).map_err(|error| match error {
        XlsError::Password => ExtractError::PasswordProtected,
        XlsError::CellLimitExceeded { max: max_cells, .. } => ExtractLimit::Cells { max_cells }.into(),
        _ => ExtractError::Damaged,
    })?;
    let (formats, fonts) = read_formats(stream, workbook.has_1904_epoch());
    let string_records = iter_records(stream)
        .skip_while(|(record_type, _)| *record_type != SST)
        .take_while(|(record_type, _)| matches!(*record_type, SST | CONTINUE));
    let rich_strings = read_rich_strings(string_records.map(|(_, record)| record), &fonts);
    let sheet_records = iter_records(stream).filter(|(record_type, _)| *record_type == BOUND_SHEET);
    let sheet_offsets: Vec<usize> = sheet_records.map(|(_, record)| read_u32(record, 0) as usize).collect();
    read_worksheets(workbook, |workbook, index, name| {
        let substream = sheet_offsets.get(index).and_then(|offset| stream.get(*offset..));
        let (mut worksheet, format_indexes) = scan_layout(substream.ok_or(ExtractError::Damaged)?, &rich_strings);
        let range = workbook.worksheet_range(name).map_err(to_damaged_error)?;
        let (first_row, first_column) = range.start().unwrap_or_default();
        for (row_offset, column_offset, value) in range.used_cells() {
            let position = (first_row + row_offset as u32, first_column + column_offset as u32);
            let format = format_indexes.get(&position).and_then(|index| formats.get(*index as usize));
            worksheet.add_cell(position, value.clone(), format)?;
        }
        for dimensions in workbook.merge_cells_by_sheet_name(name).unwrap_or_default() {
            let ((first_row, first_column), (last_row, last_column)) = (dimensions.start, dimensions.end);
            worksheet.merged_ranges.push(MergedRange { first_row, first_column, last_row, last_column });
        }
        Ok(worksheet)
    })
}

/// Yields the type and content of each record of the substream at the start of `bytes`, without those of the charts
/// that are nested in it.
fn iter_records(mut bytes: &[u8]) -> impl Iterator<Item = (u32, &[u8])> {
    let mut depth = 0;
    iter::from_fn(move || {
        loop {
            let (header, remainder) = bytes.split_at_checked(4)?;
            let record;
            (record, bytes) = remainder.split_at_checked(read_u16(header, 2) as usize)?;
            match read_u16(header, 0) {
                BOF => depth += 1,
                EOF if depth <= 1 => return None,
                EOF => depth -= 1,
                record_type if depth == 1 => return Some((record_type, record)),
                _ => {}
            }
        }
    })
}

/// Returns the format of each XF index, and the font of each font index.
fn read_formats(stream: &[u8], is_1904_epoch: bool) -> (Vec<CellFormat>, Vec<Font>) {
    let is_biff8 = read_u16(stream, 4) == BIFF8_VERSION;
    let mut format_codes = FxHashMap::default();
    let mut fonts: Vec<Font> = Vec::new();
    let mut formats = Vec::new();
    for (record_type, record) in iter_records(stream) {
        match record_type {
            FONT => {
                let font = Font {
                    name: read_string(record, 14, 1, is_biff8),
                    is_struck: read_u16(record, 2) & FONT_STRIKEOUT_MASK != 0,
                    is_superscript: read_u16(record, 8) == SUPERSCRIPT_STYLE,
                };
                fonts.extend((fonts.len() == SKIPPED_FONT_INDEX).then(Default::default));
                fonts.push(font);
            }
            FORMAT => {
                let length_bytes = if is_biff8 { 2 } else { 1 };
                format_codes.insert(read_u16(record, 0), read_string(record, 2, length_bytes, is_biff8));
            }
            XF => {
                let format_id = read_u16(record, 2);
                let mut format =
                    CellFormat::new(format_id, format_codes.get(&format_id).map(String::as_str), is_1904_epoch);
                format.font = fonts.get(read_u16(record, 0) as usize).cloned().unwrap_or_default();
                formats.push(format);
            }
            _ => {}
        }
    }
    (formats, fonts)
}

/// The string starts at `offset` with its length, which takes `length_bytes`.
fn read_string(record: &[u8], offset: usize, length_bytes: usize, is_biff8: bool) -> String {
    let length = read_u16(record, offset) & if length_bytes == 1 { 0xFF } else { 0xFFFF };
    match record.get(offset + length_bytes..).unwrap_or_default() {
        bytes if !is_biff8 => decode_bytes(&bytes[..bytes.len().min(length as usize)]).into(),
        [flags, bytes @ ..] if flags & 1 == 0 => bytes.iter().take(length as usize).copied().map(char::from).collect(),
        bytes => read_utf16(bytes, 1, length),
    }
}

/// Returns a worksheet without cells, and the XF index of each cell by its position.
fn scan_layout(substream: &[u8], rich_strings: &RichStrings) -> (Worksheet, FxHashMap<(u32, u32), u32>) {
    let mut worksheet = Worksheet::default();
    let mut format_indexes = FxHashMap::default();
    for (record_type, record) in iter_records(substream) {
        let (first_field, second_field) = (read_u16(record, 0), read_u16(record, 2));
        match record_type {
            ROW if read_u16(record, 12) & ROW_HIDDEN_MASK != 0 => {
                worksheet.hidden_rows.add_range(first_field, first_field)
            }
            COL_INFO if read_u16(record, 8) & COLUMN_HIDDEN_MASK != 0 => {
                worksheet.hidden_columns.add_range(first_field, second_field);
            }
            MUL_RK => {
                let entries = record.get(4..).unwrap_or_default().as_chunks::<RK_ENTRY_BYTES>().0.iter();
                let positions = (second_field..).map(|column| (first_field, column));
                format_indexes.extend(positions.zip(entries.map(|entry| read_u16(entry, 0))));
            }
            _ if CELL_RECORDS.contains(&record_type) => {
                format_indexes.insert((first_field, second_field), read_u16(record, 4));
                if record_type == LABEL_SST
                    && let Some(rich_text) = rich_strings.get(&read_u32(record, 6))
                {
                    worksheet.rich_texts.insert((first_field, second_field), rich_text.clone());
                }
            }
            _ => {}
        }
    }
    (worksheet, format_indexes)
}
