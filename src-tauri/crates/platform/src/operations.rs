//! Renames, removals and flushes. On Windows a virus scanner or the search indexer opens each new file briefly, and a
//! rename or a removal fails meanwhile, so these retry.

use std::{
    fs::{self, File},
    io,
    path::Path,
    thread,
    time::Duration,
};

use crate::{
    errors::{is_in_use_error, is_unsupported_by_volume},
    platform::Platform,
};

/// About two seconds in total.
const RETRY_DELAYS_MS: [u64; 9] = [5, 10, 20, 40, 80, 160, 320, 640, 640];

/// Calls `operation` again while it fails because a file is in use, and returns its last result.
pub fn retry_while_in_use<T>(platform: Platform, mut operation: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    for delay_ms in RETRY_DELAYS_MS {
        match operation() {
            Err(error) if is_in_use_error(platform, &error) => thread::sleep(Duration::from_millis(delay_ms)),
            result => return result,
        }
    }
    operation()
}

/// Like `fs::rename`.
pub fn rename_path(source_path: impl AsRef<Path>, target_path: impl AsRef<Path>) -> io::Result<()> {
    retry_while_in_use(Platform::CURRENT, || fs::rename(&source_path, &target_path))
}

/// Like `fs::remove_file`.
pub fn remove_file(path: impl AsRef<Path>) -> io::Result<()> {
    retry_while_in_use(Platform::CURRENT, || fs::remove_file(&path))
}

/// Like `fs::remove_dir_all`.
pub fn remove_directory(path: impl AsRef<Path>) -> io::Result<()> {
    retry_while_in_use(Platform::CURRENT, || fs::remove_dir_all(&path))
}

/// Makes the content of the file at `path` durable. Windows flushes only a handle that has write access.
pub fn sync_file(path: impl AsRef<Path>) -> io::Result<()> {
    let file = retry_while_in_use(Platform::CURRENT, || File::options().write(true).open(&path))?;
    ignore_unsupported_sync(file.sync_data())
}

/// Makes the creations, renames and removals of the entries of `directory` durable. Does nothing on Windows, which
/// cannot open a directory as a file.
pub fn sync_directory(directory: impl AsRef<Path>) -> io::Result<()> {
    if Platform::CURRENT == Platform::Windows {
        return Ok(());
    }
    ignore_unsupported_sync(File::open(directory)?.sync_all())
}

pub(crate) fn ignore_unsupported_sync(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if is_unsupported_by_volume(Platform::CURRENT, &error) => Ok(()),
        result => result,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHARING_VIOLATION: i32 = 32;

    /// Returns whether the operation succeeded, and how often it was called.
    fn run_failing_operation(platform: Platform, error_code: i32, failure_count: usize) -> (bool, usize) {
        let mut call_count = 0;
        let result = retry_while_in_use(platform, || {
            call_count += 1;
            if call_count > failure_count { Ok(()) } else { Err(io::Error::from_raw_os_error(error_code)) }
        });
        (result.is_ok(), call_count)
    }

    #[test]
    fn retries_only_an_in_use_error_on_windows() {
        assert_eq!(run_failing_operation(Platform::Windows, SHARING_VIOLATION, 3), (true, 4));
        assert_eq!(run_failing_operation(Platform::Windows, 2, 3), (false, 1));
        assert_eq!(run_failing_operation(Platform::Linux, SHARING_VIOLATION, 3), (false, 1));
        assert_eq!(run_failing_operation(Platform::MacOs, SHARING_VIOLATION, 3), (false, 1));
    }

    #[test]
    fn returns_the_error_of_a_file_that_stays_in_use() {
        let expected_call_count = RETRY_DELAYS_MS.len() + 1;
        assert_eq!(run_failing_operation(Platform::Windows, SHARING_VIOLATION, 100), (false, expected_call_count));
    }
}
