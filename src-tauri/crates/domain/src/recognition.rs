//! The result of optical character recognition (OCR): the lines of text on a scanned page, with their positions.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::ExtractError;

/// Keyed by page number, from 1.
pub type RecognizedPages = BTreeMap<u32, RecognizedPage>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RecognizedPage {
    /// The page's width divided by its height.
    pub aspect_ratio: f32,
    /// Not in reading order. Empty if the page has no legible text.
    pub lines: Vec<RecognizedLine>,
    /// The ends of each ruling line, as `[x, y]` in fractions of the page.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<[[f32; 2]; 2]>,
    /// Whether the page has more text than `lines`, such as handwriting or an unsupported script.
    pub has_illegible_text: bool,
    /// Why the page could not be decoded or recognized.
    pub error: Option<ExtractError>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RecognizedLine {
    /// Words separated by single spaces.
    pub text: String,
    /// `[x, y]` as fractions of the displayed page, clockwise from the top left corner of the text, which may be rotated.
    pub corners: [[f32; 2]; 4],
    /// The start and the end of each word, as fractions of the line's length.
    pub word_extents: Vec<[f32; 2]>,
}

impl RecognizedLine {
    /// Yields each word with its bounding box: left, top, right and bottom, as fractions of the displayed page.
    pub fn list_words(&self) -> impl Iterator<Item = (&str, [f32; 4])> {
        let [top_left, top_right, bottom_right, bottom_left] = self.corners;
        self.text.split(' ').zip(&self.word_extents).map(move |(word, extent)| {
            let mut bounds = [f32::MAX, f32::MAX, f32::MIN, f32::MIN];
            for (start, end) in [(top_left, top_right), (bottom_left, bottom_right)] {
                for fraction in extent {
                    let [x, y] = [0, 1].map(|axis| start[axis] + fraction * (end[axis] - start[axis]));
                    bounds = [bounds[0].min(x), bounds[1].min(y), bounds[2].max(x), bounds[3].max(y)];
                }
            }
            (word, bounds)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn locates_the_words_of_a_line_that_runs_upward() {
        let line = RecognizedLine {
            text: "41 tonnes".into(),
            corners: [[0.25, 1.0], [0.25, 0.0], [0.5, 0.0], [0.5, 1.0]],
            word_extents: vec![[0.0, 0.25], [0.5, 1.0]],
        };
        let expected = [("41", [0.25, 0.75, 0.5, 1.0]), ("tonnes", [0.25, 0.0, 0.5, 0.5])];
        assert_eq!(line.list_words().collect::<Vec<_>>(), expected);
    }
}
