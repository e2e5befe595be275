//! Errors of correcting a reference and of looking up a DOI.

use serde::{Deserialize, Serialize};

use crate::ErrorCode;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ReferenceError {
    #[error("This conversation has no source {source_number}. Open the conversation again.")]
    SourceNotFound { source_number: u32 },
    #[error("The title is empty. Enter the title of the work.")]
    EmptyTitle,
    #[error("The author “{given_name}” has no family name. Enter one, or mark the author as an organisation.")]
    MissingFamilyName { given_name: String },
    #[error(
        "“{date}” is not a date. Enter a year of four digits, and add the month and the day only if you know them."
    )]
    InvalidDate { date: String },
    #[error("“{doi}” is not a DOI. A DOI looks like 10.1234/abc.")]
    InvalidDoi { doi: String },
    #[error("“{url}” is not a web address. Enter one that starts with https://, or leave the field empty.")]
    InvalidUrl { url: String },
    #[error("The reference has {byte_count} bytes, and the limit is {max_bytes}. Shorten it.")]
    TooLong { byte_count: usize, max_bytes: usize },
    #[error("Crossref has no record of the DOI {doi}. Check the DOI, or enter the details yourself.")]
    DoiNotFound { doi: String },
    #[error(
        "Crossref answered with HTTP status {status} and no record. Try again later, or enter the details yourself."
    )]
    LookupFailed { status: u16 },
}

impl ReferenceError {
    pub fn get_code(&self) -> ErrorCode {
        match self {
            Self::SourceNotFound { .. } | Self::DoiNotFound { .. } => ErrorCode::NotFound,
            Self::LookupFailed { .. } => ErrorCode::Service,
            _ => ErrorCode::BadInput,
        }
    }
}
