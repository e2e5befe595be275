//! Searches and weather lookups through the gate. A query that a model wrote can contain any text of its context.

use std::{sync::Arc, time::Duration};

use footnote_domain::{Activity, AppError, EgressDescription, RecipientKind, find_suggestion_taint};
use footnote_web::{Endpoint, SearchChain, SearchEngineClient, SearchQuery, SearchResponse};
use reqwest::{Method, Response};
use url::Url;

use super::{
    consent::Recipient,
    gate::{EgressGate, record_request},
};
use crate::event_sink::EventSink;

const WEATHER_SERVICE_NAME: &str = "Open-Meteo";
const WEATHER_TIMEOUT: Duration = Duration::from_secs(12);

/// The search engines and the HTTP client, which can be used only through an [`EgressGate`].
pub struct GatedSearch(SearchChain);

impl From<SearchChain> for GatedSearch {
    fn from(chain: SearchChain) -> Self {
        Self(chain)
    }
}

impl GatedSearch {
    pub(crate) fn estimate_max_cost(&self, query: &SearchQuery) -> f64 {
        self.0.estimate_max_cost(query)
    }

    /// The hosts of all general and scholarly engines.
    pub fn list_hosts(&self) -> impl Iterator<Item = String> {
        self.0.general_engines.iter().chain(&self.0.scholarly_engines).map(|client| to_recipient(client).host)
    }
}

fn to_recipient(client: &SearchEngineClient) -> Recipient {
    Recipient::new(RecipientKind::SearchEngine, client.engine.service.name, &client.endpoint.base_url)
}

#[derive(Clone, Copy)]
pub struct SearchOptions {
    /// Engines that cost more are skipped.
    pub max_cost_usd: f64,
    /// Whether the query consists of words of the turn's question, as in Quotes mode, so that no model wrote it.
    pub is_from_question: bool,
}

impl EgressGate {
    /// Each engine of the fallback chain needs its own consent. The chain ends at the first engine that has none.
    pub async fn run_search(
        &self,
        search: &GatedSearch,
        query: &SearchQuery,
        options: SearchOptions,
    ) -> Result<SearchResponse, AppError> {
        let authorize_engine = |client: &SearchEngineClient| self.authorize_query(to_recipient(client), options);
        let log_request = |url: &Url| {
            record_request(&*self.sink, url, EgressDescription::Search { query: query.text.clone() }, None);
        };
        let report_countdown = create_countdown_reporter(self.sink.clone());
        search.0.run_search(query, options.max_cost_usd, authorize_engine, &log_request, report_countdown).await
    }

    async fn authorize_query(&self, recipient: Recipient, options: SearchOptions) -> Result<(), AppError> {
        if !options.is_from_question {
            return self.authorize_turn_text(&recipient).await;
        }
        let question_taint = self.sink.read_log(find_suggestion_taint).unwrap_or_default();
        self.authorize_text(&question_taint, &recipient).await
    }

    /// Sends a GET request for `path` under `base_url`. An `Ok` response has any status.
    pub async fn request_weather(
        &self,
        search: &GatedSearch,
        base_url: &Url,
        path: &str,
        parameters: &[(&str, &str)],
        description: EgressDescription,
    ) -> Result<Response, AppError> {
        let http_client = &search.0.http_client;
        let endpoint = Endpoint { base_url: base_url.clone(), api_key: None };
        let request = http_client.build_service_request(Method::GET, &endpoint, path)?;
        self.authorize_turn_text(&Recipient::new(RecipientKind::Weather, WEATHER_SERVICE_NAME, base_url)).await?;
        record_request(&*self.sink, base_url, description, None);
        let request = request.query(parameters).timeout(WEATHER_TIMEOUT);
        http_client.send_request(WEATHER_SERVICE_NAME, request).await.map_err(|error| error.cause)
    }
}

/// A closure written inside the async function would not be inferred as `'static`.
fn create_countdown_reporter(sink: Arc<dyn EventSink>) -> impl Fn(u64) + Clone + 'static {
    move |seconds| sink.report_activity(Activity::RetryingSearch { seconds })
}
