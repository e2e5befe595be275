//! Where a library keeps its manifest, documents and index: in the object store, or in memory.

use std::{
    collections::{HashMap, HashSet},
    fs,
    io::{self, ErrorKind, Write},
    path::PathBuf,
    sync::Arc,
};

use footnote_domain::{ContentHash, Document, RecognizedPage, RecognizedPages};
use footnote_history::DocumentStorage;
use footnote_platform::{Platform, remove_directory, remove_file, rename_path, sync_file};
use parking_lot::Mutex;
use tantivy::directory::{Directory, RamDirectory};

use super::{index_directory::open_index_directory, limits::LibraryLimits, manifest::Manifest};
use crate::store::{DocumentStore, ObjectStore, default_if_not_found};

const MANIFEST_FILE: &str = "library.json";
const TEMPORARY_MANIFEST_FILE: &str = "library.new";
const INDEX_DIRECTORY: &str = "index";
/// In the object of a content key. It holds the id of the document that the content parses to.
const PARSE_RECORD_FILE: &str = "document-id";
/// In the object of a content key, until OCR has read every page. Each line is a page number and its result, as JSON.
const RECOGNIZED_PAGES_FILE: &str = "recognized-pages.jsonl";

pub trait LibraryStorage: Send + Sync {
    fn get_limits(&self) -> LibraryLimits;
    /// Whether anything references the attachment. Nothing may be written otherwise, since nothing would remove it.
    fn is_referenced(&self) -> bool;
    /// `None` if it is unknown.
    fn get_free_bytes(&self) -> Option<u64>;
    /// A missing or damaged manifest is empty.
    fn load_manifest(&self) -> io::Result<Manifest>;
    fn save_manifest(&self, manifest: &Manifest) -> io::Result<()>;
    fn save_document(&self, document: Document) -> io::Result<ContentHash>;
    fn load_document(&self, id: ContentHash) -> io::Result<Arc<Document>>;
    /// Keeps a document that another library may have stored.
    fn reference_document(&self, id: ContentHash) -> io::Result<()>;
    /// The id of the document that any library got from the content with `content_key`.
    fn find_parse_record(&self, content_key: ContentHash) -> Option<ContentHash>;
    fn save_parse_record(&self, content_key: ContentHash, document_id: ContentHash) -> io::Result<()>;
    /// The pages that any library has recognized, of content that has no parse record yet.
    fn load_recognized_pages(&self, content_key: ContentHash) -> RecognizedPages;
    fn save_recognized_page(&self, content_key: ContentHash, page_number: u32, page: &RecognizedPage)
    -> io::Result<()>;
    /// Releases the documents, recognized pages and parse records that are not among `ids`.
    fn retain_objects(&self, ids: &HashSet<ContentHash>) -> io::Result<()>;
    fn open_index_directory(&self) -> tantivy::Result<Box<dyn Directory>>;
    fn remove_index(&self) -> io::Result<()>;
    /// Removes everything. Needs no free disk space.
    fn remove_library(&self) -> io::Result<()>;
}

/// Documents are not synced one by one. One that a power failure loses fails its hash check and is parsed again.
pub struct DiskStorage {
    objects: Arc<ObjectStore>,
    documents: DocumentStore,
    /// The attachment's id, as the owner of the documents.
    owner: String,
    directory: PathBuf,
}

impl DiskStorage {
    pub fn new(objects: Arc<ObjectStore>, documents: DocumentStore, attachment_id: ContentHash) -> Self {
        let directory = objects.get_object_directory(attachment_id);
        Self { objects, documents, owner: attachment_id.to_string(), directory }
    }
}

impl LibraryStorage for DiskStorage {
    fn get_limits(&self) -> LibraryLimits {
        LibraryLimits::ON_DISK
    }

    fn is_referenced(&self) -> bool {
        self.directory.exists()
    }

    fn get_free_bytes(&self) -> Option<u64> {
        fs4::available_space(&self.directory).ok()
    }

    fn load_manifest(&self) -> io::Result<Manifest> {
        let bytes = default_if_not_found(fs::read(self.directory.join(MANIFEST_FILE)))?;
        Ok(serde_json::from_slice(&bytes).unwrap_or_default())
    }

    fn save_manifest(&self, manifest: &Manifest) -> io::Result<()> {
        let temporary_path = self.directory.join(TEMPORARY_MANIFEST_FILE);
        fs::write(&temporary_path, serde_json::to_vec(manifest)?)
            .and_then(|()| sync_file(&temporary_path))
            .and_then(|()| rename_path(&temporary_path, self.directory.join(MANIFEST_FILE)))
            .inspect_err(|_| _ = remove_file(&temporary_path))
    }

    fn save_document(&self, document: Document) -> io::Result<ContentHash> {
        self.documents.save_document(&self.owner, &document)
    }

    fn load_document(&self, id: ContentHash) -> io::Result<Arc<Document>> {
        self.documents.load_document(id).map(Arc::new)
    }

    fn reference_document(&self, id: ContentHash) -> io::Result<()> {
        self.documents.add_reference(&self.owner, id)
    }

    fn find_parse_record(&self, content_key: ContentHash) -> Option<ContentHash> {
        fs::read_to_string(self.objects.get_object_directory(content_key).join(PARSE_RECORD_FILE)).ok()?.parse().ok()
    }

    fn save_parse_record(&self, content_key: ContentHash, document_id: ContentHash) -> io::Result<()> {
        let object_directory = self.objects.add_reference(&self.owner, content_key)?;
        fs::write(object_directory.join(PARSE_RECORD_FILE), document_id.to_string())?;
        // The document contains them.
        default_if_not_found(remove_file(object_directory.join(RECOGNIZED_PAGES_FILE)))
    }

    fn load_recognized_pages(&self, content_key: ContentHash) -> RecognizedPages {
        let bytes =
            fs::read(self.objects.get_object_directory(content_key).join(RECOGNIZED_PAGES_FILE)).unwrap_or_default();
        bytes
            .split(|byte| *byte == b'\n')
            .filter_map(|line| serde_json::from_slice::<(u32, RecognizedPage)>(line).ok())
            .collect()
    }

    fn save_recognized_page(
        &self,
        content_key: ContentHash,
        page_number: u32,
        page: &RecognizedPage,
    ) -> io::Result<()> {
        let path = self.objects.add_reference(&self.owner, content_key)?.join(RECOGNIZED_PAGES_FILE);
        // The line break comes first, so that an earlier torn write cannot corrupt this line.
        let line = format!("\n{}", serde_json::to_string(&(page_number, page))?);
        fs::File::options().append(true).create(true).open(path)?.write_all(line.as_bytes())
    }

    fn retain_objects(&self, ids: &HashSet<ContentHash>) -> io::Result<()> {
        self.objects.retain_references(&self.owner, |id| ids.contains(&id))?;
        // Delete finds the documents through the owner's list, so that one file must survive a power failure.
        self.objects.sync_references(&self.owner, [])
    }

    fn open_index_directory(&self) -> tantivy::Result<Box<dyn Directory>> {
        let path = self.directory.join(INDEX_DIRECTORY);
        if !path.exists() {
            fs::create_dir(&path)?;
        }
        open_index_directory(Platform::CURRENT, path)
    }

    fn remove_index(&self) -> io::Result<()> {
        default_if_not_found(remove_directory(self.directory.join(INDEX_DIRECTORY)))
    }

    fn remove_library(&self) -> io::Result<()> {
        for file_name in [MANIFEST_FILE, TEMPORARY_MANIFEST_FILE] {
            default_if_not_found(remove_file(self.directory.join(file_name)))?;
        }
        self.objects.release_owner(&self.owner)?;
        self.remove_index()
    }
}

/// For a private conversation.
pub struct MemoryStorage {
    limits: LibraryLimits,
    manifest: Mutex<Manifest>,
    documents: Mutex<HashMap<ContentHash, Arc<Document>>>,
    recognized_pages: Mutex<HashMap<ContentHash, RecognizedPages>>,
    index_directory: Mutex<RamDirectory>,
}

impl MemoryStorage {
    pub fn new(limits: LibraryLimits) -> Self {
        Self {
            limits,
            manifest: Mutex::default(),
            documents: Mutex::default(),
            recognized_pages: Mutex::default(),
            index_directory: Mutex::default(),
        }
    }
}

impl LibraryStorage for MemoryStorage {
    fn get_limits(&self) -> LibraryLimits {
        self.limits
    }

    fn is_referenced(&self) -> bool {
        true
    }

    fn get_free_bytes(&self) -> Option<u64> {
        None
    }

    fn load_manifest(&self) -> io::Result<Manifest> {
        Ok(self.manifest.lock().clone())
    }

    fn save_manifest(&self, manifest: &Manifest) -> io::Result<()> {
        self.manifest.lock().clone_from(manifest);
        Ok(())
    }

    fn save_document(&self, document: Document) -> io::Result<ContentHash> {
        let id = ContentHash::from_parts(&[&serde_json::to_vec(&document)?]);
        self.documents.lock().insert(id, Arc::new(document));
        Ok(id)
    }

    fn load_document(&self, id: ContentHash) -> io::Result<Arc<Document>> {
        Ok(self.documents.lock().get(&id).ok_or(ErrorKind::NotFound)?.clone())
    }

    fn reference_document(&self, _: ContentHash) -> io::Result<()> {
        Ok(())
    }

    fn find_parse_record(&self, _: ContentHash) -> Option<ContentHash> {
        None
    }

    fn save_parse_record(&self, content_key: ContentHash, _: ContentHash) -> io::Result<()> {
        self.recognized_pages.lock().remove(&content_key);
        Ok(())
    }

    fn load_recognized_pages(&self, content_key: ContentHash) -> RecognizedPages {
        self.recognized_pages.lock().get(&content_key).cloned().unwrap_or_default()
    }

    fn save_recognized_page(
        &self,
        content_key: ContentHash,
        page_number: u32,
        page: &RecognizedPage,
    ) -> io::Result<()> {
        self.recognized_pages.lock().entry(content_key).or_default().insert(page_number, page.clone());
        Ok(())
    }

    fn retain_objects(&self, ids: &HashSet<ContentHash>) -> io::Result<()> {
        self.documents.lock().retain(|id, _| ids.contains(id));
        self.recognized_pages.lock().retain(|content_key, _| ids.contains(content_key));
        Ok(())
    }

    fn open_index_directory(&self) -> tantivy::Result<Box<dyn Directory>> {
        Ok(Box::new(self.index_directory.lock().clone()))
    }

    fn remove_index(&self) -> io::Result<()> {
        *self.index_directory.lock() = RamDirectory::default();
        Ok(())
    }

    fn remove_library(&self) -> io::Result<()> {
        self.save_manifest(&Manifest::default())?;
        self.remove_index()?;
        self.retain_objects(&HashSet::new())
    }
}
