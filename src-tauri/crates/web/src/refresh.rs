//! Client-side redirects: `<meta http-equiv="refresh">` and the `Refresh` header.

use scraper::{Html, Selector};
use url::Url;

/// A longer delay means that the page is meant to be read first, as with a news page that reloads or a session timeout.
const MAX_DELAY_SECONDS: f64 = 10.0;
/// The element is in the head of a short page. The limit bounds the parsing time.
const MAX_SCANNED_BYTES: usize = 16_384;

/// Returns the `content` of the first refresh element. One inside `<noscript>` is ignored: it leads to a request to
/// enable scripts, while the page itself usually has its text.
pub(crate) fn find_meta_refresh(body: &[u8]) -> Option<String> {
    let html = String::from_utf8_lossy(&body[..body.len().min(MAX_SCANNED_BYTES)]);
    if !html.to_ascii_lowercase().contains("refresh") {
        return None;
    }
    let selector = Selector::parse("meta[http-equiv=refresh i]").expect("the selector is valid CSS");
    Html::parse_document(&html).select(&selector).next()?.attr("content").map(str::to_owned)
}

/// Parses a `directive` such as `2; url='/next'` on the page at `page_url`. Returns `None` unless it leads promptly to
/// an HTTP or HTTPS URL.
pub(crate) fn parse_refresh_target(directive: &str, page_url: &Url) -> Option<Url> {
    let (delay, target) = directive.trim().split_once([';', ',', ' '])?;
    if !delay.parse().is_ok_and(|seconds: f64| seconds <= MAX_DELAY_SECONDS) {
        return None;
    }
    let target = target.trim_start_matches([';', ',', ' ']);
    let target = match target.split_once('=') {
        Some((name, value)) if name.trim().eq_ignore_ascii_case("url") => value,
        _ => target,
    };
    let mut url = page_url.join(target.trim().trim_matches(['\'', '"'])).ok()?;
    url.set_fragment(None);
    matches!(url.scheme(), "http" | "https").then_some(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_only_a_prompt_refresh_to_a_web_url() {
        let page_url = "https://a.example/old/page".parse().unwrap();
        for (html, expected_path) in [
            (
                r#"<meta HTTP-EQUIV="REFRESH" content="2; url='/pick?to=b%2Fc&amp;key=7'"/>"#,
                Some("/pick?to=b%2Fc&key=7"),
            ),
            ("<meta content='0;URL=new#top' http-equiv=refresh>", Some("/old/new")),
            ("<meta http-equiv=refresh content='0.5 , /new?url=x'>", Some("/new?url=x")),
            ("<meta http-equiv=refresh content='900; url=/logout'>", None),
            ("<meta http-equiv=refresh content='5'>", None),
            ("<meta http-equiv=refresh content='0; url=file:///notes.txt'>", None),
            ("<noscript><meta http-equiv=refresh content='0; url=/nojs'></noscript>", None),
            ("<!-- <meta http-equiv=refresh content='0; url=/new'> -->", None),
        ] {
            let target = find_meta_refresh(html.as_bytes()).and_then(|value| parse_refresh_target(&value, &page_url));
            assert_eq!(
                target.map(String::from),
                expected_path.map(|path| format!("https://a.example{path}")),
                "{html}"
            );
        }
    }
}
