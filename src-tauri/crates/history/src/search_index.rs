//! The search index file: a cache derived from the conversations, which may be deleted at any time.

use std::fs;

use crate::{files::replace_file, history::History};

impl History {
    /// `None` if the file is missing or its trailing CRC-32 does not match.
    pub fn load_search_index(&self) -> Option<Vec<u8>> {
        let mut bytes = fs::read(self.store.get_search_index_path()).ok()?;
        let checksum = bytes.split_off(bytes.len().checked_sub(size_of::<u32>())?);
        (checksum == crc32fast::hash(&bytes).to_le_bytes()).then_some(bytes)
    }

    /// A write error is ignored: the index is then rebuilt at the next start.
    pub fn save_search_index(&self, mut bytes: Vec<u8>) {
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        replace_file(&self.store.get_search_index_path(), &bytes).ok();
    }
}
