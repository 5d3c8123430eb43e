//! Stacks of procedures with their own costs, which is all that most profile formats can hold.

use std::io;

use crate::model::{FrameId, FunctionId, Map, MetricId, NodeId, Run, Scopes, Symbols, Tree, Unit};

/// For the formats that spell out each stack. Profilers cut theirs at a few thousand frames.
pub const MAX_DEPTH: usize = 100_000;

pub fn too_deep() -> String {
    format!("a stack is over {MAX_DEPTH} frames deep, which is the limit")
}

pub struct OwnCosts {
    pub name: String,
    pub unit: Unit,
    /// By node.
    pub own: Vec<f64>,
}

pub struct Stacks {
    /// Its frames are positions in `functions`.
    tree: Tree,
    pub functions: Vec<FunctionId>,
    /// The main one first.
    pub measures: Vec<OwnCosts>,
}

/// Whether methods of one name stay apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Overloads {
    Apart,
    Merged,
}

impl Stacks {
    /// `links` has each node of another tree after its root: its parent, and its function if it is a frame.
    /// Also returns where each of them went.
    fn merge(
        symbols: &Symbols,
        overloads: Overloads,
        links: impl Iterator<Item = (usize, Option<FunctionId>)>,
    ) -> (Self, Vec<NodeId>) {
        let (mut by_name, mut positions) = (Map::default(), vec![None; symbols.function_ids().len()]);
        let (mut tree, mut functions, mut node_of) = (Tree::default(), Vec::new(), vec![NodeId::ROOT]);
        for (parent, function) in links {
            node_of.push(function.map_or(node_of[parent], |id| {
                let position = positions[id.index()].get_or_insert_with(|| {
                    let function = symbols.function(id);
                    *by_name
                        .entry((function.name, function.descriptor.filter(|_| overloads == Overloads::Apart)))
                        .or_insert_with(|| {
                            functions.push(id);
                            FrameId::at(functions.len() - 1)
                        })
                });
                tree.child(node_of[parent], *position)
            }));
        }
        (Self { tree, functions, measures: Vec::new() }, node_of)
    }

    fn add_measure(&mut self, name: &str, unit: Unit, costs: impl Iterator<Item = (NodeId, f64)>) {
        let mut own = vec![0.0; self.tree.size()];
        costs.for_each(|(node, cost)| own[node.index()] += cost);
        self.measures.push(OwnCosts { name: name.into(), unit, own });
    }

    /// `columns` are exclusive. Calls of one procedure from several lines become one stack.
    pub fn of_scopes(scopes: &Scopes, symbols: &Symbols, columns: &[usize], overloads: Overloads) -> Self {
        let links = scopes.all()[1..]
            .iter()
            .map(|scope| (scope.parent as usize, scope.function.filter(|_| scope.kind.is_frame())));
        let (mut stacks, node_of) = Self::merge(symbols, overloads, links);
        for column in columns.iter().map(|&index| &scopes.columns[index]) {
            let of_frames = column
                .values
                .entries()
                .iter()
                .filter(|&&(scope, _)| scope > 0 && scopes.at(scope).kind.is_frame());
            stacks.add_measure(
                &column.measure,
                column.unit,
                of_frames.map(|&(scope, cost)| (node_of[scope as usize], cost)),
            );
        }
        stacks
    }

    pub fn of_samples(run: &Run, metrics: &[MetricId], overloads: Overloads) -> Self {
        let links =
            run.tree.nodes().map(|node| (run.tree.parent(node).index(), Some(run.frame(node).function)));
        let (mut stacks, node_of) = Self::merge(&run.symbols, overloads, links);
        for metric in metrics {
            let samples = run
                .processes
                .iter()
                .filter_map(|process| process.series.get(metric))
                .flat_map(|series| &series.samples);
            stacks.add_measure(
                &run.metric(*metric).name,
                run.metric(*metric).unit,
                samples.map(|sample| (node_of[sample.node.index()], sample.value)),
            );
        }
        stacks
    }

    /// Visits each stack that has a cost: its frames from the outermost, how many of them the one before had too, and its node.
    pub fn for_each(&self, mut visit: impl FnMut(&[u32], usize, usize) -> io::Result<()>) -> io::Result<()> {
        // Each node's depth while it is on the current path, and else 0.
        let (mut depths, mut path, mut frames, mut below) =
            (vec![0u32; self.tree.size()], Vec::<NodeId>::new(), Vec::new(), Vec::new());
        for leaf in self
            .tree
            .nodes()
            .filter(|node| self.measures.iter().any(|measure| measure.own[node.index()] != 0.0))
        {
            below.extend(self.tree.stack(leaf).take_while(|node| depths[node.index()] == 0));
            let unchanged = depths[below.last().map_or(leaf, |&top| self.tree.parent(top)).index()] as usize;
            path.drain(unchanged..).for_each(|node| depths[node.index()] = 0);
            frames.truncate(unchanged);
            for node in below.drain(..).rev() {
                path.push(node);
                frames.push(self.tree.frame(node).index() as u32);
                depths[node.index()] = path.len() as u32;
            }
            if frames.len() > MAX_DEPTH {
                return Err(io::Error::other(too_deep()));
            }
            visit(&frames, unchanged, leaf.index())?;
        }
        Ok(())
    }
}
