//! The bibliographic record of a source, as the reference formats render it and the user corrects it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum WorkKind {
    Article,
    Preprint,
    ConferencePaper,
    Chapter,
    Book,
    Report,
    Thesis,
    WebPage,
    #[default]
    Document,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Author {
    Person {
        family_name: String,
        given_name: String,
    },
    /// A name that citation styles must not invert or abbreviate, including any that is not known to be a person's.
    Organization {
        name: String,
    },
}

/// An empty string is an absent field.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ReferenceRecord {
    pub kind: WorkKind,
    pub title: String,
    pub authors: Vec<Author>,
    pub year: Option<i16>,
    /// From 1. Requires `year`.
    pub month: Option<i8>,
    /// From 1. Requires `month`.
    pub day: Option<i8>,
    /// The journal, proceedings, book or website that contains the work.
    pub container_title: String,
    pub publisher: String,
    pub volume: String,
    pub issue: String,
    pub pages: String,
    pub doi: String,
    /// Never a `file:` URL.
    pub url: String,
    pub is_retracted: bool,
}

/// The reference of one source of a conversation.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ReferenceView {
    pub source_number: u32,
    /// The URL of a web page, or the relative path of a file.
    pub location: String,
    pub record: ReferenceRecord,
    pub is_corrected: bool,
}

impl Author {
    pub fn from_person_name(family_name: &str, given_name: &str) -> Self {
        Self::Person { family_name: family_name.trim().into(), given_name: given_name.trim().into() }
    }

    /// Returns the name in reading order, such as "Ann Lee".
    pub fn format_full_name(&self) -> String {
        match self {
            Self::Person { family_name, given_name } => format!("{given_name} {family_name}").trim().into(),
            Self::Organization { name } => name.clone(),
        }
    }
}

/// Returns the first DOI in `text`, without a resolver URL or the punctuation that follows it.
pub fn find_doi(text: &str) -> Option<&str> {
    text.match_indices("10.").find_map(|(start, _)| {
        let mut doi = text[start..].split_whitespace().next()?.trim_end_matches(['.', ',', ';', ']', '"']);
        if doi.matches(')').count() > doi.matches('(').count() {
            doi = doi.trim_end_matches([')', '.']);
        }
        let (registrant, suffix) = doi["10".len()..].strip_prefix('.')?.split_once('/')?;
        let is_registrant = registrant.len() >= 4 && registrant.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.'));
        (is_registrant && !suffix.is_empty()).then_some(doi)
    })
}

/// Returns `title` without a publisher's prefix such as "RETRACTED ARTICLE:", or `None` if it has none.
pub fn strip_retraction_prefix(title: &str) -> Option<&str> {
    let (prefix, remainder) = title.split_once(':')?;
    matches!(&*prefix.to_lowercase(), "retracted" | "retracted article" | "retracted chapter" | "withdrawn")
        .then_some(remainder.trim_start())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_doi_without_surrounding_text() {
        assert_eq!(find_doi("p. 10. See https://doi.org/10.5555/ol.26_45."), Some("10.5555/ol.26_45"));
        assert_eq!(find_doi("(doi:10.5555/S01(26)4-1)"), Some("10.5555/S01(26)4-1"));
        for text in ["10.", "10.5/12", "10.5555/", "version 10.2"] {
            assert_eq!(find_doi(text), None, "{text}");
        }
    }

    #[test]
    fn distinguishes_retracted_work_from_retraction_notice() {
        assert_eq!(strip_retraction_prefix("RETRACTED ARTICLE: Pears"), Some("Pears"));
        assert_eq!(strip_retraction_prefix("Retraction Note: Pears"), None);
    }
}
