//! Layout analysis of one layer: converts its glyphs and ruling lines to paragraphs and tables in reading order.

use hayro_interpret::kurbo::Rect;

use super::{
    aligned_tables::find_aligned_tables,
    cells::Table,
    inline_rules::apply_inline_rules,
    line_numbers::remove_line_numbers,
    lines::build_lines,
    paragraphs::{Paragraph, build_paragraphs},
    reading_order::split_into_regions,
    ruled_tables::{RuledTable, extract_ruled_tables},
    scripts::{is_mostly_right_to_left, reorder_glyphs},
    spans::{Layer, Span, TextStyle, build_spans},
};

/// A shorter ruling line is a dash or a corner, not the border of a cell.
const MIN_BORDER_LENGTH_PT: f64 = 5.0;
const PLACEHOLDER_STYLE: TextStyle = TextStyle { font_size: 1.0, weight: 0.0 };

pub enum Block {
    Paragraph(Paragraph),
    Table(Table),
}

impl Block {
    pub fn as_paragraph(&self) -> Option<&Paragraph> {
        if let Self::Paragraph(paragraph) = self { Some(paragraph) } else { None }
    }
}

pub fn build_blocks(mut layer: Layer) -> Vec<Block> {
    reorder_glyphs(&mut layer.glyphs);
    apply_inline_rules(&mut layer);
    layer.rules.retain(|rule| rule.size().max_side() >= MIN_BORDER_LENGTH_PT);
    let is_right_to_left = is_mostly_right_to_left(layer.glyphs.iter().map(|glyph| glyph.character));
    let mut spans = build_spans(&layer, is_right_to_left);
    if is_right_to_left {
        // In the mirror image, columns, cells and indents run from left to right, as the remaining steps assume.
        spans.iter_mut().for_each(Span::mirror_horizontally);
        layer.rules.iter_mut().for_each(|rule| (rule.x0, rule.x1) = (-rule.x1, -rule.x0));
    }
    arrange_spans(spans, &layer.rules)
}

/// Groups `spans` into paragraphs and tables, in reading order.
pub fn arrange_spans(mut spans: Vec<Span>, rules: &[Rect]) -> Vec<Block> {
    remove_line_numbers(&mut spans);
    let mut ruled_tables = extract_ruled_tables(&mut spans, rules);
    let placeholders: Vec<Span> = ruled_tables.iter().map(|table| build_placeholder(table.bounds, &spans)).collect();
    spans.extend(placeholders);

    let mut blocks = Vec::new();
    for region in split_into_regions(spans) {
        let (placeholders, mut text_spans): (Vec<Span>, Vec<Span>) =
            region.into_iter().partition(|span| span.text.is_empty());
        for placeholder in placeholders {
            let preceding_spans = text_spans.extract_if(.., |span| span.baseline <= placeholder.baseline).collect();
            append_column(&mut blocks, preceding_spans, rules);
            let is_at_placeholder =
                |table: &mut RuledTable| table.bounds.x0 == placeholder.left && table.bounds.y0 == placeholder.baseline;
            let tables = ruled_tables.extract_if(.., is_at_placeholder);
            blocks.extend(tables.map(|ruled_table| Block::Table(ruled_table.table)));
        }
        append_column(&mut blocks, text_spans, rules);
    }
    blocks
}

/// Returns a span with empty text that represents the ruled table at `bounds` while the reading order is determined.
/// It has the draw index of the nearest span above the table.
fn build_placeholder(bounds: Rect, spans: &[Span]) -> Span {
    let is_above = |span: &Span| span.baseline <= bounds.y0 && span.left < bounds.x1 && span.right > bounds.x0;
    let nearest_span = spans.iter().filter(|span| is_above(span)).max_by(|a, b| a.baseline.total_cmp(&b.baseline));
    Span {
        left: bounds.x0,
        right: bounds.x1,
        baseline: bounds.y0,
        style: PLACEHOLDER_STYLE,
        draw_index: nearest_span.map_or(0, |span| span.draw_index),
        ..Span::default()
    }
}

fn append_column(blocks: &mut Vec<Block>, spans: Vec<Span>, rules: &[Rect]) {
    let lines = build_lines(spans);
    let mut start_index = 0;
    for (line_range, table) in find_aligned_tables(&lines, rules) {
        append_paragraphs(blocks, build_paragraphs(&lines[start_index..line_range.start]));
        blocks.push(Block::Table(table));
        start_index = line_range.end;
    }
    append_paragraphs(blocks, build_paragraphs(&lines[start_index..]));
}

/// Merges the first of `paragraphs` into the last of `blocks` if it continues that paragraph.
fn append_paragraphs(blocks: &mut Vec<Block>, paragraphs: Vec<Paragraph>) {
    let mut paragraphs = paragraphs.into_iter().peekable();
    if let Some(Block::Paragraph(previous)) = blocks.last_mut()
        && let Some(continuation) = paragraphs.next_if(|next| previous.is_continued_by(next))
    {
        previous.append_line(&continuation.text);
    }
    blocks.extend(paragraphs.map(Block::Paragraph));
}
