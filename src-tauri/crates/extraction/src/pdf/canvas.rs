//! A drawing device that records the positioned glyphs, ruling lines and images of a page instead of rendering them.

use std::{
    hash::{Hash, Hasher},
    ops::Range,
};

use hayro_interpret::{
    BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, SoftMask,
    font::{Glyph as FontGlyph, GlyphRun, PositionedGlyph},
    hayro_cmap::WritingMode,
    hayro_syntax::object::{self, Dict},
    kurbo::{Affine, BezPath, PathEl, PathSeg, Point, Rect, Shape, Vec2},
};
use rustc_hash::{FxHashMap, FxHasher};

use super::{
    drawn_marks::Shapes,
    fonts::{GlyphCache, GlyphStyle, UNITS_PER_EM, compute_image_bounds},
    glyph::{Glyph, TEXT_CENTER_HEIGHT_EM},
    normalize::decode_text_string,
    scripts::contains_right_to_left,
    visibility::{Backdrop, MIN_VISIBLE_OPACITY, Scope, TextPaint, resolve_paint},
};
use crate::emphasis::to_superscript_char;

const MAX_RULE_THICKNESS_PT: f64 = 2.5;
/// The width of a narrow digit, which a rule may strike through.
const MIN_RULE_LENGTH_PT: f64 = 3.0;
/// Text angles are rounded to a multiple of this, so that the text of a skewed scan counts as horizontal.
const ANGLE_STEP_DEGREES: i32 = 15;
/// Glyphs whose origin is farther outside the page are dropped.
const PAGE_BOUNDS_TOLERANCE_PT: f64 = 10.0;
/// A repeated glyph run that starts closer than this to an earlier one is an overprint.
const MAX_OVERPRINT_OFFSET_EM: f64 = 0.1;
/// How many earlier occurrences of a glyph run the overprint check compares.
const MAX_OVERPRINT_CANDIDATES: usize = 50;
/// Used when the font declares no advance width.
const DEFAULT_ADVANCE_FONT_UNITS: f64 = UNITS_PER_EM / 2.0;
/// A Type 3 glyph wider than this is measured in pixels, and its declared font size is meaningless.
const MAX_TYPE3_WIDTH_EM: f64 = 3.0;
const TYPE3_FALLBACK_FONT_SIZE_PT: f64 = 10.0;
const MAX_BLACK_CHANNEL_VALUE: u8 = 48;
const MIN_VISIBLE_FONT_SIZE_PT: f64 = 1.1;
/// `ActualText` with more characters per replaced character is not a transcription of the glyphs.
const MAX_ACTUAL_TEXT_RATIO: usize = 8;

/// A glyph with its position on the page.
#[derive(Clone, Copy)]
pub struct PageGlyph {
    /// Has coordinates in which `angle_degrees` is horizontal.
    pub glyph: Glyph,
    pub angle_degrees: i32,
    pub is_visible: bool,
}

impl PageGlyph {
    /// In page coordinates.
    pub fn get_center(&self) -> Point {
        let Glyph { left, right, baseline, font_size, .. } = self.glyph;
        let center = Point::new(left.midpoint(right), baseline - TEXT_CENTER_HEIGHT_EM * font_size);
        if self.angle_degrees == 0 { center } else { build_inverse_rotation(-self.angle_degrees) * center }
    }
}

/// The glyphs that one operator draws.
struct Run {
    glyph_range: Range<usize>,
    /// Encloses the centers of the glyphs.
    bounds: Rect,
    paint: TextPaint,
    character_code_hash: u64,
    /// The text rendering mode paints nothing, but may turn the glyphs into a clip path.
    is_unpainted: bool,
}

/// The replacement text of a marked-content sequence, and the index of the sequence's first glyph.
struct ActualText {
    text: String,
    start_index: usize,
}

/// What a page draws, in page coordinates.
#[derive(Default)]
pub struct Drawing {
    /// In drawing order.
    pub glyphs: Vec<PageGlyph>,
    pub rules: Vec<Rect>,
    pub images: Vec<Rect>,
    pub shapes: Shapes,
    pub curve_count: usize,
}

pub struct Canvas<'cache> {
    page_scope: Scope,
    /// One element per open clip path or transparency group.
    scopes: Vec<Scope>,
    /// One element per open marked-content sequence.
    marked_contents: Vec<Option<ActualText>>,
    drawing: Drawing,
    runs: Vec<Run>,
    /// The index in `runs` of the first run that the next clip path can consist of.
    first_clip_run_index: usize,
    backdrop: Backdrop,
    glyph_text_buffer: String,
    glyph_cache: &'cache mut GlyphCache,
}

impl<'cache> Canvas<'cache> {
    pub fn new(page_bounds: Rect, glyph_cache: &'cache mut GlyphCache) -> Self {
        Self {
            page_scope: Scope { clip_bounds: page_bounds, opacity: 1.0, is_opaque: true },
            scopes: Vec::new(),
            marked_contents: Vec::new(),
            drawing: Drawing::default(),
            runs: Vec::new(),
            first_clip_run_index: 0,
            backdrop: Backdrop::default(),
            glyph_text_buffer: String::new(),
            glyph_cache,
        }
    }

    /// Marks the glyphs that painted areas conceal as invisible, and removes overprints: producers often simulate bold
    /// text and shadows by drawing the same run again at a small offset.
    pub fn into_drawing(self) -> Drawing {
        let mut glyphs: Vec<PageGlyph> = Vec::with_capacity(self.drawing.glyphs.len());
        let mut centers_by_run = FxHashMap::<(u64, bool), Vec<Point>>::default();
        for run in self.runs.iter().filter(|run| !run.glyph_range.is_empty()) {
            let is_concealed = self.backdrop.build_concealment_test(run.bounds, run.paint);
            let start_index = glyphs.len();
            glyphs.extend(self.drawing.glyphs[run.glyph_range.clone()].iter().map(|&glyph| {
                let is_visible = glyph.is_visible && !run.is_unpainted && !is_concealed(glyph.get_center());
                PageGlyph { is_visible, ..glyph }
            }));

            let first = glyphs[start_index];
            let centers = centers_by_run.entry((run.character_code_hash, first.is_visible)).or_default();
            let (center, max_offset) = (first.get_center(), MAX_OVERPRINT_OFFSET_EM * first.glyph.font_size);
            if centers.iter().rev().take(MAX_OVERPRINT_CANDIDATES).any(|other| other.distance(center) < max_offset) {
                glyphs.truncate(start_index);
            }
            centers.push(center);
        }
        Drawing { glyphs, ..self.drawing }
    }

    fn get_scope(&self) -> Scope {
        self.scopes.last().copied().unwrap_or(self.page_scope)
    }

    fn push_clip(&mut self, bounds: Rect, is_rectangle: bool) {
        let scope = self.get_scope();
        let clip_bounds = scope.clip_bounds.intersect(bounds);
        self.scopes.push(Scope { clip_bounds, is_opaque: scope.is_opaque && is_rectangle, ..scope });
    }

    fn add_glyph<'a>(&mut self, glyph: &PositionedGlyph<'a>, props: &DrawProps<'a>, is_vertical: bool) {
        let transform = props.transform * glyph.transform();
        let origin = transform * Point::ZERO;
        if !self.page_scope.clip_bounds.inflate(PAGE_BOUNDS_TOLERANCE_PT, PAGE_BOUNDS_TOLERANCE_PT).contains(origin) {
            return;
        }
        let text = &mut self.glyph_text_buffer;
        let GlyphStyle { weight, is_superscript } = self.glyph_cache.decode_glyph(glyph, &props.paint, text);
        if is_superscript && text.starts_with(|character: char| character.is_ascii_digit()) {
            *text = text.chars().map(to_superscript_char).collect();
        }
        let (advance, is_type3) = match &**glyph {
            FontGlyph::Outline(outline_glyph) => (outline_glyph.advance_width(), false),
            FontGlyph::Type3(type3_glyph) => (type3_glyph.advance_width(), true),
        };

        let [a, b, c, d, ..] = transform.as_coeffs();
        let (x_axis, y_axis) = (Vec2::new(a, b), Vec2::new(c, d));
        let mut font_size = x_axis.cross(y_axis).abs() / x_axis.length() * UNITS_PER_EM;
        let advance = advance.map_or(DEFAULT_ADVANCE_FONT_UNITS, f64::from);
        let width = if is_vertical { font_size } else { x_axis.length() * advance };
        if is_type3 && width > MAX_TYPE3_WIDTH_EM * font_size {
            font_size = TYPE3_FALLBACK_FONT_SIZE_PT;
        }
        if !(font_size.is_normal() && width.is_finite()) {
            return;
        }

        let direction = if is_vertical { -y_axis } else { x_axis };
        let (angle_degrees, Point { x: left, y: baseline }) = rotate_to_horizontal(origin, direction);
        let glyph = Glyph { left, right: left + width.abs(), baseline, font_size, weight, ..Glyph::default() };
        let is_visible = is_type3 || font_size >= MIN_VISIBLE_FONT_SIZE_PT;
        self.drawing.glyphs.extend(split_cluster(text, PageGlyph { glyph, angle_degrees, is_visible }));
    }

    /// Replaces the glyphs of a marked-content sequence with its `ActualText`, which is the only record of the
    /// characters behind the conjuncts and reordered vowels of complex scripts. Plain ASCII is never replaced, so that
    /// a file cannot show one figure and declare another.
    fn apply_actual_text(&mut self, ActualText { text, start_index }: ActualText) {
        let glyphs = self.drawing.glyphs.get(start_index..).unwrap_or_default();
        let Some(&(mut cluster)) = glyphs.first() else { return };
        let is_on_line = |other: &PageGlyph| {
            other.angle_degrees == cluster.angle_degrees
                && (other.glyph.baseline - cluster.glyph.baseline).abs() < cluster.glyph.font_size
        };
        if text.is_empty()
            || text.chars().count() > MAX_ACTUAL_TEXT_RATIO * glyphs.len()
            || glyphs.len() > MAX_ACTUAL_TEXT_RATIO * text.chars().count()
            || glyphs.iter().all(|other| other.glyph.character.is_ascii())
            || !glyphs.iter().all(is_on_line)
        {
            return;
        }
        for other in glyphs {
            cluster.glyph.left = cluster.glyph.left.min(other.glyph.left);
            cluster.glyph.right = cluster.glyph.right.max(other.glyph.right);
        }
        self.drawing.glyphs.truncate(start_index);
        self.drawing.glyphs.extend(split_cluster(&text, cluster));
        // A run never crosses the boundary of a sequence, so the first run of the sequence takes all of its glyphs.
        self.runs.truncate(self.runs.partition_point(|run| run.glyph_range.start <= start_index));
        if let Some(run) = self.runs.last_mut() {
            run.glyph_range.end = self.drawing.glyphs.len();
            run.bounds = compute_center_bounds(&self.drawing.glyphs[run.glyph_range.clone()]);
        }
    }

    /// Records a filled or stroked region. `is_rectangle` is whether the paint fills `bounds` exactly.
    fn add_painted_bounds(&mut self, bounds: Rect, props: &DrawProps, is_rectangle: bool) {
        let scope = self.get_scope();
        if bounds.size().min_side() <= MAX_RULE_THICKNESS_PT {
            self.add_rule(bounds);
            self.backdrop.add_strip(bounds);
            return;
        }
        let (color, opacity) = resolve_paint(&props.paint);
        let is_opaque = is_rectangle && opacity == 1.0 && scope.is_opaque && is_unblended(props);
        if is_opaque && color.is_some_and(|channels| channels.iter().all(|channel| *channel <= MAX_BLACK_CHANNEL_VALUE))
        {
            self.drawing.shapes.add_black_rectangle(bounds);
        }
        self.backdrop.add_area(bounds.intersect(scope.clip_bounds), color.filter(|_| is_opaque));
    }

    /// Records `bounds` if it is thin and long enough to be a ruling line.
    fn add_rule(&mut self, bounds: Rect) {
        if bounds.size().min_side() <= MAX_RULE_THICKNESS_PT && bounds.size().max_side() > MIN_RULE_LENGTH_PT {
            self.drawing.rules.push(bounds);
        }
    }
}

/// Divides the width of `cluster` evenly among the characters of `text`, in visual order.
pub fn split_cluster(text: &str, cluster: PageGlyph) -> impl Iterator<Item = PageGlyph> {
    let character_count = text.chars().count();
    let character_width = (cluster.glyph.right - cluster.glyph.left) / character_count as f64;
    let is_reversed = character_count > 1 && contains_right_to_left(text);
    let mut characters = text.chars();
    (0..character_count).filter_map(move |index| {
        let character = if is_reversed { characters.next_back() } else { characters.next() }?;
        let left = cluster.glyph.left + character_width * index as f64;
        Some(PageGlyph { glyph: Glyph { character, left, right: left + character_width, ..cluster.glyph }, ..cluster })
    })
}

fn compute_center_bounds(glyphs: &[PageGlyph]) -> Rect {
    let points = glyphs.iter().map(|glyph| Rect::from_origin_size(glyph.get_center(), (0.0, 0.0)));
    points.reduce(|bounds, point| bounds.union(point)).unwrap_or_default()
}

fn is_unblended(props: &DrawProps) -> bool {
    props.soft_mask.is_none() && props.blend_mode == BlendMode::Normal
}

/// Returns the rounded angle of `direction` in degrees, and `origin` in coordinates where that angle is horizontal.
fn rotate_to_horizontal(origin: Point, direction: Vec2) -> (i32, Point) {
    if direction.y == 0.0 && direction.x > 0.0 {
        return (0, origin);
    }
    let step_count = (direction.atan2().to_degrees() / f64::from(ANGLE_STEP_DEGREES)).round() as i32;
    let angle = (step_count * ANGLE_STEP_DEGREES).rem_euclid(360);
    (angle, build_inverse_rotation(angle) * origin)
}

pub fn build_inverse_rotation(angle_degrees: i32) -> Affine {
    Affine::rotate(-f64::from(angle_degrees).to_radians())
}

impl<'a> Device<'a> for Canvas<'_> {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let start_index = self.drawing.glyphs.len();
        let mut hasher = FxHasher::default();
        for glyph in run.glyphs() {
            glyph.char_code().hash(&mut hasher);
            self.add_glyph(glyph, &props, run.writing_mode() == WritingMode::Vertical);
        }

        let scope = self.get_scope();
        let glyphs = &mut self.drawing.glyphs[start_index..];
        let Some(font_size) = glyphs.first().map(|first| first.glyph.font_size) else { return };
        let bounds = compute_center_bounds(glyphs);
        let (color, opacity) = resolve_paint(&props.paint);
        let is_clipped = scope.clip_bounds.is_zero_area()
            || !scope.clip_bounds.inflate(font_size / 2.0, font_size / 2.0).overlaps(bounds);
        if is_clipped || opacity * scope.opacity < MIN_VISIBLE_OPACITY {
            glyphs.iter_mut().for_each(|glyph| glyph.is_visible = false);
        }
        let is_unpainted = matches!(mode, DrawMode::Invisible);
        // A Type 3 glyph can set its own colors.
        let has_known_color =
            !is_unpainted && is_unblended(&props) && matches!(*run.glyphs()[0], FontGlyph::Outline(_));
        self.runs.push(Run {
            glyph_range: start_index..self.drawing.glyphs.len(),
            bounds,
            paint: TextPaint { color: color.filter(|_| has_known_color), area_count: self.backdrop.count_areas() },
            character_code_hash: hasher.finish(),
            is_unpainted,
        });
    }

    fn draw_rect(&mut self, rect: &Rect, props: DrawProps<'a>, mode: &DrawMode) {
        let [a, b, c, d, ..] = props.transform.as_coeffs();
        let is_axis_aligned = (b == 0.0 && c == 0.0) || (a == 0.0 && d == 0.0);
        if is_axis_aligned && matches!(mode, DrawMode::Fill(_)) {
            self.add_painted_bounds(props.transform.transform_rect_bbox(*rect), &props, true);
        } else {
            self.draw_path(&rect.to_path(1.0), props, mode);
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let path = props.transform * path;
        self.drawing.curve_count += path.segments().filter(|segment| !matches!(segment, PathSeg::Line(_))).count();
        self.drawing.shapes.add_path(&path, matches!(mode, DrawMode::Stroke(_)));
        let DrawMode::Stroke(stroke) = mode else {
            for subpath in path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_))) {
                self.add_painted_bounds(subpath.bounding_box(), &props, false);
            }
            return;
        };
        for segment in path.segments() {
            self.add_rule(Shape::bounding_box(&segment));
        }
        let line_width = f64::from(stroke.line_width) * props.transform.determinant().abs().sqrt();
        if line_width > MAX_RULE_THICKNESS_PT {
            self.backdrop.add_area(path.bounding_box().inflate(line_width / 2.0, line_width / 2.0), None);
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let bounds = compute_image_bounds(&image, &props).intersect(self.get_scope().clip_bounds);
        self.drawing.images.push(bounds);
        self.backdrop.add_area(bounds, None);
    }

    /// Text that is filled with a gradient or an image is drawn unpainted, and then becomes a curved clip path.
    fn push_clip_path(&mut self, clip: &ClipPath) {
        let bounds = clip.path.bounding_box();
        let recent_runs = self.runs.iter_mut().skip(self.first_clip_run_index).rev();
        for run in recent_runs.take_while(|run| run.is_unpainted && bounds.contains(run.bounds.center())) {
            run.is_unpainted = clip.path.elements().len() < 4 * run.glyph_range.len();
        }
        self.first_clip_run_index = self.runs.len();
        // The bounding box of a form arrives as a path too.
        self.push_clip(bounds, clip.path.area().abs() > 0.999 * bounds.area());
    }

    fn push_clip_rect(&mut self, rect: &Rect) {
        self.push_clip(rect.abs(), true);
    }

    fn pop_clip(&mut self) {
        self.scopes.pop();
    }

    fn push_transparency_group(&mut self, opacity: f32, mask: Option<SoftMask<'a>>, mode: BlendMode, _: bool, _: bool) {
        let scope = self.get_scope();
        let is_opaque = scope.is_opaque && opacity == 1.0 && mask.is_none() && mode == BlendMode::Normal;
        self.scopes.push(Scope { opacity: scope.opacity * opacity, is_opaque, ..scope });
    }

    fn pop_transparency_group(&mut self) {
        self.scopes.pop();
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let text = properties.and_then(|properties| properties.get::<object::String>(b"ActualText"));
        let start_index = self.drawing.glyphs.len();
        self.marked_contents
            .push(text.map(|text| ActualText { text: decode_text_string(text.as_bytes()), start_index }));
    }

    fn end_marked_content(&mut self) {
        if let Some(Some(actual_text)) = self.marked_contents.pop() {
            self.apply_actual_text(actual_text);
        }
    }
}
