//! SystemDS's parfor loops from a recording alone. Every execution starts new threads, which end with its work.

use hotseam_trace::parfor::{Stat, Value};

use super::jvm_activity::add_jvm_activity;
use super::milliseconds;
use crate::analysis::facts::jit::ProcessProfile;
use crate::model::engine::{LoopKind, LoopSource, ParallelLoop, Task, Worker};
use crate::model::{Basis, EventKind, Map, Sample, State, Thread, Time, Timeline, jvm_names};

pub fn is_worker(profile: &ProcessProfile, thread: &Thread) -> bool {
    let starter = thread.started_in.into_iter().flat_map(|node| profile.run.tree.stack(node)).take(3);
    thread.name == "PARFOR"
        || starter
            .map(|node| profile.name(profile.run.frame(node).function))
            .any(|name| name.ends_with(".executeLocalParFor"))
}

pub fn find(profile: &ProcessProfile) -> Vec<ParallelLoop> {
    let Some((_, recording_end)) = profile.process.span() else { return Vec::new() };
    let threads =
        profile.process.threads.iter().zip(0u32..).filter(|((_, thread), _)| is_worker(profile, thread));
    let mut threads: Vec<_> = threads
        .filter_map(|((&(_, id), thread), index)| Some((thread.started?, id, index, thread)))
        .collect();
    threads.sort_by_key(|&(started, id, ..)| (started, id));
    let mut calls: Map<u32, Vec<&Sample>> = Map::default();
    profile
        .process
        .events(EventKind::TracedCall)
        .iter()
        .for_each(|call| calls.entry(call.thread).or_default().push(call));
    calls.values_mut().for_each(|calls| calls.sort_by_key(|call| call.time));
    let calls_of =
        |thread: Option<u32>| thread.and_then(|thread| calls.get(&thread)).map_or(&[][..], Vec::as_slice);

    let (mut loops, mut starters) = (Vec::<ParallelLoop>::new(), Vec::new());
    // The loop that each thread started last, and the one in which each works.
    let (mut last_started, mut working_in): (Map<Option<u32>, usize>, Map<u32, usize>) = Default::default();
    for (started, id, index, thread) in threads {
        let running = last_started
            .get(&thread.parent)
            .copied()
            .filter(|&one| loops[one].span().is_some_and(|(_, end)| started < end));
        let position = running.unwrap_or_else(|| {
            let parent = thread.parent.and_then(|parent| working_in.get(&parent).copied());
            let name = if parent.is_some() { "inner parfor" } else { "parfor" };
            loops.push(ParallelLoop {
                parent,
                ..ParallelLoop::new(LoopKind::Parfor, name, LoopSource::Recording)
            });
            starters.push(thread.parent);
            loops.len() - 1
        });
        last_started.insert(thread.parent, position);
        working_in.insert(index, position);
        let (ended, basis) =
            thread.ended.map_or((recording_end, Basis::LowerBound), |ended| (ended, Basis::Measured));
        let mut worker = Worker {
            name: format!("{} #{id}", thread.name),
            thread: Some(index),
            timeline: Timeline::of(State::Running, [(started, ended.max(started))]),
            busy_basis: basis,
            ..Worker::default()
        };
        worker.stats.set(Stat::PARWRK_EXEC_T, milliseconds((ended - started).max(0)), basis);
        worker.tasks = named(profile, calls_of(Some(index)), "executeTask").map(task).collect();
        loops[position].workers.push(worker);
    }
    for (one, starter) in loops.iter_mut().zip(starters) {
        one.workers.sort_by(|a, b| (a.name.len(), &a.name).cmp(&(b.name.len(), &b.name)));
        add_statistics(one, profile, calls_of(starter));
        add_jvm_activity(one, profile);
    }
    loops
}

fn named<'c>(
    profile: &ProcessProfile,
    calls: &[&'c Sample],
    method: &str,
) -> impl DoubleEndedIterator<Item = &'c Sample> + Clone {
    calls
        .iter()
        .copied()
        .filter(move |call| jvm_names::split(profile.name(profile.run.frame(call.node).function)).1 == method)
}

fn task(call: &Sample) -> Task {
    let mut task = Task { start: Some(call.time), ..Task::default() };
    task.stats.set(Stat::PARWRK_TASK_T, milliseconds(call.duration_ns), Basis::Measured);
    task
}

/// `calls` are the traced ones of the thread that started the loop.
fn add_statistics(one: &mut ParallelLoop, profile: &ProcessProfile, calls: &[&Sample]) {
    let Some((from, to)) = one.span() else { return };
    one.stats.set(Stat::PARFOR_NUMTHREADS, Value::Count(one.workers.len() as u64), Basis::Measured);
    one.stats.set(Stat::PARFOR_EXECMODE, Value::Name("LOCAL".into()), Basis::Measured);
    one.stats.set(Stat::PARFOR_WAIT_EXEC_T, milliseconds(to - from), Basis::Estimated);
    let tasks: usize = one.workers.iter().map(|worker| worker.tasks.len()).sum();
    if tasks > 0 {
        one.stats.set(Stat::PARFOR_NUMTASKS, Value::Count(tasks as u64), Basis::Measured);
        one.workers.iter_mut().for_each(|worker| {
            worker.stats.set(Stat::PARWRK_NUMTASKS, Value::Count(worker.tasks.len() as u64), Basis::Measured)
        });
    }

    let end = |call: &Sample| call.time + call.duration_ns;
    let Some(whole) =
        named(profile, calls, "executeLocalParFor").rfind(|call| call.time <= from && end(call) >= to)
    else {
        return;
    };
    let previous_end = named(profile, calls, "executeLocalParFor")
        .map(end)
        .rfind(|&time| time <= whole.time)
        .unwrap_or(Time::MIN);
    let own = &calls[calls.partition_point(|call| call.time < previous_end)
        ..calls.partition_point(|call| call.time <= end(whole))];
    // The optimiser has two overloads, one inside the other.
    let phases = [
        (Stat::OPT_T, "optimize", Time::max as fn(_, _) -> _, Basis::Measured),
        (Stat::PARFOR_INIT_DATA_T, "handleDataPartitioning", Time::saturating_add, Basis::Measured),
        (Stat::PARFOR_INIT_PARWRK_T, "createParallelWorker", Time::saturating_add, Basis::LowerBound),
        (Stat::PARFOR_INIT_TASKS_T, "createTasks", Time::max, Basis::Measured),
        (Stat::PARFOR_WAIT_RESULTS_T, "consolidateAndCheckResults", Time::saturating_add, Basis::Measured),
    ];
    for (stat, method, combine, basis) in phases {
        if let Some(time) = named(profile, own, method).map(|call| call.duration_ns).reduce(combine) {
            one.stats.set(stat, milliseconds(time), basis);
        }
    }
}
