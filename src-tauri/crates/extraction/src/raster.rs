//! Decodes image files. Each frame of a TIFF file is a page; any other image has one. Decoding runs in a child process.

use std::{borrow::Cow, io::Cursor};

use image::{
    DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, RgbImage, imageops::FilterType,
    metadata::Orientation,
};
use tiff::{decoder::Decoder, tags::Tag};

use crate::{ExtractError, ExtractLimit};

const MAX_PIXELS: u64 = 120_000_000;
const MAX_FRAMES: usize = 5_000;
/// The bit of `NewSubfileType` that marks a thumbnail.
const REDUCED_RESOLUTION_FLAG: u32 = 1;
/// A fax has pixels twice as high as wide. A larger ratio is a faulty tag.
const MAX_PIXEL_HEIGHT: f32 = 3.0;
const MIN_STRETCHED_PIXEL_HEIGHT: f32 = 1.2;

struct TiffFrame {
    directory_offset: u64,
    /// Relative to the width of a pixel.
    pixel_height: f32,
}

/// Whether `body` starts like a file of a format that can be decoded.
pub fn is_raster_image(body: &[u8]) -> bool {
    match image::guess_format(body) {
        // A text can start with "BM", but not with the reserved zero bytes that follow.
        Ok(ImageFormat::Bmp) => body.get(6..10) == Some(&[0; 4]),
        Ok(format) => format.reading_enabled(),
        Err(_) => false,
    }
}

pub fn count_frames(body: &[u8]) -> Result<u32, ExtractError> {
    Ok(if is_tiff(body) { list_tiff_frames(body)?.len() as u32 } else { 1 })
}

/// Returns the frame as it is displayed: in its EXIF orientation, with square pixels, on a white background.
pub fn decode_frame(body: &[u8], frame_index: u32) -> Result<RgbImage, ExtractError> {
    let (body, pixel_height) = if is_tiff(body) {
        let frame = list_tiff_frames(body)?.into_iter().nth(frame_index as usize).ok_or(ExtractError::Damaged)?;
        (Cow::from(replace_first_directory(body, frame.directory_offset)), frame.pixel_height)
    } else {
        (Cow::from(body), 1.0)
    };
    let reader = ImageReader::new(Cursor::new(&*body)).with_guessed_format().map_err(|_| ExtractError::Damaged)?;
    let mut decoder = reader.into_decoder().map_err(to_extract_error)?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(ExtractLimit::Pixels { max_pixels: MAX_PIXELS }.into());
    }
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut image = DynamicImage::from_decoder(decoder).map_err(to_extract_error)?;
    if (MIN_STRETCHED_PIXEL_HEIGHT..MAX_PIXEL_HEIGHT).contains(&pixel_height) {
        image = image.resize_exact(width, (height as f32 * pixel_height) as u32, FilterType::Triangle);
    }
    image.apply_orientation(orientation);
    Ok(remove_transparency(image))
}

fn is_tiff(body: &[u8]) -> bool {
    image::guess_format(body).is_ok_and(|format| format == ImageFormat::Tiff)
}

/// Skips thumbnails. If a directory is damaged, its frame is the last, and fails when it is decoded.
fn list_tiff_frames(body: &[u8]) -> Result<Vec<TiffFrame>, ExtractError> {
    let mut decoder = Decoder::new(Cursor::new(body)).map_err(|error| match error {
        tiff::TiffError::UnsupportedError(cause) => {
            ExtractError::UnsupportedImageFormat { format: format!("TIFF: {cause}") }
        }
        _ => ExtractError::Damaged,
    })?;
    let mut frames = Vec::new();
    for _ in 0..MAX_FRAMES {
        if decoder.get_tag_u32(Tag::NewSubfileType).unwrap_or(0) & REDUCED_RESOLUTION_FLAG == 0 {
            let mut get_resolution = |tag| match decoder.get_tag_u32_vec(tag).ok()?[..] {
                [numerator, denominator] => Some(numerator as f32 / denominator as f32),
                _ => None,
            };
            let resolutions = get_resolution(Tag::XResolution).zip(get_resolution(Tag::YResolution));
            frames.push(TiffFrame {
                directory_offset: decoder.ifd_pointer().ok_or(ExtractError::Damaged)?.0,
                pixel_height: resolutions.map_or(1.0, |(horizontal, vertical)| horizontal / vertical),
            });
        }
        if !decoder.more_images() {
            return if frames.is_empty() { Err(ExtractError::Empty) } else { Ok(frames) };
        }
        if decoder.next_image().is_err() {
            frames.push(TiffFrame { directory_offset: 0, pixel_height: 1.0 });
            return Ok(frames);
        }
    }
    Err(ExtractLimit::Pages { max_pages: MAX_FRAMES }.into())
}

/// `image` decodes only the first frame of a TIFF file, so the header is made to point to the requested one.
fn replace_first_directory(body: &[u8], directory_offset: u64) -> Vec<u8> {
    let offset = directory_offset as u32;
    let offset_bytes = if body.starts_with(b"II") { offset.to_le_bytes() } else { offset.to_be_bytes() };
    [&body[..4], &offset_bytes, &body[8..]].concat()
}

fn remove_transparency(image: DynamicImage) -> RgbImage {
    if !image.color().has_alpha() {
        return image.into_rgb8();
    }
    let image = image.into_rgba8();
    RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let [red, green, blue, alpha] = image.get_pixel(x, y).0;
        let blend_with_white = |value: u8| u8::MAX - (u16::from(u8::MAX - value) * u16::from(alpha) / 255) as u8;
        [red, green, blue].map(blend_with_white).into()
    })
}

fn to_extract_error(error: ImageError) -> ExtractError {
    match error {
        ImageError::Limits(_) => ExtractLimit::Pixels { max_pixels: MAX_PIXELS }.into(),
        ImageError::Unsupported(cause) => {
            ExtractError::UnsupportedImageFormat { format: format!("a variant of {}", cause.format_hint()) }
        }
        _ => ExtractError::Damaged,
    }
}

#[cfg(test)]
mod tests {
    use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};
    use tiff::{
        encoder::{Rational, TiffEncoder, colortype::Gray8},
        tags::ResolutionUnit,
    };

    use super::*;

    /// Each frame is 2 by 2 pixels of one gray value, with its `NewSubfileType` and its vertical resolution.
    fn encode_tiff(frames: &[(u8, u32, u32)]) -> Vec<u8> {
        let mut body = Cursor::new(Vec::new());
        let mut encoder = TiffEncoder::new(&mut body).unwrap();
        for &(value, subfile_type, vertical_dpi) in frames {
            let mut frame = encoder.new_image::<Gray8>(2, 2).unwrap();
            frame.encoder().write_tag(Tag::NewSubfileType, subfile_type).unwrap();
            frame.resolution(ResolutionUnit::Inch, Rational { n: 200, d: 1 });
            frame.y_resolution(Rational { n: vertical_dpi, d: 1 });
            frame.write_data(&[value; 4]).unwrap();
        }
        body.into_inner()
    }

    #[test]
    fn decodes_each_tiff_frame_except_thumbnails_with_square_pixels() {
        let body = encode_tiff(&[(10, 0, 200), (20, REDUCED_RESOLUTION_FLAG, 200), (30, 2, 100)]);
        assert_eq!(count_frames(&body), Ok(2));
        assert_eq!(decode_frame(&body, 0), Ok(RgbImage::from_pixel(2, 2, [10; 3].into())));
        assert_eq!(decode_frame(&body, 1), Ok(RgbImage::from_pixel(2, 4, [30; 3].into())));
        assert_eq!(decode_frame(&body, 2), Err(ExtractError::Damaged));
    }

    #[test]
    fn applies_exif_orientation_and_a_white_background() {
        const ROTATE_90_EXIF: &[u8] = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
        let mut body = Vec::new();
        let mut encoder = PngEncoder::new(&mut body);
        encoder.set_exif_metadata(ROTATE_90_EXIF.into()).unwrap();
        encoder.write_image(&[0, 255, 0, 0], 2, 1, ExtendedColorType::La8).unwrap();
        assert_eq!(decode_frame(&body, 0).ok(), RgbImage::from_raw(1, 2, vec![0, 0, 0, 255, 255, 255]));
    }

    #[test]
    fn rejects_truncated_files_and_text_that_starts_like_a_bitmap() {
        let body = encode_tiff(&[(10, 0, 200), (30, 0, 200)]);
        assert!(is_raster_image(&body) && !is_raster_image(b"BMW sold 41 cars."));
        for length in 0..body.len() - 8 {
            assert!(decode_frame(&body[..length], 1).is_err(), "{length} bytes");
        }
    }
}
