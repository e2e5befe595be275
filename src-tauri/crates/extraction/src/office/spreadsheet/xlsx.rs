//! Reads Excel workbooks in Office Open XML (.xlsx and .xlsm).

use std::{
    cell::OnceCell,
    io::{BufRead, Cursor},
};

use calamine::{Reader, Style, Xlsx};
use footnote_domain::{Document, OmissionKind};

use super::{
    rich_text::{RichStrings, RichTextParser},
    worksheet::{Heartbeat, Worksheet, read_worksheets, to_damaged_error},
};
use crate::{
    ExtractError,
    grid::MergedRange,
    office::{
        cell_format::CellFormat,
        package::{Package, Relationships, find_target},
        xml::{NodeExt, parse_xml},
        xml_stream::{XmlEvent, stream_xml},
    },
};

const TRUE_VALUES: [&str; 2] = ["1", "true"];

pub fn read_xlsx(
    body: &[u8],
    package: &mut Package,
    main_path: &str,
    on_progress: &dyn Fn(u32, u32),
) -> Result<Document, ExtractError> {
    let workbook = Xlsx::new(Cursor::new(body)).map_err(to_damaged_error)?;
    let is_1904_epoch = workbook.has_1904_epoch();
    let relationships = package.read_relationships(main_path)?;
    let main_xml = package.read_required_part(main_path)?;
    let main_tree = parse_xml(&main_xml)?;
    let sheet_entries = main_tree.root_element().find_child("sheets").ok_or(ExtractError::Damaged)?;
    let sheet_entries = sheet_entries.index_children("sheet", "name");
    let rich_strings = read_rich_strings(package, &relationships).unwrap_or_default();
    // Indexed by style ID. All worksheets share one style table.
    let format_cache: OnceCell<Vec<CellFormat>> = OnceCell::new();
    read_worksheets(workbook, |workbook, _, name| {
        let relationship = sheet_entries.get(name).and_then(|entry| relationships.get(entry.get_attribute("id")?));
        let part = package.stream_part(&relationship.ok_or(ExtractError::Damaged)?.target)?;
        let mut worksheet = scan_layout(part, &rich_strings, on_progress)?;
        let mut cell_reader = workbook.worksheet_cells_reader(name).map_err(to_damaged_error)?;
        let formats = format_cache
            .get_or_init(|| cell_reader.styles().iter().map(|style| convert_style(style, is_1904_epoch)).collect());
        let mut heartbeat = Heartbeat::new(on_progress);
        while let Some((cell, style_id)) = cell_reader.next_cell_with_style_id().map_err(to_damaged_error)? {
            heartbeat.report_row(cell.get_position().0);
            worksheet.add_cell(cell.get_position(), cell.get_value().clone().into(), formats.get(style_id))?;
        }
        Ok(worksheet)
    })
}

fn convert_style(style: &Style, is_1904_epoch: bool) -> CellFormat {
    let mut format = style.number_format.as_ref().map_or_default(|format| {
        CellFormat::new(format.format_id.unwrap_or(0), Some(&format.format_code), is_1904_epoch)
    });
    if let Some(font) = &style.font {
        format.font.name = font.name.clone().unwrap_or_default();
        format.font.is_struck = font.strikethrough;
    }
    format
}

/// Returns a worksheet without cells.
fn scan_layout(
    part: impl BufRead,
    rich_strings: &RichStrings,
    on_progress: &dyn Fn(u32, u32),
) -> Result<Worksheet, ExtractError> {
    let mut worksheet = Worksheet::default();
    let mut heartbeat = Heartbeat::new(on_progress);
    let mut row_number: u32 = 0;
    // The result of a formula follows it, and can be empty only if it is a string.
    let (mut is_string_cell, mut is_result_missing, mut is_in_value) = (false, false, false);
    let (mut column_number, mut is_shared_string) = (0u32, false);
    let mut rich_text_parser = RichTextParser::default();
    stream_xml(part, |event| {
        rich_text_parser.handle_event(&event);
        let position = (row_number.saturating_sub(1), column_number.saturating_sub(1));
        match event {
            XmlEvent::Start("c", attributes) => {
                (column_number, is_string_cell, is_shared_string) = (column_number.saturating_add(1), false, false);
                for (name, value) in attributes.iter_entries() {
                    match (name, &*value) {
                        ("r", reference) if let Some((_, column)) = parse_position(reference) => {
                            column_number = column + 1
                        }
                        ("t", "s") => is_shared_string = true,
                        ("t", "str" | "inlineStr") => is_string_cell = true,
                        _ => {}
                    }
                }
            }
            XmlEvent::End("is") if let Some(rich_text) = rich_text_parser.take_rich_text() => {
                worksheet.rich_texts.insert(position, rich_text.into());
            }
            XmlEvent::Text(text) if is_in_value && is_shared_string => {
                let rich_text = text.parse().ok().and_then(|index| rich_strings.get(&index));
                worksheet.rich_texts.extend(rich_text.map(|rich_text| (position, rich_text.clone())));
                is_result_missing = false;
            }
            XmlEvent::Start("f", _) => is_result_missing = !is_string_cell,
            XmlEvent::Start("v", _) => is_in_value = true,
            XmlEvent::Text(_) => is_result_missing &= !is_in_value,
            XmlEvent::End("c") => {
                if is_result_missing && worksheet.omissions.is_empty() {
                    worksheet.omissions.push(OmissionKind::UncalculatedFormulas);
                }
                (is_result_missing, is_in_value) = (false, false);
            }
            XmlEvent::Start("row", attributes) => {
                row_number = attributes.parse_value("r").unwrap_or(row_number.saturating_add(1)).max(1);
                column_number = 0;
                heartbeat.report_row(row_number);
                if attributes.has_any_value("hidden", &TRUE_VALUES) {
                    worksheet.hidden_rows.add_range(row_number - 1, row_number - 1);
                }
            }
            XmlEvent::Start("col", attributes) if attributes.has_any_value("hidden", &TRUE_VALUES) => {
                let parse_index = |name| attributes.parse_value::<u32>(name)?.checked_sub(1);
                if let (Some(first_index), Some(last_index)) = (parse_index("min"), parse_index("max")) {
                    worksheet.hidden_columns.add_range(first_index, last_index);
                }
            }
            XmlEvent::Start("mergeCell", attributes) => {
                worksheet.merged_ranges.extend(attributes.get_value("ref").and_then(|text| parse_range(&text)));
            }
            XmlEvent::Start("oleObjects", _) => worksheet.omissions.push(OmissionKind::EmbeddedObject),
            _ => {}
        }
        Ok(())
    })?;
    Ok(worksheet)
}

/// Parses a range such as "B2:D3".
fn parse_range(text: &str) -> Option<MergedRange> {
    let (start, end) = text.split_once(':')?;
    let ((first_row, first_column), (last_row, last_column)) = (parse_position(start)?, parse_position(end)?);
    Some(MergedRange { first_row, first_column, last_row, last_column })
}

/// Returns the row and the column, from 0, of a `reference` such as "B2".
fn parse_position(reference: &str) -> Option<(u32, u32)> {
    let (letters, digits) = reference.split_at(reference.find(|character: char| character.is_ascii_digit())?);
    let add_letter = |number: u32, letter: char| number.checked_mul(26)?.checked_add(letter.to_digit(36)? - 9);
    Some((digits.parse::<u32>().ok()?.checked_sub(1)?, letters.chars().try_fold(0, add_letter)?.checked_sub(1)?))
}

fn read_rich_strings(package: &mut Package, relationships: &Relationships) -> Option<RichStrings> {
    let mut rich_strings = RichStrings::default();
    let mut parser = RichTextParser::default();
    let mut index = 0;
    stream_xml(package.stream_part(find_target(relationships, "sharedStrings")?).ok()?, |event| {
        parser.handle_event(&event);
        if matches!(event, XmlEvent::End("si")) {
            rich_strings.extend(parser.take_rich_text().map(|rich_text| (index, rich_text.into())));
            index += 1;
        }
        Ok(())
    })
    .ok()?;
    Some(rich_strings)
}
