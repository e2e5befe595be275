//! Looks up the record of one DOI at Crossref.

use std::time::Duration;

use footnote_domain::{AppError, Author, ReferenceError, ReferenceRecord, WorkKind, strip_retraction_prefix};
use reqwest::{Method, RequestBuilder, StatusCode};
use serde_json::Value;

use super::{
    crossref::{ENGINE, parse_publication},
    hit::convert_html_to_text,
    json::{extract_text, get_str_or_empty, iterate_array, parse_json},
};
use crate::{Endpoint, HttpClient, RequestObserver};

const LOOKUP_TIMEOUT: Duration = Duration::from_secs(12);

/// `endpoint` is Crossref's. The record has no `url`.
pub async fn fetch_doi_record(
    http_client: &HttpClient,
    endpoint: &Endpoint,
    doi: &str,
    on_request: RequestObserver<'_>,
) -> Result<ReferenceRecord, AppError> {
    let service_name = ENGINE.service.name;
    let classify_error = |error| http_client.classify_error(service_name, &error).cause;
    // As one path segment, a DOI cannot select another resource.
    let encoded_doi: String = url::form_urlencoded::byte_serialize(doi.as_bytes()).collect();
    let builder = http_client.build_service_request(Method::GET, endpoint, &format!("/works/{encoded_doi}"))?;
    let (client, request) = builder.timeout(LOOKUP_TIMEOUT).build_split();
    let request = request.map_err(classify_error)?;
    on_request(request.url());
    let response = http_client.send_request(service_name, RequestBuilder::from_parts(client, request)).await;
    let response = response.map_err(|error| error.cause)?;
    let status = response.status();
    if status == StatusCode::NOT_FOUND {
        return Err(ReferenceError::DoiNotFound { doi: doi.into() }.into());
    }
    let body = parse_json(&response.text().await.map_err(classify_error)?);
    let record = body.and_then(|body| parse_record(&body["message"]));
    record.ok_or_else(|| ReferenceError::LookupFailed { status: status.as_u16() }.into())
}

fn parse_record(work: &Value) -> Option<ReferenceRecord> {
    let publication = parse_publication(work);
    let mut title = convert_html_to_text(&extract_text(&work["title"][0])?);
    if let Some(subtitle) = extract_text(&work["subtitle"][0]).filter(|subtitle| !title.contains(subtitle)) {
        title = format!("{title}: {}", convert_html_to_text(&subtitle));
    }
    let title_without_prefix = strip_retraction_prefix(&title);
    let get_date_part = |index: usize| i8::try_from(work["issued"]["date-parts"][0][index].as_i64()?).ok();
    let kind = publication.kind.unwrap_or_default();
    Some(ReferenceRecord {
        kind,
        is_retracted: publication.is_retracted || title_without_prefix.is_some(),
        title: title_without_prefix.unwrap_or(&title).into(),
        authors: iterate_array(&work["author"]).filter_map(parse_author).collect(),
        year: publication.year,
        month: get_date_part(1),
        day: get_date_part(2),
        container_title: publication.journal.unwrap_or_default(),
        publisher: publication.publisher.filter(|_| kind != WorkKind::Article).unwrap_or_default(),
        volume: publication.volume.unwrap_or_default(),
        issue: publication.issue.unwrap_or_default(),
        pages: publication.pages.unwrap_or_default(),
        doi: publication.doi.unwrap_or_default(),
        url: String::new(),
    })
}

fn parse_author(author: &Value) -> Option<Author> {
    match extract_text(&author["family"]) {
        Some(family_name) => Some(Author::from_person_name(&family_name, get_str_or_empty(&author["given"]))),
        None => extract_text(&author["name"]).map(|name| Author::Organization { name }),
    }
}
