//! Parses an answer and runs the claim check on it, with the conversation's sources and calculations.

use std::collections::HashMap;

use footnote_claim_check::{Calculation, CheckContext, CheckedAnswer, check_answer, check_value};
use footnote_domain::{
    AppError, Block, Claim, Event, LogEntry, Status, ToolDetails, extract_printed_text, get_last_turn,
    list_scoped_turns,
};
use footnote_markdown::parse_markdown;
use footnote_sources::SourceRegistry;

use crate::{
    check_mode::{check_sections, normalize_sections},
    checked_text::CheckedText,
    draft::strip_follow_ups,
    event_sink::EventSink,
    outcome::TurnOutcome,
    source_index_cache::SourceIndexCache,
};

/// After a call to one of these tools, factual claims require citations.
pub const RESEARCH_TOOL_NAMES: [&str; 5] = ["web_search", "read_page", "search_sources", "read_file", "weather"];

pub struct AnswerChecker<'a> {
    pub sink: &'a dyn EventSink,
    pub sources: &'a SourceRegistry,
    /// In Check mode, the question, which is the text to check or refers to an attached one.
    pub checked_question: Option<&'a str>,
}

impl AnswerChecker<'_> {
    /// Parses the Markdown of `reply`, without its follow-up line.
    pub fn parse_answer(&self, reply: &str) -> Vec<Block> {
        let markdown = strip_follow_ups(reply);
        match self.checked_question {
            Some(_) => parse_markdown(&normalize_sections(markdown), self.sources),
            None => parse_markdown(markdown, self.sources),
        }
    }

    pub fn check_markdown(&self, markdown: &str, status: Status, error: Option<AppError>) -> TurnOutcome {
        self.build_outcome(self.parse_answer(markdown), status, error)
    }

    /// Checks each `(label, value)` like a table cell that cites `source_numbers`.
    pub fn check_values(&self, values: &[(String, String)], source_numbers: &[u32]) -> Vec<Claim> {
        self.run_check(|context| {
            values.iter().map(|(label, value)| check_value(label, value, source_numbers, context)).collect()
        })
    }

    pub fn build_outcome(&self, answer: Vec<Block>, status: Status, error: Option<AppError>) -> TurnOutcome {
        let CheckedAnswer { answer, claims } = self.run_check(|context| match self.checked_question {
            Some(question) => check_sections(answer, context, &CheckedText::new(question, self.sources)),
            None => check_answer(answer, context),
        });
        TurnOutcome { status, answer, claims, error }
    }

    pub fn run_check<T>(&self, check: impl FnOnce(&CheckContext) -> T) -> T {
        let indexes = SourceIndexCache::new(self.sink, self.sources);
        check(&CheckContext {
            get_source_index: &|number| indexes.get_index(number),
            list_source_indexes: &|| indexes.list_recent_indexes(),
            calculations: &self.sink.read_log(collect_calculations),
            questions: &self.sink.read_log(join_questions),
            has_researched: self.sink.read_log(|log| has_researched(get_last_turn(log))),
        })
    }
}

fn join_questions(log: &[LogEntry]) -> String {
    let lines = log.iter().filter_map(|entry| match &entry.event {
        Event::TurnStarted { question, .. } => Some([question, "\n"]),
        _ => None,
    });
    lines.flatten().collect()
}

fn has_researched(turn_log: &[LogEntry]) -> bool {
    turn_log.iter().any(|entry| match &entry.event {
        Event::TurnStarted { is_resumed, .. } => *is_resumed,
        Event::ToolCallStarted { call, .. } => RESEARCH_TOOL_NAMES.contains(&call.name.as_str()),
        Event::SourceShown { .. } => true,
        _ => false,
    })
}

/// Omits withheld turns, because a claim's calculations are sent to the judge.
fn collect_calculations(log: &[LogEntry]) -> Vec<Calculation> {
    let mut inputs_by_call_id = HashMap::new();
    let mut calculations = Vec::new();
    let usable_turns = list_scoped_turns(log).into_iter().filter(|turn| !turn.is_withheld);
    for entry in usable_turns.flat_map(|turn| turn.entries) {
        match &entry.event {
            Event::TurnStarted { is_resumed: false, .. } => {
                calculations.iter_mut().for_each(Calculation::mark_as_earlier_turn);
            }
            Event::ToolCallStarted { call, .. } => {
                inputs_by_call_id.insert(&call.id, &call.input);
            }
            Event::ToolCallFinished { result, details: Some(details) } => match details {
                ToolDetails::Calculation { expression, value } => {
                    calculations.push(Calculation::new(expression, value))
                }
                ToolDetails::DateCalculation { expression, value } => {
                    calculations.push(Calculation::from_date_arithmetic(expression, value));
                }
                ToolDetails::Python { printed_line_count } => {
                    if let Some(code) = inputs_by_call_id.get(&result.id).and_then(|input| input["code"].as_str()) {
                        let printed_text = extract_printed_text(&result.output, *printed_line_count);
                        calculations.push(Calculation::from_python(code, &printed_text));
                    }
                }
                ToolDetails::Search { .. } | ToolDetails::Passages { .. } => {}
            },
            _ => {}
        }
    }
    calculations
}

#[cfg(test)]
mod tests {
    use footnote_domain::Verdict;
    use serde_json::json;

    use super::*;
    use crate::test_support::{MemorySink, build_call, build_page, call_tool, create_agent, create_config};

    #[tokio::test]
    async fn takes_calculated_values_from_details_and_not_from_text() {
        let sink = MemorySink::with_question("What is 1234 * 56?");
        let agent = create_agent(&sink, create_config(Vec::new()));
        agent.turn.sources.add_source(&build_page("https://a.test/", "The order has 1234 crates of 56 cans."), &[]);
        call_tool(&agent, "calculate", json!({ "expression": "1234 * 56" })).await.unwrap();
        agent.draft.lock().streamed_text = "The order has 69104 cans [1].".into();
        let check_verdict = || agent.build_outcome(Status::Answered, None).claims[0].verdict;
        assert_eq!(check_verdict(), Verdict::Calculated);

        if let Event::ToolCallFinished { details, .. } = &mut sink.log.lock().last_mut().unwrap().event {
            *details = None;
        }
        assert_eq!(check_verdict(), Verdict::Unclear);
    }

    #[test]
    fn counts_only_lookup_tools_as_research() {
        let is_research = |tool_name| {
            let event =
                Event::ToolCallStarted { call: build_call("call", tool_name, json!({})), summary: String::new() };
            has_researched(&[LogEntry { elapsed_ms: 0, agent_id: 0, event }])
        };
        assert!(is_research("web_search"));
        assert!(!is_research("calculate"));
    }
}
