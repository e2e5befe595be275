//! Validates the user's corrections of references, and applies them to the sources of a turn.

use std::collections::BTreeMap;

use footnote_domain::{
    Author, Caveat, Event, LogEntry, ReferenceError, ReferenceRecord, Source, WorkKind, find_doi, normalize_whitespace,
    remove_tracking_parameters,
};
use itertools::Itertools;
use jiff::civil::Date;
use url::Url;

/// Enough for the thousands of authors of a physics paper.
const MAX_RECORD_BYTES: usize = 500_000;
const MIN_YEAR: i16 = 1000;

/// The latest correction of each source, keyed by source number.
pub type Corrections<'a> = BTreeMap<u32, Option<&'a ReferenceRecord>>;

pub fn collect_corrections(log: &[LogEntry]) -> Corrections<'_> {
    let corrections = log.iter().filter_map(|entry| match &entry.event {
        Event::ReferenceCorrected { source_number, record } => Some((*source_number, record.as_deref())),
        _ => None,
    });
    corrections.collect()
}

/// Sets `publication.correction`, and every field that the window and the evidence footnotes show.
pub fn apply_correction(source: &mut Source, corrections: &Corrections) {
    let Some(&Some(record)) = corrections.get(&source.number) else { return };
    let to_option = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
    // Users know their files by name.
    if source.get_web_url().is_some() {
        source.title = record.title.clone();
    }
    let authors = record.authors.iter().map(Author::format_full_name).collect_vec();
    source.author = to_option(&authors.join("; "));
    source.published = record.day.and_then(|day| Date::new(record.year?, record.month?, day).ok());
    let publication = &mut source.publication;
    publication.title = Some(record.title.clone());
    publication.authors = authors;
    publication.year = record.year;
    publication.doi = to_option(&record.doi);
    publication.journal = to_option(&record.container_title).filter(|_| record.kind != WorkKind::WebPage);
    publication.volume = to_option(&record.volume);
    publication.issue = to_option(&record.issue);
    publication.pages = to_option(&record.pages);
    publication.is_preprint = record.kind == WorkKind::Preprint;
    publication.is_retracted = record.is_retracted;
    publication.correction = Some(Box::new(record.clone()));
    for (caveat, is_present) in [(Caveat::Preprint, publication.is_preprint), (Caveat::Retracted, record.is_retracted)]
    {
        source.caveats.retain(|other| *other != caveat);
        source.caveats.splice(..0, is_present.then_some(caveat));
    }
}

/// Normalizes the whitespace, the DOI and the URL of `record`, and drops its blank authors.
pub fn validate_record(mut record: ReferenceRecord) -> Result<ReferenceRecord, ReferenceError> {
    let byte_count = serde_json::to_string(&record).map_or_default(|json| json.len());
    if byte_count > MAX_RECORD_BYTES {
        return Err(ReferenceError::TooLong { byte_count, max_bytes: MAX_RECORD_BYTES });
    }
    let ReferenceRecord { title, container_title, publisher, volume, issue, pages, doi, url, authors, .. } =
        &mut record;
    let names = authors.iter_mut().flat_map(|author| match author {
        Author::Person { family_name, given_name } => vec![family_name, given_name],
        Author::Organization { name } => vec![name],
    });
    for text in [title, container_title, publisher, volume, issue, pages, doi, url].into_iter().chain(names) {
        *text = normalize_whitespace(text);
    }
    record.authors.retain(|author| !author.format_full_name().is_empty());
    if record.title.is_empty() {
        return Err(ReferenceError::EmptyTitle);
    }
    for author in &record.authors {
        if let Author::Person { family_name, given_name } = author
            && family_name.is_empty()
        {
            return Err(ReferenceError::MissingFamilyName { given_name: given_name.clone() });
        }
    }
    validate_date(&record)?;
    if !record.doi.is_empty() {
        record.doi = parse_doi(&record.doi)?.into();
    }
    if !record.url.is_empty() {
        let url = Url::parse(&record.url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        record.url = remove_tracking_parameters(&url.ok_or(ReferenceError::InvalidUrl { url: record.url })?).into();
    }
    Ok(record)
}

/// Accepts a DOI alone or as a URL.
pub fn parse_doi(text: &str) -> Result<&str, ReferenceError> {
    find_doi(text).ok_or_else(|| ReferenceError::InvalidDoi { doi: text.into() })
}

fn validate_date(&ReferenceRecord { year, month, day, .. }: &ReferenceRecord) -> Result<(), ReferenceError> {
    let is_valid = match (year, month, day) {
        (None, None, None) => true,
        (None, ..) | (_, None, Some(_)) => false,
        (Some(year), ..) => year >= MIN_YEAR && Date::new(year, month.unwrap_or(1), day.unwrap_or(1)).is_ok(),
    };
    let parts = [year, month.map(i16::from), day.map(i16::from)];
    let mut parts = parts.iter().map(|part| part.map_or("?".into(), |number| number.to_string()));
    is_valid.ok_or_else(|| ReferenceError::InvalidDate { date: parts.join("-").trim_end_matches("-?").into() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build_record() -> ReferenceRecord {
        ReferenceRecord { title: " Pears\nand frost ".into(), ..ReferenceRecord::default() }
    }

    #[test]
    fn normalizes_fields() {
        let record = validate_record(ReferenceRecord {
            authors: vec![Author::from_person_name("", "")],
            doi: "https://doi.org/10.5555/ol.45".into(),
            url: "https://a.test/p?utm_source=x".into(),
            ..build_record()
        });
        let record = record.unwrap();
        assert_eq!([record.title, record.doi, record.url], ["Pears and frost", "10.5555/ol.45", "https://a.test/p"]);
        assert_eq!(record.authors, []);
    }

    #[test]
    fn rejects_invalid_fields() {
        for record in [
            ReferenceRecord::default(),
            ReferenceRecord { year: Some(26), ..build_record() },
            ReferenceRecord { year: Some(2026), month: Some(2), day: Some(30), ..build_record() },
            ReferenceRecord { month: Some(2), ..build_record() },
            ReferenceRecord { doi: "45".into(), ..build_record() },
            ReferenceRecord { url: "file:///notes.txt".into(), ..build_record() },
            ReferenceRecord { authors: vec![Author::from_person_name("", "Ann")], ..build_record() },
        ] {
            assert!(validate_record(record.clone()).is_err(), "{record:?}");
        }
    }
}
