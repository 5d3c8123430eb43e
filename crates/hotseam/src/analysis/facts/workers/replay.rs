//! Replays a loop's measured times through the six partitioners and other numbers of workers.

use hotseam_trace::parfor::simulation::{Costs, Plan, usual_task_size};
use hotseam_trace::parfor::{Partitioner, Stat};
use serde::Serialize;

use crate::model::Basis;
use crate::model::engine::{LoopKind, ParallelLoop, Task};

const MOST_TASKS: u64 = 100_000;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Replay {
    pub basis: Basis,
    pub iterations: u64,
    /// How many stretches of iterations were timed. Within one, cost is taken as even.
    pub timed_stretches: usize,
    pub predictions: Vec<Prediction>,
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Prediction {
    #[cfg_attr(test, ts(type = "string"))]
    pub partitioner: Partitioner,
    pub workers: usize,
    pub task_size: u64,
    pub predicted_ms: f64,
}

impl Replay {
    /// The quickest plan with that many workers.
    pub fn best_with(&self, workers: usize) -> Option<Prediction> {
        self.predictions
            .iter()
            .filter(|one| one.workers == workers)
            .min_by(|a, b| a.predicted_ms.total_cmp(&b.predicted_ms))
            .copied()
    }
}

/// Puts the tasks in the order of their iterations, which is the order in which they left the queue.
fn costs_from_tasks(one: &ParallelLoop) -> Option<Costs> {
    let mut tasks: Vec<&Task> = one.workers.iter().flat_map(|worker| &worker.tasks).collect();
    tasks.sort_by_key(|task| (task.order, task.start));
    let by_rule = || {
        let partitioner: Partitioner =
            one.stats.get(Stat::PARFOR_TASKPARTITIONER)?.to_string().parse().ok()?;
        let sizes = partitioner.task_sizes(
            one.stats.count(Stat::PARFOR_NUMITERS)?,
            one.workers.len(),
            one.stats.count(Stat::PARFOR_TASKSIZE).unwrap_or(1),
        );
        Some(Vec::from_iter(sizes.take(tasks.len() + 1))).filter(|sizes| sizes.len() == tasks.len())
    };
    let exact = |task: &&Task| {
        task.stats
            .count(Stat::PARWRK_TASKSIZE)
            .filter(|_| task.stats.0[&Stat::PARWRK_TASKSIZE].1 != Basis::LowerBound)
    };
    let sizes = if one.kind == LoopKind::Stage {
        vec![1; tasks.len()]
    } else {
        tasks.iter().map(exact).collect::<Option<_>>().or_else(by_rule)?
    };
    let mut stretches = Vec::new();
    for (task, size) in tasks.iter().zip(sizes) {
        match task.iterations_ms.len() as u64 {
            timed if timed == size => stretches.extend(task.iterations_ms.iter().map(|time| (1, time * 1e6))),
            _ => stretches.push((size, task.stats.milliseconds(Stat::PARWRK_TASK_T)? * 1e6)),
        }
    }
    Some(Costs::new(stretches))
}

pub fn replay(one: &ParallelLoop) -> Option<Replay> {
    let costs = one.costs.clone().or_else(|| costs_from_tasks(one)).filter(|costs| costs.iterations() > 1)?;
    let (iterations, own) = (costs.iterations(), one.workers.len());
    let counts: indexmap::IndexSet<usize> =
        [own, own / 2, own * 2].into_iter().filter(|&workers| workers > 0).collect();
    let plans = counts.into_iter().flat_map(|workers| {
        Partitioner::ALL.map(|partitioner| Plan {
            partitioner,
            workers,
            task_size: usual_task_size(iterations, workers),
        })
    });
    let predict = |plan: Plan| Prediction {
        partitioner: plan.partitioner,
        workers: plan.workers,
        task_size: plan.task_size,
        predicted_ms: plan.simulate(&costs, iterations, 0.0) / 1e6,
    };
    let predictions = plans.filter(|plan| plan.task_count(iterations) <= MOST_TASKS).map(predict).collect();
    Some(Replay { basis: Basis::Estimated, iterations, timed_stretches: costs.stretches(), predictions })
}
