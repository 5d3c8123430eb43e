//! Each method's own and inclusive cost, without the tree of its callers, which takes longer to build than the file to read.

use super::cursor::{Cursor, first_varint_bytes};
use super::metadata::Field;
use super::resolver::{Resolver, StackState, frames_of};
use crate::model::{FunctionId, Map, Sample};

#[derive(Clone, Copy)]
struct Costs {
    inclusive: f64,
    /// The last stack that had the method, since recursion counts once. As a float it is tested without a branch.
    seen_in: f64,
}

/// The costs of a chunk's methods. The loop over frames is bound by the cache, so it looks up no names.
struct Tally {
    /// Positions in the vectors.
    by_key: Map<u64, u32>,
    /// The last key's bytes that had each slot, and that method's position.
    recent: Box<[(u64, u32); SLOTS]>,
    keys: Vec<u64>,
    own: Vec<f64>,
    costs: Vec<Costs>,
    without_stack: f64,
}

struct Stack<'c> {
    field: &'c Field,
    cursor: Cursor<'c>,
    frames: usize,
    cost: f64,
}

const SLOTS: usize = 1 << 13;
/// Its last byte ends no varint.
const NO_KEY: u64 = u64::MAX;

#[inline(always)]
fn slot(bytes: u64) -> usize {
    (bytes.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOTS.ilog2())) as usize
}

impl Tally {
    fn new() -> Self {
        let recent = Box::new([(NO_KEY, 0); SLOTS]);
        Self { by_key: Map::default(), recent, keys: vec![], own: vec![], costs: vec![], without_stack: 0.0 }
    }

    #[inline(never)]
    fn decode(
        &mut self,
        resolver: &Resolver,
        field: &Field,
        cursor: &mut Cursor,
        bytes: Option<u64>,
    ) -> Option<u32> {
        let [key, ..] = resolver.raw_frame(field, cursor)?;
        let position = *self.by_key.entry(key).or_insert_with(|| {
            self.keys.push(key);
            self.own.push(0.0);
            self.costs.push(Costs { inclusive: 0.0, seen_in: -1.0 });
            self.keys.len() as u32 - 1
        });
        bytes.into_iter().for_each(|bytes| self.recent[slot(bytes)] = (bytes, position));
        Some(position)
    }

    fn add(&mut self, resolver: &Resolver, number: usize, &Stack { field, cursor, frames, cost }: &Stack) {
        let (chunk, mut start, number) = (resolver.chunk.bytes, cursor.position, number as f64);
        let mut ends = resolver.frame_ends(field, &cursor);
        for depth in 0..frames {
            let short = ends.next().and_then(|end| Some((first_varint_bytes(chunk, start)?, end)));
            let position;
            (position, start) = match short {
                Some((bytes, end)) if self.recent[slot(bytes)].0 == bytes => {
                    (self.recent[slot(bytes)].1, end)
                }
                _ => {
                    let mut cursor = cursor.at(start);
                    match self.decode(resolver, field, &mut cursor, short.map(|(bytes, _)| bytes)) {
                        Some(position) => (position, cursor.position),
                        // Listing the pool has stepped over these frames, so only one in a pool of its own can be missing.
                        None => return self.without_stack += if depth == 0 { cost } else { 0.0 },
                    }
                }
            };
            if depth == 0 {
                self.own[position as usize] += cost;
            }
            let costs = &mut self.costs[position as usize];
            costs.inclusive += if costs.seen_in == number { 0.0 } else { cost };
            costs.seen_in = number;
        }
    }

    /// Gives keys of one name one position, and returns whether there are any. Their costs must then be added anew.
    fn join_namesakes(&mut self, resolver: &Resolver, functions: &[FunctionId]) -> bool {
        let mut by_name = Map::with_capacity_and_hasher(functions.len(), Default::default());
        let first_of_name = |(&function, position): (&FunctionId, u32)| {
            let function = resolver.run.symbols.function(function);
            *by_name.entry((function.name, function.descriptor)).or_insert(position)
        };
        let joined: Vec<u32> = functions.iter().zip(0..).map(first_of_name).collect();
        if by_name.len() == functions.len() {
            return false;
        }
        self.by_key.values_mut().for_each(|position| *position = joined[*position as usize]);
        self.recent.fill((NO_KEY, 0));
        self.own.fill(0.0);
        self.costs.fill(Costs { inclusive: 0.0, seen_in: -1.0 });
        self.without_stack = 0.0;
        true
    }
}

/// The samples' nodes are positions in the resolver's pending stacks. `note` is told how many samples each has.
pub fn flatten(
    resolver: &mut Resolver,
    mut samples: Vec<Sample>,
    mut note: impl FnMut(StackState, u64),
) -> Vec<Sample> {
    // In the order of the file, the hardware fetches each stack before it is needed.
    let place =
        |sample: &Sample| resolver.pending[sample.node.index()].map(|(_, cursor)| cursor.position as u32);
    samples.sort_by_cached_key(place);
    let (mut tally, mut stacks, mut without_stack) = (Tally::new(), Vec::new(), 0.0);
    for same in samples.chunk_by(|a, b| a.node == b.node) {
        let cost = same.iter().map(|sample| sample.value).sum::<f64>();
        let trace = resolver.pending[same[0].node.index()];
        let trace = trace.and_then(|(type_index, cursor)| resolver.chunk.record(type_index, cursor));
        let Some((field, cursor, frames, state)) = trace.as_ref().and_then(frames_of) else {
            note(StackState::Missing, same.len() as u64);
            without_stack += cost;
            continue;
        };
        note(state, same.len() as u64);
        let stack = Stack { field, cursor, frames, cost };
        tally.add(resolver, stacks.len(), &stack);
        stacks.push(stack);
    }
    let functions = resolver.methods(&tally.keys);
    if tally.join_namesakes(resolver, &functions) {
        stacks.iter().enumerate().for_each(|(number, stack)| tally.add(resolver, number, stack));
    }

    let without_stack = without_stack + tally.without_stack;
    let placeholder = (resolver.run.symbols.placeholder("<no stack>"), without_stack, without_stack);
    let costs = functions.into_iter().zip(tally.own).zip(tally.costs);
    let costs = costs.map(|((function, own), costs)| (function, own, costs.inclusive));
    resolver.run.flat_samples(std::iter::once(placeholder).chain(costs))
}
