//! Reads Word documents (.docx) with all tracked changes accepted. This module loads the parts of the package.

mod blocks;
mod form_fields;
mod inline;
mod numbering;
mod styles;

use std::collections::HashMap;

use blocks::build_document;
use footnote_domain::Document;
use inline::InlineExtractor;
use numbering::Numbering;
use styles::Styles;

use super::{
    drawing::read_graphic,
    package::{Package, Relationships, find_target},
    xml::{NodeExt, parse_optional_xml, parse_xml},
};
use crate::ExtractError;

/// A part that the main part refers to. `xml` is `None` if the package omits it.
#[derive(Default)]
struct RelatedPart {
    xml: Option<String>,
    relationships: Relationships,
}

pub fn read_docx(package: &mut Package, main_path: &str) -> Result<Document, ExtractError> {
    let main_relationships = package.read_relationships(main_path)?;
    let main_xml = package.read_required_part(main_path)?;
    let styles_part = read_related_part(package, &main_relationships, "styles")?;
    let numbering_part = read_related_part(package, &main_relationships, "numbering")?;
    let footnotes_part = read_related_part(package, &main_relationships, "footnotes")?;
    let endnotes_part = read_related_part(package, &main_relationships, "endnotes")?;

    let graphics = main_relationships.iter();
    let graphics =
        graphics.filter_map(|(id, relationship)| Some((id.as_str(), read_graphic(package, relationship)?))).collect();

    let main_tree = parse_xml(&main_xml)?;
    let styles_tree = parse_optional_xml(styles_part.xml.as_deref())?;
    let numbering_tree = parse_optional_xml(numbering_part.xml.as_deref())?;
    let footnotes_tree = parse_optional_xml(footnotes_part.xml.as_deref())?;
    let endnotes_tree = parse_optional_xml(endnotes_part.xml.as_deref())?;

    let body = main_tree.root_element().find_child("body").ok_or(ExtractError::Damaged)?;
    let styles = Styles::new(styles_tree.root_element());
    let numbering = Numbering::new(numbering_tree.root_element());
    let notes = footnotes_tree.root_element().children().chain(endnotes_tree.root_element().children());
    let relationships_by_part = HashMap::from([
        ("document", &main_relationships),
        ("footnotes", &footnotes_part.relationships),
        ("endnotes", &endnotes_part.relationships),
    ]);
    build_document(body, &styles, numbering, InlineExtractor::new(&styles, relationships_by_part, notes), graphics)
}

fn read_related_part(
    package: &mut Package,
    relationships: &Relationships,
    kind: &str,
) -> Result<RelatedPart, ExtractError> {
    let Some(path) = find_target(relationships, kind) else { return Ok(RelatedPart::default()) };
    Ok(RelatedPart { xml: package.read_part(path)?, relationships: package.read_relationships(path)? })
}
