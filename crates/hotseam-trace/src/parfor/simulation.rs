//! Replays measured iteration times through a partitioner. Shared with the `hotseam` command; not part of the API.
#![allow(missing_docs)]

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Partitioner;
use super::partitioner::Tasks;

/// What the iterations cost: the total so far at the end of each timed stretch. Within a stretch, cost is taken as even.
#[derive(Debug, Clone, Default)]
pub struct Costs(Vec<(u64, f64)>);

impl Costs {
    /// From consecutive stretches: their numbers of iterations, and their nanoseconds.
    pub fn new(stretches: impl IntoIterator<Item = (u64, f64)>) -> Self {
        let totals =
            stretches.into_iter().filter(|&(count, _)| count > 0).scan((0u64, 0.0), |sum, (count, time)| {
                *sum = (sum.0.saturating_add(count), sum.1 + time);
                Some(*sum)
            });
        Self(totals.collect())
    }

    pub fn iterations(&self) -> u64 {
        self.0.last().map_or(0, |&(end, _)| end)
    }

    pub fn stretches(&self) -> usize {
        self.0.len()
    }

    /// The cost of the first `position` iterations.
    fn before(&self, position: f64) -> f64 {
        let next =
            self.0.partition_point(|&(end, _)| (end as f64) < position).min(self.0.len().saturating_sub(1));
        let (start, spent) = next.checked_sub(1).map_or((0, 0.0), |previous| self.0[previous]);
        self.0.get(next).map_or(0.0, |&(end, total)| {
            spent + (total - spent) * (position - start as f64) / (end - start).max(1) as f64
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Plan {
    pub partitioner: Partitioner,
    pub workers: usize,
    pub task_size: u64,
}

impl Plan {
    pub fn task_count(&self, iterations: u64) -> u64 {
        self.tasks(iterations).count
    }

    pub(super) fn tasks(&self, iterations: u64) -> Tasks {
        Tasks::new(self.partitioner, iterations, self.workers, self.task_size)
    }

    /// When the last worker would finish. A loop of another length than `costs` keeps their shape.
    pub fn simulate(&self, costs: &Costs, iterations: u64, task_overhead_ns: f64) -> f64 {
        let (tasks, stretch) = (self.tasks(iterations), costs.iterations() as f64 / iterations.max(1) as f64);
        let mut free_at: BinaryHeap<Reverse<u64>> =
            (0..tasks.count.min(self.workers.max(1) as u64)).map(|_| Reverse(0)).collect();
        let mut spent = 0.0;
        for task in (0..).map_while(|index| tasks.get(index)) {
            let before = std::mem::replace(&mut spent, costs.before(task.end as f64 * stretch));
            if let Some(mut earliest) = free_at.peek_mut() {
                earliest.0 =
                    earliest.0.saturating_add(((spent - before) / stretch + task_overhead_ns) as u64);
            }
        }
        free_at.into_iter().map(|Reverse(time)| time).max().unwrap_or(0) as f64
    }
}

/// The size to try for the partitioners that take one: sixteen tasks a worker.
pub fn usual_task_size(iterations: u64, workers: usize) -> u64 {
    (iterations / (workers.max(1) as u64).saturating_mul(16)).max(1)
}
