//! [`Region`]: a rotated rectangle with a reading direction.

use std::f32::consts::{FRAC_PI_2, PI};

/// `[x, y]`.
pub type Point = [f32; 2];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Region {
    pub center: Point,
    /// The reading direction.
    pub angle: f32,
    /// The extent along the reading direction.
    pub length: f32,
    pub height: f32,
}

impl Region {
    /// The smallest region at `angle` that contains `points`, which must not be empty.
    pub fn enclose_points(points: impl IntoIterator<Item = Point>, angle: f32) -> Self {
        let (mut min, mut max) = ([f32::MAX; 2], [f32::MIN; 2]);
        for [x, y] in points.into_iter().map(|point| rotate_point(point, -angle)) {
            (min, max) = ([min[0].min(x), min[1].min(y)], [max[0].max(x), max[1].max(y)]);
        }
        let center = rotate_point([min[0].midpoint(max[0]), min[1].midpoint(max[1])], angle);
        Self { center, angle, length: max[0] - min[0], height: max[1] - min[1] }
    }

    /// `along` and `down` are fractions of the length and the height, from the text's top left corner.
    pub fn locate_point(&self, along: f32, down: f32) -> Point {
        let [x, y] = rotate_point([(along - 0.5) * self.length, (down - 0.5) * self.height], self.angle);
        [self.center[0] + x, self.center[1] + y]
    }

    /// Clockwise from the text's top left corner.
    pub fn get_corners(&self) -> [Point; 4] {
        [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)].map(|(along, down)| self.locate_point(along, down))
    }

    /// Returns the same rectangle with its reading direction turned clockwise.
    pub fn turn_direction(self, quarter_turns: i32) -> Self {
        let (length, height) =
            if quarter_turns % 2 == 0 { (self.length, self.height) } else { (self.height, self.length) };
        Self { angle: self.angle + quarter_turns as f32 * FRAC_PI_2, length, height, ..self }
    }

    pub fn get_aspect_ratio(&self) -> f32 {
        self.length / self.height
    }
}

pub fn rotate_point([x, y]: Point, angle: f32) -> Point {
    let (sine, cosine) = angle.sin_cos();
    [x * cosine - y * sine, x * sine + y * cosine]
}

/// Returns `angle` or its opposite, whichever is within a quarter turn of `reference`.
pub fn align_angle(angle: f32, reference: f32) -> f32 {
    angle - PI * ((angle - reference) / PI).round()
}

/// The median axis of `regions`, weighted by length, as an angle within about a quarter turn of 0. It is 0 if there is
/// no region.
pub fn compute_dominant_angle(regions: &[Region]) -> f32 {
    // Doubling makes opposite directions equal.
    let sum_component = |get_component: fn(f32) -> f32| {
        regions.iter().map(|region| region.length * get_component(2.0 * region.angle)).sum::<f32>()
    };
    let mean_angle = sum_component(f32::sin).atan2(sum_component(f32::cos)) / 2.0;
    let mut samples: Vec<_> =
        regions.iter().map(|region| (align_angle(region.angle, mean_angle), region.length)).collect();
    compute_weighted_median(&mut samples).unwrap_or(0.0)
}

/// The median height of `regions`, weighted by their approximate number of characters.
pub fn compute_line_height(regions: &[Region]) -> Option<f32> {
    compute_weighted_median(&mut regions.iter().map(|line| (line.height, line.get_aspect_ratio())).collect::<Vec<_>>())
}

/// Each of `samples` is a value and its weight.
fn compute_weighted_median(samples: &mut [(f32, f32)]) -> Option<f32> {
    samples.sort_by(|left, right| left.0.total_cmp(&right.0));
    let mut remaining_weight = samples.iter().map(|(_, weight)| weight).sum::<f32>() / 2.0;
    samples.iter().find_map(|&(value, weight)| {
        remaining_weight -= weight;
        (remaining_weight <= 0.0).then_some(value)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recovers_a_turned_region_from_its_corners() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..200 {
            let [x, y, length, height] = [(); 4].map(|()| 1.0 + 500.0 * rng.f32());
            let region = Region { center: [x, y], angle: 7.0 * rng.f32(), length, height };
            let actual = Region::enclose_points(region.turn_direction(rng.i32(-3..4)).get_corners(), region.angle);
            let errors = [actual.center[0] - x, actual.center[1] - y, actual.length - length, actual.height - height];
            assert!(errors.iter().all(|error| error.abs() < 0.01), "{region:?} became {actual:?}");
        }
    }

    #[test]
    fn finds_the_dominant_axis_despite_opposite_directions_and_outliers() {
        let build_region = |(angle, length)| Region { center: [0.0; 2], angle, length, height: 1.0 };
        let regions = [(1.5, 90.0), (1.5 - PI, 100.0), (1.5, 80.0), (0.1, 60.0)].map(build_region);
        assert!((align_angle(compute_dominant_angle(&regions), 1.5) - 1.5).abs() < 0.001);
        assert_eq!(compute_dominant_angle(&[]), 0.0);
    }
}
