//! [`AllowedUrls`]: the URLs that the model may open, since it must not compose one.

use footnote_domain::{Event, LogEntry, list_scoped_turns, list_typed_questions};
use footnote_markdown::{find_urls, is_same_page};
use footnote_sources::SourceRegistry;
use footnote_web::UrlSource;
use parking_lot::Mutex;
use url::Url;

/// The URLs from the user or from search results, which may be opened even if they are not sources.
#[derive(Default)]
pub struct AllowedUrls(Mutex<Vec<(Url, UrlSource)>>);

impl AllowedUrls {
    /// Adds the URLs that the user typed, and those that failed to load in a turn that is not withheld.
    pub fn add_logged_urls(&self, log: &[LogEntry]) {
        let typed_urls = list_typed_questions(log).into_iter().flat_map(find_urls).map(|(_, url)| url);
        let entries = list_scoped_turns(log).into_iter().filter(|turn| !turn.is_withheld).flat_map(|turn| turn.entries);
        let failed_urls = entries.filter_map(|entry| match &entry.event {
            Event::SourceFailed { failed_source } => Some(failed_source.url.clone()),
            _ => None,
        });
        self.0.lock().extend(typed_urls.chain(failed_urls).map(|url| (url, UrlSource::Other)));
    }

    pub fn add_url(&self, url: Url, url_source: UrlSource) {
        self.0.lock().push((url, url_source));
    }

    /// Returns the URL to open for `model_url` if it came from the user, a search or one of `sources`. The result is the
    /// known spelling and not the model's, so that the difference between the two cannot be used to exfiltrate text.
    pub fn find_url(&self, model_url: &Url, sources: &SourceRegistry) -> Option<(Url, UrlSource)> {
        let source_urls = sources.list_urls().into_iter().map(|url| (url, UrlSource::Other));
        let mut urls = self.0.lock().clone().into_iter().chain(source_urls);
        urls.find(|(url, _)| url.scheme() != "file" && is_same_page(url, model_url))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::{MemorySink, build_page, create_agent, create_config, parse_test_url};

    #[test]
    fn returns_the_known_spelling_of_an_allowed_url() {
        let sink = MemorySink::with_question("Summarize https://a.test/page");
        let turn = create_agent(&sink, create_config(Vec::new())).turn;
        let find_url =
            |url| turn.allowed_urls.find_url(&parse_test_url(url), &turn.sources).map(|(url, _)| url.to_string());
        assert_eq!(find_url("https://a.test/page#secret").as_deref(), Some("https://a.test/page"));
        assert_eq!(find_url("https://a.test/page?secret=1"), None);

        turn.sources.add_source(&build_page("https://b.test/", "B."), &[]);
        assert_eq!(find_url("https://b.test/#secret").as_deref(), Some("https://b.test/"));
        turn.allowed_urls.add_url(parse_test_url("file:///notes.txt"), UrlSource::Other);
        assert_eq!(find_url("file:///notes.txt"), None);
    }
}
