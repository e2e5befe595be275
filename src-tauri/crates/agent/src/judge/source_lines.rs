//! [`SourceLines`]: the sentences and table rows of one source that the judge can be shown.

use std::{collections::HashSet, sync::Arc};

use footnote_claim_check::{Fingerprint, build_evidence};
use footnote_domain::{Document, Evidence, Part, PartKind, Source, Span, normalize_whitespace};
use footnote_extraction::{merge_spans, split_into_units};
use footnote_models::estimate_tokens;

/// A shorter paragraph, such as "Yes." or a price, takes its meaning from its position, so each occurrence is sent.
const MIN_REPEATED_SENTENCE_BYTES: usize = 40;

pub struct SourceLines {
    pub source: Source,
    document: Arc<Document>,
    /// In document order.
    pub lines: Vec<SourceLine>,
}

pub struct SourceLine {
    /// Such as `3.14`. The part after the period skips a number where text is omitted.
    pub id: String,
    pub span: Span,
    /// The line as it is sent. It has no line break, so source text cannot pose as another line or as a claim.
    pub formatted_text: String,
    /// For a table row, the indexes of the lines that are its captions and header rows.
    pub header_indexes: Vec<usize>,
}

impl SourceLine {
    pub fn count_tokens(&self) -> u32 {
        estimate_tokens(&self.formatted_text) + 1
    }
}

impl SourceLines {
    /// Selects the lines that overlap `shown_spans`, and those in or next to `matched_spans`, each with its heading and
    /// table headers. Lines that repeat `checked_text` are left out.
    pub fn new(
        source: Source,
        document: Arc<Document>,
        shown_spans: Vec<Span>,
        matched_spans: Vec<Span>,
        checked_text: Option<&Fingerprint>,
    ) -> Self {
        let text = &document.text;
        let matched_spans = merge_spans(text, matched_spans);
        let spans = merge_spans(text, [shown_spans, matched_spans.clone()].concat());
        let units = split_into_units(text, select_parts(&document.parts, &spans));

        let mut is_selected = vec![false; units.len()];
        for (index, unit) in units.iter().enumerate().filter(|(_, unit)| overlaps_any(&unit.span, &spans)) {
            is_selected[index] = true;
            unit.header_range.clone().chain(unit.heading_index).for_each(|index| is_selected[index] = true);
            // An adjacent sentence can hold an antecedent or an exception.
            if unit.kind != PartKind::TableRow && overlaps_any(&unit.span, &matched_spans) {
                let adjacent_indexes = index.saturating_sub(1)..units.len().min(index + 2);
                adjacent_indexes.for_each(|index| is_selected[index] |= units[index].kind == unit.kind);
            }
        }

        let mut lines: Vec<SourceLine> = Vec::new();
        let mut line_indexes = vec![None; units.len()];
        let mut seen_sentences = HashSet::new();
        let mut line_number = 0;
        for (index, unit) in units.iter().enumerate().filter(|(index, _)| is_selected[*index]) {
            let words = normalize_whitespace(&text[unit.span.clone()]);
            let is_repeated = unit.kind == PartKind::Paragraph
                && words.len() >= MIN_REPEATED_SENTENCE_BYTES
                && !seen_sentences.insert(words.clone());
            if is_repeated || checked_text.is_some_and(|fingerprint| fingerprint.is_repeated_by(&words)) {
                continue;
            }
            let gap_text = lines.last().and_then(|previous| text.get(previous.span.end..unit.span.start));
            line_number += if gap_text.is_some_and(|gap| !gap.trim_start().is_empty()) { 2 } else { 1 };
            let id = format!("{}.{line_number}", source.number);
            line_indexes[index] = Some(lines.len());
            lines.push(SourceLine {
                formatted_text: format!("> ({id}) {words}"),
                id,
                span: unit.span.clone(),
                header_indexes: unit.header_range.clone().filter_map(|index| line_indexes[index]).collect(),
            });
        }
        Self { source, document, lines }
    }

    pub fn count_tokens(&self) -> u32 {
        self.lines.iter().map(SourceLine::count_tokens).sum()
    }

    /// The title is quoted with escapes, because it comes from the page.
    pub fn format_header(&self) -> String {
        let Source { number, title, site, published, .. } = &self.source;
        let date = published.map_or_default(|date| format!(", published {date}"));
        format!("Source {number}: {:?}, {:?}{date}", normalize_whitespace(title), normalize_whitespace(site))
    }

    pub fn build_evidence(&self, line_index: usize) -> Evidence {
        let line = &self.lines[line_index];
        let headers = line.header_indexes.iter().map(|index| &self.document.text[self.lines[*index].span.clone()]);
        Evidence {
            table_headers: headers.map(String::from).collect(),
            ..build_evidence(self.source.number, self.source.snapshot_id, &self.document, line.span.clone())
        }
    }
}

/// Returns the parts that overlap `sorted_spans`, and those that determine the headings and table headers of these.
/// Splitting all parts of a long document into sentences would be slow.
fn select_parts<'a>(parts: &'a [Part], sorted_spans: &'a [Span]) -> impl Iterator<Item = &'a Part> {
    let is_needed = move |(index, part): &(usize, &Part)| {
        let precedes_row = parts.get(index + 1).is_some_and(|next_part| next_part.kind == PartKind::TableRow);
        matches!(part.kind, PartKind::Heading | PartKind::TableCaption | PartKind::TableHeader)
            || (precedes_row && part.kind != PartKind::TableRow)
            || overlaps_any(&part.span, sorted_spans)
    };
    parts.iter().enumerate().filter(is_needed).map(|(_, part)| part)
}

fn overlaps_any(span: &Span, sorted_spans: &[Span]) -> bool {
    let index = sorted_spans.partition_point(|other| other.end <= span.start);
    sorted_spans.get(index).is_some_and(|other| other.start < span.end)
}
