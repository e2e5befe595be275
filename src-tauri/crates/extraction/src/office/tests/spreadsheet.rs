//! Tests of workbooks and of cell value formatting.

use PartKind::*;
use calamine::{Data, ExcelDateTime, ExcelDateTimeType};
use footnote_domain::StoredValue;

use super::*;
use crate::office::cell_format::CellFormat;

#[test]
fn formats_numbers_with_cell_number_format() {
    for (value, format_code, expected) in [
        (0.1 + 0.2, "General", "0.3"),
        (100.1 - 100.0, "General", "0.1"),
        (123456789012.34, "General", "123456789012.34"),
        (0.155, "0.0%", "15.5%"),
        (1.005, "0.00", "1.01"),
        (1234567.0, "#,##0,\"k\"", "1,235k"),
        (-2500000.0, "0,,;(0,,)", "(3)"),
        (42.0, "00000", "00042"),
        (1234.5, "\"$\"#,##0.00", "$1,234.50"),
        (-5.0, "0;[Red]0", "-5"),
        (0.0, "0;(0);\"-\"", "0"),
        (12.5, "General\" kg\"", "12.5 kg"),
        (1.0, "\"Yes\";;\"No\"", "Yes"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (46085.0, "d mmmm yyyy", "4 March 2026"),
        (46085.0, "mm/dd/yy", "03/04/26 (2026-03-04)"),
        (46106.0, "dd.mm.yyyy", "25.03.2026"),
        (0.75, "h:mm AM/PM", "6:00 PM"),
    ] {
        assert_eq!(CellFormat::new(0, Some(format_code), false).format_cell(Data::Float(value)).0, expected);
    }
}

#[test]
fn formats_locale_dependent_dates_in_iso_order() {
    let format_date = |serial_days, is_1904| {
        let value = ExcelDateTime::new(serial_days, ExcelDateTimeType::DateTime, is_1904);
        CellFormat::new(14, Some("mm-dd-yy"), is_1904).format_cell(Data::DateTime(value)).0
    };
    assert_eq!(format_date(46085.0, false), "2026-03-04");
    assert_eq!(format_date(44623.0, true), "2026-03-04");
    assert_eq!(format_date(46085.4999999, false), "2026-03-04 12:00");
    assert_eq!(format_date(0.25, false), "06:00:00");
}

/// openpyxl generated the fixture. It has a merged title, an empty column, two tables, a distant cell and two more
/// worksheets.
#[test]
fn extracts_captions_headers_and_sheet_names_from_xlsx() {
    let document = read_file(include_bytes!("../../../tests/files/budget.xlsx")).unwrap();
    let lines: Vec<_> = collect_part_kinds(&document).into_iter().zip(document.text.lines()).collect();
    assert_eq!(
        lines,
        [
            (TableCaption, "Budget"),
            (TableCaption, "Mill budget"),
            (TableCaption, "in thousands"),
            (TableHeader, "Item | Cost | Share | Due"),
            (TableRow, "Wheel | 0.3 | 15.5% | 2026-03-04"),
            (TableRow, "Stone | 12 |  | "),
            (TableCaption, "Budget"),
            (TableCaption, "Staff"),
            (TableHeader, "Name | Days"),
            (TableRow, "Ada | 3"),
            (TableRow, " |  | far"),
        ]
    );
}

/// openpyxl generated the .xlsx fixture, and LibreOffice converted it to the other formats. It has a hidden row, column
/// and sheet.
#[test]
fn reads_displayed_text_and_stored_values_in_every_format() {
    let expected_text = "Costs\nItem | Value\nRate | 7.5%\nPrice | $1,234.57\nCode | 00042\nSales | 4.2m\nLoss | -350\n\
        Month | Mar 2025\nDue | 04/03/2026 (2026-03-04)\nLap | 01:23.4\nHours | 37:30\nPaid | ✓\nDropped | ~~7~~\n\
        Mills\nMill | Tonnes | Tonnes\nMill | Rye | Oats\nVik | 41 | 7\nVik | 5 | 9\n";
    for body in [
        &include_bytes!("../../../tests/files/formats.xlsx")[..],
        include_bytes!("../../../tests/files/formats.xls"),
        include_bytes!("../../../tests/files/formats.ods"),
    ] {
        let document = read_file(body).unwrap();
        assert_eq!(document.text, expected_text);
        let expected_omissions = [
            "hidden sheets were left out",
            "hidden rows on sheet 1 were left out",
            "hidden columns on sheet 1 were left out",
        ];
        assert_eq!(list_omissions(&document), expected_omissions);
        for (text, value) in [
            ("7.5%", StoredValue::Number(0.0754)),
            ("$1,234.57", StoredValue::Number(1234.567)),
            ("4.2m", StoredValue::Number(4_249_999.0)),
            ("Mar 2025", StoredValue::DateTime("2025-03-01".into())),
            ("37:30", StoredValue::DateTime("37:30:00".into())),
        ] {
            assert!(document.stored_values.contains(&(document.text.find(text).unwrap(), value)), "{text}");
        }
    }
}

#[test]
fn reads_rich_text_and_reports_formulas_without_result() {
    let strings = "<sst><si><t>106</t></si>\
        <si><r><t>10</t></r><r><rPr><vertAlign val='superscript'/></rPr><t>6</t></r></si></sst>";
    let sheet = "<worksheet><sheetData><row><c t='s'><v>0</v></c><c t='s'><v>1</v></c>\
        <c r='D1' t='inlineStr'><is><r><rPr><rFont val='Symbol'/></rPr><t>m</t></r><r><t>g</t></r></is></c>\
        <c><f>1+1</f><v/></c></row></sheetData></worksheet>";
    let targets = [("worksheet", "worksheets/1.xml"), ("sharedStrings", "sharedStrings.xml")];
    let document = read_package(&[
        ("_rels/.rels", &create_relationships_xml(&[("officeDocument", "xl/workbook.xml")])),
        (
            "xl/workbook.xml",
            &format!("<workbook {NAMESPACES}><sheets><sheet name='A' r:id='worksheet'/></sheets></workbook>"),
        ),
        ("xl/_rels/workbook.xml.rels", &create_relationships_xml(&targets)),
        ("xl/sharedStrings.xml", strings),
        ("xl/worksheets/1.xml", sheet),
    ])
    .unwrap();
    assert_eq!(document.text, "A\n106 | 10⁶ | µg\n");
    assert_eq!(list_omissions(&document), ["formulas on sheet 1 have no saved result and read as blank"]);
}

#[test]
fn refuses_ods_cell_that_is_repeated_over_the_worksheet() {
    let content = "<table><table-row number-rows-repeated='1048576'>\
        <table-cell number-columns-repeated='1024'><p>x</p></table-cell></table-row></table>";
    let result =
        read_package(&[("mimetype", "application/vnd.oasis.opendocument.spreadsheet"), ("content.xml", content)]);
    assert_eq!(result, Err(crate::ExtractLimit::Cells { max_cells: 20_000_000 }.into()));
}

/// xlwt generated the fixture.
#[test]
fn reads_xls_workbook() {
    let document = read_file(include_bytes!("../../../tests/files/old.xls")).unwrap();
    assert_eq!(document.text, "Jobs\nItem | Due\nKvarnhjul på ek | 4-Mar-26\n");
}

#[test]
fn reads_ods_workbook() {
    let create_cell = |attributes: &str| format!("<table:table-cell {attributes}/>");
    let header_cells =
        ["Item", "Due"].map(|name| create_cell(&format!("office:value-type='string' office:string-value='{name}'")));
    let value_cells = [create_cell("office:value='7'"), create_cell("office:date-value='2026-03-04'")];
    let rows = [header_cells, value_cells]
        .map(|cells| format!("<table:table-row>{}</table:table-row>", cells.concat()))
        .concat();
    let document = read_package(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest/>"),
        ("content.xml", &format!("<table:table table:name='Jobs'>{rows}</table:table>")),
    ]);
    assert_eq!(document.unwrap().text, "Jobs\nItem | Due\n7 | 2026-03-04\n");
}
