//! Sampling error.

const Z_95: f64 = 1.959_964;

/// Wilson's 95% interval for a share seen in `samples` independent samples.
pub fn share_interval(share: f64, samples: f64) -> [f64; 2] {
    let spread = Z_95 * Z_95 / samples;
    let centre = share + spread / 2.0;
    let half_width = (spread * share * (1.0 - share) + spread * spread / 4.0).sqrt();
    [centre - half_width, centre + half_width].map(|bound| (bound / (1.0 + spread)).clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wilson_interval_of_ten_in_a_hundred() {
        let [low, high] = share_interval(0.1, 100.0);
        assert!((low - 0.05523).abs() < 1e-5 && (high - 0.17437).abs() < 1e-5, "{low} {high}");
    }
}
