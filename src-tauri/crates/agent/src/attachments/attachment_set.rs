//! [`AttachmentSet`]: everything that is attached to a conversation, and the selection of the documents to rank.

use std::{collections::HashSet, path::PathBuf, sync::Arc};

use footnote_domain::{AgentError, AgentLabel, FailedSource, ReadError};
use footnote_extraction::RankingQuery;
use footnote_sources::LoadedDocument;
use itertools::Itertools;

use super::attached_document::{AttachedDocument, Content};

/// If more files than this are not read, those that share a reason are reported as one.
const MAX_UNGROUPED_FAILURES: usize = 10;

#[derive(Default)]
pub struct AttachmentSet {
    /// The documents of one library are consecutive.
    pub documents: Vec<AttachedDocument>,
    pub failed_files: Vec<FailedSource>,
    /// The attached files and directories.
    pub root_paths: Vec<PathBuf>,
    /// Whether the current turn added an attachment.
    pub has_new_attachments: bool,
}

impl AttachmentSet {
    pub fn is_empty(&self) -> bool {
        self.documents.is_empty() && self.failed_files.is_empty()
    }

    /// Loads the documents that are worth ranking for `query`, in the order of `documents`, which breaks ties in the
    /// ranking. It blocks.
    pub fn load_candidates(&self, query: RankingQuery) -> Result<Vec<LoadedDocument>, AgentError> {
        let mut candidates = Vec::new();
        let mut selection = None;
        for document in &self.documents {
            if let Content::Library { view, record_index } = &document.content {
                let (_, record_indexes) = match selection.take() {
                    Some((selected_view, indexes)) if Arc::ptr_eq(selected_view, view) => {
                        selection.insert((view, indexes))
                    }
                    _ => selection.insert((view, view.select_candidates(query)?)),
                };
                if !record_indexes.contains(record_index) {
                    continue;
                }
            }
            candidates.extend(document.load_content_blocking());
        }
        Ok(candidates)
    }

    /// Returns `failed_files` as a list whose length does not grow with their number.
    pub fn summarize_failures(&self) -> Vec<FailedSource> {
        let unsupported_reason = ReadError::UnsupportedFileType.to_string();
        let is_unsupported = |file: &FailedSource| file.reason == unsupported_reason;
        let has_many_failures =
            self.failed_files.iter().filter(|file| !is_unsupported(file)).count() > MAX_UNGROUPED_FAILURES;
        let counts = self.failed_files.iter().counts_by(|file| &file.reason);
        let mut grouped_reasons = HashSet::new();
        let summarize_file = |file: &FailedSource| {
            let other_count = counts[&file.reason] - 1;
            if other_count == 0 || !(has_many_failures || is_unsupported(file)) {
                return Some(file.clone());
            }
            grouped_reasons.insert(file.reason.clone()).then(|| {
                let name = AgentLabel::FileGroup { first_name: file.name.clone(), other_count }.to_string();
                FailedSource { name, file_count: Some(other_count as u32 + 1), ..file.clone() }
            })
        };
        self.failed_files.iter().filter_map(summarize_file).collect()
    }
}
