//! The tables of several turns, and the sources and warnings that a spreadsheet gives beside each row.

use footnote_domain::{Inline, Source, TableRow, Turn, collect_inline_citations, collect_tables, to_plain_text};
use itertools::Itertools;

use crate::report::format_inline_warning;

pub struct RowEvidence<'a> {
    pub sources: Vec<&'a Source>,
    /// Empty if the row has none. If the row has several claims, each warning names its column.
    pub warnings: String,
}

/// Yields the rows of each table of `turns`, with its turn.
pub fn list_tables(turns: &[Turn]) -> impl Iterator<Item = (&Turn, &[TableRow])> {
    turns.iter().flat_map(|turn| collect_tables(&turn.answer).into_iter().map(move |rows| (turn, rows)))
}

pub fn collect_row_evidence<'a>(turn: &'a Turn, row: &TableRow, header_row: &TableRow) -> RowEvidence<'a> {
    let cell_claims: Vec<_> = row
        .iter()
        .zip(header_row)
        .filter_map(|(cell, header)| match cell[..] {
            [Inline::Claim { index, shows_warning: true, .. }] => Some((header, turn.claims.get(index as usize)?)),
            _ => None,
        })
        .collect();
    let mut source_numbers = collect_inline_citations(&row.concat());
    source_numbers.extend(cell_claims.iter().flat_map(|(_, checked_claim)| &checked_claim.claim.citations));
    let mut warnings = cell_claims.iter().filter_map(|(header, checked_claim)| {
        let warning = format_inline_warning(checked_claim)?;
        Some(if cell_claims.len() > 1 { format!("{} {warning}", to_plain_text(header)) } else { warning })
    });
    RowEvidence {
        sources: turn.sources.iter().filter(|source| source_numbers.contains(&source.number)).collect(),
        warnings: warnings.join(" "),
    }
}
