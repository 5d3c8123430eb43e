//! Work that is handed to other threads or a peer, and awaited one piece after another.

use super::super::claims::{Found, LEAST_WAITING, candidates};
use super::{Candidate, Input};
use crate::analysis::facts::blame::{blamed_method, costliest};
use crate::analysis::facts::calls::{Calls, ONE_AT_A_TIME, usual_ns};
use crate::analysis::wording::duration;
use crate::model::{Link, Set, State};

const ADVICE: &str = "If the calls do not depend on each other, start them all first and wait for the results afterwards, \
    with a limit on how many are out at once. Or ask for many things in one call.";

pub fn find(input: &mut Input) -> Vec<Candidate> {
    let (run, process) = (input.profile.run, input.profile.process);
    let waiter = |stack, _| {
        run.links(stack)
            .find(|(link, _)| *link != Link::Waking)
            .filter(|(link, _)| *link == Link::Request)
            .map(|(_, waiting)| waiting)
    };
    let mut claims = input.ledger.find_waits(State::Thread, waiter);
    claims.truncate(super::MOST_LOOKED_AT);
    claims.retain(|&method, claim| {
        let Some(((callee, state), _)) = costliest(
            claim.behind.iter().filter_map(|cost| Some(((blamed_method(run, cost.0.0)?, cost.0.1), cost.1))),
        ) else {
            return false;
        };
        let stacks = Set::from_iter(claim.behind.iter().map(|cost| cost.0.0));
        let threads = Set::from_iter(
            input.slices().iter().filter(|slice| stacks.contains(&slice.node)).map(|slice| slice.thread),
        );
        // Computing gains only if there are other threads, and cores, to do it at the same time.
        let could_overlap =
            matches!(state, State::Socket | State::Sleep) || threads.len() > 1 && process.cores > Some(1);
        could_overlap && (callee == method || Calls::of(run, process, callee).side_by_side() < ONE_AT_A_TIME)
    });
    let describe = |Found { candidate, claim }| {
        let calls = Calls::of(run, process, candidate.method?);
        let (each, (state, _)) =
            (usual_ns(&calls.waits())?, costliest(claim.behind.iter().map(|cost| (cost.0.1, cost.1)))?);
        let text = format!(
            "Each answer took about {}, mostly {}, and only then was the next call made.",
            duration(each),
            state.meaning()
        );
        Some(candidate.fact("seconds_each", each / 1e9, text).fix([], ADVICE))
    };
    candidates(input, claims, LEAST_WAITING, "waits for each call before it starts the next")
        .into_iter()
        .filter_map(describe)
        .collect()
}
