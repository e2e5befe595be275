//! The errors and status lines of an evaluation.

use serde::{Deserialize, Serialize};

use crate::{AgentError, ErrorCode};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum EvalError {
    /// `path` is a suite, a configuration, a corpus, or a file that a configuration refers to.
    #[error("{path} could not be used: {reason}\nCorrect it and try again.")]
    InvalidFile { path: String, reason: InvalidFileReason },
}

impl EvalError {
    pub fn get_code(&self) -> ErrorCode {
        ErrorCode::BadInput
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum InvalidFileReason {
    /// `cause` is the text of an operating system error or a parser error.
    #[error("{cause}")]
    ReadFailed { cause: String },
    #[error("it holds more than {max_megabytes} MB.")]
    TooLarge { max_megabytes: u64 },
    #[error("it has no pages.")]
    NoPages,
    #[error("it has no cases.")]
    NoCases,
    #[error("it needs the columns “problem” (or “question”) and “answer”.")]
    MissingColumns,
    #[error("case {case_id} has no question.")]
    MissingQuestion { case_id: String },
    #[error("{cause}")]
    UnknownTool { cause: AgentError },
}

#[derive(Debug, thiserror::Error)]
pub enum EvalMessage {
    /// `case_number` counts from 1.
    #[error("{config_name}: {case_number} of {case_count}")]
    Progress { config_name: String, case_number: usize, case_count: usize },
    #[error("The judge gave no usable marks.")]
    InvalidJudgeScores,
}
