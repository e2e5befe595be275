//! Serper and SerpAPI, which both resell Google's results.

use std::collections::BTreeMap;

use footnote_domain::{AppError, Service};
use reqwest::{Method, RequestBuilder};
use url::Url;

use super::{RateLimit, SearchEngine, SearchHit, SearchQuery, hit::parse_hit_array, json::parse_json};
use crate::{Endpoint, HttpClient};

pub const SERPER: SearchEngine = SearchEngine {
    service: Service::new(
        "serper",
        "Serper",
        "https://google.serper.dev",
        "Google’s results, at about a tenth of a cent a search.",
    )
    .with_required_key(&[], "https://serper.dev/"),
    price_usd: 0.001,
    rate_limit: RateLimit::per_second(5),
    build_request: build_serper_request,
    parse_hits,
};

pub const SERPAPI: SearchEngine = SearchEngine {
    service: Service::new(
        "serpapi",
        "SerpAPI",
        "https://serpapi.com",
        "Google’s results, by monthly plan: up to 2.5 cents a search.",
    )
    .with_required_key(&[], "https://serpapi.com/manage-api-key"),
    price_usd: 0.025,
    build_request: build_serpapi_request,
    ..SERPER
};

fn build_parameters(query: &SearchQuery) -> BTreeMap<&'static str, String> {
    let parameters = [
        ("q", Some(query.format_with_site_operators())),
        ("hl", query.get_language().map(str::to_owned)),
        ("gl", query.get_region().map(str::to_owned)),
        ("tbs", query.get_effective_recency().map(|recency| format!("qdr:{}", recency.to_letter_code()))),
    ];
    parameters.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

fn build_serper_request(
    client: &HttpClient,
    endpoint: &Endpoint,
    query: &SearchQuery,
) -> Result<RequestBuilder, AppError> {
    let request = client.build_service_request(Method::POST, endpoint, "/search")?.json(&build_parameters(query));
    Ok(endpoint.add_key_header(request, "X-API-KEY", ""))
}

fn build_serpapi_request(
    client: &HttpClient,
    endpoint: &Endpoint,
    query: &SearchQuery,
) -> Result<RequestBuilder, AppError> {
    let request = client
        .build_service_request(Method::GET, endpoint, "/search.json")?
        .query(&[("engine", "google")])
        .query(&build_parameters(query));
    Ok(endpoint.add_key_parameter(request, "api_key"))
}

fn parse_hits(body: &str, _: &Url) -> Option<Vec<SearchHit>> {
    let response = parse_json(body)?;
    let hits = ["organic", "organic_results"]
        .into_iter()
        .find_map(|field| parse_hit_array(&response[field], "link", "snippet"));
    // For zero results, SerpAPI returns an `error` field together with the status `Success`.
    hits.or_else(|| (response["search_metadata"]["status"] == "Success").then(Vec::new))
}
