//! The 25 statistics of SystemDS's parfor monitor.

use std::fmt;
use std::str::FromStr;

macro_rules! stats {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// A statistic of a parallel loop. It prints and parses as its exact name, and is ordered as declared.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[allow(non_camel_case_types)]
        pub enum Stat {
            $($(#[$doc])* $name,)*
        }

        impl Stat {
            /// All of them, in order.
            pub const ALL: [Self; 25] = [$(Self::$name,)*];

            /// Such as `OPT_T`.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$name => stringify!($name),)*
                }
            }
        }
    };
}

stats! {
    /// Time to choose a plan.
    OPT_T,
    /// How it was chosen: `NONE`, `RULEBASED` or `SIMULATED`.
    OPT_OPTIMIZER,
    /// Plans that were considered.
    OPT_NUMTPLANS,
    /// Plans that were simulated.
    OPT_NUMEPLANS,
    /// Workers.
    PARFOR_NUMTHREADS,
    /// The partitioner's size parameter.
    PARFOR_TASKSIZE,
    /// The task partitioner.
    PARFOR_TASKPARTITIONER,
    /// `LOCAL` if a slice was partitioned, else `NONE`.
    PARFOR_DATAPARTITIONER,
    /// Where the workers ran: `LOCAL`.
    PARFOR_EXECMODE,
    /// Tasks that ran.
    PARFOR_NUMTASKS,
    /// Iterations that ran.
    PARFOR_NUMITERS,
    /// JIT compile time. Only a JVM has it.
    PARFOR_JITCOMPILE,
    /// Garbage collections. Only a JVM has them.
    PARFOR_JVMGC_COUNT,
    /// Their time. Only a JVM has it.
    PARFOR_JVMGC_TIME,
    /// Time to partition the data.
    PARFOR_INIT_DATA_T,
    /// Time to start the workers.
    PARFOR_INIT_PARWRK_T,
    /// Time to make the tasks.
    PARFOR_INIT_TASKS_T,
    /// Time from then until the last worker ended.
    PARFOR_WAIT_EXEC_T,
    /// Time to merge the results.
    PARFOR_WAIT_RESULTS_T,
    /// One worker's tasks.
    PARWRK_NUMTASKS,
    /// One worker's iterations.
    PARWRK_NUMITERS,
    /// One task's iterations.
    PARWRK_TASKSIZE,
    /// The time of an iteration; for a task, their mean. Opt-in.
    PARWRK_ITER_T,
    /// One task's time.
    PARWRK_TASK_T,
    /// One worker's whole life.
    PARWRK_EXEC_T,
}

impl fmt::Display for Stat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Stat {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        Self::ALL
            .into_iter()
            .find(|stat| stat.name() == text)
            .ok_or_else(|| UnknownName { text: text.into(), of: "parfor statistic" })
    }
}

/// Text that is not the exact name of a [`Stat`] or a [`Partitioner`](super::Partitioner).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnknownName {
    pub(super) text: String,
    pub(super) of: &'static str,
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} is not the name of a {}", self.text, self.of)
    }
}

impl std::error::Error for UnknownName {}

/// A statistic's value.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value {
    /// A number of things.
    Count(u64),
    /// A time.
    Milliseconds(f64),
    /// One of several choices.
    Name(String),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count(count) => count.fmt(f),
            Self::Milliseconds(ms) => f.pad(&format!("{ms:.3} ms")),
            Self::Name(name) => f.pad(name),
        }
    }
}
