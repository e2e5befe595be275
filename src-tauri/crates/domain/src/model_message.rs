//! Messages to and from a model, independent of any provider's wire format.

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Clone, PartialEq)]
pub enum Message {
    User(String),
    /// The answer of an earlier turn.
    Assistant(String),
    /// A reply within the current turn, which is sent back unmodified.
    Reply(Reply),
    Results(Vec<ToolResult>),
}

impl Message {
    /// Empty for replies and tool results, which are not part of the conversation's transcript.
    pub fn to_transcript_line(&self) -> String {
        match self {
            Self::User(text) => format!("User: {text}"),
            Self::Assistant(text) => format!("Assistant: {text}"),
            Self::Reply(_) | Self::Results(_) => String::new(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// The JSON Schema of the tool's arguments.
    pub schema: Value,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    pub input: Value,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolResult {
    /// The `id` of the [`ToolCall`].
    pub id: String,
    pub output: String,
    pub is_error: bool,
}

impl ToolResult {
    pub fn to_transcript_text(&self) -> String {
        format!("Tool result:\n{}", self.output)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    pub thinking: String,
    /// Excludes any call whose arguments were truncated.
    pub calls: Vec<ToolCall>,
    /// The provider's raw content blocks, which it requires unmodified in later requests.
    pub blocks: Vec<Value>,
    #[serde(rename = "stop")]
    pub stop_reason: StopReason,
}

impl Reply {
    /// The text and the tool calls, separated by blank lines.
    pub fn to_transcript_text(&self) -> String {
        let text = Some(self.text.trim().to_owned()).filter(|text| !text.is_empty());
        let calls = self.calls.iter().map(|call| format!("Calls {} {}", call.name, call.input));
        text.into_iter().chain(calls).collect::<Vec<_>>().join("\n\n")
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    Finished,
    /// The output token limit was reached.
    Length,
    Refused,
}
