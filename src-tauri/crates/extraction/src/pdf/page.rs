//! Interprets a page with its annotations, and converts what a reader can see of it to layers of glyphs.

use std::{cmp::Reverse, collections::BTreeMap};

use footnote_domain::OmissionKind;
use hayro_interpret::{
    Context, InterpreterCache, InterpreterSettings, RenderContent, TransformExt, hayro_syntax::page::Page,
    interpret_page, kurbo::Rect,
};

use super::{
    annotations::{Annotations, merge_annotations},
    canvas::{Canvas, Drawing, PageGlyph, build_inverse_rotation},
    fonts::{GlyphCache, UNKNOWN_CHARACTER},
    glyph::Glyph,
    spans::Layer,
};

/// A page with more ruling lines is a vector drawing, on which table detection would be slow.
const MAX_RULES: usize = 5_000;
/// A page with this many curves contains a vector drawing, or text that was converted to outlines.
const MIN_DRAWING_CURVES: usize = 50;
/// A page number or a scanner's stamp has fewer glyphs than this.
const MIN_CONTENT_GLYPHS: usize = 25;
/// The fraction of the page's area that the images of a scan cover.
const MIN_SCAN_AREA_RATIO: f64 = 0.8;
/// A scan can have a typed header or footer, such as a court's filing stamp, and be scaled down to make room for it.
const MAX_STAMP_GLYPHS: usize = 250;
const MIN_STAMPED_SCAN_AREA_RATIO: f64 = 0.5;
/// The fraction of the page's area from which an image can hold a table or a passage, unlike a logo.
const MIN_FIGURE_AREA_RATIO: f64 = 0.08;
/// Fewer consecutive glyphs without a Unicode mapping are symbols, not missing text.
const MIN_UNDECODABLE_GLYPHS: usize = 8;

pub struct PageText {
    /// One layer per text angle, each rotated to horizontal, in descending order of glyph count.
    pub layers: Vec<Layer>,
    /// Whether the page's content is an image, a drawing or mostly unmapped glyphs, so that its text is unavailable.
    pub is_unreadable: bool,
    /// Whether OCR may find more text than `layers` have.
    pub is_scan: bool,
    /// The parts of an otherwise readable page that are missing from `layers`.
    pub omissions: Vec<OmissionKind>,
}

/// Interprets pages, and keeps its font caches between them.
#[derive(Default)]
pub struct PageInterpreter<'a> {
    interpreter_cache: InterpreterCache<'a>,
    glyph_cache: GlyphCache,
}

impl<'a> PageInterpreter<'a> {
    pub fn read_text(&mut self, page: &Page<'a>) -> PageText {
        let mut drawing = self.draw_page(page, RenderContent::PAGE);
        let page_area = get_page_bounds(page).area();
        remove_invisible_glyphs(&mut drawing, page_area);

        let mut annotations = Annotations::from_page(page);
        if !drawing.glyphs.is_empty() {
            annotations.add_marks(drawing.shapes.collect_marks());
        }
        let mut omissions = annotations.omissions.clone();
        let mut appearances = Drawing::default();
        if annotations.has_appearances {
            appearances = self.draw_page(page, RenderContent::ANNOTATIONS);
            appearances.glyphs.retain(|glyph| glyph.is_visible);
        }
        merge_annotations(&mut drawing, appearances, annotations);

        let is_unreadable = is_unreadable(&drawing, page_area);
        if has_unread_figure(&drawing, page_area) {
            omissions.push(OmissionKind::Image);
        }
        let characters = drawing.glyphs.iter().map(|glyph| glyph.glyph.character).filter(|c| !c.is_whitespace());
        let mut unknown_counts = characters.scan(0, |count, character| {
            *count = if character == UNKNOWN_CHARACTER { *count + 1 } else { 0 };
            Some(*count)
        });
        if unknown_counts.any(|count| count >= MIN_UNDECODABLE_GLYPHS) {
            omissions.push(OmissionKind::UndecodableText);
        }
        let is_stamped_scan = omissions.contains(&OmissionKind::Image)
            && drawing.glyphs.len() <= MAX_STAMP_GLYPHS
            && sum_image_area(&drawing) > MIN_STAMPED_SCAN_AREA_RATIO * page_area;
        let is_scan = is_unreadable || is_stamped_scan;
        PageText { layers: split_into_layers(drawing), is_unreadable, is_scan, omissions }
    }

    /// The glyphs that a reader can see, and those of a scan's text layer, in drawing order.
    pub fn list_glyphs(&mut self, page: &Page<'a>) -> Vec<PageGlyph> {
        let mut drawing = self.draw_page(page, RenderContent::all());
        remove_invisible_glyphs(&mut drawing, get_page_bounds(page).area());
        drawing.glyphs
    }

    fn draw_page(&mut self, page: &Page<'a>, render_content: RenderContent) -> Drawing {
        let bounds = get_page_bounds(page);
        let transform = page.initial_transform(true).to_kurbo();
        let settings = InterpreterSettings { render_content, ..InterpreterSettings::default() };
        let mut context = Context::new(transform, bounds, &self.interpreter_cache, page.xref(), settings);
        let mut canvas = Canvas::new(bounds, &mut self.glyph_cache);
        interpret_page(page, &mut context, &mut canvas);
        canvas.into_drawing()
    }
}

fn get_page_bounds(page: &Page) -> Rect {
    let (width, height) = page.render_dimensions();
    Rect::new(0.0, 0.0, width.into(), height.into())
}

fn sum_image_area(drawing: &Drawing) -> f64 {
    drawing.images.iter().map(Rect::area).sum()
}

/// Keeps a text layer: invisible text that transcribes a scan, or text that was converted to outlines. It lies over
/// those graphics, and there is more of it than of visible text.
fn remove_invisible_glyphs(drawing: &mut Drawing, page_area: f64) {
    let visible_count = drawing.glyphs.iter().filter(|glyph| glyph.is_visible).count();
    let invisible_count = drawing.glyphs.len() - visible_count;
    let is_mostly_invisible = invisible_count > visible_count;
    if is_mostly_invisible && visible_count < MIN_CONTENT_GLYPHS && drawing.curve_count > invisible_count {
        return;
    }
    let is_scan = is_mostly_invisible && sum_image_area(drawing) > MIN_FIGURE_AREA_RATIO * page_area;
    let scan_bounds = drawing.images.iter().copied().reduce(|bounds, image| bounds.union(image)).filter(|_| is_scan);
    drawing
        .glyphs
        .retain(|glyph| glyph.is_visible || scan_bounds.is_some_and(|scan| scan.contains(glyph.get_center())));
}

fn is_unreadable(drawing: &Drawing, page_area: f64) -> bool {
    let characters = drawing.glyphs.iter().map(|glyph| glyph.glyph.character).filter(|c| !c.is_whitespace());
    let unknown_count = characters.clone().filter(|character| *character == UNKNOWN_CHARACTER).count();
    let known_count = characters.count() - unknown_count;
    let image_area = sum_image_area(drawing);
    let is_scan_with_few_glyphs = known_count < MIN_CONTENT_GLYPHS && image_area > MIN_SCAN_AREA_RATIO * page_area;
    let has_graphics = image_area > 0.0 || drawing.curve_count >= MIN_DRAWING_CURVES;
    is_scan_with_few_glyphs || (known_count == 0 && has_graphics) || unknown_count > known_count
}

/// Whether large images have next to no text over them, unlike a background or a scan with a text layer.
fn has_unread_figure(drawing: &Drawing, page_area: f64) -> bool {
    const MAX_TESTED_IMAGES: usize = 50;
    let is_without_text = |image: &&Rect| {
        let mut glyphs = drawing.glyphs.iter().filter(|glyph| image.contains(glyph.get_center()));
        glyphs.nth(4 * MIN_CONTENT_GLYPHS).is_none()
    };
    let min_area = MIN_FIGURE_AREA_RATIO * page_area;
    let images = drawing.images.iter().filter(|image| image.area() > min_area / MAX_TESTED_IMAGES as f64);
    images.take(MAX_TESTED_IMAGES).filter(is_without_text).map(Rect::area).sum::<f64>() > min_area
}

fn split_into_layers(drawing: Drawing) -> Vec<Layer> {
    let mut glyphs_by_angle = BTreeMap::<i32, Vec<Glyph>>::new();
    for glyphs in drawing.glyphs.chunk_by(|a, b| a.angle_degrees == b.angle_degrees) {
        let layer_glyphs = glyphs_by_angle.entry(glyphs[0].angle_degrees).or_default();
        layer_glyphs.extend(glyphs.iter().map(|PageGlyph { glyph, .. }| *glyph));
    }
    let page_rules = if drawing.rules.len() > MAX_RULES { &[] } else { &drawing.rules[..] };
    let mut layers = Vec::new();
    for (angle, glyphs) in glyphs_by_angle {
        // Ruling lines are axis-aligned, so they apply only to text at a right angle.
        let rules = if angle % 90 == 0 {
            let rotation = build_inverse_rotation(angle);
            page_rules.iter().map(|rule| rotation.transform_rect_bbox(*rule)).collect()
        } else {
            Vec::new()
        };
        layers.push(Layer { glyphs, rules });
    }
    layers.sort_by_key(|layer| Reverse(layer.glyphs.len()));
    layers
}
