//! The plan and the notes of a research turn.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Evidence;

/// A sub-question in Deep mode, or an approach in Explore mode.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct PlanItem {
    pub text: String,
    /// A step's findings, an approach's score, or the reason for `Dropped`.
    pub remark: String,
    /// The indexes of the earlier items whose findings this item needs.
    #[serde(rename = "after")]
    pub dependencies: Vec<usize>,
    #[serde(rename = "progress")]
    pub status: PlanItemStatus,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum PlanItemStatus {
    Waiting,
    Running,
    Done,
    Dropped,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Note {
    pub finding: String,
    pub evidence: Evidence,
    /// From 1 (lowest) to 5.
    pub relevance: u8,
}
