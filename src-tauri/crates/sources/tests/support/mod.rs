//! The helpers that the integration tests of the history share.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use footnote_domain::AppError;
use footnote_history::History;
use footnote_platform::{Platform, is_in_use_error};
use footnote_sources::{DocumentStore, ObjectStore};

const FIXTURE_DIRECTORY: &str = "../../../tests/fixtures/format-1-all-fields/history/recovery";
pub const FIXTURE_ID: &str = "5f0c1d2e3a4b4c5d8e9f0a1b2c3d4e5f";

pub fn create_objects(directory: &Path) -> Arc<ObjectStore> {
    Arc::new(ObjectStore::new(directory.join("sources")))
}

pub fn try_open_history(directory: &Path) -> Result<History, AppError> {
    History::open(directory, DocumentStore::new(create_objects(directory)))
}

pub fn open_history(directory: &Path) -> History {
    try_open_history(directory).unwrap()
}

pub fn reopen_history(history: History, directory: &Path) -> History {
    history.flush().unwrap();
    drop(history);
    open_history(directory)
}

/// Writes the fixture's recovery file into `directory`, with `extra_records` appended under valid checksums.
pub fn write_fixture(directory: &Path, extra_records: &[(&str, &str)]) {
    let file_name = format!("{FIXTURE_ID}.txt");
    let mut text = fs::read_to_string(Path::new(FIXTURE_DIRECTORY).join(&file_name)).unwrap();
    for (key, value) in extra_records {
        let body = format!("{key}\t{value}");
        text += &format!("{:08x}\t{body}\n", crc32fast::hash(body.as_bytes()));
    }
    fs::create_dir_all(directory.join("recovery")).unwrap();
    fs::write(directory.join("recovery").join(file_name), text).unwrap();
}

pub fn list_files(directory: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { list_files(&path) } else { vec![path] }).collect()
}

pub fn count_files_containing(directory: &Path, text: &str) -> usize {
    let has_text = |path: &&PathBuf| match fs::read(path) {
        // Locks on Windows are mandatory, so the lock file and sled's file cannot be read while the history is open.
        Err(error) if is_in_use_error(Platform::CURRENT, &error) => false,
        bytes => String::from_utf8_lossy(&bytes.unwrap()).contains(text),
    };
    list_files(directory).iter().filter(has_text).count()
}

pub fn read_encryption_key(directory: &Path, conversation_id: &str) -> String {
    let text = fs::read_to_string(directory.join(format!("recovery/{conversation_id}.txt"))).unwrap();
    text.split('"').nth(1).unwrap().into()
}

pub fn has_encryption_key(directory: &Path, key: &str) -> bool {
    count_files_containing(directory, key) > 0
        || list_files(directory).iter().any(|path| path.to_string_lossy().contains(key))
}
