//! Interaction with the user while a turn is running.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{AttachmentEntry, RecipientKind};

/// A question or approval that blocks the turn until a [`TurnInput::Reply`] arrives.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum UserInputRequest {
    Clarify {
        question: String,
    },
    /// The estimates are null if the model's price is unknown.
    Plan {
        steps: Vec<String>,
        step_cost_usd: Option<f64>,
        report_cost_usd: Option<f64>,
        cost_limit_usd: f64,
    },
    Columns {
        columns: Vec<String>,
    },
    Write {
        path: String,
        content: String,
        overwrites_file: bool,
    },
    AddToAboutMe {
        fact: String,
    },
    FollowLink {
        url: String,
    },
    /// Accepting it grants consent for `host` and each of the attachments, except those whose ids are the reply's lines.
    Consent {
        attachments: Vec<AttachmentEntry>,
        /// Whether any of them belongs to another conversation, from which the turn recalls.
        has_recalled_text: bool,
        recipient_kind: RecipientKind,
        service_name: String,
        host: String,
    },
}

#[derive(Debug, Clone, PartialEq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TurnInput {
    /// Answers the pending [`UserInputRequest`]: null declines it, and a list accepts it with those edited lines.
    Reply(Option<Vec<String>>),
    /// Text to add to the model's context before its next call.
    Guidance(String),
    /// Ends the research and requests the final answer.
    AnswerNow,
}
