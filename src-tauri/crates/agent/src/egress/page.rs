//! Page requests through the gate. They need no consent, because a model can only select a URL and never compose one.

use footnote_domain::{EgressDescription, PageError};
use url::Url;

use super::gate::{EgressGate, SharedSink, record_request};

/// Logs the requests of one page fetch: the first, each redirect, and those to the web archive.
pub struct PageRequestLog {
    sink: SharedSink,
    /// Without a fragment, which is never sent.
    page_url: Url,
}

impl PageRequestLog {
    /// Must be called before each request. Fails once the turn has ended, because the request could not be logged.
    pub fn record_request(&self, url: &Url) -> Result<(), PageError> {
        let sink = self.sink.lock();
        let sink = sink.as_deref().ok_or(PageError::Timeout)?;
        let description = if *url == self.page_url {
            EgressDescription::PageRequest { url: url.to_string() }
        } else {
            EgressDescription::FollowUpRequest { url: url.to_string(), page_url: self.page_url.to_string() }
        };
        record_request(sink, url, description, None);
        Ok(())
    }
}

impl EgressGate {
    pub fn open_page_log(&self, page_url: &Url) -> PageRequestLog {
        let mut page_url = page_url.clone();
        page_url.set_fragment(None);
        PageRequestLog { sink: self.page_sink.clone(), page_url }
    }
}
