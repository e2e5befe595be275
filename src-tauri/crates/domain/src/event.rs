//! The events of a turn. The history stores them, and the transcript, trace, cost and model context derive from them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use url::Url;

use crate::{
    AnswerEdit, AppError, Attachment, Block, Claim, ClaimReview, ContentHash, FailedSource, FileVersion, Judgement,
    Note, Notice, PlanItem, ReferenceRecord, Repair, Reply, Source, Span, Taint, ToolCall, ToolDetails, ToolResult,
    ToolSpec, Usage,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// The first event of every turn.
    #[serde(rename = "asked")]
    TurnStarted {
        question: String,
        #[serde(rename = "at")]
        started_at: Timestamp,
        mode: Mode,
        #[serde(rename = "attached")]
        attachments: Vec<Attachment>,
        #[serde(rename = "web")]
        is_web_enabled: bool,
        /// Whether the turn continues from the completed steps of the previous turn.
        #[serde(rename = "resumes", default, skip_serializing_if = "std::ops::Not::not")]
        is_resumed: bool,
    },
    /// An attached file was parsed. Only format 1 logs have it, since the library keeps this record.
    #[serde(rename = "file_read")]
    FileParsed {
        url: Url,
        name: String,
        #[serde(rename = "stamp")]
        version: FileVersion,
        #[serde(rename = "at")]
        parsed_at: Timestamp,
        /// The error is the formatted reason why the file could not be parsed.
        #[serde(rename = "copy")]
        snapshot_id: Result<u32, String>,
        /// The length of the snapshot's text. `None` if the file could not be parsed, and in a format 1 log.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        text_bytes: Option<usize>,
    },
    /// Starts a model context. Its fields apply to every model call of the agent until its next `ContextStarted`.
    #[serde(rename = "briefed")]
    ContextStarted {
        model: String,
        #[serde(rename = "system")]
        system_prompt: String,
        tools: Vec<ToolSpec>,
    },
    /// A user-role message that the application adds between two model calls.
    #[serde(rename = "instructed")]
    InstructionAdded {
        text: String,
    },
    /// `text` replaces the first `turn_count` turns in every later model context.
    #[serde(rename = "summarised")]
    TurnsSummarized {
        #[serde(rename = "turns")]
        turn_count: u32,
        text: String,
    },
    /// Shown to the user with the answer.
    #[serde(rename = "noted")]
    Notice {
        #[serde(flatten)]
        notice: Notice,
    },
    /// `engine` is the display name of the search engine that returned results.
    #[serde(rename = "searched")]
    SearchCompleted {
        query: String,
        engine: String,
        cost_usd: f64,
    },
    /// `items` replaces the whole plan.
    #[serde(rename = "planned")]
    PlanUpdated {
        items: Vec<PlanItem>,
    },
    NoteTaken {
        note: Note,
    },
    /// Text that the user sent while the turn was running.
    #[serde(rename = "guided")]
    GuidanceReceived {
        text: String,
    },
    /// Passages from other conversations were added as these sources.
    #[serde(rename = "recalled")]
    SourcesRecalled {
        #[serde(rename = "sources")]
        source_numbers: Vec<u32>,
    },
    /// An entry of the egress log: `description` says which data was sent to `host`.
    #[serde(rename = "sent")]
    RequestSent {
        host: String,
        #[serde(rename = "what")]
        description: String,
        /// The turn that the request belongs to, for a call that can be appended after later turns.
        #[serde(rename = "turn", default, skip_serializing_if = "Option::is_none")]
        turn_index: Option<u32>,
    },
    /// Private text entered the turn. The first such event of a turn, which may be empty, decides which attachments and
    /// earlier turns it uses. Each later one is a recall.
    PrivateTextAdmitted {
        taint: Taint,
    },
    /// The user declined to send these attachments to `host`. It holds until they are attached again, or until
    /// `RefusalRevoked`.
    ConsentRefused {
        host: String,
        attachment_ids: Vec<ContentHash>,
    },
    /// The user agreed to send to `host` these attachments, which they had refused.
    RefusalRevoked {
        host: String,
        attachment_ids: Vec<ContentHash>,
    },
    /// Later turns use neither this attachment nor the turns that used it. It is appended between two turns.
    AttachmentRemoved {
        attachment_id: ContentHash,
    },
    /// `record` replaces the reference of a source in every turn, and `None` restores it. It is appended between turns.
    ReferenceCorrected {
        source_number: u32,
        record: Option<Box<ReferenceRecord>>,
    },
    #[serde(rename = "suggested")]
    FollowUpsSuggested {
        questions: Vec<String>,
    },
    /// `data` is the answer as an instance of the request's JSON Schema.
    #[serde(rename = "structured")]
    StructuredAnswerAdded {
        data: serde_json::Value,
    },
    #[serde(rename = "model_called")]
    ModelCallStarted,
    /// `reply` is `None` if the stream failed. `usage` is what was billed in either case.
    #[serde(rename = "model_done")]
    ModelCallFinished {
        reply: Option<Reply>,
        usage: Usage,
    },
    /// `summary` is the step's title in the trace.
    #[serde(rename = "tool_called")]
    ToolCallStarted {
        call: ToolCall,
        summary: String,
    },
    #[serde(rename = "tool_done")]
    ToolCallFinished {
        result: ToolResult,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        details: Option<ToolDetails>,
    },
    /// `shown_spans` are the parts of the source's snapshot that the model or the user was given.
    #[serde(rename = "source_seen")]
    SourceShown {
        source: Source,
        #[serde(rename = "shown")]
        shown_spans: Vec<Span>,
    },
    #[serde(rename = "source_unread")]
    SourceFailed {
        #[serde(rename = "unread")]
        failed_source: FailedSource,
    },
    /// `markdown` replaces the answer that the main agent wrote.
    AnswerRevised {
        markdown: String,
        repairs: Vec<Repair>,
    },
    /// The finished answer, logged before the judge runs so that a crash during judging does not lose it.
    AnswerWritten {
        status: Status,
        answer: Vec<Block>,
        claims: Vec<Claim>,
        error: Option<AppError>,
    },
    /// Closes the turn. Every turn has exactly one.
    #[serde(rename = "ended")]
    TurnEnded {
        status: Status,
        answer: Vec<Block>,
        claims: Vec<Claim>,
        error: Option<AppError>,
    },
    /// A model call outside the agent loop. It can be appended after later turns, so it names its turn.
    #[serde(rename = "consulted")]
    AuxiliaryCallFinished {
        #[serde(rename = "turn")]
        turn_index: u32,
        /// The step's title in the trace.
        purpose: String,
        input: String,
        /// The reply's text, or the formatted error.
        output: Result<String, String>,
        usage: Usage,
        #[serde(rename = "took_ms")]
        duration_ms: u32,
    },
    /// The judge's rulings. Double-check can append it after later turns, so it names its turn.
    #[serde(rename = "judged")]
    ClaimsJudged {
        #[serde(rename = "turn")]
        turn_index: u32,
        judgements: Vec<Judgement>,
        /// Why some claims have no judgement.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        error: Option<AppError>,
    },
    /// The user replaced the answer. Later `ClaimsJudged` and `ClaimReviewed` events index the claims of `edit`.
    AnswerEdited {
        #[serde(rename = "turn")]
        turn_index: u32,
        edit: AnswerEdit,
    },
    /// The user cleared the warning of a claim or, if `review` is `None`, undid that.
    ClaimReviewed {
        #[serde(rename = "turn")]
        turn_index: u32,
        claim_index: u32,
        review: Option<ClaimReview>,
    },
}

/// The pattern of the events that name their turn, which binds that field to `$turn_index`.
macro_rules! event_with_turn_index {
    ($turn_index:ident) => {
        Event::AuxiliaryCallFinished { turn_index: $turn_index, .. }
            | Event::ClaimsJudged { turn_index: $turn_index, .. }
            | Event::RequestSent { turn_index: Some($turn_index), .. }
            | Event::AnswerEdited { turn_index: $turn_index, .. }
            | Event::ClaimReviewed { turn_index: $turn_index, .. }
    };
}

impl Event {
    /// The turn of an event that can be appended after later turns. Any other event belongs to the turn that it is in.
    pub fn get_turn_index(&self) -> Option<u32> {
        if let event_with_turn_index!(turn_index) = self { Some(*turn_index) } else { None }
    }

    /// Does nothing if [`Self::get_turn_index`] is `None`.
    pub fn set_turn_index(&mut self, new_turn_index: u32) {
        if let event_with_turn_index!(turn_index) = self {
            *turn_index = new_turn_index;
        }
    }

    /// `None` for an event that is not billed.
    pub fn get_usage(&self) -> Option<Usage> {
        match self {
            Self::ModelCallFinished { usage, .. } | Self::AuxiliaryCallFinished { usage, .. } => Some(*usage),
            Self::SearchCompleted { cost_usd, .. } => Some(Usage { cost_usd: Some(*cost_usd), ..Usage::default() }),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// One agent loop researches and writes the answer.
    #[default]
    Quick,
    /// No model: the answer is the best passages, verbatim.
    Quotes,
    /// The question is a text, and each of its claims is researched.
    Check,
    /// Subagents research the steps of a plan, and their findings become a report.
    Deep,
    /// Several approaches are scored, and the best is followed.
    Explore,
    /// The answer is a table with columns that the user confirms.
    Table,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Running,
    Answered,
    Partial,
    Failed,
    Stopped,
    Interrupted,
}
