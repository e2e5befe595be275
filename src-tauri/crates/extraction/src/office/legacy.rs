//! Reads Word documents and PowerPoint presentations from before 2007 (.doc and .ppt), through office_oxide.

use std::{collections::BTreeMap, io::Cursor, slice, sync::LazyLock};

use footnote_domain::{Document, Metadata, OmissionKind, OmissionLocation, PartKind, normalize_whitespace};
use itertools::Itertools;
use office_oxide::{
    DocumentFormat, OfficeError,
    doc::DocError,
    ir::{Element, Image, InlineContent, List, Note, Table, VerticalAlign},
    options::Damage,
    ppt::PptError,
};
use regex::bytes::Regex;

use super::{
    legacy_slide_tables::{SlideCell, SlideTables, find_slide_tables},
    legacy_word::{RewrittenFile, rewrite_file},
};
use crate::{
    ExtractError,
    emphasis::{format_strikethrough, format_subscript, format_superscript, merge_strikethrough_runs},
    front_matter::refine_office_metadata,
    grid::{Grid, MergedRange},
    links::PendingLinks,
    symbol_fonts::{decode_symbol, get_private_use_code},
};

/// A smaller picture is taken to be a logo or an icon.
const MIN_REPORTED_PICTURE_BYTES: usize = 20_000;
/// Word's limit is 63.
const MAX_COLUMN_SPAN: u32 = 256;

/// The instruction of a check box or drop-down field, in 8-bit or UTF-16 text.
static CHOICE_FIELD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"FORM(CHECKBOX|DROPDOWN)|F\x00O\x00R\x00M\x00(C\x00H\x00E\x00C|D\x00R\x00O\x00P)").unwrap()
});

pub fn read_doc(body: &[u8]) -> Result<Document, ExtractError> {
    let RewrittenFile { body, field_values } =
        rewrite_file(body).unwrap_or_else(|| RewrittenFile { body: body.to_vec(), field_values: BTreeMap::new() });
    let has_unread_fields = field_values.is_empty() && CHOICE_FIELD.is_match(&body);
    let writer = DocumentWriter { field_values, ..DocumentWriter::default() };
    let mut document = read_file(body, DocumentFormat::Doc, writer, &SlideTables::default())?;
    if has_unread_fields {
        document.add_omission(OmissionKind::FormChoices, None);
    }
    Ok(document)
}

/// `stream` is the PowerPoint Document stream of the compound file `body`.
pub fn read_ppt(body: &[u8], stream: &[u8]) -> Result<Document, ExtractError> {
    read_file(body.to_vec(), DocumentFormat::Ppt, DocumentWriter::default(), &find_slide_tables(stream))
}

fn read_file(
    body: Vec<u8>,
    format: DocumentFormat,
    mut writer: DocumentWriter,
    slide_tables: &SlideTables,
) -> Result<Document, ExtractError> {
    let file = office_oxide::Document::from_reader(Cursor::new(body), format).map_err(|error| match error {
        OfficeError::Doc(DocError::Encrypted) | OfficeError::Ppt(PptError::Encrypted) => {
            ExtractError::PasswordProtected
        }
        _ => ExtractError::Damaged,
    })?;
    let content = file.to_ir();
    let slide_count = file.as_ppt().map(|presentation| presentation.slides.len());
    if slide_count == Some(0) {
        return Err(ExtractError::Damaged);
    }
    // A presentation has a further section for the text of its master slides.
    for (number, section) in (1..).zip(content.sections.iter().take(slide_count.unwrap_or(usize::MAX))) {
        if slide_count.is_some() {
            writer.document.start_page();
            writer.location = Some(OmissionLocation::Slide(number));
        }
        if section.hidden {
            writer.document.add_omission(OmissionKind::HiddenSlides, None);
        } else {
            writer.write_section(&section.elements, slide_tables)?;
            writer.write_elements(section.speaker_notes.as_deref().unwrap_or_default())?;
        }
    }
    if content.metadata.text_truncated || file.damage().iter().any(Damage::is_loss) {
        writer.document.add_omission(OmissionKind::DamagedPart, None);
    }
    let metadata = Metadata { title: content.metadata.title, author: content.metadata.author, ..Metadata::default() };
    Ok(refine_office_metadata(Document { metadata, ..writer.document }))
}

#[derive(Default)]
struct DocumentWriter {
    document: Document,
    links: PendingLinks,
    location: Option<OmissionLocation>,
    note_count: u32,
    /// See [`RewrittenFile::field_values`].
    field_values: BTreeMap<char, String>,
}

/// Returns the unformatted text of a paragraph, and `None` for any other element.
fn get_paragraph_text(element: &Element) -> Option<String> {
    let Element::Paragraph(paragraph) = element else { return None };
    let texts =
        paragraph.content.iter().map(|inline| if let InlineContent::Text(span) = inline { &span.text } else { " " });
    Some(normalize_whitespace(&texts.collect::<String>()))
}

impl DocumentWriter {
    /// Writes each run of paragraphs that are the cells of one of `slide_tables` as that table.
    fn write_section(&mut self, elements: &[Element], slide_tables: &SlideTables) -> Result<(), ExtractError> {
        let entries = elements.iter().map(|element| (element, get_paragraph_text(element)));
        let (elements, texts): (Vec<_>, Vec<_>) = entries.filter(|(_, text)| text.as_deref() != Some("")).unzip();
        let mut index = 0;
        while index < elements.len() {
            let is_at_index = |cells: &&Vec<SlideCell>| {
                let mut paragraphs = (index..).zip(cells.iter().flat_map(|cell| &cell.paragraphs));
                paragraphs
                    .all(|(text_index, paragraph)| texts.get(text_index).and_then(Option::as_ref) == Some(paragraph))
            };
            let Some(cells) = texts[index].as_ref().and_then(|text| slide_tables.get(text)?.iter().find(is_at_index))
            else {
                self.write_elements(slice::from_ref(elements[index]))?;
                index += 1;
                continue;
            };
            let mut grid = Grid::default();
            for SlideCell { range, paragraphs } in cells {
                let cell_elements = elements[index..][..paragraphs.len()].iter();
                let text = cell_elements.map(|element| self.flatten_elements(slice::from_ref(element))).join(" ");
                grid.add_cell(range.first_row, range.first_column, &text)?;
                index += paragraphs.len();
            }
            grid.merge_cells(&cells.iter().map(|cell| cell.range).collect_vec());
            grid.write_tables(None, &mut self.document)?;
        }
        Ok(())
    }

    fn write_elements(&mut self, elements: &[Element]) -> Result<(), ExtractError> {
        for element in elements {
            let start_offset = self.document.text.len();
            match element {
                Element::Heading(_) => self.write_part(PartKind::Heading, "", slice::from_ref(element)),
                Element::Table(table) => self.write_table(table)?,
                Element::List(list) => self.write_list(list),
                Element::TextBox(text_box) => self.write_elements(&text_box.content)?,
                Element::Footnote(note) | Element::Endnote(note) => self.write_note(note),
                _ => self.write_part(PartKind::Paragraph, "", slice::from_ref(element)),
            }
            self.links.resolve_spans(&mut self.document, start_offset);
        }
        Ok(())
    }

    fn write_part(&mut self, kind: PartKind, label: &str, elements: &[Element]) {
        let text = self.flatten_elements(elements);
        if !text.is_empty() {
            self.document.push_part(kind, format!("{label} {text}").trim_start());
        }
    }

    /// office_oxide reports a reviewer's comment as an endnote.
    fn write_note(&mut self, note: &Note) {
        if note.marker.as_deref() != Some("comment") {
            self.note_count += 1;
            self.write_part(PartKind::Paragraph, &format!("Note {}:", self.note_count), &note.content);
        }
    }

    /// Items have no numbers, because office_oxide restarts the count after each paragraph that interrupts a list.
    fn write_list(&mut self, list: &List) {
        for item in &list.items {
            self.write_part(PartKind::ListItem, "", &item.content);
            item.nested.iter().for_each(|nested_list| self.write_list(nested_list));
        }
    }

    fn write_table(&mut self, table: &Table) -> Result<(), ExtractError> {
        // A single-column table is a layout frame around ordinary text.
        if table.rows.iter().all(|row| row.cells.len() == 1) {
            return table.rows.iter().try_for_each(|row| self.write_elements(&row.cells[0].content));
        }
        let mut grid = Grid::default();
        let mut merged_ranges = Vec::new();
        // For each column, the first row that no merged cell above covers. A row has no entry for a covered cell.
        let mut next_free_rows: Vec<u32> = Vec::new();
        for (row_index, row) in (0..).zip(&table.rows) {
            let mut column = 0;
            for cell in &row.cells {
                column += next_free_rows.iter().skip(column).take_while(|free_row| **free_row > row_index).count();
                let column_span = cell.col_span.clamp(1, MAX_COLUMN_SPAN);
                let range = MergedRange::from_spans(row_index, column as u32, cell.row_span.max(1), column_span);
                grid.add_cell(row_index, column as u32, &self.flatten_elements(&cell.content))?;
                let end_column = column + column_span as usize;
                next_free_rows.resize(next_free_rows.len().max(end_column), 0);
                next_free_rows[column..end_column].fill(range.last_row.saturating_add(1));
                merged_ranges.push(range);
                column = end_column;
            }
        }
        grid.merge_cells(&merged_ranges);
        grid.join_affix_cells();
        grid.write_tables(None, &mut self.document)
    }

    /// Returns the text of `elements` as a single line, and records their links and omissions.
    fn flatten_elements(&mut self, elements: &[Element]) -> String {
        let mut texts = Vec::new();
        for element in elements {
            match element {
                Element::Heading(heading) => texts.push(self.format_inlines(&heading.content)),
                Element::Paragraph(paragraph) => texts.push(self.format_inlines(&paragraph.content)),
                Element::CodeBlock(code) => texts.push(code.content.clone()),
                Element::TextBox(text_box) => texts.push(self.flatten_elements(&text_box.content)),
                Element::List(list) => self.flatten_list(list, &mut texts),
                Element::Table(table) => texts.extend(table.rows.iter().map(|row| {
                    let cells: Vec<_> = row.cells.iter().map(|cell| self.flatten_elements(&cell.content)).collect();
                    cells.join(", ") + ";"
                })),
                Element::Image(image) => self.report_image(image),
                _ => {}
            }
        }
        normalize_whitespace(&texts.join(" "))
    }

    fn flatten_list(&mut self, list: &List, texts: &mut Vec<String>) {
        for item in &list.items {
            texts.push(self.flatten_elements(&item.content));
            item.nested.iter().for_each(|nested_list| self.flatten_list(nested_list, texts));
        }
    }

    /// office_oxide reports an embedded object as an image without data.
    fn report_image(&mut self, image: &Image) {
        match &image.data {
            None => self.document.add_omission(OmissionKind::EmbeddedObject, self.location),
            Some(data) if data.len() >= MIN_REPORTED_PICTURE_BYTES => {
                self.document.add_omission(OmissionKind::Image, self.location);
            }
            Some(_) => {}
        }
    }

    fn format_inlines(&mut self, inlines: &[InlineContent]) -> String {
        let mut text = String::new();
        for inline in inlines {
            let InlineContent::Text(span) = inline else {
                text.extend(matches!(inline, InlineContent::LineBreak).then_some(' '));
                continue;
            };
            // office_oxide gives the font only for a presentation.
            let font_name = span.font_name.as_deref().unwrap_or_default();
            let decode_char = |character: char| {
                let letter_code = character.is_ascii_alphabetic().then_some(character as u8);
                decode_symbol(font_name, letter_code.or(get_private_use_code(character))?)
            };
            let mut span_text = String::new();
            for character in span.text.chars() {
                match self.field_values.get(&character) {
                    Some(value) => span_text.push_str(value),
                    None => span_text.push(decode_char(character).unwrap_or(character)),
                }
            }
            self.links.add_link(&span_text, span.hyperlink.as_ref().and_then(|url| url.parse().ok()));
            let formatted_text = match span.vertical_align {
                _ if span.strikethrough => format_strikethrough(&span_text),
                Some(VerticalAlign::Superscript) => format_superscript(&span_text),
                Some(VerticalAlign::Subscript) => format_subscript(&text, &span_text),
                _ => span_text,
            };
            text.push_str(&formatted_text);
        }
        merge_strikethrough_runs(&text)
    }
}
