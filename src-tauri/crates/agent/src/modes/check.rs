//! Check mode: the main agent researches the first claims of a text, and subagents the sentences that it left.

use footnote_domain::{Activity, AgentError, AppError, ErrorCode, Mode, Status, StopReason};
use futures_util::{FutureExt, StreamExt, stream};
use itertools::Itertools;

use super::{
    finish::finish_answer,
    setup::{build_system_prompt, start_agent_loop},
};
use crate::{
    agent_context::AgentContext,
    agent_loop::AgentLoop,
    check_mode::list_heading_claims,
    checked_text::CheckedText,
    outcome::TurnOutcome,
    tools::{build_attachment_overview, list_tool_specs},
};

const CHECK_TEXT_PROMPT: &str = include_str!("../../prompts/check_text.txt");
/// If the main agent leaves no more sentences than this, it has seen them and found no claim.
const MAX_SKIPPED_SENTENCES: usize = 4;
const SENTENCES_PER_PART: usize = 15;
const MAX_CONCURRENT_PARTS: usize = 4;
const MAX_PART_STEPS: u32 = 4;
/// The number of checked claims that tell a subagent what the text is about.
const CONTEXT_CLAIMS: usize = 3;

pub async fn run_check_mode(agent: &AgentContext) -> Result<TurnOutcome, AppError> {
    let turn = &agent.turn;
    let mut agent_loop = start_agent_loop(agent, CHECK_TEXT_PROMPT).await;
    let reply = agent_loop.run_until_answer().await?;
    let outcome = finish_answer(agent, agent_loop, reply).await?;

    let heading_claims = list_heading_claims(&outcome.answer, Mode::Check);
    let claim_texts = heading_claims.iter().map(|index| outcome.claims[*index as usize].text.clone()).collect_vec();
    let sentences = CheckedText::new(&turn.request.question, &turn.sources).list_unchecked_sentences(&claim_texts);
    if sentences.len() <= MAX_SKIPPED_SENTENCES {
        return Ok(outcome);
    }

    let context = claim_texts.iter().take(CONTEXT_CLAIMS).join(" ");
    let parts = sentences.chunks(turn.config.scale_to_context(SENTENCES_PER_PART).max(1));
    let part_count = parts.len();
    let calls = (1..)
        .zip(parts)
        .map(|(part_number, sentences)| check_part(agent, part_number, part_count, sentences, &context).boxed())
        .collect_vec();
    let concurrency = if turn.get_models().get_primary().is_on_local_server() { 1 } else { MAX_CONCURRENT_PARTS };
    let mut results = stream::iter(calls).buffered(concurrency);
    let mut first_error = None;
    while let Some((sections, error)) = results.next().await {
        first_error = first_error.or(error);
        if !sections.is_empty() {
            let markdown = format!("{}\n\n{sections}", agent.draft.lock().get_text());
            agent.revise_answer(markdown, Vec::new());
        }
    }
    Ok(agent.build_outcome(if first_error.is_some() { Status::Partial } else { Status::Answered }, first_error))
}

/// Returns the Markdown sections for `sentences`, and the error that cut them short, if any.
async fn check_part(
    main_agent: &AgentContext,
    part_number: usize,
    part_count: usize,
    sentences: &[String],
    context: &str,
) -> (String, Option<AppError>) {
    let turn = &main_agent.turn;
    if turn.budget.get_elapsed_time() >= turn.budget.research_deadline {
        return (String::new(), Some(AgentError::TurnTimedOut.into()));
    }
    main_agent.sink.report_activity(Activity::CheckingTextPart { part_number, part_count });
    let text = sentences.join("\n");
    let agent = AgentContext::new_subagent(turn.clone(), part_number as u32, text.clone());
    let max_steps = MAX_PART_STEPS.min(turn.config.limits.max_steps);
    let mut agent_loop =
        AgentLoop::new(&agent, build_system_prompt(&agent, CHECK_TEXT_PROMPT), list_tool_specs(turn), max_steps).await;
    agent_loop.add_instruction(&format!(
        "(Added by Footnote: the text has these claims, which are checked already: {context}\n\
         Check only these further sentences of it. If they have no claim, write \"None.\")\n{text}"
    ));
    if let Some(overview) = build_attachment_overview(&agent).await {
        agent_loop.add_instruction(&overview);
    }
    match agent_loop.run_until_answer().await {
        Ok(reply) => {
            let sections = reply.text.lines().skip_while(|line| !line.starts_with('#')).join("\n");
            let truncation = (reply.stop_reason == StopReason::Length).then(|| AgentError::ReplyTruncated.into());
            // Reaching `MAX_PART_STEPS` is routine.
            let limit_error = agent_loop.limit_error.filter(|error| error.get_code() != ErrorCode::StepLimit);
            (sections, limit_error.or(truncation))
        }
        Err(error) => (String::new(), Some(error)),
    }
}
