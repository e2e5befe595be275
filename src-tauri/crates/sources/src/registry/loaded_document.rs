//! A parsed document together with where and when it was obtained.

use std::sync::Arc;

use footnote_domain::{Document, Origin, format_short_name};
use jiff::Timestamp;
use url::Url;

use crate::library::Original;

#[derive(Debug, Clone)]
pub struct LoadedDocument {
    /// The final URL after redirects.
    pub url: Url,
    /// The host, or the name of a file. The site name in a page's metadata is not used, because any page can claim to
    /// be Reuters.
    pub site: String,
    pub origin: Origin,
    pub document: Arc<Document>,
    pub fetched_at: Timestamp,
    /// `None` until the document is saved as a snapshot of the conversation.
    pub snapshot_id: Option<u32>,
    /// Saved with the snapshot, so that its pages can be rendered.
    pub original: Option<Original>,
}

impl LoadedDocument {
    pub fn new(url: Url, origin: Origin, document: Document) -> Self {
        let site = match url.host_str() {
            Some(host) => host.trim_start_matches("www.").into(),
            None => format_short_name(&url),
        };
        Self {
            url,
            site,
            origin,
            document: Arc::new(document),
            fetched_at: Timestamp::now(),
            snapshot_id: None,
            original: None,
        }
    }
}
