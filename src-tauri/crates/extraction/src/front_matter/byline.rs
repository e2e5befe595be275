//! Finds the authors that are printed below a title.

use std::sync::LazyLock;

use footnote_domain::Author;
use footnote_text::{parse_author, parse_date};
use itertools::Itertools;
use regex::Regex;
use rustc_hash::FxHashSet;

use super::text_block::TextBlock;

/// The byline starts in one of this many blocks, which leaves room for a subtitle and an edition.
const MAX_BLOCKS_BEFORE_BYLINE: usize = 3;
const MAX_HEADER_BLOCKS: usize = 60;
const MAX_BYLINE_LINES: usize = 30;
/// More words without a separator are probably two names that only a wide space divides.
const MAX_UNSEPARATED_WORDS: usize = 3;
const MAX_VOCABULARY_WORDS: usize = 20_000;

/// A conjunction, or punctuation and the marks that refer to affiliations.
static SEPARATOR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b(?:and|AND|und|et)\b|\([^)]*\)?|[^\p{L}\p{M}\s.'’‐-]+").unwrap());
static BYLINE_LABEL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?i:(?:(?:written|prepared) )?by:?|authors?:)\s+").unwrap());
static AFFILIATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\w@\w|universi|institut|department|laborato|college|school of|hospital").unwrap()
});
/// The start of an affiliation whose mark is a raised letter.
static LETTER_MARK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^([a-h]) ?\p{Lu}").unwrap());

/// Returns the authors in `blocks`, which follow the title, or nothing if the list may be incomplete or may be a
/// subtitle. `declared_author` is from the file's properties, and `document_text` tells names from ordinary words.
pub fn find_authors(blocks: &[TextBlock], declared_author: Option<&str>, document_text: &str) -> Vec<String> {
    let header_length = blocks.iter().take(MAX_HEADER_BLOCKS).take_while(|block| !ends_header(block)).count();
    let header = &blocks[..header_length];
    let parser = NameListParser::new(header, document_text);
    let has_paper_layout = blocks.iter().any(TextBlock::starts_abstract);
    for (start_index, block) in header.iter().enumerate().take(MAX_BLOCKS_BEFORE_BYLINE) {
        let names = parser.collect_names(&header[start_index..]);
        let Some(first_name) = names.first() else {
            // The byline itself may be what could not be parsed, so what follows an affiliation is no byline.
            if AFFILIATION.is_match(&block.text) || block.text.contains(',') && !has_date(block) {
                break;
            }
            continue;
        };
        let following_blocks = || header[start_index..].iter().take(MAX_BLOCKS_BEFORE_BYLINE);
        let is_declared = declared_author.is_some_and(|author| author.contains(first_name.as_str()));
        let has_author_context = has_paper_layout
            || following_blocks().any(|block| AFFILIATION.is_match(&block.text))
            || (block.font_size > 0.0 && names.len() > 1 && following_blocks().any(has_date));
        let may_be_subtitle = names.len() == 1 && first_name.split(' ').any(|word| parser.is_ordinary_word(word));
        if is_declared || BYLINE_LABEL.is_match(&block.text) || (has_author_context && !may_be_subtitle) {
            let address_count: usize = header.iter().map(|block| block.text.matches('@').count()).sum();
            return if address_count > names.len() { Vec::new() } else { names };
        }
    }
    Vec::new()
}

fn ends_header(block: &TextBlock) -> bool {
    block.starts_abstract() || block.is_prose()
}

fn has_date(block: &TextBlock) -> bool {
    block
        .text
        .lines()
        .flat_map(|line| [line, line.rsplit(", ").next().unwrap_or(line)])
        .any(|text| parse_date(text, None).is_some())
}

struct NameListParser<'a> {
    /// The words that the document writes in lowercase.
    vocabulary: FxHashSet<&'a str>,
    /// The letters that mark affiliations. Extraction appends a raised letter to the name before it.
    mark_letters: Vec<char>,
}

impl<'a> NameListParser<'a> {
    fn new(header: &[TextBlock], document_text: &'a str) -> Self {
        let words = document_text.split_whitespace().take(MAX_VOCABULARY_WORDS);
        let lines = header.iter().flat_map(|block| block.text.lines());
        Self {
            vocabulary: words.filter(|word| word.chars().all(char::is_lowercase)).collect(),
            mark_letters: lines.filter_map(|line| LETTER_MARK.captures(line)?[1].chars().next()).collect(),
        }
    }

    fn is_ordinary_word(&self, word: &str) -> bool {
        word.starts_with(char::is_uppercase) && word.len() > 2 && self.vocabulary.contains(word.to_lowercase().as_str())
    }

    /// Reads the list that `blocks` starts with, and the further names of a layout that gives each author a column.
    fn collect_names(&self, blocks: &[TextBlock]) -> Vec<String> {
        let lines = blocks.iter().enumerate().flat_map(|(block_index, block)| {
            let returns_to_byline_font = block.font_size == blocks[0].font_size
                && blocks[..block_index].last().is_some_and(|previous| previous.font_size != block.font_size);
            block.text.lines().enumerate().map(move |(index, line)| (line.trim(), index == 0 && returns_to_byline_font))
        });
        let (lines, starts_column): (Vec<&str>, Vec<bool>) = lines.unzip();
        let mut names = Vec::new();
        let mut index = 0;
        while index < lines.len() {
            let can_start_list = index == 0 || starts_column[index] || lines[index - 1].contains('@');
            match can_start_list.then(|| self.parse_wrapped_list(&lines[index..])).flatten() {
                Some((list, line_count)) => {
                    names.extend(list);
                    index += line_count;
                }
                None if index == 0 => break,
                None => index += 1,
            }
        }
        names.into_iter().unique().collect()
    }

    /// Returns the longest list of names at the start of `lines`, with the number of its lines.
    fn parse_wrapped_list(&self, lines: &[&str]) -> Option<(Vec<String>, usize)> {
        let mut text = BYLINE_LABEL.replace(lines[0], "").into_owned();
        let mut longest_list = None;
        for line_count in 1..=lines.len().min(MAX_BYLINE_LINES) {
            if is_open_list(&text) {
                // Nothing shorter is complete.
                longest_list = None;
            } else if let Some(names) = self.parse_list(&text) {
                longest_list = Some((names, line_count));
            }
            let Some(next_line) = lines.get(line_count).filter(|line| continues_list(&text, line)) else { break };
            let count_words = |segment: Option<&str>| segment.map_or(0, |text| text.split_whitespace().count());
            let is_name_wrapped =
                count_words(SEPARATOR.split(&text).last()) == 1 || count_words(SEPARATOR.split(next_line).next()) == 1;
            text = format!("{text}{}{next_line}", if is_name_wrapped { " " } else { ", " });
        }
        longest_list
    }

    /// Returns `None` unless every part of `text` is a person's name.
    fn parse_list(&self, text: &str) -> Option<Vec<String>> {
        let is_mark = |word: &&str| word.len() == 1 && !word.starts_with(char::is_uppercase) && *word != "y";
        let mut has_spaced_marks = false;
        let mut names = Vec::new();
        for segment in SEPARATOR.split(text) {
            let name = segment.split_whitespace().filter(|word| !is_mark(word)).map(to_name_case).join(" ");
            if !name.is_empty() {
                has_spaced_marks |= segment.split_whitespace().next_back().is_some_and(|word| is_mark(&word));
                names.push(name);
            }
        }
        if !has_spaced_marks && names.iter().all(|name| name.ends_with(&self.mark_letters[..])) {
            names.iter_mut().for_each(|name| _ = name.pop());
        }
        let is_name = |name: &String| {
            let word_count = name
                .split(' ')
                .filter(|word| word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase))
                .count();
            matches!(parse_author(name), Some(Author::Person { .. }))
                && !name.split(' ').all(|word| self.is_ordinary_word(word))
                && (word_count <= MAX_UNSEPARATED_WORDS || text.contains(','))
        };
        (!names.is_empty() && names.iter().all(is_name)).then_some(names)
    }
}

fn is_open_list(text: &str) -> bool {
    [",", " and", "&", "·"].iter().any(|separator| text.ends_with(separator))
}

/// An affiliation starts with its mark or follows a single name, whereas a wrapped list has separators on both lines.
fn continues_list(text: &str, next_line: &str) -> bool {
    let has_marks = |line: &str| SEPARATOR.find_iter(line).any(|separator| !matches!(separator.as_str(), "," | "and"));
    let ends_list = |line: &str| line.contains(" and ");
    is_open_list(text)
        || next_line.starts_with("and ")
        || next_line.starts_with(',')
        || (next_line.starts_with(char::is_uppercase)
            && SEPARATOR.is_match(text)
            && !AFFILIATION.is_match(next_line)
            && ((has_marks(text) && has_marks(next_line)) || (ends_list(next_line) && !ends_list(text))))
}

/// Converts "LEE" to "Lee". Initials and words in mixed case are unchanged.
fn to_name_case(word: &str) -> String {
    if word.chars().count() <= 2 || word.contains('.') || word.contains(char::is_lowercase) {
        return word.into();
    }
    let capitalize = |part: &str| {
        let (initial, remainder) = part.split_at(part.ceil_char_boundary(1));
        format!("{initial}{}", remainder.to_lowercase())
    };
    word.split_inclusive(['-', '\'', '’']).map(capitalize).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `|` separates the blocks of `header`.
    fn read_names(header: &str) -> String {
        let blocks = header.split('|').map(|text| TextBlock { text: text.into(), font_size: 10.0 }).collect_vec();
        find_authors(&blocks, None, "this field study of frost damage").join("; ")
    }

    #[test]
    fn reads_common_byline_layouts() {
        for header in [
            "Ann Lee¹, Bo van Ek²,* and Cy Dahl¹|¹Skerry University",
            "Ann Lee¹ ( ), Bo van\nEk², and Cy Dahl¹|Abstract",
            "Ann Leea,∗, Bo van Ekb, Cy Dahla,b|aSkerry University\nbNorthport College",
            "Ann Lee a, Bo van Ek b,\nCy Dahl a|a Skerry University\nb Northport College",
            "Ann Lee\nBlue Orchard\nann@a.test|Bo van Ek\nbo@a.test|Cy Dahl\nSanta Clara, United States|Abstract",
            "Ann Lee, Bo van Ek, Cy Dahl\nDepartment of Soil and Water, 4 Mill St.,\nNorthport",
            "A Field Study|By ANN LEE, Bo van Ek & Cy Dahl",
        ] {
            assert_eq!(read_names(header), "Ann Lee; Bo van Ek; Cy Dahl", "{header}");
        }
    }

    #[test]
    fn returns_nothing_for_subtitle_or_incomplete_list() {
        for header in [
            "Frost Damage|Skerry University",
            "Quarterly Figures|March 2026",
            "Ann Lee Bo Dahl|Abstract",
            "Ann Lee, Bo Ek,\nand the Frost Consortium|Abstract",
            "Ann Lee\nann@a.test|李明\nli@a.test",
            "",
        ] {
            assert_eq!(read_names(header), "", "{header}");
        }
    }
}
