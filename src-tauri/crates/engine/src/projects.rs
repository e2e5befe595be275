//! Creates, renames and dissolves projects, and changes their attachments.
//!
//! A turn adds the attachments of its conversation's project to the conversation's own log. So consent applies to them
//! as to any attachment, and a conversation that leaves a project keeps the files that its earlier turns could use.

use footnote_domain::{
    Attachment, ContentHash, ConversationSummary, ProjectError, ProjectSummary, list_active_attachments,
    normalize_whitespace,
};
use footnote_sources::is_covered_by_directory;
use itertools::Itertools;

use crate::{Result, active_turns::Frontend, engine::Engine};

const MAX_PROJECT_NAME_CHARS: usize = 200;
/// Each attachment is a consent grant and an entry in every conversation's log. A directory counts as one.
const MAX_PROJECT_ATTACHMENTS: usize = 500;

impl Engine {
    /// Sorted by name.
    pub fn list_projects(&self) -> Result<Vec<ProjectSummary>> {
        Ok(self.history.list_projects()?.into_iter().map(ProjectSummary::from).collect())
    }

    pub fn create_project(&self, name: &str) -> Result<ProjectSummary> {
        self.history.create_project(validate_project_name(name)?).map(ProjectSummary::from)
    }

    pub fn rename_project(&self, project_id: &str, name: &str) -> Result<()> {
        let name = validate_project_name(name)?;
        self.history.update_project(project_id, |project| project.name = name)
    }

    /// Keeps the project's conversations, and the stored text of the attachments that they reference.
    pub fn dissolve_project(&self, project_id: &str) -> Result<()> {
        let attachments = self.history.get_project(project_id)?.attachments;
        self.libraries.release_attachments(&attachments, || self.history.delete_project(project_id))
    }

    /// Every conversation of the project uses `attachments` from its next turn on. Adds none if one is invalid.
    pub fn add_project_attachments(&self, project_id: &str, attachments: Vec<Attachment>) -> Result<()> {
        let existing_attachments = self.history.get_project(project_id)?.attachments;
        let distinct_ids = existing_attachments.iter().chain(&attachments).map(Attachment::compute_id).unique();
        if distinct_ids.count() > MAX_PROJECT_ATTACHMENTS {
            return Err(ProjectError::TooManyAttachments { max_count: MAX_PROJECT_ATTACHMENTS }.into());
        }
        for attachment in &attachments {
            let mut candidates = existing_attachments.iter().chain(&attachments);
            if let Some(directory) = candidates.find(|candidate| is_covered_by_directory(attachment, candidate)) {
                let (name, directory_name) = (attachment.get_display_name(), directory.get_display_name());
                return Err(ProjectError::AttachmentInDirectory { name, directory_name }.into());
            }
        }
        footnote_agent::validate_attachments(&attachments)?;
        self.history.update_project(project_id, |project| project.add_attachments(attachments))
    }

    /// Adds one of a conversation's own attachments to its project.
    pub fn share_attachment(&self, conversation_id: &str, attachment_id: ContentHash) -> Result<()> {
        let project_id = self.history.get_summary(conversation_id)?.project_id.ok_or(ProjectError::NotFound)?;
        let attachment = self.get_attachment(conversation_id, attachment_id)?;
        self.add_project_attachments(&project_id, vec![attachment])
    }

    /// Removes the attachment from the project and from each of its conversations. Fails, and changes nothing, while
    /// one of them has a running turn.
    pub fn remove_project_attachment(&self, project_id: &str, attachment_id: ContentHash) -> Result<()> {
        let summaries = self.history.list_project_conversations(project_id)?;
        let lock_conversation = |summary: &ConversationSummary| {
            let guard = self.active_turns.lock_conversation(&summary.id, Frontend::Headless);
            guard.map_err(|_| ProjectError::ConversationBusy { title: summary.title.clone() }.into())
        };
        let _guards = summaries.iter().map(lock_conversation).collect::<Result<Vec<_>>>()?;
        // The conversations come first: after an interruption the project still lists the file, and their next turns
        // add it again.
        for summary in &summaries {
            self.record_attachment_removal(summary, attachment_id)?;
        }
        self.history.flush()?;
        let mut removed_attachments = self.history.get_project(project_id)?.attachments;
        removed_attachments.retain(|attachment| attachment.compute_id() == attachment_id);
        self.libraries.release_attachments(&removed_attachments, || {
            self.history.update_project(project_id, |project| {
                project.attachments.retain(|attachment| !removed_attachments.contains(attachment));
            })
        })
    }

    /// Returns the attachments of the project of conversation `summary.id` that are neither active in its log nor among
    /// `new_attachments`. Adding an active one again would cancel the user's refusals for it.
    pub(crate) fn collect_project_attachments(
        &self,
        summary: &ConversationSummary,
        new_attachments: &[Attachment],
    ) -> Result<Vec<Attachment>> {
        let mut attachments = self.load_project_attachments(summary)?;
        if !attachments.is_empty() {
            let log = self.history.load_log(&summary.id)?;
            let active_attachments = list_active_attachments(&log);
            attachments.retain(|attachment| {
                !active_attachments.contains(&attachment) && !new_attachments.contains(attachment)
            });
        }
        Ok(attachments)
    }
}

/// Returns `name` with its whitespace normalized.
fn validate_project_name(name: &str) -> Result<String> {
    let name = normalize_whitespace(name);
    if name.is_empty() {
        return Err(ProjectError::EmptyName.into());
    }
    if name.chars().nth(MAX_PROJECT_NAME_CHARS).is_some() {
        return Err(ProjectError::NameTooLong { max_chars: MAX_PROJECT_NAME_CHARS }.into());
    }
    Ok(name)
}
