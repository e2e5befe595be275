//! Assembles paragraphs, table cells and footnotes into a document.

use std::mem;

use footnote_domain::{Document, PartKind, normalize_whitespace};

use super::table::{CellContent, CellDefinition, Table};
use crate::{ExtractError, emphasis::merge_strikethrough_runs, links::PendingLinks};

#[derive(Default)]
pub struct DocumentWriter {
    pub document: Document,
    pub links: PendingLinks,
    /// The text of the current paragraph.
    pub paragraph: String,
    pub is_list_item: bool,
    /// The cells of the current row definition, which stays in force until the next `\trowd`.
    pub cell_definitions: Vec<CellDefinition>,
    cell: CellContent,
    row: Vec<CellContent>,
    table: Table,
    /// Written after the current paragraph or table.
    pending_notes: Vec<(u32, String)>,
    note_count: u32,
}

impl DocumentWriter {
    pub fn add_note(&mut self, text: &str) {
        self.note_count += 1;
        self.paragraph += &format!(" [note {}]", self.note_count);
        self.pending_notes.push((self.note_count, normalize_text(text)));
    }

    pub fn finish_paragraph(&mut self, kind: PartKind, is_in_table: bool) -> Result<(), ExtractError> {
        let text = normalize_text(&mem::take(&mut self.paragraph));
        let is_list_item = mem::take(&mut self.is_list_item) && kind == PartKind::Paragraph;
        if is_in_table || !self.row.is_empty() {
            self.cell.extend(Some(text).filter(|text| !text.is_empty()));
            return Ok(());
        }
        let start_offset = self.document.text.len();
        if !self.table.is_empty() {
            mem::take(&mut self.table).write_tables(&mut self.document)?;
        }
        // These paragraphs were marked as part of a table, but no cell followed.
        mem::take(&mut self.cell).iter().for_each(|text| self.document.push_part(PartKind::Paragraph, text));
        self.document.push_part(if is_list_item { PartKind::ListItem } else { kind }, &text);
        for (number, note) in self.pending_notes.drain(..) {
            self.document.push_part(PartKind::Paragraph, &format!("Note {number}: {note}"));
        }
        self.links.resolve_spans(&mut self.document, start_offset);
        Ok(())
    }

    pub fn finish_cell(&mut self) -> Result<(), ExtractError> {
        self.finish_paragraph(PartKind::Paragraph, true)?;
        self.row.push(mem::take(&mut self.cell));
        Ok(())
    }

    pub fn finish_row(&mut self) {
        if !self.row.is_empty() {
            self.table.add_row(&self.cell_definitions, mem::take(&mut self.row));
        }
    }

    pub fn finish_document(mut self) -> Result<Document, ExtractError> {
        self.finish_row();
        self.finish_paragraph(PartKind::Paragraph, false)?;
        Ok(self.document)
    }
}

fn normalize_text(text: &str) -> String {
    normalize_whitespace(&merge_strikethrough_runs(text))
}
