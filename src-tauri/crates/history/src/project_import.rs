//! Imports projects from a backup, and from format 1, in which a project was a name on conversations that shared their
//! attachments. Both imports are idempotent, and their callers have exclusive use of the projects.

use std::collections::BTreeMap;

use footnote_domain::{
    AppError, Attachment, ConversationSummary, LogEntry, Project, StorageLabel, list_active_attachments,
};

use crate::{
    codec::{Records, decode_summary, decode_value, encode_value},
    history::History,
    keys::{LOG_PREFIX, PROJECT_KEY, SUMMARY_KEY},
    namespace::generate_project_id,
    store::to_write_error,
};

/// The conversations that have a format 1 project name, by that name.
#[derive(Default)]
pub struct Format1Projects(BTreeMap<String, Format1Project>);

#[derive(Default)]
struct Format1Project {
    conversation_ids: Vec<String>,
    attachments: Vec<Attachment>,
}

impl Format1Projects {
    /// Does nothing unless the summary in `records` has a format 1 project name.
    pub fn add_conversation(&mut self, conversation_id: &str, records: &Records) {
        let Some(name) = decode_summary(records).and_then(|summary| summary.format_1_project_name) else { return };
        let log_records = records.iter().filter(|(key, _)| key.starts_with(LOG_PREFIX));
        let log: Vec<LogEntry> = log_records.filter_map(|(_, bytes)| decode_value(bytes).ok()).collect();
        let project = self.0.entry(name).or_default();
        project.conversation_ids.push(conversation_id.into());
        project.attachments.extend(list_active_attachments(&log).into_iter().cloned());
    }
}

/// `None` if `records` have no project, or one whose id is not `namespace`, which would address another file.
pub fn decode_project(namespace: &str, records: &Records) -> Option<Project> {
    decode_value::<Project>(records.get(PROJECT_KEY)?).ok().filter(|project| project.id == namespace)
}

impl History {
    /// Merges each of `format_1_projects` into the project of exactly that name, which is created if it is missing, and
    /// then replaces the name in each conversation with the project's id.
    pub(crate) fn import_format_1_projects(&self, format_1_projects: Format1Projects) -> Result<(), AppError> {
        let local_projects = self.list_projects()?;
        for (name, Format1Project { conversation_ids, attachments }) in format_1_projects.0 {
            let local_project = local_projects.iter().find(|project| project.name == name).cloned();
            let mut project =
                local_project.unwrap_or_else(|| Project { id: generate_project_id(), name, attachments: Vec::new() });
            project.add_attachments(attachments);
            self.save_project(&project)?;
            for conversation_id in conversation_ids {
                let replace_name = |records: &mut Records| {
                    if let Some(summary) = decode_summary(records) {
                        let project_id = Some(project.id.clone());
                        let summary = ConversationSummary { project_id, format_1_project_name: None, ..summary };
                        records.insert(SUMMARY_KEY.into(), encode_value(&summary));
                    }
                    Ok(())
                };
                self.store.rewrite_records(&conversation_id, replace_name).map_err(to_write_error)?;
            }
        }
        Ok(())
    }

    /// Adds `backup_project`, or those of its attachments that the local project lacks, and returns whether that changed
    /// anything. A local name is kept.
    pub(crate) fn restore_project(&self, backup_project: Project) -> Result<bool, AppError> {
        let Project { id, mut name, attachments } = backup_project;
        let local_projects = self.list_projects()?;
        let local_project = local_projects.iter().find(|project| project.id == id);
        while local_projects.iter().any(|project| project.has_name(&name)) {
            name = StorageLabel::CopyTitle { title: name }.to_string();
        }
        let mut project = local_project.cloned().unwrap_or(Project { id, name, attachments: Vec::new() });
        project.add_attachments(attachments);
        let has_changed = local_project != Some(&project);
        if has_changed {
            self.save_project(&project)?;
        }
        Ok(has_changed)
    }
}
