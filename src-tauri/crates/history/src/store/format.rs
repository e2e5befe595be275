//! The format version of the directory, and the store's part of the migration from format 1.
//!
//! An empty file, `migrating`, exists from before the version is raised until the migration is complete. Meanwhile any
//! sled directory is of format 1, with unencrypted values.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::Path,
};

use footnote_domain::StorageError;
use footnote_platform::remove_file;

use super::{
    DatabaseState, FORMAT_VERSION, MARKER_FILE, Marker, Store, parse_format_version, repair::restore_lost_records,
    to_write_error,
};
use crate::{
    encryption::{EncryptionKey, Unencrypted},
    files::{has_free_space, remove_replaceable_file, sync_directory},
    keys::SUMMARY_KEY,
    recovery::is_valid_namespace,
};

const FORMAT_FILE: &str = "format";
const MIGRATION_FLAG_FILE: &str = "migrating";

impl Store {
    /// `None` if the file is missing or corrupt. Rejects a newer version.
    pub(super) fn read_format_version(directory: &Path) -> Result<Option<u32>, StorageError> {
        parse_format_version(&fs::read_to_string(directory.join(FORMAT_FILE)).unwrap_or_default())
    }

    /// Raises the version to [`FORMAT_VERSION`], so that an older program refuses `directory`, and returns whether a
    /// migration is pending. A directory without a version is migrated too, since its files may be of either format.
    pub(super) fn upgrade_format_version(directory: &Path) -> Result<bool, StorageError> {
        let flag_path = directory.join(MIGRATION_FLAG_FILE);
        if Self::read_format_version(directory)? == Some(FORMAT_VERSION) {
            return Ok(flag_path.exists());
        }
        let write_version = || {
            File::create(flag_path)?;
            sync_directory(directory)?;
            // Overwritten in place, which needs no free space.
            let mut file =
                File::options().write(true).create(true).truncate(false).open(directory.join(FORMAT_FILE))?;
            let version_line = format!("{FORMAT_VERSION}\n");
            file.write_all(version_line.as_bytes())?;
            file.set_len(version_line.len() as u64)?;
            file.sync_data()
        };
        write_version().map_err(to_write_error)?;
        Ok(true)
    }

    pub fn is_migration_pending(&self) -> bool {
        matches!(self.state.lock().database, DatabaseState::AwaitingMigration)
    }

    /// Repairs the recovery files from the format 1 database, and then removes it. Fails if space is short.
    pub fn retire_format_1_database(&self) -> io::Result<()> {
        if !has_free_space(&self.directory, 0) {
            return Err(ErrorKind::StorageFull.into());
        }
        let state = &mut *self.state.lock();
        let marker = state.marker;
        let has_database = self.get_database_directory(marker.generation).exists();
        let database = has_database.then(|| self.open_intact_database(marker)).flatten();
        let mut namespaces = self.collect_namespaces(state)?;
        // Outside a purge, a conversation that only sled has is one whose recovery file was lost.
        if let Some(database) = database.as_ref().filter(|_| !marker.has_unfinished_purge) {
            let summaries = database.scan_namespaces(SUMMARY_KEY, |_| Some(Unencrypted)).unwrap_or_default();
            namespaces.extend(summaries.into_iter().map(|(id, _)| id).filter(|id| is_valid_namespace(id)));
        }
        for namespace in &namespaces {
            let mut file = self.recovery_files.read_file(namespace)?;
            if restore_lost_records(state, namespace, &mut file, database.as_ref(), &Unencrypted) {
                let default_key = file.encryption_key.unwrap_or_else(EncryptionKey::generate_random);
                let key = state.key_ring.get_or_insert_key(namespace, default_key);
                self.recovery_files.replace_records(namespace, key, &file.records)?;
            }
        }
        drop(database);
        state.cached_file = None;
        sync_directory(&self.recovery_files.directory)?;
        self.remove_obsolete_databases(state)
    }

    /// Removes what a format 1 deletion may have left behind, and enables sled.
    pub fn complete_migration(&self) -> io::Result<()> {
        let state = &mut *self.state.lock();
        self.recovery_files.remove_temporary_files(|_| true)?;
        remove_replaceable_file(&self.get_search_index_path())?;
        remove_replaceable_file(&self.directory.join(MARKER_FILE))?;
        self.reset_open_attempts();
        self.mark_database_stale(state);
        sync_directory(&self.directory)?;
        remove_file(self.directory.join(MIGRATION_FLAG_FILE))?;
        state.marker = Marker::default();
        state.database = DatabaseState::Closed;
        Ok(())
    }
}
