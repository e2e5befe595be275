//! Extracts a [`Document`] from bytes, and selects the passages of documents that match a question.
//! Nothing in this crate accesses the network.

mod container;
mod decode;
mod delimited;
mod emphasis;
mod epub;
mod format;
mod front_matter;
mod grid;
mod html;
mod input;
mod links;
mod mail;
mod markdown;
mod metadata;
mod nested;
mod office;
mod page_view;
mod passages;
mod pdf;
mod plain_text;
mod raster;
mod render;
mod rtf;
mod scan;
mod subprocess;
mod symbol_fonts;
#[cfg(test)]
mod test_support;
mod text_formats;

pub use decode::decode_bytes;
use footnote_domain::{Document, RecognizedPages};
pub use footnote_domain::{ExtractError, ExtractLimit, FileKind};
pub use format::{has_document_extension, has_plain_text_extension};
pub use input::{Input, ProgressCallback};
pub use page_view::{has_page_images, render_page_image, serve_renderer_if_child};
pub use passages::*;
pub use plain_text::parse_plain_text;
pub use scan::{OCR_MODEL_FILES, is_ocr_installed, recognize_pages, serve_if_recognition_child};
pub use subprocess::serve_if_child;

/// Raise it when a release extracts a different document from the same bytes. Attached files are then parsed again.
pub const PARSER_VERSION: u32 = 2;

/// Detects the format of `input` and parses it, blocking until it is done.
///
/// All formats other than HTML and text are parsed in a child process, and `on_progress` is called only for those.
pub fn extract_document(input: Input, on_progress: ProgressCallback) -> Result<Document, ExtractError> {
    let parse_in_child = |body: &[u8]| subprocess::parse_in_child(body, &RecognizedPages::new(), on_progress);
    text_formats::parse_by_format(input, parse_in_child).and_then(pdf::reject_pending_scan)
}

/// Like [`extract_document`], but also accepts image files, and takes the text of scanned pages from
/// `recognized_pages`. The other scanned pages are listed in [`Document::pending_pages`], for [`recognize_pages`]. Only
/// a document with pending pages can be empty.
pub fn extract_with_scans(
    input: Input,
    recognized_pages: &RecognizedPages,
    on_progress: ProgressCallback,
) -> Result<Document, ExtractError> {
    let parse_in_child = |body: &[u8]| subprocess::parse_in_child(body, recognized_pages, on_progress);
    match text_formats::parse_by_format(input, parse_in_child) {
        Err(ExtractError::UnsupportedFormat { .. }) if raster::is_raster_image(input.body) => {
            let mut document = parse_in_child(input.body)?;
            grid::mark_unit_notes_as_captions(&mut document);
            Ok(document)
        }
        Err(ExtractError::UnsupportedFormat { kind: FileKind::Image }) => {
            Err(ExtractError::UnsupportedImageFormat { format: format::find_image_format_name(input.body) })
        }
        result => result,
    }
}

/// Like [`extract_document`], but without the child process and its limits. For fuzzers and profilers.
pub fn extract_in_process(input: Input) -> Result<Document, ExtractError> {
    text_formats::parse_by_format(input, |body| container::read_container(body, &|_, _| {}))
}
