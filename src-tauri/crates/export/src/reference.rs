//! The bibliographic record of a cited source, from which RIS, BibTeX and the citation styles are rendered.

use footnote_domain::{
    Author, ReferenceRecord, Source, Turn, WorkKind, remove_tracking_parameters, strip_retraction_prefix,
};
use footnote_text::{parse_author, parse_byline};
use itertools::Itertools;
use jiff::{civil::Date, tz::TimeZone};

/// No citation style has a variable for a retraction, so the title carries it, as it does at publishers.
const RETRACTION_PREFIX: &str = "RETRACTED: ";

pub struct Reference<'a> {
    pub source: &'a Source,
    pub record: ReferenceRecord,
    pub(crate) access_date: Date,
}

impl<'a> Reference<'a> {
    /// Returns one reference per source that `turns` cite, in order of first citation. Each describes the most recent
    /// version of its source. `time_zone` determines the access date.
    pub fn collect_cited(turns: &'a [Turn], time_zone: &TimeZone) -> Vec<Self> {
        let source_numbers = turns.iter().flat_map(|turn| &turn.cited_numbers).copied().unique();
        let find_latest_source =
            |number| turns.iter().rev().flat_map(|turn| &turn.sources).find(|source| source.number == number);
        source_numbers.filter_map(find_latest_source).map(|source| Self::new(source, time_zone)).collect()
    }

    pub fn new(source: &'a Source, time_zone: &TimeZone) -> Self {
        Self {
            source,
            record: build_reference_record(source),
            access_date: time_zone.to_datetime(source.fetched_at).date(),
        }
    }

    /// Returns the title with the mark of a retraction.
    pub(crate) fn format_title(&self) -> String {
        format!("{}{}", if self.record.is_retracted { RETRACTION_PREFIX } else { "" }, self.record.title)
    }

    /// Returns `None` for a file, for which a date of access means nothing to a reader.
    pub(crate) fn get_access_date(&self) -> Option<Date> {
        (!self.record.url.is_empty()).then_some(self.access_date)
    }
}

/// Returns the user's correction if there is one, and otherwise the record that the metadata of `source` gives.
pub fn build_reference_record(source: &Source) -> ReferenceRecord {
    let publication = &source.publication;
    if let Some(record) = &publication.correction {
        return (**record).clone();
    }
    let title = publication.title.as_ref().unwrap_or(&source.title);
    let title_without_prefix = strip_retraction_prefix(title);
    let kind = classify_work(source);
    let year = publication.year.or(source.published.map(Date::year));
    let date = source.published.filter(|date| Some(date.year()) == year);
    let site_name = source.get_web_url().map(|_| publication.site_name.as_ref().unwrap_or(&source.site));
    let (container_title, publisher) = match kind {
        WorkKind::WebPage => (site_name, None),
        WorkKind::Preprint => (None, publication.publisher.as_ref().or(publication.journal.as_ref()).or(site_name)),
        WorkKind::Article => (publication.journal.as_ref(), None),
        _ => (publication.journal.as_ref(), publication.publisher.as_ref()),
    };
    ReferenceRecord {
        kind,
        title: title_without_prefix.unwrap_or(title).into(),
        authors: parse_authors(source),
        year,
        month: date.map(Date::month),
        day: date.map(Date::day),
        container_title: container_title.cloned().unwrap_or_default(),
        publisher: publisher.cloned().unwrap_or_default(),
        volume: publication.volume.clone().unwrap_or_default(),
        issue: publication.issue.clone().unwrap_or_default(),
        pages: publication.pages.clone().unwrap_or_default(),
        doi: publication.doi.clone().unwrap_or_default(),
        url: source.get_web_url().map_or_default(|url| remove_tracking_parameters(url).into()),
        is_retracted: publication.is_retracted || title_without_prefix.is_some(),
    }
}

fn classify_work(source: &Source) -> WorkKind {
    let publication = &source.publication;
    // arXiv, bioRxiv, medRxiv and their like declare themselves as journals.
    let is_preprint_server = publication.journal.as_ref().is_some_and(|name| name.to_lowercase().ends_with("rxiv"));
    match publication.kind {
        _ if publication.is_preprint || is_preprint_server => WorkKind::Preprint,
        Some(kind) => kind,
        None if publication.journal.is_some() => WorkKind::Article,
        None if source.get_web_url().is_some() => WorkKind::WebPage,
        None => WorkKind::Document,
    }
}

fn parse_authors(source: &Source) -> Vec<Author> {
    let publication = &source.publication;
    if publication.authors.is_empty() {
        return source.author.as_deref().map_or_default(|byline| parse_byline(byline, &publication.organization_names));
    }
    let parse_name = |name: &String| match publication.organization_names.contains(name) {
        true => Some(Author::Organization { name: name.clone() }),
        false => parse_author(name),
    };
    // Pages repeat an author for each affiliation, whereas two authors elsewhere in a list can share a name.
    publication.authors.iter().filter_map(parse_name).dedup().collect()
}
