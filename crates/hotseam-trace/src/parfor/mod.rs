//! A parallel loop on rayon's threads that measures itself, after SystemDS's `parfor`.
//!
//! Runs of one name share their history: the first is planned by rule, and each later one by simulating the
//! candidate plans on the timings of the one before.
//!
//! ```
//! use hotseam_trace::parfor::{Loop, Stat, Value};
//!
//! let words = ["a", "borrowed", "slice"];
//! let lengths = Loop::new("lengths");
//! assert_eq!(lengths.map(&words[..], |word| word.len()), [1, 8, 5]);
//! assert_eq!(lengths.last_run().unwrap().stat(Stat::PARFOR_NUMITERS), Some(Value::Count(3)));
//! ```

mod iterations;
mod optimiser;
mod partitioner;
mod record;
#[doc(hidden)]
pub mod simulation;
mod stat;
mod worker;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

pub use iterations::{Iterations, Steps};
pub use partitioner::Partitioner;
pub(crate) use record::all_runs;
pub use record::{LoopRun, TaskRun, WorkerRun};
pub use stat::{Stat, UnknownName, Value};

use self::record::Phases;
use self::worker::{CURRENT_RUN, Done, Queue};
use crate::{lock, nanoseconds};

fn now() -> u64 {
    nanoseconds(crate::this_process().started.elapsed())
}

/// A parallel loop. Loops may nest. A panic in the body stops the other workers after their tasks, and is passed on.
#[derive(Debug, Clone)]
pub struct Loop {
    name: String,
    workers: Option<usize>,
    partitioner: Option<Partitioner>,
    task_size: Option<u64>,
    time_iterations: bool,
}

impl Loop {
    /// A loop whose optimiser chooses whatever is not set.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), workers: None, partitioner: None, task_size: None, time_iterations: false }
    }

    /// Sets the number of workers, at least 1. No more run at once than rayon's current pool has threads.
    #[must_use]
    pub fn workers(self, workers: usize) -> Self {
        Self { workers: Some(workers.max(1)), ..self }
    }

    /// Sets the task partitioner.
    #[must_use]
    pub fn partitioner(self, partitioner: Partitioner) -> Self {
        Self { partitioner: Some(partitioner), ..self }
    }

    /// Sets the size, at least 1, for the partitioners that take one.
    #[must_use]
    pub fn task_size(self, iterations: u64) -> Self {
        Self { task_size: Some(iterations.max(1)), ..self }
    }

    /// Times every iteration, at the price of a clock read and some memory for each.
    #[must_use]
    pub fn time_iterations(self) -> Self {
        Self { time_iterations: true, ..self }
    }

    /// The statistics of the last finished run of this name.
    pub fn last_run(&self) -> Option<Arc<LoopRun>> {
        record::last_run(&self.name)
    }

    /// Runs `body` once for each iteration.
    pub fn for_each<I: Iterations>(&self, iterations: I, body: impl Fn(I::Item) + Sync) {
        self.run(
            iterations.iteration_count(),
            None,
            |_| (),
            |(), index| body(iterations.item_at(index)),
            drop,
        );
    }

    /// The results, in the order of the iterations.
    pub fn map<I: Iterations, T: Send>(&self, iterations: I, body: impl Fn(I::Item) -> T + Sync) -> Vec<T> {
        let step = |mut results: Vec<T>, index| {
            results.push(body(iterations.item_at(index)));
            results
        };
        let join = |parts: Vec<Vec<T>>| {
            let mut all = Vec::with_capacity(parts.iter().map(Vec::len).sum());
            parts.into_iter().for_each(|mut part| all.append(&mut part));
            all
        };
        self.run(iterations.iteration_count(), None, |size| Vec::with_capacity(size as usize), step, join)
    }

    /// Combines the results in the order of the iterations. `combine` must be associative, and `identity` neutral to it.
    pub fn reduce<I: Iterations, T: Send>(
        &self,
        iterations: I,
        identity: impl Fn() -> T + Sync,
        body: impl Fn(I::Item) -> T + Sync,
        combine: impl Fn(T, T) -> T + Sync,
    ) -> T {
        let step = |sum, index| combine(sum, body(iterations.item_at(index)));
        self.run(
            iterations.iteration_count(),
            None,
            |_| identity(),
            step,
            |parts| parts.into_iter().fold(identity(), &combine),
        )
    }

    /// Partitions `data` into parts of `part_length`, and gives each iteration its number and its part to change.
    ///
    /// ```
    /// let mut rows = [1, 1, 1, 1, 1];
    /// hotseam_trace::parfor::Loop::new("scale").for_each_part(&mut rows, 2, |row, cells| cells.fill(row));
    /// assert_eq!(rows, [0, 0, 1, 1, 2]);
    /// ```
    ///
    /// # Panics
    /// If `part_length` is 0.
    pub fn for_each_part<T: Send>(
        &self,
        data: &mut [T],
        part_length: usize,
        body: impl Fn(usize, &mut [T]) + Sync,
    ) {
        let began = now();
        let parts: Vec<_> = data.chunks_mut(part_length).map(Mutex::new).collect();
        let step = |(), index: u64| body(index as usize, &mut lock(&parts[index as usize]));
        self.run(parts.len() as u64, Some(now() - began), |_| (), step, drop);
    }

    fn run<Part: Send, T>(
        &self,
        iterations: u64,
        data_ns: Option<u64>,
        start: impl Fn(u64) -> Part + Sync,
        step: impl Fn(Part, u64) -> Part + Sync,
        merge: impl FnOnce(Vec<Part>) -> T,
    ) -> T {
        static RUNS: AtomicU64 = AtomicU64::new(0);
        let (id, parent, began) = (RUNS.fetch_add(1, Relaxed), CURRENT_RUN.get(), now());
        let choice = optimiser::choose(self, iterations, self.last_run().map(|run| run.costs()).as_ref());
        let optimised = now();
        let tasks = choice.plan.tasks(iterations);
        let workers = tasks.count.min(choice.plan.workers as u64) as usize;
        let queue = Queue::new(id, tasks, iterations, self.time_iterations);
        let queued = now();

        let mut results: Vec<Option<Done<Part>>> = std::iter::repeat_with(|| None).take(workers).collect();
        let started = rayon::scope(|scope| {
            let (queue, start, step) = (&queue, &start, &step);
            let Some((own, others)) = results.split_first_mut() else { return now() };
            others
                .iter_mut()
                .for_each(|result| scope.spawn(move |_| *result = Some(queue.work(start, step))));
            let started = now();
            *own = Some(queue.work(start, step));
            started
        });
        let joined = now();

        let sizes = (0..iterations.div_ceil(queue.stretch))
            .map(|number| queue.stretch.min(iterations - number * queue.stretch));
        let (mut stretches, mut parts, mut records): (Vec<_>, _, _) =
            (sizes.map(|size| (size, 0)).collect(), Vec::new(), Vec::new());
        for mut done in results.into_iter().flatten() {
            done.stretches.iter().for_each(|&(number, time)| stretches[number as usize].1 += time);
            parts.append(&mut done.parts);
            records.push(done.record);
        }
        parts.sort_by_key(|&(first, _)| first);
        let result = merge(parts.into_iter().map(|(_, part)| part).collect());
        let (ended, start_ns) = (now(), began - data_ns.unwrap_or(0));
        record::keep(LoopRun {
            id,
            parent,
            name: self.name.clone(),
            start_ns,
            elapsed_ns: ended - start_ns,
            workers: records,
            partitioner: choice.plan.partitioner,
            worker_count: choice.plan.workers as u64,
            task_size: choice.plan.task_size,
            optimiser: choice.optimiser.into(),
            plans: choice.plans,
            plans_simulated: choice.plans_simulated,
            partitions_data: data_ns.is_some(),
            phases: Phases {
                optimise_ns: optimised - began,
                data_ns: data_ns.unwrap_or(0),
                tasks_ns: queued - optimised,
                workers_ns: started - queued,
                wait_ns: joined - started,
                results_ns: ended - joined,
            },
            stretches,
        });
        result
    }
}
