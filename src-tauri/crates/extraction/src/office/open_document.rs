//! Reads OpenDocument text files (.odt) and presentations (.odp). Each slide becomes one page.

use std::{collections::HashMap, iter, mem};

use footnote_domain::{Document, OmissionKind, OmissionLocation, PartKind, normalize_whitespace};
use roxmltree::Node;

use super::{
    open_document_styles::Styles,
    package::Package,
    xml::{NodeExt, parse_xml},
};
use crate::{
    ExtractError,
    emphasis::{format_checkbox, merge_strikethrough_runs},
    grid::{Grid, MergedRange},
    html,
    links::PendingLinks,
    nested::{EMBEDDED_OBJECT_PLACEHOLDER, LOCAL_BASE_URL, append_document},
};

const SOFT_HYPHEN: char = '\u{ad}';

enum EmbeddedObject {
    Formula(String),
    Chart(Box<Document>),
}

pub fn read_open_document(package: &mut Package) -> Result<Document, ExtractError> {
    let xml = package.read_required_part("content.xml")?;
    let tree = parse_xml(&xml)?;
    let root = tree.root_element();
    let mut writer = DocumentWriter { styles: Styles::from_package(package), ..DocumentWriter::default() };
    for node in root.descendants() {
        match (node.get_name(), node.get_attribute("href"), node.get_attribute("id")) {
            ("style", ..) => writer.styles.add_style(node),
            ("object", Some(href), _) if !writer.objects.contains_key(href) => {
                writer.objects.insert(href, read_object(package, href));
            }
            (_, _, Some(id)) if node.parent().is_some_and(|parent| parent.get_name() == "form") => {
                writer.form_values.insert(id, format_form_control(node));
            }
            _ => {}
        }
    }
    writer.write_blocks(root.find_child("body").ok_or(ExtractError::Damaged)?, PartKind::Paragraph)?;
    Ok(writer.document)
}

/// Returns `None` unless the object in the directory `href` is a formula or a chart.
fn read_object(package: &mut Package, href: &str) -> Option<EmbeddedObject> {
    let path = format!("{}/content.xml", href.trim_start_matches("./").trim_end_matches('/'));
    let xml = package.read_part(&path).ok()??;
    let tree = parse_xml(&xml).ok()?;
    if tree.root_element().get_name() == "math" {
        // LibreOffice saves the formula as it was typed too, which is linear already.
        let annotation = tree.descendants().find(|node| node.get_name() == "annotation").and_then(|node| node.text());
        if let Some(source) = annotation {
            return Some(EmbeddedObject::Formula(source.into()));
        }
        let formula = html::extract_fragment(&xml, &LOCAL_BASE_URL).ok()?;
        return Some(EmbeddedObject::Formula(formula.text));
    }
    let mut writer = DocumentWriter::default();
    writer.write_blocks(tree.root_element().find_by_path(&["body", "chart"])?, PartKind::TableCaption).ok()?;
    Some(EmbeddedObject::Chart(writer.document.into()))
}

fn format_form_control<'a>(control: Node<'a, 'a>) -> String {
    let get_text = |name| control.get_attribute(name).unwrap_or_default();
    let is_selected = |node: Node<'a, 'a>| node.get_attribute("current-selected") == Some("true");
    let value = match control.get_name() {
        "checkbox" | "radio" => format_checkbox(get_text("current-state") == "checked" || is_selected(control)),
        "listbox" => {
            let option = control.children().find(|option| is_selected(*option));
            option.and_then(|option| option.get_attribute("label")).unwrap_or_default()
        }
        _ => get_text("current-value"),
    };
    format!(" {value} {} ", get_text("label"))
}

/// A form field that was imported from Word.
fn format_field_mark<'a>(field: Node<'a, 'a>) -> Option<&'a str> {
    let iter_values = |name| {
        let parameters =
            field.find_children("param").filter(move |parameter| parameter.get_attribute("name") == Some(name));
        parameters.filter_map(|parameter| parameter.get_attribute("value"))
    };
    if field.get_attribute("type")?.ends_with("FORMCHECKBOX") {
        return Some(format_checkbox(iter_values("Checkbox_Checked").any(|value| value == "true")));
    }
    iter_values("Dropdown_ListEntry").nth(iter_values("Dropdown_Selected").next()?.parse().ok()?)
}

#[derive(Default)]
struct DocumentWriter<'a> {
    styles: Styles,
    /// Keyed by `href`. The value is `None` for an object that cannot be read.
    objects: HashMap<&'a str, Option<EmbeddedObject>>,
    /// The text of each form control, by its ID.
    form_values: HashMap<&'a str, String>,
    /// Notes, text boxes and objects, which are written after the current paragraph or table.
    deferred_nodes: Vec<Node<'a, 'a>>,
    links: PendingLinks,
    document: Document,
}

impl<'a> DocumentWriter<'a> {
    fn write_blocks(&mut self, parent: Node<'a, 'a>, paragraph_kind: PartKind) -> Result<(), ExtractError> {
        for node in parent.children() {
            let start_offset = self.document.text.len();
            match (node.get_name(), node.get_attribute("class")) {
                ("tracked-changes" | "annotation" | "forms", _) | (_, Some("page-number" | "date-time" | "header")) => {
                }
                ("section", _) if node.get_attribute("display") == Some("none") => {}
                ("page", _) => self.write_slide(node)?,
                ("p", _) => self.write_paragraph(node, paragraph_kind),
                ("h", _) => self.write_paragraph(node, PartKind::Heading),
                ("table", _) => self.write_table(node)?,
                ("list", _) => self.write_blocks(node, PartKind::ListItem)?,
                ("object" | "object-ole", _) => self.write_object(node),
                (_, Some("title")) => self.write_blocks(node, PartKind::Heading)?,
                _ => self.write_blocks(node, paragraph_kind)?,
            }
            self.links.resolve_spans(&mut self.document, start_offset);
            self.write_deferred_nodes()?;
        }
        Ok(())
    }

    fn write_slide(&mut self, slide: Node<'a, 'a>) -> Result<(), ExtractError> {
        self.document.start_page();
        if self.styles.get_style(slide.get_attribute("style-name").unwrap_or_default()).is_hidden {
            self.document.add_omission(OmissionKind::HiddenSlides, None);
            return Ok(());
        }
        let start_offset = self.document.text.len();
        self.write_blocks(slide, PartKind::Paragraph)?;
        if self.document.text.len() == start_offset && slide.descendants().any(|node| node.get_name() == "image") {
            self.document.unreadable_pages.push(self.document.page_offsets.len() as u32);
        }
        Ok(())
    }

    fn write_object(&mut self, object: Node<'a, 'a>) {
        let location = self.document.get_page_number(self.document.text.len()).map(OmissionLocation::Slide);
        match object.get_attribute("href").and_then(|href| self.objects.get(href)?.as_ref()) {
            Some(EmbeddedObject::Formula(text)) => {
                self.document.push_part(PartKind::Paragraph, &normalize_whitespace(text))
            }
            Some(EmbeddedObject::Chart(chart)) => append_document(&mut self.document, Document::clone(chart), location),
            None => self.document.add_omission(OmissionKind::EmbeddedObject, location),
        }
    }

    fn write_paragraph(&mut self, paragraph: Node<'a, 'a>, kind: PartKind) {
        let text = normalize_whitespace(&self.extract_text(paragraph));
        self.document.push_part(kind, &text);
    }

    fn write_deferred_nodes(&mut self) -> Result<(), ExtractError> {
        for node in mem::take(&mut self.deferred_nodes) {
            if let Some(note_body) = node.find_child("note-body") {
                let text = normalize_whitespace(&self.extract_text(note_body));
                self.links.write_footnote(&mut self.document, get_note_label(node), &text);
            } else if node.get_name().starts_with("object") {
                self.write_object(node);
            } else {
                self.write_blocks(node, PartKind::Paragraph)?;
            }
        }
        Ok(())
    }

    fn write_table(&mut self, table: Node<'a, 'a>) -> Result<(), ExtractError> {
        // A row is a child of the table, or of a wrapper such as `table-header-rows`.
        let nodes = table.children().flat_map(|child| iter::once(child).chain(child.find_children("table-row")));
        let rows = nodes.filter(|node| node.get_name() == "table-row");
        let mut grid = Grid::default();
        let mut merged_ranges = Vec::new();
        for (row_index, row) in (0..).zip(rows) {
            let mut column_index = 0;
            for cell in row.children().filter(Node::is_element) {
                let row_span = cell.parse_span_attribute("number-rows-spanned");
                let column_span = cell.parse_span_attribute("number-columns-spanned");
                merged_ranges.push(MergedRange::from_spans(row_index, column_index, row_span, column_span));
                let text = self.extract_text(cell);
                for _ in 0..cell.parse_span_attribute("number-columns-repeated") {
                    grid.add_cell(row_index, column_index, &text)?;
                    column_index += 1;
                }
            }
        }
        grid.merge_cells(&merged_ranges);
        grid.write_tables(None, &mut self.document)
    }

    /// Returns the visible text of `node`, and records the links, notes and text boxes in it.
    fn extract_text(&mut self, node: Node<'a, 'a>) -> String {
        if node.is_text() {
            return node.text().unwrap_or_default().replace(SOFT_HYPHEN, "");
        }
        let style_name = node.get_attribute("style-name").unwrap_or_default();
        if self.styles.get_style(style_name).is_hidden {
            return String::new();
        }
        match node.get_name() {
            "annotation" | "title" | "desc" | "binary-data" => String::new(),
            "s" | "tab" | "line-break" => " ".into(),
            "note" => {
                self.deferred_nodes.push(node);
                format!(" [note {}]", get_note_label(node))
            }
            "control" => {
                node.get_attribute("control").and_then(|id| self.form_values.get(id)).cloned().unwrap_or_default()
            }
            "fieldmark" => format_field_mark(node).unwrap_or_default().into(),
            "object" | "object-ole" => {
                let object = node.get_attribute("href").and_then(|href| self.objects.get(href)?.as_ref());
                if let Some(EmbeddedObject::Formula(text)) = object {
                    return format!(" {text} ");
                }
                self.deferred_nodes.push(node);
                if object.is_some() { " " } else { EMBEDDED_OBJECT_PLACEHOLDER }.into()
            }
            "text-box" => {
                self.deferred_nodes.push(node);
                String::new()
            }
            name => {
                let text: String = node.children().map(|child| self.extract_text(child)).collect();
                if name == "a" {
                    self.links.add_link(&text, node.get_attribute("href").and_then(|href| href.parse().ok()));
                }
                let text = self.styles.get_style(style_name).format_text(text);
                if matches!(name, "p" | "h") { merge_strikethrough_runs(&text) + " " } else { text }
            }
        }
    }
}

fn get_note_label<'a>(note: Node<'a, 'a>) -> &'a str {
    note.find_child("note-citation").and_then(|citation| citation.text()).unwrap_or_default()
}
