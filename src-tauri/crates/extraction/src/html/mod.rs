//! Extracts the main text and the metadata of an HTML page.
//!
//! The page is parsed into a [`FlatDom`]. Successive passes remove hidden text, boilerplate and noise from it, and the
//! remainder of the main content is written to a [`Document`].

mod boilerplate;
mod class_hints;
mod consent;
mod css;
mod embedded_data;
mod flat_dom;
mod head;
mod hidden;
mod icons;
mod interstitials;
mod line;
mod lists;
mod main_content;
mod math;
mod metadata;
mod noise;
mod numbers;
mod parse;
mod paywall;
mod streaming;
mod style;
mod style_sheet;
mod superscripts;
mod table;
mod tags;
mod writer;

use flat_dom::{FlatDom, ROOT};
use footnote_domain::{Document, OmissionKind};
use head::Head;
use url::Url;

use crate::ExtractError;

const FORUM_URL_SEGMENTS: [&str; 5] = ["forum", "forums", "viewtopic", "showthread", "discuss"];
/// These indicate a thread only if a number follows, because documentation also has pages named "thread" or "comments".
const THREAD_URL_SEGMENTS: [&str; 6] = ["thread", "threads", "discussion", "discussions", "questions", "comments"];

pub fn extract_page(markup: &str, url: &Url) -> Result<Document, ExtractError> {
    let mut html = parse::parse_html(markup)?;
    streaming::insert_streamed_segments(&mut html);
    let head = Head::from_html(&html);
    let mut dom = FlatDom::from_html(&html);
    hidden::remove_hidden_nodes(&mut dom, &head.style_sheet);
    icons::label_icons(&mut dom);
    superscripts::mark_styled_superscripts(&mut dom, &head.style_sheet);
    let metadata = metadata::extract_metadata(&head, &dom, url);
    let visible_nodes: Vec<usize> = dom.iter_subtree(ROOT).collect();

    let is_thread = is_discussion_thread(&head, &dom, url);
    boilerplate::remove_boilerplate(&mut dom, is_thread);
    let content = main_content::select_main_content(&mut dom, metadata.title.as_deref(), is_thread);
    noise::remove_noise(&mut dom, &content, is_thread);

    let base_url = head.base_href.and_then(|href| url.join(href).ok());
    let base_url = base_url.as_ref().unwrap_or(url);
    let mut document = writer::write_document(&dom, &head.style_sheet, content.root, base_url)?;
    match interstitials::detect_interstitial(&document, &head, &dom, &visible_nodes) {
        Some(error @ (ExtractError::NeedsJavaScript | ExtractError::Empty)) => {
            let fragment = embedded_data::build_fragment(markup).ok_or(error)?;
            document = extract_fragment(&fragment, base_url)?;
        }
        Some(error) => return Err(error),
        None => {}
    }
    if paywall::is_teaser(&document.text, &head, &dom, &visible_nodes) {
        document.add_omission(OmissionKind::PaywalledText, None);
    }
    Ok(Document { metadata, ..document })
}

/// Extracts HTML that is embedded in another format. A fragment has no boilerplate, so only hidden text is removed.
pub fn extract_fragment(markup: &str, base_url: &Url) -> Result<Document, ExtractError> {
    let html = parse::parse_html(markup)?;
    let mut dom = FlatDom::from_html(&html);
    let style_sheet = Head::from_html(&html).style_sheet;
    hidden::remove_hidden_nodes(&mut dom, &style_sheet);
    icons::label_icons(&mut dom);
    superscripts::mark_styled_superscripts(&mut dom, &style_sheet);
    writer::write_document(&dom, &style_sheet, ROOT, base_url)
}

/// Whether the page is a forum or Q&A thread, in which the replies are part of the main content.
fn is_discussion_thread(head: &Head, dom: &FlatDom, url: &Url) -> bool {
    const THREAD_TYPES: &[&str] = &["DiscussionForumPosting", "QAPage"];
    let is_thread_type = |item_type: &str| THREAD_TYPES.iter().any(|suffix| item_type.ends_with(suffix));
    head.find_entities(THREAD_TYPES).next().is_some()
        || dom.nodes.iter().any(|node| node.get_attribute("itemtype").is_some_and(is_thread_type))
        || (url.scheme() != "file" && is_thread_url(url))
}

fn is_thread_url(url: &Url) -> bool {
    let segments = url.as_str().split(['/', '.', '?']);
    segments.clone().any(|segment| FORUM_URL_SEGMENTS.contains(&segment))
        || segments
            .skip_while(|segment| !THREAD_URL_SEGMENTS.contains(segment))
            .any(|segment| segment.contains(|c: char| c.is_ascii_digit()))
}
