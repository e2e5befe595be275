//! Projects. Each is a namespace with one record, and references its attachments in the object store.
//!
//! Every change replaces the recovery file and the encryption key, so that a former name or path is unreadable. A
//! conversation stores only its project's id, so renaming or deleting a project writes to no conversation.

use std::{collections::BTreeSet, io};

use footnote_domain::{AppError, Attachment, ConversationSummary, Project, ProjectError};

use crate::{
    codec::encode_value,
    history::History,
    keys::PROJECT_KEY,
    namespace::{generate_project_id, is_project_id},
    store::{to_read_error, to_write_error},
};

impl History {
    /// Sorted by name.
    pub fn list_projects(&self) -> Result<Vec<Project>, AppError> {
        let mut projects = Vec::new();
        for namespace in self.store.list_namespaces().map_err(to_read_error)? {
            projects.extend(self.find_project(&namespace)?);
        }
        projects.sort_by_cached_key(|project| project.name.to_lowercase());
        Ok(projects)
    }

    /// `None` if the project was deleted.
    pub fn find_project(&self, project_id: &str) -> Result<Option<Project>, AppError> {
        if !is_project_id(project_id) {
            return Ok(None);
        }
        self.load_value(project_id, PROJECT_KEY)
    }

    pub fn get_project(&self, project_id: &str) -> Result<Project, AppError> {
        Ok(self.find_project(project_id)?.ok_or(ProjectError::NotFound)?)
    }

    /// Includes the private conversations.
    pub fn list_project_conversations(&self, project_id: &str) -> Result<Vec<ConversationSummary>, AppError> {
        let private_ids: Vec<String> = self.private_conversations.lock().keys().cloned().collect();
        let mut summaries = self.list_conversations()?;
        summaries.extend(private_ids.iter().flat_map(|conversation_id| self.get_summary(conversation_id)));
        summaries.retain(|summary| summary.project_id.as_deref() == Some(project_id));
        Ok(summaries)
    }

    /// Fails if another project has `name`.
    pub fn create_project(&self, name: String) -> Result<Project, AppError> {
        let _maintenance_guard = self.maintenance_lock.lock();
        let project = Project { id: generate_project_id(), name, attachments: Vec::new() };
        self.validate_unique_name(&project)?;
        self.save_project(&project)?;
        Ok(project)
    }

    /// Fails if `modify_project` sets a name that another project has.
    pub fn update_project(&self, project_id: &str, modify_project: impl FnOnce(&mut Project)) -> Result<(), AppError> {
        let _maintenance_guard = self.maintenance_lock.lock();
        let mut project = self.get_project(project_id)?;
        let old_name = project.name.clone();
        modify_project(&mut project);
        // Format 1 allowed names that differ only in case, and such projects must stay editable.
        if project.name != old_name {
            self.validate_unique_name(&project)?;
        }
        self.save_project(&project)
    }

    /// Removes the project and its references. Its conversations keep an id that no longer resolves. Needs no free
    /// space, and if it is interrupted, the next deletion or start finishes it.
    pub fn delete_project(&self, project_id: &str) -> Result<(), AppError> {
        let _maintenance_guard = self.maintenance_lock.lock();
        self.get_project(project_id)?;
        self.store.begin_deletion(project_id).and(self.finish_deletions()).map_err(to_write_error)?;
        self.flush()
    }

    fn validate_unique_name(&self, project: &Project) -> Result<(), AppError> {
        let mut projects = self.list_projects()?.into_iter();
        match projects.find(|other| other.id != project.id && other.has_name(&project.name)) {
            Some(Project { name, .. }) => Err(ProjectError::DuplicateName { name }.into()),
            None => Ok(()),
        }
    }

    /// The caller holds `maintenance_lock`. The record is written before the references, so that no object is ever
    /// referenced by an owner that the user cannot delete.
    pub(crate) fn save_project(&self, project: &Project) -> Result<(), AppError> {
        let write_record = self.store.rewrite_records(&project.id, |records| {
            records.insert(PROJECT_KEY.into(), encode_value(project));
            Ok(())
        });
        write_record.and_then(|()| self.sync_project_references(project)).map_err(to_write_error)?;
        self.flush()
    }

    /// Discards each [`Self::save_project`] that was interrupted before the record was replaced, and completes each
    /// that was interrupted after that.
    pub(crate) fn repair_projects(&self) {
        self.store.recovery_files.remove_temporary_files(is_project_id).ok();
        for project in self.list_projects().unwrap_or_default() {
            // After a failure, as on a full disk, the next start or change of the project repeats it.
            self.sync_project_references(&project).ok();
        }
    }

    fn sync_project_references(&self, project: &Project) -> io::Result<()> {
        let documents = &self.snapshots.documents;
        let expected_ids: BTreeSet<_> = project.attachments.iter().map(Attachment::compute_id).collect();
        let referenced_ids = documents.list_references(&project.id)?;
        referenced_ids.difference(&expected_ids).try_for_each(|id| documents.remove_reference(&project.id, *id))?;
        let mut new_attachments = project.attachments.clone();
        new_attachments.retain(|attachment| !referenced_ids.contains(&attachment.compute_id()));
        self.snapshots.add_attachment_references(&project.id, &new_attachments)
    }
}
