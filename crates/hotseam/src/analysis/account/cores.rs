//! The time in which a thread would have run, but was stopped or had no core.

use super::during;
use crate::model::{BackgroundCpu, Map, Process, Run, Sample, State, Task, Usage};

/// How Linux names the JVM's threads, in its 15 characters.
const COLLECTORS: [&str; 8] =
    ["GC Thread", "G1 ", "ZWorker", "ZDriver", "XWorker", "Shenandoah", "ParGC", "VM Thread"];
const COMPILERS: [&str; 3] = ["C1 Compiler", "C2 Compiler", "JVMCI"];
/// Less is the scheduler's ordinary delay, and not worth a piece of its own.
const LEAST_QUEUEING: f64 = 0.02;

/// Also drops the idle pieces.
pub fn split_off_gc(run: &mut Run, process: &Process, pieces: Vec<Sample>) -> Vec<Sample> {
    let (pauses, node) = (process.gc_pauses(), run.placeholder_node("<gc pause>"));
    let mut split = Vec::with_capacity(pieces.len());
    for piece in pieces.into_iter().filter(|piece| piece.state != State::Idle) {
        let mut start = piece.time;
        if piece.state.needs_a_core() || piece.state == State::Unknown {
            for pause in pauses.parts_within(piece.range()) {
                split.extend([
                    during(piece, (start, pause.0)),
                    during(Sample { node, state: State::Gc, ..piece }, pause),
                ]);
                start = pause.1;
            }
        }
        split.push(during(piece, (start, piece.end())));
    }
    split
}

pub fn split_off_queueing(process: &Process, pieces: impl Iterator<Item = Sample>) -> Vec<Sample> {
    let carriers = summed(process.tasks.values().filter(|task| task.name.starts_with("ForkJoinPool-")));
    let mut split = Vec::new();
    for piece in pieces {
        let task = process.threads.get_index(piece.thread as usize).and_then(|((os_id, _), thread)| {
            if thread.is_virtual() { Some(&carriers) } else { process.tasks.get(os_id) }
        });
        let queued = task.filter(|_| piece.state.needs_a_core()).map(|task| queued_share(task, &piece));
        match queued.filter(|&share| share >= LEAST_QUEUEING) {
            None => split.push(piece),
            Some(share) => split.extend([
                Sample { value: piece.value * (1.0 - share), ..piece },
                Sample { value: piece.value * share, state: State::CpuQueue, ..piece },
            ]),
        }
    }
    split
}

/// Linux adds a wait for a core only once it is over, so where the piece has no reading the next one tells.
fn queued_share(task: &Task, piece: &Sample) -> f64 {
    let next = task.usage.get(task.usage.partition_point(|one| one.end < piece.end()));
    let window = (piece.time, next.map_or(piece.end(), |next| next.end));
    let queued = task.within(window, |usage| usage.queued_ns);
    queued / (queued + task.within(window, |usage| usage.on_core_ns))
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
    let window = process.narrowing.window.unwrap_or((i64::MIN, i64::MAX));
    let seconds = |names: &[&str]| {
        let tasks =
            process.tasks.values().filter(|task| names.iter().any(|name| task.name.starts_with(name)));
        tasks.map(|task| task.within(window, |usage| usage.on_core_ns) / 1e9).reduce(|a, b| a + b)
    };
    BackgroundCpu { gc: seconds(&COLLECTORS), jit: seconds(&COMPILERS) }
}
