//! The call graph in Graphviz's language: a node for each method, and an edge for each caller and callee.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use super::CallTree;
use crate::dot::{digraph, quoted};

/// A method, over all its contexts.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct DotNode {
    /// Unique, and quoted for Graphviz.
    pub id: String,
    /// The default label, quoted for Graphviz.
    pub label: String,
    /// As it was given, not quoted; see [`DotStyle::quote`].
    pub class: String,
    /// Likewise.
    pub method: String,
    /// Calls that began.
    pub calls: u64,
    /// Calls that have not ended.
    pub open_calls: u64,
    /// With its callees; recursion counts once.
    pub inclusive: Duration,
    /// Without its callees.
    pub exclusive: Duration,
}

/// The calls of one method by another.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct DotEdge {
    /// The caller's [`DotNode::id`].
    pub from: String,
    /// The callee's.
    pub to: String,
    /// Calls that began.
    pub calls: u64,
    /// In the callee and below; recursion counts once.
    pub inclusive: Duration,
}

type NodeId<'a> = Box<dyn Fn(&str, &str) -> String + 'a>;

/// How node ids and lines are written.
///
/// ```
/// use hotseam_trace::{DotStyle, GraphPlan};
///
/// let plan = GraphPlan::new();
/// plan.push_call("Reader", "open");
/// let style = DotStyle::new().node_id(|_, method| method.into()).node_line(|node| format!("{} [shape=oval];", node.id));
/// assert!(plan.dot(&style).contains(r#""open" [shape=oval];"#));
/// ```
pub struct DotStyle<'a> {
    node_id: NodeId<'a>,
    node_line: Box<dyn Fn(&DotNode) -> String + 'a>,
    edge_line: Box<dyn Fn(&DotEdge) -> String + 'a>,
}

impl Default for DotStyle<'_> {
    fn default() -> Self {
        Self {
            node_id: Box::new(full_name),
            node_line: Box::new(|node| format!("{} [label={}];", node.id, node.label)),
            edge_line: Box::new(|edge| {
                format!(
                    "{} -> {} [label={}];",
                    edge.from,
                    edge.to,
                    quoted([format!("{} ×, {:.3?}", edge.calls, edge.inclusive)])
                )
            }),
        }
    }
}

fn full_name(class: &str, method: &str) -> String {
    if class.is_empty() { method.into() } else { format!("{class}::{method}") }
}

impl<'a> DotStyle<'a> {
    /// The default style.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes a node's id from its class and method. It is quoted afterwards, and numbered if it is taken.
    #[must_use]
    pub fn node_id(self, id: impl Fn(&str, &str) -> String + 'a) -> Self {
        Self { node_id: Box::new(id), ..self }
    }

    /// Writes a node's whole statement.
    #[must_use]
    pub fn node_line(self, line: impl Fn(&DotNode) -> String + 'a) -> Self {
        Self { node_line: Box::new(line), ..self }
    }

    /// Writes an edge's whole statement.
    #[must_use]
    pub fn edge_line(self, line: impl Fn(&DotEdge) -> String + 'a) -> Self {
        Self { edge_line: Box::new(line), ..self }
    }

    /// Quotes any text for use in a statement.
    pub fn quote(text: &str) -> String {
        quoted([text])
    }

    pub(super) fn write(&self, tree: &CallTree) -> String {
        let (mut nodes, edges) = add_up(tree);
        let mut taken = HashSet::new();
        for (index, node) in nodes.iter_mut().enumerate() {
            node.id = quoted([(self.node_id)(&node.class, &node.method)]);
            // Numbered after quoting, which cuts long ids.
            while !taken.insert(node.id.clone()) {
                node.id.insert_str(node.id.len() - 1, &format!("#{index}"));
            }
            let open =
                if node.open_calls > 0 { format!(" ({} open)", node.open_calls) } else { String::new() };
            let times = format!("{:.3?} inclusive, {:.3?} exclusive", node.inclusive, node.exclusive);
            node.label =
                quoted([full_name(&node.class, &node.method), format!("calls: {}{open}", node.calls), times]);
        }
        let edge_line = |((from, to), edge): ((usize, usize), DotEdge)| {
            (self.edge_line)(&DotEdge { from: nodes[from].id.clone(), to: nodes[to].id.clone(), ..edge })
        };
        digraph(nodes.iter().map(&self.node_line).chain(edges.into_iter().map(edge_line)))
    }
}

/// Nodes in order of name, and edges by their nodes' positions.
fn add_up(tree: &CallTree) -> (Vec<DotNode>, BTreeMap<(usize, usize), DotEdge>) {
    let contexts = tree.contexts();
    let mut positions: BTreeMap<_, usize> =
        contexts.iter().map(|context| ((&context.class, &context.method), 0)).collect();
    positions.values_mut().enumerate().for_each(|(index, position)| *position = index);
    let mut nodes: Vec<_> = positions
        .keys()
        .map(|&(class, method)| DotNode {
            class: class.clone(),
            method: method.clone(),
            ..DotNode::default()
        })
        .collect();
    let node_of = |context: usize| positions[&(&contexts[context].class, &contexts[context].method)];

    let (mut children, mut pending) = (vec![Vec::new(); contexts.len()], Vec::new());
    for (index, context) in contexts.iter().enumerate() {
        context.parent.map_or(&mut pending, |parent| &mut children[parent]).push((index, true));
    }
    let mut edges: BTreeMap<_, DotEdge> = BTreeMap::new();
    // How often each node and edge is on the current path. Only its outermost use counts.
    let (mut node_depth, mut edge_depth) = (vec![0i64; nodes.len()], HashMap::<_, i64>::new());
    while let Some((index, entering)) = pending.pop() {
        let (context, node) = (&contexts[index], node_of(index));
        let ends = context.parent.map(|parent| (node_of(parent), node));
        let step = if entering { 1 } else { -1 };
        node_depth[node] += step;
        ends.into_iter().for_each(|ends| *edge_depth.entry(ends).or_default() += step);
        if !entering {
            continue;
        }
        let if_outermost = |depth| if depth == 1 { context.inclusive } else { Duration::ZERO };
        nodes[node].calls += context.calls;
        nodes[node].open_calls += context.open_calls;
        nodes[node].exclusive += context.exclusive;
        nodes[node].inclusive += if_outermost(node_depth[node]);
        if let Some(ends) = ends {
            let edge = edges.entry(ends).or_default();
            edge.calls += context.calls;
            edge.inclusive += if_outermost(edge_depth[&ends]);
        }
        pending.push((index, false));
        pending.append(&mut children[index]);
    }
    (nodes, edges)
}
