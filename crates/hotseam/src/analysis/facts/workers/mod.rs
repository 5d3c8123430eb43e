//! Parallel loops, stages and pools: who worked, who waited, and what another plan would gain.

mod describe;
mod jvm_activity;
mod parfor_threads;
mod pools;
mod replay;
mod stages;

pub use describe::{LoopReport, Workers, workers};
use hotseam_trace::parfor::{Stat, Value};
pub use replay::Prediction;

use crate::analysis::facts::blame::costliest;
use crate::analysis::facts::jit::ProcessProfile;
use crate::model::digest::ProcessDigest;
use crate::model::engine::{LoopKind, LoopSource, ParallelLoop, Worker};
use crate::model::spark::TASK_THREADS;
use crate::model::{Basis, Map, Run, Sample, State, Time, TimeRanges};

/// The loops that a process's recording shows, parents first.
pub fn recorded_loops(profile: &ProcessProfile) -> Vec<ParallelLoop> {
    let mut loops = parfor_threads::find(profile);
    loops.extend(pools::find(profile));
    let (contexts, mut by_thread) = (&profile.contexts, Map::<_, Vec<_>>::default());
    for sample in contexts.samples.iter().take_while(|_| !loops.is_empty()) {
        by_thread.entry(Some(sample.thread)).or_default().push(sample);
    }
    for worker in loops.iter_mut().flat_map(|one| &mut one.workers) {
        let Some(((from, to), samples)) = worker.span().zip(by_thread.get(&worker.thread)) else { continue };
        let within = samples.iter().filter(|sample| (from..=to).contains(&sample.time));
        let owners = within
            .map(|sample| (contexts.at(contexts.at(sample.context).owner).frame.function, sample.count));
        worker.hottest = worker.hottest.or_else(|| Some(costliest(owners)?.0));
    }
    add_time_at_locks(&mut loops, profile.process.working_time());
    loops
}

fn add_time_at_locks(loops: &mut [ParallelLoop], slices: &[Sample]) {
    let mut waits = Map::<_, Vec<_>>::default();
    slices
        .iter()
        .filter(|slice| slice.state == State::Lock)
        .for_each(|slice| waits.entry(slice.thread).or_default().push(slice.range()));
    let waits = Map::from_iter(waits.into_iter().map(|(thread, ranges)| (thread, TimeRanges::of(ranges))));
    for one in loops {
        let (windows, own) =
            (one.windows(), one.workers.iter().filter_map(|worker| waits.get(&worker.thread?)));
        one.blocked_ns = own.flat_map(|own| windows.iter().map(|&window| own.within(window))).sum();
    }
}

/// Every loop of the run, parents first. One that several inputs describe is given once.
fn all_loops(run: &Run, processes: &[ProcessDigest]) -> Vec<ParallelLoop> {
    let is_told_better = |one: &ParallelLoop| {
        run.engine.has_spark_log && one.kind == LoopKind::Pool && one.name.starts_with(TASK_THREADS)
    };
    let mut loops = Vec::new();
    for (index, process) in processes.iter().enumerate() {
        let (offset, own) = (loops.len(), process.loops.iter().filter(|one| !is_told_better(one)).cloned());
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
    loops.extend(stages::find(&run.engine.spark.tasks));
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
        if worker.span().is_none() {
            (worker.timeline, worker.busy_basis) = (more.timeline.clone(), more.busy_basis);
        }
        let shift = worker
            .busy()
            .next()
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
        let last_busy = worker.busy().next_back();
        let last = worker.tasks.last_mut().filter(|task| task.stats.get(Stat::PARWRK_TASK_T).is_none());
        if let (Some(start), Some(task), Some((_, end))) =
            (last.as_ref().and_then(|task| task.start), last, last_busy)
        {
            task.stats.set(Stat::PARWRK_TASK_T, milliseconds((end - start).max(0)), Basis::Estimated);
        }
    }
}

fn milliseconds(nanoseconds: Time) -> Value {
    Value::Milliseconds(nanoseconds as f64 / 1e6)
}
