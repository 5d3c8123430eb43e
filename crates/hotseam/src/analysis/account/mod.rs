//! The time account: every moment of a process's threads in one state, and all that is not idle as the metric `wall`.
//!
//! The steps pass on pieces: samples whose duration is a stretch of one thread's time, and whose value is its weight.

mod below_java;
mod cores;
mod from_events;
mod from_samples;
mod idle;
mod labels;
mod native;
mod running;
#[cfg(test)]
mod tests;
mod waits;

pub use cores::{GC_STALL, background_cpu};
pub use waits::{polls, waits_for_a_carrier};

use crate::analysis::periods::execution_metric;
use crate::model::{
    Account, MILLISECOND, Metric, NOT_SAMPLED, Process, Run, Sample, Sampler, State, TimeBasis, TimeRanges,
    Unit, measures,
};

/// A window of time keeps or drops a piece whole.
const LONGEST_PIECE: i64 = 100 * MILLISECOND;
/// A wait of days, or a damaged duration, is cut into no more than this.
const MOST_PARTS: i64 = 1000;

/// Must come before any filter, since one thread's state is told from what the others do.
pub fn add(run: &mut Run) {
    let mut native = native::pieces(run).into_iter();
    for index in 0..run.processes.len() {
        let mut process = std::mem::take(&mut run.processes[index]);
        match native.next().flatten() {
            _ if process.series_from(Sampler::Account).is_some() => {}
            Some((account, pieces)) => {
                note_when_threads_worked(&mut process, &pieces);
                keep(run, &mut process, account, pieces.into_iter().flat_map(in_short_parts).collect());
            }
            None if process.program.is_none() => _ = add_to(run, &mut process),
            None => {}
        }
        run.processes[index] = process;
    }
}

fn add_to(run: &mut Run, process: &mut Process) -> Option<()> {
    let (mut account, seen) =
        from_samples::pieces(run, process).or_else(|| from_events::pieces(run, process))?;
    if process.spans.is_empty() {
        process.spans.extend(span_of(&seen));
    }
    let mut pieces = idle::working(run, process, seen);
    if !account.basis.sees_every_thread() {
        from_events::add_unseen_time(run, process, account, &mut pieces);
    }
    note_when_threads_worked(process, &pieces);
    pieces = cores::split_off_gc(run, process, pieces);
    if account.basis == TimeBasis::ThreadSamples {
        pieces = running::with_jfr_stacks(run, process, pieces, &mut account);
    } else {
        account.ns_per_sample = ns_per_sample(run, process, account, &pieces);
    }
    pieces = pieces.into_iter().flat_map(in_short_parts).collect();
    cores::split_off_pacing(run, process, &mut pieces);
    pieces = cores::split_off_queueing(process, pieces);
    // That a thread ran says nothing of what it ran, where neither the sampler nor JFR took its stack.
    let unsampled = pieces
        .iter_mut()
        .filter(|piece| piece.state == State::Running && run.names(piece.node).next() == Some(NOT_SAMPLED));
    unsampled.for_each(|piece| piece.state = State::Unknown);
    labels::add(run, process, &mut pieces);
    if process.is_from_perf {
        pieces = below_java::continued(run, process, pieces);
    }
    keep(run, process, account, pieces);
    Some(())
}

fn keep(run: &mut Run, process: &mut Process, account: Account, mut pieces: Vec<Sample>) {
    pieces.iter_mut().for_each(|piece| piece.value = weighted_ns(piece).round());
    pieces.retain(|piece| piece.value > 0.0);

    let wall = Metric { name: measures::WALL.into(), unit: Unit::Nanoseconds, rank: measures::WALL_RANK };
    let series = process.series_mut(run.intern_metric(wall), Sampler::Account);
    (series.samples, series.timed) = (pieces, true);
    process.account = Some(account);
}

fn ns_per_sample(run: &Run, process: &Process, account: Account, pieces: &[Sample]) -> Option<f64> {
    let series = process.series.get(&execution_metric(run)?)?;
    if account.basis.sees_every_thread() {
        return Some(series.period_ns.unwrap_or(account.resolution_ns) as f64);
    }
    let samples: f64 = series.samples.iter().map(|sample| sample.value).sum();
    Some(total_ns(pieces.iter().filter(|piece| piece.state == State::Running)) / samples)
        .filter(|ns| ns.is_finite())
}

fn account(basis: TimeBasis, resolution_ns: i64) -> Account {
    Account { basis, resolution_ns: resolution_ns.max(1), ns_per_sample: None, at_safepoints: 0.0 }
}

fn span_of(pieces: &[Sample]) -> Option<(i64, i64)> {
    pieces.iter().map(Sample::range).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

fn weighted_ns(piece: &Sample) -> f64 {
    piece.value * piece.duration_ns as f64
}

fn total_ns<'p>(pieces: impl IntoIterator<Item = &'p Sample>) -> f64 {
    pieces.into_iter().map(weighted_ns).sum()
}

fn during(piece: Sample, (start, end): (i64, i64)) -> Sample {
    Sample { time: start, duration_ns: end - start, ..piece }
}

fn in_short_parts(piece: Sample) -> impl Iterator<Item = Sample> {
    let step = LONGEST_PIECE.max(piece.duration_ns / MOST_PARTS);
    (piece.time..piece.end())
        .step_by(step as usize)
        .map(move |start| during(piece, (start, piece.end().min(start + step))))
}

fn note_when_threads_worked(process: &mut Process, pieces: &[Sample]) {
    let mut ranges = vec![Vec::new(); process.threads.len()];
    for piece in pieces.iter().filter(|piece| piece.state != State::Idle) {
        ranges.get_mut(piece.thread as usize).into_iter().for_each(|ranges| ranges.push(piece.range()));
    }
    process
        .threads
        .values_mut()
        .zip(ranges)
        .for_each(|(thread, ranges)| thread.worked = TimeRanges::of(ranges));
}
