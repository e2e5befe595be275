//! Stores a memory record for each finished turn, and owns the search index and the embedding model for those records.

use std::{path::PathBuf, sync::Arc, thread};

use footnote_agent::Memory;
use footnote_domain::{
    CheckedClaim, MemoryPassage, MemoryRecord, Source, Taint, Turn, Verdict, collect_turn_taints, normalize_whitespace,
};
use footnote_history::{History, is_private};
use footnote_memory::{Embedder, MODEL_FILES, MemoryIndex};
use itertools::Itertools;
use parking_lot::Mutex;

use crate::Result;

/// Applies separately to the question and the answer of a record.
const MAX_TEXT_CHARS: usize = 20_000;
const MAX_LINES_PER_SOURCE: usize = 8;
/// How much of the answer is embedded along with the question.
const MAX_EMBEDDED_ANSWER_CHARS: usize = 200;
/// Below this count of new conversations, reindexing them at startup is faster than saving the index.
const INDEX_SAVE_THRESHOLD: usize = 50;

pub struct MemoryService {
    history: History,
    pub model_directory: PathBuf,
    /// Loaded on first use.
    index: Mutex<Option<MemoryIndex>>,
    /// Loaded on first use, if the model has been downloaded.
    embedder: Mutex<Option<Embedder>>,
}

impl MemoryService {
    pub fn new(history: History, model_directory: PathBuf) -> Self {
        Self { history, model_directory, index: Mutex::default(), embedder: Mutex::default() }
    }

    pub fn has_embedding_model(&self) -> bool {
        MODEL_FILES.iter().all(|file| self.model_directory.join(file.file_name).exists())
    }

    /// Calls `read_index` while holding the index lock, and loads the index first if necessary.
    pub fn with_index<T>(&self, read_index: impl FnOnce(&MemoryIndex) -> T) -> T {
        read_index(self.index.lock().get_or_insert_with(|| self.load_index()))
    }

    /// Updates and saves the index, if it is loaded. Call it after changing the history other than through `save_turn`.
    pub fn refresh_index(&self) {
        if let Some(index) = self.index.lock().as_mut() {
            self.sync_index(index);
            self.history.save_search_index(index.to_bytes());
        }
    }

    /// Deletes the conversations from the history, which also removes the saved index. A loaded index is updated and
    /// saved again in the background, because that takes time proportional to the history.
    pub fn delete_conversations(self: &Arc<Self>, conversation_ids: &[String]) -> Result<()> {
        // Locked, so that no other thread saves an index that still has their words.
        let index = self.index.lock();
        let delete_result = self.history.delete_conversations(conversation_ids);
        if index.is_some() {
            let service = self.clone();
            thread::spawn(move || service.refresh_index());
        }
        delete_result
    }

    /// Saves and indexes the record of `turn`, unless the conversation is private. If `is_recallable` is false, the
    /// record has no passages: a history search finds it, but later turns cannot recall it.
    pub fn save_turn(&self, conversation_id: &str, turn: &Turn, is_recallable: bool) {
        if is_private(conversation_id) {
            return;
        }
        let record = MemoryRecord {
            conversation_id: conversation_id.into(),
            turn_index: turn.index,
            question: truncate_chars(&turn.question, MAX_TEXT_CHARS),
            answer: truncate_chars(&footnote_markdown::render_markdown(&turn.answer), MAX_TEXT_CHARS),
            passages: if is_recallable { collect_passages(turn) } else { Vec::new() },
        };
        let embedding = if record.passages.is_empty() { None } else { self.embed_record(&record) };
        let embedded_memory = (record, embedding);
        // Locked before the write, so that a concurrent `load_index` cannot add the record a second time.
        let mut index = self.index.lock();
        if self.history.save_memory(&embedded_memory).is_ok()
            && let Some(index) = index.as_mut()
        {
            let (record, embedding) = embedded_memory;
            index.add_record(&record, embedding);
        }
    }

    /// Replaces the record of `turn` after its answer was edited. A record that could not be recalled stays so.
    pub fn replace_turn(&self, conversation_id: &str, turn: &Turn) {
        let Some(record) = self.history.load_memory(conversation_id, turn.index) else { return };
        self.save_turn(conversation_id, turn, !record.passages.is_empty());
        // `save_turn` has only added to the index, which still has the words of the previous record.
        self.refresh_index();
    }

    /// Computes the embeddings of records that were saved before the model was downloaded.
    pub fn backfill_embeddings(&self) -> Result<()> {
        for (conversation_id, _) in self.history.list_versions() {
            for (record, embedding) in self.history.load_memories(&conversation_id) {
                if embedding.is_some() || record.passages.is_empty() {
                    continue;
                }
                let embedding = self.embed_record(&record);
                // The conversation may have been deleted while the embedding was computed.
                if self.history.get_summary(&record.conversation_id).is_ok() {
                    self.history.save_memory(&(record, embedding))?;
                }
            }
        }
        self.refresh_index();
        self.history.flush()
    }

    /// Returns up to `limit` recallable records with their similarity to `query`, most similar first.
    pub fn find_similar_records(
        &self,
        query: &str,
        excluded_conversation_id: Option<&str>,
        limit: usize,
    ) -> Vec<(MemoryRecord, f32)> {
        // Checked first, to avoid loading the embedding model when there is nothing to search.
        if !self.has_recallable_records(excluded_conversation_id) {
            return Vec::new();
        }
        let embedding = self.embed_text(query);
        let excluded_id = excluded_conversation_id.unwrap_or_default();
        let matches =
            self.with_index(|index| index.find_similar_turns(query, embedding.as_deref(), excluded_id, limit));
        matches
            .into_iter()
            .filter_map(|turn_match| {
                let record = self.history.load_memory(&turn_match.conversation_id, turn_match.turn_index)?;
                Some((record, turn_match.similarity))
            })
            .collect()
    }

    fn has_recallable_records(&self, excluded_conversation_id: Option<&str>) -> bool {
        self.with_index(|index| index.can_recall(excluded_conversation_id.unwrap_or_default()))
    }

    /// Starts from the saved index to avoid a full scan, after which sled would keep every record in memory.
    fn load_index(&self) -> MemoryIndex {
        let saved_index = self.history.load_search_index().and_then(|bytes| MemoryIndex::from_bytes(&bytes));
        let mut index = saved_index.unwrap_or_default();
        if self.sync_index(&mut index) >= INDEX_SAVE_THRESHOLD {
            self.history.save_search_index(index.to_bytes());
        }
        index
    }

    /// Returns the number of conversations that had to be read from the history.
    fn sync_index(&self, index: &mut MemoryIndex) -> usize {
        index.sync_conversations(self.history.list_versions(), |conversation_id| {
            self.history.load_memories(conversation_id)
        })
    }

    /// Returns `None` if the model is missing or fails.
    fn embed_text(&self, text: &str) -> Option<Vec<i8>> {
        let mut embedder = self.embedder.lock();
        if embedder.is_none() && self.has_embedding_model() {
            *embedder = Embedder::from_directory(&self.model_directory);
        }
        embedder.as_ref()?.embed_text(text)
    }

    fn embed_record(&self, record: &MemoryRecord) -> Option<Vec<i8>> {
        self.embed_text(&format!("{} {}", record.question, truncate_chars(&record.answer, MAX_EMBEDDED_ANSWER_CHARS)))
    }
}

/// The agent's access to memory from one conversation, which excludes that conversation's own records.
pub struct ConversationMemory {
    pub service: Arc<MemoryService>,
    /// `None` outside a conversation.
    pub conversation_id: Option<String>,
}

impl Memory for ConversationMemory {
    fn has_records(&self) -> bool {
        self.service.has_recallable_records(self.conversation_id.as_deref())
    }

    fn find_similar_records(&self, query: &str, limit: usize) -> Vec<(MemoryRecord, f32)> {
        self.service.find_similar_records(query, self.conversation_id.as_deref(), limit)
    }

    fn load_taint(&self, record: &MemoryRecord) -> Option<Taint> {
        let log = self.service.history.load_log(&record.conversation_id).ok()?;
        collect_turn_taints(&log).into_iter().nth(record.turn_index as usize)
    }

    fn record_recall(&self, source_conversation_id: &str, snapshot_id: u32, lines: &[String]) -> Result<()> {
        let Some(conversation_id) = &self.conversation_id else { return Ok(()) };
        self.service.history.record_recall(source_conversation_id, conversation_id, snapshot_id, lines)
    }
}

/// Returns the evidence of `turn`, grouped by source. Recalled sources are skipped, because their passages belong to
/// the conversation that first read them.
fn collect_passages(turn: &Turn) -> Vec<MemoryPassage> {
    turn.sources
        .iter()
        .filter(|source| !source.is_recalled())
        .filter_map(|source| {
            let lines = collect_evidence_lines(&turn.claims, source);
            (!lines.is_empty()).then(|| MemoryPassage { source: source.clone(), lines })
        })
        .collect()
}

/// Returns the distinct quotes from `source`, each preceded by its table headers.
fn collect_evidence_lines(claims: &[CheckedClaim], source: &Source) -> Vec<String> {
    claims
        .iter()
        .filter(|checked_claim| has_usable_evidence(checked_claim))
        .flat_map(|checked_claim| &checked_claim.claim.evidence)
        .filter(|evidence| evidence.source_number == source.number)
        .flat_map(|evidence| evidence.table_headers.iter().chain([&evidence.quote]))
        .map(|line| normalize_whitespace(line))
        .unique()
        .take(MAX_LINES_PER_SOURCE)
        .collect()
}

fn has_usable_evidence(checked_claim: &CheckedClaim) -> bool {
    checked_claim.claim.verdict == Verdict::Found
        || checked_claim.warning.as_ref().is_none_or(|warning| !warning.is_severe)
}

fn truncate_chars(text: &str, max_chars: usize) -> String {
    text.chars().take(max_chars).collect()
}
