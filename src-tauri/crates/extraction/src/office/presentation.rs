//! Reads PowerPoint presentations (.pptx). Each slide becomes one page, followed by its speaker notes.

use footnote_domain::{Document, OmissionKind, OmissionLocation, PartKind};
use itertools::Itertools;
use roxmltree::Node;

use super::{
    drawing::{extract_paragraph, get_graphic_id, is_large_picture, read_graphic},
    package::{Package, Relationships, find_target},
    xml::{NodeExt, parse_xml},
};
use crate::{
    ExtractError,
    grid::{Grid, MergedRange},
    nested::append_document,
};

pub fn read_pptx(package: &mut Package, main_path: &str) -> Result<Document, ExtractError> {
    let relationships = package.read_relationships(main_path)?;
    let xml = package.read_required_part(main_path)?;
    let mut document = Document::default();
    for slide_entry in parse_xml(&xml)?.descendants().filter(|node| node.get_name() == "sldId") {
        // The entry has two `id` attributes. The one with a namespace is the relationship ID.
        let id = slide_entry.attributes().find(|attribute| attribute.name() == "id" && attribute.namespace().is_some());
        if let Some(relationship) = id.and_then(|id| relationships.get(id.value())) {
            write_slide(package, &relationship.target, &mut document)?;
        }
    }
    Ok(document)
}

fn write_slide(package: &mut Package, slide_path: &str, document: &mut Document) -> Result<(), ExtractError> {
    document.start_page();
    let xml = package.read_required_part(slide_path)?;
    let tree = parse_xml(&xml)?;
    if matches!(tree.root_element().get_attribute("show"), Some("0" | "false")) {
        document.add_omission(OmissionKind::HiddenSlides, None);
        return Ok(());
    }
    let relationships = package.read_relationships(slide_path)?;
    let mut writer = SlideWriter { package, relationships: &relationships, slide: Document::default() };
    writer.write_shapes(tree.root_element())?;
    if let Some(notes_path) = find_target(&relationships, "notesSlide") {
        let notes_xml = writer.package.read_required_part(notes_path)?;
        writer.write_shapes(parse_xml(&notes_xml)?.root_element())?;
    }
    // A slide without text that refers to more than its layout has other content, such as an image or a video.
    let slide_number = document.page_offsets.len() as u32;
    if writer.slide.parts.is_empty() && relationships.values().any(|relationship| relationship.kind != "slideLayout") {
        document.unreadable_pages.push(slide_number);
    }
    append_document(document, writer.slide, Some(OmissionLocation::Slide(slide_number)));
    Ok(())
}

struct SlideWriter<'a, 'body> {
    package: &'a mut Package<'body>,
    relationships: &'a Relationships,
    slide: Document,
}

impl SlideWriter<'_, '_> {
    fn write_shapes<'a>(&mut self, parent: Node<'a, 'a>) -> Result<(), ExtractError> {
        for node in parent.children().filter(|node| !is_hidden_shape(*node)) {
            match node.get_name() {
                // Duplicates the preceding `Choice` element for older applications.
                "Fallback" => {}
                "tbl" => write_table(node, &mut self.slide)?,
                "sp" => write_text_shape(node, &mut self.slide),
                "oleObj" => self.slide.add_omission(OmissionKind::EmbeddedObject, None),
                "pic" if is_large_picture(node) => self.slide.add_omission(OmissionKind::Image, None),
                _ if let Some(relationship) = get_graphic_id(node).and_then(|id| self.relationships.get(id)) => {
                    append_document(
                        &mut self.slide,
                        read_graphic(self.package, relationship).unwrap_or_default(),
                        None,
                    );
                }
                _ => self.write_shapes(node)?,
            }
        }
        Ok(())
    }
}

fn is_hidden_shape<'a>(shape: Node<'a, 'a>) -> bool {
    let properties = shape.first_element_child().and_then(|child| child.find_child("cNvPr"));
    matches!(properties.and_then(|properties| properties.get_attribute("hidden")), Some("1" | "true"))
}

fn write_text_shape<'a>(shape: Node<'a, 'a>, document: &mut Document) {
    let placeholder = shape.find_by_path(&["nvSpPr", "nvPr", "ph"]);
    let kind = match placeholder.and_then(|placeholder| placeholder.get_attribute("type")) {
        // The slide number, the date and the header are boilerplate.
        Some("sldNum" | "dt" | "hdr") => return,
        Some("title" | "ctrTitle") => PartKind::Heading,
        _ => PartKind::Paragraph,
    };
    for text in extract_paragraphs(shape) {
        document.push_part(kind, &text);
    }
}

fn write_table<'a>(table: Node<'a, 'a>, document: &mut Document) -> Result<(), ExtractError> {
    let mut grid = Grid::default();
    let mut merged_ranges = Vec::new();
    for (row_index, row) in (0..).zip(table.find_children("tr")) {
        for (column_index, cell) in (0..).zip(row.find_children("tc")) {
            grid.add_cell(row_index, column_index, &extract_paragraphs(cell).join(" "))?;
            let row_span = cell.parse_span_attribute("rowSpan");
            let column_span = cell.parse_span_attribute("gridSpan");
            merged_ranges.push(MergedRange::from_spans(row_index, column_index, row_span, column_span));
        }
    }
    grid.merge_cells(&merged_ranges);
    grid.write_tables(None, document)
}

/// `container` is a shape or a table cell.
fn extract_paragraphs<'a>(container: Node<'a, 'a>) -> impl Iterator<Item = String> {
    let paragraphs = container.find_children("txBody").flat_map(|body| body.find_children("p"));
    paragraphs.map(extract_paragraph)
}
