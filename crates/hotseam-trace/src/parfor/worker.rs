//! One worker: it takes tasks from the shared queue until none is left.

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::now;
use super::partitioner::Tasks;
use super::record::{TaskRun, WorkerRun};

/// The clock is read this many times over a whole loop, for the optimiser.
const STRETCHES: u64 = 256;
const TASKS_KEPT: usize = 1024;

thread_local! {
    /// The run whose body this thread is in.
    pub static CURRENT_RUN: Cell<Option<u64>> = const { Cell::new(None) };
}

pub struct Queue {
    run: u64,
    tasks: Tasks,
    next: AtomicU64,
    has_panicked: AtomicBool,
    time_iterations: bool,
    /// Iterations in a timed stretch.
    pub stretch: u64,
}

pub struct Done<Part> {
    pub record: WorkerRun,
    /// Each task's first iteration and its result.
    pub parts: Vec<(u64, Part)>,
    /// The nanoseconds that it spent in each stretch that it touched, by the stretch's number.
    pub stretches: Vec<(u64, u64)>,
}

/// Restores the thread's current run, and after a panic stops the other workers.
struct InBody<'a>(&'a Queue, Option<u64>);

impl Drop for InBody<'_> {
    fn drop(&mut self) {
        CURRENT_RUN.set(self.1);
        if std::thread::panicking() {
            self.0.has_panicked.store(true, Relaxed);
        }
    }
}

impl Queue {
    pub fn new(run: u64, tasks: Tasks, iterations: u64, time_iterations: bool) -> Self {
        let stretch = if time_iterations { 1 } else { iterations.div_ceil(STRETCHES).max(1) };
        Self {
            run,
            tasks,
            next: AtomicU64::new(0),
            has_panicked: AtomicBool::new(false),
            time_iterations,
            stretch,
        }
    }

    /// Each task begins with `start(its size)`, which `step` then takes through its iterations.
    pub fn work<Part>(&self, start: &impl Fn(u64) -> Part, step: &impl Fn(Part, u64) -> Part) -> Done<Part> {
        let was_panicking = std::thread::panicking();
        let _in_body = (!was_panicking).then(|| InBody(self, CURRENT_RUN.replace(Some(self.run))));
        let mut done = Done {
            record: WorkerRun { start_ns: now(), ..WorkerRun::default() },
            parts: Vec::new(),
            stretches: Vec::new(),
        };
        let mut clock = done.record.start_ns;
        while let Some(task) =
            self.tasks.get(self.next.fetch_add(1, Relaxed)).filter(|_| !self.has_panicked.load(Relaxed))
        {
            let Range { start: first, end } = task;
            let mut record = TaskRun {
                first_iteration: first,
                start_ns: clock,
                iteration_ns: Vec::new(),
                size: end - first,
                elapsed_ns: 0,
            };
            let (mut part, mut position) = (start(record.size), first);
            while position < end {
                let number = position / self.stretch;
                let stop = (number + 1).saturating_mul(self.stretch).min(end);
                part = (std::mem::replace(&mut position, stop)..stop).fold(part, step);
                let began = std::mem::replace(&mut clock, now());
                match done.stretches.last_mut() {
                    Some((last, time)) if *last == number => *time += clock - began,
                    _ => done.stretches.push((number, clock - began)),
                }
                record.iteration_ns.extend(self.time_iterations.then_some(clock - began));
            }
            record.elapsed_ns = clock - record.start_ns;
            let worker = &mut done.record;
            (worker.task_count, worker.iterations, worker.busy_ns) =
                (worker.task_count + 1, worker.iterations + record.size, worker.busy_ns + record.elapsed_ns);
            if self.time_iterations || worker.tasks.len() < TASKS_KEPT {
                worker.tasks.push(record);
            }
            // A loop with no results keeps nothing for each task.
            if size_of::<Part>() > 0 {
                done.parts.push((first, part));
            }
        }
        done.record.life_ns = now() - done.record.start_ns;
        done
    }
}
