//! The Brave Search API.

use footnote_domain::{AppError, Service};
use reqwest::{Method, RequestBuilder};
use url::Url;

use super::{RateLimit, SearchEngine, SearchHit, SearchQuery, hit::parse_hit_array, json::parse_json};
use crate::{Endpoint, HttpClient};

pub const ENGINE: SearchEngine = SearchEngine {
    service: Service::new(
        "brave",
        "Brave",
        "https://api.search.brave.com",
        "Half a cent a search. Signing up takes a payment card.",
    )
    .with_required_key(&["BSA"], "https://brave.com/search/api/"),
    price_usd: 0.005,
    rate_limit: RateLimit::per_second(50),
    build_request,
    parse_hits,
};

// Brave rejects a request with any other `country` or `search_lang`.
const SUPPORTED_COUNTRIES: &str =
    "ar au at be br ca cl dk fi fr de hk in id it jp kr my mx nl nz no cn pl pt ph ru sa za es se ch tw tr gb us";
const SUPPORTED_LANGUAGES: &str =
    "ar bg ca cs da de en es et fi fr he hi hr hu is it ko lt lv ms nb nl pl ro ru sk sl sr sv th tr uk vi";

fn build_request(client: &HttpClient, endpoint: &Endpoint, query: &SearchQuery) -> Result<RequestBuilder, AppError> {
    let freshness = query.get_effective_recency().map(|recency| format!("p{}", recency.to_letter_code()));
    let country = query.get_region().filter(|region| contains_code(SUPPORTED_COUNTRIES, region));
    let language = query.get_language().filter(|language| contains_code(SUPPORTED_LANGUAGES, language));
    let request = client
        .build_service_request(Method::GET, endpoint, "/res/v1/web/search")?
        .query(&[
            ("q", &*query.format_with_site_operators()),
            ("count", &query.max_results.to_string()),
            ("text_decorations", "false"),
        ])
        .query(&[
            ("freshness", freshness),
            ("country", country.map(str::to_uppercase)),
            ("search_lang", language.map(str::to_owned)),
        ])
        .header("Accept", "application/json");
    Ok(endpoint.add_key_header(request, "X-Subscription-Token", ""))
}

fn contains_code(supported_codes: &str, code: &str) -> bool {
    supported_codes.split(' ').any(|supported_code| supported_code == code)
}

fn parse_hits(body: &str, _: &Url) -> Option<Vec<SearchHit>> {
    let response = parse_json(body)?;
    match parse_hit_array(&response["web"]["results"], "url", "description") {
        Some(hits) => Some(hits.into_iter().map(SearchHit::strip_markup).collect()),
        // The `web` field is absent when there are no results.
        None => (response["type"] == "search").then(Vec::new),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::ENGINE;

    #[test]
    fn strips_markup_from_title_and_snippet() {
        let result =
            json!({ "url": "https://a.example", "title": "Tom&#x27;s", "description": "A <strong>b</strong> &amp; c" });
        let hits = ENGINE.parse_test_body(&json!({ "web": { "results": [result] } }).to_string()).unwrap();
        assert_eq!((&*hits[0].title, &*hits[0].snippet), ("Tom's", "A b & c"));
    }

    #[test]
    fn parses_missing_web_field_as_zero_results() {
        assert_eq!(ENGINE.parse_test_body(r#"{"type":"search"}"#), Some(Vec::new()));
    }
}
