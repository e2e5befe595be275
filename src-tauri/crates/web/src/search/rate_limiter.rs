//! Per-engine rate limits, and the cooldown during which a failed engine is skipped.

use std::{collections::HashMap, time::Duration};

use footnote_domain::{AppError, ErrorCode};
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use tokio::time::Instant;

use super::{RateLimit, SearchEngine};
use crate::{RequestError, RetryPolicy};

const DEFAULT_COOLDOWN: Duration = Duration::from_secs(30);
/// After bot detection, or a keyless rate limit without a delay. It doubles with each consecutive block.
const BLOCKED_COOLDOWN: Duration = Duration::from_mins(10);
/// After an invalid key or an exhausted quota.
const ACCOUNT_ERROR_COOLDOWN: Duration = Duration::from_hours(1);
const MAX_COOLDOWN: Duration = Duration::from_hours(24);
/// The limit of Brave's free plan, with a margin for network jitter.
const THROTTLED_LIMIT: RateLimit = RateLimit::new(1, Duration::from_millis(1100));

/// Shared by all searches.
#[derive(Default)]
pub struct RateLimiter {
    states_by_engine_id: Mutex<HashMap<&'static str, EngineState>>,
}

#[derive(Default)]
struct EngineState {
    /// The times of the latest requests in ascending order, including those that are waiting for their slot.
    request_times: Vec<Instant>,
    /// Whether `THROTTLED_LIMIT` applies in addition to the engine's own limit.
    is_throttled: bool,
    consecutive_block_count: u32,
    cooldown: Option<Cooldown>,
}

#[derive(Clone)]
pub(super) struct Cooldown {
    end_time: Instant,
    pub cause: AppError,
    /// Whether the engine itself refused further requests, so that it is skipped even if no other engine remains.
    pub is_mandatory: bool,
}

impl RateLimiter {
    /// Clears what was learned from errors. Call it when an API key or a base URL changes.
    pub fn reset_state(&self) {
        for state in self.states_by_engine_id.lock().values_mut() {
            *state = EngineState { request_times: std::mem::take(&mut state.request_times), ..EngineState::default() };
        }
    }

    fn lock_state(&self, engine: &SearchEngine) -> MappedMutexGuard<'_, EngineState> {
        MutexGuard::map(self.states_by_engine_id.lock(), |states| states.entry(engine.service.id).or_default())
    }

    /// Returns the cooldown of `engine` if it is still active.
    pub(super) fn get_cooldown(&self, engine: &SearchEngine) -> Option<Cooldown> {
        self.lock_state(engine).cooldown.clone().filter(|cooldown| cooldown.end_time > Instant::now())
    }

    /// Keeps an active mandatory cooldown, so that concurrent requests count as one block.
    pub(super) fn start_cooldown(&self, engine: &SearchEngine, error: &RequestError) {
        if self.get_cooldown(engine).is_some_and(|cooldown| cooldown.is_mandatory) {
            return;
        }
        let mut state = self.lock_state(engine);
        let (duration, is_mandatory) = match (error.retry, error.cause.get_code()) {
            (RetryPolicy::After(delay), _) => (delay, true),
            (_, ErrorCode::BadKey | ErrorCode::NoCredit) => (ACCOUNT_ERROR_COOLDOWN, false),
            (RetryPolicy::Never, ErrorCode::RateLimited) => {
                state.consecutive_block_count += 1;
                (BLOCKED_COOLDOWN * 2_u32.saturating_pow(state.consecutive_block_count - 1), true)
            }
            _ => (DEFAULT_COOLDOWN, false),
        };
        let end_time = Instant::now() + duration.min(MAX_COOLDOWN);
        state.cooldown = Some(Cooldown { end_time, cause: error.cause.clone(), is_mandatory });
    }

    pub(super) fn clear_cooldown(&self, engine: &SearchEngine) {
        let mut state = self.lock_state(engine);
        state.cooldown = None;
        state.consecutive_block_count = 0;
    }

    /// Call it when `engine` reports a rate limit, which shows that the user's plan allows less than its `rate_limit`.
    pub(super) fn throttle_engine(&self, engine: &SearchEngine) {
        self.lock_state(engine).is_throttled = true;
    }

    /// Reserves the earliest time at which `engine` permits a request, and returns the delay until then. Returns `None`,
    /// and reserves nothing, if that exceeds `max_delay`.
    pub(super) fn reserve_slot(&self, engine: &SearchEngine, max_delay: Duration) -> Option<Duration> {
        let mut state = self.lock_state(engine);
        let now = Instant::now();
        let limits = [Some(engine.rate_limit), state.is_throttled.then_some(THROTTLED_LIMIT)].into_iter().flatten();
        let window_ends = limits
            .filter_map(|limit| Some(*state.request_times.iter().nth_back(limit.max_requests - 1)? + limit.window));
        let request_time = window_ends.chain(state.request_times.last().copied()).fold(now, Instant::max);
        if request_time - now > max_delay {
            return None;
        }
        if state.request_times.len() == engine.rate_limit.max_requests {
            state.request_times.remove(0);
        }
        state.request_times.push(request_time);
        Some(request_time - now)
    }
}

#[cfg(test)]
mod tests {
    use footnote_domain::WebError;

    use super::*;
    use crate::search::{brave, duckduckgo, wikipedia};

    /// Reserves a slot and returns its delay, rounded up to tens of seconds to be independent of the test's duration.
    fn reserve_rounded_seconds(limiter: &RateLimiter, engine: &SearchEngine) -> u64 {
        (limiter.reserve_slot(engine, Duration::MAX).unwrap().as_millis() as u64).div_ceil(10_000) * 10
    }

    #[test]
    fn allows_ten_wikipedia_requests_in_any_minute() {
        let limiter = RateLimiter::default();
        let delays: Vec<u64> = (0..21).map(|_| reserve_rounded_seconds(&limiter, &wikipedia::ENGINE)).collect();
        assert_eq!(delays, [&[0; 10][..], &[60; 10], &[120]].concat());
        limiter.reset_state();
        assert_eq!(limiter.reserve_slot(&wikipedia::ENGINE, Duration::from_mins(1)), None);
        assert_eq!(reserve_rounded_seconds(&limiter, &brave::ENGINE), 0);
    }

    #[test]
    fn spaces_the_requests_of_a_throttled_engine() {
        let limiter = RateLimiter::default();
        limiter.throttle_engine(&brave::ENGINE);
        let delays: Vec<u64> = (0..28).map(|_| reserve_rounded_seconds(&limiter, &brave::ENGINE)).collect();
        assert_eq!(delays.last(), Some(&30));
    }

    #[test]
    fn doubles_the_cooldown_with_each_consecutive_block_until_reset() {
        let (limiter, engine) = (RateLimiter::default(), &duckduckgo::ENGINE);
        let error = RequestError::new(WebError::SearchBlocked { engine: "A".into() }, RetryPolicy::Never);
        for expected_minutes in [10, 20, 40] {
            limiter.lock_state(engine).cooldown = None;
            limiter.start_cooldown(engine, &error);
            limiter.start_cooldown(engine, &error);
            let remaining_time = limiter.get_cooldown(engine).unwrap().end_time - Instant::now();
            assert_eq!(remaining_time.as_secs().div_ceil(60), expected_minutes);
        }
        assert!(limiter.get_cooldown(&brave::ENGINE).is_none());
        limiter.reset_state();
        assert!(limiter.get_cooldown(engine).is_none());
    }
}
