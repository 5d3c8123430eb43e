//! Costly methods that the JIT treated differently in two runs.

use serde::Serialize;

use super::stacks::Key;
use super::{Side, names};
use crate::analysis::facts::jit::Tier;
use crate::analysis::facts::jit::methods::{MethodRow, methods};
use crate::analysis::findings::{Finding, THRESHOLD};
use crate::analysis::statistics::ratio_interval;
use crate::model::jit::C2_LEVEL;
use crate::model::{Basis, OrderedMap};

/// The JIT treats cold code differently in every run.
const LEAST_EXCLUSIVE_SHARE: f64 = 0.02;
const LEAST_INCLUSIVE_SHARE: f64 = 0.1;
const FEWEST_SAMPLES: f64 = 10.0;
const LEAST_FACTOR: f64 = 1.25;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct JitChange {
    pub name: String,
    pub descriptor: Option<String>,
    /// `ran_as`, `highest_tier_achieved` or `is_inlined`.
    pub fact: &'static str,
    pub before: serde_json::Value,
    pub after: serde_json::Value,
    pub text: String,
    /// Whether the method is a finding's, or its own cost is large and clearly moved.
    pub matters: bool,
}

/// Where several methods have one stable name, the costliest stands for them.
fn rows_of(side: &Side) -> (OrderedMap<Key, MethodRow>, f64) {
    let (answer, mut rows) = (methods(side.run, &side.processes, |_| true, 0), OrderedMap::default());
    for row in answer.methods {
        rows.entry((names::stable(&row.report.target_method).into(), row.report.descriptor.clone()))
            .or_insert(row);
    }
    (rows, answer.total.0)
}

fn cost_moved(rows: [&MethodRow; 2]) -> bool {
    let samples = rows.map(|row| row.exclusive.map_or(0.0, |samples| samples.0).max(1.0));
    let [low, high] = ratio_interval(samples[1] / samples[0], samples);
    rows.iter().any(|row| row.exclusive_share >= Some(THRESHOLD))
        && (low > LEAST_FACTOR || high < 1.0 / LEAST_FACTOR)
}

/// `changed` are the findings gained or lost.
pub fn jit_changes<'f>(sides: &[Side; 2], changed: impl Iterator<Item = &'f Finding>) -> Vec<JitChange> {
    let found = Vec::from_iter(changed.filter_map(|finding| finding.method.as_deref().map(names::stable)));
    let [(before, old_total), (after, new_total)] = sides.each_ref().map(rows_of);
    let is_costly = |row: &MethodRow, total: f64| {
        row.exclusive_share >= Some(LEAST_EXCLUSIVE_SHARE)
            || row.inclusive.is_none_or(|samples| samples.0 >= LEAST_INCLUSIVE_SHARE * total)
    };
    let mut changes = Vec::new();
    for ((name, descriptor), new) in &after {
        let old = before.get(&(name.clone(), descriptor.clone()));
        let Some(old) = old.filter(|old| is_costly(old, old_total) || is_costly(new, new_total)) else {
            continue;
        };
        for (fact, before, after, text) in
            [ran_as(old, new).or_else(|| highest_tier(old, new)), inlining(old, new)].into_iter().flatten()
        {
            changes.push(JitChange {
                name: name.clone(),
                descriptor: descriptor.clone(),
                fact,
                before,
                after,
                text,
                matters: found.iter().any(|method| method == name) || cost_moved([old, new]),
            });
        }
    }
    changes
}

type Difference = (&'static str, serde_json::Value, serde_json::Value, String);

fn ran_as(old: &MethodRow, new: &MethodRow) -> Option<Difference> {
    let usual = |row: &MethodRow| {
        let &(tier, share) = row.samples_by_tier.shares().first()?;
        (share > 2.0 / 3.0 && row.samples_by_tier.total() >= FEWEST_SAMPLES && tier != Tier::Unknown)
            .then_some(tier)
    };
    let (before, after) = (usual(old)?, usual(new)?);
    let may_be_same = before == after
        || before.is_compiled() && after.is_compiled() && [before, after].contains(&Tier::Compiled);
    let (before, after) = (before.label(), after.label());
    (!may_be_same).then(|| ("ran_as", before.into(), after.into(), format!("was {before}, now {after}")))
}

fn highest_tier(old: &MethodRow, new: &MethodRow) -> Option<Difference> {
    // Code that is always inlined needs no compile of its own.
    let known = |row: &MethodRow| {
        let is_sure = row.report.basis.highest_tier_achieved != Basis::LowerBound
            && row.report.is_inlined != Some(true);
        row.report.highest_tier_achieved.filter(|&tier| is_sure || tier == C2_LEVEL)
    };
    let words = |tier| match tier {
        0 => "never compiled",
        C2_LEVEL => "compiled by C2",
        _ => "compiled only by C1",
    };
    let (before, after) = (known(old)?, known(new)?);
    let text = format!("was {}, now {}", words(before), words(after));
    (words(before) != words(after)).then(|| ("highest_tier_achieved", before.into(), after.into(), text))
}

fn inlining(old: &MethodRow, new: &MethodRow) -> Option<Difference> {
    let (before, after) = (old.report.is_inlined?, new.report.is_inlined?);
    let reason = (if before { new } else { old }).report.inlining_reason.as_deref().unwrap_or("not inlined");
    let text = if before {
        format!("was inlined, and now is not ({reason})")
    } else {
        format!("was not inlined ({reason}), and now is")
    };
    (before != after).then(|| ("is_inlined", before.into(), after.into(), text))
}
