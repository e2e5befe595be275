//! Canonical paths and valid file names.

use std::{
    io,
    path::{self, Path, PathBuf},
};

use url::Url;

use crate::{errors::is_unsupported_by_volume, platform::Platform};

const WINDOWS_RESERVED_CHARACTERS: &str = r#"<>:"/\|?*"#;
const WINDOWS_DEVICE_NAMES: [&str; 6] = ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"];
const WINDOWS_PORT_PREFIXES: [&str; 2] = ["COM", "LPT"];

/// Like `Path::canonicalize`, but returns the spelling that `Url::to_file_path` gives, in which attachments are
/// compared. On Windows that is `C:\a` and `\\server\a`, where the standard library returns `\\?\C:\a` and
/// `\\?\UNC\Server\a`.
pub fn canonicalize_path(path: &Path) -> io::Result<PathBuf> {
    let canonical_path = match path.canonicalize() {
        // The driver of a RAM disk or an encrypted vault may not implement the resolution of links.
        Err(error) if Platform::CURRENT == Platform::Windows && is_unsupported_by_volume(Platform::Windows, &error) => {
            path::absolute(path)?
        }
        result => result?,
    };
    Ok(Url::from_file_path(&canonical_path).and_then(|url| url.to_file_path()).unwrap_or(canonical_path))
}

/// Whether writing to `name` in a directory creates an ordinary file of exactly that name. On Windows, `a.exe:b.txt` is
/// a stream of another file, `nul.txt` is a device, and a trailing dot or space is dropped.
pub fn is_valid_file_name(platform: Platform, name: &str) -> bool {
    if matches!(name, "" | "." | "..") || name.contains(['/', '\0']) {
        return false;
    }
    let is_reserved = |character: char| character < ' ' || WINDOWS_RESERVED_CHARACTERS.contains(character);
    platform != Platform::Windows || !(name.contains(is_reserved) || name.ends_with(['.', ' ']) || is_device_name(name))
}

/// Windows ignores the case, the spaces after the stem, and everything from the first dot.
fn is_device_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end_matches(' ').to_ascii_uppercase();
    let port_prefix = stem.strip_suffix(|character| matches!(character, '0'..='9' | '¹' | '²' | '³'));
    WINDOWS_DEVICE_NAMES.contains(&stem.as_str())
        || port_prefix.is_some_and(|prefix| WINDOWS_PORT_PREFIXES.contains(&prefix))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn rejects_streams_devices_and_reserved_characters_only_on_windows() {
        let check_name = |name| Platform::ALL.map(|platform| is_valid_file_name(platform, name));
        for name in ["a.exe:b.txt", "nul.txt", "Con .md", "aux.a.csv", "COM1.md", "lpt².md", "a?.md", "a\n.md", "a."] {
            assert_eq!(check_name(name), [true, true, false], "{name:?}");
        }
        for name in ["Contract.md", "com10.md", "a.con", "Größe 2.txt", "null.txt"] {
            assert_eq!(check_name(name), [true; 3], "{name:?}");
        }
        for name in ["", "..", "a/b.txt"] {
            assert_eq!(check_name(name), [false; 3], "{name:?}");
        }
    }

    #[test]
    fn returns_the_path_that_its_file_url_converts_to() {
        let directory = tempfile::tempdir().unwrap();
        let child_path = directory.path().join("50% #1 é");
        fs::create_dir(&child_path).unwrap();
        let canonical_path = canonicalize_path(&child_path.join("..").join("50% #1 é")).unwrap();
        let url = Url::from_file_path(child_path.canonicalize().unwrap()).unwrap();
        assert_eq!(canonical_path, url.to_file_path().unwrap());
        assert!(canonical_path.is_dir() && !canonical_path.to_string_lossy().starts_with(r"\\?\"));
    }
}
