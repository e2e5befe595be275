//! Traversals of the answer tree that the builders and writers of reports share.

use footnote_domain::{Block, Inline};

/// Where a list of inlines is in the tree.
#[derive(Clone, Copy)]
pub enum Container<'a> {
    Text,
    BlockQuote,
    Cell { row: &'a [Vec<Inline>] },
}

/// Copies `blocks`, with the content of each paragraph, heading and table cell replaced by `convert_content`.
pub fn map_containers(
    blocks: &[Block],
    convert_content: &mut dyn FnMut(&[Inline], Container) -> Vec<Inline>,
) -> Vec<Block> {
    let convert_block = |block: &Block| match block {
        Block::Paragraph { content } => Block::Paragraph { content: convert_content(content, Container::Text) },
        Block::Heading { level, content } => {
            Block::Heading { level: *level, content: convert_content(content, Container::Text) }
        }
        Block::List { start, items } => Block::List {
            start: *start,
            items: items.iter().map(|item| map_containers(item, convert_content)).collect(),
        },
        Block::Quote { blocks } => {
            let mut convert_quoted_content = |content: &[Inline], container: Container| match container {
                Container::Text => convert_content(content, Container::BlockQuote),
                _ => convert_content(content, container),
            };
            Block::Quote { blocks: map_containers(blocks, &mut convert_quoted_content) }
        }
        Block::Table { align, rows } => {
            let convert_row = |row: &Vec<Vec<Inline>>| {
                row.iter().map(|cell| convert_content(cell, Container::Cell { row })).collect()
            };
            Block::Table { align: align.clone(), rows: rows.iter().map(convert_row).collect() }
        }
        Block::Code { .. } | Block::Rule => block.clone(),
    };
    blocks.iter().map(convert_block).collect()
}

/// Shifts the levels of the headings among `blocks`, so that the highest is 2, below the title or the question.
pub fn normalize_heading_levels(blocks: &mut [Block]) {
    const MAX_LEVEL: u8 = 6;
    let Some(top_level) = blocks.iter().filter_map(get_heading_level).min() else { return };
    for block in blocks {
        if let Block::Heading { level, .. } = block {
            *level = (*level - top_level).saturating_add(2).min(MAX_LEVEL);
        }
    }
}

pub fn get_heading_level(block: &Block) -> Option<u8> {
    if let Block::Heading { level, .. } = block { Some(*level) } else { None }
}

pub fn is_citation(inline: &Inline) -> bool {
    matches!(inline, Inline::Citation { .. })
}

/// Splits `inlines` into runs of adjacent citations and single other inlines.
pub fn group_citations(inlines: &[Inline]) -> impl Iterator<Item = &[Inline]> {
    inlines.chunk_by(|left, right| is_citation(left) && is_citation(right))
}

pub fn list_citation_numbers(inlines: &[Inline]) -> impl Iterator<Item = u32> {
    inlines.iter().filter_map(|inline| match inline {
        Inline::Citation { source_number } => Some(*source_number),
        _ => None,
    })
}

/// Removes and returns the whitespace or line break at the end of `inlines`.
pub fn take_trailing_whitespace(inlines: &mut Vec<Inline>) -> Option<Inline> {
    let whitespace = match inlines.last_mut()? {
        Inline::Text { text } => text.split_off(text.trim_end().len()),
        Inline::Break => return inlines.pop(),
        _ => return None,
    };
    inlines.pop_if(|last_inline| *last_inline == Inline::from_text(""));
    (!whitespace.is_empty()).then(|| Inline::from_text(whitespace))
}
