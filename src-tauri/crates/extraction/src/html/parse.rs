//! Parses HTML with limits on depth, size and work. The standard algorithm is quadratic in the nesting depth and in
//! the number of attributes of a tag.

use std::{cell::Cell, sync::LazyLock};

use ego_tree::NodeId;
use html5ever::{ParseOpts, ns, tendril::TendrilSink, tree_builder::Tracer};
use regex::Regex;
use scraper::{Html, HtmlTreeSink, Node};

use super::tags::get_attribute;
use crate::{ExtractError, ExtractLimit};

/// The limits are checked after each chunk of this size.
const CHUNK_BYTES: usize = 1024;
const MAX_DEPTH: usize = 4_000;
const MAX_NODES: usize = 2_000_000;
/// How far the total size of the attributes in the tree may exceed the size of the markup.
const MAX_COPIED_ATTRIBUTE_BYTES: usize = 8_000_000;
/// The limit on the estimated number of comparisons that the parser makes. This many take about one second.
const MAX_COMPARISONS: usize = 200_000_000;

/// A browser does not parse the content of `<noscript>`. Here the `<iframe>` would contain the remainder of the page.
static UNCLOSED_IFRAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<iframe\s[^<>]*>\s*</noscript>").expect("UNCLOSED_IFRAME is a valid regex"));

/// Counts the handles that the tree builder holds, which approximates the depth of its stack of open elements.
#[derive(Default)]
struct HandleCounter(Cell<usize>);

impl Tracer for HandleCounter {
    type Handle = NodeId;

    fn trace_handle(&self, _: &NodeId) {
        self.0.update(|count| count + 1);
    }
}

/// Compared before and after a chunk, to find out what the chunk added.
#[derive(Clone, Copy, Default, PartialEq)]
struct TreeSize {
    node_count: usize,
    /// The length of the last node if it is a text node, and 0 otherwise.
    trailing_text_bytes: usize,
}

impl TreeSize {
    fn from_html(html: &Html) -> Self {
        let mut nodes = html.tree.values();
        Self {
            node_count: nodes.len(),
            trailing_text_bytes: nodes.next_back().and_then(Node::as_text).map_or(0, |text| text.len()),
        }
    }
}

struct TagSize {
    bytes: usize,
    /// An estimate.
    attribute_count: usize,
}

pub fn parse_html(markup: &str) -> Result<Html, ExtractError> {
    let markup = &*UNCLOSED_IFRAME.replace_all(markup, "</noscript>");
    let mut options = ParseOpts::default();
    // Some sites put all of their text in <noscript>.
    options.tree_builder.scripting_enabled = false;
    let mut parser = html5ever::parse_document(HtmlTreeSink::new(Html::new_document()), options);

    let mut chunk_start = 0;
    let mut previous_size = TreeSize::default();
    let mut measured_tag_end = 0;
    let mut comparison_count = 0usize;
    let mut attribute_bytes = 0;
    while chunk_start < markup.len() {
        let chunk_end = markup.ceil_char_boundary(chunk_start + CHUNK_BYTES);
        let chunk = &markup[chunk_start..chunk_end];
        parser.process(chunk.into());

        let tree_builder = &parser.tokenizer.sink;
        let handle_counter = HandleCounter::default();
        tree_builder.trace_handles(&handle_counter);
        let depth = handle_counter.0.get();
        let tag_count = chunk.bytes().filter(|byte| *byte == b'<').count();
        comparison_count = comparison_count.saturating_add(depth * tag_count);

        let html = tree_builder.sink.0.borrow();
        let size = TreeSize::from_html(&html);
        // The parser copies an unclosed <b>, with all of its attributes, into each following paragraph.
        attribute_bytes += count_new_attribute_bytes(&html, size.node_count - previous_size.node_count);
        // A chunk that added nothing is probably inside one long tag.
        if size == previous_size && chunk_start >= measured_tag_end {
            let unmeasured_markup = &markup[measured_tag_end..chunk_start];
            let tag_start = unmeasured_markup.rfind('<').map_or(chunk_start, |offset| measured_tag_end + offset);
            let TagSize { bytes, attribute_count } = measure_tag(&markup[tag_start..]);
            measured_tag_end = tag_start + bytes;
            comparison_count = comparison_count.saturating_add(attribute_count.saturating_mul(attribute_count) / 2);
        }

        if depth > MAX_DEPTH {
            return Err(ExtractLimit::NestingDepth { max_depth: MAX_DEPTH }.into());
        }
        if size.node_count > MAX_NODES
            || comparison_count > MAX_COMPARISONS
            || attribute_bytes > markup.len() + MAX_COPIED_ATTRIBUTE_BYTES
        {
            return Err(ExtractLimit::Nodes { max_nodes: MAX_NODES }.into());
        }

        let is_in_script = size.node_count == previous_size.node_count
            && size.trailing_text_bytes > previous_size.trailing_text_bytes
            && is_last_node_in_script(&html);
        chunk_start = if is_in_script { skip_script_text(markup, chunk_start, chunk_end) } else { chunk_end };
        previous_size = size;
    }
    Ok(parser.finish())
}

/// The total size of the attributes of the last `new_node_count` nodes.
fn count_new_attribute_bytes(html: &Html, new_node_count: usize) -> usize {
    let new_elements = html.tree.values().rev().take(new_node_count).filter_map(Node::as_element);
    new_elements.flat_map(|element| element.attrs()).map(|(_, value)| value.len() + 1).sum()
}

/// JSON-LD does not count as a script, because metadata is extracted from it.
fn is_last_node_in_script(html: &Html) -> bool {
    let parent = html.tree.nodes().next_back().and_then(|node| node.parent()?.value().as_element());
    parent.is_some_and(|parent| {
        parent.name() == "script"
            && parent.name.ns == ns!(html)
            && get_attribute(parent, "type") != Some("application/ld+json")
    })
}

/// Returns the offset at which parsing resumes: the next token that can change the tokenizer's state in a script.
/// Scripts make up much of a page and their text is never used.
fn skip_script_text(markup: &str, chunk_start: usize, chunk_end: usize) -> usize {
    static SCRIPT_BOUNDARY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("(?i-u)</?script|<!--|-->").expect("SCRIPT_BOUNDARY is a valid regex"));
    // The token may have started in the previous chunk.
    let search_start = markup.floor_char_boundary(chunk_start.saturating_sub("</script".len()));
    SCRIPT_BOUNDARY.find_at(markup, search_start).map_or(markup.len(), |token| token.start().max(chunk_end))
}

/// Measures the tag at the start of `markup`.
fn measure_tag(markup: &str) -> TagSize {
    let is_comment = markup.starts_with("<!");
    let mut open_quote = None;
    let mut attribute_count = 0;
    let mut previous_byte = b'<';
    for (offset, byte) in markup.bytes().enumerate() {
        match byte {
            _ if open_quote == Some(byte) => {
                open_quote = None;
                attribute_count += 1;
            }
            _ if open_quote.is_some() => {}
            b'>' => return TagSize { bytes: offset, attribute_count },
            _ if is_comment => {}
            b'"' | b'\'' if previous_byte == b'=' => open_quote = Some(byte),
            _ if (byte.is_ascii_whitespace() || byte == b'/') && !previous_byte.is_ascii_whitespace() => {
                attribute_count += 1;
            }
            _ => {}
        }
        previous_byte = byte;
    }
    TagSize { bytes: markup.len(), attribute_count }
}
