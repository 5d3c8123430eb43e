//! What a rule found in one process, before it is added up and has a share.

use serde::{Deserialize, Serialize};

use super::{FunctionId, Location};

#[derive(Debug, Clone, Default)]
pub struct Candidate {
    /// The table of rules sets it.
    pub kind: String,
    pub method: Option<FunctionId>,
    /// For a finding of the whole run: the position of its process, if that is known.
    pub process: Option<usize>,
    /// Whether a finding of the whole run is added to the like findings of other processes.
    pub adds_up: bool,
    /// It is not of the process whose digest holds it, but of the whole run.
    pub has_no_process: bool,
    /// The numerator of its share, in the unit of `share_of`: samples or nanoseconds.
    pub cost: f64,
    pub share_of: ShareOf,
    /// The working time that it touches, where there is a time account.
    pub time_ns: Option<f64>,
    /// The same of the critical time, where its process has a path.
    pub critical_ns: Option<f64>,
    /// The elapsed time that it takes, if that is known better than from its part of the working time.
    pub elapsed_ns: Option<f64>,
    /// Under its rule's own threshold.
    pub is_minor: bool,
    /// Shown whatever its share, since it will end the program, keeps a core busy for nothing, or takes most of a request.
    pub is_urgent: bool,
    pub title: String,
    pub location: Location,
    pub evidence: Vec<Evidence>,
    pub fix: Fix,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Evidence {
    pub fact: String,
    pub value: serde_json::Value,
    pub text: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Fix {
    pub jvm_flags: Vec<String>,
    pub advice: String,
    /// Settings of the engine, such as `spark.sql.codegen.hugeMethodLimit=8000`.
    pub engine_settings: Vec<String>,
}

/// What a finding's share is a share of.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum ShareOf {
    #[default]
    Samples,
    ElapsedTime,
    ThreadTime,
    WorkingTime,
    CriticalTime,
}
