//! What is left of processes once each has been joined by itself: counts that add up over a fleet.
//!
//! The serialised fields are the columns of the Parquet tables, so their names and meanings are a stored format.

use serde::{Deserialize, Serialize};

use super::engine::ParallelLoop;
use super::{Candidate, FunctionId, OrderedMap, Time, TimeDigest, TimeRanges};

#[derive(Debug, Clone, Default)]
pub struct Digests {
    pub processes: Vec<ProcessDigest>,
    /// By process, or with `None` the sum of several.
    pub methods: OrderedMap<(Option<String>, FunctionId), MethodDigest>,

    pub workers: Vec<WorkerDigest>,
}

impl Digests {
    pub(super) fn absorb(&mut self, other: Self, function: impl Fn(FunctionId) -> FunctionId) {
        for mut process in other.processes {
            let workers = process.loops.iter_mut().flat_map(|one| &mut one.workers);
            let methods = process
                .findings
                .iter_mut()
                .map(|found| &mut found.method)
                .chain(workers.map(|worker| &mut worker.hottest));
            methods
                .flatten()
                .chain(process.generated.methods.iter_mut().map(|(id, _)| id))
                .for_each(|id| *id = function(*id));
            self.processes.push(process);
        }
        other
            .methods
            .into_iter()
            .for_each(|((process, id), method)| self.add_method(process, function(id), method));

        self.workers.extend(other.workers);
    }

    pub fn add_method(&mut self, process: Option<String>, function: FunctionId, method: MethodDigest) {
        self.methods.entry((process, function)).or_default().add(method);
    }
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct TierSamples {
    pub interpreted_samples: f64,
    pub c1_samples: f64,
    pub c2_samples: f64,
    pub compiled_samples: f64,
    pub native_samples: f64,
    pub unknown_samples: f64,
}

impl From<[f64; 6]> for TierSamples {
    fn from(
        [interpreted_samples, c1_samples, c2_samples, compiled_samples, native_samples, unknown_samples]: [f64; 6],
    ) -> Self {
        Self {
            interpreted_samples,
            c1_samples,
            c2_samples,
            compiled_samples,
            native_samples,
            unknown_samples,
        }
    }
}

impl TierSamples {
    pub fn all(&self) -> [f64; 6] {
        [
            self.interpreted_samples,
            self.c1_samples,
            self.c2_samples,
            self.compiled_samples,
            self.native_samples,
            self.unknown_samples,
        ]
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ProcessDigest {
    /// Unique in a fleet.
    pub process: String,
    pub source: Option<String>,
    pub pid: Option<u32>,
    pub is_jvm: bool,
    pub jvm_version: Option<String>,
    pub program: Option<String>,
    pub has_jit_log: bool,
    pub period_ns: Option<i64>,
    pub recorded_seconds: Option<f64>,
    pub gc_pause_seconds: Option<f64>,
    pub machine_was_slow: Option<bool>,
    /// The denominators of findings.
    pub samples: f64,
    pub elapsed_ns: f64,
    pub thread_ns: f64,
    #[serde(flatten)]
    pub tiers: TierSamples,
    pub tiers_estimated: bool,
    pub warm_up_samples: f64,
    pub recorder_samples: f64,
    pub unknowns: Vec<String>,
    pub how_to_record: Vec<String>,
    #[serde(default, with = "as_json_text")]
    pub time: Option<TimeDigest>,
    /// These have a table of their own.
    #[serde(skip)]
    pub findings: Vec<Candidate>,
    /// The tables do not hold this and the fields below.
    #[serde(skip)]
    pub execution_metric: Option<String>,
    /// Its name, its samples, and how many were expected.
    #[serde(skip)]
    pub busiest_thread: Option<(String, f64, f64)>,
    #[serde(skip)]
    pub load: Option<LoadHistory>,
    /// Parents first.
    #[serde(skip)]
    pub loops: Vec<ParallelLoop>,
    #[serde(skip)]
    pub generated: GeneratedCode,
    #[serde(skip)]
    pub members: Vec<Member>,
    #[serde(skip)]
    pub span: Option<(Time, Time)>,
    /// Of a Spark executor: its working time in spilling.
    #[serde(skip)]
    pub spill_ns: Option<f64>,
}

/// An MPI rank or an OpenMP thread, with what it worked on.
#[derive(Debug, Clone)]
pub struct Member {
    pub name: String,
    pub is_rank: bool,
    /// Of a rank: in calls of MPI.
    pub waited_ns: f64,
    pub worked_ns: f64,
    /// Of a rank: when it was in those calls, and when it worked.
    pub waited: TimeRanges,
    pub worked: TimeRanges,
    /// A procedure has the time of those inlined into it too.
    pub work_ns: OrderedMap<Place, f64>,
}

/// The nearest procedure of the user's, with its loop or line.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub procedure: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub is_loop: bool,
    /// How deep it is inlined.
    pub depth: usize,
}

/// How busy a process and its machine were.
#[derive(Debug, Clone, Default)]
pub struct LoadHistory {
    pub life: (Time, Time),
    pub readings: Vec<LoadReading>,
}

/// The loads are shares of all cores.
#[derive(Debug, Clone, Copy)]
pub struct LoadReading {
    pub during: (Time, Time),
    /// How much of that time a filter kept.
    pub kept_ns: f64,
    pub own: f64,
    pub machine: f64,
}

/// A process's samples in the classes that an engine generated, and in making them.
#[derive(Debug, Clone, Default)]
pub struct GeneratedCode {
    pub classes: OrderedMap<String, GeneratedClassUse>,
    pub methods: Vec<(FunctionId, f64)>,
    pub generator_samples: f64,
    pub samples: f64,
}

#[derive(Debug, Clone, Default)]
pub struct GeneratedClassUse {
    pub copies: usize,
    pub was_compiled: bool,
    /// Inclusive samples, by tier.
    pub samples: [f64; 6],
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct MethodDigest {
    #[serde(flatten)]
    pub tiers: TierSamples,
    pub c1_compiles: u32,
    pub c2_compiles: u32,
    pub c1_failures: u32,
    pub c2_failures: u32,
    pub highest_tier: u8,
    pub invocations: Option<u64>,
    pub bytes: Option<u32>,
    pub some_compiles_unseen: bool,
    pub some_invocations_unseen: bool,
    /// Some figures are from printed text.
    pub estimated: bool,
    /// Whether a C2 compile is known to have been installed.
    pub surely_c2: bool,
    #[serde(flatten)]
    pub site: Inlining,
}

/// A method's costliest call site. Of two, the greater in the order of the fields counts.
#[derive(Debug, Clone, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Inlining {
    /// `None` where the decision is not tied to a site, and so is an estimate.
    pub site_samples: Option<f64>,
    pub site_by_c2: bool,
    pub is_inlined: Option<bool>,
    pub inlining_reason: Option<String>,
}

impl MethodDigest {
    pub fn add(&mut self, other: Self) {
        let (own, more) = (self.tiers.all(), other.tiers.all());
        self.tiers = std::array::from_fn(|tier| own[tier] + more[tier]).into();
        self.c1_compiles = self.c1_compiles.saturating_add(other.c1_compiles);
        self.c2_compiles = self.c2_compiles.saturating_add(other.c2_compiles);
        self.c1_failures = self.c1_failures.saturating_add(other.c1_failures);
        self.c2_failures = self.c2_failures.saturating_add(other.c2_failures);
        self.highest_tier = self.highest_tier.max(other.highest_tier);
        self.invocations = self.invocations.into_iter().chain(other.invocations).reduce(u64::saturating_add);
        self.bytes = self.bytes.max(other.bytes);
        self.some_compiles_unseen |= other.some_compiles_unseen;
        self.some_invocations_unseen |= other.some_invocations_unseen;
        self.estimated |= other.estimated;
        self.surely_c2 |= other.surely_c2;
        if other.site > self.site {
            self.site = other.site;
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct WorkerDigest {
    pub process: String,
    pub loop_id: usize,
    pub loop_name: String,
    pub loop_kind: String,
    pub loop_ms: Option<f64>,
    pub worker: String,
    pub busy_ms: Option<f64>,
    pub idle_ms: Option<f64>,
    /// `None` where the input has no tasks.
    pub tasks: Option<usize>,
}

/// A nested value in one column of text.
mod as_json_text {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::DeserializeOwned};

    pub fn serialize<S: Serializer>(
        value: &Option<impl Serialize>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        value.as_ref().and_then(|value| serde_json::to_string(value).ok()).serialize(serializer)
    }

    pub fn deserialize<'d, D: Deserializer<'d>, T: DeserializeOwned>(
        deserializer: D,
    ) -> Result<Option<T>, D::Error> {
        let text = Option::<String>::deserialize(deserializer)?;
        text.map(|text| serde_json::from_str(&text).map_err(serde::de::Error::custom)).transpose()
    }
}
