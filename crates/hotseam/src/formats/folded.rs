//! Folded stacks: the frames of a stack, outermost first and joined by `;`, and then its cost.

use std::io::{self, Write};

use crate::model::{FrameId, NodeId, OrderedSet, Scopes, Symbols, Tree};

/// `own_cost` is an exclusive column. Calls of one procedure from several lines become one stack.
pub fn write(scopes: &Scopes, symbols: &Symbols, own_cost: usize, out: &mut dyn Write) -> io::Result<()> {
    let (mut stacks, mut names) = (Tree::default(), OrderedSet::default());
    let (mut node_of, mut costs) = (vec![NodeId::ROOT; scopes.all().len()], vec![0.0]);
    let values = scopes.columns[own_cost].values.to_dense(scopes.all().len());
    for (index, scope) in scopes.all().iter().enumerate().skip(1) {
        node_of[index] = node_of[scope.parent as usize];
        let Some(function) = scope.function.filter(|_| scope.kind.is_frame()) else { continue };
        node_of[index] =
            stacks.child(node_of[index], FrameId::at(names.insert_full(symbols.function(function).name).0));
        costs.resize(stacks.size(), 0.0);
        costs[node_of[index].index()] += values[index];
    }
    let labels: Vec<String> = names
        .iter()
        .map(|&name| symbols.text(name).replace(';', ":").replace(char::is_control, " "))
        .collect();
    let mut frames = Vec::new();
    for node in stacks.nodes().filter(|node| costs[node.index()] != 0.0) {
        frames.extend(stacks.stack(node));
        while let Some(frame) = frames.pop() {
            out.write_all(labels[stacks.frame(frame).index()].as_bytes())?;
            out.write_all(if frames.is_empty() { b" " } else { b";" })?;
        }
        writeln!(out, "{}", costs[node.index()])?;
    }
    Ok(())
}
