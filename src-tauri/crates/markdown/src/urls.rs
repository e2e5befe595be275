//! Finds, parses and compares the URLs that users and models write in plain text.

use footnote_domain::{Span, remove_tracking_parameters};
use linkify::{LinkFinder, LinkKind};
use url::{Position, Url};

/// Returns the HTTP and HTTPS URLs in `text` with their byte ranges, including those written without a scheme.
pub fn find_urls(text: &str) -> Vec<(Span, Url)> {
    let mut finder = LinkFinder::new();
    let links = finder.kinds(&[LinkKind::Url]).url_must_have_scheme(false).links(text);
    let urls = links.filter_map(|link| Some((link.start()..link.end(), parse_url(link.as_str())?)));
    urls.filter(|(_, url)| matches!(url.scheme(), "http" | "https")).collect()
}

/// Parses `text` as one URL. The scheme defaults to `https`.
pub fn parse_url(text: &str) -> Option<Url> {
    let text = text.trim();
    let has_scheme = text.split_once("://").is_some_and(|(scheme, _)| !scheme.contains(['/', '?']));
    if has_scheme { Url::parse(text) } else { Url::parse(&format!("https://{text}")) }.ok()
}

/// Whether `a` and `b` differ only in what users and models commonly omit: `http` or `https`, `www.`, a trailing slash,
/// tracking parameters and the fragment.
pub fn is_same_page(a: &Url, b: &Url) -> bool {
    let is_http = |url: &Url| url.scheme().starts_with("http");
    is_http(a) == is_http(b)
        && normalize_location(a) == normalize_location(b)
        && (a.query() == b.query() || remove_tracking_parameters(a).query() == remove_tracking_parameters(b).query())
}

/// Returns the authority and path of `url`, without `www.` and trailing slashes.
fn normalize_location(url: &Url) -> &str {
    url[Position::BeforeUsername..Position::AfterPath].trim_start_matches("www.").trim_end_matches('/')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_http_urls_with_and_without_scheme() {
        let urls = find_urls("See (https://a.example/x_(y)), b.example/z. Not ftp://c.example or 3.14.");
        assert_eq!(
            urls.iter().map(|(_, url)| url.as_str()).collect::<Vec<_>>(),
            ["https://a.example/x_(y)", "https://b.example/z"]
        );
    }

    #[test]
    fn parses_url_with_another_url_in_its_path() {
        assert_eq!(parse_url("a.example/2020/https://b.example").unwrap().host_str(), Some("a.example"));
    }

    #[test]
    fn distinguishes_pages_by_query_port_and_username() {
        let page_url: Url = "https://www.a.example/p/".parse().unwrap();
        assert!(is_same_page(&"http://a.example/p#part".parse().unwrap(), &page_url));
        for url in ["https://a.example/p?note=x", "https://a.example:8/p", "https://u@a.example/p"] {
            assert!(!is_same_page(&url.parse().unwrap(), &page_url), "{url} must not match {page_url}");
        }
    }
}
