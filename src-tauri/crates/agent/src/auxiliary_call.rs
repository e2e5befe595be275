//! Model calls outside the agent loop: one prompt, no tool execution, and a text reply.

use std::time::Instant;

use footnote_domain::{
    AgentLabel, AgentNotice, AppError, CallPurpose, EgressDescription, ErrorCode, Event, Message, Reply, StopReason,
};
use footnote_models::{ModelRequest, StreamEvent};
use footnote_web::RequestError;
use futures_util::StreamExt;

use crate::{
    about_me::redact_about_me,
    budget::{CallLimits, MIN_REPLY_TOKENS},
    egress::GatedModel,
    model_client::ModelClient,
};

const MAX_OUTPUT_TOKENS: u32 = 4000;

pub struct AuxiliaryRequest<'a> {
    /// The turn in whose trace the call appears.
    pub turn_index: u32,
    pub purpose: CallPurpose,
    pub system_prompt: &'a str,
    pub prompt: String,
}

/// Returns the text of the reply. The auxiliary or judge model, if there is one, gets one attempt. After that the
/// primary model is used, with retries and failover. A truncated reply is requested once more with the model's full
/// output limit. If it stays incomplete, a notice says so, except for the judge, which reports missing rulings itself.
pub async fn request_completion(client: &ModelClient, request: AuxiliaryRequest<'_>) -> Result<String, AppError> {
    let AuxiliaryRequest { turn_index, purpose, system_prompt, prompt } = request;
    let mut request = ModelRequest {
        system: system_prompt,
        tools: &[],
        messages: &[Message::User(prompt)],
        allow_tool_calls: true,
        max_tokens: MAX_OUTPUT_TOKENS,
    };
    let first_model =
        if is_judge_call(purpose) { client.models.find_dedicated_judge() } else { client.models.get_auxiliary() };
    if let Some(model) = &first_model {
        match send_auxiliary_call(client, model, request, turn_index, purpose).await {
            Ok(reply) if is_usable_reply(&reply, purpose) => return Ok(reply.text),
            Err(error) if is_judge_call(purpose) && is_unusable_model(&error.cause) => {
                client.models.disable_dedicated_judge()
            }
            _ => {}
        }
    }
    loop {
        let model = client.models.get_primary();
        let attempt_call = || send_auxiliary_call(client, &model, request, turn_index, purpose);
        match client.retry_call(&model, attempt_call).await {
            Ok(reply) if is_usable_reply(&reply, purpose) || purpose == CallPurpose::CheckMeaning => {
                return Ok(reply.text);
            }
            Ok(reply)
                if reply.stop_reason == StopReason::Length
                    && request.max_tokens < model.get_max_output_tokens() / 2 =>
            {
                request.max_tokens = model.get_max_output_tokens();
            }
            Ok(reply) => {
                client.sink.record_notice(AgentNotice::AuxiliaryReplyIncomplete { step: purpose.to_string() });
                return Ok(reply.text);
            }
            Err(error) if client.models.switch_to_fallback(&model, &error, &client.gate, &*client.sink).await => {}
            Err(error) => return Err(error),
        }
    }
}

/// Each line of the judge's reply stands alone, so a truncated one is still of use.
fn is_usable_reply(reply: &Reply, purpose: CallPurpose) -> bool {
    let is_complete = match reply.stop_reason {
        StopReason::Finished => true,
        StopReason::Length => purpose == CallPurpose::CheckMeaning,
        StopReason::Refused => false,
    };
    is_complete && !reply.text.trim().is_empty()
}

fn is_unusable_model(error: &AppError) -> bool {
    matches!(error.get_code(), ErrorCode::UnknownModel | ErrorCode::BadKey | ErrorCode::NoConsent)
}

fn is_judge_call(purpose: CallPurpose) -> bool {
    matches!(purpose, CallPurpose::CheckMeaning | CallPurpose::RepairSentences)
}

/// Makes one attempt, and logs it as [`Event::AuxiliaryCallFinished`].
pub async fn send_auxiliary_call(
    client: &ModelClient,
    model: &GatedModel,
    mut request: ModelRequest<'_>,
    turn_index: u32,
    purpose: CallPurpose,
) -> Result<Reply, RequestError> {
    let permit = client.gate.authorize_model(model).await?;
    let input = match request.messages {
        [Message::User(prompt)] => format!("{}\n\n{prompt}", request.system),
        _ => request.system.into(),
    };
    let started_at = Instant::now();
    let build_event = |reply: Option<Reply>, usage| Event::AuxiliaryCallFinished {
        turn_index,
        purpose: purpose.to_string(),
        input: redact_about_me(&input, &client.about_me),
        output: reply.map(|reply| reply.text).ok_or_else(|| AgentLabel::UnfinishedCall.to_string()),
        usage,
        duration_ms: started_at.elapsed().as_millis() as u32,
    };
    let limits = CallLimits { min_output_tokens: MIN_REPLY_TOKENS, reserved_usd: 0.0 };
    let mut usage_guard = client.start_call(model, &mut request, limits, build_event).await?;
    let description = if is_judge_call(purpose) {
        EgressDescription::Claims { has_files: client.gate.has_private_text() }
    } else {
        client.describe_request(&request)
    };
    let mut stream = permit.stream_reply(request, description, Some(turn_index)).await?;
    loop {
        let event = stream.next().await.expect("a reply stream must end with StreamEvent::Done or an error")?;
        usage_guard.track_stream_event(&request, &event);
        if let StreamEvent::Done(reply) = event {
            return Ok(reply);
        }
    }
}
