//! Builds the grid of the rows that surround a highlight in a table of a sheet.

use footnote_domain::{Document, GridRow, GridView, OriginalQuery, Part, PartKind, Span, split_row};

use crate::cited_cells::find_cited_cells;

const MAX_VISIBLE_ROWS: usize = 60;
/// A wide table gets fewer rows, because the window's layout time grows with the cells.
const MAX_VISIBLE_CELLS: usize = 2_000;

/// Returns `None` unless `focus_span` overlaps a table of a sheet.
pub fn build_grid_view(document: &Document, focus_span: &Span, query: &OriginalQuery) -> Option<GridView> {
    let table = document.sheet_tables.iter().find(|table| are_overlapping(&table.span, focus_span))?;
    let find_part_index = |offset: usize| document.parts.partition_point(|part| part.span.start < offset);
    let (earlier_parts, parts) = document.parts.split_at(find_part_index(table.span.start));
    let parts = parts.get(..find_part_index(table.span.end).checked_sub(earlier_parts.len())?)?;
    let header_count = parts.iter().take_while(|part| part.kind == PartKind::TableHeader).count();
    let (header_parts, body_parts) = parts.split_at(header_count);

    let column_count = table.column_indexes.len();
    let visible_count = (MAX_VISIBLE_CELLS / column_count.max(1)).clamp(1, MAX_VISIBLE_ROWS);
    let focus_index = body_parts.partition_point(|part| part.span.end <= focus_span.start);
    let start_index = match query.position {
        Some(position) => (position as usize).saturating_sub(1),
        None => focus_index.saturating_sub(visible_count / 2),
    };
    let start_index = start_index.min(body_parts.len().saturating_sub(visible_count));
    let end_index = (start_index + visible_count).min(body_parts.len());

    let get_text = |part: &Part| document.text.get(part.span.clone()).unwrap_or_default();
    let list_row_numbers = || table.row_runs.iter().cloned().flatten().map(|row_index| row_index + 1);
    let mut column_names = vec![String::new(); column_count];
    for part in header_parts {
        column_names.iter_mut().zip(split_row(get_text(part))).for_each(|(name, (_, cell))| name.extend([cell, " "]));
    }
    let build_row = |(part, number): (&Part, u32)| {
        let mut cells: Vec<String> = split_row(get_text(part)).map(|(_, cell)| unescape_cell(cell)).collect();
        cells.resize(column_count, String::new());
        let highlight = (0..).zip(&query.highlights).find(|(_, span)| are_overlapping(span, &part.span));
        let cited_cell_indexes = highlight.map_or_default(|(_, span)| {
            let cell_spans = split_row(get_text(part))
                .map(|(offset, cell)| part.span.start + offset..part.span.start + offset + cell.len());
            let filled_cells = (0..).zip(cell_spans).filter(|(_, cell_span)| !cell_span.is_empty());
            let (inside, outside): (Vec<_>, Vec<_>) = filled_cells.partition(|(_, cell)| are_overlapping(cell, span));
            match inside[..] {
                [(cell_index, _)] if !outside.is_empty() => vec![cell_index],
                _ => find_cited_cells(&cells, &column_names, &query.focus_text),
            }
        });
        GridRow { number, cells, highlight_index: highlight.map(|(index, _)| index), cited_cell_indexes }
    };

    let caption_count = earlier_parts.iter().rev().take_while(|part| part.kind == PartKind::TableCaption).count();
    let captions =
        earlier_parts[earlier_parts.len() - caption_count..].iter().map(|part| unescape_cell(get_text(part)));
    let visible_numbers = list_row_numbers().skip(header_count + start_index);
    Some(GridView {
        sheet_name: table.sheet_name.clone(),
        captions: captions.filter(|caption| Some(caption) != table.sheet_name.as_ref()).collect(),
        column_labels: table.column_indexes.iter().copied().map(format_column_label).collect(),
        header_rows: header_parts.iter().zip(list_row_numbers()).map(build_row).collect(),
        body_rows: body_parts[start_index..end_index].iter().zip(visible_numbers).map(build_row).collect(),
        last_row_number: table.row_runs.last()?.end,
        earlier_position: (start_index > 0).then(|| start_index.saturating_sub(visible_count) as u32 + 1),
        later_position: (end_index < body_parts.len()).then_some(end_index as u32 + 1),
    })
}

fn are_overlapping(left: &Span, right: &Span) -> bool {
    left.start < right.end && right.start < left.end
}

fn unescape_cell(cell: &str) -> String {
    cell.replace("\\|", "|")
}

/// "A" for 0, "Z" for 25, "AA" for 26.
fn format_column_label(column_index: u32) -> String {
    let mut label = (column_index / 26).checked_sub(1).map_or_default(format_column_label);
    label.push(char::from(b'A' + (column_index % 26) as u8));
    label
}

#[cfg(test)]
mod tests {
    use footnote_extraction::{Input, extract_document};

    use super::*;

    /// Returns the grid of `csv` with the line that starts with `line_prefix` highlighted.
    fn build_grid(csv: &str, line_prefix: &str, focus_text: &str, position: Option<u32>) -> Option<GridView> {
        let input = Input { body: csv.as_bytes(), content_type: None, url: &"file:///calls.csv".parse().unwrap() };
        let document = extract_document(input, &|_, _| true).unwrap();
        let part = document.parts.iter().find(|part| document.text[part.span.clone()].starts_with(line_prefix));
        let highlights = vec![part.unwrap().span.clone()];
        let query = OriginalQuery {
            turn_index: 0,
            snapshot_id: 1,
            highlights,
            focus_text: focus_text.into(),
            position,
            width_pixels: 0,
        };
        build_grid_view(&document, &query.highlights[0], &query)
    }

    fn build_csv() -> String {
        let rows: String = (0..500).map(|index| format!("Pier {index},,{index}.5,a|b\n")).collect();
        format!("Calls by pier\n\nPier,,Calls,Code\n{rows}")
    }

    #[test]
    fn centers_on_the_highlighted_row_with_its_headers_and_addresses() {
        let grid = build_grid(&build_csv(), "Pier 300 ", "It had 300.5 calls.", None).unwrap();
        assert_eq!(grid.captions, ["Calls by pier"]);
        assert_eq!(grid.column_labels, ["A", "C", "D"]);
        assert_eq!((grid.header_rows[0].number, &grid.header_rows[0].cells[1][..]), (3, "Calls"));
        let cells = ["Pier 300", "300.5", "a|b"].map(String::from).into();
        let expected_row = GridRow { number: 304, cells, highlight_index: Some(0), cited_cell_indexes: vec![1] };
        assert_eq!(grid.body_rows[MAX_VISIBLE_ROWS / 2], expected_row);
        assert_eq!((grid.earlier_position, grid.later_position, grid.last_row_number), (Some(211), Some(331), 503));
    }

    #[test]
    fn clamps_the_position_to_the_table() {
        let first_grid = build_grid(&build_csv(), "Pier 300 ", "", Some(0)).unwrap();
        assert_eq!((first_grid.body_rows[0].number, first_grid.earlier_position), (4, None));
        let last_grid = build_grid(&build_csv(), "Pier 300 ", "", Some(u32::MAX)).unwrap();
        assert_eq!((last_grid.body_rows.last().unwrap().number, last_grid.later_position), (503, None));
    }

    #[test]
    fn has_no_grid_for_text_outside_a_table() {
        assert_eq!(build_grid(&build_csv(), "Calls by pier", "", None), None);
    }

    #[test]
    fn formats_column_labels() {
        assert_eq!([0, 25, 26, 701, 702, 16_383].map(format_column_label), ["A", "Z", "AA", "ZZ", "AAA", "XFD"]);
    }
}
