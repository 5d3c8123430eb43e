//! The calling-context tree: parent-pointer columns, parents first.

use super::{FrameId, Map};

super::handle!(NodeId);

impl NodeId {
    /// Above every stack. It has no frame.
    pub const ROOT: Self = Self(0);
}

#[derive(Debug, Clone, Copy)]
struct Node {
    parent: NodeId,
    frame: FrameId,
    /// The child that was last asked for. Stacks share long prefixes, so this spares most hashing.
    last_child: NodeId,
    last_frame: FrameId,
}

#[derive(Debug, Clone)]
pub struct Tree {
    /// The root's parent and frame are filler.
    nodes: Vec<Node>,
    /// Children of nodes that have more than one, by parent and frame.
    siblings: Map<(NodeId, FrameId), NodeId>,
    /// Whether a node's children are in `siblings`.
    has_siblings: Vec<bool>,
}

impl Default for Tree {
    fn default() -> Self {
        Self {
            nodes: vec![Node::under(NodeId::ROOT, FrameId::at(0))],
            siblings: Map::default(),
            has_siblings: Vec::new(),
        }
    }
}

impl Node {
    fn under(parent: NodeId, frame: FrameId) -> Self {
        Self { parent, frame, last_child: NodeId::ROOT, last_frame: frame }
    }
}

impl Tree {
    /// Finds or adds the node for `frame` called from `parent`.
    #[inline]
    pub fn child(&mut self, parent: NodeId, frame: FrameId) -> NodeId {
        let (Node { last_child, last_frame, .. }, new) =
            (self.nodes[parent.index()], NodeId::at(self.nodes.len()));
        let child = match last_child {
            NodeId::ROOT => new,
            _ if last_frame == frame => return last_child,
            _ => self.sibling(parent, frame, new),
        };
        let node = &mut self.nodes[parent.index()];
        (node.last_child, node.last_frame) = (child, frame);
        if child == new {
            self.nodes.push(Node::under(parent, frame));
        }
        child
    }

    fn sibling(&mut self, parent: NodeId, frame: FrameId, new: NodeId) -> NodeId {
        if parent.index() >= self.has_siblings.len() {
            self.has_siblings.resize(self.nodes.len(), false);
        }
        if !std::mem::replace(&mut self.has_siblings[parent.index()], true) {
            let Node { last_child, last_frame, .. } = self.nodes[parent.index()];
            self.siblings.insert((parent, last_frame), last_child);
        }
        *self.siblings.entry((parent, frame)).or_insert(new)
    }

    /// The number of nodes, the root included.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn parent(&self, node: NodeId) -> NodeId {
        self.nodes[node.index()].parent
    }

    pub fn frame(&self, node: NodeId) -> FrameId {
        self.nodes[node.index()].frame
    }

    /// Every node but the root, parents first.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (1..self.nodes.len()).map(NodeId::at)
    }

    /// `node` and its callers, without the root.
    pub fn stack(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| Some(self.parent(node)))
            .take_while(|&node| node != NodeId::ROOT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_context_is_added_once_in_whatever_order_siblings_come() {
        let mut tree = Tree::default();
        let nodes = [1, 2, 1, 3, 2, 3, 1].map(|frame| tree.child(NodeId::ROOT, FrameId::at(frame)).index());
        assert_eq!(nodes, [1, 2, 1, 3, 2, 3, 1]);
        assert_eq!(tree.child(NodeId::at(2), FrameId::at(1)).index(), 4);
    }
}
