//! Decides which glyphs a reader can see, from the clip, the transparency and the areas painted under and over them.

use hayro_interpret::{
    Paint,
    kurbo::{Point, Rect},
};

type Rgb = [u8; 3];

const PAPER_COLOR: Rgb = [u8::MAX; 3];
/// Text whose color is at most this far from its background in every channel cannot be read.
const MAX_INVISIBLE_COLOR_DISTANCE: u8 = 8;
pub const MIN_VISIBLE_OPACITY: f32 = 0.03;
/// A page with more painted areas is a vector drawing, on which comparing them with each glyph run would be slow.
const MAX_AREAS: usize = 5_000;

/// The effect of all open clip paths and transparency groups.
#[derive(Clone, Copy)]
pub struct Scope {
    pub clip_bounds: Rect,
    pub opacity: f32,
    /// Whether paint fills `clip_bounds` exactly and replaces what is below it.
    pub is_opaque: bool,
}

/// A painted region of the page.
struct Area {
    bounds: Rect,
    /// `None` unless `bounds` is filled with one opaque color.
    color: Option<Rgb>,
}

/// How a glyph run was painted.
#[derive(Clone, Copy)]
pub struct TextPaint {
    /// `None` for a pattern, or for a color that is blended with the background.
    pub color: Option<Rgb>,
    /// The number of areas that were painted before the run.
    pub area_count: usize,
}

/// The painted areas of a page, in drawing order.
#[derive(Default)]
pub struct Backdrop {
    areas: Vec<Area>,
    /// Areas too thin to hide text. Many of them side by side form a gradient.
    strips: Vec<Rect>,
}

impl Backdrop {
    pub fn add_area(&mut self, bounds: Rect, color: Option<Rgb>) {
        if self.areas.len() <= MAX_AREAS {
            self.areas.push(Area { bounds, color });
        }
    }

    pub fn add_strip(&mut self, bounds: Rect) {
        if self.strips.len() <= MAX_AREAS {
            self.strips.push(bounds);
        }
    }

    pub fn count_areas(&self) -> usize {
        self.areas.len()
    }

    /// Returns a predicate that tells whether the glyph centered at a point within `run_bounds` is covered by a later
    /// area or has the color of its background.
    pub fn build_concealment_test(&self, run_bounds: Rect, paint: TextPaint) -> impl Fn(Point) -> bool {
        let is_complete = self.areas.len() <= MAX_AREAS;
        let (earlier_areas, later_areas) = self.areas.split_at(paint.area_count);
        let is_nearby = |area: &&Area| area.bounds.overlaps(run_bounds);
        let (backgrounds, covers): (Vec<&Area>, Vec<&Area>) = if is_complete {
            let covers = later_areas.iter().filter(is_nearby).filter(|area| area.color.is_some());
            (earlier_areas.iter().filter(is_nearby).collect(), covers.collect())
        } else {
            Default::default()
        };
        move |center| {
            let background = backgrounds.iter().rfind(|area| area.bounds.contains(center));
            let colors = paint.color.zip(background.map_or(Some(PAPER_COLOR), |area| area.color));
            let lacks_contrast = is_complete
                && colors.is_some_and(|(text, background)| are_colors_similar(text, background))
                && self.strips.len() <= MAX_AREAS
                && !self.strips.iter().any(|strip| strip.contains(center));
            lacks_contrast || covers.iter().any(|area| area.bounds.contains(center))
        }
    }
}

fn are_colors_similar(first: Rgb, second: Rgb) -> bool {
    first.iter().zip(second).all(|(first, second)| first.abs_diff(second) <= MAX_INVISIBLE_COLOR_DISTANCE)
}

/// Returns the color of `paint`, which is `None` for a pattern, and its opacity.
pub fn resolve_paint(paint: &Paint) -> (Option<Rgb>, f32) {
    let Paint::Color(color) = paint else { return (None, 1.0) };
    let [red, green, blue, alpha] = color.to_rgba().to_rgba8();
    (Some([red, green, blue]), f32::from(alpha) / f32::from(u8::MAX))
}
