//! [`Store`]: keeps sled and the recovery files consistent, and repairs each from the other.
//!
//! sled can lose records without an error, so a record that it lacks is looked up in the recovery file. While sled is
//! unavailable, as on a nearly full disk, only the recovery files are read and written.

mod deletion;
mod format;
mod lifecycle;
mod repair;

use std::{
    collections::{BTreeSet, HashSet},
    fs::{self, File, TryLockError},
    io, mem,
    path::{Path, PathBuf},
    sync::Arc,
};

use footnote_domain::{StorageError, StorageNotice};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::{
    codec::{Records, TOMBSTONE, decode_value},
    database::{Checkpoint, Database},
    encryption::EncryptionKey,
    files::sync_directory,
    key_ring::KeyRing,
    keys::{LOG_PREFIX, RECALL_PREFIX, SUMMARY_KEY},
    namespace::is_conversation_namespace,
    recovery::{RecoveryFiles, encode_lines},
};

pub const FORMAT_VERSION: u32 = 2;
const MARKER_FILE: &str = "marker.json";
/// An empty file that exists while the recovery files may have writes that bypassed sled.
const STALE_FLAG_FILE: &str = "stale";

/// State that is stored outside sled, to detect that sled has lost commits.
#[derive(Default, Clone, Copy, Serialize, Deserialize)]
struct Marker {
    /// The current database is in `sled-{generation}`.
    generation: u32,
    #[serde(rename = "commits")]
    commit_count: u64,
    /// Format 1 set it while sled could still contain a deleted conversation.
    #[serde(rename = "must_rebuild", default, skip_serializing)]
    has_unfinished_purge: bool,
}

enum DatabaseState {
    /// Opened at the first access that finds enough free space.
    Closed,
    Open(Arc<Database>),
    /// The database on disk is of format 1.
    AwaitingMigration,
    /// A write or a rebuild failed. sled does not recover from that until the process restarts.
    Failed,
}

pub struct Store {
    directory: PathBuf,
    pub recovery_files: RecoveryFiles,
    state: Mutex<StoreState>,
    /// Holds the exclusive file lock that keeps other processes out.
    _lock_file: File,
}

struct StoreState {
    database: DatabaseState,
    marker: Marker,
    key_ring: KeyRing,
    /// Whether [`STALE_FLAG_FILE`] exists.
    is_database_stale: bool,
    /// The recovery file that was last used without sled, so that a turn does not parse it at every access.
    cached_file: Option<CachedFile>,
    /// The namespaces whose recovery files have been written since they were last synced.
    unsynced_namespaces: BTreeSet<String>,
    /// Those of `unsynced_namespaces` for which a sync has failed.
    failed_sync_namespaces: HashSet<String>,
    /// The namespaces for which an unparsable record has been reported.
    reported_namespaces: HashSet<String>,
    pending_notices: BTreeSet<StorageNotice>,
}

struct CachedFile {
    namespace: String,
    records: Records,
    checkpoint: Checkpoint,
}

pub fn to_read_error(error: io::Error) -> StorageError {
    StorageError::ReadFailed { cause: error.to_string() }
}

pub fn to_write_error(error: io::Error) -> StorageError {
    StorageError::WriteFailed { cause: error.to_string() }
}

/// `None` if `version_text` is not a number. Rejects a version above [`FORMAT_VERSION`].
pub fn parse_format_version(version_text: &str) -> Result<Option<u32>, StorageError> {
    match version_text.trim().parse::<u32>() {
        Ok(version) if version > FORMAT_VERSION => Err(StorageError::NewerFormat),
        version => Ok(version.ok()),
    }
}

fn acquire_lock_file(store_directory: &Path) -> Result<File, StorageError> {
    // Not truncated, because locks on Windows are mandatory and another process may hold this one.
    let lock_file = File::options().write(true).create(true).truncate(false).open(store_directory.join("lock"));
    let lock_file = lock_file.map_err(to_write_error)?;
    match lock_file.try_lock() {
        Ok(()) => Ok(lock_file),
        Err(TryLockError::WouldBlock) => Err(StorageError::Locked),
        Err(TryLockError::Error(error)) => Err(to_read_error(error)),
    }
}

impl Store {
    pub fn open(directory: &Path) -> Result<Self, StorageError> {
        // Checked before anything is created, so that a newer directory is left untouched.
        Self::read_format_version(directory)?;
        let recovery_files = RecoveryFiles { directory: directory.join("recovery") };
        fs::create_dir_all(&recovery_files.directory).map_err(to_write_error)?;
        let lock_file = acquire_lock_file(directory)?;
        let needs_migration = Self::upgrade_format_version(directory)?;
        let state = StoreState {
            database: if needs_migration { DatabaseState::AwaitingMigration } else { DatabaseState::Closed },
            marker: decode_value(&fs::read(directory.join(MARKER_FILE)).unwrap_or_default()).unwrap_or_default(),
            key_ring: KeyRing::from_directory(directory.join("keys")).map_err(to_read_error)?,
            is_database_stale: directory.join(STALE_FLAG_FILE).exists(),
            cached_file: None,
            unsynced_namespaces: BTreeSet::new(),
            failed_sync_namespaces: HashSet::new(),
            reported_namespaces: HashSet::new(),
            pending_notices: BTreeSet::new(),
        };
        let store = Self { directory: directory.into(), recovery_files, state: state.into(), _lock_file: lock_file };
        store.remove_keys_of_deleted_namespaces().map_err(to_write_error)?;
        Ok(store)
    }

    pub fn get_search_index_path(&self) -> PathBuf {
        self.directory.join("search-index")
    }

    /// `namespace` must be valid, since it becomes a path component.
    pub fn get_draft_directory(&self, namespace: &str) -> PathBuf {
        self.directory.join("drafts").join(namespace)
    }

    pub fn add_notice(&self, notice: StorageNotice) {
        self.state.lock().pending_notices.insert(notice);
    }

    pub fn take_notices(&self) -> BTreeSet<StorageNotice> {
        mem::take(&mut self.state.lock().pending_notices)
    }

    /// Adds a notice for the first such record of `namespace` in this process.
    pub fn report_unparsable_record(&self, namespace: &str, key: &str, error: &serde_json::Error) {
        let mut state = self.state.lock();
        if state.reported_namespaces.insert(namespace.into()) {
            let path = self.recovery_files.get_path(namespace).display().to_string();
            // The rest of serde's message lists every valid variant or field.
            let cause = error.to_string().split(", expected").next().unwrap_or_default().into();
            state.pending_notices.insert(StorageNotice::UnparsableRecord { path, key: key.into(), cause });
        }
    }

    fn load_cached_file<'a>(&self, state: &'a mut StoreState, namespace: &str) -> io::Result<&'a mut CachedFile> {
        let size_bytes = self.recovery_files.get_file_size(namespace);
        let is_current =
            |file: &CachedFile| file.namespace == namespace && file.checkpoint.file_size_bytes == size_bytes;
        let cached_file = match state.cached_file.take().filter(is_current) {
            Some(cached_file) => cached_file,
            None => {
                let file = self.recovery_files.read_file(namespace)?;
                let checkpoint = Checkpoint::default().with_records(&file.records, file.size_bytes);
                CachedFile { namespace: namespace.into(), records: file.records, checkpoint }
            }
        };
        Ok(state.cached_file.insert(cached_file))
    }

    /// `build_records` receives the index of the next log entry. The records survive a process crash when this
    /// returns, and a power failure after [`Self::flush`].
    pub fn append_records(
        &self,
        namespace: &str,
        build_records: impl FnOnce(usize) -> Records,
    ) -> Result<(), StorageError> {
        let state = &mut *self.state.lock();
        let database_checkpoint =
            self.run_with_database(state, |state, database| self.refresh_checkpoint(state, database, namespace));
        let checkpoint = match database_checkpoint {
            Some(checkpoint) => checkpoint,
            None => {
                self.mark_database_stale(state);
                self.load_cached_file(state, namespace).map_err(to_read_error)?.checkpoint
            }
        };
        let records = build_records(checkpoint.next_log_index);
        let new_key = (checkpoint.file_size_bytes == 0)
            .then(|| state.key_ring.get_key(namespace).unwrap_or_else(EncryptionKey::generate_random));
        let lines = encode_lines(new_key, &records);
        let file_size_bytes = self.recovery_files.append_lines(namespace, &lines).map_err(to_write_error)?;
        state.unsynced_namespaces.insert(namespace.into());
        if let Some(new_key) = new_key {
            state.key_ring.get_or_insert_key(namespace, new_key);
        }

        let checkpoint = checkpoint.with_records(&records, file_size_bytes);
        if database_checkpoint.is_some() {
            self.mirror_records(state, namespace, &records, checkpoint);
        } else if let Some(cached_file) = &mut state.cached_file {
            cached_file.records.extend(records);
            cached_file.checkpoint = checkpoint;
        }
        Ok(())
    }

    /// Writes `records`, which the recovery file already has, to sled. A failure leaves the checkpoint stale, so that a
    /// later access repairs the namespace.
    fn mirror_records(&self, state: &mut StoreState, namespace: &str, records: &Records, checkpoint: Checkpoint) {
        let is_written = match (&state.database, state.key_ring.get_key(namespace)) {
            (DatabaseState::Open(database), Some(key)) => {
                database.write_records(namespace, &key, records, checkpoint).is_ok()
            }
            _ => false,
        };
        if !is_written {
            self.mark_database_stale(state);
        }
    }

    /// A recovery file that fails to sync stays pending for the next call.
    pub fn flush(&self) -> Result<(), StorageError> {
        let state = &mut *self.state.lock();
        let mut result = Ok(());
        state.unsynced_namespaces.retain(|namespace| {
            let sync_result = if state.failed_sync_namespaces.remove(namespace) {
                self.recovery_files.resync_file(namespace)
            } else {
                self.recovery_files.sync_file(namespace)
            };
            let Err(error) = sync_result else { return false };
            state.failed_sync_namespaces.insert(namespace.clone());
            result = Err(error);
            true
        });
        result.and_then(|()| sync_directory(&self.recovery_files.directory)).map_err(to_write_error)?;
        // The data is durable in the recovery files, so a failed sled commit is not an error.
        if let Some(database) = self.acquire_database(state) {
            self.commit_database(state, &database);
        }
        Ok(())
    }

    /// The records of `namespace` whose keys start with `prefix`.
    pub fn read_records(&self, namespace: &str, prefix: &str) -> Result<Records, StorageError> {
        let state = &mut *self.state.lock();
        let database_records = self.run_with_database(state, |state, database| {
            let read_from_database = |state: &StoreState| match state.key_ring.get_key(namespace) {
                Some(key) => database.read_records(namespace, &key, prefix),
                None => Ok(Records::new()),
            };
            let checkpoint = self.refresh_checkpoint(state, database, namespace)?;
            let records = read_from_database(state)?;
            let may_lack_records = match prefix {
                LOG_PREFIX => records.len() != checkpoint.log_entry_count,
                RECALL_PREFIX => false,
                _ => records.is_empty() && checkpoint.file_size_bytes > 0,
            };
            if !may_lack_records {
                return Ok(records);
            }
            self.import_recovery_file(state, namespace, database, Some(database))?;
            read_from_database(state)
        });
        if let Some(records) = database_records {
            return Ok(records);
        }
        let records = &self.load_cached_file(state, namespace).map_err(to_read_error)?.records;
        let matching_records = records.range(prefix.to_owned()..).take_while(|(key, _)| key.starts_with(prefix));
        let live_records = matching_records.filter(|(_, value)| *value != TOMBSTONE);
        Ok(live_records.map(|(key, value)| (key.clone(), value.clone())).collect())
    }

    /// Each namespace that has a record at `key` in sled, with its value. Empty while sled is unavailable.
    pub fn scan_namespaces(&self, key: &str) -> Vec<(String, Vec<u8>)> {
        let values = self.run_with_database(&mut self.state.lock(), |state, database| {
            database.scan_namespaces(key, |namespace| state.key_ring.get_key(namespace))
        });
        values.unwrap_or_default()
    }

    /// The id and the encoded summary of every conversation, including those that only a recovery file has.
    pub fn read_summaries(&self) -> Result<Vec<(String, Vec<u8>)>, StorageError> {
        let mut summaries = self.scan_namespaces(SUMMARY_KEY);
        let listed_ids: HashSet<&str> = summaries.iter().map(|(conversation_id, _)| conversation_id.as_str()).collect();
        let mut unlisted_ids = self.recovery_files.list_namespaces().map_err(to_read_error)?;
        unlisted_ids
            .retain(|namespace| is_conversation_namespace(namespace) && !listed_ids.contains(namespace.as_str()));
        for conversation_id in unlisted_ids {
            let summary = self.read_records(&conversation_id, SUMMARY_KEY)?.remove(SUMMARY_KEY);
            summaries.extend(summary.map(|bytes| (conversation_id, bytes)));
        }
        Ok(summaries)
    }

    /// The namespaces that have a recovery file, or a key with which sled can restore a lost one.
    pub fn list_namespaces(&self) -> io::Result<BTreeSet<String>> {
        self.collect_namespaces(&self.state.lock())
    }

    fn collect_namespaces(&self, state: &StoreState) -> io::Result<BTreeSet<String>> {
        Ok(self.recovery_files.list_namespaces()?.into_iter().chain(state.key_ring.list_namespaces()).collect())
    }

    /// Every record of `namespace`, from its recovery file, which is first repaired if it is corrupt.
    pub fn read_all_records(&self, namespace: &str) -> io::Result<Records> {
        self.read_repaired_records(&mut self.state.lock(), namespace)
    }

    /// Applies `modify_records`, and if that changes any, replaces the recovery file and the encryption key, so that no
    /// old value is readable in the file or in sled. Atomic, and durable when this returns.
    pub fn rewrite_records(
        &self,
        namespace: &str,
        modify_records: impl FnOnce(&mut Records) -> io::Result<()>,
    ) -> io::Result<()> {
        let state = &mut *self.state.lock();
        let old_records = self.read_repaired_records(state, namespace)?;
        let mut records = old_records.clone();
        modify_records(&mut records)?;
        if records == old_records {
            return Ok(());
        }
        state.cached_file = None;
        // Removed first, so that after a crash the key ring takes whichever key the recovery file has.
        state.key_ring.remove_key(namespace)?;
        let key = EncryptionKey::generate_random();
        let file_size_bytes = self.recovery_files.replace_records(namespace, key, &records)?;
        state.key_ring.get_or_insert_key(namespace, key);
        self.mirror_records(state, namespace, &records, Checkpoint::default().with_records(&records, file_size_bytes));
        sync_directory(&self.recovery_files.directory)
    }
}
