//! Repair of one namespace: of sled from its recovery file, and of a corrupt recovery file from sled.

use std::io;

use footnote_domain::StorageNotice;

use super::{Store, StoreState};
use crate::{
    codec::Records,
    database::{Checkpoint, Database},
    encryption::{EncryptionKey, ValueDecoder},
    recovery::{RecoveryFile, encode_lines},
};

/// If `file` is corrupt or truncated, adds the records of `fallback` that it lacks, and returns true.
pub(super) fn restore_lost_records(
    state: &mut StoreState,
    namespace: &str,
    file: &mut RecoveryFile,
    fallback: Option<&Database>,
    decoder: &impl ValueDecoder,
) -> bool {
    let checkpoint = fallback.and_then(|database| database.get_checkpoint(namespace, decoder).ok());
    let is_truncated = checkpoint.is_some_and(|checkpoint| checkpoint.file_size_bytes > file.size_bytes);
    if file.corrupt_line_count == 0 && !is_truncated {
        return false;
    }
    let fallback_records = fallback.and_then(|database| database.read_all_records(namespace, decoder).ok());
    let mut merged_records = fallback_records.unwrap_or_default();
    if merged_records.is_empty() {
        state.pending_notices.insert(StorageNotice::RecordsLost);
    }
    merged_records.append(&mut file.records);
    file.records = merged_records;
    true
}

impl Store {
    /// Reads the recovery file of `namespace`, and repairs it on disk if that is necessary and possible. The result has
    /// the namespace's encryption key, unless the namespace does not exist.
    fn load_repaired_file(
        &self,
        state: &mut StoreState,
        namespace: &str,
        fallback: Option<&Database>,
    ) -> io::Result<RecoveryFile> {
        let mut file = self.recovery_files.read_file(namespace)?;
        if file.size_bytes == 0 && state.key_ring.get_key(namespace).is_none() {
            return Ok(file);
        }
        let default_key = file.encryption_key.unwrap_or_else(EncryptionKey::generate_random);
        let key = state.key_ring.get_or_insert_key(namespace, default_key);
        let write_result = if restore_lost_records(state, namespace, &mut file, fallback, &key) {
            self.recovery_files.replace_records(namespace, key, &file.records)
        } else if file.encryption_key != Some(key) && !file.records.is_empty() {
            self.recovery_files.append_lines(namespace, &encode_lines(Some(key), &Records::new()))
        } else {
            Ok(file.size_bytes)
        };
        file.size_bytes = write_result.unwrap_or(file.size_bytes);
        file.encryption_key = Some(key);
        Ok(file)
    }

    /// While sled is unavailable, a corrupt file is left as it is, so that it can be repaired later.
    pub(super) fn read_repaired_records(&self, state: &mut StoreState, namespace: &str) -> io::Result<Records> {
        let file = match self.acquire_database(state) {
            Some(database) => self.load_repaired_file(state, namespace, Some(&database))?,
            None => self.recovery_files.read_file(namespace)?,
        };
        Ok(file.records)
    }

    /// Copies every record of the recovery file of `namespace` into `target`, and returns the new checkpoint.
    pub(super) fn import_recovery_file(
        &self,
        state: &mut StoreState,
        namespace: &str,
        target: &Database,
        fallback: Option<&Database>,
    ) -> io::Result<Checkpoint> {
        let file = self.load_repaired_file(state, namespace, fallback)?;
        let checkpoint = Checkpoint::default().with_records(&file.records, file.size_bytes);
        if let Some(key) = file.encryption_key {
            target.write_records(namespace, &key, &file.records, checkpoint)?;
        }
        Ok(checkpoint)
    }

    /// Repairs `namespace` if its checkpoint is stale, as after a crash between the file write and the sled write.
    pub(super) fn refresh_checkpoint(
        &self,
        state: &mut StoreState,
        database: &Database,
        namespace: &str,
    ) -> io::Result<Checkpoint> {
        let checkpoint = match state.key_ring.get_key(namespace) {
            Some(key) => database.get_checkpoint(namespace, &key)?,
            None => Checkpoint::default(),
        };
        if checkpoint.file_size_bytes == self.recovery_files.get_file_size(namespace) {
            return Ok(checkpoint);
        }
        self.import_recovery_file(state, namespace, database, Some(database))
    }
}
