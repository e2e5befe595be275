//! The MathML tree of a formula, which the window and the exports render.

use std::collections::BTreeMap;

use serde::Serialize;
use ts_rs::TS;

/// An element whose tag and attribute names come from an allowlist of presentation MathML.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct MathElement {
    pub tag: &'static str,
    #[ts(type = "Record<string, string>")]
    pub attributes: BTreeMap<&'static str, String>,
    /// The content of a token element such as `mi`, which has no children. Empty for any other element.
    pub text: String,
    pub children: Vec<MathElement>,
}

impl MathElement {
    pub fn get_attribute(&self, name: &str) -> Option<&str> {
        self.attributes.get(name).map(String::as_str)
    }

    /// The text of all tokens, in document order.
    pub fn collect_text(&self) -> String {
        self.children.iter().fold(self.text.clone(), |text, child| text + &child.collect_text())
    }
}
