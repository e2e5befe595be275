//! Tests of cell parsing, column classification and number formats.

use footnote_domain::{Block, ColumnKind, Inline, TableColumn, Turn, collect_tables};
use itertools::Itertools;
use jiff::tz::TimeZone;

use super::{
    analyze_tables,
    cell::{CellValue, parse_columns},
    render_xlsx,
    xlsx::convert_quantity,
};

/// Returns a turn with a table of one column.
fn build_turn(header: &str, cells: &[&str]) -> Turn {
    let rows = [&[header], cells].concat().iter().map(|text| vec![vec![Inline::from_text(*text)]]).collect();
    Turn { answer: vec![Block::Table { align: Vec::new(), rows }], ..Turn::default() }
}

fn analyze_cells(cells: &[&str]) -> TableColumn {
    analyze_tables(&build_turn("Value", cells)).remove(0).remove(0)
}

#[test]
fn ranks_cells_by_value() {
    for ascending_cells in [
        &["–5", "(2)", "0", "3.5", "900", "about 15,000", "20,000 (2025)", "950K", "1.2M"][..],
        &["-$5", "$0.50", "up to US$40", "$900,000", "$1.2 million", "$2bn"],
        &["950k", "5m", "2bn"],
        &["NOK 900,000", "NOK 5m"],
        &["300 m", "0.5 km", "1 mile"],
        &["−12 °C", "-5 °C", "3 °C"],
        &["5%", "7–9%", "12 percent"],
        &["0,5", "1,25", "1.204"],
        &["1998", "March 2023", "3 December 2023", "Jan 5, 2024", "2024-02-01", "Q2 2024"],
        &["31/12/2023", "01/02/2024", "02/02/2024"],
    ] {
        let sort_keys = analyze_cells(ascending_cells).sort_keys;
        let is_ascending = sort_keys.iter().tuple_windows().all(|(left, right)| left.is_some() && left < right);
        assert!(is_ascending, "{ascending_cells:?} has the keys {sort_keys:?}");
    }
}

#[test]
fn classifies_columns() {
    let amount = |unit: &str| ColumnKind::Amount { unit: unit.into() };
    for (cells, expected) in [
        (&["1998", "2024", "unknown"][..], ColumnKind::Time),
        (&["2019–20", "FY2021", "2022 (est.)"], ColumnKind::Time),
        (&["1998", "450"], amount("")),
        (&["1,998", "2,024"], amount("")),
        (&["60 km/h", "0", "75 km/h"], amount("km/h")),
        (&["2 days", "1 day"], amount("days")),
        (&["5 km2", "7 km²"], amount("km2")),
        (&["€1.2 million", "€300"], amount("€")),
        (&["Pear Ltd", "3M", "Boeing 747"], ColumnKind::Text),
        (&["007", "10:30", "1.2.3", "03/04/2024", "2nd", "10⁶"], ColumnKind::Text),
    ] {
        assert_eq!(analyze_cells(cells).kind, expected, "{cells:?}");
    }
    assert_eq!(analyze_tables(&build_turn("Height (m)", &["1998", "2024"]))[0][0].kind, amount(""));
}

#[test]
fn reports_mixed_units() {
    for cells in [["5 kg", "7 lb"], ["$5", "€7"], ["$5/month", "$50/year"], ["$5 USD", "$5 CAD"], ["35 min", "41"]] {
        assert!(matches!(analyze_cells(&cells).kind, ColumnKind::MixedUnits { .. }), "{cells:?}");
    }
}

#[test]
fn reports_mixed_units_of_row_labels() {
    let rows = [["Measure", "Boat"], ["Weight (kg)", "900"], ["Range (km)", "40"]];
    let rows = rows.map(|row| row.map(|text| vec![Inline::from_text(text)]).to_vec()).to_vec();
    let turn = Turn { answer: vec![Block::Table { align: Vec::new(), rows }], ..Turn::default() };
    assert_eq!(analyze_tables(&turn)[0][1].kind, ColumnKind::MixedUnits { units: vec!["kg".into(), "km".into()] });
}

#[test]
fn gives_no_value_to_range_or_text() {
    assert_eq!(analyze_cells(&["–5", "6 to 8", "n/a", "1.2M"]).values, [Some(-5.0), None, None, Some(1.2e6)]);
}

#[test]
fn reads_comma_as_group_separator_among_foreign_names() {
    let values = analyze_cells(&["12,325", "São Paulo não está à", "1,500"]).values;
    assert_eq!(values, [Some(12_325.0), None, Some(1500.0)]);
}

#[test]
fn keeps_qualifier_unit_and_note_in_number_format() {
    for (text, expected_value, expected_format) in [
        ("412,000", 412_000.0, "#,##0"),
        ("7.5%", 0.075, "0.0%"),
        ("-5 °C", -5.0, r#"0" °C""#),
        ("$1.2M (2025)", 1.2e6, r##""$"#,##0" (2025)""##),
        ("about 15,000", 15_000.0, r##""about "#,##0;"about "-#,##0"##),
    ] {
        let turn = build_turn("Value", &[text]);
        let cell = parse_columns(&turn, collect_tables(&turn.answer)[0]).remove(0).remove(0);
        let Some(CellValue::Quantity(quantity)) = &cell.value else { panic!("expected a quantity, got {cell:?}") };
        assert_eq!(convert_quantity(quantity, &cell), (expected_value, expected_format.into()));
    }
}

#[test]
fn analyzes_and_renders_random_cells() {
    let pieces =
        "1|2024|0|,|.| |-|–|/|(|)|%|$|m|k|million|km|²|½|about|March|31|Q4|to|万|\"|=|é|٣".split('|').collect_vec();
    let mut rng = fastrand::Rng::with_seed(17);
    let cells = (0..3000).map(|_| (0..rng.usize(..7)).filter_map(|_| rng.choice(&pieces)).join("")).collect_vec();
    let cells = cells.iter().map(String::as_str).collect_vec();
    for column_cells in cells.chunks(3) {
        let column = analyze_cells(column_cells);
        assert_eq!(column.values.len(), column_cells.len());
        assert!(column.values.iter().flatten().all(|value| value.is_finite()), "{column_cells:?}");
    }
    assert!(render_xlsx(&[build_turn("", &cells)], None, &TimeZone::UTC).is_ok());
}
