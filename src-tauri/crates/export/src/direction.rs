//! The writing direction of a block.

use footnote_domain::{Block, Inline, to_plain_text, visit_inlines};
use unicode_bidi::{Direction, get_base_direction};

/// Whether the first word that has a direction is right-to-left, or most words are, as in an Arabic sentence that
/// starts with "NASA". `None` if no word has a direction.
fn detect_right_to_left(text: &str) -> Option<bool> {
    let directions = text.split_whitespace().map(get_base_direction).filter(|direction| *direction != Direction::Mixed);
    let flags: Vec<bool> = directions.map(|direction| direction == Direction::Rtl).collect();
    Some(*flags.first()? || 2 * flags.iter().filter(|is_rtl| **is_rtl).count() > flags.len())
}

/// `None` for content such as a number, which takes the direction of its surroundings.
pub fn detect_inlines_rtl(inlines: &[Inline]) -> Option<bool> {
    detect_right_to_left(&to_plain_text(inlines))
}

pub fn detect_blocks_rtl(blocks: &[Block]) -> Option<bool> {
    let mut blocks_text = String::new();
    visit_inlines(blocks, &mut |inline| {
        if let Inline::Text { text } | Inline::Mark { text } = inline {
            blocks_text.extend([text, " "]);
        }
    });
    detect_right_to_left(&blocks_text)
}

#[cfg(test)]
mod tests {
    use super::detect_right_to_left;

    #[test]
    fn follows_first_word_or_majority() {
        let texts = ["412 שלום world again", "NASA أطلقت قمرا جديدا", "The word שלום means peace", "412,000"];
        assert_eq!(texts.map(detect_right_to_left), [Some(true), Some(true), Some(false), None]);
    }
}
