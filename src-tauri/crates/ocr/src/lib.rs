//! Optical character recognition with PP-OCRv6: a detector finds the lines of text, and a recognizer reads each one.
//!
//! Coordinates are pixels from the top left corner. Angles are radians, clockwise from the x axis.

mod compression;
mod detector;
mod dictionary;
mod engine;
mod geometry;
mod model;
mod recognizer;
mod rules;
mod sampler;
mod words;

pub use engine::{OcrEngine, PageText, TextLine};
pub use model::{DETECTOR_FILE, DICTIONARY_FILE, OcrError, RECOGNIZER_FILE};
pub use words::Word;
