//! Resolves paragraph and run properties, which are set directly or inherited through a chain of styles.

use std::{collections::HashMap, iter};

use footnote_domain::PartKind;
use roxmltree::Node;

use crate::office::xml::NodeExt;

/// Terminates a cyclic chain of `basedOn` references.
const MAX_INHERITANCE_DEPTH: usize = 12;
const BODY_TEXT_OUTLINE_LEVEL: &str = "9";

/// The `style` elements, keyed by style ID.
pub struct Styles<'a>(HashMap<&'a str, Node<'a, 'a>>);

impl<'a> Styles<'a> {
    pub fn new(root: Node<'a, 'a>) -> Self {
        Self(root.index_children("style", "styleId"))
    }

    fn find_style(&self, style_id: Option<&str>) -> Option<Node<'a, 'a>> {
        self.0.get(style_id?).copied()
    }

    /// Yields the style with `style_id`, and then its ancestors.
    fn iterate_inheritance_chain(&self, style_id: Option<&'a str>) -> impl Iterator<Item = Node<'a, 'a>> {
        iter::successors(self.find_style(style_id), |style| self.find_style(style.get_property(&["basedOn"])))
            .take(MAX_INHERITANCE_DEPTH)
    }

    /// `path` is relative to the `pPr` element.
    pub fn resolve_paragraph_property(&self, paragraph: Node<'a, 'a>, path: &[&'static str]) -> Option<&'a str> {
        let styles = self.iterate_inheritance_chain(get_paragraph_style_id(paragraph));
        iter::once(paragraph).chain(styles).find_map(|node| node.find_child("pPr")?.get_property(path))
    }

    /// Returns "on" for a property without a value, and `None` for one that is absent or turned off.
    pub fn resolve_run_property(
        &self,
        run: Node<'a, 'a>,
        paragraph_style_id: Option<&'a str>,
        name: &'static str,
    ) -> Option<&'a str> {
        let property = self.iterate_run_properties(run, paragraph_style_id, name).next()?;
        match property.get_attribute("val").unwrap_or("on") {
            "0" | "false" | "off" => None,
            value => Some(value),
        }
    }

    /// Returns the font of Latin text, or the name of a theme's font.
    pub fn resolve_font_name(&self, run: Node<'a, 'a>, paragraph_style_id: Option<&'a str>) -> Option<&'a str> {
        let mut fonts = self.iterate_run_properties(run, paragraph_style_id, "rFonts");
        fonts.find_map(|font| ["asciiTheme", "ascii", "hAnsi"].iter().find_map(|name| font.get_attribute(name)))
    }

    /// Yields the elements that set the property `name` of `run`, in order of precedence.
    fn iterate_run_properties(
        &self,
        run: Node<'a, 'a>,
        paragraph_style_id: Option<&'a str>,
        name: &'static str,
    ) -> impl Iterator<Item = Node<'a, 'a>> {
        let run_styles = self.iterate_inheritance_chain(run.get_property(&["rPr", "rStyle"]));
        let paragraph_styles = self.iterate_inheritance_chain(paragraph_style_id);
        iter::once(run)
            .chain(run_styles)
            .chain(paragraph_styles)
            .filter_map(move |node| node.find_by_path(&["rPr", name]))
    }

    /// Uses the style's name, because built-in styles have English names in every locale but localized IDs.
    pub fn classify_paragraph(&self, paragraph: Node<'a, 'a>) -> PartKind {
        let style_id = get_paragraph_style_id(paragraph);
        let style_name = self.find_style(style_id).and_then(|style| style.get_property(&["name"]));
        match style_name.or(style_id).unwrap_or_default().to_lowercase().as_str() {
            "title" => PartKind::Heading,
            "source code" | "html preformatted" => PartKind::Code,
            "caption" | "table caption" => PartKind::TableCaption,
            name if name.starts_with("heading") || self.has_heading_outline_level(paragraph) => PartKind::Heading,
            _ => PartKind::Paragraph,
        }
    }

    fn has_heading_outline_level(&self, paragraph: Node<'a, 'a>) -> bool {
        let outline_level = self.resolve_paragraph_property(paragraph, &["outlineLvl"]);
        outline_level.is_some_and(|level| level != BODY_TEXT_OUTLINE_LEVEL)
    }
}

pub fn get_paragraph_style_id<'a>(paragraph: Node<'a, 'a>) -> Option<&'a str> {
    paragraph.get_property(&["pPr", "pStyle"])
}
