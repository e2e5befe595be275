//! Finds the lines of text. The model outputs a probability map in which each line is a thin, separate blob.

use std::path::Path;

use rten::Model;
use rten_imageproc::{PointF, RetrievalMode, find_contours, min_area_rect};
use rten_tensor::{NdTensor, NdTensorView, prelude::*};

use crate::{
    geometry::{Point, Region, align_angle, compute_dominant_angle, compute_line_height},
    model::{DETECTOR_FILE, OcrError, load_model, run_model},
    sampler::{Normalization, Sampler},
};

const NORMALIZATION: Normalization = Normalization { mean: [0.485, 0.456, 0.406], deviation: [0.229, 0.224, 0.225] };
/// Both sides of the input must be multiples of this.
const SIZE_STEP: usize = 32;
/// The size of the first pass: an A4 page at 100 dpi. Time and memory are proportional to it.
const DEFAULT_INPUT_PIXELS: f32 = 1_000_000.0;
const MAX_INPUT_PIXELS: f32 = 4_000_000.0;
const MAX_SCALE: f32 = 2.0;
/// In pixels of the input. Smaller lines merge or vanish, so they are detected again at [`TARGET_LINE_HEIGHT`].
const MIN_LINE_HEIGHT: f32 = 13.0;
const TARGET_LINE_HEIGHT: f32 = 20.0;
/// A second pass that enlarges the input by less than this finds nothing new.
const MIN_RESCALE_FACTOR: f32 = 1.2;

const MIN_PIXEL_PROBABILITY: f32 = 0.2;
const MIN_MEAN_PROBABILITY: f32 = 0.45;
const MIN_BLOB_SIDE: f32 = 3.0;
/// A blob is grown on each side by this multiple of its area divided by its perimeter.
const EXPANSION_RATIO: f32 = 1.6;
/// The shape of a shorter blob does not indicate its direction.
const MIN_DIRECTED_ASPECT_RATIO: f32 = 3.0;
/// Replaces [`MIN_DIRECTED_ASPECT_RATIO`] for the exact angle of a line that is about parallel to the others.
const MIN_SKEWED_ASPECT_RATIO: f32 = 8.0;
const MAX_PARALLEL_ANGLE: f32 = 0.25;

pub struct Detector {
    model: Model,
}

pub struct Detection {
    /// The axis of most of the text. It may be the opposite of the reading direction.
    pub angle: f32,
    /// Each direction is within a quarter turn of `angle`.
    pub regions: Vec<Region>,
}

impl Detector {
    pub fn load_from_directory(directory: &Path) -> Result<Self, OcrError> {
        Ok(Self { model: load_model(directory, DETECTOR_FILE)? })
    }

    /// Detects the lines within `view`, best if its direction is that of the text.
    pub fn detect_lines(&self, sampler: &Sampler, view: &Region) -> Result<Detection, OcrError> {
        let get_scale = |pixel_count: f32| (pixel_count / (view.length * view.height)).sqrt().min(MAX_SCALE);
        let scale = get_scale(DEFAULT_INPUT_PIXELS);
        let detection = self.detect_at_scale(sampler, view, scale)?;
        if let Some(line_height) = compute_line_height(&detection.regions)
            && line_height * scale < MIN_LINE_HEIGHT
            && let larger_scale = (TARGET_LINE_HEIGHT / line_height).min(get_scale(MAX_INPUT_PIXELS))
            && larger_scale >= MIN_RESCALE_FACTOR * scale
        {
            return self.detect_at_scale(sampler, view, larger_scale);
        }
        Ok(detection)
    }

    fn detect_at_scale(&self, sampler: &Sampler, view: &Region, scale: f32) -> Result<Detection, OcrError> {
        let size = [view.length, view.height].map(|side| ((side * scale) as usize).max(1).next_multiple_of(SIZE_STEP));
        // The view is extended rather than stretched, which keeps angles.
        let view = Region { length: size[0] as f32 / scale, height: size[1] as f32 / scale, ..*view };
        let input = sampler.sample_region(&view, size, &NORMALIZATION);
        let probabilities: NdTensor<f32, 4> = run_model(&self.model, &input, None)?;
        let Detection { angle, regions } = extract_regions(probabilities.slice((0, 0)));
        let to_image_region = |Region { center: [x, y], angle, length, height }| Region {
            center: view.locate_point(x / size[0] as f32, y / size[1] as f32),
            angle: angle + view.angle,
            length: length / scale,
            height: height / scale,
        };
        Ok(Detection { angle: angle + view.angle, regions: regions.into_iter().map(to_image_region).collect() })
    }
}

/// Returns the lines in the coordinates of `probabilities`.
fn extract_regions(probabilities: NdTensorView<f32, 2>) -> Detection {
    let mask = probabilities.map(|probability| *probability > MIN_PIXEL_PROBABILITY);
    let contours = find_contours(mask.view(), RetrievalMode::External);
    let outlines = contours.iter().map(|contour| {
        contour.iter().map(|point| [point.x as f32 + 0.5, point.y as f32 + 0.5]).collect::<Vec<Point>>()
    });
    let blobs: Vec<_> = outlines.filter_map(|outline| Some((fit_region(&outline)?, outline))).collect();
    let is_directed = |region: &Region| region.get_aspect_ratio() >= MIN_DIRECTED_ASPECT_RATIO;
    let directed_regions: Vec<Region> = blobs.iter().map(|(region, _)| *region).filter(is_directed).collect();
    let dominant_angle = compute_dominant_angle(&directed_regions);

    let regions = blobs.iter().filter_map(|(region, outline)| {
        let own_angle = align_angle(region.angle, dominant_angle);
        let is_parallel = (own_angle - dominant_angle).abs() < MAX_PARALLEL_ANGLE;
        let min_aspect_ratio = if is_parallel { MIN_SKEWED_ASPECT_RATIO } else { MIN_DIRECTED_ASPECT_RATIO };
        let angle = if region.get_aspect_ratio() >= min_aspect_ratio { own_angle } else { dominant_angle };
        let blob = enclose_outline(outline, angle);
        let margin = EXPANSION_RATIO * blob.length * blob.height / (2.0 * (blob.length + blob.height));
        (compute_mean_probability(probabilities, &blob) >= MIN_MEAN_PROBABILITY).then_some(Region {
            length: blob.length + 2.0 * margin,
            height: blob.height + 2.0 * margin,
            ..blob
        })
    });
    Detection { angle: dominant_angle, regions: regions.collect() }
}

/// Returns the smallest region around `outline`, directed along its longer side. Returns `None` for a speck.
fn fit_region(outline: &[Point]) -> Option<Region> {
    let points: Vec<PointF> = outline.iter().map(|&[x, y]| PointF::from_yx(y, x)).collect();
    let axis = min_area_rect(&points)?.up_axis();
    let region = enclose_outline(outline, axis.y.atan2(axis.x));
    let region = region.turn_direction(i32::from(region.length < region.height));
    (region.height >= MIN_BLOB_SIDE).then_some(region)
}

/// `outline` has the centers of pixels, so half a pixel is added on each side.
fn enclose_outline(outline: &[Point], angle: f32) -> Region {
    let region = Region::enclose_points(outline.iter().copied(), angle);
    Region { length: region.length + 1.0, height: region.height + 1.0, ..region }
}

/// Samples the center line of `blob`.
fn compute_mean_probability(probabilities: NdTensorView<f32, 2>, blob: &Region) -> f32 {
    let sample_count = blob.length.ceil() as usize;
    let samples = (0..sample_count).filter_map(|index| {
        let [x, y] = blob.locate_point((index as f32 + 0.5) / sample_count as f32, 0.5);
        probabilities.get([y as usize, x as usize])
    });
    samples.sum::<f32>() / sample_count as f32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::rotate_point;

    #[test]
    fn gives_short_blobs_the_angle_of_the_long_ones_and_drops_faint_ones() {
        const SKEW: f32 = 0.1;
        let probabilities =
            NdTensor::from_fn([120, 240], |[row, column]| match rotate_point([column as f32, row as f32], -SKEW) {
                [20.0..220.0, 10.0..18.0] | [50.0..56.0, 40.0..50.0] => 0.9,
                [20.0..220.0, 70.0..78.0] => 0.3,
                _ => 0.0,
            });
        let Detection { angle, regions } = extract_regions(probabilities.view());
        assert!((angle - SKEW).abs() < 0.005, "{angle}");
        assert_eq!(regions.iter().map(|region| region.angle).collect::<Vec<_>>(), [angle; 2]);
        assert!(regions[0].length > 205.0 && (18.0..26.0).contains(&regions[0].height), "{regions:?}");
    }
}
