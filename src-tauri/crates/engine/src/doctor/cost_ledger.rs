//! [`CostLedger`]: keeps the probes that cost money within the spending caps, and records what they spend.

use footnote_domain::{Limits, ProbeFinding, Spending};
use footnote_history::History;
use parking_lot::Mutex;

pub struct CostLedger<'a> {
    /// `None` if it could not be opened.
    history: Option<&'a History>,
    available_usd: Mutex<f64>,
}

impl<'a> CostLedger<'a> {
    /// All probes together count as one question.
    pub fn new(history: Option<&'a History>, limits: &Limits) -> Self {
        let daily_spending = history.and_then(|history| history.load_month_spending().ok()).unwrap_or_default();
        let spent_usd: f64 = daily_spending.iter().map(|(_, spending)| spending.to_budget_usd()).sum();
        Self { history, available_usd: Mutex::new(limits.turn_cost_usd.min(limits.monthly_cost_usd - spent_usd)) }
    }

    /// Reserves `max_cost_usd` for one request, or returns the reason why it must not be sent.
    pub fn reserve_cost(&self, max_cost_usd: f64) -> Result<(), Box<ProbeFinding>> {
        let mut available_usd = self.available_usd.lock();
        if max_cost_usd <= 0.0 {
            return Ok(());
        }
        if self.history.is_none() {
            return Err(ProbeFinding::SpendingUnavailable.into());
        }
        if max_cost_usd > *available_usd {
            return Err(ProbeFinding::OverCostLimit.into());
        }
        *available_usd -= max_cost_usd;
        Ok(())
    }

    /// A storage error is ignored, because the probe of the data directory reports its cause.
    pub fn record_spending(&self, amount: Spending) {
        if let Some(history) = self.history {
            history.record_spending(amount).ok();
        }
    }
}
