//! Requests from a front end to the engine.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{Attachment, CitationStyle, Mode, ModelChoice, TableView};

/// Starts a turn.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct AskRequest {
    pub question: String,
    /// The conversation to continue. By default a new one is created.
    pub conversation_id: Option<String>,
    /// Defaults to Quick if a model is configured, and to Quotes otherwise.
    pub mode: Option<Mode>,
    /// Overrides the step limit of the settings.
    pub max_steps: Option<u32>,
    /// Overrides the turn's cost limit of the settings.
    pub budget_usd: Option<f64>,
    /// Overrides the turn timeout of the settings.
    pub deadline_seconds: Option<u32>,
    pub attachments: Vec<Attachment>,
    /// Restricts the turn to the conversation's attachments.
    pub no_web: bool,
    /// Bypasses cached search results, cached pages and snapshots.
    pub refresh: bool,
    /// For a new conversation: keeps it in memory only, and out of the memory index.
    pub is_private: bool,
    /// Continues from the completed steps of the conversation's last turn.
    pub resume: bool,
    /// For a new conversation: the project to add it to.
    pub project_id: Option<String>,
    /// Overrides the model of the settings.
    pub model: Option<ModelChoice>,
    /// The URL of a source that this turn must not use.
    pub excluded_url: Option<String>,
    /// Requests consent again for what the user refused in earlier turns. A refusal holds unless they then accept.
    #[ts(as = "Option<bool>", optional)]
    pub should_review_refusals: bool,
    /// A JSON Schema for the answer.
    #[ts(skip)]
    pub schema: Option<Value>,
}

/// Replaces one field of a conversation's summary.
#[derive(Debug, Clone, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ConversationPatch {
    Title(String),
    Pinned(bool),
    ProjectId(Option<String>),
}

#[derive(Debug, Clone, Deserialize, TS)]
#[ts(optional_fields)]
pub struct ExportRequest {
    pub conversation_id: String,
    /// By default every turn is exported.
    pub turn_index: Option<u32>,
    pub format: ExportFormat,
    /// For a document: makes it one to hand in, with in-text citations in this style instead of evidence footnotes.
    pub citations: Option<CitationStyle>,
    /// With `citations`: the title. If it is absent or blank, one is derived from the answer.
    pub title: Option<String>,
    /// The table to export. By default it is the first for CSV, and all for XLSX.
    pub table_index: Option<u32>,
    /// The tables that the window shows sorted or with charts.
    pub table_views: Option<Vec<TableView>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    Md,
    Docx,
    Html,
    Ris,
    Bib,
    Json,
    Csv,
    Xlsx,
    Apa,
    Mla,
    Chicago,
    Vancouver,
}

impl ExportFormat {
    /// Whether it holds the text of the answers, so that a citation style applies to it.
    pub fn is_document(self) -> bool {
        matches!(self, Self::Md | Self::Docx | Self::Html)
    }

    /// `None` unless it is a reference list.
    pub fn get_reference_style(self) -> Option<CitationStyle> {
        match self {
            Self::Apa => Some(CitationStyle::Apa),
            Self::Mla => Some(CitationStyle::Mla),
            Self::Chicago => Some(CitationStyle::Chicago),
            Self::Vancouver => Some(CitationStyle::Vancouver),
            _ => None,
        }
    }
}
