//! A source as its own application shows it: a rendered page, or a grid of cells.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Span;

#[derive(Debug, Clone, Deserialize, TS)]
pub struct OriginalQuery {
    pub turn_index: u32,
    pub snapshot_id: u32,
    /// The spans to highlight. If empty, the view starts at the first span shown to the turn.
    #[ts(type = "{ start: number, end: number }[]")]
    pub highlights: Vec<Span>,
    /// The claim or question that selects the cited cells of a highlighted row.
    pub focus_text: String,
    /// From 1, a page or the first of a table's body rows. `None` selects that of the first highlight.
    pub position: Option<u32>,
    /// The requested width of a page's image.
    pub width_pixels: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum OriginalView {
    Page { page_number: u32, page_count: u32, image: PageImage },
    Grid { grid: GridView },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct PageImage {
    /// A `data:` URL.
    pub url: String,
    pub width_pixels: u32,
    pub height_pixels: u32,
    /// In reading order within each highlight.
    pub highlight_boxes: Vec<HighlightBox>,
    /// To be drawn over the image.
    pub field_values: Vec<FieldValue>,
    /// Whether this page has highlighted text whose position could not be determined.
    pub has_unlocated_highlight: bool,
}

/// Fractions of a page's size, from its top left corner.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
pub struct PageBounds {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

/// A line of highlighted words.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
pub struct HighlightBox {
    /// The index in the query's `highlights`.
    pub highlight_index: u32,
    pub bounds: PageBounds,
}

/// The value of a form field that the file leaves to the viewer to draw.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct FieldValue {
    pub text: String,
    pub bounds: PageBounds,
    /// A fraction of the page's width.
    pub font_size: f64,
}

/// A range of the rows of one table in a sheet.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct GridView {
    /// `None` for delimited text.
    pub sheet_name: Option<String>,
    /// The titles and unit notes above the table.
    pub captions: Vec<String>,
    /// The letters of each column in the sheet. Hidden and empty columns are omitted.
    pub column_labels: Vec<String>,
    pub header_rows: Vec<GridRow>,
    pub body_rows: Vec<GridRow>,
    /// The number in the sheet of the table's last row.
    pub last_row_number: u32,
    /// The query's `position` for the preceding rows, if there are any.
    pub earlier_position: Option<u32>,
    /// The query's `position` for the following rows, if there are any.
    pub later_position: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct GridRow {
    /// The row's number in the sheet, from 1.
    pub number: u32,
    /// One for each column.
    pub cells: Vec<String>,
    /// The index in the query's `highlights` of the first that overlaps this row.
    pub highlight_index: Option<u32>,
    /// The indexes in `cells` of the cited cells.
    pub cited_cell_indexes: Vec<u32>,
}
