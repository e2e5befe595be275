//! [`LibraryView`]: a library as one refresh left it, which a turn searches and reads.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Weak},
};

use footnote_domain::{AgentError, AttachmentLimit, ContentHash, Document, ReadError, format_short_name};
use footnote_extraction::RankingQuery;
use parking_lot::Mutex;
use url::Url;

use super::{
    index::IndexSnapshot,
    manifest::{FileRecord, Manifest, ParsedFile},
    original::Original,
    storage::LibraryStorage,
};

/// Ranking takes time in proportion to the text, so it gets only the best candidates within these bounds.
const MAX_CANDIDATE_COUNT: usize = 200;
const MAX_CANDIDATE_BYTES: usize = 800_000;
/// This many documents get a share of the passages, so a higher bound on the text applies to them.
const MIN_CANDIDATE_COUNT: usize = 12;
const MAX_LEADING_CANDIDATE_BYTES: usize = 100_000_000;

/// Whether `document_count` documents with `text_bytes` in total can be ranked at once. A library that can has no index.
pub fn is_within_ranking_budget(document_count: usize, text_bytes: usize) -> bool {
    document_count <= 1
        || (document_count <= MIN_CANDIDATE_COUNT && text_bytes <= MAX_LEADING_CANDIDATE_BYTES)
        || (document_count <= MAX_CANDIDATE_COUNT && text_bytes <= MAX_CANDIDATE_BYTES)
}

pub struct LibraryView {
    pub(super) root_url: Url,
    pub(super) manifest: Manifest,
    pub(super) storage: Arc<dyn LibraryStorage>,
    pub(super) index: Option<IndexSnapshot>,
    /// Set if storage failed, so that some files are not read or not indexed.
    pub storage_error: Option<ReadError>,
    pub is_ocr_installed: bool,
    /// Whether OCR ran out of time, so that the next refresh continues it.
    pub(super) is_recognition_unfinished: bool,
    /// Avoids a second copy of a document that the turn still holds.
    pub(super) loaded_documents: Mutex<HashMap<ContentHash, Weak<Document>>>,
}

impl LibraryView {
    pub fn get_records(&self) -> &[FileRecord] {
        &self.manifest.records
    }

    /// The number of scanned pages that OCR has not read yet, in files that have some text.
    pub fn count_pending_pages(&self) -> usize {
        let parses = self.manifest.records.iter().filter_map(|record| record.status.get_current_parse());
        parses.map(|parse| parse.pending_page_count).sum()
    }

    /// If it is, the records are as they were when the root last existed.
    pub fn is_root_missing(&self) -> bool {
        self.manifest.is_root_missing
    }

    pub fn list_exceeded_limits(&self) -> Vec<AttachmentLimit> {
        self.manifest.list_exceeded_limits(self.storage.get_limits().get_text_limit())
    }

    /// Returns `None` unless the file of record `record_index` is read.
    pub fn get_original(&self, record_index: usize) -> Option<Original> {
        let FileRecord { file, status } = self.manifest.records.get(record_index)?;
        Some(Original::File { file: Box::new(file.clone()), content_key: status.get_current_parse()?.content_key })
    }

    /// If the stored document is lost, the file is parsed again. Returns `None` if that fails too.
    pub fn load_document(&self, record_index: usize) -> Option<Arc<Document>> {
        let FileRecord { file, status } = self.manifest.records.get(record_index)?;
        let ParsedFile { document_id: id, content_key, .. } = *status.get_current_parse()?;
        if let Some(document) = self.loaded_documents.lock().get(&id).and_then(Weak::upgrade) {
            return Some(document);
        }
        let parse_file = || {
            let recognized_pages = self.storage.load_recognized_pages(content_key);
            file.read_content()?.parse_document(&recognized_pages, &|_, _| true).map(Arc::new)
        };
        let document = self
            .storage
            .load_document(id)
            .or_else(|_| parse_file())
            .ok()
            .filter(|document| !document.parts.is_empty())?;
        self.loaded_documents.lock().insert(id, Arc::downgrade(&document));
        Some(document)
    }

    /// Returns the indexes of the records whose documents are to be ranked for `query`: all that are read if the
    /// ranking budget allows, and otherwise those that the index scores highest, with one file for each document.
    pub fn select_candidates(&self, query: RankingQuery) -> Result<HashSet<usize>, AgentError> {
        let records = self.manifest.records.iter().enumerate();
        let mut files: Vec<(usize, &ParsedFile)> =
            records.filter_map(|(index, record)| Some((index, record.status.get_current_parse()?))).collect();
        if is_within_ranking_budget(files.len(), self.manifest.count_text_bytes()) {
            return Ok(files.into_iter().map(|(record_index, _)| record_index).collect());
        }
        let mut seen_ids = HashSet::new();
        files.retain(|(_, parse)| seen_ids.insert(parse.document_id));

        let scores = self.index.as_ref().map(|index| index.score_documents(query)).transpose().map_err(|error| {
            AgentError::IndexSearchFailed { name: format_short_name(&self.root_url), cause: error.to_string() }
        })?;
        // Without an index every document counts as a match.
        let get_score = |parse: &ParsedFile| match &scores {
            Some(scores) => scores.get(&parse.document_id.to_short_key()).copied().unwrap_or_default(),
            None => 1.0,
        };
        let mut scored_files: Vec<_> =
            files.into_iter().map(|(index, parse)| (get_score(parse), index, parse)).collect();
        scored_files.sort_by(|(left_score, ..), (right_score, ..)| right_score.total_cmp(left_score));

        let mut record_indexes = HashSet::new();
        let mut text_bytes = 0;
        for (score, record_index, parse) in scored_files {
            // A query that matches little, such as "Summarize these", still gets the first documents.
            if score == 0.0 && record_indexes.len() >= MIN_CANDIDATE_COUNT {
                break;
            }
            if is_within_ranking_budget(record_indexes.len() + 1, text_bytes + parse.text_bytes) {
                record_indexes.insert(record_index);
                text_bytes += parse.text_bytes;
            }
        }
        Ok(record_indexes)
    }
}
