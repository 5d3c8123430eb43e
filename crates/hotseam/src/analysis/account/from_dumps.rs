//! Slices from thread dumps. Each dump stands for the usual time between two of its burst, and one alone tells no time.

use super::{account, during};
use crate::analysis::statistics::ranked;
use crate::model::{
    Account, MILLISECOND, Map, Process, SECOND, Sample, Sampler, Time, TimeBasis, TimeRanges,
};

/// Nothing is known of a gap between two dumps that is this many times the usual one, or longer than `LONGEST_STEP`.
const GAP_BETWEEN_BURSTS: i64 = 10;
const LONGEST_STEP: Time = 600 * SECOND;

type Range = (Time, Time);

/// Also moves the dumps' samples and waits to their slices, and notes the bursts as the time that was recorded.
pub fn slices(process: &mut Process) -> Option<(Account, Vec<Sample>)> {
    let series = process.series.values_mut().find(|series| series.source == Sampler::ThreadDumps)?;
    // A reader puts dumps with no date into the first second of the epoch.
    let mut times = Vec::from_iter(series.samples.iter().map(|one| one.time).filter(|&time| time > SECOND));
    times.sort_unstable();
    times.dedup();
    let (step, ranges) = lay_out(&times)?;

    // Dumps of the same second in different files have the same time, and share it.
    let mut copies = Map::<_, f64>::default();
    series.samples.iter().for_each(|one| *copies.entry((one.thread, one.time)).or_default() += 1.0);
    let mut slices = Vec::new();
    for sample in &mut series.samples {
        let Some(&range) = ranges.get(&sample.time) else { continue };
        slices.push(during(Sample { value: 1.0 / copies[&(sample.thread, sample.time)], ..*sample }, range));
        sample.time = range.0;
    }
    for wait in &mut process.waits {
        (wait.start, wait.end) = ranges.get(&wait.start).copied().unwrap_or((wait.start, wait.end));
        wait.waker = wait.waker.map(|(holder, _)| (holder, wait.end));
    }
    process.spans = TimeRanges::of(ranges.into_values()).iter().collect();
    Some((account(TimeBasis::ThreadDumps, step), slices))
}

/// The usual step, and by each dump's time the range that it stands for. The dumps of a burst are spread evenly.
fn lay_out(times: &[Time]) -> Option<(Time, Map<Time, Range>)> {
    let is_a_step = |step: &Time| (MILLISECOND..=LONGEST_STEP).contains(step);
    let usual = lower_median(times.windows(2).map(|pair| pair[1] - pair[0]).filter(is_a_step))?;
    let longest = (GAP_BETWEEN_BURSTS * usual.max(SECOND)).min(LONGEST_STEP);
    let bursts = || times.chunk_by(|a, b| b - a <= longest);
    let step_of = |burst: &[Time]| {
        Some((burst[burst.len() - 1] - burst[0]) / (burst.len() as i64 - 1).max(1)).filter(is_a_step)
    };
    let ranges = bursts().flat_map(|burst| {
        let step = step_of(burst).unwrap_or(usual / burst.len() as i64).max(1);
        burst.iter().zip(0..).map(move |(&time, n)| (time, (burst[0] + n * step, burst[0] + (n + 1) * step)))
    });
    Some((lower_median(bursts().filter_map(step_of)).unwrap_or(usual), ranges.collect()))
}

/// Of two gaps, the shorter is the step and the longer may be a break.
fn lower_median(values: impl Iterator<Item = Time>) -> Option<Time> {
    ranked(values, |count| (count - 1) / 2)
}
