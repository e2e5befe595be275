//! Replays a recorded turn: either the parsing and claim check of its answer, or its model calls.

use std::sync::Arc;

use footnote_domain::{
    AppError, CallPurpose, Event, LogEntry, Message, Mode, Reply, SiteRules, ToolResult, get_last_turn,
};
use footnote_markdown::render_markdown;
use footnote_models::ModelRequest;
use footnote_sources::SourceRegistry;
use itertools::Itertools;

use crate::{
    about_me::restore_about_me,
    agent_loop::FINAL_ANSWER_PROMPT,
    answer_check::AnswerChecker,
    auxiliary_call::send_auxiliary_call,
    context::build_messages,
    event_sink::{EventSink, MAIN_AGENT_ID, SinkLog},
    model_client::ModelClient,
    outcome::TurnOutcome,
};

const MAX_OUTPUT_TOKENS: u32 = 8000;

/// Parses and checks the answer of the last turn in the log of `sink` again. The log must end before that turn's
/// `TurnEnded` event. Returns `None` if no model wrote the answer.
pub fn recheck_answer(sink: Arc<dyn EventSink>, recorded_outcome: TurnOutcome) -> Option<TurnOutcome> {
    let checked_question = sink.read_log(|log| match &get_last_turn(log).first()?.event {
        Event::TurnStarted { question, mode: Mode::Check, .. } => Some(question.clone()),
        _ => None,
    });
    let sources = SourceRegistry::new(SinkLog(sink.clone()), SiteRules::default());
    let checker = AnswerChecker { sink: &*sink, sources: &sources, checked_question: checked_question.as_deref() };

    let replies: Vec<String> = sink.read_log(|log| get_last_turn(log).iter().filter_map(get_answer_text).collect());
    let mut outcomes = replies
        .iter()
        .rev()
        .map(|reply| checker.check_markdown(reply, recorded_outcome.status, recorded_outcome.error.clone()));
    let recorded_markdown = render_markdown(&recorded_outcome.answer);
    let matches_recording = |outcome: &TurnOutcome| render_markdown(&outcome.answer) == recorded_markdown;
    let last_outcome = outcomes.next()?;
    if matches_recording(&last_outcome) {
        return Some(last_outcome);
    }
    // If the last reply was a rejected repair, the recorded answer is an earlier reply.
    Some(outcomes.find(matches_recording).unwrap_or(last_outcome))
}

/// Returns the text of a revised answer, or of a non-blank reply of the main agent that has no tool calls.
fn get_answer_text(entry: &LogEntry) -> Option<String> {
    if let Event::AnswerRevised { markdown, .. } = &entry.event {
        return Some(markdown.clone());
    }
    let Event::ModelCallFinished { reply: Some(reply), .. } = &entry.event else { return None };
    let is_answer = entry.agent_id == MAIN_AGENT_ID && reply.calls.is_empty() && !reply.text.trim().is_empty();
    is_answer.then(|| reply.text.clone())
}

/// Sends the primary model the request of the call that finished at `log[entry_index]`. No tool is run. Returns `None`
/// if the log lacks the start of that call or of its context.
pub async fn resend_model_call(
    client: &ModelClient,
    log: &[LogEntry],
    entry_index: usize,
) -> Option<Result<Reply, AppError>> {
    let agent_id = log[entry_index].agent_id;
    let start_index = log[..entry_index]
        .iter()
        .rposition(|entry| entry.agent_id == agent_id && entry.event == Event::ModelCallStarted)?;
    let preceding_log = &log[..start_index];
    let context_start = preceding_log
        .iter()
        .rfind(|entry| entry.agent_id == agent_id && matches!(entry.event, Event::ContextStarted { .. }))?;
    let Event::ContextStarted { model: recorded_model_name, system_prompt, tools } = &context_start.event else {
        return None;
    };

    let model = client.models.get_primary();
    let mut messages = build_messages(preceding_log, agent_id);
    let allow_tool_calls = !messages.contains(&Message::User(FINAL_ANSWER_PROMPT.trim().into()));
    if model.get_name() != recorded_model_name {
        messages = messages.into_iter().map(convert_to_text_message).collect();
    }
    let request = ModelRequest {
        system: &restore_about_me(system_prompt, &client.about_me),
        tools,
        messages: &messages,
        allow_tool_calls,
        max_tokens: MAX_OUTPUT_TOKENS,
    };
    Some(client.retry_call(&model, || send_auxiliary_call(client, &model, request, 0, CallPurpose::ReplayStep)).await)
}

/// A reply is recorded as its provider's signed blocks, which a different model would reject.
fn convert_to_text_message(message: Message) -> Message {
    match message {
        Message::Reply(reply) => Message::Assistant(reply.to_transcript_text()),
        Message::Results(results) => Message::User(results.iter().map(ToolResult::to_transcript_text).join("\n\n")),
        Message::User(_) | Message::Assistant(_) => message,
    }
}

#[cfg(test)]
mod tests {
    use footnote_domain::{Status, Usage};

    use super::*;
    use crate::test_support::{MemorySink, build_reply};

    #[test]
    fn rechecks_the_reply_that_matches_the_recorded_answer() {
        let sink = MemorySink::with_question("Question");
        let build_recording = || TurnOutcome::without_answer(Status::Answered, None);
        assert!(recheck_answer(sink.clone(), build_recording()).is_none());

        let record_reply = |text| {
            let reply = Some(build_reply(text, Vec::new()));
            sink.record_event(Event::ModelCallFinished { reply, usage: Usage::default() });
        };
        record_reply("Original answer.");
        let original_outcome = recheck_answer(sink.clone(), build_recording()).unwrap();
        record_reply("Sorry.");
        let recheck_markdown = |recording| render_markdown(&recheck_answer(sink.clone(), recording).unwrap().answer);
        assert_eq!(recheck_markdown(original_outcome).trim(), "Original answer.");
        assert_eq!(recheck_markdown(build_recording()).trim(), "Sorry.");
    }
}
