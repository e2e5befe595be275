//! Finds citation markers in the syntaxes that models write: `[1]`, `[1, 2]`, `[1-3]`, `[^1]`, `[1, p. 4]`,
//! `[Source 1]`, `［1］` and `【1】`.

use std::sync::LazyLock;

use footnote_domain::Span;
use regex::Regex;

/// A word for "source" before a number.
const SOURCE_PREFIX: &str = r"(?i:(?:sources?|quellen?|fuentes?|refs?\.?):? ?|\^)?";
/// A page or a section after a number, which the evidence makes redundant.
const LOCATOR: &str = r"(?:[,:]? ?(?i:pp?\.?|pages?|s\.|seite|para\.?|section|table|slide|§) ?[0-9]+(?:[.–-][0-9]+)*)?";

/// Group 1 is the list of numbers and ranges.
static CITATION_MARKER: LazyLock<Regex> = LazyLock::new(|| {
    let entry = format!("{SOURCE_PREFIX}[0-9０-９]{{1,4}}{LOCATOR}");
    Regex::new(&format!(r"[\[【［]({entry}(?: ?[,;，、–-] ?{entry})*)(?:†[^】\]]*)?[\]】］]")).unwrap()
});
/// Groups 1 and 2 are the bounds of a range, or group 1 is a single number.
static SOURCE_RANGE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!("([0-9０-９]+)(?: ?[–-] ?{SOURCE_PREFIX}([0-9０-９]+))?{LOCATOR}")).unwrap());

pub struct CitationMarker {
    pub span: Span,
    /// Never empty.
    pub source_numbers: Vec<u32>,
}

/// Returns the markers in `text` in which every number satisfies `is_source`. This excludes brackets such as `[2019]`.
pub fn find_citation_markers(text: &str, is_source: impl Fn(u32) -> bool) -> Vec<CitationMarker> {
    let markers = CITATION_MARKER.captures_iter(text).filter_map(|captures| {
        let source_numbers = parse_source_numbers(&captures[1], &is_source)?;
        Some(CitationMarker { span: captures.get_match().range(), source_numbers })
    });
    markers.collect()
}

/// Expands a `list` such as "1, 3-5". Returns `None` if the result is empty or a number fails `is_source`.
fn parse_source_numbers(list: &str, is_source: impl Fn(u32) -> bool) -> Option<Vec<u32>> {
    let mut source_numbers = Vec::new();
    for range in SOURCE_RANGE.captures_iter(list) {
        let first_number = parse_digits(&range[1]);
        for number in first_number..=range.get(2).map_or(first_number, |last| parse_digits(last.as_str())) {
            if !is_source(number) {
                return None;
            }
            source_numbers.push(number);
        }
    }
    (!source_numbers.is_empty()).then_some(source_numbers)
}

/// Parses ASCII or fullwidth digits. In both blocks, the low four bits of a code point are the digit's value.
fn parse_digits(digits: &str) -> u32 {
    digits.chars().fold(0, |number: u32, digit| number.saturating_mul(10).saturating_add(u32::from(digit) & 0xf))
}
