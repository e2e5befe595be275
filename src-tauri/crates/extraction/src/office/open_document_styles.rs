//! The styles of an OpenDocument file, reduced to the properties that change what its text says.

use std::collections::HashMap;

use roxmltree::Node;

use super::{
    package::Package,
    xml::{NodeExt, parse_optional_xml},
};
use crate::{
    emphasis::{STRIKETHROUGH_MARKER, format_strikethrough, format_superscript},
    symbol_fonts::decode_symbol_text,
};

static DEFAULT_STYLE: Style =
    Style { is_hidden: false, is_superscript: false, is_struck: false, font_name: String::new() };

/// Keyed by style name.
#[derive(Default)]
pub struct Styles(HashMap<String, Style>);

#[derive(Clone, Default)]
pub struct Style {
    /// Applies to text, a worksheet or a slide.
    pub is_hidden: bool,
    is_superscript: bool,
    is_struck: bool,
    font_name: String,
}

impl Styles {
    /// Reads the named styles, on which the automatic styles in `content.xml` are based. They are optional.
    pub fn from_package(package: &mut Package) -> Self {
        let mut styles = Self::default();
        let xml = package.read_part("styles.xml").ok().flatten();
        if let Ok(tree) = parse_optional_xml(xml.as_deref()) {
            let elements = tree.root_element().find_children("styles").flat_map(|list| list.find_children("style"));
            elements.for_each(|element| styles.add_style(element));
        }
        styles
    }

    pub fn add_style<'a>(&mut self, element: Node<'a, 'a>) {
        let style_name = element.get_attribute("name").unwrap_or_default();
        self.declare_style(style_name, element.get_attribute("parent-style-name"));
        for property in element.children().flat_map(|property_group| property_group.attributes()) {
            self.set_property(style_name, property.name(), property.value());
        }
    }

    /// The style inherits the properties of its parent, if that was declared before it.
    pub fn declare_style(&mut self, style_name: &str, parent_name: Option<&str>) {
        let style = parent_name.map_or_default(|parent_name| self.get_style(parent_name).clone());
        self.0.insert(style_name.into(), style);
    }

    /// `property` is the local name of an attribute in any of the style's property elements.
    pub fn set_property(&mut self, style_name: &str, property: &str, value: &str) {
        let style = self.0.entry(style_name.into()).or_default();
        match property {
            "display" | "visibility" => style.is_hidden = matches!(value, "none" | "false" | "hidden"),
            // The value starts with "super", "sub" or a signed percentage.
            "text-position" => {
                style.is_superscript =
                    value.starts_with("super") || value.starts_with(|first| matches!(first, '1'..='9'));
            }
            "text-line-through-style" | "text-line-through-type" => style.is_struck = value != "none",
            // Further declarations of a font are numbered, as in "Symbol1". "Wingdings 2" is a font of its own.
            "font-name" => {
                let base_name = value.strip_suffix(|last: char| last.is_ascii_digit());
                style.font_name = base_name.filter(|name| !name.ends_with(' ')).unwrap_or(value).into();
            }
            _ => {}
        }
    }

    pub fn get_style(&self, style_name: &str) -> &Style {
        self.0.get(style_name).unwrap_or(&DEFAULT_STYLE)
    }
}

impl Style {
    pub fn format_text(&self, text: String) -> String {
        let text = if self.font_name.is_empty() { text } else { decode_symbol_text(&self.font_name, &text).into() };
        if self.is_superscript {
            format_superscript(&text)
        } else if self.is_struck {
            // Strikethrough markers cannot be nested, so those of child elements are removed.
            format_strikethrough(&text.replace(STRIKETHROUGH_MARKER, ""))
        } else {
            text
        }
    }
}
