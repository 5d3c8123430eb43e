//! What one run of a loop measured.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use super::simulation::Costs;
use super::{Partitioner, Stat, Value};
use crate::lock;

/// Of each loop's runs, the first and the latest ones are kept.
const RUNS_KEPT: usize = 32;

fn milliseconds(nanoseconds: u64) -> Value {
    Value::Milliseconds(nanoseconds as f64 / 1e6)
}

/// One run of a loop. Times count from the first use of the library.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LoopRun {
    /// Unique in the process.
    pub id: u64,
    /// The run in whose body this one ran.
    pub parent: Option<u64>,
    /// As given to [`Loop::new`](super::Loop::new).
    pub name: String,
    /// When it began.
    pub start_ns: u64,
    /// From then until it returned.
    pub elapsed_ns: u64,
    /// One for each worker that was started.
    pub workers: Vec<WorkerRun>,
    pub(super) partitioner: Partitioner,
    pub(super) worker_count: u64,
    pub(super) task_size: u64,
    pub(super) optimiser: String,
    pub(super) plans: u64,
    pub(super) plans_simulated: u64,
    pub(super) partitions_data: bool,
    pub(super) phases: Phases,
    /// Consecutive stretches of iterations, with their nanoseconds.
    pub(super) stretches: Vec<(u64, u64)>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Phases {
    pub optimise_ns: u64,
    pub data_ns: u64,
    pub workers_ns: u64,
    pub tasks_ns: u64,
    pub wait_ns: u64,
    pub results_ns: u64,
}

/// One worker of one run.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct WorkerRun {
    /// When it began.
    pub start_ns: u64,
    /// Its time in tasks.
    pub busy_ns: u64,
    /// Its first 1,024 tasks, or all of them if iterations are timed.
    pub tasks: Vec<TaskRun>,
    pub(super) task_count: u64,
    pub(super) iterations: u64,
    pub(super) life_ns: u64,
}

/// One task of one worker.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TaskRun {
    /// The position of its first iteration in the loop, from 0.
    pub first_iteration: u64,
    /// When it began.
    pub start_ns: u64,
    /// Each iteration's time, if [`Loop::time_iterations`](super::Loop::time_iterations) asked for them.
    pub iteration_ns: Vec<u64>,
    pub(super) size: u64,
    pub(super) elapsed_ns: u64,
}

impl LoopRun {
    /// `None` for the three statistics of a JVM, and for those of a worker or a task.
    pub fn stat(&self, stat: Stat) -> Option<Value> {
        let sum = |of: fn(&WorkerRun) -> u64| {
            Value::Count(self.workers.iter().map(of).fold(0, u64::saturating_add))
        };
        Some(match stat {
            Stat::OPT_T => milliseconds(self.phases.optimise_ns),
            Stat::OPT_OPTIMIZER => Value::Name(self.optimiser.clone()),
            Stat::OPT_NUMTPLANS => Value::Count(self.plans),
            Stat::OPT_NUMEPLANS => Value::Count(self.plans_simulated),
            Stat::PARFOR_NUMTHREADS => Value::Count(self.worker_count),
            Stat::PARFOR_TASKSIZE => Value::Count(self.task_size),
            Stat::PARFOR_TASKPARTITIONER => Value::Name(self.partitioner.name().into()),
            Stat::PARFOR_DATAPARTITIONER => {
                Value::Name(if self.partitions_data { "LOCAL" } else { "NONE" }.into())
            }
            Stat::PARFOR_EXECMODE => Value::Name("LOCAL".into()),
            Stat::PARFOR_NUMTASKS => sum(|worker| worker.task_count),
            Stat::PARFOR_NUMITERS => sum(|worker| worker.iterations),
            Stat::PARFOR_INIT_DATA_T => milliseconds(self.phases.data_ns),
            Stat::PARFOR_INIT_PARWRK_T => milliseconds(self.phases.workers_ns),
            Stat::PARFOR_INIT_TASKS_T => milliseconds(self.phases.tasks_ns),
            Stat::PARFOR_WAIT_EXEC_T => milliseconds(self.phases.wait_ns),
            Stat::PARFOR_WAIT_RESULTS_T => milliseconds(self.phases.results_ns),
            _ => return None,
        })
    }

    #[doc(hidden)]
    pub fn costs(&self) -> Costs {
        Costs::new(self.stretches.iter().map(|&(count, time)| (count, time as f64)))
    }
}

impl WorkerRun {
    /// `PARWRK_NUMTASKS`, `PARWRK_NUMITERS` or `PARWRK_EXEC_T`.
    pub fn stat(&self, stat: Stat) -> Option<Value> {
        match stat {
            Stat::PARWRK_NUMTASKS => Some(Value::Count(self.task_count)),
            Stat::PARWRK_NUMITERS => Some(Value::Count(self.iterations)),
            Stat::PARWRK_EXEC_T => Some(milliseconds(self.life_ns)),
            _ => None,
        }
    }
}

impl TaskRun {
    /// `PARWRK_TASKSIZE`, `PARWRK_TASK_T` or, if iterations were timed, their mean as `PARWRK_ITER_T`.
    pub fn stat(&self, stat: Stat) -> Option<Value> {
        match stat {
            Stat::PARWRK_TASKSIZE => Some(Value::Count(self.size)),
            Stat::PARWRK_TASK_T => Some(milliseconds(self.elapsed_ns)),
            Stat::PARWRK_ITER_T => self
                .iteration_ns
                .iter()
                .copied()
                .fold(0, u64::saturating_add)
                .checked_div(self.iteration_ns.len() as u64)
                .map(milliseconds),
            _ => None,
        }
    }
}

#[derive(Default)]
struct History {
    runs: VecDeque<Arc<LoopRun>>,
    dropped: u64,
}

static HISTORIES: Mutex<BTreeMap<String, History>> = Mutex::new(BTreeMap::new());

pub(super) fn keep(run: LoopRun) {
    let mut histories = lock(&HISTORIES);
    let history = histories.entry(run.name.clone()).or_default();
    if history.runs.len() == RUNS_KEPT {
        history.runs.remove(1);
        history.dropped += 1;
    }
    history.runs.push_back(Arc::new(run));
}

pub(super) fn last_run(name: &str) -> Option<Arc<LoopRun>> {
    lock(&HISTORIES).get(name)?.runs.back().cloned()
}

/// The kept runs in order of their start, and how many were dropped.
pub(crate) fn all_runs() -> (Vec<LoopRun>, u64) {
    let histories = lock(&HISTORIES);
    let mut runs: Vec<_> =
        histories.values().flat_map(|history| &history.runs).map(|run| LoopRun::clone(run)).collect();
    runs.sort_by_key(|run| run.id);
    (runs, histories.values().map(|history| history.dropped).sum())
}
