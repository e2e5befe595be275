//! [`LibraryService`]: all libraries of a data directory and of its private conversations, and their background refresh.

use std::{collections::HashMap, path::PathBuf, sync::Arc, time::Duration};

use footnote_domain::{Attachment, LibraryPage, LibraryQuery, RefreshProgress};
use footnote_history::is_private;
use parking_lot::Mutex;

use super::{file_list::add_library_files, follower::Follower, handle::LibrarySet};
use crate::store::{DocumentStore, ObjectStore};

const MIN_POLL_INTERVAL: Duration = Duration::from_secs(15);

/// Its methods ignore attachments that are not paths.
pub struct LibraryService {
    stored_set: Arc<LibrarySet>,
    /// Keyed by conversation id.
    private_sets: Mutex<HashMap<String, Arc<LibrarySet>>>,
    follower: Follower,
}

impl LibraryService {
    /// `documents` must be in `objects`. Without `models_directory`, scans are not recognized.
    pub fn new(objects: Arc<ObjectStore>, documents: DocumentStore, models_directory: Option<PathBuf>) -> Self {
        let stored_set = Arc::new(LibrarySet::on_disk(objects, documents, models_directory));
        Self { stored_set, private_sets: Mutex::default(), follower: Follower::new(MIN_POLL_INTERVAL) }
    }

    /// The stored libraries, unless `conversation_id` is that of a private conversation.
    pub fn get_library_set(&self, conversation_id: Option<&str>) -> Arc<LibrarySet> {
        match conversation_id.filter(|id| is_private(id)) {
            Some(conversation_id) => {
                let create_set = || Arc::new(LibrarySet::in_memory(self.stored_set.models_directory.clone()));
                self.private_sets.lock().entry(conversation_id.into()).or_insert_with(create_set).clone()
            }
            None => self.stored_set.clone(),
        }
    }

    pub fn remove_private_libraries(&self, conversation_id: &str) {
        self.private_sets.lock().remove(conversation_id);
    }

    /// Refreshes the stored libraries of `attachments` in the background, and then follows their changes.
    pub fn start_refresh(&self, attachments: &[Attachment], should_retry_failures: bool) {
        for library in self.stored_set.list_libraries(attachments) {
            self.follower.follow_library(library, Duration::ZERO, should_retry_failures);
        }
    }

    /// Follows the changes of `attachments`, whose libraries were just refreshed. Unfinished OCR continues at once.
    pub fn follow_changes(&self, attachments: &[Attachment]) {
        for library in self.stored_set.list_libraries(attachments) {
            if !self.follower.is_due(&library) {
                let delay = if library.is_recognition_unfinished() { Duration::ZERO } else { MIN_POLL_INTERVAL };
                self.follower.follow_library(library, delay, false);
            }
        }
    }

    /// Stops the background refresh of `attachments`, which keeps what it has read, and no longer follows them.
    pub fn stop_refresh(&self, attachments: &[Attachment]) {
        for library in self.stored_set.list_libraries(attachments) {
            self.follower.unfollow_library(&library);
        }
    }

    /// Every removal of a reference to an attachment must go through here. See [`LibrarySet::release_attachments`].
    pub fn release_attachments<T>(&self, attachments: &[Attachment], remove_references: impl FnOnce() -> T) -> T {
        self.stored_set.release_attachments(attachments, remove_references)
    }

    /// Blocks while it reads the manifests. See [`Self::get_library_set`] for `conversation_id`.
    pub fn list_files(
        &self,
        conversation_id: Option<&str>,
        attachments: &[Attachment],
        query: &LibraryQuery,
    ) -> LibraryPage {
        let mut page = LibraryPage::default();
        for library in self.get_library_set(conversation_id).list_libraries(attachments) {
            // Read before the files, so that a page without progress has the refresh's final states.
            let queued_progress = self.follower.is_due(&library).then(RefreshProgress::default);
            if page.progress.is_none_or(|progress| progress == RefreshProgress::default()) {
                page.progress = library.get_progress().or(queued_progress).or(page.progress);
            }
            add_library_files(&mut page, &library, query);
        }
        page
    }
}
