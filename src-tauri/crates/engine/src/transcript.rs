//! Read access to one stored conversation: its turns, traces, snapshots and attached files.

use std::path::PathBuf;

use footnote_domain::{
    Conversation, ConversationSummary, EngineError, Event, LogEntry, SnapshotPage, SnapshotQuery, Span, TraceStep,
    Turn, collect_shown_spans, split_turns,
};

use crate::{
    Result,
    engine::Engine,
    snapshot::build_snapshot_page,
    trace::build_trace,
    turn_view::{build_turns, find_turn_range},
};

impl Engine {
    pub fn get_conversation(&self, conversation_id: &str) -> Result<Conversation> {
        let ConversationSummary { id, title, project_id, .. } = self.history.get_summary(conversation_id)?;
        let mut turns = build_turns(&self.history.load_log(&id)?);
        for turn in &mut turns {
            turn.has_edit_draft = self.history.has_edit_draft(&id, turn.index);
        }
        Ok(Conversation { id, title, project_id, turns })
    }

    pub fn get_turn(&self, conversation_id: &str, turn_index: u32) -> Result<Turn> {
        let turns = self.get_conversation(conversation_id)?.turns;
        Ok(turns.into_iter().nth(turn_index as usize).ok_or(EngineError::TurnNotFound)?)
    }

    pub fn get_trace(&self, conversation_id: &str, turn_index: u32) -> Result<Vec<TraceStep>> {
        let log = self.history.load_log(conversation_id)?;
        let turn_range = find_turn_range(&log, turn_index)?;
        Ok(build_trace(&log, turn_index, turn_range))
    }

    /// Returns each turn with the names of the tools that it called, in call order.
    pub fn list_turns_with_tools(&self, conversation_id: &str) -> Result<Vec<(Turn, Vec<String>)>> {
        let log = self.history.load_log(conversation_id)?;
        let tool_names_by_turn = split_turns(&log).map(collect_tool_names);
        Ok(build_turns(&log).into_iter().zip(tool_names_by_turn).collect())
    }

    /// If `query.highlights` is empty, highlights the passages that were last shown to the model, in or before
    /// `query.turn_index`.
    pub fn get_snapshot_page(&self, conversation_id: &str, mut query: SnapshotQuery) -> Result<SnapshotPage> {
        let document = self.history.load_snapshot(conversation_id, query.snapshot_id)?;
        if query.highlights.is_empty() {
            let log = self.history.load_log(conversation_id)?;
            let shown_spans = find_last_shown_spans(&log, query.turn_index, query.snapshot_id);
            query.highlights = footnote_extraction::merge_spans(&document.text, shown_spans);
        }
        Ok(build_snapshot_page(&document, &query))
    }

    /// Returns the path of an attached source, for opening in its default application. Fails unless the file has a
    /// document extension, because opening a script that was attached as text would execute it.
    pub fn get_attachment_path(&self, conversation_id: &str, source_number: u32) -> Result<PathBuf> {
        let turns = self.get_conversation(conversation_id)?.turns;
        let path = turns
            .iter()
            .flat_map(|turn| &turn.sources)
            .find(|source| source.number == source_number && source.get_web_url().is_none())
            .and_then(|source| source.url.to_file_path().ok())
            .filter(|path| path.is_file())
            .ok_or(EngineError::AttachmentNotFound)?;
        if !footnote_extraction::has_document_extension(&path.to_string_lossy()) {
            return Err(EngineError::AttachmentNotDocument { path: path.display().to_string() }.into());
        }
        Ok(path)
    }
}

fn collect_tool_names(entries: &[LogEntry]) -> Vec<String> {
    entries
        .iter()
        .filter_map(|entry| match &entry.event {
            Event::ToolCallStarted { call, .. } => Some(call.name.clone()),
            _ => None,
        })
        .collect()
}

/// Returns the spans of `snapshot_id` from the last turn up to `max_turn_index` that showed any.
pub(crate) fn find_last_shown_spans(log: &[LogEntry], max_turn_index: u32, snapshot_id: u32) -> Vec<Span> {
    split_turns(log)
        .take(max_turn_index as usize + 1)
        .map(|entries| collect_shown_spans(entries, snapshot_id))
        .filter(|spans| !spans.is_empty())
        .last()
        .unwrap_or_default()
}
