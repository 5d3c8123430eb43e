//! Why a thread that the JVM calls running was not on a core: a class that another thread initialises, or a safepoint.

use crate::model::{
    Ending, EventKind, MILLISECOND, Process, Run, Sample, State, Task, TimeRanges, Wait, jvm_names,
};

/// A shorter one may be chance: a thread that mostly waits, and was seen running twice.
const LEAST_NS: i64 = 40 * MILLISECOND;
/// With this part of a stall spent in the queue for a core, it is taken to be that.
const QUEUED: f64 = 0.3;

/// Settles the state of each slice that stood still, and gives the waits for initialisers. Any other counts as running.
pub fn explain(run: &Run, process: &Process, slices: &mut [Sample]) -> Vec<Wait> {
    let had_no_core = |slice: &Sample| {
        // Linux adds a wait for a core only once it is over.
        let window = (slice.time, slice.end().saturating_add(200 * MILLISECOND));
        // Linux keeps the first 15 bytes of a thread's name, which JDK 8 does not give it.
        let name = &process.threads[slice.thread as usize].name;
        let is_own =
            |task: &Task| task.name == *name || task.name.len() >= 14 && name.starts_with(&task.name);
        let is_known = process.tasks.values().any(is_own);
        process
            .tasks
            .values()
            .filter(|task| !is_known || is_own(task))
            .map(|task| task.within(window, |usage| usage.queued_ns))
            .sum::<f64>()
            > QUEUED * slice.duration_ns as f64 + LEAST_NS as f64 / 4.0
    };
    let initialises = |slice: &Sample| run.names(slice.node).any(|name| name.ends_with(".<clinit>"));
    let is_long = |slice: &&Sample| slice.duration_ns >= LEAST_NS;
    let long_initialisers =
        Vec::from_iter(slices.iter().filter(is_long).filter(|slice| initialises(slice)).copied());
    // A virtual thread has no clock of its own to show that it stands still. But it cannot run in a class that is not ready.
    let is_in_unready_class = |slice: &Sample| {
        let class = run.names(slice.node).next().map(|name| jvm_names::split(name).0);
        long_initialisers.iter().any(|other| {
            other.thread != slice.thread
                && (other.time..other.end()).contains(&slice.time.midpoint(slice.end()))
                && run.names(other.node).any(|name| name.strip_suffix(".<clinit>") == class)
        })
    };
    // Some of the JVM's own threads wait within it, and always seem to run.
    let is_the_jvms = |slice: &Sample| {
        process.threads[slice.thread as usize].is_daemon
            && !run
                .tree
                .stack(slice.node)
                .any(|node| run.symbols.origin(run.frame(node).function).is_program())
    };
    let is_stalled = |slice: &Sample| {
        is_long(&slice)
            && match slice.state {
                State::Safepoint => !is_the_jvms(slice) && !had_no_core(slice),
                State::Running => {
                    process.threads[slice.thread as usize].is_virtual() && is_in_unready_class(slice)
                }
                _ => false,
            }
    };
    let stalled = Vec::from_iter(slices.iter().copied().enumerate().filter(|(_, slice)| is_stalled(slice)));
    slices
        .iter_mut()
        .filter(|slice| slice.state == State::Safepoint)
        .for_each(|slice| slice.state = State::Running);

    let initialisers =
        Vec::from_iter(slices.iter().filter(|slice| !stalled.is_empty() && initialises(slice)).copied());
    let safepoints = TimeRanges::of(process.events(EventKind::SlowSafepoint).iter().map(Sample::range));
    let mut waits = Vec::new();
    for &(index, slice) in &stalled {
        let middle = slice.time + slice.duration_ns / 2;
        let is_beside =
            |other: &&Sample| other.thread != slice.thread && (other.time..other.end()).contains(&middle);
        // A thread that waits for a superclass has claimed the subclass, though no initialiser is on its stack yet.
        let claimant =
            || stalled.iter().map(|(_, other)| other).find(is_beside).filter(|_| initialises(&slice));
        if safepoints.within(slice.range()) > slice.duration_ns as f64 / 2.0 {
            slices[index].state = State::Safepoint;
        } else if let Some(other) = initialisers.iter().find(is_beside).or_else(claimant) {
            slices[index].state = State::Thread;
            let (start, end) = slice.range();
            waits.push(Wait {
                thread: slice.thread,
                start,
                end,
                ending: Ending::Holder,
                waker: Some((other.thread, end)),
                sent: None,
            });
        }
    }
    waits
}
