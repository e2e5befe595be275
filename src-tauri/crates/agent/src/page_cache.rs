//! Fetches and parses web pages, and caches pages and search results. One instance is shared by all turns.

use std::{collections::HashMap, sync::Arc, time::Duration};

use footnote_domain::{AgentNotice, Origin, ReadError, SiteRules};
use footnote_extraction::{ExtractError, Input, extract_document};
use footnote_sources::{LoadedDocument, Original};
use footnote_web::{HttpClient, SearchHit, SearchQuery, UrlSource};
use jiff::Timestamp;
use moka::future::Cache;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::{egress::PageRequestLog, eval_config::Corpus};

/// Short enough for news.
pub const CACHE_TTL: Duration = Duration::from_secs(10 * 60);
/// Exceeds the size of the largest download with its text.
const MAX_CACHED_PAGE_BYTES: u64 = 96 << 20;
const MAX_CACHED_SEARCHES: u64 = 200;

#[derive(Clone)]
pub struct PageCache {
    http_client: Arc<HttpClient>,
    archive_url: Url,
    /// Replaces the web in an evaluation.
    corpus: Option<Arc<dyn Corpus>>,
    pages: Cache<Url, LoadedDocument>,
    searches: Cache<SearchQuery, CachedSearch>,
    /// Has an entry for each document that is being parsed.
    parse_progress: Arc<Mutex<HashMap<Url, ParseProgress>>>,
}

#[derive(Clone)]
struct CachedSearch {
    searched_at: Timestamp,
    hits: Vec<SearchHit>,
    fallback_notice: Option<AgentNotice>,
}

#[derive(Clone, Copy)]
pub struct ParseProgress {
    pub parsed_pages: u32,
    pub page_count: u32,
}

impl PageCache {
    pub fn new(http_client: Arc<HttpClient>, archive_url: Url, corpus: Option<Arc<dyn Corpus>>) -> Self {
        let weigh_page = |_: &Url, page: &LoadedDocument| {
            let original_bytes = page.original.as_ref().map_or(0, Original::count_bytes_in_memory);
            (page.document.text.len() + original_bytes).try_into().unwrap_or(u32::MAX)
        };
        let pages =
            Cache::builder().time_to_live(CACHE_TTL).weigher(weigh_page).max_capacity(MAX_CACHED_PAGE_BYTES).build();
        let searches = Cache::builder().time_to_live(CACHE_TTL).max_capacity(MAX_CACHED_SEARCHES).build();
        Self { http_client, archive_url, corpus, pages, searches, parse_progress: Arc::default() }
    }

    /// Returns the hits, and the notice that a fallback engine found them. `None` if the query is not cached or was
    /// cached before `cutoff`.
    pub(crate) async fn get_search_hits(
        &self,
        query: &SearchQuery,
        cutoff: Timestamp,
    ) -> Option<(Vec<SearchHit>, Option<AgentNotice>)> {
        if let Some(corpus) = &self.corpus {
            return Some((corpus.search_pages(&query.text, query.max_results), None));
        }
        let search = self.searches.get(&build_search_key(query)).await?;
        (search.searched_at >= cutoff).then_some((search.hits, search.fallback_notice))
    }

    /// An empty result is not cached.
    pub(crate) async fn cache_search_hits(
        &self,
        query: &SearchQuery,
        hits: &[SearchHit],
        fallback_notice: Option<AgentNotice>,
    ) {
        if !hits.is_empty() {
            let search = CachedSearch { searched_at: Timestamp::now(), hits: hits.into(), fallback_notice };
            self.searches.insert(build_search_key(query), search).await;
        }
    }

    /// Call this when a settings change affects what a search or a fetch may return.
    pub fn invalidate_all(&self) {
        self.searches.invalidate_all();
        self.pages.invalidate_all();
    }

    /// Returns the cached page unless it was fetched before `cutoff`. The fetch starts immediately, and completes into
    /// the cache even if the returned future is dropped, unless `cancellation` is triggered.
    pub(crate) fn spawn_fetch(
        &self,
        url: &Url,
        url_source: UrlSource,
        cutoff: Timestamp,
        site_rules: &SiteRules,
        cancellation: &CancellationToken,
        request_log: PageRequestLog,
    ) -> impl Future<Output = Result<LoadedDocument, ReadError>> + use<> {
        let task = tokio::spawn({
            let cache = self.clone();
            let url = strip_fragment(url);
            let site_rules = site_rules.clone();
            let cancellation = cancellation.clone();
            async move {
                if cache.pages.get(&url).await.is_some_and(|page| page.fetched_at < cutoff) {
                    cache.pages.invalidate(&url).await;
                }
                let fetch = cache.fetch_page(&url, url_source, &site_rules, &request_log, cancellation.clone());
                cancellation.run_until_cancelled(cache.pages.try_get_with_by_ref(&url, fetch)).await
            }
        });
        async move {
            match task.await {
                Ok(Some(result)) => result.map_err(Arc::unwrap_or_clone),
                Ok(None) | Err(_) => Err(ExtractError::Damaged.into()),
            }
        }
    }

    pub(crate) fn get_parse_progress(&self, url: &Url) -> Option<ParseProgress> {
        self.parse_progress.lock().get(&strip_fragment(url)).copied()
    }

    /// Downloads and parses a page, falling back to the web archive.
    async fn fetch_page(
        &self,
        url: &Url,
        url_source: UrlSource,
        site_rules: &SiteRules,
        request_log: &PageRequestLog,
        cancellation: CancellationToken,
    ) -> Result<LoadedDocument, ReadError> {
        if let Some(corpus) = &self.corpus {
            let document = corpus.get_page(url).ok_or(ReadError::NotInCorpus)?;
            return Ok(LoadedDocument::new(url.clone(), Origin::Web, document));
        }
        let record_request = |url: &Url| request_log.record_request(url);
        let (page, archive_capture) = match self.http_client.fetch_page(url, site_rules, &record_request).await {
            Ok(page) => (page, None),
            Err(error) => {
                let lookup =
                    self.http_client.fetch_archived_page(&self.archive_url, url, error, url_source, &record_request);
                let archived_page = lookup.await?;
                (archived_page.page, Some((archived_page.url, archived_page.capture_date)))
            }
        };

        let parse_progress = self.parse_progress.clone();
        let progress_key = url.clone();
        let parse_page = move || {
            let report_progress = |parsed_pages, page_count| {
                parse_progress.lock().insert(progress_key.clone(), ParseProgress { parsed_pages, page_count });
                !cancellation.is_cancelled()
            };
            let input = Input { body: &page.body, content_type: page.content_type.as_deref(), url: &page.url };
            let result = extract_document(input, &report_progress);
            parse_progress.lock().remove(&progress_key);
            let original = Original::from_download(page.body);
            result.map(|document| LoadedDocument { original, ..LoadedDocument::new(page.url, Origin::Web, document) })
        };
        let loaded_page = tokio::task::spawn_blocking(parse_page).await.unwrap_or(Err(ExtractError::Damaged))?;
        Ok(match archive_capture {
            Some((url, date)) => LoadedDocument { url, origin: Origin::Archive { date }, ..loaded_page },
            None => loaded_page,
        })
    }
}

fn build_search_key(query: &SearchQuery) -> SearchQuery {
    let mut key = query.clone();
    key.text = key.text.to_lowercase();
    key
}

fn strip_fragment(url: &Url) -> Url {
    let mut url = url.clone();
    url.set_fragment(None);
    url
}
