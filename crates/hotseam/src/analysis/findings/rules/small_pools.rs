//! Tasks that wait for a peer queue for a pool with too few threads to overlap those waits.

use super::super::claims::{LEAST_WAITING, candidates};
use super::{Candidate, Input};
use crate::analysis::facts::blame::{blamed_method, costliest};
use crate::analysis::facts::calls::{Calls, ONE_AT_A_TIME};
use crate::analysis::nearest::Nearest;
use crate::model::{Link, State};

/// With fewer, the one thread has a job of its own, and no queue.
const LEAST_TASKS: usize = 10;

/// The fork-join pool of parallel streams has one thread for each core.
pub fn sized_for_computing(input: &mut Input) -> Vec<Candidate> {
    const TITLE: &str = "blocks all threads of a pool that is sized for computing";
    const ADVICE: &str = "Run calls that block on an executor of their own, with as many threads as calls should be in flight, or on virtual threads. \
    Parallel streams, and CompletableFutures that are given no executor, share one pool with a thread for each core.";
    let (run, process) = (input.profile.run, input.profile.process);
    let Some(cores) = process.cores.map(f64::from) else { return Vec::new() };
    let tasks = Nearest::new(run, |one| run.symbols.name(one) == "java.util.concurrent.ForkJoinTask.doExec");
    let mut claims = input.ledger.find_waits(State::Socket, |stack, state| {
        (state.waits_for_a_peer() && tasks.is_on(stack)).then_some(stack)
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

/// The tasks were all handed over before, since whoever collects their results hands over nothing between two.
pub fn with_one_thread(input: &mut Input) -> Vec<Candidate> {
    const TITLE: &str = "runs in tasks that queue for an executor's one thread, while that thread only waits";
    const ADVICE: &str = "If the tasks do not depend on each other, give the executor more threads. \
        A ThreadPoolExecutor grows beyond its core size only when its queue is full, so with an unbounded queue it never does.";
    let (run, process) = (input.profile.run, input.profile.process);
    let tasks =
        Nearest::new(run, |one| run.symbols.name(one) == "java.util.concurrent.ThreadPoolExecutor.runWorker");
    let collector =
        |stack| blamed_method(run, run.links(stack).next().filter(|(link, _)| *link == Link::Result)?.1);
    let mut claims = input.ledger.find_waits(State::Socket, |stack, state| {
        (state.waits_for_a_peer() && tasks.is_on(stack) && collector(stack).is_some()).then_some(stack)
    });
    claims.truncate(super::MOST_LOOKED_AT);
    claims.retain(|&method, claim| {
        let collector =
            costliest(claim.behind.iter().filter_map(|cost| Some((collector(cost.0.0)?, cost.1))));
        let waits = collector.map_or(Vec::new(), |(collector, _)| Calls::of(run, process, collector).waits());
        let for_results =
            waits.iter().filter(|wait| wait.waker.is_some() && wait.sent == Some([0, 0])).count();
        for_results >= LEAST_TASKS.max(waits.len() / 2)
            && Calls::of(run, process, method).side_by_side() < ONE_AT_A_TIME
    });
    candidates(input, claims, LEAST_WAITING, TITLE)
        .into_iter()
        .map(|found| found.candidate.fix([], ADVICE))
        .collect()
}
