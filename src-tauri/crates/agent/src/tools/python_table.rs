//! Converts the tables of a document to the typed rows that `run_python` passes to the interpreter.

use std::collections::HashSet;

use footnote_domain::{Document, Part, PartKind, StoredValue, split_row};
use footnote_python::Table;
use footnote_text::NumberParser;
use serde_json::{Value, json};

/// An `f64` of smaller magnitude represents every integer exactly.
const MAX_EXACT_INTEGER: f64 = 1e15;

pub fn extract_tables(document: &Document) -> Vec<Table> {
    let number_parser = NumberParser::from_sample(&document.text);
    let is_paginated = !document.page_offsets.is_empty();

    let mut tables: Vec<Table> = Vec::new();
    let mut previous_kind = PartKind::Paragraph;
    for part in &document.parts {
        match part.kind {
            PartKind::TableHeader => {
                let headers: Vec<String> =
                    split_row(&document.text[part.span.clone()]).map(|(_, cell)| unescape_cell(cell)).collect();
                match tables.last_mut() {
                    Some(table) if previous_kind == PartKind::TableHeader => merge_header_row(table, headers),
                    // A table that continues on the next page repeats its header row.
                    Some(table) if is_paginated && table.columns == headers => {}
                    _ => tables.push(Table { columns: headers, rows: Vec::new() }),
                }
            }
            PartKind::TableRow => match tables.last_mut() {
                Some(table) if matches!(previous_kind, PartKind::TableHeader | PartKind::TableRow) => {
                    table.rows.push(parse_row(document, part, &number_parser));
                }
                _ => tables.push(Table { columns: Vec::new(), rows: vec![parse_row(document, part, &number_parser)] }),
            },
            _ => {}
        }
        previous_kind = part.kind;
    }
    tables.iter_mut().for_each(normalize_columns);
    tables
}

/// A workbook cell gives its stored value, because its text may be rounded or scaled.
fn parse_row(document: &Document, row: &Part, number_parser: &NumberParser) -> Vec<Value> {
    let parse_cell_at = |(offset, cell)| {
        let stored_index = document.stored_values.binary_search_by_key(&(row.span.start + offset), |entry| entry.0);
        match stored_index.map(|index| &document.stored_values[index].1) {
            Ok(StoredValue::Number(number)) => convert_number(*number),
            Ok(StoredValue::DateTime(text)) => json!(text),
            Err(_) => parse_cell(number_parser, unescape_cell(cell)),
        }
    };
    split_row(&document.text[row.span.clone()]).map(parse_cell_at).collect()
}

fn unescape_cell(cell: &str) -> String {
    cell.trim().replace("\\|", "|")
}

fn parse_cell(number_parser: &NumberParser, cell: String) -> Value {
    match number_parser.parse_cell(&cell) {
        Some(number) => convert_number(number),
        None if cell.is_empty() => Value::Null,
        None => Value::String(cell),
    }
}

fn convert_number(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() < MAX_EXACT_INTEGER { json!(number as i64) } else { json!(number) }
}

/// Appends a further header row to the column names.
fn merge_header_row(table: &mut Table, headers: Vec<String>) {
    for (column, header) in table.columns.iter_mut().zip(headers) {
        if *column != header {
            *column = format!("{column} {header}").trim().into();
        }
    }
}

/// Pads all rows to the same width and makes the column names unique, so that no value is lost in a Python dict.
fn normalize_columns(table: &mut Table) {
    let column_count = table.rows.iter().map(Vec::len).fold(table.columns.len(), usize::max);
    table.columns.resize(column_count, String::new());
    for row in &mut table.rows {
        row.resize(column_count, Value::Null);
    }
    let mut seen_names = HashSet::new();
    for (column_number, name) in (1..).zip(&mut table.columns) {
        if name.is_empty() || !seen_names.insert(name.clone()) {
            *name = format!("{name} {column_number}").trim().into();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merges_header_rows_and_makes_column_names_unique() {
        let mut document = Document::default();
        document.push_row(PartKind::TableHeader, &["City", "Sales", "Sales"]);
        document.push_row(PartKind::TableHeader, &["City", "2024", "2024"]);
        document.push_row(PartKind::TableRow, &["A | B", "1,200", "2.5", "extra"]);
        document.push_row(PartKind::TableRow, &["C"]);

        let table = extract_tables(&document).remove(0);
        assert_eq!(table.columns, ["City", "Sales 2024", "Sales 2024 3", "4"]);
        assert_eq!(json!(table.rows), json!([["A | B", 1200, 2.5, "extra"], ["C", null, null, null]]));
    }

    #[test]
    fn prefers_stored_values_to_displayed_text() {
        let mut document = Document::default();
        document.push_row(PartKind::TableRow, &["A | B", "4.2m", "", "8%", "Mar 2025", "7"]);
        let find_offset = |text| document.text.find(text).unwrap();
        document.stored_values = vec![
            (find_offset("4.2m"), StoredValue::Number(4_249_999.0)),
            (find_offset("8%"), StoredValue::Number(0.075)),
            (find_offset("Mar"), StoredValue::DateTime("2025-03-01".into())),
        ];
        let table = extract_tables(&document).remove(0);
        assert_eq!(json!(table.rows), json!([["A | B", 4_249_999, null, 0.075, "2025-03-01", 7]]));
    }

    #[test]
    fn joins_tables_with_the_same_header_only_in_a_paginated_document() {
        let count_rows_per_table = |is_paginated: bool| {
            let mut document = Document::default();
            for city in ["A", "B"] {
                if is_paginated {
                    document.start_page();
                }
                document.push_row(PartKind::TableHeader, &["City"]);
                document.push_row(PartKind::TableRow, &[city]);
            }
            extract_tables(&document).iter().map(|table| table.rows.len()).collect::<Vec<_>>()
        };
        assert_eq!(count_rows_per_table(true), [2]);
        assert_eq!(count_rows_per_table(false), [1, 1]);
    }
}
