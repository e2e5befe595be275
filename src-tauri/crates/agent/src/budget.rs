//! Enforces a turn's cost and time limits. The maximum cost of each call is reserved before it starts, so concurrent
//! calls cannot overspend. A call that lacks funds only because of such reservations waits for their release.

use std::{sync::Arc, time::Duration};

use footnote_domain::{AgentError, AppError, Limits};
use footnote_models::{ModelRequest, TokenCounts};
use parking_lot::Mutex;
use tokio::{sync::Notify, time::Instant};

use crate::{egress::GatedModel, event_sink::EventSink};

/// A model call is not made if the budget allows fewer output tokens than this.
pub const MIN_REPLY_TOKENS: u32 = 250;
/// A call waits for the reservations of concurrent calls rather than be granted fewer output tokens than this.
const PREFERRED_OUTPUT_TOKENS: u32 = 3000;
/// The time reserved for the final answer is a quarter of the turn's timeout, up to this maximum.
const MAX_FINAL_ANSWER_TIME: Duration = Duration::from_secs(60);
/// Bounds the polling rate while the clock is paused just before a deadline.
const MIN_DEADLINE_POLL_INTERVAL: Duration = Duration::from_millis(20);
/// The number of output tokens over which the marginal price of one token is measured.
const PRICE_SAMPLE_TOKENS: u32 = 1000;

pub struct Budget {
    sink: Arc<dyn EventSink>,
    limits: Limits,
    /// The index of the first log entry whose cost counts against this budget.
    first_entry_index: usize,
    /// The elapsed time at which the turn ends.
    pub turn_deadline: Duration,
    /// The elapsed time at which research ends, which leaves time for the final answer.
    pub research_deadline: Duration,
    clock: Mutex<TurnClock>,
    /// The amounts of all live [`Reservation`]s.
    reserved_amounts_usd: Mutex<Vec<f64>>,
    on_release: Notify,
}

/// What one model call must be able to afford.
#[derive(Clone, Copy)]
pub struct CallLimits {
    pub min_output_tokens: u32,
    /// The amount that must remain for later calls.
    pub reserved_usd: f64,
}

/// Permission to make one model call.
pub struct CallGrant<'a> {
    pub max_output_tokens: u32,
    pub reservation: Reservation<'a>,
}

/// An amount that is unavailable to other calls until this value is dropped. Drop it after the actual cost is logged.
pub struct Reservation<'a> {
    budget: &'a Budget,
    pub amount_usd: f64,
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let mut amounts_usd = self.budget.reserved_amounts_usd.lock();
        if let Some(index) = amounts_usd.iter().position(|amount_usd| *amount_usd == self.amount_usd) {
            amounts_usd.swap_remove(index);
        }
        self.budget.on_release.notify_waiters();
    }
}

/// Elapsed turn time, excluding periods when `pause_count > 0`.
struct TurnClock {
    elapsed: Duration,
    updated_at: Instant,
    pause_count: usize,
}

impl TurnClock {
    fn update_elapsed(&mut self) -> Duration {
        let now = Instant::now();
        if self.pause_count == 0 {
            self.elapsed += now - self.updated_at;
        }
        self.updated_at = now;
        self.elapsed
    }
}

/// Keeps the turn's clock paused until it is dropped.
pub struct PauseGuard<'a>(&'a Budget);

impl Drop for PauseGuard<'_> {
    fn drop(&mut self) {
        let mut clock = self.0.clock.lock();
        clock.update_elapsed();
        clock.pause_count -= 1;
    }
}

/// The amounts left under the two cost limits, ignoring reservations.
struct RemainingCost {
    turn_usd: f64,
    month_usd: f64,
}

impl RemainingCost {
    fn get_min_usd(&self) -> f64 {
        self.turn_usd.min(self.month_usd).max(0.0)
    }
}

/// The cost of a call that neither writes nor reads the prompt cache.
pub fn estimate_likely_cost(model: &GatedModel, input_tokens: u32, output_tokens: u32) -> f64 {
    let tokens = TokenCounts { input: input_tokens, output: output_tokens, ..TokenCounts::default() };
    model.compute_usage(tokens).to_spending().to_budget_usd()
}

/// The maximum that a call can count against the cost limits: all of its input is priced as a cache write.
pub fn estimate_max_cost(model: &GatedModel, input_tokens: u32, output_tokens: u32) -> f64 {
    let tokens = TokenCounts { cache_write: input_tokens, output: output_tokens, ..TokenCounts::default() };
    model.compute_usage(tokens).to_spending().to_budget_usd()
}

impl Budget {
    /// Starts the clock. Only events recorded after this call count against the turn's cost limit.
    pub fn new(sink: Arc<dyn EventSink>, limits: Limits) -> Self {
        let turn_deadline = Duration::from_secs(limits.timeout_seconds.into());
        Self {
            first_entry_index: sink.read_log(<[_]>::len),
            sink,
            limits,
            turn_deadline,
            research_deadline: turn_deadline - MAX_FINAL_ANSWER_TIME.min(turn_deadline / 4),
            clock: Mutex::new(TurnClock { elapsed: Duration::ZERO, updated_at: Instant::now(), pause_count: 0 }),
            reserved_amounts_usd: Mutex::default(),
            on_release: Notify::new(),
        }
    }

    pub fn get_elapsed_time(&self) -> Duration {
        self.clock.lock().update_elapsed()
    }

    pub fn pause_clock(&self) -> PauseGuard<'_> {
        let mut clock = self.clock.lock();
        clock.update_elapsed();
        clock.pause_count += 1;
        PauseGuard(self)
    }

    /// Returns `None` if the elapsed turn time reaches `deadline` before `future` completes.
    pub async fn run_until_deadline<T>(&self, deadline: Duration, future: impl Future<Output = T>) -> Option<T> {
        let timeout = async {
            // The clock can be paused during a sleep, so the remaining time is recomputed after each one.
            loop {
                let remaining_time = deadline.saturating_sub(self.get_elapsed_time());
                if remaining_time.is_zero() {
                    break;
                }
                tokio::time::sleep(remaining_time.max(MIN_DEADLINE_POLL_INTERVAL)).await;
            }
        };
        tokio::select! {
            biased;
            output = future => Some(output),
            () = timeout => None,
        }
    }

    fn compute_remaining_cost(&self) -> RemainingCost {
        let spent_usd: f64 = self.sink.read_log(|log| {
            let usages = log[self.first_entry_index..].iter().filter_map(|entry| entry.event.get_usage());
            usages.map(|usage| usage.to_spending().to_budget_usd()).sum()
        });
        RemainingCost {
            turn_usd: self.limits.turn_cost_usd - spent_usd,
            month_usd: self.limits.monthly_cost_usd - self.sink.get_monthly_spending_usd(),
        }
    }

    /// The amount left under both cost limits. It includes what concurrent calls have reserved.
    pub fn get_remaining_usd(&self) -> f64 {
        self.compute_remaining_cost().get_min_usd()
    }

    /// Returns `true` once `amount_usd` is available, or `false` once no reservation remains whose release could make
    /// it so. The caller must not be preventing the release of a reservation.
    pub async fn wait_for_funds(&self, amount_usd: f64) -> bool {
        loop {
            let release = self.on_release.notified();
            let reserved_usd: f64 = self.reserved_amounts_usd.lock().iter().sum();
            let is_available = amount_usd <= (self.get_remaining_usd() - reserved_usd).max(0.0);
            if is_available || reserved_usd == 0.0 {
                return is_available;
            }
            release.await;
        }
    }

    /// Waits until concurrent calls leave enough for a reply to `request` of the usual length, or have all finished.
    pub async fn wait_for_call_funds(&self, model: &GatedModel, request: &ModelRequest<'_>, limits: CallLimits) {
        let output_tokens = request.max_tokens.min(PREFERRED_OUTPUT_TOKENS);
        let cost_usd = estimate_max_cost(model, request.estimate_input_tokens(), output_tokens);
        if cost_usd > 0.0 {
            self.wait_for_funds(cost_usd + limits.reserved_usd).await;
        }
    }

    /// Passes the available amount in USD to `choose_amount`, and reserves the amount that it returns.
    pub fn reserve_cost(&self, choose_amount: impl FnOnce(f64) -> Option<f64>) -> Option<Reservation<'_>> {
        let mut amounts_usd = self.reserved_amounts_usd.lock();
        let available_usd = (self.get_remaining_usd() - amounts_usd.iter().sum::<f64>()).max(0.0);
        let amount_usd = choose_amount(available_usd)?;
        amounts_usd.push(amount_usd);
        Some(Reservation { budget: self, amount_usd })
    }

    /// Reserves the cost of the longest affordable reply to `request`. Returns `None` if `limits` cannot be met.
    pub fn reserve_call(
        &self,
        model: &GatedModel,
        request: &ModelRequest,
        limits: CallLimits,
    ) -> Option<CallGrant<'_>> {
        let input_tokens = request.estimate_input_tokens();
        let mut max_output_tokens = request
            .max_tokens
            .min(model.get_max_output_tokens())
            .min(model.get_context_window().saturating_sub(input_tokens))
            .max(limits.min_output_tokens);

        let input_usd = estimate_max_cost(model, input_tokens, 0);
        // If `reserved_usd` is positive, a later call is billed for this call's output as input tokens.
        let resent_tokens = if limits.reserved_usd > 0.0 { PRICE_SAMPLE_TOKENS } else { 0 };
        let sample_usd = estimate_max_cost(model, input_tokens + resent_tokens, PRICE_SAMPLE_TOKENS) - input_usd;
        let usd_per_output_token = sample_usd / f64::from(PRICE_SAMPLE_TOKENS);

        let reservation = self.reserve_cost(|available_usd| {
            if usd_per_output_token > 0.0 {
                let affordable_tokens = (available_usd - limits.reserved_usd - input_usd) / usd_per_output_token;
                max_output_tokens = max_output_tokens.min(affordable_tokens as u32);
            }
            let is_affordable = max_output_tokens >= limits.min_output_tokens;
            is_affordable.then(|| estimate_max_cost(model, input_tokens, max_output_tokens))
        })?;
        Some(CallGrant { max_output_tokens, reservation })
    }

    /// The error for whichever cost limit has less remaining.
    pub fn build_cost_limit_error(&self) -> AppError {
        let RemainingCost { turn_usd, month_usd } = self.compute_remaining_cost();
        if month_usd < turn_usd {
            AgentError::MonthlyCostLimitReached { limit_usd: self.limits.monthly_cost_usd }.into()
        } else {
            AgentError::TurnCostLimitReached { limit_usd: self.limits.turn_cost_usd }.into()
        }
    }
}

#[cfg(test)]
mod tests {
    use std::future::{pending, ready};

    use footnote_domain::{ErrorCode, Event, Message};
    use futures_util::FutureExt;

    use super::*;
    use crate::test_support::{MemorySink, create_model};

    const TOLERANCE_USD: f64 = 1e-9;

    fn create_budget(sink: &Arc<MemorySink>, turn_cost_usd: f64) -> Budget {
        Budget::new(sink.clone(), Limits { turn_cost_usd, ..Limits::default() })
    }

    fn record_cost(sink: &MemorySink, cost_usd: f64) {
        sink.record_event(Event::SearchCompleted { query: String::new(), engine: String::new(), cost_usd });
    }

    fn get_available_usd(budget: &Budget) -> f64 {
        budget.reserve_cost(Some).unwrap().amount_usd
    }

    fn build_request(messages: &[Message]) -> ModelRequest<'_> {
        ModelRequest { system: "", tools: &[], messages, allow_tool_calls: true, max_tokens: u32::MAX }
    }

    #[test]
    fn releases_a_reservation_on_drop() {
        let budget = create_budget(&Arc::default(), 1.0);
        let reservation = budget.reserve_cost(|_| Some(0.75)).unwrap();
        assert_eq!(get_available_usd(&budget), 0.25);
        drop(reservation);
        assert_eq!(get_available_usd(&budget), 1.0);
    }

    #[test]
    fn counts_only_costs_recorded_after_its_creation() {
        let sink = Arc::new(MemorySink::default());
        record_cost(&sink, 0.5);
        let budget = create_budget(&sink, 1.0);
        record_cost(&sink, 0.25);
        assert_eq!(get_available_usd(&budget), 0.75);
        record_cost(&sink, 5.0);
        assert_eq!(get_available_usd(&budget), 0.0);
    }

    #[test]
    fn applies_and_reports_the_tighter_of_the_turn_and_monthly_limits() {
        let sink = Arc::new(MemorySink { monthly_spending_usd: 19.5, ..MemorySink::default() });
        let monthly_bound_budget = create_budget(&sink, 1.0);
        assert_eq!(get_available_usd(&monthly_bound_budget), 0.5);
        assert_eq!(monthly_bound_budget.build_cost_limit_error().get_code(), ErrorCode::MonthlyBudget);
        assert_eq!(create_budget(&sink, 0.25).build_cost_limit_error().get_code(), ErrorCode::Budget);
    }

    #[test]
    fn lowers_max_output_tokens_to_the_affordable_count() {
        let model = create_model("model", 100_000);
        let limits = CallLimits { min_output_tokens: MIN_REPLY_TOKENS, reserved_usd: 0.0 };
        let grant_tokens = |turn_cost_usd| {
            let budget = create_budget(&Arc::default(), turn_cost_usd);
            budget.reserve_call(&model, &build_request(&[]), limits).map(|grant| grant.max_output_tokens)
        };
        assert_eq!(grant_tokens(100.0), Some(model.get_max_output_tokens()));
        // $0.01 buys 1,000 output tokens, less the cost of the request's fixed input.
        std::assert_matches!(grant_tokens(0.01), Some(990..1000));
        assert_eq!(grant_tokens(0.002), None);
    }

    #[test]
    fn keeps_concurrent_grants_and_the_reserve_within_the_limit() {
        let mut rng = fastrand::Rng::with_seed(1);
        let model = create_model("model", 100_000);
        let mut grant_count = 0;
        for _ in 0..200 {
            let limit_usd = rng.f64();
            let limits = CallLimits { min_output_tokens: rng.u32(1..2000), reserved_usd: rng.f64() * 0.1 };
            let budget = create_budget(&Arc::default(), limit_usd);
            let mut grants = Vec::new();
            for _ in 0..12 {
                let messages = [Message::User("word ".repeat(rng.usize(..2000)))];
                grants.extend(budget.reserve_call(&model, &build_request(&messages), limits));
            }
            let total_usd: f64 = grants.iter().map(|grant| grant.reservation.amount_usd).sum();
            assert!(grants.is_empty() || total_usd + limits.reserved_usd <= limit_usd + TOLERANCE_USD);
            assert!(grants.iter().all(|grant| grant.max_output_tokens >= limits.min_output_tokens));
            grant_count += grants.len();
        }
        assert!(grant_count > 200, "only {grant_count} calls were granted");
    }

    #[test]
    fn reserves_a_quarter_of_the_timeout_up_to_a_minute_for_the_answer() {
        let compute_research_seconds = |timeout_seconds| {
            let limits = Limits { timeout_seconds, ..Limits::default() };
            Budget::new(Arc::new(MemorySink::default()), limits).research_deadline.as_secs()
        };
        assert_eq!([40, 600].map(compute_research_seconds), [30, 540]);
    }

    #[test]
    fn stops_the_clock_until_the_last_pause_ends() {
        let budget = create_budget(&Arc::default(), 1.0);
        let hour = Duration::from_secs(3600);
        let step = Duration::from_secs(5);
        let outer_pause = budget.pause_clock();
        let elapsed_at_pause = budget.get_elapsed_time();
        drop(budget.pause_clock());
        budget.clock.lock().updated_at -= step;
        assert_eq!(budget.get_elapsed_time(), elapsed_at_pause);
        drop(outer_pause);
        budget.clock.lock().updated_at -= step;
        assert!((step..hour).contains(&budget.get_elapsed_time()));
    }

    #[tokio::test]
    async fn prefers_a_ready_result_to_an_expired_deadline() {
        let budget = create_budget(&Arc::default(), 1.0);
        assert_eq!(budget.run_until_deadline(Duration::ZERO, ready(7)).await, Some(7));
        assert_eq!(budget.run_until_deadline(Duration::ZERO, pending::<u8>()).await, None);
    }

    #[test]
    fn waits_for_funds_only_while_a_release_can_provide_them() {
        let budget = create_budget(&Arc::default(), 1.0);
        let reservation = budget.reserve_cost(|_| Some(0.75)).unwrap();
        assert_eq!(budget.wait_for_funds(0.25).now_or_never(), Some(true));
        let mut affordable = Box::pin(budget.wait_for_funds(0.5));
        let mut unaffordable = Box::pin(budget.wait_for_funds(2.0));
        assert_eq!((affordable.as_mut().now_or_never(), unaffordable.as_mut().now_or_never()), (None, None));
        drop(reservation);
        assert_eq!((affordable.now_or_never(), unaffordable.now_or_never()), (Some(true), Some(false)));
    }
}
