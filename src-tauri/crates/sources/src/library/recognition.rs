//! Runs OCR on the scanned pages of a library, until a deadline. Each page is stored when it is done, and each file's
//! document is then built from the pages that it has, so that they can be searched while the rest wait.

use std::{io, path::Path, time::Instant};

use footnote_domain::{Activity, ContentHash, ExtractError, ReadError, RefreshPhase, RefreshProgress};
use footnote_extraction::recognize_pages;

use super::{
    file_reader::FileReader,
    manifest::{FileStatus, Manifest},
    monitor::Monitor,
    storage::LibraryStorage,
    walk::FileEntry,
};

pub struct Recognition<'a> {
    pub storage: &'a dyn LibraryStorage,
    pub monitor: &'a Monitor<'a>,
    pub models_directory: &'a Path,
}

impl Recognition<'_> {
    /// Updates the status of each file with pending pages, until the deadline, a cancellation or a storage failure.
    pub fn recognize_files(&self, manifest: &mut Manifest) -> io::Result<()> {
        let reader = FileReader::new(self.storage, self.monitor, manifest);
        for record_index in 0..manifest.records.len() {
            let record = &mut manifest.records[record_index];
            let Some(scan) = record.status.get_pending_scan() else { continue };
            if self.monitor.is_cancelled() || self.is_past_deadline() {
                break;
            }
            // A copy of the file may have been completed in the meantime.
            let is_complete = reader.find_stored_document(scan.content_key)?.is_some();
            let error = if is_complete { None } else { self.recognize_file(&record.file, scan.content_key)?.err() };
            match error {
                Some(ReadError::Extract { cause: ExtractError::Stopped }) => break,
                Some(error) if matches!(record.status, FileStatus::Scanned(_)) => {
                    record.status = FileStatus::Unreadable(error);
                }
                // The file keeps the text that it has.
                Some(_) => {}
                None => reader.reread_file(manifest, record_index)?,
            }
            // A document that no manifest lists would be removed after a kill.
            self.storage.save_manifest(manifest)?;
        }
        Ok(())
    }

    pub fn is_past_deadline(&self) -> bool {
        self.monitor.request.recognition_deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// The outer error is that of storage. The page that is being read at the deadline is completed.
    fn recognize_file(&self, file: &FileEntry, content_key: ContentHash) -> io::Result<Result<(), ReadError>> {
        let mut storage_result = Ok(());
        let mut save_page = |page_number, page| {
            storage_result = self.storage.save_recognized_page(content_key, page_number, &page);
            storage_result.is_ok() && !self.is_past_deadline()
        };
        let result = file.read_content().and_then(|content| {
            if content.compute_key() != content_key {
                return Ok(());
            }
            let stored_pages = self.storage.load_recognized_pages(content_key);
            let pending_pages =
                content.parse_document(&stored_pages, &|_, _| !self.monitor.is_cancelled())?.pending_pages;
            let report_progress = |done_count: u32, pending_count: u32| {
                let stored_count = stored_pages.len() as u32;
                let (done_count, page_count) = (stored_count + done_count, stored_count + pending_count);
                let progress =
                    RefreshProgress { phase: RefreshPhase::Recognizing, done_count, total_count: page_count };
                let build_activity = || Activity::RecognizingText { name: file.name.clone(), done_count, page_count };
                self.monitor.report_progress(progress, build_activity);
                !self.monitor.is_cancelled()
            };
            Ok(recognize_pages(&content.body, &pending_pages, self.models_directory, &report_progress, &mut save_page)?)
        });
        storage_result.map(|()| result)
    }
}
