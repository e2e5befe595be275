//! Groups spans that share a baseline into lines.

use std::sync::LazyLock;

use footnote_text::CURRENCY_SYMBOLS;
use itertools::Itertools;
use regex::Regex;

use super::spans::{MIN_CELL_GAP_EM, Span, TextStyle};

/// Spans whose baselines differ by less than this are on the same line.
const BASELINE_TOLERANCE_EM: f64 = 0.45;
/// The gap across which a list marker joins its item, and a closing `)` or `%` joins its number.
const MAX_AFFIX_GAP_EM: f64 = 4.0;
/// Estimates positions within a span, whose glyph positions are no longer available.
const AVERAGE_CHARACTER_WIDTH_EM: f64 = 0.5;
const MAX_PAGE_NUMBER_DIGITS: usize = 3;

static LIST_MARKER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:[•◦▪‣●○■·*–-]|\(?(?:[0-9]{1,2}|[a-z]|[ivx]{1,4})[.)]|\[[^\] ]{1,10}\])(?: |$)").unwrap()
});
/// Matches a dot leader, or a number followed by the dollar sign of the next cell (group 1).
static CELL_SEPARATOR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:\. ?){5,}|^[$ ]*[0-9(][0-9,.)]* (\$)").unwrap());

#[derive(Clone)]
pub struct Line {
    /// Sorted from left to right, and never empty.
    pub spans: Vec<Span>,
    pub baseline: f64,
    pub style: TextStyle,
}

impl Line {
    pub fn get_left(&self) -> f64 {
        self.spans[0].left
    }

    pub fn get_right(&self) -> f64 {
        self.spans.iter().map(|span| span.right).fold(f64::MIN, f64::max)
    }

    pub fn get_width(&self) -> f64 {
        self.get_right() - self.get_left()
    }

    pub fn to_text(&self) -> String {
        self.spans.iter().map(|span| &span.text).join(" ")
    }

    /// Returns the distance from the baseline of `previous` down to this line's, in ems of the larger font.
    pub fn measure_spacing_em(&self, previous: &Self) -> f64 {
        (self.baseline - previous.baseline) / self.style.font_size.max(previous.style.font_size)
    }

    /// Whether the line has two spans, of which the second can be a page number.
    pub fn has_trailing_page_number(&self) -> bool {
        let [_, last_span] = self.spans.as_slice() else { return false };
        let text = last_span.text.trim();
        text.len() <= MAX_PAGE_NUMBER_DIGITS && text.parse::<u16>().is_ok()
    }

    pub fn has_list_marker(&self) -> bool {
        LIST_MARKER.is_match(&self.spans[0].text)
    }
}

/// Groups `spans` into rows, sorted from top to bottom. Each row is sorted from left to right.
pub fn group_by_baseline(mut spans: Vec<Span>) -> Vec<Vec<Span>> {
    spans.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    let mut rows: Vec<Vec<Span>> = Vec::new();
    for span in spans {
        match rows.last_mut() {
            Some(row) if is_on_same_line(&row[0], &span) => row.push(span),
            _ => rows.push(vec![span]),
        }
    }
    for row in &mut rows {
        row.sort_by(|a, b| a.left.total_cmp(&b.left));
    }
    rows
}

fn is_on_same_line(upper: &Span, lower: &Span) -> bool {
    lower.baseline - upper.baseline < BASELINE_TOLERANCE_EM * upper.style.font_size.max(lower.style.font_size)
}

pub fn build_lines(spans: Vec<Span>) -> Vec<Line> {
    group_by_baseline(spans).into_iter().map(build_line).collect()
}

fn build_line(row: Vec<Span>) -> Line {
    // With more than two spans, a leading "1." is more likely a table cell than a list marker.
    let can_be_list_item = row.len() == 2;
    let mut spans: Vec<Span> = Vec::new();
    for mut span in row.into_iter().flat_map(split_at_cell_separator) {
        strip_dot_leader(&mut span.text);
        match spans.last_mut() {
            Some(_) if span.text.is_empty() => {}
            Some(previous) if should_merge_spans(previous, &span, can_be_list_item) => previous.append_span(&span),
            _ => spans.push(span),
        }
    }
    let longest_span = spans.iter().max_by_key(|span| span.text.len()).expect("`row` has at least one span");
    Line { baseline: longest_span.baseline, style: longest_span.style, spans }
}

fn strip_dot_leader(text: &mut String) {
    if text.ends_with("....") || text.ends_with(". . . .") {
        text.truncate(text.trim_end_matches(['.', ' ']).len());
    }
}

fn should_merge_spans(previous: &Span, next: &Span, can_be_list_item: bool) -> bool {
    let gap_em = (next.left - previous.right) / previous.style.font_size.max(next.style.font_size);
    let is_list_marker =
        can_be_list_item && LIST_MARKER.find(&previous.text).is_some_and(|marker| marker.len() == previous.text.len());
    let is_number_suffix = matches!(&*next.text, ")" | "%" | ")%" | "%)");
    let is_number_prefix = is_currency_prefix(&previous.text) && !is_currency_prefix(&next.text);
    gap_em < MIN_CELL_GAP_EM || is_number_prefix || ((is_list_marker || is_number_suffix) && gap_em < MAX_AFFIX_GAP_EM)
}

/// Excludes the euro sign, which often follows its number.
fn is_currency_prefix(text: &str) -> bool {
    text != "€" && text.chars().count() == 1 && CURRENCY_SYMBOLS.contains(text)
}

/// Splits a span that contains two cells, separated only by a dot leader or by the narrow gap before a dollar sign.
fn split_at_cell_separator(span: Span) -> Vec<Span> {
    let Some(captures) = CELL_SEPARATOR.captures(&span.text) else { return vec![span] };
    let split_offset = captures.get(1).map_or(captures.get_match().end(), |dollar_sign| dollar_sign.start());
    let (first_text, second_text) = span.text.split_at(split_offset);
    if second_text.is_empty() {
        return vec![span];
    }
    let font_size = span.style.font_size;
    let second_width = AVERAGE_CHARACTER_WIDTH_EM * font_size * second_text.chars().count() as f64;
    let second_left = (span.right - second_width).max(span.left);
    let first_right = (second_left - font_size).max(span.left);
    let first_span = Span { text: first_text.trim_end().into(), right: first_right, ..span.clone() };
    let second_span = Span { text: second_text.into(), left: second_left, cell_gaps: Vec::new(), ..span };
    vec![first_span, second_span]
}
