//! The directory implementation of an index on disk.
//!
//! Windows cannot remove a file that is memory-mapped, and tantivy ignores that failure. While one conversation held a
//! snapshot of the index, Delete in another would leave the terms of deleted documents on disk. So on Windows segments
//! are read through file handles, which do not prevent a removal.

use std::{
    fs::File,
    io::{self, ErrorKind, Read, Seek, SeekFrom},
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use footnote_platform::{Platform, remove_file, retry_while_in_use};
use parking_lot::Mutex;
use tantivy::{
    HasLen,
    directory::{
        Directory, DirectoryLock, FileHandle, Lock, MmapDirectory, OwnedBytes, WatchCallback, WatchHandle, WritePtr,
        error::{DeleteError, LockError, OpenReadError, OpenWriteError},
    },
};

/// Other platforms map the segments, which needs no file descriptors. macOS allows a process only 256.
pub fn open_index_directory(platform: Platform, path: PathBuf) -> tantivy::Result<Box<dyn Directory>> {
    let inner = MmapDirectory::open(&path)?;
    Ok(if platform == Platform::Windows { Box::new(UnmappedDirectory { inner, path }) } else { Box::new(inner) })
}

/// Delegates to `inner` everything but the reading and the removal of segments.
#[derive(Debug, Clone)]
struct UnmappedDirectory {
    inner: MmapDirectory,
    path: PathBuf,
}

impl Directory for UnmappedDirectory {
    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        match UnmappedFile::open(&self.path.join(path)) {
            Ok(file) => Ok(Arc::new(file)),
            Err(error) if error.kind() == ErrorKind::NotFound => Err(OpenReadError::FileDoesNotExist(path.into())),
            Err(error) => Err(OpenReadError::wrap_io_error(error, path.into())),
        }
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        remove_file(self.path.join(path)).map_err(|error| match error.kind() {
            ErrorKind::NotFound => DeleteError::FileDoesNotExist(path.into()),
            _ => DeleteError::IoError { io_error: Arc::new(error), filepath: path.into() },
        })
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        self.inner.exists(path)
    }

    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        self.inner.open_write(path)
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        self.inner.atomic_read(path)
    }

    /// tantivy replaces its list of files for each new file, while a virus scanner may still be reading the last one.
    fn atomic_write(&self, path: &Path, data: &[u8]) -> io::Result<()> {
        retry_while_in_use(Platform::CURRENT, || self.inner.atomic_write(path, data))
    }

    fn sync_directory(&self) -> io::Result<()> {
        self.inner.sync_directory()
    }

    fn acquire_lock(&self, lock: &Lock) -> Result<DirectoryLock, LockError> {
        self.inner.acquire_lock(lock)
    }

    fn watch(&self, watch_callback: WatchCallback) -> tantivy::Result<WatchHandle> {
        self.inner.watch(watch_callback)
    }
}

#[derive(Debug)]
struct UnmappedFile {
    /// Locked from a seek to the end of the following read.
    file: Mutex<File>,
    size_bytes: usize,
}

impl UnmappedFile {
    fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        Ok(Self { size_bytes: file.metadata()?.len() as usize, file: Mutex::new(file) })
    }
}

impl HasLen for UnmappedFile {
    fn len(&self) -> usize {
        self.size_bytes
    }
}

impl FileHandle for UnmappedFile {
    fn read_bytes(&self, range: Range<usize>) -> io::Result<OwnedBytes> {
        let mut bytes = vec![0; range.len()];
        let mut file = self.file.lock();
        file.seek(SeekFrom::Start(range.start as u64))?;
        file.read_exact(&mut bytes)?;
        Ok(OwnedBytes::new(bytes))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tantivy::{
        Index, IndexWriter, ReloadPolicy, Term, doc,
        schema::{Schema, TEXT},
    };

    use super::*;

    #[test]
    fn removes_the_segments_of_an_open_snapshot_without_mapping_them() {
        let directory = tempfile::tempdir().unwrap();
        let mut schema = Schema::builder();
        let field = schema.add_text_field("text", TEXT);
        let index_directory = open_index_directory(Platform::Windows, directory.path().into()).unwrap();
        let index = Index::open_or_create(index_directory, schema.build()).unwrap();
        let mut writer: IndexWriter = index.writer_with_num_threads(1, 15_000_000).unwrap();
        writer.add_document(doc!(field => "zebra")).unwrap();
        writer.commit().unwrap();
        let searcher = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into().unwrap().searcher();
        assert!(index.validate_checksum().unwrap().is_empty());
        if Platform::CURRENT == Platform::Linux {
            let mappings = fs::read_to_string("/proc/self/maps").unwrap();
            assert!(!mappings.contains(directory.path().file_name().unwrap().to_str().unwrap()));
        }

        let term = Term::from_field_text(field, "zebra");
        writer.delete_term(term.clone());
        writer.commit().unwrap();
        writer.garbage_collect_files().wait().unwrap();

        let mut paths = fs::read_dir(directory.path()).unwrap().map(|entry| entry.unwrap().path());
        assert!(!paths.any(|path| path.extension().is_some_and(|extension| extension == "term")));
        assert_eq!(searcher.doc_freq(&term).unwrap(), 1);
    }
}
