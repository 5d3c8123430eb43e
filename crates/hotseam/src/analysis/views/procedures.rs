//! Adds up the costs of a run's stacks by procedure.

use std::ops::AddAssign;

use crate::analysis::outermost::outermost;
use crate::model::{FunctionId, Map, NodeId, Run};

/// Functions of one name and descriptor are one procedure, and the first stands for it.
pub struct Procedures<'r> {
    run: &'r Run,
    functions: Vec<FunctionId>,
    /// By node.
    row_of: Vec<u32>,
    is_outermost: Vec<bool>,
}

impl<'r> Procedures<'r> {
    pub fn of(run: &'r Run) -> Self {
        let mut functions = Vec::new();
        let mut by_name = Map::with_capacity_and_hasher(run.symbols.function_ids().len(), Default::default());
        let row = |id| {
            let function = run.symbols.function(id);
            *by_name.entry((function.name, function.descriptor)).or_insert_with(|| {
                functions.push(id);
                functions.len() as u32 - 1
            })
        };
        let row_of_function: Vec<u32> = run.symbols.function_ids().map(row).collect();
        let rows = run.tree.nodes().map(|node| row_of_function[run.frame(node).function.index()]);
        let row_of: Vec<u32> = std::iter::once(0).chain(rows).collect();
        let parent = |node| run.tree.parent(NodeId::at(node)).index();
        let is_outermost =
            outermost(run.tree.size(), parent, |node| Some(row_of[node] as usize), functions.len());
        Self { run, functions, row_of, is_outermost }
    }

    /// Each procedure with its own and its inclusive cost, and the total.
    pub fn costs<Cost: Copy + Default + AddAssign>(
        &self,
        samples: impl Iterator<Item = (NodeId, Cost)>,
    ) -> (Vec<(FunctionId, Cost, Cost)>, Cost) {
        let mut costs = vec![Cost::default(); self.row_of.len()];
        samples.for_each(|(node, cost)| costs[node.index()] += cost);
        let mut rows: Vec<_> =
            self.functions.iter().map(|&id| (id, Cost::default(), Cost::default())).collect();
        for (&row, &cost) in self.row_of.iter().zip(&costs).skip(1) {
            rows[row as usize].1 += cost;
        }
        for node in self.run.tree.nodes().rev() {
            let cost = costs[node.index()];
            costs[self.run.tree.parent(node).index()] += cost;
            if self.is_outermost[node.index()] {
                rows[self.row_of[node.index()] as usize].2 += cost;
            }
        }
        (rows, costs[NodeId::ROOT.index()])
    }
}
