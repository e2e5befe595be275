//! The plan of Deep mode: proposing it, having the user confirm it, restoring it on resume, and extending it.

use footnote_domain::{
    Activity, AppError, CallPurpose, Event, PlanItem, PlanItemStatus, UserInputRequest, normalize_whitespace,
};
use footnote_models::TokenCounts;
use serde::Deserialize;

use super::setup::{load_resumed_turn, request_proposal};
use crate::{agent_context::AgentContext, turn_context::TurnContext};

const PLAN_PROMPT: &str = include_str!("../../prompts/plan.txt");
const CLARIFY_PROMPT: &str = include_str!("../../prompts/clarify.txt");
const GAPS_PROMPT: &str = include_str!("../../prompts/gaps.txt");
const MAX_PLAN_STEPS: usize = 12;
const MAX_GAP_STEPS: usize = 3;
/// Typical token counts, for the cost estimate shown to the user and for the cost reserve.
const SUBAGENT_INPUT_TOKENS: u32 = 9000;
const SUBAGENT_OUTPUT_TOKENS: u32 = 900;
pub const REPORT_INPUT_TOKENS: u32 = 12_000;
pub const REPORT_OUTPUT_TOKENS: u32 = 3000;

#[derive(Default, Deserialize)]
struct PlanProposal {
    #[serde(rename = "clarify")]
    clarifying_question: Option<String>,
    steps: Option<Vec<ProposedStep>>,
}

#[derive(Deserialize)]
struct ProposedStep {
    question: String,
    /// The one-based numbers of the steps whose findings this step needs.
    #[serde(default, rename = "after")]
    dependency_numbers: Vec<usize>,
}

/// Returns the plan of the resumed turn with its unfinished steps reset, and copies that turn's notes and guidance
/// into the log of `turn`.
pub fn restore_plan(turn: &TurnContext) -> Option<Vec<PlanItem>> {
    let mut plan = None;
    for entry in load_resumed_turn(turn) {
        match entry.event {
            Event::PlanUpdated { items } => plan = Some(items),
            event @ (Event::NoteTaken { .. } | Event::GuidanceReceived { .. }) => {
                turn.sink.record_thread_event(entry.agent_id, event);
            }
            _ => {}
        }
    }
    let mut plan = plan?;
    for item in plan.iter_mut().filter(|item| item.status != PlanItemStatus::Done) {
        item.status = PlanItemStatus::Waiting;
    }
    Some(plan)
}

/// Proposes a plan and lets the user edit it. Returns `None` if the user rejects it.
pub async fn create_plan(agent: &AgentContext) -> Result<Option<Vec<PlanItem>>, AppError> {
    agent.sink.report_activity(Activity::Planning);
    let steps = propose_steps(agent).await?;
    let mut proposed_questions = collect_questions(&steps);
    if proposed_questions.is_empty() {
        proposed_questions.push(normalize_whitespace(&agent.question));
    }
    let build_request = |questions| build_confirmation_request(&agent.turn, questions);
    let confirmed_questions = agent.turn.confirm_list(proposed_questions.clone(), build_request).await;
    Ok(confirmed_questions.map(|questions| build_plan(&steps, &proposed_questions, &questions)))
}

/// In an interactive session, the model may first ask the user one clarifying question.
async fn propose_steps(agent: &AgentContext) -> Result<Vec<ProposedStep>, AppError> {
    let clarify_prompt = if agent.turn.config.user_input.is_interactive { CLARIFY_PROMPT } else { "" };
    let system_prompt = format!("{PLAN_PROMPT}{clarify_prompt}");
    let mut proposal: PlanProposal =
        request_proposal(agent, CallPurpose::CreatePlan, &system_prompt, "").await?.unwrap_or_default();
    if let Some(question) = proposal.clarifying_question.take().filter(|question| !question.trim().is_empty()) {
        let reply = agent.turn.ask_user(UserInputRequest::Clarify { question: question.clone() }).await;
        if let Some(lines) = reply.filter(|lines| !lines.is_empty()) {
            agent.sink.record_event(Event::GuidanceReceived { text: format!("{question} {}", lines.join(" ")) });
        }
        proposal = request_proposal(agent, CallPurpose::CreatePlan, PLAN_PROMPT, "").await?.unwrap_or_default();
    }
    Ok(proposal.steps.unwrap_or_default())
}

/// Appends up to [`MAX_GAP_STEPS`] steps for what `notes` leave unanswered. A failed model call adds none.
pub async fn add_gap_steps(agent: &AgentContext, plan: &mut Vec<PlanItem>, notes: &str) {
    let result = request_proposal::<PlanProposal>(agent, CallPurpose::FindGaps, GAPS_PROMPT, notes).await;
    let Ok(Some(PlanProposal { steps: Some(steps), .. })) = result else { return };
    let mut questions = collect_questions(&steps);
    questions.retain(|question| plan.iter().all(|item| item.text != *question));
    plan.extend(questions.into_iter().take(MAX_GAP_STEPS).map(|question| build_waiting_item(question, Vec::new())));
}

fn collect_questions(steps: &[ProposedStep]) -> Vec<String> {
    steps
        .iter()
        .map(|step| normalize_whitespace(&step.question))
        .filter(|question| !question.is_empty())
        .take(MAX_PLAN_STEPS)
        .collect()
}

fn build_confirmation_request(turn: &TurnContext, questions: Vec<String>) -> UserInputRequest {
    let model = turn.get_models().get_primary();
    let estimate_cost =
        |input, output| model.compute_usage(TokenCounts { input, output, ..Default::default() }).cost_usd;
    let search_usd = turn.config.search.estimate_max_cost(&Default::default());
    UserInputRequest::Plan {
        steps: questions,
        step_cost_usd: estimate_cost(SUBAGENT_INPUT_TOKENS, SUBAGENT_OUTPUT_TOKENS).map(|cost| cost + search_usd),
        report_cost_usd: estimate_cost(REPORT_INPUT_TOKENS, REPORT_OUTPUT_TOKENS),
        cost_limit_usd: turn.config.limits.turn_cost_usd,
    }
}

/// Builds the plan from the questions as the user confirmed them. A dependency is kept only if it points to an earlier
/// item, so the plan has no cycles.
fn build_plan(steps: &[ProposedStep], proposed_questions: &[String], confirmed_questions: &[String]) -> Vec<PlanItem> {
    // A question is matched by its text. If the number of steps is unchanged, a reworded one is matched by its index.
    let has_same_length = confirmed_questions.len() == proposed_questions.len();
    let find_proposed_index = |index: usize| {
        let matching_index = proposed_questions.iter().position(|question| *question == confirmed_questions[index]);
        matching_index.or(has_same_length.then_some(index))
    };

    // `proposed_questions` omits blank steps, but dependency numbers count them.
    let step_indexes: Vec<usize> =
        (0..steps.len()).filter(|&index| !normalize_whitespace(&steps[index].question).is_empty()).collect();
    let find_step_index = |index: usize| step_indexes.get(find_proposed_index(index)?).copied();

    let mut plan = Vec::new();
    for (index, question) in confirmed_questions.iter().enumerate().take(MAX_PLAN_STEPS) {
        let step = find_step_index(index).map(|step_index| &steps[step_index]);
        let is_dependency = |earlier_index: &usize| match (step, find_step_index(*earlier_index)) {
            (Some(step), Some(step_index)) => step.dependency_numbers.contains(&(step_index + 1)),
            _ => false,
        };
        plan.push(build_waiting_item(question.clone(), (0..index).filter(is_dependency).collect()));
    }
    plan
}

fn build_waiting_item(text: String, dependencies: Vec<usize>) -> PlanItem {
    PlanItem { text, remark: String::new(), dependencies, status: PlanItemStatus::Waiting }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::{
        event_sink::EventSink,
        json::extract_json,
        test_support::{MemorySink, build_request, create_config},
    };

    fn compute_dependencies(confirmed_questions: &[&str]) -> Vec<Vec<usize>> {
        let reply = r#"Plan: {"steps": [{"question": " A "}, {"question": "B"}, {"question": "C", "after": [1]}]}"#;
        let steps = extract_json::<PlanProposal>(reply).unwrap().steps.unwrap();
        let confirmed_questions = confirmed_questions.iter().map(ToString::to_string).collect_vec();
        let plan = build_plan(&steps, &collect_questions(&steps), &confirmed_questions);
        plan.into_iter().map(|item| item.dependencies).collect()
    }

    #[test]
    fn preserves_dependencies_when_steps_are_reworded_or_moved() {
        assert_eq!(compute_dependencies(&["A", "B", "C"]), [vec![], vec![], vec![0]]);
        assert_eq!(compute_dependencies(&["Reworded A", "B", "Reworded C"]), [vec![], vec![], vec![0]]);
        assert_eq!(compute_dependencies(&["B", "A", "C"]), [vec![], vec![], vec![1]]);
    }

    #[test]
    fn counts_a_blank_step_in_dependency_numbers() {
        let reply =
            r#"{"steps": [{"question": " "}, {"question": "A"}, {"question": "B"}, {"question": "C", "after": [2]}]}"#;
        let steps = extract_json::<PlanProposal>(reply).unwrap().steps.unwrap();
        let questions = collect_questions(&steps);
        let dependencies = build_plan(&steps, &questions, &questions).into_iter().map(|item| item.dependencies);
        assert_eq!(dependencies.collect_vec(), [vec![], vec![], vec![0]]);
    }

    #[test]
    fn drops_a_dependency_on_a_removed_or_later_step() {
        assert!(compute_dependencies(&["B", "C"]).concat().is_empty());
        assert!(compute_dependencies(&["C", "A", "B"]).concat().is_empty());
    }

    #[test]
    fn builds_an_acyclic_plan_of_bounded_length_from_any_proposal() {
        let mut rng = fastrand::Rng::with_seed(5);
        for _ in 0..300 {
            let steps = (0..rng.usize(..20))
                .map(|_| ProposedStep {
                    question: rng.u8(..10).to_string(),
                    dependency_numbers: (0..rng.usize(..4)).map(|_| rng.usize(..25)).collect(),
                })
                .collect_vec();
            let confirmed_questions = (0..rng.usize(..20)).map(|_| rng.u8(..12).to_string()).collect_vec();
            let plan = build_plan(&steps, &collect_questions(&steps), &confirmed_questions);
            assert_eq!(plan.len(), confirmed_questions.len().min(MAX_PLAN_STEPS));
            for (index, item) in plan.iter().enumerate() {
                assert!(item.dependencies.iter().all(|dependency| *dependency < index), "{plan:?}");
            }
        }
    }

    #[test]
    fn resets_only_unfinished_steps_on_resume() {
        let sink = MemorySink::with_question("Question");
        let statuses = [PlanItemStatus::Done, PlanItemStatus::Running, PlanItemStatus::Dropped];
        let items = statuses.map(|status| PlanItem { status, ..build_waiting_item("Step".into(), Vec::new()) }).into();
        sink.record_event(Event::PlanUpdated { items });
        sink.start_turn("Question", Vec::new());
        let request = crate::config::TurnRequest { should_resume: true, ..build_request("Question") };

        let plan =
            restore_plan(&TurnContext::new(request, create_config(Vec::new()), sink, Default::default())).unwrap();
        let expected = [PlanItemStatus::Done, PlanItemStatus::Waiting, PlanItemStatus::Waiting];
        assert_eq!(plan.iter().map(|item| item.status).collect_vec(), expected);
    }
}
