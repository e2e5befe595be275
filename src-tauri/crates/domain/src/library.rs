//! The view of a library: the files under attached paths, their states, and the progress of reading them.

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use url::Url;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FileState {
    Read,
    /// New, and not yet read.
    Pending,
    /// Modified since it was read, and not yet read again.
    Changed,
    Missing,
    Unreadable,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct LibraryFile {
    #[ts(type = "string")]
    pub url: Url,
    /// The path from the attachment's own name down.
    pub name: String,
    pub state: FileState,
    /// The formatted error of a missing or unreadable file.
    pub reason: Option<String>,
}

/// The number of files in each [`FileState`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct FileCounts {
    pub read: u32,
    pub pending: u32,
    pub changed: u32,
    pub missing: u32,
    pub unreadable: u32,
}

impl FileCounts {
    pub fn add_file(&mut self, state: FileState) {
        match state {
            FileState::Read => self.read += 1,
            FileState::Pending => self.pending += 1,
            FileState::Changed => self.changed += 1,
            FileState::Missing => self.missing += 1,
            FileState::Unreadable => self.unreadable += 1,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct LibraryQuery {
    /// A substring of the name, in any case. Empty matches every file.
    pub text: String,
    /// `None` matches every state.
    pub state: Option<FileState>,
    pub offset: u32,
    pub limit: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RefreshPhase {
    /// Comparing the disk with what was read, or queued to do so. It has no counts.
    #[default]
    Checking,
    Reading,
    /// Running OCR. The counts are the pages of one file.
    Recognizing,
    Indexing,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct RefreshProgress {
    pub phase: RefreshPhase,
    pub done_count: u32,
    pub total_count: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct LibraryPage {
    pub files: Vec<LibraryFile>,
    /// The number of files that match the query, on all pages.
    pub match_count: u32,
    /// Of all files, whatever the query.
    pub counts: FileCounts,
    /// `None` unless a refresh is queued or running.
    pub progress: Option<RefreshProgress>,
    /// Formatted problems of a whole attachment, such as an exceeded limit or a full disk.
    pub notices: Vec<String>,
    /// The number of files with pages that OCR has not read yet.
    pub pending_scan_count: u32,
    /// Whether those files wait for the download of the OCR models.
    pub needs_ocr_download: bool,
}
