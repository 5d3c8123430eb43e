//! Pieces from a sampler that sees every thread, whatever it does.

use super::{account, during};
use crate::model::{
    Account, EventKind, MILLISECOND, Process, Run, SECOND, Sample, Sampler, Time, TimeBasis, Unit, measures,
};

pub fn pieces(run: &Run, process: &Process) -> Option<(Account, Vec<Sample>)> {
    own_samples(process).or_else(|| wall_samples(run, process)).or_else(|| thread_dumps(process))
}

fn own_samples(process: &Process) -> Option<(Account, Vec<Sample>)> {
    let seen = process.events(EventKind::ThreadSeen);
    let mut ticks = Vec::from_iter(seen.iter().map(Sample::end));
    // Only changes are written, so a steady program shows fewer ticks than there were.
    let resolution = median_step(&mut ticks).unwrap_or(SECOND).min(50 * MILLISECOND);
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
    let mut steps = Vec::from_iter(pairs.map(|pair| pair[1].time - pair[0].time));
    let step = median(&mut steps).max(series.period_ns)?;
    let piece = |sample: Sample| Sample {
        duration_ns: (sample.value * step as f64).min(1e18) as i64,
        value: 1.0,
        ..sample
    };
    Some((account(TimeBasis::WallSamples, step), samples.into_iter().map(piece).collect()))
}

/// Each dump stands for the usual time between two. One alone tells no time.
fn thread_dumps(process: &Process) -> Option<(Account, Vec<Sample>)> {
    let samples = &process.series_from(Sampler::ThreadDumps).filter(|series| series.timed)?.samples;
    let mut times = Vec::from_iter(samples.iter().map(|sample| sample.time));
    times.sort_unstable();
    times.dedup();
    let first = *times.first()?;
    let step =
        Some((times.last()? - first) / (times.len() as i64 - 1).max(1)).filter(|&step| step > MILLISECOND)?;
    let piece = |&sample: &Sample| {
        let start = first + step * times.partition_point(|&time| time < sample.time) as i64;
        during(sample, (start, start + step))
    };
    Some((account(TimeBasis::ThreadDumps, step), samples.iter().map(piece).collect()))
}

pub fn median_step(times: &mut Vec<Time>) -> Option<i64> {
    times.sort_unstable();
    times.dedup();
    median(&mut Vec::from_iter(times.windows(2).map(|pair| pair[1] - pair[0])))
}

pub fn median(values: &mut [i64]) -> Option<i64> {
    (!values.is_empty()).then(|| *values.select_nth_unstable(values.len() / 2).1)
}
