//! Paired significance test and bootstrap confidence interval for the difference between two configurations.

use fastrand::Rng;
use serde::Serialize;

const RESAMPLE_COUNT: usize = 4000;
/// The number of resamples in each 2.5% tail outside the 95% confidence interval.
const TAIL_COUNT: usize = RESAMPLE_COUNT / 40;
/// Fixed, so that the same scores always give the same report.
const RNG_SEED: u64 = 1;
/// Means that differ by less than this are equal up to floating-point rounding.
const EPSILON: f64 = 1e-12;

#[derive(Debug, Serialize)]
pub struct PairedDifference {
    #[serde(rename = "cases")]
    pub case_count: usize,
    /// The mean of the second configuration's scores minus the first's.
    #[serde(rename = "difference")]
    pub mean_difference: f64,
    /// The 95% bootstrap interval. It is too narrow for small samples, so `p_value` decides significance.
    #[serde(rename = "interval")]
    pub confidence_interval: [f64; 2],
    /// From a two-sided permutation test that flips the sign of each case's difference at random.
    #[serde(rename = "p")]
    pub p_value: f64,
}

pub fn compute_mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

/// `differences` has one value per case. Pairing removes the variance of cases that are hard for both configurations.
/// Returns `None` if `differences` is empty.
pub fn compute_paired_difference(differences: &[f64]) -> Option<PairedDifference> {
    let mean_difference = compute_mean(differences)?;
    let case_count = differences.len();
    let mut rng = Rng::with_seed(RNG_SEED);

    let mut bootstrap_means = resample_means(differences, |_| differences[rng.usize(..case_count)]);
    bootstrap_means.sort_by(f64::total_cmp);
    let confidence_interval = [bootstrap_means[TAIL_COUNT], bootstrap_means[RESAMPLE_COUNT - 1 - TAIL_COUNT]];

    let permutation_means = resample_means(differences, |difference| if rng.bool() { difference } else { -difference });
    let extreme_count = permutation_means.iter().filter(|mean| mean.abs() >= mean_difference.abs() - EPSILON).count();
    let p_value = (extreme_count + 1) as f64 / (RESAMPLE_COUNT + 1) as f64;

    Some(PairedDifference { case_count, mean_difference, confidence_interval, p_value })
}

/// Returns the means of `RESAMPLE_COUNT` samples, each made by mapping `values` through `draw_value`.
fn resample_means(values: &[f64], mut draw_value: impl FnMut(f64) -> f64) -> Vec<f64> {
    (0..RESAMPLE_COUNT)
        .map(|_| values.iter().copied().map(&mut draw_value).sum::<f64>() / values.len() as f64)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn approximates_p_value_of_exact_sign_test() {
        for (wins, losses, expected_p_value) in [(3, 0, 0.25), (9, 1, 22.0 / 1024.0), (5, 5, 1.0), (0, 0, 1.0)] {
            let differences = [vec![1.0; wins], vec![-1.0; losses], vec![0.0; 7]].concat();
            let PairedDifference { p_value, mean_difference, confidence_interval: [lower_bound, upper_bound], .. } =
                compute_paired_difference(&differences).unwrap();
            assert!((p_value - expected_p_value).abs() < 0.02, "wins={wins} losses={losses} p_value={p_value}");
            assert!((lower_bound..=upper_bound).contains(&mean_difference));
        }
    }
}
