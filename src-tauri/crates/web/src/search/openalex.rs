//! OpenAlex, a scholarly index that reports open-access copies, preprints and retractions.

use footnote_domain::{AppError, Publication, Service, WorkKind};
use itertools::Itertools;
use reqwest::{Method, RequestBuilder};
use serde_json::Value;
use url::Url;

use super::{
    PaperMetadata, RateLimit, SearchEngine, SearchHit, SearchQuery,
    json::{extract_text, get_str_or_empty, iterate_array, parse_json},
};
use crate::{Endpoint, HttpClient};

pub const ENGINE: SearchEngine = SearchEngine {
    service: Service::new(
        "openalex",
        "OpenAlex",
        "https://api.openalex.org",
        "Scholarly works. A free key allows more searches a day.",
    )
    .with_required_key(&[], "https://openalex.org/settings/api")
    .with_optional_key(),
    price_usd: 0.0,
    rate_limit: RateLimit::per_second(10),
    build_request,
    parse_hits,
};

const SELECTED_FIELDS: &str = "id,doi,display_name,publication_date,type,is_retracted,authorships,biblio,\
    primary_location,best_oa_location,abstract_inverted_index";

fn build_request(client: &HttpClient, endpoint: &Endpoint, query: &SearchQuery) -> Result<RequestBuilder, AppError> {
    // OpenAlex rejects queries that contain wildcards.
    let search_text = query.text.replace(['?', '*', '|'], " ");
    let date_filter = query.recency.map(|recency| format!("from_publication_date:{}", recency.compute_start_date()));
    let request = client
        .build_service_request(Method::GET, endpoint, "/works")?
        .query(&[("search", &*search_text), ("per_page", &query.max_results.to_string()), ("select", SELECTED_FIELDS)])
        .query(&[("filter", date_filter)]);
    Ok(endpoint.add_key_parameter(request, "api_key"))
}

fn parse_hits(body: &str, _: &Url) -> Option<Vec<SearchHit>> {
    Some(parse_json(body)?["results"].as_array()?.iter().filter_map(parse_hit).collect())
}

fn parse_hit(work: &Value) -> Option<SearchHit> {
    let open_location = &work["best_oa_location"];
    let open_access_url = open_location["pdf_url"].as_str().or(open_location["landing_page_url"].as_str());
    let url = open_access_url
        .or(work["doi"].as_str())
        .or(work["primary_location"]["landing_page_url"].as_str())
        .or(work["id"].as_str())?;
    let hit = SearchHit::new(url, get_str_or_empty(&work["display_name"]), "")?.strip_markup();
    let paper = PaperMetadata {
        publication: parse_publication(work),
        publication_date: get_str_or_empty(&work["publication_date"]).parse().ok(),
        is_open_access: open_access_url.is_some(),
    };
    Some(SearchHit { snippet: reconstruct_abstract(&work["abstract_inverted_index"]), paper: Some(paper), ..hit })
}

fn parse_publication(work: &Value) -> Publication {
    let biblio = &work["biblio"];
    let pages = match (extract_text(&biblio["first_page"]), extract_text(&biblio["last_page"])) {
        (Some(first_page), Some(last_page)) if first_page != last_page => Some(format!("{first_page}-{last_page}")),
        (first_page, last_page) => first_page.or(last_page),
    };
    Publication {
        authors: iterate_array(&work["authorships"])
            .filter_map(|authorship| extract_text(&authorship["author"]["display_name"]))
            .collect(),
        year: get_str_or_empty(&work["publication_date"]).get(..4).and_then(|year| year.parse().ok()),
        kind: match get_str_or_empty(&work["type"]) {
            "book-chapter" => Some(WorkKind::Chapter),
            "book" => Some(WorkKind::Book),
            "report" => Some(WorkKind::Report),
            "dissertation" => Some(WorkKind::Thesis),
            "conference-paper" => Some(WorkKind::ConferencePaper),
            _ => (work["primary_location"]["source"]["type"] == "conference").then_some(WorkKind::ConferencePaper),
        },
        doi: extract_text(&work["doi"]).map(|doi| doi.trim_start_matches("https://doi.org/").into()),
        journal: extract_text(&work["primary_location"]["source"]["display_name"]),
        volume: extract_text(&biblio["volume"]),
        issue: extract_text(&biblio["issue"]),
        pages,
        // A location's `submittedVersion` is no evidence, since it is the default for a copy of unknown version.
        is_preprint: work["type"] == "preprint",
        is_retracted: work["is_retracted"] == true,
        ..Publication::default()
    }
}

/// `inverted_index` maps each word of the abstract to its positions.
fn reconstruct_abstract(inverted_index: &Value) -> String {
    let mut occurrences: Vec<(u64, &str)> = Vec::new();
    for (word, positions) in inverted_index.as_object().into_iter().flatten() {
        occurrences.extend(iterate_array(positions).filter_map(Value::as_u64).map(|position| (position, &**word)));
    }
    occurrences.sort_unstable();
    occurrences.into_iter().map(|(_, word)| word).join(" ")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn reconstructs_abstract_from_inverted_index() {
        let inverted_index = json!({ "be": [1, 5], "not": [3], "or": [2], "to": [0, 4] });
        assert_eq!(reconstruct_abstract(&inverted_index), "to be or not to be");
    }
}
