//! The errors of editing an answer, and the text of a review.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{ClaimReview, ErrorCode};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum EditError {
    #[error("That question has no finished answer to edit. Wait for it, or ask again.")]
    NoAnswer,
    #[error("An answer that follows a JSON Schema cannot be edited. Ask again without --schema.")]
    StructuredAnswer,
    #[error("The edited answer is empty. Write some text, or discard the changes.")]
    EmptyAnswer,
    #[error("An answer can have at most {max_bytes} bytes of text. Shorten it.")]
    AnswerTooLong { max_bytes: usize },
    #[error("Source {source_number} was not read for this answer. Remove that citation, or cite another source.")]
    UnknownSource { source_number: u32 },
    #[error("The text has an API key of {service_name}, so it was not saved. Remove the key.")]
    KeyInText { service_name: String },
    #[error("A note can have at most {max_chars} characters. Shorten it.")]
    NoteTooLong { max_chars: usize },
    #[error("Statement {claim_number} has no mark to clear. Click the statement again to see its current result.")]
    NoWarning { claim_number: u32 },
    #[error("The selected words were not found in source {source_number}. Select words within one passage.")]
    SelectionNotFound { source_number: u32 },
}

impl EditError {
    pub fn get_code(&self) -> ErrorCode {
        match self {
            Self::AnswerTooLong { .. } | Self::NoteTooLong { .. } => ErrorCode::TooLong,
            Self::NoAnswer | Self::SelectionNotFound { .. } => ErrorCode::NotFound,
            Self::StructuredAnswer
            | Self::EmptyAnswer
            | Self::UnknownSource { .. }
            | Self::KeyInText { .. }
            | Self::NoWarning { .. } => ErrorCode::BadInput,
        }
    }
}

impl fmt::Display for ClaimReview {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Checked by the author (it was marked “{}”)", self.cleared_label)?;
        if self.note.is_empty() { write!(formatter, ".") } else { write!(formatter, ": {}", self.note) }
    }
}
