//! Extracts generated PDF files, highlights a quote, and compares the boxes with where the text was drawn.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use footnote_domain::{Document, HighlightBox, PageImage, PartKind, RecognizedLine, RecognizedPage};
use image::{ImageFormat, RgbImage};
use itertools::Itertools;

use super::page_image::{PageRequest, build_page_image};
use crate::{ExtractError, test_support::read_file};

const PAGE_WIDTH_PT: f64 = 600.0;
const PAGE_HEIGHT_PT: f64 = 800.0;
const GLYPH_WIDTH_PT: u32 = 6;

/// The left edge, the right edge and the baseline of a run of text, in points from the bottom left corner.
type Run = (u32, u32, u32);

/// `/F` is Courier. `/H` is Courier with `a` to `d` mapped to Hebrew letters.
fn build_pdf(content: &str, page_entries: &str) -> Vec<u8> {
    let format_stream = |content: &str| format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len());
    let font_entries = "/Type /Font /Subtype /Type1 /BaseFont /Courier";
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>".into(),
        "<< /Type /Pages /Kids [3 0 R] /Count 1 /MediaBox [0 0 600 800] >>".into(),
        format!(
            "<< /Type /Page /Parent 2 0 R /Contents 4 0 R {page_entries} \
             /Resources << /Font << /F << {font_entries} >> /H << {font_entries} /ToUnicode 5 0 R >> >> >> >>"
        ),
        format_stream(content),
        format_stream(
            "begincmap 1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfrange <61> <64> <05d0> endbfrange \
             endcmap",
        ),
    ];
    let body: String =
        (1..).zip(objects).map(|(number, object)| format!("{number} 0 obj\n{object}\nendobj\n")).collect();
    format!("%PDF-1.7\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF").into_bytes()
}

fn show_text(x: u32, y: u32, text: &str) -> String {
    format!("BT /F 10 Tf {x} {y} Td ({text}) Tj ET\n")
}

/// Highlights the last occurrence of `quote`.
fn render_quote(pdf: &[u8], quote: &str) -> PageImage {
    let document = read_file(pdf).unwrap();
    let start = document.text.rfind(quote).unwrap_or_else(|| panic!("{quote:?} is not in {:?}", document.text));
    let span = start..start + quote.len();
    build_page_image(pdf.into(), &PageRequest::new(&document, 1, &[span], 300)).unwrap()
}

/// The inverse of the layout of an upright, uncropped page.
fn list_runs(image: &PageImage) -> Vec<Run> {
    let to_run = |HighlightBox { bounds, .. }: &HighlightBox| {
        let [left, right] = [bounds.left, bounds.right].map(|x| (x * PAGE_WIDTH_PT).round() as u32);
        (left, right, ((1.0 - bounds.bottom) * PAGE_HEIGHT_PT + 2.5).round() as u32)
    };
    image.highlight_boxes.iter().map(to_run).collect()
}

fn decode_image(image: &PageImage) -> RgbImage {
    image::load_from_memory(&BASE64_STANDARD.decode(image.url.split_once(',').unwrap().1).unwrap()).unwrap().into()
}

#[test]
fn encloses_exactly_the_ink_of_the_quote_on_rotated_and_cropped_pages() {
    for (rotation, crop_box) in [0, 90, 180, 270].into_iter().cartesian_product(["0 0 600 800", "60 300 420 640"]) {
        let pdf =
            build_pdf(&show_text(100, 500, "High tide, 1840"), &format!("/Rotate {rotation} /CropBox [{crop_box}]"));
        let image = render_quote(&pdf, "High tide, 1840");
        let [HighlightBox { bounds, .. }] = image.highlight_boxes[..] else {
            panic!("expected one box, got {:?}", image.highlight_boxes)
        };
        let pixels = decode_image(&image);
        let ink = pixels.enumerate_pixels().filter(|(.., pixel)| pixel[0] < 200).map(|(x, y, _)| (x, y)).collect_vec();
        let (left, right) = ink.iter().map(|(x, _)| *x).minmax().into_option().unwrap();
        let (top, bottom) = ink.iter().map(|(_, y)| *y).minmax().into_option().unwrap();
        let (width, height) = (f64::from(pixels.width()), f64::from(pixels.height()));
        let box_edges = [bounds.left * width, bounds.top * height, bounds.right * width, bounds.bottom * height];
        for (ink_edge, box_edge) in [left, top, right + 1, bottom + 1].into_iter().zip(box_edges) {
            assert!((f64::from(ink_edge) - box_edge).abs() < 3.0, "{rotation} {crop_box}: {ink_edge} {box_edges:?}");
        }
    }
}

#[test]
fn follows_a_hyphenated_sentence_across_columns_in_either_draw_order() {
    let columns = [
        [
            "The harbour board met in the spring to",
            "review the year, and heard that all of",
            "the boats had been inspected and found",
            "sound. The ferry carried many more pas-",
            "sengers in the summer than it had in a",
        ],
        [
            "decade. The ferry carried freight too,",
            "and the passengers who were asked said",
            "that the crossing was quieter than the",
            "one that they remembered from the time",
            "of the diesel boat, which is now sold.",
        ],
    ];
    let cells = (0..2).cartesian_product(0..5).collect_vec();
    for draw_order in [cells.clone(), cells.into_iter().sorted_by_key(|(_, line)| *line).collect()] {
        let show_line = |(column, line): (u32, u32)| {
            show_text(40 + 280 * column, 700 - 12 * line, columns[column as usize][line as usize])
        };
        let pdf = build_pdf(&draw_order.into_iter().map(show_line).collect::<String>(), "");
        let image = render_quote(&pdf, "The ferry carried many more passengers in the summer than it had in a decade.");
        assert_eq!(list_runs(&image), [(82, 274, 664), (40, 268, 652), (320, 362, 700)]);
    }
}

#[test]
fn highlights_one_row_among_rows_of_equal_cells_in_any_draw_order() {
    let mut rng = fastrand::Rng::with_seed(3);
    let labels = ["North quay", "South quay", "North pier", "South pier", "Old harbour", "New harbour"];
    for _ in 0..12 {
        let mut rows = vec![["Berth", "Calls", "Delays", "Faults"]];
        rows.extend(labels.map(|label| [label, ["0", "1", "10"][rng.usize(..3)], ["0", "1"][rng.usize(..2)], "0"]));
        let mut cells = (0..4).cartesian_product(0..rows.len() as u32).collect_vec();
        if rng.bool() {
            rng.shuffle(&mut cells);
        }
        let show_cell = |(column, row): (u32, u32)| {
            show_text(50 + 110 * column, 700 - 14 * row, rows[row as usize][column as usize])
        };
        let pdf = build_pdf(&cells.into_iter().map(show_cell).collect::<String>(), "");
        let row_index = rng.usize(1..rows.len());
        let image = render_quote(&pdf, &rows[row_index].join(" | "));
        assert_eq!(list_runs(&image), [(50, 380 + GLYPH_WIDTH_PT, 700 - 14 * row_index as u32)], "{rows:?}");
    }
}

#[test]
fn highlights_the_quoted_occurrence_of_a_repeated_sentence() {
    let lines = ["In May it rained. The quay was shut.", "In June it froze. The quay was shut.", "In July it opened."];
    let content: String = (0..).zip(lines).map(|(index, line)| show_text(50, 700 - 12 * index, line)).collect();
    assert_eq!(list_runs(&render_quote(&build_pdf(&content, ""), "The quay was shut.")), [(158, 266, 688)]);
}

#[test]
fn highlights_right_to_left_text() {
    let pdf = build_pdf("BT /H 10 Tf 100 700 Td (abcd dcba bbad) Tj ET", "");
    assert_eq!(list_runs(&render_quote(&pdf, "אבגד דגבא")), [(100, 154, 700)]);
}

#[test]
fn stays_on_the_line_of_a_number_that_is_drawn_in_reverse_pieces() {
    let show_date = |y: u32, day: &str| {
        let pieces = [(148, day), (142, "/"), (130, "10"), (124, "/"), (100, "1403")];
        pieces.map(|(x, piece)| show_text(x, y, piece)).concat()
    };
    let content = [show_date(700, "04"), show_date(688, "05"), show_text(100, 676, "1402/10/07")].concat();
    assert_eq!(list_runs(&render_quote(&build_pdf(&content, ""), "1403/10/05")), [(100, 160, 688)]);
}

#[test]
fn supplies_and_highlights_the_value_of_a_field_without_an_appearance() {
    let field = "/Annots [<< /Subtype /Widget /FT /Tx /V (Berg) /Rect [140 697.5 200 708.5] >>]";
    let image = render_quote(&build_pdf(&show_text(50, 700, "Harbour master"), field), "master Berg");
    assert_eq!(image.field_values.iter().map(|value| &value.text).collect_vec(), ["Berg"]);
    assert_eq!(list_runs(&image), [(98, 200, 700)]);
}

#[test]
fn highlights_recognized_words_in_a_photo() {
    let build_line = |text: &str, top: f32| RecognizedLine {
        text: text.into(),
        corners: [[0.1, top], [0.5, top], [0.5, top + 0.025], [0.1, top + 0.025]],
        word_extents: vec![[0.0, 0.45], [0.5, 1.0]],
    };
    let lines = vec![build_line("sengers rose.", 0.275), build_line("Total pas-", 0.25)];
    let mut document = Document::default();
    document.start_page();
    document.push_part(PartKind::Paragraph, "Total passengers rose.");
    document.recognized_pages.insert(1, RecognizedPage { aspect_ratio: 0.75, lines, ..RecognizedPage::default() });
    let mut png = Cursor::new(Vec::new());
    RgbImage::new(240, 320).write_to(&mut png, ImageFormat::Png).unwrap();

    let span = 6..16;
    let image = build_page_image(png.into_inner(), &PageRequest::new(&document, 1, &[span], 100)).unwrap();
    assert_eq!((image.width_pixels, image.height_pixels), (120, 160));
    let to_percentages = |HighlightBox { bounds, .. }: &HighlightBox| {
        [bounds.left, bounds.right, bounds.top * 2.0].map(|fraction| (fraction * 100.0).round())
    };
    assert_eq!(
        image.highlight_boxes.iter().map(to_percentages).collect_vec(),
        [[30.0, 50.0, 50.0], [10.0, 28.0, 55.0]]
    );
}

#[test]
fn does_not_piece_a_missing_word_together_from_other_words() {
    let heading = show_text(50, 712, "Example of a complete clearance");
    let document =
        read_file(&build_pdf(&(heading.clone() + &show_text(50, 700, "First name Alice here")), "")).unwrap();
    let span = document.text.find("First").unwrap()..document.text.len();
    let pdf = build_pdf(&(heading + &show_text(50, 700, "First name       here")), "");
    let image = build_page_image(pdf, &PageRequest::new(&document, 1, &[span], 300)).unwrap();
    assert_eq!(list_runs(&image), [(50, 176, 700)]);
}

#[test]
fn reports_a_highlight_that_is_not_on_the_page() {
    let document = read_file(&build_pdf(&show_text(50, 700, "Fares rose by 12% in the winter."), "")).unwrap();
    let span = 0..document.text.len();
    let other_pdf = build_pdf(&show_text(50, 700, "The timetable is free of charge."), "");
    let image = build_page_image(other_pdf, &PageRequest::new(&document, 1, &[span], 300)).unwrap();
    assert_eq!((image.highlight_boxes.len(), image.has_unlocated_highlight), (0, true));
}

#[test]
fn caps_the_pixels_of_a_very_long_page() {
    let image = render_quote(&build_pdf(&show_text(5, 700, "Tide"), "/MediaBox [0 0 40 14000]"), "Tide");
    assert_eq!((image.width_pixels, image.height_pixels), (46, 16_000));
}

#[test]
fn rejects_a_page_that_the_file_lacks() {
    let pdf = build_pdf(&show_text(50, 700, "Tide"), "");
    let request = PageRequest::new(&read_file(&pdf).unwrap(), 2, &[], 300);
    assert_eq!(build_page_image(pdf, &request), Err(ExtractError::Damaged));
}
