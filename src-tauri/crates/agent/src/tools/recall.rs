//! The `recall` tool, which shows source passages from the user's other conversations, and automatic recall.

use std::sync::Arc;

use footnote_domain::{
    Document, Event, LogEntry, MemoryPassage, MemoryRecord, Metadata, PartKind, Source, StepSummary, Taint, ToolCall,
    ToolDetails, ToolResult, list_scoped_turns,
};
use footnote_markdown::SourceResolver;
use footnote_sources::{LoadedDocument, SourceCandidate};
use footnote_text::{is_stop_word, split_words};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{
    excerpt::{ShownExcerpt, show_whole_document},
    output::{ToolError, ToolOutput},
    tool::Tool,
};
use crate::{agent_context::AgentContext, blocking::run_blocking, memory::Memory, turn_context::TurnContext};

const MAX_RECALLED_TURNS: usize = 3;
const MAX_RECALLED_SOURCES: usize = 4;
/// A follow-up with fewer words than this, not counting stop words, takes its topic from the earlier questions.
const MIN_TOPIC_WORDS: usize = 4;

#[derive(Clone, Copy)]
struct RecallPolicy {
    min_similarity: f32,
    includes_private_text: bool,
}

const TOOL_CALL_POLICY: RecallPolicy = RecallPolicy { min_similarity: 0.35, includes_private_text: true };
/// A turn that used private text reaches the model only through an explicit call.
const AUTOMATIC_POLICY: RecallPolicy = RecallPolicy { min_similarity: 0.75, includes_private_text: false };

#[derive(Deserialize, JsonSchema)]
pub struct Recall {
    query: String,
}

impl Tool for Recall {
    const NAME: &str = "recall";
    const DESCRIPTION: &str = include_str!("../../prompts/recall.txt");

    fn is_available(turn: &TurnContext) -> bool {
        // Without a model the caller is the user, who gets an empty result instead of an unknown-tool error.
        turn.config.memory.as_ref().is_some_and(|memory| turn.config.models.is_none() || memory.has_records())
    }

    fn summarize_call(&self) -> StepSummary {
        StepSummary::Recall { query: self.query.clone() }
    }

    async fn execute_call(self, agent: &AgentContext) -> Result<ToolOutput, ToolError> {
        let output = recall_passages(agent, self.query, TOOL_CALL_POLICY).await;
        let empty_result_text =
            agent.turn.gate.find_withholding_instruction().unwrap_or("Nothing in earlier research is about that.");
        Ok(output.unwrap_or_else(|| ToolOutput::from_text(empty_result_text)))
    }
}

/// Returns an instruction with the earlier research that closely matches the question, and logs it as a tool call.
pub async fn recall_automatically(agent: &AgentContext) -> Option<String> {
    let ToolOutput { text, details } =
        recall_passages(agent, agent.sink.read_log(build_automatic_query), AUTOMATIC_POLICY).await?;
    let call = ToolCall { id: "recalled".into(), name: Recall::NAME.into(), input: json!({ "query": agent.question }) };
    let result = ToolResult { id: call.id.clone(), output: text.clone(), is_error: false };
    agent.sink.record_event(Event::ToolCallStarted { call, summary: StepSummary::AutomaticRecall.to_string() });
    agent.sink.record_event(Event::ToolCallFinished { result, details });
    Some(format!(
        "(Added by Footnote: from the user's earlier research. Search again for whatever may have changed.)\n{text}"
    ))
}

/// Returns the last question of `log`, and the earlier ones back to one with [`MIN_TOPIC_WORDS`]. On its own,
/// "And in 2025?" would fully match any research that mentions the year.
fn build_automatic_query(log: &[LogEntry]) -> String {
    let mut questions = Vec::new();
    for turn in list_scoped_turns(log).iter().rev().filter(|turn| !turn.is_withheld) {
        let Event::TurnStarted { question, .. } = &turn.entries[0].event else { continue };
        questions.push(question.as_str());
        // Counted for each question, because several short follow-ups together still name no topic.
        if split_words(question).filter(|word| !is_stop_word(word)).count() >= MIN_TOPIC_WORDS {
            break;
        }
    }
    questions.join(" ")
}

/// Returns `None` if no passage qualifies. A page that is already a source of this conversation is skipped.
async fn recall_passages(agent: &AgentContext, query: String, policy: RecallPolicy) -> Option<ToolOutput> {
    let turn = &agent.turn;
    let memory = turn.config.memory.as_ref()?;
    let task_memory = Arc::clone(memory);
    let records = run_blocking(move || find_records(&*task_memory, &query, policy)).await.ok()?;

    let mut excerpts = Vec::new();
    for (mut record, taint) in records {
        record.passages.retain(|MemoryPassage { source, .. }| {
            turn.config.site_rules.is_allowed(&source.url)
                && (policy.includes_private_text || !source.origin.is_from_user())
                && turn.sources.find_source_by_url(&source.url).is_none()
        });
        record.passages.truncate(MAX_RECALLED_SOURCES - excerpts.len());
        if record.passages.is_empty()
            || !turn.gate.admit_recalled_text(taint, turn.find_primary_model().as_deref()).await
        {
            continue;
        }
        for MemoryPassage { source, lines } in record.passages {
            // The recall is recorded before the copy is made, so that no copy escapes a deletion of its origin. That
            // fails if the origin was deleted while the user was asked.
            let snapshot_id = turn.sources.reserve_snapshot_id();
            if memory.record_recall(&record.conversation_id, snapshot_id, &lines).is_ok() {
                let candidate = build_candidate(source, &lines, snapshot_id);
                agent.sink.save_snapshot(snapshot_id, &candidate.content.document);
                excerpts.push(show_whole_document(agent, candidate));
            }
        }
    }
    if excerpts.is_empty() {
        return None;
    }
    let source_numbers = excerpts.iter().map(|excerpt| excerpt.source.number).collect();
    agent.sink.record_event(Event::SourcesRecalled { source_numbers });
    let text = excerpts.iter().map(|excerpt| &excerpt.text).join("\n\n");
    let passages = excerpts.iter().map(ShownExcerpt::to_passages).collect();
    Some(ToolOutput::new(text, ToolDetails::Passages { passages }))
}

/// Returns the records that `policy` allows, each with its taint. That covers its public passages too, because private
/// text may have determined which pages were read.
fn find_records(memory: &dyn Memory, query: &str, policy: RecallPolicy) -> Vec<(MemoryRecord, Taint)> {
    memory
        .find_similar_records(query, MAX_RECALLED_TURNS)
        .into_iter()
        .filter(|(_, similarity)| *similarity >= policy.min_similarity)
        .filter_map(|(record, _)| {
            let taint = memory.load_taint(&record)?.into_recalled(&record.conversation_id);
            (policy.includes_private_text || taint.is_empty()).then_some((record, taint))
        })
        .collect()
}

fn build_candidate(source: Source, lines: &[String], snapshot_id: u32) -> SourceCandidate {
    let metadata = Metadata {
        title: Some(source.title),
        author: source.author,
        published: source.published,
        publication: *source.publication,
        site: None,
    };
    let mut document = Document { metadata, ..Document::default() };
    for line in lines {
        document.push_part(PartKind::Paragraph, line);
    }
    let content = LoadedDocument {
        url: source.url,
        site: source.site,
        origin: source.origin,
        document: Arc::new(document),
        fetched_at: source.fetched_at,
        snapshot_id: Some(snapshot_id),
        original: None,
    };
    SourceCandidate { is_snippet: true, is_recalled: true, ..content.into() }
}

#[cfg(test)]
mod tests {
    use footnote_domain::{AppError, MemoryRecord, Origin, StorageError};
    use parking_lot::Mutex;

    use super::*;
    use crate::{
        config::TurnConfig,
        memory::Memory,
        test_support::{MemorySink, build_page, call_tool, create_agent, create_config},
    };

    /// Has one record with a web passage and a pasted passage.
    struct FixedMemory {
        similarity: f32,
        recalled_lines: Mutex<Vec<String>>,
        is_origin_deleted: Mutex<bool>,
    }

    impl Memory for FixedMemory {
        fn has_records(&self) -> bool {
            true
        }

        fn load_taint(&self, _: &MemoryRecord) -> Option<Taint> {
            Some(Taint::default())
        }

        fn find_similar_records(&self, _: &str, _: usize) -> Vec<(MemoryRecord, f32)> {
            let build_passage = |url, origin, line: &str| MemoryPassage {
                source: Source { origin, ..build_page(url, line).build_source(1, 1, &[], None) },
                lines: vec![line.into()],
            };
            let record = MemoryRecord {
                conversation_id: "earlier".into(),
                turn_index: 0,
                question: String::new(),
                answer: String::new(),
                passages: vec![
                    build_passage("https://a.test/", Origin::Web, "Public line."),
                    build_passage("https://b.test/", Origin::Pasted, "Private line."),
                ],
            };
            vec![(record, self.similarity)]
        }

        fn record_recall(&self, _: &str, _: u32, lines: &[String]) -> Result<(), AppError> {
            if *self.is_origin_deleted.lock() {
                return Err(StorageError::ConversationNotFound { conversation_id: "earlier".into() }.into());
            }
            self.recalled_lines.lock().extend_from_slice(lines);
            Ok(())
        }
    }

    fn create_agent_with_memory(similarity: f32) -> (AgentContext, Arc<FixedMemory>) {
        let memory =
            Arc::new(FixedMemory { similarity, recalled_lines: Mutex::default(), is_origin_deleted: false.into() });
        (
            create_agent(&Arc::default(), TurnConfig { memory: Some(memory.clone()), ..create_config(Vec::new()) }),
            memory,
        )
    }

    #[tokio::test]
    async fn recalls_only_closely_related_public_passages_automatically() {
        assert_eq!(recall_automatically(&create_agent_with_memory(0.5).0).await, None);
        let (agent, memory) = create_agent_with_memory(0.8);
        assert!(recall_automatically(&agent).await.unwrap().ends_with("> Public line."));
        assert_eq!(*memory.recalled_lines.lock(), ["Public line."]);
    }

    #[tokio::test]
    async fn keeps_recalled_text_out_of_the_details() {
        let (agent, memory) = create_agent_with_memory(0.5);
        let output = call_tool(&agent, "recall", json!({ "query": "line" })).await.unwrap();
        assert_eq!(*memory.recalled_lines.lock(), ["Public line.", "Private line."]);
        std::assert_matches!(&output.details, Some(ToolDetails::Passages { passages }) if passages.len() == 2);
        assert!(!json!(output.details).to_string().contains("line."));
    }

    #[tokio::test]
    async fn copies_nothing_if_the_recall_cannot_be_recorded() {
        let (agent, memory) = create_agent_with_memory(0.8);
        *memory.is_origin_deleted.lock() = true;
        assert_eq!(recall_automatically(&agent).await, None);
        assert_eq!(agent.turn.sources.count_sources(), 0);
        assert_eq!(agent.sink.load_snapshot(1), None);
    }

    #[test]
    fn adds_earlier_questions_to_the_query_only_for_a_short_follow_up() {
        let sink = MemorySink::with_question("Pears");
        let build_query = |question| {
            sink.start_turn(question, Vec::new());
            build_automatic_query(&sink.log.lock())
        };
        let question = "How fast did Canada's economy grow in 2024?";
        assert_eq!(build_query(question), question);
        assert_eq!(build_query("And in 2025?"), format!("And in 2025? {question}"));
        assert_eq!(build_query("2026?"), format!("2026? And in 2025? {question}"));
    }
}
