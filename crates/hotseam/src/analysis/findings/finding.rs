//! A finding, as the report has it.

use serde::{Deserialize, Serialize};

use crate::analysis::Amount;
use crate::model::{FunctionId, Location};

/// A finding is shown when its share, or the lower end of its interval, is above this.
pub const THRESHOLD: f64 = 0.05;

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

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Finding {
    pub kind: String,
    /// Whether each process is judged by itself. An engine's loops and statistics belong to the whole run.
    #[serde(skip)]
    pub is_per_process: bool,
    /// Reports leave it out, but a gate that was set up on its kind still sees it.
    #[serde(skip)]
    pub is_superseded: bool,
    #[serde(skip)]
    pub function: Option<FunctionId>,
    pub method: Option<String>,
    pub descriptor: Option<String>,
    pub title: String,
    pub location: Location,
    /// In how many processes it occurs.
    pub processes: usize,
    pub costliest_in: Vec<Source>,
    pub share: f64,
    pub share_of: ShareOf,
    pub share_interval: Option<[f64; 2]>,
    /// Of the working time; for a cause that leaves threads idle, of the elapsed time. Findings are ranked by it.
    pub time_share: f64,
    /// By how much the run would be faster if all that time were saved.
    pub speedup_estimate: Option<f64>,
    pub samples: Option<Amount>,
    pub above_threshold: bool,
    pub evidence: Vec<Evidence>,
    pub fix: Fix,
}

/// What a finding's share is a share of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum ShareOf {
    Samples,
    ElapsedTime,
    ThreadTime,
    WorkingTime,
}

/// A file in whose process a finding costs much.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Source {
    pub source: String,
    /// Of that process's own whole.
    pub share: f64,
}
