//! Threads that have work wait for a connection, a permit or the like.

use super::super::claims::{LEAST_WAITING, candidates, nearest_caller};
use super::holders;
use super::{Candidate, Input};
use crate::model::State;

const ADVICE: &str = "Give each one back sooner, by moving what the holders do out of the time that they hold it. \
    Or make the pool as large as the number of threads that need it at once, if what is behind it can serve that many.";

pub fn find(input: &mut Input) -> Vec<Candidate> {
    let joined = input.joined;
    let claims =
        input.work.find(|stack, state| nearest_caller(joined.run, stack).filter(|_| state == State::Pool));
    let found =
        candidates(input, claims, LEAST_WAITING, "waits for a pool that has nothing free").into_iter();
    found
        .filter_map(|found| {
            Some(
                holders::add(found.candidate.clone(), joined, State::Pool, found.candidate.method?)
                    .fix([], ADVICE),
            )
        })
        .collect()
}
