//! Backups: one zip file with the format version, the settings, the recovery files and the documents and originals
//! that they refer to. It has no encryption keys and no attachment objects, which hold consent.

use std::{
    collections::BTreeSet,
    io::{self, Seek, Write},
};

use footnote_domain::ContentHash;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::{
    history::History, originals::list_original_ids, recovery::encode_lines, snapshots::list_document_ids,
    store::FORMAT_VERSION,
};

pub const FORMAT_ENTRY: &str = "footnote-format";
pub const SETTINGS_ENTRY: &str = "settings.json";
pub const RECOVERY_ENTRY_PREFIX: &str = "recovery/";
pub const RECOVERY_ENTRY_SUFFIX: &str = ".txt";

pub fn format_document_entry(id: ContentHash) -> String {
    format!("documents/{id}.json")
}

pub fn format_original_entry(id: ContentHash) -> String {
    format!("originals/{id}")
}

impl History {
    pub fn write_backup(&self, output: impl Write + Seek, settings_json: &[u8]) -> io::Result<()> {
        let _maintenance_guard = self.maintenance_lock.lock();
        let mut archive = ZipWriter::new(output);
        // Uncompressed, so that the text is recoverable without any tool.
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        let mut write_entry = |name: &str, bytes: &[u8]| {
            archive.start_file(name, options)?;
            archive.write_all(bytes)
        };
        write_entry(FORMAT_ENTRY, format!("{FORMAT_VERSION}\n").as_bytes())?;
        write_entry(SETTINGS_ENTRY, settings_json)?;
        let mut document_ids = BTreeSet::new();
        let mut original_ids = BTreeSet::new();
        for namespace in self.store.list_namespaces()? {
            let records = self.store.read_all_records(&namespace)?;
            document_ids.extend(list_document_ids(&records));
            original_ids.extend(list_original_ids(&records));
            let entry_name = format!("{RECOVERY_ENTRY_PREFIX}{namespace}{RECOVERY_ENTRY_SUFFIX}");
            write_entry(&entry_name, &encode_lines(None, &records))?;
        }
        let storage = &self.snapshots.documents;
        let documents = document_ids.into_iter().map(|id| (format_document_entry(id), storage.load_document_bytes(id)));
        let originals = original_ids.into_iter().map(|id| (format_original_entry(id), storage.load_original(id)));
        for (entry_name, bytes) in documents.chain(originals) {
            match bytes {
                // A lost object does not prevent a backup of everything else.
                Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::InvalidData) => {}
                bytes => write_entry(&entry_name, &bytes?)?,
            }
        }
        archive.finish()?;
        Ok(())
    }
}
