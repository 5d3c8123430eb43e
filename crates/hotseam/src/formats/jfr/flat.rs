//! Each procedure's own and inclusive cost without the tree of its callers, which takes longer to build than the file to read.
//!
//! The two fit a tree of two levels, so merging and `top` need not know:
//!
//! ```text
//! root ─┬─ f: its own cost ─── <callees>: the rest of its inclusive cost
//!       └─ <callees>: minus all those rests, which keeps the total right and the placeholder out of `top`
//! ```

use super::cursor::Cursor;
use super::metadata::Field;
use super::resolver::Resolver;
use crate::model::{CALLEES, Frame, FrameId, Map, NodeId, Sample, TextId};

/// A stack that is not decoded yet: the field of its frames, their bytes, and their number.
pub type Pending<'c> = (&'c Field, Cursor<'c>, usize);

#[derive(Clone, Copy)]
struct Costs {
    inclusive: f64,
    /// The last stack that had the procedure, since recursion counts once.
    seen_in: usize,
}

/// The procedures of a chunk. The loop over frames is bound by the cache, so its tables are small.
#[derive(Default)]
struct Procedures {
    by_bytes: Map<u64, u32>,
    by_name: Map<(TextId, Option<TextId>), u32>,
    frames: Vec<FrameId>,
    own: Vec<f64>,
    costs: Vec<Costs>,
}

impl Procedures {
    fn position(&mut self, resolver: &Resolver, frame: FrameId) -> u32 {
        let function = resolver.run.symbols.function(resolver.run.symbols.frame(frame).function);
        *self.by_name.entry((function.name, function.descriptor)).or_insert_with(|| {
            self.frames.push(frame);
            self.own.push(0.0);
            self.costs.push(Costs { inclusive: 0.0, seen_in: usize::MAX });
            self.frames.len() as u32 - 1
        })
    }

    #[inline(always)]
    fn next(
        &mut self,
        resolver: &mut Resolver,
        field: &Field,
        is_usual: bool,
        cursor: &mut Cursor,
    ) -> Option<u32> {
        let mut ahead = *cursor;
        let bytes = if is_usual { ahead.short_varints(4, 1).map(|bytes| bytes as u64) } else { None };
        if let Some(&known) = bytes.and_then(|bytes| self.by_bytes.get(&bytes)) {
            *cursor = ahead;
            return Some(known);
        }
        let frame = resolver.decode_frame(field, cursor)?;
        let position = self.position(resolver, frame);
        self.by_bytes.extend(bytes.map(|bytes| (bytes, position)));
        Some(position)
    }
}

/// The samples' nodes are positions in the resolver's pending stacks.
pub fn flatten(resolver: &mut Resolver, mut samples: Vec<Sample>) -> Vec<Sample> {
    let stacks = std::mem::take(&mut resolver.pending);
    // In the order of the file, the hardware fetches each stack before it is needed.
    samples.sort_unstable_by_key(|sample| stacks[sample.node.index()].map(|(_, cursor, _)| cursor.position));
    let (mut procedures, mut without_stack) = (Procedures::default(), 0.0);
    for same in samples.chunk_by(|a, b| a.node == b.node) {
        let (stack, cost) = (same[0].node.index(), same.iter().map(|sample| sample.value).sum::<f64>());
        let Some((field, mut cursor, count)) = stacks[stack] else {
            without_stack += cost;
            continue;
        };
        let is_usual = resolver.has_usual_frames(field);
        for depth in 0..count {
            // Listing the pool has stepped over these frames, so only a frame in a pool of its own can be missing.
            let Some(position) = procedures.next(resolver, field, is_usual, &mut cursor) else {
                without_stack += if depth == 0 { cost } else { 0.0 };
                break;
            };
            if depth == 0 {
                procedures.own[position as usize] += cost;
            }
            let costs = &mut procedures.costs[position as usize];
            // A product, since a branch on recursion cannot be predicted.
            costs.inclusive += cost * f64::from(u8::from(costs.seen_in != stack));
            costs.seen_in = stack;
        }
    }
    resolver.pending = stacks;

    let run = &mut resolver.run;
    let callees = run.symbols.placeholder(CALLEES);
    let callees = run.symbols.intern_frame(Frame::of(callees));
    let rests: f64 =
        procedures.costs.iter().zip(&procedures.own).map(|(costs, own)| costs.inclusive - own).sum();
    let mut costs = vec![
        (run.tree.child(NodeId::ROOT, callees), -rests),
        (run.placeholder_node("<no stack>"), without_stack),
    ];
    for ((frame, own), Costs { inclusive, .. }) in
        procedures.frames.into_iter().zip(procedures.own).zip(procedures.costs)
    {
        let node = run.tree.child(NodeId::ROOT, frame);
        costs.extend([(node, own), (run.tree.child(node, callees), inclusive - own)]);
    }
    costs
        .into_iter()
        .filter(|&(_, value)| value != 0.0)
        .map(|(node, value)| Sample { node, thread: 0, time: 0, value })
        .collect()
}
