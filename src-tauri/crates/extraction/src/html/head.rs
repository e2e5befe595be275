//! Collects the non-content data of a page from anywhere in its markup: title, meta tags, JSON-LD and style sheets.

use footnote_domain::normalize_whitespace;
use rustc_hash::FxHashMap;
use scraper::Html;
use serde_json::Value;

use super::{style_sheet::StyleSheet, tags::get_attribute};

#[derive(Default)]
pub struct Head<'a> {
    pub title: Option<String>,
    pub base_href: Option<&'a str>,
    /// The top-level entities of the JSON-LD scripts.
    pub entities: Vec<Value>,
    pub style_sheet: StyleSheet,
    pub has_scripts: bool,
    /// The `src` of each script and iframe.
    pub embed_urls: Vec<&'a str>,
    /// The `content` of the meta tags, by lowercase `property`, `name` or `itemprop`.
    meta_values_by_name: FxHashMap<String, Vec<&'a str>>,
}

impl<'a> Head<'a> {
    pub fn from_html(html: &'a Html) -> Self {
        let mut head = Self::default();
        for node in html.tree.nodes() {
            let Some(element) = node.value().as_element() else { continue };
            let get_text = || node.first_child().and_then(|child| child.value().as_text()).map_or("", |text| text);
            let get_parent_tag = || Some(node.parent()?.value().as_element()?.name());
            match element.name() {
                "title" if head.title.is_none() && element.name.ns == html5ever::ns!(html) => {
                    head.title = Some(normalize_whitespace(get_text()));
                }
                "base" => head.base_href = head.base_href.or(get_attribute(element, "href")),
                "style" if get_attribute(element, "media") != Some("print") && get_parent_tag() != Some("noscript") => {
                    head.style_sheet.add_rules(get_text());
                }
                "script" if get_attribute(element, "type") == Some("application/ld+json") => {
                    head.add_entities(get_text());
                }
                tag @ ("script" | "iframe") => {
                    head.has_scripts |= tag == "script";
                    head.embed_urls.extend(get_attribute(element, "src"));
                }
                "meta" => {
                    let content = get_attribute(element, "content").filter(|content| !content.trim().is_empty());
                    for name in ["property", "name", "itemprop"].iter().filter_map(|key| get_attribute(element, key)) {
                        head.meta_values_by_name.entry(name.to_ascii_lowercase()).or_default().extend(content);
                    }
                }
                _ => {}
            }
        }
        head
    }

    fn add_entities(&mut self, json_ld: &str) {
        // Pages often have unescaped line breaks in strings, which are invalid JSON.
        let Ok(mut root) = serde_json::from_str::<Value>(&json_ld.replace(['\n', '\r', '\t'], " ")) else { return };
        match root.get_mut("@graph").map(Value::take).unwrap_or(root) {
            Value::Array(entities) => self.entities.extend(entities),
            entity => self.entities.push(entity),
        }
    }

    /// The values of the meta tags with these `names`, in the order of `names`.
    pub fn get_meta_values(&self, names: &'static [&'static str]) -> impl Iterator<Item = &'a str> {
        names.iter().filter_map(|name| self.meta_values_by_name.get(*name)).flatten().copied()
    }

    /// The entities whose `@type` ends with one of `type_suffixes`, in the order of `type_suffixes`.
    pub fn find_entities(&self, type_suffixes: &'static [&'static str]) -> impl Iterator<Item = &Value> {
        type_suffixes.iter().flat_map(|&suffix| {
            let has_suffix = move |entity_type: &Value| entity_type.as_str().is_some_and(|name| name.ends_with(suffix));
            self.entities.iter().filter(move |entity| as_value_list(&entity["@type"]).iter().any(has_suffix))
        })
    }
}

/// A JSON-LD property has either a single value or an array of values.
pub fn as_value_list(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}
