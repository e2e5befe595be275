//! [`DocumentStore`]: parsed documents as plain JSON, and the original files of some. Each is stored once under the
//! hash of its bytes.

use std::{
    collections::BTreeSet,
    fs,
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    sync::Arc,
};

use footnote_domain::{ContentHash, Document};
use footnote_history::DocumentStorage;
use footnote_platform::{remove_file, rename_path, sync_file};
use parking_lot::Mutex;

use super::objects::{ObjectStore, default_if_not_found};

const DOCUMENT_FILE: &str = "document.json";
const ORIGINAL_FILE: &str = "original";
/// An original is optional, so it must not take the space that the history needs.
const MIN_FREE_BYTES_AFTER_ORIGINAL: u64 = 100_000_000;

#[derive(Clone)]
pub struct DocumentStore {
    objects: Arc<ObjectStore>,
    /// Keeps two threads from writing one document's temporary file at once.
    write_lock: Arc<Mutex<()>>,
}

impl DocumentStore {
    pub fn new(objects: Arc<ObjectStore>) -> Self {
        Self { objects, write_lock: Arc::default() }
    }

    pub fn get_document_path(&self, id: ContentHash) -> PathBuf {
        self.objects.get_object_directory(id).join(DOCUMENT_FILE)
    }

    fn write_document(&self, owner: &str, id: ContentHash, bytes: &[u8]) -> io::Result<()> {
        self.objects.add_reference(owner, id)?;
        self.write_file(&self.get_document_path(id), bytes)
    }

    fn write_file(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let _guard = self.write_lock.lock();
        if !fs::read(path).is_ok_and(|stored_bytes| stored_bytes == bytes) {
            let temporary_path = path.with_extension("new");
            fs::write(&temporary_path, bytes)
                .and_then(|()| rename_path(&temporary_path, path))
                .inspect_err(|_| _ = remove_file(&temporary_path))?;
        }
        Ok(())
    }
}

impl DocumentStorage for DocumentStore {
    fn save_document(&self, owner: &str, document: &Document) -> io::Result<ContentHash> {
        let bytes = serde_json::to_vec(document)?;
        let id = ContentHash::from_parts(&[&bytes]);
        self.write_document(owner, id, &bytes)?;
        Ok(id)
    }

    fn save_document_bytes(&self, owner: &str, id: ContentHash, bytes: &[u8]) -> io::Result<()> {
        validate_hash(id, bytes)?;
        self.write_document(owner, id, bytes)
    }

    fn load_document_bytes(&self, id: ContentHash) -> io::Result<Vec<u8>> {
        let bytes = fs::read(self.get_document_path(id))?;
        validate_hash(id, &bytes)?;
        Ok(bytes)
    }

    fn save_original(&self, owner: &str, bytes: &[u8]) -> io::Result<ContentHash> {
        let id = ContentHash::from_parts(&[bytes]);
        let directory = self.objects.add_reference(owner, id)?;
        let path = directory.join(ORIGINAL_FILE);
        let required_bytes = bytes.len() as u64 + MIN_FREE_BYTES_AFTER_ORIGINAL;
        if !path.exists() && fs4::available_space(&directory).is_ok_and(|free_bytes| free_bytes < required_bytes) {
            return Err(ErrorKind::StorageFull.into());
        }
        self.write_file(&path, bytes)?;
        Ok(id)
    }

    fn load_original(&self, id: ContentHash) -> io::Result<Vec<u8>> {
        let bytes = fs::read(self.objects.get_object_directory(id).join(ORIGINAL_FILE))?;
        validate_hash(id, &bytes)?;
        Ok(bytes)
    }

    fn add_reference(&self, owner: &str, id: ContentHash) -> io::Result<()> {
        self.objects.add_reference(owner, id).map(drop)
    }

    fn list_references(&self, owner: &str) -> io::Result<BTreeSet<ContentHash>> {
        self.objects.list_references(owner)
    }

    fn remove_reference(&self, owner: &str, id: ContentHash) -> io::Result<()> {
        self.objects.remove_reference(owner, id)
    }

    fn release_owner(&self, owner: &str) -> io::Result<()> {
        self.objects.release_owner(owner)
    }

    fn sync_objects(&self, owner: &str, ids: &BTreeSet<ContentHash>) -> io::Result<()> {
        for id in ids {
            // An attachment or an original has no document, and a deletion may have removed one.
            default_if_not_found(sync_file(self.get_document_path(*id)))?;
        }
        self.objects.sync_references(owner, ids.iter().copied())
    }
}

fn validate_hash(id: ContentHash, bytes: &[u8]) -> io::Result<()> {
    if ContentHash::from_parts(&[bytes]) != id {
        return Err(io::Error::new(ErrorKind::InvalidData, format!("object {id} does not match its hash")));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use footnote_domain::PartKind;

    use super::*;

    #[test]
    fn shares_equal_documents_and_repairs_a_corrupt_one_on_save() {
        let directory = tempfile::tempdir().unwrap();
        let objects = Arc::new(ObjectStore::new(directory.path().into()));
        let store = DocumentStore::new(objects.clone());
        let mut document = Document::default();
        document.push_part(PartKind::Paragraph, "The orchard picked 1,840 tonnes.");
        let id = store.save_document("first", &document).unwrap();

        let path = store.get_document_path(id);
        fs::write(&path, fs::read_to_string(&path).unwrap().replace("1,840", "1,841")).unwrap();
        assert_eq!(store.load_document(id).unwrap_err().kind(), ErrorKind::InvalidData);
        assert_eq!(store.save_document("second", &document).unwrap(), id);

        objects.release_owner("first").unwrap();
        assert_eq!(store.load_document(id).unwrap(), document);
        objects.release_owner("second").unwrap();
        assert_eq!(store.load_document(id).unwrap_err().kind(), ErrorKind::NotFound);
    }
}
