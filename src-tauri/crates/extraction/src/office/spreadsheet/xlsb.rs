//! Reads Excel binary workbooks (.xlsb). Record names are those of [MS-XLSB].

use std::{
    io::{BufRead, Cursor, Read},
    ops::RangeInclusive,
};

use calamine::{Reader, Xlsb};
use footnote_domain::Document;
use rustc_hash::FxHashMap;

use super::worksheet::{Heartbeat, Worksheet, read_worksheets, to_damaged_error};
use crate::{
    ExtractError,
    grid::MergedRange,
    office::{
        binary::{read_u16, read_u32, read_utf16},
        cell_format::CellFormat,
        package::{Package, find_target},
    },
};

const BRT_ROW_HDR: u32 = 0;
const CELL_RECORDS: RangeInclusive<u32> = 1..=11;
/// These have no column field: each is in the column after the previous cell.
const SHORT_CELL_RECORDS: RangeInclusive<u32> = 12..=18;
const BRT_FMT: u32 = 44;
const BRT_XF: u32 = 47;
const BRT_COL_INFO: u32 = 60;
const BRT_BUNDLE_SH: u32 = 156;
const BRT_MERGE_CELL: u32 = 176;
const BRT_BEGIN_CELL_XFS: u32 = 617;
const ROW_HIDDEN_MASK: u32 = 0x1000;
const COLUMN_HIDDEN_MASK: u32 = 0x01;
const STYLE_INDEX_MASK: u32 = 0x00FF_FFFF;

/// The style index of each cell whose style is not the default, by its position.
type FormatIndexes = FxHashMap<(u32, u32), u32>;

pub fn read_xlsb(
    body: &[u8],
    package: &mut Package,
    main_path: &str,
    on_progress: &dyn Fn(u32, u32),
) -> Result<Document, ExtractError> {
    let workbook = Xlsb::new(Cursor::new(body)).map_err(to_damaged_error)?;
    let relationships = package.read_relationships(main_path)?;
    let formats = match find_target(&relationships, "styles") {
        Some(path) => read_formats(package.stream_part(path)?, workbook.has_1904_epoch()),
        None => Vec::new(),
    };
    let mut relationship_ids = Vec::new();
    for_each_record(package.stream_part(main_path)?, |record_type, record| {
        relationship_ids.extend((record_type == BRT_BUNDLE_SH).then(|| read_wide_string(record, 8)));
    });
    read_worksheets(workbook, |workbook, index, name| {
        let relationship = relationship_ids.get(index).and_then(|id| relationships.get(id));
        let part = package.stream_part(&relationship.ok_or(ExtractError::Damaged)?.target)?;
        let (mut worksheet, format_indexes) = scan_layout(part, on_progress);
        let mut cell_reader = workbook.worksheet_cells_reader(name).map_err(to_damaged_error)?;
        let mut heartbeat = Heartbeat::new(on_progress);
        while let Some(cell) = cell_reader.next_cell().map_err(to_damaged_error)? {
            let position = cell.get_position();
            heartbeat.report_row(position.0);
            let format = formats.get(format_indexes.get(&position).map_or(0, |index| *index as usize));
            worksheet.add_cell(position, cell.get_value().clone().into(), format)?;
        }
        Ok(worksheet)
    })
}

/// Stops at the first incomplete record. calamine reports the damage when it reads the same part.
fn for_each_record(mut part: impl BufRead, mut on_record: impl FnMut(u32, &[u8])) {
    let mut record = Vec::new();
    while let (Some(record_type), Some(length)) = (read_varint(&mut part), read_varint(&mut part)) {
        record.clear();
        if part.by_ref().take(length.into()).read_to_end(&mut record).is_err() {
            return;
        }
        on_record(record_type, &record);
    }
}

/// Each of up to four bytes holds seven bits, and its high bit says whether another follows.
fn read_varint(part: &mut impl BufRead) -> Option<u32> {
    let mut value = 0;
    for (shift, byte) in [0, 7, 14, 21].into_iter().zip(part.bytes()) {
        let byte = byte.ok()?;
        value |= u32::from(byte & 0x7F) << shift;
        if byte & 0x80 == 0 {
            return Some(value);
        }
    }
    None
}

fn read_wide_string(record: &[u8], offset: usize) -> String {
    read_utf16(record, offset + 4, read_u32(record, offset))
}

/// Returns the format of each style index.
fn read_formats(part: impl BufRead, is_1904_epoch: bool) -> Vec<CellFormat> {
    let mut format_codes = FxHashMap::default();
    let mut formats = Vec::new();
    for_each_record(part, |record_type, record| match record_type {
        BRT_FMT => drop(format_codes.insert(read_u16(record, 0), read_wide_string(record, 2))),
        // The earlier records are those of named styles.
        BRT_BEGIN_CELL_XFS => formats.clear(),
        BRT_XF => {
            let format_id = read_u16(record, 2);
            formats.push(CellFormat::new(format_id, format_codes.get(&format_id).map(String::as_str), is_1904_epoch));
        }
        _ => {}
    });
    formats
}

/// Returns a worksheet without cells.
fn scan_layout(part: impl BufRead, on_progress: &dyn Fn(u32, u32)) -> (Worksheet, FormatIndexes) {
    let mut worksheet = Worksheet::default();
    let mut format_indexes = FormatIndexes::default();
    let mut heartbeat = Heartbeat::new(on_progress);
    let (mut row, mut next_column) = (0, 0);
    for_each_record(part, |record_type, record| {
        let fields = [0, 4, 8, 12].map(|offset| read_u32(record, offset));
        match record_type {
            BRT_ROW_HDR => {
                (row, next_column) = (fields[0], 0);
                heartbeat.report_row(row);
                if read_u16(record, 10) & ROW_HIDDEN_MASK != 0 {
                    worksheet.hidden_rows.add_range(row, row);
                }
            }
            BRT_COL_INFO if read_u16(record, 16) & COLUMN_HIDDEN_MASK != 0 => {
                worksheet.hidden_columns.add_range(fields[0], fields[1]);
            }
            BRT_MERGE_CELL => {
                let [first_row, last_row, first_column, last_column] = fields;
                worksheet.merged_ranges.push(MergedRange { first_row, first_column, last_row, last_column });
            }
            _ if CELL_RECORDS.contains(&record_type) || SHORT_CELL_RECORDS.contains(&record_type) => {
                let is_short = SHORT_CELL_RECORDS.contains(&record_type);
                let (column, style_field) = if is_short { (next_column, fields[0]) } else { (fields[0], fields[1]) };
                next_column = column.saturating_add(1);
                if style_field & STYLE_INDEX_MASK != 0 {
                    format_indexes.insert((row, column), style_field & STYLE_INDEX_MASK);
                }
            }
            _ => {}
        }
    });
    (worksheet, format_indexes)
}
