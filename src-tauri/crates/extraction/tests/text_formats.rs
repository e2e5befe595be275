//! Tests format detection and the extraction of CSV, Markdown and plain text.

use footnote_domain::{Document, PartKind, PartKind::*};
use footnote_extraction::{ExtractError, FileKind, Input, has_document_extension};

fn extract_response(name: &str, content_type: Option<&str>, body: &[u8]) -> Result<Document, ExtractError> {
    let url = format!("https://mill.example/{name}").parse().unwrap();
    footnote_extraction::extract_document(Input { body, content_type, url: &url }, &|_, _| true)
}

fn extract_file(name: &str, body: impl AsRef<[u8]>) -> Document {
    extract_response(name, None, body.as_ref()).unwrap()
}

fn collect_part_kinds(document: &Document) -> Vec<PartKind> {
    document.parts.iter().map(|part| part.kind).collect()
}

fn encode_utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn prefers_content_over_extension_and_content_type() {
    let table = "<table><tr><th>Item<th>Cost<tr><td>Wheel<td>12<tr><td>Stone<td>9</table>";
    let expected = "Item | Cost\nWheel | 12\nStone | 9\n";
    assert_eq!(extract_file("export.xls", table).text, expected);
    assert_eq!(extract_file("page", format!("\n<!-- saved --><!DOCTYPE html>{table}")).text, expected);
    assert_eq!(extract_file("export.xls", "Item\tCost\nWheel\t12\nStone\t9").text, expected);
    assert_eq!(
        extract_file("export.txt", encode_utf16("\u{feff}Item\tCost\r\nWheel\t12\r\nStone\t9\r\n")).text,
        expected
    );
    let image = extract_response("page.html", Some("text/html"), b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    assert_eq!(image, Err(FileKind::Image.into()));
}

#[test]
fn reports_kind_of_unsupported_file() {
    let format_error = |name, body: &[u8]| extract_response(name, None, body).unwrap_err().to_string();
    assert!(format_error("a", b"ID3\x03\0\0\0\0\0\0").contains("a sound recording"));
    assert!(format_error("a", b"\0\0\0\x18ftypmp42\0\0\0\0").contains("a video"));
    assert!(format_error("a", b"\x1f\x8b\x08\0\0\0\0\0").contains("an archive"));
    assert!(format_error("a", b"MZ\x90\0\x03\0\0\0").contains("a program"));
    assert!(format_error("a", b"<?xml version='1.0'?><svg/>").contains("an image"));
    assert!(format_error("a.docx", &[0; 500]).contains("damaged"));
    for blank_body in [&b""[..], b" \r\n", b"\xef\xbb\xbf"] {
        assert_eq!(extract_response("a.csv", None, blank_body), Err(ExtractError::Empty));
    }
}

#[test]
fn keeps_plain_text_verbatim() {
    for text in [
        "BMW starts like a bitmap.",
        "A PDF starts with %PDF-1.7 and then has objects.",
        "Dear Ada, Bo, and Cy,\nwell, yes, it turns,\nsoon, we hope, again,\n",
        "From: Ada\nTo: Bo\nSubject: The wheel\nRoom: 12\n\nIt turns.",
        "\tOne\n\tTwo\n\tThree\n",
        "{\"a\":1,\"b\":2,\"c\":3}\n{\"a\":4,\"b\":5,\"c\":6}\n{\"a\":7,\"b\":8,\"c\":9}\n",
        "<?xml version='1.0'?><mill><title>Vik</title></mill>",
    ] {
        assert_eq!(extract_file("notes", text).text, text);
    }
}

#[test]
fn detects_encoding() {
    let text = "Le blé coûte 12 € l’été, à côté du moulin.";
    let windows_1252_body = encoding_rs::WINDOWS_1252.encode(text).0.into_owned();
    for body in [
        encode_utf16(text),
        encode_utf16(&format!("\u{feff}{text}")),
        format!("\u{feff}{text}").into_bytes(),
        format!("\u{feff}{text}").chars().flat_map(|character| u32::from(character).to_le_bytes()).collect(),
        windows_1252_body,
    ] {
        assert_eq!(extract_file("notes.txt", body).text, text);
    }
}

#[test]
fn recognizes_document_extensions() {
    assert!(
        ["a.PDF", "a.b.docx", "a.xlsx", "a.tsv", "a.md", "a.eml", "a.MSG", "a.mht", "a.epub", "a.doc"]
            .into_iter()
            .all(has_document_extension)
    );
    assert!(!["a.exe", "a.pdf.js", "docx", "~$a.docx"].into_iter().any(has_document_extension));
}

#[test]
fn keeps_csv_cells_verbatim() {
    for (csv, expected) in [
        ("Item;Cost\nWheel;3,50\nStone;1.204,00", "Item | Cost\nWheel | 3,50\nStone | 1.204,00\n"),
        ("sep=|\r\nA,B|Due\r\n=\"007\"|01/02/26", "A,B | Due\n007 | 01/02/26\n"),
        ("Item,Note\n\"a|b\",\"two\r\n\"\"lines\"\"\"\n", "Item | Note\na\\|b | two \"lines\"\n"),
        ("Song\tYear\n\"Heroes\" (live)\t\"1977\"\n", "Song | Year\n\"Heroes\" (live) | 1977\n"),
        ("A,,B,C\n1\n\n,,,\n2,,3,4,5", "A | B | C\n1 |  | \n2 | 3 | 4 | 5\n"),
        ("Item,Cost\n\"Wheel,12\nStone,9\n", "Item | Cost\n\"Wheel | 12\nStone | 9\n"),
    ] {
        assert_eq!(extract_file("a.csv", csv).text, expected);
    }
}

#[test]
fn classifies_csv_captions_and_headers() {
    for (csv, expected) in [
        ("Costs, by item;;\n\nItem;2025;2026\nWheel;1;2", &[TableCaption, TableHeader, TableRow][..]),
        ("Account:,1234\nDate,Payee,Sum\n2026-03-04,Vik,7", &[TableCaption, TableHeader, TableRow]),
        ("Wheel,12.5\nStone,9", &[TableRow, TableRow]),
        (
            ",Rye,,Oats,\nMill,In,Out,In,Out\n,kg,kg,t,t\nVik,1,2,3,4",
            &[TableHeader, TableHeader, TableHeader, TableRow],
        ),
        (",2026\nWheel,12", &[TableHeader, TableRow]),
        ("Item,Cost\nWheel,12\n\nBelt,n/a\nStone,9", &[TableHeader, TableRow, TableRow, TableRow]),
        ("Item,Cost\nWheel,12\n\nName,Days\nAda,3", &[TableHeader, TableRow, TableHeader, TableRow]),
    ] {
        assert_eq!(collect_part_kinds(&extract_file("a.csv", csv)), expected, "{csv}");
    }
}

#[test]
fn round_trips_random_tables_in_any_csv_dialect() {
    let fragments = ["oak", "é渡", "12", "3,5", ";", ",", "\t", "|", "\"", "\n", " "];
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..500 {
        let column_count = rng.usize(2..6);
        let mut rows = vec![(0..column_count).map(|column| format!("Name {column}")).collect::<Vec<_>>()];
        for _ in 0..rng.usize(1..8) {
            let generate_cell = |_| (0..rng.usize(..4)).map(|_| fragments[rng.usize(..fragments.len())]).collect();
            rows.push((0..column_count).map(generate_cell).collect());
        }
        let (delimiter, line_ending) = ([",", ";", "\t", "|"][rng.usize(..4)], ["\n", "\r\n", "\r"][rng.usize(..3)]);
        let quote_cell = |cell: &String| match cell.contains(['"', '\n']) || cell.contains(delimiter) {
            true => format!("\"{}\"", cell.replace('"', "\"\"")),
            false => cell.clone(),
        };
        let csv: String = rows
            .iter()
            .map(|row| row.iter().map(quote_cell).collect::<Vec<_>>().join(delimiter) + line_ending)
            .collect();
        let body = if rng.bool() { encode_utf16(&format!("\u{feff}{csv}")) } else { csv.clone().into_bytes() };
        let mut expected = Document::default();
        rows.iter().for_each(|row| expected.push_row(TableRow, row));
        assert_eq!(extract_file("a.csv", body).text, expected.text, "{csv:?}");
    }
}

#[test]
fn strips_markdown_syntax_and_keeps_structure() {
    let markdown = "---\ntitle: 'Mill'\ndate: 2026-03-04\n---\n# The *wheel*\n\nSee [the\nplan](plan).[^a]\n\n\
        3. Oak\n3. Ash\n   - Elm\n\n| A | B |\n|---|---|\n| | x<br>y |\n\n\
        ```\nif a:\n  b\n```\n<!-- unseen -->\n\n[^a]: Old.\n";
    for line_ending in ["\n", "\r\n"] {
        let document = extract_file("a.md", markdown.replace('\n', line_ending));
        let text = "The wheel\nSee the plan. [note a]\n3. Oak\n4. Ash\nElm\nA | B\n | x y\nif a:\n  b\nNote a: Old.\n";
        assert_eq!(document.text[document.parts[1].span.start..].replace('\r', ""), text);
        let expected_kinds =
            [Code, Heading, Paragraph, ListItem, ListItem, ListItem, TableHeader, TableRow, Code, Paragraph];
        assert_eq!(collect_part_kinds(&document), expected_kinds);
        let link = &document.links[0];
        assert_eq!((&document.text[link.span.clone()], link.url.as_str()), ("the plan", "https://mill.example/plan"));
        assert_eq!(
            (document.metadata.title.as_deref(), document.metadata.published),
            (Some("Mill"), "2026-03-04".parse().ok())
        );
    }
}

#[test]
fn extracts_code_and_html_blocks_in_markdown() {
    for (markdown, expected) in [
        ("1. ```\n   run\n   ```\n\nThen rest.", "run\nThen rest.\n"),
        ("<p>Please enable JavaScript in the settings.</p>", "Please enable JavaScript in the settings.\n"),
        ("<table>\n\n<tr><td>1</td><td>2</td></tr>\n\n</table>", "1 | 2\n"),
    ] {
        assert_eq!(extract_file("a.md", markdown).text, expected);
    }
}

#[test]
fn parses_deeply_nested_markdown_without_stack_overflow() {
    assert_eq!(extract_file("a.md", ">".repeat(50_000) + " Deep").text, "Deep\n");
}
