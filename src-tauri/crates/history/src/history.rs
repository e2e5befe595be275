//! [`History`]: typed access to the records of conversations.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    path::Path,
    sync::Arc,
};

use footnote_domain::{
    AppError, ConversationSummary, Document, Event, LogEntry, MemoryRecord, Notice, Spending, Status, StorageError,
    StorageNotice, backfill_tool_details, get_last_turn,
};
use parking_lot::Mutex;
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    codec::{Records, TOMBSTONE, decode_value, encode_log_entry, encode_value},
    document_storage::DocumentStorage,
    flush::Flusher,
    keys::{LOG_PREFIX, MEMORY_PREFIX, OPEN_TURN_KEY, SNAPSHOT_PREFIX, SUMMARY_KEY, format_key},
    namespace::{is_conversation_namespace, is_private},
    recovery::is_valid_namespace,
    snapshots::SnapshotStore,
    store::{Store, to_write_error},
};

/// A memory record with its quantized embedding, which is `None` if no embedding model was installed.
pub type EmbeddedMemory = (MemoryRecord, Option<Vec<i8>>);

#[derive(Clone)]
pub struct History {
    pub(crate) store: Arc<Store>,
    pub(crate) snapshots: Arc<SnapshotStore>,
    flusher: Arc<Flusher>,
    /// Held for the whole of a deletion, a backup, a restore or a change of a project.
    pub(crate) maintenance_lock: Arc<Mutex<()>>,
    pub(crate) private_conversations: Arc<Mutex<HashMap<String, Records>>>,
    /// The ids of the conversations in which this process has started a turn and not released it. The lock also
    /// serializes every read-modify-write of a summary or of a day's spending.
    started_conversations: Arc<Mutex<HashSet<String>>>,
}

impl History {
    /// Opens or creates the store in `directory`, with its snapshots in `documents`. Finishes the deletions, the
    /// migration and the turns that an earlier process left unfinished.
    pub fn open(directory: &Path, documents: impl DocumentStorage + 'static) -> Result<Self, AppError> {
        let store = Arc::new(Store::open(directory)?);
        let snapshots = Arc::new(SnapshotStore::new(Box::new(documents)));
        let history = Self {
            flusher: Arc::new(Flusher::new(store.clone(), snapshots.clone())),
            store,
            snapshots,
            maintenance_lock: Arc::default(),
            private_conversations: Arc::default(),
            started_conversations: Arc::default(),
        };
        // Either can fail on a full disk. It then stays pending, and the history is readable meanwhile.
        if history.finish_deletions().is_err() {
            history.store.add_notice(StorageNotice::DeletionPending);
        }
        history.finish_migration().ok();
        history.repair_projects();
        for (conversation_id, _) in history.store.scan_namespaces(OPEN_TURN_KEY) {
            // The error is ignored, because the history must open on a full disk too.
            history.close_open_turn(&conversation_id).ok();
        }
        Ok(history)
    }

    /// Ends the last turn if it has no `TurnEnded` event: with its answer if that was written, or else as interrupted. No
    /// turn of the conversation may be running.
    pub fn close_open_turn(&self, conversation_id: &str) -> Result<(), AppError> {
        let records = self.read_records(conversation_id, LOG_PREFIX)?;
        let log: Vec<LogEntry> = self.decode_records(conversation_id, &records);
        let last_turn = get_last_turn(&log);
        let has_ended = last_turn.iter().any(|entry| matches!(entry.event, Event::TurnEnded { .. }));
        let Some(last_entry) = last_turn.last().filter(|_| !has_ended) else { return Ok(()) };

        let summary = self.load_summary(conversation_id)?;
        // The `TurnEnded` event may be among the records that failed to decode, and a turn must not get a second.
        if log.len() < records.len() && summary.status != Status::Running {
            return Ok(());
        }
        let written_answer = last_turn.iter().rev().find_map(|entry| match entry.event.clone() {
            Event::AnswerWritten { status, answer, claims, error } => {
                Some(Event::TurnEnded { status, answer, claims, error })
            }
            _ => None,
        });
        let event = written_answer.unwrap_or_else(|| Event::TurnEnded {
            status: Status::Interrupted,
            answer: Vec::new(),
            claims: Vec::new(),
            error: Some(StorageError::TurnInterrupted.into()),
        });
        self.append_entry(&summary, &LogEntry { elapsed_ms: last_entry.elapsed_ms, agent_id: 0, event })
    }

    /// Call it when a turn ends whose `TurnEnded` event could not be written. The conversation is then reported as
    /// interrupted instead of running.
    pub fn release_turn(&self, conversation_id: &str) {
        self.started_conversations.lock().remove(conversation_id);
    }

    /// Returns and clears the pending notices about repairs and unparsable records. Any read can add one.
    pub fn take_notices(&self) -> Vec<Notice> {
        self.store.take_notices().into_iter().map(Notice::from).collect()
    }

    /// The stored conversations, newest first. Private conversations are not listed.
    pub fn list_conversations(&self) -> Result<Vec<ConversationSummary>, AppError> {
        let mut summaries: Vec<ConversationSummary> = self
            .store
            .read_summaries()?
            .iter()
            .filter_map(|(conversation_id, bytes)| self.decode_record(conversation_id, SUMMARY_KEY, bytes))
            .map(|summary| self.resolve_stale_status(summary))
            .collect();
        summaries.sort_by_key(|summary| Reverse(summary.updated_at));
        Ok(summaries)
    }

    pub fn get_summary(&self, conversation_id: &str) -> Result<ConversationSummary, AppError> {
        self.load_summary(conversation_id).map(|summary| self.resolve_stale_status(summary))
    }

    /// Closes a turn that is `Running` although this process did not start it, or has released it. That happens if a
    /// crash left the turn in the recovery file but not in sled, which is all that [`Self::open`] scans.
    fn resolve_stale_status(&self, summary: ConversationSummary) -> ConversationSummary {
        if summary.status != Status::Running || self.started_conversations.lock().contains(&summary.id) {
            return summary;
        }
        self.close_open_turn(&summary.id)
            .and_then(|()| self.load_summary(&summary.id))
            .unwrap_or(ConversationSummary { status: Status::Interrupted, ..summary })
    }

    fn load_summary(&self, conversation_id: &str) -> Result<ConversationSummary, AppError> {
        let summary = self.load_value(conversation_id, SUMMARY_KEY)?;
        Ok(summary.ok_or_else(|| StorageError::ConversationNotFound { conversation_id: conversation_id.into() })?)
    }

    pub fn update_summary(
        &self,
        conversation_id: &str,
        modify_summary: impl FnOnce(&mut ConversationSummary),
    ) -> Result<(), AppError> {
        let _write_guard = self.started_conversations.lock();
        let mut summary = self.load_summary(conversation_id)?;
        modify_summary(&mut summary);
        self.save_value(conversation_id, SUMMARY_KEY.into(), &summary)?;
        self.flush()
    }

    pub fn load_log(&self, conversation_id: &str) -> Result<Vec<LogEntry>, AppError> {
        let mut log = self.load_values(conversation_id, LOG_PREFIX)?;
        backfill_tool_details(&mut log);
        Ok(log)
    }

    /// Appends `entry` to the log of conversation `summary.id`, and adds its cost to today's spending. An entry that
    /// starts or ends a turn also updates the stored summary, or stores `summary` if there is none.
    pub fn append_entry(&self, summary: &ConversationSummary, entry: &LogEntry) -> Result<(), AppError> {
        let mut started_conversations = self.started_conversations.lock();
        let mut records = match entry.event {
            Event::TurnStarted { .. } => {
                started_conversations.insert(summary.id.clone());
                self.build_status_records(summary, Status::Running)
            }
            Event::TurnEnded { status, .. } => self.build_status_records(summary, status),
            _ => Records::new(),
        };
        self.write_records(&summary.id, |log_index| {
            records.insert(format_key(LOG_PREFIX, log_index), encode_log_entry(entry));
            records
        })?;
        if let Event::TurnStarted { attachments, .. } = &entry.event
            && !is_private(&summary.id)
        {
            self.snapshots.add_attachment_references(&summary.id, attachments).map_err(to_write_error)?;
        }
        entry.event.get_usage().map_or(Ok(()), |usage| self.add_spending(usage.to_spending()))
    }

    /// Adds `amount`, which was spent outside any conversation, to today's spending.
    pub fn record_spending(&self, amount: Spending) -> Result<(), AppError> {
        let _guard = self.started_conversations.lock();
        self.add_spending(amount)
    }

    fn build_status_records(&self, summary: &ConversationSummary, status: Status) -> Records {
        // The stored summary may have been renamed or pinned since the turn started.
        let stored_summary = self.load_summary(&summary.id).unwrap_or_else(|_| summary.clone());
        let new_summary = ConversationSummary { status, updated_at: summary.updated_at, ..stored_summary };
        let open_turn_value = if status == Status::Running { encode_value(&true) } else { TOMBSTONE.into() };
        [(SUMMARY_KEY.into(), encode_value(&new_summary)), (OPEN_TURN_KEY.into(), open_turn_value)].into()
    }

    pub fn save_snapshot(&self, conversation_id: &str, snapshot_id: u32, document: &Document) -> Result<(), AppError> {
        let key = format_key(SNAPSHOT_PREFIX, snapshot_id);
        if is_private(conversation_id) {
            return self.save_value(conversation_id, key, document);
        }
        let document_id = self.snapshots.save_document(conversation_id, document).map_err(to_write_error)?;
        self.save_value(conversation_id, key, &document_id)
    }

    pub fn load_snapshot(&self, conversation_id: &str, snapshot_id: u32) -> Result<Document, AppError> {
        let record = self.load_value(conversation_id, &format_key(SNAPSHOT_PREFIX, snapshot_id))?;
        Ok(record.and_then(|record| self.snapshots.resolve_record(record)).ok_or(StorageError::SnapshotNotFound)?)
    }

    /// Fails if the conversation does not exist, since the user could not delete a record outside a conversation.
    pub fn save_memory(&self, memory: &EmbeddedMemory) -> Result<(), AppError> {
        let (record, _) = memory;
        self.load_summary(&record.conversation_id)?;
        self.save_value(&record.conversation_id, format_key(MEMORY_PREFIX, record.turn_index), memory)
    }

    pub fn load_memory(&self, conversation_id: &str, turn_index: u32) -> Option<MemoryRecord> {
        let key = format_key(MEMORY_PREFIX, turn_index);
        let (record, _): EmbeddedMemory = self.load_value(conversation_id, &key).ok()??;
        Some(record)
    }

    pub fn load_memories(&self, conversation_id: &str) -> Vec<EmbeddedMemory> {
        self.load_values(conversation_id, MEMORY_PREFIX).unwrap_or_default()
    }

    /// The id of each stored conversation with the size of its recovery file, which changes on every append.
    pub fn list_versions(&self) -> Vec<(String, u64)> {
        let recovery_files = &self.store.recovery_files;
        let namespaces = recovery_files.list_namespaces().unwrap_or_default();
        let conversation_ids = namespaces.into_iter().filter(|namespace| is_conversation_namespace(namespace));
        conversation_ids.map(|id| (id.clone(), recovery_files.get_file_size(&id))).collect()
    }

    /// Blocks until every earlier write would survive a power failure. A failed flush is retried in the background.
    pub fn flush(&self) -> Result<(), AppError> {
        Ok(self.flusher.flush_or_schedule_retry()?)
    }

    pub(crate) fn save_value(&self, namespace: &str, key: String, value: &impl Serialize) -> Result<(), AppError> {
        self.write_records(namespace, |_| [(key, encode_value(value))].into())
    }

    /// `build_records` receives the index of the next log entry.
    fn write_records(&self, namespace: &str, build_records: impl FnOnce(usize) -> Records) -> Result<(), AppError> {
        if !is_private(namespace) {
            return Ok(self.store.append_records(namespace, build_records)?);
        }
        let mut private_conversations = self.private_conversations.lock();
        let records = private_conversations.entry(namespace.into()).or_default();
        records.extend(build_records(records.len()));
        Ok(())
    }

    pub(crate) fn load_value<T: DeserializeOwned>(&self, namespace: &str, key: &str) -> Result<Option<T>, AppError> {
        Ok(self.load_values(namespace, key)?.pop())
    }

    /// The values whose keys start with `prefix`, in key order.
    pub(crate) fn load_values<T: DeserializeOwned>(&self, namespace: &str, prefix: &str) -> Result<Vec<T>, AppError> {
        Ok(self.decode_records(namespace, &self.read_records(namespace, prefix)?))
    }

    fn read_records(&self, namespace: &str, prefix: &str) -> Result<Records, AppError> {
        if let Some(records) = self.private_conversations.lock().get(namespace) {
            let matching_records = records.iter().filter(|(key, _)| key.starts_with(prefix));
            return Ok(matching_records.map(|(key, value)| (key.clone(), value.clone())).collect());
        }
        if !is_valid_namespace(namespace) {
            return Ok(Records::new());
        }
        Ok(self.store.read_records(namespace, prefix)?)
    }

    fn decode_records<T: DeserializeOwned>(&self, namespace: &str, records: &Records) -> Vec<T> {
        records.iter().filter_map(|(key, bytes)| self.decode_record(namespace, key, bytes)).collect()
    }

    /// A record that fails to deserialize is reported as a notice and stays in storage, so that the other records
    /// remain readable and a later version can read it.
    pub(crate) fn decode_record<T: DeserializeOwned>(&self, namespace: &str, key: &str, bytes: &[u8]) -> Option<T> {
        decode_value(bytes).inspect_err(|error| self.store.report_unparsable_record(namespace, key, error)).ok()
    }
}
