//! Tavily, which also accepts keyless requests.

use footnote_domain::{AppError, Service};
use itertools::Itertools;
use reqwest::{Method, RequestBuilder};
use serde_json::json;
use url::Url;

use super::{RateLimit, SearchEngine, SearchHit, SearchQuery, Topic, hit::parse_hit_array, json::parse_json};
use crate::{Endpoint, HttpClient};

pub const ENGINE: SearchEngine = SearchEngine {
    service: Service::new(
        "tavily",
        "Tavily",
        "https://api.tavily.com",
        "Light use needs no key. A free key gives 1,000 searches a month.",
    )
    .with_required_key(&["tvly-"], "https://app.tavily.com/")
    .with_optional_key(),
    price_usd: 0.008,
    rate_limit: RateLimit::per_minute(100),
    build_request,
    parse_hits,
};

// Tavily rejects longer lists. Omitting a domain is safe, because hits are also filtered by `site_rules`.
const MAX_INCLUDED_DOMAINS: usize = 300;
const MAX_EXCLUDED_DOMAINS: usize = 150;

fn build_request(client: &HttpClient, endpoint: &Endpoint, query: &SearchQuery) -> Result<RequestBuilder, AppError> {
    let mut body = json!({
        "query": query.text,
        "max_results": query.max_results,
        "search_depth": "basic",
        "topic": if query.topic == Topic::News { "news" } else { "general" },
        "include_domains": query.site_rules.allowed_sites.iter().take(MAX_INCLUDED_DOMAINS).collect_vec(),
        "exclude_domains": query.site_rules.blocked_sites.iter().take(MAX_EXCLUDED_DOMAINS).collect_vec(),
    });
    if let Some(recency) = query.recency {
        body["time_range"] = json!(recency);
    }
    let request = client.build_service_request(Method::POST, endpoint, "/search")?.json(&body);
    Ok(match endpoint.api_key {
        Some(_) => endpoint.add_key_header(request, "Authorization", "Bearer "),
        None => request.header("X-Tavily-Access-Mode", "keyless"),
    })
}

fn parse_hits(body: &str, _: &Url) -> Option<Vec<SearchHit>> {
    parse_hit_array(&parse_json(body)?["results"], "url", "content")
}

#[cfg(test)]
mod tests {
    use super::ENGINE;

    #[test]
    fn skips_non_http_results() {
        let body =
            r#"{"results":[{"url":"javascript:x"},{"url":"https://a.example/","title":"A <b>","content":null}]}"#;
        let hits = ENGINE.parse_test_body(body).unwrap();
        assert_eq!(hits.len(), 1);
        assert_eq!((hits[0].url.as_str(), &*hits[0].title), ("https://a.example/", "A <b>"));
    }

    #[test]
    fn rejects_error_body() {
        assert_eq!(ENGINE.parse_test_body(r#"{"error":{"code":"limit"}}"#), None);
    }
}
