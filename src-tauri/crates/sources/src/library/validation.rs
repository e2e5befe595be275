//! Checks new attachments before a turn starts, so that a rejected one leaves nothing in the log or on disk.

use std::{io::ErrorKind, path::Path};

use footnote_domain::{AgentError, AppError, Attachment, AttachmentEntry, AttachmentKind, AttachmentLimit, ReadError};
use footnote_platform::{canonicalize_path, describe_io_error};
use url::Url;

use super::{
    limits::{DocumentQuota, ENTRY_LIMIT, LibraryLimits, MAX_PASTED_BYTES},
    walk::{FileEntry, is_covered_by_root, walk_root},
};

/// Converts the path of a file or directory to an attachment, resolving symbolic links.
pub fn resolve_attachment(path: &Path) -> Result<Attachment, AppError> {
    let display_path = path.display().to_string();
    let canonical_path = match canonicalize_path(path) {
        Ok(canonical_path) => canonical_path,
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Err(AgentError::AttachmentNotFound { path: display_path }.into());
        }
        Err(error) => {
            let cause = describe_io_error(&error);
            return Err(AgentError::AttachmentOpenFailed { path: display_path, cause }.into());
        }
    };
    match Url::from_file_path(&canonical_path) {
        Ok(url) if canonical_path.is_file() || canonical_path.is_dir() => Ok(Attachment::Path { url }),
        _ => Err(AgentError::AttachmentIsSpecialFile { path: display_path }.into()),
    }
}

pub fn build_attachment_entry(attachment: &Attachment) -> AttachmentEntry {
    let kind = match attachment {
        Attachment::Path { url } if url.to_file_path().is_ok_and(|path| path.is_dir()) => AttachmentKind::Directory,
        Attachment::Path { .. } => AttachmentKind::File,
        Attachment::Pasted { .. } | Attachment::Guide => AttachmentKind::Text,
    };
    AttachmentEntry { id: attachment.compute_id(), name: attachment.get_display_name(), kind }
}

/// Whether `directory` is another attachment whose files include those of `attachment`.
pub fn is_covered_by_directory(attachment: &Attachment, directory: &Attachment) -> bool {
    match (attachment, directory) {
        (Attachment::Path { url }, Attachment::Path { url: root_url }) => is_covered_by_root(url, root_url),
        _ => false,
    }
}

/// Rejects attachments that are empty, missing or over a limit, before the turn starts.
pub fn validate_attachments(attachments: &[Attachment]) -> Result<(), AppError> {
    for attachment in attachments {
        let name = attachment.get_display_name();
        match attachment {
            Attachment::Pasted { text, .. } if text.trim().is_empty() => {
                return Err(AgentError::PastedTextEmpty { name }.into());
            }
            Attachment::Pasted { text, .. } if text.len() > MAX_PASTED_BYTES => {
                return Err(AgentError::PastedTextTooLarge { name, max_bytes: MAX_PASTED_BYTES }.into());
            }
            Attachment::Pasted { .. } | Attachment::Guide => {}
            Attachment::Path { url } => validate_root(url, name)?,
        }
    }
    Ok(())
}

fn validate_root(root_url: &Url, name: String) -> Result<(), AppError> {
    let Some(mut walk) = walk_root(root_url) else { return Err(AgentError::AttachmentRemoved { name }.into()) };
    if walk.is_truncated {
        return Err(build_limit_error(ENTRY_LIMIT));
    }
    if let Some((_, ReadError::OpenFailed { cause })) =
        walk.failed_directories.iter().find(|(directory, _)| directory.url == *root_url)
    {
        return Err(AgentError::AttachmentOpenFailed { path: name, cause: cause.clone() }.into());
    }
    walk.files.retain(|file| file.is_document(root_url));
    if walk.files.is_empty() {
        return Err(AgentError::DirectoryWithoutDocuments { name }.into());
    }
    check_file_limits(&walk.files).map_err(build_limit_error)
}

/// No file is opened. The text of formats other than plain text is known only after parsing, when a refresh limits it.
fn check_file_limits(files: &[FileEntry]) -> Result<(), AttachmentLimit> {
    let limits = LibraryLimits::ON_DISK;
    let mut quota = DocumentQuota::new(limits);
    let mut text_bytes = 0;
    for file in files {
        quota.add_document(file.version.size_bytes)?;
        text_bytes += file.estimate_text_bytes();
        if text_bytes > limits.max_text_bytes {
            return Err(limits.get_text_limit());
        }
    }
    Ok(())
}

fn build_limit_error(limit: AttachmentLimit) -> AppError {
    AgentError::AttachmentLimitExceeded { limit }.into()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use footnote_domain::FileVersion;

    use super::*;
    use crate::library::limits::MAX_FILE_BYTES;

    #[test]
    fn rejects_files_past_a_limit_by_count_and_size() {
        let check_files = |name: &str, size_bytes, file_count| {
            let version = FileVersion { size_bytes, modified_at: None };
            let file = FileEntry { url: "file:///a".parse().unwrap(), name: name.into(), version };
            check_file_limits(&vec![file; file_count]).map_err(|limit| limit.to_string())
        };
        assert_eq!(check_files("a.txt", 50_000, 50_000), Ok(()));
        assert_eq!(check_files("a.txt", 1, 50_001), Err("50,000 documents".into()));
        assert_eq!(check_files("a.pdf", MAX_FILE_BYTES, 21), Ok(()));
        assert_eq!(check_files("a.csv", MAX_FILE_BYTES, 21), Err("4,000 MB of text".into()));
        assert_eq!(check_files("a.pdf", MAX_FILE_BYTES, 501), Err("100 GB".into()));
    }

    #[test]
    fn accepts_a_file_of_any_extension_only_if_it_is_attached_directly() {
        let directory = tempfile::tempdir().unwrap();
        let file_path = directory.path().join("notes.unknown");
        fs::write(&file_path, "x").unwrap();
        let validate_path = |path| validate_attachments(&[resolve_attachment(path).unwrap()]);
        assert_eq!(validate_path(&file_path), Ok(()));
        std::assert_matches!(
            validate_path(directory.path()),
            Err(AppError::Agent(AgentError::DirectoryWithoutDocuments { .. }))
        );
    }

    #[test]
    fn rejects_missing_paths_and_blank_pasted_text() {
        let directory = tempfile::tempdir().unwrap();
        let missing_path = directory.path().join("missing.txt");
        let url = Url::from_file_path(&missing_path).unwrap();
        std::assert_matches!(
            resolve_attachment(&missing_path),
            Err(AppError::Agent(AgentError::AttachmentNotFound { .. }))
        );
        std::assert_matches!(
            validate_attachments(&[Attachment::Path { url: url.clone() }]),
            Err(AppError::Agent(AgentError::AttachmentRemoved { .. }))
        );
        std::assert_matches!(
            validate_attachments(&[Attachment::Pasted { url, text: " \n".into() }]),
            Err(AppError::Agent(AgentError::PastedTextEmpty { .. }))
        );
    }
}
