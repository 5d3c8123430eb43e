//! Tasks wait for a peer on a fork-join pool that has one thread for each core, as that of parallel streams does.

use super::super::claims::{LEAST_WAITING, candidates};
use super::{Candidate, Input};
use crate::analysis::facts::calls::{Calls, ONE_AT_A_TIME};
use crate::analysis::nearest::Nearest;
use crate::model::State;

const TITLE: &str = "blocks all threads of a pool that is sized for computing";
const ADVICE: &str = "Run calls that block on an executor of their own, with as many threads as calls should be in flight, or on virtual threads. \
    Parallel streams, and CompletableFutures that are given no executor, share one pool with a thread for each core.";

pub fn find(input: &mut Input) -> Vec<Candidate> {
    let (run, process) = (input.profile.run, input.profile.process);
    let Some(cores) = process.cores.map(f64::from) else { return Vec::new() };
    let tasks = Nearest::new(run, |one| run.symbols.name(one) == "java.util.concurrent.ForkJoinTask.doExec");
    let mut claims = input.ledger.find_waits(State::Socket, |stack, state| {
        (matches!(state, State::Socket | State::Sleep) && tasks.is_on(stack)).then_some(stack)
    });
    claims.truncate(super::MOST_LOOKED_AT);
    // The pool has one thread fewer than there are cores, and the caller of a parallel stream helps.
    let threads = |method| Calls::of(run, process, method).side_by_side();
    claims.retain(|&method, _| (ONE_AT_A_TIME.max(cores - 1.5)..cores + 0.5).contains(&threads(method)));
    let describe = |found: Candidate| {
        let threads = threads(found.method?);
        let text = format!("{threads:.1} threads waited in it at a time, and the machine has {cores} cores.");
        Some(found.fact("threads", threads, text).fix([], ADVICE))
    };
    candidates(input, claims, LEAST_WAITING, TITLE)
        .into_iter()
        .filter_map(|found| describe(found.candidate))
        .collect()
}
