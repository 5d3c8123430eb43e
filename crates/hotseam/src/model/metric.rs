use std::fmt;

use serde::Serialize;

super::handle!(MetricId);

/// Whether a cost is a scope's own, or includes all that it calls.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "UPPERCASE")]
pub enum MetricType {
    /// The scope's own cost. Prints as `EXCLUSIVE`.
    Exclusive,
    /// The cost of the scope and its callees. Prints as `INCLUSIVE`.
    Inclusive,
}

impl MetricType {
    pub(crate) const BOTH: [Self; 2] = [Self::Inclusive, Self::Exclusive];

    pub(crate) fn other(self) -> Self {
        if self == Self::Inclusive { Self::Exclusive } else { Self::Inclusive }
    }
}

impl fmt::Display for MetricType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Exclusive => "EXCLUSIVE",
            Self::Inclusive => "INCLUSIVE",
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(test, derive(ts_rs::TS), ts(type = "string | null"))]
pub enum Unit {
    Samples,
    Calls,
    Nanoseconds,
    Microseconds,
    Seconds,
    Bytes,
    Unknown,
}

impl Unit {
    pub fn named(name: &str) -> Self {
        [Self::Samples, Self::Calls, Self::Nanoseconds, Self::Microseconds, Self::Seconds, Self::Bytes]
            .into_iter()
            .find(|unit| unit.name() == name)
            .unwrap_or(Self::Unknown)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Samples => "samples",
            Self::Calls => "calls",
            Self::Nanoseconds => "nanoseconds",
            Self::Microseconds => "microseconds",
            Self::Seconds => "seconds",
            Self::Bytes => "bytes",
            Self::Unknown => "unknown",
        }
    }
}

impl Serialize for Unit {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (*self != Self::Unknown).then(|| self.name()).serialize(serializer)
    }
}

/// One measure. Different measures are never added.
#[derive(Debug, Clone, PartialEq)]
pub struct Metric {
    pub name: String,
    pub unit: Unit,
    /// The lowest is the default metric.
    pub rank: u32,
}

/// Names of the measures that analyses look for.
pub mod measures {
    pub const TIME: &str = "time";
    pub const CALLS: &str = "calls";
    pub const CPU: &str = "cpu";
    pub const CPU_TIME: &str = "cpu-time";
    pub const DATADOG_CPU: &str = "datadog-cpu";
    pub const CRITICAL: &str = "critical";
    pub const WALL: &str = "wall";
    pub const NATIVE: &str = "native";
    pub const PARK: &str = "park";
    pub const ALLOC: &str = "alloc";
    pub const LOCK: &str = "lock";
    pub const SOCKET_READ: &str = "socket-read";
    pub const SOCKET_WRITE: &str = "socket-write";
    pub const FILE_READ: &str = "file-read";
    pub const FILE_WRITE: &str = "file-write";
    pub const FILE_SYNC: &str = "file-sync";
    pub const PINNED: &str = "pinned";
    /// perf's, of `run --native`. It comes after a JVM's own metrics.
    pub const CPU_CLOCK: &str = "cpu-clock";
    pub const CPU_CLOCK_RANK: u32 = 500;
    /// From an HPCToolkit database's trace.
    pub const TRACED: &str = "traced time";
    pub const SAMPLES: &str = "samples";

    /// Whether the first is the number of samples behind the second: `cycles samples` of `cycles`, or pprof's `samples`.
    pub fn counts_samples_of(count: &str, measure: &str) -> bool {
        count == SAMPLES || count.strip_suffix(" samples") == Some(measure)
    }
}
