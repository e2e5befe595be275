//! Lists the attachments of conversations and projects, and removes one from a conversation.

use footnote_domain::{
    Attachment, AttachmentEntry, ContentHash, ConversationSummary, Event, LogEntry, ProjectError,
    list_active_attachments,
};
use footnote_sources::build_attachment_entry;

use crate::{Result, active_turns::Frontend, engine::Engine};

impl Engine {
    /// Returns the attachments that the conversation's next turn can use, except those of its project.
    pub fn list_attachments(&self, conversation_id: &str) -> Result<Vec<AttachmentEntry>> {
        let project_attachments = self.load_project_attachments(&self.history.get_summary(conversation_id)?)?;
        let log = self.history.load_log(conversation_id)?;
        let attachments = list_active_attachments(&log).into_iter();
        Ok(attachments
            .filter(|attachment| !project_attachments.contains(attachment))
            .map(build_attachment_entry)
            .collect())
    }

    pub fn list_project_attachments(&self, project_id: &str) -> Result<Vec<AttachmentEntry>> {
        Ok(self.history.get_project(project_id)?.attachments.iter().map(build_attachment_entry).collect())
    }

    /// Later turns use neither the attachment nor the turns that used it. Fails while the conversation has a running
    /// turn, and for an attachment of its project.
    pub fn remove_attachment(&self, conversation_id: &str, attachment_id: ContentHash) -> Result<()> {
        let _guard = self.active_turns.lock_conversation(conversation_id, Frontend::Headless)?;
        let summary = self.history.get_summary(conversation_id)?;
        if let Some(attachment) = find_attachment(&self.load_project_attachments(&summary)?, attachment_id) {
            return Err(ProjectError::AttachmentInProject { name: attachment.get_display_name() }.into());
        }
        self.record_attachment_removal(&summary, attachment_id)?;
        self.history.flush()
    }

    /// Does nothing unless the attachment is active. The caller holds the conversation's lock, and flushes.
    pub(crate) fn record_attachment_removal(
        &self,
        summary: &ConversationSummary,
        attachment_id: ContentHash,
    ) -> Result<()> {
        let Some(attachment) = self.find_active_attachment(&summary.id, attachment_id)? else { return Ok(()) };
        self.stop_library_refresh(&[attachment]);
        let event = Event::AttachmentRemoved { attachment_id };
        self.history.append_entry(summary, &LogEntry { elapsed_ms: 0, agent_id: 0, event })
    }

    pub(crate) fn get_attachment(&self, conversation_id: &str, attachment_id: ContentHash) -> Result<Attachment> {
        Ok(self.find_active_attachment(conversation_id, attachment_id)?.ok_or(ProjectError::AttachmentNotFound)?)
    }

    fn find_active_attachment(&self, conversation_id: &str, attachment_id: ContentHash) -> Result<Option<Attachment>> {
        let log = self.history.load_log(conversation_id)?;
        Ok(find_attachment(list_active_attachments(&log), attachment_id).cloned())
    }

    /// Empty if the conversation has no project, or its project was dissolved.
    pub(crate) fn load_project_attachments(&self, summary: &ConversationSummary) -> Result<Vec<Attachment>> {
        let Some(project_id) = &summary.project_id else { return Ok(Vec::new()) };
        Ok(self.history.find_project(project_id)?.map_or_default(|project| project.attachments))
    }
}

fn find_attachment<'a>(
    attachments: impl IntoIterator<Item = &'a Attachment>,
    attachment_id: ContentHash,
) -> Option<&'a Attachment> {
    attachments.into_iter().find(|attachment| attachment.compute_id() == attachment_id)
}
