//! A search query and its filters.

use footnote_domain::SiteRules;
use footnote_text::is_stop_word;
use itertools::Itertools;
use jiff::{ToSpan, ZonedDateTime, civil::Date};

// Brave's query length limits. They bound the `site:` operators that are appended for any engine.
const MAX_QUERY_BYTES: usize = 400;
const MAX_QUERY_WORDS: usize = 50;

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct SearchQuery {
    pub text: String,
    pub max_results: usize,
    pub recency: Option<Recency>,
    pub topic: Topic,
    /// Two or three lowercase ASCII letters. Private because it is interpolated into a host name.
    language: Option<String>,
    /// Two lowercase ASCII letters.
    region: Option<String>,
    pub site_rules: SiteRules,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Recency {
    Day,
    Week,
    Month,
    Year,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    #[default]
    Web,
    News,
    Scholarly,
}

impl Recency {
    /// The one-letter code that Brave, Google and DuckDuckGo use.
    pub(super) fn to_letter_code(self) -> char {
        match self {
            Self::Day => 'd',
            Self::Week => 'w',
            Self::Month => 'm',
            Self::Year => 'y',
        }
    }

    pub(super) fn compute_start_date(self) -> Date {
        let day_count = match self {
            Self::Day => 1,
            Self::Week => 7,
            Self::Month => 31,
            Self::Year => 366,
        };
        ZonedDateTime::now().date() - day_count.days()
    }
}

impl SearchQuery {
    /// `locale` is a language tag such as `de` or `de-AT`. Malformed subtags are ignored.
    pub fn new(text: &str, max_results: usize, locale: Option<&str>) -> Self {
        let mut subtags = locale.unwrap_or_default().split(['-', '_']).map(str::to_ascii_lowercase);
        let language = subtags.next().filter(|subtag| is_valid_subtag(subtag, 3));
        let region = subtags.find(|subtag| is_valid_subtag(subtag, 2));
        Self { text: text.into(), max_results, language, region, ..Self::default() }
    }

    pub(super) fn get_language(&self) -> Option<&str> {
        self.language.as_deref()
    }

    pub(super) fn get_region(&self) -> Option<&str> {
        self.region.as_deref()
    }

    /// The recency filter for engines that have no news category, where the past month approximates `Topic::News`.
    pub(super) fn get_effective_recency(&self) -> Option<Recency> {
        self.recency.or((self.topic == Topic::News).then_some(Recency::Month))
    }

    /// The words of `text` for an engine that requires each one to match: without stop words, repetitions, `site:`
    /// operators and surrounding punctuation, which could be query syntax. If only stop words remain, they are kept.
    pub(super) fn list_key_terms(&self) -> Vec<&str> {
        let words = self.text.split_whitespace().filter(|word| !word.contains("site:")).map(|word| {
            // `+` and `#` end names such as C++.
            word.trim_start_matches(|character: char| !character.is_alphanumeric())
                .trim_end_matches(|character: char| !character.is_alphanumeric() && !matches!(character, '+' | '#'))
        });
        let words = words.filter(|word| !word.is_empty()).unique_by(|word| word.to_lowercase()).collect_vec();
        let is_acronym = |word: &str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_uppercase());
        let key_terms = words.iter().copied().filter(|word| is_acronym(word) || !is_stop_word(word)).collect_vec();
        if key_terms.is_empty() { words } else { key_terms }
    }

    /// `text` plus the `site:` operators that fit the length limits. Omitting an operator is safe, because hits are
    /// also filtered by `site_rules`.
    pub(super) fn format_with_site_operators(&self) -> String {
        let inclusion = self.site_rules.allowed_sites.iter().map(|site| format!("site:{site}")).join(" OR ");
        let exclusions = self.site_rules.blocked_sites.iter().map(|site| format!("-site:{site}"));
        let mut text = self.text.clone();
        for operator in [inclusion].into_iter().chain(exclusions) {
            let candidate = format!("{text} {operator}");
            if candidate.len() <= MAX_QUERY_BYTES && candidate.split(' ').count() <= MAX_QUERY_WORDS {
                text = candidate.trim_end().into();
            }
        }
        text
    }
}

fn is_valid_subtag(subtag: &str, max_length: usize) -> bool {
    (2..=max_length).contains(&subtag.len()) && subtag.bytes().all(|byte| byte.is_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accepts_only_alphabetic_locale_subtags() {
        let query = SearchQuery::new("", 1, Some("zh-Hant-TW"));
        assert_eq!((query.get_language(), query.get_region()), (Some("zh"), Some("tw")));
        let query = SearchQuery::new("", 1, Some("a.b/x"));
        assert_eq!((query.get_language(), query.get_region()), (None, None));
    }

    #[test]
    fn omits_site_operators_that_exceed_length_limit() {
        let mut query = SearchQuery::new("ferry", 1, None);
        query.site_rules.allowed_sites = vec!["a.example".into(), "b.example".into()];
        query.site_rules.blocked_sites = vec!["x".repeat(MAX_QUERY_BYTES), "c.example".into()];
        assert_eq!(query.format_with_site_operators(), "ferry site:a.example OR site:b.example -site:c.example");
    }

    #[test]
    fn lists_key_terms_without_stop_words_or_query_syntax() {
        for (text, expected) in [
            ("Why do leaves change colour in autumn?", "leaves change colour autumn"),
            ("What does the WHO say of \"C++\", -C# and c++?", "WHO say C++ C#"),
            ("ferry site:a.example -site:b.example", "ferry"),
            ("The Who", "The Who"),
        ] {
            assert_eq!(SearchQuery::new(text, 1, None).list_key_terms().join(" "), expected);
        }
    }
}
