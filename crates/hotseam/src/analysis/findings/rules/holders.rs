//! Who waits for a lock or a pooled thing, and what the threads that held it did meanwhile.

use super::Candidate;
use crate::analysis::facts::blame::blamed_method;
use crate::analysis::facts::hot_spots::{Cost, costs_of, functions, hot_spots, total};
use crate::analysis::facts::jit::ProcessProfile;
use crate::analysis::wording::{call_path, percent, place};
use crate::model::requests::QUEUED;
use crate::model::{EventKind, FunctionId, Link, Map, NodeId, Origin, Run, Sample, Set, State, TimeRanges};

/// The stack that waits for a lock or a pool, as `wanted` says. In a chain with several, the last is the deepest cause.
pub fn waiter(run: &Run, wanted: State, stack: NodeId, state: State) -> Option<NodeId> {
    let state_at = |(link, waiting)| match link {
        Link::Lock => Some((State::Lock, waiting)),
        Link::Pool if !is_a_servers_queue(run, waiting) => Some((State::Pool, waiting)),
        _ => None,
    };
    let own = matches!(state, State::Lock | State::Pool).then_some((state, stack));
    own.or_else(|| run.links(stack).find_map(state_at))
        .filter(|&(state, _)| state == wanted)
        .map(|(_, waiting)| entry_under(run, waiting, stack).unwrap_or(waiting))
}

pub fn is_a_servers_queue(run: &Run, waiting: NodeId) -> bool {
    run.names(waiting).next() == Some(QUEUED)
}

/// Where a library waits for its own lock, the user's method that the holder calls under it.
fn entry_under(run: &Run, waiting: NodeId, stack: NodeId) -> Option<NodeId> {
    let is_users = |node: &NodeId| run.symbols.origin(run.frame(*node).function) == Origin::User;
    let holder = run.tree.stack(stack).take_while(|&node| node != waiting);
    holder.filter(is_users).last().filter(|_| !run.own_nodes(waiting).any(|node| is_users(&node)))
}

pub fn add(found: Candidate, profile: &ProcessProfile, state: State, method: FunctionId) -> Candidate {
    let run = profile.run;
    let chains = profile
        .process
        .events(EventKind::Chain)
        .iter()
        .map(|chain| Sample { value: chain.value * chain.duration_ns as f64, ..*chain });
    let mut known = costs_of(&Vec::from_iter(chains));
    known.retain(|cost| {
        waiter(run, state, cost.0.0, State::Running).and_then(|waiting| blamed_method(run, waiting))
            == Some(method)
    });
    let (who, costs) = if known.is_empty() {
        ("likely holders", likely(profile, state, method))
    } else {
        ("holders", known)
    };
    let all = total(&costs);
    let Some(spot) = hot_spots(run, costs).into_iter().next() else { return found };
    let path =
        if spot.through.is_empty() { String::new() } else { format!(", in {}", call_path(&spot.through)) };
    let (share, place) = (percent(spot.ns / all), place(&spot.location));
    let text = format!(
        "The {who} spent {share} of that time in {}{place}: {}{path}.",
        spot.method,
        spot.state.meaning()
    );
    found.fact("holders_in", spot.method, text)
}

/// Where the input names no holders, they are taken to be the threads that wait there at other times, or run the same method.
fn likely(profile: &ProcessProfile, state: State, method: FunctionId) -> Vec<Cost> {
    let (run, slices) = (profile.run, profile.process.working_time());
    let mut known = Map::default();
    let mut is_in_method = |slice: &Sample| {
        *known.entry(slice.node).or_insert_with(|| functions(run, slice.node).any(|one| one == method))
    };
    let waits = Vec::from_iter(slices.iter().filter(|slice| slice.state == state && is_in_method(slice)));
    let waiting = TimeRanges::of(waits.iter().map(|slice| slice.range()));
    let waiters = Set::from_iter(waits.iter().map(|slice| slice.thread));

    let meanwhile =
        slices.iter().filter(|slice| slice.state != state && slice.state != State::Gc).map(|slice| Sample {
            value: slice.value * waiting.within(slice.range()) / slice.duration_ns as f64,
            ..*slice
        });
    let (inside, outside): (Vec<_>, Vec<_>) =
        meanwhile.filter(|slice| slice.value > 0.0).partition(&mut is_in_method);
    let mut costs = costs_of(&inside);
    if total(&costs) < waiting.length() / 3.0 {
        costs = costs_of(inside.iter().chain(outside.iter().filter(|slice| waiters.contains(&slice.thread))));
    }
    if total(&costs) >= waiting.length() / 3.0 { costs } else { Vec::new() }
}
