//! [`CandidateIndex`]: the tantivy index that finds the documents whose passages are worth ranking.
//!
//! It holds terms and document keys, and no text or file name. It is brought up to date by comparing its keys with the
//! expected ones, so it needs no transaction with the manifest.

use std::{
    collections::{HashMap, HashSet},
    panic::{AssertUnwindSafe, catch_unwind},
    time::{Duration, Instant},
};

use footnote_domain::{Activity, ContentHash, RefreshPhase, RefreshProgress};
use footnote_extraction::RankingQuery;
use itertools::Itertools;
use tantivy::{
    Index, IndexWriter, ReloadPolicy, Searcher, TantivyDocument, Term,
    index::SegmentComponent,
    indexer::NoMergePolicy,
    query::{BooleanQuery, BoostQuery, EnableScoring, Query, TermQuery},
    schema::{FAST, Field, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions},
};

use super::{
    monitor::Monitor,
    storage::LibraryStorage,
    terms::{extract_terms, split_into_chunks},
};

const KEY_FIELD: &str = "document";
/// An index with another schema is rebuilt, so the version in this name must change when `extract_terms` does.
const TERMS_FIELD: &str = "terms_v2";
/// It also bounds a segment's size, and so the time to rewrite one after a deletion.
const WRITER_MEMORY_BYTES: usize = 24_000_000;
/// A kill loses the indexing since the last commit.
const COMMIT_INTERVAL: Duration = Duration::from_secs(10);
/// Each refresh with a changed file adds a small segment. They are merged when there are too many.
const MAX_SMALL_SEGMENT_CHUNKS: u32 = 1000;
const MAX_SMALL_SEGMENT_COUNT: usize = 8;
/// Bounds the search time if the query is a pasted page. The rarest terms are kept.
const MAX_QUERY_TERMS: usize = 64;
const BACKGROUND_TERM_WEIGHT: f32 = 0.3;

pub struct CandidateIndex {
    index: Index,
    key_field: Field,
    terms_field: Field,
}

/// The index as of one commit.
pub struct IndexSnapshot {
    searcher: Searcher,
    terms_field: Field,
}

/// The difference between the indexed documents and the expected ones.
pub struct IndexChanges {
    stale_keys: HashSet<u64>,
    new_ids: Vec<ContentHash>,
}

impl IndexChanges {
    pub fn is_empty(&self) -> bool {
        self.stale_keys.is_empty() && self.new_ids.is_empty()
    }
}

impl CandidateIndex {
    /// A damaged index is replaced with an empty one.
    pub fn open(storage: &dyn LibraryStorage) -> tantivy::Result<Self> {
        // tantivy trusts the counts in its metadata file, which has no checksum.
        let open_intact = AssertUnwindSafe(|| Self::open_or_create(storage).ok().filter(Self::is_intact));
        if let Ok(Some(index)) = catch_unwind(open_intact) {
            return Ok(index);
        }
        storage.remove_index()?;
        Self::open_or_create(storage)
    }

    fn open_or_create(storage: &dyn LibraryStorage) -> tantivy::Result<Self> {
        let mut schema = Schema::builder();
        let key_field = schema.add_u64_field(KEY_FIELD, INDEXED | FAST);
        let indexing =
            TextFieldIndexing::default().set_tokenizer("whitespace").set_index_option(IndexRecordOption::WithFreqs);
        let terms_field = schema.add_text_field(TERMS_FIELD, TextOptions::default().set_indexing_options(indexing));
        let index = Index::open_or_create(storage.open_index_directory()?, schema.build())?;
        Ok(Self { index, key_field, terms_field })
    }

    fn is_intact(&self) -> bool {
        // A file that is not on this list is neither validated nor ever removed.
        let managed_files = self.index.directory().list_managed_files();
        let is_managed = self.index.searchable_segment_metas().is_ok_and(|segments| {
            segments.iter().all(|segment| managed_files.contains(&segment.relative_path(SegmentComponent::Terms)))
        });
        is_managed
            && self.index.validate_checksum().is_ok_and(|damaged_files| damaged_files.is_empty())
            && self.list_keys().is_ok()
    }

    pub fn create_snapshot(&self) -> tantivy::Result<IndexSnapshot> {
        let reader = self.index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        Ok(IndexSnapshot { searcher: reader.searcher(), terms_field: self.terms_field })
    }

    fn list_keys(&self) -> tantivy::Result<HashSet<u64>> {
        let mut keys = HashSet::new();
        for segment in self.create_snapshot()?.searcher.segment_readers() {
            let column = segment.fast_fields().u64(KEY_FIELD)?;
            keys.extend(segment.doc_ids_alive().filter_map(|chunk_id| column.first(chunk_id)).dedup());
        }
        Ok(keys)
    }

    pub fn find_changes(&self, expected_ids: impl Iterator<Item = ContentHash>) -> tantivy::Result<IndexChanges> {
        let mut stale_keys = self.list_keys()?;
        let new_ids = expected_ids.filter(|id| !stale_keys.remove(&id.to_short_key())).collect();
        Ok(IndexChanges { stale_keys, new_ids })
    }

    /// Adds the new documents until the refresh is cancelled. In any case it erases the terms of the stale documents,
    /// and the files that a killed update left. Returns the ids of the documents that failed to load.
    pub fn apply_changes(
        &self,
        IndexChanges { stale_keys, new_ids }: IndexChanges,
        storage: &dyn LibraryStorage,
        monitor: &Monitor,
    ) -> tantivy::Result<HashSet<ContentHash>> {
        let mut writer = self.index.writer_with_num_threads(1, WRITER_MEMORY_BYTES)?;
        writer.set_merge_policy(Box::new(NoMergePolicy));
        for key in stale_keys {
            writer.delete_term(Term::from_field_u64(self.key_field, key));
        }
        let lost_ids = self.add_documents(&mut writer, &new_ids, storage, monitor)?;
        writer.commit()?;
        self.merge_segments(&mut writer)?;
        writer.garbage_collect_files().wait()?;
        writer.wait_merging_threads()?;
        Ok(lost_ids)
    }

    fn add_documents(
        &self,
        writer: &mut IndexWriter,
        ids: &[ContentHash],
        storage: &dyn LibraryStorage,
        monitor: &Monitor,
    ) -> tantivy::Result<HashSet<ContentHash>> {
        let mut lost_ids = HashSet::new();
        let mut committed_at = Instant::now();
        for (index, id) in ids.iter().enumerate().take_while(|_| !monitor.is_cancelled()) {
            let (done_count, total_count) = (index as u32, ids.len() as u32);
            let progress = RefreshProgress { phase: RefreshPhase::Indexing, done_count, total_count };
            monitor.report_progress(progress, || Activity::IndexingFiles { done_count, total_count });
            let Ok(document) = storage.load_document(*id) else {
                lost_ids.insert(*id);
                continue;
            };
            for chunk in split_into_chunks(&document.text) {
                let mut entry = TantivyDocument::new();
                entry.add_u64(self.key_field, id.to_short_key());
                entry.add_text(self.terms_field, extract_terms(chunk));
                writer.add_document(entry)?;
            }
            // Only between documents, because one indexed chunk marks its whole document as indexed.
            if committed_at.elapsed() >= COMMIT_INTERVAL {
                writer.commit()?;
                committed_at = Instant::now();
            }
        }
        Ok(lost_ids)
    }

    /// A deleted document's terms stay in its segment until that is rewritten.
    fn merge_segments(&self, writer: &mut IndexWriter) -> tantivy::Result<()> {
        let segments = self.index.searchable_segment_metas()?;
        let segment_ids = segments.into_iter().filter(|segment| segment.has_deletes()).map(|segment| segment.id());
        for segment_id in segment_ids.collect_vec() {
            writer.merge(&[segment_id]).wait()?;
        }
        let segments = self.index.searchable_segment_metas()?.into_iter();
        let small_segments = segments.filter(|segment| segment.num_docs() <= MAX_SMALL_SEGMENT_CHUNKS);
        let small_ids = small_segments.map(|segment| segment.id()).collect_vec();
        if small_ids.len() > MAX_SMALL_SEGMENT_COUNT {
            writer.merge(&small_ids).wait()?;
        }
        Ok(())
    }
}

impl IndexSnapshot {
    /// Maps the short key of each document that has a term of `query` to the BM25 score of its best chunk.
    pub fn score_documents(&self, query: RankingQuery) -> tantivy::Result<HashMap<u64, f32>> {
        let weight = self.build_query(query).weight(EnableScoring::enabled_from_searcher(&self.searcher))?;
        let mut scores = HashMap::new();
        for segment in self.searcher.segment_readers() {
            let column = segment.fast_fields().u64(KEY_FIELD)?;
            weight.for_each(segment, &mut |chunk_id, score| {
                if let Some(key) = column.first(chunk_id) {
                    let best_score: &mut f32 = scores.entry(key).or_default();
                    *best_score = best_score.max(score);
                }
            })?;
        }
        Ok(scores)
    }

    fn build_query(&self, query: RankingQuery) -> BooleanQuery {
        let weighted_terms =
            [(extract_terms(query.text), 1.0), (extract_terms(query.background), BACKGROUND_TERM_WEIGHT)];
        let terms = weighted_terms
            .iter()
            .flat_map(|(terms, weight)| terms.split_whitespace().map(move |term| (term, *weight)))
            .unique_by(|(term, _)| *term);
        let indexed_terms = terms.filter_map(|(term, weight)| {
            let term = Term::from_field_text(self.terms_field, term);
            let chunk_count = self.searcher.doc_freq(&term).ok().filter(|count| *count > 0)?;
            Some((chunk_count, term, weight))
        });
        let rarest_terms = indexed_terms.sorted_by_key(|(chunk_count, ..)| *chunk_count).take(MAX_QUERY_TERMS);
        let clauses = rarest_terms.map(|(_, term, weight)| -> Box<dyn Query> {
            Box::new(BoostQuery::new(Box::new(TermQuery::new(term, IndexRecordOption::WithFreqs)), weight))
        });
        BooleanQuery::union(clauses.collect())
    }
}
