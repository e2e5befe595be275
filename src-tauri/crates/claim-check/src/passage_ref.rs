//! A reference to one passage of a source, with access to its context and conversion to `Evidence`.

use footnote_domain::{Document, Evidence, PartKind, Span};

use crate::{
    sentence::{Sentence, Word},
    source_index::{Passage, SourceIndex},
    terms::Term,
};

const MAX_QUOTE_CHARS: usize = 600;

#[derive(Clone, Copy)]
pub struct PassageRef<'a> {
    pub source: &'a SourceIndex,
    /// The index in `source.passages`.
    pub index: usize,
}

impl PartialEq for PassageRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.source.source_number == other.source.source_number && self.index == other.index
    }
}

/// Iterates over all passages of `sources`, in order.
pub fn iter_passages<'a>(sources: &[&'a SourceIndex]) -> impl Iterator<Item = PassageRef<'a>> {
    sources.iter().flat_map(|&source| (0..source.passages.len()).map(move |index| PassageRef { source, index }))
}

impl<'a> PassageRef<'a> {
    fn with_index(self, index: usize) -> Self {
        Self { index, ..self }
    }

    fn get_passage(self) -> &'a Passage {
        &self.source.passages[self.index]
    }

    pub fn get_sentence(self) -> &'a Sentence {
        &self.get_passage().sentence
    }

    /// Returns the span in the source's text. The spans of its words and numbers are relative to this.
    pub fn get_span(self) -> Span {
        self.get_passage().unit.span.clone()
    }

    pub fn get_text(self) -> &'a str {
        &self.source.document.text[self.get_span()]
    }

    pub fn get_kind(self) -> PartKind {
        self.get_passage().unit.kind
    }

    pub fn is_row(self) -> bool {
        matches!(self.get_kind(), PartKind::TableRow | PartKind::TableHeader)
    }

    /// Iterates over the captions and header rows of its table.
    pub fn iter_table_headers(self) -> impl Iterator<Item = Self> {
        self.get_passage().unit.header_range.clone().map(move |index| self.with_index(index))
    }

    /// Iterates over the introduction of its list and then its heading, where these exist.
    pub fn iter_parents(self) -> impl Iterator<Item = Self> {
        let passage = self.get_passage();
        passage.list_intro_index.into_iter().chain(passage.unit.heading_index).map(move |index| self.with_index(index))
    }

    /// Returns the preceding prose sentence, which can contain the antecedent of a pronoun in this one.
    pub fn get_previous_sentence(self) -> Option<Self> {
        let previous = self.with_index(self.index.checked_sub(1)?);
        (self.get_kind() == PartKind::Paragraph && previous.get_kind() == PartKind::Paragraph).then_some(previous)
    }

    pub fn contains_term(self, term: Term) -> bool {
        self.get_sentence().contains_term(term)
    }

    /// Whether `term` is in the passage, its table headers or its parents.
    pub fn covers_term(self, term: Term) -> bool {
        self.contains_term(term)
            || self.iter_table_headers().chain(self.iter_parents()).any(|passage| passage.contains_term(term))
    }

    /// For a table row, iterates over the words of its captions and of the column headers of `cell_index`.
    pub fn iter_column_words(self, cell_index: usize) -> impl Iterator<Item = &'a Word> {
        let row_cell_count = self.get_sentence().cell_count;
        self.iter_table_headers().flat_map(move |header| {
            let sentence = header.get_sentence();
            // A header row with fewer cells is assumed to lack the leftmost ones.
            let header_cell_index = cell_index.checked_sub(row_cell_count.saturating_sub(sentence.cell_count));
            let is_caption = header.get_kind() != PartKind::TableHeader;
            sentence.words.iter().filter(move |word| is_caption || Some(word.cell_index) == header_cell_index)
        })
    }

    /// Returns the multiplier that a note such as "in thousands" gives to numbers without a scale word.
    pub fn get_noted_scale(self) -> Option<f64> {
        self.get_passage().noted_scale
    }

    pub fn to_evidence(self) -> Evidence {
        let source = self.source;
        Evidence {
            table_headers: self.iter_table_headers().map(|header| header.get_text().into()).collect(),
            ..build_evidence(source.source_number, source.snapshot_id, &source.document, self.get_span())
        }
    }
}

/// Builds the evidence for `span` of `document`, with the quote truncated to `MAX_QUOTE_CHARS`.
pub fn build_evidence(source_number: u32, snapshot_id: u32, document: &Document, span: Span) -> Evidence {
    let quote = document.text[span.clone()].chars().take(MAX_QUOTE_CHARS).collect();
    let page = document.get_page_number(span.start);
    let is_recognized = document.is_recognized(span.start);
    Evidence { source_number, snapshot_id, page, span, quote, table_headers: Vec::new(), is_recognized }
}
