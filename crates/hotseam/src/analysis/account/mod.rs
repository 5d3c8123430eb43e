//! The time account: every moment of a process's threads in one state, and all that is not idle as the metric `wall`.
//!
//! The steps pass on slices: samples whose duration is a stretch of one thread's time, and whose value is its weight.

mod below_java;
mod chains;
mod clock;
mod cores;
mod critical;
mod from_dumps;
mod from_events;
mod from_samples;
mod idle;
mod labels;
mod native;
mod native_path;
mod path;
mod request_path;
mod request_time;
mod running;
mod stalls;
#[cfg(test)]
mod tests;
mod waits;
mod wakers;

pub use cores::{GC_STALL, background_cpu};
pub use critical::MOST_WORK_OFF_THE_PATH;
pub use request_time::{Route, routes};
pub use waits::{event_loops, is_idle_in, waits_for_a_carrier};

use self::path::Step;
use self::request_path::RequestStep;
use self::wakers::Wakers;
use crate::analysis::periods::execution_metric;
use crate::model::{
    Account, EventKind, MILLISECOND, Metric, NOT_SAMPLED, Process, Run, Runtime, Sample, Sampler, State,
    TimeBasis, TimeRanges, Unit, measures,
};

/// Queueing for a core, and how many threads work side by side, are judged for each part of this length.
const LONGEST_SLICE: i64 = 100 * MILLISECOND;
/// A wait of days, or a damaged duration, is cut into no more than this.
const MOST_PARTS: i64 = 1000;

/// Must come before any selection, since one thread's state is told from what the others do.
pub fn with_account(mut whole: Run) -> Run {
    let run = &mut whole;
    let mut native = native::slices(run).into_iter();
    let mut paths = vec![None; run.processes.len()];
    for (index, path) in paths.iter_mut().enumerate() {
        let mut process = std::mem::take(&mut run.processes[index]);
        match native.next().flatten() {
            _ if process.series_from(Sampler::Account).is_some() => {}
            Some((account, mut slices)) => {
                *path = native_path::of_threads(run, &mut process, &mut slices);
                note_when_threads_worked(&mut process, &slices);
                keep(run, &mut process, account, slices.into_iter().flat_map(in_short_parts).collect());
            }
            None if process.runtime == Runtime::Jvm => *path = add_to(run, &mut process),
            None => {}
        }
        run.processes[index] = process;
    }
    // A Spark job's path goes through its stages. The JVM's main thread may only wait for a script.
    if run.engine.has_spark_log {
        paths.fill(None);
    }
    critical::join(&mut run.processes, &mut paths);
    native_path::through_ranks(run, &mut paths);
    for (index, path) in paths.into_iter().enumerate().filter_map(|(index, path)| Some((index, path?))) {
        let metric =
            run.intern_metric(Metric { name: measures::CRITICAL.into(), unit: Unit::Nanoseconds, rank: 0 });
        let series = run.processes[index].series_mut(metric, Sampler::Path);
        (series.samples, series.timed) = (in_nanoseconds(path), true);
    }
    whole
}

/// Each slice with its state, and the steps of the critical path and of the requests.
fn with_states(
    run: &mut Run,
    process: &mut Process,
    mut slices: Vec<Sample>,
) -> (Vec<Sample>, Option<Vec<Step>>, Vec<RequestStep>) {
    slices.retain(|slice| {
        process.threads.get_index(slice.thread as usize).is_some_and(|(_, one)| !one.name.starts_with("JFR "))
    });
    let for_initialisers = stalls::explain(run, process, &mut slices);
    process.waits.extend(for_initialisers);
    let mut all = waits::read_stacks(run, slices);
    let wakers = Wakers::of(process, &all);
    let sampled = if process.waits.is_empty() { Vec::new() } else { chains::sample(&wakers, &all) };
    idle::settle(run, process, &wakers, &chains::reasons(&wakers, &all, &sampled), &mut all);
    let of_requests = request_path::steps(process, &wakers, &all);
    let (steps, chains) =
        (path::steps(process, &wakers, &mut all), chains::events(run, &wakers, &all, &sampled));
    process.events.insert(EventKind::Chain, chains);
    (all.into_iter().map(|seen| seen.slice).collect(), steps, of_requests)
}

fn in_nanoseconds(mut slices: Vec<Sample>) -> Vec<Sample> {
    slices.iter_mut().for_each(|slice| slice.value = weighted_ns(slice).round());
    slices.retain(|slice| slice.value > 0.0);
    slices
}

/// Gives the slices of its critical path.
fn add_to(run: &mut Run, process: &mut Process) -> Option<Vec<Sample>> {
    let (mut account, seen) = from_samples::slices(run, process)
        .or_else(|| from_dumps::slices(process))
        .or_else(|| from_events::slices(run, process))?;
    if process.spans.is_empty() {
        process.spans.extend(span_of(&seen));
    }
    let (mut slices, steps, of_requests) = with_states(run, process, seen);
    if !account.basis.sees_every_thread() {
        from_events::add_unseen_time(run, process, account, &mut slices);
    }
    note_when_threads_worked(process, &slices);
    let idle = slices.extract_if(.., |slice| slice.state == State::Idle).collect();
    process.events.insert(EventKind::Idle, idle);
    slices = cores::split_off_gc(run, process, slices);
    if account.basis == TimeBasis::ThreadSamples {
        slices = running::with_jfr_stacks(run, process, slices, &mut account);
    } else {
        account.ns_per_sample = ns_per_sample(run, process, account, &slices);
    }
    // Dumps know nothing of what changes within a slice, which can be minutes long.
    if account.basis != TimeBasis::ThreadDumps {
        slices = slices.into_iter().flat_map(in_short_parts).collect();
    }
    cores::split_off_pacing(run, process, &mut slices);
    slices = cores::split_off_queueing(process, slices);
    // That a thread ran says nothing of what it ran, where neither the sampler nor JFR took its stack.
    let unsampled = slices
        .iter_mut()
        .filter(|slice| slice.state == State::Running && run.names(slice.node).next() == Some(NOT_SAMPLED));
    unsampled.for_each(|slice| slice.state = State::Unknown);
    labels::add(run, process, &mut slices);
    if process.is_from_perf {
        slices = below_java::continued(run, process, slices);
    }
    request_time::add_bare_stacks(run, process);
    process.requests.observations = request_path::observations(run, process, of_requests, &slices);
    process.requests.are_the_path = request_path::is_a_service(process, &slices, steps.is_some());
    let path = if process.requests.are_the_path {
        Some(request_time::path(run, process))
    } else {
        steps.map(|steps| critical::slices(run, &steps, &slices))
    };
    keep(run, process, account, slices);
    path
}

fn keep(run: &mut Run, process: &mut Process, account: Account, slices: Vec<Sample>) {
    // An account that is derived from another profiler's samples is an estimate, so those stay the default.
    let is_measured =
        matches!(account.basis, TimeBasis::ThreadSamples | TimeBasis::PerfEvents | TimeBasis::ThreadDumps);
    let wall = Metric {
        name: measures::WALL.into(),
        unit: Unit::Nanoseconds,
        rank: if is_measured { 0 } else { u32::MAX },
    };
    let series = process.series_mut(run.intern_metric(wall), Sampler::Account);
    (series.samples, series.timed) = (in_nanoseconds(slices), true);
    process.account = Some(account);
}

fn ns_per_sample(run: &Run, process: &Process, account: Account, slices: &[Sample]) -> Option<f64> {
    let series = process.series.get(&execution_metric(run)?)?;
    if account.basis.sees_every_thread() {
        return Some(series.period_ns.unwrap_or(account.resolution_ns) as f64);
    }
    let samples: f64 = series.samples.iter().map(|sample| sample.value).sum();
    Some(total_ns(slices.iter().filter(|slice| slice.state == State::Running)) / samples)
        .filter(|ns| ns.is_finite())
}

fn account(basis: TimeBasis, resolution_ns: i64) -> Account {
    Account { basis, resolution_ns: resolution_ns.max(1), ns_per_sample: None, at_safepoints: 0.0 }
}

fn span_of(slices: &[Sample]) -> Option<(i64, i64)> {
    slices.iter().map(Sample::range).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

fn weighted_ns(slice: &Sample) -> f64 {
    slice.value * slice.duration_ns as f64
}

fn total_ns<'p>(slices: impl IntoIterator<Item = &'p Sample>) -> f64 {
    slices.into_iter().map(weighted_ns).sum()
}

fn during(slice: Sample, (start, end): (i64, i64)) -> Sample {
    Sample { time: start, duration_ns: end - start, ..slice }
}

fn in_short_parts(slice: Sample) -> impl Iterator<Item = Sample> {
    let step = LONGEST_SLICE.max(slice.duration_ns / MOST_PARTS);
    (slice.time..slice.end())
        .step_by(step as usize)
        .map(move |start| during(slice, (start, slice.end().min(start + step))))
}

fn note_when_threads_worked(process: &mut Process, slices: &[Sample]) {
    let mut ranges = vec![Vec::new(); process.threads.len()];
    for slice in slices.iter().filter(|slice| slice.state != State::Idle) {
        ranges.get_mut(slice.thread as usize).into_iter().for_each(|ranges| ranges.push(slice.range()));
    }
    process
        .threads
        .values_mut()
        .zip(ranges)
        .for_each(|(thread, ranges)| thread.worked = TimeRanges::of(ranges));
}
