//! Scans and photos. `recognition` runs OCR on pages, and the parser takes its results as an input, so that a document
//! can be built from whichever pages have been recognized so far.

mod model_files;
mod recognition;

pub use model_files::{OCR_MODEL_FILES, is_ocr_installed};
pub use recognition::{recognize_pages, serve_if_recognition_child};
