//! Builds and extracts the pages of the HTML tests.

use footnote_domain::Document;
use footnote_extraction::{ExtractError, Input};

pub const SENTENCE: &str = "The tide gauge at the old pier has recorded the water level every six minutes since it was \
    rebuilt, and the harbour office publishes the readings each morning.";

pub fn extract_html(html: &str) -> Result<Document, ExtractError> {
    let url = "https://news.example/2026/tides".parse().unwrap();
    let input = Input { body: html.as_bytes(), content_type: Some("text/html; charset=utf-8"), url: &url };
    footnote_extraction::extract_document(input, &|_, _| true)
}

pub fn extract_text(html: &str) -> String {
    extract_html(html).unwrap().text
}

pub fn build_paragraphs(count: usize) -> String {
    (0..count).map(|n| format!("<p>Day {n}. {SENTENCE}</p>")).collect()
}
