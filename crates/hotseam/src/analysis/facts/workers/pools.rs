//! Threads that share a job, from their samples: a pool, or plain threads that are alike.
//!
//! A pool in which one thread works may have a straggler, or just little to do. Only a batch tells them apart:
//! several workers start together, and some then stand idle while another goes on.

use hotseam_trace::parfor::{Stat, Value};

use super::jvm_activity::add_jvm_activity;
use super::parfor_threads;
use crate::analysis::account::is_idle_in;
use crate::analysis::facts::blame::sums;
use crate::analysis::facts::jit::{ProcessProfile, Tier};
use crate::analysis::nearest::Nearest;
use crate::model::engine::{LoopKind, LoopSource, ParallelLoop, Worker};
use crate::model::{
    Basis, EventKind, FunctionId, MILLISECOND, Map, OrderedMap, Origin, State, Thread, Time, TimeRanges,
    Timeline, measures,
};

/// Samples get lost, so a thread counts as busy across a gap of this many periods.
const BRIDGED_PERIODS: i64 = 6;
const USUAL_PERIOD: Time = 20 * MILLISECOND;
/// A pool with less of the samples is housekeeping.
const LEAST_SHARE: f64 = 0.05;
const RUN_LOOPS: [&str; 2] =
    ["java.util.concurrent.ThreadPoolExecutor.runWorker", "java.util.concurrent.ForkJoinPool.runWorker"];

/// No warm-up lasts this long, and threads that only happen to be alike seldom start together and go on for so long.
const LONG_BATCH: Time = 1000 * MILLISECOND;

#[derive(PartialEq, Eq, Hash)]
enum Team<'p> {
    Pool(&'p str),
    /// Plain threads, or executors of one thread each, with one name but for its digits and one main method.
    Alike(String, FunctionId),
}

pub fn find(profile: &ProcessProfile) -> Vec<ParallelLoop> {
    let period =
        profile.series.and_then(|series| series.period_ns).unwrap_or(USUAL_PERIOD).min(1000 * MILLISECOND);
    let mut in_pool = vec![false; profile.contexts.all.len()];
    for (position, context) in profile.contexts.all.iter().enumerate() {
        in_pool[position] = context.parent.is_some_and(|parent| in_pool[parent as usize])
            || RUN_LOOPS.contains(&profile.name(context.frame.function));
    }
    let mut times: Map<u32, Vec<Time>> = Map::default();
    profile
        .contexts
        .samples
        .iter()
        .filter(|sample| in_pool[sample.context as usize])
        .for_each(|sample| times.entry(sample.thread).or_default().push(sample.time));
    // A worker with little to do may only ever be seen waiting for it.
    let mut is_workers = Map::default();
    for seen in profile.process.events(EventKind::ThreadSeen) {
        let is_in_loop = || profile.run.names(seen.node).any(|name| RUN_LOOPS.contains(&name));
        if *is_workers.entry(seen.node).or_insert_with(is_in_loop)
            && !profile.process.threads[seen.thread as usize].left_out
        {
            times.entry(seen.thread).or_default();
        }
    }
    // A worker in native code is not idle, unless it only waits there, as for a child process to end.
    let native =
        profile.run.metric_named(measures::NATIVE).and_then(|metric| profile.process.series.get(&metric));
    native
        .iter()
        .flat_map(|series| &series.samples)
        .filter(|sample| !profile.run.names(sample.node).take(1).any(is_idle_in))
        .for_each(|sample| times.get_mut(&sample.thread).into_iter().for_each(|own| own.push(sample.time)));

    let sampled: Map<u32, usize> = times.iter().map(|(&thread, own)| (thread, own.len())).collect();
    // A short task may never be sampled, but its worker's waits show when it began and ended.
    let mut parks: Map<u32, Vec<(Time, Time)>> = Map::default();
    let waits =
        profile.run.metric_named(measures::PARK).and_then(|metric| profile.process.series.get(&metric));
    for wait in waits.iter().flat_map(|series| &series.samples) {
        let Some(own) = times.get_mut(&wait.thread) else { continue };
        let end = wait.time + wait.value as Time;
        own.extend([wait.time, end]);
        parks.entry(wait.thread).or_default().push((wait.time, end));
    }
    // A worker that is blocked on a lock, or stopped for a collection, gives no samples but has work.
    let mut blocked: Map<u32, Vec<(Time, Time)>> = Map::default();
    for wait in profile.run.timed_samples(profile.process, measures::LOCK).unwrap_or_default() {
        let Some(own) = times.get_mut(&wait.thread) else { continue };
        let end = wait.time + wait.value as Time;
        own.extend([wait.time, end]);
        blocked.entry(wait.thread).or_default().push((wait.time, end));
    }
    let pauses = profile.process.gc_pauses();
    let is_sampled = !profile.process.events(EventKind::ThreadSeen).is_empty();

    let in_pools = profile.process.threads.values().zip(0..).filter(|(_, index)| times.contains_key(index));
    let (jobs, sizes) = (jobs(profile), sums(in_pools.map(|(thread, _)| (thread.pool(), 1.0))));

    let mut pools: OrderedMap<Team, Vec<Worker>> = OrderedMap::default();
    for (thread, index) in profile.process.threads.values().zip(0..) {
        let (times, job) = (times.remove(&index), jobs.get(&index).copied());
        let team = match job {
            _ if parfor_threads::is_worker(profile, thread) => continue,
            _ if times.is_some() && sizes[thread.pool()] > 1.0 => Team::Pool(thread.pool()),
            Some((method, _)) if !thread.is_virtual() && !thread.left_out => {
                Team::Alike(thread.name.replace(|c: char| c.is_ascii_digit(), ""), method)
            }
            _ => continue,
        };
        let blocked = TimeRanges::of(blocked.remove(&index).unwrap_or_default());
        let held_up = |gap| blocked.within(gap).max(pauses.within(gap)) as Time;
        let parks = parks.remove(&index).unwrap_or_default();
        let busy = if is_sampled {
            sampled_intervals(profile, thread, &parks)
        } else {
            intervals(times.unwrap_or_default(), parks, period, held_up)
        };
        if busy.is_empty() {
            continue;
        }
        let worker = Worker {
            name: thread.name.clone(),
            thread: Some(index),
            timeline: Timeline::of(State::Running, busy),
            busy_basis: Basis::Estimated,
            hottest: job.filter(|&(_, state)| !state.is_runnable()).map(|(method, _)| method),
            ..Worker::default()
        };
        pools.entry(team).or_default().push(worker);
    }
    let samples_of = |workers: &[Worker]| {
        workers.iter().filter_map(|worker| sampled.get(&worker.thread?)).sum::<usize>() as f64
    };
    let to_loop = |(team, mut workers): (Team, Vec<Worker>)| {
        workers.sort_by(|a, b| (a.name.len(), &a.name).cmp(&(b.name.len(), &b.name)));
        let mut batches = batches(profile, &workers, period);
        let name = match team {
            Team::Pool(name) => name.trim_end_matches(['-', ' ', '_', '#']),
            Team::Alike(_, method) => profile.name(method),
        };
        if matches!(team, Team::Alike(..)) || samples_of(&workers) < LEAST_SHARE * profile.contexts.total {
            batches.retain(|&(from, to)| to - from >= LONG_BATCH);
            batches.first()?;
        }
        let mut pool = ParallelLoop::new(LoopKind::Pool, name, LoopSource::Recording);
        // A thread that was never sampled is not seen.
        pool.stats.set(Stat::PARFOR_NUMTHREADS, Value::Count(workers.len() as u64), Basis::LowerBound);
        (pool.batches, pool.workers) = (batches, workers);
        add_jvm_activity(&mut pool, profile);
        Some(pool)
    };
    pools.into_iter().filter(|(_, workers)| workers.len() > 1).filter_map(to_loop).collect()
}

/// By thread, the method of the user's and the state that have most of its time. A service's threads share no job.
fn jobs(profile: &ProcessProfile) -> Map<u32, (FunctionId, State)> {
    let (run, process) = (profile.run, profile.process);
    let is_wanted = !process.events(EventKind::ThreadSeen).is_empty() && !process.requests.are_the_path;
    let slices = if is_wanted { process.working_time() } else { &[] };
    let users = Nearest::new(run, |one| run.symbols.origin(one) == Origin::User);
    let mut costs = Vec::from_iter(sums(slices.iter().filter_map(|slice| {
        Some(((slice.thread, (run.frame(users.on(slice.node)?).function, slice.state)), slice.value))
    })));
    costs.sort_by(|a, b| a.1.total_cmp(&b.1));
    costs.into_iter().map(|(job, _)| job).collect()
}

/// A task too short to be sampled still began when its worker started or woke.
fn sampled_intervals(profile: &ProcessProfile, worker: &Thread, parks: &[(Time, Time)]) -> Vec<(Time, Time)> {
    let wakings =
        parks.iter().map(|&(_, end)| end).chain(worker.started).map(|time| (time, time + MILLISECOND));
    let busy = TimeRanges::of(worker.worked.iter().chain(wakings));
    busy.iter().filter_map(|range| profile.process.narrowing.in_window(range)).collect()
}

fn intervals(
    mut times: Vec<Time>,
    mut parks: Vec<(Time, Time)>,
    period: Time,
    held_up: impl Fn((Time, Time)) -> Time,
) -> Vec<(Time, Time)> {
    times.sort_unstable();
    parks.sort_unstable();
    // A busy machine loses long runs of samples, but no parks. Without any, the recording may just not have them.
    let stayed_awake = |from: Time, to: Time| {
        let begun = &parks[..parks.partition_point(|&(start, _)| start < to)];
        !parks.is_empty() && begun.last().is_none_or(|&(_, end)| end <= from)
    };
    times
        .chunk_by(|&a, &b| b - a - held_up((a, b)) <= BRIDGED_PERIODS * period || stayed_awake(a, b))
        .map(|stretch| (stretch[0], stretch[stretch.len() - 1] + period))
        .collect()
}

/// Each runs from a common start until the last of those workers stops, or the next batch begins.
fn batches(profile: &ProcessProfile, workers: &[Worker], period: Time) -> Vec<(Time, Time)> {
    let mut starts: Vec<(Time, Time)> = workers.iter().flat_map(Worker::busy).collect();
    starts.sort_unstable();
    let (mut batches, mut rest) = (Vec::<(Time, Time)>::new(), &starts[..]);
    while let Some(&(from, _)) = rest.first() {
        let together = rest.partition_point(|&(start, _)| start <= from + BRIDGED_PERIODS * period);
        if together < 2.max(workers.len().div_ceil(2)) {
            rest = &rest[1..];
            continue;
        }
        // A worker that went straight on from the last batch is part of this one too.
        let opening = (from, from + BRIDGED_PERIODS * period);
        let ends = workers.iter().filter_map(|worker| {
            worker.busy_within((from, Time::MAX)).next().filter(|&(start, _)| start <= opening.1)
        });
        batches.last_mut().into_iter().for_each(|last| last.1 = last.1.min(from));
        batches.push((from, ends.map(|(_, end)| end).max().unwrap_or(from)));
        rest = &rest[together..];
    }
    // The first task through new code is slow whatever its size.
    let is_warm = |&(from, to): &(Time, Time)| {
        let samples = &profile.contexts.samples;
        let within = &samples[samples.partition_point(|sample| sample.time < from)
            ..samples.partition_point(|sample| sample.time < to)];
        let mostly_waits = to - from >= LONG_BATCH.max(4 * period * within.len() as Time)
            && workers.iter().any(|worker| worker.hottest.is_some());
        mostly_waits
            || 2 * within.iter().filter(|sample| sample.tier == Tier::Interpreted).count() < within.len()
    };
    batches.retain(|batch| batch.1 - batch.0 > 2 * BRIDGED_PERIODS * period && is_warm(batch));
    batches
}

#[cfg(test)]
mod tests {
    use super::intervals;

    #[test]
    fn a_long_gap_is_idle_unless_the_parks_say_otherwise() {
        let times = vec![0, 10, 200, 500, 700];
        assert_eq!(
            intervals(times.clone(), vec![], 10, |_| 0),
            [(0, 20), (200, 210), (500, 510), (700, 710)]
        );
        assert_eq!(intervals(times, vec![(200, 500)], 10, |_| 0), [(0, 210), (500, 710)]);
    }

    #[test]
    fn a_gap_in_which_the_worker_was_held_up_is_not_idle() {
        let held_up = |gap| if gap == (10, 200) { 180 } else { 0 };
        assert_eq!(intervals(vec![0, 10, 200, 500], vec![], 10, held_up), [(0, 210), (500, 510)]);
    }
}
