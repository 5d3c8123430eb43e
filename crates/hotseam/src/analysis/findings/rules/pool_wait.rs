//! Threads that have work wait for a connection, a permit or the like.

use super::super::claims::{Found, LEAST_WAITING, candidates};
use super::holders;
use super::{Candidate, Input};
use crate::analysis::facts::calls::Calls;
use crate::model::State;

const ADVICE: &str = "Give each one back sooner, by moving what the holders do out of the time that they hold it. \
    Or make the pool as large as the number of threads that need it at once, if what is behind it can serve that many.";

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
