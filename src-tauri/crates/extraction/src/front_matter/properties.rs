//! Validates the title and the author in a file's properties, which often hold a template's values or a login name.

use std::sync::LazyLock;

use footnote_domain::{Author, Document, PartKind};
use footnote_text::parse_byline;
use itertools::Itertools;
use regex::Regex;

use super::{byline::find_authors, imprint::read_imprint, text_block::TextBlock};

/// How many parts of a document without pages count as its first page.
const MAX_FIRST_PAGE_PARTS: usize = 12;
const MAX_TITLE_BYTES: usize = 300;

/// Matches default values, application names and file names.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let defaults =
        r"untitled.*|unknown|anonymous|unspecified|(?:\w+ )?user|admin\w*|owner|author|title|(?:document|slide) ?\d*";
    Regex::new(&format!(r"(?i)^\(?(?:{defaults})\)?$|^microsoft |powerpoint|\.[a-z]{{3,4}}$|^\S*[_\\]\S*$")).unwrap()
});

pub fn is_placeholder(property: &str) -> bool {
    PLACEHOLDER.is_match(property)
}

/// A single word is usually an account, a computer or a program, so it must occur in `first_page_text`.
pub fn validate_declared_author(author: &str, first_page_text: &str) -> bool {
    let is_plausible = |author: &Author| match author {
        Author::Person { .. } => true,
        Author::Organization { name } => {
            first_page_text.contains(name) || (name.contains(' ') && !name.contains(char::is_numeric))
        }
    };
    !is_placeholder(author) && parse_byline(author, &[]).first().is_some_and(is_plausible)
}

/// Replaces the metadata from the properties of an office file with what its opening parts state, where they differ.
pub fn refine_office_metadata(mut document: Document) -> Document {
    let is_text = |kind| matches!(kind, PartKind::Heading | PartKind::Paragraph);
    let parts = document.parts.iter().take(MAX_FIRST_PAGE_PARTS).take_while(|part| is_text(part.kind)).collect_vec();
    let blocks = parts
        .iter()
        .map(|part| TextBlock { text: document.text[part.span.clone()].into(), font_size: 0.0 })
        .collect_vec();
    let first_page_text = blocks.iter().map(|block| &block.text).join("\n");
    let metadata = &mut document.metadata;
    metadata.title.take_if(|title| is_placeholder(title));
    metadata.author.take_if(|author| !validate_declared_author(author, &first_page_text));

    // The heading of a sheet is followed by a table at once, and that of a section by other headings of its kind.
    let opens_with_title = blocks.len() > 1
        && parts[0].kind == PartKind::Heading
        && blocks[0].text.len() <= MAX_TITLE_BYTES
        && blocks[0].text.contains(' ')
        && blocks[0].text.starts_with(char::is_alphabetic);
    if opens_with_title && metadata.title.as_ref().is_none_or(|title| !first_page_text.contains(title)) {
        metadata.title = Some(blocks[0].text.clone());
    }
    if let Some(title_index) = blocks.iter().position(|block| Some(&block.text) == metadata.title.as_ref()) {
        let body_index = title_index + 1;
        metadata.publication.authors = find_authors(&blocks[body_index..], metadata.author.as_deref(), &document.text);
        read_imprint(metadata, &blocks, body_index);
    }
    document
}
