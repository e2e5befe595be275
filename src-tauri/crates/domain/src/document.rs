//! [`Document`]: the common representation of every parsed page and file.

use std::{borrow::Cow, collections::BTreeSet, ops::Range};

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use url::Url;

use crate::{Omission, OmissionKind, OmissionLocation, RecognizedPages, ReferenceRecord, WorkKind};

const CELL_SEPARATOR: &str = " | ";

/// A byte range of a document's text.
pub type Span = Range<usize>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    #[serde(rename = "about")]
    pub metadata: Metadata,
    /// Plain text with a line break after each part. A table row is written as `a | b | c`.
    pub text: String,
    pub parts: Vec<Part>,
    pub links: Vec<Link>,
    /// The byte offset in `text` at which each page starts. Empty for a document without pages.
    #[serde(rename = "pages")]
    pub page_offsets: Vec<usize>,
    /// The numbers, from 1, of the pages whose text could not be extracted, such as scans.
    #[serde(rename = "unread_pages")]
    pub unreadable_pages: Vec<u32>,
    /// The numbers of the scanned pages that OCR has not read yet.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pending_pages: Vec<u32>,
    /// The pages whose text comes from OCR.
    #[serde(default, skip_serializing_if = "RecognizedPages::is_empty")]
    pub recognized_pages: RecognizedPages,
    /// The other content that `text` lacks.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub omissions: BTreeSet<Omission>,
    /// For each workbook cell whose text is not its exact value, the byte offset of that text and the value, in
    /// ascending order of offset.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stored_values: Vec<(usize, StoredValue)>,
    /// In ascending order of offset.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sheet_tables: Vec<SheetTable>,
}

/// The position in its sheet of a table of a workbook or of delimited text. All indexes count from 0.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SheetTable {
    pub sheet_name: Option<String>,
    /// The header and body rows in the document's text.
    pub span: Span,
    /// The sheet's column for each cell of a row.
    pub column_indexes: Vec<u32>,
    /// The sheet's row for each part in `span`, as runs of consecutive indexes.
    pub row_runs: Vec<Range<u32>>,
}

/// The value of a workbook cell before its number format is applied.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum StoredValue {
    /// Always finite.
    Number(f64),
    /// A date or a time in ISO 8601 order, or a duration as `HH:MM:SS`.
    DateTime(Box<str>),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Metadata {
    pub title: Option<String>,
    pub author: Option<String>,
    pub site: Option<String>,
    pub published: Option<jiff::civil::Date>,
    #[serde(rename = "work")]
    pub publication: Publication,
}

/// The bibliographic data of a work.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Publication {
    pub authors: Vec<String>,
    /// Separate from the publication date, because journals often give only the year.
    pub year: Option<i16>,
    pub doi: Option<String>,
    /// The journal, the proceedings or the book that contains the work.
    pub journal: Option<String>,
    pub volume: Option<String>,
    pub issue: Option<String>,
    pub pages: Option<String>,
    pub is_preprint: bool,
    pub is_retracted: bool,
    /// The work's own title, if the title of its source is a file name, is truncated or may change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub title: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub kind: Option<WorkKind>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub publisher: Option<String>,
    /// The name that a website gives itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub site_name: Option<String>,
    /// The author names that the metadata declares to be those of organizations.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(skip)]
    pub organization_names: Vec<String>,
    /// The user's version of the reference. Only views have it; the log has `Event::ReferenceCorrected`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub correction: Option<Box<ReferenceRecord>>,
}

/// A block-level element of a document.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub kind: PartKind,
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum PartKind {
    Heading,
    Paragraph,
    ListItem,
    /// A table's title, or a note such as "in thousands", directly before the table.
    TableCaption,
    /// A row of column names. Captions and headers are shown with every row that follows them.
    #[serde(rename = "table_head")]
    TableHeader,
    TableRow,
    Code,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub span: Span,
    pub url: Url,
}

impl Document {
    /// Appends `text` as a part, unless it is blank.
    pub fn push_part(&mut self, kind: PartKind, text: &str) {
        if text.trim().is_empty() {
            return;
        }
        let start = self.text.len();
        self.text.push_str(text);
        self.finish_part(kind, start);
    }

    /// Appends a table row, unless all `cells` are blank. A blank cell keeps its column.
    pub fn push_row(&mut self, kind: PartKind, cells: &[impl AsRef<str>]) {
        if cells.iter().all(|cell| split_on_whitespace(cell.as_ref()).next().is_none()) {
            return;
        }
        let start = self.text.len();
        for (column_index, cell) in cells.iter().enumerate() {
            self.text += if column_index > 0 { CELL_SEPARATOR } else { "" };
            for (word_index, word) in split_on_whitespace(cell.as_ref()).enumerate() {
                self.text += if word_index > 0 { " " } else { "" };
                self.text += &if word.contains('|') { Cow::from(word.replace('|', "\\|")) } else { word.into() };
            }
        }
        self.finish_part(kind, start);
    }

    fn finish_part(&mut self, kind: PartKind, start: usize) {
        self.parts.push(Part { kind, span: start..self.text.len() });
        self.text.push('\n');
    }

    /// Adding the same omission again has no effect.
    pub fn add_omission(&mut self, kind: OmissionKind, location: Option<OmissionLocation>) {
        self.omissions.insert(Omission { kind, location });
    }

    /// Starts a new page at the current end of `text`.
    pub fn start_page(&mut self) {
        self.page_offsets.push(self.text.len());
    }

    /// The number, from 1, of the page that contains byte `offset`. `None` for a document without pages.
    pub fn get_page_number(&self, offset: usize) -> Option<u32> {
        let page_number = self.page_offsets.partition_point(|page_offset| *page_offset <= offset) as u32;
        (page_number > 0).then_some(page_number)
    }

    /// Whether the text at byte `offset` comes from OCR.
    pub fn is_recognized(&self, offset: usize) -> bool {
        self.get_page_number(offset).is_some_and(|page_number| self.recognized_pages.contains_key(&page_number))
    }
}

/// Yields the byte offset in `row` and the escaped text of each cell of a row that [`Document::push_row`] wrote.
pub fn split_row(row: &str) -> impl Iterator<Item = (usize, &str)> {
    row.split(CELL_SEPARATOR).scan(0, |next_offset, cell| {
        let offset = std::mem::replace(next_offset, *next_offset + cell.len() + CELL_SEPARATOR.len());
        Some((offset, cell))
    })
}

/// Trims `text`, and replaces each run of whitespace and control characters with one space.
pub fn normalize_whitespace(text: &str) -> String {
    split_on_whitespace(text).collect::<Vec<_>>().join(" ")
}

/// Control characters count as whitespace.
fn split_on_whitespace(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| character.is_whitespace() || character.is_control()).filter(|word| !word.is_empty())
}
