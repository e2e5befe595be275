//! The file list of a project or of one attachment: resolves a [`FileScope`] to attachments for the library.

use footnote_domain::{Attachment, FileScope, LibraryPage, LibraryQuery, list_active_attachments};

use crate::{Result, engine::Engine};

impl Engine {
    pub fn list_files(&self, scope: &FileScope, query: &LibraryQuery) -> Result<LibraryPage> {
        let conversation_id = match scope {
            FileScope::Project { .. } => None,
            FileScope::Attachment { conversation_id, .. } | FileScope::Conversation { conversation_id } => {
                Some(conversation_id.as_str())
            }
        };
        Ok(self.list_library_files(conversation_id, &self.resolve_file_scope(scope)?, query))
    }

    /// Returns at once, and reads the new and changed files in the background.
    pub fn start_reading_files(&self, scope: &FileScope, should_retry_failures: bool) -> Result<()> {
        self.start_library_refresh(&self.resolve_file_scope(scope)?, should_retry_failures);
        Ok(())
    }

    pub fn stop_reading_files(&self, scope: &FileScope) -> Result<()> {
        self.stop_library_refresh(&self.resolve_file_scope(scope)?);
        Ok(())
    }

    fn resolve_file_scope(&self, scope: &FileScope) -> Result<Vec<Attachment>> {
        Ok(match scope {
            FileScope::Project { project_id } => self.history.get_project(project_id)?.attachments,
            FileScope::Attachment { conversation_id, attachment_id } => {
                vec![self.get_attachment(conversation_id, *attachment_id)?]
            }
            FileScope::Conversation { conversation_id } => {
                list_active_attachments(&self.history.load_log(conversation_id)?).into_iter().cloned().collect()
            }
        })
    }
}
