//! Derives a turn's trace, one step per model call or tool call, from the event log.

use std::{collections::HashMap, ops::Range};

use footnote_agent::context::build_messages;
use footnote_domain::{
    Event, LogEntry, Message, PageCounts, Reply, ToolDetails, ToolResult, ToolSpec, TraceHeading, TraceStep, TraceText,
    Usage, normalize_whitespace,
};
use serde_json::Value;

/// Returns the steps of turn `target_turn_index` in start order. `turn_range` is the range of its entries in `log`.
pub fn build_trace(log: &[LogEntry], target_turn_index: u32, turn_range: Range<usize>) -> Vec<TraceStep> {
    let mut builder = TraceBuilder::default();
    // A double-check appends auxiliary calls after the turn has ended, so the later entries are scanned too.
    for (entry_index, entry) in log.iter().enumerate().skip(turn_range.start) {
        let is_during_turn = turn_range.contains(&entry_index);
        if let Event::AuxiliaryCallFinished { turn_index, purpose, input, output, usage, duration_ms } = &entry.event
            && *turn_index == target_turn_index
        {
            let started_ms = if is_during_turn {
                entry.elapsed_ms.saturating_sub(*duration_ms)
            } else {
                log[turn_range.end - 1].elapsed_ms
            };
            let (Ok(output_text) | Err(output_text)) = output;
            builder.steps.push(TraceStep {
                output: output_text.clone(),
                is_error: output.is_err(),
                started_ms,
                duration_ms: Some(*duration_ms),
                usage: Some(*usage),
                ..create_step(entry, None, purpose.clone(), input.as_str().into())
            });
        } else if is_during_turn {
            builder.apply_entry(entry, &log[..entry_index]);
        }
    }
    builder.steps
}

#[derive(PartialEq, Eq, Hash)]
struct CallKey<'a> {
    agent_id: u32,
    /// `None` for a model call.
    tool_call_id: Option<&'a str>,
}

/// A model call's step shows only the input that the same agent's previous call did not have.
#[derive(Default)]
struct AgentInputState {
    /// The system prompt and tool definitions, until a step has shown them.
    pending_sections: Vec<String>,
    /// The number of context messages that earlier steps have shown.
    shown_message_count: usize,
}

#[derive(Default)]
struct TraceBuilder<'a> {
    steps: Vec<TraceStep>,
    /// The index in `steps` of each unfinished call.
    pending_calls: HashMap<CallKey<'a>, usize>,
    /// Keyed by agent id.
    input_states: HashMap<u32, AgentInputState>,
}

impl<'a> TraceBuilder<'a> {
    /// `earlier_entries` is the conversation's log before `entry`.
    fn apply_entry(&mut self, entry: &'a LogEntry, earlier_entries: &[LogEntry]) {
        match &entry.event {
            Event::ContextStarted { system_prompt, tools, .. } => self.start_context(entry, system_prompt, tools),
            Event::ModelCallStarted => self.start_model_call(entry, earlier_entries),
            Event::ModelCallFinished { reply, usage } => self.finish_model_call(entry, reply.as_ref(), *usage),
            Event::ToolCallStarted { call, summary } => {
                let step = create_step(entry, Some(call.name.clone()), summary.clone(), call.input.clone());
                self.add_pending_step(Some(&call.id), step);
            }
            Event::SearchCompleted { query, engine, .. } => self.annotate_search(entry, query, engine),
            Event::ToolCallFinished { result, details } => self.finish_tool_call(entry, result, details.as_ref()),
            Event::TurnEnded { .. } => {
                for (_, step_index) in self.pending_calls.drain() {
                    let step = &mut self.steps[step_index];
                    finish_step(step, entry, Err(TraceText::CallUnfinished.to_string()));
                }
            }
            _ => {}
        }
    }

    fn add_pending_step(&mut self, tool_call_id: Option<&'a str>, step: TraceStep) {
        self.pending_calls.insert(CallKey { agent_id: step.agent_id, tool_call_id }, self.steps.len());
        self.steps.push(step);
    }

    fn take_pending_step(&mut self, agent_id: u32, tool_call_id: Option<&'a str>) -> Option<&mut TraceStep> {
        let step_index = self.pending_calls.remove(&CallKey { agent_id, tool_call_id })?;
        Some(&mut self.steps[step_index])
    }

    fn start_context(&mut self, entry: &LogEntry, system_prompt: &str, tools: &[ToolSpec]) {
        let state = self.input_states.entry(entry.agent_id).or_default();
        state.shown_message_count = 0;
        state.pending_sections.push(format!("{}\n{system_prompt}", TraceHeading::SystemPrompt));
        for ToolSpec { name, description, schema } in tools {
            let heading = TraceHeading::Tool { name: name.clone() };
            state.pending_sections.push(format!("{heading}\n{description}\n{schema}"));
        }
    }

    fn start_model_call(&mut self, entry: &LogEntry, earlier_entries: &[LogEntry]) {
        let messages = build_messages(earlier_entries, entry.agent_id);
        let state = self.input_states.entry(entry.agent_id).or_default();
        let mut sections = std::mem::take(&mut state.pending_sections);
        sections.extend(messages.iter().skip(state.shown_message_count).flat_map(format_message));
        state.shown_message_count = messages.len();
        let step = create_step(entry, None, TraceText::ModelCalled.to_string(), sections.join("\n\n").into());
        self.add_pending_step(None, step);
    }

    fn finish_model_call(&mut self, entry: &LogEntry, reply: Option<&Reply>, usage: Usage) {
        let Some(step) = self.take_pending_step(entry.agent_id, None) else { return };
        step.usage = Some(usage);
        let Some(reply) = reply else {
            finish_step(step, entry, Err(TraceText::ReplyIncomplete.to_string()));
            return;
        };
        let summary = if reply.calls.is_empty() { TraceText::AnswerWritten } else { TraceText::ToolsSelected };
        step.summary = summary.to_string();
        finish_step(step, entry, Ok(format_reply(reply)));
    }

    /// Adds the engine and the cost to the latest unfinished step whose `query` argument matches.
    fn annotate_search(&mut self, entry: &LogEntry, query: &str, engine_name: &str) {
        let has_query =
            |step: &TraceStep| step.input["query"].as_str().is_some_and(|text| normalize_whitespace(text) == query);
        if let Some(step) = self.steps.iter_mut().rfind(|step| step.duration_ms.is_none() && has_query(step)) {
            step.summary = TraceText::Searched { engine_name: engine_name.into(), query: query.into() }.to_string();
            step.usage = entry.event.get_usage();
        }
    }

    fn finish_tool_call(&mut self, entry: &LogEntry, result: &'a ToolResult, details: Option<&ToolDetails>) {
        let Some(step) = self.take_pending_step(entry.agent_id, Some(&result.id)) else { return };
        let output = result.output.clone();
        finish_step(step, entry, if result.is_error { Err(output) } else { Ok(output) });
        if let Some(ToolDetails::Search { read_sources, snippet_sources, failed_page_count }) = details {
            let page_counts =
                PageCounts { read_count: read_sources.len(), failed_count: snippet_sources.len() + failed_page_count };
            step.summary = format!("{}. {page_counts}", step.summary);
        }
    }
}

/// Creates an unfinished step that starts at `entry`.
fn create_step(entry: &LogEntry, tool: Option<String>, summary: String, input: Value) -> TraceStep {
    TraceStep {
        tool,
        summary,
        input,
        output: String::new(),
        is_error: false,
        agent_id: entry.agent_id,
        started_ms: entry.elapsed_ms,
        duration_ms: None,
        usage: None,
    }
}

/// `output` is the step's output text, as `Err` if the step failed.
fn finish_step(step: &mut TraceStep, end_entry: &LogEntry, output: Result<String, String>) {
    step.is_error = output.is_err();
    let (Ok(output_text) | Err(output_text)) = output;
    step.output = output_text;
    step.duration_ms = Some(end_entry.elapsed_ms.saturating_sub(step.started_ms));
}

fn format_message(message: &Message) -> Vec<String> {
    match message {
        Message::User(text) => vec![format!("{}\n{text}", TraceHeading::User)],
        Message::Assistant(text) => vec![format!("{}\n{text}", TraceHeading::EarlierAnswer)],
        // Already shown as the output of the previous model call.
        Message::Reply(_) => Vec::new(),
        Message::Results(results) => results.iter().map(ToolResult::to_transcript_text).collect(),
    }
}

fn format_reply(reply: &Reply) -> String {
    let reply_text = reply.to_transcript_text();
    if reply.thinking.is_empty() {
        return reply_text;
    }
    format!("{}\n{}\n\n{reply_text}", TraceHeading::Thinking, reply.thinking).trim_end().into()
}

#[cfg(test)]
mod tests {
    use footnote_domain::{Status, ToolCall};
    use serde_json::json;

    use super::*;

    /// Builds the trace of a `web_search` call that starts at 100 ms, followed by `next_event` at 350 ms.
    fn trace_search_call(next_event: Event) -> TraceStep {
        let call = ToolCall { id: "1".into(), name: "web_search".into(), input: json!({ "query": "tides" }) };
        let log = [
            LogEntry {
                elapsed_ms: 100,
                agent_id: 0,
                event: Event::ToolCallStarted { call, summary: "Searched".into() },
            },
            LogEntry { elapsed_ms: 350, agent_id: 0, event: next_event },
        ];
        build_trace(&log, 0, 0..log.len()).remove(0)
    }

    #[test]
    fn counts_search_pages_from_tool_details() {
        let result = ToolResult { id: "1".into(), output: String::new(), is_error: false };
        let details = ToolDetails::Search { read_sources: vec![1], snippet_sources: vec![2, 3], failed_page_count: 1 };
        let step = trace_search_call(Event::ToolCallFinished { result, details: Some(details) });
        assert_eq!(step.summary, "Searched. Read 1 page; 3 could not be read");
        assert_eq!(step.duration_ms, Some(250));
    }

    #[test]
    fn marks_pending_call_as_failed_when_turn_ends() {
        let step = trace_search_call(Event::TurnEnded {
            status: Status::Stopped,
            answer: Vec::new(),
            claims: Vec::new(),
            error: None,
        });
        assert!(step.is_error);
        assert_eq!(step.output, TraceText::CallUnfinished.to_string());
    }
}
