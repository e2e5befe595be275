//! An inverted index of one source, built once and used for all claims that cite it.

use std::sync::Arc;

use footnote_domain::{Document, Metadata, PartKind, Span};
use footnote_extraction::{TextUnit, split_into_units};
use footnote_text::TextLocale;
use rustc_hash::FxHashMap;

use crate::{sentence::Sentence, terms::Term};

/// Of a longer document, only the spans that were shown to the model are indexed, since it cannot have used the others.
const MAX_FULLY_INDEXED_BYTES: usize = 300_000;
/// The number of passages other than table rows to which a note such as "in thousands" extends.
const SCALE_NOTE_PASSAGES: usize = 6;

pub struct SourceIndex {
    pub source_number: u32,
    pub(crate) snapshot_id: u32,
    pub(crate) document: Arc<Document>,
    pub(crate) label: String,
    pub(crate) locale: TextLocale,
    pub(crate) passages: Vec<Passage>,
    /// The title, author, site and date, which are context for every passage.
    pub(crate) metadata: Sentence,
    /// For each term, ascending indexes into `passages`.
    postings: FxHashMap<Term, Vec<u32>>,
}

/// A sentence, a heading or a table row.
pub(crate) struct Passage {
    pub unit: TextUnit,
    pub sentence: Sentence,
    /// For a list item, the index of the passage that introduces its list.
    pub list_intro_index: Option<usize>,
    /// The multiplier of a note such as "in thousands" in this passage or shortly before it.
    pub noted_scale: Option<f64>,
}

impl SourceIndex {
    /// `shown_spans` must be sorted. `label` is the title and site as they were shown to the model.
    pub fn new(
        source_number: u32,
        snapshot_id: u32,
        document: Arc<Document>,
        shown_spans: &[Span],
        label: &str,
    ) -> Self {
        let locale = TextLocale::from_text(&document.text);
        let passages = parse_passages(&document, shown_spans, locale);
        let postings = build_postings(&passages);
        let metadata = parse_metadata(&document.metadata, label, locale);
        Self { source_number, snapshot_id, document, label: label.into(), locale, passages, metadata, postings }
    }

    pub(crate) fn get_postings(&self, term: Term) -> &[u32] {
        self.postings.get(&term).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn contains_term(&self, term: Term) -> bool {
        self.postings.contains_key(&term) || self.metadata.contains_term(term)
    }

    /// Whether `host` occurs in the label, the text or the URL of a link.
    pub(crate) fn contains_host(&self, host: &str) -> bool {
        let mut link_hosts = self.document.links.iter().filter_map(|link| link.url.host_str());
        self.label.contains(host)
            || self.document.text.contains(host)
            || link_hosts.any(|link_host| link_host.trim_start_matches("www.") == host)
    }

    /// Returns the smoothed inverse document frequency of `term`, treating each passage as a document.
    pub(crate) fn compute_idf(&self, term: Term) -> f32 {
        ((self.passages.len() as f32 + 1.0) / (self.get_postings(term).len() as f32 + 0.5)).ln() + 0.5
    }
}

fn parse_passages(document: &Document, shown_spans: &[Span], locale: TextLocale) -> Vec<Passage> {
    let text = &document.text;
    let should_index = |span: &Span| text.len() <= MAX_FULLY_INDEXED_BYTES || overlaps_any(span, shown_spans);
    let parts = document.parts.iter().filter(|part| should_index(&part.span));

    let mut passages: Vec<Passage> = Vec::new();
    let mut scale_note = None;
    let mut note_distance = 0;
    for unit in split_into_units(text, parts) {
        let sentence = if should_index(&unit.span) {
            Sentence::new(&text[unit.span.clone()], locale)
        } else {
            Sentence::default()
        };
        let list_intro_index = match passages.last() {
            Some(previous) if unit.kind == PartKind::ListItem => {
                let is_list_intro = text[previous.unit.span.clone()].ends_with([':', '：']);
                if is_list_intro { Some(passages.len() - 1) } else { previous.list_intro_index }
            }
            _ => None,
        };
        if unit.kind != PartKind::TableRow {
            note_distance = if sentence.table_scale.is_some() { 0 } else { note_distance + 1 };
            scale_note = sentence.table_scale.or(scale_note).filter(|_| note_distance <= SCALE_NOTE_PASSAGES);
        }
        let noted_scale = sentence.table_scale.or(scale_note);
        passages.push(Passage { unit, sentence, list_intro_index, noted_scale });
    }
    passages
}

fn overlaps_any(span: &Span, sorted_spans: &[Span]) -> bool {
    let index = sorted_spans.partition_point(|other| other.end <= span.start);
    sorted_spans.get(index).is_some_and(|other| other.start < span.end)
}

fn build_postings(passages: &[Passage]) -> FxHashMap<Term, Vec<u32>> {
    let mut postings_by_term: FxHashMap<Term, Vec<u32>> = FxHashMap::default();
    for (passage_index, passage) in (0..).zip(passages) {
        for word in &passage.sentence.words {
            let postings = postings_by_term.entry(word.term).or_default();
            if postings.last() != Some(&passage_index) {
                postings.push(passage_index);
            }
        }
    }
    postings_by_term
}

fn parse_metadata(metadata: &Metadata, label: &str, locale: TextLocale) -> Sentence {
    let published_date = metadata.published.map(|date| date.strftime("%B %-d, %Y").to_string());
    let fields = [&metadata.title, &metadata.author, &metadata.site, &published_date]
        .map(|field| field.as_deref().unwrap_or_default());
    Sentence::new(&format!("{label}; {}", fields.join("; ")), locale)
}
