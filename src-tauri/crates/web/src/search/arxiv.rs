//! arXiv, where every paper is an open-access preprint.

use std::time::Duration;

use footnote_domain::{AppError, Publication, Service, normalize_whitespace};
use itertools::Itertools;
use reqwest::{Method, RequestBuilder};
use roxmltree::{Document, Node};
use url::Url;

use super::{PaperMetadata, RateLimit, SearchEngine, SearchHit, SearchQuery};
use crate::{Endpoint, HttpClient};

pub const ENGINE: SearchEngine = SearchEngine {
    service: Service::new("arxiv", "arXiv", "https://export.arxiv.org", "Preprints."),
    price_usd: 0.0,
    rate_limit: RateLimit::new(1, Duration::from_secs(3)),
    build_request,
    parse_hits,
};

fn build_request(client: &HttpClient, endpoint: &Endpoint, query: &SearchQuery) -> Result<RequestBuilder, AppError> {
    let key_terms = query.list_key_terms();
    let word_clauses = key_terms
        .iter()
        .flat_map(|term| term.split(|character: char| !character.is_alphanumeric()))
        .filter(|word| word.len() > 1)
        .map(|word| format!("all:{word}"));
    let date_clause = query.recency.map(|recency| {
        format!("submittedDate:[{}0000 TO 299912312359]", recency.compute_start_date().strftime("%Y%m%d"))
    });
    let search_query = word_clauses.chain(date_clause).join(" AND ");
    Ok(client
        .build_service_request(Method::GET, endpoint, "/api/query")?
        .query(&[("search_query", search_query), ("max_results", query.max_results.to_string())]))
}

fn parse_hits(body: &str, _: &Url) -> Option<Vec<SearchHit>> {
    let feed = Document::parse(body).ok().filter(|feed| feed.root_element().has_tag_name("feed"))?;
    Some(feed.descendants().filter(|node| node.has_tag_name("entry")).filter_map(parse_entry).collect())
}

fn parse_entry(entry: Node) -> Option<SearchHit> {
    let find_texts = |tag_name: &'static str| {
        entry.descendants().filter(move |node| node.has_tag_name(tag_name)).filter_map(|node| node.text())
    };
    let (origin, paper_id) = find_texts("id").next()?.split_once("/abs/")?;
    let pdf_url = format!("{}/pdf/{paper_id}", origin.replace("http://arxiv", "https://arxiv"));
    let summary = normalize_whitespace(find_texts("summary").next()?);
    let hit = SearchHit::new(&pdf_url, find_texts("title").next()?, &summary)?;
    let authors = find_texts("name").map(str::to_owned).collect();
    let paper = PaperMetadata {
        publication: Publication {
            authors,
            publisher: Some("arXiv".into()),
            is_preprint: true,
            ..Publication::default()
        },
        publication_date: find_texts("published").next().and_then(|timestamp| timestamp.get(..10)?.parse().ok()),
        is_open_access: true,
    };
    Some(SearchHit { paper: Some(paper), ..hit })
}

#[cfg(test)]
mod tests {
    use super::ENGINE;

    #[test]
    fn links_entry_to_its_pdf() {
        let entry = "<entry><id>http://arxiv.org/abs/0000.1v1</id><title>A\n B</title><summary>S</summary></entry>";
        let feed = format!(r#"<feed xmlns="http://www.w3.org/2005/Atom">{entry}</feed>"#);
        let hit = ENGINE.parse_test_body(&feed).unwrap().remove(0);
        assert_eq!((hit.url.as_str(), &*hit.title), ("https://arxiv.org/pdf/0000.1v1", "A B"));
    }
}
