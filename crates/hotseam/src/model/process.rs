//! One process of a run: its own clock, threads, samples and JIT facts.

use super::jit::{CompileLog, JitFacts};
use super::{FunctionId, MetricId, NodeId, OrderedMap, OrderedSet, SECOND, TextId, Time};

/// What tells one process from another.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Identity {
    pub pid: Option<u32>,
    pub started: Option<Time>,
}

impl Identity {
    /// A JVM's log and its recording take their start times at different points of start-up.
    const START_TOLERANCE: u64 = 5 * SECOND as u64;

    /// Whether both name one process, or `None` if one of them does not say.
    pub fn same_process(self, other: Self) -> Option<bool> {
        let same_pid = self.pid.zip(other.pid).map(|(a, b)| a == b);
        let same_start = self.started.zip(other.started).map(|(a, b)| a.abs_diff(b) < Self::START_TOLERANCE);
        if same_start == Some(false) { Some(false) } else { same_pid }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Jvm {
    /// Such as `17.0.15+6`.
    pub version: Option<String>,
    pub flags: Option<String>,
    /// The main class and its arguments.
    pub command: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Thread {
    pub name: String,
    pub started: Option<Time>,
    pub ended: Option<Time>,
    /// The thread that started it, as a position in [`Process::threads`], and that thread's stack.
    pub parent: Option<u32>,
    pub started_in: Option<NodeId>,
    /// From when to when it slept, or waited for work or a signal.
    pub idle: Vec<(Time, Time)>,
    /// Whether a filter dropped its samples.
    pub left_out: bool,
}

/// One call of a method that JDK 25 was asked to trace.
#[derive(Debug, Clone, Copy)]
pub struct TracedCall {
    pub function: FunctionId,
    pub thread: u32,
    pub start: Time,
    pub duration_ns: i64,
}

impl Thread {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Sample {
    pub node: NodeId,
    /// A position in [`Process::threads`]. Like `time`, it is 0 unless the series is timed.
    pub thread: u32,
    pub time: Time,
    pub value: f64,
}

/// One process's samples of one metric.
#[derive(Debug, Clone, Default)]
pub struct Series {
    pub samples: Vec<Sample>,
    /// Whether each sample has its own time and thread; if not, samples of one stack are added up.
    pub timed: bool,
    pub period_ns: Option<i64>,
}

impl Series {
    /// Adds up the samples of each stack.
    pub fn compact(&mut self) {
        self.samples.sort_by_key(|sample| sample.node);
        self.samples.dedup_by(|next, kept| {
            let same = next.node == kept.node;
            if same {
                kept.value += next.value;
            }
            same
        });
    }
}

/// The pauses of one collection, added up.
#[derive(Debug, Clone, Copy)]
pub struct GcPause {
    pub start: Time,
    pub duration_ns: i64,
    /// In HotSpot's words, such as `System.gc()`.
    pub cause: Option<TextId>,
    pub of_old_generation: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Heap {
    pub max_bytes: Option<u64>,
    /// Bytes in use as each collection began, and as it ended.
    pub used_before: Vec<(Time, u64)>,
    pub used_after: Vec<(Time, u64)>,
    /// The calls of `System.gc()`.
    pub collection_requests: Vec<(Time, NodeId)>,
}

/// Shares of all the machine's cores, since the reading before.
#[derive(Debug, Clone, Copy)]
pub struct CpuLoad {
    pub time: Time,
    pub own: f64,
    pub machine: f64,
}

#[derive(Debug, Clone, Default)]
pub struct Process {
    pub identity: Identity,
    /// The file that it is from: its recording, if it has several.
    pub source: Option<String>,
    /// Whether it has only stacks, and all else about it is in the run's digests.
    pub digested: bool,
    pub jvm: Jvm,
    /// The name of a program that is not a JVM.
    pub program: Option<String>,
    /// Start and end of each recorded part (a JFR chunk).
    pub spans: Vec<(Time, Time)>,
    /// By the operating system's id and the runtime's.
    pub threads: OrderedMap<(u64, u64), Thread>,
    pub series: OrderedMap<MetricId, Series>,
    /// What the recording says of the JIT.
    pub jit: JitFacts,
    pub log: Option<CompileLog>,
    pub gc_pauses: Vec<GcPause>,
    pub heap: Heap,
    pub cpu_loads: Vec<CpuLoad>,
    /// The cost of each stack by the class that it allocated or locked. Filters leave it whole.
    pub cost_by_class: OrderedMap<(MetricId, NodeId, TextId), f64>,
    /// The time that a filter kept.
    pub window: Option<(Time, Time)>,
    /// Whether a filter kept only the samples of some threads or some code.
    pub narrowed: bool,
    pub traced_calls: Vec<TracedCall>,
    /// Classes that an engine generated, by name and loader.
    pub generated_classes: OrderedSet<(String, u32)>,
}

impl Process {
    pub fn digested(source: Option<String>, series: OrderedMap<MetricId, Series>) -> Self {
        Self { source, series, digested: true, program: Some(String::new()), ..Self::default() }
    }

    pub fn is_jvm(&self) -> bool {
        self.program.is_none()
            && (!self.spans.is_empty() || self.log.is_some() || !self.jit.printed.is_empty())
    }

    /// From the first recorded moment to the last.
    pub fn span(&self) -> Option<(Time, Time)> {
        self.spans.iter().copied().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    /// The part of a stretch of time that is in the window, if any.
    pub fn in_window(&self, (start, end): (Time, Time)) -> Option<(Time, Time)> {
        let (from, to) = self.window.unwrap_or((start, end));
        Some((start.max(from), end.min(to))).filter(|(start, end)| start < end)
    }

    pub fn add_cpu_load(&mut self, time: Time, own: f64, machine: f64) {
        self.cpu_loads.push(CpuLoad { time, own, machine });
    }
}
