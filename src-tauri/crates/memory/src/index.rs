//! An inverted index of the words of each turn, with the turn's embedding. The texts are stored by `history`.

use std::{collections::BTreeMap, ops::Bound};

use footnote_domain::MemoryRecord;
use footnote_text::{is_stop_word, normalize_word, split_words, stem_word};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::embedder::compute_cosine_similarity;

/// The first byte of a serialized index. Increment it when the fields, the tokenizer or the stemmer change, so that
/// saved indexes are rebuilt.
const LAYOUT_VERSION: u8 = 2;
const MAX_QUERY_WORDS: usize = 40;
/// Longer words are truncated, in the index and in queries, to bound the size of the index.
const MAX_TERM_BYTES: usize = 24;
/// The cosine similarity that unrelated texts stay below. It maps to a `TurnMatch::similarity` of 0.
const UNRELATED_COSINE: f32 = 0.2;
/// The cosine similarity that paraphrases of one question reach. It maps to a `TurnMatch::similarity` of 1.
const EQUIVALENT_COSINE: f32 = 0.8;

#[derive(Default, Serialize, Deserialize)]
pub struct MemoryIndex {
    turns: Vec<IndexedTurn>,
    /// For each term, ascending indexes into `turns`. A word has two terms: its stem, and its normalized form, which
    /// prefix search needs because "runn" is a prefix of "running" but not of "run".
    postings: BTreeMap<Box<str>, Vec<u32>>,
    /// For each conversation ID, the version at which all of its turns were last indexed.
    versions: FxHashMap<Box<str>, u64>,
}

#[derive(Serialize, Deserialize)]
struct IndexedTurn {
    conversation_id: Box<str>,
    turn_index: u32,
    embedding: Option<Vec<i8>>,
    /// When its newest passage was fetched, in Unix seconds. `None` if it has no passages.
    fetched_at: Option<i64>,
}

#[derive(Debug, PartialEq)]
pub struct TurnMatch {
    pub conversation_id: String,
    pub turn_index: u32,
    /// From 0 to 1.
    pub similarity: f32,
}

impl IndexedTurn {
    fn is_recallable_from(&self, conversation_id: &str) -> bool {
        self.fetched_at.is_some() && *self.conversation_id != *conversation_id
    }

    /// Returns the embedding similarity on the scale of `TurnMatch::similarity`, or 0 if an embedding is missing.
    fn compute_semantic_score(&self, query_embedding: Option<&[i8]>) -> f32 {
        let (Some(query_embedding), Some(embedding)) = (query_embedding, &self.embedding) else { return 0.0 };
        let cosine = compute_cosine_similarity(query_embedding, embedding);
        ((cosine - UNRELATED_COSINE) / (EQUIVALENT_COSINE - UNRELATED_COSINE)).clamp(0.0, 1.0)
    }
}

impl MemoryIndex {
    /// Returns `None` if `bytes` are corrupt or have a different `LAYOUT_VERSION`.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes.strip_prefix(&[LAYOUT_VERSION])?).ok()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![LAYOUT_VERSION];
        postcard::to_extend(self, &mut bytes).expect("serializing MemoryIndex to a Vec cannot fail");
        bytes
    }

    /// Removes the conversations that are not in `current_versions`, and reindexes those whose version differs with
    /// `load_records(conversation_id)`. Returns the number of reindexed conversations.
    pub fn sync_conversations(
        &mut self,
        current_versions: Vec<(String, u64)>,
        load_records: impl Fn(&str) -> Vec<(MemoryRecord, Option<Vec<i8>>)>,
    ) -> usize {
        let (unchanged_versions, changed_versions): (Vec<_>, Vec<_>) =
            current_versions.into_iter().partition(|(id, version)| self.versions.get(id.as_str()) == Some(version));
        self.versions = unchanged_versions.into_iter().map(|(id, version)| (id.into(), version)).collect();
        self.remove_unversioned_turns();
        for (id, version) in &changed_versions {
            for (record, embedding) in load_records(id) {
                self.add_record(&record, embedding);
            }
            self.versions.insert(id.as_str().into(), *version);
        }
        changed_versions.len()
    }

    /// Removes the turns of conversations that are not in `versions`, and renumbers the postings.
    fn remove_unversioned_turns(&mut self) {
        let mut new_indexes = Vec::with_capacity(self.turns.len());
        let mut retained_count = 0;
        self.turns.retain(|turn| {
            let is_retained = self.versions.contains_key(&turn.conversation_id);
            new_indexes.push(is_retained.then_some(retained_count));
            retained_count += u32::from(is_retained);
            is_retained
        });
        self.postings.retain(|_, postings| {
            postings.retain_mut(|index| {
                let Some(new_index) = new_indexes[*index as usize] else { return false };
                *index = new_index;
                true
            });
            !postings.is_empty()
        });
    }

    pub fn add_record(&mut self, record: &MemoryRecord, embedding: Option<Vec<i8>>) {
        let index = self.turns.len() as u32;
        let passage_texts =
            record.passages.iter().flat_map(|passage| passage.lines.iter().chain([&passage.source.title]));
        let texts = [&record.question, &record.answer].into_iter().chain(passage_texts);
        let distinct_words: FxHashSet<&str> = texts.flat_map(|text| split_words(text)).collect();
        for word in distinct_words {
            let normalized_word = normalize_word(word);
            self.add_posting(truncate_term(&normalized_word), index);
            let stem = stem_word(word);
            if *stem != *normalized_word {
                self.add_posting(&stem, index);
            }
        }
        self.turns.push(IndexedTurn {
            conversation_id: record.conversation_id.as_str().into(),
            turn_index: record.turn_index,
            embedding,
            fetched_at: record.passages.iter().map(|passage| passage.source.fetched_at.as_second()).max(),
        });
    }

    fn add_posting(&mut self, term: &str, index: u32) {
        match self.postings.get_mut(term) {
            Some(postings) if postings.last() == Some(&index) => {}
            Some(postings) => postings.push(index),
            None => {
                self.postings.insert(term.into(), vec![index]);
            }
        }
    }

    fn get_postings(&self, term: &str) -> &[u32] {
        self.postings.get(term).map_or(&[], Vec::as_slice)
    }

    /// Whether any conversation other than `current_conversation_id` has a turn with passages.
    pub fn can_recall(&self, current_conversation_id: &str) -> bool {
        self.turns.iter().any(|turn| turn.is_recallable_from(current_conversation_id))
    }

    /// Returns the IDs of the conversations that match every word of `query`, in any of their turns. A word matches as
    /// a prefix, which supports incremental search, or by its stem.
    pub fn search_conversations(&self, query: &str) -> FxHashSet<String> {
        let matching_ids = split_words(query)
            .take(MAX_QUERY_WORDS)
            .map(|word| self.find_conversations_with_word(word))
            .reduce(|left, right| &left & &right);
        matching_ids.into_iter().flatten().map(String::from).collect()
    }

    fn find_conversations_with_word(&self, word: &str) -> FxHashSet<&str> {
        let normalized_word = normalize_word(word);
        let prefix = truncate_term(&normalized_word);
        let prefix_postings = self
            .postings
            .range::<str, _>((Bound::Included(prefix), Bound::Unbounded))
            .take_while(|(term, _)| term.starts_with(prefix))
            .flat_map(|(_, postings)| postings);
        // A short prefix yields each turn many times. Flagging the turns first hashes each ID once per turn.
        let mut is_match = vec![false; self.turns.len()];
        for index in prefix_postings.chain(self.get_postings(&stem_word(word))) {
            is_match[*index as usize] = true;
        }
        self.turns
            .iter()
            .zip(is_match)
            .filter(|(_, is_match)| *is_match)
            .map(|(turn, _)| &*turn.conversation_id)
            .collect()
    }

    /// Returns up to `max_count` turns with passages from conversations other than `current_conversation_id`, sorted by
    /// descending similarity and then newest first. The similarity is the higher of the lexical and semantic scores.
    pub fn find_similar_turns(
        &self,
        query: &str,
        query_embedding: Option<&[i8]>,
        current_conversation_id: &str,
        max_count: usize,
    ) -> Vec<TurnMatch> {
        let mut scored_turns: Vec<(&IndexedTurn, f32)> = self
            .turns
            .iter()
            .zip(self.compute_lexical_scores(query))
            .filter(|(turn, _)| turn.is_recallable_from(current_conversation_id))
            .map(|(turn, lexical_score)| (turn, lexical_score.max(turn.compute_semantic_score(query_embedding))))
            .filter(|(_, similarity)| *similarity > 0.0)
            .collect();
        scored_turns.sort_by(|(left_turn, left_similarity), (right_turn, right_similarity)| {
            right_similarity.total_cmp(left_similarity).then(right_turn.fetched_at.cmp(&left_turn.fetched_at))
        });
        scored_turns
            .into_iter()
            .take(max_count)
            .map(|(turn, similarity)| TurnMatch {
                conversation_id: turn.conversation_id.to_string(),
                turn_index: turn.turn_index,
                similarity,
            })
            .collect()
    }

    /// Returns, for each of `turns`, the fraction of the stems of `query` that it contains, weighted by inverse
    /// document frequency. Stop words are ignored.
    fn compute_lexical_scores(&self, query: &str) -> Vec<f32> {
        let mut scores = vec![0.0; self.turns.len()];
        let mut total_idf = 0.0;
        for word in split_words(query).filter(|word| !is_stop_word(word)).take(MAX_QUERY_WORDS) {
            let postings = self.get_postings(&stem_word(word));
            // A stem that occurs in no turn has the weight of one that occurs in a single turn.
            let idf = (1.0 + self.turns.len() as f32 / postings.len().max(1) as f32).ln();
            for index in postings {
                scores[*index as usize] += idf;
            }
            total_idf += idf;
        }
        if total_idf > 0.0 {
            scores.iter_mut().for_each(|score| *score /= total_idf);
        }
        scores
    }
}

fn truncate_term(term: &str) -> &str {
    &term[..term.floor_char_boundary(MAX_TERM_BYTES)]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build_record(conversation_id: &str, turn_index: u32, question: &str) -> MemoryRecord {
        MemoryRecord {
            conversation_id: conversation_id.into(),
            turn_index,
            question: question.into(),
            answer: String::new(),
            passages: Vec::new(),
        }
    }

    /// Builds an index from pairs of conversation ID and question.
    fn build_index(turns: &[(&str, &str)]) -> MemoryIndex {
        let mut index = MemoryIndex::default();
        for (turn_index, (conversation_id, question)) in (0..).zip(turns) {
            index.add_record(&build_record(conversation_id, turn_index, question), None);
        }
        index
    }

    #[test]
    fn searches_by_prefix_across_turns_of_conversation() {
        let index = build_index(&[("a", "Färje timetables"), ("a", "渡轮 in winter"), ("b", "Winter pears")]);
        assert_eq!(Vec::from_iter(index.search_conversations("FARJ wint 渡轮 timetable")), ["a"]);
        assert_eq!(index.search_conversations("winter").len(), 2);
        assert!(index.search_conversations("pears farje").is_empty());
        assert!(index.search_conversations("?").is_empty());
    }

    #[test]
    fn matches_every_prefix_and_inflected_forms() {
        let index = build_index(&[("a", "running ferries")]);
        for query in (1..="running".len()).map(|length| &"running"[..length]).chain(["runs", "ferry"]) {
            assert_eq!(index.search_conversations(query).len(), 1, "{query}");
        }
    }

    #[test]
    fn ranks_turns_by_stems_or_embedding_and_excludes_current_conversation() {
        let mut index = build_index(&[("a", "The ferry"), ("b", "Ferry fares"), ("c", "What are the pears?")]);
        for turn in &mut index.turns {
            turn.fetched_at = Some(0);
        }
        index.turns[2].embedding = Some(vec![127, 0]);
        let find_ids = |embedding, current_id| -> Vec<String> {
            let matches = index.find_similar_turns("What is the fare on ferries?", embedding, current_id, 5);
            matches.into_iter().map(|turn_match| turn_match.conversation_id).collect()
        };
        assert_eq!(find_ids(None, ""), ["b", "a"]);
        assert_eq!(find_ids(Some(&[127, 0]), "b"), ["c", "a"]);
    }

    #[test]
    fn rejects_other_layout_version() {
        let mut bytes = build_index(&[("a", "ferry")]).to_bytes();
        assert!(MemoryIndex::from_bytes(&bytes).is_some());
        bytes[0] = LAYOUT_VERSION - 1;
        assert!(MemoryIndex::from_bytes(&bytes).is_none());
    }

    #[test]
    fn syncs_saved_index_to_same_state_as_rebuild() {
        let mut rng = fastrand::Rng::with_seed(4);
        let mut index = MemoryIndex::default();
        let mut records_by_id: BTreeMap<String, Vec<MemoryRecord>> = BTreeMap::new();
        let mut versions = BTreeMap::new();
        for step in 0..300 {
            let id = rng.u8(..12).to_string();
            if rng.u8(..5) == 0 {
                records_by_id.remove(&id);
                versions.remove(&id);
            } else {
                let record = build_record(&id, step, &format!("w{}x w{}x", rng.u8(..30), rng.u8(..30)));
                if rng.bool() {
                    index.add_record(&record, None);
                }
                records_by_id.entry(id.clone()).or_default().push(record);
                versions.insert(id, step.into());
            }
            if rng.bool() {
                let load_records = |id: &str| records_by_id[id].iter().map(|record| (record.clone(), None)).collect();
                let mut rebuilt_index = MemoryIndex::default();
                rebuilt_index.sync_conversations(versions.clone().into_iter().collect(), load_records);
                index = MemoryIndex::from_bytes(&index.to_bytes()).unwrap();
                index.sync_conversations(versions.clone().into_iter().collect(), load_records);

                assert_eq!(index.turns.len(), rebuilt_index.turns.len());
                assert!(index.postings.keys().eq(rebuilt_index.postings.keys()));
                for term in rebuilt_index.postings.keys() {
                    assert_eq!(index.search_conversations(term), rebuilt_index.search_conversations(term), "{term}");
                }
            }
        }
    }
}
