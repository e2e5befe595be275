//! Reads OpenDocument spreadsheets (.ods), in which each cell holds both its displayed text and its value.

use std::mem;

use footnote_domain::{Document, OmissionKind};
use jiff::SignedDuration;

use super::worksheet::{Heartbeat, Worksheet};
use crate::{
    ExtractError, ExtractLimit,
    emphasis::merge_strikethrough_runs,
    grid::MergedRange,
    office::{
        cell_format::{FormattedCell, format_duration, format_iso_timestamp, pair_with_date, pair_with_number},
        open_document_styles::Styles,
        package::Package,
        xml_stream::{Attributes, XmlEvent, stream_xml},
    },
};

/// A few bytes can repeat a cell over a whole worksheet.
const MAX_CELLS: usize = 20_000_000;
const HIDDEN_VISIBILITIES: [&str; 2] = ["collapse", "filter"];

pub fn read_ods(package: &mut Package, on_progress: &dyn Fn(u32, u32)) -> Result<Document, ExtractError> {
    let mut reader = WorkbookReader { styles: Styles::from_package(package), ..WorkbookReader::default() };
    let mut heartbeat = Heartbeat::new(on_progress);
    let mut row_count = 0;
    stream_xml(package.stream_part("content.xml")?, |event| {
        if matches!(event, XmlEvent::End("table-row")) {
            row_count += 1;
            heartbeat.report_row(row_count);
        }
        reader.handle_event(event)
    })?;
    Ok(reader.document)
}

#[derive(Default)]
struct WorkbookReader {
    document: Document,
    styles: Styles,
    /// The name of the style that is being declared.
    style_name: String,
    /// The nesting depth within an element whose content is not cell text, or 0 outside one.
    skipped_depth: usize,
    visible_sheet_count: u32,
    cell_count: usize,
    sheet: SheetState,
    cell: Option<OpenCell>,
}

#[derive(Default)]
struct SheetState {
    name: String,
    worksheet: Worksheet,
    declared_column_count: u32,
    /// The first column of each declared range of columns, and the name of the default style of its cells.
    column_styles: Vec<(u32, String)>,
    row: u32,
    row_repeat_count: u32,
    column: u32,
}

impl SheetState {
    fn get_column_style_name(&self) -> &str {
        let range_count = self.column_styles.partition_point(|(first_column, _)| *first_column <= self.column);
        self.column_styles[..range_count].last().map_or("", |(_, style_name)| style_name)
    }
}

#[derive(Default)]
struct OpenCell {
    value: CellValue,
    repeat_count: u32,
    style_name: String,
    text: String,
    /// The offset in `text` and the style name of each open paragraph or span.
    open_spans: Vec<(usize, String)>,
}

#[derive(Default)]
enum CellValue {
    #[default]
    None,
    Number(f64),
    /// In ISO 8601 order.
    DateTime(String),
    /// A string or a boolean, which is used if the cell has no displayed text.
    Text(String),
}

impl WorkbookReader {
    fn handle_event(&mut self, event: XmlEvent) -> Result<(), ExtractError> {
        match event {
            XmlEvent::Start(..) if self.skipped_depth > 0 => self.skipped_depth += 1,
            XmlEvent::End(_) if self.skipped_depth > 0 => self.skipped_depth -= 1,
            XmlEvent::Text(_) if self.skipped_depth > 0 => {}
            XmlEvent::End("table-cell" | "covered-table-cell") => self.finish_cell()?,
            event if let Some(cell) = &mut self.cell => {
                self.skipped_depth = cell.handle_event(event, &self.styles).into()
            }
            XmlEvent::Start(name, attributes) => self.start_element(name, attributes),
            XmlEvent::End("table-row") => self.sheet.row = self.sheet.row.saturating_add(self.sheet.row_repeat_count),
            XmlEvent::End("table") => {
                let SheetState { name, worksheet, .. } = mem::take(&mut self.sheet);
                self.visible_sheet_count += 1;
                worksheet.write_tables(&name, self.visible_sheet_count, &mut self.document)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn start_element(&mut self, name: &str, attributes: Attributes) {
        let parse_count = |name| attributes.parse_value::<u32>(name).unwrap_or(1).max(1);
        let get_style = || self.styles.get_style(&attributes.get_value("style-name").unwrap_or_default());
        let sheet = &mut self.sheet;
        match name {
            "style" => {
                self.style_name = attributes.get_value("name").unwrap_or_default().into();
                self.styles.declare_style(&self.style_name, attributes.get_value("parent-style-name").as_deref());
            }
            "text-properties" | "table-properties" => {
                for (property, value) in attributes.iter_entries() {
                    self.styles.set_property(&self.style_name, property, &value);
                }
            }
            // Number styles have text properties too.
            "number-style" | "currency-style" | "percentage-style" | "shapes" | "tracked-changes" | "dde-links" => {
                self.skipped_depth = 1;
            }
            "table" if get_style().is_hidden => {
                self.document.add_omission(OmissionKind::HiddenSheets, None);
                self.skipped_depth = 1;
            }
            "table" => sheet.name = attributes.get_value("name").unwrap_or_default().into(),
            "table-column" => {
                let first_column = sheet.declared_column_count;
                let style_name = attributes.get_value("default-cell-style-name").unwrap_or_default();
                sheet.column_styles.push((first_column, style_name.into()));
                sheet.declared_column_count = first_column.saturating_add(parse_count("number-columns-repeated"));
                if attributes.has_any_value("visibility", &HIDDEN_VISIBILITIES) {
                    sheet.worksheet.hidden_columns.add_range(first_column, sheet.declared_column_count - 1);
                }
            }
            "table-row" => {
                (sheet.column, sheet.row_repeat_count) = (0, parse_count("number-rows-repeated"));
                if attributes.has_any_value("visibility", &HIDDEN_VISIBILITIES) {
                    sheet
                        .worksheet
                        .hidden_rows
                        .add_range(sheet.row, sheet.row.saturating_add(sheet.row_repeat_count - 1));
                }
            }
            "table-cell" | "covered-table-cell" => {
                let (row_span, column_span) =
                    (parse_count("number-rows-spanned"), parse_count("number-columns-spanned"));
                if row_span > 1 || column_span > 1 {
                    let range = MergedRange::from_spans(sheet.row, sheet.column, row_span, column_span);
                    sheet.worksheet.merged_ranges.push(range);
                }
                self.cell = Some(OpenCell {
                    value: parse_cell_value(attributes),
                    repeat_count: parse_count("number-columns-repeated"),
                    style_name: attributes
                        .get_value("style-name")
                        .map_or_else(|| sheet.get_column_style_name().into(), String::from),
                    ..OpenCell::default()
                });
            }
            _ => {}
        }
    }

    fn finish_cell(&mut self) -> Result<(), ExtractError> {
        let Some(cell) = self.cell.take() else { return Ok(()) };
        let sheet = &mut self.sheet;
        let rows = sheet.row..sheet.row.saturating_add(sheet.row_repeat_count);
        let columns = sheet.column..sheet.column.saturating_add(cell.repeat_count);
        sheet.column = columns.end;
        let (text, stored_value) = cell.format_value(&self.styles);
        if text.is_empty() {
            return Ok(());
        }
        self.cell_count = self.cell_count.saturating_add(rows.len().saturating_mul(columns.len()));
        if self.cell_count > MAX_CELLS {
            return Err(ExtractLimit::Cells { max_cells: MAX_CELLS }.into());
        }
        itertools::iproduct!(rows, columns).try_for_each(|(row, column)| {
            sheet.worksheet.grid.add_formatted_cell(row, column, &text, stored_value.clone())
        })
    }
}

impl OpenCell {
    /// Returns whether `event` starts an element to skip, such as a comment or a drawing.
    fn handle_event(&mut self, event: XmlEvent, styles: &Styles) -> bool {
        match event {
            XmlEvent::Start("s" | "tab" | "line-break", _) => self.text.push(' '),
            XmlEvent::Start("p" | "h" | "span", attributes) => {
                self.open_spans.push((self.text.len(), attributes.get_value("style-name").unwrap_or_default().into()));
            }
            XmlEvent::Start(..) => return self.open_spans.is_empty(),
            XmlEvent::Text(text) if !self.open_spans.is_empty() => self.text.push_str(text),
            XmlEvent::End(name @ ("p" | "h" | "span")) if let Some((offset, style_name)) = self.open_spans.pop() => {
                let span_text = styles.get_style(&style_name).format_text(self.text.split_off(offset));
                self.text.extend([span_text.as_str(), if name == "span" { "" } else { " " }]);
            }
            _ => {}
        }
        false
    }

    fn format_value(self, styles: &Styles) -> FormattedCell {
        let displayed_text = Some(merge_strikethrough_runs(self.text.trim())).filter(|text| !text.is_empty());
        let (text, stored_value) = match self.value {
            CellValue::None => (displayed_text.unwrap_or_default(), None),
            CellValue::Number(number) => pair_with_number(displayed_text, number),
            CellValue::DateTime(iso_text) => pair_with_date(displayed_text, iso_text),
            CellValue::Text(text) => (displayed_text.unwrap_or(text), None),
        };
        (styles.get_style(&self.style_name).format_text(text), stored_value)
    }
}

fn parse_cell_value(attributes: Attributes) -> CellValue {
    let mut cell_value = CellValue::None;
    for (name, value) in attributes.iter_entries() {
        cell_value = match name {
            // A cell that displays an error can also have the value 0.
            "value-type" if value == "error" => return CellValue::None,
            "value" if let Ok(number) = value.parse() => CellValue::Number(number),
            "date-value" => CellValue::DateTime(format_iso_timestamp(&value)),
            "time-value" if let Ok(duration) = value.parse::<SignedDuration>() => {
                CellValue::DateTime(format_duration(duration.as_secs_f64()))
            }
            "string-value" => CellValue::Text(value.into()),
            "boolean-value" => CellValue::Text(value.to_uppercase()),
            _ => continue,
        };
    }
    cell_value
}
