//! The stacks of two runs in one tree, matched by stable names.

use super::{Measured, Side, names};
use crate::analysis::answers::flame::{Flame, FlameFrame, LEAST_SHARE, MOST_DEPTH, RanAs};
use crate::analysis::outermost::outermost;
use crate::model::{FrameId, Map, NodeId, OrderedSet, Tree, Unit};

/// A stable name, and a descriptor where both runs have them.
pub type Key = (String, Option<String>);

/// Before and after.
#[derive(Clone, Copy, Default)]
pub struct Costs {
    pub values: [f64; 2],
    pub shares: [f64; 2],
}

impl Costs {
    fn add(&mut self, other: Self) {
        for side in 0..2 {
            self.values[side] += other.values[side];
            self.shares[side] += other.shares[side];
        }
    }

    /// Adds up over callees, as the width of a frame must, and hides neither new code nor code that is gone.
    fn mean_share(&self) -> f64 {
        (self.shares[0] + self.shares[1]) / 2.0
    }
}

pub struct Stacks {
    /// Its frames are positions in `keys`.
    tree: Tree,
    pub keys: OrderedSet<Key>,
    own: Vec<Costs>,
    inclusive: Vec<Costs>,
}

impl Stacks {
    pub fn of(sides: &[Side; 2], with_descriptors: bool) -> Self {
        let (mut tree, mut keys, mut own) = (Tree::default(), OrderedSet::default(), vec![Costs::default()]);
        for (position, Side { run, scopes, measured, .. }) in sides.iter().enumerate() {
            let Measured::Columns(_, exclusive) = *measured else { continue };
            let (size, mut key_of) = (scopes.all().len(), Map::default());
            let column = &scopes.columns[exclusive];
            let weighted = &scopes.columns[column.weighted.unwrap_or(exclusive)].values;
            let (values, weights, whole) =
                (column.values.to_dense(size), weighted.to_dense(size), weighted.get(0));
            let mut node_of = vec![NodeId::ROOT; size];
            for (index, scope) in scopes.all().iter().enumerate().skip(1) {
                node_of[index] = node_of[scope.parent as usize];
                let Some(function) = scope.function.filter(|_| scope.kind.is_frame()) else { continue };
                let key = *key_of.entry(function).or_insert_with(|| {
                    let descriptor = run.symbols.descriptor(function).filter(|_| with_descriptors);
                    keys.insert_full((
                        names::stable(run.symbols.name(function)).into(),
                        descriptor.map(String::from),
                    ))
                    .0
                });
                node_of[index] = tree.child(node_of[index], FrameId::at(key));
                own.resize(tree.size(), Costs::default());
                let costs = &mut own[node_of[index].index()];
                costs.values[position] += values[index];
                costs.shares[position] += if whole > 0.0 { weights[index] / whole } else { 0.0 };
            }
        }
        let mut inclusive = own.clone();
        for node in tree.nodes().rev() {
            let costs = inclusive[node.index()];
            inclusive[tree.parent(node).index()].add(costs);
        }
        Self { tree, keys, own, inclusive }
    }

    /// Exclusive and inclusive costs, in the order of the keys.
    pub fn by_key(&self) -> Vec<[Costs; 2]> {
        let key = |node| self.tree.frame(NodeId::at(node)).index();
        let parent = |node| self.tree.parent(NodeId::at(node)).index();
        let is_outermost = outermost(self.tree.size(), parent, |node| Some(key(node)), self.keys.len());
        let mut costs = vec![[Costs::default(); 2]; self.keys.len()];
        for node in 1..self.tree.size() {
            costs[key(node)][0].add(self.own[node]);
            if is_outermost[node] {
                costs[key(node)][1].add(self.inclusive[node]);
            }
        }
        costs
    }

    pub fn flame(&self, measure: &str) -> Flame {
        let width = |node: NodeId| self.inclusive[node.index()].mean_share();
        let mut flame = Flame {
            measure: measure.into(),
            unit: Unit::Unknown,
            total: 1.0,
            frames: Vec::new(),
            frames_left_out: 0,
        };
        let mut callees: Map<NodeId, Vec<NodeId>> = Map::default();
        for node in self
            .tree
            .nodes()
            .filter(|&node| width(node) > 0.0 && width(self.tree.parent(node)) >= LEAST_SHARE)
        {
            callees.entry(self.tree.parent(node)).or_default().push(node);
        }
        let mut pending = vec![(NodeId::ROOT, 0, 0.0)];
        while let Some((caller, depth, mut start)) = pending.pop() {
            let mut below = callees.remove(&caller).unwrap_or_default();
            below.sort_by(|&a, &b| width(b).total_cmp(&width(a)));
            for node in below {
                if width(node) < LEAST_SHARE || depth >= MOST_DEPTH {
                    flame.frames_left_out += 1;
                    continue;
                }
                let (name, shares) = (
                    self.keys[self.tree.frame(node).index()].0.clone(),
                    Some(self.inclusive[node.index()].shares),
                );
                flame.frames.push(FlameFrame {
                    name,
                    depth,
                    start,
                    cost: width(node),
                    ran_as: RanAs::Unknown,
                    shares,
                });
                pending.push((node, depth + 1, start));
                start += width(node);
            }
        }
        flame
    }
}
