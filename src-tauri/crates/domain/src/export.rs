//! The options and the preview of a document that is exported to be handed in.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CitationStyle {
    Apa,
    Mla,
    /// The author-date variant.
    Chicago,
    Vancouver,
}

/// A warning that the user has not cleared. A document to hand in leaves it out of its text.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct OpenWarning {
    /// The text of the claim, or the question if the warning concerns a whole answer.
    pub text: String,
    pub label: String,
    pub reason: Option<String>,
    pub is_severe: bool,
}

/// What the export dialog shows before a file is saved.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ExportPreview {
    pub title: String,
    /// An HTML fragment in which all text is escaped if `is_html`, and else the text of the file.
    pub content: String,
    pub is_html: bool,
    pub warnings: Vec<OpenWarning>,
}
