//! What allocation samples say beside their stacks.

use serde::Serialize;

use crate::analysis::Amount;
use crate::model::{Map, MetricId, OrderedMap, Run, Sampler, Time, jvm_names, measures};

const MOST_CLASSES: usize = 10;
/// A first sample with this many times the weight of any later one is not of the recorded time.
const OUTSIZED: f64 = 4.0;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct AllocatedClass {
    pub name: String,
    pub bytes: Amount,
    pub share: f64,
}

/// Largest first. Empty for any other metric.
pub fn classes(run: &Run, metric: MetricId) -> Vec<AllocatedClass> {
    let series = run
        .processes
        .iter()
        .filter_map(|process| process.series.get(&metric))
        .filter(|_| run.metric(metric).name == measures::ALLOC);
    let (mut sums, mut total) = (OrderedMap::<_, f64>::default(), 0.0);
    for sample in series.flat_map(|series| &series.samples) {
        total += sample.value;
        sample.label.into_iter().for_each(|class| *sums.entry(class).or_default() += sample.value);
    }
    sums.sort_by(|_, a, _, b| b.total_cmp(a));
    let row = |(class, bytes)| AllocatedClass {
        name: jvm_names::as_in_source(run.symbols.text(class)),
        bytes: Amount(bytes),
        share: bytes / total,
    };
    sums.into_iter().take(MOST_CLASSES).map(row).collect()
}

/// JFR gives a thread's first sample all that the thread ever allocated, also before the recording.
pub fn drop_earlier_bytes(run: &mut Run) {
    let Some(metric) = run.metric_named(measures::ALLOC) else { return };
    let mut dropped = 0;
    for process in run
        .processes
        .iter_mut()
        .filter(|process| process.was_running_before() || process.before_jfr.is_some())
    {
        let Some(series) =
            process.series.get_mut(&metric).filter(|series| series.timed && series.source == Sampler::Jfr)
        else {
            continue;
        };
        let mut first: Map<u32, Time> = Map::default();
        series.samples.iter().for_each(|one| {
            _ = first.entry(one.thread).and_modify(|time| *time = one.time.min(*time)).or_insert(one.time)
        });
        let later = series.samples.iter().filter(|one| first[&one.thread] != one.time);
        let (largest, before) =
            (later.map(|one| one.value).reduce(f64::max).unwrap_or(f64::INFINITY), series.samples.len());
        series.samples.retain(|one| one.value <= OUTSIZED * largest);
        // That `run` sees no allocation of a JVM's first moments is no news.
        dropped += (before - series.samples.len()) * usize::from(process.before_jfr.is_none());
    }
    run.count_loss(dropped as u64, "first allocation samples of threads, left out since they weigh what was allocated before the recording");
}

#[cfg(test)]
mod tests {
    use crate::analysis::run_builder::RunBuilder;
    use crate::model::{SECOND, measures};

    #[test]
    fn earlier_bytes_are_dropped_only_where_the_jvm_ran_before() {
        let total = |started_before: i64| {
            let mut builder = RunBuilder::lasting(1000);
            // Each weighs its length in nanoseconds.
            builder.wait(measures::ALLOC, "A.f", 0..900).wait(measures::ALLOC, "A.f", 900..910).wait(
                measures::ALLOC,
                "A.f",
                910..930,
            );
            builder.process.identity.started = Some(-started_before * SECOND);
            let mut run = builder.finish();
            super::drop_earlier_bytes(&mut run);
            run.processes[0].series[0].samples.iter().map(|one| one.value).sum::<f64>()
        };
        assert_eq!([total(60), total(1)], [30e6, 930e6]);
    }
}
