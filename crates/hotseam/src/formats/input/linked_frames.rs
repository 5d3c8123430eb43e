//! Stacks given as frames that each name their parent, in any order.

use std::hash::Hash;

use super::stacks::{MAX_DEPTH, too_deep};
use crate::formats::Problem;
use crate::model::{FrameId, Map, NodeId, Run};

#[derive(Default)]
pub struct LinkedFrames<Id> {
    /// A root that is no code has no frame.
    pub frames: Map<Id, Option<FrameId>>,
    pub parents: Map<Id, Id>,
    /// With their depths.
    nodes: Map<Id, (NodeId, usize)>,
}

impl<Id: Hash + Eq + Clone> LinkedFrames<Id> {
    pub fn node(&mut self, id: &Id, run: &mut Run) -> Result<NodeId, Problem> {
        let (mut path, mut next, mut above) = (Vec::new(), Some(id), (NodeId::ROOT, 0));
        while let Some(id) = next {
            if let Some(&known) = self.nodes.get(id) {
                above = known;
                break;
            }
            let Some(&frame) = self.frames.get(id) else {
                run.count_loss(1, "times that a frame was named and is not in the file");
                above.0 = run.placeholder_node(if path.is_empty() { "<no stack>" } else { "<truncated>" });
                break;
            };
            if path.len() == self.frames.len() {
                return Err(Problem::Whole("it is damaged: a frame is its own ancestor".into()));
            }
            path.push((id, frame));
            next = self.parents.get(id);
        }
        if above.1 + path.len() > MAX_DEPTH {
            return Err(Problem::Whole(too_deep()));
        }
        for (id, frame) in path.into_iter().rev() {
            above = (frame.map_or(above.0, |frame| run.tree.child(above.0, frame)), above.1 + 1);
            self.nodes.insert(id.clone(), above);
        }
        Ok(if above.0 == NodeId::ROOT { run.placeholder_node("<no stack>") } else { above.0 })
    }
}
