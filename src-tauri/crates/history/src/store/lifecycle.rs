//! The life cycle of the sled database: opening it, suspending it while space is short, and rebuilding it.

use std::{
    fs::{self, File},
    io::{self, ErrorKind},
    mem,
    path::PathBuf,
    sync::Arc,
};

use footnote_domain::StorageNotice;
use footnote_platform::{remove_directory, remove_file};

use super::{DatabaseState, MARKER_FILE, Marker, STALE_FLAG_FILE, Store, StoreState};
use crate::{
    codec::encode_value,
    database::Database,
    files::{has_free_space, ignore_not_found, list_file_names, replace_file},
};

const OPEN_ATTEMPTS_FILE: &str = "opening";
const DATABASE_DIRECTORY_PREFIX: &str = "sled-";
/// After this many consecutive attempts to open sled have ended the process, the database is rebuilt instead.
const MAX_OPEN_ATTEMPTS: u64 = 2;

impl Store {
    pub(super) fn get_database_directory(&self, generation: u32) -> PathBuf {
        self.directory.join(format!("{DATABASE_DIRECTORY_PREFIX}{generation}"))
    }

    /// Runs `operation`. If it fails, rebuilds the database and retries once. `None` if sled is unavailable.
    pub(super) fn run_with_database<T>(
        &self,
        state: &mut StoreState,
        operation: impl Fn(&mut StoreState, &Database) -> io::Result<T>,
    ) -> Option<T> {
        let database = self.acquire_database(state)?;
        match operation(state, &database) {
            Ok(value) => return Some(value),
            Err(error) if error.kind() == ErrorKind::StorageFull => return None,
            Err(_) => {}
        }
        let rebuilt_database = self.rebuild_database(state, Some(&database))?;
        operation(state, &rebuilt_database).ok()
    }

    /// Opens the database if it is closed, and imports the writes that bypassed it. `None` if it is unavailable.
    pub(super) fn acquire_database(&self, state: &mut StoreState) -> Option<Arc<Database>> {
        if !has_free_space(&self.directory, 0) {
            return None;
        }
        let database = match &state.database {
            DatabaseState::AwaitingMigration | DatabaseState::Failed => return None,
            DatabaseState::Open(database) => database.clone(),
            DatabaseState::Closed => match self.open_intact_database(state.marker).map(Arc::new) {
                Some(database) => {
                    state.database = DatabaseState::Open(database.clone());
                    database
                }
                None => self.rebuild_database(state, None)?,
            },
        };
        if !state.is_database_stale {
            return Some(database);
        }
        let database = match self.refresh_all_checkpoints(state, &database) {
            Ok(()) => database,
            Err(error) if error.kind() == ErrorKind::StorageFull => {
                disable_database(state);
                return None;
            }
            Err(_) => self.rebuild_database(state, Some(&database))?,
        };
        if !self.commit_database(state, &database) {
            return None;
        }
        state.is_database_stale = false;
        state.cached_file = None;
        remove_file(self.directory.join(STALE_FLAG_FILE)).ok();
        Some(database)
    }

    /// Listing reads summaries from sled without checking each checkpoint, so a write that bypasses sled is flagged.
    pub(super) fn mark_database_stale(&self, state: &mut StoreState) {
        if !mem::replace(&mut state.is_database_stale, true) {
            File::create(self.directory.join(STALE_FLAG_FILE)).ok();
        }
    }

    fn refresh_all_checkpoints(&self, state: &mut StoreState, database: &Database) -> io::Result<()> {
        let namespaces = self.collect_namespaces(state)?;
        namespaces.iter().try_for_each(|namespace| self.refresh_checkpoint(state, database, namespace).map(drop))
    }

    /// Returns whether the commit succeeded. If not, sled is not used again in this process.
    pub(super) fn commit_database(&self, state: &mut StoreState, database: &Database) -> bool {
        if database.commit_writes(state.marker.commit_count + 1).is_err() {
            disable_database(state);
            self.mark_database_stale(state);
            return false;
        }
        state.marker.commit_count += 1;
        self.save_marker(state.marker).ok();
        true
    }

    fn save_marker(&self, marker: Marker) -> io::Result<()> {
        replace_file(&self.directory.join(MARKER_FILE), &encode_value(&marker))
    }

    /// `None` if the current database fails to open or has fewer commits than `marker`.
    ///
    /// sled can abort the process while it opens a corrupt file, so the attempts are counted in the size of a file.
    pub(super) fn open_intact_database(&self, marker: Marker) -> Option<Database> {
        let attempts_path = self.directory.join(OPEN_ATTEMPTS_FILE);
        let attempt_count = fs::metadata(&attempts_path).map_or(0, |metadata| metadata.len());
        if attempt_count >= MAX_OPEN_ATTEMPTS {
            return None;
        }
        File::create(&attempts_path).and_then(|file| file.set_len(attempt_count + 1)).ok();
        let database = Database::open(&self.get_database_directory(marker.generation)).ok();
        let database =
            database.filter(|database| database.get_commit_count().is_ok_and(|count| count >= marker.commit_count));
        self.reset_open_attempts();
        database
    }

    pub(super) fn reset_open_attempts(&self) {
        remove_file(self.directory.join(OPEN_ATTEMPTS_FILE)).ok();
    }

    /// Replaces a corrupt database, whose directory is kept until the next deletion. `fallback` supplies the records
    /// that a corrupt recovery file lacks. After a failure, sled is not used again in this process.
    fn rebuild_database(&self, state: &mut StoreState, fallback: Option<&Database>) -> Option<Arc<Database>> {
        let marker = Marker { generation: state.marker.generation + 1, ..state.marker };
        let Ok(database) = self.build_database(state, marker, fallback) else {
            disable_database(state);
            remove_directory(self.get_database_directory(marker.generation)).ok();
            return None;
        };
        self.reset_open_attempts();
        let database = Arc::new(database);
        state.database = DatabaseState::Open(database.clone());
        state.marker = marker;
        state.pending_notices.insert(StorageNotice::DatabaseRebuilt);
        Some(database)
    }

    fn build_database(
        &self,
        state: &mut StoreState,
        marker: Marker,
        fallback: Option<&Database>,
    ) -> io::Result<Database> {
        if !has_free_space(&self.directory, 0) {
            return Err(ErrorKind::StorageFull.into());
        }
        let database_directory = self.get_database_directory(marker.generation);
        ignore_not_found(remove_directory(&database_directory))?;
        let database = Database::open(&database_directory)?;
        for namespace in self.collect_namespaces(state)? {
            self.import_recovery_file(state, &namespace, &database, fallback)?;
        }
        database.commit_writes(marker.commit_count)?;
        self.save_marker(marker)?;
        Ok(database)
    }

    /// Removes the databases that a rebuild set aside, and any of format 1.
    pub(super) fn remove_obsolete_databases(&self, state: &StoreState) -> io::Result<()> {
        let is_migrated = !matches!(state.database, DatabaseState::AwaitingMigration);
        let current_directory = is_migrated.then(|| self.get_database_directory(state.marker.generation));
        for file_name in list_file_names(&self.directory)? {
            let path = self.directory.join(&file_name);
            if file_name.starts_with(DATABASE_DIRECTORY_PREFIX) && current_directory.as_ref() != Some(&path) {
                ignore_not_found(remove_directory(path))?;
            }
        }
        Ok(())
    }
}

/// Leaks the handle, because closing sled flushes it, which can deadlock after a failed write.
fn disable_database(state: &mut StoreState) {
    mem::forget(mem::replace(&mut state.database, DatabaseState::Failed));
}
