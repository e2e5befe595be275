//! Reads one line of text. The model outputs the probability of each character for each slice of the line.

use std::{path::Path, sync::Arc};

use rten::{Model, RunOptions, ThreadPool};
use rten_tensor::{NdTensor, prelude::*};

use crate::{
    dictionary::{BLANK_CLASS, load_dictionary},
    geometry::Region,
    model::{OcrError, RECOGNIZER_FILE, load_model, run_model},
    sampler::{Normalization, Sampler},
    words::{
        Character, LETTER_ROWS, WORD_ROWS, Word, find_ink_columns, measure_ink_coverage, remove_clipped_words,
        split_words,
    },
};

const NORMALIZATION: Normalization = Normalization { mean: [0.5; 3], deviation: [0.5; 3] };
pub const INPUT_HEIGHT: usize = 48;
/// The width of a slice.
const WIDTH_STEP: usize = 8;
const MIN_INPUT_WIDTH: usize = 16;
/// Bounds the memory of one run. A longer line is compressed.
const MAX_INPUT_WIDTH: usize = 4800;

pub struct Recognizer {
    model: Model,
    dictionary: Vec<char>,
}

pub struct Transcript {
    pub words: Vec<Word>,
    /// The mean probability of the characters, times the fraction of the ink that they explain.
    pub confidence: f32,
}

impl Recognizer {
    pub fn load_from_directory(directory: &Path) -> Result<Self, OcrError> {
        let model = load_model(directory, RECOGNIZER_FILE)?;
        Ok(Self { dictionary: load_dictionary(directory, &model)?, model })
    }

    /// `width_ratio` scales the line horizontally, and the time with it.
    pub fn read_line(
        &self,
        sampler: &Sampler,
        region: &Region,
        width_ratio: f32,
        thread_pool: &Arc<ThreadPool>,
    ) -> Result<Transcript, OcrError> {
        let width = (region.get_aspect_ratio() * width_ratio * INPUT_HEIGHT as f32) as usize;
        let width = width.clamp(MIN_INPUT_WIDTH, MAX_INPUT_WIDTH).next_multiple_of(WIDTH_STEP);
        let input = sampler.sample_region(region, [width, INPUT_HEIGHT], &NORMALIZATION);
        let options = RunOptions::default().with_thread_pool(Some(thread_pool.clone()));
        let output: NdTensor<f32, 3> = run_model(&self.model, &input, Some(options))?;
        let (class_count, expected_count) = (output.size(2), self.dictionary.len());
        if class_count != expected_count {
            let cause = format!("the model has {class_count} classes, but its dictionary has {expected_count}");
            return Err(OcrError::LoadFailed { file_name: RECOGNIZER_FILE, cause });
        }
        let characters = decode_characters(&output.into_data(), &self.dictionary);
        let probability_sum: f32 = characters.iter().map(|character| character.probability).sum();
        let coverage =
            measure_ink_coverage(&characters, &find_ink_columns(&input, LETTER_ROWS), region.get_aspect_ratio());
        let mut words = split_words(&characters, &find_ink_columns(&input, WORD_ROWS), region.get_aspect_ratio());
        remove_clipped_words(&mut words, region.get_aspect_ratio());
        Ok(Transcript { words, confidence: coverage * probability_sum / characters.len().max(1) as f32 })
    }
}

/// Greedy CTC decoding. `probabilities` has one value for each element of `dictionary`, for each slice.
fn decode_characters(probabilities: &[f32], dictionary: &[char]) -> Vec<Character> {
    let best_classes: Vec<_> = probabilities.chunks_exact(dictionary.len()).map(find_best_class).collect();
    let mut characters = Vec::new();
    let mut slice_index = 0;
    for run in best_classes.chunk_by(|left, right| left.0 == right.0) {
        let class = run[0].0;
        if class != BLANK_CLASS {
            characters.push(Character {
                value: dictionary[class],
                position: (slice_index as f32 + run.len() as f32 / 2.0) / best_classes.len() as f32,
                probability: run.iter().map(|(_, probability)| *probability).fold(0.0, f32::max),
            });
        }
        slice_index += run.len();
    }
    characters
}

fn find_best_class(probabilities: &[f32]) -> (usize, f32) {
    let mut best = (BLANK_CLASS, 0.0);
    for (class, &probability) in probabilities.iter().enumerate() {
        if probability > best.1 {
            best = (class, probability);
            // They sum to 1. The blank and the Latin letters come first, so this skips most of the classes.
            if probability > 0.5 {
                break;
            }
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merges_repeated_classes_unless_a_blank_separates_them() {
        let [blank, one, zero] = [[0.8, 0.1, 0.1], [0.3, 0.4, 0.3], [0.0, 0.1, 0.9]];
        let probabilities = [one, one, zero, blank, zero, zero, blank, blank].concat();
        let characters = decode_characters(&probabilities, &['\0', '1', '0']);
        let actual: Vec<_> = characters.iter().map(|character| (character.value, character.position)).collect();
        assert_eq!(actual, [('1', 0.125), ('0', 0.3125), ('0', 0.625)]);
    }
}
