//! The costs of the critical path, each tied to the working time that it is a part of.

use crate::analysis::facts::blame::blamed_method;
use crate::analysis::facts::hot_spots::{Cost, costs_of};
use crate::model::{FrameId, Map, NodeId, Origin, Run, Sample, State, TextId};

pub type Key = (NodeId, State, Option<TextId>);

/// Each has the key of its working time. Where that is a library's thread, its part of `working` moves to the user's wait for it.
pub fn tied_to(run: &Run, path: &[Sample], working: &mut Vec<Cost>) -> Vec<(Cost, Key)> {
    let own = |(stack, state, label): Key| {
        (Vec::<FrameId>::from_iter(run.own_nodes(stack).map(|node| run.tree.frame(node))), state, label)
    };
    let positions = Map::from_iter(working.iter().enumerate().map(|(index, cost)| (own(cost.0), index)));
    let is_users = |function| run.symbols.origin(function) == Origin::User;
    let tie = |cost @ (key, ns): Cost| {
        let is_for_another = blamed_method(run, key.0).is_some_and(is_users)
            && !run.own_nodes(key.0).any(|node| is_users(run.frame(node).function));
        match positions.get(&own(key)) {
            Some(&index) if !is_for_another => return (cost, working[index].0),
            Some(&index) => working[index].1 = (working[index].1 - ns).max(0.0),
            None => {}
        }
        working.push(cost);
        (cost, key)
    };
    costs_of(path).into_iter().map(tie).collect()
}
