//! A finding, as the report has it.

use serde::{Deserialize, Serialize};

use crate::analysis::Amount;
use crate::model::{Basis, FunctionId};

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

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Location {
    pub file: Option<String>,
    pub line: Option<u32>,
    /// A recording has no file names, so without the class file the name is guessed from the class.
    pub file_basis: Basis,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Finding {
    pub kind: String,
    /// Whether each process is judged by itself. An engine's loops and statistics belong to the whole run.
    #[serde(skip)]
    pub is_per_process: bool,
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
}

/// A file in whose process a finding costs much.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Source {
    pub source: String,
    /// Of that process's own whole.
    pub share: f64,
}
