//! Lists, searches, updates and deletes conversations.

use std::collections::BTreeSet;

use footnote_domain::{ConversationPage, ConversationPatch, ConversationSummary, EngineError, normalize_whitespace};

use crate::{Result, active_turns::Frontend, engine::Engine};

const MAX_TITLE_CHARS: usize = 200;

impl Engine {
    /// Returns every conversation, newest first.
    pub fn list_conversations(&self) -> Result<Vec<ConversationSummary>> {
        self.history.list_conversations()
    }

    /// Returns the conversations that match `query`: all that are pinned or in a project, and the newest `limit`
    /// others. A conversation matches if `query` is blank, if its title contains `query`, or if its questions, answers
    /// or cited passages contain every word of `query`.
    pub fn search_conversations(&self, query: &str, limit: usize) -> Result<ConversationPage> {
        let mut summaries = self.list_conversations()?;
        let query = query.trim().to_lowercase();
        if !query.is_empty() {
            let matching_ids = self.memory.with_index(|index| index.search_conversations(&query));
            summaries
                .retain(|summary| matching_ids.contains(&summary.id) || summary.title.to_lowercase().contains(&query));
        }
        let projects = self.list_projects()?;
        let mut ungrouped_count = 0;
        summaries.retain_mut(|summary| {
            summary.project_id.take_if(|project_id| projects.iter().all(|project| project.id != *project_id));
            if summary.is_pinned || summary.project_id.is_some() {
                return true;
            }
            ungrouped_count += 1;
            ungrouped_count <= limit
        });
        Ok(ConversationPage { summaries, has_older: ungrouped_count > limit, projects })
    }

    /// Loads the search index ahead of the first search.
    pub fn preload_search_index(&self) {
        self.memory.with_index(|_| ());
    }

    pub fn has_conversation(&self, conversation_id: &str) -> bool {
        self.history.get_summary(conversation_id).is_ok()
    }

    /// Returns once the conversations' text has been removed from every file. Fails if one of them has a running turn,
    /// or a conversation that recalled from one does, since that turn could write the text again.
    pub fn delete_conversations(&self, conversation_ids: &[String]) -> Result<()> {
        let mut affected_ids = BTreeSet::from_iter(conversation_ids.iter().cloned());
        for conversation_id in conversation_ids {
            affected_ids.extend(self.history.list_recalling_conversations(conversation_id)?);
        }
        let _guards = affected_ids
            .iter()
            .map(|conversation_id| self.active_turns.lock_conversation(conversation_id, Frontend::Headless))
            .collect::<Result<Vec<_>>>()?;
        let delete_result =
            self.release_libraries(conversation_ids, || self.memory.delete_conversations(conversation_ids));
        self.services.page_cache.invalidate_all();
        delete_result
    }

    /// Does nothing unless the conversation is private.
    pub fn delete_private_conversation(&self, conversation_id: &str) {
        if footnote_history::is_private(conversation_id) {
            self.history.delete_conversations(&[conversation_id.into()]).ok();
            self.libraries.remove_private_libraries(conversation_id);
        }
    }

    pub fn update_conversation(&self, conversation_id: &str, patch: ConversationPatch) -> Result<()> {
        match patch {
            ConversationPatch::Title(title) => {
                let title = normalize_title(&title).ok_or(EngineError::EmptyTitle)?;
                self.history.update_summary(conversation_id, |summary| summary.title = title)
            }
            ConversationPatch::Pinned(is_pinned) => {
                self.history.update_summary(conversation_id, |summary| summary.is_pinned = is_pinned)
            }
            ConversationPatch::ProjectId(project_id) => {
                project_id.as_deref().map(|project_id| self.history.get_project(project_id)).transpose()?;
                self.history.update_summary(conversation_id, |summary| {
                    summary.project_id = project_id;
                    summary.format_1_project_name = None;
                })
            }
        }
    }
}

/// Normalizes whitespace and truncates to `MAX_TITLE_CHARS`. Returns `None` if the result is empty.
fn normalize_title(title: &str) -> Option<String> {
    let title: String = normalize_whitespace(title).chars().take(MAX_TITLE_CHARS).collect();
    (!title.is_empty()).then_some(title)
}
