//! The claims of an answer, with the results of checking them against their sources.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Span;

/// A sentence, a table cell or a heading, with the result of the rule-based check. In format 1 it can be a table row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Claim {
    pub text: String,
    pub verdict: Verdict,
    /// The formatted explanation of a verdict other than `Found` and `Calculated`.
    pub reason: Option<String>,
    /// The numbers and quotations that occur in no cited source. A quotation is enclosed in `“` and `”`.
    #[serde(rename = "missing")]
    pub missing_values: Vec<String>,
    /// The numbers of the sources that it cites, or that a citation covering it cites.
    #[serde(rename = "cites")]
    pub citations: Vec<u32>,
    /// The most similar passages, best first.
    pub evidence: Vec<Evidence>,
    #[serde(rename = "working")]
    pub calculation_steps: Vec<CalculationStep>,
    /// Whether it looks like advice, opinion, a question or a transition. Until a judge rules on it, a remark has no
    /// warning and is not counted as a statement.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub is_remark: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Found,
    Calculated,
    Unclear,
    Uncited,
    NotFound,
}

/// A quoted span of a source's snapshot.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Evidence {
    #[serde(rename = "n")]
    pub source_number: u32,
    #[serde(rename = "copy")]
    pub snapshot_id: u32,
    #[ts(type = "{ start: number, end: number }")]
    pub span: Span,
    /// Counted from 1, if the document has pages.
    pub page: Option<u32>,
    pub quote: String,
    /// The caption and header rows, if `quote` is a table row.
    #[serde(rename = "heads")]
    pub table_headers: Vec<String>,
    /// Whether `quote` comes from OCR, so that it may differ from the printed words.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub is_recognized: bool,
}

/// A calculation that produced a number in a claim, or an input of another step.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct CalculationStep {
    pub expression: String,
    pub value: String,
    pub inputs: Vec<Operand>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Operand {
    /// The number as it is written in the expression.
    #[serde(rename = "figure")]
    pub number_text: String,
    #[serde(rename = "basis")]
    pub source: OperandSource,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum OperandSource {
    Source {
        evidence: Evidence,
    },
    User,
    Calculation,
    /// A constant of the formula, such as the 100 of a percentage.
    Constant,
    /// Found in no source, user message or earlier calculation.
    Assumed,
}

/// The judge's ruling on one claim.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Judgement {
    #[serde(rename = "claim")]
    pub claim_index: u32,
    #[serde(rename = "ruling")]
    pub label: JudgeLabel,
    /// Can be empty, and usually is for `Supported` and `NotAClaim`.
    pub reason: String,
    /// The first source line that the judge named.
    pub evidence: Option<Evidence>,
    /// The other lines that it named.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(skip)]
    pub further_evidence: Vec<Evidence>,
}

/// Ordered by severity.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum JudgeLabel {
    /// Advice, opinion, the user's own figures, or anything else that needs no source.
    NotAClaim,
    Supported,
    Partly,
    NoEvidence,
    Contradicted,
}

impl JudgeLabel {
    pub fn is_objection(self) -> bool {
        self > Self::Supported
    }
}

/// A sentence that was corrected after the answer had been written.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Repair {
    #[serde(rename = "before")]
    pub original_text: String,
    /// Null if no single sentence took its place.
    #[serde(rename = "after")]
    pub repaired_text: Option<String>,
    pub reason: String,
}

/// The user's statement that they checked a claim, which clears its warning.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ClaimReview {
    /// Can be empty.
    pub note: String,
    /// RFC 3339.
    #[serde(rename = "at")]
    #[ts(type = "string")]
    pub reviewed_at: Timestamp,
    /// The label of the warning that was cleared.
    pub cleared_label: String,
}

/// A claim with its judgement and the warning that the user sees.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct CheckedClaim {
    #[serde(flatten)]
    pub claim: Claim,
    pub judgement: Option<Judgement>,
    pub warning: Option<Warning>,
    /// Set if the user cleared its warning, in which case `warning` is null.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub review: Option<ClaimReview>,
    /// Whether the user wrote or changed it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub is_edited: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Warning {
    /// Shown in red if true, and in amber otherwise.
    #[serde(rename = "is_alarm")]
    pub is_severe: bool,
    /// The short text shown beside the claim.
    pub label: String,
}

impl CheckedClaim {
    /// The judge's reason if it objected to the claim, or else the rule's reason. `None` without a warning.
    pub fn get_warning_reason(&self) -> Option<&str> {
        self.warning.as_ref()?;
        match &self.judgement {
            Some(judgement) if judgement.label.is_objection() && !judgement.reason.is_empty() => {
                Some(&judgement.reason)
            }
            _ => self.claim.reason.as_deref(),
        }
    }
}
