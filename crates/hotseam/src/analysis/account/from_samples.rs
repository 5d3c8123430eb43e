//! Slices from a sampler that sees every thread, whatever it does.

use super::{account, span_of};
use crate::analysis::statistics::median;
use crate::model::{Account, EventKind, MILLISECOND, Process, Run, Sample, Time, TimeBasis, Unit, measures};

pub fn slices(run: &Run, process: &Process) -> Option<(Account, Vec<Sample>)> {
    own_samples(process).or_else(|| wall_samples(run, process))
}

fn own_samples(process: &Process) -> Option<(Account, Vec<Sample>)> {
    let seen = process.events(EventKind::ThreadSeen);
    // The sampler slows down where it would cost too much, so the step is that of the ticks that it really made.
    let ticks = process.events(EventKind::Tick);
    let step = |(first, last): (Time, Time)| (last - first).checked_div(ticks.len() as i64 - 1);
    let resolution = span_of(ticks).and_then(step).unwrap_or(20 * MILLISECOND);
    (!seen.is_empty()).then(|| (account(TimeBasis::ThreadSamples, resolution), seen.to_vec()))
}

fn wall_samples(run: &Run, process: &Process) -> Option<(Account, Vec<Sample>)> {
    let metric =
        run.metric_named(measures::WALL).filter(|&metric| run.metric(metric).unit == Unit::Samples)?;
    let series = process.series.get(&metric).filter(|series| series.timed)?;
    let mut samples = series.samples.clone();
    samples.sort_by_key(|sample| (sample.thread, sample.time));
    // async-profiler visits a few threads in each period, so with many the true step is longer than the stated one.
    let pairs = samples.windows(2).filter(|pair| pair[0].thread == pair[1].thread && pair[0].value == 1.0);
    let step = median(pairs.map(|pair| pair[1].time - pair[0].time)).max(series.period_ns)?;
    let slice = |sample: Sample| Sample {
        duration_ns: (sample.value * step as f64).min(1e18) as i64,
        value: 1.0,
        ..sample
    };
    Some((account(TimeBasis::WallSamples, step), samples.into_iter().map(slice).collect()))
}
