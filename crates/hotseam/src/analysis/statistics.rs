//! Quantiles, trends, sampling error, and the noise of repeated runs.

use std::cmp::Ordering;

use distrs::{Normal, StudentsT};

const Z_95: f64 = 1.959_964;

/// Wilson's 95% interval for a share seen in `samples` independent samples.
pub fn share_interval(share: f64, samples: f64) -> [f64; 2] {
    wilson(share, samples, Z_95)
}

fn wilson(share: f64, samples: f64, z: f64) -> [f64; 2] {
    let spread = z * z / samples;
    let centre = share + spread / 2.0;
    let half_width = (spread * share * (1.0 - share) + spread * spread / 4.0).max(0.0).sqrt();
    [centre - half_width, centre + half_width].map(|bound| (bound / (1.0 + spread)).clamp(0.0, 1.0))
}

/// Newcombe's interval for the second share minus the first. All of `comparisons` such intervals hold together at 95%.
pub fn change_interval(shares: [f64; 2], samples: [f64; 2], comparisons: usize) -> [f64; 2] {
    let z = Normal::ppf(1.0 - 0.025 / comparisons.max(1) as f64, 0.0, 1.0);
    let ([before, after], [old, new]) = (shares, [0, 1].map(|side| wilson(shares[side], samples[side], z)));
    [
        after - before - (after - new[0]).hypot(old[1] - before),
        after - before + (new[1] - after).hypot(before - old[0]),
    ]
}

/// With under 30 on a side, totals that differ by half cannot be told apart.
pub fn are_few(samples: [f64; 2]) -> bool {
    samples.iter().any(|&count| count < 30.0)
}

/// The 95% interval of a ratio of two totals that stand on these numbers of samples.
pub fn ratio_interval(ratio: f64, samples: [f64; 2]) -> [f64; 2] {
    let factor = (Z_95 * (1.0 / samples[0] + 1.0 / samples[1]).sqrt()).exp();
    [ratio / factor, ratio * factor]
}

/// The value at the position that `rank` gives for their number.
pub fn ranked<T: PartialOrd + Copy>(
    values: impl IntoIterator<Item = T>,
    rank: impl FnOnce(usize) -> usize,
) -> Option<T> {
    let mut values = Vec::from_iter(values);
    let rank = (!values.is_empty()).then(|| rank(values.len()))?;
    Some(*values.select_nth_unstable_by(rank, |a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal)).1)
}

/// Of an even number, the larger of the two in the middle.
pub fn median<T: PartialOrd + Copy>(values: impl IntoIterator<Item = T>) -> Option<T> {
    ranked(values, |count| count / 2)
}

/// The part of the points' variance that the best straight line explains.
pub fn linear_fit(points: &[(f64, f64)]) -> f64 {
    let mean = |of: &dyn Fn(f64, f64) -> f64| {
        points.iter().map(|&(x, y)| of(x, y)).sum::<f64>() / points.len() as f64
    };
    let (mean_x, mean_y) = (mean(&|x, _| x), mean(&|_, y| y));
    mean(&|x, y| (x - mean_x) * (y - mean_y)).powi(2)
        / (mean(&|x, _| (x - mean_x).powi(2)) * mean(&|_, y| (y - mean_y).powi(2)))
}

pub fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

/// Student's t times the deviation of the logarithms. It takes two or more values above zero.
fn log_margin(values: &[f64], confidence: f64) -> Option<f64> {
    let (mean, degrees) = (geometric_mean(values), values.len() as f64 - 1.0);
    let squares: f64 = values.iter().map(|value| (value / mean).ln().powi(2)).sum();
    (degrees > 0.0 && squares.is_finite())
        .then(|| StudentsT::ppf(0.5 + confidence / 2.0, degrees) * (squares / degrees).sqrt())
}

/// The geometric mean of ratios, and its interval.
pub fn mean_ratio(ratios: &[f64], confidence: f64) -> Option<(f64, [f64; 2])> {
    let (mean, factor) =
        (geometric_mean(ratios), (log_margin(ratios, confidence)? / (ratios.len() as f64).sqrt()).exp());
    Some((mean, [mean / factor, mean * factor]))
}

/// The 95% interval of the ratio of two geometric means, if the later runs vary as the earlier do.
pub fn interval_by_noise(earlier: &[f64], later: &[f64]) -> Option<[f64; 2]> {
    let ratio = geometric_mean(later) / geometric_mean(earlier);
    let factor =
        (log_margin(earlier, 0.95)? * (1.0 / earlier.len() as f64 + 1.0 / later.len() as f64).sqrt()).exp();
    Some([ratio / factor, ratio * factor])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_near(found: [f64; 2], wanted: [f64; 2]) {
        assert!(found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-4), "{found:?}");
    }

    #[test]
    fn line_through_three_points() {
        // The means are 1 and 3, the products of the deviations add up to 3, and their squares to 2 and 6.
        assert_near([linear_fit(&[(0.0, 1.0), (1.0, 4.0), (2.0, 4.0)]); 2], [0.75; 2]);
    }

    #[test]
    fn wilson_interval_of_ten_in_a_hundred() {
        assert_near(share_interval(0.1, 100.0), [0.05523, 0.17437]);
    }

    #[test]
    fn change_from_48_of_80_to_56_of_70() {
        // Wilson's intervals are 0.4905 to 0.7004 and 0.6918 to 0.8770.
        assert_near(change_interval([0.6, 0.8], [80.0, 70.0], 1), [0.0524, 0.3339]);
        assert!(change_interval([0.6, 0.8], [80.0, 70.0], 10)[0] < 0.0);
    }

    #[test]
    fn ratio_of_400_to_100_counts() {
        // exp(1.96 × √(1/100 + 1/400)) = 1.24499
        assert_near(ratio_interval(4.0, [100.0, 400.0]), [3.2129, 4.9800]);
    }

    #[test]
    fn mean_of_two_four_and_eight() {
        // In powers of two: mean 2, deviation 1, and t = 4.302653 for two degrees, so 2 ± 2.484138.
        let (mean, interval) = mean_ratio(&[2.0, 4.0, 8.0], 0.95).unwrap();
        assert_near([mean, mean], [4.0, 4.0]);
        assert_near(interval.map(f64::log2), [-0.484138, 4.484138]);
        assert!(mean_ratio(&[2.0], 0.95).is_none() && mean_ratio(&[2.0, 0.0], 0.95).is_none());
        // One later run of 32 is 3 above that mean, give or take 4.302653 × √(1/3 + 1).
        assert_near(
            interval_by_noise(&[2.0, 4.0, 8.0], &[32.0]).unwrap().map(f64::log2),
            [-1.968276, 7.968276],
        );
    }
}
