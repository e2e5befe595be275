//! Layout analysis of a page that OCR has read: removes its skew and rotation, and converts its lines to the spans of
//! a typed page.

use std::ops::Range;

use footnote_domain::{RecognizedLine, RecognizedPage};
use hayro_interpret::kurbo::{Affine, Point, Rect};

use super::{
    glyph::{Glyph, TEXT_CENTER_HEIGHT_EM},
    layout::{Block, arrange_spans},
    spans::{Layer, Span, UNKNOWN_DRAW_INDEX, build_spans},
};

/// A scan has no physical size, so it is scaled until its body text has this font size.
const BODY_FONT_SIZE_PT: f64 = 10.0;
/// The height of a detected line.
const LINE_HEIGHT_EM: f64 = 1.3;
/// A line's height depends on its letters and on the detector, so within these ratios it counts as body text.
const BODY_HEIGHT_RATIOS: Range<f64> = 0.6..1.35;
/// The distance from the ink of a word to the edge of its glyphs.
const SIDE_BEARING_EM: f64 = 0.05;
const MIN_SPACE_WIDTH_EM: f64 = 0.15;
/// Lines at a larger angle to the page's text, in radians, are laid out separately.
const MAX_LAYER_ANGLE: f64 = 0.3;
/// The detector can join lines across a narrow gutter. A gap this wide is one if other lines start where it ends.
const MIN_GUTTER_WIDTH_PT: f64 = 6.0;
const MIN_COLUMN_EDGE_SPANS: usize = 3;
const COLUMN_EDGE_TOLERANCE_PT: f64 = 2.0;
const RULE_THICKNESS_PT: f64 = 0.5;
/// The length of a ruling line that is parallel or perpendicular to the text, relative to its deviation.
const MIN_RULE_ASPECT_RATIO: f64 = 20.0;

/// A line in units of the page's height.
struct PlacedLine<'a> {
    line: &'a RecognizedLine,
    /// The ends of its center line.
    start: Point,
    end: Point,
    height: f64,
}

impl<'a> PlacedLine<'a> {
    fn new(line: &'a RecognizedLine, aspect_ratio: f32) -> Self {
        let [top_left, top_right, bottom_right, bottom_left] =
            line.corners.map(|corner| to_point(corner, aspect_ratio));
        let height = top_left.distance(bottom_left);
        Self { line, start: top_left.midpoint(bottom_left), end: top_right.midpoint(bottom_right), height }
    }

    fn get_angle(&self) -> f64 {
        (self.end - self.start).atan2()
    }

    fn is_parallel_to(&self, angle: f64) -> bool {
        (self.get_angle() - angle).cos() > MAX_LAYER_ANGLE.cos()
    }
}

fn to_point([x, y]: [f32; 2], aspect_ratio: f32) -> Point {
    Point::new((x * aspect_ratio).into(), y.into())
}

pub fn build_recognized_blocks(page: &RecognizedPage) -> Vec<Block> {
    let mut lines: Vec<_> = page.lines.iter().map(|line| PlacedLine::new(line, page.aspect_ratio)).collect();
    lines.retain(|line| line.height > 0.0 && line.start != line.end);
    let mut blocks = Vec::new();
    while let Some(longest) = lines.iter().max_by_key(|line| line.line.text.len()) {
        let reference_angle = longest.get_angle();
        let layer: Vec<_> = lines.extract_if(.., |line| line.is_parallel_to(reference_angle)).collect();
        blocks.extend(build_layer_blocks(page, &layer, reference_angle));
    }
    blocks
}

/// `lines` are about parallel to `reference_angle`.
fn build_layer_blocks(page: &RecognizedPage, lines: &[PlacedLine], reference_angle: f64) -> Vec<Block> {
    let skew = compute_median(lines, |line| (line.get_angle() - reference_angle).sin()).asin();
    let body_height = compute_median(lines, |line| line.height);
    let scale = BODY_FONT_SIZE_PT * LINE_HEIGHT_EM / body_height;
    let transform = Affine::rotate(-reference_angle - skew).then_scale(scale);
    let rules = page.rules.iter().filter_map(|ends| {
        let [start, end] = ends.map(|end| transform * to_point(end, page.aspect_ratio));
        let bounds = Rect::from_points(start, end);
        let size = bounds.size();
        (size.max_side() > MIN_RULE_ASPECT_RATIO * size.min_side())
            .then(|| bounds.inflate(RULE_THICKNESS_PT / 2.0, RULE_THICKNESS_PT / 2.0))
    });
    let mut layer = Layer { glyphs: Vec::new(), rules: rules.collect() };
    let spans = lines.iter().flat_map(|line| {
        let height_ratio = line.height / body_height;
        let font_size = BODY_FONT_SIZE_PT * if BODY_HEIGHT_RATIOS.contains(&height_ratio) { 1.0 } else { height_ratio };
        layer.glyphs = build_glyphs(line.line, transform * line.start, transform * line.end, font_size);
        build_spans(&layer, false)
    });
    let spans: Vec<Span> = spans.map(|span| Span { draw_index: UNKNOWN_DRAW_INDEX, ..span }).collect();
    arrange_spans(split_at_gutters(&spans), &layer.rules)
}

fn split_at_gutters(spans: &[Span]) -> Vec<Span> {
    let is_gutter = |gap: &Range<f64>| {
        let mut aligned_spans = spans.iter().filter(|span| (span.left - gap.end).abs() < COLUMN_EDGE_TOLERANCE_PT);
        gap.end - gap.start > MIN_GUTTER_WIDTH_PT && aligned_spans.nth(MIN_COLUMN_EDGE_SPANS - 1).is_some()
    };
    spans.iter().flat_map(|span| span.split_at_gaps(is_gutter)).collect()
}

/// The median of `get_value`, weighted by text length. `lines` must not be empty.
fn compute_median(lines: &[PlacedLine], get_value: impl Fn(&PlacedLine) -> f64) -> f64 {
    let repeat_value = |line| std::iter::repeat_n(get_value(line), line.line.text.len().max(1));
    let mut values: Vec<f64> = lines.iter().flat_map(repeat_value).collect();
    let middle_index = values.len() / 2;
    *values.select_nth_unstable_by(middle_index, f64::total_cmp).1
}

/// The characters of a word get equal widths.
fn build_glyphs(line: &RecognizedLine, start: Point, end: Point, font_size: f64) -> Vec<Glyph> {
    let baseline = start.y.midpoint(end.y) + TEXT_CENTER_HEIGHT_EM * font_size;
    let mut glyphs = Vec::new();
    let mut min_left = f64::MIN;
    for (word, extent) in line.text.split(' ').zip(&line.word_extents) {
        let [ink_left, ink_right] = extent.map(|fraction| start.lerp(end, fraction.into()).x);
        let word_left = (ink_left - SIDE_BEARING_EM * font_size).max(min_left);
        let word_right = (ink_right + SIDE_BEARING_EM * font_size).max(word_left + SIDE_BEARING_EM * font_size);
        let width = (word_right - word_left) / word.chars().count() as f64;
        // The space is drawn, as in most typed pages, so that a monospaced one does not count as a cell boundary.
        glyphs.extend(word.chars().chain([' ']).enumerate().map(|(index, character)| {
            let left = word_left + index as f64 * width;
            Glyph { character, left, right: left + width, baseline, font_size, ..Glyph::default() }
        }));
        min_left = word_right + MIN_SPACE_WIDTH_EM * font_size;
    }
    glyphs
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pdf::writer::build_document;

    const ASPECT_RATIO: f64 = 0.7;
    const CHARACTER_WIDTH: f64 = 0.006;
    const LINE_HEIGHT: f64 = 0.016;

    /// Lays out `rows` as monospaced text on a page that is rotated by `angle`. A `|` separates detected lines.
    fn read_rows(rows: &[&str], angle: f64) -> String {
        let mut rng = fastrand::Rng::with_seed(7);
        let mut lines = Vec::new();
        for (row_index, row) in rows.iter().enumerate() {
            let mut column = 0;
            for segment in row.split('|') {
                let text = segment.trim();
                let left = (column + segment.len() - segment.trim_start().len()) as f64 * CHARACTER_WIDTH;
                let top = (row_index as f64 + 0.1 * rng.f64()) * LINE_HEIGHT;
                let (right, bottom) = (left + text.len() as f64 * CHARACTER_WIDTH, top + LINE_HEIGHT);
                let corners = [(left, top), (right, top), (right, bottom), (left, bottom)].map(|corner| {
                    let Point { x, y } = Affine::rotate(angle) * Point::from(corner);
                    [(x / ASPECT_RATIO) as f32, y as f32]
                });
                let word_extents = text.split(' ').scan(0, |offset, word| {
                    let start = std::mem::replace(offset, *offset + word.len() + 1);
                    Some([start, start + word.len()].map(|offset| offset as f32 / text.len() as f32))
                });
                lines.push(RecognizedLine { text: text.into(), corners, word_extents: word_extents.collect() });
                column += segment.len() + 1;
            }
        }
        rng.shuffle(&mut lines);
        let page = RecognizedPage { aspect_ratio: ASPECT_RATIO as f32, lines, ..RecognizedPage::default() };
        build_document(&[build_recognized_blocks(&page)]).text
    }

    #[test]
    fn keeps_table_rows_at_any_angle() {
        let rows = [
            "Route                          |  2023 |   2024",
            "North pier to the outer island |   120 |    310",
            "South pier to the inner island |    95 |  1,204",
            "West quay to the old boat yard |    41 |     87",
        ];
        for angle in [0.0, 0.06, -1.5, 3.1, 3.2] {
            let text = read_rows(&rows, angle);
            assert!(text.contains("South pier to the inner island | 95 | 1,204\n"), "at {angle}: {text}");
        }
    }

    #[test]
    fn reads_two_columns_one_after_the_other() {
        let rows = [
            "The ferry carried more people in  | harbor board, which met twice in",
            "the spring than in any year since | April and voted to keep the fare",
            "the bridge was opened, and so its | at four euros for another season",
            "owners asked for a meeting of the | and to add a crossing on Sunday.",
        ];
        let text = read_rows(&rows, 0.05);
        assert!(text.contains("any year since the bridge") && text.contains("meeting of the harbor board"), "{text}");
    }
}
