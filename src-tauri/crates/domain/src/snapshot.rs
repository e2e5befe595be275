//! Paged access to a snapshot: the stored text of a source.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{PartKind, Span};

#[derive(Debug, Clone, Deserialize, TS)]
pub struct SnapshotQuery {
    pub turn_index: u32,
    pub snapshot_id: u32,
    /// The spans to highlight; the page is positioned at the first. If empty, the spans shown to the turn are used.
    #[ts(type = "{ start: number, end: number }[]")]
    pub highlights: Vec<Span>,
    /// The number of additional pages to include before that position.
    pub pages_before: u32,
    /// The number of additional pages to include after that position.
    pub pages_after: u32,
}

/// A contiguous range of a snapshot's lines.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct SnapshotPage {
    pub lines: Vec<SnapshotLine>,
    pub has_earlier: bool,
    pub has_later: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct SnapshotLine {
    pub kind: PartKind,
    /// The page number in the original document.
    pub page: Option<u32>,
    /// Each run of text, with its index in the query's `highlights` if it is highlighted.
    pub segments: Vec<(String, Option<u32>)>,
}
