//! Writes the blocks of a report as paragraphs and tables.

use footnote_domain::{Align, Block, Inline, to_plain_text};
use itertools::Itertools;

use super::{
    drawing::render_picture,
    runs::{FIELD_END, RunStyle, render_field_start, render_inlines},
    zotero::BIBLIOGRAPHY_INSTRUCTION,
};
use crate::{
    direction::{detect_blocks_rtl, detect_inlines_rtl},
    report::Report,
};

/// A4 with margins of one inch.
const SECTION_PROPERTIES: &str = r#"<w:sectPr><w:footerReference w:type="default" r:id="footer"/><w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="1440" w:right="1440" w:bottom="1440" w:left="1440" w:header="720" w:footer="720" w:gutter="0"/></w:sectPr>"#;
const TEXT_WIDTH_TWIPS: usize = 9026;
const INDENT_PER_LEVEL_TWIPS: usize = 420;
const LIST_HANGING_INDENT_TWIPS: usize = 320;
const MAX_LIST_LEVEL: usize = 8;
/// A longer cell wraps, and does not widen its column further.
const MAX_COLUMN_CHARS: usize = 40;
const CELL_PADDING_CHARS: usize = 3;

pub struct Body {
    /// The content of `w:body`.
    pub xml: String,
    /// The content of `w:numbering`.
    pub numbering_xml: String,
}

pub fn render_body(report: &Report) -> Body {
    let mut writer = BodyWriter { report, xml: String::new(), list_definitions: Vec::new(), table_count: 0 };
    let is_rtl = detect_blocks_rtl(&report.blocks).unwrap_or_default();
    writer.append_blocks(&report.blocks, BlockContext { is_rtl, ..BlockContext::default() });
    writer.append_references();
    let numberings = (1..=writer.list_definitions.len())
        .map(|id| format!(r#"<w:num w:numId="{id}"><w:abstractNumId w:val="{id}"/></w:num>"#));
    Body {
        xml: writer.xml + SECTION_PROPERTIES,
        numbering_xml: writer.list_definitions.concat() + &numberings.collect::<String>(),
    }
}

/// `properties` and `runs` are XML. Word requires the properties in the order of its schema.
pub fn render_paragraph(style_id: &str, properties: &str, runs: &str) -> String {
    format!(r#"<w:p><w:pPr><w:pStyle w:val="{style_id}"/>{properties}</w:pPr>{runs}</w:p>"#)
}

pub fn format_direction(is_rtl: bool) -> &'static str {
    if is_rtl { "<w:bidi/>" } else { "" }
}

/// The lists and block quotes that enclose a block.
#[derive(Clone, Copy, Default)]
struct BlockContext {
    depth: usize,
    list_depth: usize,
    is_in_quote: bool,
    /// The direction of a paragraph that has none of its own, and of every paragraph in a list.
    is_rtl: bool,
    /// The numbering that supplies the bullet or number, for the first block of a list item only.
    numbering_id: Option<usize>,
}

struct BodyWriter<'a> {
    report: &'a Report,
    xml: String,
    /// One `w:abstractNum` for each list, so that each has its own start.
    list_definitions: Vec<String>,
    table_count: usize,
}

impl BodyWriter<'_> {
    fn append_blocks(&mut self, blocks: &[Block], mut context: BlockContext) {
        for block in blocks {
            self.append_block(block, context);
            context.numbering_id = None;
        }
    }

    fn append_block(&mut self, block: &Block, context: BlockContext) {
        let detect_rtl = || detect_blocks_rtl(std::slice::from_ref(block)).unwrap_or(context.is_rtl);
        let child_context = BlockContext { depth: context.depth + 1, numbering_id: None, ..context };
        match block {
            Block::Paragraph { content } => {
                let style_id = match context {
                    BlockContext { is_in_quote: true, .. } => "Quote",
                    BlockContext { list_depth: 1.., .. } => "ListParagraph",
                    _ => "BodyText",
                };
                self.append_paragraph(style_id, content, context);
            }
            Block::Heading { level, content } => {
                // In a document to hand in, level 1 is the title.
                let style_id = match level.saturating_sub(u8::from(self.report.bibliography.is_some())) {
                    0 => "Title".into(),
                    style_level => format!("Heading{style_level}"),
                };
                self.append_paragraph(&style_id, content, context);
            }
            Block::List { start, items } => {
                let numbering_id = self.define_list(*start, child_context);
                let list_depth = context.list_depth + 1;
                let context = BlockContext {
                    list_depth,
                    is_rtl: detect_rtl(),
                    numbering_id: Some(numbering_id),
                    ..child_context
                };
                items.iter().for_each(|item| self.append_blocks(item, context));
            }
            Block::Quote { blocks } => self.append_blocks(blocks, BlockContext { is_in_quote: true, ..child_context }),
            Block::Code { text, .. } => {
                let runs = text.lines().map(|line| RunStyle::default().render_text(line)).join("<w:r><w:br/></w:r>");
                self.xml += &render_paragraph("SourceCode", &format_position(context, false), &runs);
            }
            Block::Table { align, rows } => self.append_table(align, rows, detect_rtl()),
            Block::Rule => self.xml += &render_paragraph("Rule", "", ""),
        }
    }

    fn append_paragraph(&mut self, style_id: &str, content: &[Inline], context: BlockContext) {
        let is_rtl = detect_inlines_rtl(content).filter(|_| context.list_depth == 0).unwrap_or(context.is_rtl);
        let runs = render_inlines(self.report, content, RunStyle { is_rtl_paragraph: is_rtl, ..RunStyle::default() });
        self.xml += &render_paragraph(style_id, &format_position(context, is_rtl), &runs);
    }

    /// Returns the id of a new numbering. `start` is the first number, or `None` for bullets.
    fn define_list(&mut self, start: Option<u32>, context: BlockContext) -> usize {
        let id = self.list_definitions.len() + 1;
        let list_level = context.list_depth.min(MAX_LIST_LEVEL);
        let (format, label) =
            if start.is_some() { ("decimal", format!("%{}.", list_level + 1)) } else { ("bullet", "•".into()) };
        let (start, indent) = (start.unwrap_or(1), INDENT_PER_LEVEL_TWIPS * context.depth);
        self.list_definitions.push(format!(
            r#"<w:abstractNum w:abstractNumId="{id}"><w:lvl w:ilvl="{list_level}"><w:start w:val="{start}"/><w:numFmt w:val="{format}"/><w:lvlText w:val="{label}"/><w:pPr><w:ind w:left="{indent}" w:hanging="{LIST_HANGING_INDENT_TWIPS}"/></w:pPr></w:lvl></w:abstractNum>"#
        ));
        id
    }

    fn append_table(&mut self, alignments: &[Align], rows: &[Vec<Vec<Inline>>], is_rtl: bool) {
        let widths = self.compute_column_widths(alignments.len(), rows);
        let grid = widths.iter().map(|width| format!(r#"<w:gridCol w:w="{width}"/>"#)).join("");
        let direction = if is_rtl { "<w:bidiVisual/>" } else { "" };
        self.xml += &format!(
            r#"<w:tbl><w:tblPr><w:tblStyle w:val="Table"/>{direction}<w:tblW w:w="5000" w:type="pct"/><w:tblLook w:val="0020" w:firstRow="1"/></w:tblPr><w:tblGrid>{grid}</w:tblGrid>"#
        );
        for (row_index, row) in rows.iter().enumerate() {
            let is_header = row_index == 0;
            let style = RunStyle { is_bold: is_header, is_rtl_paragraph: is_rtl, ..RunStyle::default() };
            let (row_flag, paragraph_flag) = if is_header { ("<w:tblHeader/>", "<w:keepNext/>") } else { ("", "") };
            self.xml += &format!("<w:tr><w:trPr><w:cantSplit/>{row_flag}</w:trPr>");
            for ((content, alignment), width) in row.iter().zip(alignments).zip(&widths) {
                let justification = match alignment {
                    Align::Start => "",
                    Align::Center => r#"<w:jc w:val="center"/>"#,
                    Align::End => r#"<w:jc w:val="right"/>"#,
                };
                let properties = [paragraph_flag, format_direction(is_rtl), justification].concat();
                let paragraph =
                    render_paragraph("TableText", &properties, &render_inlines(self.report, content, style));
                self.xml += &format!(r#"<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/></w:tcPr>{paragraph}</w:tc>"#);
            }
            self.xml += "</w:tr>";
        }
        // Word merges adjacent tables, and a table has no margin of its own.
        self.xml += "</w:tbl>";
        self.xml += &render_paragraph("TableSpacer", "", "");
        for (figure_index, figure) in self.report.figures.iter().enumerate() {
            if figure.table_index == self.table_count {
                self.xml += &render_paragraph("Figure", "", &render_picture(figure, figure_index, TEXT_WIDTH_TWIPS));
            }
        }
        self.table_count += 1;
    }

    /// Divides the text width by the mean of each column's longest word and longest cell.
    fn compute_column_widths(&self, column_count: usize, rows: &[Vec<Vec<Inline>>]) -> Vec<usize> {
        let mut weights = vec![CELL_PADDING_CHARS; column_count];
        for (column_index, cell) in rows.iter().flat_map(|row| (0..column_count).zip(row)) {
            let text = to_plain_text(&self.report.expand_inlines(cell));
            let count_chars = |text: &str| text.chars().count().min(MAX_COLUMN_CHARS);
            let word_chars = text.split_whitespace().map(count_chars).max().unwrap_or_default();
            weights[column_index] =
                weights[column_index].max(word_chars.midpoint(count_chars(&text)) + CELL_PADDING_CHARS);
        }
        let total_weight: usize = weights.iter().sum();
        weights.iter().map(|weight| TEXT_WIDTH_TWIPS * weight / total_weight).collect()
    }

    /// The entries are the result of one Zotero field.
    fn append_references(&mut self) {
        if let Some(heading) = self.report.format_references_heading() {
            self.append_paragraph("Heading1", &[Inline::from_text(heading)], BlockContext::default());
        }
        let entries = self.report.get_reference_entries();
        for (index, entry) in entries.iter().enumerate() {
            let is_rtl = detect_inlines_rtl(entry).unwrap_or_default();
            let mut runs = if index == 0 { render_field_start(BIBLIOGRAPHY_INSTRUCTION) } else { String::new() };
            runs += &render_inlines(self.report, entry, RunStyle { is_rtl_paragraph: is_rtl, ..RunStyle::default() });
            if index + 1 == entries.len() {
                runs += FIELD_END;
            }
            self.xml += &render_paragraph("Bibliography", format_direction(is_rtl), &runs);
        }
    }
}

/// Returns the paragraph properties for the list marker or the indent, and the direction.
fn format_position(context: BlockContext, is_rtl: bool) -> String {
    let direction = format_direction(is_rtl);
    match context.numbering_id {
        Some(id) => {
            let level = (context.list_depth - 1).min(MAX_LIST_LEVEL);
            format!(r#"<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{id}"/></w:numPr>{direction}"#)
        }
        None if context.depth == 0 => direction.into(),
        None => format!(r#"{direction}<w:ind w:left="{}"/>"#, INDENT_PER_LEVEL_TWIPS * context.depth),
    }
}
