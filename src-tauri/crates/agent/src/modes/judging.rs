//! Runs the judge alongside a mode: on the finished part of the draft, then on the rest of the answer, then its repair.

use std::{pin::pin, time::Duration};

use footnote_domain::{Activity, Event, Mode, Status};
use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::time::{Instant, MissedTickBehavior, interval};

use crate::{
    agent_context::AgentContext,
    judge::{ClaimInput, Judge, repair_contradictions},
    outcome::TurnOutcome,
};

const DRAFT_POLL_INTERVAL: Duration = Duration::from_millis(500);
/// Each request repeats the sources that its claims cite, so a draft is sent only once it has this many new claims.
const MIN_DRAFT_CLAIMS: usize = 3;
/// Finding a draft's claims indexes its sources, so it is done only after the draft has grown by this much.
const MIN_DRAFT_GROWTH_BYTES: usize = 200;
/// It also blocks the stream, so the next one waits this many times as long as the previous one took.
const DRAFT_CHECK_PAUSE_FACTOR: u32 = 5;

/// Returns the outcome of `write_answer` with its contradicted sentences repaired, and logs the judgements. A failure,
/// a timeout or Stop during judging leaves the answer and its status as they are.
pub async fn run_with_judge(agent: &AgentContext, write_answer: impl Future<Output = TurnOutcome>) -> TurnOutcome {
    let turn = &agent.turn;
    let judge = Judge::new(agent.create_model_client(), turn.get_turn_index());
    let mut draft_requests = FuturesUnordered::new();
    let mut watcher = DraftWatcher::default();
    let mut poll_timer = interval(DRAFT_POLL_INTERVAL);
    poll_timer.set_missed_tick_behavior(MissedTickBehavior::Delay);
    // A local server would have to pause the answer for each request. Each request repeats its sources, so drafts are
    // judged only by a dedicated model, and within the judge's share of the cost limit.
    let should_judge_drafts = || {
        !judge.is_on_local_server()
            && turn.request.schema.is_none()
            && turn.get_models().find_dedicated_judge().is_some()
            && judge.get_estimated_cost_usd() <= turn.get_judge_cost_share_usd()
    };
    let mut write_answer = pin!(write_answer);
    let mut outcome = loop {
        tokio::select! {
            biased;
            outcome = &mut write_answer => break outcome,
            Some(_) = draft_requests.next() => {}
            _ = poll_timer.tick(), if should_judge_drafts() => {
                if let Some((claims, draft)) = watcher.take_finished_claims(agent, &judge) {
                    draft_requests.push(judge.judge_claims(claims, &draft));
                }
            }
        }
    };
    // Without a draft, the answer consists of verbatim passages.
    let is_written = matches!(outcome.status, Status::Answered | Status::Partial)
        && !agent.draft.lock().get_text().trim().is_empty();
    if !is_written || outcome.claims.is_empty() {
        // The text of a stopped or failed turn keeps the rulings that its draft has received.
        let judgements = judge.list_judgements(&outcome);
        if !judgements.is_empty() {
            agent.sink.record_event(Event::ClaimsJudged { turn_index: turn.get_turn_index(), judgements, error: None });
        }
        return outcome;
    }

    record_written_answer(agent, &outcome);
    agent.sink.report_activity(Activity::CheckingMeaning);
    agent.sink.publish_checked_answer(&outcome, judge.list_judgements(&outcome));
    let finish_draft_requests = async move { while draft_requests.next().await.is_some() {} };
    let is_judged =
        judge.run_with_timeout(&turn.cancellation, judge.judge_answer(&outcome, finish_draft_requests)).await.is_some();
    // A finding of Check mode and a value of a schema are marked and not rewritten.
    if is_judged && turn.request.mode != Mode::Check && turn.request.schema.is_none() {
        agent.sink.publish_checked_answer(&outcome, judge.list_judgements(&outcome));
        let repair = repair_contradictions(agent, &judge, &outcome);
        if let Some(Some(repaired_outcome)) = judge.run_with_timeout(&turn.cancellation, repair).await {
            outcome = repaired_outcome;
            record_written_answer(agent, &outcome);
        }
    }
    judge.record_judgements(&outcome);
    outcome
}

fn record_written_answer(agent: &AgentContext, outcome: &TurnOutcome) {
    let TurnOutcome { status, answer, claims, error } = outcome.clone();
    agent.sink.record_event(Event::AnswerWritten { status, answer, claims, error });
}

/// Returns the length of `draft` up to its last complete line or cited sentence.
fn find_finished_length(draft: &str) -> usize {
    let sentence_end = draft.rfind("]. ").map(|offset| offset + "].".len());
    draft.rfind('\n').max(sentence_end).unwrap_or(0)
}

#[derive(Default)]
struct DraftWatcher {
    /// Whether the previous poll saw a draft. An answer that is complete within one interval takes one request.
    has_seen_draft: bool,
    /// The length of the text whose claims were last listed.
    checked_bytes: usize,
    next_check_at: Option<Instant>,
}

impl DraftWatcher {
    /// Returns the claims that are ready to be judged, if there are enough, with the draft that they are in.
    fn take_finished_claims(&mut self, agent: &AgentContext, judge: &Judge) -> Option<(Vec<ClaimInput>, TurnOutcome)> {
        let (finished_text, is_complete) = {
            let draft = agent.draft.lock();
            let text = draft.get_text();
            if !std::mem::replace(&mut self.has_seen_draft, !text.is_empty())
                || self.next_check_at.is_some_and(|instant| Instant::now() < instant)
            {
                return None;
            }
            let is_complete = draft.accepted_answer.is_some();
            let finished_bytes = if is_complete { text.len() } else { find_finished_length(text) };
            if finished_bytes.abs_diff(self.checked_bytes) < MIN_DRAFT_GROWTH_BYTES {
                return None;
            }
            self.checked_bytes = finished_bytes;
            (text[..finished_bytes].to_owned(), is_complete)
        };
        let started_at = Instant::now();
        let draft = agent.turn.create_answer_checker().check_markdown(&finished_text, Status::Running, None);
        self.next_check_at = Some(Instant::now() + started_at.elapsed() * DRAFT_CHECK_PAUSE_FACTOR);
        let mut claims = judge.list_new_claims(&draft);
        // Uncited text may yet get a citation from a later line, or prove to be commentary before a tool call.
        claims.retain(|claim| is_complete || !claim.citations.is_empty());
        (claims.len() >= MIN_DRAFT_CLAIMS).then_some((claims, draft))
    }
}
