//! The part of a comparison that the page shows.

use serde::Serialize;

use crate::analysis::answers::diff::time::TimeChange;
use crate::analysis::answers::diff::{Diff, JitChange, Row, TotalChange};
use crate::analysis::answers::flame::FlameFrame;
use crate::analysis::findings::Finding;
use crate::analysis::views::top::MetricInfo;

const MOST_ROWS: usize = 50;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Changes<'a> {
    time: &'a TimeChange,
    metric: &'a MetricInfo,
    total: &'a TotalChange,
    rows: &'a [Row],
    jit_changes: Vec<&'a JitChange>,
    findings_gained: &'a [Finding],
    findings_lost: &'a [Finding],
    findings_kept: &'a [Finding],
    frames: Vec<FlameFrame>,
}

impl<'a> From<&'a Diff> for Changes<'a> {
    fn from(diff: &'a Diff) -> Self {
        Self {
            time: &diff.time,
            metric: &diff.metric,
            total: &diff.total,
            rows: &diff.rows[..diff.rows.len().min(MOST_ROWS)],
            jit_changes: diff.jit_changes.iter().filter(|change| change.matters).take(MOST_ROWS).collect(),
            findings_gained: &diff.findings_gained,
            findings_lost: &diff.findings_lost,
            findings_kept: &diff.findings_kept,
            frames: diff.flame().frames,
        }
    }
}
