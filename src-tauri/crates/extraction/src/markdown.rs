//! Converts Markdown to a document without markup. Traversal is iterative, because nesting depth is unbounded.

use std::sync::LazyLock;

use comrak::{
    Arena, Node, Options,
    arena_tree::NodeEdge,
    nodes::{ListType, NodeValue},
};
use footnote_domain::{Document, Metadata, PartKind, normalize_whitespace};
use regex::Regex;
use url::Url;

use crate::{html, links::PendingLinks, metadata::parse_date_prefix, parse_plain_text};

/// The syntax tree takes many times the memory of the text, so a larger file is parsed as plain text.
const MAX_MARKDOWN_BYTES: usize = 5_000_000;

static FRONT_MATTER_FIELD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?mR)^(title|author|date) *[:=] *["']?([^\s>|\[].*?)["']? *$"#).unwrap());

pub fn parse_markdown(text: &str, base_url: &Url) -> Document {
    if text.len() > MAX_MARKDOWN_BYTES {
        return parse_plain_text(text);
    }
    // The strikethrough and task list extensions stay disabled, because their markers carry meaning.
    let mut options = Options::default();
    options.extension.table = true;
    options.extension.footnotes = true;
    options.extension.autolink = true;
    options.extension.front_matter_delimiter = Some(if text.starts_with("+++") { "+++" } else { "---" }.into());
    let arena = Arena::new();
    let mut writer = DocumentWriter {
        base_url,
        document: Document::default(),
        links: PendingLinks::default(),
        pending_prefix: String::new(),
    };
    for node in comrak::parse_document(&arena, text, &options).descendants() {
        writer.write_block(node);
    }
    writer.document
}

struct DocumentWriter<'a> {
    base_url: &'a Url,
    document: Document,
    links: PendingLinks,
    /// The list item number or footnote label to prepend to the next paragraph.
    pending_prefix: String,
}

impl DocumentWriter<'_> {
    fn write_block(&mut self, node: Node) {
        let start = self.document.text.len();
        match &node.data().value {
            NodeValue::FrontMatter(front_matter) => self.write_front_matter(front_matter),
            NodeValue::Heading(heading) => {
                let text = self.render_inlines(node);
                if heading.level == 1 && self.document.metadata.title.is_none() && !text.is_empty() {
                    self.document.metadata.title = Some(text.clone());
                }
                self.document.push_part(PartKind::Heading, &text);
            }
            NodeValue::List(list) => {
                // Authors write "1." before every item and rely on the renderer to number them.
                for (number, child) in (list.start..).zip(node.children()) {
                    if let NodeValue::Item(item) = &mut child.data_mut().value {
                        item.start = number;
                    }
                }
            }
            NodeValue::Item(item) if item.list_type == ListType::Ordered => {
                self.pending_prefix = format!("{}. ", item.start);
            }
            NodeValue::FootnoteDefinition(footnote) => self.pending_prefix = format!("Note {}: ", footnote.name),
            NodeValue::Paragraph => {
                let is_item = node.parent().is_some_and(|parent| matches!(parent.data().value, NodeValue::Item(_)));
                let text = self.render_inlines(node);
                self.document.push_part(if is_item { PartKind::ListItem } else { PartKind::Paragraph }, &text);
            }
            NodeValue::TableRow(_) => {
                let kind = if node.previous_sibling().is_none() { PartKind::TableHeader } else { PartKind::TableRow };
                let cells: Vec<_> = node.children().map(|cell| self.render_inlines(cell)).collect();
                self.document.push_row(kind, &cells);
            }
            NodeValue::CodeBlock(code) => self.document.push_part(PartKind::Code, code.literal.trim_end()),
            NodeValue::HtmlBlock(block) => self.write_html_block(&block.literal),
            _ => {}
        }
        // The number of an item that is empty or starts with a code block must not prefix a later paragraph.
        if node.first_child().is_none() {
            self.pending_prefix.clear();
        }
        self.links.resolve_spans(&mut self.document, start);
    }

    fn render_inlines(&mut self, parent: Node) -> String {
        let mut text = std::mem::take(&mut self.pending_prefix);
        let mut link_start = 0;
        for edge in parent.traverse() {
            match edge {
                NodeEdge::Start(node) => match &node.data().value {
                    NodeValue::Text(literal) => text.push_str(literal),
                    NodeValue::Code(code) => text.push_str(&code.literal),
                    NodeValue::SoftBreak | NodeValue::LineBreak => text.push(' '),
                    NodeValue::HtmlInline(tag) => text.push_str(render_inline_tag(tag)),
                    NodeValue::FootnoteReference(footnote) => text.push_str(&format!(" [note {}]", footnote.name)),
                    NodeValue::Link(_) => link_start = text.len(),
                    _ => {}
                },
                NodeEdge::End(node) => {
                    if let NodeValue::Link(link) = &node.data().value {
                        self.links.add_link(&text[link_start..], self.base_url.join(&link.url).ok());
                    }
                }
            }
        }
        normalize_whitespace(&text)
    }

    fn write_html_block(&mut self, markup: &str) {
        // An empty line splits a table into several blocks, and the HTML parser ignores rows outside a table.
        let is_table_continuation =
            ["<tr", "<td", "<th", "<tbody"].iter().any(|tag| markup.trim_start().starts_with(tag));
        let markup = format!("{}{markup}", if is_table_continuation { "<table>" } else { "" });
        let Ok(fragment) = html::extract_fragment(&markup, self.base_url) else { return };
        for part in &fragment.parts {
            self.document.push_part(part.kind, &fragment.text[part.span.clone()]);
        }
        for link in fragment.links {
            self.links.add_link(&fragment.text[link.span], Some(link.url));
        }
    }

    fn write_front_matter(&mut self, front_matter: &str) {
        let find_field = |name| {
            let captures = FRONT_MATTER_FIELD.captures_iter(front_matter).find(|captures| &captures[1] == name)?;
            Some(normalize_whitespace(&captures[2]))
        };
        self.document.metadata = Metadata {
            title: find_field("title"),
            author: find_field("author"),
            published: find_field("date").as_deref().and_then(parse_date_prefix),
            ..Metadata::default()
        };
        // Front matter can also contain facts, such as a status or a price, so it is part of the text.
        self.document.push_part(PartKind::Code, front_matter.trim().trim_matches(['-', '+']).trim());
    }
}

/// The text that replaces an inline HTML tag. An unknown tag, such as the placeholder `<name>`, is kept verbatim.
fn render_inline_tag(tag: &str) -> &str {
    let name = tag.trim_start_matches(['<', '/']).split([' ', '/', '>', '\n']).next().unwrap_or_default();
    match name {
        "sup" if !tag.starts_with("</") => "^",
        "br" | "p" | "li" | "ul" | "ol" | "div" | "img" => " ",
        "a" | "b" | "i" | "u" | "em" | "strong" | "span" | "code" | "kbd" | "sub" | "sup" | "small" | "mark" => "",
        _ if tag.starts_with("<!--") => "",
        _ => tag,
    }
}
