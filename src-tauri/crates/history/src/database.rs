//! A wrapper around one sled database that returns every failure, including a panic, as an error.
//!
//! The record `PREFIX/SUFFIX` of a namespace is stored under `PREFIX/NAMESPACE/SUFFIX`, so that one prefix can be
//! scanned across all namespaces. Values are encrypted with the namespace's key, and one that fails to decrypt is
//! treated as absent.

use std::{
    io, mem,
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::{
    codec::{Records, TOMBSTONE, decode_value, encode_value},
    encryption::{EncryptionKey, ValueDecoder},
    files::has_free_space,
    keys::{KEY_PREFIXES, LOG_PREFIX},
};

/// sled's default is 1 GB, and it uses all of that while writing.
const CACHE_CAPACITY_BYTES: u64 = 4 << 20;
const CHECKPOINT_KEY: &str = "seal/";
const COMMIT_COUNT_KEY: &str = "commits";

pub struct Database {
    /// `None` only while this is dropped.
    sled: Option<sled::Db>,
    directory: PathBuf,
}

/// The state of a namespace's recovery file when the database last held all of its records.
#[derive(Default, Clone, Copy, Serialize, Deserialize)]
pub struct Checkpoint {
    #[serde(rename = "bytes")]
    pub file_size_bytes: u64,
    #[serde(rename = "entries")]
    pub log_entry_count: usize,
    /// Greater than `log_entry_count` if an entry was lost.
    #[serde(rename = "next_entry")]
    pub next_log_index: usize,
}

impl Checkpoint {
    /// The checkpoint after `added_records` have brought the recovery file to `file_size_bytes`.
    pub fn with_records(mut self, added_records: &Records, file_size_bytes: u64) -> Self {
        for log_index in added_records.keys().filter_map(|key| key.strip_prefix(LOG_PREFIX)?.parse::<usize>().ok()) {
            self.log_entry_count += 1;
            self.next_log_index = self.next_log_index.max(log_index + 1);
        }
        Self { file_size_bytes, ..self }
    }
}

/// Runs `operation` on the database in `directory`. sled panics on many kinds of corruption.
fn catch_sled_panic<T>(directory: &Path, operation: impl FnOnce() -> sled::Result<T>) -> io::Result<T> {
    match catch_unwind(AssertUnwindSafe(operation)) {
        Ok(result) => result.map_err(io::Error::other),
        Err(_) => Err(io::Error::other(format!("sled panicked while accessing {}", directory.display()))),
    }
}

fn format_sled_key(namespace: &str, key: &str) -> String {
    let (prefix, suffix) = key.split_once('/').unwrap_or((key, ""));
    format!("{prefix}/{namespace}/{suffix}")
}

impl Drop for Database {
    /// Closing sled flushes it, which can deadlock on a full disk, so the handle is then leaked instead.
    fn drop(&mut self) {
        if !has_free_space(&self.directory, 0) {
            mem::forget(self.sled.take());
        }
    }
}

impl Database {
    pub fn open(directory: &Path) -> io::Result<Self> {
        let config = sled::Config::new().path(directory).cache_capacity(CACHE_CAPACITY_BYTES).flush_every_ms(None);
        Ok(Self { sled: Some(catch_sled_panic(directory, move || config.open())?), directory: directory.into() })
    }

    fn call_sled<T>(&self, operation: impl FnOnce(&sled::Db) -> sled::Result<T>) -> io::Result<T> {
        catch_sled_panic(&self.directory, || operation(self.sled.as_ref().expect("the database is open")))
    }

    /// Applies `records` and stores `checkpoint` in one atomic batch. Fails with `StorageFull`, without calling sled,
    /// if the batch would leave too little free space.
    pub fn write_records(
        &self,
        namespace: &str,
        encryption_key: &EncryptionKey,
        records: &Records,
        checkpoint: Checkpoint,
    ) -> io::Result<()> {
        // sled writes a value to its log, and again when it consolidates or splits the page.
        let required_bytes = 2 * records.values().map(Vec::len).sum::<usize>();
        if !has_free_space(&self.directory, required_bytes as u64) {
            return Err(io::ErrorKind::StorageFull.into());
        }
        let checkpoint_record = (&CHECKPOINT_KEY.to_owned(), &encode_value(&checkpoint));
        let mut batch = sled::Batch::default();
        for (key, value) in records.iter().chain([checkpoint_record]) {
            let sled_key = format_sled_key(namespace, key);
            if value == TOMBSTONE {
                batch.remove(&*sled_key);
            } else {
                batch.insert(&*sled_key, encryption_key.encrypt_value(sled_key.as_bytes(), value));
            }
        }
        self.call_sled(|sled| sled.apply_batch(batch))
    }

    /// Removes the records and the checkpoint of `namespace`. Their ciphertext can remain in sled's files.
    pub fn remove_namespace(&self, namespace: &str) -> io::Result<()> {
        self.call_sled(|sled| {
            let mut batch = sled::Batch::default();
            for prefix in KEY_PREFIXES.into_iter().chain([CHECKPOINT_KEY]) {
                for sled_key in sled.scan_prefix(format_sled_key(namespace, prefix)).keys() {
                    batch.remove(sled_key?);
                }
            }
            sled.apply_batch(batch)
        })
    }

    pub fn get_checkpoint(&self, namespace: &str, decoder: &impl ValueDecoder) -> io::Result<Checkpoint> {
        let sled_key = format_sled_key(namespace, CHECKPOINT_KEY);
        let stored_value = self.call_sled(|sled| sled.get(&sled_key))?;
        let bytes = stored_value.and_then(|value| decoder.decode_stored_value(sled_key.as_bytes(), &value));
        Ok(bytes.and_then(|bytes| decode_value(&bytes).ok()).unwrap_or_default())
    }

    fn scan_prefix(&self, sled_prefix: &str) -> io::Result<Vec<(sled::IVec, sled::IVec)>> {
        self.call_sled(|sled| sled.scan_prefix(sled_prefix).collect())
    }

    /// The records of `namespace` whose keys start with `prefix`, which starts with one of [`KEY_PREFIXES`].
    pub fn read_records(&self, namespace: &str, decoder: &impl ValueDecoder, prefix: &str) -> io::Result<Records> {
        let namespace_segment = format!("/{namespace}/");
        let pairs = self.scan_prefix(&format_sled_key(namespace, prefix))?;
        let records = pairs.iter().filter_map(|(sled_key, stored_value)| {
            let key = String::from_utf8_lossy(sled_key).replacen(&namespace_segment, "/", 1);
            Some((key, decoder.decode_stored_value(sled_key, stored_value)?))
        });
        Ok(records.collect())
    }

    pub fn read_all_records(&self, namespace: &str, decoder: &impl ValueDecoder) -> io::Result<Records> {
        let mut records = Records::new();
        for prefix in KEY_PREFIXES {
            records.extend(self.read_records(namespace, decoder, prefix)?);
        }
        Ok(records)
    }

    /// Each namespace that has a decoder and a record at `key`, with that record's value.
    pub fn scan_namespaces<D: ValueDecoder>(
        &self,
        key: &str,
        get_decoder: impl Fn(&str) -> Option<D>,
    ) -> io::Result<Vec<(String, Vec<u8>)>> {
        let pairs = self.scan_prefix(key)?;
        let values = pairs.iter().filter_map(|(sled_key, stored_value)| {
            let namespace = str::from_utf8(sled_key).ok()?.split('/').nth(1)?;
            Some((namespace.into(), get_decoder(namespace)?.decode_stored_value(sled_key, stored_value)?))
        });
        Ok(values.collect())
    }

    pub fn get_commit_count(&self) -> io::Result<u64> {
        let bytes = self.call_sled(|sled| sled.get(COMMIT_COUNT_KEY))?;
        Ok(bytes.and_then(|bytes| decode_value(&bytes).ok()).unwrap_or_default())
    }

    /// Stores `commit_count` and flushes. It blocks, because sled's `flush_async` hangs under concurrent callers.
    pub fn commit_writes(&self, commit_count: u64) -> io::Result<()> {
        self.call_sled(|sled| {
            sled.insert(COMMIT_COUNT_KEY, encode_value(&commit_count))?;
            sled.flush().map(drop)
        })
    }
}
