//! The typed values of an answer's tables, and the state in which the window shows a table.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Block, Inline};

/// The cells of one row.
pub type TableRow = Vec<Vec<Inline>>;

/// One column of a table. Both lists have an element for each row below the header.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct TableColumn {
    pub kind: ColumnKind,
    /// An amount in its own unit, or a date as a fractional year. Null for text and for a range.
    pub values: Vec<Option<f64>>,
    /// Compatible units are converted, and other units are grouped. Null for text.
    pub sort_keys: Vec<Option<f64>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ColumnKind {
    Text,
    /// Years or dates.
    Time,
    /// `unit` is empty for plain numbers.
    Amount {
        unit: String,
    },
    /// An empty element of `units` stands for plain numbers.
    MixedUnits {
        units: Vec<String>,
    },
}

/// How the window shows one table.
#[derive(Debug, Clone, Deserialize, TS)]
pub struct TableView {
    pub turn_index: u32,
    /// Among the tables of the turn, in document order.
    pub table_index: u32,
    /// A permutation of the indexes of the rows below the header.
    pub row_order: Vec<u32>,
    pub charts: Vec<ChartImage>,
}

#[derive(Debug, Clone, Deserialize, TS)]
pub struct ChartImage {
    pub png_base64: String,
    pub title: String,
    /// The alternative text.
    pub description: String,
}

/// Returns the rows of each table in `blocks` in document order, including tables in lists and block quotes.
pub fn collect_tables(blocks: &[Block]) -> Vec<&[TableRow]> {
    let mut tables = Vec::new();
    for block in blocks {
        match block {
            Block::Table { rows, .. } => tables.push(rows.as_slice()),
            Block::List { items, .. } => tables.extend(items.iter().flat_map(|item| collect_tables(item))),
            Block::Quote { blocks } => tables.extend(collect_tables(blocks)),
            _ => {}
        }
    }
    tables
}

/// The mutable form of [`collect_tables`].
pub fn collect_tables_mut(blocks: &mut [Block]) -> Vec<&mut [TableRow]> {
    let mut tables = Vec::new();
    for block in blocks {
        match block {
            Block::Table { rows, .. } => tables.push(rows.as_mut_slice()),
            Block::List { items, .. } => tables.extend(items.iter_mut().flat_map(|item| collect_tables_mut(item))),
            Block::Quote { blocks } => tables.extend(collect_tables_mut(blocks)),
            _ => {}
        }
    }
    tables
}
