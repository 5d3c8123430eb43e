use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::UnknownName;

/// How iterations are cut into tasks, which workers take in order from one queue. The rules are SystemDS's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum Partitioner {
    /// Tasks of the given size.
    Fixed,
    /// One iteration a task.
    Naive,
    /// One task a worker.
    Static,
    /// Rounds of one task a worker; each round takes half of what is left.
    Factoring,
    /// Factoring, with no task under the given size.
    FactoringCmin,
    /// Factoring, with no task over the given size.
    FactoringCmax,
}

impl Partitioner {
    /// The six, in SystemDS's order.
    pub const ALL: [Self; 6] =
        [Self::Fixed, Self::Naive, Self::Static, Self::Factoring, Self::FactoringCmin, Self::FactoringCmax];

    /// Such as `FACTORING_CMIN`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Fixed => "FIXED",
            Self::Naive => "NAIVE",
            Self::Static => "STATIC",
            Self::Factoring => "FACTORING",
            Self::FactoringCmin => "FACTORING_CMIN",
            Self::FactoringCmax => "FACTORING_CMAX",
        }
    }

    /// The number of iterations in each task. 0 workers or a size of 0 count as 1.
    ///
    /// ```
    /// use hotseam_trace::parfor::Partitioner;
    ///
    /// assert_eq!(Vec::from_iter(Partitioner::Factoring.task_sizes(24, 2, 1)), [6, 6, 3, 3, 2, 2, 1, 1]);
    /// ```
    pub fn task_sizes(self, iterations: u64, workers: usize, task_size: u64) -> impl Iterator<Item = u64> {
        let tasks = Tasks::new(self, iterations, workers, task_size);
        (0..).map_while(move |index| tasks.get(index)).map(|task| task.end - task.start)
    }
}

impl fmt::Display for Partitioner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Partitioner {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        Self::ALL
            .into_iter()
            .find(|one| one.name() == text)
            .ok_or_else(|| UnknownName { text: text.into(), of: "task partitioner" })
    }
}

/// A run of tasks of one size.
struct Stretch {
    first_task: u64,
    first_iteration: u64,
    size: u64,
}

/// A loop's tasks, in memory that does not grow with their number.
pub(super) struct Tasks {
    stretches: Vec<Stretch>,
    pub count: u64,
    iterations: u64,
}

impl Tasks {
    pub fn new(partitioner: Partitioner, iterations: u64, workers: usize, task_size: u64) -> Self {
        let (workers, limit) = (workers.max(1) as u64, task_size.max(1));
        let mut tasks = Self { stretches: Vec::new(), count: 0, iterations };
        let mut left = iterations;
        while left > 0 {
            let halved = left.div_ceil(workers.saturating_mul(2));
            let (size, most_tasks) = match partitioner {
                Partitioner::Fixed => (limit, u64::MAX),
                Partitioner::Naive => (1, u64::MAX),
                Partitioner::Static if tasks.count < iterations % workers => {
                    (iterations / workers + 1, iterations % workers)
                }
                Partitioner::Static => (iterations / workers, u64::MAX),
                Partitioner::Factoring => (halved, workers),
                Partitioner::FactoringCmin => (halved.max(limit), workers),
                // All the rounds that are capped, at once.
                Partitioner::FactoringCmax if halved > limit => {
                    (limit, (left / (limit * workers) - 1).max(1) * workers)
                }
                Partitioner::FactoringCmax => (halved, workers),
            };
            let count = left.div_ceil(size).min(most_tasks);
            tasks.stretches.push(Stretch {
                first_task: tasks.count,
                first_iteration: iterations - left,
                size,
            });
            tasks.count += count;
            left = left.saturating_sub(count.saturating_mul(size));
        }
        tasks
    }

    pub fn get(&self, index: u64) -> Option<Range<u64>> {
        let stretch = self.stretches[..self.stretches.partition_point(|stretch| stretch.first_task <= index)]
            .last()
            .filter(|_| index < self.count)?;
        let start = stretch.first_iteration + (index - stretch.first_task) * stretch.size;
        Some(start..start.saturating_add(stretch.size).min(self.iterations))
    }
}
