//! Errors and notices of the history store and its backups.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::ErrorCode;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum StorageError {
    #[error("The history could not be read ({cause}). Check that Footnote may use its data folder, and restart it.")]
    ReadFailed { cause: String },
    #[error(
        "The history could not be saved ({cause}). The disk may be full: free some space and try again. \
         What was saved before is safe."
    )]
    WriteFailed { cause: String },
    #[error("Footnote is already using the history, in its window or in another command. Close that and try again.")]
    Locked,
    #[error("This history was saved by a newer Footnote, and is left as it is. Update Footnote to open it.")]
    NewerFormat,
    #[error("There is no conversation “{conversation_id}”. The history lists those that exist.")]
    ConversationNotFound { conversation_id: String },
    #[error("The saved copy of this source is lost. Open the original instead.")]
    SnapshotNotFound,
    #[error("Footnote was closed before this answer was finished.")]
    TurnInterrupted,
    #[error("That file is not a whole Footnote backup. Choose the file that Back up made.")]
    InvalidBackup,
    #[error(
        "The backup is damaged: {restored_count} conversations were restored and {damaged_count} could not be. \
         Try another backup."
    )]
    DamagedBackup { restored_count: usize, damaged_count: usize },
}

impl StorageError {
    pub fn get_code(&self) -> ErrorCode {
        match self {
            Self::ReadFailed { .. } | Self::WriteFailed { .. } | Self::NewerFormat => ErrorCode::Storage,
            Self::Locked => ErrorCode::Busy,
            Self::ConversationNotFound { .. } | Self::SnapshotNotFound => ErrorCode::NotFound,
            Self::TurnInterrupted => ErrorCode::Interrupted,
            Self::InvalidBackup | Self::DamagedBackup { .. } => ErrorCode::BadInput,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum StorageNotice {
    #[error("A small part of one conversation was damaged and could not be recovered. The rest of it is whole.")]
    RecordsLost,
    #[error("The history was damaged. Footnote set it aside and rebuilt it from its recovery copy.")]
    DatabaseRebuilt,
    #[error(
        "Some text of a deleted conversation could not be removed yet. The disk may be full: free some space, \
         and Footnote removes it at its next start."
    )]
    DeletionPending,
    /// `key` is the first record of the recovery file at `path` that failed to deserialize.
    #[error(
        "Footnote cannot read part of the history (record {key}: {cause}), so that part is not shown. \
         It is kept, as plain text, in {path}. A newer Footnote may be able to read it."
    )]
    UnparsableRecord { path: String, key: String, cause: String },
}

/// The result of restoring a backup.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct RestoreReport {
    /// The number of conversations that were added or extended, including copies.
    pub conversation_count: usize,
    /// Each is a formatted [`RestoreDetail`].
    pub details: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum RestoreDetail {
    #[error("“{title}” was continued differently here and in the backup, so the backup’s version was added as a copy.")]
    ConversationCopied { title: String },
    #[error("Projects that were restored, or got files back: {project_count}.")]
    ProjectsRestored { project_count: usize },
    #[error("Saved copies of sources that are missing from the backup or damaged: {snapshot_count}.")]
    SnapshotsMissing { snapshot_count: usize },
    #[error("Damaged records in the backup that were skipped: {record_count}.")]
    RecordsSkipped { record_count: usize },
    #[error("Settings taken from the backup: {}.", join_names(names))]
    SettingsRestored { names: Vec<SettingName> },
    #[error("Settings that differ in the backup and were kept as they are here: {}.", join_names(names))]
    SettingsKept { names: Vec<SettingName> },
    #[error("The backup’s settings could not be read, so yours are unchanged.")]
    SettingsUnreadable,
}

fn join_names(names: &[SettingName]) -> String {
    names.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum SettingName {
    #[error("model")]
    Model,
    #[error("helper model")]
    AuxiliaryModel,
    #[error("fallback model")]
    FallbackModel,
    #[error("search engines")]
    SearchEngines,
    #[error("address of {service}")]
    BaseUrl { service: String },
    #[error("allowed sites")]
    AllowedSites,
    #[error("blocked sites")]
    BlockedSites,
    #[error("cap for a question")]
    TurnCostLimit,
    #[error("cap for a month")]
    MonthlyCostLimit,
    #[error("step limit")]
    StepLimit,
    #[error("time limit")]
    Timeout,
    #[error("About me")]
    AboutMe,
    #[error("memory")]
    Memory,
}

/// Text that the history writes into a conversation.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum StorageLabel {
    /// Replaces text that was recalled from a deleted conversation.
    #[error("(deleted)")]
    Redacted,
    #[error("{title} (from backup)")]
    CopyTitle { title: String },
}
