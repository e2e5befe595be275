//! Rasterizes one page of a PDF.

use std::sync::Arc;

use hayro::{
    PixmapSettings, RenderCache, RenderSettings, hayro_interpret::InterpreterSettings, hayro_syntax::page::Page,
    vello_cpu::color::palette::css::WHITE,
};
use image::RgbImage;

use super::fonts::resolve_font;

const MAX_PIXEL_COUNT: f32 = 16_000_000.0;
const MAX_SIDE_PIXELS: f32 = 16_000.0;

/// Renders `page` on white, with its crop box and rotation applied, at `scale` pixels per point. The scale is reduced
/// if the image would exceed [`MAX_PIXEL_COUNT`] or [`MAX_SIDE_PIXELS`]. A damaged page can panic.
pub fn render_pdf_page<'a>(page: &'a Page<'a>, scale: f32) -> RgbImage {
    let (width, height) = page.render_dimensions();
    let scale = scale.min((MAX_PIXEL_COUNT / (width * height)).sqrt()).min(MAX_SIDE_PIXELS / width.max(height));
    // hayro truncates the pixel size, so each axis is scaled to slightly more than a whole number of pixels.
    let [x_scale, y_scale] = [width, height].map(|side| ((side * scale).round().max(1.0) + 0.01) / side);
    let pixmap_settings = PixmapSettings { x_scale, y_scale, bg_color: WHITE };
    let settings = InterpreterSettings { font_resolver: Arc::new(resolve_font), ..InterpreterSettings::default() };
    let pixmap = hayro::render(page, &RenderCache::new(), &settings, &RenderSettings::default(), &pixmap_settings);
    let mut image = RgbImage::new(pixmap.width().into(), pixmap.height().into());
    for (rgb, pixel) in image.as_chunks_mut::<3>().0.iter_mut().zip(pixmap.data()) {
        *rgb = [pixel.r, pixel.g, pixel.b];
    }
    image
}
