//! Turns the final reply of an agent loop into the turn's outcome: the rules' check, its repair, and follow-ups.

use footnote_domain::{AgentError, AppError, Event, Reply, Status, StopReason};

use super::structured::finish_structured_answer;
use crate::{
    agent_context::AgentContext,
    agent_loop::AgentLoop,
    draft::parse_follow_ups,
    outcome::TurnOutcome,
    repair::{build_repair_instruction, list_repairable_claims, list_repairs},
    source_index_cache::SourceIndexCache,
};

/// The repair of an answer longer than this must keep a third of its length, so that a short apology cannot replace it.
const LONG_ANSWER_BYTES: usize = 400;

pub async fn finish_answer(
    agent: &AgentContext,
    mut agent_loop: AgentLoop<'_>,
    reply: Reply,
) -> Result<TurnOutcome, AppError> {
    let turn = &agent.turn;
    if reply.stop_reason == StopReason::Refused {
        agent.discard_draft();
        return Err(AgentError::QuestionRefused.into());
    }
    if let Some(schema) = &turn.request.schema {
        return finish_structured_answer(agent, agent_loop, reply, schema).await;
    }
    if let Some(limit_error) = agent_loop.limit_error {
        return Err(limit_error);
    }
    if reply.stop_reason == StopReason::Length {
        return Err(AgentError::ReplyTruncated.into());
    }
    if reply.text.trim().is_empty() {
        return Err(AgentError::EmptyAnswer.into());
    }

    let outcome = check_and_repair_answer(agent, &mut agent_loop).await;
    let questions = parse_follow_ups(agent.draft.lock().get_text());
    if !questions.is_empty() {
        agent.sink.record_event(Event::FollowUpsSuggested { questions });
    }
    Ok(outcome)
}

/// Accepts the draft, then gives the model one round to correct numbers and quotations that the sources do not
/// contain. The original answer is kept if that round fails or adds to them.
async fn check_and_repair_answer(agent: &AgentContext, agent_loop: &mut AgentLoop<'_>) -> TurnOutcome {
    let original_outcome = agent.build_outcome(Status::Answered, None);
    let original_text = std::mem::take(&mut agent.draft.lock().streamed_text);
    let min_repaired_bytes = if original_text.len() > LONG_ANSWER_BYTES { original_text.len() / 3 } else { 1 };
    agent.draft.lock().accepted_answer = Some(original_text);

    let mode = agent.turn.request.mode;
    let faulty_claims = list_repairable_claims(&original_outcome, mode);
    if faulty_claims.is_empty() {
        return original_outcome;
    }
    let instruction =
        build_repair_instruction(&SourceIndexCache::new(&*agent.sink, &agent.turn.sources), &faulty_claims);
    agent_loop.add_instruction(&instruction);
    let markdown = match agent_loop.run_until_answer().await {
        Ok(reply) if reply.stop_reason == StopReason::Finished && reply.text.trim().len() >= min_repaired_bytes => {
            reply.text
        }
        _ => return original_outcome,
    };
    let outcome = agent.turn.create_answer_checker().check_markdown(&markdown, Status::Answered, None);
    if list_repairable_claims(&outcome, mode).len() > faulty_claims.len() {
        return original_outcome;
    }
    agent.revise_answer(markdown, list_repairs(&faulty_claims, &original_outcome.claims, &outcome.claims));
    outcome
}
