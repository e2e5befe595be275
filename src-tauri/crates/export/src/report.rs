//! The format-independent form of an exported document, which every writer renders.

use std::collections::HashMap;

use footnote_domain::{Block, CheckedClaim, CitationStyle, ExportLabel, Inline, OpenWarning, Status, Turn};
use serde_json::Value;

use crate::tree::map_containers;

#[derive(Default)]
pub struct Report {
    pub title: String,
    /// The number of an [`Inline::Citation`] in these is a 1-based index into the citations of `bibliography` if there
    /// is one, and else into `footnotes`. The index of an [`Inline::Claim`] is one into `warnings`.
    pub(crate) blocks: Vec<Block>,
    pub(crate) footnotes: Vec<Vec<Inline>>,
    /// Set in a document to hand in, whose first block is its title, and in a reference list, which has no blocks.
    pub(crate) bibliography: Option<Bibliography>,
    /// The warnings that the text does not show.
    pub warnings: Vec<OpenWarning>,
    pub figures: Vec<Figure>,
}

/// A picture that Word and HTML show after a table.
pub struct Figure {
    /// Among all tables of the report in document order, including nested ones.
    pub table_index: usize,
    pub png: Vec<u8>,
    pub width_px: u32,
    pub height_px: u32,
    /// The alternative text.
    pub description: String,
}

pub(crate) struct Bibliography {
    pub style: CitationStyle,
    pub citations: Vec<InTextCitation>,
    /// The reference list.
    pub entries: Vec<Vec<Inline>>,
    /// CSL-JSON, keyed by source number.
    pub csl_items: HashMap<u32, Value>,
}

/// One pair of parentheses or brackets in the text.
pub(crate) struct InTextCitation {
    pub items: Vec<CitedItem>,
    pub content: Vec<Inline>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct CitedItem {
    pub source_number: u32,
    /// Such as "4" or "4–5, 9".
    pub pages: Option<String>,
}

impl Report {
    /// `None` in a report with footnotes.
    pub(crate) fn get_in_text_citation(&self, number: u32) -> Option<&InTextCitation> {
        self.bibliography.as_ref()?.citations.get(number as usize - 1)
    }

    pub(crate) fn get_reference_entries(&self) -> &[Vec<Inline>] {
        self.bibliography.as_ref().map_or(&[], |bibliography| &bibliography.entries)
    }

    /// `None` unless the report has both text and references.
    pub(crate) fn format_references_heading(&self) -> Option<String> {
        let bibliography = self.bibliography.as_ref()?;
        let is_mla = bibliography.style == CitationStyle::Mla;
        let label = if is_mla { ExportLabel::WorksCitedHeading } else { ExportLabel::ReferencesHeading };
        (!self.blocks.is_empty() && !bibliography.entries.is_empty()).then(|| label.to_string())
    }

    pub(crate) fn list_figures(&self, table_index: usize) -> impl Iterator<Item = &Figure> {
        self.figures.iter().filter(move |figure| figure.table_index == table_index)
    }

    /// Returns the text and the reference list as blocks in which only footnote references remain citations.
    pub(crate) fn expand_blocks(&self) -> Vec<Block> {
        let mut blocks = map_containers(&self.blocks, &mut |content, _| self.expand_inlines(content));
        let heading = self.format_references_heading();
        blocks.extend(heading.map(|text| Block::Heading { level: 2, content: vec![Inline::from_text(text)] }));
        blocks.extend(self.get_reference_entries().iter().map(|entry| Block::Paragraph { content: entry.clone() }));
        blocks
    }

    /// Replaces each in-text citation and each claim with its content.
    pub(crate) fn expand_inlines(&self, inlines: &[Inline]) -> Vec<Inline> {
        let expand_inline = |inline: &Inline| match inline {
            Inline::Citation { source_number } if let Some(citation) = self.get_in_text_citation(*source_number) => {
                citation.content.clone()
            }
            Inline::Claim { content, .. } => self.expand_inlines(content),
            Inline::Strong { content } => vec![Inline::Strong { content: self.expand_inlines(content) }],
            Inline::Emphasis { content } => vec![Inline::Emphasis { content: self.expand_inlines(content) }],
            _ => vec![inline.clone()],
        };
        inlines.iter().flat_map(expand_inline).collect()
    }
}

pub(crate) fn format_inline_warning(checked_claim: &CheckedClaim) -> Option<String> {
    checked_claim.warning.as_ref().map(|warning| format!("(⚠ {})", warning.label))
}

/// Describes why the answer of `turn` is incomplete, if it is.
pub(crate) fn format_status_notice(turn: &Turn) -> Option<String> {
    match (turn.status, &turn.error) {
        (Status::Answered, _) => None,
        (_, Some(error)) => Some(error.to_string()),
        (Status::Running, None) => Some(ExportLabel::RunningNotice.to_string()),
        (_, None) => Some(ExportLabel::StoppedNotice.to_string()),
    }
}
