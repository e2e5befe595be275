//! Derives the default title of a document to hand in.

use std::sync::LazyLock;

use footnote_domain::{Block, ExportLabel, Inline, Mode, Turn, normalize_whitespace, to_plain_text};
use footnote_text::find_sentence_ends;
use regex::Regex;

use crate::tree::get_heading_level;

const MAX_TITLE_CHARS: usize = 120;
const MIN_SENTENCE_BYTES: usize = 12;

/// The start of an English request for a text, up to the noun that names the text: "Please write me a 120-word ".
static INSTRUCTION_PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    let courtesy = r"(?:(?:please|can you|could you),? )*";
    let verb = r"(?:write|draft|prepare|create|make|produce|give|compile|build|provide)(?: me| us)?";
    let length = r"(?:(?:[\w,]+[- ](?:word|page|paragraph)|short|brief),? )*";
    Regex::new(&format!("(?i)^{courtesy}{verb} an? {length}")).unwrap()
});

/// Returns the content of the first block of `answer` if it heads all the rest: a heading above every other heading.
pub fn find_title_heading(answer: &[Block]) -> Option<&[Inline]> {
    let [Block::Heading { level, content }, other_blocks @ ..] = answer else { return None };
    let is_highest = other_blocks.iter().filter_map(get_heading_level).all(|other_level| other_level > *level);
    (is_highest && !to_plain_text(content).trim().is_empty()).then_some(content)
}

/// For an answer without a title heading.
pub fn derive_title(turn: &Turn) -> String {
    if turn.mode == Mode::Check { ExportLabel::CheckTitle.to_string() } else { convert_question(&turn.question) }
}

/// Returns the first sentence of `question`, without an instruction to write.
fn convert_question(question: &str) -> String {
    let line = normalize_whitespace(question.trim().lines().next().unwrap_or_default());
    let sentence = find_sentence_ends(&line, MIN_SENTENCE_BYTES).first().map_or(&line[..], |end| &line[..*end]).trim();
    let title = match INSTRUCTION_PREFIX.find(sentence) {
        Some(prefix) => {
            let mut characters = sentence[prefix.end()..].trim_end_matches('?').chars();
            characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
        }
        None => sentence.to_owned(),
    };
    match title.char_indices().nth(MAX_TITLE_CHARS) {
        Some((limit, _)) => format!("{}…", &title[..title[..limit].rfind(' ').unwrap_or(limit)]),
        None => title.trim_end_matches(['.', ':']).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removes_instruction_and_later_sentences() {
        for (question, expected) in [
            ("Write a 120-word memo on ferry fares. Use APA.", "Memo on ferry fares"),
            ("Could you give me a short overview of kelp farming?", "Overview of kelp farming"),
            ("How deep is Lake Orra?\nBe brief.", "How deep is Lake Orra?"),
            ("Make or buy: which is cheaper?", "Make or buy: which is cheaper?"),
        ] {
            assert_eq!(convert_question(question), expected);
        }
        assert_eq!(convert_question(&"深".repeat(500)).chars().count(), MAX_TITLE_CHARS + 1);
    }
}
