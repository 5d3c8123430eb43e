//! Each loop with its statistics, its idle time and its straggler.

use hotseam_trace::parfor::{Stat, Value};
use indexmap::IndexMap;
use serde::Serialize;

use super::all_loops;
use super::replay::{Replay, replay};
use crate::model::digest::ProcessDigest;
use crate::model::engine::{LoopKind, LoopSource, ParallelLoop, Stats, Task, Worker};
use crate::model::{Basis, FunctionId, Run, Time};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Workers {
    /// Parents first.
    pub loops: Vec<LoopReport>,
}

/// Every statistic of one level, null where the input does not hold it.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Figures {
    #[cfg_attr(test, ts(type = "Record<string, number | string | null>"))]
    pub stats: IndexMap<&'static str, Option<Value>>,
    pub basis: IndexMap<&'static str, Basis>,
}

impl Figures {
    fn of(stats: &Stats, level: impl Iterator<Item = Stat> + Clone) -> Self {
        Self {
            stats: level.clone().map(|stat| (stat.name(), stats.get(stat).cloned())).collect(),
            basis: level
                .map(|stat| (stat.name(), stats.0.get(&stat).map_or(Basis::Unavailable, |&(_, basis)| basis)))
                .collect(),
        }
    }

    fn milliseconds(&self, stat: Stat) -> Option<f64> {
        if let Value::Milliseconds(time) = self.get(stat)? { Some(*time) } else { None }
    }

    pub fn get(&self, stat: Stat) -> Option<&Value> {
        self.stats.get(stat.name())?.as_ref()
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LoopReport {
    pub id: usize,
    pub parent: Option<usize>,
    pub kind: LoopKind,
    pub name: String,
    pub sources: Vec<LoopSource>,
    pub pid: Option<u32>,
    pub elapsed_ms: Option<f64>,
    /// Worker time spent waiting for another worker, and its share of the workers' time.
    pub idle_ms: Option<f64>,
    pub idle_share: Option<f64>,
    /// The workers' time that a finding of their process explains.
    #[serde(skip)]
    pub blocked_ms: f64,
    /// A position among the processes, if a recording shows it.
    #[serde(skip)]
    pub process: Option<usize>,
    /// What the times of its workers and tasks count from.
    #[serde(skip)]
    pub start: Time,
    pub straggler: Option<Straggler>,
    #[serde(flatten)]
    pub figures: Figures,
    pub workers: Vec<WorkerReport>,
    pub replay: Option<Replay>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Straggler {
    pub worker: String,
    /// Its longest task, and the method that it was sampled in most.
    pub task: Option<String>,
    pub method: Option<String>,
    pub descriptor: Option<String>,
    #[serde(skip)]
    pub function: Option<FunctionId>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct WorkerReport {
    pub name: String,
    pub busy_ms: Option<f64>,
    pub idle_ms: Option<f64>,
    /// From the loop's start.
    pub busy_intervals_ms: Vec<[f64; 2]>,
    #[serde(flatten)]
    pub figures: Figures,
    pub tasks: Vec<TaskReport>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TaskReport {
    pub label: Option<String>,
    pub start_ms: Option<f64>,
    #[serde(flatten)]
    pub figures: Figures,
    /// The times of those that were timed, in ms.
    pub iterations: Vec<f64>,
}

fn ms(nanoseconds: Time) -> f64 {
    nanoseconds as f64 / 1e6
}

fn length(intervals: impl Iterator<Item = (Time, Time)>) -> f64 {
    intervals.fold(0.0, |sum, (start, end)| sum + ms(end - start))
}

pub fn workers(run: &Run, processes: &[ProcessDigest]) -> Workers {
    Workers {
        loops: all_loops(run, processes)
            .iter()
            .enumerate()
            .map(|(id, one)| describe(id, one, run, processes))
            .collect(),
    }
}

fn describe(id: usize, one: &ParallelLoop, run: &Run, processes: &[ProcessDigest]) -> LoopReport {
    let (span, start) = (one.span(), start_of(one));
    let workers: Vec<_> =
        one.workers.iter().map(|worker| describe_worker(one, worker, span, start)).collect();
    let idle_ms = workers.iter().map(|worker| worker.idle_ms).sum::<Option<f64>>().filter(|_| span.is_some());
    let in_play = length(one.windows().into_iter());
    // A slot that is busy with another stage's task is not idle, and does not hold up this one.
    let lateness = |worker: &WorkerReport| match (one.kind, worker.tasks.last()) {
        (LoopKind::Stage, Some(task)) => {
            task.start_ms.unwrap_or(0.0) + task.figures.milliseconds(Stat::PARWRK_TASK_T).unwrap_or(0.0)
        }
        _ => -worker.idle_ms.unwrap_or(0.0),
    };
    let slowest = workers
        .iter()
        .zip(&one.workers)
        .min_by(|a, b| lateness(b.0).total_cmp(&lateness(a.0)))
        .filter(|_| idle_ms.is_some_and(|idle| idle > 0.0));
    let mut figures =
        Figures::of(&one.stats, Stat::ALL.into_iter().filter(|stat| !stat.name().starts_with("PARWRK")));
    let busy_basis =
        one.workers.first().filter(|_| span.is_some()).map_or(Basis::Unavailable, |worker| worker.busy_basis);
    figures.basis.extend(["elapsed_ms", "idle_ms", "idle_share"].map(|key| (key, busy_basis)));
    LoopReport {
        id,
        parent: one.parent,
        kind: one.kind,
        name: one.name.clone(),
        sources: one.sources.clone(),
        pid: one.process.and_then(|index| processes[index].pid),
        process: one.process,
        start,
        elapsed_ms: span.map(|(from, to)| ms(to - from)),
        idle_ms,
        idle_share: idle_ms
            .map(|idle| idle / (in_play * workers.len() as f64))
            .filter(|share| share.is_finite()),
        blocked_ms: one.blocked_ns / 1e6,
        straggler: slowest.map(|(_, worker)| straggler(worker, run)),
        figures,
        workers,
        replay: replay(one),
    }
}

fn start_of(one: &ParallelLoop) -> Time {
    let first_task = || one.workers.iter().filter_map(|worker| worker.tasks.first()?.start).min();
    one.span().map(|(from, _)| from).or_else(first_task).unwrap_or(0)
}

fn describe_worker(
    one: &ParallelLoop,
    worker: &Worker,
    span: Option<(Time, Time)>,
    origin: Time,
) -> WorkerReport {
    let span = span.filter(|_| worker.span().is_some());
    let idle_in = |window: (Time, Time)| ms(window.1 - window.0) - length(worker.busy_within(window));
    // Before a worker starts it is not waiting for another one: that is warm-up.
    let idle = |(_, to): (Time, Time)| match one.kind {
        LoopKind::Pool => one.batches.iter().fold(0.0, |sum, &batch| sum + idle_in(batch)),
        LoopKind::Parfor | LoopKind::Stage => {
            let to = worker.left_at.map_or(to, |left| left.min(to));
            ms(to - worker.busy().next_back().map_or(to, |(_, end)| end.min(to)))
        }
    };

    let mut figures = Figures::of(
        &worker.stats,
        [Stat::PARWRK_NUMTASKS, Stat::PARWRK_NUMITERS, Stat::PARWRK_EXEC_T].into_iter(),
    );
    figures.basis.extend(
        ["busy_ms", "idle_ms"].map(|key| (key, span.map_or(Basis::Unavailable, |_| worker.busy_basis))),
    );
    WorkerReport {
        name: worker.name.clone(),
        busy_ms: span.map(|_| length(worker.busy())),
        idle_ms: span.filter(|_| !one.lacks_tasks).map(idle),
        busy_intervals_ms: worker.busy().map(|(start, end)| [ms(start - origin), ms(end - origin)]).collect(),
        figures,
        tasks: worker.tasks.iter().map(|task| describe_task(task, origin)).collect(),
    }
}

fn describe_task(task: &Task, origin: Time) -> TaskReport {
    let mut stats = task.stats.clone();
    let timed = task.iterations_ms.len();
    if timed > 0 && stats.get(Stat::PARWRK_ITER_T).is_none() {
        let basis = if stats.count(Stat::PARWRK_TASKSIZE) == Some(timed as u64) {
            Basis::Imported
        } else {
            Basis::Estimated
        };
        stats.set(
            Stat::PARWRK_ITER_T,
            Value::Milliseconds(task.iterations_ms.iter().sum::<f64>() / timed as f64),
            basis,
        );
    }
    TaskReport {
        label: task.label.clone(),
        start_ms: task.start.map(|start| ms(start - origin)),
        figures: Figures::of(
            &stats,
            [Stat::PARWRK_TASKSIZE, Stat::PARWRK_ITER_T, Stat::PARWRK_TASK_T].into_iter(),
        ),
        iterations: task.iterations_ms.clone(),
    }
}

fn straggler(worker: &Worker, run: &Run) -> Straggler {
    let time = |task: &&Task| task.stats.milliseconds(Stat::PARWRK_TASK_T).unwrap_or(0.0);
    let longest = worker.tasks.iter().max_by(|a, b| time(a).total_cmp(&time(b)));
    let (function, method) =
        (worker.hottest, worker.hottest.map(|function| run.symbols.name(function).into()));
    Straggler {
        worker: worker.name.clone(),
        task: longest.and_then(|task| task.label.clone()),
        method,
        descriptor: function.and_then(|function| run.symbols.descriptor(function)).map(String::from),
        function,
    }
}
