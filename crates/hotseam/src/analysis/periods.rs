//! Samples that were taken at different rates.

use crate::model::{MetricId, Run, Unit};

/// What a sample of some period counts for in a share: more than 1 only if periods are known and differ.
pub fn period_weight(run: &Run, metric: MetricId) -> impl Fn(Option<i64>) -> f64 + use<> {
    let periods: Option<Vec<i64>> =
        run.processes.iter().filter_map(|process| Some(process.series.get(&metric)?.period_ns)).collect();
    let shortest = periods
        .and_then(|periods| periods.into_iter().min())
        .filter(|_| run.metric(metric).unit == Unit::Samples);
    move |period| period.zip(shortest).map_or(1.0, |(own, shortest)| own as f64 / shortest as f64)
}

/// By process.
pub fn sample_weights(run: &Run, metric: MetricId) -> Vec<f64> {
    let weight = period_weight(run, metric);
    run.processes
        .iter()
        .map(|process| weight(process.series.get(&metric).and_then(|series| series.period_ns)))
        .collect()
}
