//! The part of a comparison that the page shows.

use serde::Serialize;

use crate::analysis::answers::diff::time::TimeChange;
use crate::analysis::answers::diff::{Diff, JitChange, Row, TotalChange};
use crate::analysis::answers::flame::FlameFrame;
use crate::analysis::findings::Finding;
use crate::analysis::views::top::MetricInfo;

const MOST_ROWS: usize = 50;
const LEAST_CHANGE: f64 = 0.005;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Changes<'a> {
    /// Of the two runs.
    names: [String; 2],
    time: &'a TimeChange,
    metric: &'a MetricInfo,
    total: &'a TotalChange,
    rows: Vec<&'a Row>,
    jit_changes: Vec<&'a JitChange>,
    findings_gained: &'a [Finding],
    findings_lost: &'a [Finding],
    findings_kept: &'a [Finding],
    frames: Vec<FlameFrame>,
}

impl<'a> Changes<'a> {
    pub fn new(diff: &'a Diff, names: [String; 2]) -> Self {
        Self {
            names,
            time: &diff.time,
            metric: &diff.metric,
            total: &diff.total,
            rows: diff
                .rows
                .iter()
                .filter(|row| row.exclusive.share_change.abs() >= LEAST_CHANGE)
                .take(MOST_ROWS)
                .collect(),
            jit_changes: diff.jit_changes.iter().filter(|change| change.matters).take(MOST_ROWS).collect(),
            findings_gained: &diff.findings_gained,
            findings_lost: &diff.findings_lost,
            findings_kept: &diff.findings_kept,
            frames: diff.flame().frames,
        }
    }
}
