//! The definition that each search engine's module provides.

use std::time::Duration;

use footnote_domain::{AppError, Service};
use reqwest::RequestBuilder;
use url::Url;

use super::{SearchHit, SearchQuery};
use crate::{Endpoint, HttpClient};

pub struct SearchEngine {
    pub service: Service,
    /// The price of one search with an API key. Keyless searches are free.
    pub(super) price_usd: f64,
    /// The published limit of the lowest plan, where there is one.
    pub(super) rate_limit: RateLimit,
    pub(super) build_request: fn(&HttpClient, &Endpoint, &SearchQuery) -> Result<RequestBuilder, AppError>,
    /// Returns `None` if `body` is not a result list, as with a CAPTCHA page.
    pub(super) parse_hits: fn(body: &str, response_url: &Url) -> Option<Vec<SearchHit>>,
}

impl SearchEngine {
    pub fn get_price_usd(&self, has_key: bool) -> f64 {
        if has_key { self.price_usd } else { 0.0 }
    }
}

/// At most `max_requests` in any period of length `window`.
#[derive(Clone, Copy)]
pub(super) struct RateLimit {
    pub max_requests: usize,
    pub window: Duration,
}

impl RateLimit {
    pub const fn new(max_requests: usize, window: Duration) -> Self {
        Self { max_requests, window }
    }

    pub const fn per_second(max_requests: usize) -> Self {
        Self::new(max_requests, Duration::from_secs(1))
    }

    pub const fn per_minute(max_requests: usize) -> Self {
        Self::new(max_requests, Duration::from_mins(1))
    }
}

#[cfg(test)]
impl SearchEngine {
    pub(super) fn parse_test_body(&self, body: &str) -> Option<Vec<SearchHit>> {
        (self.parse_hits)(body, &"https://engine.example/".parse().unwrap())
    }
}
