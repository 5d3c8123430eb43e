//! What shares are of, where a difference of two profiles has negative costs.

use crate::model::{CALLEES, MetricId, Run, Sample};

/// `None` if no cost is negative.
pub fn absolute_total(run: &Run, metric: MetricId) -> Option<f64> {
    let samples = || {
        run.processes
            .iter()
            .filter_map(|process| process.series.get(&metric))
            .flat_map(|series| &series.samples)
    };
    // What stands in for a flat profile's callees adds up to nothing, and is no cost.
    let is_cost = |sample: &&Sample| run.names(sample.node).next() != Some(CALLEES);
    let has_negatives = samples().any(|sample| sample.value < 0.0 && is_cost(&sample));
    has_negatives.then(|| samples().filter(is_cost).map(|sample| sample.value.abs()).sum())
}
