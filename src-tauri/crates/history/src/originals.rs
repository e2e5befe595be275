//! The original files of snapshots, from which their pages are rendered. Each is optional.
//!
//! The record of a stored conversation holds the id of the original. That of a private one holds its bytes.

use footnote_domain::{AppError, ContentHash};

use crate::{
    codec::{Records, decode_value},
    history::History,
    keys::{ORIGINAL_PREFIX, format_key},
    namespace::is_private,
    store::to_write_error,
};

/// A private conversation keeps no further originals once they would exceed this in total.
const MAX_PRIVATE_ORIGINAL_BYTES: usize = 250_000_000;

fn list_original_values(records: &Records) -> impl Iterator<Item = &Vec<u8>> {
    records.iter().filter(|(key, _)| key.starts_with(ORIGINAL_PREFIX)).map(|(_, bytes)| bytes)
}

/// The ids of the originals that the `records` of a stored conversation refer to.
pub fn list_original_ids(records: &Records) -> impl Iterator<Item = ContentHash> {
    list_original_values(records).filter_map(|bytes| decode_value(bytes).ok())
}

impl History {
    /// Keeps `bytes` as the file that snapshot `snapshot_id` was parsed from, until the conversation is deleted.
    pub fn save_original(&self, conversation_id: &str, snapshot_id: u32, bytes: &[u8]) -> Result<(), AppError> {
        let key = format_key(ORIGINAL_PREFIX, snapshot_id);
        if !is_private(conversation_id) {
            let id = self.snapshots.save_original(conversation_id, bytes).map_err(to_write_error)?;
            return self.save_value(conversation_id, key, &id);
        }
        if let Some(records) = self.private_conversations.lock().get_mut(conversation_id)
            && list_original_values(records).map(Vec::len).sum::<usize>() + bytes.len() <= MAX_PRIVATE_ORIGINAL_BYTES
        {
            records.insert(key, bytes.into());
        }
        Ok(())
    }

    /// `None` if the original was not kept, or is missing or corrupt.
    pub fn load_original(&self, conversation_id: &str, snapshot_id: u32) -> Option<Vec<u8>> {
        let key = format_key(ORIGINAL_PREFIX, snapshot_id);
        if is_private(conversation_id) {
            return self.private_conversations.lock().get(conversation_id)?.get(&key).cloned();
        }
        self.snapshots.documents.load_original(self.load_value(conversation_id, &key).ok()??).ok()
    }
}
