//! Chooses how much each line is compressed horizontally. Recognition takes time in proportion to a line's width, and
//! most text has more slices for each character than the model needs.

use crate::{
    geometry::{Region, compute_line_height},
    recognizer::{INPUT_HEIGHT, Transcript},
};

/// In pixels of the model's input, for the mean character. Below about 11, narrow letters are lost.
const TARGET_CHARACTER_WIDTH: f32 = 12.5;
const MIN_WIDTH_RATIO: f32 = 0.7;
/// A shorter line, such as a table cell, takes little time and has little context.
const MIN_COMPRESSED_ASPECT_RATIO: f32 = 6.0;

pub struct Compression {
    line_height: f32,
    /// For a line of `line_height`.
    width_ratio: f32,
}

impl Compression {
    /// `samples` were read without compression, and `regions` are all lines of their page.
    pub fn from_samples(samples: &[(Region, Transcript)], regions: &[Region]) -> Self {
        let line_height = compute_line_height(regions).unwrap_or(1.0);
        let words = samples.iter().flat_map(|(_, transcript)| &transcript.words);
        let character_count: usize = words.map(|word| word.text.chars().count() + 1).sum();
        let input_width =
            samples.iter().map(|(region, _)| region.length).sum::<f32>() * INPUT_HEIGHT as f32 / line_height;
        let width_ratio = TARGET_CHARACTER_WIDTH * character_count as f32 / input_width;
        Self { line_height, width_ratio: width_ratio.max(MIN_WIDTH_RATIO) }
    }

    /// Returns at most 1.
    pub fn get_width_ratio(&self, region: &Region) -> f32 {
        if region.get_aspect_ratio() < MIN_COMPRESSED_ASPECT_RATIO {
            return 1.0;
        }
        // A higher region may have the same font with more margin, which already makes its characters narrower.
        (self.width_ratio * (region.height / self.line_height).max(1.0)).min(1.0)
    }
}

/// A repeated character needs two slices, so a compressed line may have lost one zero of several.
pub fn has_repeated_digits(transcript: &Transcript) -> bool {
    let mut triples = transcript.words.iter().flat_map(|word| word.text.as_bytes().array_windows());
    triples.any(|[first, second, third]| first.is_ascii_digit() && first == second && second == third)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::words::Word;

    #[test]
    fn compresses_wide_fonts_but_not_condensed_ones_or_short_lines() {
        let build_region = |length| Region { center: [0.0; 2], angle: 0.0, length, height: 48.0 };
        let get_width_ratio = |character_count: usize, length| {
            let words = vec![Word { text: "a".repeat(character_count - 1), extent: 0.0..1.0 }];
            let samples = [(build_region(500.0), Transcript { words, confidence: 1.0 })];
            Compression::from_samples(&samples, &[build_region(500.0)]).get_width_ratio(&build_region(length))
        };
        assert_eq!([10, 32, 50].map(|character_count| get_width_ratio(character_count, 900.0)), [0.7, 0.8, 1.0]);
        assert_eq!(get_width_ratio(10, 200.0), 1.0);
    }
}
