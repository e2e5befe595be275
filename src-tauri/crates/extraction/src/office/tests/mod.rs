//! Package fixtures, and tests of format detection, presentations and OpenDocument text.

mod spreadsheet;
mod word;

use std::io::Read;

use footnote_domain::{Document, PartKind};

use crate::{ExtractError, FileKind, test_support::*};

const NAMESPACES: &str = r#"xmlns="urn:main" xmlns:r="urn:relationships""#;

/// `targets` are pairs of a kind and a target. The kind is also the relationship's ID.
fn create_relationships_xml(targets: &[(&str, &str)]) -> String {
    let format_entry = |(kind, target): &(&str, &str)| {
        let base_uri = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        format!(r#"<Relationship Id="{kind}" Type="{base_uri}/{kind}" Target="{target}"/>"#)
    };
    format!("<Relationships>{}</Relationships>", targets.iter().map(format_entry).collect::<String>())
}

fn read_package(parts: &[(&str, &str)]) -> Result<Document, ExtractError> {
    read_file(&create_zip(parts))
}

fn collect_part_kinds(document: &Document) -> Vec<PartKind> {
    document.parts.iter().map(|part| part.kind).collect()
}

#[test]
fn reports_password_protection() {
    assert_eq!(read_file(&create_compound_file(&[("EncryptedPackage", b"x")])), Err(ExtractError::PasswordProtected));
    let encrypted_parts =
        [("mimetype", "application/vnd.oasis.opendocument.text"), ("META-INF/manifest.xml", "<encryption-data/>")];
    assert_eq!(read_package(&encrypted_parts), Err(ExtractError::PasswordProtected));
    // Bit 0 of byte 11 of the File Information Block is `fEncrypted`.
    let file_information = [&b"\xEC\xA5\xC1\0\0\0\0\0\0\0\0\x01"[..], &[0; 2000]].concat();
    assert_eq!(
        read_file(&create_compound_file(&[("WordDocument", &file_information)])),
        Err(ExtractError::PasswordProtected)
    );
}

#[test]
fn reports_file_kind_of_unsupported_container() {
    assert_eq!(read_package(&[("Index/Document.iwa", "")]), Err(FileKind::IWork.into()));
    assert_eq!(
        read_package(&[("mimetype", "application/vnd.oasis.opendocument.graphics")]),
        Err(FileKind::Drawing.into())
    );
    assert_eq!(read_package(&[("notes.txt", "Hello")]), Err(FileKind::Archive.into()));
}

#[test]
fn reports_truncated_container_as_damaged() {
    assert_eq!(read_file(&create_zip(&[("notes.txt", "Hello")])[..40]), Err(ExtractError::Damaged));
    for stream_name in ["WordDocument", "PowerPoint Document", "Workbook"] {
        assert_eq!(
            read_file(&create_compound_file(&[(stream_name, b"x")])),
            Err(ExtractError::Damaged),
            "{stream_name}"
        );
    }
}

/// Reads a presentation whose only slide is `slide_xml`. The relationship "chart" refers to `chart_xml`.
fn read_slide(slide_xml: &str, chart_xml: &str) -> Document {
    read_package(&[
        ("_rels/.rels", &create_relationships_xml(&[("officeDocument", "ppt/presentation.xml")])),
        ("ppt/presentation.xml", &format!("<presentation {NAMESPACES}><sldId id='256' r:id='slide'/></presentation>")),
        ("ppt/_rels/presentation.xml.rels", &create_relationships_xml(&[("slide", "slides/1.xml")])),
        ("ppt/slides/1.xml", slide_xml),
        ("ppt/slides/_rels/1.xml.rels", &create_relationships_xml(&[("chart", "../charts/1.xml")])),
        ("ppt/charts/1.xml", chart_xml),
    ])
    .unwrap()
}

#[test]
fn reads_chart_as_table_with_gaps_and_number_format() {
    let create_points = |points: &[(u32, &str)]| -> String {
        points.iter().map(|(index, value)| format!("<pt idx='{index}'><v>{value}</v></pt>")).collect()
    };
    let categories = format!(
        "<cat><multiLvlStrCache><lvl>{}</lvl><lvl>{}</lvl></multiLvlStrCache></cat>",
        create_points(&[(0, "Q1"), (1, "Q2"), (2, "Q1")]),
        create_points(&[(0, "2025"), (2, "2026")])
    );
    let create_series = |name, points: &[(u32, &str)]| {
        let values = format!("<val><numCache><formatCode>0%</formatCode>{}</numCache></val>", create_points(points));
        format!("<ser><tx><v>{name}</v></tx>{categories}{values}</ser>")
    };
    let series = create_series("Rye", &[(0, "0.104"), (2, "0.3")]) + &create_series("Oats", &[(1, "-0.2")]);
    let chart = format!("<chartSpace><title><p><t>Gro</t><t>wth</t></p></title>{series}</chartSpace>");
    let document = read_slide("<sld><chart id='chart'/></sld>", &chart);
    assert_eq!(document.text, "Chart: Growth\n | Rye | Oats\n2025 Q1 | 10% | \n2025 Q2 |  | -20%\n2026 Q1 | 30% | \n");
    assert_eq!(
        document.stored_values[0],
        (document.text.find("10%").unwrap(), footnote_domain::StoredValue::Number(0.104))
    );
}

#[test]
fn reports_slide_content_that_is_not_read() {
    let shape = "<sp><txBody><p><r><t>75 </t></r>\
        <r><rPr><latin typeface='Symbol'/></rPr><t>m</t></r><r><t>g</t></r></p></txBody></sp>";
    let document = read_slide(&format!("<sld>{shape}<oleObj/><chart id='chart'/></sld>"), "<chartSpace/>");
    assert_eq!(document.text, "75 µg\n");
    assert_eq!(
        list_omissions(&document),
        ["embedded objects on slide 1 were not read", "charts on slide 1 were not read"]
    );
    let document = read_slide(&format!("<sld show='0'>{shape}</sld>"), "");
    assert_eq!((document.text.as_str(), list_omissions(&document)), ("", vec!["hidden slides were left out".into()]));
}

#[test]
fn reads_odp_slides_with_charts() {
    let content = "<content><automatic-styles><style name='h'><p visibility='hidden'/></style></automatic-styles><body>\
        <page><frame class='title'><p>Mill</p></frame><frame class='page-number'><p>1</p></frame></page>\
        <page style-name='h'><p>Unseen</p></page><page><object href='./Object 1'/><object-ole/></page></body></content>";
    let chart = "<content><body><chart><table>\
        <table-row><c><p>Vik</p></c><c><p>41</p></c></table-row></table></chart></body></content>";
    let media_type = "application/vnd.oasis.opendocument.presentation";
    let document =
        read_package(&[("mimetype", media_type), ("content.xml", content), ("Object 1/content.xml", chart)]).unwrap();
    assert_eq!((document.text.as_str(), &document.page_offsets[..]), ("Mill\nVik | 41\n", &[0, 5, 5][..]));
    assert_eq!(list_omissions(&document), ["hidden slides were left out", "embedded objects on slide 3 were not read"]);
}

/// LibreOffice converted the fixture from a .pptx file. It is zipped because of its uncompressed thumbnail.
#[test]
fn reads_ppt_table_with_empty_cell() {
    let mut package = super::Package::open_zip(include_bytes!("../../../tests/files/slides.ppt.zip")).unwrap();
    let mut body = Vec::new();
    package.stream_part("slides.ppt").unwrap().read_to_end(&mut body).unwrap();
    let document = read_file(&body).unwrap();
    assert_eq!(document.text, "Harvest\nMill | Rye | Oats\nVik |  | 7\nDal | 41 | 9\nPlans\nA new wheel.\n");
    assert_eq!(document.page_offsets.len(), 2);
}

/// LibreOffice converted the fixture from a .docx file.
#[test]
fn reads_doc_file() {
    let document = read_file(include_bytes!("../../../tests/files/report.doc")).unwrap();
    let expected = "Mill report\nThe café pays €1,250 for 10⁶ grains, not ~~900~~. Add 75 µg.\n\
        First clause\nA remark.\nSecond clause\n\
        Mill | Tonnes | Tonnes\nMill | Rye | Oats\nVik | 41 | 7\nVik |  | 9\nEnd.\n";
    assert_eq!(document.text, expected);
}

#[test]
fn reads_slide_and_speaker_notes_as_one_page() {
    let create_shape = |placeholder_type: &str, text: &str| {
        format!(
            "<sp><nvSpPr><nvPr><ph type='{placeholder_type}'/></nvPr></nvSpPr><txBody><p><r><t>{text}</t></r></p></txBody></sp>"
        )
    };
    let document = read_package(&[
        ("_rels/.rels", &create_relationships_xml(&[("officeDocument", "ppt/presentation.xml")])),
        ("ppt/presentation.xml", &format!("<presentation {NAMESPACES}><sldId id='256' r:id='slide'/></presentation>")),
        ("ppt/_rels/presentation.xml.rels", &create_relationships_xml(&[("slide", "slides/1.xml")])),
        (
            "ppt/slides/1.xml",
            &format!("<sld>{}{}</sld>", create_shape("title", "The mill"), create_shape("sldNum", "1")),
        ),
        ("ppt/slides/_rels/1.xml.rels", &create_relationships_xml(&[("notesSlide", "../notes/1.xml")])),
        ("ppt/notes/1.xml", &format!("<notes>{}</notes>", create_shape("body", "Mention the wheel."))),
    ])
    .unwrap();
    assert_eq!((document.text.as_str(), document.page_offsets.len()), ("The mill\nMention the wheel.\n", 1));
    assert_eq!(collect_part_kinds(&document), [PartKind::Heading, PartKind::Paragraph]);
}

#[test]
fn preserves_odt_strikethrough_and_superscript() {
    let content = "<content><automatic-styles><style name='x'><t text-line-through-style='solid'/></style>\
        <style name='up'><t text-position='33% 58%'/></style></automatic-styles><body><text><p style-name='x'>Pay 900.</p>\
        <p>Pay <span style-name='x'>9</span><span style-name='x'>00</span> 10<span style-name='up'>6</span>.</p>\
        </text></body></content>";
    let text = read_package(&[("mimetype", "application/vnd.oasis.opendocument.text"), ("content.xml", content)])
        .unwrap()
        .text;
    assert_eq!(text, "~~Pay 900.~~\nPay ~~900~~ 10⁶.\n");
}

#[test]
fn includes_odt_notes_and_omits_tracked_deletions() {
    let content = "<content><body><text><tracked-changes><p>Gone</p></tracked-changes><h>The mill</h>\
        <p>It<s/>turns.<note><note-citation>1</note-citation><note-body><p>Slowly.</p></note-body></note></p>\
        </text></body></content>";
    let text = read_package(&[("mimetype", "application/vnd.oasis.opendocument.text"), ("content.xml", content)])
        .unwrap()
        .text;
    assert_eq!(text, "The mill\nIt turns. [note 1]\nNote 1: Slowly.\n");
}

#[test]
fn applies_named_odt_styles_directly_and_through_automatic_styles() {
    let styles = "<document><styles><style name='Greek'><t font-name='Symbol'/></style></styles></document>";
    let content = "<content><automatic-styles><style name='T1' parent-style-name='Greek'/></automatic-styles><body>\
        <p>5 k<span style-name='Greek'>W</span> re\u{ad}sistor, 3 <span style-name='T1'>m</span>A</p></body></content>";
    let media_type = "application/vnd.oasis.opendocument.text";
    let document = read_package(&[("mimetype", media_type), ("styles.xml", styles), ("content.xml", content)]);
    assert_eq!(document.unwrap().text, "5 kΩ resistor, 3 µA\n");
}
