//! SearXNG, on a server that the user configures.

use footnote_domain::{AppError, Service};
use reqwest::{Method, RequestBuilder};
use url::Url;

use super::{RateLimit, SearchEngine, SearchHit, SearchQuery, Topic, hit::parse_hit_array, json::parse_json};
use crate::{Endpoint, HttpClient};

pub const ENGINE: SearchEngine = SearchEngine {
    service: Service::new("searxng", "SearXNG", "", "Your own server, with JSON results switched on.")
        .into_self_hosted(),
    price_usd: 0.0,
    rate_limit: RateLimit::per_second(5),
    build_request,
    parse_hits,
};

fn build_request(client: &HttpClient, endpoint: &Endpoint, query: &SearchQuery) -> Result<RequestBuilder, AppError> {
    let language_tag = query.get_language().map(|language| match query.get_region() {
        Some(region) => format!("{language}-{}", region.to_uppercase()),
        None => language.into(),
    });
    let category = if query.topic == Topic::News { "news" } else { "general" };
    Ok(client
        .build_service_request(Method::GET, endpoint, "/search")?
        .query(&[("q", &*query.format_with_site_operators()), ("format", "json"), ("categories", category)])
        .query(&[("language", language_tag)])
        .query(&[("time_range", query.recency)]))
}

fn parse_hits(body: &str, _: &Url) -> Option<Vec<SearchHit>> {
    let response = parse_json(body)?;
    let hits = parse_hit_array(&response["results"], "url", "content")?;
    let has_upstream_errors = response["unresponsive_engines"].as_array().is_some_and(|engines| !engines.is_empty());
    if hits.is_empty() && has_upstream_errors { None } else { Some(hits) }
}

#[cfg(test)]
mod tests {
    use super::ENGINE;

    #[test]
    fn rejects_empty_results_when_upstream_engines_failed() {
        assert_eq!(ENGINE.parse_test_body(r#"{"results":[],"unresponsive_engines":[["a","CAPTCHA"]]}"#), None);
        assert_eq!(ENGINE.parse_test_body(r#"{"results":[],"unresponsive_engines":[]}"#), Some(Vec::new()));
    }
}
