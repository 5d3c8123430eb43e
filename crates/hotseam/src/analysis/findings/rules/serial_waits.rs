//! Work that is handed to other threads or a peer, and awaited one piece after another.

use super::super::call_claims::{MOST_TEXTS, described};
use super::super::claims::{Found, LEAST_WAITING, candidates};
use super::super::ledger::Claim;
use super::{Candidate, Input};
use crate::analysis::facts::blame::{blamed_method, costliest};
use crate::analysis::facts::calls::{Calls, ONE_AT_A_TIME, usual_ns};
use crate::analysis::facts::calls_out::CallsOut;
use crate::analysis::wording::duration;
use crate::model::requests::{CallKind, NO_THREAD};
use crate::model::{FunctionId, Link, NodeId, Run, Set, State};

/// Tasks that compute side by side at all were started together, however uneven they are.
const NEVER_TOGETHER: f64 = 1.1;

const TITLE: &str = "waits for each call before it starts the next";
const ADVICE: &str = "If the calls do not depend on each other, start them all first and wait for the results afterwards, \
    with a limit on how many are in flight at once. Or ask for many things in one call.";

fn waiter(run: &Run, stack: NodeId, state: State) -> Option<NodeId> {
    let link = run.links(stack).find(|(link, _)| *link != Link::Waking);
    // A forked task that is joined at once often runs on the stack of the thread that joins it, with no wait to show.
    let joins = || {
        let is_join = |&node: &NodeId| {
            run.symbols.name(run.frame(node).function) == "java.util.concurrent.ForkJoinTask.join"
        };
        state.waits_for_a_peer().then(|| run.tree.stack(stack).find(is_join))?
    };
    link.filter(|(link, _)| *link == Link::Request).map(|(_, waiting)| waiting).or_else(joins)
}

/// The method and state in which most of the awaited time went, and how many threads took turns at it.
fn callee(input: &Input, claim: &Claim) -> Option<(FunctionId, State, usize)> {
    let key = |stack, state| Some((blamed_method(input.profile.run, stack)?, state));
    let ((callee, state), _) =
        costliest(claim.behind.iter().filter_map(|&((stack, state, _), ns)| Some((key(stack, state)?, ns))))?;
    let stacks = Set::from_iter(claim.behind.iter().map(|cost| cost.0.0));
    let awaited = input.slices().iter().filter(|slice| slice.state == state && stacks.contains(&slice.node));
    Some((callee, state, Set::from_iter(awaited.map(|slice| slice.thread)).len()))
}

/// Without a path, for the tasks of a service.
pub fn in_tasks(input: &mut Input) -> Vec<Candidate> {
    let (run, process) = (input.profile.run, input.profile.process);
    let in_turn = |method| Calls::of(run, process, method).in_turn_in_a_task();
    let mut claims =
        input.ledger.find_waits(State::Thread, |stack, state| (state == State::Thread).then_some(stack));
    claims.truncate(super::MOST_LOOKED_AT);
    claims.retain(|&method, _| in_turn(method).is_some());
    let describe = |Found { candidate, .. }| {
        let calls = in_turn(candidate.method?)?;
        let text = format!("A task made about {calls:.0} calls, and waited for each before the next.");
        let elapsed_ns = candidate.elapsed_ns.map(|ns| ns * (1.0 - 1.0 / calls));
        Some(Candidate { elapsed_ns, ..candidate }.fact("calls_in_turn", calls, text).fix([], ADVICE))
    };
    candidates(input, claims, LEAST_WAITING, TITLE).into_iter().filter_map(describe).collect()
}

pub fn on_the_path(input: &mut Input) -> Vec<Candidate> {
    let (run, process) = (input.profile.run, input.profile.process);
    let mut claims = input.ledger.find_waits(State::Thread, |stack, state| waiter(run, stack, state));
    claims.truncate(super::MOST_LOOKED_AT);
    claims.retain(|&method, claim| {
        callee(input, claim).is_some_and(|(callee, state, threads)| {
            // Computing gains only if there are other threads, and cores, to do it at the same time.
            let could_overlap = state.waits_for_a_peer() || threads > 1 && process.cores > Some(1);
            let most_at_once = if state.waits_for_a_peer() { ONE_AT_A_TIME } else { NEVER_TOGETHER };
            could_overlap
                && (callee == method || Calls::of(run, process, callee).side_by_side() < most_at_once)
        })
    });
    let found = candidates(input, claims, LEAST_WAITING, TITLE);
    let describe = |Found { candidate, claim }| {
        let (callee, state, threads) = callee(input, &claim)?;
        let usual = |method| usual_ns(&Calls::of(run, process, method).waits());
        let each = [candidate.method?, callee].into_iter().filter_map(usual).reduce(f64::min)?;
        let text = format!(
            "Each answer took about {}, mostly {}, and only then was the next call made.",
            duration(each),
            state.meaning()
        );
        // One thread that serves all calls, as a client's selector does, sets no limit on how many are out.
        let candidate = if threads > 1 { candidate.spread_over(threads as f64) } else { candidate };
        Some(candidate.fact("seconds_each", each / 1e9, text).fix([], ADVICE))
    };
    found.into_iter().filter_map(describe).collect()
}

/// A request that chains its calls with callbacks has no thread that waits.
pub fn in_callbacks(input: &mut Input) -> Vec<Candidate> {
    const LEAST_CALLS: f64 = 2.5;
    let (run, process, all) = (input.profile.run, input.profile.process, input.calls_out.clone());
    let judge = |calls: &CallsOut| {
        let (name, each, blamed) = (calls.request?, calls.per_request()?, calls.builder?);
        let requests = process.requests.kept().filter(|(_, one)| one.name == name);
        // Calls that overlap add up to more than their requests.
        let part = calls.ns / requests.map(|(_, one)| one.ns() as f64).sum::<f64>();
        (each >= LEAST_CALLS && (0.5..1.0).contains(&part)).then_some(())?;
        let claims = input.ledger.find_waits(State::Thread, |stack, _| {
            let is_theirs = run.request_of(stack) == Some(run.symbols.text(name));
            (is_theirs && run.names(stack).next() == Some(NO_THREAD)).then_some(blamed)
        });
        let found = candidates(input, claims, LEAST_WAITING, TITLE).pop()?.candidate;
        Some(described(run, found, calls, blamed).spread_over(each).fix([], ADVICE))
    };
    all.iter()
        .take(MOST_TEXTS)
        .filter(|calls| calls.callee.kind == CallKind::Http)
        .filter_map(judge)
        .collect()
}
