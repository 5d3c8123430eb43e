//! Each procedure's own and inclusive cost, without the tree of its callers.
//!
//! The two fit a tree of two levels, so merging and `top` need not know:
//!
//! ```text
//! root ─┬─ f: its own cost ─── <callees>: the rest of its inclusive cost
//!       └─ <callees>: minus all those rests, which keeps the total right and the placeholder out of `top`
//! ```

use super::{Frame, FunctionId, NodeId, Run, Sample};

/// The placeholder that stands for all that a procedure calls.
pub const CALLEES: &str = "<callees>";

impl Run {
    /// `costs` has each procedure's own cost, and then its inclusive one.
    pub fn flat_samples(&mut self, costs: impl Iterator<Item = (FunctionId, f64, f64)>) -> Vec<Sample> {
        let callees = self.symbols.placeholder(CALLEES);
        let callees = self.symbols.intern_frame(Frame::of(callees));
        let sample = Sample::of;
        let mut samples = vec![sample(self.tree.child(NodeId::ROOT, callees), 0.0)];
        for (function, own, inclusive) in costs.filter(|&(_, own, inclusive)| own != 0.0 || inclusive != 0.0)
        {
            let node = self.tree.child(NodeId::ROOT, self.symbols.intern_frame(Frame::of(function)));
            samples.extend([sample(node, own), sample(self.tree.child(node, callees), inclusive - own)]);
            samples[0].value -= inclusive - own;
        }
        samples.retain(|sample| sample.value != 0.0);
        samples
    }
}
