//! Export errors, and the text that exports add to an answer.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{ErrorCode, OpenWarning};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ExportError {
    #[error("There is no such table to export. Ask for the answer as a table.")]
    TableNotFound,
    #[error("No source is cited here, so there are no references. Export the text instead.")]
    NoCitedSources,
    #[error("There is no answer to hand in yet. Ask again, or export the conversation with its evidence.")]
    NoAnswer,
    #[error("A citation style applies only to md, docx and html. Choose one of these formats, or omit the style.")]
    StyleWithoutDocument,
    #[error("Table {table_number} has changed since it was shown. Open the conversation again, then export it.")]
    TableChanged { table_number: u32 },
    #[error("The chart “{title}” could not be turned into a picture. Hide the chart and show it again.")]
    InvalidChartImage { title: String },
    #[error("The spreadsheet could not be written: {cause} Save the table as CSV instead.")]
    SpreadsheetFailed { cause: String },
}

impl ExportError {
    pub fn get_code(&self) -> ErrorCode {
        match self {
            Self::TableNotFound | Self::NoCitedSources | Self::NoAnswer => ErrorCode::NotFound,
            Self::StyleWithoutDocument
            | Self::TableChanged { .. }
            | Self::InvalidChartImage { .. }
            | Self::SpreadsheetFailed { .. } => ErrorCode::BadInput,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ExportLabel {
    #[error("Check of a text")]
    CheckTitle,
    #[error("Quoted word for word from the sources.")]
    QuotesNotice,
    #[error("This answer uses no source. It comes from the AI’s general knowledge.")]
    UnsourcedNotice,
    #[error("This answer was not finished yet.")]
    RunningNotice,
    #[error("Stopped before the answer was finished.")]
    StoppedNotice,
    #[error("Not read:")]
    FailedSourcesHeading,
    #[error("References")]
    ReferencesHeading,
    #[error("Works Cited")]
    WorksCitedHeading,
    #[error("incomplete answer")]
    IncompleteWarning,
}

impl fmt::Display for OpenWarning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Warning: {}.", self.label)?;
        self.reason.iter().try_for_each(|reason| write!(formatter, " {reason}"))
    }
}
