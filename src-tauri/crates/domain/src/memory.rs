//! The records that history search and the `recall` tool query.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Source;

/// The searchable content of one finished turn.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct MemoryRecord {
    #[serde(rename = "conversation")]
    pub conversation_id: String,
    #[serde(rename = "turn")]
    pub turn_index: u32,
    pub question: String,
    /// Indexed for search, but never returned as evidence, because a model wrote it.
    pub answer: String,
    pub passages: Vec<MemoryPassage>,
}

/// The lines of `source` that were evidence for the turn's answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct MemoryPassage {
    pub source: Source,
    pub lines: Vec<String>,
}
