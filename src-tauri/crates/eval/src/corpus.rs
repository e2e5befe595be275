//! A JSON Lines file of pages, indexed with BM25, that replaces web search during an evaluation.

use std::path::Path;

use bm25::{Language, SearchEngine, SearchEngineBuilder};
use footnote_domain::{Document, InvalidFileReason};
use footnote_engine::{Corpus, Result};
use footnote_web::SearchHit;
use serde::Deserialize;
use url::Url;

use crate::files::{build_file_error, read_json_lines};

/// A page's URL is this prefix followed by its index. The `.invalid` top-level domain is reserved and never resolves.
const BASE_URL: &str = "https://corpus.invalid/";
/// How many candidates are retrieved per requested result, so that ties at the cutoff are broken deterministically.
const CANDIDATES_PER_RESULT: usize = 4;

#[derive(Deserialize)]
struct Page {
    title: String,
    text: String,
}

pub struct LocalCorpus {
    pages: Vec<Page>,
    /// Document ids are indexes into `pages`.
    search_index: SearchEngine<usize>,
}

impl LocalCorpus {
    pub fn from_file(path: &Path) -> Result<Self> {
        let pages: Vec<Page> = read_json_lines(path)?;
        if pages.is_empty() {
            return Err(build_file_error(path, InvalidFileReason::NoPages));
        }
        let documents = pages
            .iter()
            .enumerate()
            .map(|(page_index, page)| bm25::Document::new(page_index, format!("{}\n{}", page.title, page.text)));
        let search_index = SearchEngineBuilder::with_documents(Language::English, documents).build();
        Ok(Self { pages, search_index })
    }

    fn build_hit(&self, page_index: usize) -> SearchHit {
        SearchHit {
            url: format!("{BASE_URL}{page_index}").parse().expect("BASE_URL followed by an integer is a valid URL"),
            title: self.pages[page_index].title.clone(),
            snippet: String::new(),
            paper: None,
        }
    }
}

impl Corpus for LocalCorpus {
    fn search_pages(&self, query: &str, max_results: usize) -> Vec<SearchHit> {
        let mut results = self.search_index.search(query, max_results * CANDIDATES_PER_RESULT);
        // `bm25` returns equal scores in arbitrary order, so ties are sorted by id to make a run reproducible.
        results
            .sort_by(|left, right| right.score.total_cmp(&left.score).then(left.document.id.cmp(&right.document.id)));
        results.into_iter().take(max_results).map(|result| self.build_hit(result.document.id)).collect()
    }

    fn get_page(&self, url: &Url) -> Option<Document> {
        let page_index: usize = url.as_str().strip_prefix(BASE_URL)?.parse().ok()?;
        let page = self.pages.get(page_index)?;
        let mut document = footnote_extraction::parse_plain_text(&page.text);
        document.metadata.title = Some(page.title.clone());
        Some(document)
    }
}
