//! Groups the lines of one text column into paragraphs.

use super::{cells::is_number, lines::Line, spans::TextStyle};

const DEFAULT_LINE_SPACING_EM: f64 = 1.2;
/// Spacings outside these bounds are ignored when the line spacing is estimated.
const MIN_LINE_SPACING_EM: f64 = 0.9;
const MAX_LINE_SPACING_EM: f64 = 2.5;
const MIN_SPACING_SAMPLES: usize = 3;
/// A spacing that exceeds the line spacing by more than this starts a paragraph.
const LINE_SPACING_TOLERANCE_EM: f64 = 0.25;
const MIN_INDENT_EM: f64 = 0.7;
/// The width of a short line, relative to the width that is available to it.
const MAX_SHORT_LINE_WIDTH_RATIO: f64 = 0.6;

/// These three estimate the width that a word needs at the end of a line.
const WORD_CHARACTER_WIDTH_EM: f64 = 0.6;
const WORD_PADDING_EM: f64 = 2.0;
const MAX_WORD_CHARS: usize = 20;

pub struct Paragraph {
    /// Keeps the page's line breaks.
    pub text: String,
    pub style: TextStyle,
    pub is_list_item: bool,
    /// Whether the first line ends like a running head, with a number after a wide gap.
    pub has_page_number: bool,
}

impl Paragraph {
    /// Whether `next`, the first paragraph of the next column, continues this one.
    pub fn is_continued_by(&self, next: &Self) -> bool {
        self.is_multiline()
            && !has_sentence_ending(&self.text)
            && next.text.starts_with(char::is_lowercase)
            && !next.is_list_item
            && self.style.is_similar_to(next.style)
    }

    pub fn is_multiline(&self) -> bool {
        self.text.contains('\n')
    }

    pub fn append_line(&mut self, text: &str) {
        self.text.push('\n');
        self.text.push_str(text);
    }
}

pub fn has_sentence_ending(text: &str) -> bool {
    text.trim_end_matches(['"', '”', '’', ')']).ends_with(['.', '!', '?', ':', '。'])
}

pub fn build_paragraphs(lines: &[Line]) -> Vec<Paragraph> {
    let metrics = ColumnMetrics {
        line_spacing_em: estimate_line_spacing_em(lines),
        right_margin: lines.iter().map(Line::get_right).fold(f64::MIN, f64::max),
    };
    let mut paragraphs: Vec<Paragraph> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        match paragraphs.last_mut() {
            Some(paragraph) if is_continuation_line(paragraph, &lines[index - 1], line, &metrics) => {
                paragraph.append_line(&line.to_text());
                paragraph.style.weight = paragraph.style.weight.min(line.style.weight);
            }
            _ => paragraphs.push(Paragraph {
                text: line.to_text(),
                style: line.style,
                is_list_item: line.has_list_marker(),
                has_page_number: line.has_trailing_page_number(),
            }),
        }
    }
    paragraphs
}

struct ColumnMetrics {
    line_spacing_em: f64,
    /// The x coordinate of the rightmost line end.
    right_margin: f64,
}

/// Returns the lower quartile of the spacings between `lines`, but at least [`DEFAULT_LINE_SPACING_EM`].
fn estimate_line_spacing_em(lines: &[Line]) -> f64 {
    let mut spacings: Vec<f64> = lines
        .array_windows()
        .map(|[previous, line]| line.measure_spacing_em(previous))
        .filter(|spacing| (MIN_LINE_SPACING_EM..MAX_LINE_SPACING_EM).contains(spacing))
        .collect();
    if spacings.len() < MIN_SPACING_SAMPLES {
        return DEFAULT_LINE_SPACING_EM;
    }
    spacings.sort_by(f64::total_cmp);
    spacings[spacings.len() / 4].max(DEFAULT_LINE_SPACING_EM)
}

/// Whether `line` continues `paragraph`, whose last line is `previous`.
fn is_continuation_line(paragraph: &Paragraph, previous: &Line, line: &Line, metrics: &ColumnMetrics) -> bool {
    // A line that ends in a separate number, as in a table of contents, is a complete entry.
    let is_after_entry = previous.spans[1..].last().is_some_and(|span| is_number(&span.text));
    if is_after_entry || line.measure_spacing_em(previous) > metrics.line_spacing_em + LINE_SPACING_TOLERANCE_EM {
        return false;
    }
    // If the first word of `line` fits after `previous`, word wrapping did not cause the line break.
    let is_manual_break = metrics.right_margin - previous.get_right() > estimate_first_word_width(line);
    let is_after_sentence = has_sentence_ending(&paragraph.text);
    if line.has_list_marker() && (is_after_sentence || is_manual_break || paragraph.is_list_item) {
        return false;
    }
    if !is_after_sentence && line.spans[0].text.starts_with(char::is_lowercase) {
        return true;
    }
    if !previous.style.is_similar_to(line.style) {
        return false;
    }

    let font_size = line.style.font_size;
    if is_after_sentence {
        let is_indented = line.get_left() - previous.get_left() > MIN_INDENT_EM * font_size && !paragraph.is_list_item;
        return !is_manual_break && !is_indented;
    }
    let is_centered =
        (line.get_left() + line.get_right() - previous.get_left() - previous.get_right()).abs() < font_size;
    let available_width = metrics.right_margin - previous.get_left();
    let is_after_short_line = previous.get_width() < MAX_SHORT_LINE_WIDTH_RATIO * available_width;
    !is_manual_break || !is_after_short_line || is_centered
}

fn estimate_first_word_width(line: &Line) -> f64 {
    let first_word = line.spans[0].text.split(' ').next().unwrap_or_default();
    let character_count = first_word.chars().count().min(MAX_WORD_CHARS) as f64;
    (WORD_CHARACTER_WIDTH_EM * character_count + WORD_PADDING_EM) * line.style.font_size
}
