//! Decodes and validates the picture of a chart that the window has drawn.

use base64::{Engine, prelude::BASE64_STANDARD};
use footnote_domain::{ChartImage, ExportError};

use crate::report::Figure;

/// The signature of a PNG file, and the length and the type of the header chunk that must follow it.
const PNG_PREFIX: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
const MAX_ENCODED_BYTES: usize = 16 << 20;

/// `table_index` is that of the figure.
pub fn decode_chart_image(image: &ChartImage, table_index: usize) -> Result<Figure, ExportError> {
    let decode_image = || {
        let encoded_text = Some(&image.png_base64).filter(|text| text.len() <= MAX_ENCODED_BYTES)?;
        let png = BASE64_STANDARD.decode(encoded_text).ok()?;
        let (width, remainder) = png.strip_prefix(PNG_PREFIX)?.split_first_chunk()?;
        let (width_px, height_px) = (u32::from_be_bytes(*width), u32::from_be_bytes(*remainder.first_chunk()?));
        (width_px > 0 && height_px > 0).then_some(Figure {
            table_index,
            png,
            width_px,
            height_px,
            description: image.description.clone(),
        })
    };
    decode_image().ok_or_else(|| ExportError::InvalidChartImage { title: image.title.clone() })
}
