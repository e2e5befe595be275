//! Tests of merged cells, stacked headers and captions.

use footnote_domain::{Document, PartKind, StoredValue, split_row};

use super::{Grid, MergedRange, mark_unit_notes_as_captions};

/// `source` has a line for each row and a `;` between cells. The cell `<` extends the cell to its left.
fn build_grid(source: &str) -> Grid {
    let mut grid = Grid::default();
    let mut merged_ranges: Vec<MergedRange> = Vec::new();
    for (row, line) in (0..).zip(source.lines()) {
        for (column, text) in (0..).zip(line.split(';')) {
            if text == "<" {
                merged_ranges.last_mut().unwrap().last_column = column;
            } else {
                grid.add_cell(row, column, text).unwrap();
                merged_ranges.push(MergedRange::from_spans(row, column, 1, 1));
            }
        }
    }
    grid.merge_cells(&merged_ranges);
    grid
}

/// Returns the written lines, with `C ` before a caption and `H ` before a header.
fn format_tables(grid: Grid) -> Vec<String> {
    let mut document = Document::default();
    grid.write_tables(None, &mut document).unwrap();
    let get_prefix = |kind| match kind {
        PartKind::TableCaption => "C ",
        PartKind::TableHeader => "H ",
        _ => "",
    };
    let lines = document.parts.iter().zip(document.text.lines());
    lines.map(|(part, line)| format!("{}{}", get_prefix(part.kind), line.replace(" | ", ";"))).collect()
}

#[test]
fn extends_unmerged_group_name_over_its_columns_in_any_alignment() {
    for group_row in [";2023;;;2022;;", ";;2023;;;2022;", ";;;2023;;;2022"] {
        let lines = format_tables(build_grid(&format!("{group_row}\nMill;In;Out;Net;In;Out;Net\nVik;5;3;2;9;1;8")));
        assert_eq!(lines, ["H ;2023;2023;2023;2022;2022;2022", "H Mill;In;Out;Net;In;Out;Net", "Vik;5;3;2;9;1;8"]);
    }
    let lines = format_tables(build_grid(";;Grain;;;Fuel\n;Rye;Oats;;Oil;Gas\nVik;5;3;;9;1"));
    assert_eq!(lines[..2], ["H ;Grain;Grain;Fuel;Fuel", "H ;Rye;Oats;Oil;Gas"]);
}

#[test]
fn keeps_wrapped_header_words_in_their_columns() {
    let lines = format_tables(build_grid(";Net;;Gross;\nMill;income;Tax;margin;Staff\nVik;5;3;9;1"));
    assert_eq!(lines[..2], ["H ;Net;;Gross;", "H Mill;income;Tax;margin;Staff"]);
}

#[test]
fn starts_new_table_at_stacked_header() {
    let format_block = |year| format!("In tonnes;;Spring {year}\n;Rye;Oats\n\nVik;91;84\nDal;43;27\n");
    for separator in ["", "\n"] {
        let lines = format_tables(build_grid(&[format_block(2025), format_block(2024)].join(separator)));
        assert_eq!(lines[4..], ["H In tonnes;;Spring 2024", "H ;Rye;Oats", "Vik;91;84", "Dal;43;27"], "{lines:?}");
    }
}

#[test]
fn replaces_period_of_title_or_header_and_keeps_unit() {
    let lines = format_tables(build_grid("(in tonnes)\nYear 2025\nMill;Rye\nVik;91\nYear 2024\nVik;74"));
    assert_eq!(lines[4..], ["C (in tonnes)", "C Year 2024", "H Mill;Rye", "Vik;74"]);
    for separator in ["", "\n"] {
        let source = format!("(in tonnes)\nMill;2025;2024\nVik;91;84\n{separator}Mill;2023;2022\nVik;74;61");
        assert_eq!(format_tables(build_grid(&source))[3..], ["C (in tonnes)", "H Mill;2023;2022", "Vik;74;61"]);
    }
}

#[test]
fn keeps_data_rows_without_amounts_in_their_table() {
    for source in [
        "Mill;Rye;Oats\nVik;pending;closed\nDal;43;27\nNes;late;closed\nAas;1;9",
        "Mill;2025;2024\nVik;91;84\nDal;2010;1995\nNes;1;9",
        "Day;Rye;Oats\n\n1 May;91;84\n\n2 May;closed;closed\n\n3 May;1;9",
    ] {
        let lines = format_tables(build_grid(source));
        assert_eq!(lines.iter().filter(|line| line.starts_with("H ")).count(), 1, "{lines:?}");
    }
}

#[test]
fn ends_header_of_text_table_at_first_row_label() {
    let lines = format_tables(build_grid(";Grain;<;<;Fuel\n;Rye;<;Oats;Oil\nVik;yes;no;no;no\nDal;no;no;yes;no"));
    assert_eq!(lines[1..3], ["H ;Rye;Rye;Oats;Oil", "Vik;yes;no;no;no"]);
}

#[test]
fn joins_affix_cells_and_alignment_columns() {
    let mut grid = build_grid(";2023;<;<;2022;<;<\nSales;$;1,204;;$;(90;)\nCosts;;310;;75;<;\nShare;12;<;%;;9;%");
    grid.join_affix_cells();
    assert_eq!(format_tables(grid), ["H ;2023;2022", "Sales;$1,204;$(90)", "Costs;310;75", "Share;12%;9%"]);
}

#[test]
fn treats_marked_row_of_amounts_as_header() {
    let mut grid = build_grid("Size;2.5;10\nPrice;4;7");
    grid.mark_header_row(0);
    assert_eq!(format_tables(grid), ["H Size;2.5;10", "Price;4;7"]);
}

#[test]
fn omits_value_that_merged_cell_covers() {
    let mut grid = build_grid("Mill;Rye;Oats\nVik;5;99\nDal;4;2");
    grid.merge_cells(&[MergedRange::from_spans(1, 1, 1, 2)]);
    assert_eq!(format_tables(grid)[1], "Vik;5;");
}

#[test]
fn marks_only_unit_note_above_table_as_caption() {
    for (text, expected) in [
        ("(unaudited)", PartKind::TableCaption),
        ("All figures are in thousands of euros.", PartKind::TableCaption),
        ("Angaben in Mio. EUR", PartKind::TableCaption),
        ("Sales in 2024, $ millions", PartKind::TableCaption),
        ("Sales rose to 4 million euros.", PartKind::Paragraph),
        ("The mill is in Vik.", PartKind::Paragraph),
    ] {
        let mut document = Document::default();
        document.push_part(PartKind::Paragraph, text);
        document.push_row(PartKind::TableHeader, &["Mill", "Sales"]);
        mark_unit_notes_as_captions(&mut document);
        assert_eq!(document.parts[0].kind, expected, "{text}");
    }
}

#[test]
fn writes_every_amount_of_random_grid_once_with_its_stored_value() {
    let names = ["", "", "", "<", "<", "Rye", "Oats", "2023", "Year 2022", "a | b"];
    let mut rng = fastrand::Rng::with_seed(16);
    for _ in 0..2000 {
        let (row_count, column_count) = (rng.u32(1..10), rng.u32(1..7));
        let mut grid = Grid::default();
        let mut merged_ranges: Vec<MergedRange> = Vec::new();
        let mut amounts = Vec::new();
        for (row, column) in itertools::iproduct!(0..row_count, 0..column_count) {
            match names.get(rng.usize(..names.len() + 3)) {
                Some(&"<") if column > 0 => {
                    merged_ranges.last_mut().unwrap().last_column = column;
                    continue;
                }
                Some(name) => grid.add_cell(row, column, name).unwrap(),
                None => {
                    let amount = f64::from(100 + row * 10 + column) + 0.5;
                    grid.add_formatted_cell(row, column, &amount.to_string(), Some(StoredValue::Number(amount)))
                        .unwrap();
                    amounts.push(amount.to_string());
                }
            }
            merged_ranges.push(MergedRange::from_spans(row, column, 1, 1));
        }
        grid.merge_cells(&merged_ranges);
        let mut document = Document::default();
        grid.write_tables(None, &mut document).unwrap();
        let rows = document.parts.iter().filter(|part| part.kind == PartKind::TableRow);
        let cells: Vec<_> = rows.flat_map(|row| split_row(&document.text[row.span.clone()])).collect();
        for amount in &amounts {
            assert!(document.text.contains(amount), "{amount} is missing from {}", document.text);
            assert!(cells.iter().filter(|(_, text)| text == amount).count() <= 1, "{}", document.text);
        }
        for (offset, value) in &document.stored_values {
            assert_eq!(&StoredValue::Number(document.text[*offset..][..5].parse().unwrap()), value);
        }
    }
}

#[test]
fn repeats_merged_label_but_not_merged_amount() {
    let mut grid = Grid::default();
    for (column, text) in (0..).zip(["2025", "Rye", "2000", "₹500", "1,200 kr", "a"]) {
        grid.add_cell(0, column, text).unwrap();
    }
    grid.add_cell(1, 5, "b").unwrap();
    grid.merge_cells(&[0, 1, 2, 3, 4].map(|column| MergedRange::from_spans(0, column, 2, 1)));
    let mut document = Document::default();
    grid.write_tables(None, &mut document).unwrap();
    assert_eq!(document.text.lines().last(), Some("2025 | Rye |  |  |  | b"));
}

#[test]
fn takes_first_row_for_data_if_next_row_has_same_unit() {
    let lines = format_tables(build_grid("Wheel;4 - 20 years\nRoof;9 - 22 years"));
    assert_eq!(lines, ["Wheel;4 - 20 years", "Roof;9 - 22 years"]);
    assert_eq!(format_tables(build_grid("Loan;4 - 20 years\nRate;3.5%"))[0], "H Loan;4 - 20 years");
}
