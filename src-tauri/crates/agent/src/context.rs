//! Derives the model's messages from the event log. Between two `ContextStarted` events the list is append-only.

use std::collections::BTreeMap;

use footnote_domain::{
    AnswerVersion, AnswerVersions, Event, JudgeLabel, LogEntry, Message, Reply, ScopedTurn, Status, ToolResult,
    collect_answer_versions, get_last_turn, list_scoped_turns,
};
use footnote_markdown::render_markdown;

use crate::{
    event_sink::MAIN_AGENT_ID,
    truncate::{truncate_evenly, truncate_text},
};

const MAX_FIRST_QUESTION_BYTES: usize = 600;
const WITHHELD_QUESTION: &str = "(Withheld by Footnote.)";
const WITHHELD_ANSWER: &str = "(Added by Footnote: this turn used private text, which is withheld from you.)";
const DISPUTED_CLAIMS_HEADER: &str = "(Added by Footnote: the user was told that the sources do not bear these out)";
const EDITED_ANSWER_NOTE: &str = "\n\n(Added by Footnote: the user has edited this answer, and this is their version.)";
const MAX_DISPUTED_CLAIMS: usize = 20;
const FINDINGS_HEADER: &str = "(Added by Footnote: the research so far, shortened.)";

/// Builds the messages for the next model call of agent `agent_id`. A subagent gets neither the earlier turns nor the
/// user's question, only its own instructions.
pub fn build_messages(log: &[LogEntry], agent_id: u32) -> Vec<Message> {
    let turn_log = get_last_turn(log);
    let mut messages = Vec::new();
    if agent_id == MAIN_AGENT_ID {
        messages = build_history(log);
        messages.extend(get_first_question(turn_log).map(|question| Message::User(question.into())));
    }
    messages.extend(build_current_context(turn_log, agent_id));
    messages
}

/// Builds two messages for the latest summary, if any, and two for each earlier turn that it does not cover. A
/// withheld turn becomes a placeholder, and a summary that it wrote is ignored.
pub(crate) fn build_history(log: &[LogEntry]) -> Vec<Message> {
    let mut turns = list_scoped_turns(log);
    let summary = find_current_summary(&turns);
    let mut messages = Vec::new();
    let mut summarized_turn_count = 0;
    if let Some((turn_count, text)) = summary {
        summarized_turn_count = turn_count;
        let first_question =
            if turns[0].is_withheld { WITHHELD_QUESTION } else { get_first_question(log).unwrap_or_default() };
        messages.push(Message::User(truncate_text(first_question, MAX_FIRST_QUESTION_BYTES)));
        messages.push(Message::Assistant(format!(
            "(Added by Footnote: the first question is above, and this sums up the first {turn_count} turns. \
             Its source numbers still hold.)\n{text}"
        )));
    }
    turns.pop();
    let mut versions_by_turn = collect_answer_versions(log);
    for (turn_index, turn) in (0..).zip(turns).skip(summarized_turn_count) {
        messages.extend(condense_turn(turn, &versions_by_turn.remove(&turn_index).unwrap_or_default()));
    }
    messages
}

/// Returns the turn count and text of the latest summary that covers no answer that was edited after it.
fn find_current_summary<'a>(turns: &[ScopedTurn<'a>]) -> Option<(usize, &'a str)> {
    let mut first_edited_index = u32::MAX;
    for turn in turns.iter().rev() {
        for entry in turn.entries.iter().rev() {
            match &entry.event {
                Event::AnswerEdited { turn_index, .. } => first_edited_index = first_edited_index.min(*turn_index),
                Event::TurnsSummarized { turn_count, text }
                    if !turn.is_withheld && *turn_count <= first_edited_index =>
                {
                    return Some((*turn_count as usize, text));
                }
                _ => {}
            }
        }
    }
    None
}

/// Condenses the current context of agent `agent_id` to about `max_bytes`, as the start of a new context. Returns
/// `None` if the context is empty.
pub(crate) fn condense_findings(turn_log: &[LogEntry], agent_id: u32, max_bytes: usize) -> Option<String> {
    let mut paragraphs = Vec::new();
    for text in build_current_context(turn_log, agent_id).into_iter().flat_map(extract_texts) {
        // The context may start with the result of an earlier call, whose header must not be repeated.
        paragraphs.extend(text.split("\n\n").filter(|paragraph| *paragraph != FINDINGS_HEADER).map(String::from));
    }
    (!paragraphs.is_empty()).then(|| format!("{FINDINGS_HEADER}\n\n{}", truncate_evenly(&paragraphs, max_bytes)))
}

fn extract_texts(message: Message) -> Vec<String> {
    match message {
        Message::User(text) | Message::Assistant(text) => vec![text],
        Message::Reply(reply) if reply.calls.is_empty() => vec![format!("You wrote:\n{}", reply.text)],
        Message::Reply(reply) => {
            reply.calls.iter().map(|call| format!("You called {} {}", call.name, call.input)).collect()
        }
        Message::Results(results) => results.into_iter().map(|result| result.output).collect(),
    }
}

fn get_first_question(log: &[LogEntry]) -> Option<&str> {
    match &log.first()?.event {
        Event::TurnStarted { question, .. } => Some(question),
        _ => None,
    }
}

/// Lists the claims that the judge found fault with, so that a follow-up does not repeat them as established. Those
/// that the user has checked are left out.
fn format_disputed_claims(version: &AnswerVersion) -> String {
    let disputed_claims = (0..).zip(version.claims).filter_map(|(claim_index, claim)| {
        let judgement = version.judgements.get(&claim_index).filter(|_| !version.reviews.contains_key(&claim_index))?;
        let is_disputed = !matches!(judgement.label, JudgeLabel::Supported | JudgeLabel::NotAClaim);
        is_disputed.then(|| format!("\n- {:?}: {:?}", claim.text, judgement.reason))
    });
    let lines: String = disputed_claims.take(MAX_DISPUTED_CLAIMS).collect();
    if lines.is_empty() { lines } else { format!("\n\n{DISPUTED_CLAIMS_HEADER}{lines}") }
}

/// Reduces an earlier turn to its question, and its answer with its disputed claims and a source list. Passages and
/// thinking are omitted.
fn condense_turn(turn: ScopedTurn, versions: &AnswerVersions) -> [Message; 2] {
    if turn.is_withheld {
        return [Message::User(WITHHELD_QUESTION.into()), Message::Assistant(WITHHELD_ANSWER.into())];
    }
    let mut user_text = String::new();
    let mut assistant_text = String::new();
    let mut source_lines = BTreeMap::new();
    for entry in turn.entries {
        match &entry.event {
            Event::TurnStarted { question, .. } => user_text.clone_from(question),
            Event::GuidanceReceived { text } => user_text.extend(["\n", text]),
            Event::SourceShown { source, .. } => {
                let line = format!("[{}] {} {}\n", source.number, source.title, source.get_display_location());
                source_lines.insert(source.number, line);
            }
            Event::TurnEnded { status, .. } => {
                let version = versions.get_current();
                assistant_text = render_markdown(version.answer) + &format_disputed_claims(version);
                if versions.is_edited() {
                    assistant_text += EDITED_ANSWER_NOTE;
                }
                if *status == Status::Partial {
                    assistant_text += "\n(A limit ended this answer early.)";
                } else if *status == Status::Interrupted && !version.answer.is_empty() {
                    assistant_text += "\n(This answer broke off. If the question is repeated, write all of it again.)";
                }
            }
            _ => {}
        }
    }
    if assistant_text.trim().is_empty() {
        assistant_text = "(No answer was given.)".into();
    }
    if !source_lines.is_empty() {
        assistant_text += "\n\n(Added by Footnote: sources of this turn, which you can cite or read again)\n";
        assistant_text.extend(source_lines.into_values());
    }
    [Message::User(user_text), Message::Assistant(assistant_text)]
}

/// Builds the instructions, replies and tool results of agent `agent_id` since its last `ContextStarted` event.
fn build_current_context(turn_log: &[LogEntry], agent_id: u32) -> Vec<Message> {
    let is_context_start =
        |entry: &LogEntry| entry.agent_id == agent_id && matches!(entry.event, Event::ContextStarted { .. });
    let Some(start_index) = turn_log.iter().rposition(is_context_start) else { return Vec::new() };
    let events: Vec<&Event> =
        turn_log[start_index..].iter().filter(|entry| entry.agent_id == agent_id).map(|entry| &entry.event).collect();

    let mut messages = Vec::new();
    for step_events in events.chunk_by(|_, next_event| **next_event != Event::ModelCallStarted) {
        for event in step_events {
            match event {
                Event::InstructionAdded { text } => messages.push(Message::User(text.clone())),
                Event::ModelCallFinished { reply: Some(reply), .. } if has_content(reply) => {
                    messages.push(Message::Reply(reply.clone()));
                    let results: Vec<ToolResult> =
                        reply.calls.iter().filter_map(|call| find_tool_result(step_events, &call.id)).collect();
                    if !results.is_empty() {
                        messages.push(Message::Results(results));
                    }
                }
                _ => {}
            }
        }
    }
    messages
}

fn has_content(reply: &Reply) -> bool {
    !reply.calls.is_empty() || !reply.text.trim().is_empty()
}

/// Searches the whole step, because a fast tool can finish before the reply that called it.
fn find_tool_result(step_events: &[&Event], call_id: &str) -> Option<ToolResult> {
    step_events.iter().find_map(|event| match event {
        Event::ToolCallFinished { result, .. } if result.id == call_id => Some(result.clone()),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use footnote_domain::{AnswerEdit, Block, Inline, ToolCall, Usage};
    use serde_json::json;

    use super::*;
    use crate::{
        event_sink::EventSink,
        test_support::{MemorySink, build_call, build_reply},
    };

    fn start_context(sink: &MemorySink, agent_id: u32) {
        let event = Event::ContextStarted { model: String::new(), system_prompt: String::new(), tools: Vec::new() };
        sink.record_thread_event(agent_id, event);
    }

    fn add_instruction(sink: &MemorySink, agent_id: u32, text: &str) {
        sink.record_thread_event(agent_id, Event::InstructionAdded { text: text.into() });
    }

    fn build_reply_event(text: &str, calls: Vec<ToolCall>) -> Event {
        Event::ModelCallFinished { reply: Some(build_reply(text, calls)), usage: Usage::default() }
    }

    fn build_result_event(call_id: &str, output: &str) -> Event {
        let result = ToolResult { id: call_id.into(), output: output.into(), is_error: false };
        Event::ToolCallFinished { result, details: None }
    }

    fn record_turn(sink: &MemorySink, question: &str, answer: &str, status: Status) {
        sink.start_turn(question, Vec::new());
        let answer = vec![Block::Paragraph { content: vec![Inline::from_text(answer)] }];
        sink.record_event(Event::TurnEnded { status, answer, claims: Vec::new(), error: None });
    }

    fn collect_texts(sink: &MemorySink, agent_id: u32) -> Vec<String> {
        let texts = build_messages(&sink.log.lock(), agent_id).into_iter().flat_map(extract_texts);
        texts.map(|text| text.trim().into()).collect()
    }

    #[test]
    fn orders_results_like_the_calls_regardless_of_completion_order() {
        let sink = MemorySink::with_question("Question");
        start_context(&sink, 0);
        sink.record_event(Event::ModelCallStarted);
        sink.record_event(build_result_event("b", "Fast result"));
        sink.record_event(build_reply_event(
            "",
            vec![build_call("a", "slow", json!(1)), build_call("b", "fast", json!(2))],
        ));
        sink.record_event(build_result_event("a", "Slow result"));
        let expected = ["Question", "You called slow 1", "You called fast 2", "Slow result", "Fast result"];
        assert_eq!(collect_texts(&sink, 0), expected);
    }

    #[test]
    fn omits_failed_and_blank_replies() {
        let sink = MemorySink::with_question("Question");
        start_context(&sink, 0);
        sink.record_event(Event::ModelCallStarted);
        sink.record_event(build_result_event("a", "Orphaned result"));
        sink.record_event(Event::ModelCallFinished { reply: None, usage: Usage::default() });
        sink.record_event(Event::ModelCallStarted);
        sink.record_event(build_reply_event(" ", Vec::new()));
        assert_eq!(collect_texts(&sink, 0), ["Question"]);
    }

    #[test]
    fn isolates_agents_and_drops_earlier_contexts() {
        let sink = MemorySink::with_question("Question");
        start_context(&sink, 0);
        add_instruction(&sink, 0, "Stale");
        start_context(&sink, 1);
        add_instruction(&sink, 1, "Assignment");
        start_context(&sink, 0);
        add_instruction(&sink, 0, "Current");
        assert_eq!(collect_texts(&sink, 0), ["Question", "Current"]);
        assert_eq!(collect_texts(&sink, 1), ["Assignment"]);
    }

    #[test]
    fn replaces_summarized_turns_and_marks_partial_answers() {
        let sink = MemorySink::default();
        record_turn(&sink, "First", "One", Status::Answered);
        record_turn(&sink, "Second", "Two", Status::Answered);
        record_turn(&sink, "Third", "Three", Status::Partial);
        sink.start_turn("Fourth", Vec::new());
        sink.record_event(Event::TurnsSummarized { turn_count: 2, text: "Summary".into() });

        let [first_question, summary, third_question, third_answer, question] =
            collect_texts(&sink, 0).try_into().unwrap();
        assert_eq!([first_question, third_question, question], ["First", "Third", "Fourth"]);
        assert!(summary.contains("the first 2 turns. Its source") && summary.ends_with("\nSummary"), "{summary}");
        assert!(third_answer.starts_with("Three") && third_answer.ends_with("(A limit ended this answer early.)"));
    }

    #[test]
    fn ignores_a_summary_of_an_answer_that_was_edited_afterwards() {
        let sink = MemorySink::default();
        record_turn(&sink, "First", "One", Status::Answered);
        record_turn(&sink, "Second", "Two", Status::Answered);
        sink.record_event(Event::TurnsSummarized { turn_count: 1, text: "Summary".into() });
        let edit_answer = |turn_index, text: &str| {
            let answer = vec![Block::Paragraph { content: vec![Inline::from_text(text)] }];
            sink.record_event(Event::AnswerEdited { turn_index, edit: AnswerEdit { answer, ..AnswerEdit::default() } });
        };
        edit_answer(1, "Edited two");
        sink.start_turn("Third", Vec::new());
        let texts = collect_texts(&sink, 0);
        assert!(texts[1].ends_with("Summary") && texts[3].starts_with("Edited two"), "{texts:?}");

        edit_answer(0, "Edited one");
        assert!(collect_texts(&sink, 0)[1].starts_with("Edited one"));
    }

    #[test]
    fn only_appends_to_the_messages_of_a_context() {
        let mut rng = fastrand::Rng::with_seed(4);
        let sink = MemorySink::with_question("Question");
        (0..3).for_each(|agent_id| start_context(&sink, agent_id));
        let mut previous_messages = vec![Vec::new(); 3];
        for step_index in 0..200 {
            let agent_id = rng.u32(..3);
            if rng.bool() {
                add_instruction(&sink, agent_id, "Guidance");
            }
            // Call ids repeat in every step, as they do with some providers.
            let call_ids = &["a", "b", "c"][..rng.usize(..=3)];
            let calls = call_ids.iter().map(|id| build_call(id, "tool", json!(step_index))).collect();
            let mut events = vec![build_reply_event("Text", calls)];
            events.extend(call_ids.iter().map(|id| build_result_event(id, &step_index.to_string())));
            rng.shuffle(&mut events);
            sink.record_thread_event(agent_id, Event::ModelCallStarted);
            events.into_iter().for_each(|event| sink.record_thread_event(agent_id, event));

            let messages = build_messages(&sink.log.lock(), agent_id);
            let previous_messages = &mut previous_messages[agent_id as usize];
            assert!(messages.len() > previous_messages.len() && messages.starts_with(previous_messages));
            *previous_messages = messages;
        }
    }

    #[test]
    fn writes_the_findings_header_once_after_repeated_restarts() {
        let sink = MemorySink::with_question("Question");
        start_context(&sink, 0);
        assert_eq!(condense_findings(&sink.log.lock(), 0, 100), None);
        add_instruction(&sink, 0, "Finding");
        let findings = condense_findings(&sink.log.lock(), 0, 100).unwrap();
        start_context(&sink, 0);
        add_instruction(&sink, 0, &findings);
        assert_eq!(condense_findings(&sink.log.lock(), 0, 100), Some(format!("{FINDINGS_HEADER}\n\nFinding")));
    }
}
