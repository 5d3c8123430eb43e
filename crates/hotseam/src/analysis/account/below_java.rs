//! Continues a JVM's stacks with what perf saw below them. The time stays the account's, and is only divided further.

use std::collections::VecDeque;

use super::{total_ns, weighted_ns};
use crate::model::{
    Execution, Map, NodeId, OrderedMap, Origin, Process, Run, Sample, State, jvm_names, measures,
};

const JNI: &str = "Java_";
/// The JVM's own native methods have their Java name after one of these.
const BUILT_IN: [&str; 2] = ["JVM_", "Unsafe_"];
/// Java code, which JFR sees.
const NO_ROUTINES: [&str; 4] = ["[compiled code]", "Interpreter", "I2C", "jni_"];

/// A thread, and the native method that it is in; `None` for one of the JVM's routines.
type Entry = (u32, Option<String>);

/// perf's stack ends at the first Java frame. Gives what it was called through, and the node of that frame if it has one.
fn entry_of(run: &Run, stack: NodeId) -> Option<(Option<String>, NodeId)> {
    let nodes = Vec::from_iter(run.tree.stack(stack));
    let name = |node: NodeId| run.symbols.name(run.frame(node).function);
    if let Some(&jni) = nodes.iter().find(|&&node| name(node).starts_with(JNI)) {
        return Some((name(jni)[JNI.len()..].split("__").next().map(String::from), run.tree.parent(jni)));
    }
    let built_in = |&node: &NodeId| {
        Some((
            Some(simple(BUILT_IN.iter().find_map(|start| name(node).strip_prefix(start))?)),
            run.tree.parent(node),
        ))
    };
    if let Some(entry) = nodes.iter().rev().take(3).find_map(built_in) {
        return Some(entry);
    }
    let outermost =
        *nodes.last().filter(|&&node| run.symbols.origin(run.frame(node).function) == Origin::Runtime)?;
    let is_routine = |node: NodeId| !NO_ROUTINES.iter().any(|start| name(node).starts_with(start));
    let called =
        nodes.iter().rev().nth(1).filter(|&&node| {
            is_routine(node) && run.symbols.origin(run.frame(node).function) == Origin::Native
        });
    if is_routine(outermost) { Some((None, NodeId::ROOT)) } else { called.map(|_| (None, outermost)) }
}

fn simple(name: &str) -> String {
    name.trim_end_matches('0').to_lowercase()
}

/// Those that it may have, the surest first.
fn entries_of_slice(run: &Run, slice: &Sample) -> Vec<Entry> {
    let may_run = matches!(slice.state, State::Running | State::Native | State::File | State::Socket);
    let Some(top) = run.tree.stack(slice.node).next().map(|top| run.frame(top)).filter(|_| may_run) else {
        return Vec::new();
    };
    let name = run.symbols.name(top.function);
    let methods =
        [name.replace('_', "_1").replace('.', "_").replace('$', "_00024"), simple(jvm_names::split(name).1)];
    // Only the sampler's frames do not say how they ran, and it is left with the time that JFR could not place.
    let routine = (slice.state == State::Running && top.execution == Execution::Unknown).then_some(None);
    methods.map(Some).into_iter().chain(routine).map(|method| (slice.thread, method)).collect()
}

/// The samplers do not look at the same moments, so each entry's slices and samples are paired in their order of time.
pub fn continued(run: &mut Run, process: &Process, slices: Vec<Sample>) -> Vec<Sample> {
    let (mut below, mut entries) = (Map::<Entry, VecDeque<(NodeId, NodeId, f64)>>::default(), Map::default());
    for one in run.timed_samples(process, measures::CPU_CLOCK).unwrap_or_default() {
        if let Some((method, above)) = entries.entry(one.node).or_insert_with(|| entry_of(run, one.node)) {
            below.entry((one.thread, method.clone())).or_default().push_back((one.node, *above, one.value));
        }
    }
    let (mut all, mut groups) = (Vec::new(), OrderedMap::<Entry, Vec<Sample>>::default());
    for slice in slices {
        match entries_of_slice(run, &slice).into_iter().find(|entry| below.contains_key(entry)) {
            Some(entry) => groups.entry(entry).or_default().push(slice),
            None => all.push(slice),
        }
    }
    for (entry, mut slices) in groups {
        let mut samples = below.remove(&entry).unwrap_or_default();
        let (seen, own) = (samples.iter().map(|one| one.2).sum::<f64>(), total_ns(&slices));
        slices.sort_by_key(|slice| slice.time);
        for slice in slices {
            let (whole, on_core) = (weighted_ns(&slice) * seen / own, (seen / own).min(1.0));
            let mut left = whole;
            while let Some((leaf, above, ns)) = samples.front_mut().filter(|_| left > 0.0) {
                let (taken, node) = (left.min(*ns), grafted(run, slice.node, *leaf, *above));
                all.push(Sample { node, value: slice.value * on_core * taken / whole, ..slice });
                (left, *ns) = (left - taken, *ns - taken);
                if *ns <= 0.0 {
                    samples.pop_front();
                }
            }
            all.push(Sample { value: slice.value * (1.0 - on_core), ..slice });
        }
    }
    all
}

fn grafted(run: &mut Run, onto: NodeId, leaf: NodeId, above: NodeId) -> NodeId {
    let frames = Vec::from_iter(
        run.tree.stack(leaf).take_while(|&node| node != above).map(|node| run.tree.frame(node)),
    );
    frames.into_iter().rev().fold(onto, |node, frame| run.tree.child(node, frame))
}
