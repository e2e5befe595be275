//! The `take_note` tool of Deep mode: records a finding with a source passage that supports it.

use footnote_claim_check::{build_evidence, check_sentence, locate_quotation};
use footnote_domain::{Event, Evidence, Mode, Note, StepSummary, ToolCallError, Verdict, normalize_whitespace};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    output::{ToolError, ToolOutput},
    tool::Tool,
};
use crate::{agent_context::AgentContext, source_index_cache::SourceIndexCache, turn_context::TurnContext};

const MIN_RELEVANCE: u8 = 1;
const DEFAULT_RELEVANCE: u8 = 3;
const MAX_RELEVANCE: u8 = 5;

#[derive(Deserialize, JsonSchema)]
pub struct TakeNote {
    note: String,
    source: u32,
    quote: Option<String>,
    relevance: Option<u8>,
}

impl Tool for TakeNote {
    const NAME: &str = "take_note";
    const DESCRIPTION: &str = include_str!("../../prompts/take_note.txt");

    fn is_available(turn: &TurnContext) -> bool {
        turn.request.mode == Mode::Deep
    }

    fn summarize_call(&self) -> StepSummary {
        StepSummary::TakeNote
    }

    async fn execute_call(self, agent: &AgentContext) -> Result<ToolOutput, ToolError> {
        let evidence = self
            .find_evidence(&agent.turn)
            .map_err(|cause| ToolError::new(cause, "Correct the note, or leave it out."))?;
        let relevance = self.relevance.unwrap_or(DEFAULT_RELEVANCE).clamp(MIN_RELEVANCE, MAX_RELEVANCE);
        let note = Note { finding: normalize_whitespace(&self.note), evidence, relevance };
        agent.sink.record_event(Event::NoteTaken { note });
        Ok(ToolOutput::from_text("Noted."))
    }
}

impl TakeNote {
    /// The evidence is always text located in the source. The model's `quote` only helps to find it.
    fn find_evidence(&self, turn: &TurnContext) -> Result<Evidence, ToolCallError> {
        let indexes = SourceIndexCache::new(&*turn.sink, &turn.sources);
        let (Some((source, document)), Some(index)) =
            (turn.sources.load_source_with_document(self.source), indexes.get_index(self.source))
        else {
            return Err(ToolCallError::SourceNotFound { source_number: self.source });
        };
        let claim = check_sentence(&self.note, &[index]);
        let quote_span = self.quote.as_ref().and_then(|quote| locate_quotation(quote, &document.text));
        let evidence = match quote_span {
            Some(span) => Some(build_evidence(source.number, source.snapshot_id, &document, span)),
            None => claim.evidence.into_iter().next(),
        };
        match evidence {
            Some(evidence) if claim.verdict != Verdict::NotFound => Ok(evidence),
            _ => Err(ToolCallError::UnsupportedNote { claim_reason: claim.reason.unwrap_or_default() }),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use serde_json::json;

    use super::*;
    use crate::test_support::{MemorySink, build_page, create_agent, create_config};

    #[tokio::test]
    async fn records_a_note_only_if_the_source_supports_it() {
        const SENTENCE: &str = "The island ferry ticket costs 42 euros.";
        let sink = Arc::new(MemorySink::default());
        let agent = create_agent(&sink, create_config(Vec::new()));
        agent.turn.sources.add_source(&build_page("https://a.test/", SENTENCE), &[]);
        let take_note = async |note: &str, source: u32| {
            let input = json!({ "note": note, "source": source, "quote": "Invented words here.", "relevance": 9 });
            serde_json::from_value::<TakeNote>(input).unwrap().execute_call(&agent).await
        };
        take_note(SENTENCE, 2).await.unwrap_err();
        take_note("The island ferry ticket costs 57 euros.", 1).await.unwrap_err();
        take_note(SENTENCE, 1).await.unwrap();

        let notes = sink.collect_events(|event| match event {
            Event::NoteTaken { note } => Some((note.evidence.quote.clone(), note.relevance)),
            _ => None,
        });
        assert_eq!(notes, [(SENTENCE.into(), MAX_RELEVANCE)]);
    }
}
