//! A scraper for DuckDuckGo's no-JavaScript pages. DuckDuckGo has no search API, and often blocks automated clients.

use std::time::Duration;

use footnote_domain::{AppError, Service};
use reqwest::{Method, RequestBuilder};
use scraper::{Html, Selector};
use url::Url;

use super::{RateLimit, SearchEngine, SearchHit, SearchQuery};
use crate::{Endpoint, HttpClient};

pub const ENGINE: SearchEngine = SearchEngine {
    service: Service::new(
        "duckduckgo",
        "DuckDuckGo",
        "https://html.duckduckgo.com",
        "Free, but it often blocks programs.",
    ),
    price_usd: 0.0,
    rate_limit: RateLimit::new(1, Duration::from_millis(1500)),
    build_request,
    parse_hits,
};

/// Matches result links and snippets, in both the HTML and the Lite layout.
const RESULT_SELECTOR: &str = "a.result__a, a.result-link, .result__snippet, .result-snippet";
const ADVERTISEMENT_PATH: &str = "/y.js";
/// DuckDuckGo's codes that are not of the form `region-language`, by ISO 3166 code.
const IRREGULAR_REGION_CODES: &[(&str, &str)] = &[
    ("gb", "uk-en"),
    ("hk", "hk-tzh"),
    ("id", "id-en"),
    ("jp", "jp-jp"),
    ("kr", "kr-kr"),
    ("no", "no-no"),
    ("sa", "xa-ar"),
    ("si", "sl-sl"),
    ("th", "th-en"),
    ("tw", "tw-tzh"),
    ("vn", "vn-en"),
];

fn build_request(client: &HttpClient, endpoint: &Endpoint, query: &SearchQuery) -> Result<RequestBuilder, AppError> {
    let language = query.get_language().unwrap_or("en");
    let region_code = query.get_region().map(|region| format_region_code(region, language));
    let recency_code = query.get_effective_recency().map(|recency| recency.to_letter_code().to_string());
    let parameters = [("q", Some(query.format_with_site_operators())), ("kl", region_code), ("df", recency_code)];
    Ok(client.build_service_request(Method::GET, endpoint, "/html/")?.query(&parameters))
}

fn format_region_code(region: &str, language: &str) -> String {
    match IRREGULAR_REGION_CODES.iter().find(|(iso_code, _)| *iso_code == region) {
        Some((_, code)) => (*code).into(),
        None => format!("{region}-{language}"),
    }
}

fn parse_hits(body: &str, page_url: &Url) -> Option<Vec<SearchHit>> {
    let page = Html::parse_document(body);
    // A skipped link is stored as `None`, so that its snippet is not assigned to the preceding hit.
    let mut hits: Vec<Option<SearchHit>> = Vec::new();
    for element in page.select(&parse_selector(RESULT_SELECTOR)) {
        let text: String = element.text().collect();
        let is_snippet = element.attr("class").is_some_and(|class| class.contains("snippet"));
        if !is_snippet {
            let target_url = element.attr("href").and_then(|href| resolve_target_url(page_url, href));
            hits.push(target_url.and_then(|url| SearchHit::new(url.as_str(), &text, "")));
        } else if let Some(Some(hit)) = hits.last_mut() {
            hit.snippet = text.trim().into();
        }
    }
    // A page with neither links nor the `.no-results` marker is not a result page.
    if hits.is_empty() && page.select(&parse_selector(".no-results")).next().is_none() {
        return None;
    }
    Some(hits.into_iter().flatten().collect())
}

fn parse_selector(css: &str) -> Selector {
    Selector::parse(css).expect("selector literals are valid CSS")
}

/// Resolves `href`, unwrapping DuckDuckGo's `uddg` redirect. Returns `None` for an advertisement.
fn resolve_target_url(page_url: &Url, href: &str) -> Option<Url> {
    let link_url = page_url.join(href).ok()?;
    let redirect_url = link_url.query_pairs().find(|(name, _)| name == "uddg").and_then(|(_, url)| url.parse().ok());
    let target_url = redirect_url.unwrap_or(link_url);
    (target_url.path() != ADVERTISEMENT_PATH).then_some(target_url)
}

#[cfg(test)]
mod tests {
    use super::ENGINE;

    fn render_result(href: &str) -> String {
        format!(r#"<a class="result__a" href="{href}">T</a><a class="result__snippet">On <b>{href}</b></a>"#)
    }

    #[test]
    fn unwraps_redirects_and_skips_advertisements() {
        let body = render_result("//d.example/l/?uddg=https%3A%2F%2Fa.example%2Fp") + &render_result("/y.js?ad=1");
        let hits = ENGINE.parse_test_body(&body).unwrap();
        assert_eq!(hits.len(), 1);
        assert_eq!(hits[0].url.as_str(), "https://a.example/p");
        assert!(hits[0].snippet.starts_with("On //d"));
    }

    #[test]
    fn distinguishes_captcha_from_zero_results() {
        assert_eq!(ENGINE.parse_test_body(r#"<form id="challenge-form"></form>"#), None);
        assert_eq!(ENGINE.parse_test_body(r#"<div class="no-results"></div>"#), Some(Vec::new()));
    }
}
