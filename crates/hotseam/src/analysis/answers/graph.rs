//! The call graph: a node for each procedure, pruned to the costliest.

use crate::analysis::facts::jit::methods::JitState;
use crate::analysis::outermost::outermost;
use crate::model::{FunctionId, Map, OrderedMap, OrderedSet, Scopes, Symbols, Unit, jvm_names, measures};

pub struct Graph {
    pub measure: String,
    pub unit: Unit,
    pub total: f64,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    pub nodes_dropped: usize,
    /// The exclusive cost of those nodes.
    pub cost_dropped: f64,
    pub edges_dropped: usize,
}

#[derive(Clone, Default)]
pub struct Node {
    pub name: String,
    pub inclusive: f64,
    pub exclusive: f64,
    /// Where calls were traced.
    pub calls: f64,
    pub jit: Option<JitState>,
}

#[derive(Default)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub cost: f64,
    pub calls: f64,
    /// It passes through procedures that were dropped.
    pub indirect: bool,
}

pub struct Pruning {
    /// 0 means no limit.
    pub most_nodes: usize,
    pub least_share: f64,
}

const EDGES_A_NODE: usize = 2;

/// By scope: its costs, and the node of its procedure if it is a frame.
struct Frames<'s> {
    scopes: &'s Scopes,
    inclusive: Vec<f64>,
    exclusive: Vec<f64>,
    calls: Vec<f64>,
    node_of: Vec<Option<usize>>,
    functions: OrderedSet<FunctionId>,
}

impl<'s> Frames<'s> {
    fn of(scopes: &'s Scopes, sides: (usize, usize)) -> Self {
        let all = scopes.all();
        let [inclusive, exclusive] =
            [sides.0, sides.1].map(|side| scopes.columns[side].values.to_dense(all.len()));
        let traced =
            scopes.columns.iter().find(|column| column.measure == measures::CALLS && !column.is_inclusive());
        let calls = traced.map_or_else(|| vec![0.0; all.len()], |column| column.values.to_dense(all.len()));
        let mut functions = OrderedSet::default();
        let node_of: Vec<_> = all
            .iter()
            .map(|scope| {
                scope
                    .function
                    .filter(|_| scope.kind.is_frame())
                    .map(|function| functions.insert_full(function).0)
            })
            .collect();
        Self { scopes, inclusive, exclusive, calls, node_of, functions }
    }

    fn nodes(&self) -> Vec<Node> {
        let Self { scopes, inclusive, exclusive, calls, node_of, functions } = self;
        let (all, parent) = (scopes.all(), |scope| scopes.at(scope as u32).parent as usize);
        let mut nodes = vec![Node::default(); functions.len()];
        for (scope, is_outermost) in
            outermost(all.len(), parent, |scope| node_of[scope], nodes.len()).into_iter().enumerate()
        {
            let Some(node) = node_of[scope].map(|node| &mut nodes[node]) else { continue };
            node.inclusive += if is_outermost { inclusive[scope] } else { 0.0 };
            (node.exclusive, node.calls) = (node.exclusive + exclusive[scope], node.calls + calls[scope]);
        }
        nodes
    }

    /// The nodes that have a cost, and those of them that are drawn; the most interesting first.
    fn choose(&self, nodes: &[Node], pruning: &Pruning) -> (Vec<usize>, OrderedSet<usize>) {
        let Self { scopes, inclusive, node_of, .. } = self;
        // Own cost counts for more, or the chain of callers above every hot method would fill the graph.
        let interest = |node: &Node| if node.calls > 0.0 { inclusive[0] } else { 0.0 } + node.inclusive + 20.0 * node.exclusive;
        let mut ranked: Vec<usize> = (0..nodes.len()).filter(|&node| interest(&nodes[node]) > 0.0).collect();
        ranked.sort_by(|&a, &b| interest(&nodes[b]).total_cmp(&interest(&nodes[a])));
        let is_large = |&node: &usize| {
            nodes[node].calls > 0.0 || nodes[node].inclusive >= pruning.least_share * inclusive[0]
        };
        // When room is short, a procedure that only passes one caller's cost to one callee says no more than a dashed edge.
        let is_crowded =
            pruning.most_nodes > 0 && ranked.iter().copied().filter(is_large).count() > pruning.most_nodes;
        let (callers, mut pairs) = (scopes.enclosing(|kind| kind.is_frame()), OrderedSet::default());
        for scope in (1..node_of.len()).filter(|&scope| is_crowded && inclusive[scope] > 0.0) {
            pairs.extend(node_of[callers[scope] as usize].zip(node_of[scope]));
        }
        let mut degrees = vec![(0, 0); nodes.len()];
        for (from, to) in pairs {
            degrees[to].0 += 1;
            degrees[from].1 += 1;
        }
        let is_relay =
            |node: usize| degrees[node] == (1, 1) && nodes[node].exclusive + nodes[node].calls == 0.0;
        let kept: OrderedSet<usize> = ranked
            .iter()
            .copied()
            .filter(|node| is_large(node) && !is_relay(*node))
            .take(if pruning.most_nodes == 0 { usize::MAX } else { pruning.most_nodes })
            .collect();
        (ranked, kept)
    }

    /// The costliest first.
    fn edges(&self, kept: &OrderedSet<usize>) -> Vec<Edge> {
        let Self { scopes, inclusive, calls, node_of, .. } = self;
        let (all, parent) = (scopes.all(), |scope| scopes.at(scope as u32).parent as usize);
        // For each scope: the nearest kept node at or above it, and whether a dropped one lies between.
        let mut above: Vec<(Option<usize>, bool)> = vec![(None, false); all.len()];
        let (mut edges, mut edge_of) = (OrderedMap::<_, Edge>::default(), vec![None; all.len()]);
        for scope in 1..all.len() {
            let ((from, indirect), to) =
                (above[parent(scope)], node_of[scope].and_then(|node| kept.get_index_of(&node)));
            above[scope] =
                if to.is_some() { (to, false) } else { (from, indirect || node_of[scope].is_some()) };
            let Some((from, to)) = from.zip(to) else { continue };
            let entry = edges.entry((from, to));
            edge_of[scope] = Some(entry.index());
            let edge = entry.or_insert(Edge { from, to, indirect, ..Edge::default() });
            (edge.indirect, edge.calls) = (edge.indirect && indirect, edge.calls + calls[scope]);
        }
        let is_outermost = outermost(all.len(), parent, |scope| edge_of[scope], edges.len());
        (0..all.len()).filter(|&scope| is_outermost[scope]).for_each(|scope| {
            edge_of[scope].into_iter().for_each(|edge| edges[edge].cost += inclusive[scope])
        });
        let mut edges: Vec<_> =
            edges.into_values().filter(|edge| edge.cost > 0.0 || edge.calls > 0.0).collect();
        edges.sort_by(|a, b| b.cost.total_cmp(&a.cost));
        edges
    }
}

pub fn graph(
    scopes: &Scopes,
    symbols: &Symbols,
    sides: (usize, usize),
    states: &Map<FunctionId, JitState>,
    pruning: &Pruning,
) -> Graph {
    let (frames, column) = (Frames::of(scopes, sides), &scopes.columns[sides.0]);
    let nodes = frames.nodes();
    let (ranked, kept) = frames.choose(&nodes, pruning);
    let mut edges = frames.edges(&kept);
    let (edge_count, mut reached, mut room) =
        (edges.len(), vec![false; kept.len()], kept.len() * (EDGES_A_NODE - 1));
    // Each node keeps its costliest way in.
    edges.retain(|edge| {
        let is_first = edge.from != edge.to && !std::mem::replace(&mut reached[edge.to], true);
        is_first || pruning.most_nodes == 0 || room.checked_sub(1).map(|left| room = left).is_some()
    });

    let finish = |&node: &usize| {
        let name = jvm_names::without_hidden_suffix(symbols.name(frames.functions[node])).into();
        Node { name, jit: states.get(&frames.functions[node]).cloned(), ..nodes[node].clone() }
    };
    Graph {
        measure: column.measure.clone(),
        unit: column.unit,
        total: frames.inclusive[0],
        nodes: kept.iter().map(finish).collect(),
        nodes_dropped: ranked.len() - kept.len(),
        cost_dropped: ranked
            .iter()
            .filter(|node| !kept.contains(*node))
            .fold(0.0, |sum, &node| sum + nodes[node].exclusive),
        edges_dropped: edge_count - edges.len(),
        edges,
    }
}
