//! [`Manifest`]: the state of each file of a library.

use std::collections::HashSet;

use footnote_domain::{AttachmentLimit, ContentHash, ReadError};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::walk::FileEntry;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// The `PARSER_VERSION` that the statuses of `records` are valid for.
    pub parser_version: u32,
    /// The files on disk in the order of the walk, followed by the missing ones.
    pub records: Vec<FileRecord>,
    /// The limit because of which some files have no record.
    pub exceeded_limit: Option<AttachmentLimit>,
    /// The attached path is gone, as on an unplugged drive. `records` are as they were when it last existed.
    pub is_root_missing: bool,
    /// False from before a refresh first writes until it has removed the documents and index files that `records` no
    /// longer need, so that the next refresh finishes the work of one that was killed.
    pub is_clean: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileRecord {
    pub file: FileEntry,
    pub status: FileStatus,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileStatus {
    Pending,
    /// `previous` stays stored until the file is read again, since its content may turn out to be unchanged.
    Changed {
        previous: Option<ParsedFile>,
    },
    Read(ParsedFile),
    /// It has no text until OCR has read some of its pages.
    Scanned(PendingScan),
    Unreadable(ReadError),
    /// It has no document extension, so it is not opened.
    Unsupported,
    /// The record is of a directory that could not be listed.
    Unlisted(ReadError),
    /// Its `text_bytes` exceed what is left under the text limit.
    Omitted {
        text_bytes: usize,
    },
    Missing {
        detected_at: Timestamp,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ParsedFile {
    /// See `FileContent::compute_key`.
    pub content_key: ContentHash,
    pub document_id: ContentHash,
    pub text_bytes: usize,
    pub parsed_at: Timestamp,
    /// The number of scanned pages that the document still lacks.
    #[serde(default)]
    pub pending_page_count: usize,
}

/// A file with pages that OCR has not read yet. Those that it has read are stored under `content_key`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct PendingScan {
    pub content_key: ContentHash,
    pub page_count: usize,
}

impl FileStatus {
    /// The parse of the file as it is now.
    pub fn get_current_parse(&self) -> Option<&ParsedFile> {
        match self {
            Self::Read(parsed_file) => Some(parsed_file),
            _ => None,
        }
    }

    pub fn get_pending_scan(&self) -> Option<PendingScan> {
        match *self {
            Self::Scanned(scan) => Some(scan),
            Self::Read(ParsedFile { content_key, pending_page_count: page_count @ 1.., .. }) => {
                Some(PendingScan { content_key, page_count })
            }
            _ => None,
        }
    }

    /// Why the file is missing or has no text.
    pub fn get_error(&self, is_ocr_installed: bool) -> Option<ReadError> {
        match self {
            Self::Scanned(_) if is_ocr_installed => Some(ReadError::RecognitionPending),
            Self::Scanned(_) => Some(ReadError::OcrNotInstalled),
            Self::Unreadable(error) | Self::Unlisted(error) => Some(error.clone()),
            Self::Unsupported => Some(ReadError::UnsupportedFileType),
            Self::Missing { .. } => Some(ReadError::FileMissing),
            Self::Pending | Self::Changed { .. } | Self::Read(_) | Self::Omitted { .. } => None,
        }
    }

    pub(super) fn get_stored_parse(&self) -> Option<&ParsedFile> {
        match self {
            Self::Changed { previous } => previous.as_ref(),
            _ => self.get_current_parse(),
        }
    }

    pub(super) fn needs_reading(&self) -> bool {
        matches!(self, Self::Pending | Self::Changed { .. })
    }
}

impl Manifest {
    pub fn list_stored_parses(&self) -> impl Iterator<Item = &ParsedFile> {
        self.records.iter().filter_map(|record| record.status.get_stored_parse())
    }

    pub fn list_pending_scans(&self) -> impl Iterator<Item = PendingScan> {
        self.records.iter().filter_map(|record| record.status.get_pending_scan())
    }

    /// One parse for each distinct stored document.
    pub fn list_documents(&self) -> Vec<ParsedFile> {
        let mut seen_ids = HashSet::new();
        self.list_stored_parses().filter(|parsed_file| seen_ids.insert(parsed_file.document_id)).copied().collect()
    }

    pub fn count_text_bytes(&self) -> usize {
        let parsed_files = self.records.iter().filter_map(|record| record.status.get_current_parse());
        parsed_files.map(|parsed_file| parsed_file.text_bytes).sum()
    }

    /// The limits because of which files were left out. `text_limit` is the library's limit on text.
    pub fn list_exceeded_limits(&self, text_limit: AttachmentLimit) -> Vec<AttachmentLimit> {
        let has_omitted_files = self.records.iter().any(|record| matches!(record.status, FileStatus::Omitted { .. }));
        self.exceeded_limit.iter().cloned().chain(has_omitted_files.then_some(text_limit)).collect()
    }
}
