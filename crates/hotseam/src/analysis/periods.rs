//! Which samples are of running code, and what those of different rates count for.

use crate::model::{MetricId, Run, Unit, measures};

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

/// The measure of running code, which is what a JIT can make slow.
pub fn execution_metric(run: &Run) -> Option<MetricId> {
    // pprof's `cpu` is a time, whose records are not single samples.
    let fits = |&metric: &MetricId| {
        run.metric(metric).unit == Unit::Samples || run.metric(metric).name == measures::CPU_TIME
    };
    let named = [measures::CPU, measures::CPU_TIME, measures::DATADOG_CPU, measures::WALL]
        .into_iter()
        .filter_map(|name| run.metric_named(name));
    let counted = run
        .metrics_by_rank()
        .into_iter()
        .filter(|&metric| run.metric(metric).name.ends_with(measures::SAMPLES));
    named.chain(counted).find(fits)
}
