//! One step of the agent loop: a streamed model reply, with each tool call started as soon as it arrives.

use std::time::Duration;

use footnote_domain::{Activity, AppError, Event, Reply, StopReason};
use footnote_models::{ModelRequest, StreamEvent};
use footnote_web::RequestError;
use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::time::{Instant, MissedTickBehavior, interval};

use crate::{
    agent_context::AgentContext, budget::CallLimits, egress::GatedModel, model_client::ModelClient,
    tools::execute_tool_call,
};

const DRAFT_PUBLISH_INTERVAL: Duration = Duration::from_millis(40);
/// Publishing parses the whole draft and blocks the stream, so the next one waits at least this many times as long.
const DRAFT_PUBLISH_PAUSE_FACTOR: u32 = 4;

pub fn is_awaiting_tool_results(reply: &Reply) -> bool {
    !reply.calls.is_empty() && reply.stop_reason != StopReason::Refused
}

/// Returns when the reply and all of its tool calls have finished. Transient failures are retried.
pub async fn run_step(
    agent: &AgentContext,
    model: &GatedModel,
    request: ModelRequest<'_>,
    limits: CallLimits,
) -> Result<Reply, AppError> {
    let client = agent.create_model_client();
    let attempt_with_rollback = || async {
        agent.discard_draft();
        let previous_cache = agent.context_cache.lock().clone();
        let result = attempt_step(agent, &client, model, request, limits).await;
        // The tool results of a failed reply never reach the model, so they must not count as shown.
        if result.is_err() {
            *agent.context_cache.lock() = previous_cache;
            agent.draft.lock().keep_interrupted_text();
        }
        result
    };
    client.retry_call(model, attempt_with_rollback).await
}

async fn attempt_step(
    agent: &AgentContext,
    client: &ModelClient,
    model: &GatedModel,
    mut request: ModelRequest<'_>,
    limits: CallLimits,
) -> Result<Reply, RequestError> {
    let permit = client.gate.authorize_model(model).await?;
    let build_event = |reply, usage| Event::ModelCallFinished { reply, usage };
    let mut usage_guard = client.start_call(model, &mut request, limits, build_event).await?;
    let is_repair = agent.draft.lock().accepted_answer.is_some();
    agent.sink.report_activity(if is_repair { Activity::RepairingAnswer } else { Activity::Thinking });
    agent.sink.record_event(Event::ModelCallStarted);
    let mut stream = permit.stream_reply(request, client.describe_request(&request), None).await?;

    // Tool calls run inside this future and not as spawned tasks, so that none can log an event after cancellation.
    let mut tool_calls = FuturesUnordered::new();
    let mut publish_timer = interval(DRAFT_PUBLISH_INTERVAL);
    publish_timer.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut should_report_writing = !is_repair;
    let mut has_unpublished_text = false;

    let reply = loop {
        let event = tokio::select! {
            Some(_) = tool_calls.next() => continue,
            _ = publish_timer.tick(), if has_unpublished_text => {
                let started_at = Instant::now();
                agent.publish_draft();
                publish_timer.reset_after(DRAFT_PUBLISH_INTERVAL.max(started_at.elapsed() * DRAFT_PUBLISH_PAUSE_FACTOR));
                has_unpublished_text = false;
                continue;
            }
            event = stream.next() => event.expect("a reply stream must end with StreamEvent::Done or an error")?,
        };
        usage_guard.track_stream_event(&request, &event);
        match event {
            StreamEvent::Text(text) => {
                if should_report_writing {
                    agent.sink.report_activity(Activity::Writing);
                    should_report_writing = false;
                }
                agent.draft.lock().streamed_text.push_str(&text);
                has_unpublished_text = true;
            }
            StreamEvent::ToolCall(call) if request.allow_tool_calls => {
                // Text that precedes a tool call is commentary and not the answer.
                agent.discard_draft();
                tool_calls.push(execute_tool_call(agent, call));
            }
            StreamEvent::ToolCall(_) | StreamEvent::Usage(_) => {}
            StreamEvent::Done(reply) => break reply,
        }
    };
    let interrupted_text = std::mem::take(&mut agent.draft.lock().interrupted_text);
    if has_unpublished_text || !interrupted_text.is_empty() {
        agent.publish_draft();
    }
    drop(usage_guard);
    if request.allow_tool_calls && is_awaiting_tool_results(&reply) {
        agent.discard_draft();
        while tool_calls.next().await.is_some() {}
    }
    Ok(reply)
}
