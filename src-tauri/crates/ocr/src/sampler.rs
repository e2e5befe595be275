//! Crops, rotates, scales and normalizes a region of an image to a model input, in one pass.

use image::RgbImage;
use rten_tensor::NdTensor;

use crate::geometry::Region;

/// Bilinear sampling skips pixels at a larger step, so the next level of the pyramid is used.
const MAX_SAMPLING_STEP: f32 = 2.0;
const MIN_LEVEL_SIDE: u32 = 2;

/// Per channel in the models' order (blue, green, red), for values from 0 to 1.
pub struct Normalization {
    pub mean: [f32; 3],
    pub deviation: [f32; 3],
}

/// An image pyramid: the image, and copies of it that each have half the size of the previous one.
pub struct Sampler {
    levels: Vec<RgbImage>,
}

impl Sampler {
    /// `image` must not be empty.
    pub fn new(image: RgbImage) -> Self {
        let halve_level =
            |level: &RgbImage| (level.width().min(level.height()) >= MIN_LEVEL_SIDE).then(|| halve_image(level));
        Self { levels: std::iter::successors(Some(image), halve_level).collect() }
    }

    /// The whole image, at angle 0.
    pub fn get_bounds(&self) -> Region {
        let (length, height) = (self.levels[0].width() as f32, self.levels[0].height() as f32);
        Region { center: [length / 2.0, height / 2.0], angle: 0.0, length, height }
    }

    /// Returns `region` as a tensor of shape `[1, 3, height, width]`. Points outside the image repeat its edge.
    pub fn sample_region(
        &self,
        region: &Region,
        [width, height]: [usize; 2],
        normalization: &Normalization,
    ) -> NdTensor<f32, 4> {
        let step = (region.length / width as f32).min(region.height / height as f32);
        let level_index = ((step / MAX_SAMPLING_STEP).log2().ceil() as usize).min(self.levels.len() - 1);
        let level = &self.levels[level_index];
        let scale = 0.5f32.powi(level_index as i32);
        let gains = normalization.deviation.map(|deviation| 1.0 / (255.0 * deviation));
        let offsets = [0, 1, 2].map(|channel| normalization.mean[channel] / normalization.deviation[channel]);

        let plane_size = width * height;
        let mut values = vec![0.0; 3 * plane_size];
        for row in 0..height {
            let down = (row as f32 + 0.5) / height as f32;
            let (start, end) = (region.locate_point(0.0, down), region.locate_point(1.0, down));
            for column in 0..width {
                let along = (column as f32 + 0.5) / width as f32;
                let [x, y] = [0, 1].map(|axis| (start[axis] + along * (end[axis] - start[axis])) * scale - 0.5);
                let [red, green, blue] = interpolate_pixel(level, x, y);
                for (channel, value) in [blue, green, red].into_iter().enumerate() {
                    values[channel * plane_size + row * width + column] = value * gains[channel] - offsets[channel];
                }
            }
        }
        NdTensor::from_data([1, 3, height, width], values)
    }
}

#[inline]
fn interpolate_pixel(image: &RgbImage, x: f32, y: f32) -> [f32; 3] {
    let (max_x, max_y) = (image.width() - 1, image.height() - 1);
    let (x, y) = (x.clamp(0.0, max_x as f32), y.clamp(0.0, max_y as f32));
    let (left, top) = (x as u32, y as u32);
    let (x_weight, y_weight) = (x - left as f32, y - top as f32);
    let interpolate_row = |row: u32| {
        let (first, second) = (image.get_pixel(left, row).0, image.get_pixel((left + 1).min(max_x), row).0);
        [0, 1, 2].map(|channel| f32::from(first[channel]) * (1.0 - x_weight) + f32::from(second[channel]) * x_weight)
    };
    let (upper, lower) = (interpolate_row(top), interpolate_row((top + 1).min(max_y)));
    [0, 1, 2].map(|channel| upper[channel] * (1.0 - y_weight) + lower[channel] * y_weight)
}

fn halve_image(image: &RgbImage) -> RgbImage {
    RgbImage::from_fn(image.width() / 2, image.height() / 2, |x, y| {
        let pixels = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| image.get_pixel(2 * x + dx, 2 * y + dy).0);
        [0, 1, 2].map(|channel| (pixels.iter().map(|pixel| u16::from(pixel[channel])).sum::<u16>() / 4) as u8).into()
    })
}

#[cfg(test)]
mod tests {
    use rten_tensor::prelude::*;

    use super::*;

    /// Returns the red plane, with the pixels' own values.
    fn sample_red(sampler: &Sampler, region: Region, size: [usize; 2]) -> Vec<f32> {
        let tensor = sampler.sample_region(&region, size, &Normalization { mean: [0.0; 3], deviation: [1.0; 3] });
        tensor.slice((0, 2)).iter().map(|value| (value * 255.0).round()).collect()
    }

    #[test]
    fn samples_in_the_reading_direction() {
        let sampler = Sampler::new(RgbImage::from_fn(3, 2, |x, y| [(10 * y + x) as u8, 0, 0].into()));
        let bounds = sampler.get_bounds();
        assert_eq!(sample_red(&sampler, bounds, [3, 2]), [0.0, 1.0, 2.0, 10.0, 11.0, 12.0]);
        assert_eq!(sample_red(&sampler, bounds.turn_direction(1), [2, 3]), [2.0, 12.0, 1.0, 11.0, 0.0, 10.0]);
    }

    #[test]
    fn keeps_a_thin_stroke_when_it_scales_down() {
        let sampler = Sampler::new(RgbImage::from_fn(8, 8, |x, _| [if x == 0 { 240 } else { 0 }, 0, 0].into()));
        assert_eq!(sample_red(&sampler, sampler.get_bounds(), [1, 1]), [30.0]);
    }
}
