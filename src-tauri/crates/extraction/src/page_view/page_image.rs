//! Builds the [`PageImage`] of one page. This runs in the child process.

use base64::prelude::{BASE64_STANDARD, Engine};
use footnote_domain::{Document, FieldValue, PageImage, RecognizedLine, Span};
use hayro_interpret::{
    hayro_syntax::Pdf,
    kurbo::{Affine, Point, Rect, Size},
};
use image::{
    ImageResult, RgbImage,
    codecs::{
        jpeg::JpegEncoder,
        png::{CompressionType, FilterType, PngEncoder},
    },
    imageops,
};
use serde::{Deserialize, Serialize};

use super::highlights::{LocatedHighlights, locate_highlights, to_page_bounds};
use crate::{
    ExtractError,
    format::is_pdf,
    pdf::{PageCharacter, PagePositions, read_page_positions},
    raster::{decode_frame, is_raster_image},
    render::render_pdf_page,
};

const MAX_WIDTH_PIXELS: u32 = 3_200;
const MAX_FIELD_FONT_SIZE_PT: f64 = 10.0;
const JPEG_QUALITY: u8 = 88;
/// An image in which fewer pixels equal their neighbor is a photo or a scan, whose PNG would be several megabytes.
const MIN_PNG_FLAT_RATIO: f64 = 0.6;
const FLATNESS_SAMPLE_STEP: usize = 37;

#[derive(Serialize, Deserialize)]
pub struct PageRequest {
    page_index: u32,
    width_pixels: u32,
    page_text: String,
    /// The index of each highlight that is on the page, and its span in `page_text`.
    highlights: Vec<(u32, Span)>,
    recognized_lines: Vec<RecognizedLine>,
}

impl PageRequest {
    /// `page_number` counts from 1. `highlights` are spans of `document.text`.
    pub fn new(document: &Document, page_number: u32, highlights: &[Span], width_pixels: u32) -> Self {
        let page_index = page_number.saturating_sub(1);
        let get_offset = |index: usize| document.page_offsets.get(index).copied().unwrap_or(document.text.len());
        let (start, end) = (get_offset(page_index as usize), get_offset(page_index as usize + 1));
        let clip_span = |span: &Span| span.start.saturating_sub(start)..span.end.min(end).saturating_sub(start);
        Self {
            page_index,
            width_pixels: width_pixels.clamp(1, MAX_WIDTH_PIXELS),
            page_text: document.text.get(start..end).unwrap_or_default().into(),
            highlights: (0..).zip(highlights.iter().map(clip_span)).filter(|(_, span)| !span.is_empty()).collect(),
            recognized_lines: document.recognized_pages.get(&page_number).map_or_default(|page| page.lines.clone()),
        }
    }
}

/// Whether the pages of the file `body` can be rendered.
pub fn has_page_images(body: &[u8]) -> bool {
    is_pdf(body) || is_raster_image(body)
}

pub fn build_page_image(body: Vec<u8>, request: &PageRequest) -> Result<PageImage, ExtractError> {
    let (image, (located, field_values)) = if is_pdf(&body) {
        let pdf = Pdf::new(body).map_err(|_| ExtractError::Damaged)?;
        let page = pdf.pages().get(request.page_index as usize).ok_or(ExtractError::Damaged)?;
        let (width, height) = page.render_dimensions();
        rayon::join(
            || render_pdf_page(page, request.width_pixels as f32 / width),
            || build_overlays(request, read_page_positions(page), Size::new(width.into(), height.into())),
        )
    } else {
        let frame = decode_frame(&body, request.page_index)?;
        let size = Size::new(frame.width().into(), frame.height().into());
        (shrink_image(frame, request.width_pixels), build_overlays(request, PagePositions::default(), size))
    };
    Ok(PageImage {
        url: encode_data_url(&image).map_err(|_| ExtractError::Damaged)?,
        width_pixels: image.width(),
        height_pixels: image.height(),
        highlight_boxes: located.boxes,
        field_values,
        has_unlocated_highlight: located.has_unlocated_highlight,
    })
}

fn build_overlays(request: &PageRequest, positions: PagePositions, size: Size) -> (LocatedHighlights, Vec<FieldValue>) {
    let PagePositions { mut characters, undrawn_values } = positions;
    characters.extend(undrawn_values.iter().flat_map(|(bounds, text)| distribute_characters(text, *bounds, 0)));
    characters.extend(request.recognized_lines.iter().flat_map(|line| list_recognized_characters(line, size)));
    let to_field_value = |(bounds, text): (Rect, String)| {
        let fitting_size = (bounds.area() / text.chars().count() as f64).sqrt();
        let font_size = MAX_FIELD_FONT_SIZE_PT.min(bounds.height()).min(fitting_size) / size.width;
        FieldValue { text, bounds: to_page_bounds(bounds, size), font_size }
    };
    let located = locate_highlights(&request.page_text, &request.highlights, &characters, size);
    (located, undrawn_values.into_iter().map(to_field_value).collect())
}

fn list_recognized_characters(line: &RecognizedLine, page_size: Size) -> impl Iterator<Item = PageCharacter> {
    let to_page = Affine::scale_non_uniform(page_size.width, page_size.height);
    let [start, end, ..] = line.corners.map(|[x, y]| to_page * Point::new(x.into(), y.into()));
    let angle_degrees = ((end - start).atan2().to_degrees() / 90.0).round().rem_euclid(4.0) as i32 * 90;
    let to_horizontal = Affine::rotate(-f64::from(angle_degrees).to_radians()) * to_page;
    line.list_words().flat_map(move |(word, sides)| {
        let [left, top, right, bottom] = sides.map(f64::from);
        let bounds = to_horizontal.transform_rect_bbox(Rect::new(left, top, right, bottom));
        distribute_characters(word, bounds, angle_degrees)
    })
}

/// Divides `bounds` evenly among the characters of `text`, and appends a space.
fn distribute_characters(text: &str, bounds: Rect, angle_degrees: i32) -> impl Iterator<Item = PageCharacter> {
    let character_width = bounds.width() / text.chars().count() as f64;
    text.chars().chain([' ']).enumerate().map(move |(index, character)| {
        let x0 = bounds.x0 + character_width * index as f64;
        PageCharacter { character, bounds: Rect { x0, x1: x0 + character_width, ..bounds }, angle_degrees }
    })
}

/// Divides the size by a whole number, for which averaging is exact. The window does the remaining scaling.
fn shrink_image(image: RgbImage, min_width_pixels: u32) -> RgbImage {
    match image.width() / min_width_pixels {
        ..2 => image,
        factor => imageops::thumbnail(&image, image.width() / factor, (image.height() / factor).max(1)),
    }
}

fn encode_data_url(image: &RgbImage) -> ImageResult<String> {
    let samples = image.as_chunks::<3>().0.array_windows().step_by(FLATNESS_SAMPLE_STEP);
    let flat_count = samples.clone().filter(|[pixel, next_pixel]| pixel == next_pixel).count();
    let mut bytes = Vec::new();
    let format_name = if flat_count as f64 >= MIN_PNG_FLAT_RATIO * samples.count() as f64 {
        image.write_with_encoder(PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Up))?;
        "png"
    } else {
        image.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY))?;
        "jpeg"
    };
    Ok(format!("data:image/{format_name};base64,{}", BASE64_STANDARD.encode(bytes)))
}
