//! Tests of whole PDF files, which are assembled from content streams.

use footnote_domain::{Document, OmissionKind};

use super::read_pdf;

const SENTENCE: &str = "The mill ground rye for the whole valley.";
/// Covers the page with a gray image.
const PAGE_IMAGE: &str = "q 600 0 0 800 0 0 cm /Image Do Q";

fn format_stream(entries: &str, content: &str) -> String {
    format!("<< {entries} /Length {} >>\nstream\n{content}\nendstream", content.len())
}

/// `/F` is 10 pt Courier, whose glyphs are 6 pt wide. `/T` has unmapped glyphs: a minus sign, an equals sign and a
/// triangle, with the codes 1 to 3. `/U` maps `a` to `d` to Hebrew letters, and `e` to `g` to Devanagari.
fn build_pdf(content: &str, annotations: &str, catalog_entries: &str) -> Vec<u8> {
    let resources = "/Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Courier >> \
        /U << /Type /Font /Subtype /Type1 /BaseFont /Courier /ToUnicode 9 0 R >> \
        /T << /Type /Font /Subtype /Type3 /FontBBox [0 0 600 700] /FontMatrix [.001 0 0 .001 0 0] /FirstChar 1 \
        /LastChar 3 /Widths [600 600 600] /Encoding << /Differences [1 /g1 /g2 /g3] >> \
        /CharProcs << /g1 5 0 R /g2 6 0 R /g3 7 0 R >> >> >> \
        /XObject << /Image 8 0 R >> /ExtGState << /Clear << /ca 0 >> /Marker << /BM /Multiply >> >>";
    let objects = [
        format!("<< /Type /Catalog /Pages 2 0 R {catalog_entries} >>"),
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>".into(),
        format!(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents 4 0 R /Resources << {resources} >> \
             /Annots [{annotations}] >>"
        ),
        format_stream("", content),
        format_stream("", "600 0 d0 50 230 500 40 re f"),
        format_stream("", "600 0 d0 50 150 500 40 re 50 330 500 40 re f"),
        format_stream("", "600 0 d0 50 0 m 550 0 l 300 600 l f"),
        format_stream("/Subtype /Image /Width 1 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8", "x"),
        format_stream(
            "",
            "begincmap 1 begincodespacerange <00> <ff> endcodespacerange 7 beginbfchar <61> <05d0> <62> <05d1> \
             <63> <05d2> <64> <05d3> <65> <093f> <66> <0915> <67> <0930> endbfchar endcmap",
        ),
        format_stream(
            &format!("/Subtype /Form /BBox [0 0 100 14] /Resources << {resources} >>"),
            "BT /F 10 Tf 2 4 Td (12.5%) Tj ET",
        ),
    ];
    let mut file = String::from("%PDF-1.7\n");
    let mut table = format!("xref\n0 {}\n0000000000 65535 f \n", objects.len() + 1);
    for (number, object) in (1..).zip(&objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let trailer = format!("trailer\n<< /Size {} /Root 1 0 R >>\nstartxref\n{}\n%%EOF", objects.len() + 1, file.len());
    [file, table, trailer].concat().into_bytes()
}

fn read_document(content: &str) -> Document {
    read_pdf(&build_pdf(content, "", ""), &|_, _| {}).unwrap()
}

fn read_text(content: &str) -> String {
    read_document(content).text.trim_end().into()
}

fn show_text(x: u32, y: u32, text: &str) -> String {
    format!(" BT /F 10 Tf {x} {y} Td ({text}) Tj ET ")
}

#[test]
fn identifies_unmapped_operators_by_shape_and_marks_other_symbols() {
    for (code, expected) in [(1, "It was −1.8"), (2, "It was =1.8"), (3, "It was \u{fffd}1.8")] {
        let content = format!("BT /F 10 Tf 50 700 Td (It was ) Tj /T 10 Tf (\\00{code}) Tj /F 10 Tf (1.8) Tj ET");
        assert_eq!(read_text(&content), expected);
    }
    assert_eq!(read_text("BT /T 10 Tf 50 700 Td (\\003) Tj /F 10 Tf ( Rye) Tj ET"), "Rye");
}

#[test]
fn reads_drawn_minus_sign_but_not_tick_mark_of_axis() {
    let content = [&show_text(50, 700, "It was"), "92 702.5 5.5 .5 re f", &show_text(98, 700, "4")].concat();
    assert_eq!(read_text(&content), "It was −4");
    assert_eq!(read_text(&format!("{content} 92 600 m 92 750 l S")), "It was 4");
}

#[test]
fn separates_exponents_fractions_and_note_markers_from_numbers() {
    for (operators, expected) in [
        ("(2) Tj /F 7 Tf 4 Ts (1) Tj /F 10 Tf 0 Ts (/) Tj /F 7 Tf -1 Ts (2) Tj", "2 1/2"),
        ("(2) Tj /F 7 Tf 4 Ts (3) Tj -3 Ts [900 (16)] TJ", "2 3/16"),
        ("(10) Tj /F 7 Tf 4 Ts (3) Tj /F 10 Tf 0 Ts (/5) Tj", "10³/5"),
        ("(10) Tj 4 Ts (6) Tj 0 Ts ( cells) Tj", "10⁶ cells"),
        ("(3 m s) Tj /F 7 Tf 4 Ts (-1) Tj", "3 m s^-1"),
        ("(2) Tj /F 7 Tf 4 Ts (n) Tj", "2ⁿ"),
        ("(2) Tj /F 7 Tf 4 Ts (nd) Tj", "2nd"),
        ("(101) Tj /F 7 Tf -2 Ts (2) Tj", "101₂"),
        ("/F 7 Tf 4 Ts (1) Tj /F 10 Tf 0 Ts (2021 estimate) Tj", "¹2021 estimate"),
    ] {
        assert_eq!(read_text(&format!("BT /F 10 Tf 50 700 Td {operators} ET")), expected);
    }
}

#[test]
fn marks_text_under_strikethrough_but_not_under_other_lines() {
    let text = show_text(50, 700, "Give 3060 days");
    for (line, expected) in [
        ("80 703 12 .6 re f", "Give ~~30~~60 days"),
        ("50 702.5 m 134 702.5 l S", "~~Give 3060 days~~"),
        ("80 698 12 .6 re f", "Give 3060 days"),
        ("20 703 m 400 703 l S", "Give 3060 days"),
    ] {
        assert_eq!(read_text(&format!("{text} {line}")), expected, "{line}");
    }
    let annotation = "<< /Subtype /StrikeOut /Rect [80 698 92 709] /QuadPoints [80 709 92 709 80 698 92 698] >>";
    assert_eq!(read_pdf(&build_pdf(&text, annotation, ""), &|_, _| {}).unwrap().text, "Give ~~30~~60 days\n");
}

#[test]
fn drops_invisible_text() {
    for (before, after) in [
        ("3 Tr", ""),
        ("1 g", ""),
        ("/Clear gs", ""),
        ("0 0 10 10 re W n", ""),
        (".05 0 0 .05 0 0 cm", ""),
        ("0 0 1 rg 40 590 200 30 re f", ""),
        ("", "40 590 200 30 re f"),
        ("", "1 g 40 590 200 30 re f"),
        (&format!("{PAGE_IMAGE} 3 Tr"), ""),
    ] {
        let content = format!("q {before} {} {after} Q {}", show_text(50, 600, "Obey"), show_text(50, 700, SENTENCE));
        assert_eq!(read_text(&content), SENTENCE, "{content}");
    }
}

#[test]
fn keeps_text_that_is_visible_or_transcribes_scan() {
    for (before, after) in [
        ("40 690 400 30 re f 1 g", ""),
        ("30 w 40 703 m 400 703 l S 1 g", ""),
        ("30 690 m 500 690 l 500 730 l 40 730 l f 1 g", ""),
        ("1 g 2 Tr", ""),
        ("", "/Marker gs 1 1 0 rg 40 690 400 30 re f"),
        (&format!("{PAGE_IMAGE} 1 g"), ""),
        (&format!("{PAGE_IMAGE} 3 Tr"), ""),
        ("", PAGE_IMAGE),
    ] {
        let content = format!("{before} {} {after}", show_text(50, 700, SENTENCE));
        assert_eq!(read_text(&content), SENTENCE, "{content}");
    }
}

#[test]
fn reads_form_fields_next_to_their_labels() {
    let read_field = |entries: &str, catalog_entries| {
        let widget = format!("<< /Subtype /Widget /Rect [82 696 182 710] {entries} >>");
        let content = [show_text(50, 700, "Rate ________"), show_text(50, 600, SENTENCE)].concat();
        let text = read_pdf(&build_pdf(&content, &widget, catalog_entries), &|_, _| {}).unwrap().text;
        text.lines().next().unwrap().replace('_', "").trim_end().to_owned()
    };
    for (entries, expected) in [
        ("/FT /Tx /V (1,840 a year)", "Rate 1,840 a year"),
        ("/Parent << /FT /Tx /V <feff00e5> >>", "Rate å"),
        ("/FT /Tx /V (0.125) /AP << /N 10 0 R >>", "Rate 12.5%"),
        ("/FT /Tx /V (secret) /Ff 8192", "Rate"),
        ("/FT /Tx /V (hidden) /F 2", "Rate"),
        ("/FT /Ch /V (h) /Opt [[(l) (Low)] [(h) (High)]]", "Rate High"),
        ("/FT /Btn /AS /On", "Rate ☒"),
        ("/FT /Btn /AS /Off", "Rate ☐"),
        ("/Parent << /FT /Btn /V /B >> /AP << /N << /A 10 0 R >> >>", "Rate ☐"),
    ] {
        assert_eq!(read_field(entries, ""), expected, "{entries}");
    }
    assert_eq!(read_field("/FT /Tx /V (9%) /AP << /N 10 0 R >>", "/AcroForm << /NeedAppearances true >>"), "Rate 9%");
}

#[test]
fn reads_ticks_crosses_and_boxes_drawn_as_paths() {
    let ticks = ["150 703 m 153 700 l 159 708 l S", "150 703 m 153 699 l 160 707 l 159 708 l 153 701.5 l 151 704 l f"];
    let cross = "250 699 m 258 707 l S 250 707 m 258 699 l S";
    let label = show_text(50, 700, "Dogs");
    for tick in ticks {
        assert_eq!(read_text(&format!("{label} {tick} {cross}")), "Dogs ✓ ✗");
    }
    // A chart's marker and an arrowhead.
    assert_eq!(read_text(&format!("{label} {cross} 150 706 m 154 700 l 158 706 l S")), "Dogs");
    let form =
        [&label, &show_text(165, 700, "Yes"), &show_text(265, 700, "No"), "149 698 10 10 re S 249 698 10 10 re S"];
    assert_eq!(read_text(&format!("{} {cross}", form.concat())), "Dogs ☐ Yes ☒ No");
    assert_eq!(read_text(&form.concat()), "Dogs Yes No");
}

#[test]
fn restores_logical_order_of_right_to_left_line_in_any_draw_order() {
    let pieces = [(50, "dc "), (68, "19/09/"), (104, "2031"), (128, " ba")];
    let mut operators = pieces.map(|(x, text)| show_text(x, 700, text).replace("/F", "/U"));
    for _ in 0..2 {
        assert_eq!(read_text(&operators.concat()), "אב 19/09/2031 גד");
        operators.reverse();
    }
}

#[test]
fn reads_cells_of_right_to_left_table_from_the_right() {
    let rows = [(700, "dcba", "aaaa"), (686, "12", "bbbb"), (672, "7", "cccc")];
    let content = rows.map(|(y, value, label)| show_text(50, y, value) + &show_text(150, y, label)).concat();
    assert_eq!(read_text(&content.replace("/F", "/U")), "אאאא | אבגד\nבבבב | 12\nגגגג | 7");
}

#[test]
fn restores_logical_order_of_indic_syllables() {
    assert_eq!(read_text("BT /U 10 Tf 50 700 Td (efg gef) Tj ET"), "किर रकि");
    assert_eq!(read_text("BT /U 10 Tf 50 700 Td (feg gfe) Tj ET"), "किर रकि");
    assert_eq!(read_text("BT /U 10 Tf 50 700 Td /Span << /ActualText <feff0915094c> >> BDC (ff) Tj EMC ET"), "कौ");
}

#[test]
fn ignores_actual_text_that_contradicts_shown_figure() {
    assert_eq!(read_text("BT /F 10 Tf 50 700 Td /Span << /ActualText (900) >> BDC (500) Tj EMC ET"), "500");
}

#[test]
fn reports_parts_that_were_not_read() {
    let text = show_text(50, 700, SENTENCE);
    let attachment = "/Names << /EmbeddedFiles << /Names [(a.csv) << >>] >> >>";
    let symbols = format!("BT /T 10 Tf 50 600 Td ({}) Tj ET", "\\003".repeat(12));
    for (graphics, catalog_entries, expected) in [
        ("q 500 0 0 400 50 100 cm /Image Do Q", "", Some(OmissionKind::Image)),
        ("q 50 0 0 40 50 100 cm /Image Do Q", "", None),
        (&symbols, "", Some(OmissionKind::UndecodableText)),
        ("", attachment, Some(OmissionKind::Attachment)),
    ] {
        let document = read_pdf(&build_pdf(&format!("{text} {graphics}"), "", catalog_entries), &|_, _| {}).unwrap();
        assert_eq!(document.omissions.iter().map(|omission| omission.kind).next(), expected, "{graphics}");
    }
}

#[test]
fn takes_title_from_opening_line_of_untitled_file() {
    let body = show_text(50, 660, SENTENCE);
    let read_title = |content: &str| read_document(content).metadata.title;
    assert_eq!(read_title(&(show_text(50, 700, "Harvest report") + &body)).as_deref(), Some("Harvest report"));
    assert_eq!(read_title(&body), None);
    assert_eq!(read_title(&(show_text(50, 700, "Harvest report 5") + &body)).as_deref(), Some("Harvest report 5"));
    let running_head = show_text(50, 700, "Harvest report") + &show_text(200, 700, "5");
    assert_eq!(read_title(&(running_head + &body)).as_deref(), Some("Harvest report"));
}

#[test]
fn reads_random_content_stream_without_panic() {
    let operators: Vec<&str> = "(12) Tj;(a b) Tj;(efg) Tj;(\\001\\003) Tj;(/) Tj;/U 10 Tf;/F 7 Tf;/F 10 Tf;/T 10 Tf;\
        4 Ts;0 Ts;-3 Ts;0 -12 Td;40 0 Td;[600 (`e)] TJ;3 Tr;0 Tr;7 Tr;q;Q;EMC;/Span << /ActualText <feff05d0> >> BDC;\
        50 703 30 .5 re f;50 703 5 .5 re f;40 600 90 110 re S;80 600 m 80 710 l S;50 690 20 20 re W n;ET BT 50 700 Td"
        .split(';')
        .collect();
    let widget = "<< /Subtype /Widget /Rect [60 696 90 710] /FT /Tx /V (1 2) >>";
    let mut rng = fastrand::Rng::with_seed(16);
    for _ in 0..300 {
        let random_operators: Vec<&str> =
            (0..rng.usize(..60)).filter_map(|_| rng.choice(&operators).copied()).collect();
        let content = format!("BT /F 10 Tf 50 700 Td {} ET", random_operators.join(" "));
        let result = read_pdf(&build_pdf(&content, widget, ""), &|_, _| {});
        // A panic in a page is reported as damage.
        assert_ne!(result.err(), Some(crate::ExtractError::Damaged), "{content}");
    }
}
