//! Token counts, prices and costs.

use std::iter::Sum;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// US dollars per million tokens.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Usage {
    /// Includes cached tokens.
    pub input_tokens: u32,
    pub output_tokens: u32,
    /// Null if the model's price is unknown.
    pub cost_usd: Option<f64>,
    /// What the calls without a price count against the cost limits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub assumed_cost_usd: Option<f64>,
}

impl Usage {
    pub fn to_spending(self) -> Spending {
        match self.cost_usd {
            Some(usd) => Spending { usd, ..Spending::default() },
            None => Spending {
                usd: 0.0,
                unpriced_tokens: self.input_tokens.saturating_add(self.output_tokens),
                assumed_usd: self.assumed_cost_usd,
            },
        }
    }
}

fn add_optional_amounts(left_usd: Option<f64>, right_usd: Option<f64>) -> Option<f64> {
    left_usd.into_iter().chain(right_usd).reduce(|total_usd, usd| total_usd + usd)
}

/// The total's `cost_usd` is unknown if any summand's is.
impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(usages: I) -> Self {
        usages.fold(Self { cost_usd: Some(0.0), ..Self::default() }, |total, usage| Self {
            input_tokens: total.input_tokens.saturating_add(usage.input_tokens),
            output_tokens: total.output_tokens.saturating_add(usage.output_tokens),
            cost_usd: total.cost_usd.zip(usage.cost_usd).map(|(total_usd, usd)| total_usd + usd),
            assumed_cost_usd: add_optional_amounts(total.assumed_cost_usd, usage.assumed_cost_usd),
        })
    }
}

/// Usage as it counts against a cost limit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Spending {
    pub usd: f64,
    /// Tokens of models whose price is unknown.
    pub unpriced_tokens: u32,
    /// The assumed cost of `unpriced_tokens`. Format 1 records lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub assumed_usd: Option<f64>,
}

impl Spending {
    /// The assumed price of a token at a provider without any known price.
    pub const UNPRICED_USD_PER_MILLION_TOKENS: f64 = 2.5;

    pub fn to_budget_usd(self) -> f64 {
        self.usd + self.compute_assumed_usd()
    }

    fn compute_assumed_usd(self) -> f64 {
        self.assumed_usd.unwrap_or(f64::from(self.unpriced_tokens) * Self::UNPRICED_USD_PER_MILLION_TOKENS / 1e6)
    }
}

impl Sum for Spending {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::default(), |total, amount| Self {
            usd: total.usd + amount.usd,
            unpriced_tokens: total.unpriced_tokens.saturating_add(amount.unpriced_tokens),
            assumed_usd: Some(total.compute_assumed_usd() + amount.compute_assumed_usd()).filter(|usd| *usd > 0.0),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_known_assumed_and_format_1_costs() {
        let unpriced = Usage { input_tokens: 10, assumed_cost_usd: Some(0.5), ..Usage::default() };
        let priced = Usage { input_tokens: 10, cost_usd: Some(0.25), ..Usage::default() };
        let format_1 = Spending { unpriced_tokens: 400_000, ..Spending::default() };
        let total: Spending = [format_1, unpriced.to_spending(), priced.to_spending()].into_iter().sum();
        assert_eq!((total.usd, total.unpriced_tokens, total.to_budget_usd()), (0.25, 400_010, 1.75));
    }
}
