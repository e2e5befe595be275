//! Tests of layout analysis, on pages that are defined as monospaced text.

use footnote_domain::PartKind::{self, *};
use hayro_interpret::kurbo::Rect;

use super::{
    glyph::Glyph,
    layout::build_blocks,
    normalize::{Dehyphenator, normalize_text},
    page_numbers::remove_page_numbers,
    spans::{Layer, build_spans},
    writer::build_document,
};

const FONT_SIZE_PT: f64 = 10.0;
const SMALL_FONT_SIZE_PT: f64 = 7.0;
const GLYPH_WIDTH_PT: f64 = 5.0;
const LINE_HEIGHT_PT: f64 = 12.0;
const SUPERSCRIPT_BASELINE_PT: f64 = -4.0;
const REGULAR_WEIGHT: f64 = 60.0;
const BOLD_WEIGHT: f64 = 100.0;
/// The left edge of the second column in the two-column fixtures.
const SECOND_COLUMN_LEFT_PT: f64 = 36.0 * GLYPH_WIDTH_PT;

fn create_glyph(character: char, left: f64, baseline: f64, font_size: f64) -> Glyph {
    Glyph {
        character,
        left,
        right: left + GLYPH_WIDTH_PT,
        baseline,
        font_size,
        weight: REGULAR_WEIGHT,
        is_struck: false,
    }
}

/// Draws `page_text` line by line. `|` is a vertical ruling line, `_` is a horizontal one, and `+` is both.
fn create_layer(page_text: &str) -> Layer {
    let mut layer = Layer { glyphs: Vec::new(), rules: Vec::new() };
    for (row, line) in page_text.lines().enumerate() {
        for (column, character) in line.chars().enumerate() {
            let (x, y) = (column as f64 * GLYPH_WIDTH_PT, row as f64 * LINE_HEIGHT_PT);
            if matches!(character, '|' | '+') {
                layer.rules.push(Rect::new(x + 2.0, y - 9.0, x + 2.0, y + 3.0));
            }
            if matches!(character, '_' | '+') {
                layer.rules.push(Rect::new(x, y - 3.0, x + GLYPH_WIDTH_PT, y - 3.0));
            } else if character != '|' {
                layer.glyphs.push(create_glyph(character, x, y, FONT_SIZE_PT));
            }
        }
    }
    layer
}

/// Like [`create_layer`], but draws the whole first column before the second.
fn create_layer_by_column(page_text: &str) -> Layer {
    let mut layer = create_layer(page_text);
    layer.glyphs.sort_by_key(|glyph| glyph.left >= SECOND_COLUMN_LEFT_PT);
    layer
}

fn extract_span_text(glyphs: impl IntoIterator<Item = Glyph>) -> String {
    build_spans(&Layer { glyphs: glyphs.into_iter().collect(), rules: Vec::new() }, false).remove(0).text
}

#[track_caller]
fn assert_parts(pages: &[Layer], expected: &[(PartKind, &str)]) {
    let document = build_document(&pages.iter().cloned().map(build_blocks).collect::<Vec<_>>());
    let parts: Vec<_> = document.parts.iter().map(|part| (part.kind, &document.text[part.span.clone()])).collect();
    assert_eq!(parts, expected);
}

const TWO_COLUMNS: &str = "
The orchard lies on a slope that    while the lower rows stood in cold
faces south, so that the frost of   air for three nights and lost most
late spring drains away from the    of their blossom, which the owners
trees at the top, and this year     had feared ever since the mild and
they kept nearly all of a crop,     early end of the previous winter.";

#[test]
fn reads_columns_sequentially_in_either_draw_order() {
    let text = "The orchard lies on a slope that faces south, so that the frost of late spring drains away from the \
        trees at the top, and this year they kept nearly all of a crop, while the lower rows stood in cold air for \
        three nights and lost most of their blossom, which the owners had feared ever since the mild and early end \
        of the previous winter.";
    assert_parts(&[create_layer_by_column(TWO_COLUMNS)], &[(Paragraph, text)]);
    assert_parts(&[create_layer(TWO_COLUMNS)], &[(Paragraph, text)]);
}

#[test]
fn extracts_captions_header_empty_cells_and_wrapped_labels_of_aligned_table() {
    let page = "
Sales rose in both years.

Cider sales
(in thousands)
                        2031        2030
Bottled:
Dry ..............  $  1,200    $    950
Sweet                                410
Returns of bottles
  and crates             (35)        (20)";
    let expected = [
        (Paragraph, "Sales rose in both years."),
        (TableCaption, "Cider sales"),
        (TableCaption, "(in thousands)"),
        (TableHeader, " | 2031 | 2030"),
        (TableRow, "Bottled: |  | "),
        (TableRow, "Dry | $ 1,200 | $ 950"),
        (TableRow, "Sweet |  | 410"),
        (TableRow, "Returns of bottles and crates | (35) | (20)"),
    ];
    assert_parts(&[create_layer(page)], &expected);
}

#[test]
fn keeps_rows_of_table_drawn_column_by_column() {
    let page = create_layer_by_column(
        "
Apples picked on the upper slope    120
Apples picked on the lower slope    45
Pears picked behind the old barn    300",
    );
    let document = build_document(&[build_blocks(page)]);
    assert!(document.text.contains("lower slope | 45\n"), "{}", document.text);
}

#[test]
fn splits_label_from_number_at_narrow_cell_gap() {
    let page = create_layer("Fruit      Tons\nPear       7\nCrab apple 12\nPlum       3");
    let rows =
        [(TableHeader, "Fruit | Tons"), (TableRow, "Pear | 7"), (TableRow, "Crab apple | 12"), (TableRow, "Plum | 3")];
    assert_parts(&[page], &rows);
}

#[test]
fn delimits_cells_by_ruling_lines() {
    let page = "
+________+___________________+
|        | You pay           |
+________+_________+_________+
| Care   | Member  | Other   |
+________+_________+_________+
| Eye    | $10     |         |
| Exam   | Yearly  |         |
+________+_________+_________+
| Frames | $40     | $90     |
+________+_________+_________+";
    let expected = [
        (TableHeader, "Care | You pay Member | You pay Other"),
        (TableRow, "Eye Exam | $10 Yearly | "),
        (TableRow, "Frames | $40 | $90"),
    ];
    assert_parts(&[create_layer(page)], &expected);
}

#[test]
fn repeats_header_of_table_continued_on_next_page() {
    let pages =
        [create_layer("Fruit    Tons\nApple    12\nPear     7\n\n\n\n\n1"), create_layer("Plum     3\nQuince   1")];
    let expected = [
        (TableHeader, "Fruit | Tons"),
        (TableRow, "Apple | 12"),
        (TableRow, "Pear | 7"),
        (Paragraph, "1"),
        (TableHeader, "Fruit | Tons"),
        (TableRow, "Plum | 3"),
        (TableRow, "Quince | 1"),
    ];
    assert_parts(&pages, &expected);
}

#[test]
fn classifies_hanging_indent_as_list_instead_of_table() {
    let page = create_layer("1.   Pick the fruit when it\n     parts easily.\n2.   Wash it.\n3.   Press it.");
    let items = ["1. Pick the fruit when it parts easily.", "2. Wash it.", "3. Press it."];
    assert_parts(&[page], &items.map(|item| (ListItem, item)));
}

#[test]
fn classifies_bold_line_as_heading() {
    let mut page = create_layer("Pruning\nCut back the old wood in winter.");
    page.glyphs[.."Pruning".len()].iter_mut().for_each(|glyph| glyph.weight = BOLD_WEIGHT);
    assert_parts(&[page], &[(Heading, "Pruning"), (Paragraph, "Cut back the old wood in winter.")]);
}

#[test]
fn keeps_superscript_separate_from_preceding_number() {
    for (number, superscript, expected) in [
        ("4", "12", "4¹²"),
        ("$120.", "14", "$120.¹⁴"),
        ("450,", "123", "450,¹²³"),
        ("10", "-25", "10⁻²⁵"),
        ("1990", "12,13", "1990¹²,¹³"),
    ] {
        let mut glyphs = create_layer(&format!("{number}{superscript}")).glyphs;
        for glyph in &mut glyphs[number.len()..] {
            glyph.baseline = SUPERSCRIPT_BASELINE_PT;
            glyph.font_size = SMALL_FONT_SIZE_PT;
        }
        assert_eq!(extract_span_text(glyphs), expected);
    }
}

#[test]
fn inserts_slash_in_stacked_fraction() {
    let base = create_glyph('x', 0.0, 0.0, FONT_SIZE_PT);
    let numerator = create_glyph('1', 8.0, SUPERSCRIPT_BASELINE_PT, SMALL_FONT_SIZE_PT);
    let denominator = create_glyph('2', 8.0, 3.5, SMALL_FONT_SIZE_PT);
    assert_eq!(extract_span_text([base, numerator, denominator]), "x 1/2");
}

#[test]
fn composes_overlapping_accent_and_letter_in_either_draw_order() {
    for characters in [['¨', 'u'], ['u', '¨']] {
        let glyphs = characters.map(|character| create_glyph(character, 0.0, 0.0, FONT_SIZE_PT));
        assert_eq!(extract_span_text(glyphs), "ü", "draw order: {characters:?}");
    }
}

#[test]
fn decomposes_ligatures_and_restores_logical_order() {
    assert_eq!(normalize_text("oﬃce ﬂoor", false), "office floor");
    assert_eq!(normalize_text("בוט 2031 םולש", false), "שלום 2031 טוב");
}

#[test]
fn removes_line_end_hyphen_only_from_split_words() {
    let mut dehyphenator = Dehyphenator::default();
    dehyphenator.add_words("A co-op, with a long lease and a short term.");
    for (wrapped_text, expected) in [
        ("har-\nvest", "harvest"),
        ("co-\nop", "co-op"),
        ("long-\nterm", "long-term"),
        ("2030-\n2031", "2030-2031"),
        ("pre-\nand post-war", "pre- and post-war"),
        ("りんご\nの木", "りんごの木"),
    ] {
        assert_eq!(dehyphenator.join_lines(wrapped_text), expected);
    }
}

fn collect_lines(page: Layer) -> Vec<String> {
    build_document(&[build_blocks(page)]).text.lines().map(String::from).collect()
}

#[test]
fn keeps_rows_apart_in_table_with_only_column_rules() {
    let page = "
+_______+______+________+
| Mill  | Rye  | Open   |
+_______+______+________+
| Vik   | Yes  | Daily  |
| Dal   | No   | Summer |
| Nes   | No   | Never  |
+_______+______+________+";
    let expected = ["Mill | Rye | Open", "Vik | Yes | Daily", "Dal | No | Summer", "Nes | No | Never"];
    let mut layer = create_layer(page);
    assert_eq!(collect_lines(layer.clone()), expected);
    layer.glyphs.sort_by_key(|glyph| (glyph.left / (8.0 * GLYPH_WIDTH_PT)) as usize);
    assert_eq!(collect_lines(layer), expected);
}

#[test]
fn repeats_label_of_cell_that_spans_rows() {
    let page = "
+_______+______+______+
| Mill  | Crop | Tons |
+_______+______+______+
| Vik   | Rye  | 12   |
|       +______+______+
|       | Oats | 7    |
+_______+______+______+";
    assert_eq!(collect_lines(create_layer(page))[1..], ["Vik | Rye | 12", "Vik | Oats | 7"]);
}

#[test]
fn extends_group_name_over_its_columns_in_any_alignment() {
    for group_line in [
        "         2031                 2030",
        "                2031                 2030",
        "                       2031                 2030",
    ] {
        let page = format!(
            "{group_line}
Mill     Rye    Oat    All    Rye    Oat    All
Vik      120    300    420    110    200    310
Dal      100    100    200    150    150    300"
        );
        let header = "Mill | 2031 Rye | 2031 Oat | 2031 All | 2030 Rye | 2030 Oat | 2030 All";
        assert_eq!(collect_lines(create_layer(&page))[0], header);
    }
}

#[test]
fn extends_centered_group_names_over_columns_with_different_names() {
    let page = "
                Sale             Crew
Mill     Rye    Oats   All    Day    Eve
Vik      120    300    420    110    200
Dal      100    100    200    150    150";
    assert_eq!(collect_lines(create_layer(page))[0], "Mill | Sale Rye | Sale Oats | Sale All | Crew Day | Crew Eve");
}

#[test]
fn removes_line_numbers_from_either_margin() {
    let lines = TWO_COLUMNS.lines().skip(1).map(|line| &line[..34]).zip(98..);
    let left_page: String = lines.clone().map(|(line, number)| format!("{number:3}   {line}\n")).collect();
    let right_page: String = lines.map(|(line, number)| format!("{line}   {number}\n")).collect();
    for page in [left_page, right_page] {
        let lines = collect_lines(create_layer(&page));
        assert!(lines.len() == 1 && !lines[0].contains(char::is_numeric), "{lines:?}");
    }
}

#[test]
fn keeps_counting_column_of_table() {
    for page in [
        "1   Apples picked on the upper slope\n2   Apples picked on the lower slope\n3   Pears picked behind the barn",
        "No  Task\n1   pick apples on the upper slope\n2   pick apples on the lower slope\n3   pick pears behind the barn",
        "2029   planted trees on the upper slope\n2030   planted trees on the lower slope\n2031   picked the first pears",
    ] {
        assert!(collect_lines(create_layer(page)).concat().contains("1 "), "{page}");
    }
}

#[test]
fn restores_numbers_and_brackets_of_right_to_left_text() {
    for (visual_text, expected) in [
        (".)12.5% בא( גד", "דג (אב 12.5%)."),
        (".(12.5% בא) גד", "דג (אב 12.5%)."),
        ("דג -5 בא", "אב -5 גד"),
        ("ISO 9001 בא", "אב ISO 9001"),
        ("2026-2024 ماع", "عام 2024-2026"),
    ] {
        assert_eq!(normalize_text(visual_text, true), expected);
    }
}

#[test]
fn removes_only_numbers_that_count_up_with_pages() {
    let mut pages = [11, 12, 13, 40].map(|number| build_blocks(create_layer(&format!("Rye.\n\n\n{number}"))));
    remove_page_numbers(&mut pages);
    assert_eq!(build_document(&pages).text, "Rye.\nRye.\nRye.\nRye.\n40\n");
}

#[test]
fn joins_left_aligned_name_and_right_aligned_values_into_one_column() {
    let page = create_layer("Item    Value\nRent                 120\nTerm    open\nFuel                  45");
    let rows =
        [(TableHeader, "Item | Value"), (TableRow, "Rent | 120"), (TableRow, "Term | open"), (TableRow, "Fuel | 45")];
    assert_parts(&[page], &rows);
}

#[test]
fn repeats_word_that_spans_ruled_columns_and_joins_sign_drawn_later() {
    let mut page = create_layer(
        "
+________+_______+_______+
|        | Vik   | Dal   |
+________+_______+_______+
| Region | North         |
+________+_______+_______+
| Crop   | Rye   | Oats  |
+________+_______+_______+
| Change | −3    | 4     |
+________+_______+_______+",
    );
    page.glyphs.sort_by_key(|glyph| glyph.character == '−');
    let rows = [
        (TableHeader, " | Vik | Dal"),
        (TableRow, "Region | North | North"),
        (TableRow, "Crop | Rye | Oats"),
        (TableRow, "Change | −3 | 4"),
    ];
    assert_parts(&[page], &rows);
}

#[test]
fn splits_columns_in_front_of_single_hanging_number() {
    let page = create_layer_by_column(
        "
The orchard lies on a slope that        Frost reached the lower rows
faces south, so that the frost of       in the first week of April.
late spring drains away from the    2.  Which rows lost their blossom
trees at the top, and this year         during those three nights, and
they kept nearly all of a crop.         which rows kept all of it?",
    );
    let text = build_document(&[build_blocks(page)]).text;
    assert!(text.starts_with("The orchard") && text.contains("a crop.\nFrost reached"), "{text}");
}
