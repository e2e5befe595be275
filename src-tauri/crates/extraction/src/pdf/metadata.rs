//! Extracts a PDF's bibliographic data. Producers often write file names and user names to the information
//! dictionary, so each field is validated, against the first page where possible.

use std::ops::Range;

use footnote_domain::{Metadata, find_doi, normalize_whitespace};
use hayro_interpret::hayro_syntax::Pdf;
use itertools::Itertools;

use super::{
    layout::Block,
    normalize::{Dehyphenator, decode_text_string},
    paragraphs::has_sentence_ending,
    writer::{compute_body_style, is_section_name},
    xmp::read_xmp_publication,
};
use crate::front_matter::{
    TextBlock, find_authors, is_placeholder, read_citation_line, read_imprint, validate_declared_author,
};

const MAX_FIELD_BYTES: usize = 299;
/// How many of the first paragraphs can be the title.
const MAX_TITLE_CANDIDATES: usize = 5;
const MAX_TITLE_LINES: usize = 3;
const TITLE_LENGTH_BYTES: Range<usize> = 4..300;
/// A shorter title on the page does not override the declared one.
const MIN_OVERRIDING_TITLE_WORDS: usize = 4;
/// A cover page has no body text to compare with, so its title is recognized by absolute font size.
const MAX_COVER_PAGE_BLOCKS: usize = 5;
const MIN_COVER_TITLE_FONT_SIZE_PT: f64 = 16.0;

const FOOTNOTE_MARKS: [char; 7] = ['*', '∗', '⋆', '☆', '†', '‡', ' '];

pub fn extract_metadata(pdf: &Pdf, first_page: &[Block], document_text: &str) -> Metadata {
    let info = pdf.metadata();
    let mut blocks = first_page.iter().map(to_text_block).collect_vec();
    let page_text = normalize_whitespace(&blocks.iter().map(|block| &block.text).join(" "));
    let declared_title = info.title.as_deref().and_then(parse_field);
    let title = select_title(declared_title, detect_title(first_page), &page_text.to_lowercase())
        .or_else(|| find_opening_heading(first_page))
        .or_else(|| split_manuscript_title(&mut blocks, document_text));
    let declared_author = info.author.as_deref().and_then(parse_field);
    let mut metadata = Metadata {
        title: title
            .filter(|title| !title.contains(char::REPLACEMENT_CHARACTER))
            .map(|title| title.trim_end_matches(FOOTNOTE_MARKS).into()),
        author: declared_author.filter(|author| validate_declared_author(author, &page_text)),
        publication: read_xmp_publication(pdf),
        ..Metadata::default()
    };

    let body_index = metadata.title.as_deref().and_then(|title| find_title_end(&blocks, title));
    if let Some(body_index) = body_index {
        let authors = find_authors(&blocks[body_index..], metadata.author.as_deref(), document_text);
        if authors.len() > metadata.publication.authors.len() {
            metadata.publication.authors = authors;
        }
    }
    read_imprint(&mut metadata, &blocks, body_index.unwrap_or(blocks.len()));

    // Publishers put the citation in the subject.
    let publication = &mut metadata.publication;
    let subject = info.subject.as_deref().map_or_default(decode_text_string);
    read_citation_line(publication, &subject);
    publication.doi = find_doi(&subject).map(String::from).or(publication.doi.take());
    // The file of a reprint is made long after publication, so a line outside the prose must confirm its year.
    let is_on_page =
        |year: &i16| blocks.iter().any(|block| !block.is_prose() && block.text.contains(&year.to_string()));
    publication.year = publication.year.or(info.creation_date.map(|date| date.year as i16).filter(is_on_page));
    metadata
}

/// Authors that are set side by side can be detected as a table, whose rows become lines.
fn to_text_block(block: &Block) -> TextBlock {
    match block {
        Block::Paragraph(paragraph) => TextBlock { text: paragraph.text.clone(), font_size: paragraph.style.font_size },
        Block::Table(table) => {
            let rows = table.header.iter().chain(&table.rows);
            let mut lines = rows.map(|cells| cells.iter().filter(|cell| !cell.is_empty()).join(", "));
            TextBlock { text: lines.join("\n"), font_size: 0.0 }
        }
    }
}

/// A manuscript sets its title, authors and affiliations in one font, so they are one block. If the first block is such,
/// splits it before the authors and returns the title.
fn split_manuscript_title(blocks: &mut Vec<TextBlock>, document_text: &str) -> Option<String> {
    let TextBlock { text, font_size } = blocks.first().filter(|block| !block.is_prose())?;
    let (title, byline_block) = text.match_indices('\n').take(MAX_TITLE_LINES).find_map(|(offset, _)| {
        let (title, remainder) = (&text[..offset], text[offset..].trim_start());
        let byline_block = TextBlock { text: remainder.into(), font_size: *font_size };
        let has_authors = !find_authors(std::slice::from_ref(&byline_block), None, document_text).is_empty();
        has_authors.then(|| (title.to_owned(), byline_block))
    })?;
    blocks[0].text.clone_from(&title);
    blocks.insert(1, byline_block);
    Some(Dehyphenator::default().join_lines(&title))
}

/// Returns the index of the block after the one in which `title` ends.
fn find_title_end(blocks: &[TextBlock], title: &str) -> Option<usize> {
    let to_letters = |text: &str| text.to_lowercase().replace(|character: char| !character.is_alphabetic(), "");
    let title_letters = to_letters(title);
    let mut page_letters = String::new();
    let index = blocks.iter().position(|block| {
        page_letters += &to_letters(&block.text);
        page_letters.contains(&title_letters)
    });
    index.map(|index| index + 1)
}

/// Returns `None` for a value that has no letters, is too long or is a placeholder.
fn parse_field(bytes: &[u8]) -> Option<String> {
    let text = normalize_whitespace(&decode_text_string(bytes));
    let is_valid = text.contains(char::is_alphabetic) && text.len() <= MAX_FIELD_BYTES && !is_placeholder(&text);
    is_valid.then_some(text)
}

/// Prefers `declared_title` unless the page contradicts it, since it often remains from a draft or a template.
fn select_title(
    declared_title: Option<String>,
    page_title: Option<String>,
    lowercase_page_text: &str,
) -> Option<String> {
    if let (Some(declared_text), Some(page_text)) = (&declared_title, &page_title)
        && page_text.split(' ').count() >= MIN_OVERRIDING_TITLE_WORDS
        && !declared_text.contains(page_text)
        && (page_text.contains(declared_text) || !lowercase_page_text.contains(&declared_text.to_lowercase()))
    {
        return page_title;
    }
    declared_title.or(page_title)
}

/// Returns the largest text near the top of `first_page`, if it is clearly larger than the body text.
fn detect_title(first_page: &[Block]) -> Option<String> {
    let paragraphs = first_page.iter().filter_map(Block::as_paragraph).take(MAX_TITLE_CANDIDATES);
    // arXiv's stamp in the margin is larger than most titles.
    let candidates = paragraphs.filter(|paragraph| {
        TITLE_LENGTH_BYTES.contains(&paragraph.text.len()) && !paragraph.text.starts_with("arXiv:")
    });
    // Unlike `max_by`, this selects the first of several candidates with the same size.
    let best_candidate =
        candidates.reduce(|best, next| if next.style.font_size > best.style.font_size { next } else { best })?;
    let style = best_candidate.style;
    let is_cover_title = first_page.len() <= MAX_COVER_PAGE_BLOCKS && style.font_size >= MIN_COVER_TITLE_FONT_SIZE_PT;
    let is_prominent = is_cover_title || style.is_larger_than(compute_body_style(first_page.iter()));
    let title = Dehyphenator::default().join_lines(&best_candidate.text);
    (is_prominent && !is_section_name(&title)).then_some(title)
}

/// Returns the first line of `first_page` that is set off like a title, for a page without larger text.
fn find_opening_heading(first_page: &[Block]) -> Option<String> {
    let body_style = compute_body_style(first_page.iter());
    let paragraphs = first_page.iter().filter_map(Block::as_paragraph).take(MAX_TITLE_CANDIDATES);
    let mut headings = paragraphs.enumerate().filter(|(index, paragraph)| {
        let is_opening_line = *index == 0 && !paragraph.is_multiline() && !paragraph.is_list_item;
        (is_opening_line || paragraph.style.is_bolder_than(body_style))
            && TITLE_LENGTH_BYTES.contains(&paragraph.text.len())
            && paragraph.text.split(' ').filter(|word| word.contains(char::is_alphabetic)).count() > 1
            && !paragraph.text.starts_with(char::is_lowercase)
            && !has_sentence_ending(&paragraph.text)
    });
    let (_, heading) = headings.next()?;
    let title = Dehyphenator::default().join_lines(&heading.text);
    if heading.has_page_number && !heading.is_multiline() {
        return Some(title.trim_end_matches(char::is_numeric).trim_end().to_owned());
    }
    Some(title)
}
