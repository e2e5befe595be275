//! Replays a recorded turn, offline or against a live model, and compares the result with the recording.

use std::{ops::Range, sync::Arc};

use footnote_agent::{
    ModelClient, TurnOutcome,
    answer_edit::{EditInput, build_answer_content},
    replay::{recheck_answer, resend_model_call},
};
use footnote_domain::{
    CheckedClaim, Claim, DifferenceLabel, EngineError, Event, LogEntry, Mode, Reply, Status, TraceStep, Turn, Usage,
    find_answer_versions, split_turns,
};
use footnote_markdown::render_markdown;
use serde::Serialize;

use crate::{
    Result,
    engine::Engine,
    event_sink::TurnEventSink,
    recording::Recording,
    standalone::StandaloneSession,
    trace::build_trace,
    turn_view::{build_turn, find_stored_outcome, find_turn_range, find_turn_taint},
};

pub struct ReplayResult {
    pub turn: Turn,
    pub steps: Vec<TraceStep>,
    /// False if the turn has no model-written answer to check, in which case `turn` is as recorded.
    pub is_rechecked: bool,
    pub differences: Vec<Difference>,
}

#[derive(Serialize)]
pub struct Difference {
    #[serde(rename = "what")]
    pub label: String,
    #[serde(rename = "recorded")]
    pub recorded_text: String,
    #[serde(rename = "now")]
    pub replayed_text: String,
}

#[derive(Serialize)]
pub struct LiveReplayResult {
    #[serde(rename = "calls")]
    pub call_count: u32,
    pub differences: Vec<Difference>,
    pub usage: Usage,
}

impl Recording {
    /// Parses and checks the recorded answer again, without network, API key or history. `turn_index` defaults to the
    /// last turn. Of an edited answer, the current version is checked.
    pub fn replay_turn(&self, turn_index: Option<u32>) -> Result<ReplayResult> {
        let turn_index = self.resolve_turn_index(turn_index);
        let turn_range = find_turn_range(&self.log, turn_index)?;
        let recorded_turn = build_turn(&self.log, turn_index, turn_range.clone());

        let mut log = self.log.clone();
        let mut is_rechecked = false;
        let versions = find_answer_versions(&self.log, turn_index);
        if !versions.edits.is_empty() {
            if recorded_turn.is_edited || recorded_turn.mode != Mode::Quotes {
                let content = build_answer_content(versions.get_current(), recorded_turn.mode);
                let edit = self.check_edit(turn_index, EditInput::Content(content))?;
                log.push(LogEntry { elapsed_ms: 0, agent_id: 0, event: Event::AnswerEdited { turn_index, edit } });
                is_rechecked = true;
            }
        } else if let Some(end_index) =
            turn_range.clone().find(|&index| matches!(log[index].event, Event::TurnEnded { .. }))
            && let Some(TurnOutcome { status, answer, claims, error }) = self.recheck_turn(&recorded_turn, end_index)
        {
            reassign_judgements(&mut log, &recorded_turn, &claims);
            log[end_index].event = Event::TurnEnded { status, answer, claims, error };
            is_rechecked = true;
        }

        let turn = build_turn(&log, turn_index, turn_range.clone());
        let differences = compare_turns(&recorded_turn, &turn);
        Ok(ReplayResult { turn, steps: build_trace(&log, turn_index, turn_range), is_rechecked, differences })
    }

    fn resolve_turn_index(&self, turn_index: Option<u32>) -> u32 {
        turn_index.unwrap_or_else(|| (split_turns(&self.log).count() as u32).saturating_sub(1))
    }

    /// `end_index` is the log index of the turn's `TurnEnded` event. Returns `None` if no model wrote a text answer.
    fn recheck_turn(&self, turn: &Turn, end_index: usize) -> Option<TurnOutcome> {
        let has_answer = matches!(turn.status, Status::Answered | Status::Partial);
        if !has_answer || turn.mode == Mode::Quotes || turn.data.is_some() {
            return None;
        }
        let event_sink = TurnEventSink::from_recording(self.log[..end_index].into(), self.snapshots.clone());
        recheck_answer(Arc::new(event_sink), find_stored_outcome(&self.log[end_index..])?)
    }
}

/// Moves each judgement of `recorded_turn` to the claim with the same text among `claims`, and drops it if there is
/// none. A later version may split an answer into other claims.
fn reassign_judgements(log: &mut [LogEntry], recorded_turn: &Turn, claims: &[Claim]) {
    let find_claim_index = |recorded_index: usize| {
        let text = &recorded_turn.claims.get(recorded_index)?.claim.text;
        let occurrence =
            recorded_turn.claims[..recorded_index].iter().filter(|other| other.claim.text == *text).count();
        (0..).zip(claims).filter(|(_, claim)| claim.text == *text).map(|(index, _)| index).nth(occurrence)
    };
    for entry in log {
        if let Event::ClaimsJudged { turn_index, judgements, .. } = &mut entry.event
            && *turn_index == recorded_turn.index
        {
            judgements.retain_mut(|judgement| {
                find_claim_index(judgement.claim_index as usize).map(|index| judgement.claim_index = index).is_some()
            });
        }
    }
}

/// Compares the answers, then the claims pairwise by index. A claim that one turn lacks is compared as an empty string.
fn compare_turns(recorded_turn: &Turn, replayed_turn: &Turn) -> Vec<Difference> {
    let mut differences = vec![Difference {
        label: DifferenceLabel::Answer.to_string(),
        recorded_text: render_markdown(&recorded_turn.answer),
        replayed_text: render_markdown(&replayed_turn.answer),
    }];
    for claim_index in 0..recorded_turn.claims.len().max(replayed_turn.claims.len()) {
        differences.push(Difference {
            label: DifferenceLabel::Claim { number: claim_index + 1 }.to_string(),
            recorded_text: recorded_turn.claims.get(claim_index).map_or_default(format_claim),
            replayed_text: replayed_turn.claims.get(claim_index).map_or_default(format_claim),
        });
    }
    differences.retain(|difference| difference.recorded_text != difference.replayed_text);
    differences
}

fn format_claim(CheckedClaim { claim, .. }: &CheckedClaim) -> String {
    let quotes: Vec<&str> = claim.evidence.iter().map(|evidence| evidence.quote.as_str()).collect();
    format!("{} ({:?}, by {quotes:?})", claim.text, claim.verdict)
}

impl Engine {
    /// Sends each model call of the turn to the configured model again, with the recorded tool results. No tool is run.
    /// `turn_index` defaults to the last turn. Fails unless the model may receive the turn's private text.
    pub async fn replay_with_live_model(
        &self,
        recording: &Recording,
        turn_index: Option<u32>,
    ) -> Result<LiveReplayResult> {
        let turn_index = recording.resolve_turn_index(turn_index);
        let turn_range = find_turn_range(&recording.log, turn_index)?;
        let model = self.services.get_effective_settings().model.ok_or(EngineError::NoModel)?;
        let session = StandaloneSession::new(self, model, find_turn_taint(&recording.log, turn_index)?).await?;
        let resend_result = resend_model_calls(&session.model_client, &recording.log, turn_range).await;
        // Closed after an error too, so that the spending of the earlier calls is saved.
        let usage = session.close_session().await?;
        let (call_count, differences) = resend_result?;
        Ok(LiveReplayResult { call_count, differences, usage })
    }
}

/// Returns the number of calls that were sent, and the replies that differ from the recorded ones.
async fn resend_model_calls(
    model_client: &ModelClient,
    log: &[LogEntry],
    turn_range: Range<usize>,
) -> Result<(u32, Vec<Difference>)> {
    let mut call_count = 0;
    let mut differences = Vec::new();
    for entry_index in turn_range {
        let Event::ModelCallFinished { reply: Some(recorded_reply), .. } = &log[entry_index].event else { continue };
        let Some(live_reply) = resend_model_call(model_client, log, entry_index).await.transpose()? else { continue };
        call_count += 1;
        if !is_equivalent_reply(recorded_reply, &live_reply) {
            differences.push(Difference {
                label: DifferenceLabel::ModelCall { number: call_count }.to_string(),
                recorded_text: recorded_reply.to_transcript_text(),
                replayed_text: live_reply.to_transcript_text(),
            });
        }
    }
    Ok((call_count, differences))
}

/// Ignores call ids, thinking, and text that accompanies tool calls, which vary between runs without any effect.
fn is_equivalent_reply(recorded_reply: &Reply, live_reply: &Reply) -> bool {
    let recorded_calls = recorded_reply.calls.iter().map(|call| (&call.name, &call.input));
    let live_calls = live_reply.calls.iter().map(|call| (&call.name, &call.input));
    let has_tool_calls = !live_reply.calls.is_empty();
    recorded_calls.eq(live_calls) && (has_tool_calls || recorded_reply.text.trim() == live_reply.text.trim())
}
