//! Tests of .docx extraction.

use PartKind::*;

use super::*;

const STYLES: &str = "<styles>\
    <style styleId='berschrift1'><name val='heading 1'/></style>\
    <style styleId='Clause'><pPr><numPr><numId val='1'/></numPr></pPr></style>\
    <style styleId='Secret'><rPr><vanish/></rPr></style>\
    <style styleId='Greek'><rPr><rFonts ascii='Symbol'/></rPr></style>\
    <style styleId='Cyclic'><basedOn val='Cyclic'/></style></styles>";
const NUMBERING: &str = "<numbering><abstractNum abstractNumId='0'>\
    <lvl ilvl='0'><start val='1'/><numFmt val='decimal'/><lvlText val='%1.'/></lvl>\
    <lvl ilvl='1'><start val='1'/><numFmt val='lowerLetter'/><lvlText val='%1(%2)'/></lvl>\
    <lvl ilvl='2'><start val='49'/><numFmt val='upperRoman'/><lvlText val='%3'/></lvl>\
    <lvl ilvl='3'><numFmt val='bullet'/><lvlText val='o'/></lvl></abstractNum>\
    <num numId='1'><abstractNumId val='0'/></num>\
    <num numId='2'><abstractNumId val='0'/><lvlOverride ilvl='0'><startOverride val='1'/></lvlOverride></num></numbering>";

/// In `body`, `{text}` is shorthand for a run that contains `text`.
fn read_docx_body(body: &str) -> Document {
    let body = body.replace('{', "<r><t>").replace('}', "</t></r>");
    let targets = [
        ("styles", "styles.xml"),
        ("numbering", "/word/numbering.xml"),
        ("footnotes", "footnotes.xml"),
        ("hyperlink", "https://mill.example/a"),
    ];
    read_package(&[
        ("_rels/.rels", &create_relationships_xml(&[("officeDocument", "word/document2.xml")])),
        ("word/document2.xml", &format!("\u{feff}<document {NAMESPACES}><body>{body}</body></document>")),
        ("word/_rels/document2.xml.rels", &create_relationships_xml(&targets)),
        ("word/styles.xml", STYLES),
        ("word/numbering.xml", NUMBERING),
        ("word/footnotes.xml", "<footnotes><footnote id='7'><p><r><t>Dry.</t></r></p></footnote></footnotes>"),
        (
            "docProps/core.xml",
            "<p><title>Mill</title><creator>Ada Holm</creator><modified>2026-03-04T10:00:00Z</modified></p>",
        ),
    ])
    .unwrap()
}

#[test]
fn extracts_headings_and_metadata() {
    let document = read_docx_body(
        "<p><pPr><pStyle val='berschrift1'/></pPr>{Wheel}</p><p><pPr><pStyle val='Cyclic'/></pPr>{Oak}</p>",
    );
    assert_eq!(collect_part_kinds(&document), [Heading, Paragraph]);
    let metadata = document.metadata;
    assert_eq!((metadata.title.as_deref(), metadata.author.as_deref()), (Some("Mill"), Some("Ada Holm")));
    assert_eq!(metadata.published, None);
}

#[test]
fn numbers_nested_and_restarted_lists() {
    let create_item = |(list_id, level)| {
        format!("<p><pPr><numPr><ilvl val='{level}'/><numId val='{list_id}'/></numPr></pPr>{{x}}</p>")
    };
    let items = [(1, 1), (1, 1), (1, 2), (1, 3), (1, 0), (1, 1), (2, 0), (2, 0), (0, 0)].map(create_item).concat();
    let document = read_docx_body(&format!("<p><pPr><pStyle val='Clause'/></pPr>{{x}}</p>{items}"));
    assert_eq!(document.text, "1. x\n1(a) x\n1(b) x\nXLIX x\nx\n2. x\n2(a) x\n1. x\n2. x\nx\n");
}

#[test]
fn accepts_tracked_changes_and_omits_hidden_text() {
    let document = read_docx_body(
        "<p>{Pay }<del><r><delText>90</delText></r></del><ins>{40}</ins><moveFrom>{ moved}</moveFrom>\
         <r><rPr><vanish/></rPr><t>no</t></r><r><rPr><rStyle val='Secret'/></rPr><t>no</t></r>\
         <r><rPr><vanish val='0'/></rPr><t> per m</t></r><r><rPr><vertAlign val='superscript'/></rPr><t>2</t></r></p>",
    );
    assert_eq!(document.text, "Pay 40 per m²\n");
}

#[test]
fn writes_notes_and_text_boxes_once_after_their_paragraph() {
    let text_box = "<txbxContent><p>{Boxed}</p></txbxContent>";
    let document = read_docx_body(&format!(
        "<sdt><sdtContent><p>{{Rye}}<r><footnoteReference id='7'/></r><r><AlternateContent><Choice>{text_box}</Choice>\
         <Fallback>{text_box}</Fallback></AlternateContent></r></p></sdtContent></sdt><p>{{Oats}}</p>"
    ));
    assert_eq!(document.text, "Rye [note 1]\nNote 1: Dry.\nBoxed\nOats\n");
}

#[test]
fn resolves_text_spans_of_hyperlinks_and_hyperlink_fields() {
    let document = read_docx_body(
        "<p><hyperlink r:id='hyperlink'>{One}</hyperlink>{ and }<r><fldChar fldCharType='begin'/></r>\
         <r><instrText> HYPERLINK \"https://mill.example/b\" </instrText></r><r><fldChar fldCharType='separate'/></r>\
         {two}<r><fldChar fldCharType='end'/></r></p>",
    );
    let links: Vec<_> =
        document.links.iter().map(|link| (&document.text[link.span.clone()], link.url.path())).collect();
    assert_eq!((document.text.as_str(), links), ("One and two\n", vec![("One", "/a"), ("two", "/b")]));
}

#[test]
fn preserves_column_positions_of_merged_cells() {
    let create_row = |cells: &[(&str, &str)]| {
        let create_cell =
            |(properties, text): &(&str, &str)| format!("<tc><tcPr>{properties}</tcPr><p>{{{text}}}</p></tc>");
        format!("<tr>{}</tr>", cells.iter().map(create_cell).collect::<String>())
    };
    let merge_start = "<vMerge val='restart'/>";
    let merge_continuation = "<vMerge/>";
    let two_column_span = "<gridSpan val='2'/>";
    let rows = [
        create_row(&[(merge_start, "Mill"), (two_column_span, "Tonnes")]),
        create_row(&[(merge_continuation, ""), ("", "Rye"), ("", "Oats")]),
        create_row(&[(merge_start, "Vik"), (merge_start, "41"), ("", "7")]),
        create_row(&[(merge_continuation, ""), (merge_continuation, ""), ("", "9")]),
        create_row(&[("", "Gone"), ("", "1"), ("", "2")]).replace("<tr>", "<tr><trPr><del/></trPr>"),
    ];
    let document = read_docx_body(&format!("<tbl>{}</tbl>", rows.concat()));
    assert_eq!(document.text, "Mill | Tonnes | Tonnes\nMill | Rye | Oats\nVik | 41 | 7\nVik |  | 9\n");
    assert_eq!(collect_part_kinds(&document), [TableHeader, TableHeader, TableRow, TableRow]);
}

#[test]
fn decodes_runs_and_characters_in_symbol_fonts() {
    let document = read_docx_body(
        "<p>{75 }<r><rPr><rFonts ascii='Symbol'/></rPr><t>m</t></r>{g }<r><rPr><rStyle val='Greek'/></rPr><t>a\u{F0A3}</t></r>\
         <r><sym font='Wingdings' char='F0A8'/><sym font='Wingdings 2' char='0052'/></r></p>",
    );
    assert_eq!(document.text, "75 µg α≤☐☑\n");
}

#[test]
fn reads_state_of_form_fields() {
    let create_field = |(data, result)| {
        format!(
            "<r><fldChar fldCharType='begin'><ffData>{data}</ffData></fldChar><fldChar fldCharType='separate'/></r>\
             {{{result}}}<r><fldChar fldCharType='end'/></r>{{ }}"
        )
    };
    let fields = [
        ("<checkBox><default val='1'/><checked val='0'/></checkBox>", ""),
        ("<checkBox><default val='0'/><checked/></checkBox>", ""),
        ("<checkBox><default val='1'/></checkBox>", ""),
        ("<ddList><result val='1'/><listEntry val='West'/><listEntry val='East'/></ddList>", "East"),
        ("<textInput/>", "1,840"),
    ];
    assert_eq!(read_docx_body(&format!("<p>{}</p>", fields.map(create_field).concat())).text, "☐ ☒ ☒ East 1,840\n");
}

#[test]
fn writes_implied_operators_of_equations() {
    for (equation, expected) in [
        ("{1}<f><num>{1}</num><den>{2}</den></f>", "1 1/2"),
        ("<f><num>{a+b}</num><den>{2c}</den></f>{x}", "(a+b)/(2c) x"),
        ("<nary><naryPr><chr val='∑'/></naryPr><sub>{k=1}</sub><sup>{12}</sup><e>{c}</e></nary>", "∑_(k=1)^12 c"),
        ("<nary><sub/><sup/><e>{x}</e></nary>", "∫ x"),
        ("<sSup><e>{10}</e><sup>{-4}</sup></sSup>", "10⁻⁴"),
        ("<sSubSup><e>{x}</e><sub>{1}</sub><sup>{n+1}</sup></sSubSup>", "x_1^(n+1)"),
        ("<rad><deg>{3}</deg><e>{27}</e></rad>", "³√(27)"),
        ("<d><dPr><begChr val='|'/><endChr val='|'/></dPr><e>{x}</e></d>", "|x|"),
        ("<d><e><m><mr><e>{1}</e><e>{2}</e></mr><mr><e>{3}</e><e>{4}</e></mr></m></e></d>", "(1, 2; 3, 4)"),
    ] {
        assert_eq!(read_docx_body(&format!("<p><oMath>{equation}</oMath></p>")).text.trim_end(), expected);
    }
}

#[test]
fn marks_position_of_embedded_object() {
    let document = read_docx_body("<p>{Let }<r><object/></r>{ hold.}</p>");
    assert_eq!(document.text, "Let [embedded object] hold.\n");
    assert_eq!(list_omissions(&document), ["embedded objects were not read"]);
}

/// With a scan of the paragraph or of its open fields for each run, this takes minutes.
#[test]
fn reads_a_paragraph_of_many_runs_in_linear_time() {
    const RUN_COUNT: usize = 20_000;
    let run = "<r><fldChar fldCharType='begin'/><fldChar fldCharType='separate'/><t>a</t></r>";
    let start_time = std::time::Instant::now();
    let document = read_docx_body(&format!("<p>{}</p>", run.repeat(RUN_COUNT)));
    assert_eq!(document.text.trim(), "a".repeat(RUN_COUNT));
    assert!(start_time.elapsed().as_secs() < 20, "took {:?}", start_time.elapsed());
}

#[test]
fn reads_raised_run_as_exponent_unless_its_base_is_raised_too() {
    let create_raised_run = |text| format!("<r><rPr><position val='8'/></rPr><t>{text}</t></r>");
    let body =
        format!("<p>{{10}}{}</p><p>{}</p>", create_raised_run("4"), ["20", "24"].map(create_raised_run).concat());
    assert_eq!(read_docx_body(&body).text, "10⁴\n2024\n");
}
