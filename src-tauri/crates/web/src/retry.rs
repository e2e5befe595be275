//! The retry policy for requests to services: exponential backoff with jitter, overridden by `Retry-After`.

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use footnote_domain::AppError;
use jiff::{Timestamp, fmt::rfc2822::DateTimeParser};
use reqwest::header::HeaderMap;
use tokio::time::sleep;

const INITIAL_BACKOFF_DELAY: Duration = Duration::from_millis(500);
/// A request with a longer `Retry-After` fails immediately, so that the user is not left waiting.
pub(crate) const MAX_RETRY_AFTER: Duration = Duration::from_secs(60);
const COUNTDOWN_INTERVAL: Duration = Duration::from_secs(1);

/// A failed request to a service, and whether to retry it.
#[derive(Debug, Clone, PartialEq)]
pub struct RequestError {
    pub cause: AppError,
    pub retry: RetryPolicy,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RetryPolicy {
    Never,
    /// Retry with exponential backoff.
    Backoff,
    /// Retry after the delay that the server specified.
    After(Duration),
}

impl RequestError {
    pub fn new(cause: impl Into<AppError>, retry: RetryPolicy) -> Self {
        Self { cause: cause.into(), retry }
    }

    /// Overrides `retry` with the response's `x-should-retry` and `Retry-After` headers.
    pub fn with_retry_headers(self, headers: &HeaderMap) -> Self {
        Self { retry: self.retry.apply_headers(headers), ..self }
    }
}

impl From<AppError> for RequestError {
    fn from(cause: AppError) -> Self {
        Self::new(cause, RetryPolicy::Never)
    }
}

impl RetryPolicy {
    fn apply_headers(self, headers: &HeaderMap) -> Self {
        let should_retry = match get_header(headers, "x-should-retry") {
            Some(value) => value != "false",
            None => self != Self::Never,
        };
        match (parse_retry_after(headers), self) {
            _ if !should_retry => Self::Never,
            (Some(delay), _) | (None, Self::After(delay)) => Self::After(delay),
            (None, _) => Self::Backoff,
        }
    }
}

fn get_header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// Parses `retry-after-ms`, or else `retry-after` as seconds or as an HTTP date.
pub(crate) fn parse_retry_after(headers: &HeaderMap) -> Option<Duration> {
    let parse_number = |name| get_header(headers, name)?.trim().parse::<f64>().ok();
    let seconds = if let Some(milliseconds) = parse_number("retry-after-ms") {
        milliseconds / 1000.0
    } else if let Some(seconds) = parse_number("retry-after") {
        seconds
    } else {
        let retry_time = DateTimeParser::new().parse_timestamp(get_header(headers, "retry-after")?).ok()?;
        retry_time.duration_since(Timestamp::now()).as_secs_f64().max(0.0)
    };
    Duration::try_from_secs_f64(seconds).ok()
}

/// Calls `operation` until it succeeds, fails with [`RetryPolicy::Never`], or has been retried `max_retries` times.
/// During a delay, `on_countdown` is called once a second with the remaining seconds.
///
/// The future declares `Send`, because the compiler cannot infer that through the `'static` bound on `on_countdown`.
pub fn retry_with_backoff<T, Attempt: Future<Output = Result<T, RequestError>> + Send>(
    max_retries: usize,
    on_countdown: impl Fn(u64) + Clone + Send + 'static,
    operation: impl FnMut() -> Attempt + Send,
) -> impl Future<Output = Result<T, RequestError>> + Send {
    let backoff =
        ExponentialBuilder::new().with_min_delay(INITIAL_BACKOFF_DELAY).with_jitter().with_max_times(max_retries);
    operation
        .retry(backoff)
        .sleep(move |delay| sleep_with_countdown(delay, on_countdown.clone()))
        .adjust(select_retry_delay)
}

/// `backoff_delay` is `None` when no retries remain. Returns `None` to stop retrying.
fn select_retry_delay(error: &RequestError, backoff_delay: Option<Duration>) -> Option<Duration> {
    let backoff_delay = backoff_delay?;
    match error.retry {
        RetryPolicy::Never => None,
        RetryPolicy::Backoff => Some(backoff_delay),
        RetryPolicy::After(delay) => (delay <= MAX_RETRY_AFTER).then_some(delay),
    }
}

pub(crate) async fn sleep_with_countdown(mut remaining_delay: Duration, on_countdown: impl Fn(u64)) {
    while !remaining_delay.is_zero() {
        on_countdown(remaining_delay.as_secs_f64().ceil() as u64);
        let interval = remaining_delay.min(COUNTDOWN_INTERVAL);
        sleep(interval).await;
        remaining_delay -= interval;
    }
}

#[cfg(test)]
mod tests {
    use footnote_domain::WebError;

    use super::{
        RetryPolicy::{After, Backoff, Never},
        *,
    };

    #[test]
    fn overrides_retry_policy_with_headers() {
        for (policy, name, value, expected) in [
            (Backoff, "retry-after", "2", After(Duration::from_secs(2))),
            (Backoff, "retry-after-ms", "250", After(Duration::from_millis(250))),
            (Backoff, "retry-after", "Sun, 06 Nov 1994 08:49:37 GMT", After(Duration::ZERO)),
            (Backoff, "retry-after", "-1", Backoff),
            (Never, "retry-after", "2", Never),
            (After(MAX_RETRY_AFTER), "server", "any", After(MAX_RETRY_AFTER)),
            (Backoff, "x-should-retry", "false", Never),
            (Never, "x-should-retry", "true", Backoff),
        ] {
            let headers = HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]);
            assert_eq!(policy.apply_headers(&headers), expected, "{name}: {value}");
        }
    }

    #[test]
    fn stops_retrying_when_retries_are_exhausted_or_delay_exceeds_limit() {
        let backoff_delay = Some(INITIAL_BACKOFF_DELAY);
        for (policy, backoff_delay, expected) in [
            (Backoff, backoff_delay, backoff_delay),
            (Never, backoff_delay, None),
            (After(MAX_RETRY_AFTER), backoff_delay, Some(MAX_RETRY_AFTER)),
            (After(MAX_RETRY_AFTER * 2), backoff_delay, None),
            (After(Duration::ZERO), None, None),
        ] {
            let error = RequestError::new(WebError::SearchRateLimited { engine: "Acme".into() }, policy);
            assert_eq!(select_retry_delay(&error, backoff_delay), expected, "{policy:?}");
        }
    }
}
