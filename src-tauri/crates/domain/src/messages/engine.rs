//! The errors of the engine, and the texts of traces and replays.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{ErrorCode, ExtractError, PageError};

/// A `cause` of type `String` is the text of an operating system error or a parser error.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum EngineError {
    /// A panic or a violated invariant.
    #[error("Footnote hit a fault of its own. Try again, and restart Footnote if it happens again.")]
    Internal,

    // Turns
    #[error("The question is empty. Type what you want to know.")]
    EmptyQuestion,
    #[error("The question is over 100,000 characters long. Shorten it, or ask it in parts.")]
    QuestionTooLong,
    #[error(
        "That seems to contain your {service_name} key, so it was not searched for, sent or stored. \
         Take the key out: it belongs in the keychain."
    )]
    KeyInQuestion { service_name: String },
    #[error("There is nothing to remember. Type it after the colon.")]
    EmptyFact,
    #[error("That was not remembered, because this conversation is private or memory is switched off in Settings.")]
    AboutMeUnavailable,
    #[error("This mode cannot follow a schema. Use quick, deep or explore.")]
    SchemaNotSupported,
    #[error("This conversation is still working on a question. Wait for it, or stop it.")]
    ConversationBusy,

    // Stored conversations
    #[error("That answer is not in this conversation. Open the conversation again.")]
    TurnNotFound,
    #[error("A conversation needs a name. Type one.")]
    EmptyTitle,
    #[error("That file has been moved or deleted. Footnote still has its text.")]
    AttachmentNotFound,
    #[error("Footnote opens only documents. This file is at {path}.")]
    AttachmentNotDocument { path: String },
    #[error("Page {page_number} could not be drawn. {cause} Its text is still available.")]
    PageRenderFailed { page_number: u32, cause: ExtractError },

    // Files and backups
    #[error("{path} could not be saved ({cause}). Choose a folder that exists and has room.")]
    FileWriteFailed { path: String, cause: String },
    #[error("{path} is open in another program, or is read-only. Close it there, or choose another name.")]
    FileInUse { path: String },
    #[error(
        "Footnote could not finish moving its data from {source_path} to {target_path} ({cause}). Nothing is lost. \
         Close any other Footnote and any program that uses those folders, and try again."
    )]
    DataMoveFailed { source_path: String, target_path: String, cause: String },
    #[error("The permission could not be withdrawn ({cause}). Check that Footnote’s data folder is writable.")]
    ConsentWithdrawalFailed { cause: String },
    #[error("{path} could not be opened ({cause}). Choose the backup again.")]
    BackupOpenFailed { path: String, cause: String },
    #[error("Footnote is still working on a question. Wait for it, and restore then.")]
    RestoreWhileBusy,

    // Replay
    #[error("{path} cannot be replayed ({cause}). Use a problem report, or the output of export --format json.")]
    RecordingReadFailed { path: String, cause: String },
    #[error(
        "{path} cannot be replayed (its sources are damaged). \
         Use a problem report, or the output of export --format json."
    )]
    RecordingSourcesInvalid { path: String },
    #[error("{path} is from a newer Footnote. Update Footnote to replay it.")]
    RecordingVersionUnsupported { path: String },

    // Environment variables
    #[error("{name} is “{value}”. Set it to one of: {}.", .allowed_values.join(", "))]
    InvalidVariableValue { name: String, value: String, allowed_values: Vec<String> },
    #[error("{name} is not a web address. It must start with https:// or http://.")]
    InvalidVariableUrl { name: String },
    #[error("Footnote found no home folder. Set FOOTNOTE_DATA_DIR to a folder for its history.")]
    NoHomeDirectory,

    // Settings
    #[error("The settings could not be read ({cause}). Delete {path} to reset them; your history is kept.")]
    SettingsReadFailed { path: String, cause: String },
    #[error("Keep at least one search engine.")]
    NoSearchEngine,
    #[error("About me is over 2,000 characters, and goes with every question. Shorten it in Settings.")]
    AboutMeTooLong,
    #[error("A spending cap must be an amount from 0 up, and the time limit at least a second.")]
    InvalidLimits,
    #[error("“{site}” is not a site. Write it like example.org.")]
    InvalidSite { site: String },
    #[error(
        "That is not a server’s address. Write it like https://example.org/v1, with no name, password or key in it."
    )]
    InvalidBaseUrl,

    // Services and models
    #[error("Footnote knows no service “{service_id}”. Choose another in Settings.")]
    UnknownService { service_id: String },
    #[error("{service_name} has no address. Give it one in Settings.")]
    MissingBaseUrl { service_name: String },
    #[error("This needs an AI, and none is connected. Connect one in Settings.")]
    NoModel,
    #[error("{provider_name} has no model to talk to. Download or load one there, and try again.")]
    NoModelsAvailable { provider_name: String },
    #[error("No AI is running on this computer. Start Ollama or LM Studio’s server, and try again.")]
    NoLocalServer,
    #[error("The download did not finish. {cause} {}", get_download_advice(cause))]
    DownloadFailed { cause: PageError },
    #[error("The download did not finish. What arrived was not the expected file. Try again.")]
    DownloadChecksumMismatch,
    #[error("{file_name} is already being downloaded. Wait for that download to finish.")]
    DownloadInProgress { file_name: String },

    // API keys
    #[error(
        "Footnote cannot tell whose key this is. Check that all of it was copied, or choose its service under Advanced."
    )]
    UnrecognizedKey,
    #[error("Paste the key again.")]
    NoValidatedKey,
    #[error("The {service_name} key is no longer in this computer's keychain. Paste it again in Settings.")]
    SavedKeyNotFound { service_name: String },
    #[error(
        "This computer has no keychain running, and Footnote never keeps a key in a file. \
         Start one, such as GNOME Keyring or KWallet, and restart Footnote."
    )]
    KeychainUnavailable,
    #[error(
        "This computer's keychain, where keys are kept, is locked or turned Footnote away. Unlock it and try again."
    )]
    KeychainLocked,
    #[error(
        "This computer's keychain did not reply within {timeout_seconds} seconds. \
         Look for a window that asks for your password, answer it, and try again."
    )]
    KeychainTimedOut { timeout_seconds: u64 },
    #[error("This computer's keychain could not be used ({cause}). Try again, and allow Footnote if you are asked.")]
    KeychainFailed { cause: String },
    #[error(
        "The key is longer than this computer's keychain can hold, which is 1,280 characters on Windows. \
         Check that only the key was copied."
    )]
    KeyTooLongForKeychain,
    #[error(
        "Footnote's entry in this computer's keychain is damaged or is there twice. \
         Delete it in the keychain, and paste the key again."
    )]
    KeychainEntryInvalid,
    #[error("Signing in did not finish: Footnote could not listen for the browser. Try again.")]
    SignInListenFailed,
    #[error("Signing in did not finish: it took too long. Try again.")]
    SignInTimedOut,
    #[error("Signing in did not finish: it was cancelled. Try again.")]
    SignInCancelled,
    #[error("Signing in did not finish: OpenRouter did not accept it. Try again.")]
    SignInCodeRejected,
}

/// Suggests a retry only if `cause` can be transient.
fn get_download_advice(cause: &PageError) -> &'static str {
    match cause {
        PageError::DnsLookupFailed | PageError::Unreachable { .. } | PageError::Timeout => {
            "Check your internet connection and try again."
        }
        PageError::HttpStatus { status: 408 | 429 | 500.. } => "Try again later.",
        _ => "Ask whoever manages this computer or its network to allow the download, or to install the files.",
    }
}

impl EngineError {
    pub fn get_code(&self) -> ErrorCode {
        match self {
            Self::Internal => ErrorCode::Service,
            Self::KeyInQuestion { .. } => ErrorCode::KeyInQuestion,
            Self::QuestionTooLong => ErrorCode::TooLong,
            Self::ConversationBusy | Self::RestoreWhileBusy => ErrorCode::Busy,
            Self::TurnNotFound | Self::AttachmentNotFound => ErrorCode::NotFound,
            Self::FileWriteFailed { .. }
            | Self::FileInUse { .. }
            | Self::DataMoveFailed { .. }
            | Self::ConsentWithdrawalFailed { .. }
            | Self::NoHomeDirectory
            | Self::SettingsReadFailed { .. } => ErrorCode::Storage,
            Self::NoModel => ErrorCode::NoModel,
            Self::NoModelsAvailable { .. } => ErrorCode::UnknownModel,
            Self::NoLocalServer
            | Self::DownloadFailed { .. }
            | Self::DownloadInProgress { .. }
            | Self::DownloadChecksumMismatch => ErrorCode::Offline,
            Self::KeychainUnavailable
            | Self::KeychainLocked
            | Self::KeychainTimedOut { .. }
            | Self::KeychainFailed { .. }
            | Self::KeyTooLongForKeychain
            | Self::KeychainEntryInvalid => ErrorCode::Keychain,
            Self::SavedKeyNotFound { .. }
            | Self::SignInListenFailed
            | Self::SignInTimedOut
            | Self::SignInCancelled
            | Self::SignInCodeRejected => ErrorCode::BadKey,
            Self::EmptyQuestion
            | Self::EmptyFact
            | Self::AboutMeUnavailable
            | Self::SchemaNotSupported
            | Self::EmptyTitle
            | Self::AttachmentNotDocument { .. }
            | Self::PageRenderFailed { .. }
            | Self::BackupOpenFailed { .. }
            | Self::RecordingReadFailed { .. }
            | Self::RecordingSourcesInvalid { .. }
            | Self::RecordingVersionUnsupported { .. }
            | Self::InvalidVariableValue { .. }
            | Self::InvalidVariableUrl { .. }
            | Self::NoSearchEngine
            | Self::AboutMeTooLong
            | Self::InvalidLimits
            | Self::InvalidSite { .. }
            | Self::InvalidBaseUrl
            | Self::UnknownService { .. }
            | Self::MissingBaseUrl { .. }
            | Self::UnrecognizedKey
            | Self::NoValidatedKey => ErrorCode::BadInput,
        }
    }
}

/// Stored in place of a question that adds a fact to About me.
#[derive(Debug, thiserror::Error)]
#[error("Remember this: …")]
pub struct RedactedRememberRequest;

/// The body of the page that the browser shows after the OAuth redirect.
#[derive(Debug, thiserror::Error)]
#[error("You can close this tab and go back to Footnote.")]
pub struct OAuthCallbackPage;

/// The summary or the output of a trace step.
#[derive(Debug, thiserror::Error)]
pub enum TraceText {
    #[error("Asked the AI")]
    ModelCalled,
    #[error("Wrote the answer")]
    AnswerWritten,
    #[error("Decided what to do")]
    ToolsSelected,
    #[error("Searched {engine_name} for “{query}”")]
    Searched { engine_name: String, query: String },
    #[error("The call ended without a whole reply.")]
    ReplyIncomplete,
    #[error("It did not finish.")]
    CallUnfinished,
}

/// The heading of a section in the input or output of a model call's trace step.
#[derive(Debug, thiserror::Error)]
pub enum TraceHeading {
    #[error("Instructions:")]
    SystemPrompt,
    #[error("Tool {name}:")]
    Tool { name: String },
    #[error("User:")]
    User,
    #[error("Earlier answer:")]
    EarlierAnswer,
    #[error("Thinking:")]
    Thinking,
}

/// How many result pages a search read, as appended to the summary of its trace step.
#[derive(Debug)]
pub struct PageCounts {
    pub read_count: usize,
    /// Includes the pages of which only the snippet was available.
    pub failed_count: usize,
}

impl fmt::Display for PageCounts {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.read_count {
            1 => formatter.write_str("Read 1 page")?,
            read_count => write!(formatter, "Read {read_count} pages")?,
        }
        if self.failed_count > 0 {
            write!(formatter, "; {} could not be read", self.failed_count)?;
        }
        Ok(())
    }
}

/// The part of a turn that differs between its recording and its replay. Numbers count from 1.
#[derive(Debug, thiserror::Error)]
pub enum DifferenceLabel {
    #[error("The answer")]
    Answer,
    #[error("Claim {number}")]
    Claim { number: usize },
    #[error("Model call {number}")]
    ModelCall { number: u32 },
}
