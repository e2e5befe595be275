//! Parses model-written Markdown into the answer tree. Raw HTML other than `<br>` is kept as text, and an image
//! becomes its alt text.

use comrak::{
    Arena, Node, Options,
    nodes::{ListType, NodeValue, TableAlignment},
};
use footnote_domain::{Align, Block, Inline};
use url::Url;

use crate::{
    formula::{create_formula, format_as_text, is_math_node, parse_formula},
    markers::find_citation_markers,
    urls::find_urls,
};

/// Deeper nodes are flattened to their text, so that a recursive traversal of the tree cannot overflow the stack.
pub(crate) const MAX_DEPTH: usize = 12;
/// A link label without letters that is at most this long, such as "1" or "[12]", is only a citation marker.
const MAX_MARKER_LABEL_BYTES: usize = 5;

/// Validates the citations and links in model output against the sources of the conversation.
pub trait SourceResolver {
    fn is_source(&self, source_number: u32) -> bool;
    /// Returns the number of the source at `url`.
    fn find_source_by_url(&self, url: &Url) -> Option<u32>;
    /// If a page that was read links to `url`, returns the URL exactly as that page has it.
    fn find_linked_url(&self, url: &Url) -> Option<Url>;
}

pub fn parse_markdown(markdown: &str, resolver: &impl SourceResolver) -> Vec<Block> {
    let arena = Arena::new();
    let mut root = comrak::parse_document(&arena, markdown, &build_options(true));
    // comrak leaves the text between two prices unparsed if it takes it for a formula.
    let mut math_nodes = root.descendants().filter(|node| is_math_node(node)).peekable();
    if math_nodes.peek().is_some() && math_nodes.all(|node| parse_formula(node).is_none()) {
        root = comrak::parse_document(&arena, markdown, &build_options(false));
    }
    TreeConverter { resolver }.convert_blocks(root, 0)
}

fn build_options(is_math_enabled: bool) -> Options<'static> {
    let mut options = Options::default();
    // Strikethrough is disabled, because in answers a tilde usually means "approximately", as in "~5 km to ~8 km".
    options.extension.table = true;
    options.extension.cjk_friendly_emphasis = true;
    options.extension.math_dollars = is_math_enabled;
    options.extension.math_dollars_block = is_math_enabled;
    options.extension.math_latex = is_math_enabled;
    options.extension.math_latex_block = is_math_enabled;
    options
}

/// Whether the emphasis `node` comes from the operators of an expression such as `12*8*3` or `2**3 + 4**2`: each of its
/// delimiters is between two operands, which are not both letters.
fn is_arithmetic(node: Node) -> bool {
    let get_text = |sibling: Option<Node>| match &sibling?.data().value {
        NodeValue::Text(text) => Some(text.to_string()),
        _ => None,
    };
    let is_operator_between = |left: Option<char>, right: Option<char>| {
        left.zip(right).is_some_and(|(left, right)| {
            (left.is_ascii_alphanumeric() || ")%".contains(left))
                && (right.is_ascii_alphanumeric() || "($€£".contains(right))
                && !(left.is_ascii_alphabetic() && right.is_ascii_alphabetic())
        })
    };
    let content = extract_plain_text(node);
    let previous_char = get_text(node.previous_sibling()).and_then(|text| text.chars().next_back());
    let next_char = get_text(node.next_sibling()).and_then(|text| text.chars().next());
    is_operator_between(previous_char, content.chars().next())
        && is_operator_between(content.chars().next_back(), next_char)
}

fn is_line_break_tag(html: &str) -> bool {
    html.trim_end_matches(['>', '/', ' ']).eq_ignore_ascii_case("<br")
}

/// Converts comrak's syntax tree to the answer tree.
struct TreeConverter<'a, R> {
    resolver: &'a R,
}

impl<R: SourceResolver> TreeConverter<'_, R> {
    fn convert_blocks(&self, parent: Node, depth: usize) -> Vec<Block> {
        parent.children().map(|node| self.convert_block(node, depth + 1)).collect()
    }

    fn convert_block(&self, node: Node, depth: usize) -> Block {
        if depth > MAX_DEPTH {
            return Block::Paragraph { content: vec![Inline::from_text(extract_plain_text(node))] };
        }
        match &node.data().value {
            NodeValue::Heading(heading) => {
                Block::Heading { level: heading.level, content: self.convert_inlines(node, depth) }
            }
            NodeValue::List(list) => Block::List {
                start: (list.list_type == ListType::Ordered).then_some(list.start as u32),
                items: node.children().map(|item| self.convert_blocks(item, depth)).collect(),
            },
            NodeValue::BlockQuote => Block::Quote { blocks: self.convert_blocks(node, depth) },
            NodeValue::MathBlock(_) => {
                let mut content = Vec::new();
                self.append_math(&mut content, node);
                Block::Paragraph { content }
            }
            NodeValue::CodeBlock(code) if code.info == "math" && !code.literal.trim().is_empty() => {
                Block::Paragraph { content: vec![create_formula(&code.literal, true)] }
            }
            NodeValue::CodeBlock(code) => Block::Code {
                language: code.info.chars().take_while(char::is_ascii_alphanumeric).collect(),
                text: code.literal.trim_end().to_owned(),
            },
            NodeValue::Table(table) => Block::Table {
                align: table.alignments.iter().map(convert_alignment).collect(),
                rows: node.children().map(|row| self.convert_table_row(row, depth)).collect(),
            },
            NodeValue::ThematicBreak(_) => Block::Rule,
            NodeValue::HtmlBlock(html) => {
                let mut content = Vec::new();
                self.append_text(&mut content, &html.literal.trim().replace('\n', " "));
                Block::Paragraph { content }
            }
            _ => Block::Paragraph { content: self.convert_inlines(node, depth) },
        }
    }

    fn convert_table_row(&self, row: Node, depth: usize) -> Vec<Vec<Inline>> {
        row.children().map(|cell| self.convert_inlines(cell, depth)).collect()
    }

    fn convert_inlines(&self, parent: Node, depth: usize) -> Vec<Inline> {
        let mut inlines = Vec::new();
        for node in parent.children() {
            match &node.data().value {
                NodeValue::Text(text) => self.append_text(&mut inlines, text),
                NodeValue::Code(code) => inlines.push(Inline::Code { text: code.literal.clone() }),
                NodeValue::Math(_) => self.append_math(&mut inlines, node),
                // Models do not wrap lines, so a soft break is intentional, as in a postal address or a poem.
                NodeValue::SoftBreak | NodeValue::LineBreak => inlines.push(Inline::Break),
                NodeValue::HtmlInline(html) if is_line_break_tag(html) => inlines.push(Inline::Break),
                NodeValue::Emph(_) | NodeValue::Strong(_) if depth < MAX_DEPTH && is_arithmetic(node) => {
                    let operator = if matches!(node.data().value, NodeValue::Emph(_)) { "*" } else { "**" };
                    append_literal(&mut inlines, operator);
                    for inline in self.convert_inlines(node, depth + 1) {
                        match inline {
                            Inline::Text { text } => append_literal(&mut inlines, &text),
                            _ => inlines.push(inline),
                        }
                    }
                    append_literal(&mut inlines, operator);
                }
                NodeValue::HtmlInline(html) => append_literal(&mut inlines, &html.replace('\n', " ")),
                NodeValue::Emph(_) if depth < MAX_DEPTH => {
                    inlines.push(Inline::Emphasis { content: self.convert_inlines(node, depth + 1) });
                }
                NodeValue::Strong(_) if depth < MAX_DEPTH => {
                    inlines.push(Inline::Strong { content: self.convert_inlines(node, depth + 1) });
                }
                NodeValue::Link(link) => self.append_link(&mut inlines, &link.url, &extract_plain_text(node)),
                _ => append_literal(&mut inlines, &extract_plain_text(node)),
            }
        }
        inlines
    }

    fn append_math(&self, inlines: &mut Vec<Inline>, node: Node) {
        match parse_formula(node) {
            Some(formula) => inlines.push(formula),
            None => self.append_text(inlines, &format_as_text(node)),
        }
    }

    /// Appends `text`, converting its citation markers and bare URLs.
    fn append_text(&self, inlines: &mut Vec<Inline>, text: &str) {
        let mut offset = 0;
        for marker in find_citation_markers(text, |number| self.resolver.is_source(number)) {
            self.append_autolinked_text(inlines, &text[offset..marker.span.start]);
            for source_number in marker.source_numbers {
                append_citation(inlines, source_number);
            }
            offset = marker.span.end;
        }
        self.append_autolinked_text(inlines, &text[offset..]);
    }

    fn append_autolinked_text(&self, inlines: &mut Vec<Inline>, text: &str) {
        let mut offset = 0;
        for (span, _) in find_urls(text) {
            let url_text = &text[span.clone()];
            // Without a scheme, text such as "Booking.com" is usually a name.
            if url_text.contains("://") {
                append_literal(inlines, &text[offset..span.start]);
                self.append_link(inlines, url_text, url_text);
                offset = span.end;
            }
        }
        append_literal(inlines, &text[offset..]);
    }

    /// Appends a citation if `destination` is a source, a link if a page links to it, and plain text otherwise.
    fn append_link(&self, inlines: &mut Vec<Inline>, destination: &str, label: &str) {
        let url = Url::parse(destination).ok();
        if let Some(source_number) = url.as_ref().and_then(|url| self.resolver.find_source_by_url(url)) {
            if !is_marker_label(label) {
                append_literal(inlines, label);
            }
            append_citation(inlines, source_number);
        } else if let Some(url) = url.and_then(|url| self.resolver.find_linked_url(&url)) {
            inlines.push(Inline::Link { url: url.into(), content: vec![Inline::from_text(label)] });
        } else if label == destination || destination.is_empty() || destination.strip_prefix("mailto:") == Some(label) {
            append_literal(inlines, label);
        } else {
            append_literal(inlines, &format!("{label} ({destination})"));
        }
    }
}

/// Whether `label` only marks a citation, and is not part of the sentence.
fn is_marker_label(label: &str) -> bool {
    let is_numeric_marker = !label.contains(char::is_alphabetic) && label.len() <= MAX_MARKER_LABEL_BYTES;
    is_numeric_marker || label.eq_ignore_ascii_case("source")
}

/// Appends `text` unchanged, merging it into a preceding text node.
fn append_literal(inlines: &mut Vec<Inline>, text: &str) {
    match inlines.last_mut() {
        _ if text.is_empty() => {}
        Some(Inline::Text { text: previous_text }) => previous_text.push_str(text),
        _ => inlines.push(Inline::from_text(text)),
    }
}

/// Removes trailing whitespace, then appends a citation unless the same one is among the adjacent citations.
fn append_citation(inlines: &mut Vec<Inline>, source_number: u32) {
    if let Some(Inline::Text { text }) = inlines.last_mut() {
        text.truncate(text.trim_end().len());
        if text.is_empty() {
            inlines.pop();
        }
    }
    let citation = Inline::Citation { source_number };
    let mut adjacent_citations = inlines.iter().rev().take_while(|inline| matches!(inline, Inline::Citation { .. }));
    if !adjacent_citations.any(|inline| *inline == citation) {
        inlines.push(citation);
    }
}

fn extract_plain_text(node: Node) -> String {
    let mut plain_text = String::new();
    for descendant in node.descendants() {
        match &descendant.data().value {
            NodeValue::Text(text) => plain_text.push_str(text),
            NodeValue::Code(code) => plain_text.push_str(&code.literal),
            NodeValue::CodeBlock(code) => plain_text.push_str(&code.literal),
            NodeValue::Math(_) | NodeValue::MathBlock(_) => plain_text.push_str(&format_as_text(descendant)),
            NodeValue::HtmlInline(html) => plain_text.push_str(html),
            NodeValue::SoftBreak | NodeValue::LineBreak | NodeValue::Paragraph => plain_text.push(' '),
            _ => {}
        }
    }
    plain_text.trim().to_owned()
}

fn convert_alignment(alignment: &TableAlignment) -> Align {
    match alignment {
        TableAlignment::Center => Align::Center,
        TableAlignment::Right => Align::End,
        TableAlignment::Left | TableAlignment::None => Align::Start,
    }
}
