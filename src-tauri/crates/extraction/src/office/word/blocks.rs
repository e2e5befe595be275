//! Writes the block-level content of a Word document: paragraphs, tables, and the notes and text boxes in them.

use std::collections::HashMap;

use footnote_domain::{Document, OmissionKind, PartKind, normalize_whitespace};
use itertools::Itertools;
use roxmltree::Node;

use super::{
    inline::{DeferredContent, InlineExtractor},
    numbering::Numbering,
    styles::Styles,
};
use crate::{
    ExtractError,
    grid::{Grid, MergedRange},
    nested::append_document,
    office::xml::NodeExt,
};

pub fn build_document<'a>(
    body: Node<'a, 'a>,
    styles: &'a Styles<'a>,
    numbering: Numbering<'a>,
    inline_extractor: InlineExtractor<'a>,
    graphics: HashMap<&'a str, Document>,
) -> Result<Document, ExtractError> {
    let mut writer = BlockWriter { styles, numbering, inline_extractor, graphics, document: Document::default() };
    writer.write_blocks(body)?;
    // An imported file that Word has not yet converted to paragraphs.
    if body.find_child("altChunk").is_some() {
        writer.document.add_omission(OmissionKind::EmbeddedObject, None);
    }
    Ok(writer.document)
}

struct BlockWriter<'a> {
    styles: &'a Styles<'a>,
    numbering: Numbering<'a>,
    inline_extractor: InlineExtractor<'a>,
    /// The charts and diagrams that have not been written yet, by relationship ID.
    graphics: HashMap<&'a str, Document>,
    document: Document,
}

struct Paragraph {
    kind: PartKind,
    text: String,
}

impl<'a> BlockWriter<'a> {
    fn write_blocks(&mut self, parent: Node<'a, 'a>) -> Result<(), ExtractError> {
        for block in collect_blocks(parent) {
            let start_offset = self.document.text.len();
            if block.get_name() == "tbl" {
                self.write_table(block)?;
            } else {
                let Paragraph { kind, text } = self.extract_paragraph(block);
                self.document.push_part(kind, &text);
            }
            self.inline_extractor.links.resolve_spans(&mut self.document, start_offset);
            self.write_deferred_content()?;
        }
        Ok(())
    }

    fn write_deferred_content(&mut self) -> Result<(), ExtractError> {
        for content in self.inline_extractor.take_deferred_content() {
            match content {
                DeferredContent::TextBox(text_box) => self.write_blocks(text_box)?,
                DeferredContent::Graphic { relationship_id } => match self.graphics.remove(relationship_id) {
                    Some(graphic) => append_document(&mut self.document, graphic, None),
                    None => self.document.add_omission(OmissionKind::Chart, None),
                },
                DeferredContent::Omission(kind) => self.document.add_omission(kind, None),
                DeferredContent::Note { label, note } => {
                    let text = self.flatten_blocks(note);
                    self.inline_extractor.links.write_footnote(&mut self.document, &label, &text);
                }
            }
        }
        Ok(())
    }

    /// Advances the list numbering if `paragraph` is a list item.
    fn extract_paragraph(&mut self, paragraph: Node<'a, 'a>) -> Paragraph {
        let text = self.inline_extractor.extract_text(paragraph);
        let is_blank = text.trim().is_empty();
        // A deleted or hidden list item must not advance the numbering.
        if is_blank && has_removed_paragraph_mark(paragraph) {
            return Paragraph { kind: PartKind::Paragraph, text: String::new() };
        }
        let list_label = self.advance_numbering(paragraph);
        let kind = match self.styles.classify_paragraph(paragraph) {
            PartKind::Code => return Paragraph { kind: PartKind::Code, text: text.trim_end().into() },
            PartKind::Heading => PartKind::Heading,
            _ if list_label.is_some() => PartKind::ListItem,
            PartKind::TableCaption if is_before_table(paragraph) => PartKind::TableCaption,
            _ => PartKind::Paragraph,
        };
        let list_label = list_label.filter(|_| !is_blank).unwrap_or_default();
        Paragraph { kind, text: normalize_whitespace(&format!("{list_label} {text}")) }
    }

    /// Returns the list label of `paragraph`, or `None` if it is not a list item.
    fn advance_numbering(&mut self, paragraph: Node<'a, 'a>) -> Option<String> {
        let list_id = self.styles.resolve_paragraph_property(paragraph, &["numPr", "numId"])?;
        let level = self.styles.resolve_paragraph_property(paragraph, &["numPr", "ilvl"]);
        self.numbering.generate_label(list_id, level.and_then(|level| level.parse().ok()).unwrap_or(0))
    }

    fn write_table(&mut self, table: Node<'a, 'a>) -> Result<(), ExtractError> {
        let rows = collect_rows(table);
        // A single-column table is a layout frame around ordinary text.
        if rows.iter().all(|row| collect_cells(*row).len() == 1) {
            return rows.into_iter().flat_map(collect_cells).try_for_each(|cell| self.write_blocks(cell));
        }
        self.build_grid(rows)?.write_tables(None, &mut self.document)
    }

    fn build_grid(&mut self, rows: Vec<Node<'a, 'a>>) -> Result<Grid, ExtractError> {
        let mut grid = Grid::default();
        let mut merged_ranges: Vec<MergedRange> = Vec::new();
        // For each column, the index in `merged_ranges` of the last cell that starts in it.
        let mut range_index_by_column: HashMap<u32, usize> = HashMap::new();
        for (row_index, row) in (0..).zip(rows) {
            if row_index == 0 && row.is_toggle_on(&["trPr", "tblHeader"]) {
                grid.mark_header_row(row_index);
            }
            let mut column_index = parse_column_count(row, &["trPr", "gridBefore"]).unwrap_or(0);
            for cell in collect_cells(row) {
                let column_span = parse_column_count(cell, &["tcPr", "gridSpan"]).unwrap_or(1).max(1);
                let cell_range = MergedRange::from_spans(row_index, column_index, 1, column_span);
                match range_index_by_column.get(&column_index) {
                    Some(&range_index) if is_vertical_merge_continuation(cell) => {
                        merged_ranges[range_index].last_row = cell_range.last_row;
                        merged_ranges[range_index].last_column = cell_range.last_column;
                    }
                    _ => {
                        grid.add_cell(row_index, column_index, &self.flatten_blocks(cell))?;
                        range_index_by_column.insert(column_index, merged_ranges.len());
                        merged_ranges.push(cell_range);
                    }
                }
                column_index += column_span;
            }
        }
        grid.merge_cells(&merged_ranges);
        grid.join_affix_cells();
        Ok(grid)
    }

    /// Returns the text of `parent`, a table cell or a note, as a single line.
    fn flatten_blocks(&mut self, parent: Node<'a, 'a>) -> String {
        let mut texts = Vec::new();
        for block in collect_blocks(parent) {
            if block.get_name() == "p" {
                texts.push(self.extract_paragraph(block).text);
                continue;
            }
            for row in collect_rows(block) {
                let row_text = collect_cells(row).into_iter().map(|cell| self.flatten_blocks(cell)).join(", ");
                texts.push(row_text + ";");
            }
        }
        normalize_whitespace(&texts.join(" "))
    }
}

fn has_removed_paragraph_mark<'a>(paragraph: Node<'a, 'a>) -> bool {
    ["del", "moveFrom", "vanish"].iter().any(|name| paragraph.find_by_path(&["pPr", "rPr", name]).is_some())
}

fn is_before_table<'a>(paragraph: Node<'a, 'a>) -> bool {
    paragraph.next_sibling_element().is_some_and(|sibling| sibling.get_name() == "tbl")
}

fn is_vertical_merge_continuation<'a>(cell: Node<'a, 'a>) -> bool {
    cell.find_by_path(&["tcPr", "vMerge"]).is_some_and(|merge| merge.get_attribute("val") != Some("restart"))
}

/// Returns `None` for a value above [`u8::MAX`], which bounds the width of a table.
fn parse_column_count<'a>(node: Node<'a, 'a>, path: &[&'static str]) -> Option<u32> {
    node.get_property(path)?.parse::<u8>().ok().map(u32::from)
}

fn collect_blocks<'a>(parent: Node<'a, 'a>) -> Vec<Node<'a, 'a>> {
    collect_children(parent, &["p", "tbl"])
}

/// Excludes deleted rows.
fn collect_rows<'a>(table: Node<'a, 'a>) -> Vec<Node<'a, 'a>> {
    let mut rows = collect_children(table, &["tr"]);
    rows.retain(|row| row.find_by_path(&["trPr", "del"]).is_none());
    rows
}

fn collect_cells<'a>(row: Node<'a, 'a>) -> Vec<Node<'a, 'a>> {
    collect_children(row, &["tc"])
}

/// Returns the children that have one of `names`, including those wrapped in content controls and tracked insertions.
fn collect_children<'a>(parent: Node<'a, 'a>, names: &[&str]) -> Vec<Node<'a, 'a>> {
    let mut children = Vec::new();
    for child in parent.children() {
        match child.get_name() {
            name if names.contains(&name) => children.push(child),
            "sdt" | "sdtContent" | "customXml" | "ins" | "moveTo" => children.extend(collect_children(child, names)),
            _ => {}
        }
    }
    children
}
