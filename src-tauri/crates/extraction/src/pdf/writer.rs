//! Writes the blocks of all pages to a [`Document`]. Owns the steps that need the whole document: heading detection,
//! dehyphenation and the continuation of tables across pages.

use std::sync::LazyLock;

use footnote_domain::{Document, PartKind};
use regex::Regex;

use super::{
    cells::Table,
    layout::Block,
    normalize::Dehyphenator,
    paragraphs::{Paragraph, has_sentence_ending},
    spans::TextStyle,
};

const MAX_HEADING_BYTES: usize = 160;
/// Applies to headings and table titles.
const MIN_HEADING_LETTERS: usize = 3;
/// Applies to a title that is neither styled as a heading nor matched by [`TABLE_CAPTION`].
const MAX_TABLE_TITLE_BYTES: usize = MAX_HEADING_BYTES / 2;
const MAX_CAPTION_BYTES: usize = 300;
const MAX_CAPTIONS: usize = 3;
const MAX_HEADER_OR_FOOTER_PARAGRAPHS: usize = 2;

/// Matches a numbered table label, a parenthesized note or a statement of units.
static TABLE_CAPTION: LazyLock<Regex> = LazyLock::new(|| {
    let units = r"\bin (?:\S+ )?(?:thousands|millions|billions|percent|dollars|euros)\b|[$€£]['’]?(?:000|m\b|bn\b)";
    Regex::new(&format!(r"(?i)^(?:table|tabelle|tableau|tabla|exhibit|schedule) \S|^\(.*\)$|{units}")).unwrap()
});
static SECTION_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let names =
        "abstract|summary|(?:table of )?contents|introduction|methods|results|discussion|conclusions?|references";
    Regex::new(&format!(r"^[0-9. ]*(?i:{names})$|^[IVX0-9]+\. [\p{{Lu}} ,-]{{4,}}$")).unwrap()
});

pub fn build_document(pages: &[Vec<Block>]) -> Document {
    let mut writer = DocumentWriter {
        document: Document::default(),
        dehyphenator: build_dehyphenator(pages),
        body_style: compute_body_style(pages.iter().flatten()),
        open_table: None,
    };
    for blocks in pages {
        writer.write_page(blocks);
    }
    writer.document
}

fn build_dehyphenator(pages: &[Vec<Block>]) -> Dehyphenator {
    let mut dehyphenator = Dehyphenator::default();
    for block in pages.iter().flatten() {
        match block {
            Block::Paragraph(paragraph) => dehyphenator.add_words(&paragraph.text),
            Block::Table(table) => table.rows.iter().flatten().for_each(|cell| dehyphenator.add_words(cell)),
        }
    }
    dehyphenator
}

/// Whether `text` is a conventional section name, or a numbered line in uppercase.
pub fn is_section_name(text: &str) -> bool {
    SECTION_NAME.is_match(text)
}

/// Returns the median font size and the median weight of the paragraphs in `blocks`.
pub fn compute_body_style<'a>(blocks: impl Iterator<Item = &'a Block>) -> TextStyle {
    let mut paragraphs: Vec<&Paragraph> = blocks.filter_map(Block::as_paragraph).collect();
    TextStyle {
        font_size: compute_weighted_median(&mut paragraphs, |style| style.font_size),
        weight: compute_weighted_median(&mut paragraphs, |style| style.weight),
    }
}

/// Returns the median of `get_value`, weighted by text length, or 0 if `paragraphs` is empty.
fn compute_weighted_median(paragraphs: &mut [&Paragraph], get_value: fn(TextStyle) -> f64) -> f64 {
    paragraphs.sort_by(|a, b| get_value(a.style).total_cmp(&get_value(b.style)));
    let total_bytes: usize = paragraphs.iter().map(|paragraph| paragraph.text.len()).sum();
    let mut cumulative_bytes = 0;
    for paragraph in paragraphs {
        cumulative_bytes += paragraph.text.len();
        if cumulative_bytes >= total_bytes / 2 {
            return get_value(paragraph.style);
        }
    }
    0.0
}

struct DocumentWriter<'a> {
    document: Document,
    dehyphenator: Dehyphenator,
    body_style: TextStyle,
    /// The preamble of the last table, while only a page footer follows it. The next page may continue that table.
    open_table: Option<TablePreamble<'a>>,
}

/// What precedes the body of a table, and is repeated on each page on which the table continues.
struct TablePreamble<'a> {
    captions: Vec<&'a str>,
    header: &'a [String],
}

impl<'a> TablePreamble<'a> {
    fn new(table: &'a Table, captions: &[&'a Paragraph]) -> Self {
        let captions = captions.iter().map(|caption| &*caption.text).chain(table.title.as_deref()).collect();
        Self { captions, header: table.header.as_deref().unwrap_or_default() }
    }

    fn can_apply_to(&self, table: &Table) -> bool {
        table.header.is_none() && table.rows.first().is_some_and(|row| row.len() == self.header.len())
    }
}

impl<'a> DocumentWriter<'a> {
    fn write_page(&mut self, blocks: &'a [Block]) {
        self.document.start_page();
        let mut previous_page_table = self.open_table.take();
        // Each segment is a sequence of paragraphs, followed by a table or by the end of the page.
        for segment in blocks.split_inclusive(|block| matches!(block, Block::Table(_))) {
            let paragraphs: Vec<&Paragraph> = segment.iter().filter_map(Block::as_paragraph).collect();
            let is_boilerplate = can_be_header_or_footer(&paragraphs);
            let Some(Block::Table(table)) = segment.last() else {
                self.write_paragraphs(&paragraphs);
                if !is_boilerplate {
                    self.open_table = None;
                }
                continue;
            };
            match previous_page_table.take() {
                Some(preamble) if is_boilerplate && preamble.can_apply_to(table) => {
                    self.write_paragraphs(&paragraphs);
                    self.write_table(table, preamble);
                }
                _ => {
                    let (prose, captions) = paragraphs.split_at(paragraphs.len() - self.count_captions(&paragraphs));
                    self.write_paragraphs(prose);
                    self.write_table(table, TablePreamble::new(table, captions));
                }
            }
        }
    }

    fn write_paragraphs(&mut self, paragraphs: &[&Paragraph]) {
        for paragraph in paragraphs {
            let kind = if self.is_heading(paragraph) {
                PartKind::Heading
            } else if paragraph.is_list_item {
                PartKind::ListItem
            } else {
                PartKind::Paragraph
            };
            self.document.push_part(kind, &self.dehyphenator.join_lines(&paragraph.text));
        }
    }

    fn write_table(&mut self, table: &Table, preamble: TablePreamble<'a>) {
        for caption in &preamble.captions {
            self.document.push_part(PartKind::TableCaption, &self.dehyphenator.join_lines(caption));
        }
        self.write_row(PartKind::TableHeader, preamble.header);
        for row in &table.rows {
            self.write_row(PartKind::TableRow, row);
        }
        self.open_table = Some(preamble);
    }

    fn write_row(&mut self, kind: PartKind, cells: &[String]) {
        let cells: Vec<String> = cells.iter().map(|cell| self.dehyphenator.join_lines(cell)).collect();
        self.document.push_row(kind, &cells);
    }

    fn is_heading(&self, paragraph: &Paragraph) -> bool {
        let Paragraph { text, style, .. } = paragraph;
        if text.len() > MAX_HEADING_BYTES || text.starts_with(char::is_lowercase) || text.ends_with(['.', ',']) {
            return false;
        }
        let letter_count = count_letters(text);
        let is_mostly_letters = letter_count >= MIN_HEADING_LETTERS && letter_count * 2 > text.chars().count();
        is_mostly_letters && (style.is_more_prominent_than(self.body_style) || is_section_name(text))
    }

    /// Returns how many of the last `paragraphs` before a table are its title and notes.
    fn count_captions(&self, paragraphs: &[&Paragraph]) -> usize {
        paragraphs.iter().rev().take(MAX_CAPTIONS).take_while(|paragraph| self.is_caption(paragraph)).count()
    }

    fn is_caption(&self, paragraph: &Paragraph) -> bool {
        let text = paragraph.text.replace('\n', " ");
        let is_title = text.len() <= MAX_TABLE_TITLE_BYTES
            && count_letters(&text) >= MIN_HEADING_LETTERS
            && !has_sentence_ending(&text)
            && !paragraph.is_list_item;
        is_title || self.is_heading(paragraph) || (text.len() <= MAX_CAPTION_BYTES && TABLE_CAPTION.is_match(&text))
    }
}

fn can_be_header_or_footer(paragraphs: &[&Paragraph]) -> bool {
    paragraphs.len() <= MAX_HEADER_OR_FOOTER_PARAGRAPHS && !paragraphs.iter().any(|paragraph| paragraph.is_multiline())
}

fn count_letters(text: &str) -> usize {
    text.chars().filter(|character| character.is_alphabetic()).count()
}
