//! The place in the user's code that allocates or waits most.

use std::hash::Hash;

use super::Candidate;
use crate::analysis::jit::Joined;
use crate::model::{Frame, FunctionId, Map, MetricId, NodeId, OrderedMap, Run, Sample, jvm_names};

/// Code that the user calls but does not change.
const PLATFORM: [&str; 10] = [
    "java.",
    "javax.",
    "jdk.",
    "sun.",
    "com.sun.crypto.",
    "com.sun.jmx.",
    "com.sun.management.",
    "com.sun.org.",
    "scala.",
    "kotlin.",
];

/// A process's samples of one measure, if each has its time and thread.
pub fn timed_samples<'r>(joined: &Joined<'r>, measure: &str) -> Option<(MetricId, &'r [Sample])> {
    let metric = joined.run.metric_named(measure)?;
    Some((metric, &joined.process.series.get(&metric).filter(|series| series.timed)?.samples))
}

/// The innermost first.
pub fn names(run: &Run, stack: NodeId) -> impl Iterator<Item = &str> {
    run.tree.stack(stack).map(|node| run.symbols.name(run.frame(node).function))
}

pub fn is_users(run: &Run, function: FunctionId) -> bool {
    let name = run.symbols.name(function);
    run.symbols.descriptor(function).is_some()
        && !PLATFORM.iter().any(|package| name.starts_with(package))
        && !jvm_names::is_linkage(name)
}

fn nearest_of_users(run: &Run, stack: NodeId) -> Option<&Frame> {
    run.tree.stack(stack).map(|node| run.frame(node)).find(|frame| is_users(run, frame.function))
}

pub fn costliest<K: Hash + Eq>(costs: impl IntoIterator<Item = (K, f64)>) -> Option<(K, f64)> {
    sums(costs).into_iter().min_by(|a, b| b.1.total_cmp(&a.1))
}

fn sums<K: Hash + Eq>(costs: impl IntoIterator<Item = (K, f64)>) -> OrderedMap<K, f64> {
    let mut sums = OrderedMap::default();
    costs.into_iter().for_each(|(key, cost)| *sums.entry(key).or_default() += cost);
    sums
}

pub struct Site {
    pub function: FunctionId,
    /// Its costliest line.
    line: Option<u32>,
    /// Its part of all the cost.
    pub share: f64,
    stacks: Map<NodeId, f64>,
    pub costliest_stack: NodeId,
}

impl Site {
    /// `None` if the stacks with no code of the user's cost more than any method of theirs.
    pub fn top(run: &Run, costs: impl IntoIterator<Item = (NodeId, f64)>) -> Option<Self> {
        let mut by_stack = sums(costs);
        by_stack.retain(|&stack, _| !names(run, stack).any(jvm_names::is_recorder));
        let placed: Vec<_> =
            by_stack.iter().map(|(&stack, &cost)| (nearest_of_users(run, stack), stack, cost)).collect();
        let (function, cost) =
            costliest(placed.iter().map(|&(frame, _, cost)| (frame.map(|frame| frame.function), cost)))?;
        let own = || placed.iter().filter(|(frame, ..)| frame.map(|frame| frame.function) == function);
        let (line, _) = costliest(own().map(|&(frame, _, cost)| (frame.and_then(|frame| frame.line), cost)))?;
        let stacks = || own().map(|&(_, stack, cost)| (stack, cost));
        Some(Self {
            function: function?,
            line: line.map(u32::from),
            share: cost / by_stack.values().sum::<f64>(),
            stacks: stacks().collect(),
            costliest_stack: costliest(stacks())?.0,
        })
    }

    pub fn name(&self, joined: &Joined) -> String {
        jvm_names::without_hidden_suffix(joined.name(self.function)).into()
    }

    /// The class that it allocated or locked most.
    pub fn class(&self, joined: &Joined, metric: MetricId) -> Option<String> {
        let classes = joined.process.cost_by_class.iter();
        let own = classes.filter(|((of, stack, _), _)| *of == metric && self.stacks.contains_key(stack));
        // Filters do not narrow the classes, so each stack's are scaled to the cost that it has kept.
        let unfiltered = sums(own.clone().map(|(&(_, stack, _), &cost)| (stack, cost)));
        let kept =
            own.map(|((_, stack, class), cost)| (*class, cost / unfiltered[stack] * self.stacks[stack]));
        Some(as_in_source(joined.run.symbols.text(costliest(kept)?.0)))
    }

    pub fn blamed_in(&self, joined: &Joined, candidate: Candidate) -> Candidate {
        Candidate { method: Some(self.function), ..candidate }.at(joined, self.function, self.line)
    }
}

/// `byte[]` for `[B`.
fn as_in_source(class: &str) -> String {
    let element = class.trim_start_matches('[');
    let dimensions = class.len() - element.len();
    let element = match element {
        _ if dimensions == 0 => element,
        "B" => "byte",
        "C" => "char",
        "D" => "double",
        "F" => "float",
        "I" => "int",
        "J" => "long",
        "S" => "short",
        "Z" => "boolean",
        _ => element.strip_prefix('L').unwrap_or(element).trim_end_matches(';'),
    };
    element.to_owned() + &"[]".repeat(dimensions)
}

#[cfg(test)]
mod tests {
    #[test]
    fn arrays_are_named_as_in_java() {
        let names = ["[[J", "[Ljava.lang.Object;", "B", "Ledger"].map(super::as_in_source);
        assert_eq!(names, ["long[][]", "java.lang.Object[]", "B", "Ledger"]);
    }
}
