//! Sends one search request to one engine, and classifies its error responses.

use std::time::Duration;

use footnote_domain::{KeyRequirement, WebError};
use reqwest::{RequestBuilder, StatusCode, header::HeaderMap};

use super::{SearchEngine, SearchHit, SearchQuery, json::parse_json};
use crate::{Endpoint, HttpClient, KeyStatus, RequestError, RequestObserver, RetryPolicy, retry::parse_retry_after};

const SEARCH_TIMEOUT: Duration = Duration::from_secs(12);
/// The JSON pointers to the engines' error codes and messages. Other fields can name a quota that is not exhausted.
const ERROR_TEXT_POINTERS: &[&str] = &["/error", "/error/code", "/error/detail", "/detail/error", "/message"];
/// In the error text of a 400 or 429 response, these indicate an exhausted quota.
const QUOTA_ERROR_PHRASES: &[&str] = &["credit", "run out", "quota"];

/// A search engine with its configured base URL and API key.
#[derive(Clone)]
pub struct SearchEngineClient {
    pub engine: &'static SearchEngine,
    pub endpoint: Endpoint,
}

impl SearchEngineClient {
    pub(super) fn get_price_usd(&self) -> f64 {
        self.engine.get_price_usd(self.endpoint.api_key.is_some())
    }

    /// An empty list means that the engine has no results. A rejected request is always an error.
    pub async fn run_search(
        &self,
        http_client: &HttpClient,
        query: &SearchQuery,
        on_request: RequestObserver<'_>,
    ) -> Result<Vec<SearchHit>, RequestError> {
        let service = &self.engine.service;
        if service.key_requirement == KeyRequirement::Required && self.endpoint.api_key.is_none() {
            let error = WebError::MissingSearchKey { engine: service.name.into() };
            return Err(RequestError::new(error, RetryPolicy::Never));
        }
        let classify_error = |error| http_client.classify_error(service.name, &error);

        let builder = (self.engine.build_request)(http_client, &self.endpoint, query)?;
        let (client, request) = builder.timeout(SEARCH_TIMEOUT).build_split();
        let request = request.map_err(classify_error)?;
        on_request(request.url());
        let response = http_client.send_request(service.name, RequestBuilder::from_parts(client, request)).await?;

        let status = response.status();
        let headers = response.headers().clone();
        let response_url = response.url().clone();
        let body = response.text().await.map_err(classify_error)?;
        let hits = if status == StatusCode::OK { (self.engine.parse_hits)(&body, &response_url) } else { None };
        let Some(mut hits) = hits else {
            return Err(self.classify_error_response(status.as_u16(), &headers, &body));
        };
        self.endpoint.report_key_status(KeyStatus::Accepted);
        hits.retain(|hit| query.site_rules.is_allowed(&hit.url));
        hits.truncate(query.max_results);
        Ok(hits)
    }

    /// `status` is 200 when `body` could not be parsed as a result list.
    fn classify_error_response(&self, status: u16, headers: &HeaderMap, body: &str) -> RequestError {
        let service = &self.engine.service;
        let engine = service.name.to_owned();
        let has_key = self.endpoint.api_key.is_some();
        let json = parse_json(body).unwrap_or_default();
        let error_texts = ERROR_TEXT_POINTERS.iter().filter_map(|pointer| json.pointer(pointer)?.as_str());
        let error_text = error_texts.collect::<Vec<_>>().join(" ").to_lowercase();
        let has_quota_phrase = QUOTA_ERROR_PHRASES.iter().any(|phrase| error_text.contains(phrase));
        // Tavily reports a keyless limit in the body.
        let body_delay = json["error"]["retry_after_seconds"].as_f64();
        let retry_delay = parse_retry_after(headers).or_else(|| Duration::try_from_secs_f64(body_delay?).ok());

        let error = match status {
            403 if service.id == "searxng" => WebError::SearxngJsonDisabled,
            402 | 432 | 433 if has_key => WebError::SearchQuotaExceeded { engine },
            400 | 429 if has_key && has_quota_phrase => WebError::SearchQuotaExceeded { engine },
            // Brave uses 422 both for an invalid key and for an invalid parameter.
            401 | 403 | 422 if has_key && !error_text.starts_with("validation") => {
                WebError::InvalidSearchKey { engine }
            }
            429 if has_key => WebError::SearchRateLimited { engine },
            401..=403 | 429 | 432 | 433 if service.key_requirement == KeyRequirement::Optional => {
                WebError::KeylessSearchRateLimited { engine }
            }
            429 if retry_delay.is_some() => WebError::SearchRateLimited { engine },
            // Wikipedia's API reports errors with status 200.
            200 if error_text == "ratelimited" || error_text.contains("too-busy") => {
                WebError::SearchRateLimited { engine }
            }
            // `challenge-form` is DuckDuckGo's CAPTCHA.
            200 if !body.contains("challenge-form") => WebError::UnexpectedSearchResponse { engine },
            200 | 202 | 403 | 429 => WebError::SearchBlocked { engine },
            _ => WebError::SearchFailed { engine, status },
        };
        let retry = match error {
            WebError::InvalidSearchKey { .. } => {
                self.endpoint.report_key_status(KeyStatus::Rejected);
                RetryPolicy::Never
            }
            WebError::KeylessSearchRateLimited { .. } => retry_delay.map_or(RetryPolicy::Never, RetryPolicy::After),
            WebError::SearchRateLimited { .. } | WebError::SearchFailed { status: 500.., .. } => {
                retry_delay.map_or(RetryPolicy::Backoff, RetryPolicy::After)
            }
            _ => RetryPolicy::Never,
        };
        RequestError::new(error, retry)
    }
}
