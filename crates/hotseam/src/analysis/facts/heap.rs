//! What the collections say of the heap.

use crate::analysis::statistics::median;
use crate::model::{EventKind, Map, Process, SECOND, Sample, Time, TimeRanges};

const PARTS: i64 = 5;

/// The least that the later half of the collections left in use. Unless one of them collected the old
/// generation, that may be mostly garbage, and so says nothing.
pub fn kept_bytes(process: &Process) -> Option<u64> {
    let halfway = median(process.events(EventKind::GcPause).iter().map(|pause| pause.time))?;
    process.events(EventKind::OldGcPause).iter().find(|pause| pause.time >= halfway)?;
    process
        .events(EventKind::HeapAfterGc)
        .iter()
        .filter(|used| used.time >= halfway)
        .map(|used| used.value as u64)
        .min()
}

/// With these flags a JVM ends before it throws the error, and says nothing to its agents.
fn exited_on_a_full_heap(process: &Process) -> bool {
    const FULL: f64 = 0.85;
    let flags = process.jvm.flags.as_deref().unwrap_or("");
    let readings =
        [EventKind::EarlyHeap, EventKind::HeapAfterGc].into_iter().flat_map(|kind| process.events(kind));
    let last = readings.max_by_key(|used| used.time).zip(process.jvm.max_heap_bytes);
    ["-XX:+ExitOnOutOfMemoryError", "-XX:+CrashOnOutOfMemoryError"].iter().any(|flag| flags.contains(flag))
        && process.sampler_came_first
        && process.exit.is_none()
        && last.is_some_and(|(used, max)| used.value >= FULL * max as f64)
}

/// Whether the JVM ended within moments of an `OutOfMemoryError`.
pub fn died_of_a_full_heap(process: &Process) -> bool {
    let (last_error, last_tick) =
        (process.events(EventKind::OutOfMemory).last(), process.events(EventKind::Tick).last());
    // With its heap still full, a JVM cannot even say that it ends. Only an attach can stop before the JVM does.
    exited_on_a_full_heap(process)
        || (process.exit.is_some() || !process.was_running_before())
            && last_error.zip(last_tick).is_some_and(|(error, tick)| tick.time - error.time < 2 * SECOND)
}

/// From the heap's growth between collections, which every JDK records.
pub fn bytes_per_second(process: &Process) -> Option<f64> {
    let mut readings =
        [process.events(EventKind::HeapBeforeGc), process.events(EventKind::HeapAfterGc)].concat();
    readings.sort_by_key(|used| used.time);
    let growth: f64 = readings.windows(2).map(|pair| (pair[1].value - pair[0].value).max(0.0)).sum();
    let recorded =
        TimeRanges::of(process.spans.iter().copied()).within((readings.first()?.time, readings.last()?.time));
    (growth > 0.0 && recorded > 0.0).then(|| growth / recorded * 1e9)
}

/// The least that any collection left in use, in each fifth of the recording. A fifth with no collection is left out.
pub fn floors(process: &Process) -> Vec<(Time, f64)> {
    let Some((start, end)) = process.span() else { return Vec::new() };
    let step = (end.saturating_sub(start) / PARTS).max(1);
    let floor = |part: i64| {
        let readings =
            [EventKind::EarlyHeap, EventKind::HeapAfterGc].into_iter().flat_map(|kind| process.events(kind));
        let within = readings.filter(|used| (used.time.saturating_sub(start) / step).min(PARTS - 1) == part);
        within.map(|used| (used.time, used.value)).min_by(|a, b| a.1.total_cmp(&b.1))
    };
    (0..PARTS).filter_map(floor).collect()
}

/// A thread's first sample weighs all that it allocated before the recording began.
pub fn without_first_of_each_thread(samples: &[Sample]) -> impl Iterator<Item = &Sample> {
    let mut first: Map<u32, i64> = Map::default();
    samples.iter().for_each(|one| {
        _ = first.entry(one.thread).and_modify(|time| *time = one.time.min(*time)).or_insert(one.time)
    });
    samples.iter().filter(move |one| first[&one.thread] != one.time)
}
