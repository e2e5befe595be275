//! [`OcrEngine`]: recognizes a page, in any orientation.

use std::{
    f32::consts::{FRAC_PI_4, PI},
    panic::resume_unwind,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

use image::RgbImage;
use rten::ThreadPool;

use crate::{
    compression::{Compression, has_repeated_digits},
    detector::{Detection, Detector},
    geometry::{Point, Region, compute_line_height},
    model::OcrError,
    recognizer::{Recognizer, Transcript},
    rules::find_rules,
    sampler::Sampler,
    words::Word,
};

const MAX_WORKER_COUNT: usize = 8;
/// Lines are detected less reliably at a larger angle, so they are detected again in a rotated view.
const MAX_DETECTION_ANGLE: f32 = 0.2;
/// The direction and the character width of a page are estimated from this many of its longest lines, each cut to the
/// aspect ratio below.
const SAMPLE_COUNT: usize = 4;
const SAMPLE_ASPECT_RATIO: f32 = 8.0;
/// Text that is upside down does not reach this confidence, nor does text that was compressed too much.
const CERTAIN_CONFIDENCE: f32 = 0.95;
/// A line below this confidence is a drawing, a stain or an unsupported script.
const MIN_CONFIDENCE: f32 = 0.6;
const MAX_ILLEGIBLE_RATIO: f32 = 0.7;
/// A shorter region that cannot be read is more often a stain than a word.
const MIN_ILLEGIBLE_ASPECT_RATIO: f32 = 4.0;

pub struct OcrEngine {
    detector: Detector,
    recognizer: Recognizer,
    /// One thread each. A line is too small to be split among threads efficiently, so each worker takes whole lines.
    worker_pools: Vec<Arc<ThreadPool>>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct TextLine {
    /// Clockwise from the top left corner of the text.
    pub corners: [Point; 4],
    /// Not empty.
    pub words: Vec<Word>,
}

#[derive(Debug, Default)]
pub struct PageText {
    /// In no particular order.
    pub lines: Vec<TextLine>,
    /// The ends of each ruling line.
    pub rules: Vec<[Point; 2]>,
    /// Whether a line was detected but could not be read.
    pub has_illegible_text: bool,
}

impl OcrEngine {
    pub fn load_from_directory(directory: &Path) -> Result<Self, OcrError> {
        let worker_count = thread::available_parallelism().map_or(1, usize::from).min(MAX_WORKER_COUNT);
        Ok(Self {
            detector: Detector::load_from_directory(directory)?,
            recognizer: Recognizer::load_from_directory(directory)?,
            worker_pools: (0..worker_count).map(|_| Arc::new(ThreadPool::with_num_threads(1))).collect(),
        })
    }

    /// It must not be called within a Rayon pool, where rten can overflow the stack.
    pub fn recognize_image(&self, image: RgbImage) -> Result<PageText, OcrError> {
        if image.is_empty() {
            return Ok(PageText::default());
        }
        let sampler = Sampler::new(image);
        let bounds = sampler.get_bounds();
        let mut detection = self.detector.detect_lines(&sampler, &bounds)?;
        let samples = self.orient_lines(&sampler, &mut detection)?;
        if detection.angle.abs() > MAX_DETECTION_ANGLE {
            let view = Region::enclose_points(bounds.get_corners(), detection.angle);
            detection = self.detector.detect_lines(&sampler, &view)?;
        }
        let compression = Compression::from_samples(&samples, &detection.regions);
        let results = self.map_regions(&detection.regions, |region, pool| {
            // A line across the page, such as the label of an axis, can run either way.
            if (region.angle - detection.angle).abs() > FRAC_PI_4 {
                return self.read_either_direction(&sampler, region, pool);
            }
            let width_ratio = compression.get_width_ratio(region);
            let transcript = self.recognizer.read_line(&sampler, region, width_ratio, pool)?;
            if width_ratio < 1.0 && (transcript.confidence < CERTAIN_CONFIDENCE || has_repeated_digits(&transcript)) {
                return Ok((*region, self.recognizer.read_line(&sampler, region, 1.0, pool)?));
            }
            Ok((*region, transcript))
        })?;

        let mut page = PageText::default();
        let mut illegible_length = 0.0;
        for (region, Transcript { words, confidence }) in results {
            if confidence >= MIN_CONFIDENCE && !words.is_empty() {
                page.lines.push(TextLine { corners: region.get_corners(), words });
            } else {
                illegible_length += region.length;
                page.has_illegible_text |= region.get_aspect_ratio() >= MIN_ILLEGIBLE_ASPECT_RATIO;
            }
        }
        // What remains of a page in an unsupported script is figures without their words.
        if illegible_length > MAX_ILLEGIBLE_RATIO * detection.regions.iter().map(|region| region.length).sum::<f32>() {
            page.lines.clear();
        } else if let Some(line_height) = compute_line_height(&detection.regions) {
            page.rules =
                find_rules(&sampler, &Region::enclose_points(bounds.get_corners(), detection.angle), line_height);
        }
        Ok(page)
    }

    /// Turns `detection` around if the page is upside down. Returns the samples that it read to decide.
    fn orient_lines(
        &self,
        sampler: &Sampler,
        detection: &mut Detection,
    ) -> Result<Vec<(Region, Transcript)>, OcrError> {
        let mut regions = detection.regions.clone();
        regions.sort_by(|left, right| right.length.total_cmp(&left.length));
        regions.truncate(SAMPLE_COUNT);
        for region in &mut regions {
            region.length = region.length.min(SAMPLE_ASPECT_RATIO * region.height);
        }
        let samples = self.map_regions(&regions, |region, pool| self.read_either_direction(sampler, region, pool))?;
        let votes =
            samples.iter().map(|(region, transcript)| (region.angle - detection.angle).cos() * transcript.confidence);
        if votes.sum::<f32>() < 0.0 {
            detection.angle += PI;
            detection.regions.iter_mut().for_each(|region| *region = region.turn_direction(2));
        }
        Ok(samples)
    }

    /// Returns `region` or its opposite, whichever reads better.
    fn read_either_direction(
        &self,
        sampler: &Sampler,
        region: &Region,
        pool: &Arc<ThreadPool>,
    ) -> Result<(Region, Transcript), OcrError> {
        let transcript = self.recognizer.read_line(sampler, region, 1.0, pool)?;
        if transcript.confidence < CERTAIN_CONFIDENCE {
            let opposite_region = region.turn_direction(2);
            let opposite = self.recognizer.read_line(sampler, &opposite_region, 1.0, pool)?;
            if opposite.confidence > transcript.confidence {
                return Ok((opposite_region, opposite));
            }
        }
        Ok((*region, transcript))
    }

    /// Calls `process_region` for each of `regions` on the workers, and returns the results in the order of `regions`.
    fn map_regions<T: Send>(
        &self,
        regions: &[Region],
        process_region: impl Fn(&Region, &Arc<ThreadPool>) -> Result<T, OcrError> + Sync,
    ) -> Result<Vec<T>, OcrError> {
        let next_index = AtomicUsize::new(0);
        let run_worker = |pool| {
            let indexes = std::iter::repeat_with(|| next_index.fetch_add(1, Ordering::Relaxed));
            indexes.map_while(|index| Some((index, process_region(regions.get(index)?, pool)))).collect::<Vec<_>>()
        };
        let mut results: Vec<_> = thread::scope(|scope| {
            let run_worker = &run_worker;
            let workers: Vec<_> = self.worker_pools.iter().map(|pool| scope.spawn(move || run_worker(pool))).collect();
            workers.into_iter().flat_map(|worker| worker.join().unwrap_or_else(|panic| resume_unwind(panic))).collect()
        });
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}
