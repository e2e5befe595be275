//! Replaces a file atomically, in a directory that may belong to the user.

use std::{
    fs::{self, File},
    io::{self, ErrorKind},
    path::{self, Path},
};

use atomic_write_file::AtomicWriteFile;

use crate::{
    operations::{ignore_unsupported_sync, rename_path, sync_directory},
    platform::Platform,
};

/// Calls `write_content` on a temporary file, and renames that file to `path` only if the call succeeds.
pub fn write_atomically(path: &Path, write_content: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    write_on_platform(Platform::CURRENT, path, write_content)
}

/// `AtomicWriteFile` also preserves the owner, but suits only Linux. It fails on a network share of macOS, which cannot
/// flush fully. It neither retries a rename nor removes its temporary file after one fails, which on Windows happens
/// whenever Word has `path` open.
fn write_on_platform(
    platform: Platform,
    path: &Path,
    write_content: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    if platform == Platform::Linux {
        let mut file = AtomicWriteFile::open(path)?;
        write_content(file.as_file_mut())?;
        return file.commit();
    }
    let path = path::absolute(path)?;
    let directory = path.parent().ok_or(ErrorKind::IsADirectory)?;
    // `tempfile_in` would restrict the file to its owner, whatever the umask.
    let temporary_file =
        tempfile::Builder::new().prefix(".footnote-").make_in(directory, |path| File::create_new(path))?;
    let (mut file, mut temporary_path) = temporary_file.into_parts();
    // The only permission on Windows is the read-only attribute. Some volumes reject a change of mode.
    if platform == Platform::MacOs
        && let Ok(metadata) = fs::metadata(&path)
    {
        file.set_permissions(metadata.permissions()).ok();
    }
    let write_result = write_content(&mut file).and_then(|()| ignore_unsupported_sync(file.sync_all()));
    drop(file);
    write_result.and_then(|()| rename_path(&temporary_path, &path))?;
    temporary_path.disable_cleanup(true);
    // A save dialog of macOS can grant access to a file whose directory cannot be opened.
    sync_directory(directory).ok();
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn count_entries(directory: &Path) -> usize {
        fs::read_dir(directory).unwrap().count()
    }

    #[test]
    fn replaces_a_file_only_if_the_write_succeeds() {
        for platform in Platform::ALL {
            let directory = tempfile::tempdir().unwrap();
            let path = directory.path().join("report.md");
            write_on_platform(platform, &path, |file| file.write_all(b"first")).unwrap();
            write_on_platform(platform, &path, |file| file.write_all(b"second")).unwrap();
            let write_partly = |file: &mut File| file.write_all(b"third").and(Err(ErrorKind::StorageFull.into()));
            write_on_platform(platform, &path, write_partly).unwrap_err();
            assert_eq!(fs::read(&path).unwrap(), b"second", "{platform:?}");
            assert_eq!(count_entries(directory.path()), 1, "{platform:?}");
        }
    }

    #[test]
    fn removes_the_temporary_file_if_the_rename_fails() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("report.md");
        fs::create_dir_all(path.join("child")).unwrap();
        write_on_platform(Platform::Windows, &path, |file| file.write_all(b"private text")).unwrap_err();
        assert_eq!(count_entries(directory.path()), 1);
    }

    #[cfg(unix)]
    #[test]
    fn preserves_the_mode_of_the_replaced_file() {
        use std::os::unix::fs::PermissionsExt;

        for platform in [Platform::Linux, Platform::MacOs] {
            let directory = tempfile::tempdir().unwrap();
            let path = directory.path().join("report.md");
            File::create(&path).unwrap().set_permissions(fs::Permissions::from_mode(0o640)).unwrap();
            write_on_platform(platform, &path, |file| file.write_all(b"text")).unwrap();
            assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o640, "{platform:?}");
        }
    }
}
