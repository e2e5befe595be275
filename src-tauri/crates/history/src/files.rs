//! File system primitives: atomic replacement, durability and the free-space check.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::Path,
};

use footnote_platform::{remove_file, rename_path};

/// The extension of a file that [`replace_file`] has not yet renamed.
pub const TEMPORARY_EXTENSION: &str = "new";
/// sled can deadlock after a write fails with `ENOSPC`, and also writes while it opens and reads. It is not used
/// unless this much space is free.
const MIN_FREE_BYTES: u64 = 16 << 20;

/// Whether [`MIN_FREE_BYTES`] remain after writing `required_bytes` in `directory`. True if the file system does not
/// report its free space.
pub fn has_free_space(directory: &Path, required_bytes: u64) -> bool {
    fs4::available_space(directory).map_or(true, |free_bytes| free_bytes >= MIN_FREE_BYTES + required_bytes)
}

/// Writes `path` atomically. The temporary file has a fixed name, so that a deletion finds one that a crash left.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let temporary_path = path.with_extension(TEMPORARY_EXTENSION);
    let mut file = File::create(&temporary_path)?;
    file.write_all(bytes)
        .and_then(|()| file.sync_data())
        .and_then(|()| rename_path(&temporary_path, path))
        .inspect_err(|_| _ = remove_file(&temporary_path))
}

/// Removes `path` and the temporary file that [`replace_file`] may have left for it. Neither has to exist.
pub fn remove_replaceable_file(path: &Path) -> io::Result<()> {
    ignore_not_found(remove_file(path.with_extension(TEMPORARY_EXTENSION)))?;
    ignore_not_found(remove_file(path))
}

/// Makes the creations, renames and removals of the entries of `directory` durable.
pub fn sync_directory(directory: &Path) -> io::Result<()> {
    ignore_not_found(footnote_platform::sync_directory(directory))
}

/// The UTF-8 names of the entries of `directory`, which does not have to exist.
pub fn list_file_names(directory: &Path) -> io::Result<Vec<String>> {
    let entries = match fs::read_dir(directory) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let mut file_names = Vec::new();
    for entry in entries {
        file_names.extend(entry?.file_name().into_string());
    }
    Ok(file_names)
}

pub fn ignore_not_found(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result,
    }
}
