//! Finds the ruling lines of tables: long, thin, dark lines that run along or across the text.

use std::ops::Range;

use rten_tensor::{NdTensorView, prelude::*};

use crate::{
    geometry::{Point, Region},
    sampler::{Normalization, Sampler},
};

/// The page is scaled to this line height. The lengths below are pixels at that scale.
const LINE_HEIGHT: f32 = 24.0;
const MAX_PIXELS: f32 = 4_000_000.0;
const MIN_HORIZONTAL_LENGTH: usize = 72;
const MIN_VERTICAL_LENGTH: usize = 32;
/// A pixel of a rule is darker by [`MIN_CONTRAST`] than both pixels at this distance across the rule.
const BACKGROUND_DISTANCE: usize = 3;
const MIN_CONTRAST: f32 = 0.1;
/// Another rule that crosses it interrupts a rule for this many pixels.
const MAX_GAP: usize = 4;
/// The serifs along a baseline cover less of their length.
const MIN_COVERAGE: f32 = 0.85;
/// A page with more rules in one direction is a drawing or a texture.
const MAX_RULE_COUNT: usize = 400;

/// Consecutive rows of pixels that a rule covers.
#[derive(Debug, PartialEq)]
struct Stroke {
    rows: Range<usize>,
    columns: Range<usize>,
}

/// Returns the ends of each rule. `view` has the direction of the text, whose lines are `line_height` high.
pub fn find_rules(sampler: &Sampler, view: &Region, line_height: f32) -> Vec<[Point; 2]> {
    const GREEN_CHANNEL: usize = 1;
    let scale = (LINE_HEIGHT / line_height).min((MAX_PIXELS / (view.length * view.height)).sqrt());
    let [width, height] = [view.length, view.height].map(|side| ((side * scale) as usize).max(1));
    let pixels = sampler.sample_region(view, [width, height], &Normalization { mean: [0.0; 3], deviation: [1.0; 3] });
    let brightness: NdTensorView<f32, 2> = pixels.slice((0, GREEN_CHANNEL));
    let locate_pixel = |x: f32, y: f32| view.locate_point(x / width as f32, y / height as f32);
    let get_ends = |Stroke { rows, columns }| {
        [columns.start, columns.end].map(|column| (column as f32, (rows.start + rows.end) as f32 / 2.0))
    };
    let horizontal_ends = find_strokes(brightness, MIN_HORIZONTAL_LENGTH).into_iter().map(get_ends);
    let vertical_ends = find_strokes(brightness.transposed(), MIN_VERTICAL_LENGTH).into_iter().map(get_ends);
    let horizontal_rules = horizontal_ends.map(|ends| ends.map(|(x, y)| locate_pixel(x, y)));
    horizontal_rules.chain(vertical_ends.map(|ends| ends.map(|(y, x)| locate_pixel(x, y)))).collect()
}

/// Returns the rules that run along the rows of `brightness`.
fn find_strokes(brightness: NdTensorView<f32, 2>, min_length: usize) -> Vec<Stroke> {
    let [row_count, column_count] = brightness.shape();
    let mut strokes: Vec<Stroke> = Vec::new();
    for row in BACKGROUND_DISTANCE..row_count.saturating_sub(BACKGROUND_DISTANCE) {
        let is_dark = |&column: &usize| {
            let background =
                brightness[[row - BACKGROUND_DISTANCE, column]].min(brightness[[row + BACKGROUND_DISTANCE, column]]);
            background - brightness[[row, column]] > MIN_CONTRAST
        };
        let dark_columns: Vec<usize> = (0..column_count).filter(is_dark).collect();
        for run in dark_columns.chunk_by(|left, right| right - left <= MAX_GAP + 1) {
            let columns = run[0]..run[run.len() - 1] + 1;
            if columns.len() < min_length || (run.len() as f32) < MIN_COVERAGE * columns.len() as f32 {
                continue;
            }
            let is_adjacent = |stroke: &&mut Stroke| {
                stroke.rows.end >= row
                    && stroke.columns.start <= columns.end + MAX_GAP
                    && columns.start <= stroke.columns.end + MAX_GAP
            };
            if let Some(stroke) = strokes.iter_mut().find(is_adjacent) {
                stroke.rows.end = row + 1;
                stroke.columns = stroke.columns.start.min(columns.start)..stroke.columns.end.max(columns.end);
            } else {
                strokes.push(Stroke { rows: row..row + 1, columns });
            }
        }
        if strokes.len() > MAX_RULE_COUNT {
            return Vec::new();
        }
    }
    strokes
}

#[cfg(test)]
mod tests {
    use image::RgbImage;

    use super::*;

    #[test]
    fn finds_crossing_rules_but_not_dashes_or_the_edge_of_a_shadow() {
        let get_brightness = |x, y| match (x, y) {
            (10..190, 20..22) | (100..102, 10..50) => 0,
            (_, 60) if x % 6 < 3 => 0,
            (_, 80..) => 120,
            _ => 255,
        };
        let sampler = Sampler::new(RgbImage::from_fn(200, 100, |x, y| [get_brightness(x, y); 3].into()));
        let rules = find_rules(&sampler, &sampler.get_bounds(), LINE_HEIGHT);
        let actual: Vec<_> = rules.into_iter().map(|ends| ends.map(|point| point.map(f32::round))).collect();
        assert_eq!(actual, [[[10.0, 21.0], [190.0, 21.0]], [[101.0, 10.0], [101.0, 50.0]]]);
    }
}
