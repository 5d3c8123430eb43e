//! The deadlock of a pool whose tasks wait for other tasks of the same pool.

use crate::analysis::account::event_loops;
use crate::model::{
    EventKind, Map, OrderedMap, Process, Run, SECOND, Sample, Sampler, State, Time, TimeRanges,
};

/// Nothing but their standing still shows that a pool's tasks wait for each other, so that must last.
const LEAST_NS: Time = SECOND;
const LEAST_DUMPS: i64 = 3;

/// Every thread of a pool waits in a task for a future, while no thread of the process works. Gives those threads, and when.
pub fn starved_pools(run: &Run, process: &Process) -> Vec<(Vec<u32>, (Time, Time))> {
    // With a selector at hand, any other future may be for an answer from the network.
    let dumps = process.series_from(Sampler::ThreadDumps);
    let seen = dumps.map_or(process.events(EventKind::ThreadSeen), |dumps| &dumps.samples);
    let has_selector = std::cell::LazyCell::new(|| !event_loops(run, seen).is_empty());
    let step = process.account.filter(|_| dumps.is_some()).map_or(0, |account| account.resolution_ns);
    let least_ns = LEAST_NS.max(LEAST_DUMPS * step);
    let mut known = Map::default();
    let mut is_for_a_task = |stack| {
        *known.entry(stack).or_insert_with(|| {
            run.names(stack).take(8).any(|name| {
                name.contains("FutureTask.") || name.contains("CompletableFuture.") && !*has_selector
            })
        })
    };
    // Whoever waits for the stuck tasks with a timeout does not work either.
    let is_timed_wait = |stack| run.names(stack).take(8).any(|name| name.contains("Future"));
    let pool_of = |slice: &Sample| process.threads[slice.thread as usize].pool();
    let is_sampled = process.account.is_some_and(|account| account.basis.sees_every_thread());
    let (waiting, working): (Vec<&Sample>, Vec<&Sample>) = process
        .working_time()
        .iter()
        .filter(|_| is_sampled)
        .filter(|slice| slice.state != State::Sleep || !is_timed_wait(slice.node))
        .partition(|slice| slice.state == State::Thread && is_for_a_task(slice.node));
    let mut pools = OrderedMap::<_, Vec<&Sample>>::default();
    waiting
        .into_iter()
        .filter(|slice| !process.threads[slice.thread as usize].is_virtual())
        .for_each(|slice| pools.entry(pool_of(slice)).or_default().push(slice));
    let mut found = Vec::new();
    for (name, slices) in pools.into_iter().take(super::MOST_LOOKED_AT) {
        let free = process.events(EventKind::Idle).iter().filter(|slice| pool_of(slice) == name);
        let moving = TimeRanges::of(
            working
                .iter()
                .copied()
                .filter(|slice| slice.state != State::Thread)
                .chain(free)
                .map(Sample::range),
        );
        for (start, end) in TimeRanges::of(slices.iter().map(|slice| slice.range())).iter() {
            let edges = Vec::from_iter(
                [start]
                    .into_iter()
                    .chain(moving.parts_within((start, end)).flat_map(<[Time; 2]>::from))
                    .chain([end]),
            );
            for range in edges.chunks(2).map(|gap| (gap[0], gap[1])).filter(|gap| gap.1 - gap.0 >= least_ns) {
                let threads = slices
                    .iter()
                    .filter(|slice| (slice.time..slice.end()).contains(&range.0.midpoint(range.1)))
                    .map(|slice| slice.thread)
                    .collect();
                found.push((threads, range));
            }
        }
    }
    found
}
