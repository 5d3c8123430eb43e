//! Sleep that holds up the program: a poll, or a pause on its one working thread.

use super::super::claims::{LEAST_WAITING, candidates};
use super::{Candidate, Input};
use crate::analysis::account::polls;
use crate::analysis::facts::blame::blamed_method;
use crate::model::{Set, State};

const ADVICE: &str = "If it waits for something, block on that: take from the queue, get the future, or await a latch. \
    It then wakes at once. If the pause is meant, this is its price.";

pub fn find(input: &mut Input) -> Vec<Candidate> {
    let (run, slices) = (input.profile.run, input.profile.process.working_time());
    // Many tasks that sleep side by side stand in for calls, or are paced on purpose.
    let sleepers =
        Set::from_iter(slices.iter().filter(|slice| slice.state == State::Sleep).map(|slice| slice.thread));
    let claims = input.ledger.find(|stack, state| {
        let method = (state == State::Sleep).then(|| blamed_method(run, stack))??;
        (sleepers.len() == 1 || polls(run.symbols.name(method))).then_some(method)
    });
    let found = candidates(input, claims, LEAST_WAITING, "sleeps while there is work to do");
    found.into_iter().map(|found| found.candidate.fix([], ADVICE)).collect()
}
