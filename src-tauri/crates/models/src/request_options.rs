//! Request parameters that only some models accept. No provider lists them, so they are learned from rejections.

use footnote_domain::{AppError, ModelError};
use footnote_web::{RequestError, RetryPolicy};
use serde_json::{Value, json};

use crate::Protocol;

/// Thinking counts against `max_tokens`. At or below this limit it could leave no room for the reply.
const LOW_EFFORT_MAX_TOKENS: u32 = 4000;
/// A reply is not requested with less, because the credit would be spent on a fragment.
const MIN_AFFORDABLE_TOKENS: u32 = 500;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct RequestOptions {
    rejects_effort: bool,
    /// OpenAI's reasoning models reject `max_tokens`, also behind a gateway.
    requires_max_completion_tokens: bool,
}

impl RequestOptions {
    /// `body` must have been built with the output limit `max_tokens`.
    pub fn apply_to_body(self, body: &mut Value, protocol: Protocol, max_tokens: u32) {
        if self.uses_low_effort(max_tokens) {
            match protocol {
                Protocol::Anthropic => body["output_config"] = json!({ "effort": "low" }),
                Protocol::Responses => body["reasoning"] = json!({ "effort": "low" }),
                Protocol::Chat => body["reasoning_effort"] = json!("low"),
                Protocol::Ollama => {
                    // gpt-oss ignores `false`, and other models reject a level.
                    let takes_level = body["model"].as_str().is_some_and(|id| id.contains("gpt-oss"));
                    body["think"] = if takes_level { json!("low") } else { json!(false) };
                }
            }
        }
        if self.requires_max_completion_tokens
            && let Some(fields) = body.as_object_mut()
            && let Some(limit) = fields.remove("max_tokens")
        {
            fields.insert("max_completion_tokens".into(), limit);
        }
    }

    fn uses_low_effort(self, max_tokens: u32) -> bool {
        !self.rejects_effort && max_tokens <= LOW_EFFORT_MAX_TOKENS
    }

    /// Changes these options or lowers `max_tokens` so as to avoid `error`. Returns `false` if neither can.
    pub fn adapt_to_error(&mut self, error: &RequestError, max_tokens: &mut u32) -> bool {
        let (AppError::Model(cause), RetryPolicy::Never) = (&error.cause, error.retry) else { return false };
        match cause {
            ModelError::OutputUnaffordable { affordable_tokens, .. } => {
                // The margin is for concurrent requests, which draw on the same credit.
                *max_tokens = (*affordable_tokens).min(*max_tokens) / 10 * 9;
                *max_tokens >= MIN_AFFORDABLE_TOKENS
            }
            ModelError::RequestRejected { reason, .. }
                if reason.contains("max_completion_tokens") && !self.requires_max_completion_tokens =>
            {
                self.requires_max_completion_tokens = true;
                true
            }
            // Servers word the rejection of an unknown parameter in too many ways to match.
            ModelError::RequestRejected { .. } | ModelError::HttpStatus { status: 400 | 422, .. }
                if self.uses_low_effort(*max_tokens) =>
            {
                self.rejects_effort = true;
                true
            }
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stops_adapting_to_a_rejection_that_persists() {
        let provider = || "A".to_owned();
        for cause in [
            ModelError::RequestRejected { provider: provider(), reason: "Use max_completion_tokens".into() },
            ModelError::OutputUnaffordable { provider: provider(), affordable_tokens: 600 },
            ModelError::HttpStatus { provider: provider(), status: 422 },
        ] {
            let error = RequestError::new(cause, RetryPolicy::Never);
            let (mut options, mut max_tokens) = (RequestOptions::default(), LOW_EFFORT_MAX_TOKENS);
            let retry_count = (0..10).take_while(|_| options.adapt_to_error(&error, &mut max_tokens)).count();
            assert!((1..=2).contains(&retry_count), "{retry_count} retries after {error:?}");
        }
    }
}
