//! Wikipedia's search API, in the edition for the query's language.

use footnote_domain::{AppError, Service};
use footnote_text::detect_query_language;
use reqwest::{Method, RequestBuilder};
use serde_json::Value;
use url::Url;

use super::{
    RateLimit, SearchEngine, SearchHit, SearchQuery,
    json::{get_str_or_empty, parse_json},
};
use crate::{Endpoint, HttpClient};

pub const ENGINE: SearchEngine = SearchEngine {
    service: Service::new(
        "wikipedia",
        "Wikipedia",
        "https://en.wikipedia.org",
        "Free, but it finds only Wikipedia’s articles.",
    ),
    price_usd: 0.0,
    // The limit for a client whose User-Agent has no contact address.
    rate_limit: RateLimit::per_minute(10),
    build_request,
    parse_hits,
};

/// Wikipedia rejects a longer query.
const MAX_QUERY_CHARS: usize = 300;
const MAX_QUERY_TERMS: usize = 12;
/// By default an article must contain every term. This profile allows one miss in 4 or 5 terms, and half of 6 or more.
const RELAXED_QUERY_PROFILE: &str = "perfield_builder_relaxed";

fn build_request(client: &HttpClient, endpoint: &Endpoint, query: &SearchQuery) -> Result<RequestBuilder, AppError> {
    let mut endpoint = endpoint.clone();
    if endpoint.base_url.domain() == Some("en.wikipedia.org") {
        endpoint.base_url.set_host(Some(&format!("{}.wikipedia.org", select_edition(query)))).ok();
    }
    let mut key_terms = query.list_key_terms();
    key_terms.truncate(MAX_QUERY_TERMS);
    let search_text: String = key_terms.join(" ").chars().take(MAX_QUERY_CHARS).collect();
    Ok(client
        .build_service_request(Method::GET, &endpoint, "/w/api.php")?
        .query(&[("action", "query"), ("list", "search"), ("format", "json"), ("srqdprofile", RELAXED_QUERY_PROFILE)])
        .query(&[("srsearch", search_text), ("srlimit", query.max_results.to_string())]))
}

fn select_edition(query: &SearchQuery) -> &str {
    match query.get_language().or_else(|| detect_query_language(&query.text)) {
        // `nb.wikipedia.org` only redirects, and requests to a service follow no redirect.
        Some("nb") => "no",
        Some(language) => language,
        None => "en",
    }
}

fn parse_hits(body: &str, api_url: &Url) -> Option<Vec<SearchHit>> {
    let response = parse_json(body)?;
    let results = response["query"]["search"].as_array()?;
    Some(results.iter().filter_map(|result| parse_hit(result, api_url)).collect())
}

fn parse_hit(result: &Value, api_url: &Url) -> Option<SearchHit> {
    let title = result["title"].as_str()?;
    let mut article_url = api_url.join("/wiki").ok()?;
    article_url.path_segments_mut().ok()?.extend(title.replace(' ', "_").split('/'));
    SearchHit::new(article_url.as_str(), title, get_str_or_empty(&result["snippet"])).map(SearchHit::strip_markup)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn builds_article_url_from_title() {
        let body = r#"{"query":{"search":[{"title":"Who? A/B","snippet":"<span>x</span>"}]}}"#;
        let hits = ENGINE.parse_test_body(body).unwrap();
        assert_eq!(hits[0].url.as_str(), "https://engine.example/wiki/Who%3F_A/B");
        assert_eq!(hits[0].snippet, "x");
    }

    #[test]
    fn rejects_error_body() {
        assert_eq!(ENGINE.parse_test_body(r#"{"error":{"code":"ratelimited"}}"#), None);
    }

    #[test]
    fn selects_the_edition_by_locale_or_else_by_the_query() {
        for (text, locale, expected) in
            [("ferje", Some("nb-NO"), "no"), ("Почему листья желтеют?", None, "ru"), ("ferry", None, "en")]
        {
            assert_eq!(select_edition(&SearchQuery::new(text, 1, locale)), expected);
        }
    }
}
