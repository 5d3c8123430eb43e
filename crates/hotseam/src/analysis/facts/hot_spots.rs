//! The user's methods, each with the working time that it spends itself or through others' code.

use rayon::prelude::*;

use super::blame::{blamed_frame, blamed_method, costliest, sums};
use crate::analysis::by_function::ByFunction;
use crate::analysis::facts::location::location_of;
use crate::analysis::nearest::Nearest;
use crate::model::{
    FunctionId, HotSpotDigest, Link, NodeId, OrderedMap, Origin, Run, Sample, Set, State, TextId, Waiter,
    jvm_names,
};

/// Enough for sums over processes to be right at the top.
pub const MOST_KEPT: usize = 30;
/// A hot path goes on for as long as this part of the time goes the same way.
const SAME_WAY: f64 = 1.0 / 3.0;
const MOST_FORKS: usize = 8;
const LONGEST_PATH: usize = 5;

/// How one call gets to the next, or a wait to the kernel, says nothing of the cause.
const PLUMBING: [&str; 21] = [
    "java.lang.Thread.run",
    "jdk.internal.misc.Unsafe.park",
    "sun.misc.Unsafe.park",
    "java.util.concurrent.locks.LockSupport.",
    "java.util.concurrent.locks.AbstractQueued",
    "java.util.concurrent.ForkJoinPool.managedBlock",
    "java.util.concurrent.ForkJoinPool.unmanagedBlock",
    "java.util.concurrent.CompletableFuture$Signaller.",
    "java.lang.VirtualThread.",
    "java.lang.System$",
    "jdk.internal.vm.",
    "jdk.internal.misc.VirtualThreads.",
    "java.lang.Thread.sleep0",
    "java.lang.Thread.sleepNanos",
    "java.lang.reflect.Method.invoke",
    "jdk.internal.reflect.",
    "sun.reflect.",
    "org.codehaus.groovy.runtime.callsite.",
    "org.codehaus.groovy.vmplugin.",
    "org.codehaus.groovy.reflection.",
    "groovy.lang.Meta",
];

/// The nanoseconds of one stack, state and label.
pub type Cost = ((NodeId, State, Option<TextId>), f64);

pub fn costs_of<'p>(slices: impl IntoIterator<Item = &'p Sample>) -> Vec<Cost> {
    sums(slices.into_iter().map(|slice| ((slice.node, slice.state, slice.label), slice.value)))
        .into_iter()
        .collect()
}

pub fn hot_spots(run: &Run, costs: Vec<Cost>) -> Vec<HotSpotDigest> {
    let (mut by_method, mut foreign): (OrderedMap<FunctionId, Vec<Cost>>, Vec<Cost>) = Default::default();
    let is_users = |&function: &FunctionId| run.symbols.origin(function) == Origin::User;
    let users = Nearest::new(run, |function| is_users(&function));
    for cost in costs {
        let is_constructor = |&node: &NodeId| run.symbols.name(run.frame(node).function).ends_with(".<init>");
        // An exception's constructor passes the blame on, which only the frames below it tell.
        let from = users.on(cost.0.0).map(|node| if is_constructor(&node) { cost.0.0 } else { node });
        match from.and_then(|from| blamed_method(run, from)).filter(is_users) {
            Some(function) => by_method.entry(function).or_default().push(cost),
            None => foreign.push(cost),
        }
    }
    for _ in 0..MOST_FORKS {
        let Some(fork) = fork(run, &foreign) else { break };
        let below = foreign.extract_if(.., |cost| functions(run, cost.0.0).any(|function| function == fork));
        by_method.insert(fork, below.collect());
    }
    by_method.sort_by_cached_key(|_, costs| std::cmp::Reverse(total(costs) as u64));
    let kept = Vec::from_iter(by_method.iter().take(MOST_KEPT));
    kept.into_par_iter().filter_map(|(&function, costs)| describe(run, function, costs)).collect()
}

pub fn total(costs: &[Cost]) -> f64 {
    costs.iter().map(|cost| cost.1).sum()
}

/// Innermost first.
pub fn functions(run: &Run, stack: NodeId) -> impl Iterator<Item = FunctionId> {
    run.tree.stack(stack).map(|node| run.frame(node).function)
}

pub fn is_plumbing(name: &str) -> bool {
    jvm_names::is_linkage(name)
        || Link::named(name).is_some()
        || jvm_names::is_proxy(name)
        || PLUMBING.iter().any(|prefix| name.starts_with(prefix))
}

/// Of the methods that much of the time passes through, the one nearest to where it ends. A library's comes before the JDK's.
fn fork(run: &Run, costs: &[Cost]) -> Option<FunctionId> {
    let mut passing: OrderedMap<FunctionId, (usize, f64, f64)> = OrderedMap::default();
    let mut with_code = 0.0;
    for (index, &((stack, ..), ns)) in costs.iter().enumerate() {
        let has = |origin| functions(run, stack).any(|function| run.symbols.origin(function) == origin);
        let Some(wanted) =
            [Origin::Library, Origin::Runtime, Origin::Native].into_iter().find(|&origin| has(origin))
        else {
            continue;
        };
        with_code += ns;
        for (depth, function) in
            functions(run, stack).enumerate().filter(|(_, one)| run.symbols.origin(*one) == wanted)
        {
            let (last, time, depths) = passing.entry(function).or_insert((usize::MAX, 0.0, 0.0));
            if std::mem::replace(last, index) != index {
                (*time, *depths) = (*time + ns, *depths + ns * depth as f64);
            }
        }
    }
    passing.retain(|&function, _| !is_plumbing(run.symbols.name(function)));
    let least = (SAME_WAY * with_code).min(passing.values().map(|&(_, time, _)| time).fold(0.0, f64::max));
    let hot = passing.into_iter().filter(|&(_, (_, time, _))| time >= least);
    costliest(hot.map(|(function, (_, time, depths))| (function, -depths / time)))
        .map(|(function, _)| function)
}

pub fn describe(run: &Run, function: FunctionId, costs: &[Cost]) -> Option<HotSpotDigest> {
    let (state, _) = costliest(costs.iter().map(|&((_, state, _), ns)| (state, ns)))?;
    let in_state = || costs.iter().filter(move |cost| cost.0.1 == state);
    let call_in = |stack| run.tree.stack(stack).find(|&node| run.frame(node).function == function);
    let line_in = |stack| run.frame(call_in(stack)?).line;
    let lines = Vec::from_iter(in_state().map(|cost| (line_in(cost.0.0), *cost)));
    let (line, _) = costliest(lines.iter().map(|(line, cost)| (*line, cost.1)))?;
    let at_line = Vec::from_iter(lines.into_iter().filter(|one| one.0 == line).map(|one| one.1));
    // A method that was seen only as it returned has no line of its own.
    let known_line = || {
        let seen = costliest(costs.iter().filter_map(|cost| Some((line_in(cost.0.0)?.get(), cost.1))));
        seen.map(|(line, _)| line).or_else(|| run.code.get(&function)?.line_at(0))
    };
    let label = costliest(at_line.iter().filter_map(|&((.., label), ns)| Some((label?, ns))));
    Some(HotSpotDigest {
        method: jvm_names::without_hidden_suffix(run.symbols.name(function)).into(),
        descriptor: run.symbols.descriptor(function).map(String::from),
        location: location_of(run, function, line.map(u32::from).or_else(known_line)),
        ns: total(costs),
        state,
        through: path_below(run, function, &at_line),
        label: label.map(|(label, _)| run.symbols.text(label).into()),
        waiters: waiters(run, function, &at_line),
        calls: None,
    })
}

/// The user's methods that wait for it in other threads, on its costliest chain. The outermost comes first.
fn waiters(run: &Run, function: FunctionId, costs: &[Cost]) -> Vec<Waiter> {
    let costs = if run.has_chains { costs } else { &[] };
    let places = |stack| {
        let own = run.tree.stack(stack).find(|&node| run.frame(node).function == function).unwrap_or(stack);
        let frames = run.links(own).filter_map(|(_, waiting)| blamed_frame(run, waiting));
        Vec::from_iter(
            frames
                .filter(|frame| run.symbols.origin(frame.function) == Origin::User)
                .map(|frame| (frame.function, frame.line)),
        )
    };
    let mut places = costliest(costs.iter().map(|cost| (places(cost.0.0), cost.1)))
        .map_or(Vec::new(), |(places, _)| places);
    places.dedup();
    let waiter = |(function, line): (FunctionId, Option<std::num::NonZeroU32>)| Waiter {
        method: jvm_names::without_hidden_suffix(run.symbols.name(function)).into(),
        location: location_of(run, function, line.map(u32::from)),
    };
    places.into_iter().rev().map(waiter).collect()
}

fn path_below(run: &Run, function: FunctionId, costs: &[Cost]) -> Vec<String> {
    // Outermost last, so that a step down is a pop.
    let is_shown = ByFunction::of(run);
    let is_shown = |&callee: &FunctionId| {
        is_shown.get(callee, || {
            let name = run.symbols.name(callee);
            run.symbols.origin(callee) != Origin::Kernel && !is_plumbing(name) && !name.starts_with('[')
        })
    };
    let below = |&((stack, ..), ns): &Cost| {
        (Vec::from_iter(functions(run, stack).take_while(|&callee| callee != function).filter(is_shown)), ns)
    };
    let (mut stacks, mut path) = (Vec::from_iter(costs.iter().map(below)), Vec::new());
    let least = SAME_WAY * total(costs);
    // Overloads are one step.
    let next_of = |callees: &[FunctionId]| Some(run.symbols.function(*callees.last()?).name);
    while let Some((next, _)) =
        costliest(stacks.iter().filter_map(|(callees, ns)| Some((next_of(callees)?, *ns))))
            .filter(|&(_, ns)| ns >= least)
    {
        stacks.retain_mut(|(callees, _)| next_of(callees) == Some(next) && callees.pop().is_some());
        path.push(run.symbols.text(next));
    }
    // One step for each class: the method by which it was entered, or at the end the one that took the time.
    let (last, mut classes) = (path.pop(), Set::default());
    path.retain(|name| classes.insert(jvm_names::split(name).0.split('$').next()));
    path.extend(last.filter(|last| path.last() != Some(last)));
    if path.len() > LONGEST_PATH {
        path.drain(2..path.len() + 2 - LONGEST_PATH);
    }
    path.into_iter().map(String::from).collect()
}
