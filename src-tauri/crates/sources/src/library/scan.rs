//! Compares a manifest with the disk. No file is read.

use std::{
    collections::{HashMap, HashSet},
    io::{self, ErrorKind},
};

use footnote_domain::{ExtractError, ReadError};
use footnote_extraction::PARSER_VERSION;
use jiff::{SignedDuration, Timestamp};
use url::Url;

use super::{
    limits::{DocumentQuota, ENTRY_LIMIT, LibraryLimits},
    manifest::{FileRecord, FileStatus, Manifest},
    walk::{FileEntry, Walk, find_file},
};

/// How long a missing file stays listed. It bounds the manifest of a directory whose files come and go.
const MISSING_FILE_TTL: SignedDuration = SignedDuration::from_hours(30 * 24);

pub struct Scan<'a> {
    pub root_url: &'a Url,
    pub limits: LibraryLimits,
    /// Whether an unchanged file that failed to parse is read again.
    pub should_retry_failures: bool,
}

impl Scan<'_> {
    /// Returns the manifest for `walk`, which is `None` if the root is missing. A file that is unchanged since
    /// `previous` keeps its status.
    pub fn build_manifest(&self, previous: &Manifest, walk: Option<Walk>) -> Manifest {
        // The mount point of an unplugged drive is an empty directory, whose saved text must not be erased.
        let walk = walk.filter(|walk| !walk.is_root_empty || previous.list_stored_parses().next().is_none());
        let Some(Walk { mut files, failed_directories, is_truncated, .. }) = walk else {
            return Manifest { is_root_missing: true, ..previous.clone() };
        };
        let walked_urls: HashSet<&Url> = files
            .iter()
            .chain(failed_directories.iter().map(|(directory, _)| directory))
            .map(|file| &file.url)
            .collect();
        let absent_records = previous.records.iter().filter(|record| !walked_urls.contains(&record.file.url));
        let is_incomplete = is_truncated || !failed_directories.is_empty();
        let mut missing_records = Vec::new();
        for record in absent_records.collect::<Vec<_>>() {
            // An incomplete walk may not have reached this file.
            let is_present =
                |error: &io::Error| !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
            match is_incomplete.then(|| find_file(&record.file.url, &record.file.name)) {
                Some(Ok(file)) => files.push(file),
                Some(Err(error)) if is_present(&error) && record.status.get_stored_parse().is_some() => {
                    files.push(record.file.clone());
                }
                _ => missing_records.extend(build_missing_record(record)),
            }
        }

        let previous_records: HashMap<&Url, &FileRecord> =
            previous.records.iter().map(|record| (&record.file.url, record)).collect();
        let is_same_parser = previous.parser_version == PARSER_VERSION;
        let records = files.into_iter().map(|file| {
            let status = self.resolve_status(&file, previous_records.get(&file.url).copied(), is_same_parser);
            FileRecord { file, status }
        });
        let mut manifest = Manifest {
            parser_version: PARSER_VERSION,
            records: records.collect(),
            exceeded_limit: is_truncated.then_some(ENTRY_LIMIT),
            is_root_missing: false,
            is_clean: previous.is_clean,
        };
        self.remove_excess_records(&mut manifest);
        self.requeue_omitted_files(&mut manifest);
        let failed_records = failed_directories
            .into_iter()
            .map(|(file, error)| FileRecord { file, status: FileStatus::Unlisted(error) });
        manifest.records.extend(failed_records.chain(missing_records));
        manifest
    }

    fn resolve_status(&self, file: &FileEntry, previous: Option<&FileRecord>, is_same_parser: bool) -> FileStatus {
        if !file.is_document(self.root_url) {
            return FileStatus::Unsupported;
        }
        let Some(FileRecord { file: previous_file, status }) = previous else { return FileStatus::Pending };
        match status {
            FileStatus::Pending | FileStatus::Missing { .. } | FileStatus::Unsupported | FileStatus::Unlisted(_) => {
                FileStatus::Pending
            }
            _ if previous_file.version != file.version || !is_same_parser => {
                FileStatus::Changed { previous: status.get_stored_parse().copied() }
            }
            FileStatus::Unreadable(_) if self.should_retry_failures => FileStatus::Pending,
            // A file that was locked or offline is no fault of its content.
            FileStatus::Unreadable(
                ReadError::OpenFailed { .. }
                | ReadError::Extract { cause: ExtractError::SpawnFailed { .. } | ExtractError::OcrModelFailed { .. } },
            ) if file.can_open() => FileStatus::Pending,
            _ => status.clone(),
        }
    }

    /// The files that were read before are counted first, so that a directory that has grown loses only new ones.
    fn remove_excess_records(&self, manifest: &mut Manifest) {
        let mut quota = DocumentQuota::new(self.limits);
        let mut is_excess = vec![false; manifest.records.len()];
        for is_new in [false, true] {
            for (index, FileRecord { file, status }) in manifest.records.iter().enumerate() {
                if *status != FileStatus::Unsupported
                    && (*status == FileStatus::Pending) == is_new
                    && let Err(limit) = quota.add_document(file.version.size_bytes)
                {
                    is_excess[index] = true;
                    manifest.exceeded_limit = Some(limit);
                }
            }
        }
        let mut is_excess = is_excess.into_iter();
        manifest.records.retain(|_| is_excess.next() == Some(false));
    }

    fn requeue_omitted_files(&self, manifest: &mut Manifest) {
        let mut remaining_bytes = self.limits.max_text_bytes.saturating_sub(manifest.count_text_bytes());
        for record in &mut manifest.records {
            if let FileStatus::Omitted { text_bytes } = record.status
                && text_bytes <= remaining_bytes
            {
                remaining_bytes -= text_bytes;
                record.status = FileStatus::Pending;
            }
        }
    }
}

/// Only a file that was read is worth reporting as missing.
fn build_missing_record(record: &FileRecord) -> Option<FileRecord> {
    let now = Timestamp::now();
    let detected_at = match record.status {
        FileStatus::Missing { detected_at } => detected_at,
        FileStatus::Read(_) | FileStatus::Changed { .. } => now,
        _ => return None,
    };
    let record = FileRecord { file: record.file.clone(), status: FileStatus::Missing { detected_at } };
    (now.duration_since(detected_at) < MISSING_FILE_TTL).then_some(record)
}

/// Removes from a scanned `manifest` every name and text that is no longer on the user's disk. A missing directory is
/// exempt, since it may be on an unplugged drive and the remaining owners have no other copy of its text.
pub fn remove_stale_records(manifest: &mut Manifest, root_url: &Url) {
    let is_root_missing = manifest.is_root_missing;
    manifest.records.retain(|FileRecord { file, status }| {
        let is_missing = matches!(status, FileStatus::Missing { .. }) || (is_root_missing && file.url == *root_url);
        !is_missing
    });
    for record in &mut manifest.records {
        if let FileStatus::Changed { previous } = &mut record.status {
            *previous = None;
        }
    }
}
