//! Recognizes the ticks, crosses and check boxes that a page draws as paths, as in comparison tables and flattened forms.

use std::ops::Range;

use hayro_interpret::kurbo::{BezPath, PathEl, Point, Rect, Shape};
use itertools::Itertools;

const MARK_SIZES_PT: Range<f64> = 4.0..18.0;
const MAX_MARK_ELEMENTS: usize = 14;
/// A page with more shapes has a chart with markers.
const MAX_SHAPES: usize = 400;
/// The length of the rising stroke of a tick, relative to the falling one. An arrowhead has strokes of equal length.
const MIN_TICK_STROKE_RATIO: f64 = 1.3;
/// A filled tick covers less of its bounding box than a triangle does.
const MAX_TICK_AREA_RATIO: f64 = 0.45;
const SIZE_TOLERANCE_PT: f64 = 1.0;

#[derive(Clone, Copy, PartialEq)]
enum ShapeKind {
    Tick,
    Cross,
    /// One stroke of a cross that is drawn as two paths.
    Diagonal,
    Square,
    BlackSquare,
}

/// The small shapes of a page, in drawing order.
#[derive(Default)]
pub struct Shapes(Vec<(ShapeKind, Rect)>);

impl Shapes {
    /// `path` is in page coordinates.
    pub fn add_path(&mut self, path: &BezPath, is_stroked: bool) {
        if path.elements().len() > MAX_MARK_ELEMENTS || self.0.len() > MAX_SHAPES {
            return;
        }
        let bounds = path.bounding_box();
        let Some(kind) = classify_path(path, bounds, is_stroked) else { return };
        match self.0.last_mut() {
            Some((previous @ ShapeKind::Diagonal, previous_bounds))
                if kind == ShapeKind::Diagonal
                    && previous_bounds.center().distance(bounds.center()) < SIZE_TOLERANCE_PT =>
            {
                *previous = ShapeKind::Cross;
            }
            _ => self.0.push((kind, bounds)),
        }
    }

    pub fn add_black_rectangle(&mut self, bounds: Rect) {
        if is_mark_size(bounds) && is_square(bounds) && self.0.len() <= MAX_SHAPES {
            self.0.push((ShapeKind::BlackSquare, bounds));
        }
    }

    /// Returns the bounds and the character of each mark. Charts use crosses and squares too, so a cross counts only on
    /// a page with ticks, and a square only if it is marked or has the size of one that is.
    pub fn collect_marks(&self) -> Vec<(Rect, char)> {
        if self.0.len() > MAX_SHAPES {
            return Vec::new();
        }
        let iter_bounds = |kinds: &'static [ShapeKind]| {
            self.0.iter().filter(|(kind, _)| kinds.contains(kind)).map(|(_, bounds)| *bounds)
        };
        let is_marked = |square: &Rect| {
            let mut marks = iter_bounds(&[ShapeKind::Tick, ShapeKind::Cross, ShapeKind::BlackSquare]);
            marks.any(|mark| square.contains(mark.center()))
        };
        let (marked_boxes, mut empty_boxes): (Vec<Rect>, Vec<Rect>) =
            iter_bounds(&[ShapeKind::Square]).partition(is_marked);
        empty_boxes.retain(|empty| {
            marked_boxes.iter().any(|marked| (marked.width() - empty.width()).abs() < SIZE_TOLERANCE_PT)
        });

        let is_unboxed = |mark: &Rect| !marked_boxes.iter().any(|square| square.contains(mark.center()));
        let ticks = iter_bounds(&[ShapeKind::Tick]).filter(is_unboxed).collect_vec();
        let crosses =
            iter_bounds(&[ShapeKind::Cross]).filter(|cross| !ticks.is_empty() && is_unboxed(cross)).collect_vec();
        let groups = [(marked_boxes, '☒'), (empty_boxes, '☐'), (ticks, '✓'), (crosses, '✗')];
        groups
            .into_iter()
            .flat_map(|(marks, character)| marks.into_iter().map(move |bounds| (bounds, character)))
            .collect()
    }
}

fn is_mark_size(bounds: Rect) -> bool {
    MARK_SIZES_PT.contains(&bounds.width()) && MARK_SIZES_PT.contains(&bounds.height())
}

fn is_square(bounds: Rect) -> bool {
    bounds.size().min_side() > 0.8 * bounds.size().max_side()
}

fn classify_path(path: &BezPath, bounds: Rect, is_stroked: bool) -> Option<ShapeKind> {
    if !is_mark_size(bounds) || path.iter().any(|element| matches!(element, PathEl::QuadTo(..) | PathEl::CurveTo(..))) {
        return None;
    }
    let points = path.iter().filter_map(|element| element.end_point()).collect_vec();
    let is_corner = |point: &Point| {
        let offset = *point - bounds.center();
        offset.x.abs() > 0.45 * bounds.width() && offset.y.abs() > 0.45 * bounds.height()
    };
    let is_diagonal = |from: &Point, to: &Point| from.midpoint(*to).distance(bounds.center()) < SIZE_TOLERANCE_PT;
    // A fill closes its path implicitly, but the area of an open path is meaningless.
    let outline: BezPath = path.iter().chain([PathEl::ClosePath]).collect();
    let area_ratio = outline.area().abs() / bounds.area();
    match &points[..] {
        [_, _] if is_stroked => Some(ShapeKind::Diagonal),
        [a, b, c, d] if is_stroked && is_diagonal(a, b) && is_diagonal(c, d) => Some(ShapeKind::Cross),
        _ if points.len() >= 4 && points.iter().all(is_corner) => {
            (is_stroked && is_square(bounds) && area_ratio > 0.9).then_some(ShapeKind::Square)
        }
        [_, _, _] if is_stroked && path.elements().len() == 3 => is_tick(&points).then_some(ShapeKind::Tick),
        // The outlines of a tick and of a cross have 6 and 12 corners, and may repeat the first.
        _ if is_stroked => None,
        _ if points.len() / 2 == 3 => (area_ratio < MAX_TICK_AREA_RATIO && is_tick(&points)).then_some(ShapeKind::Tick),
        _ if points.len() / 2 == 6 => {
            let corner = Point::new(bounds.x0 + bounds.width() / 4.0, bounds.y0 + bounds.height() / 4.0);
            let edge = Point::new(bounds.center().x, bounds.y0 + bounds.height() / 8.0);
            (is_square(bounds) && outline.contains(corner) && !outline.contains(edge)).then_some(ShapeKind::Cross)
        }
        _ => None,
    }
}

/// Whether the lowest of `points` joins a short falling stroke on its left to a long rising one on its right.
fn is_tick(points: &[Point]) -> bool {
    let find_extreme = |get_key: fn(&Point) -> f64| points.iter().max_by(|a, b| get_key(a).total_cmp(&get_key(b)));
    let extremes = [find_extreme(|point| -point.x), find_extreme(|point| point.y), find_extreme(|point| point.x)];
    let [Some(&left), Some(&bottom), Some(&right)] = extremes else { return false };
    let (falling, rising) = (bottom - left, right - bottom);
    falling.x.min(falling.y) > SIZE_TOLERANCE_PT
        && rising.x > falling.x
        && -rising.y > MIN_TICK_STROKE_RATIO * falling.y
}
