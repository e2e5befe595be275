//! Finds the tables of a .ppt file. A table is a group with a shape for each cell and each border, and office_oxide
//! returns most such groups as a sequence of paragraphs. Record names are those of [MS-ODRAW] and [MS-PPT].

use std::iter;

use footnote_domain::normalize_whitespace;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::binary::{read_u16, read_u32, read_utf16};
use crate::grid::MergedRange;

const SPGR_CONTAINER: u32 = 0xF003;
const SP_CONTAINER: u32 = 0xF004;
const CLIENT_TEXTBOX: u32 = 0xF00D;
const CHILD_ANCHOR: u32 = 0xF00F;
const TERTIARY_FOPT: u32 = 0xF122;
const TEXT_CHARS_ATOM: u32 = 0x0FA0;
const TEXT_BYTES_ATOM: u32 = 0x0FA8;
const TABLE_PROPERTIES_ID: u32 = 0x039F;
const PROPERTY_BYTES: usize = 6;
const HEADER_BYTES: usize = 8;
const CONTAINER_VERSION: u32 = 0xF;
const MAX_CONTAINER_DEPTH: usize = 16;

pub struct SlideCell {
    pub range: MergedRange,
    /// Not empty, and each with normalized whitespace.
    pub paragraphs: Vec<String>,
}

/// The cells with text of each table, in the order of their shapes, keyed by the table's first paragraph.
pub type SlideTables = FxHashMap<String, Vec<Vec<SlideCell>>>;

struct Record<'a> {
    record_type: u32,
    is_container: bool,
    content: &'a [u8],
}

/// `stream` is the PowerPoint Document stream.
pub fn find_slide_tables(stream: &[u8]) -> SlideTables {
    let mut tables = SlideTables::default();
    collect_tables(stream, 0, &mut tables);
    tables
}

fn collect_tables(container: &[u8], depth: usize, tables: &mut SlideTables) {
    for record in iter_records(container).filter(|record| record.is_container && depth < MAX_CONTAINER_DEPTH) {
        match (record.record_type == SPGR_CONTAINER).then(|| read_table(record.content)).flatten() {
            Some(cells) => tables.entry(cells[0].paragraphs[0].clone()).or_default().push(cells),
            None => collect_tables(record.content, depth + 1, tables),
        }
    }
}

/// Returns `None` unless `group` is a table with text.
fn read_table(group: &[u8]) -> Option<Vec<SlideCell>> {
    let mut shapes = iter_records(group).filter(|record| record.record_type == SP_CONTAINER);
    let properties = find_record(shapes.next()?.content, TERTIARY_FOPT)?.as_chunks::<PROPERTY_BYTES>().0;
    properties.iter().find(|property| read_u16(*property, 0) == TABLE_PROPERTIES_ID)?;
    let read_shape = |shape: Record| {
        let anchor = find_record(shape.content, CHILD_ANCHOR)?;
        let edges @ [left, top, right, bottom] = [0, 4, 8, 12].map(|offset| read_u32(anchor, offset).cast_signed());
        // A border has no area.
        (left < right && top < bottom)
            .then(|| (edges, find_record(shape.content, CLIENT_TEXTBOX).map_or_default(read_paragraphs)))
    };
    let shapes = shapes.filter_map(read_shape).collect_vec();
    let [lefts, tops] =
        [0, 1].map(|side| shapes.iter().map(|(edges, _)| edges[side]).sorted_unstable().dedup().collect_vec());
    let count_before = |starts: &[i32], edge: i32| starts.partition_point(|start| *start < edge) as u32;
    let to_cell = |([left, top, right, bottom], paragraphs): ([i32; 4], Vec<String>)| {
        let range = MergedRange {
            first_row: count_before(&tops, top),
            first_column: count_before(&lefts, left),
            // Rounding can extend a cell one unit into its neighbor.
            last_row: count_before(&tops, (bottom - 1).max(top + 1)) - 1,
            last_column: count_before(&lefts, (right - 1).max(left + 1)) - 1,
        };
        (!paragraphs.is_empty()).then_some(SlideCell { range, paragraphs })
    };
    Some(shapes.into_iter().filter_map(to_cell).collect_vec()).filter(|cells| !cells.is_empty())
}

fn read_paragraphs(text_box: &[u8]) -> Vec<String> {
    let text = match find_record(text_box, TEXT_CHARS_ATOM) {
        Some(bytes) => read_utf16(bytes, 0, u32::MAX),
        None => find_record(text_box, TEXT_BYTES_ATOM).unwrap_or_default().iter().copied().map(char::from).collect(),
    };
    text.split(['\r', '\n']).map(normalize_whitespace).filter(|paragraph| !paragraph.is_empty()).collect()
}

fn find_record(container: &[u8], record_type: u32) -> Option<&[u8]> {
    iter_records(container).find(|record| record.record_type == record_type).map(|record| record.content)
}

fn iter_records(mut bytes: &[u8]) -> impl Iterator<Item = Record<'_>> {
    iter::from_fn(move || {
        let (header, remainder) = bytes.split_at_checked(HEADER_BYTES)?;
        let content;
        (content, bytes) = remainder.split_at_checked(read_u32(header, 4) as usize)?;
        let is_container = read_u16(header, 0) & CONTAINER_VERSION == CONTAINER_VERSION;
        Some(Record { record_type: read_u16(header, 2), is_container, content })
    })
}
