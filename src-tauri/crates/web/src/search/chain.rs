//! The fallback chain of search engines. When an engine fails, it enters a cooldown and the next one is tried.

use std::{sync::Arc, time::Duration};

use footnote_domain::{AppError, WebError};

use super::{RateLimiter, SearchEngineClient, SearchHit, SearchQuery, Topic};
use crate::{
    HttpClient, RequestError, RequestObserver, RetryPolicy,
    retry::{MAX_RETRY_AFTER, sleep_with_countdown},
    retry_with_backoff,
};

const MAX_SEARCH_RETRIES: usize = 2;
/// A longer wait for a rate limit is accepted only for the last engine, because a fallback is faster.
const MAX_DELAY_WITH_FALLBACK: Duration = Duration::from_secs(10);
/// A shorter wait for a rate limit is routine, and is not shown as a countdown.
const MIN_COUNTDOWN_DELAY: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct SearchChain {
    pub http_client: Arc<HttpClient>,
    pub rate_limiter: Arc<RateLimiter>,
    pub general_engines: Vec<SearchEngineClient>,
    pub scholarly_engines: Vec<SearchEngineClient>,
}

pub struct SearchResponse {
    pub hits: Vec<SearchHit>,
    pub engine_name: &'static str,
    pub cost_usd: f64,
    /// The errors of the preceding engines, which failed or were in a cooldown.
    pub engine_errors: Vec<AppError>,
}

impl SearchChain {
    fn get_engines(&self, topic: Topic) -> &[SearchEngineClient] {
        if topic == Topic::Scholarly { &self.scholarly_engines } else { &self.general_engines }
    }

    /// The price in US dollars of the most expensive engine that could serve `query`.
    pub fn estimate_max_cost(&self, query: &SearchQuery) -> f64 {
        self.get_engines(query.topic).iter().map(SearchEngineClient::get_price_usd).fold(0.0, f64::max)
    }

    /// Returns the hits of the first engine that succeeds, or else the first engine's error. Engines that cost more
    /// than `max_cost_usd` are skipped. `authorize_engine` is called before each engine is used, and its error ends the
    /// chain. `on_countdown` receives the seconds until a retry.
    pub async fn run_search<Authorization: Future<Output = Result<(), AppError>>>(
        &self,
        query: &SearchQuery,
        max_cost_usd: f64,
        authorize_engine: impl Fn(&SearchEngineClient) -> Authorization,
        on_request: RequestObserver<'_>,
        on_countdown: impl Fn(u64) + Clone + Send + Sync + 'static,
    ) -> Result<SearchResponse, AppError> {
        let limiter = &self.rate_limiter;
        let clients = self.get_engines(query.topic);
        let is_affordable = |client: &SearchEngineClient| client.get_price_usd() <= max_cost_usd.max(0.0);
        let is_usable =
            |client: &SearchEngineClient| is_affordable(client) && limiter.get_cooldown(client.engine).is_none();
        // If no engine is usable, those that merely failed are tried again: the user may have reconnected.
        let has_usable_engine = clients.iter().any(is_usable);
        let mut engine_errors = Vec::new();
        for (index, client) in clients.iter().enumerate() {
            if !is_affordable(client) {
                engine_errors.push(WebError::SearchOverBudget.into());
                continue;
            }
            if let Some(cooldown) = limiter.get_cooldown(client.engine)
                && (cooldown.is_mandatory || has_usable_engine)
            {
                engine_errors.push(cooldown.cause);
                continue;
            }
            if let Err(error) = authorize_engine(client).await {
                engine_errors.push(error);
                break;
            }
            let has_fallback = clients[index + 1..].iter().any(is_usable);
            match self.search_with_retries(client, query, has_fallback, on_request, on_countdown.clone()).await {
                Ok(hits) => {
                    let engine_name = client.engine.service.name;
                    return Ok(SearchResponse { hits, engine_name, cost_usd: client.get_price_usd(), engine_errors });
                }
                Err(error) => engine_errors.push(error),
            }
        }
        Err(engine_errors.into_iter().next().unwrap_or_else(|| WebError::SearchOverBudget.into()))
    }

    /// Searches with one engine within its rate limit, and updates its cooldown. If `has_fallback`, only a brief rate
    /// limit is retried.
    async fn search_with_retries(
        &self,
        client: &SearchEngineClient,
        query: &SearchQuery,
        has_fallback: bool,
        on_request: RequestObserver<'_>,
        on_countdown: impl Fn(u64) + Clone + Send + Sync + 'static,
    ) -> Result<Vec<SearchHit>, AppError> {
        let (limiter, engine) = (&self.rate_limiter, client.engine);
        let max_delay = if has_fallback { MAX_DELAY_WITH_FALLBACK } else { MAX_RETRY_AFTER };
        // Only the outer error is retried.
        let attempt_search = || async {
            let Some(delay) = limiter.reserve_slot(engine, max_delay) else {
                return Ok(Err(WebError::SearchRateLimited { engine: engine.service.name.into() }.into()));
            };
            if delay < MIN_COUNTDOWN_DELAY {
                tokio::time::sleep(delay).await;
            } else {
                sleep_with_countdown(delay, on_countdown.clone()).await;
            }
            // A concurrent search may have been blocked during the delay.
            if let Some(cooldown) = limiter.get_cooldown(engine).filter(|cooldown| cooldown.is_mandatory) {
                return Ok(Err(cooldown.cause));
            }
            let error: RequestError = match client.run_search(&self.http_client, query, on_request).await {
                Ok(hits) => {
                    limiter.clear_cooldown(engine);
                    return Ok(Ok(hits));
                }
                Err(error) => error,
            };
            let is_rate_limited = matches!(error.cause, AppError::Web(WebError::SearchRateLimited { .. }));
            if is_rate_limited {
                limiter.throttle_engine(engine);
            }
            let is_brief = !matches!(error.retry, RetryPolicy::After(delay) if delay > max_delay);
            if has_fallback && !(is_rate_limited && is_brief) {
                limiter.start_cooldown(engine, &error);
                return Ok(Err(error.cause));
            }
            Err(error)
        };
        retry_with_backoff(MAX_SEARCH_RETRIES, on_countdown.clone(), attempt_search).await.unwrap_or_else(|error| {
            limiter.start_cooldown(engine, &error);
            Err(error.cause)
        })
    }
}
