//! The errors, status lines and prompts of the command line.

use serde::{Deserialize, Serialize};

use crate::ErrorCode;

/// A `cause` is the text of an operating system error or a parser error.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum CliError {
    #[error("{path} could not be read ({cause}). Check the file and try again.")]
    FileReadFailed { path: String, cause: String },
    #[error("A Word file cannot be shown here. Add -o FILE.docx.")]
    DocxOnTerminal,
    #[error("An Excel file cannot be shown here. Add -o FILE.xlsx.")]
    XlsxOnTerminal,
    #[error("The input must be one JSON object a line ({cause}).")]
    InvalidJsonLines { cause: String },
    #[error("The path names no file.")]
    InvalidPath,
    #[error("The arguments are not JSON ({cause}). Write them like '{{\"expression\": \"6 * 7\"}}'.")]
    InvalidToolArguments { cause: String },
}

impl CliError {
    pub fn get_code(&self) -> ErrorCode {
        ErrorCode::BadInput
    }
}

/// A line of text output that is not an error.
#[derive(Debug, thiserror::Error)]
pub enum CliMessage {
    #[error("Ask a question. /new starts another conversation, and Ctrl-D ends (on Windows, Ctrl-Z and Enter).")]
    ChatInstructions,
    #[error("Quoted word for word from the sources:")]
    QuotesHeading,
    /// Precedes the reason of a `FailedSource`.
    #[error("Not read: {name}.")]
    SourceFailed { name: String },
    #[error("To follow up, add --conversation {conversation_id}")]
    FollowUpHint { conversation_id: String },
    #[error("Downloading: {percent}%")]
    DownloadProgress { percent: u32 },
    #[error("Text recognition is installed in {directory}")]
    OcrInstalled { directory: String },
    #[error("Conversations restored: {conversation_count}")]
    BackupRestored { conversation_count: usize },
    /// Precedes the stop reason, which is an error or `Interrupted`.
    #[error("The evaluation ended early.")]
    EvaluationStopped,
    #[error("Interrupted.")]
    Interrupted,
    #[error("Added to {path}")]
    ResultsAppended { path: String },
    #[error("Shown as recorded: there is no written answer to check again.")]
    ReplayNotRechecked,
    #[error("Checked again, with the same result as recorded.")]
    ReplayMatches,
    #[error("Checked again, with another result than recorded.")]
    ReplayDiffers,
    #[error("Model calls sent again: {call_count}. With another reply: {difference_count}.")]
    LiveReplayFinished { call_count: u32, difference_count: usize },
}

/// A yes-or-no question for a `UserInputRequest`.
#[derive(Debug, thiserror::Error)]
pub enum CliPrompt {
    #[error("- {}\nResearch these?", .steps.join("\n- "))]
    ApprovePlan { steps: Vec<String> },
    #[error("Use the columns {}?", .columns.join(", "))]
    ApproveColumns { columns: Vec<String> },
    #[error("{content}\nSave this as {path}?")]
    CreateFile { path: String, content: String },
    #[error("{content}\nREPLACE the existing file {path}?")]
    OverwriteFile { path: String, content: String },
    #[error("{fact}\nAdd this to About me, which goes with every question?")]
    AddToAboutMe { fact: String },
    #[error("Open {url}?")]
    FollowLink { url: String },
}
