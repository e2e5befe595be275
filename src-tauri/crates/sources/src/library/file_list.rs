//! Builds a page of the file list from the stored manifests. It never waits for a refresh.

use footnote_domain::{
    AgentLabel, AgentNotice, AttachmentLimit, FileState, LibraryFile, LibraryPage, LibraryQuery, ReadError,
    format_short_name,
};

use super::{
    handle::Library,
    manifest::{FileRecord, FileStatus, ParsedFile},
};

/// Adds the files and notices of `library` to `page`, which has those of the preceding libraries.
pub fn add_library_files(page: &mut LibraryPage, library: &Library, query: &LibraryQuery) {
    let manifest = library.storage.load_manifest().unwrap_or_default();
    let text_limit = library.storage.get_limits().get_text_limit();
    let root_error = manifest.is_root_missing.then(|| match manifest.count_text_bytes() {
        0 => ReadError::FileMissing,
        _ => ReadError::FileMissingWithSnapshot,
    });
    let storage_error = library.storage_error.lock().clone();
    let limit_reasons = manifest.list_exceeded_limits(text_limit.clone()).into_iter().map(format_limit);
    let reasons = root_error.iter().chain(&storage_error).map(ToString::to_string).chain(limit_reasons);
    page.notices.extend(reasons.map(|reason| {
        AgentLabel::AttachmentProblem { name: format_short_name(&library.root_url), reason }.to_string()
    }));

    let is_ocr_installed = library.find_ocr_models().is_some();
    if root_error.is_none() {
        page.pending_scan_count += manifest.list_pending_scans().count() as u32;
        page.needs_ocr_download = page.pending_scan_count > 0 && !is_ocr_installed;
    }

    let query_text = query.text.trim().to_lowercase();
    for FileRecord { file, status } in manifest.records {
        let state = if root_error.is_some() { FileState::Missing } else { get_file_state(&status, is_ocr_installed) };
        page.counts.add_file(state);
        if query.state.is_some_and(|expected| expected != state) || !file.name.to_lowercase().contains(&query_text) {
            continue;
        }
        page.match_count += 1;
        if page.match_count > query.offset && page.files.len() < query.limit as usize {
            let reason = match (&root_error, status) {
                (Some(error), FileStatus::Read(_)) => Some(error.to_string()),
                (Some(_), _) => Some(ReadError::FileMissing.to_string()),
                (None, FileStatus::Omitted { .. }) => Some(format_limit(text_limit.clone())),
                (None, FileStatus::Read(ParsedFile { pending_page_count: page_count @ 1.., .. })) => {
                    Some(AgentLabel::PendingPages { page_count }.to_string())
                }
                (None, status) => status.get_error(is_ocr_installed).map(|error| error.to_string()),
            };
            page.files.push(LibraryFile { url: file.url, name: file.name, state, reason });
        }
    }
}

fn format_limit(limit: AttachmentLimit) -> String {
    AgentNotice::AttachmentsTruncated { limit }.to_string()
}

fn get_file_state(status: &FileStatus, is_ocr_installed: bool) -> FileState {
    match status {
        FileStatus::Pending => FileState::Pending,
        FileStatus::Scanned(_) if is_ocr_installed => FileState::Pending,
        FileStatus::Changed { .. } => FileState::Changed,
        FileStatus::Read(_) => FileState::Read,
        FileStatus::Missing { .. } => FileState::Missing,
        FileStatus::Scanned(_)
        | FileStatus::Unreadable(_)
        | FileStatus::Unsupported
        | FileStatus::Unlisted(_)
        | FileStatus::Omitted { .. } => FileState::Unreadable,
    }
}
