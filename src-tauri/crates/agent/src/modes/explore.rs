//! Explore mode: proposes approaches to an open problem, and tries them in order of score until one succeeds.

use footnote_domain::{
    Activity, AppError, CallPurpose, Event, PlanItem, PlanItemStatus, PlanRemark, normalize_whitespace,
};
use serde::Deserialize;

use super::{
    finish::finish_answer,
    setup::{request_proposal, start_agent_loop},
};
use crate::{agent_context::AgentContext, outcome::TurnOutcome};

const APPROACHES_PROMPT: &str = include_str!("../../prompts/approaches.txt");
const FOLLOW_APPROACH_PROMPT: &str = include_str!("../../prompts/follow_approach.txt");
const NO_APPROACH_LEFT_PROMPT: &str = "No approach is left. Answer with what you have, and say what was tried.";
/// The model starts its reply with this to abandon an approach.
const FAILED_APPROACH_MARKER: &str = "DEAD END";
const MAX_APPROACHES: usize = 3;

#[derive(Default, Deserialize)]
struct ApproachProposal {
    approaches: Vec<Approach>,
}

#[derive(Deserialize)]
struct Approach {
    #[serde(rename = "approach")]
    description: String,
    /// Out of 10.
    score: f32,
    #[serde(rename = "why")]
    rationale: String,
}

pub async fn run_explore_mode(agent: &AgentContext) -> Result<TurnOutcome, AppError> {
    agent.sink.report_activity(Activity::RankingApproaches);
    let proposal = request_proposal(agent, CallPurpose::RankApproaches, APPROACHES_PROMPT, "").await?;
    let mut plan = build_plan(proposal.unwrap_or_default());

    let mut agent_loop = start_agent_loop(agent, "").await;
    for index in 0..plan.len() {
        plan[index].status = PlanItemStatus::Running;
        agent.sink.record_event(Event::PlanUpdated { items: plan.clone() });
        agent_loop.add_instruction(&FOLLOW_APPROACH_PROMPT.replace("{approach}", &plan[index].text));
        let reply = agent_loop.run_until_answer().await?;

        let Some(reason) = parse_failure_reason(&reply.text) else {
            plan[index].status = PlanItemStatus::Done;
            agent.sink.record_event(Event::PlanUpdated { items: plan });
            return finish_answer(agent, agent_loop, reply).await;
        };
        plan[index].status = PlanItemStatus::Dropped;
        plan[index].remark += &format!(" {}", PlanRemark::DeadEnd { reason });
        agent.sink.record_event(Event::PlanUpdated { items: plan.clone() });
        agent.discard_draft();
    }
    if !plan.is_empty() {
        agent_loop.add_instruction(NO_APPROACH_LEFT_PROMPT);
    }
    let reply = agent_loop.run_until_answer().await?;
    finish_answer(agent, agent_loop, reply).await
}

fn build_plan(ApproachProposal { mut approaches }: ApproachProposal) -> Vec<PlanItem> {
    approaches.sort_by(|left, right| right.score.total_cmp(&left.score));
    let items = approaches.iter().take(MAX_APPROACHES).map(|approach| PlanItem {
        text: normalize_whitespace(&approach.description),
        remark: PlanRemark::Score { score: approach.score, rationale: normalize_whitespace(&approach.rationale) }
            .to_string(),
        dependencies: Vec::new(),
        status: PlanItemStatus::Waiting,
    });
    items.collect()
}

fn parse_failure_reason(reply: &str) -> Option<String> {
    let reason = reply.trim_start_matches(['*', ' ', '\n']).strip_prefix(FAILED_APPROACH_MARKER)?;
    Some(normalize_whitespace(reason.trim_start_matches([':', '*'])))
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::json::extract_json;

    #[test]
    fn keeps_the_highest_scoring_approaches_in_order() {
        let approaches = [("A", 2.0), ("B", 9.0), ("C", 5.5), ("D", 7.0)]
            .map(|(approach, score)| serde_json::json!({ "approach": approach, "score": score, "why": "Why." }));
        let plan = build_plan(extract_json(&serde_json::json!({ "approaches": approaches }).to_string()).unwrap());
        assert_eq!(plan.iter().map(|item| &item.text).collect_vec(), ["B", "D", "C"]);
        assert_eq!(plan[2].remark, "5.5 of 10. Why.");
    }

    #[test]
    fn recognizes_a_dead_end_only_at_the_start_of_a_reply() {
        assert_eq!(parse_failure_reason("\n**DEAD END:** No\ndata.").as_deref(), Some("No data."));
        assert_eq!(parse_failure_reason("This is no DEAD END."), None);
    }
}
