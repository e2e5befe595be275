//! Reads the user's file system: lists the files under an attached path, and reads and parses one.

use std::{
    ffi::OsStr,
    fs,
    io::{self, ErrorKind},
    path::Path,
};

use footnote_domain::{ContentHash, Document, FileVersion, ReadError, RecognizedPages, normalize_whitespace};
use footnote_extraction::{
    ExtractError, ExtractLimit, Input, PARSER_VERSION, ProgressCallback, extract_with_scans, has_document_extension,
    has_plain_text_extension,
};
use footnote_platform::{describe_io_error, has_hidden_attribute};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use url::Url;
use walkdir::{DirEntry, WalkDir};

use super::limits::{MAX_DIRECTORY_ENTRIES, MAX_FILE_BYTES};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileEntry {
    pub url: Url,
    /// The path from the attachment's own name down, so that it reveals nothing about the rest of the disk.
    pub name: String,
    pub version: FileVersion,
}

impl FileEntry {
    /// Whether the file has a document extension, or is the attachment `root_url` itself.
    pub(super) fn is_document(&self, root_url: &Url) -> bool {
        has_document_extension(&self.name) || self.url == *root_url
    }

    /// Returns the size of a plain text file that is small enough to parse, and 0 for any other file.
    pub(super) fn estimate_text_bytes(&self) -> usize {
        let size_bytes = self.version.size_bytes;
        if has_plain_text_extension(&self.name) && size_bytes <= MAX_FILE_BYTES { size_bytes as usize } else { 0 }
    }

    pub(super) fn can_open(&self) -> bool {
        self.url.to_file_path().is_ok_and(|path| fs::File::open(path).is_ok())
    }

    /// Fails if the file is no longer a regular file, or its path now leads through a symbolic link.
    pub(super) fn read_content(&self) -> Result<FileContent, ReadError> {
        let size_bytes = find_file(&self.url, &self.name).map_err(to_open_error)?.version.size_bytes;
        if size_bytes > MAX_FILE_BYTES {
            return Err(ExtractError::from(ExtractLimit::FileSize { max_bytes: MAX_FILE_BYTES }).into());
        }
        let path = self.url.to_file_path().unwrap_or_default();
        let extension = self.name.rsplit_once('.').map_or_default(|(_, extension)| extension.to_lowercase());
        Ok(FileContent { body: fs::read(path).map_err(to_open_error)?, extension })
    }
}

fn to_open_error(error: io::Error) -> ReadError {
    ReadError::OpenFailed { cause: describe_io_error(&error) }
}

/// All that the parser is given. The file's name is not, because equal files under other names share the result.
pub struct FileContent {
    pub(super) body: Vec<u8>,
    extension: String,
}

impl FileContent {
    /// Equal keys give equal documents.
    pub fn compute_key(&self) -> ContentHash {
        ContentHash::from_parts(&[b"parse", &PARSER_VERSION.to_le_bytes(), self.extension.as_bytes(), &self.body])
    }

    /// A document with pending pages can be empty.
    pub fn parse_document(
        &self,
        recognized_pages: &RecognizedPages,
        report_progress: ProgressCallback,
    ) -> Result<Document, ReadError> {
        let mut url = Url::parse("file:///").expect("the literal is a valid URL");
        url.set_path(&format!("document.{}", self.extension));
        Ok(extract_with_scans(
            Input { body: &self.body, content_type: None, url: &url },
            recognized_pages,
            report_progress,
        )?)
    }
}

#[derive(Default)]
pub struct Walk {
    /// Sorted by name.
    pub files: Vec<FileEntry>,
    /// The directories that could not be listed.
    pub failed_directories: Vec<(FileEntry, ReadError)>,
    /// Whether the walk stopped at [`MAX_DIRECTORY_ENTRIES`].
    pub is_truncated: bool,
    /// Whether the root is a directory without any entry, hidden or not.
    pub is_root_empty: bool,
}

/// Lists the files under `root_url`, or returns `None` if the root does not exist. Hidden files are skipped. Symbolic
/// links are not followed, because they could lead to files that the user did not intend to share.
pub fn walk_root(root_url: &Url) -> Option<Walk> {
    let root_path = root_url.to_file_path().ok().filter(|path| path.exists())?;
    let base_directory = root_path.parent().unwrap_or(&root_path);
    // Siblings share the rest of their paths, and comparing the whole is several times faster than extracting names.
    let sorted_entries =
        WalkDir::new(&root_path).sort_by(|left, right| left.path().as_os_str().cmp(right.path().as_os_str()));
    let mut entries = sorted_entries.into_iter().filter_entry(is_visible);
    let is_root_empty = fs::read_dir(&root_path).is_ok_and(|mut entries| entries.next().is_none());
    let mut walk = Walk { is_root_empty, ..Walk::default() };
    // The first entry is the root itself.
    for entry in entries.by_ref().take(MAX_DIRECTORY_ENTRIES + 1) {
        match entry {
            Ok(entry) => {
                let version = read_version(&entry);
                walk.files.extend(version.and_then(|version| build_entry(entry.path(), base_directory, version)));
            }
            Err(error) => {
                let version = FileVersion { size_bytes: 0, modified_at: None };
                let directory = error.path().and_then(|path| build_entry(path, base_directory, version));
                walk.failed_directories.extend(directory.map(|directory| (directory, to_open_error(error.into()))));
            }
        }
    }
    walk.is_truncated = entries.next().is_some();
    Some(walk)
}

/// Returns the current entry of one file that an earlier walk listed as `name`. Fails unless it is a regular file that
/// a walk of its attachment could reach, so not if a directory within `name` is now a symbolic link.
pub fn find_file(url: &Url, name: &str) -> io::Result<FileEntry> {
    let path = url.to_file_path().map_err(|()| ErrorKind::NotFound)?;
    let has_link = path.ancestors().take(name.matches('/').count()).any(Path::is_symlink);
    let entry = WalkDir::new(&path).into_iter().next().ok_or(ErrorKind::NotFound)??;
    let version = read_version(&entry).filter(|_| !has_link).ok_or(ErrorKind::NotFound)?;
    Ok(FileEntry { url: url.clone(), name: name.into(), version })
}

/// Whether a walk of `root_url` lists the document at `url`, or the content of the directory at `url`. False for the
/// root itself.
pub fn is_covered_by_root(url: &Url, root_url: &Url) -> bool {
    let (Ok(path), Ok(root_path)) = (url.to_file_path(), root_url.to_file_path()) else { return false };
    let Ok(relative_path) = path.strip_prefix(&root_path) else { return false };
    path != root_path
        && !relative_path.iter().any(is_hidden_name)
        && !path.ancestors().take(relative_path.iter().count()).any(has_hidden_attribute)
        && (path.is_dir() || has_document_extension(&relative_path.to_string_lossy()))
}

/// The root is always visible.
fn is_visible(entry: &DirEntry) -> bool {
    entry.depth() == 0 || !(is_hidden_name(entry.file_name()) || has_hidden_attribute(entry.path()))
}

/// A leading `~` marks an Office lock file. Two or more leading dots are an ellipsis in a title.
fn is_hidden_name(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    name.starts_with(['.', '~']) && !name.starts_with("..")
}

/// Returns `None` unless `entry` is a regular file.
fn read_version(entry: &DirEntry) -> Option<FileVersion> {
    let metadata = entry.metadata().ok().filter(|metadata| metadata.is_file())?;
    let modified_at = metadata.modified().ok().and_then(|time| time.try_into().ok());
    Some(FileVersion { size_bytes: metadata.len(), modified_at })
}

fn build_entry(path: &Path, base_directory: &Path, version: FileVersion) -> Option<FileEntry> {
    let relative_path = path.strip_prefix(base_directory).ok()?;
    let name = normalize_whitespace(&relative_path.iter().map(|component| component.to_string_lossy()).join("/"));
    Some(FileEntry { url: Url::from_file_path(path).ok()?, name, version })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_visible_files_by_name_relative_to_the_root() {
        let temp_directory = tempfile::tempdir().unwrap();
        let root_path = temp_directory.path().join("Plans");
        fs::create_dir_all(root_path.join("old/.git")).unwrap();
        for name in ["B.PDF", "old/a.txt", "old/.git/c.txt", "~$open.docx", "song.mp3", "../outside.txt"] {
            fs::write(root_path.join(name), "x").unwrap();
        }
        #[cfg(unix)]
        std::os::unix::fs::symlink(temp_directory.path().join("outside.txt"), root_path.join("link.txt")).unwrap();

        let root_url = Url::from_file_path(&root_path).unwrap();
        let files = walk_root(&root_url).unwrap().files;
        let names = files.iter().map(|file| (&*file.name, file.is_document(&root_url))).collect_vec();
        assert_eq!(names, [("Plans/B.PDF", true), ("Plans/old/a.txt", true), ("Plans/song.mp3", false)]);
    }

    #[test]
    fn lists_a_name_with_several_leading_dots() {
        let directory = tempfile::tempdir().unwrap();
        for name in ["...And more.txt", "..two.txt", ".hidden.txt", "._fork.txt"] {
            fs::write(directory.path().join(name), "x").unwrap();
        }
        let files = walk_root(&Url::from_file_path(directory.path()).unwrap()).unwrap().files;
        let names = files.iter().map(|file| file.name.rsplit('/').next().unwrap()).collect_vec();
        assert_eq!(names, ["...And more.txt", "..two.txt"]);
    }

    #[test]
    fn covers_only_the_paths_that_a_walk_reads() {
        let directory = tempfile::tempdir().unwrap();
        fs::create_dir_all(directory.path().join("Plans/old")).unwrap();
        let build_url = |name| Url::from_file_path(directory.path().join(name)).unwrap();
        for (name, expected) in [
            ("Plans/old", true),
            ("Plans/old/a.txt", true),
            ("Plans", false),
            ("Plans 2/a.txt", false),
            ("Plans/.notes/a.txt", false),
            ("Plans/a.unknown", false),
        ] {
            assert_eq!(is_covered_by_root(&build_url(name), &build_url("Plans")), expected, "{name}");
        }
    }

    #[cfg(unix)]
    #[test]
    fn refuses_to_read_a_file_whose_directory_became_a_link() {
        let temp_directory = tempfile::tempdir().unwrap();
        let (root_path, outside_path) = (temp_directory.path().join("Plans"), temp_directory.path().join("outside"));
        fs::create_dir_all(root_path.join("old")).unwrap();
        fs::write(root_path.join("old/a.txt"), "x").unwrap();
        let file = walk_root(&Url::from_file_path(&root_path).unwrap()).unwrap().files.remove(0);
        assert!(file.read_content().is_ok());

        fs::rename(root_path.join("old"), &outside_path).unwrap();
        std::os::unix::fs::symlink(&outside_path, root_path.join("old")).unwrap();
        assert!(file.read_content().is_err());
    }
}
