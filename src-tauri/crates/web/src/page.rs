//! Fetches pages from public IP addresses only, validated again at every redirect, within a timeout and a size limit.

use std::net::SocketAddr;

use footnote_domain::{PageError, SiteRules};
use reqwest::{
    Response,
    header::{self, HeaderMap, HeaderName, HeaderValue},
};
use tokio::{net::lookup_host, sync::OwnedSemaphorePermit};
use url::{Host, Position, Url};

use crate::{
    HttpClient,
    client::{ClientKind, PAGE_TIMEOUT},
    connection_error::extract_root_cause,
    cookie_jar::CookieJar,
    ip_policy::{is_public_hostname, is_public_ip, select_public_addresses},
    refresh::{find_meta_refresh, parse_refresh_target},
};

pub(crate) const MAX_REDIRECTS: usize = 10;
const MAX_REFRESHES: usize = 3;
/// The size limit of a page, after decompression.
const MAX_PAGE_BYTES: usize = 50_000_000;

/// Called with each URL before it is requested. An error prevents the request.
pub type PageRequestHook<'a> = &'a (dyn Fn(&Url) -> Result<(), PageError> + Sync);

pub struct Page {
    /// The final URL, after redirects.
    pub url: Url,
    pub content_type: Option<String>,
    pub body: Vec<u8>,
}

impl Page {
    fn find_refresh_target(&self, refresh_header: Option<String>) -> Option<Url> {
        let is_html = self.content_type.as_ref().is_none_or(|value| value.to_ascii_lowercase().contains("html"));
        if !is_html {
            return None;
        }
        parse_refresh_target(&refresh_header.or_else(|| find_meta_refresh(&self.body))?, &self.url)
    }
}

impl HttpClient {
    /// Follows HTTP redirects and refresh directives. Cookies are kept until the call returns.
    pub async fn fetch_page(
        &self,
        url: &Url,
        site_rules: &SiteRules,
        on_request: PageRequestHook<'_>,
    ) -> Result<Page, PageError> {
        let fetch = async {
            let mut url = url.clone();
            let mut cookies = CookieJar::default();
            for refresh_count in 0..=MAX_REFRESHES {
                let (page, refresh_header) = self.fetch_body(url, site_rules, on_request, &mut cookies).await?;
                // A page that refreshes to itself is requested once more if that sends a cookie that it has set.
                let has_new_cookie = refresh_count == 0 && cookies.build_header(&page.url).is_some();
                let is_new_request = |target_url: &Url| {
                    target_url[..Position::AfterQuery] != page.url[..Position::AfterQuery] || has_new_cookie
                };
                match page.find_refresh_target(refresh_header).filter(is_new_request) {
                    Some(target_url) => url = target_url,
                    None => return Ok(page),
                }
            }
            Err(PageError::TooManyRedirects)
        };
        tokio::time::timeout(PAGE_TIMEOUT, fetch).await.unwrap_or(Err(PageError::Timeout))
    }

    /// Fetches a page of the web archive. Its refresh directive is ignored, because that leads to the live site.
    pub(crate) async fn fetch_capture(&self, url: &Url, on_request: PageRequestHook<'_>) -> Result<Page, PageError> {
        let (site_rules, mut cookies) = (SiteRules::default(), CookieJar::default());
        let fetch = self.fetch_body(url.clone(), &site_rules, on_request, &mut cookies);
        let (page, _) = tokio::time::timeout(PAGE_TIMEOUT, fetch).await.unwrap_or(Err(PageError::Timeout))?;
        Ok(page)
    }

    /// Returns the page and its `Refresh` header.
    async fn fetch_body(
        &self,
        url: Url,
        site_rules: &SiteRules,
        on_request: PageRequestHook<'_>,
        cookies: &mut CookieJar,
    ) -> Result<(Page, Option<String>), PageError> {
        let headers = HeaderMap::from_iter([(header::ACCEPT, HeaderValue::from_static("text/html,*/*;q=0.8"))]);
        let (url, response, _permit) = self.follow_redirects(url, headers, site_rules, on_request, cookies).await?;
        let content_type = get_header_text(&response, header::CONTENT_TYPE);
        let refresh_header = get_header_text(&response, header::REFRESH);
        Ok((Page { url, content_type, body: read_body(response).await? }, refresh_header))
    }

    /// Returns the final URL, its successful response, and the permit that limits the connections to its host.
    pub(crate) async fn follow_redirects(
        &self,
        mut url: Url,
        headers: HeaderMap,
        site_rules: &SiteRules,
        on_request: PageRequestHook<'_>,
        cookies: &mut CookieJar,
    ) -> Result<(Url, Response, Option<OwnedSemaphorePermit>), PageError> {
        for _ in 0..=MAX_REDIRECTS {
            if !site_rules.is_allowed(&url) {
                return Err(PageError::Excluded);
            }
            let client =
                self.get_client(&url, ClientKind::Page).map_err(|cause| PageError::ClientSetupFailed { cause })?;
            let addresses = self.resolve_and_validate_host(&url).await?;
            let connection_permits = self.resolver.pin_host(url.host_str().unwrap_or_default().into(), addresses);
            let permit = connection_permits.acquire_owned().await.ok();

            on_request(&url)?;
            let mut headers = headers.clone();
            headers.extend(cookies.build_header(&url).map(|value| (header::COOKIE, value)));
            let response = client.get(url.clone()).headers(headers).send().await.map_err(to_page_error)?;
            cookies.store_cookies(&url, response.headers());
            if response.status().is_success() {
                return Ok((url, response, permit));
            }
            url = find_redirect_url(&url, &response)?;
        }
        Err(PageError::TooManyRedirects)
    }

    /// Returns the IP addresses of the host of `url`. All must be public, unless the host is in `local_page_hosts`.
    async fn resolve_and_validate_host(&self, url: &Url) -> Result<Vec<SocketAddr>, PageError> {
        let (Some(host), "http" | "https") = (url.host(), url.scheme()) else {
            return Err(PageError::UnsupportedScheme);
        };
        if !self.is_host_allowed(url) {
            return Err(PageError::HostNotAllowed);
        }
        let addresses: Vec<SocketAddr> = match host {
            Host::Domain(hostname) => match lookup_host((hostname, 0)).await {
                Ok(addresses) => addresses.collect(),
                // On some networks only the proxy can resolve external host names.
                Err(_) if is_public_hostname(hostname) && self.find_proxy(url).is_some() => Vec::new(),
                Err(_) => return Err(PageError::DnsLookupFailed),
            },
            Host::Ipv4(ip) => vec![(ip, 0).into()],
            Host::Ipv6(ip) => vec![(ip, 0).into()],
        };
        let public_addresses = match url.domain() {
            _ if self.local_page_hosts.contains_url(url) => Some(addresses),
            Some(hostname) => select_public_addresses(hostname, addresses),
            None => is_public_ip(addresses[0].ip()).then_some(addresses),
        };
        public_addresses.ok_or(PageError::PrivateIp)
    }
}

/// Fails with the status of `response` unless it redirects from `url`.
pub(crate) fn find_redirect_url(url: &Url, response: &Response) -> Result<Url, PageError> {
    let status = response.status();
    let location = get_header_text(response, header::LOCATION).filter(|_| status.is_redirection());
    location.and_then(|location| url.join(&location).ok()).ok_or(PageError::HttpStatus { status: status.as_u16() })
}

fn get_header_text(response: &Response, name: HeaderName) -> Option<String> {
    response.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
}

async fn read_body(mut response: Response) -> Result<Vec<u8>, PageError> {
    let size_error = PageError::TooLarge { max_bytes: MAX_PAGE_BYTES };
    if response.content_length().is_some_and(|length| length > MAX_PAGE_BYTES as u64) {
        return Err(size_error);
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(to_page_error)? {
        if body.len() + chunk.len() > MAX_PAGE_BYTES {
            return Err(size_error);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

pub(crate) fn to_page_error(error: reqwest::Error) -> PageError {
    if error.is_timeout() { PageError::Timeout } else { PageError::Unreachable { cause: extract_root_cause(&error) } }
}
