//! The nearest frame of some kind on each stack. Stacks share their callers, so each node is looked at once.

use std::cell::RefCell;

use super::by_function::ByFunction;
use crate::model::{FunctionId, NodeId, Run};

pub struct Nearest<'r, F> {
    run: &'r Run,
    is_wanted: F,
    wanted: ByFunction<bool>,
    /// By node, the answer's index plus one. Zeroed memory is free until it is touched.
    known: RefCell<Vec<u32>>,
}

impl<'r, F: Fn(FunctionId) -> bool> Nearest<'r, F> {
    pub fn new(run: &'r Run, is_wanted: F) -> Self {
        Self { run, is_wanted, wanted: ByFunction::of(run), known: vec![0; run.tree.size()].into() }
    }

    /// The stack's own node counts.
    pub fn on(&self, stack: NodeId) -> Option<NodeId> {
        let (mut known, mut walked) = (self.known.borrow_mut(), 0);
        let found = self.run.tree.stack(stack).find_map(|node| {
            walked += 1;
            known[node.index()].checked_sub(1).map(|index| NodeId::at(index as usize)).or_else(|| {
                let function = self.run.frame(node).function;
                self.wanted.get(function, || (self.is_wanted)(function)).then_some(node)
            })
        });
        let mark = found.unwrap_or(NodeId::ROOT).index() as u32 + 1;
        self.run.tree.stack(stack).take(walked).for_each(|node| known[node.index()] = mark);
        found.filter(|&node| node != NodeId::ROOT)
    }

    pub fn is_on(&self, stack: NodeId) -> bool {
        self.on(stack).is_some()
    }
}
