//! Lays a cost at the door of the user's nearest method.

use std::hash::Hash;

use crate::model::{Frame, FunctionId, NodeId, OrderedMap, Origin, Run, Sample, TextId, jvm_names};

/// The frame to change for a stack's cost: the nearest of the user's, or failing that of a library.
pub fn blamed_frame(run: &Run, stack: NodeId) -> Option<&Frame> {
    let frames = || run.tree.stack(stack).map(|node| run.frame(node));
    let nearest =
        |origin, skipped| frames().skip(skipped).find(|frame| run.symbols.origin(frame.function) == origin);
    let users = nearest(Origin::User, 0).and_then(|frame| {
        match run.symbols.name(frame.function).ends_with(".<init>") {
            true => nearest(Origin::User, frames_of_new_exception(run, stack)),
            false => Some(frame),
        }
    });
    users.or_else(|| nearest(Origin::Library, 0))
}

pub fn blamed_method(run: &Run, stack: NodeId) -> Option<FunctionId> {
    Some(blamed_frame(run, stack)?.function)
}

/// How many of the innermost frames only construct an exception. Whoever throws it is the place to look.
pub fn frames_of_new_exception(run: &Run, stack: NodeId) -> usize {
    let made = run.names(stack).position(|name| name == "java.lang.Throwable.<init>");
    made.map_or(0, |made| {
        made + run.names(stack).skip(made).take_while(|name| name.ends_with(".<init>")).count()
    })
}

pub fn costliest<K: Hash + Eq>(costs: impl IntoIterator<Item = (K, f64)>) -> Option<(K, f64)> {
    sums(costs).into_iter().min_by(|a, b| b.1.total_cmp(&a.1))
}

pub fn sums<K: Hash + Eq>(costs: impl IntoIterator<Item = (K, f64)>) -> OrderedMap<K, f64> {
    let mut sums = OrderedMap::default();
    costs.into_iter().for_each(|(key, cost)| *sums.entry(key).or_default() += cost);
    sums
}

/// A method of the user's, with the cost that is nearer to it than to any other.
pub struct Blame {
    pub function: FunctionId,
    /// Its costliest line, stack and label.
    pub line: Option<u32>,
    pub stack: NodeId,
    pub label: Option<TextId>,

    /// Its part of all the cost.
    pub share: f64,
}

impl Blame {
    /// Costliest first. `None` stands for the stacks that have no code of the user's.
    pub fn all(run: &Run, samples: impl IntoIterator<Item = Sample>) -> Vec<Option<Self>> {
        let mut by_method: OrderedMap<_, Vec<_>> = OrderedMap::default();
        for ((stack, label), cost) in sums(samples.into_iter().map(|one| ((one.node, one.label), one.value)))
        {
            if !run.names(stack).any(jvm_names::is_recorder) {
                let frame = blamed_frame(run, stack);
                let line = frame.and_then(|frame| frame.line).map(u32::from);
                by_method
                    .entry(frame.map(|frame| frame.function))
                    .or_default()
                    .push((line, stack, label, cost));
            }
        }
        let mut ranked = Vec::from_iter(
            by_method
                .iter()
                .map(|(&function, own)| (function, own, own.iter().map(|part| part.3).sum::<f64>())),
        );
        ranked.sort_by(|a, b| b.2.total_cmp(&a.2));
        let total: f64 = ranked.iter().map(|&(.., cost)| cost).sum();
        let blames = ranked.into_iter().map(|(function, own, cost)| {
            Some(Self {
                function: function?,
                line: costliest(own.iter().map(|&(line, _, _, cost)| (line, cost)))?.0,
                stack: costliest(own.iter().map(|&(_, stack, _, cost)| (stack, cost)))?.0,
                label: costliest(own.iter().filter_map(|&(_, _, label, cost)| Some((label?, cost))))
                    .map(|(label, _)| label),
                share: cost / total,
            })
        });
        blames.collect()
    }

    /// `None` if the stacks with no code of the user's cost more than any method of theirs.
    pub fn top(run: &Run, samples: impl IntoIterator<Item = Sample>) -> Option<Self> {
        Self::all(run, samples).into_iter().next().flatten()
    }

    pub fn name(&self, run: &Run) -> String {
        jvm_names::without_hidden_suffix(run.symbols.name(self.function)).into()
    }

    /// Its label, where that is the class that it allocated or locked.
    pub fn class(&self, run: &Run) -> Option<String> {
        Some(jvm_names::as_in_source(run.symbols.text(self.label?)))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn arrays_are_named_as_in_java() {
        let names = ["[[J", "[Ljava.lang.Object;", "B", "Ledger"].map(crate::model::jvm_names::as_in_source);
        assert_eq!(names, ["long[][]", "java.lang.Object[]", "B", "Ledger"]);
    }
}
