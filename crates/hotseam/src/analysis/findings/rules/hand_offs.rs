//! Waking threads costs more than the work that is passed between them.

use super::super::claims::{LEAST_WAITING, candidates};
use super::{Candidate, Input};
use crate::analysis::facts::hot_spots::functions;
use crate::model::{Link, Origin, State};

const WAKES: [&str; 6] = [
    "Unsafe.unpark",
    "Unsafe.park",
    "LockSupport.unpark",
    "Object.notify",
    "Object.notifyAll",
    "EventFD.set0",
];

/// A thread spins in these for a while before it parks.
const EXCHANGES: [&str; 3] = [
    "java.util.concurrent.SynchronousQueue",
    "java.util.concurrent.LinkedTransferQueue",
    "java.util.concurrent.Exchanger",
];

const ADVICE: &str =
    "Pass a batch of items to the other thread at a time, or do such small work on the calling thread.";

pub fn find(input: &mut Input) -> Vec<Candidate> {
    let run = input.profile.run;
    let wakes = |name: &str, state: State| {
        name == Link::Waking.name() || state.is_runnable() && WAKES.iter().any(|end| name.ends_with(end))
    };
    let exchanges = |stack| {
        let mut platform =
            functions(run, stack).take_while(|&one| run.symbols.origin(one) == Origin::Runtime);
        platform.any(|one| EXCHANGES.iter().any(|class| run.symbols.name(one).starts_with(class)))
    };
    let claims = input.ledger.find_waits(State::Thread, |stack, state| {
        (run.names(stack).take(1).any(|name| wakes(name, state)) || state.is_runnable() && exchanges(stack))
            .then_some(stack)
    });
    let found = candidates(
        input,
        claims,
        LEAST_WAITING,
        "hands over so little work at a time that waking threads costs more than the work",
    );
    found.into_iter().map(|found| found.candidate.fix([], ADVICE)).collect()
}
