//! The part of a comparison that the page shows.

use serde::Serialize;

use crate::analysis::answers::diff::{Diff, JitChange, Row, TotalChange};
use crate::analysis::answers::flame::FlameFrame;
use crate::analysis::findings::Finding;
use crate::analysis::views::top::MetricInfo;

const MOST_ROWS: usize = 50;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Changes<'a> {
    metric: &'a MetricInfo,
    total: &'a TotalChange,
    rows: &'a [Row],
    jit_changes: &'a [JitChange],
    findings_gained: &'a [Finding],
    findings_lost: &'a [Finding],
    frames: Vec<FlameFrame>,
}

impl<'a> From<&'a Diff> for Changes<'a> {
    fn from(diff: &'a Diff) -> Self {
        Self {
            metric: &diff.metric,
            total: &diff.total,
            rows: &diff.rows[..diff.rows.len().min(MOST_ROWS)],
            jit_changes: &diff.jit_changes[..diff.jit_changes.len().min(MOST_ROWS)],
            findings_gained: &diff.findings_gained,
            findings_lost: &diff.findings_lost,
            frames: diff.flame().frames,
        }
    }
}
