//! A finding, as the report has it.

use serde::Serialize;

use crate::analysis::Amount;
use crate::model::{Evidence, Fix, FunctionId, Location, ShareOf};

/// A finding is shown when its share, or the lower end of its interval, is above this.
pub const THRESHOLD: f64 = 0.05;
/// The evidence of a cause that has ended the program, or will though it costs no time. Such a finding comes first.
pub(super) const FATAL: &str = "ends_the_program";

#[derive(Clone, Serialize)]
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
    /// It ranks, it gates, and every command shows it.
    pub share: f64,
    pub share_of: ShareOf,
    pub share_interval: Option<[f64; 2]>,
    /// Of the working time; for a cause that leaves threads idle, of the elapsed time.
    pub time_share: f64,
    /// By how much the run would be faster if all that time were saved.
    pub speedup_estimate: Option<f64>,
    pub samples: Option<Amount>,
    pub above_threshold: bool,
    pub evidence: Vec<Evidence>,
    pub fix: Fix,
}

/// A file in whose process a finding costs much.
#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Source {
    pub source: String,
    /// Of that process's own whole.
    pub share: f64,
}

/// Amdahl's law. Close to the whole of the time, the rest is too small to measure.
pub(super) fn speedup(share_of_elapsed: f64) -> Option<f64> {
    (share_of_elapsed < 0.99).then(|| 1.0 / (1.0 - share_of_elapsed))
}
