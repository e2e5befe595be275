//! Splits a table of an answer into one claim per cell, and determines the text and the citations of each.

use footnote_domain::{Inline, collect_inline_citations, to_plain_text};
use footnote_text::TextLocale;
use itertools::Itertools;

use crate::parsed_claim::ParsedClaim;

/// A table cell with only these characters is a placeholder.
const PLACEHOLDER_CHARS: &str = "-–— ,;";

type Row = Vec<Vec<Inline>>;

pub struct CellClaim {
    pub parsed_claim: ParsedClaim,
    /// The cell with its row's subject and its column header: "Ferry: Skarvik; Seats: 120".
    pub text: String,
    /// Empty if the table has none that apply to the cell.
    pub citations: Vec<u32>,
    /// Whether it names a row or a column, so that only its figure is a statement.
    pub is_label: bool,
}

/// Returns the claims of each row of `rows`, whose first is the header row. `context_text` is the table's heading and
/// introduction.
pub fn split_into_cell_claims(rows: &[Row], context_text: &str, locale: TextLocale) -> Vec<Vec<CellClaim>> {
    let Some((header_row, body_rows)) = rows.split_first() else { return Vec::new() };
    let subject_index = usize::from(has_row_numbers(body_rows));
    let table = Table { header_row, subject_index, context_text, locale };
    let body_claims = body_rows.iter().map(|row| table.parse_body_row(row));
    std::iter::once(table.parse_header_row(body_rows)).chain(body_claims).collect()
}

/// Whether the first column counts the rows from 1.
fn has_row_numbers(body_rows: &[Row]) -> bool {
    body_rows.iter().zip(1..).all(|(row, row_number): (_, usize)| {
        row.len() > 1 && format_cell(&row[0]).trim_matches(['#', '.']).parse() == Ok(row_number)
    })
}

fn format_cell(cell: &[Inline]) -> String {
    to_plain_text(cell).lines().map(str::trim).filter(|line| !line.is_empty()).join("; ")
}

fn collect_citations<'a>(cells: impl IntoIterator<Item = &'a Vec<Inline>>) -> Vec<u32> {
    cells.into_iter().flat_map(|cell| collect_inline_citations(cell)).unique().collect()
}

pub fn format_labeled_value(label: &str, value: &str) -> String {
    if label.is_empty() { value.into() } else { format!("{label}: {value}") }
}

struct Table<'a> {
    header_row: &'a Row,
    /// The column that says what each row is about.
    subject_index: usize,
    context_text: &'a str,
    locale: TextLocale,
}

impl Table<'_> {
    /// A header is a claim only if it has a figure. Without a citation, it takes those of the whole table.
    fn parse_header_row(&self, body_rows: &[Row]) -> Vec<CellClaim> {
        let mut claims = Vec::new();
        for (column_index, cell) in self.header_row.iter().enumerate() {
            let text = format_cell(cell);
            let parsed_claim = ParsedClaim::from_cell("", &text, self.context_text, self.locale);
            if parsed_claim.iter_figures().next().is_none() {
                continue;
            }
            let mut citations = collect_inline_citations(cell);
            let has_own_citation = !citations.is_empty();
            if !has_own_citation {
                citations = collect_citations(self.header_row.iter().chain(body_rows.iter().flatten()));
            }
            let parsed_claim = ParsedClaim { column_index, has_own_citation, ..parsed_claim };
            claims.push(CellClaim { parsed_claim, text, citations, is_label: true });
        }
        claims
    }

    /// The subject is part of the other cells' claims. It is a claim itself if it has a figure or is the only value.
    fn parse_body_row(&self, row: &Row) -> Vec<CellClaim> {
        let values: Vec<String> = row.iter().map(|cell| format_cell(cell)).collect();
        let is_placeholder = |value: &String| value.chars().all(|character| PLACEHOLDER_CHARS.contains(character));
        let is_subject_only = values.iter().skip(self.subject_index + 1).all(is_placeholder);
        let get_header = |index: usize| self.header_row.get(index).map_or_default(|header| format_cell(header));
        let row_citations = collect_citations(row);

        let mut claims = Vec::new();
        for (column_index, value) in values.iter().enumerate().skip(self.subject_index) {
            let is_subject = column_index == self.subject_index;
            let subject = if is_subject { "" } else { &values[self.subject_index] };
            let header = get_header(column_index);
            let parsed_claim =
                ParsedClaim::from_cell(subject, value, &format!("{header} | {}", self.context_text), self.locale);
            let is_label = is_subject && !is_subject_only;
            if (is_label && parsed_claim.iter_figures().next().is_none()) || is_placeholder(value) {
                continue;
            }
            let citations_by_precedence = [
                collect_inline_citations(&row[column_index]),
                collect_citations(self.header_row.get(column_index)),
                row_citations.clone(),
                collect_citations(self.header_row),
            ];
            let precedence = citations_by_precedence.iter().position(|citations| !citations.is_empty());
            let mut text = format_labeled_value(&header, value);
            if !subject.is_empty() {
                text = format!("{}; {text}", format_labeled_value(&get_header(self.subject_index), subject));
            }
            claims.push(CellClaim {
                parsed_claim: ParsedClaim { column_index, has_own_citation: precedence == Some(0), ..parsed_claim },
                text,
                is_label,
                citations: precedence.map_or_default(|index| citations_by_precedence[index].clone()),
            });
        }
        claims
    }
}
