//! Per-glyph font data: the Unicode text of a glyph, and the style and shape measured from its outline.

use hayro_interpret::{
    BlendMode, CacheKey, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, Paint, SoftMask,
    font::{Glyph as FontGlyph, GlyphIdentifier, GlyphRun, OutlineGlyph, Type3Glyph},
    hayro_cmap::BfString,
    kurbo::{Affine, BezPath, PathEl, Rect, Shape},
};
use rustc_hash::FxHashMap;

use crate::symbol_fonts::{decode_symbol, decode_symbol_text, get_private_use_code};

pub const UNITS_PER_EM: f64 = 1000.0;
/// Stands for a visible glyph whose meaning is unknown.
pub const UNKNOWN_CHARACTER: char = char::REPLACEMENT_CHARACTER;
/// An outline whose bottom edge is higher than this above the baseline is a superscript form.
const MIN_SUPERSCRIPT_RISE_FONT_UNITS: f64 = UNITS_PER_EM / 5.0;
/// Fonts from before Unicode had a rupee sign draw it for the grave accent.
const RUPEE_FONT_NAME: &str = "Rupee";
/// The fonts with which LibreOffice draws Symbol, and in the first case Wingdings too.
const SYMBOL_SUBSTITUTES: [&str; 2] = ["OpenSymbol", "StandardSym"];
const PERIMETER_ACCURACY_FONT_UNITS: f64 = 1.0;
/// The width of a bar, relative to its height.
const MIN_BAR_ASPECT_RATIO: f64 = 3.5;
/// The height of the center of a minus sign above the baseline, relative to its width. An underscore is lower, and a
/// macron is higher.
const MINUS_RISE_RATIOS: std::ops::Range<f64> = 0.2..1.1;
/// A plus sign has this many corners, and fills at most this fraction of its bounding box.
const PLUS_CORNER_COUNT: usize = 12;
const MAX_PLUS_AREA_RATIO: f64 = 0.35;

/// Properties measured from a glyph's outline, because fonts often do not declare them.
#[derive(Clone, Copy, Default)]
pub struct GlyphStyle {
    /// The mean stroke thickness, in thousandths of an em.
    pub weight: f64,
    pub is_superscript: bool,
}

/// What the drawing of a glyph reveals about its meaning.
#[derive(Clone, Copy, PartialEq)]
enum GlyphShape {
    Blank,
    /// `−`, `+` or `=`.
    Operator(char),
    Other,
}

struct OutlineProperties {
    style: GlyphStyle,
    shape: GlyphShape,
    font_name: Option<String>,
}

/// Caches what is measured per outline. Text and advance widths cannot be cached under the same key, because fonts
/// that share an outline may each declare their own.
#[derive(Default)]
pub struct GlyphCache {
    outlines: FxHashMap<GlyphIdentifier, OutlineProperties>,
    type3_shapes: FxHashMap<u128, GlyphShape>,
}

impl GlyphCache {
    /// Replaces the content of `text` with the text of `glyph`, which is [`UNKNOWN_CHARACTER`] if neither its font nor
    /// its shape identifies it.
    pub fn decode_glyph<'a>(&mut self, glyph: &FontGlyph<'a>, paint: &Paint<'a>, text: &mut String) -> GlyphStyle {
        text.clear();
        match glyph.as_unicode() {
            Some(BfString::Char(character)) => text.push(character),
            Some(BfString::String(characters)) => *text = characters,
            None => text.push(UNKNOWN_CHARACTER),
        }
        match glyph {
            FontGlyph::Outline(glyph) => {
                let properties = self.outlines.entry(glyph.identifier()).or_insert_with(|| measure_outline(glyph));
                if let Some(font_name) = properties.font_name.as_ref().filter(|_| !text.starts_with(char::is_control)) {
                    let is_rupee_sign = text == "`" && font_name.contains(RUPEE_FONT_NAME);
                    *text = if is_rupee_sign { "₹".into() } else { decode_symbol_text(font_name, text).into_owned() };
                }
                correct_text_by_shape(text, properties.shape);
                properties.style
            }
            FontGlyph::Type3(glyph) => {
                if text.starts_with(is_unmapped) {
                    // Type 3 fonts rarely have a Unicode mapping, but their character codes are usually ASCII.
                    if let Some(character) = char::from_u32(glyph.char_code()).filter(char::is_ascii_graphic)
                        && text.starts_with(UNKNOWN_CHARACTER)
                    {
                        *text = character.into();
                    }
                    let shapes = self.type3_shapes.entry(glyph.cache_key());
                    correct_text_by_shape(text, *shapes.or_insert_with(|| classify_type3_glyph(glyph, paint)));
                }
                GlyphStyle::default()
            }
        }
    }
}

fn is_unmapped(character: char) -> bool {
    matches!(character, UNKNOWN_CHARACTER | '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..)
        || (character.is_control() && !character.is_whitespace())
}

/// Mathematical fonts often map their operators to nothing, or to unrelated Latin-1 characters such as `2` and `¼`.
fn correct_text_by_shape(text: &mut String, shape: GlyphShape) {
    let mut characters = text.chars();
    let (Some(character), None) = (characters.next(), characters.next()) else { return };
    let is_latin1_alphanumeric = character <= 'ÿ' && character.is_alphanumeric();
    *text = match (shape, character) {
        // The private-use code points of Adobe's old-style digits and small capitals.
        (_, '\u{f730}'..='\u{f739}' | '\u{f761}'..='\u{f77a}') => char::from(character as u8),
        // The bullets of Symbol and Wingdings, in a font whose name is unavailable.
        (_, '\u{f0b7}' | '\u{f0a7}' | '\u{f0d8}') => '•',
        (GlyphShape::Operator(operator), _) if is_unmapped(character) || character.is_control() => operator,
        // A geometric "t" has the outline of a plus sign.
        (GlyphShape::Operator(operator), _) if is_latin1_alphanumeric && character != 't' => operator,
        (GlyphShape::Blank, _) if is_unmapped(character) => ' ',
        _ if is_unmapped(character) => UNKNOWN_CHARACTER,
        _ => return,
    }
    .into();
}

fn measure_outline(glyph: &OutlineGlyph) -> OutlineProperties {
    let outline = glyph.outline();
    let perimeter = outline.perimeter(PERIMETER_ACCURACY_FONT_UNITS).max(1.0);
    let style = GlyphStyle {
        // A long stroke's area is its thickness times half of its perimeter.
        weight: 2.0 * outline.area().abs() / perimeter,
        is_superscript: outline.bounding_box().y0 > MIN_SUPERSCRIPT_RISE_FONT_UNITS,
    };
    let font_name = glyph.font_data().and_then(|font| font.postscript_name);
    let font_name = font_name.and_then(|name| resolve_font_name(name, glyph.as_unicode()));
    OutlineProperties { style, shape: classify_outline(&outline), font_name }
}

/// Returns the name of the font by whose encoding `text` must be decoded, or `None` if `text` is Unicode already.
fn resolve_font_name(font_name: String, text: Option<BfString>) -> Option<String> {
    if font_name.contains("dings") || font_name.contains(RUPEE_FONT_NAME) {
        return Some(font_name);
    }
    // Symbol has no Latin letters, so such a text is the code that was typed.
    let Some(BfString::Char(character)) = text else { return None };
    let code = get_private_use_code(character).or(character.is_ascii_alphabetic().then_some(character as u8))?;
    if !SYMBOL_SUBSTITUTES.iter().any(|substitute| font_name.contains(substitute)) {
        return Some(font_name);
    }
    let is_pictograph = !code.is_ascii() && decode_symbol("Wingdings", code) != Some(UNKNOWN_CHARACTER);
    Some(if is_pictograph { "Wingdings" } else { "Symbol" }.into())
}

/// `outline` has its origin on the baseline, and its y axis points up. Its scale is irrelevant.
fn classify_outline(outline: &BezPath) -> GlyphShape {
    let contours = outline.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)));
    let contour_bounds: Vec<Rect> = contours.filter(|contour| contour.len() > 1).map(|c| c.bounding_box()).collect();
    let is_bar = |bounds: &Rect| bounds.width() > MIN_BAR_ASPECT_RATIO * bounds.height();
    match &contour_bounds[..] {
        [] => GlyphShape::Blank,
        [bar] if is_bar(bar) && MINUS_RISE_RATIOS.contains(&(bar.center().y / bar.width())) => {
            GlyphShape::Operator('−')
        }
        [upper, lower] if is_bar(upper) && is_bar(lower) && (upper.x0 - lower.x0).abs() < upper.height() => {
            GlyphShape::Operator('=')
        }
        [bounds] if is_plus_sign(outline, *bounds) => GlyphShape::Operator('+'),
        _ => GlyphShape::Other,
    }
}

fn is_plus_sign(outline: &BezPath, bounds: Rect) -> bool {
    let is_square = bounds.size().min_side() > 0.9 * bounds.size().max_side();
    let is_on_axis = |element: &PathEl| {
        let offset = element.end_point().map_or_default(|point| point - bounds.center());
        offset.x.abs().min(offset.y.abs()) < bounds.width() / 8.0
    };
    is_square
        && outline.elements().len() >= PLUS_CORNER_COUNT
        && outline.area().abs() < MAX_PLUS_AREA_RATIO * bounds.area()
        && outline.iter().all(|element| is_on_axis(&element))
}

fn classify_type3_glyph<'a>(glyph: &Type3Glyph<'a>, paint: &Paint<'a>) -> GlyphShape {
    let mut recorder = OutlineRecorder::default();
    glyph.interpret(&mut recorder, Affine::IDENTITY, Affine::IDENTITY, paint);
    classify_outline(&recorder.0)
}

/// Collects the paths of a Type 3 glyph. A bitmap is recorded as its bounding box.
#[derive(Default)]
struct OutlineRecorder(BezPath);

impl<'a> Device<'a> for OutlineRecorder {
    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, _: &DrawMode) {
        self.0.extend(props.transform * path);
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        self.0.extend(compute_image_bounds(&image, &props).path_elements(1.0));
    }

    fn draw_glyph_run(&mut self, _: &GlyphRun<'_, 'a>, _: DrawProps<'a>, _: &DrawMode) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode, _: bool, _: bool) {}
    fn pop_transparency_group(&mut self) {}
}

pub fn compute_image_bounds(image: &Image, props: &ImageDrawProps) -> Rect {
    props.transform.transform_rect_bbox(Rect::new(0.0, 0.0, image.width().into(), image.height().into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decodes_typed_codes_of_symbol_font_and_its_substitutes() {
        for (font_name, character, expected) in [
            ("SymbolMT", 'm', "µ"),
            ("OpenSymbol", 'W', "Ω"),
            ("OpenSymbol", '\u{f0a3}', "≤"),
            ("OpenSymbol", '\u{f0fc}', "✓"),
            ("SymbolMT", '×', "×"),
            ("SegoeUISymbol", 'm', "m"),
        ] {
            let resolved_name = resolve_font_name(font_name.into(), Some(BfString::Char(character)));
            assert_eq!(decode_symbol_text(&resolved_name.unwrap_or_default(), &character.to_string()), expected);
        }
    }
}
