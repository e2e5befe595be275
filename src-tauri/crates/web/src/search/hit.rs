//! A search result, in the same form for every engine.

use footnote_domain::{Publication, normalize_whitespace};
use jiff::civil::Date;
use scraper::Html;
use serde_json::Value;
use url::Url;

use super::json::get_str_or_empty;

#[derive(Debug, Clone, PartialEq)]
pub struct SearchHit {
    pub url: Url,
    pub title: String,
    /// The engine's excerpt, or a paper's abstract, as plain text.
    pub snippet: String,
    pub paper: Option<PaperMetadata>,
}

/// Bibliographic data from a scholarly engine.
#[derive(Debug, Clone, PartialEq)]
pub struct PaperMetadata {
    pub publication: Publication,
    pub publication_date: Option<Date>,
    /// Whether the hit's URL is an open-access copy.
    pub is_open_access: bool,
}

impl SearchHit {
    /// Returns `None` unless `url` is a valid HTTP or HTTPS URL.
    pub(super) fn new(url: &str, title: &str, snippet: &str) -> Option<Self> {
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
        Some(Self { url, title: normalize_whitespace(title), snippet: snippet.trim().into(), paper: None })
    }

    /// Converts `title` and `snippet` from HTML to plain text.
    pub(super) fn strip_markup(self) -> Self {
        Self { title: convert_html_to_text(&self.title), snippet: convert_html_to_text(&self.snippet), ..self }
    }
}

/// Parses objects that have the fields `title`, `url_field` and `snippet_field`. `None` if `results` is not an array.
pub(super) fn parse_hit_array(results: &Value, url_field: &str, snippet_field: &str) -> Option<Vec<SearchHit>> {
    let parse_hit = |result: &Value| {
        let url = result[url_field].as_str()?;
        SearchHit::new(url, get_str_or_empty(&result["title"]), get_str_or_empty(&result[snippet_field]))
    };
    Some(results.as_array()?.iter().filter_map(parse_hit).collect())
}

pub(super) fn convert_html_to_text(html: &str) -> String {
    Html::parse_fragment(html).root_element().text().collect::<String>().trim().into()
}
