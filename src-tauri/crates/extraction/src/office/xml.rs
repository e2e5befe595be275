//! XML parsing and lookup by local name. Namespaces are ignored, because Strict and Transitional Office Open XML files
//! use different ones.

use std::collections::HashMap;

use roxmltree::{Document, Node};

use crate::ExtractError;

/// Bounds the row span, column span and repeat count of a table cell.
const MAX_CELL_SPAN: u32 = 1000;

pub fn parse_xml(text: &str) -> Result<Document<'_>, ExtractError> {
    Document::parse(text).map_err(|_| ExtractError::Damaged)
}

/// Returns a document with an empty root element if `text` is `None`, for a part that a package may omit.
pub fn parse_optional_xml(text: Option<&str>) -> Result<Document<'_>, ExtractError> {
    parse_xml(text.unwrap_or("<none/>"))
}

pub trait NodeExt<'a>: Copy {
    fn get_name(self) -> &'a str;
    fn get_attribute(self, name: &str) -> Option<&'a str>;
    fn find_children(self, name: &'static str) -> impl Iterator<Item = Self>;

    fn find_child(self, name: &'static str) -> Option<Self> {
        self.find_children(name).next()
    }

    /// Returns the children named `name`, keyed by the value of `key_attribute`.
    fn index_children(self, name: &'static str, key_attribute: &str) -> HashMap<&'a str, Self> {
        self.find_children(name).filter_map(|child| Some((child.get_attribute(key_attribute)?, child))).collect()
    }

    /// Descends to the first child with each name in `path`.
    fn find_by_path(self, path: &[&'static str]) -> Option<Self> {
        path.iter().try_fold(self, |node, name| node.find_child(name))
    }

    /// Returns the `val` attribute of the element at `path`, which is how WordprocessingML stores a property.
    fn get_property(self, path: &[&'static str]) -> Option<&'a str> {
        self.find_by_path(path)?.get_attribute("val")
    }

    /// Whether the boolean property at `path` is present and not turned off.
    fn is_toggle_on(self, path: &[&'static str]) -> bool {
        self.find_by_path(path)
            .is_some_and(|toggle| !matches!(toggle.get_attribute("val"), Some("0" | "false" | "off")))
    }

    fn parse_u32_attribute(self, name: &str) -> Option<u32> {
        self.get_attribute(name)?.parse().ok()
    }

    /// Parses a span or repeat count of a table cell, which defaults to 1 and is at most [`MAX_CELL_SPAN`].
    fn parse_span_attribute(self, name: &str) -> u32 {
        self.parse_u32_attribute(name).unwrap_or(1).clamp(1, MAX_CELL_SPAN)
    }
}

impl<'a> NodeExt<'a> for Node<'a, 'a> {
    fn get_name(self) -> &'a str {
        self.tag_name().name()
    }

    fn get_attribute(self, name: &str) -> Option<&'a str> {
        self.attributes().find(|attribute| attribute.name() == name).map(|attribute| attribute.value())
    }

    fn find_children(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.get_name() == name)
    }
}
