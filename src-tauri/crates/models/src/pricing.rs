//! List prices, for providers whose APIs do not report them, and the cost of a model call.

use footnote_domain::{Price, Spending, Usage};
use serde_json::Value;

use crate::{Protocol, Provider, json::parse_token_count};

/// The price of a prompt cache write, relative to the input price.
const CACHE_WRITE_PRICE_FACTOR: f64 = 1.25;

pub(crate) const FREE_PRICE: Price = Price { input: 0.0, output: 0.0, cache_read: 0.0 };

/// US dollars per million tokens.
const LIST_PRICES: &[(&str, Price)] = &[
    ("claude-sonnet-5-6", Price { input: 2.0, output: 10.0, cache_read: 0.10 }),
    ("claude-opus-5-6", Price { input: 4.0, output: 20.0, cache_read: 0.20 }),
    ("claude-fable-5-2", Price { input: 8.0, output: 40.0, cache_read: 0.20 }),
    ("claude-haiku-5-5", Price { input: 0.10, output: 0.50, cache_read: 0.01 }),
    ("claude-sonnet-5-5", Price { input: 2.0, output: 10.0, cache_read: 0.10 }),
    ("claude-opus-5-5", Price { input: 4.0, output: 20.0, cache_read: 0.20 }),
    ("claude-sonnet-5", Price { input: 2.0, output: 10.0, cache_read: 0.20 }),
    ("claude-sonnet-4-6", Price { input: 3.0, output: 15.0, cache_read: 0.30 }),
    ("claude-haiku-4-5", Price { input: 1.0, output: 5.0, cache_read: 0.10 }),
    ("gpt-6.3-astra", Price { input: 8.0, output: 40.0, cache_read: 0.40 }),
    ("gpt-6.2-sol", Price { input: 2.0, output: 10.0, cache_read: 0.10 }),
    ("gpt-6.1-terra", Price { input: 1.0, output: 5.0, cache_read: 0.05 }),
    ("gpt-6-luna", Price { input: 0.10, output: 0.50, cache_read: 0.01 }),
    ("gemini-3.8-flash", Price { input: 0.75, output: 3.75, cache_read: 0.075 }),
    ("gemini-3.1-pro-preview", Price { input: 2.0, output: 12.0, cache_read: 0.20 }),
];

/// Multiplies the cost of a call by `price_factor` when its input exceeds `threshold_tokens`.
struct LongContextSurcharge {
    model_id_prefix: &'static str,
    threshold_tokens: u32,
    price_factor: f64,
}

const LONG_CONTEXT_SURCHARGES: &[LongContextSurcharge] =
    &[LongContextSurcharge { model_id_prefix: "claude-haiku-5-5", threshold_tokens: 100_000, price_factor: 5.0 }];

/// `model_id` may be a dated snapshot, such as `claude-haiku-4-5-20251001`.
pub fn get_list_price(model_id: &str) -> Option<Price> {
    LIST_PRICES.iter().find_map(|(base_id, price)| {
        let suffix = model_id.strip_prefix(base_id)?;
        (suffix.is_empty() || suffix.starts_with("-20")).then_some(*price)
    })
}

/// The list price of the model that OpenRouter calls `model_id`, such as `anthropic/claude-haiku-5.5`.
pub(crate) fn find_routed_price(model_id: &str) -> Option<Price> {
    match model_id.split_once('/')? {
        ("anthropic", name) => get_list_price(&name.replace('.', "-")),
        (_, name) => get_list_price(name),
    }
}

/// The highest list price of each token category among the models of `provider`. It stands in for an unknown price, so
/// that the cost limits hold.
pub(crate) fn find_highest_price(provider: &Provider) -> Price {
    let id_prefix = match (provider.service.id, provider.protocol) {
        ("anthropic", _) => "claude-",
        ("openai", Protocol::Responses) => "gpt-",
        ("gemini", _) => "gemini-",
        ("openrouter", _) => "",
        _ => {
            let flat_price = Spending::UNPRICED_USD_PER_MILLION_TOKENS;
            return Price { input: flat_price, output: flat_price, cache_read: flat_price };
        }
    };
    let prices = LIST_PRICES.iter().filter(|(id, _)| id.starts_with(id_prefix));
    prices.fold(FREE_PRICE, |highest, (_, price)| Price {
        input: highest.input.max(price.input),
        output: highest.output.max(price.output),
        cache_read: highest.cache_read.max(price.cache_read),
    })
}

/// The token counts of one model call, by price category.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct TokenCounts {
    /// Excludes `cache_write` and `cache_read`.
    pub input: u32,
    pub cache_write: u32,
    pub cache_read: u32,
    pub output: u32,
    /// The cost that the provider reported. It takes precedence over the computed cost.
    pub charged_usd: Option<f64>,
}

impl TokenCounts {
    /// Splits `total_tokens` of input by OpenAI's `details` object, whose cache counts are part of that total.
    pub(crate) fn from_input_details(total_tokens: u32, details: &Value) -> Self {
        let cache_read = parse_token_count(&details["cached_tokens"]);
        let cache_write = parse_token_count(&details["cache_write_tokens"]);
        let input = total_tokens.saturating_sub(cache_read).saturating_sub(cache_write);
        Self { input, cache_write, cache_read, ..Self::default() }
    }

    /// Includes cached tokens.
    pub fn count_input_tokens(self) -> u32 {
        self.input.saturating_add(self.cache_write).saturating_add(self.cache_read)
    }

    pub(crate) fn compute_usage(self, provider: &Provider, model_id: &str, price: Option<Price>) -> Usage {
        let cost_usd = self.charged_usd.or_else(|| Some(self.compute_cost_usd(model_id, price?)));
        let assumed_cost_usd =
            cost_usd.is_none().then(|| self.compute_cost_usd(model_id, find_highest_price(provider)));
        Usage { input_tokens: self.count_input_tokens(), output_tokens: self.output, cost_usd, assumed_cost_usd }
    }

    fn compute_cost_usd(self, model_id: &str, price: Price) -> f64 {
        let surcharge = LONG_CONTEXT_SURCHARGES.iter().find(|surcharge| {
            model_id.starts_with(surcharge.model_id_prefix) && self.count_input_tokens() > surcharge.threshold_tokens
        });
        let weighted_input_tokens = f64::from(self.input) + f64::from(self.cache_write) * CACHE_WRITE_PRICE_FACTOR;
        let cost_microdollars = weighted_input_tokens * price.input
            + f64::from(self.cache_read) * price.cache_read
            + f64::from(self.output) * price.output;
        surcharge.map_or(1.0, |surcharge| surcharge.price_factor) * cost_microdollars / 1e6
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::PROVIDERS;

    fn compute_list_cost(model_id: &str, tokens: TokenCounts) -> Option<f64> {
        tokens.compute_usage(&PROVIDERS[0], model_id, get_list_price(model_id)).cost_usd
    }

    #[test]
    fn prices_each_token_category() {
        let tokens = TokenCounts { input: 1000, cache_write: 2000, cache_read: 10_000, output: 500, charged_usd: None };
        assert_eq!(compute_list_cost("claude-sonnet-5-6", tokens), Some(0.013));
    }

    #[test]
    fn applies_long_context_surcharge_to_dated_snapshot() {
        let tokens = TokenCounts { input: 200_000, ..TokenCounts::default() };
        assert_eq!(compute_list_cost("claude-haiku-5-5-20260901", tokens), Some(0.1));
    }

    #[test]
    fn reports_no_cost_for_unlisted_model_with_listed_prefix() {
        assert_eq!(compute_list_cost("claude-sonnet-5-9", TokenCounts { input: 10, ..TokenCounts::default() }), None);
    }

    #[test]
    fn assumes_the_highest_price_of_the_provider_for_an_unlisted_model() {
        let tokens = TokenCounts { input: 1_000_000, output: 1_000_000, ..TokenCounts::default() };
        for (provider_id, expected_usd) in [("anthropic", 48.0), ("openai", 48.0), ("gemini", 14.0), ("custom", 5.0)] {
            let provider = PROVIDERS.iter().find(|provider| provider.service.id == provider_id).unwrap();
            let usage = tokens.compute_usage(provider, "unlisted", None);
            assert_eq!((usage.cost_usd, usage.assumed_cost_usd), (None, Some(expected_usd)), "{provider_id}");
        }
    }

    #[test]
    fn finds_the_price_of_a_routed_model() {
        assert_eq!(find_routed_price("anthropic/claude-haiku-5.5").map(|price| price.output), Some(0.5));
        assert_eq!(find_routed_price("openai/gpt-6.1-terra").map(|price| price.output), Some(5.0));
        assert_eq!(find_routed_price("openrouter/auto"), None);
    }
}
