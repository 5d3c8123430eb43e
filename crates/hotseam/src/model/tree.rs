//! The calling-context tree: parent-pointer columns, parents first.

use std::hash::BuildHasher;

use hashbrown::HashTable;

use super::FrameId;

super::handle!(NodeId);

impl NodeId {
    /// Above every stack. It has no frame.
    pub const ROOT: Self = Self(0);
}

#[derive(Debug, Clone)]
pub struct Tree {
    /// Each node's parent and frame. The root's entry is filler.
    links: Vec<(NodeId, FrameId)>,
    /// The child that each node was last asked for. Stacks share long prefixes, so this spares most hashing.
    last_child: Vec<NodeId>,
    /// Children of nodes that have more than one.
    siblings: HashTable<NodeId>,
    hasher: foldhash::fast::RandomState,
}

impl Default for Tree {
    fn default() -> Self {
        Self {
            links: vec![(NodeId::ROOT, FrameId::at(0))],
            last_child: vec![NodeId::ROOT],
            siblings: HashTable::new(),
            hasher: Default::default(),
        }
    }
}

impl Tree {
    /// Finds or adds the node for `frame` called from `parent`.
    #[inline]
    pub fn child(&mut self, parent: NodeId, frame: FrameId) -> NodeId {
        let last = self.last_child[parent.index()];
        let child = if last == NodeId::ROOT {
            self.push(parent, frame)
        } else if self.frame(last) == frame {
            return last;
        } else {
            self.sibling_of(last, parent, frame)
        };
        self.last_child[parent.index()] = child;
        child
    }

    fn sibling_of(&mut self, known: NodeId, parent: NodeId, frame: FrameId) -> NodeId {
        let (links, hasher) = (&self.links, &self.hasher);
        let hash_of = |node: &NodeId| hasher.hash_one(links[node.index()]);
        let is_wanted = |node: &NodeId| links[node.index()] == (parent, frame);
        if let Some(&found) = self.siblings.find(hasher.hash_one((parent, frame)), is_wanted) {
            return found;
        }
        self.siblings.entry(hash_of(&known), |&node| node == known, hash_of).or_insert(known);
        let new = self.push(parent, frame);
        let hash_of = |node: &NodeId| self.hasher.hash_one(self.links[node.index()]);
        self.siblings.insert_unique(hash_of(&new), new, hash_of);
        new
    }

    fn push(&mut self, parent: NodeId, frame: FrameId) -> NodeId {
        self.links.push((parent, frame));
        self.last_child.push(NodeId::ROOT);
        NodeId::at(self.links.len() - 1)
    }

    /// The number of nodes, the root included.
    pub fn size(&self) -> usize {
        self.links.len()
    }

    pub fn parent(&self, node: NodeId) -> NodeId {
        self.links[node.index()].0
    }

    pub fn frame(&self, node: NodeId) -> FrameId {
        self.links[node.index()].1
    }

    /// Every node but the root, parents first.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (1..self.links.len()).map(NodeId::at)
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
