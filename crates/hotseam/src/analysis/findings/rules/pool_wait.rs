//! Threads that have work wait for a connection, a permit or the like.

use super::super::claims::{Found, LEAST_WAITING, candidates};
use super::holders;
use super::{Candidate, Input};
use crate::analysis::facts::calls::Calls;
use crate::model::{Link, State};

const ADVICE: &str = "Return each connection or permit to the pool sooner: do slow work before you take it, or after you return it. Or make the pool as large as the number of threads that need it at once, if the database or server behind it can handle that many.";

pub fn find(input: &mut Input) -> Vec<Candidate> {
    let profile = input.profile;
    let claims = input
        .ledger
        .find_waits(State::Pool, |stack, state| holders::waiter(profile.run, State::Pool, stack, state));
    let found =
        candidates(input, claims, LEAST_WAITING, "waits for a pool that has nothing free").into_iter();
    found
        .filter_map(|Found { candidate, .. }| {
            let method = candidate.method?;
            let threads = Calls::of(profile.run, profile.process, method).side_by_side().max(2.0);
            Some(holders::add(candidate, profile, State::Pool, method).spread_over(threads).fix([], ADVICE))
        })
        .collect()
}

const FOR_A_SERVER: &str = "Give this slow work a pool of its own, or make it asynchronous, so that it cannot take the threads of all other requests. \
    Since the threads wait and do not compute, more of them would also shorten the queue.";

/// The queue has no line, so the finding names what the server's threads wait for meanwhile.
pub fn in_a_servers_queue(input: &mut Input) -> Vec<Candidate> {
    let run = input.profile.run;
    let claims = input.ledger.find_waits(State::Pool, |stack, state| {
        let is_queued = run
            .links(stack)
            .last()
            .is_some_and(|(link, waiting)| link == Link::Pool && holders::is_a_servers_queue(run, waiting));
        (is_queued && !state.is_runnable() && holders::waiter(run, State::Pool, stack, state).is_none())
            .then_some(stack)
    });
    let found = candidates(
        input,
        claims,
        LEAST_WAITING,
        "holds all threads of the server, so that other requests queue",
    );
    found.into_iter().map(|found| found.candidate.fix([], FOR_A_SERVER)).collect()
}
