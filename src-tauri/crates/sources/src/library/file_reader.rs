//! Reads the new and changed files of a manifest into storage, concurrently. Known content is not parsed again.

use std::{
    collections::HashMap,
    io::{self, ErrorKind},
    sync::{
        atomic::{AtomicUsize, Ordering},
        mpsc,
    },
    thread,
    time::{Duration, Instant},
};

use footnote_domain::{Activity, ContentHash, Document, ExtractError, ReadError, RefreshPhase, RefreshProgress};
use footnote_extraction::{ProgressCallback, has_plain_text_extension};
use jiff::Timestamp;
use parking_lot::Mutex;

use super::{
    manifest::{FileStatus, Manifest, ParsedFile, PendingScan},
    monitor::Monitor,
    storage::LibraryStorage,
    walk::FileEntry,
};

/// Each worker holds a whole file in memory.
const MAX_WORKER_COUNT: usize = 4;
/// The manifest is saved at intervals, for the file list and for the refresh after a kill. The interval grows with the
/// manifest, which bounds the rate of writing.
const MIN_CHECKPOINT_INTERVAL: Duration = Duration::from_secs(1);
const CHECKPOINT_INTERVAL_PER_RECORD: Duration = Duration::from_micros(250);
/// A library larger than this stops growing while [`MIN_FREE_BYTES`] are left for the history and the index.
const MAX_UNCHECKED_BYTES: usize = 4_000_000;
const MIN_FREE_BYTES: u64 = 100_000_000;
/// The disk blocks that a document and its parse record take however short the text is.
const DOCUMENT_OVERHEAD_BYTES: usize = 16_384;

pub struct FileReader<'a> {
    storage: &'a dyn LibraryStorage,
    monitor: &'a Monitor<'a>,
    /// Maps the content key of each file that this library has parsed to the id of its document.
    document_ids: Mutex<HashMap<ContentHash, ContentHash>>,
    /// The text of the files that are read.
    text_bytes: AtomicUsize,
}

impl<'a> FileReader<'a> {
    /// The documents of `previous` must still be stored.
    pub fn new(storage: &'a dyn LibraryStorage, monitor: &'a Monitor<'a>, previous: &Manifest) -> Self {
        let complete_parses = previous.list_stored_parses().filter(|parse| parse.pending_page_count == 0);
        let document_ids = complete_parses.map(|parse| (parse.content_key, parse.document_id)).collect();
        Self { storage, monitor, document_ids: Mutex::new(document_ids), text_bytes: AtomicUsize::new(0) }
    }

    /// Updates the status of each file that needs reading, until the refresh is cancelled or storage fails.
    pub fn read_files(&self, manifest: &mut Manifest) -> io::Result<()> {
        self.text_bytes.store(manifest.count_text_bytes(), Ordering::Relaxed);
        let records = manifest.records.iter().enumerate().filter(|(_, record)| record.status.needs_reading());
        let mut queue: Vec<_> = records.collect();
        // Under the text limit, a file that was read before takes precedence over a new one.
        queue.sort_by_key(|(_, record)| record.status == FileStatus::Pending);
        let queue: Vec<_> = queue.into_iter().map(|(index, record)| (index, record.file.clone())).collect();
        let next_index = AtomicUsize::new(0);
        let worker_count = thread::available_parallelism().map_or(2, usize::from).min(MAX_WORKER_COUNT);

        thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            for _ in 0..worker_count.min(queue.len()) {
                let (sender, queue, next_index) = (sender.clone(), &queue, &next_index);
                scope.spawn(move || self.run_worker(queue, next_index, &sender));
            }
            drop(sender);
            let checkpoint_interval =
                MIN_CHECKPOINT_INTERVAL.max(CHECKPOINT_INTERVAL_PER_RECORD * manifest.records.len() as u32);
            let mut saved_at = Instant::now();
            // An early return drops `receiver`, which ends each worker after its current file.
            for (record_index, status) in receiver {
                manifest.records[record_index].status = status?;
                if saved_at.elapsed() >= checkpoint_interval {
                    self.storage.save_manifest(manifest)?;
                    saved_at = Instant::now();
                }
            }
            Ok(())
        })
    }

    /// Builds the document of one file again, with the pages that have been recognized since it was read.
    pub fn reread_file(&self, manifest: &mut Manifest, record_index: usize) -> io::Result<()> {
        let record = &manifest.records[record_index];
        let own_bytes = record.status.get_current_parse().map_or(0, |parse| parse.text_bytes);
        self.text_bytes.store(manifest.count_text_bytes() - own_bytes, Ordering::Relaxed);
        let status = self.read_file(&record.file, &|_, _| !self.monitor.is_cancelled())?;
        if !is_cancelled_parse(&status) {
            manifest.records[record_index].status = status;
        }
        Ok(())
    }

    /// `queue` has each file with the index of its record.
    fn run_worker(
        &self,
        queue: &[(usize, FileEntry)],
        next_index: &AtomicUsize,
        sender: &mpsc::Sender<(usize, io::Result<FileStatus>)>,
    ) {
        while !self.monitor.is_cancelled() {
            let queue_index = next_index.fetch_add(1, Ordering::Relaxed);
            let Some((record_index, file)) = queue.get(queue_index) else { return };
            let report_progress = |parsed_pages, page_count| {
                let (done_count, total_count) = (queue_index as u32, queue.len() as u32);
                let progress = RefreshProgress { phase: RefreshPhase::Reading, done_count, total_count };
                self.monitor.report_progress(progress, || Activity::ReadingFile {
                    name: file.name.clone(),
                    file_number: queue_index + 1,
                    file_count: queue.len(),
                    parsed_pages,
                    page_count,
                });
                !self.monitor.is_cancelled()
            };
            report_progress(0, 0);
            let status = self.read_file(file, &report_progress);
            if status.as_ref().is_ok_and(is_cancelled_parse) || sender.send((*record_index, status)).is_err() {
                return;
            }
        }
    }

    /// Fails only if storage fails. Nothing is stored of a file beyond the text limit.
    fn read_file(&self, file: &FileEntry, report_progress: ProgressCallback) -> io::Result<FileStatus> {
        let max_text_bytes = self.storage.get_limits().max_text_bytes;
        let estimated_bytes = file.estimate_text_bytes();
        if self.text_bytes.load(Ordering::Relaxed) + estimated_bytes > max_text_bytes {
            return Ok(FileStatus::Omitted { text_bytes: estimated_bytes });
        }
        let content = match file.read_content() {
            Ok(content) => content,
            Err(error) => return Ok(FileStatus::Unreadable(error)),
        };
        let content_key = content.compute_key();
        let mut pending_page_count = 0;
        let (document, text_bytes) = match self.find_stored_document(content_key)? {
            Some((document_id, text_bytes)) => (ParseResult::Stored(document_id), text_bytes),
            None => match content.parse_document(&self.storage.load_recognized_pages(content_key), report_progress) {
                Ok(document) if document.parts.is_empty() => {
                    return Ok(FileStatus::Scanned(PendingScan {
                        content_key,
                        page_count: document.pending_pages.len(),
                    }));
                }
                Ok(document) => {
                    pending_page_count = document.pending_pages.len();
                    let text_bytes = document.text.len();
                    (ParseResult::New(Box::new(document)), text_bytes)
                }
                Err(error) => return Ok(FileStatus::Unreadable(error)),
            },
        };
        drop(content);

        let add_text = |total_bytes: usize| Some(total_bytes + text_bytes).filter(|sum| *sum <= max_text_bytes);
        let Ok(previous_bytes) = self.text_bytes.try_update(Ordering::Relaxed, Ordering::Relaxed, add_text) else {
            return Ok(FileStatus::Omitted { text_bytes });
        };
        let document_id = match document {
            ParseResult::Stored(document_id) => document_id,
            ParseResult::New(document) => {
                self.check_free_space(previous_bytes + text_bytes)?;
                self.storage.save_document(*document)?
            }
        };
        if pending_page_count == 0 {
            self.document_ids.lock().insert(content_key, document_id);
            // A record for other libraries takes two disk blocks, and plain text parses as fast as its document loads.
            if !has_plain_text_extension(&file.name) {
                self.storage.save_parse_record(content_key, document_id)?;
            }
        }
        Ok(FileStatus::Read(ParsedFile {
            content_key,
            document_id,
            text_bytes,
            parsed_at: Timestamp::now(),
            pending_page_count,
        }))
    }

    /// Returns the id and the text length of an intact document for `content_key`, which this library then references.
    pub fn find_stored_document(&self, content_key: ContentHash) -> io::Result<Option<(ContentHash, usize)>> {
        let own_id = self.document_ids.lock().get(&content_key).copied();
        let Some(id) = own_id.or_else(|| self.storage.find_parse_record(content_key)) else { return Ok(None) };
        self.storage.reference_document(id)?;
        Ok(self.storage.load_document(id).ok().map(|document| (id, document.text.len())))
    }

    fn check_free_space(&self, total_text_bytes: usize) -> io::Result<()> {
        let library_bytes = total_text_bytes + self.document_ids.lock().len() * DOCUMENT_OVERHEAD_BYTES;
        let is_nearly_full = library_bytes > MAX_UNCHECKED_BYTES
            && self.storage.get_free_bytes().is_some_and(|free_bytes| free_bytes < MIN_FREE_BYTES);
        if is_nearly_full { Err(ErrorKind::StorageFull.into()) } else { Ok(()) }
    }
}

/// The failure of a cancelled parse says nothing about the file.
fn is_cancelled_parse(status: &FileStatus) -> bool {
    matches!(status, FileStatus::Unreadable(ReadError::Extract { cause: ExtractError::Stopped }))
}

enum ParseResult {
    Stored(ContentHash),
    New(Box<Document>),
}
