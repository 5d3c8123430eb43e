//! Parallel loops, stages and pools: who worked, who waited, and what another plan would gain.

mod describe;
mod parfor_threads;
mod pools;
mod replay;
mod stages;
mod stretches;

pub use describe::{LoopReport, Workers, workers};
use hotseam_trace::parfor::{Stat, Value};
pub use stretches::Stretches;

use super::jit::Joined;
use crate::model::engine::{LoopSource, ParallelLoop, Worker};
use crate::model::{Basis, Run, Sample, Time, measures};

/// Every loop of the run, parents first. One that several inputs describe is given once.
fn all_loops(run: &Run, processes: &[Joined]) -> Vec<ParallelLoop> {
    let mut loops = Vec::new();
    for (index, joined) in processes.iter().enumerate() {
        let offset = loops.len();
        let own =
            parfor_threads::find(joined).into_iter().chain(pools::find(joined, run.engine.has_spark_log));
        loops.extend(own.map(|one| ParallelLoop {
            process: Some(index),
            parent: one.parent.map(|parent| parent + offset),
            ..one
        }));
    }
    // The log first: it has the loops' ids, by which the monitor's are then found.
    let mut moved_to = vec![None; run.engine.loops.len()];
    for source in [LoopSource::TraceLog, LoopSource::Monitor, LoopSource::HotseamTrace] {
        let mut unmatched: Vec<usize> =
            (0..loops.len()).filter(|_| source != LoopSource::HotseamTrace).collect();
        for (index, one) in run.engine.loops.iter().enumerate().filter(|(_, one)| one.sources == [source]) {
            let twin = unmatched
                .iter()
                .position(|&known| is_same_loop(&loops[known], one))
                .map(|position| unmatched.remove(position));
            moved_to[index] = twin.or(Some(loops.len()));
            match twin {
                Some(twin) => merge(&mut loops[twin], one),
                None => loops.push(ParallelLoop {
                    parent: one.parent.and_then(|parent| moved_to[parent]),
                    ..one.clone()
                }),
            }
        }
    }
    loops.extend(stages::find(&run.engine.spark_tasks));
    loops
}

/// The sources share no clock and no id, so loops pair up in order, where nothing speaks against it.
fn is_same_loop(known: &ParallelLoop, other: &ParallelLoop) -> bool {
    let life = |worker: &Worker| worker.stats.milliseconds(Stat::PARWRK_EXEC_T);
    let lives_agree = |(a, b): (&Worker, &Worker)| {
        life(a).zip(life(b)).is_none_or(|(a, b)| (a - b).abs() <= 50.0 + 0.05 * a)
    };
    let threads = |one: &ParallelLoop| one.stats.count(Stat::PARFOR_NUMTHREADS);
    let is_named = known.sources != [LoopSource::Recording];
    // The monitor does not show nesting.
    let nesting_agrees =
        other.sources == [LoopSource::Monitor] || known.parent.is_some() == other.parent.is_some();
    (known.kind, threads(known)) == (other.kind, threads(other))
        && nesting_agrees
        && if is_named {
            known.name == other.name
        } else {
            known.workers.iter().zip(&other.workers).all(lives_agree)
        }
}

fn merge(known: &mut ParallelLoop, other: &ParallelLoop) {
    known.name.clone_from(&other.name);
    known.sources.extend(&other.sources);
    known.stats.fill_from(&other.stats);
    // A worker that got no task is not in the log, and then the order does not tell which is which.
    if known.workers.len() != other.workers.len() {
        return;
    }
    for (worker, more) in known.workers.iter_mut().zip(&other.workers) {
        worker.name.clone_from(&more.name);
        worker.stats.fill_from(&more.stats);
        if worker.busy.is_empty() {
            (worker.busy, worker.busy_basis) = (more.busy.clone(), more.busy_basis);
        }
        let shift = worker
            .busy
            .first()
            .zip(more.tasks.first().and_then(|task| task.start))
            .map(|(busy, start)| busy.0 - start);
        if worker.tasks.is_empty() {
            worker.tasks.clone_from(&more.tasks);
            worker
                .tasks
                .iter_mut()
                .for_each(|task| task.start = task.start.map(|start| start + shift.unwrap_or(0)));
        } else if worker.tasks.len() == more.tasks.len() {
            for (task, more) in worker.tasks.iter_mut().zip(&more.tasks) {
                task.stats.fill_from(&more.stats);
                (task.label, task.order) =
                    (task.label.take().or(more.label.clone()), task.order.or(more.order));
                task.iterations_ms.extend(&more.iterations_ms);
            }
        }
        // The log has no end for a worker's last task, but the worker ends with it.
        let last = worker.tasks.last_mut().filter(|task| task.stats.get(Stat::PARWRK_TASK_T).is_none());
        if let (Some(start), Some(task), Some(&(_, end))) =
            (last.as_ref().and_then(|task| task.start), last, worker.busy.last())
        {
            task.stats.set(Stat::PARWRK_TASK_T, milliseconds((end - start).max(0)), Basis::Estimated);
        }
    }
}

fn milliseconds(nanoseconds: Time) -> Value {
    Value::Milliseconds(nanoseconds as f64 / 1e6)
}

/// From the first worker's start to the last one's end.
fn window(workers: &[Worker]) -> Option<(Time, Time)> {
    workers.iter().flat_map(|worker| worker.busy.iter().copied()).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// The part of ordered, disjoint `intervals` that lies in a window.
fn clipped(intervals: &[(Time, Time)], (from, to): (Time, Time)) -> impl Iterator<Item = (Time, Time)> {
    let from_here = &intervals[intervals.partition_point(|&(_, end)| end <= from)..];
    from_here
        .iter()
        .take_while(move |&&(start, _)| start < to)
        .map(move |&(start, end)| (start.max(from), end.min(to)))
}

/// Each wait for a lock, with its length as its value.
fn lock_waits<'r>(joined: &Joined<'r>) -> &'r [Sample] {
    let series =
        joined.run.metric_named(measures::LOCK).and_then(|metric| joined.process.series.get(&metric));
    series.filter(|series| series.timed).map_or(&[], |series| &series.samples)
}

/// When each of a process's threads was blocked on a lock.
fn blocked_by_thread(joined: &Joined) -> Vec<Stretches> {
    let mut waits = vec![Vec::new(); joined.process.threads.len()];
    for wait in lock_waits(joined) {
        waits[wait.thread as usize].push((wait.time, wait.time + wait.value as Time));
    }
    waits.into_iter().map(Stretches::of).collect()
}

/// Adds what the JVM did while a loop ran.
fn add_jvm_activity(one: &mut ParallelLoop, joined: &Joined) {
    let Some((from, to)) = window(&one.workers) else { return };
    let compiles = joined.facts.all.compilations.values().filter_map(|code| code.started.zip(code.finished));
    let compiling =
        compiles.map(|(start, end)| (end.min(to) - start.max(from)).max(0)).fold(0, Time::saturating_add);
    if joined.facts.sees_every_compile() || compiling > 0 {
        let basis = if joined.facts.sees_every_compile() { Basis::Measured } else { Basis::LowerBound };
        one.stats.set(Stat::PARFOR_JITCOMPILE, milliseconds(compiling), basis);
    }
    // With no collection in the whole recording, the event may have been off.
    if !joined.process.gc_pauses.is_empty() {
        let pauses = joined.process.gc_pauses.iter().filter(|pause| (from..to).contains(&pause.start));
        one.stats.set(Stat::PARFOR_JVMGC_COUNT, Value::Count(pauses.clone().count() as u64), Basis::Measured);
        one.stats.set(
            Stat::PARFOR_JVMGC_TIME,
            milliseconds(pauses.map(|pause| pause.duration_ns).fold(0, Time::saturating_add)),
            Basis::Measured,
        );
    }
}
