//! The answer tree, which the window and every export render.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Block {
    Paragraph {
        content: Vec<Inline>,
    },
    Heading {
        level: u8,
        content: Vec<Inline>,
    },
    /// `start` is the first number of an ordered list, and `None` for a bullet list.
    List {
        start: Option<u32>,
        items: Vec<Vec<Block>>,
    },
    Quote {
        blocks: Vec<Block>,
    },
    Code {
        language: String,
        text: String,
    },
    /// `rows[0]` is the header row.
    Table {
        align: Vec<Align>,
        rows: Vec<Vec<Vec<Inline>>>,
    },
    Rule,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Inline {
    Text {
        text: String,
    },
    Code {
        text: String,
    },
    /// A formula. `latex` has no delimiters. A display formula is normally alone in its paragraph.
    Math {
        latex: String,
        is_display: bool,
    },
    Strong {
        content: Vec<Inline>,
    },
    Emphasis {
        content: Vec<Inline>,
    },
    /// Highlighted words of a quote that match the question. Exports render them as plain text.
    Mark {
        text: String,
    },
    /// `url` is always a link found in a fetched page, never a URL composed by the model.
    Link {
        url: String,
        content: Vec<Inline>,
    },
    /// `source_number` always refers to an existing source.
    Citation {
        #[serde(rename = "n")]
        source_number: u32,
    },
    /// The text of the turn's claim at `index`. A claim in a table can have a node in several cells of its row, and
    /// `shows_warning` is set on only one of those nodes.
    Claim {
        index: u32,
        #[serde(rename = "bears_mark")]
        shows_warning: bool,
        content: Vec<Inline>,
    },
    Break,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Align {
    Start,
    Center,
    End,
}

impl Inline {
    pub fn from_text(text: impl Into<String>) -> Self {
        Self::Text { text: text.into() }
    }
}

/// Calls `visitor` on each of `inlines` and its descendants, in pre-order.
fn visit_nested_inlines<'a>(inlines: &'a [Inline], visitor: &mut impl FnMut(&'a Inline)) {
    for inline in inlines {
        visitor(inline);
        match inline {
            Inline::Strong { content }
            | Inline::Emphasis { content }
            | Inline::Link { content, .. }
            | Inline::Claim { content, .. } => visit_nested_inlines(content, visitor),
            Inline::Text { .. }
            | Inline::Code { .. }
            | Inline::Math { .. }
            | Inline::Mark { .. }
            | Inline::Citation { .. }
            | Inline::Break => {}
        }
    }
}

/// Calls `visitor` on every inline of `blocks`, in document order.
pub fn visit_inlines<'a>(blocks: &'a [Block], visitor: &mut impl FnMut(&'a Inline)) {
    for block in blocks {
        match block {
            Block::Paragraph { content } | Block::Heading { content, .. } => visit_nested_inlines(content, visitor),
            Block::List { items, .. } => items.iter().for_each(|item| visit_inlines(item, visitor)),
            Block::Quote { blocks } => visit_inlines(blocks, visitor),
            Block::Table { rows, .. } => rows.iter().flatten().for_each(|cell| visit_nested_inlines(cell, visitor)),
            Block::Code { .. } | Block::Rule => {}
        }
    }
}

/// The text of `inlines`, without formatting or citations.
pub fn to_plain_text(inlines: &[Inline]) -> String {
    let mut plain_text = String::new();
    visit_nested_inlines(inlines, &mut |inline| match inline {
        Inline::Text { text } | Inline::Code { text } | Inline::Mark { text } => plain_text += text,
        Inline::Math { latex, .. } => plain_text += latex,
        Inline::Break => plain_text.push('\n'),
        _ => {}
    });
    plain_text
}

/// The distinct source numbers that `blocks` cite, in order of first use.
pub fn collect_citations(blocks: &[Block]) -> Vec<u32> {
    let mut source_numbers = Vec::new();
    visit_inlines(blocks, &mut |inline| add_citation(inline, &mut source_numbers));
    source_numbers
}

/// The distinct source numbers that `inlines` cite, in order of first use.
pub fn collect_inline_citations(inlines: &[Inline]) -> Vec<u32> {
    let mut source_numbers = Vec::new();
    visit_nested_inlines(inlines, &mut |inline| add_citation(inline, &mut source_numbers));
    source_numbers
}

fn add_citation(inline: &Inline, source_numbers: &mut Vec<u32>) {
    if let Inline::Citation { source_number } = inline
        && !source_numbers.contains(source_number)
    {
        source_numbers.push(*source_number);
    }
}
