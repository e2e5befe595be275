//! Classifies the columns of a table, and computes the values by which the window sorts and charts them.

use footnote_domain::{ColumnKind, TableColumn, TableRow, Turn, collect_tables, to_plain_text};
use footnote_text::Quantity;
use itertools::Itertools;

use super::cell::{Cell, CellValue, parse_columns, parse_label_unit, split_note};

/// Returns the columns of each table of `turn.answer`.
pub fn analyze_tables(turn: &Turn) -> Vec<Vec<TableColumn>> {
    collect_tables(&turn.answer).into_iter().map(|rows| analyze_table(turn, rows)).collect()
}

fn analyze_table(turn: &Turn, rows: &[TableRow]) -> Vec<TableColumn> {
    let cell_columns = parse_columns(turn, rows);
    let mut columns = cell_columns.iter().map(|cells| analyze_column(cells)).collect_vec();
    let headers = rows.iter().take(1).flatten().map(|cell| to_plain_text(cell).trim().to_lowercase()).collect_vec();
    // A table with one measure per row states the units in a column of their own, or in the row labels.
    let row_units = match headers.iter().position(|header| header == "unit" || header == "units") {
        Some(index) if columns[index].kind == ColumnKind::Text => {
            cell_columns[index].iter().map(|cell| cell.text.clone()).unique().collect_vec()
        }
        _ => {
            let labels = cell_columns.iter().take(1).flatten().map(|cell| cell.text.as_str());
            let format_unit = |label| {
                parse_label_unit(label).map_or_default(|_| split_note(label).1.trim_matches([' ', '(', ')']).to_owned())
            };
            labels.map(format_unit).unique().collect()
        }
    };
    for column in columns.iter_mut().filter(|column| column.kind == ColumnKind::Amount { unit: String::new() }) {
        column.kind = match &row_units[..] {
            [] | [_] => ColumnKind::Amount { unit: row_units.concat() },
            _ => ColumnKind::MixedUnits { units: row_units.clone() },
        };
    }
    columns
}

/// Whether the values in `cells` are the exception, as "3M" is among company names. A repeated "unknown" counts once.
pub fn is_text_column(cells: &[Cell]) -> bool {
    let (value_cells, text_cells): (Vec<&Cell>, Vec<&Cell>) = cells.iter().partition(|cell| cell.value.is_some());
    let has_letters = |cell: &&Cell| cell.text.contains(char::is_alphabetic);
    let text_count = text_cells.into_iter().filter(has_letters).unique_by(|cell| &cell.text).count();
    value_cells.is_empty()
        || value_cells.len() < text_count
        || (value_cells.len() == text_count && value_cells.iter().all(has_letters))
}

fn analyze_column(cells: &[Cell]) -> TableColumn {
    if is_text_column(cells) {
        return TableColumn {
            kind: ColumnKind::Text,
            values: vec![None; cells.len()],
            sort_keys: vec![None; cells.len()],
        };
    }
    let (quantities, times): (Vec<Option<&Quantity>>, Vec<Option<f64>>) = cells
        .iter()
        .map(|cell| match &cell.value {
            Some(CellValue::Quantity(quantity)) => (Some(quantity), None),
            Some(CellValue::Date(date) | CellValue::Period(date)) => (None, Some(date.to_fractional_year())),
            None => (None, None),
        })
        .unzip();
    if times.iter().flatten().count() >= quantities.iter().flatten().count() {
        return TableColumn { kind: ColumnKind::Time, values: times.clone(), sort_keys: times };
    }

    let mut distinct_units: Vec<&Quantity> = Vec::new();
    for &quantity in quantities.iter().flatten() {
        if !is_plain_zero(quantity) && !distinct_units.iter().any(|other| other.has_same_unit(quantity)) {
            distinct_units.push(quantity);
        }
    }
    let kind = match distinct_units[..] {
        [] | [_] => {
            ColumnKind::Amount { unit: distinct_units.first().map_or_default(|quantity| quantity.format_unit()) }
        }
        _ => ColumnKind::MixedUnits { units: distinct_units.iter().map(|quantity| quantity.format_unit()).collect() },
    };
    let values =
        quantities.iter().map(|quantity| Some(quantity.filter(|quantity| !quantity.is_range)?.value)).collect();
    TableColumn { kind, values, sort_keys: compute_ranks(&quantities, &distinct_units) }
}

/// Zero is the same in every unit, so writers omit the unit.
fn is_plain_zero(quantity: &Quantity) -> bool {
    quantity.value == 0.0 && quantity.format_unit().is_empty()
}

/// Ranks each quantity by the first of `distinct_units` to which it converts, and then by its converted value.
fn compute_ranks(quantities: &[Option<&Quantity>], distinct_units: &[&Quantity]) -> Vec<Option<f64>> {
    let compute_key = |quantity: &Quantity| {
        let mut units = distinct_units.iter().enumerate();
        units.find_map(|(index, unit)| Some((index, quantity.convert_to_unit_of(unit)?))).unwrap_or((0, quantity.value))
    };
    let keys = quantities.iter().map(|quantity| quantity.map(compute_key)).collect_vec();
    let sorted_keys = keys.iter().flatten().sorted_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).collect_vec();
    keys.iter().map(|key| key.map(|key| sorted_keys.partition_point(|other| **other < key) as f64)).collect()
}
