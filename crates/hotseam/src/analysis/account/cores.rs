//! The time in which a thread would have run, but was stopped or had no core.

use super::{during, total_ns, weighted_ns};
use crate::analysis::load::Load;
use crate::model::{
    BackgroundCpu, EventKind, Map, NodeId, Process, Run, Sample, State, Task, TimeRanges, Usage,
};

/// How Linux names the JVM's threads, in its 15 characters.
const COLLECTORS: [&str; 7] = ["GC Thread", "G1 ", "ZWorker", "ZDriver", "XWorker", "Shenandoah", "ParGC"];
const COMPILERS: [&str; 3] = ["C1 Compiler", "C2 Compiler", "JVMCI"];
/// Less is the scheduler's ordinary delay, and not worth a slice of its own.
const LEAST_QUEUEING: f64 = 0.02;
/// Less is the error of the scheduler's readings.
const LEAST_PACING: f64 = 0.15;
/// Samples come unevenly, so a few more threads than cores can seem to run.
const OVERBOOKED: f64 = 1.5;
pub const GC_STALL: &str = "<gc stall>";
pub const GC_PAUSE: &str = "<gc pause>";

pub fn split_off_gc(run: &mut Run, process: &Process, slices: Vec<Sample>) -> Vec<Sample> {
    let (pauses, node) = (process.gc_pauses(), run.placeholder_node(GC_PAUSE));
    let (mut stalls, stalled): (Map<u32, Vec<_>>, _) = (Map::default(), run.placeholder_node(GC_STALL));
    process
        .events(EventKind::GcStall)
        .iter()
        .for_each(|stall| stalls.entry(stall.thread).or_default().push(stall.range()));
    let stalls = Map::from_iter(stalls.into_iter().map(|(thread, ranges)| (thread, TimeRanges::of(ranges))));
    let mut split = Vec::with_capacity(slices.len());
    for slice in slices {
        for part in stopped_during(slice, Some(&pauses), node) {
            split.extend(stopped_during(part, stalls.get(&part.thread), stalled));
        }
    }
    split
}

fn stopped_during(slice: Sample, stops: Option<&TimeRanges>, node: NodeId) -> Vec<Sample> {
    let (mut parts, mut start) = (Vec::new(), slice.time);
    // A collection stops a lock's holder too.
    let stops =
        stops.filter(|_| slice.state.needs_a_core() || matches!(slice.state, State::Lock | State::Unknown));
    for stop in stops.into_iter().flat_map(|stops| stops.parts_within(slice.range())) {
        parts.extend([
            during(slice, (start, stop.0)),
            during(Sample { node, state: State::Gc, ..slice }, stop),
        ]);
        start = stop.1;
    }
    parts.push(during(slice, (start, slice.end())));
    parts
}

/// Shenandoah holds allocating threads back with no event. They seem to run, but neither have a core nor want one.
pub fn split_off_pacing(run: &mut Run, process: &Process, slices: &mut Vec<Sample>) {
    if !process.jvm.collector.as_ref().is_some_and(|name| name.contains("Shenandoah")) {
        return;
    }
    let cycles = TimeRanges::of(process.events(EventKind::GcCycle).iter().map(Sample::range));
    let (pauses, node, mut paced) = (process.gc_pauses(), run.placeholder_node(GC_STALL), Vec::new());
    for slice in slices.iter_mut().filter(|slice| slice.state == State::Running) {
        let Some(task) = process
            .threads
            .get_index(slice.thread as usize)
            .and_then(|((os_id, _), _)| process.tasks.get(os_id))
        else {
            continue;
        };
        let Some(usage) = task.usage.get(task.usage.partition_point(|one| one.end < slice.end())) else {
            continue;
        };
        let (window, length) = ((usage.start, usage.end), (usage.end - usage.start) as f64);
        let off_core = length - usage.on_core_ns as f64 - usage.queued_ns as f64 - pauses.within(window);
        let share = off_core.min(cycles.within(window)) / length;
        if share >= LEAST_PACING {
            paced.push(Sample { node, state: State::Gc, value: slice.value * share, ..*slice });
            slice.value *= 1.0 - share;
        }
    }
    slices.append(&mut paced);
}

pub fn split_off_queueing(process: &Process, slices: Vec<Sample>) -> Vec<Sample> {
    let carriers = summed(process.tasks.values().filter(|task| task.name.starts_with("ForkJoinPool-")));
    let running = slices.iter().filter(|slice| slice.state == State::Running);
    let load = Load::of(running.map(|slice| (slice.range(), slice.value)));
    let cores = cores_at_hand(process);
    // The counters lag, and lack a thread that ends before they are read.
    let beyond_the_cores = |slice: &Sample| {
        let cores = cores.filter(|_| slice.state == State::Running)?;
        let around = Load::around(slice.range());
        let threads = load.within(around) / (around.1 - around.0) as f64;
        (threads > OVERBOOKED * cores).then(|| 1.0 - cores / threads)
    };
    let mut split = Vec::new();
    for slice in slices {
        let task = process.threads.get_index(slice.thread as usize).and_then(|((os_id, _), thread)| {
            if thread.is_virtual() { Some(&carriers) } else { process.tasks.get(os_id) }
        });
        let queued = task.filter(|_| slice.state.needs_a_core()).map(|task| queued_share(task, &slice));
        let queued = queued.into_iter().chain(beyond_the_cores(&slice)).reduce(f64::max);
        match queued.filter(|&share| share >= LEAST_QUEUEING) {
            None => split.push(slice),
            Some(share) => split.extend([
                Sample { value: slice.value * (1.0 - share), ..slice },
                Sample { value: slice.value * share, state: State::CpuQueue, ..slice },
            ]),
        }
    }
    split
}

/// A JVM can be told of fewer cores than it gets.
fn cores_at_hand(process: &Process) -> Option<f64> {
    let told = f64::from(process.cores.filter(|_| !process.tasks.is_empty())?);
    let usage = process.tasks.values().flat_map(|task| &task.usage).filter(|one| one.start < one.end);
    let rate = |one: &Usage| one.on_core_ns as f64 / (one.end - one.start) as f64;
    Some(Load::of(usage.map(|one| ((one.start, one.end), rate(one)))).peak().max(told))
}

/// Linux adds a wait for a core only once it is over, so where the slice has no reading the next one tells.
fn queued_share(task: &Task, slice: &Sample) -> f64 {
    let next = task.usage.get(task.usage.partition_point(|one| one.end < slice.end()));
    let window = (slice.time, next.map_or(slice.end(), |next| next.end));
    let queued = task.within(window, |usage| usage.queued_ns);
    queued / (queued + task.within(window, |usage| usage.on_core_ns))
}

/// Of the time that the slices' threads wanted a core, the part in which they had none.
pub fn share_queued(process: &Process, slices: &[Sample]) -> f64 {
    let queued = slices.iter().filter_map(|slice| {
        let task = process.tasks.get(&process.threads.get_index(slice.thread as usize)?.0.0)?;
        Some(weighted_ns(slice) * queued_share(task, slice)).filter(|ns| ns.is_finite())
    });
    queued.sum::<f64>() / total_ns(slices).max(1.0)
}

fn summed<'t>(tasks: impl Iterator<Item = &'t Task>) -> Task {
    let mut by_end: Map<i64, Usage> = Map::default();
    for usage in tasks.flat_map(|task| &task.usage) {
        let sum = by_end.entry(usage.end).or_insert(Usage {
            start: usage.start,
            end: usage.end,
            ..Usage::default()
        });
        sum.on_core_ns = sum.on_core_ns.saturating_add(usage.on_core_ns);
        sum.queued_ns = sum.queued_ns.saturating_add(usage.queued_ns);
    }
    let mut usage = Vec::from_iter(by_end.into_values());
    usage.sort_by_key(|usage| usage.end);
    Task { name: String::new(), usage }
}

pub fn background_cpu(process: &Process) -> BackgroundCpu {
    let recorded = process.recorded();
    let seconds = |names: &[&str]| {
        let tasks =
            process.tasks.values().filter(|task| names.iter().any(|name| task.name.starts_with(name)));
        let of_task = |task: &Task| {
            recorded.iter().map(|range| task.within(range, |usage| usage.on_core_ns)).sum::<f64>()
        };
        tasks.map(|task| of_task(task) / 1e9).reduce(|a, b| a + b)
    };
    // That thread collects during pauses. At other times it spins, until the last thread has reached a safepoint.
    let paused = process
        .events(EventKind::GcPause)
        .iter()
        .fold(0.0, |sum, pause| sum + pause.duration_ns as f64 / 1e9);
    let in_pauses = seconds(&["VM Thread"]).map(|all| all.min(paused));
    BackgroundCpu {
        gc: seconds(&COLLECTORS).into_iter().chain(in_pauses).reduce(|a, b| a + b),
        jit: seconds(&COMPILERS),
    }
}
