//! A metric over the scopes of a top-down tree: one side, inclusive or exclusive, of a measure.

use serde::Serialize;

use super::formula::Formula;
use super::{MetricType, Unit};

/// How the values of two scopes become one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Combine {
    Sum,
    Min,
    Max,
}

impl Combine {
    /// 0 means "no value", so it does not drag a minimum down.
    pub fn of(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Min if a != 0.0 && b != 0.0 => a.min(b),
            Self::Max if a != 0.0 && b != 0.0 => a.max(b),
            _ => a + b,
        }
    }
}

/// The values that are not 0, in order of scope.
#[derive(Debug, Clone, Default)]
pub struct Values(Vec<(u32, f64)>);

impl Values {
    pub fn collect(mut entries: Vec<(u32, f64)>, combine: Combine) -> Self {
        entries.sort_by_key(|&(scope, _)| scope);
        entries.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            if same {
                kept.1 = combine.of(kept.1, next.1);
            }
            same
        });
        entries.retain(|&(_, value)| value != 0.0);
        Self(entries)
    }

    pub fn from_dense(values: &[f64]) -> Self {
        Self((0..).zip(values.iter().copied()).filter(|&(_, value)| value != 0.0).collect())
    }

    pub fn to_dense(&self, size: usize) -> Vec<f64> {
        let mut dense = vec![0.0; size];
        self.0.iter().for_each(|&(scope, value)| dense[scope as usize] = value);
        dense
    }

    pub fn get(&self, scope: u32) -> f64 {
        self.0.binary_search_by_key(&scope, |&(scope, _)| scope).map_or(0.0, |index| self.0[index].1)
    }

    pub fn set_root(&mut self, value: f64) {
        self.0.retain(|&(scope, _)| scope != 0);
        self.0.splice(..0, (value != 0.0).then_some((0, value)));
    }

    pub fn entries(&self) -> &[(u32, f64)] {
        &self.0
    }

    /// Moves each value to the scope that `new` gives, or drops it.
    pub fn moved(&self, new: impl Fn(u32) -> Option<u32>, combine: Combine) -> Self {
        Self::collect(
            self.0.iter().filter_map(|&(scope, value)| Some((new(scope)?, value))).collect(),
            combine,
        )
    }

    pub fn add(&mut self, other: Self, combine: Combine) {
        self.0.extend(other.0);
        *self = Self::collect(std::mem::take(&mut self.0), combine);
    }
}

#[derive(Debug, Clone)]
pub struct Column {
    /// The number by which formulas name it.
    pub id: u32,
    /// The name without ` (I)` or ` (E)`.
    pub measure: String,
    pub unit: Unit,
    pub metric_type: MetricType,
    /// The position of the other side.
    pub partner: Option<usize>,
    pub combine: Combine,
    /// Evaluated for each row after merging.
    pub formula: Option<Formula>,
    pub visible: bool,
    /// Whether a share of the root's value means anything.
    pub has_shares: bool,
    /// Where sampling periods differ: the column, weighted by period, from which shares come.
    pub weighted: Option<usize>,
    /// Where some values are negative: the sum of the absolute ones, which shares are of.
    pub absolute_total: Option<f64>,
    pub values: Values,
    /// In the order of the tree's threads; empty if unknown or not asked for.
    pub by_thread: Vec<Values>,
}

impl Column {
    /// A visible sum with no values yet.
    pub fn new(id: u32, measure: impl Into<String>, metric_type: MetricType) -> Self {
        Self {
            id,
            measure: measure.into(),
            unit: Unit::Unknown,
            metric_type,
            partner: None,
            combine: Combine::Sum,
            formula: None,
            visible: true,
            has_shares: true,
            weighted: None,
            absolute_total: None,
            values: Values::default(),
            by_thread: Vec::new(),
        }
    }

    pub fn name(&self) -> String {
        format!("{} ({})", self.measure, if self.is_inclusive() { 'I' } else { 'E' })
    }

    pub fn is_inclusive(&self) -> bool {
        self.metric_type == MetricType::Inclusive
    }

    pub fn is_additive(&self) -> bool {
        self.combine == Combine::Sum && self.formula.is_none()
    }

    /// An empty formula has no value in any row.
    pub fn make_unknown(&mut self) {
        self.formula = Some(Formula::default());
    }

    /// The summary, and then each thread's values.
    pub fn all_values_mut(&mut self) -> impl Iterator<Item = &mut Values> {
        std::iter::once(&mut self.values).chain(&mut self.by_thread)
    }
}
