//! A row's values: merged first, and put through the formulas last.

use super::Row;
use crate::model::formula::Operand;
use crate::model::{Column, Scopes};

pub struct Evaluator<'a> {
    scopes: &'a Scopes,
    /// The wanted columns and all that they read, each after its operands. In a cycle, an operand is still NaN.
    order: Vec<usize>,
    root: Vec<f64>,
    /// Well-filled columns by scope, which spares a search for each value.
    dense: Vec<Vec<f64>>,
}

/// The columns that one needs finished before it.
fn inputs(column: &Column) -> impl Iterator<Item = usize> {
    let operands = column.formula.iter().flat_map(|formula| formula.operands());
    operands
        .filter(|operand| !matches!(operand, Operand::Stored(_)))
        .map(Operand::column)
        .chain(column.weighted)
}

impl<'a> Evaluator<'a> {
    pub fn new(scopes: &'a Scopes, wanted: impl IntoIterator<Item = usize>, root: &Row) -> Self {
        let (mut order, mut seen) = (Vec::new(), vec![false; scopes.columns.len()]);
        let mut pending: Vec<(usize, bool)> = wanted.into_iter().map(|column| (column, false)).collect();
        while let Some((column, inputs_are_done)) = pending.pop() {
            if inputs_are_done {
                order.push(column);
            } else if !std::mem::replace(&mut seen[column], true) {
                pending.push((column, true));
                pending.extend(inputs(&scopes.columns[column]).map(|input| (input, false)));
            }
        }
        let size = scopes.all().len();
        let is_worth_it = |column: &Column, is_wanted| is_wanted && column.values.entries().len() > size / 8;
        let dense = scopes.columns.iter().zip(seen).map(|(column, is_wanted)| {
            if is_worth_it(column, is_wanted) { column.values.to_dense(size) } else { Vec::new() }
        });
        let mut evaluator = Self { scopes, order, root: Vec::new(), dense: dense.collect() };
        evaluator.root = evaluator.values(root, None);
        evaluator
    }

    /// By column, for the whole run or for one thread. What is unknown or was not wanted is NaN.
    pub fn values(&self, row: &Row, thread: Option<usize>) -> Vec<f64> {
        let mut values = vec![f64::NAN; self.scopes.columns.len()];
        let outermost: Vec<u32> = row.inclusive_scopes(self.scopes).collect();
        for &index in &self.order {
            let column = &self.scopes.columns[index];
            let members = if column.is_inclusive() { &outermost } else { row.exclusive_scopes() };
            let source = thread.map_or(Some(&column.values), |thread| column.by_thread.get(thread));
            let dense = &self.dense[index][..if thread.is_none() { self.dense[index].len() } else { 0 }];
            let stored = source.map_or(f64::NAN, |source| {
                members.iter().fold(0.0, |sum, &scope| {
                    column
                        .combine
                        .of(sum, dense.get(scope as usize).copied().unwrap_or_else(|| source.get(scope)))
                })
            });
            values[index] = column.formula.as_ref().map_or(stored, |formula| {
                formula.evaluate(|operand| match operand {
                    Operand::Stored(_) => stored,
                    Operand::Value(other) => values[other],
                    // The root's own row is evaluated first, with no root yet.
                    Operand::Root(other) => self.root.get(other).copied().unwrap_or(values[other]),
                })
            });
        }
        values
    }

    pub fn total(&self, column: usize) -> f64 {
        self.root[column]
    }

    /// A row's share of the root's value, where that means anything.
    pub fn share(&self, values: &[f64], column: usize) -> Option<f64> {
        let basis = self.scopes.columns[column].weighted.unwrap_or(column);
        Some(values[basis] / self.scopes.columns[column].absolute_total.unwrap_or(self.root[basis]))
            .filter(|share| share.is_finite() && self.scopes.columns[column].has_shares)
    }
}
