//! [`KeyRing`]: a second copy of each namespace's encryption key, whose first copy is in its recovery file.
//!
//! With it, sled can restore a recovery file that is lost or has a corrupt key line, and listing the history opens no
//! recovery file. Each key is an empty file named `NAMESPACE.KEY`, so one directory listing loads all of them, and
//! adding or removing one is atomic and needs no data block.

use std::{
    collections::HashMap,
    fs::{self, File},
    io,
    path::PathBuf,
};

use footnote_platform::remove_file;

use crate::{
    encryption::EncryptionKey,
    files::{ignore_not_found, list_file_names, sync_directory},
};

pub struct KeyRing {
    directory: PathBuf,
    keys_by_namespace: HashMap<String, EncryptionKey>,
}

impl KeyRing {
    pub fn from_directory(directory: PathBuf) -> io::Result<Self> {
        let file_names = list_file_names(&directory)?;
        let mut key_ring = Self { directory, keys_by_namespace: HashMap::with_capacity(file_names.len()) };
        for (namespace, key_text) in file_names.iter().filter_map(|file_name| file_name.split_once('.')) {
            let Some(key) = EncryptionKey::from_hex(key_text) else { continue };
            // Copying one data directory over another leaves two keys, and a deletion would remove only one.
            key_ring.remove_key(namespace)?;
            key_ring.keys_by_namespace.insert(namespace.into(), key);
        }
        Ok(key_ring)
    }

    fn get_key_path(&self, namespace: &str, key: EncryptionKey) -> PathBuf {
        self.directory.join(format!("{namespace}.{}", key.to_hex()))
    }

    pub fn get_key(&self, namespace: &str) -> Option<EncryptionKey> {
        self.keys_by_namespace.get(namespace).copied()
    }

    pub fn list_namespaces(&self) -> impl Iterator<Item = String> {
        self.keys_by_namespace.keys().cloned()
    }

    /// Returns the key of `namespace`, after adding `default_key` if it has none.
    pub fn get_or_insert_key(&mut self, namespace: &str, default_key: EncryptionKey) -> EncryptionKey {
        if let Some(key) = self.get_key(namespace) {
            return key;
        }
        // After an error, the next process adds the key again from the recovery file.
        fs::create_dir_all(&self.directory).and_then(|()| File::create(self.get_key_path(namespace, default_key))).ok();
        self.keys_by_namespace.insert(namespace.into(), default_key);
        default_key
    }

    /// The removal is durable when this returns.
    pub fn remove_key(&mut self, namespace: &str) -> io::Result<()> {
        let Some(key) = self.get_key(namespace) else { return Ok(()) };
        ignore_not_found(remove_file(self.get_key_path(namespace, key)))?;
        self.keys_by_namespace.remove(namespace);
        sync_directory(&self.directory)
    }
}
