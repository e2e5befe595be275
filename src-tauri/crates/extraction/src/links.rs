//! Buffers links until their anchor text is in the document. Table layout and whitespace normalization shift the
//! text, so its offsets are not known earlier.

use footnote_domain::{Document, Link, PartKind, normalize_whitespace};
use url::Url;

/// The anchor text and URL of each link whose span is not yet known.
#[derive(Default)]
pub struct PendingLinks(Vec<(String, Url)>);

impl PendingLinks {
    /// Ignores the link unless it has anchor text and an HTTP or HTTPS `url`.
    pub fn add_link(&mut self, anchor_text: &str, url: Option<Url>) {
        let anchor_text = normalize_whitespace(anchor_text.split('|').next().unwrap_or_default());
        if let Some(url) = url
            && matches!(url.scheme(), "http" | "https")
            && !anchor_text.is_empty()
        {
            self.0.push((anchor_text, url));
        }
    }

    /// Appends a footnote to `document` as a paragraph, and resolves the pending links within it.
    pub fn write_footnote(&mut self, document: &mut Document, label: &str, text: &str) {
        let start = document.text.len();
        document.push_part(PartKind::Paragraph, &format!("Note {label}: {text}"));
        self.resolve_spans(document, start);
    }

    /// Moves the pending links to `document`, searching its text for each anchor text in order from `search_offset`.
    pub fn resolve_spans(&mut self, document: &mut Document, mut search_offset: usize) {
        for (anchor_text, url) in self.0.drain(..) {
            if let Some(relative_offset) = document.text[search_offset..].find(&anchor_text) {
                let start = search_offset + relative_offset;
                search_offset = start + anchor_text.len();
                document.links.push(Link { span: start..search_offset, url });
            }
        }
    }
}

/// Returns the URL in a Word field instruction of the form `HYPERLINK "url"`.
pub fn parse_hyperlink_field(instruction: &str) -> Option<Url> {
    let arguments = instruction.trim().strip_prefix("HYPERLINK")?;
    arguments.split_whitespace().next()?.trim_matches('"').parse().ok()
}
