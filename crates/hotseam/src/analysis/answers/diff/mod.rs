//! What changed between two runs: costs, the JIT's treatment of methods, and findings.

mod jit_changes;
pub mod names;
mod stacks;

use serde::Serialize;

pub use self::jit_changes::JitChange;
use self::jit_changes::jit_changes;
use self::stacks::{Costs, Stacks};
use crate::analysis::answers::flame::Flame;
use crate::analysis::answers::report::findings_of;
use crate::analysis::facts::jit::{self, Joined};
use crate::analysis::findings::{Finding, THRESHOLD};
use crate::analysis::statistics::{change_interval, ratio_interval};
use crate::analysis::views::top::MetricInfo;
use crate::analysis::{Amount, Unanswerable};
use crate::model::{Column, Run, Scopes, Unit, measures};

/// Rows under this share cannot move enough to matter, so they do not widen the others' intervals.
const LEAST_COMPARED_SHARE: f64 = 0.01;

pub struct Side<'r> {
    run: &'r Run,
    processes: Vec<Joined<'r>>,
    scopes: &'r Scopes,
    /// The inclusive and the exclusive side of an additive measure.
    columns: (usize, usize),
}

impl<'r> Side<'r> {
    pub fn new(run: &'r Run, scopes: &'r Scopes, columns: (usize, usize)) -> Self {
        Self { run, processes: jit::join(run), scopes, columns }
    }

    fn column(&self) -> &Column {
        &self.scopes.columns[self.columns.0]
    }

    /// The total, or its time where samples have a period, since two runs' periods may differ.
    fn total(&self) -> (f64, Option<f64>) {
        let column = self.column();
        let metric = self.run.metric_named(&column.measure).filter(|_| column.unit == Unit::Samples);
        let series = metric
            .iter()
            .flat_map(|metric| self.run.processes.iter().filter_map(|process| process.series.get(metric)));
        let times = series.map(|series| {
            Some(series.period_ns? as f64 * series.samples.iter().map(|sample| sample.value).sum::<f64>())
        });
        (column.values.get(0), times.sum::<Option<f64>>().filter(|&time| time > 0.0))
    }

    /// How many samples the measure stands on, where the input tells.
    fn samples(&self) -> Option<f64> {
        let counts = |column: &&Column| {
            measures::counts_samples_of(&column.measure, &self.column().measure) && column.is_inclusive()
        };
        let column = Some(self.column())
            .filter(|column| column.unit == Unit::Samples)
            .or_else(|| self.scopes.columns.iter().find(counts))?;
        Some(column.values.get(0)).filter(|&samples| samples > 0.0)
    }
}

#[derive(Serialize)]
pub struct Diff {
    pub metric: MetricInfo,
    pub total: TotalChange,
    /// Those that changed significantly first.
    pub rows: Vec<Row>,
    pub rows_left_out: usize,
    /// `None` where the sampling error is not known.
    pub significant_changes: Option<usize>,
    pub jit_changes: Vec<JitChange>,
    pub findings_gained: Vec<Finding>,
    pub findings_lost: Vec<Finding>,
    pub findings_kept: Vec<Finding>,
    #[serde(skip)]
    stacks: Stacks,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TotalChange {
    pub before: Amount,
    pub after: Amount,
    pub ratio: f64,
    pub ratio_interval: Option<[f64; 2]>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[cfg_attr(test, ts(rename = "ChangedRow"))]
pub struct Row {
    pub name: String,
    pub descriptor: Option<String>,
    pub exclusive: Change,
    pub inclusive: Change,
    pub significant: Option<bool>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Change {
    pub before: Amount,
    pub after: Amount,
    pub before_share: f64,
    pub after_share: f64,
    pub share_change: f64,
    pub share_change_interval: Option<[f64; 2]>,
}

impl Change {
    /// By how much the share rose (or, if negative, fell) at the least.
    pub fn sure_change(&self) -> f64 {
        self.share_change_interval.map_or(self.share_change, |[low, high]| 0f64.clamp(low, high))
    }
}

impl Diff {
    pub fn flame(&self) -> Flame {
        self.stacks.flame(&self.metric.name)
    }

    /// `limit` 0 keeps all.
    pub fn keep_rows(&mut self, limit: usize) {
        let kept = if limit == 0 { self.rows.len() } else { limit.min(self.rows.len()) };
        self.rows_left_out += self.rows.drain(kept..).count();
    }
}

pub fn diff(sides: &[Side; 2]) -> Result<Diff, Unanswerable> {
    let [before, after] = sides.each_ref().map(Side::column);
    if before.unit != after.unit {
        let [before, after] =
            [before, after].map(|column| format!("{} ({})", column.measure, column.unit.name()));
        return Err(Unanswerable(format!(
            "{before} cannot be compared with {after}; choose one of both with --metric"
        )));
    }
    let [(old_total, old_time), (new_total, new_time)] = sides.each_ref().map(Side::total);
    if old_total <= 0.0 || new_total <= 0.0 {
        return Err(Unanswerable(format!(
            "one of the two has no {}, so there is nothing to compare",
            before.measure
        )));
    }
    let samples = sides[0].samples().zip(sides[1].samples()).map(<[f64; 2]>::from);
    let ratio = new_time.zip(old_time).map_or(new_total / old_total, |(new, old)| new / old);
    let has_descriptors = |side: &Side| {
        side.run.symbols.function_ids().any(|function| side.run.symbols.is_jvm_method(function))
    };
    let stacks = Stacks::of(sides, sides.iter().all(has_descriptors));
    let rows = rows(&stacks, samples);
    let [findings_gained, findings_lost, findings_kept] = compare_findings(sides);
    Ok(Diff {
        metric: MetricInfo { name: after.measure.clone(), unit: after.unit },
        total: TotalChange {
            before: Amount(old_total),
            after: Amount(new_total),
            ratio,
            ratio_interval: samples.map(|samples| ratio_interval(ratio, samples)),
        },
        significant_changes: samples.map(|_| rows.iter().filter(|row| row.significant == Some(true)).count()),
        rows,
        rows_left_out: 0,
        jit_changes: jit_changes(sides),
        findings_gained,
        findings_lost,
        findings_kept,
        stacks,
    })
}

fn rows(stacks: &Stacks, samples: Option<[f64; 2]>) -> Vec<Row> {
    let costs = stacks.by_key();
    let compared =
        costs.iter().filter(|[own, _]| own.shares.iter().any(|&share| share >= LEAST_COMPARED_SHARE)).count();
    let change = |Costs { values, shares }: Costs| Change {
        before: Amount(values[0]),
        after: Amount(values[1]),
        before_share: shares[0],
        after_share: shares[1],
        share_change: shares[1] - shares[0],
        share_change_interval: samples.map(|samples| change_interval(shares, samples, compared)),
    };
    let row = |((name, descriptor), [own, all]): (&stacks::Key, [Costs; 2])| {
        let exclusive = change(own);
        let significant = samples.map(|_| exclusive.sure_change().abs() > THRESHOLD);
        Row {
            name: name.clone(),
            descriptor: descriptor.clone(),
            exclusive,
            inclusive: change(all),
            significant,
        }
    };
    let mut rows: Vec<_> =
        stacks.keys.iter().zip(costs).filter(|(_, [_, all])| all.values != [0.0; 2]).map(row).collect();
    rows.sort_by(|a, b| {
        let size = |row: &Row| row.exclusive.share_change.abs();
        b.significant.cmp(&a.significant).then(size(b).total_cmp(&size(a))).then_with(|| a.name.cmp(&b.name))
    });
    rows
}

/// Gained, lost and kept. A finding that only drifts across the threshold is kept.
fn compare_findings(sides: &[Side; 2]) -> [Vec<Finding>; 3] {
    let [before, after] = sides.each_ref().map(|side| findings_of(side.run, &side.processes));
    let is_in = |finding: &Finding, others: &[Finding]| {
        let method =
            |finding: &Finding| finding.method.as_deref().map(|name| names::stable(name).into_owned());
        let is_near = |other: &Finding| match other.share_interval.zip(finding.share_interval) {
            Some((theirs, ours)) => theirs[1] >= ours[0],
            None => other.share >= finding.share / 2.0,
        };
        others.iter().any(|other| {
            other.kind == finding.kind
                && (other.above_threshold || is_near(other))
                && method(other) == method(finding)
        })
    };
    let is_lost: Vec<_> =
        before.iter().map(|finding| finding.above_threshold && !is_in(finding, &after)).collect();
    let (kept, gained) = after
        .into_iter()
        .filter(|finding| finding.above_threshold)
        .partition(|finding| is_in(finding, &before));
    [
        gained,
        before.into_iter().zip(is_lost).filter_map(|(finding, is_lost)| is_lost.then_some(finding)).collect(),
        kept,
    ]
}
