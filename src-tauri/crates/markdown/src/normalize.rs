//! Gives an answer tree from the editor the invariants of a parsed one, on which the check and the exports rely.

use footnote_domain::{Align, Block, Inline};

use crate::{formula::create_formula, parse::MAX_DEPTH};

const MAX_HEADING_LEVEL: u8 = 6;

/// Replaces each `Inline::Claim` of `blocks` with its content.
pub fn remove_claims(blocks: Vec<Block>) -> Vec<Block> {
    normalize_answer(blocks, &|_| true)
}

/// Removes claims, empty nodes and whitespace that Markdown cannot express, makes tables rectangular, and flattens what
/// is nested too deeply. A link that fails `is_known_url` becomes text. Citations keep their number and order.
pub fn normalize_answer(blocks: Vec<Block>, is_known_url: &dyn Fn(&str) -> bool) -> Vec<Block> {
    Normalizer { is_known_url }.normalize_blocks(blocks, 1)
}

struct Normalizer<'a> {
    is_known_url: &'a dyn Fn(&str) -> bool,
}

impl Normalizer<'_> {
    fn normalize_blocks(&self, blocks: Vec<Block>, depth: usize) -> Vec<Block> {
        let mut output = Vec::new();
        for block in blocks {
            match block {
                Block::List { items, .. } if depth >= MAX_DEPTH => {
                    output.extend(self.normalize_blocks(items.concat(), depth));
                }
                Block::Quote { blocks } if depth >= MAX_DEPTH => output.extend(self.normalize_blocks(blocks, depth)),
                block => output.extend(self.normalize_block(block, depth)),
            }
        }
        output
    }

    /// Returns `None` for an empty block.
    fn normalize_block(&self, block: Block, depth: usize) -> Option<Block> {
        Some(match block {
            Block::Paragraph { content } => Block::Paragraph { content: discard_empty(self.normalize_line(content))? },
            Block::Heading { level, content } => Block::Heading {
                level: level.clamp(1, MAX_HEADING_LEVEL),
                content: discard_empty(self.normalize_line(content))?,
            },
            Block::List { start, items } => {
                let items = items.into_iter().filter_map(|item| discard_empty(self.normalize_blocks(item, depth + 1)));
                Block::List { start, items: discard_empty(items.collect())? }
            }
            Block::Quote { blocks } => {
                Block::Quote { blocks: discard_empty(self.normalize_blocks(blocks, depth + 1))? }
            }
            Block::Code { text, .. } if text.trim().is_empty() => return None,
            Block::Code { language, text } => Block::Code {
                language: language.chars().take_while(char::is_ascii_alphanumeric).collect(),
                text: text.trim_end().into(),
            },
            Block::Table { mut align, rows } => {
                let column_count = rows.iter().map(Vec::len).max().filter(|count| *count > 0)?;
                align.resize(column_count, Align::Start);
                let rows = rows.into_iter().map(|mut row| {
                    row.resize(column_count, Vec::new());
                    row.into_iter().map(|cell| self.normalize_line(cell)).collect()
                });
                Block::Table { align, rows: rows.collect() }
            }
            Block::Rule => Block::Rule,
        })
    }

    /// Normalizes the content of a paragraph, a heading or a cell.
    fn normalize_line(&self, content: Vec<Inline>) -> Vec<Inline> {
        let mut output = Vec::new();
        self.append_inlines(&mut output, content, 1);
        split_leading_whitespace(&mut output);
        split_trailing_whitespace(&mut output);
        output
    }

    fn append_inlines(&self, output: &mut Vec<Inline>, content: Vec<Inline>, depth: usize) {
        for inline in content {
            match inline {
                Inline::Claim { content, .. } => self.append_inlines(output, content, depth),
                Inline::Strong { content } | Inline::Emphasis { content } | Inline::Link { content, .. }
                    if depth > MAX_DEPTH =>
                {
                    self.append_inlines(output, content, depth);
                }
                Inline::Strong { content } => {
                    self.append_formatted(output, content, depth, |content| Inline::Strong { content });
                }
                Inline::Emphasis { content } => {
                    self.append_formatted(output, content, depth, |content| Inline::Emphasis { content });
                }
                Inline::Link { url, content } if (self.is_known_url)(&url) => {
                    self.append_formatted(output, content, depth, |content| Inline::Link { url, content });
                }
                Inline::Link { url, content } => {
                    self.append_inlines(output, content, depth);
                    append_inline(output, Inline::from_text(format!(" ({url})")));
                }
                Inline::Citation { .. } => {
                    if let Some(Inline::Text { text }) = output.last_mut() {
                        text.truncate(text.trim_end().len());
                    }
                    output.pop_if(|last| is_empty_text(last));
                    output.push(inline);
                }
                Inline::Text { text } => append_inline(output, Inline::from_text(text.replace(['\r', '\n'], " "))),
                Inline::Math { latex, is_display } => {
                    // An unpaired backslash at the end would escape the closing dollar sign.
                    let latex = latex.trim();
                    let backslash_count = latex.len() - latex.trim_end_matches('\\').len();
                    let latex = latex[..latex.len() - backslash_count % 2].trim_end();
                    output.extend((!latex.is_empty()).then(|| create_formula(latex, is_display)));
                }
                inline => append_inline(output, inline),
            }
        }
    }

    /// Markdown cannot open or close emphasis next to whitespace, so whitespace at either end is moved out of the node.
    fn append_formatted(
        &self,
        output: &mut Vec<Inline>,
        content: Vec<Inline>,
        depth: usize,
        wrap_content: impl FnOnce(Vec<Inline>) -> Inline,
    ) {
        let mut children = Vec::new();
        self.append_inlines(&mut children, content, depth + 1);
        let leading_whitespace = split_leading_whitespace(&mut children);
        let trailing_whitespace = split_trailing_whitespace(&mut children);
        let node = discard_empty(children).map(wrap_content);
        for inline in leading_whitespace.into_iter().chain(node).chain(trailing_whitespace) {
            append_inline(output, inline);
        }
    }
}

fn discard_empty<T>(items: Vec<T>) -> Option<Vec<T>> {
    (!items.is_empty()).then_some(items)
}

fn is_empty_text(inline: &Inline) -> bool {
    matches!(inline, Inline::Text { text } | Inline::Code { text } | Inline::Mark { text } if text.is_empty())
}

fn is_whitespace(inline: &Inline) -> bool {
    match inline {
        Inline::Text { text } => text.trim().is_empty(),
        inline => *inline == Inline::Break,
    }
}

/// Merges adjacent text nodes.
fn append_inline(output: &mut Vec<Inline>, inline: Inline) {
    match (output.last_mut(), inline) {
        (_, inline) if is_empty_text(&inline) => {}
        (Some(Inline::Text { text: previous_text }), Inline::Text { text }) => previous_text.push_str(&text),
        (_, inline) => output.push(inline),
    }
}

/// Removes and returns the spaces and line breaks at the start of `content`.
fn split_leading_whitespace(content: &mut Vec<Inline>) -> Vec<Inline> {
    let node_count = content.iter().take_while(|inline| is_whitespace(inline)).count();
    let mut whitespace: Vec<Inline> = content.drain(..node_count).collect();
    if let Some(Inline::Text { text }) = content.first_mut() {
        let length = text.len() - text.trim_start().len();
        whitespace.push(Inline::Text { text: text.drain(..length).collect() });
    }
    whitespace
}

/// Removes and returns the spaces and line breaks at the end of `content`.
fn split_trailing_whitespace(content: &mut Vec<Inline>) -> Vec<Inline> {
    let node_count = content.iter().rev().take_while(|inline| is_whitespace(inline)).count();
    let mut whitespace = content.split_off(content.len() - node_count);
    if let Some(Inline::Text { text }) = content.last_mut() {
        whitespace.insert(0, Inline::from_text(text.split_off(text.trim_end().len())));
    }
    whitespace
}

#[cfg(test)]
mod tests {
    use footnote_domain::visit_inlines;

    use super::*;
    use crate::render_markdown;

    fn build_paragraph(content: Vec<Inline>) -> Block {
        Block::Paragraph { content }
    }

    fn generate_inlines(rng: &mut fastrand::Rng, depth: usize) -> Vec<Inline> {
        let generate_inline = |rng: &mut fastrand::Rng| match rng.u8(..if depth < 4 { 9 } else { 5 }) {
            0 => Inline::Break,
            1 => Inline::Citation { source_number: rng.u32(1..4) },
            2..=4 => Inline::from_text(rng.choice(["", " ", "a", " b ", "c\n", "é "]).unwrap()),
            5 => Inline::Strong { content: generate_inlines(rng, depth + 1) },
            6 => Inline::Emphasis { content: generate_inlines(rng, depth + 1) },
            7 => Inline::Link { url: "https://a.example/".into(), content: generate_inlines(rng, depth + 1) },
            _ => Inline::Claim { index: 0, shows_warning: true, content: generate_inlines(rng, depth + 1) },
        };
        (0..rng.usize(..5)).map(|_| generate_inline(rng)).collect()
    }

    /// The non-whitespace characters and the citation numbers of `blocks`, in order.
    fn collect_tokens(blocks: &[Block]) -> String {
        let mut tokens = String::new();
        visit_inlines(blocks, &mut |inline| match inline {
            Inline::Text { text } => tokens.extend(text.split_whitespace()),
            Inline::Citation { source_number } => tokens += &source_number.to_string(),
            _ => {}
        });
        tokens
    }

    #[test]
    fn keeps_all_text_and_citations_and_is_idempotent() {
        let mut rng = fastrand::Rng::with_seed(17);
        for _ in 0..2000 {
            let blocks = vec![build_paragraph(generate_inlines(&mut rng, 0))];
            let normalized_blocks = remove_claims(blocks.clone());
            assert_eq!(collect_tokens(&normalized_blocks), collect_tokens(&blocks));
            assert_eq!(remove_claims(normalized_blocks.clone()), normalized_blocks, "{blocks:?}");
        }
    }

    #[test]
    fn moves_whitespace_out_of_emphasis_and_writes_an_unknown_link_as_text() {
        let content = vec![
            Inline::Strong { content: vec![Inline::from_text(" Bold ")] },
            Inline::Link { url: "notes:1".into(), content: vec![Inline::from_text("link")] },
        ];
        let blocks = normalize_answer(vec![build_paragraph(Vec::new()), build_paragraph(content)], &|_| false);
        assert_eq!(render_markdown(&blocks), "**Bold** link (notes:1)");
    }

    #[test]
    fn pads_table_rows_and_flattens_deep_nesting() {
        let cell = vec![Inline::from_text("a")];
        let table =
            Block::Table { align: Vec::new(), rows: vec![vec![cell.clone()], vec![cell.clone(), cell.clone()]] };
        assert_eq!(render_markdown(&remove_claims(vec![table])).matches('|').count(), 9);

        let quote = (0..30).fold(build_paragraph(cell), |block, _| Block::Quote { blocks: vec![block] });
        assert_eq!(render_markdown(&remove_claims(vec![quote])), "> ".repeat(MAX_DEPTH - 1) + "a");
    }
}
