//! File system helpers: atomic writes, private directories and portable file names.

use std::{
    fs::{DirBuilder, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use footnote_domain::{AppError, EngineError, OpenWarning, normalize_whitespace};
use footnote_platform::{Platform, describe_io_error, is_in_use_error, is_valid_file_name};

use crate::Result;

const MAX_FILE_STEM_CHARS: usize = 60;
/// The characters that Windows forbids in a file name, a superset of those that Unix forbids.
const RESERVED_CHARACTERS: &str = r#"<>:"/\|?*"#;
const DEFAULT_FILE_STEM: &str = "Footnote";

pub struct ExportFile {
    /// A suggested name that is valid on every operating system.
    pub file_name: String,
    pub extension: &'static str,
    pub bytes: Vec<u8>,
    /// The warnings that a document to hand in leaves out of its text.
    pub warnings: Vec<OpenWarning>,
}

/// Creates or replaces the file at `path` atomically.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    write_atomically(path, |file| file.write_all(bytes))
}

/// Calls `write_content` on a temporary file, and renames that file to `path` only if the call succeeds.
pub fn write_atomically(path: &Path, write_content: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    footnote_platform::write_atomically(path, write_content)
        .map_err(|error| classify_replace_error(Platform::CURRENT, path, &error))
}

/// Windows cannot replace a file that a program such as Word has open.
fn classify_replace_error(platform: Platform, path: &Path, error: &io::Error) -> AppError {
    if is_in_use_error(platform, error) && path.is_file() {
        return EngineError::FileInUse { path: path.display().to_string() }.into();
    }
    build_write_error(path, error)
}

/// Creates `path` and its missing parents. On Unix they get mode 0700, so that other users cannot read the research.
pub fn create_private_directory(path: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).map_err(|error| build_write_error(path, &error))
}

pub fn build_write_error(path: &Path, error: &io::Error) -> AppError {
    EngineError::FileWriteFailed { path: path.display().to_string(), cause: describe_io_error(error) }.into()
}

/// Builds a file name from the start of `title`, with reserved characters replaced by spaces. It is valid on every
/// platform.
pub fn build_file_name(title: &str, extension: &str) -> String {
    let sanitized_title: String = title
        .chars()
        .take(MAX_FILE_STEM_CHARS)
        .map(
            |character| if character.is_control() || RESERVED_CHARACTERS.contains(character) { ' ' } else { character },
        )
        .collect();
    let sanitized_title = normalize_whitespace(&sanitized_title);
    let stem = sanitized_title.trim_matches(['.', ' ']);
    let file_name = format!("{}.{extension}", if stem.is_empty() { DEFAULT_FILE_STEM } else { stem });
    if is_valid_file_name(Platform::Windows, &file_name) {
        file_name
    } else {
        format!("{DEFAULT_FILE_STEM} {file_name}")
    }
}

/// Appends `extension` unless `path` has it, which the save dialog of GTK does not do. That dialog has then not asked
/// about replacing the resulting file, so the name is numbered if it is taken.
pub fn add_missing_extension(path: PathBuf, extension: &str) -> PathBuf {
    if path.extension().is_some_and(|actual_extension| actual_extension.eq_ignore_ascii_case(extension)) {
        return path;
    }
    let build_candidate = |number: u32| {
        let mut candidate = path.clone().into_os_string();
        candidate.push(if number == 1 { format!(".{extension}") } else { format!(" ({number}).{extension}") });
        PathBuf::from(candidate)
    };
    (1..).map(build_candidate).find(|candidate| !candidate.exists()).expect("a directory has finitely many entries")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds_extension_without_replacing_another_file() {
        let directory = tempfile::tempdir().unwrap();
        File::create(directory.path().join("memo.docx")).unwrap();
        for (name, expected) in [("memo.docx", "memo.docx"), ("v1.2", "v1.2.docx"), ("memo", "memo (2).docx")] {
            assert_eq!(add_missing_extension(directory.path().join(name), "docx"), directory.path().join(expected));
        }
    }

    #[test]
    fn removes_reserved_characters_from_file_name() {
        assert_eq!(build_file_name("../Is 5/8\nmore: yes?", "md"), "Is 5 8 more yes.md");
        assert_eq!(build_file_name("???", "md"), "Footnote.md");
        assert_eq!(build_file_name("Con?\u{7}", "md"), "Footnote Con.md");
    }

    #[test]
    fn reports_an_existing_file_that_windows_cannot_replace_as_in_use() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let is_in_use = |platform, path: &Path| {
            let error = classify_replace_error(platform, path, &io::Error::from_raw_os_error(5));
            matches!(error, AppError::Engine(EngineError::FileInUse { .. }))
        };
        assert_eq!(Platform::ALL.map(|platform| is_in_use(platform, file.path())), [false, false, true]);
        assert!(!is_in_use(Platform::Windows, &file.path().with_extension("missing")));
    }
}
