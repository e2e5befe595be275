//! Renders the answer tree as Markdown. It builds a comrak syntax tree, so that comrak does the escaping.

use comrak::{
    Arena, Node, Options,
    nodes::{
        ListType, NodeCode, NodeCodeBlock, NodeHeading, NodeLink, NodeList, NodeMath, NodeTable, NodeTableRow,
        NodeValue, TableAlignment,
    },
};
use footnote_domain::{Align, Block, Inline, visit_inlines};

use crate::{
    escaping::{TextContext, TextSegment, split_text},
    formula::neutralize_markup,
};

/// Renders `blocks` with citations in the form `[1]`.
pub fn render_markdown(blocks: &[Block]) -> String {
    render_markdown_with(blocks, &|source_number| format!("[{source_number}]"))
}

/// Renders `blocks`. `format_citation` maps a source number to Markdown, which is inserted without escaping.
pub fn render_markdown_with(blocks: &[Block], format_citation: &dyn Fn(u32) -> String) -> String {
    let arena = Arena::new();
    let root = arena.alloc(NodeValue::Document.into());
    let mut has_formula = false;
    visit_inlines(blocks, &mut |inline| has_formula |= matches!(inline, Inline::Math { .. }));
    let has_bracketed_citations = format_citation(1) == "[1]";
    TreeBuilder { arena: &arena, format_citation, has_formula, has_bracketed_citations }.append_blocks(root, blocks);

    // Enabling an extension makes comrak escape text that a parser with that extension would interpret.
    let mut options = Options::default();
    options.extension.table = true;
    options.extension.autolink = true;
    options.extension.math_dollars = true;
    options.extension.ofm_comments = true;
    options.render.prefer_fenced = true;
    let mut markdown = String::new();
    comrak::format_commonmark(root, &options, &mut markdown).expect("writing to a String cannot fail");
    markdown.trim_end().to_owned()
}

struct TreeBuilder<'a, 'f> {
    arena: &'a Arena<'a>,
    format_citation: &'f dyn Fn(u32) -> String,
    has_formula: bool,
    has_bracketed_citations: bool,
}

impl<'a> TreeBuilder<'a, '_> {
    fn append_node(&self, parent: Node<'a>, value: NodeValue) -> Node<'a> {
        let node = self.arena.alloc(value.into());
        parent.append(node);
        node
    }

    fn append_blocks(&self, parent: Node<'a>, blocks: &[Block]) {
        for block in blocks {
            match block {
                Block::Paragraph { content } => self.append_container(parent, NodeValue::Paragraph, content),
                Block::Heading { level, content } => {
                    let heading = build_from_default(|heading: &mut NodeHeading| heading.level = *level);
                    self.append_container(parent, NodeValue::Heading(heading), content);
                }
                Block::List { start, items } => self.append_list(parent, *start, items),
                Block::Quote { blocks } => self.append_blocks(self.append_node(parent, NodeValue::BlockQuote), blocks),
                Block::Code { language, text } => {
                    let code_block = build_from_default(|code_block: &mut NodeCodeBlock| {
                        code_block.info = language.clone();
                        code_block.literal = format!("{text}\n");
                    });
                    self.append_node(parent, NodeValue::CodeBlock(code_block.into()));
                }
                Block::Table { align, rows } => self.append_table(parent, align, rows),
                Block::Rule => {
                    self.append_node(parent, NodeValue::ThematicBreak(Default::default()));
                }
            }
        }
    }

    fn append_list(&self, parent: Node<'a>, start: Option<u32>, items: &[Vec<Block>]) {
        let properties = build_from_default(|list: &mut NodeList| {
            list.list_type = if start.is_some() { ListType::Ordered } else { ListType::Bullet };
            list.start = start.unwrap_or(1) as usize;
            list.tight = items.iter().all(|item| {
                // Only a list that starts at 1 can follow a paragraph without a blank line.
                matches!(item[..], [] | [_] | [Block::Paragraph { .. }, Block::List { start: None | Some(1), .. }])
            });
        });
        let list = self.append_node(parent, NodeValue::List(properties.clone()));
        for item in items {
            self.append_blocks(self.append_node(list, NodeValue::Item(properties.clone())), item);
        }
    }

    fn append_table(&self, parent: Node<'a>, alignments: &[Align], rows: &[Vec<Vec<Inline>>]) {
        let properties = build_from_default(|table: &mut NodeTable| {
            table.alignments = alignments.iter().map(convert_alignment).collect();
            table.num_columns = alignments.len();
        });
        let table = self.append_node(parent, NodeValue::Table(properties.into()));
        for (row_index, cells) in rows.iter().enumerate() {
            let is_header = row_index == 0;
            let row = self.append_node(table, NodeValue::TableRow(NodeTableRow::new(is_header)));
            for cell in cells {
                self.append_container(row, NodeValue::TableCell, cell);
            }
        }
    }

    /// Appends a node with `value` to `parent`, with `content` as its children.
    fn append_container(&self, parent: Node<'a>, value: NodeValue, content: &[Inline]) {
        let container = self.append_node(parent, value);
        let inlines = flatten_claims(content);
        for (index, inline) in inlines.iter().enumerate() {
            let (value, children): (NodeValue, &[Inline]) = match inline {
                Inline::Text { text } | Inline::Mark { text } => {
                    self.append_text(container, text, index.checked_sub(1).map(|index| &inlines[index]));
                    continue;
                }
                Inline::Math { latex, is_display } => {
                    (NodeValue::Math(NodeMath::new(neutralize_markup(latex), *is_display)), &[])
                }
                Inline::Code { text } => {
                    let code = build_from_default(|code: &mut NodeCode| code.literal.clone_from(text));
                    (NodeValue::Code(code), &[])
                }
                Inline::Strong { content } => (NodeValue::Strong(Default::default()), content),
                Inline::Emphasis { content } => (NodeValue::Emph(Default::default()), content),
                Inline::Link { url, content } => {
                    let link = build_from_default(|link: &mut NodeLink| link.url.clone_from(url));
                    (NodeValue::Link(link.into()), content)
                }
                Inline::Claim { .. } => continue,
                // A newline would end the table row.
                Inline::Break if is_in_table_cell(container) => (NodeValue::Raw("<br>".into()), &[]),
                Inline::Break => (NodeValue::LineBreak, &[]),
                Inline::Citation { source_number } => {
                    let mut marker = (self.format_citation)(*source_number);
                    if should_escape_after_citation(&inlines, index) {
                        marker.push('\\');
                    }
                    // pandoc would show the adjacent footnote references 4 and 5 as "45".
                    if marker.starts_with("[^") && matches!(inlines.get(index + 1), Some(Inline::Citation { .. })) {
                        marker.push(' ');
                    }
                    (NodeValue::Raw(marker), &[])
                }
            };
            self.append_container(container, value, children);
        }
    }

    fn append_text(&self, container: Node<'a>, text: &str, previous_inline: Option<&Inline>) {
        let context = TextContext {
            has_bracketed_citations: self.has_bracketed_citations,
            has_formula: self.has_formula,
            is_link_label: container.ancestors().any(|node| matches!(node.data().value, NodeValue::Link(_))),
            follows_citation: matches!(previous_inline, Some(Inline::Citation { .. })),
        };
        for segment in split_text(text, context) {
            let value = match segment {
                TextSegment::Escapable(text) => NodeValue::Text(text.to_owned().into()),
                TextSegment::Verbatim(text) => NodeValue::Raw(text.into()),
            };
            self.append_node(container, value);
        }
    }
}

fn is_in_table_cell(node: Node) -> bool {
    node.ancestors().any(|ancestor| matches!(ancestor.data().value, NodeValue::TableCell))
}

/// Whether the text after the citation at `index` would turn it into a link, `[1](…)`, or a definition, `[1]: …`.
fn should_escape_after_citation(inlines: &[Inline], index: usize) -> bool {
    let Some(Inline::Text { text: next_text }) = inlines.get(index + 1) else { return false };
    let is_line_start = index == 0 || inlines[index - 1] == Inline::Break;
    next_text.starts_with('(') || (is_line_start && next_text.starts_with(':'))
}

/// Replaces each claim with its content, since Markdown has no syntax for claims, and merges adjacent texts.
fn flatten_claims(inlines: &[Inline]) -> Vec<Inline> {
    let mut flat_inlines = Vec::new();
    let children = inlines.iter().flat_map(|inline| match inline {
        Inline::Claim { content, .. } => content,
        _ => std::slice::from_ref(inline),
    });
    for inline in children {
        match (flat_inlines.last_mut(), inline) {
            (Some(Inline::Text { text: previous_text }), Inline::Text { text } | Inline::Mark { text }) => {
                previous_text.push_str(text)
            }
            (_, Inline::Mark { text }) => flat_inlines.push(Inline::from_text(text)),
            _ => flat_inlines.push(inline.clone()),
        }
    }
    flat_inlines
}

fn convert_alignment(alignment: &Align) -> TableAlignment {
    match alignment {
        Align::Start => TableAlignment::None,
        Align::Center => TableAlignment::Center,
        Align::End => TableAlignment::Right,
    }
}

/// Applies `set_fields` to a default value, because comrak's node types cannot be built with struct literals.
fn build_from_default<T: Default>(set_fields: impl FnOnce(&mut T)) -> T {
    let mut value = T::default();
    set_fields(&mut value);
    value
}
