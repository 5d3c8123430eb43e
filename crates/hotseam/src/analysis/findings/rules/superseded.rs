//! The deepest cause wins: collections, a lock or a call that was not inlined are often only how another fault shows.

use super::{Candidate, Input, RunInput};
use crate::analysis::facts::hot_spots::{functions, total};
use crate::model::{FunctionId, Origin, State};

pub fn mark(input: &Input, found: &mut [Candidate]) {
    let (run, work) = (input.joined.run, &input.work);
    let is_users = |function| run.symbols.origin(function) == Origin::User;
    let below_users = work.costs.iter().filter(|cost| functions(run, cost.0.0).any(is_users));
    let has_users_code = below_users.map(|cost| cost.1).sum::<f64>() >= total(&work.costs) / 2.0;
    let is_explained =
        |method: FunctionId| work.is_explained(|stack, _| functions(run, stack).any(|one| one == method));
    let [leaks, is_start_up] =
        ["memory-leak", "start-up"].map(|kind| found.iter().any(|one| one.kind == kind));
    for candidate in found {
        candidate.is_superseded = match (&*candidate.kind, candidate.method) {
            ("not-compiled", _) => is_start_up && candidate.cause() == Some("tiered-stop"),
            ("gc-pressure", _) => leaks || work.are_collections_explained(),
            ("lock-contention", _) => work.is_explained(|_, state| state == State::Lock),
            ("inline-refused" | "megamorphic-call", Some(method)) => {
                is_explained(method) || !is_users(method) && has_users_code
            }
            _ => false,
        };
    }
}

/// Workers that take turns on too few cores end at different times, however even their work.
pub fn mark_in_run(input: &RunInput, found: &mut [Candidate]) {
    let is_starved = input
        .processes
        .iter()
        .flat_map(|process| &process.findings)
        .any(|(_, finding)| finding.kind == "cpu-starved");
    found
        .iter_mut()
        .for_each(|candidate| candidate.is_superseded = is_starved && candidate.kind == "worker-skew");
}
