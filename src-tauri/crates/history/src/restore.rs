//! Merges a backup of any format into the history. Nothing is removed, and restoring a backup again changes nothing.

use std::{
    collections::{BTreeSet, HashMap},
    io::{self, ErrorKind, Read, Seek},
};

use footnote_domain::{
    AppError, ContentHash, ConversationSummary, RestoreDetail, Spending, StorageError, StorageLabel,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use zip::ZipArchive;

use crate::{
    backup::{
        FORMAT_ENTRY, RECOVERY_ENTRY_PREFIX, RECOVERY_ENTRY_SUFFIX, SETTINGS_ENTRY, format_document_entry,
        format_original_entry,
    },
    codec::{Records, decode_summary, decode_value, encode_value},
    deletion::{RecallRecord, list_recall_records},
    history::History,
    keys::{LOG_PREFIX, MEMORY_PREFIX, OPEN_TURN_KEY, RECALL_PREFIX, SPENDING_NAMESPACE, SUMMARY_KEY},
    namespace::{is_project_id, is_stored_conversation_id},
    originals::list_original_ids,
    project_import::{Format1Projects, decode_project},
    recovery::RecoveryFile,
    snapshots::list_document_ids,
    store::{parse_format_version, to_read_error, to_write_error},
};

const MAX_ENTRY_BYTES: u64 = 2 << 30;

pub struct RestoredBackup {
    /// The number of conversations that were added or extended, including copies.
    pub conversation_count: usize,
    pub details: Vec<RestoreDetail>,
    /// The backup's `settings.json`. Empty if it is missing or corrupt.
    pub settings_json: Vec<u8>,
}

/// The fields that identify a log entry. A redaction changes an entry's text but none of these.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct EntryIdentity {
    event: Value,
    #[serde(rename = "ms")]
    elapsed_ms: Value,
    #[serde(rename = "at")]
    timestamp: Value,
    #[serde(rename = "took_ms")]
    duration_ms: Value,
    /// See `encode_log_entry`. Omitted if null, because the id of a copy is a hash of this struct.
    #[serde(skip_serializing_if = "Value::is_null")]
    appended_ns: Value,
}

/// The outcome for one conversation of the backup.
struct MergeOutcome {
    /// Differs from the id in the backup if the conversation was imported as a copy.
    local_id: String,
    has_changed: bool,
    missing_snapshot_count: usize,
}

/// `None` if the entry is missing or corrupt.
fn read_entry(archive: &mut ZipArchive<impl Read + Seek>, name: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    archive.by_name(name).ok()?.take(MAX_ENTRY_BYTES).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

impl History {
    /// Adds the conversations that are missing or shorter in this history, and a copy of each whose log has diverged.
    /// Adds the projects, and the attachments of projects, that are missing.
    pub fn restore_backup(&self, input: impl Read + Seek) -> Result<RestoredBackup, AppError> {
        let mut archive = ZipArchive::new(input).map_err(|_| StorageError::InvalidBackup)?;
        let format_version = read_entry(&mut archive, FORMAT_ENTRY).ok_or(StorageError::InvalidBackup)?;
        parse_format_version(&String::from_utf8_lossy(&format_version))?;
        let _maintenance_guard = self.maintenance_lock.lock();
        // A pending deletion would later remove the restored conversation of the same id.
        self.finish_deletions().map_err(to_write_error)?;

        let entry_names: Vec<String> = archive.file_names().flatten().map(String::from).collect();
        let (mut restored_count, mut damaged_count, mut snapshot_count, mut record_count) = (0, 0, 0, 0);
        let mut details = Vec::new();
        let mut copy_ids = HashMap::new();
        let mut recall_records = Vec::new();
        let mut project_count = 0;
        let mut format_1_projects = Format1Projects::default();
        for entry_name in &entry_names {
            let namespace = entry_name.strip_circumfix(RECOVERY_ENTRY_PREFIX, RECOVERY_ENTRY_SUFFIX);
            // A namespace becomes a file name, so device names and other spellings of an id must not pass.
            let Some(namespace) = namespace
                .filter(|name| *name == SPENDING_NAMESPACE || is_stored_conversation_id(name) || is_project_id(name))
            else {
                continue;
            };
            let file = read_entry(&mut archive, entry_name).map(|bytes| RecoveryFile::from_bytes(&bytes));
            // Later writes go to the summary's `id`, so another value would address another file.
            let Some(file) =
                file.filter(|file| decode_summary(&file.records).is_none_or(|summary| summary.id == namespace))
            else {
                damaged_count += 1;
                continue;
            };
            record_count += file.corrupt_line_count;
            if namespace == SPENDING_NAMESPACE {
                self.restore_spending(file.records)?;
                continue;
            }
            if is_project_id(namespace) {
                match decode_project(namespace, &file.records) {
                    Some(project) => project_count += usize::from(self.restore_project(project)?),
                    // A corrupt line has been counted already.
                    None => record_count += usize::from(file.corrupt_line_count == 0),
                }
                continue;
            }
            recall_records.extend(list_recall_records(&file.records).map(|record| (namespace, record)));
            let title = decode_summary(&file.records).unwrap_or_default().title;
            let outcome = self
                .restore_conversation(&mut archive, namespace, file.records, &mut format_1_projects)
                .map_err(to_write_error)?;
            snapshot_count += outcome.missing_snapshot_count;
            if outcome.has_changed {
                restored_count += 1;
                self.close_open_turn(&outcome.local_id)?;
            }
            if outcome.local_id != namespace {
                details.extend(outcome.has_changed.then_some(RestoreDetail::ConversationCopied { title }));
                copy_ids.insert(namespace, outcome.local_id);
            }
        }
        self.import_format_1_projects(format_1_projects)?;
        self.record_recalls_of_copies(&recall_records, &copy_ids)?;
        self.flush()?;
        if damaged_count > 0 {
            return Err(StorageError::DamagedBackup { restored_count, damaged_count }.into());
        }
        details.extend((project_count > 0).then_some(RestoreDetail::ProjectsRestored { project_count }));
        details.extend((snapshot_count > 0).then_some(RestoreDetail::SnapshotsMissing { snapshot_count }));
        details.extend((record_count > 0).then_some(RestoreDetail::RecordsSkipped { record_count }));
        let settings_json = read_entry(&mut archive, SETTINGS_ENTRY).unwrap_or_default();
        Ok(RestoredBackup { conversation_count: restored_count, details, settings_json })
    }

    /// Keeps the higher total for each day.
    fn restore_spending(&self, mut backup_records: Records) -> Result<(), AppError> {
        let local_records = self.store.read_all_records(SPENDING_NAMESPACE).map_err(to_read_error)?;
        let decode_usd = |bytes: &Vec<u8>| decode_value(bytes).map_or(0.0, Spending::to_budget_usd);
        backup_records.retain(|key, bytes| decode_usd(bytes) > local_records.get(key).map_or(0.0, decode_usd));
        Ok(self.store.append_records(SPENDING_NAMESPACE, |_| backup_records)?)
    }

    fn restore_conversation(
        &self,
        archive: &mut ZipArchive<impl Read + Seek>,
        conversation_id: &str,
        mut backup_records: Records,
        format_1_projects: &mut Format1Projects,
    ) -> io::Result<MergeOutcome> {
        // A copy's id derives from the point of divergence, so that a later restore merges into the same copy.
        let mut local_id = conversation_id.to_owned();
        while let Some(identity) = find_divergence(&self.store.read_all_records(&local_id)?, &backup_records) {
            local_id = ContentHash::from_parts(&[local_id.as_bytes(), &encode_value(&identity)]).to_string();
        }
        if local_id != conversation_id {
            convert_to_copy(&mut backup_records, &local_id);
            // Text that was recalled from the original stays until the original is deleted.
            let original_records = self.store.read_all_records(conversation_id)?;
            backup_records
                .retain(|key, bytes| !key.starts_with(RECALL_PREFIX) || original_records.get(key) != Some(bytes));
        }

        // The records are written before the documents, so that no document is ever without a conversation to delete.
        let mut has_changed = false;
        let mut document_ids = BTreeSet::new();
        let mut original_ids = BTreeSet::new();
        self.store.rewrite_records(&local_id, |records| {
            has_changed = merge_records(records, backup_records);
            document_ids.extend(list_document_ids(records));
            original_ids.extend(list_original_ids(records));
            Ok(())
        })?;
        let mut missing_snapshot_count = 0;
        for id in document_ids {
            let local_bytes = self.snapshots.documents.load_document_bytes(id).ok();
            let bytes = local_bytes.or_else(|| read_entry(archive, &format_document_entry(id))).unwrap_or_default();
            match self.snapshots.save_document_bytes(&local_id, id, &bytes) {
                Err(error) if error.kind() == ErrorKind::InvalidData => missing_snapshot_count += 1,
                result => result?,
            }
        }
        for id in original_ids {
            let local_bytes = self.snapshots.documents.load_original(id).ok();
            // Without its original, a source is shown as text.
            if let Some(bytes) = local_bytes.or_else(|| read_entry(archive, &format_original_entry(id))) {
                match self.snapshots.save_original(&local_id, &bytes) {
                    Err(error) if error.kind() != ErrorKind::StorageFull => return Err(error),
                    _ => {}
                }
            }
        }
        self.store.rewrite_records(&local_id, |records| self.import_records(&local_id, records, format_1_projects))?;
        Ok(MergeOutcome { local_id, has_changed, missing_snapshot_count })
    }

    /// Repeats each recall of the backup whose target was imported as a copy, so that a deletion redacts the copy too.
    fn record_recalls_of_copies(
        &self,
        recall_records: &[(&str, RecallRecord)],
        copy_ids: &HashMap<&str, String>,
    ) -> Result<(), AppError> {
        for (source_id, record @ (target_id, snapshot_id, lines)) in recall_records {
            let Some(target_copy_id) = copy_ids.get(target_id.as_str()) else { continue };
            // The source's copy has the record only if its original lacks it.
            let mut owner_id = *source_id;
            if let Some(source_copy_id) = copy_ids.get(source_id)
                && self.load_values::<RecallRecord>(source_copy_id, RECALL_PREFIX)?.contains(record)
            {
                owner_id = source_copy_id;
            }
            if self.get_summary(owner_id).is_ok() {
                self.record_recall(owner_id, target_copy_id, *snapshot_id, lines)?;
            }
        }
        Ok(())
    }
}

/// The first log entry of `backup_records` at whose index `local_records` have a different entry.
fn find_divergence(local_records: &Records, backup_records: &Records) -> Option<EntryIdentity> {
    let decode_identity = |bytes| decode_value::<EntryIdentity>(bytes).unwrap_or_default();
    backup_records.iter().filter(|(key, _)| key.starts_with(LOG_PREFIX)).find_map(|(key, backup_bytes)| {
        let local_bytes = local_records.get(key).filter(|local_bytes| *local_bytes != backup_bytes)?;
        Some(decode_identity(backup_bytes)).filter(|identity| *identity != decode_identity(local_bytes))
    })
}

fn convert_to_copy(records: &mut Records, copy_id: &str) {
    if let Some(summary) = decode_summary(records) {
        let title = StorageLabel::CopyTitle { title: summary.title }.to_string();
        records.insert(SUMMARY_KEY.into(), encode_value(&ConversationSummary { id: copy_id.into(), title, ..summary }));
    }
    for (_, bytes) in records.iter_mut().filter(|(key, _)| key.starts_with(MEMORY_PREFIX)) {
        if let Ok(mut memory) = decode_value::<Value>(bytes)
            && let Some(conversation_id) = memory.pointer_mut("/0/conversation")
        {
            *conversation_id = json!(copy_id);
            *bytes = encode_value(&memory);
        }
    }
}

/// Adds the records that `local_records` lack, and returns whether one of them is a log entry. Local values win, so a
/// title, a pin and a redaction are kept.
fn merge_records(local_records: &mut Records, mut backup_records: Records) -> bool {
    let find_last_log_key = |records: &Records| records.keys().rfind(|key| key.starts_with(LOG_PREFIX)).cloned();
    if find_last_log_key(&backup_records) > find_last_log_key(local_records) {
        local_records.remove(OPEN_TURN_KEY);
        if let (Some(local_summary), Some(ConversationSummary { status, updated_at, .. })) =
            (decode_summary(local_records), decode_summary(&backup_records))
        {
            let summary = ConversationSummary { status, updated_at, ..local_summary };
            local_records.insert(SUMMARY_KEY.into(), encode_value(&summary));
        }
    } else {
        backup_records.remove(OPEN_TURN_KEY);
    }
    backup_records.retain(|key, _| !local_records.contains_key(key));
    let has_new_entry = backup_records.keys().any(|key| key.starts_with(LOG_PREFIX));
    local_records.append(&mut backup_records);
    has_new_entry
}

#[cfg(test)]
mod tests {
    use std::{thread, time::Duration};

    use footnote_domain::{Event, LogEntry};

    use super::*;
    use crate::{codec::encode_log_entry, keys::format_key};

    #[test]
    fn distinguishes_entries_that_were_appended_between_turns() {
        let create_log = |claim_index| {
            let event = Event::ClaimReviewed { turn_index: 0, claim_index, review: None };
            let entry = LogEntry { elapsed_ms: 0, agent_id: 0, event };
            let bytes = encode_log_entry(&entry);
            assert_eq!(decode_value::<LogEntry>(&bytes).unwrap(), entry);
            Records::from([(format_key(LOG_PREFIX, 0), bytes)])
        };
        let local_records = create_log(0);
        thread::sleep(Duration::from_millis(1));
        assert!(find_divergence(&local_records, &create_log(1)).is_some());
        assert!(find_divergence(&local_records, &local_records).is_none());
    }
}
