//! The HTTP client and the search engines. All of Footnote's network traffic passes through [`HttpClient`].

mod archive;
mod client;
mod connection_error;
mod cookie_jar;
mod download;
mod endpoint;
mod host_list;
mod ip_policy;
mod page;
mod proxy_auto_config;
mod refresh;
mod resolver;
mod retry;
mod search;

pub use archive::{ArchivedPage, UrlSource};
pub use client::{HttpClient, RequestObserver};
pub use download::Download;
pub use endpoint::{ApiKey, Endpoint, KeyStatus};
pub use footnote_domain::PageError;
pub use host_list::HostList;
pub use ip_policy::is_loopback;
pub use page::{Page, PageRequestHook};
pub use retry::{RequestError, RetryPolicy, retry_with_backoff};
pub use search::{
    GENERAL_ENGINES, PaperMetadata, RateLimiter, Recency, SCHOLARLY_ENGINES, SearchChain, SearchEngine,
    SearchEngineClient, SearchHit, SearchQuery, SearchResponse, Topic, fetch_doi_record,
};
