//! Fallback to the Wayback Machine for dead links.

use std::time::Duration;

use footnote_domain::PageError;
use jiff::civil::Date;
use reqwest::Method;
use serde_json::Value;
use url::{Position, Url};

use crate::{Endpoint, HttpClient, Page, PageRequestHook, ip_policy::is_public_hostname};

const ARCHIVE_LOOKUP_TIMEOUT: Duration = Duration::from_secs(10);

/// Who supplied a URL.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum UrlSource {
    /// A search engine, so the URL is already public.
    Search,
    /// The user, a file or a page. The URL may be a secret, as a share link is.
    Other,
}

pub struct ArchivedPage {
    /// The URL that shows the capture in a browser.
    pub url: Url,
    pub capture_date: Date,
    pub page: Page,
}

struct Capture {
    /// Serves the page with the archive's toolbar.
    viewer_url: Url,
    /// Serves the page unmodified.
    raw_url: Url,
    date: Date,
}

impl HttpClient {
    /// Fetches the latest capture of `url`, whose own fetch failed with `error`, from the archive at `archive_url`. If
    /// there is none, returns `error`.
    pub async fn fetch_archived_page(
        &self,
        archive_url: &Url,
        url: &Url,
        error: PageError,
        url_source: UrlSource,
        on_request: PageRequestHook<'_>,
    ) -> Result<ArchivedPage, PageError> {
        let would_leak_intranet_url =
            self.local_page_hosts.contains_url(url) && !self.local_page_hosts.contains_url(archive_url);
        if would_leak_intranet_url
            || !self.is_host_allowed(archive_url)
            || !should_query_archive(url, &error, url_source)
            || on_request(archive_url).is_err()
        {
            return Err(error);
        }
        let to_unavailable_error = || PageError::ArchiveUnavailable { cause: Box::new(error.clone()) };
        // The archive can miss a URL with its scheme although it has captures of the same URL without one.
        for lookup_url in [url.as_str(), &url[Position::BeforeHost..]] {
            let response = self.query_availability(archive_url, lookup_url).await.ok_or_else(to_unavailable_error)?;
            let Some(capture) = parse_capture(&response, archive_url) else { continue };
            return match self.fetch_capture(&capture.raw_url, on_request).await {
                Ok(page) => Ok(ArchivedPage {
                    url: capture.viewer_url,
                    capture_date: capture.date,
                    page: Page { url: url.clone(), ..page },
                }),
                Err(
                    PageError::HttpStatus { status: 429 | 500.. } | PageError::Timeout | PageError::Unreachable { .. },
                ) => Err(to_unavailable_error()),
                Err(_) => Err(error),
            };
        }
        Err(error)
    }

    /// Returns `None` if the request fails.
    async fn query_availability(&self, archive_url: &Url, lookup_url: &str) -> Option<Value> {
        let endpoint = Endpoint { base_url: archive_url.clone(), api_key: None };
        let request = self.build_service_request(Method::GET, &endpoint, "/wayback/available").ok()?;
        let response = request.query(&[("url", lookup_url)]).timeout(ARCHIVE_LOOKUP_TIMEOUT).send().await.ok()?;
        response.error_for_status().ok()?.json().await.ok()
    }
}

/// Whether `error` shows that `url` is a dead link, and `url` is safe to disclose to the archive.
fn should_query_archive(url: &Url, error: &PageError, url_source: UrlSource) -> bool {
    let is_dead_link = match error {
        PageError::HttpStatus { status } => matches!(status, 404 | 410),
        PageError::DnsLookupFailed => url.domain().is_some_and(is_public_hostname),
        _ => false,
    };
    let has_credentials = !url.username().is_empty() || url.password().is_some();
    url_source == UrlSource::Search && is_dead_link && !has_credentials
}

fn parse_capture(response: &Value, archive_url: &Url) -> Option<Capture> {
    let capture = &response["archived_snapshots"]["closest"];
    if capture["status"] != "200" {
        return None;
    }
    let timestamp = capture["timestamp"].as_str()?;
    let mut viewer_url = Url::parse(capture["url"].as_str()?).ok()?;
    // The API always returns `http` URLs.
    viewer_url.set_scheme(archive_url.scheme()).ok()?;
    let raw_url = viewer_url.as_str().replacen(&format!("/{timestamp}/"), &format!("/{timestamp}id_/"), 1);
    Some(Capture { viewer_url, raw_url: raw_url.parse().ok()?, date: timestamp.get(..8)?.parse().ok()? })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn queries_archive_only_for_dead_public_search_results() {
        let not_found = PageError::HttpStatus { status: 404 };
        for (url, error, url_source, expected) in [
            ("https://a.example/p", &not_found, UrlSource::Other, false),
            ("https://a.example/p?id=4", &not_found, UrlSource::Search, true),
            ("https://a.example/p", &PageError::DnsLookupFailed, UrlSource::Search, true),
            ("https://a.example/p?token=4", &not_found, UrlSource::Other, false),
            ("https://ann:pw@a.example/p", &not_found, UrlSource::Search, false),
            ("https://a.example/p", &PageError::DnsLookupFailed, UrlSource::Other, false),
            ("https://wiki.corp/p", &PageError::DnsLookupFailed, UrlSource::Search, false),
            ("https://wiki/p", &PageError::DnsLookupFailed, UrlSource::Search, false),
            ("https://a.example/p", &PageError::PrivateIp, UrlSource::Search, false),
            ("https://a.example/p", &PageError::HttpStatus { status: 403 }, UrlSource::Search, false),
        ] {
            assert_eq!(should_query_archive(&url.parse().unwrap(), error, url_source), expected, "{url} {error:?}");
        }
    }
}
