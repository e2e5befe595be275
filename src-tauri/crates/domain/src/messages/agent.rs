//! The errors of the agent and its tools.

use serde::{Deserialize, Serialize};

use crate::{CalculatorError, ErrorCode, ExtractError, FailedSource, PageError, WebError};

const BYTES_PER_MEGABYTE: usize = 1_000_000;
const BYTES_PER_GIGABYTE: u64 = 1_000_000_000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum AgentError {
    #[error(
        "This would send text from your files to {host}, which you have not allowed. Attach them again to allow it, \
         or use a model on this computer with the web off."
    )]
    ConsentRequired { host: String },

    // Limits of a turn.
    #[error("This month’s cap of ${limit_usd:.2} is reached. Raise it in Settings to go on.")]
    MonthlyCostLimitReached { limit_usd: f64 },
    #[error(
        "The research stopped at its cap of ${limit_usd:.2} a question, so it may be incomplete. Keep going, or raise \
         the cap in Settings."
    )]
    TurnCostLimitReached { limit_usd: f64 },
    #[error(
        "The research reached its time limit, so it may be incomplete. Keep going, or allow more time in Settings."
    )]
    TurnTimedOut,
    #[error(
        "The research reached its limit of steps, so the answer may be incomplete. Keep going to research further."
    )]
    StepLimitReached,
    #[error("The AI kept repeating a step, so the answer may be incomplete. Keep going to research further.")]
    RepeatedToolCalls,

    // Unusable model replies.
    #[error(
        "The reply reached the longest that the model could write, so the answer may be incomplete. Keep going for \
         the rest."
    )]
    ReplyTruncated,
    #[error("The model declined this question. Word it differently, or choose another model in Settings.")]
    QuestionRefused,
    #[error("The model sent an empty answer. Try again.")]
    EmptyAnswer,

    // Structured answers.
    #[error("That is not a usable JSON Schema ({cause}). Correct it and try again.")]
    InvalidSchema { cause: String },
    #[error("The answer does not fit the schema: {cause}. Loosen the schema, or try another model.")]
    SchemaMismatch { cause: SchemaError },

    // The judge.
    #[error("This answer has no statement to double-check.")]
    NoCitedClaims,
    #[error("The AI’s reply to the check could not be used. Try Double-check.")]
    NoValidJudgement,
    #[error("The AI took too long to check the statements. Try Double-check.")]
    JudgeTimedOut,
    #[error("You stopped the check.")]
    JudgeStopped,

    // Quotes mode.
    #[error("These quotes are from your files alone. {cause}")]
    QuotedFilesOnly { cause: WebResearchError },
    #[error(
        "The web is off and nothing is attached, so there is nothing to quote. Attach a file, or switch the web on."
    )]
    NothingToQuote,
    #[error("“{}” could not be read. {} Paste the text, or attach another copy.", file.name, file.reason)]
    AttachmentUnreadable { file: Box<FailedSource> },

    // Attachments.
    #[error("“{path}” was not found. Check its name and attach it again.")]
    AttachmentNotFound { path: String },
    #[error("“{path}” could not be opened ({cause}). Copy it to a folder of your own and attach that.")]
    AttachmentOpenFailed { path: String, cause: String },
    #[error("“{path}” is neither a file nor a folder. Attach one of those.")]
    AttachmentIsSpecialFile { path: String },
    #[error("“{name}” is no longer there. Remove it, or attach it again.")]
    AttachmentRemoved { name: String },
    #[error("“{name}” holds no PDF, Word, Excel, CSV, Markdown, web or text files. Attach another folder.")]
    DirectoryWithoutDocuments { name: String },
    #[error("“{name}” is empty. Paste the text again.")]
    PastedTextEmpty { name: String },
    #[error("“{name}” is over {} MB. Save it as a file and attach that.", max_bytes / BYTES_PER_MEGABYTE)]
    PastedTextTooLarge { name: String, max_bytes: usize },
    #[error("The attachments come to more than {limit}. Attach a smaller folder, or fewer files.")]
    AttachmentLimitExceeded { limit: AttachmentLimit },
    #[error("The index of “{name}” could not be searched ({cause}). Ask again, and Footnote will rebuild it.")]
    IndexSearchFailed { name: String, cause: String },

    // Tools.
    #[error("{cause}")]
    ToolCallFailed { cause: Box<ToolCallError> },
    /// An evaluation's configuration names a tool that does not exist.
    #[error("There is no tool “{name}”. Use one of: {}.", tool_names.join(", "))]
    UnknownToolName { name: String, tool_names: Vec<String> },
    #[error("Open-Meteo gave no weather just now.")]
    WeatherUnavailable,

    #[error("Footnote hit a fault of its own on this input.")]
    TaskPanicked,
}

impl AgentError {
    pub fn get_code(&self) -> ErrorCode {
        match self {
            Self::ConsentRequired { .. } => ErrorCode::NoConsent,
            Self::MonthlyCostLimitReached { .. } => ErrorCode::MonthlyBudget,
            Self::TurnCostLimitReached { .. } => ErrorCode::Budget,
            Self::TurnTimedOut | Self::JudgeTimedOut | Self::JudgeStopped => ErrorCode::Deadline,
            Self::StepLimitReached | Self::RepeatedToolCalls => ErrorCode::StepLimit,
            Self::ReplyTruncated => ErrorCode::Truncated,
            Self::QuestionRefused => ErrorCode::Refused,
            Self::SchemaMismatch { .. } => ErrorCode::SchemaMismatch,
            Self::IndexSearchFailed { .. } => ErrorCode::Storage,
            Self::EmptyAnswer | Self::NoValidJudgement | Self::WeatherUnavailable | Self::TaskPanicked => {
                ErrorCode::Service
            }
            Self::QuotedFilesOnly { cause: WebResearchError::Search { cause } } => cause.get_code(),
            Self::QuotedFilesOnly { cause: WebResearchError::Tool { cause } } => cause.get_code(),
            Self::ToolCallFailed { cause } => cause.get_code(),
            Self::InvalidSchema { .. }
            | Self::NoCitedClaims
            | Self::NothingToQuote
            | Self::AttachmentUnreadable { .. }
            | Self::AttachmentNotFound { .. }
            | Self::AttachmentOpenFailed { .. }
            | Self::AttachmentIsSpecialFile { .. }
            | Self::AttachmentRemoved { .. }
            | Self::DirectoryWithoutDocuments { .. }
            | Self::PastedTextEmpty { .. }
            | Self::PastedTextTooLarge { .. }
            | Self::AttachmentLimitExceeded { .. }
            | Self::UnknownToolName { .. } => ErrorCode::BadInput,
        }
    }
}

/// Why Quotes mode got nothing from the web.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum WebResearchError {
    #[error("{cause}")]
    Search { cause: Box<WebError> },
    #[error("{cause}")]
    Tool { cause: Box<AgentError> },
}

/// A limit on all attachments of a conversation together.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum AttachmentLimit {
    #[error("{} files", format_count(*max_count))]
    Files { max_count: usize },
    #[error("{} documents", format_count(*max_count))]
    Documents { max_count: usize },
    #[error("{} GB", max_bytes / BYTES_PER_GIGABYTE)]
    TotalFileSize { max_bytes: u64 },
    #[error("{} MB of text", format_count(max_bytes / BYTES_PER_MEGABYTE))]
    TextSize { max_bytes: usize },
}

/// Formats `count` with thousands separators.
fn format_count(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", format_count(count / 1000), count % 1000) }
}

/// Why a reply does not satisfy the user's JSON Schema.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum SchemaError {
    #[error("it is not JSON.")]
    NotJson,
    #[error("{}", violations.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "))]
    Violations { violations: Vec<SchemaViolation> },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{cause} at “{path}”")]
pub struct SchemaViolation {
    /// The validator's own text.
    pub cause: String,
    /// A JSON Pointer into the reply.
    pub path: String,
}

/// Why a page or a file could not be read. It is stored as the text of `FailedSource::reason`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ReadError {
    #[error("{cause}")]
    Fetch { cause: PageError },
    #[error("{cause}")]
    Extract { cause: ExtractError },
    #[error("It could not be opened ({cause}).")]
    OpenFailed { cause: String },
    #[error("Footnote does not read this kind of file.")]
    UnsupportedFileType,
    #[error(
        "It is scanned or photographed. To read it, download text recognition (31 MB) in the window, or with \
         “footnote-cli download ocr”."
    )]
    OcrNotInstalled,
    #[error("It is scanned or photographed, and its text has not been recognised yet.")]
    RecognitionPending,
    #[error("It has been moved or deleted.")]
    FileMissing,
    #[error("It has been moved or deleted, so the copy that was read earlier stands in for it.")]
    FileMissingWithSnapshot,
    /// `cause` is the operating system's error text.
    #[error("Footnote could not save what it read ({cause}). Free some disk space and ask again.")]
    StorageFailed { cause: String },
    #[error("It repeats the text that is being checked, so it is no evidence for it.")]
    CopyOfCheckedText,
    #[error("{title:?} is not free to read.")]
    ClosedAccess { title: String },
    #[error("It was still loading.")]
    StillLoading,
    #[error("The page does not exist.")]
    NotInCorpus,
}

impl From<PageError> for ReadError {
    fn from(cause: PageError) -> Self {
        Self::Fetch { cause }
    }
}

impl From<ExtractError> for ReadError {
    fn from(cause: ExtractError) -> Self {
        Self::Extract { cause }
    }
}

/// Why a tool call failed. The model gets this text followed by advice, and the user sees it in the trace, or as the
/// turn's error in Quotes mode.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToolCallError {
    #[error("There is no tool “{name}”.")]
    UnknownTool { name: String },
    #[error("The arguments of {tool_name} are wrong: {cause}.")]
    InvalidArguments { tool_name: String, cause: String },
    #[error("This needs `{name}`.")]
    MissingArgument { name: String },
    #[error("This step took too long and was ended.")]
    TimedOut,

    // web_search and read_page.
    #[error("A query must have 1 to {max_words} words and at most {max_chars} characters.")]
    InvalidQueryLength { max_words: usize, max_chars: usize },
    #[error("That address did not come from the user, a search or a page that was read, so it was not opened.")]
    UrlNotAllowed,
    #[error("With files attached or research recalled, a link is followed only if the user approves.")]
    LinkNotApproved,
    #[error("{url} could not be read. {cause} You can paste the text or attach a saved copy.")]
    PageUnreadable { url: String, cause: ReadError },
    #[error("There is no part {part_number}.")]
    PartNotFound { part_number: usize },

    // read_file, list_directory and write_file.
    #[error("No attached file is called {name:?}.")]
    FileNotFound { name: String },
    #[error("{:?} could not be read. {}", file.name, file.reason)]
    FileUnreadable { file: Box<FailedSource> },
    #[error("That could be {first_name:?} or {second_name:?}.")]
    AmbiguousFileName { first_name: String, second_name: String },
    #[error("Nothing attached is in {path:?}.")]
    DirectoryNotFound { path: String },
    #[error("Files can be saved only in an attached folder or beside an attached file, as txt, md, csv, tsv or json.")]
    WritePathNotAllowed,
    #[error("The user did not approve, so nothing was saved.")]
    WriteNotApproved,
    #[error("A file of that name has appeared meanwhile, so nothing was saved.")]
    WriteConflict,
    #[error("It could not be saved ({cause}).")]
    WriteFailed { cause: String },

    // take_note.
    #[error("There is no source {source_number}.")]
    SourceNotFound { source_number: u32 },
    /// `claim_reason` is the `Claim::reason` of the note.
    #[error("{claim_reason}")]
    UnsupportedNote { claim_reason: String },

    // weather.
    #[error("No place is called {location:?}.")]
    LocationNotFound { location: String },
    #[error("{location:?} could be {}.", candidates.iter().map(|name| format!("{name:?}")).collect::<Vec<_>>().join(", "))]
    AmbiguousLocation { location: String, candidates: Vec<String> },

    // calculate, date and run_python.
    #[error("{cause}")]
    CalculationFailed { cause: CalculatorError },
    #[error("Source {source_number} has no such table.")]
    TableNotFound { source_number: u32 },
    /// `output` is the interpreter's error, formatted for the model like printed output.
    #[error("{output}")]
    PythonFailed { output: String },
}

impl From<CalculatorError> for ToolCallError {
    fn from(cause: CalculatorError) -> Self {
        Self::CalculationFailed { cause }
    }
}

impl ToolCallError {
    pub fn get_code(&self) -> ErrorCode {
        match self {
            Self::TimedOut => ErrorCode::Deadline,
            Self::PageUnreadable { .. }
            | Self::FileNotFound { .. }
            | Self::FileUnreadable { .. }
            | Self::AmbiguousFileName { .. }
            | Self::DirectoryNotFound { .. }
            | Self::LocationNotFound { .. }
            | Self::TableNotFound { .. } => ErrorCode::NotFound,
            Self::UnknownTool { .. }
            | Self::InvalidArguments { .. }
            | Self::MissingArgument { .. }
            | Self::InvalidQueryLength { .. }
            | Self::UrlNotAllowed
            | Self::LinkNotApproved
            | Self::PartNotFound { .. }
            | Self::WritePathNotAllowed
            | Self::WriteNotApproved
            | Self::WriteConflict
            | Self::WriteFailed { .. }
            | Self::SourceNotFound { .. }
            | Self::UnsupportedNote { .. }
            | Self::AmbiguousLocation { .. }
            | Self::CalculationFailed { .. }
            | Self::PythonFailed { .. } => ErrorCode::BadInput,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formats_attachment_limits_with_units_and_separators() {
        let limits = [
            AttachmentLimit::Files { max_count: 100_000 },
            AttachmentLimit::Documents { max_count: 2000 },
            AttachmentLimit::TotalFileSize { max_bytes: 2_000_000_000 },
            AttachmentLimit::TextSize { max_bytes: 100_000_000 },
        ];
        assert_eq!(
            limits.map(|limit| limit.to_string()),
            ["100,000 files", "2,000 documents", "2 GB", "100 MB of text"]
        );
    }

    #[test]
    fn preserves_the_text_and_code_of_a_nested_error_through_json() {
        let read_error = ReadError::from(PageError::Excluded);
        let cause = ToolCallError::PageUnreadable { url: "https://a.test/".into(), cause: read_error };
        let cause = WebResearchError::Tool { cause: Box::new(AgentError::ToolCallFailed { cause: Box::new(cause) }) };
        let json = serde_json::to_value(AgentError::QuotedFilesOnly { cause }).unwrap();

        let error: AgentError = serde_json::from_value(json).unwrap();
        assert_eq!(error.get_code(), ErrorCode::NotFound);
        assert_eq!(
            error.to_string(),
            "These quotes are from your files alone. https://a.test/ could not be read. Your settings leave this site \
             out. You can paste the text or attach a saved copy."
        );
    }
}
