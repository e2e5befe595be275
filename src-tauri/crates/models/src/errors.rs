//! Classifies a provider's error response as a [`ModelError`] and a retry policy.

use std::time::Duration;

use footnote_domain::{ModelError, normalize_whitespace};
use footnote_web::{RequestError, RetryPolicy};
use serde_json::Value;

use crate::json::iterate_array;

/// The length limit of the provider's own text within an error message.
const MAX_REASON_CHARS: usize = 300;

// Lowercase substrings of the providers' error types, codes and messages.
const INVALID_KEY_PHRASES: &[&str] =
    &["authentication_error", "api key not valid", "valid api key", "invalid_api_key", "api key expired"];
const OUT_OF_CREDIT_PHRASES: &[&str] = &["billing_error", "credit balance is too low", "insufficient_quota"];
const SPENDING_LIMIT_PHRASES: &[&str] =
    &["enforced_spend_limit_reached", "usage limits", "key limit exceeded", "budget limit exceeded"];
const OUT_OF_MEMORY_PHRASES: &[&str] = &["requires more system memory", "out of memory", "unable to allocate"];
const TOOLS_UNSUPPORTED_PHRASES: &[&str] = &[
    "does not support tools",
    "support tool use",
    "requires --jinja",
    "enable-auto-tool-choice",
    "tools are not supported",
    "function tools with reasoning_effort",
];
const UNKNOWN_MODEL_PHRASES: &[&str] = &["model_not_found", "not a valid model"];
const CONTEXT_TOO_LONG_PHRASES: &[&str] = &[
    "request_too_large",
    "prompt is too long",
    "context_length",
    "context length",
    "context size",
    "context_size",
    "context window",
    "maximum number of tokens",
];
const CONTENT_FILTER_PHRASES: &[&str] = &["moderation", "content_policy", "content_filter"];

/// `status` is the HTTP status, or `None` for an error event inside a stream.
pub fn classify_provider_error(provider_name: &str, status: Option<u16>, body: &Value) -> RequestError {
    // Gemini wraps the body in an array, and Ollama's `error` is a plain string.
    let body = body.get(0).unwrap_or(body);
    let error = body.get("error").unwrap_or(body);
    let cause = parse_model_error(provider_name.into(), status, error);
    let retry = match cause {
        ModelError::RateLimited { .. } => parse_retry_delay(error).map_or(RetryPolicy::Backoff, RetryPolicy::After),
        ModelError::Overloaded { .. } | ModelError::CreditReserved { .. } => RetryPolicy::Backoff,
        ModelError::RequestRejected { .. } if is_ollama_failure(status, error) => RetryPolicy::Backoff,
        _ => RetryPolicy::Never,
    };
    RequestError::new(cause, retry)
}

/// Ollama reports every failure of a model this way, with its reason. A full queue is status 503.
fn is_ollama_failure(status: Option<u16>, error: &Value) -> bool {
    matches!(status, None | Some(500)) && error.is_string()
}

fn get_message(error: &Value) -> &str {
    [&error["metadata"]["raw"], &error["message"], error].into_iter().find_map(Value::as_str).unwrap_or_default()
}

/// Gemini sends no `Retry-After` header. Its message ends with `Please retry in 10.15s.`, and `details` has the same
/// delay rounded down.
fn parse_retry_delay(error: &Value) -> Option<Duration> {
    let message_delay = get_message(error).split_once("retry in ").and_then(|(_, text)| text.split_whitespace().next());
    let delay = message_delay.or(iterate_array(&error["details"]).find_map(|detail| detail["retryDelay"].as_str()))?;
    let delay = delay.trim_end_matches('.');
    let seconds = match delay.strip_suffix("ms") {
        Some(milliseconds) => milliseconds.parse::<f64>().ok()? / 1000.0,
        None => delay.strip_suffix('s')?.parse().ok()?,
    };
    Duration::try_from_secs_f64(seconds).ok()
}

/// OpenRouter rejects a `max_tokens` that exceeds the credit with `… but can only afford 1935.`
fn parse_affordable_tokens(message: &str) -> Option<u32> {
    let (_, text) = message.split_once("can only afford ")?;
    text.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
}

/// Gemini names a quota such as `GenerateRequestsPerDayPerProjectPerModel-FreeTier`.
fn is_daily_quota_error(error: &Value) -> bool {
    let mut violations = iterate_array(&error["details"]).flat_map(|detail| iterate_array(&detail["violations"]));
    violations.any(|violation| violation["quotaId"].as_str().is_some_and(|id| id.contains("PerDay")))
        || get_message(error).contains("free-models-per-day")
}

fn parse_model_error(provider: String, status: Option<u16>, error: &Value) -> ModelError {
    let message = get_message(error);
    let reason = normalize_whitespace(message).chars().take(MAX_REASON_CHARS).collect();
    let status = status.or(error["code"].as_u64().and_then(|code| code.try_into().ok()));
    let error_text =
        format!("{} {} {} {message}", error["type"], error["code"], error["details"]["error_code"]).to_lowercase();
    let has_phrase = |phrases: &[&str]| phrases.iter().any(|phrase| error_text.contains(phrase));
    let has_status = |expected_status: u16| status == Some(expected_status);

    if has_phrase(&["anthropic-workspace-id is required"]) {
        ModelError::WorkspaceKeyRequired
    } else if has_status(401) || has_phrase(INVALID_KEY_PHRASES) {
        ModelError::InvalidKey { provider }
    } else if error["metadata"]["limit_source"] == "openrouter_in_flight_budget" {
        ModelError::CreditReserved { provider }
    } else if let Some(affordable_tokens) = parse_affordable_tokens(message) {
        ModelError::OutputUnaffordable { provider, affordable_tokens }
    } else if has_status(402) || has_phrase(OUT_OF_CREDIT_PHRASES) {
        ModelError::OutOfCredit { provider }
    } else if has_phrase(SPENDING_LIMIT_PHRASES) {
        ModelError::SpendingLimitReached { provider }
    } else if has_status(429) && has_phrase(&["limit: 0"]) {
        ModelError::ModelNotInPlan { provider }
    } else if is_daily_quota_error(error) {
        ModelError::DailyQuotaReached { provider }
    } else if has_phrase(&["bound to a different conversation"]) {
        ModelError::StaleThinkingSignature { provider }
    } else if is_ollama_failure(status, error) && has_phrase(OUT_OF_MEMORY_PHRASES) {
        ModelError::OutOfMemory { provider, reason }
    } else if has_phrase(TOOLS_UNSUPPORTED_PHRASES) {
        ModelError::ToolsUnsupported
    } else if has_phrase(&["data policy"]) {
        // OpenRouter's 404 for a model that the account's privacy settings exclude. The model is not retired.
        ModelError::RequestRejected { provider, reason }
    } else if (has_status(404) && has_phrase(&["model", "no endpoints"])) || has_phrase(UNKNOWN_MODEL_PHRASES) {
        ModelError::UnknownModel { provider }
    } else if has_status(413) || has_phrase(CONTEXT_TOO_LONG_PHRASES) {
        ModelError::ContextTooLong
    } else if has_phrase(CONTENT_FILTER_PHRASES) {
        ModelError::ContentRefused { provider }
    } else if has_phrase(&["permission_error"]) || (has_status(403) && has_phrase(&["model", "key"])) {
        ModelError::PermissionDenied
    } else if has_status(429) || has_phrase(&["rate_limit"]) {
        ModelError::RateLimited { provider }
    } else if matches!(status, None | Some(408 | 409 | 500..))
        && !has_phrase(&["invalid_request"])
        && !is_ollama_failure(status, error)
    {
        ModelError::Overloaded { provider }
    } else if message.is_empty() {
        ModelError::HttpStatus { provider, status: status.unwrap_or_default() }
    } else {
        ModelError::RequestRejected { provider, reason }
    }
}

#[cfg(test)]
mod tests {
    use footnote_domain::ErrorCode;
    use serde_json::json;

    use super::*;

    #[test]
    fn classifies_errors_by_status_type_and_message() {
        for (status, error_type, message, expected_code) in [
            (Some(401), "authentication_error", "no", ErrorCode::BadKey),
            (Some(400), "invalid_request_error", "Your credit balance is too low to go on", ErrorCode::NoCredit),
            (Some(402), "billing_error", "", ErrorCode::NoCredit),
            (Some(400), "invalid_request_error", "prompt is too long: 9 tokens > 8 maximum", ErrorCode::TooLong),
            (Some(404), "not_found_error", "model: gone", ErrorCode::UnknownModel),
            (Some(429), "rate_limit_error", "", ErrorCode::RateLimited),
            (Some(429), "insufficient_quota", "", ErrorCode::NoCredit),
            (Some(400), "exceed_context_size_error", "", ErrorCode::TooLong),
            (None, "overloaded_error", "", ErrorCode::Service),
        ] {
            let body = json!({ "error": { "type": error_type, "message": message } });
            assert_eq!(classify_provider_error("A", status, &body).cause.get_code(), expected_code, "{error_type}");
        }
    }

    #[test]
    fn retries_only_transient_errors() {
        for (status, expected) in [(429, RetryPolicy::Backoff), (529, RetryPolicy::Backoff), (401, RetryPolicy::Never)]
        {
            assert_eq!(classify_provider_error("A", Some(status), &Value::Null).retry, expected, "{status}");
        }
    }

    #[test]
    fn reports_status_when_body_is_empty() {
        let error = parse_model_error("A".into(), Some(307), &Value::Null);
        assert_eq!(error, ModelError::HttpStatus { provider: "A".into(), status: 307 });
    }

    #[test]
    fn reads_the_retry_delay_from_the_message_or_else_the_details() {
        for (message, expected_ms) in [
            ("Quota exceeded, limit: 10, model: m\nPlease retry in 10.25s.", 10_250),
            ("Please retry in 500ms.", 500),
            ("Resource has been exhausted.", 56_000),
        ] {
            let body = json!([{ "error": { "code": 429, "message": message, "details": [{ "retryDelay": "56s" }] } }]);
            let expected = RetryPolicy::After(Duration::from_millis(expected_ms));
            assert_eq!(classify_provider_error("A", Some(429), &body).retry, expected, "{message}");
        }
    }
}
