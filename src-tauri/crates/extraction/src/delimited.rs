//! Parses CSV, TSV and other delimiter-separated text. Cells are kept verbatim: numbers and dates are not interpreted.

use csv::{Reader, ReaderBuilder, StringRecord};
use footnote_domain::Document;
use itertools::Itertools;

use crate::{
    ExtractError, ExtractLimit,
    grid::{Grid, HiddenIndexes},
};

/// On a tie the later delimiter is chosen, because commas occur between semicolons and tabs, as in `3,50;4,20`.
const DELIMITERS: [u8; 4] = *b"|,;\t";
/// A row takes far more memory than its shortest serialization, and this parser runs in the main process.
const MAX_ROWS: u32 = 3_000_000;
const SAMPLE_ROWS: usize = 100;
const SAMPLE_BYTES: usize = 200_000;

pub fn parse_delimited(text: &str) -> Result<Document, ExtractError> {
    let (delimiter, text) = parse_delimiter_declaration(text).unwrap_or_else(|| (detect_delimiter(text), text));
    let mut reader = build_reader(text, delimiter);
    let delimiter = char::from(delimiter);
    let mut grid = Grid::default();
    let mut record = StringRecord::new();
    let mut row_index = 0;
    loop {
        let start = reader.position().byte() as usize;
        if !reader.read_record(&mut record).map_err(|_| ExtractError::Damaged)? {
            break;
        }
        let raw_record = &text[start..reader.position().byte() as usize];
        // The reader skips empty lines, but they separate titles and tables.
        row_index += count_leading_empty_lines(text, start);
        if has_unbalanced_quote(raw_record, &record) {
            // Honoring the quote would merge the remainder of the file into one cell.
            for line in raw_record.split(['\n', '\r']).filter(|line| !line.is_empty()) {
                add_row(&mut grid, row_index, line.split(delimiter))?;
                row_index += 1;
            }
            continue;
        }
        if raw_record.contains('"') && raw_record.split(delimiter).count() == record.len() {
            let raw_cells = raw_record.trim_matches(['\n', '\r']).split(delimiter);
            let cells = raw_cells.zip(&record).map(|(raw_cell, parsed_cell)| select_cell_text(raw_cell, parsed_cell));
            add_row(&mut grid, row_index, cells)?;
        } else {
            add_row(&mut grid, row_index, record.iter())?;
        }
        row_index += 1;
    }
    let mut document = Document::default();
    grid.write_sheet(None, &HiddenIndexes::default(), &HiddenIndexes::default(), &mut document)?;
    Ok(document)
}

/// Whether `prefix`, the start of a file, is delimited text. This detects tables that have no matching extension or
/// content type, such as the `.txt` files that Excel saves.
pub fn is_table(prefix: &str) -> bool {
    // The last line may be truncated.
    let text = prefix.rfind(['\n', '\r']).map_or(prefix, |offset| &prefix[..=offset]);
    if parse_delimiter_declaration(text).is_some() {
        return true;
    }
    let delimiter = detect_delimiter(text);
    let rows = sample_rows(text, delimiter);
    if rows.len() < 3 {
        return false;
    }
    let header = &rows[0];
    // Prose has a space after each comma, and indented text has nothing before its tabs.
    let is_table_row = |row: &StringRecord| row.len() == header.len() && !row.iter().any(|cell| cell.starts_with(' '));
    header.iter().filter(|name| !name.is_empty()).count() > 1
        && header.iter().all(|name| name.len() < 60 && !name.contains(['{', '[', '<']))
        && (delimiter == b'\t' || header.len() > 2)
        && rows.iter().all(is_table_row)
}

fn add_row<'a>(grid: &mut Grid, row_index: u32, cells: impl Iterator<Item = &'a str>) -> Result<(), ExtractError> {
    if row_index >= MAX_ROWS {
        return Err(ExtractLimit::Rows { max_rows: MAX_ROWS }.into());
    }
    for (column_index, cell) in (0..).zip(cells) {
        // Exporters write `="007"` to prevent Excel from dropping leading zeros.
        grid.add_cell(row_index, column_index, cell.strip_circumfix("=\"", '"').unwrap_or(cell))?;
    }
    Ok(())
}

/// Returns `parsed_cell` if `raw_cell` is a well-formed quoted field, and `raw_cell` otherwise.
/// In `"Heroes" (live)` the quotation marks are part of the text.
fn select_cell_text<'a>(raw_cell: &'a str, parsed_cell: &'a str) -> &'a str {
    let quoted_text = raw_cell.trim_end().strip_circumfix('"', '"');
    let is_well_formed = quoted_text.is_some_and(|text| text.split("\"\"").all(|segment| !segment.contains('"')));
    if is_well_formed { parsed_cell } else { raw_cell }
}

/// A valid multiline cell has a closing quote, directly followed by the next delimiter.
fn has_unbalanced_quote(raw_record: &str, record: &StringRecord) -> bool {
    let multiline_cell = record.iter().rfind(|cell| cell.contains(['\n', '\r']));
    multiline_cell.is_some_and(|cell| !raw_record.contains(&format!("\"{}\"", cell.replace('"', "\"\""))))
}

fn count_leading_empty_lines(text: &str, record_start: usize) -> u32 {
    let (preceding_text, mut remaining_text) = text.split_at(record_start);
    if preceding_text.ends_with('\r') {
        remaining_text = remaining_text.trim_prefix('\n');
    }
    let line_breaks = &remaining_text[..remaining_text.len() - remaining_text.trim_start_matches(['\n', '\r']).len()];
    (line_breaks.len() - line_breaks.matches("\r\n").count()) as u32
}

/// Parses Excel's `sep=;` line. Returns the delimiter and the text after that line.
fn parse_delimiter_declaration(text: &str) -> Option<(u8, &str)> {
    let (first_line, remaining_text) = text.split_once(['\n', '\r'])?;
    let remaining_text =
        if text[first_line.len()..].starts_with("\r\n") { &remaining_text[1..] } else { remaining_text };
    match first_line.trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter, ..] if delimiter.is_ascii() => {
            Some((*delimiter, remaining_text))
        }
        _ => None,
    }
}

fn detect_delimiter(text: &str) -> u8 {
    let scores = DELIMITERS.into_iter().map(|delimiter| (delimiter, score_delimiter(text, delimiter)));
    scores.filter(|(_, score)| *score > 0).max_by_key(|(_, score)| *score).map_or(b',', |(delimiter, _)| delimiter)
}

/// Increases with the share of rows that `delimiter` splits, and with the share that have the most common cell count.
fn score_delimiter(text: &str, delimiter: u8) -> usize {
    let rows = sample_rows(text, delimiter);
    let row_counts_by_width = rows.iter().map(StringRecord::len).filter(|width| *width > 1).counts();
    let split_row_count: usize = row_counts_by_width.values().sum();
    let consistent_row_count = row_counts_by_width.into_values().max().unwrap_or(0);
    (split_row_count + consistent_row_count) * 1000 / rows.len().max(1)
}

fn sample_rows(text: &str, delimiter: u8) -> Vec<StringRecord> {
    let prefix = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    build_reader(prefix, delimiter).into_records().take(SAMPLE_ROWS).flatten().collect()
}

fn build_reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes())
}
