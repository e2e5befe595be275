//! A claim, parsed for comparison with its sources.

use std::sync::LazyLock;

use footnote_domain::Span;
use footnote_text::{NumberRole, NumericValue, TextLocale};
use regex::{Captures, Regex};

use crate::{
    quotations::{Quotation, find_quotations},
    sentence::Sentence,
};

/// Group 1 is the host without "www.".
static URL_PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"https?://(?:www\.)?([\w.-]*\w)[!-~]*").unwrap());
/// The writer's own numbering: a leading "1.", "2.1." or "Step 3:", and "(1)" before a word.
static NUMBERING_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:\d{1,2}(?:\.\d{1,2})*[.)](?:\s|$)|(?:Step|Option|Phase|Day) \d{1,2}\b)|\(\d\) ").unwrap()
});
/// An integer up to this value and without a unit can be the writer's count of what the sources list.
const MAX_OWN_COUNT: f64 = 12.0;

/// A sentence, a heading or a table cell of an answer.
pub struct ParsedClaim {
    pub text: String,
    pub sentence: Sentence,
    pub quotations: Vec<Quotation>,
    /// The heading, list introduction or column header that applies to the claim.
    pub context: Sentence,
    pub locale: TextLocale,
    pub is_cell: bool,
    /// Its column if it is a cell, and otherwise 0.
    pub column_index: usize,
    /// False if it has no citation or only inherits one, so that the writer may have meant another source.
    pub has_own_citation: bool,
}

impl ParsedClaim {
    pub fn new(text: &str, context: &str, locale: TextLocale) -> Self {
        // The digits of a URL or of numbering are not numbers. Spaces preserve the offsets of the other words.
        let create_blank = |captures: &Captures| " ".repeat(captures[0].len());
        let text_without_urls = URL_PATTERN.replace_all(text, create_blank);
        Self {
            text: text.into(),
            sentence: Sentence::new(&NUMBERING_PATTERN.replace_all(&text_without_urls, create_blank), locale),
            quotations: find_quotations(text),
            context: Sentence::new(context, locale),
            locale,
            is_cell: false,
            column_index: 0,
            has_own_citation: true,
        }
    }

    /// Parses a table cell as a row with two cells, `row_label` and `value`. Either can be capitalized without being a
    /// name, and a `value` of "Yes" or "N/A" adds no word. Only the numbers and quotations of `value` are checked.
    pub fn from_cell(row_label: &str, value: &str, context: &str, locale: TextLocale) -> Self {
        let value = if value.eq_ignore_ascii_case("n/a") { "" } else { value };
        let locale = TextLocale { capitalizes_nouns: true, ..locale };
        let mut claim = Self { is_cell: true, ..Self::new(&format!("{row_label} | {value}"), context, locale) };
        claim.sentence.convert_amounts_to_labels(row_label.len());
        claim.quotations.retain(|quotation| quotation.span.start > row_label.len());
        claim
    }

    pub fn get_text(&self, span: &Span) -> &str {
        &self.text[span.clone()]
    }

    /// Iterates over the amounts in digits, except small counts.
    pub fn iter_figures(&self) -> impl Iterator<Item = &NumericValue> {
        self.sentence.numbers.iter().filter(|number| number.role == NumberRole::Amount && !is_small_count(number))
    }

    pub fn iter_url_hosts(&self) -> impl Iterator<Item = &str> {
        URL_PATTERN.captures_iter(&self.text).filter_map(|url| url.get(1)).map(|host| host.as_str())
    }
}

pub fn is_small_count(number: &NumericValue) -> bool {
    number.unit.is_none() && is_small_integer(number)
}

pub fn is_small_integer(number: &NumericValue) -> bool {
    number.precision == 1.0 && number.get_value() <= MAX_OWN_COUNT
}
