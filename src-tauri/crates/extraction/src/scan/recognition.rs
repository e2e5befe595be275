//! Runs OCR on the pages of a PDF or an image file, in a child process that sends each page when it is done.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::mpsc::{Receiver, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use footnote_domain::{RecognizedLine, RecognizedPage};
use footnote_ocr::{OcrEngine, OcrError, TextLine};
use footnote_subprocess::{exit_with_message, send_message};
use hayro::hayro_syntax::Pdf;
use image::RgbImage;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{
    ExtractError, ExtractLimit, ProgressCallback, raster,
    render::render_pdf_page,
    subprocess::{PARSER_STACK_BYTES, PROGRESS_CALLBACK_INTERVAL, run_child, split_request, wait_for_memory_limit},
};

const SUBCOMMAND: &str = "__recognize-pages";
const PAGE_TIMEOUT: Duration = Duration::from_mins(3);
/// An A4 page at about 250 dpi. The page size of a photo that was saved as a PDF is arbitrary.
const MIN_RENDERED_PIXELS: f32 = 6_000_000.0;
/// 200 dpi, in pixels per point.
const MIN_RENDER_SCALE: f32 = 200.0 / 72.0;

#[derive(Serialize, Deserialize)]
struct Request {
    models_directory: PathBuf,
    page_numbers: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
enum Message {
    ModelsLoaded,
    /// The next one of [`Request::page_numbers`].
    Page(RecognizedPage),
    /// The child exits after it.
    Failed(ExtractError),
}

/// Calls `on_page` for each of `page_numbers` in order, until it returns `false`. A page that crashes or hangs the
/// child gets a result with an error, and a new child continues with the next.
pub fn recognize_pages(
    body: &[u8],
    page_numbers: &[u32],
    models_directory: &Path,
    on_progress: ProgressCallback,
    on_page: &mut dyn FnMut(u32, RecognizedPage) -> bool,
) -> Result<(), ExtractError> {
    let mut done_count = 0;
    let mut should_continue = true;
    while should_continue && done_count < page_numbers.len() {
        let report_progress = |done_count: usize| on_progress(done_count as u32, page_numbers.len() as u32);
        let start_count = done_count;
        let request =
            Request { models_directory: models_directory.into(), page_numbers: page_numbers[done_count..].into() };
        run_child(SUBCOMMAND, &request, body, &|| !report_progress(start_count), |receiver| {
            match receive_message(receiver, || report_progress(done_count))? {
                Message::ModelsLoaded => {}
                Message::Failed(error @ ExtractError::OcrModelFailed { .. }) => return Err(error),
                _ => return Err(build_model_error(models_directory, "its process ended early".into())),
            }
            while should_continue && let Some(&page_number) = page_numbers.get(done_count) {
                let (page, has_exited) = match receive_message(receiver, || report_progress(done_count))? {
                    Message::ModelsLoaded => continue,
                    Message::Page(page) => (page, false),
                    Message::Failed(error @ ExtractError::OcrModelFailed { .. }) => return Err(error),
                    Message::Failed(error) => (build_failed_page(error), true),
                };
                done_count += 1;
                should_continue = on_page(page_number, page);
                if has_exited {
                    break;
                }
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// Fails only if `report_progress` cancels. A crash or a timeout is returned as [`Message::Failed`].
fn receive_message(receiver: &Receiver<Message>, report_progress: impl Fn() -> bool) -> Result<Message, ExtractError> {
    let start_time = Instant::now();
    while report_progress() {
        return Ok(match receiver.recv_timeout(PROGRESS_CALLBACK_INTERVAL) {
            Ok(message) => message,
            Err(RecvTimeoutError::Disconnected) => Message::Failed(ExtractError::Damaged),
            Err(RecvTimeoutError::Timeout) if start_time.elapsed() < PAGE_TIMEOUT => continue,
            Err(RecvTimeoutError::Timeout) => {
                Message::Failed(ExtractLimit::Duration { max_minutes: PAGE_TIMEOUT.as_secs() / 60 }.into())
            }
        });
    }
    Err(ExtractError::Stopped)
}

fn build_failed_page(error: ExtractError) -> RecognizedPage {
    RecognizedPage { error: Some(error), ..RecognizedPage::default() }
}

fn build_model_error(models_directory: &Path, cause: String) -> ExtractError {
    ExtractError::OcrModelFailed { cause: cause.replace(&models_directory.display().to_string(), "") }
}

/// Runs OCR and exits if this process is its child process, and returns otherwise.
pub fn serve_if_recognition_child() {
    footnote_subprocess::serve_if_child(SUBCOMMAND, |request| {
        thread::spawn(|| exit_with_message(&Message::Failed(wait_for_memory_limit())));
        let worker = thread::Builder::new().stack_size(PARSER_STACK_BYTES).spawn(move || send_pages(&request));
        let result = worker.ok().and_then(|worker| worker.join().ok());
        // After the last page the parent reads no more messages.
        Message::Failed(result.and_then(Result::err).unwrap_or(ExtractError::Damaged))
    });
}

fn send_pages(request: &[u8]) -> Result<(), ExtractError> {
    let (Request { models_directory, page_numbers }, body) = split_request(request)?;
    let to_extract_error = |error| match error {
        OcrError::LoadFailed { .. } => build_model_error(&models_directory, error.to_string()),
        OcrError::InferenceFailed { .. } => ExtractError::Damaged,
    };
    let engine = OcrEngine::load_from_directory(&models_directory).map_err(to_extract_error)?;
    send_message(&Message::ModelsLoaded);
    let pdf = (!raster::is_raster_image(body)).then(|| Pdf::new(body.to_vec())).transpose();
    let pdf = pdf.map_err(|_| ExtractError::Damaged)?;
    for page_number in page_numbers {
        let load_image = || match &pdf {
            Some(pdf) => render_scanned_page(pdf, page_number),
            None => raster::decode_frame(body, page_number - 1),
        };
        let page = match catch_unwind(AssertUnwindSafe(load_image)).unwrap_or(Err(ExtractError::Damaged)) {
            Ok(image) => recognize_page(&engine, image).map_err(to_extract_error)?,
            Err(error) => build_failed_page(error),
        };
        send_message(&Message::Page(page));
    }
    Ok(())
}

fn render_scanned_page(pdf: &Pdf, page_number: u32) -> Result<RgbImage, ExtractError> {
    let page = pdf.pages().get(page_number as usize - 1).ok_or(ExtractError::Damaged)?;
    let (width, height) = page.render_dimensions();
    Ok(render_pdf_page(page, (MIN_RENDERED_PIXELS / (width * height)).sqrt().max(MIN_RENDER_SCALE)))
}

fn recognize_page(engine: &OcrEngine, image: RgbImage) -> Result<RecognizedPage, OcrError> {
    let (width, height) = (image.width() as f32, image.height() as f32);
    // Four decimal places are finer than a pixel, and keep the stored JSON short.
    let round_fraction = |fraction: f32| (fraction * 1e4).round() / 1e4;
    let convert_point = |[x, y]: [f32; 2]| [x / width, y / height].map(round_fraction);
    let convert_line = |TextLine { corners, words }| RecognizedLine {
        text: words.iter().map(|word| &word.text).join(" "),
        corners: corners.map(convert_point),
        word_extents: words.iter().map(|word| [word.extent.start, word.extent.end].map(round_fraction)).collect(),
    };
    let text = engine.recognize_image(image)?;
    Ok(RecognizedPage {
        aspect_ratio: width / height.max(1.0),
        lines: text.lines.into_iter().map(convert_line).collect(),
        rules: text.rules.into_iter().map(|ends| ends.map(convert_point)).collect(),
        has_illegible_text: text.has_illegible_text,
        error: None,
    })
}
