//! Renders tables as an Excel workbook with typed cells and a sheet of sources. Text is only ever written as a string,
//! so it never becomes a formula.

use std::collections::BTreeMap;

use footnote_domain::{Author, ExportError, Source, TableRow, Turn, collect_inline_citations, to_plain_text};
use footnote_text::{PartialDate, Quantity, Unit};
use itertools::Itertools;
use jiff::tz::TimeZone;
use rust_xlsxwriter::{ExcelDateTime, Format, FormatAlign, FormatBorder, Workbook, Worksheet, XlsxError};

use super::{
    cell::{Cell, CellValue, parse_columns},
    column::is_text_column,
    evidence::{collect_row_evidence, list_tables},
};
use crate::reference::Reference;

const SOURCE_HEADERS: [&str; 7] = ["Source", "Title", "Authors", "Year", "Published in", "Location", "Read on"];
const MIN_COLUMN_WIDTH_CHARS: usize = 10;
const MAX_COLUMN_WIDTH_CHARS: usize = 50;
/// Room for the filter button, and for digits that replace a scale word.
const COLUMN_PADDING_CHARS: usize = 5;
const FILTER_BUTTON_INDENT: u8 = 2;
const LINE_HEIGHT_PT: f64 = 15.0;
/// Excel's limits.
const MAX_ROW_HEIGHT_PT: f64 = 409.0;
const MAX_CELL_CHARS: usize = 32_767;
const MIN_DATE_YEAR: i16 = 1900;
/// A cell with a longer note stays text, because a number format has at most 255 characters.
const MAX_FORMATTED_TEXT_BYTES: usize = 60;

/// Renders the table at `table_index` among all tables of `turns`, or every table, each as one sheet.
pub fn render_xlsx(turns: &[Turn], table_index: Option<usize>, time_zone: &TimeZone) -> Result<Vec<u8>, ExportError> {
    let tables =
        list_tables(turns).enumerate().filter(|(index, _)| table_index.is_none_or(|selected| selected == *index));
    let tables = tables.map(|(_, table)| table).collect_vec();
    if tables.is_empty() {
        return Err(ExportError::TableNotFound);
    }
    write_workbook(&tables, time_zone).map_err(|error| ExportError::SpreadsheetFailed { cause: error.to_string() })
}

fn write_workbook(tables: &[(&Turn, &[TableRow])], time_zone: &TimeZone) -> Result<Vec<u8>, XlsxError> {
    let mut workbook = Workbook::new();
    let mut sources = Vec::new();
    for (table_number, (turn, rows)) in (1..).zip(tables) {
        let name = if tables.len() == 1 { "Table".into() } else { format!("Table {table_number}") };
        sources.extend(write_table(&mut SheetWriter::new(workbook.add_worksheet().set_name(name)?), turn, rows)?);
    }
    let sources = sources.into_iter().rev().unique_by(|source| source.number).sorted_by_key(|source| source.number);
    let references = sources.map(|source| Reference::new(source, time_zone)).collect_vec();
    write_sources(&mut SheetWriter::new(workbook.add_worksheet().set_name("Sources")?), &references)?;
    workbook.save_to_buffer()
}

/// Returns the sources that the table cites.
fn write_table<'a>(writer: &mut SheetWriter, turn: &'a Turn, rows: &[TableRow]) -> Result<Vec<&'a Source>, XlsxError> {
    let Some((header, body)) = rows.split_first() else { return Ok(Vec::new()) };
    let columns = parse_columns(turn, rows);
    for (column_index, cells) in (0..).zip(&columns) {
        let is_text = is_text_column(cells);
        writer.right_aligned_indexes.extend((!is_text).then_some(column_index));
        for (row_index, cell) in (1..).zip(cells) {
            writer.write_cell(row_index, column_index, cell, is_text)?;
        }
    }
    // A citation in the header applies to every row.
    let header_numbers = collect_inline_citations(&header.concat());
    let header_sources = turn.sources.iter().filter(|source| header_numbers.contains(&source.number)).collect_vec();
    let sources_column_index = columns.len() as u16;
    let mut sources = Vec::new();
    let mut has_warnings = false;
    for (row_index, row) in (1..).zip(body) {
        let evidence = collect_row_evidence(turn, row, header);
        let row_sources = [&header_sources[..], &evidence.sources].concat();
        let numbers = row_sources.iter().map(|source| source.number).sorted().dedup();
        writer.write_text(row_index, sources_column_index, &numbers.map(|number| format!("[{number}]")).join(" "))?;
        writer.write_text(row_index, sources_column_index + 1, &evidence.warnings)?;
        has_warnings |= !evidence.warnings.is_empty();
        sources.extend(row_sources);
    }
    let mut headers = header.iter().map(|cell| to_plain_text(cell).trim().to_owned()).collect_vec();
    headers.push("Sources".into());
    headers.extend(has_warnings.then(|| "Warning".into()));
    writer.finish_sheet(&headers, body.len() as u32)?;
    Ok(sources)
}

fn write_sources(writer: &mut SheetWriter, references: &[Reference]) -> Result<(), XlsxError> {
    for (row_index, reference) in (1..).zip(references) {
        let record = &reference.record;
        let location = if record.url.is_empty() { reference.source.get_display_location() } else { &record.url };
        let container = if record.container_title.is_empty() { &record.publisher } else { &record.container_title };
        writer.write_text(row_index, 0, &format!("[{}]", reference.source.number))?;
        writer.write_text(row_index, 1, &reference.format_title())?;
        writer.write_text(row_index, 2, &record.authors.iter().map(Author::format_full_name).join("; "))?;
        if let Some(year) = record.year {
            writer.write_number(row_index, 3, year.into(), "0")?;
        }
        writer.write_text(row_index, 4, container)?;
        writer.write_text(row_index, 5, location)?;
        if !record.url.is_empty() {
            // A URL that Excel rejects, such as an overlong one, stays text.
            writer.sheet.write_url(row_index, 5, location).ok();
        }
        let date = reference.access_date;
        let date = PartialDate { year: date.year(), month: Some(date.month()), day: Some(date.day()) };
        writer.write_date(row_index, 6, date, "")?;
    }
    writer.finish_sheet(&SOURCE_HEADERS.map(String::from), references.len() as u32)
}

struct SheetWriter<'a> {
    sheet: &'a mut Worksheet,
    /// The length of the longest content of each column.
    content_widths: Vec<usize>,
    /// The columns of numbers and dates, whose headers and stray texts are aligned with them.
    right_aligned_indexes: Vec<u16>,
    /// For each row with wrapped text. LibreOffice does not fit a row's height when it opens the file.
    line_counts: BTreeMap<u32, usize>,
}

impl<'a> SheetWriter<'a> {
    fn new(sheet: &'a mut Worksheet) -> Self {
        Self { sheet, content_widths: Vec::new(), right_aligned_indexes: Vec::new(), line_counts: BTreeMap::new() }
    }

    fn create_format(&self, column_index: u16) -> Format {
        let format = Format::new().set_align(FormatAlign::Top);
        if self.right_aligned_indexes.contains(&column_index) {
            format.set_align(FormatAlign::Right).set_indent(FILTER_BUTTON_INDENT)
        } else {
            format.set_align(FormatAlign::Left).set_indent(1)
        }
    }

    fn record_width(&mut self, column_index: u16, char_count: usize) {
        let index = usize::from(column_index);
        self.content_widths.resize(self.content_widths.len().max(index + 1), 0);
        self.content_widths[index] = self.content_widths[index].max(char_count);
    }

    /// Writes `cell` as text unless a number format can show all that it says.
    fn write_cell(
        &mut self,
        row_index: u32,
        column_index: u16,
        cell: &Cell,
        is_text_column: bool,
    ) -> Result<(), XlsxError> {
        self.record_width(column_index, cell.text.chars().count());
        let can_be_typed =
            cell.text.len() <= MAX_FORMATTED_TEXT_BYTES && !(is_text_column && cell.text.contains(char::is_alphabetic));
        match cell.value.as_ref().filter(|_| can_be_typed) {
            Some(CellValue::Quantity(quantity)) if !quantity.is_range => {
                let (value, number_format) = convert_quantity(quantity, cell);
                let digit_count = format!("{value:.0}").len();
                self.record_width(
                    column_index,
                    digit_count * 4 / 3 + quantity.qualifier.len() + quantity.suffix.len() + cell.note.len(),
                );
                self.write_number(row_index, column_index, value, &number_format)
            }
            Some(CellValue::Date(PartialDate { year, month: None, .. })) => {
                self.write_number(row_index, column_index, (*year).into(), &format!("0{}", quote_literal(&cell.note)))
            }
            // An impossible date such as 31 February stays text.
            Some(CellValue::Date(date)) if date.year >= MIN_DATE_YEAR => self
                .write_date(row_index, column_index, *date, &cell.note)
                .or_else(|_| self.write_text(row_index, column_index, &cell.text)),
            _ => self.write_text(row_index, column_index, &cell.text),
        }
    }

    fn write_text(&mut self, row_index: u32, column_index: u16, text: &str) -> Result<(), XlsxError> {
        if text.is_empty() {
            return Ok(());
        }
        self.record_width(column_index, text.chars().count());
        let line_count = text.chars().count().div_ceil(MAX_COLUMN_WIDTH_CHARS);
        if line_count > self.line_counts.get(&row_index).copied().unwrap_or(1) {
            self.line_counts.insert(row_index, line_count);
        }
        let text: String = text.chars().take(MAX_CELL_CHARS).collect();
        self.sheet
            .write_string_with_format(row_index, column_index, text, &self.create_format(column_index).set_text_wrap())
            .map(drop)
    }

    fn write_number(
        &mut self,
        row_index: u32,
        column_index: u16,
        value: f64,
        number_format: &str,
    ) -> Result<(), XlsxError> {
        let format = self.create_format(column_index).set_num_format(number_format);
        self.sheet.write_number_with_format(row_index, column_index, value, &format).map(drop)
    }

    fn write_date(
        &mut self,
        row_index: u32,
        column_index: u16,
        date: PartialDate,
        note: &str,
    ) -> Result<(), XlsxError> {
        let pattern = if date.day.is_some() { "d mmm yyyy" } else { "mmm yyyy" };
        let format = self.create_format(column_index).set_num_format(format!("{pattern}{}", quote_literal(note)));
        let value =
            ExcelDateTime::from_ymd(date.year as u16, date.month.unwrap_or(1) as u8, date.day.unwrap_or(1) as u8)?;
        self.sheet.write_datetime_with_format(row_index, column_index, value, &format).map(drop)
    }

    /// Writes the header row, and sets the column widths, the filter and the page layout.
    fn finish_sheet(&mut self, headers: &[String], row_count: u32) -> Result<(), XlsxError> {
        for (column_index, header) in (0..).zip(headers) {
            let format =
                self.create_format(column_index).set_bold().set_text_wrap().set_border_bottom(FormatBorder::Thin);
            self.record_width(column_index, header.chars().count());
            self.sheet.write_string_with_format(0, column_index, header, &format)?;
            let width =
                self.content_widths[usize::from(column_index)].clamp(MIN_COLUMN_WIDTH_CHARS, MAX_COLUMN_WIDTH_CHARS);
            self.sheet.set_column_width(column_index, (width + COLUMN_PADDING_CHARS) as f64)?;
        }
        for (&row_index, &line_count) in &self.line_counts {
            self.sheet.set_row_height(row_index, (line_count as f64 * LINE_HEIGHT_PT).min(MAX_ROW_HEIGHT_PT))?;
        }
        self.sheet.autofilter(0, 0, row_count, headers.len() as u16 - 1)?.set_freeze_panes(1, 0)?;
        self.sheet.set_landscape().set_print_fit_to_pages(1, 0);
        Ok(())
    }
}

/// Returns the value to store and a number format that shows it with the qualifier, unit and note of `cell`.
pub(super) fn convert_quantity(quantity: &Quantity, cell: &Cell) -> (f64, String) {
    let is_ungrouped = cell.text.contains(&format!("{:.0}", quantity.value.abs().trunc()));
    let mut digits = String::from(if is_ungrouped { "0" } else { "#,##0" });
    if quantity.decimal_places > 0 {
        digits += &format!(".{}", "0".repeat(quantity.decimal_places));
    }
    let percent_remainder = quantity.suffix.trim_start().strip_prefix('%');
    let (value, suffix) = match (quantity.unit, percent_remainder) {
        (Some(Unit::Percent), Some(remainder)) => (quantity.value / 100.0, format!("%{}", quote_literal(remainder))),
        (Some(Unit::Percent), None) if quantity.unit_remainder.is_empty() => (quantity.value / 100.0, "%".into()),
        _ => (quantity.value, quote_literal(&quantity.suffix)),
    };
    // Division by 100 leaves an error in the last bits, which a spreadsheet would show on request.
    let value = format!("{value:.14e}").parse().unwrap_or(value);
    let space = if quantity.currency_prefix.ends_with(char::is_alphabetic) { " " } else { "" };
    let currency = quote_literal(&format!("{}{space}", quantity.currency_prefix));
    let number = format!("{currency}{digits}{suffix}{}", quote_literal(&cell.note));
    match quote_literal(&quantity.qualifier) {
        qualifier if qualifier.is_empty() => (value, number),
        qualifier => (value, format!("{qualifier}{number};{qualifier}-{number}")),
    }
}

/// Returns `text` as a literal of a number format, which cannot contain a straight quotation mark.
fn quote_literal(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("\"{}\"", text.replace('"', "″")) }
}
