//! The cookies of one page fetch. Some sites set a cookie and redirect, and serve the page only if it is sent back.

use cookie::Cookie;
use itertools::Itertools;
use reqwest::header::{HeaderMap, HeaderValue, SET_COOKIE};
use url::Url;

const MAX_COOKIES: usize = 50;
const MAX_COOKIE_BYTES: usize = 4096;

/// It lasts for seconds and starts empty, so it implements only the domain and `Secure` rules of RFC 6265.
#[derive(Default)]
pub(crate) struct CookieJar(Vec<StoredCookie>);

struct StoredCookie {
    name: String,
    value: String,
    domain: String,
    includes_subdomains: bool,
    is_secure: bool,
}

fn is_within_domain(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|subdomain| subdomain.is_empty() || subdomain.ends_with('.'))
}

impl CookieJar {
    /// `headers` belong to the response from `url`.
    pub(crate) fn store_cookies(&mut self, url: &Url, headers: &HeaderMap) {
        let host = url.host_str().unwrap_or_default();
        let values = headers.get_all(SET_COOKIE).iter().filter(|value| value.len() <= MAX_COOKIE_BYTES);
        for cookie in values.filter_map(|value| Cookie::parse(value.to_str().ok()?).ok()) {
            let domain = cookie.domain().unwrap_or(host).to_ascii_lowercase();
            let is_valid_parent = url.domain().is_some() && domain.contains('.') && is_within_domain(host, &domain);
            if domain != host && !is_valid_parent {
                continue;
            }
            self.0.retain(|stored| stored.name != cookie.name() || stored.domain != domain);
            let is_deletion = cookie.value().is_empty() || cookie.max_age().is_some_and(|age| !age.is_positive());
            if !is_deletion && self.0.len() < MAX_COOKIES {
                self.0.push(StoredCookie {
                    name: cookie.name().into(),
                    value: cookie.value().into(),
                    domain,
                    includes_subdomains: cookie.domain().is_some(),
                    is_secure: cookie.secure() == Some(true),
                });
            }
        }
    }

    /// The `Cookie` header of a request for `url`.
    pub(crate) fn build_header(&self, url: &Url) -> Option<HeaderValue> {
        let host = url.host_str()?;
        let matching_cookies = self.0.iter().filter(|cookie| {
            let matches_host =
                host == cookie.domain || (cookie.includes_subdomains && is_within_domain(host, &cookie.domain));
            matches_host && (!cookie.is_secure || url.scheme() == "https")
        });
        let text = matching_cookies.map(|cookie| format!("{}={}", cookie.name, cookie.value)).join("; ");
        HeaderValue::from_str(&text).ok().filter(|value| !value.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sends_a_cookie_only_to_its_own_domain() {
        let values = [
            "host=old",
            "host=1; Path=/",
            "site=2; Domain=.A.example",
            "tls=3; Domain=a.example; Secure",
            "foreign=4; Domain=b.example",
            "suffix=5; Domain=example",
            "deleted=6",
            "deleted=x; Max-Age=0",
        ];
        let headers = HeaderMap::from_iter(values.map(|value| (SET_COOKIE, HeaderValue::from_static(value))));
        let mut jar = CookieJar::default();
        jar.store_cookies(&"https://idp.a.example/login".parse().unwrap(), &headers);
        for (url, expected) in [
            ("https://idp.a.example/", Some("host=1; site=2; tls=3")),
            ("http://www.a.example/", Some("site=2")),
            ("https://nota.example/", None),
            ("https://b.example/", None),
        ] {
            assert_eq!(jar.build_header(&url.parse().unwrap()), expected.map(HeaderValue::from_static), "{url}");
        }
    }
}
