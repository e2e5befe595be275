//! The user's edits of an answer.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Block, Claim, ClaimReview, Evidence, Judgement};

/// An answer as the editor loads and saves it. `blocks` has no `Inline::Claim` nodes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct AnswerContent {
    pub blocks: Vec<Block>,
    pub passages: Vec<CitedPassage>,
}

/// The words of a source that the user selected for one citation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct CitedPassage {
    /// The index of the citation among all citations of the answer, in document order.
    pub citation_index: u32,
    pub evidence: Evidence,
}

/// Text that the user selected in a snapshot.
#[derive(Debug, Clone, PartialEq, Deserialize, TS)]
pub struct SourceSelection {
    pub source_number: u32,
    pub snapshot_id: u32,
    pub text: String,
    /// The text directly before `text`, which tells its occurrences apart. It can be empty.
    pub preceding_text: String,
}

/// A checked version of an answer that replaces the previous one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct AnswerEdit {
    pub answer: Vec<Block>,
    pub claims: Vec<Claim>,
    pub passages: Vec<CitedPassage>,
    /// The indexes of the claims that the original answer does not have.
    pub edited_claim_indexes: Vec<u32>,
    /// The judgements that unchanged claims keep from earlier versions.
    pub judgements: Vec<Judgement>,
    /// The reviews that unchanged claims keep from the previous version, each with its claim index.
    pub reviews: Vec<(u32, ClaimReview)>,
}
