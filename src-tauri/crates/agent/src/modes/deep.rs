//! Deep mode: a plan, concurrent subagents, one more round for gaps, and a report written from the subagents' notes.

use std::sync::Arc;

use footnote_domain::{
    Activity, AgentError, AgentNotice, AppError, ErrorCode, Event, PlanItem, PlanItemStatus, Status, StopReason,
};
use footnote_markdown::render_markdown;
use futures_util::{StreamExt, stream::FuturesUnordered};

use super::{
    finish::finish_answer,
    notes::{convert_claims_to_notes, format_notes},
    plan::{REPORT_INPUT_TOKENS, REPORT_OUTPUT_TOKENS, add_gap_steps, create_plan, restore_plan},
    setup::build_system_prompt,
};
use crate::{
    agent_context::AgentContext,
    agent_loop::AgentLoop,
    budget::estimate_max_cost,
    outcome::TurnOutcome,
    tools::{build_attachment_overview, list_tool_specs, show_best_passages},
    turn_context::TurnContext,
};

const SUBAGENT_PROMPT: &str = include_str!("../../prompts/subagent.txt");
const REPORT_PROMPT: &str = include_str!("../../prompts/report.txt");
const MAX_CONCURRENT_SUBAGENTS: usize = 6;
const MAX_SUBAGENT_STEPS: u32 = 5;
const MAX_REPORT_NOTES_BYTES: usize = 60_000;
const MAX_GAP_NOTES_BYTES: usize = 15_000;

struct SubagentResult {
    /// Markdown with citations.
    findings: String,
    limit_error: Option<AppError>,
}

pub async fn run_deep_mode(agent: &AgentContext) -> Result<TurnOutcome, AppError> {
    let plan = match restore_plan(&agent.turn) {
        Some(plan) => Some(plan),
        None => create_plan(agent).await?,
    };
    let Some(mut plan) = plan else { return Ok(TurnOutcome::without_answer(Status::Stopped, None)) };

    let budget = &agent.turn.budget;
    let research = budget.run_until_deadline(budget.research_deadline, run_research_rounds(agent, &mut plan));
    let research_error = match agent.turn.config.user_input.answer_now.run_until_cancelled(research).await {
        Some(Some(result)) => result?,
        Some(None) => Some(AgentError::TurnTimedOut.into()),
        None => {
            agent.sink.record_notice(AgentNotice::AnswerRequestedEarly);
            None
        }
    };
    for item in plan.iter_mut().filter(|item| !is_finished(item)) {
        item.status = PlanItemStatus::Dropped;
    }
    agent.sink.record_event(Event::PlanUpdated { items: plan.clone() });
    write_report(agent, &plan, research_error).await
}

/// Executes `plan`, and then a round of gap steps unless the first round was cut short. Returns like [`execute_plan`].
async fn run_research_rounds(agent: &AgentContext, plan: &mut Vec<PlanItem>) -> Result<Option<AppError>, AppError> {
    if let Some(error) = execute_plan(&agent.turn, plan).await? {
        return Ok(Some(error));
    }
    agent.sink.report_activity(Activity::FindingGaps);
    let notes = format_notes(&agent.turn, plan, MAX_GAP_NOTES_BYTES);
    add_gap_steps(agent, plan, &notes).await;
    execute_plan(&agent.turn, plan).await
}

/// `research_error` is the reason why the research is incomplete, if it is.
async fn write_report(
    agent: &AgentContext,
    plan: &[PlanItem],
    research_error: Option<AppError>,
) -> Result<TurnOutcome, AppError> {
    let mut agent_loop = AgentLoop::new(agent, build_system_prompt(agent, REPORT_PROMPT), Vec::new(), 0).await;
    let notes = format_notes(&agent.turn, plan, MAX_REPORT_NOTES_BYTES);
    agent_loop.add_instruction(&format!("(Added by Footnote: the notes.)\n{notes}"));
    // An interrupted subagent may have read pages without taking notes.
    if plan.iter().any(|item| item.status == PlanItemStatus::Dropped)
        && let Some(passages) = show_best_passages(agent).await
    {
        agent_loop.add_instruction(&passages);
    }
    let reply = agent_loop.run_until_answer().await?;
    agent_loop.limit_error = agent_loop.limit_error.take().or(research_error);
    finish_answer(agent, agent_loop, reply).await
}

fn is_finished(item: &PlanItem) -> bool {
    matches!(item.status, PlanItemStatus::Done | PlanItemStatus::Dropped)
}

fn is_ready(plan: &[PlanItem], index: usize) -> bool {
    let item = &plan[index];
    item.status == PlanItemStatus::Waiting && item.dependencies.iter().all(|index| is_finished(&plan[*index]))
}

/// Runs a subagent for each waiting item. Returns `Ok(Some(error))` if one was cut short, and `Err(error)` if in
/// addition the conversation has no source at all.
async fn execute_plan(turn: &Arc<TurnContext>, plan: &mut [PlanItem]) -> Result<Option<AppError>, AppError> {
    let mut subagents = FuturesUnordered::new();
    let mut research_error = None;
    loop {
        for index in 0..plan.len() {
            if subagents.len() < MAX_CONCURRENT_SUBAGENTS && is_ready(plan, index) {
                plan[index].status = PlanItemStatus::Running;
                let subagent = AgentContext::new_subagent(turn.clone(), index as u32 + 1, plan[index].text.clone());
                let assignment = format_assignment(&turn.request.question, plan, index);
                subagents.push(async move { (index, run_subagent(&subagent, &assignment).await) });
            }
        }
        turn.sink.record_event(Event::PlanUpdated { items: plan.into() });
        let Some((index, result)) = subagents.next().await else { break };
        match result {
            Ok(SubagentResult { findings, limit_error }) => {
                plan[index].status = PlanItemStatus::Done;
                plan[index].remark = findings;
                // Reaching `MAX_SUBAGENT_STEPS` is routine and does not make the report partial.
                research_error =
                    research_error.or(limit_error.filter(|error| error.get_code() != ErrorCode::StepLimit));
            }
            Err(error) => {
                plan[index].status = PlanItemStatus::Dropped;
                plan[index].remark = error.to_string();
                research_error = Some(error);
            }
        }
    }
    match research_error {
        Some(error) if turn.sources.count_sources() == 0 => Err(error),
        _ => Ok(research_error),
    }
}

/// Formats the first instruction for the subagent of `plan[index]`, including the findings of its dependencies.
fn format_assignment(user_question: &str, plan: &[PlanItem], index: usize) -> String {
    let item = &plan[index];
    let mut assignment = format!("Your part: {}\nThe larger question: {user_question}", item.text);
    assignment.extend(item.dependencies.iter().map(|index| format!("\nKnown already: {}", plan[*index].remark)));
    assignment
}

async fn run_subagent(agent: &AgentContext, assignment: &str) -> Result<SubagentResult, AppError> {
    let turn = &agent.turn;
    let limits = turn.config.limits;
    let system_prompt = build_system_prompt(agent, SUBAGENT_PROMPT);
    let max_steps = MAX_SUBAGENT_STEPS.min(limits.max_steps);
    let mut agent_loop = AgentLoop::new(agent, system_prompt, list_tool_specs(turn), max_steps).await;
    let report_usd = estimate_max_cost(&turn.get_models().get_primary(), REPORT_INPUT_TOKENS, REPORT_OUTPUT_TOKENS);
    agent_loop.reserved_usd += report_usd.min(limits.turn_cost_usd / 3.0);

    agent_loop.add_instruction(assignment);
    if let Some(overview) = build_attachment_overview(agent).await {
        agent_loop.add_instruction(&overview);
    }
    if agent_loop.run_until_answer().await?.stop_reason == StopReason::Length {
        agent.sink.record_notice(AgentNotice::SubagentReplyTruncated);
    }

    let TurnOutcome { answer, claims, .. } = agent.build_outcome(Status::Answered, None);
    for note in convert_claims_to_notes(claims) {
        agent.sink.record_event(Event::NoteTaken { note });
    }
    Ok(SubagentResult { findings: render_markdown(&answer), limit_error: agent_loop.limit_error })
}
