//! The store's part of a deletion, none of which needs free disk space.
//!
//! The intent to delete is recorded by renaming the recovery file to `NAMESPACE.deleting`. That file is removed last,
//! so a deletion that was interrupted is found and repeated at the next start.

use std::{
    fs::{self, File},
    io::{self, ErrorKind},
    path::PathBuf,
};

use footnote_platform::{remove_directory, remove_file, rename_path};

use super::Store;
use crate::{
    codec::Records,
    files::{has_free_space, ignore_not_found, list_file_names, remove_replaceable_file, sync_directory},
    namespace::is_conversation_namespace,
    recovery::{RecoveryFile, is_valid_namespace},
};

const INTENT_SUFFIX: &str = ".deleting";
/// Occupies space that a deletion releases on a full disk, to rewrite the conversations that it redacts.
const RESERVE_FILE: &str = "reserve";
const RESERVE_BYTES: usize = 2 << 20;

impl Store {
    fn get_intent_path(&self, namespace: &str) -> PathBuf {
        self.directory.join(format!("{namespace}{INTENT_SUFFIX}"))
    }

    /// When this returns, `namespace` has no records, its values in sled cannot be decrypted, and the intent is
    /// durable.
    pub fn begin_deletion(&self, namespace: &str) -> io::Result<()> {
        let state = &mut *self.state.lock();
        // A corrupt line may be one of the recall records, which the rest of the deletion reads.
        self.read_repaired_records(state, namespace)?;
        let intent_path = self.get_intent_path(namespace);
        match rename_path(self.recovery_files.get_path(namespace), &intent_path) {
            Err(error) if error.kind() == ErrorKind::NotFound => _ = File::create(intent_path)?,
            result => result?,
        }
        state.cached_file = None;
        let sync_result = sync_directory(&self.directory).and_then(|()| sync_directory(&self.recovery_files.directory));
        state.key_ring.remove_key(namespace).and(sync_result)
    }

    pub fn list_pending_deletions(&self) -> io::Result<Vec<String>> {
        let file_names = list_file_names(&self.directory)?;
        let namespaces = file_names.iter().filter_map(|file_name| file_name.strip_suffix(INTENT_SUFFIX));
        Ok(namespaces.filter(|namespace| is_valid_namespace(namespace)).map(String::from).collect())
    }

    /// Must precede any use of sled, which would restore a namespace that has a key but no recovery file.
    pub(super) fn remove_keys_of_deleted_namespaces(&self) -> io::Result<()> {
        let key_ring = &mut self.state.lock().key_ring;
        self.list_pending_deletions()?.iter().try_for_each(|namespace| key_ring.remove_key(namespace))
    }

    /// The records that `namespace` had when its deletion began.
    pub fn read_deleted_records(&self, namespace: &str) -> io::Result<Records> {
        Ok(RecoveryFile::from_bytes(&fs::read(self.get_intent_path(namespace))?).records)
    }

    /// Removes everything in the store that derives from `namespace`, except the intent.
    pub fn remove_derived_data(&self, namespace: &str) -> io::Result<()> {
        let state = &mut *self.state.lock();
        state.key_ring.remove_key(namespace)?;
        remove_replaceable_file(&self.recovery_files.get_path(namespace))?;
        if is_conversation_namespace(namespace) {
            ignore_not_found(remove_directory(self.get_draft_directory(namespace)))?;
            remove_replaceable_file(&self.get_search_index_path())?;
        }
        self.remove_obsolete_databases(state)?;
        // This only reclaims space, since the values can no longer be decrypted.
        self.run_with_database(state, |_, database| database.remove_namespace(namespace));
        Ok(())
    }

    pub fn remove_deletion_intent(&self, namespace: &str) -> io::Result<()> {
        ignore_not_found(remove_file(self.get_intent_path(namespace)))?;
        sync_directory(&self.directory)
    }

    /// Does nothing if the reserve exists or space is short.
    pub fn allocate_reserve(&self) {
        let path = self.directory.join(RESERVE_FILE);
        let is_allocated = fs::metadata(&path).is_ok_and(|metadata| metadata.len() == RESERVE_BYTES as u64);
        if !is_allocated && has_free_space(&self.directory, RESERVE_BYTES as u64) {
            // Random, because a compressing file system allocates nothing for zeros.
            let mut bytes = vec![0; RESERVE_BYTES];
            getrandom::fill(&mut bytes).ok();
            fs::write(path, bytes).ok();
        }
    }

    /// Returns whether there was a reserve to release.
    pub fn release_reserve(&self) -> bool {
        remove_file(self.directory.join(RESERVE_FILE)).is_ok()
    }
}
