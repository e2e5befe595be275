//! [`ObjectStore`]: directories that are removed with their last reference.
//!
//! | Path | Content |
//! | --- | --- |
//! | `objects/ab/abcd…/` | The files of the object with that id: a document, an original, or an attachment's manifest and index |
//! | `objects/ab/abcd…/OWNER.ref` | An empty file for each owner that references the object |
//! | `owners/OWNER` | The ids that the owner has referenced, one on each line |
//! | `marked/abcd…` | An empty file for each object that [`ObjectStore::list_marked_directories`] returns |
//!
//! An owner is a conversation, a project or another object. A reference is added to the owner's list before its
//! `.ref` file and the object's content are written, and the list is removed last. So after a crash at any point,
//! repeating [`ObjectStore::release_owner`] removes everything. Releasing needs no free disk space.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, ErrorKind, Write},
    panic::resume_unwind,
    path::{Path, PathBuf},
    thread,
};

use footnote_domain::ContentHash;
use footnote_platform::{remove_directory, remove_file, sync_directory, sync_file};
use parking_lot::Mutex;

const REFERENCE_EXTENSION: &str = "ref";
const MARK_DIRECTORY: &str = "marked";
const MAX_REMOVAL_THREADS: usize = 16;
const MIN_REMOVAL_BATCH_SIZE: usize = 128;

pub struct ObjectStore {
    directory: PathBuf,
    /// Keeps a reference from being added between the check that an object has none and the object's removal.
    reference_lock: Mutex<()>,
}

impl ObjectStore {
    /// Creates nothing until the first write. Only one process may write to `directory` at a time.
    pub fn new(directory: PathBuf) -> Self {
        Self { directory, reference_lock: Mutex::default() }
    }

    pub fn get_object_directory(&self, id: ContentHash) -> PathBuf {
        let name = id.to_string();
        self.directory.join("objects").join(&name[..2]).join(name)
    }

    fn get_mark_path(&self, id: ContentHash) -> PathBuf {
        self.directory.join(MARK_DIRECTORY).join(id.to_string())
    }

    /// Makes an existing object findable without a scan of all objects. The mark is removed with the object.
    pub(crate) fn mark_object(&self, id: ContentHash) -> io::Result<()> {
        let _guard = self.reference_lock.lock();
        fs::metadata(self.get_object_directory(id))?;
        fs::create_dir_all(self.directory.join(MARK_DIRECTORY))?;
        File::create(self.get_mark_path(id)).map(drop)
    }

    pub(crate) fn list_marked_directories(&self) -> impl Iterator<Item = PathBuf> {
        let entries = fs::read_dir(self.directory.join(MARK_DIRECTORY)).into_iter().flatten().flatten();
        entries.filter_map(|entry| Some(self.get_object_directory(entry.file_name().to_str()?.parse().ok()?)))
    }

    fn get_reference_path(&self, owner: &str, id: ContentHash) -> PathBuf {
        self.get_object_directory(id).join(format!("{owner}.{REFERENCE_EXTENSION}"))
    }

    fn get_owner_path(&self, owner: &str) -> io::Result<PathBuf> {
        if owner.is_empty() || !owner.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
            return Err(io::Error::new(ErrorKind::InvalidInput, format!("owner {owner:?} is not a valid file name")));
        }
        Ok(self.directory.join("owners").join(owner))
    }

    /// Creates the object's directory if it is missing, and returns it. Adding a reference again changes nothing.
    pub fn add_reference(&self, owner: &str, id: ContentHash) -> io::Result<PathBuf> {
        let owner_path = self.get_owner_path(owner)?;
        let object_directory = self.get_object_directory(id);
        let reference_path = self.get_reference_path(owner, id);
        let _guard = self.reference_lock.lock();
        if !reference_path.exists() {
            fs::create_dir_all(self.directory.join("owners"))?;
            // The line break comes first, so that an earlier torn write cannot corrupt this line.
            File::options().append(true).create(true).open(owner_path)?.write_all(format!("\n{id}").as_bytes())?;
            fs::create_dir_all(&object_directory)?;
            File::create(reference_path)?;
        }
        Ok(object_directory)
    }

    /// Makes the references from `owner` to `ids`, and the entries of those objects' directories, survive a power
    /// failure.
    pub fn sync_references(&self, owner: &str, ids: impl IntoIterator<Item = ContentHash>) -> io::Result<()> {
        let owner_path = self.get_owner_path(owner)?;
        default_if_not_found(sync_file(&owner_path))?;
        let mut directories = BTreeSet::from([self.directory.join("owners")]);
        for id in ids {
            let object_directory = self.get_object_directory(id);
            let ancestors = object_directory.ancestors().take_while(|ancestor| ancestor.starts_with(&self.directory));
            directories.extend(ancestors.map(PathBuf::from));
        }
        directories.iter().try_for_each(|path| default_if_not_found(sync_directory(path)))
    }

    /// The objects that `owner` references.
    pub fn list_references(&self, owner: &str) -> io::Result<BTreeSet<ContentHash>> {
        let mut ids = self.read_owner_list(owner)?;
        ids.retain(|id| self.get_reference_path(owner, *id).exists());
        Ok(ids)
    }

    /// Includes the ids whose references were removed, or never completely added.
    fn read_owner_list(&self, owner: &str) -> io::Result<BTreeSet<ContentHash>> {
        let bytes = default_if_not_found(fs::read(self.get_owner_path(owner)?))?;
        Ok(String::from_utf8_lossy(&bytes).lines().filter_map(|line| line.parse().ok()).collect())
    }

    /// Removes the object if this was its last reference, together with the objects that only it references.
    pub fn remove_reference(&self, owner: &str, id: ContentHash) -> io::Result<()> {
        let _guard = self.reference_lock.lock();
        self.remove_reference_locked(owner, id)
    }

    /// Removes the references of `owner` that `should_keep` rejects, including those that a crash left incomplete.
    pub fn retain_references(&self, owner: &str, should_keep: impl Fn(ContentHash) -> bool) -> io::Result<()> {
        let ids = self.read_owner_list(owner)?.into_iter().filter(|id| !should_keep(*id)).collect::<Vec<_>>();
        let _guard = self.reference_lock.lock();
        self.remove_references_locked(owner, &ids)
    }

    /// Removes every reference of `owner`, as [`Self::remove_reference`] does.
    pub fn release_owner(&self, owner: &str) -> io::Result<()> {
        let _guard = self.reference_lock.lock();
        self.release_owner_locked(owner)
    }

    fn remove_reference_locked(&self, owner: &str, id: ContentHash) -> io::Result<()> {
        let object_directory = self.get_object_directory(id);
        default_if_not_found(remove_file(self.get_reference_path(owner, id)))?;
        if !default_if_not_found(has_reference_file(&object_directory))? {
            self.release_owner_locked(&id.to_string())?;
            default_if_not_found(remove_directory(object_directory))?;
            default_if_not_found(remove_file(self.get_mark_path(id)))?;
        }
        Ok(())
    }

    /// Each removal can wait milliseconds for the disk, so many are done concurrently.
    fn remove_references_locked(&self, owner: &str, ids: &[ContentHash]) -> io::Result<()> {
        let remove_batch =
            |batch: &[ContentHash]| batch.iter().try_for_each(|id| self.remove_reference_locked(owner, *id));
        if ids.len() <= MIN_REMOVAL_BATCH_SIZE {
            return remove_batch(ids);
        }
        let batches = ids.chunks(ids.len().div_ceil(MAX_REMOVAL_THREADS).max(MIN_REMOVAL_BATCH_SIZE));
        thread::scope(|scope| {
            let threads: Vec<_> = batches.map(|batch| scope.spawn(move || remove_batch(batch))).collect();
            threads.into_iter().try_for_each(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)))
        })
    }

    fn release_owner_locked(&self, owner: &str) -> io::Result<()> {
        self.remove_references_locked(owner, &Vec::from_iter(self.read_owner_list(owner)?))?;
        default_if_not_found(remove_file(self.get_owner_path(owner)?))
    }
}

fn has_reference_file(object_directory: &Path) -> io::Result<bool> {
    for entry in fs::read_dir(object_directory)? {
        if entry?.path().extension().is_some_and(|extension| extension == REFERENCE_EXTENSION) {
            return Ok(true);
        }
    }
    Ok(false)
}

pub(crate) fn default_if_not_found<T: Default>(result: io::Result<T>) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(T::default()),
        result => result,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_exactly_the_objects_that_a_conversation_can_reach() {
        let attachments = [0, 1].map(|byte| ContentHash::from_parts(&[b"attachment", &[byte]]));
        let documents = [0, 1, 2, 3].map(|byte| ContentHash::from_parts(&[b"document", &[byte]]));
        let objects = [&attachments[..], &documents].concat();
        let mut rng = fastrand::Rng::with_seed(11);
        let directory = tempfile::tempdir().unwrap();
        let store = ObjectStore::new(directory.path().into());
        let mut references = BTreeSet::<(String, ContentHash)>::new();
        let is_referenced =
            |references: &BTreeSet<(String, ContentHash)>, id| references.iter().any(|(_, other)| *other == id);
        for _ in 0..600 {
            let conversation = format!("conversation-{}", rng.u8(..3));
            let (object, attachment) = (objects[rng.usize(..objects.len())], attachments[rng.usize(..2)]);
            match rng.u8(..5) {
                0 | 1 => {
                    store.add_reference(&conversation, object).unwrap();
                    references.insert((conversation, object));
                }
                2 if is_referenced(&references, attachment) => {
                    let document = documents[rng.usize(..documents.len())];
                    store.add_reference(&attachment.to_string(), document).unwrap();
                    references.insert((attachment.to_string(), document));
                }
                3 => {
                    store.remove_reference(&conversation, object).unwrap();
                    references.remove(&(conversation, object));
                }
                _ => {
                    store.release_owner(&conversation).unwrap();
                    references.retain(|(owner, _)| *owner != conversation);
                }
            }
            for attachment in attachments {
                if !is_referenced(&references, attachment) {
                    references.retain(|(owner, _)| *owner != attachment.to_string());
                }
            }
            for id in &objects {
                assert_eq!(store.get_object_directory(*id).exists(), is_referenced(&references, *id));
            }
        }
    }

    #[test]
    fn removes_an_object_whose_release_was_interrupted() {
        let directory = tempfile::tempdir().unwrap();
        let store = ObjectStore::new(directory.path().into());
        let id = ContentHash::from_parts(&[b"document"]);
        let object_directory = store.add_reference("owner", id).unwrap();
        fs::write(object_directory.join("content"), "private text").unwrap();
        fs::remove_file(store.get_reference_path("owner", id)).unwrap();
        store.release_owner("owner").unwrap();
        assert!(!object_directory.exists());
    }

    #[test]
    fn rejects_an_owner_that_is_a_path() {
        let directory = tempfile::tempdir().unwrap();
        let result = ObjectStore::new(directory.path().into()).add_reference("../owner", ContentHash::from_parts(&[]));
        assert_eq!(result.unwrap_err().kind(), ErrorKind::InvalidInput);
    }
}
