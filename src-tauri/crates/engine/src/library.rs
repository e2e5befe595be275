//! The libraries of attached paths: their background refresh, their file list, and their release on Delete.

use footnote_agent::EventSink;
use footnote_domain::{Attachment, LibraryPage, LibraryQuery, Status, list_active_attachments, list_attachments};
use footnote_history::is_private;

use crate::engine::Engine;

impl Engine {
    /// Returns at once. Refreshes the libraries of `attachments` in the background, and then follows their changes. An
    /// attachment that no conversation or project references is skipped.
    pub fn start_library_refresh(&self, attachments: &[Attachment], should_retry_failures: bool) {
        self.libraries.start_refresh(attachments, should_retry_failures);
    }

    /// Keeps what was read. `attachments` are not followed until the next start or question.
    pub fn stop_library_refresh(&self, attachments: &[Attachment]) {
        self.libraries.stop_refresh(attachments);
    }

    /// Blocks while it reads the manifests, but never waits for a refresh. `conversation_id` selects the libraries of a
    /// private conversation, and is otherwise ignored.
    pub fn list_library_files(
        &self,
        conversation_id: Option<&str>,
        attachments: &[Attachment],
        query: &LibraryQuery,
    ) -> LibraryPage {
        self.libraries.list_files(conversation_id, attachments, query)
    }

    /// Follows the attachments of the turn that ended with `status`. Stopping a turn also stops reading its files.
    pub(crate) fn update_followed_libraries(&self, event_sink: &dyn EventSink, status: Status) {
        let mut attachments = Vec::new();
        event_sink.visit_log(&mut |log| attachments.extend(list_active_attachments(log).into_iter().cloned()));
        if status == Status::Stopped {
            self.libraries.stop_refresh(&attachments);
        } else {
            self.libraries.follow_changes(&attachments);
        }
    }

    /// Calls `delete_conversations`, which removes the references of `conversation_ids` to their libraries.
    pub(crate) fn release_libraries<T>(
        &self,
        conversation_ids: &[String],
        delete_conversations: impl FnOnce() -> T,
    ) -> T {
        let mut attachments = Vec::new();
        for conversation_id in conversation_ids {
            if is_private(conversation_id) {
                self.libraries.remove_private_libraries(conversation_id);
            } else if let Ok(log) = self.history.load_log(conversation_id) {
                let paths = list_attachments(&log).filter(|attachment| matches!(attachment, Attachment::Path { .. }));
                attachments.extend(paths.cloned());
            }
        }
        self.libraries.release_attachments(&attachments, delete_conversations)
    }
}
