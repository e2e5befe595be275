//! The search engines, behind one query type and one result type. To add an engine, add its module and an entry in
//! [`GENERAL_ENGINES`] or [`SCHOLARLY_ENGINES`].

mod arxiv;
mod brave;
mod chain;
mod crossref;
mod doi;
mod duckduckgo;
mod engine;
mod engine_client;
mod google;
mod hit;
mod json;
mod openalex;
mod query;
mod rate_limiter;
mod searxng;
mod tavily;
mod wikipedia;

pub use chain::{SearchChain, SearchResponse};
pub use doi::fetch_doi_record;
use engine::RateLimit;
pub use engine::SearchEngine;
pub use engine_client::SearchEngineClient;
pub use hit::{PaperMetadata, SearchHit};
pub use query::{Recency, SearchQuery, Topic};
pub use rate_limiter::RateLimiter;

pub const GENERAL_ENGINES: &[SearchEngine] = &[
    tavily::ENGINE,
    brave::ENGINE,
    google::SERPER,
    google::SERPAPI,
    searxng::ENGINE,
    duckduckgo::ENGINE,
    wikipedia::ENGINE,
];
pub const SCHOLARLY_ENGINES: &[SearchEngine] = &[openalex::ENGINE, crossref::ENGINE, arxiv::ENGINE];
