//! One pass that brings a library up to date: scan the disk, read what changed, update the index, and clean up.
//!
//! Each step compares what is stored with what is expected, so the next pass continues one that was stopped or killed.

use std::{
    collections::HashSet,
    io::{self, ErrorKind},
    panic::resume_unwind,
    path::Path,
    sync::Arc,
    thread,
};

use footnote_domain::{Activity, ContentHash, ReadError, RefreshProgress};
use tantivy::TantivyError;
use url::Url;

use super::{
    file_reader::FileReader,
    index::CandidateIndex,
    manifest::{FileStatus, Manifest},
    monitor::Monitor,
    recognition::Recognition,
    scan::{Scan, remove_stale_records},
    storage::LibraryStorage,
    view::{LibraryView, is_within_ranking_budget},
    walk::walk_root,
};

/// The caller must have exclusive access to `storage`.
pub struct Refresh<'a> {
    pub root_url: &'a Url,
    pub storage: &'a Arc<dyn LibraryStorage>,
    pub monitor: &'a Monitor<'a>,
    /// `None` unless the OCR models are installed.
    pub models_directory: Option<&'a Path>,
}

impl Refresh<'_> {
    /// If the refresh is cancelled or storage fails, the view has what was read until then.
    pub fn build_view(&self) -> LibraryView {
        self.monitor.report_progress(RefreshProgress::default(), || Activity::CheckingFiles);
        let (mut manifest, mut index) = (Manifest::default(), None);
        let result = self.scan_root().and_then(|(previous, scanned_manifest)| {
            manifest = scanned_manifest;
            let lost_ids = self.apply_changes(previous, &mut manifest, &mut index)?;
            if lost_ids.is_empty() {
                return Ok(());
            }
            let previous = manifest.clone();
            requeue_documents(&mut manifest, &lost_ids);
            self.apply_changes(previous, &mut manifest, &mut index).map(drop)
        });
        let snapshot = index.as_ref().map(CandidateIndex::create_snapshot).transpose().map_err(to_io_error);
        let (index, snapshot_error) = snapshot.map_or_else(|error| (None, Some(error)), |index| (index, None));
        let storage_error = result.err().or(snapshot_error);
        let is_recognition_unfinished = storage_error.is_none()
            && self.create_recognition(&manifest).is_some_and(|recognition| recognition.is_past_deadline());
        LibraryView {
            is_ocr_installed: self.models_directory.is_some(),
            is_recognition_unfinished,
            root_url: self.root_url.clone(),
            manifest,
            storage: self.storage.clone(),
            index,
            storage_error: storage_error.map(|error| ReadError::StorageFailed { cause: error.kind().to_string() }),
            loaded_documents: Default::default(),
        }
    }

    /// Removes every name and text that is no longer on the user's disk. `monitor` must be cancelled, so that nothing
    /// is read or indexed.
    pub fn remove_stale_data(&self) -> io::Result<()> {
        let (previous, mut manifest) = self.scan_root()?;
        remove_stale_records(&mut manifest, self.root_url);
        self.apply_changes(previous, &mut manifest, &mut None).map(drop)
    }

    /// Returns `None` unless OCR is installed and has pages to read.
    fn create_recognition(&self, manifest: &Manifest) -> Option<Recognition<'_>> {
        let has_pending_scans = !manifest.is_root_missing && manifest.list_pending_scans().next().is_some();
        let models_directory = self.models_directory.filter(|_| has_pending_scans)?;
        Some(Recognition { storage: &**self.storage, monitor: self.monitor, models_directory })
    }

    /// Returns the stored manifest and the one for the current state of the disk.
    fn scan_root(&self) -> io::Result<(Manifest, Manifest)> {
        let (previous, walk) = thread::scope(|scope| {
            let loading = scope.spawn(|| self.storage.load_manifest());
            let walk = walk_root(self.root_url);
            (loading.join().unwrap_or_else(|panic| resume_unwind(panic)), walk)
        });
        let previous = previous?;
        let scan = Scan {
            root_url: self.root_url,
            limits: self.storage.get_limits(),
            should_retry_failures: self.monitor.request.should_retry_failures,
        };
        let manifest = scan.build_manifest(&previous, walk);
        Ok((previous, manifest))
    }

    /// Sets `index` if the library has one, also on failure. Returns the ids of the documents that storage has lost.
    fn apply_changes(
        &self,
        previous: Manifest,
        manifest: &mut Manifest,
        index: &mut Option<CandidateIndex>,
    ) -> io::Result<HashSet<ContentHash>> {
        if !self.storage.is_referenced() {
            return Err(ErrorKind::NotFound.into());
        }
        let has_unread_files =
            !manifest.is_root_missing && manifest.records.iter().any(|record| record.status.needs_reading());
        let mut read_result = Ok(());
        if has_unread_files || *manifest != previous {
            manifest.is_clean = false;
            read_result = self.storage.save_manifest(manifest);
        }
        if has_unread_files && read_result.is_ok() {
            let reader = FileReader::new(&**self.storage, self.monitor, &previous);
            drop(previous);
            read_result = reader.read_files(manifest).and(self.storage.save_manifest(manifest));
        }
        if let Some(recognition) = self.create_recognition(manifest).filter(|_| read_result.is_ok()) {
            manifest.is_clean = false;
            read_result = self.storage.save_manifest(manifest).and_then(|()| recognition.recognize_files(manifest));
        }
        let index_result = self.update_index(manifest, index).map_err(to_io_error);
        if !manifest.is_clean {
            let ids = manifest.list_stored_parses().flat_map(|parse| [parse.content_key, parse.document_id]);
            let scan_keys = manifest.list_pending_scans().map(|scan| scan.content_key);
            self.storage.retain_objects(&ids.chain(scan_keys).collect())?;
            manifest.is_clean = index_result.is_ok();
            self.storage.save_manifest(manifest)?;
        }
        read_result.and(index_result)
    }

    fn update_index(
        &self,
        manifest: &mut Manifest,
        index: &mut Option<CandidateIndex>,
    ) -> tantivy::Result<HashSet<ContentHash>> {
        let documents = manifest.list_documents();
        *index = None;
        if is_within_ranking_budget(documents.len(), documents.iter().map(|parse| parse.text_bytes).sum()) {
            self.storage.remove_index()?;
            return Ok(HashSet::new());
        }
        let index = index.insert(CandidateIndex::open(&**self.storage)?);
        let changes = index.find_changes(documents.iter().map(|parse| parse.document_id))?;
        if manifest.is_clean {
            if changes.is_empty() {
                return Ok(HashSet::new());
            }
            manifest.is_clean = false;
            self.storage.save_manifest(manifest)?;
        }
        index.apply_changes(changes, &**self.storage, self.monitor)
    }
}

fn requeue_documents(manifest: &mut Manifest, lost_ids: &HashSet<ContentHash>) {
    for record in &mut manifest.records {
        if record.status.get_stored_parse().is_some_and(|parse| lost_ids.contains(&parse.document_id)) {
            record.status = FileStatus::Changed { previous: None };
        }
    }
}

fn to_io_error(error: TantivyError) -> io::Error {
    match error {
        TantivyError::IoError(error) => error.kind().into(),
        error => io::Error::other(error),
    }
}
