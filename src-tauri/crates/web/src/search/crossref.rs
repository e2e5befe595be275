//! Crossref, the DOI registry.

use footnote_domain::{AppError, Publication, Service, WorkKind};
use reqwest::{Method, RequestBuilder};
use serde_json::Value;
use url::Url;

use super::{
    PaperMetadata, RateLimit, SearchEngine, SearchHit, SearchQuery,
    hit::convert_html_to_text,
    json::{extract_text, get_str_or_empty, iterate_array, parse_json},
};
use crate::{Endpoint, HttpClient};

pub const ENGINE: SearchEngine = SearchEngine {
    service: Service::new("crossref", "Crossref", "https://api.crossref.org", "Scholarly works."),
    price_usd: 0.0,
    rate_limit: RateLimit::per_second(1),
    build_request,
    parse_hits,
};

fn build_request(client: &HttpClient, endpoint: &Endpoint, query: &SearchQuery) -> Result<RequestBuilder, AppError> {
    let date_filter = query.recency.map(|recency| format!("from-pub-date:{}", recency.compute_start_date()));
    Ok(client
        .build_service_request(Method::GET, endpoint, "/works")?
        .query(&[("query.bibliographic", &query.text), ("rows", &query.max_results.to_string())])
        .query(&[("filter", date_filter)]))
}

fn parse_hits(body: &str, _: &Url) -> Option<Vec<SearchHit>> {
    Some(parse_json(body)?["message"]["items"].as_array()?.iter().filter_map(parse_hit).collect())
}

pub(super) fn parse_publication(work: &Value) -> Publication {
    let kind = match get_str_or_empty(&work["type"]) {
        "journal-article" => Some(WorkKind::Article),
        "posted-content" => Some(WorkKind::Preprint),
        "proceedings-article" => Some(WorkKind::ConferencePaper),
        "book-chapter" | "book-section" | "book-part" => Some(WorkKind::Chapter),
        "book" | "monograph" | "edited-book" | "reference-book" => Some(WorkKind::Book),
        "report" => Some(WorkKind::Report),
        "dissertation" => Some(WorkKind::Thesis),
        _ => None,
    };
    // A chapter lists its series before its book.
    let container_title =
        iterate_array(&work["container-title"]).take(if kind == Some(WorkKind::Chapter) { 2 } else { 1 });
    Publication {
        authors: iterate_array(&work["author"]).filter_map(format_author_name).collect(),
        organization_names: iterate_array(&work["author"]).filter_map(|author| extract_text(&author["name"])).collect(),
        year: work["issued"]["date-parts"][0][0].as_i64().and_then(|year| year.try_into().ok()),
        doi: extract_text(&work["DOI"]),
        journal: container_title.last().and_then(extract_text).map(|title| convert_html_to_text(&title)),
        publisher: extract_text(&work["institution"][0]["name"]).or_else(|| extract_text(&work["publisher"])),
        volume: extract_text(&work["volume"]),
        issue: extract_text(&work["issue"]),
        pages: extract_text(&work["page"]).or_else(|| extract_text(&work["article-number"])),
        kind,
        is_preprint: kind == Some(WorkKind::Preprint),
        is_retracted: iterate_array(&work["updated-by"])
            .any(|update| matches!(get_str_or_empty(&update["type"]), "retraction" | "withdrawal" | "removal")),
        ..Publication::default()
    }
}

fn parse_hit(work: &Value) -> Option<SearchHit> {
    let publication = parse_publication(work);
    let has_open_license = iterate_array(&work["license"])
        .any(|license| get_str_or_empty(&license["URL"]).contains("creativecommons.org"));
    let is_open_access = publication.is_preprint || has_open_license;
    let title = get_str_or_empty(&work["title"][0]);
    let hit = SearchHit::new(work["URL"].as_str()?, title, get_str_or_empty(&work["abstract"]))?.strip_markup();
    Some(SearchHit { paper: Some(PaperMetadata { publication, publication_date: None, is_open_access }), ..hit })
}

/// A person has `family` and usually `given`; an organization has only `name`.
fn format_author_name(author: &Value) -> Option<String> {
    match (extract_text(&author["family"]), extract_text(&author["given"])) {
        (Some(family_name), Some(given_name)) => Some(format!("{family_name}, {given_name}")),
        (family_name, _) => family_name.or_else(|| extract_text(&author["name"])),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::ENGINE;

    #[test]
    fn parses_retraction_and_abstract() {
        let work = json!({
            "URL": "https://doi.example/1",
            "title": ["T"],
            "abstract": "<jats:p>Short.</jats:p>",
            "updated-by": [{ "type": "retraction" }],
        });
        let hit = ENGINE.parse_test_body(&json!({ "message": { "items": [work] } }).to_string()).unwrap().remove(0);
        assert_eq!(hit.snippet, "Short.");
        let paper = hit.paper.unwrap();
        assert!(paper.publication.is_retracted);
        assert!(!paper.is_open_access);
    }
}
