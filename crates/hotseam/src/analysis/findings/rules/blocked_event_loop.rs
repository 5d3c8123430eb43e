//! A thread that serves many connections from a selector waits somewhere else.

use super::super::claims::{LEAST_WAITING, candidates};
use super::{Candidate, Input};
use crate::analysis::account::event_loops;
use crate::analysis::facts::blame::costliest;
use crate::model::{EventKind, Link, NodeId, Origin, State};

const ADVICE: &str = "Hand the blocking call to a pool of worker threads, or use an asynchronous one and answer when it completes. \
    While this thread waits, none of its other connections is served.";

pub fn find(input: &mut Input) -> Vec<Candidate> {
    let run = input.profile.run;
    let loops = event_loops(run, input.profile.process.events(EventKind::ThreadSeen));
    let function = |node: NodeId| run.frame(node).function;
    // The user's code that it runs must be what waits: neither its selector, nor the writing of an answer.
    let is_blocked = |stack| {
        let mut callers =
            run.own_nodes(stack).skip_while(|&node| run.symbols.origin(function(node)) != Origin::User);
        callers.any(|node| loops.contains(&function(node)))
            && !run.names(stack).take(2).any(|name| name.contains(".write") || name.contains("EPoll"))
    };
    let waiter = |stack, state| {
        let own =
            matches!(state, State::Socket | State::Sleep | State::Thread | State::Pool).then_some(stack);
        own.into_iter()
            .chain(
                run.links(stack)
                    .filter(|(link, _)| !matches!(link, Link::Lock | Link::Waking))
                    .map(|(_, waiting)| waiting),
            )
            .find(|&one| is_blocked(one))
    };
    if loops.is_empty() {
        return Vec::new();
    }
    let claims = input.ledger.find_waits(State::Thread, waiter);
    let found = candidates(input, claims, LEAST_WAITING, "blocks an event loop");
    let describe = |found: super::super::claims::Found| {
        let costs = if found.claim.behind.is_empty() { &found.claim.costs } else { &found.claim.behind };
        let (state, _) = costliest(costs.iter().map(|cost| (cost.0.1, cost.1)))?;
        Some(
            found
                .candidate
                .fact("state", state.name(), format!("The loop's thread was mostly {}.", state.meaning()))
                .fix([], ADVICE),
        )
    };
    found.into_iter().filter_map(describe).collect()
}
