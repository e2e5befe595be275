//! Remembers which API keys their services have rejected, so that the settings do not show them as working.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use footnote_domain::KeySource;
use footnote_web::KeyStatus;
use parking_lot::Mutex;

use crate::files::write_file;

const FILE_NAME: &str = "rejected-keys.json";

/// Keys are identified by their keychain entry name, which contains no secret.
pub struct KeyStatusStore {
    path: PathBuf,
    rejected_saved_keys: Mutex<BTreeSet<String>>,
    /// The keys from the environment or in memory, which may differ at the next start.
    rejected_transient_keys: Mutex<BTreeSet<String>>,
}

impl KeyStatusStore {
    /// An unreadable file counts as empty, because the next request with each key restores its status.
    pub fn from_directory(data_directory: &Path) -> Self {
        let path = data_directory.join(FILE_NAME);
        let entry_names = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self {
            path,
            rejected_saved_keys: Mutex::new(entry_names.unwrap_or_default()),
            rejected_transient_keys: Mutex::default(),
        }
    }

    fn get_rejected_keys(&self, source: KeySource) -> &Mutex<BTreeSet<String>> {
        if source == KeySource::Keychain { &self.rejected_saved_keys } else { &self.rejected_transient_keys }
    }

    pub fn is_rejected(&self, entry_name: &str, source: KeySource) -> bool {
        source != KeySource::None && self.get_rejected_keys(source).lock().contains(entry_name)
    }

    pub fn set_status(&self, entry_name: &str, source: KeySource, status: KeyStatus) {
        let mut entry_names = self.get_rejected_keys(source).lock();
        let has_changed = match status {
            KeyStatus::Accepted => entry_names.remove(entry_name),
            KeyStatus::Rejected => entry_names.insert(entry_name.into()),
        };
        if has_changed && source == KeySource::Keychain {
            write_file(&self.path, &serde_json::to_vec(&*entry_names).expect("strings serialize to JSON")).ok();
        }
    }

    /// Call it when the user replaces the key.
    pub fn clear_status(&self, entry_name: &str) {
        for source in [KeySource::Keychain, KeySource::Memory] {
            self.set_status(entry_name, source, KeyStatus::Accepted);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn persists_only_the_rejection_of_a_saved_key() {
        let directory = tempfile::tempdir().unwrap();
        let open_store = || KeyStatusStore::from_directory(directory.path());
        let store = open_store();
        store.set_status("saved", KeySource::Keychain, KeyStatus::Rejected);
        store.set_status("variable", KeySource::Environment, KeyStatus::Rejected);
        assert!(store.is_rejected("variable", KeySource::Environment));
        assert!(!store.is_rejected("saved", KeySource::Environment));
        assert!(open_store().is_rejected("saved", KeySource::Keychain));
        assert!(!open_store().is_rejected("variable", KeySource::Environment));
        store.clear_status("saved");
        assert!(!open_store().is_rejected("saved", KeySource::Keychain));
    }
}
