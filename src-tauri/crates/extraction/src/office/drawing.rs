//! Reads the DrawingML content that Word and PowerPoint share: paragraphs, and graphics whose data is in another part.

use footnote_domain::{Document, OmissionKind, PartKind, normalize_whitespace};
use roxmltree::Node;

use super::{
    chart::read_chart,
    math::format_math,
    package::{Package, Relationship},
    xml::{NodeExt, parse_xml},
};
use crate::{
    emphasis::{format_strikethrough, format_subscript, format_superscript, merge_strikethrough_runs},
    symbol_fonts::{decode_symbol, decode_symbol_text, get_private_use_code},
};

/// A picture whose shorter side is below 4 cm is taken to be a logo or an icon. A centimeter has 360,000 EMU.
const MIN_REPORTED_PICTURE_EMU: u32 = 1_440_000;

/// Reads the chart or SmartArt diagram that `relationship` refers to. Returns `None` for another kind of relationship,
/// and a document with an omission if the part cannot be read.
pub fn read_graphic(package: &mut Package, relationship: &Relationship) -> Option<Document> {
    let omission_kind = match relationship.kind.as_str() {
        "chart" | "chartEx" => OmissionKind::Chart,
        "diagramData" => OmissionKind::EmbeddedObject,
        _ => return None,
    };
    let mut read_part = || {
        let xml = package.read_part(&relationship.target).ok()??;
        let tree = parse_xml(&xml).ok()?;
        let root = tree.root_element();
        if omission_kind == OmissionKind::Chart { read_chart(root).ok() } else { Some(read_diagram(root)) }
    };
    let mut document = read_part().unwrap_or_default();
    if document.parts.is_empty() {
        document.add_omission(omission_kind, None);
    }
    Some(document)
}

/// Returns the relationship ID of the part that holds the data of `node`, if `node` is a chart or a diagram.
pub fn get_graphic_id<'a>(node: Node<'a, 'a>) -> Option<&'a str> {
    match node.get_name() {
        "chart" => node.get_attribute("id"),
        "relIds" => node.get_attribute("dm"),
        _ => None,
    }
}

/// Whether `picture`, a `pic` element, is large enough to hold a table or a figure.
pub fn is_large_picture<'a>(picture: Node<'a, 'a>) -> bool {
    // A picture without a size of its own fills a placeholder.
    picture.find_by_path(&["spPr", "xfrm", "ext"]).is_none_or(|extent| {
        ["cx", "cy"].iter().all(|name| extent.parse_u32_attribute(name) >= Some(MIN_REPORTED_PICTURE_EMU))
    })
}

fn read_diagram<'a>(root: Node<'a, 'a>) -> Document {
    let mut document = Document::default();
    for paragraph in root.descendants().filter(|node| node.get_name() == "p") {
        document.push_part(PartKind::ListItem, &extract_paragraph(paragraph));
    }
    document
}

pub fn extract_paragraph<'a>(paragraph: Node<'a, 'a>) -> String {
    let mut text = String::new();
    for child in paragraph.children() {
        let child_text = match child.get_name() {
            "br" => " ".into(),
            "m" => format_math(child),
            "AlternateContent" => child.first_element_child().map_or_default(format_math),
            _ => format_run(child, &text),
        };
        text.push_str(&child_text);
    }
    normalize_whitespace(&merge_strikethrough_runs(&text))
}

fn format_run<'a>(run: Node<'a, 'a>, preceding_text: &str) -> String {
    let text = run.find_child("t").and_then(|element| element.text()).unwrap_or_default();
    let Some(properties) = run.find_child("rPr") else { return text.into() };
    let get_font = |name| properties.find_child(name).and_then(|font| font.get_attribute("typeface"));
    // The `sym` font applies only to private-use characters.
    let decode_private_use = |character| decode_symbol(get_font("sym")?, get_private_use_code(character)?);
    let text: String = text.chars().map(|character| decode_private_use(character).unwrap_or(character)).collect();
    let text = decode_symbol_text(get_font("latin").unwrap_or_default(), &text);
    match properties.get_attribute("baseline").and_then(|baseline| baseline.trim_suffix('%').parse::<i32>().ok()) {
        _ if matches!(properties.get_attribute("strike"), Some("sngStrike" | "dblStrike")) => {
            format_strikethrough(&text)
        }
        Some(1..) => format_superscript(&text),
        Some(..=-1) => format_subscript(preceding_text, &text),
        _ => text.into(),
    }
}
