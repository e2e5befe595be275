//! Deletion of conversations, including redaction of the text that other conversations recalled from them.

use std::{collections::BTreeSet, io};

use footnote_domain::{AppError, ContentHash, Document, Metadata, PartKind};

use crate::{
    codec::{Records, decode_value, encode_value},
    history::History,
    keys::{RECALL_PREFIX, SNAPSHOT_PREFIX, format_key},
    namespace::is_private,
    recovery::is_valid_namespace,
    redaction::Redaction,
    snapshots::list_document_ids,
    store::to_write_error,
};

/// The id of the recalling conversation, the id of its snapshot, and the recalled lines.
pub type RecallRecord = (String, u32, Vec<String>);

pub fn list_recall_records(records: &Records) -> impl Iterator<Item = RecallRecord> {
    let values = records.iter().filter(|(key, _)| key.starts_with(RECALL_PREFIX)).map(|(_, bytes)| bytes);
    values.filter_map(|bytes| decode_value::<RecallRecord>(bytes).ok()).filter(|(id, ..)| is_valid_namespace(id))
}

impl History {
    /// Records that conversation `target_id` copies `lines` of conversation `source_id` into its snapshot
    /// `snapshot_id`, so that deleting `source_id` can redact them.
    pub fn record_recall(
        &self,
        source_id: &str,
        target_id: &str,
        snapshot_id: u32,
        lines: &[String],
    ) -> Result<(), AppError> {
        // Writing to a deleted conversation would create its recovery file again.
        self.get_summary(source_id)?;
        if is_private(target_id) {
            return Ok(());
        }
        let key = format_key(&format!("{RECALL_PREFIX}{target_id}/"), snapshot_id);
        self.save_value(source_id, key, &(target_id, snapshot_id, lines))?;
        self.store.allocate_reserve();
        Ok(())
    }

    /// The ids of the conversations that deleting `source_id` would redact.
    pub fn list_recalling_conversations(&self, source_id: &str) -> Result<BTreeSet<String>, AppError> {
        let recall_records = self.load_values::<RecallRecord>(source_id, RECALL_PREFIX)?;
        Ok(recall_records.into_iter().map(|(target_id, ..)| target_id).collect())
    }

    /// Returns when no file contains the text of these conversations in readable form. If it fails or is interrupted
    /// after a conversation is no longer listed, the next deletion or start finishes it.
    pub fn delete_conversations(&self, conversation_ids: &[String]) -> Result<(), AppError> {
        let (private_ids, stored_ids): (BTreeSet<_>, BTreeSet<_>) =
            conversation_ids.iter().partition(|conversation_id| is_private(conversation_id));
        for conversation_id in conversation_ids {
            self.get_summary(conversation_id)?;
        }
        self.private_conversations.lock().retain(|conversation_id, _| !private_ids.contains(conversation_id));
        if stored_ids.is_empty() {
            return Ok(());
        }
        let _maintenance_guard = self.maintenance_lock.lock();
        let begin_result = stored_ids.into_iter().try_for_each(|id| self.store.begin_deletion(id));
        begin_result.and(self.finish_deletions()).map_err(to_write_error)?;
        self.flush()
    }

    /// Idempotent. A deletion that fails stays pending, and does not prevent the others.
    pub(crate) fn finish_deletions(&self) -> io::Result<()> {
        let conversation_ids = self.store.list_pending_deletions()?;
        conversation_ids.iter().map(|conversation_id| self.finish_deletion(conversation_id)).fold(Ok(()), Result::and)
    }

    fn finish_deletion(&self, conversation_id: &str) -> io::Result<()> {
        // The removals come first, because they free space for the redactions.
        self.store.remove_derived_data(conversation_id)?;
        self.snapshots.documents.release_owner(conversation_id)?;
        for (target_id, snapshot_id, lines) in list_recall_records(&self.store.read_deleted_records(conversation_id)?) {
            let redact_target = || {
                self.store
                    .rewrite_records(&target_id, |records| self.redact_recall(&target_id, records, snapshot_id, &lines))
            };
            redact_target().or_else(|error| if self.store.release_reserve() { redact_target() } else { Err(error) })?;
        }
        self.store.remove_deletion_intent(conversation_id)
    }

    /// Redacts `lines`, which conversation `target_id` recalled into snapshot `snapshot_id`, in its `records`.
    fn redact_recall(
        &self,
        target_id: &str,
        records: &mut Records,
        snapshot_id: u32,
        lines: &[String],
    ) -> io::Result<()> {
        // The id names other text if the process was killed before it saved the snapshot, or if the recall was recorded
        // for a diverged version of the conversation.
        let snapshot_record = records.get(&format_key(SNAPSHOT_PREFIX, snapshot_id));
        let document = snapshot_record.and_then(|bytes| self.snapshots.resolve_record(decode_value(bytes).ok()?));
        if document.is_some_and(|document| !lines.iter().any(|line| document.text.contains(line))) {
            return Ok(());
        }
        let Some(mut redaction) = Redaction::from_recall(records, snapshot_id, lines) else { return Ok(()) };
        redaction.add_quote_patterns(records, self.list_draft_passages(target_id)?);
        redaction.redact_records(records);
        self.redact_edit_drafts(target_id, &redaction)?;
        for snapshot_id in &redaction.snapshot_ids {
            let Some(bytes) = records.get_mut(&format_key(SNAPSHOT_PREFIX, snapshot_id)) else { continue };
            let document_id = decode_value::<ContentHash>(bytes).ok();
            // The document is missing if an interrupted deletion has already released it.
            let document = decode_value(bytes).ok().and_then(|record| self.snapshots.resolve_record(record));
            *bytes = encode_value(&mask_document(document.unwrap_or_else(|| build_recalled_document(lines))));
            // Released before `records` are written, because afterwards nothing would name the document.
            if let Some(document_id) = document_id
                && list_document_ids(records).all(|other_id| other_id != document_id)
            {
                self.snapshots.documents.remove_reference(target_id, document_id)?;
            }
        }
        Ok(())
    }
}

fn build_recalled_document(lines: &[String]) -> Document {
    let mut document = Document::default();
    for line in lines {
        document.push_part(PartKind::Paragraph, line);
    }
    document
}

/// Preserves the byte length and the line breaks of the text, so that every span stays valid.
fn mask_document(document: Document) -> Document {
    let text = document.text.bytes().map(|byte| if byte == b'\n' { '\n' } else { '_' }).collect();
    Document { text, metadata: Metadata::default(), links: Vec::new(), stored_values: Vec::new(), ..document }
}
