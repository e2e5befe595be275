//! Classifies elements by tag name, and looks up their attributes.

use scraper::node::Element;

/// Faster than `Element::attr`, which interns the name on every call.
pub fn get_attribute<'a>(element: &'a Element, name: &str) -> Option<&'a str> {
    element.attrs().find(|(key, _)| *key == name).map(|(_, value)| value)
}

/// Returns `tag`, or for a `<div>` or `<span>` with a table `role`, the tag of that part of a table.
pub fn get_effective_tag<'a>(tag: &'a str, role: Option<&str>) -> &'a str {
    if !matches!(tag, "div" | "span") {
        return tag;
    }
    match role {
        Some("table" | "grid") => "table",
        Some("rowgroup") => "tbody",
        Some("row") => "tr",
        Some("cell" | "gridcell") => "td",
        Some("columnheader" | "rowheader") => "th",
        _ => tag,
    }
}

pub fn is_heading(tag: &str) -> bool {
    matches!(tag, "h1" | "h2" | "h3" | "h4" | "h5" | "h6")
}

/// Whether an element with this `tag` starts a new line.
#[rustfmt::skip]
pub fn is_block(tag: &str) -> bool {
    is_heading(tag) || matches!(
        tag,
        "address" | "article" | "aside" | "blockquote" | "body" | "caption" | "center" | "dd" | "details" | "dialog"
            | "div" | "dl" | "dt" | "fieldset" | "figcaption" | "figure" | "footer" | "form" | "header" | "hgroup"
            | "hr" | "html" | "legend" | "li" | "main" | "menu" | "nav" | "noscript" | "ol" | "p" | "pre" | "section"
            | "summary" | "table" | "tbody" | "td" | "tfoot" | "th" | "thead" | "tr" | "ul"
    )
}

/// Whether the content of `element` is excluded from the text. A declarative shadow root is a template that is shown.
#[rustfmt::skip]
pub fn has_no_readable_text(element: &Element) -> bool {
    (element.name() == "template" && get_attribute(element, "shadowrootmode").is_none()) || matches!(
        element.name(),
        "annotation" | "annotation-xml" | "audio" | "canvas" | "datalist" | "head" | "iframe" | "map" | "noembed"
            | "noframes" | "object" | "rp" | "rt" | "script" | "select" | "style" | "textarea"
            | "title" | "video"
    )
}
