//! Views of a conversation, derived from its log, for the front ends and the exports.

use jiff::Timestamp;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use ts_rs::TS;

use crate::{
    AppError, Block, CheckedClaim, FailedSource, Mode, Note, PlanItem, ProjectSummary, Repair, Source, Status,
    TableColumn, Usage, UserInputRequest,
};

/// A row of the history list.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ConversationSummary {
    pub id: String,
    pub title: String,
    /// The status of the last turn.
    pub status: Status,
    /// The start time of the last turn, in RFC 3339.
    #[serde(rename = "updated")]
    #[ts(type = "string")]
    pub updated_at: Timestamp,
    #[serde(default)]
    pub is_pinned: bool,
    /// It may name a project that was dissolved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub project_id: Option<String>,
    /// The migration from format 1 replaces it with `project_id`.
    #[serde(rename = "project", default)]
    #[ts(skip)]
    pub format_1_project_name: Option<String>,
}

/// The first rows of the history list.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ConversationPage {
    /// Newest first.
    pub summaries: Vec<ConversationSummary>,
    pub has_older: bool,
    /// Every project, sorted by name. Each `project_id` in `summaries` is among them.
    pub projects: Vec<ProjectSummary>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Conversation {
    pub id: String,
    pub title: String,
    /// It may name a project that was dissolved.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub project_id: Option<String>,
    pub turns: Vec<Turn>,
}

/// A question with its answer. Its serialized fields are part of the JSON export.
#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct Turn {
    pub index: u32,
    pub question: String,
    /// RFC 3339.
    #[serde(rename = "asked")]
    #[ts(type = "string")]
    pub started_at: Timestamp,
    pub mode: Mode,
    /// The display names of the attachments added with this question.
    #[serde(rename = "attached")]
    pub attachment_names: Vec<String>,
    #[serde(rename = "web")]
    pub is_web_enabled: bool,
    pub model: Option<String>,
    pub status: Status,
    /// Empty until it is complete; partial text arrives as [`TurnUpdate::Draft`]. The turn runs on while it is judged.
    pub answer: Vec<Block>,
    pub claims: Vec<CheckedClaim>,
    /// Whether `answer` is the user's edit instead of the original.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub is_edited: bool,
    /// Whether the editor has stored changes that are not in `answer` yet.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub has_edit_draft: bool,
    /// The columns of each table of `answer`, in document order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<Vec<TableColumn>>>", optional)]
    pub tables: Vec<Vec<TableColumn>>,
    /// A one-line count of `claims` by result.
    pub tally: Option<String>,
    pub repairs: Vec<Repair>,
    /// The sources shown in this turn or cited by it, sorted by number.
    pub sources: Vec<Source>,
    /// The cited source numbers, in order of first use.
    #[serde(rename = "cited")]
    pub cited_numbers: Vec<u32>,
    #[serde(rename = "unread")]
    pub failed_sources: Vec<FailedSource>,
    pub notices: Vec<String>,
    /// Whether one of `notices` reports private text that was withheld for lack of consent.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub has_withheld_text: bool,
    pub plan: Vec<PlanItem>,
    pub notes: Vec<Note>,
    pub guidance: Vec<String>,
    /// Follow-up questions suggested by the model.
    pub follow_ups: Vec<String>,
    #[serde(rename = "sent")]
    pub egress: Vec<EgressRecord>,
    /// The structured answer, if the request had a schema.
    #[ts(skip)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Value>,
    pub usage: Usage,
    #[serde(rename = "ms")]
    pub duration_ms: u32,
    #[serde(serialize_with = "serialize_error_summary")]
    pub error: Option<AppError>,
}

fn serialize_error_summary<S: Serializer>(error: &Option<AppError>, serializer: S) -> Result<S::Ok, S::Error> {
    error.as_ref().map(AppError::to_summary).serialize(serializer)
}

/// The data that a turn sent to one host.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct EgressRecord {
    pub host: String,
    #[serde(rename = "what")]
    pub descriptions: Vec<String>,
}

/// One model call or tool call in a turn's trace.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct TraceStep {
    /// The tool's name, or null for a model call.
    pub tool: Option<String>,
    /// The step's title.
    pub summary: String,
    /// A tool call's arguments. For a model call, the text added to the context since the previous call.
    #[ts(type = "unknown")]
    pub input: Value,
    pub output: String,
    pub is_error: bool,
    /// 0 for the main agent, and from 1 for subagents.
    #[serde(rename = "thread")]
    pub agent_id: u32,
    /// Relative to the start of the turn.
    pub started_ms: u32,
    /// Null while the step is running.
    #[serde(rename = "ms")]
    pub duration_ms: Option<u32>,
    /// Set for model calls and searches.
    pub usage: Option<Usage>,
}

/// A streamed update of a running turn. The first is a `turn`, and the last is the only `ended`.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TurnUpdate {
    /// The turn's view after an entry was appended to the log. `conversation` is the conversation's id.
    Turn { conversation: String, turn: Turn },
    /// The progress line, such as "Reading 4 pages…".
    Activity { text: String },
    /// The partial answer: the first `kept_block_count` blocks of the previous draft, followed by `blocks`.
    /// `sources` are those that it cites, which may come from earlier turns.
    Draft { kept_block_count: u32, blocks: Vec<Block>, sources: Vec<Source> },
    /// `prompt` is null once the user has replied.
    Prompt { prompt: Option<UserInputRequest> },
    /// Sent after the turn has been flushed to disk.
    Ended { conversation: String, turn: Turn },
}
