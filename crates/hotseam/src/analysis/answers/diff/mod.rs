//! What changed between two runs: their time, costs, the JIT's treatment of methods, and findings.

mod jit_changes;
pub mod names;
mod stacks;
pub mod time;

use serde::Serialize;

pub use self::jit_changes::JitChange;
use self::jit_changes::jit_changes;
use self::stacks::{Costs, Stacks};
use self::time::{TimeChange, Timing, time_change};
use crate::analysis::answers::digest::digests;
use crate::analysis::answers::flame::Flame;
use crate::analysis::answers::report::listed_findings;
use crate::analysis::facts::jit::methods::not_hidden;
use crate::analysis::facts::jit::{self, ProcessProfile};
use crate::analysis::findings::{Finding, THRESHOLD};
use crate::analysis::statistics::{are_few, change_interval, ratio_interval};
use crate::analysis::views::top::MetricInfo;
use crate::analysis::{Amount, Unanswerable};
use crate::model::digest::ProcessDigest;
use crate::model::{Column, Run, Scopes, Unit, measures};

/// Rows under this share cannot move enough to matter, so they do not widen the others' intervals.
const LEAST_COMPARED_SHARE: f64 = 0.01;

/// What a run has of the measure that is compared.
#[derive(Clone, Copy, PartialEq)]
pub enum Measured {
    /// The inclusive and the exclusive side of an additive measure.
    Columns(usize, usize),
    Zero,
    Unknown,
}

pub struct Side<'r> {
    run: &'r Run,
    processes: Vec<ProcessProfile<'r>>,
    digests: Vec<ProcessDigest>,
    findings: Vec<Finding>,
    scopes: &'r Scopes,
    measured: Measured,
}

impl<'r> Side<'r> {
    pub fn new(run: &'r Run, hidden: &[&str], scopes: &'r Scopes, measured: Measured) -> Self {
        let processes = jit::join(run);
        let digests = digests(run, &processes);
        Self {
            run,
            findings: listed_findings(run, &digests, &not_hidden(run, hidden)),
            digests,
            processes,
            scopes,
            measured,
        }
    }

    fn column(&self) -> Option<&Column> {
        let Measured::Columns(inclusive, _) = self.measured else { return None };
        Some(&self.scopes.columns[inclusive])
    }

    fn total(&self) -> Option<f64> {
        (self.measured != Measured::Unknown).then(|| self.column().map_or(0.0, |column| column.values.get(0)))
    }

    /// The time that the samples stand for, since two runs' periods may differ.
    fn sampled_ns(&self) -> Option<f64> {
        let metric =
            self.run.metric_named(&self.column().filter(|column| column.unit == Unit::Samples)?.measure)?;
        let series = self.run.processes.iter().filter_map(|process| process.series.get(&metric));
        let times = series.map(|series| {
            Some(series.period_ns? as f64 * series.samples.iter().map(|sample| sample.value).sum::<f64>())
        });
        times.sum::<Option<f64>>().filter(|&time| time > 0.0)
    }

    /// How many samples the measure stands on, where the input tells.
    fn samples(&self) -> Option<f64> {
        let own = self.column()?;
        if [measures::WALL, measures::CRITICAL].contains(&&*own.measure) && own.unit == Unit::Nanoseconds {
            let observations = self.digests.iter().filter_map(|one| {
                one.time.as_ref().map(|time| {
                    if own.measure == measures::WALL {
                        time.observations()
                    } else {
                        time.critical_ns() / time.resolution_ns as f64
                    }
                })
            });
            return Some(observations.sum()).filter(|&count| count > 0.0);
        }
        let counts = |column: &&Column| {
            measures::counts_samples_of(&column.measure, &own.measure) && column.is_inclusive()
        };
        let column = if own.unit == Unit::Samples { own } else { self.scopes.columns.iter().find(counts)? };
        Some(column.values.get(0)).filter(|&samples| samples > 0.0)
    }
}

#[derive(Serialize)]
pub struct Diff {
    pub time: TimeChange,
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
    #[serde(skip)]
    pub timings: [Timing; 2],
    /// How many each total stands on, where the input tells.
    #[serde(skip)]
    pub samples: Option<[f64; 2]>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TotalChange {
    /// `None` where the measure was not recorded.
    pub before: Option<Amount>,
    pub after: Option<Amount>,
    pub ratio: Option<f64>,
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
    pub fn has_few_samples(&self) -> bool {
        self.samples.is_some_and(are_few)
    }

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
    let columns = Vec::from_iter(sides.iter().filter_map(Side::column));
    let column = columns.last().ok_or_else(|| Unanswerable("neither input has values to compare".into()))?;
    if column.unit != columns[0].unit {
        let [before, after] =
            [columns[0], column].map(|column| format!("{} ({})", column.measure, column.unit.name()));
        return Err(Unanswerable(format!(
            "{before} cannot be compared with {after}; choose one of both with --metric"
        )));
    }
    let totals = sides.each_ref().map(Side::total);
    let both = |of: fn(&Side) -> Option<f64>| of(&sides[0]).zip(of(&sides[1])).map(<[f64; 2]>::from);
    let samples = both(|side| side.samples());
    let ratio = both(|side| side.sampled_ns())
        .or_else(|| both(|side| side.total()))
        .map(|[old, new]| new / old)
        .filter(|ratio| ratio.is_finite());
    let has_descriptors = |side: &Side| {
        side.run.symbols.function_ids().any(|function| side.run.symbols.is_jvm_method(function))
    };
    let stacks = Stacks::of(sides, sides.iter().all(has_descriptors));
    let rows = if totals.contains(&None) { Vec::new() } else { rows(&stacks, samples) };
    let [findings_gained, findings_lost, findings_kept] = compare_findings(sides);
    Ok(Diff {
        time: time_change(sides.each_ref().map(|side| (side.run, &side.digests[..]))),
        metric: MetricInfo { name: column.measure.clone(), unit: column.unit },
        total: TotalChange {
            before: totals[0].map(Amount),
            after: totals[1].map(Amount),
            ratio,
            ratio_interval: ratio.zip(samples).map(|(ratio, samples)| ratio_interval(ratio, samples)),
        },
        significant_changes: samples.map(|_| rows.iter().filter(|row| row.significant == Some(true)).count()),
        rows,
        rows_left_out: 0,
        jit_changes: jit_changes(sides, findings_gained.iter().chain(&findings_lost)),
        findings_gained,
        findings_lost,
        findings_kept,
        stacks,
        timings: sides.each_ref().map(|side| Timing::of(side.run, &side.digests)),
        samples,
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
    let [before, after] = sides.each_ref().map(|side| side.findings.clone());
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
