//! Threads that keep a core busy without getting on: they spin, or fight over one atomic value.

use super::super::claims::{LEAST_WAITING, candidates};
use super::super::ledger::{Claim, runs};
use super::{Candidate, Input};
use crate::analysis::facts::blame::blamed_method;
use crate::analysis::facts::calls::{Calls, ONE_AT_A_TIME};
use crate::model::{FunctionId, OrderedMap, Origin};

/// Calls that only ask whether something is there yet.
const ASKS: [&str; 12] = [
    "java.lang.Thread.yield",
    "java.lang.Thread.onSpinWait",
    "sun.nio.ch.SelectorImpl.select",
    "java.util.concurrent.FutureTask.isDone",
    "java.util.concurrent.CompletableFuture.isDone",
    "java.util.concurrent.ConcurrentLinkedQueue.poll",
    "java.util.concurrent.ConcurrentLinkedQueue.isEmpty",
    "java.util.concurrent.ConcurrentLinkedQueue.peek",
    "java.util.concurrent.atomic.AtomicBoolean.get",
    "java.util.concurrent.locks.ReentrantLock.tryLock",
    "java.lang.Thread.isAlive",
    "java.util.concurrent.ThreadPoolExecutor.isTerminated",
];
const UPDATES: [&str; 6] =
    [".incrementAndGet", ".addAndGet", ".getAnd", ".compareAndSet", ".updateAndGet", ".accumulateAndGet"];

/// By method, the time in its calls of the platform that `is_wanted`, whatever those call in turn.
fn claims(input: &Input, is_wanted: impl Fn(&str) -> bool) -> OrderedMap<FunctionId, Claim> {
    let run = input.profile.run;
    let is_platform = |node: &_| run.symbols.origin(run.frame(*node).function) == Origin::Runtime;
    let called = |stack| {
        run.tree
            .stack(stack)
            .take_while(is_platform)
            .last()
            .map(|node| run.symbols.name(run.frame(node).function))
    };
    let mut claims = input.ledger.find(|stack, state| {
        (runs(state) && is_wanted(called(stack)?)).then(|| blamed_method(run, stack))?
    });
    claims.sort_by(|_, a, _, b| b.cost().total_cmp(&a.cost()));
    claims.truncate(super::MOST_LOOKED_AT);
    claims
}

pub fn busy_wait(input: &mut Input) -> Vec<Candidate> {
    const ADVICE: &str = "Block until there is something to do: take from the queue, get the future, or await a latch. \
        A selector returns at once while a channel is registered for writing, or has input that nobody reads.";
    let (claims, elapsed) =
        (claims(input, |name| ASKS.iter().any(|ask| name.starts_with(ask))), input.recorded.length());
    let found = candidates(input, claims, LEAST_WAITING, "spins while it waits").into_iter();
    // It takes a core from everything else on the machine, also where the program ends no later for it.
    found
        .map(|found| Candidate {
            is_urgent: found.claim.cost() > (elapsed / 2.0).max(1e9),
            ..found.candidate.fix([], ADVICE)
        })
        .collect()
}

pub fn atomic_contention(input: &mut Input) -> Vec<Candidate> {
    const ADVICE: &str = "If the threads share the object, give each its own and combine them afterwards: \
        a LongAdder for a counter, or ThreadLocalRandom for random numbers.";
    let (run, process) = (input.profile.run, input.profile.process);
    let updates = |name: &str| {
        name.starts_with("java.util.Random.next")
            || name == "java.lang.Math.random"
            || name.starts_with("java.util.concurrent.atomic.Atomic")
                && UPDATES.iter().any(|update| name.contains(update))
    };
    let mut claims = claims(input, updates);
    let running = process
        .working_time()
        .iter()
        .filter(|slice| slice.state.needs_a_core())
        .map(|slice| slice.value)
        .sum::<f64>();
    claims.retain(|&method, claim| {
        claim.cost() > input.recorded.length()
            || running > ONE_AT_A_TIME * input.recorded.length()
                && Calls::of(run, process, method).side_by_side() > 1.0
    });
    let found =
        candidates(input, claims, LEAST_WAITING, "updates an atomic value on several threads at once");
    found.into_iter().map(|found| found.candidate.fix([], ADVICE)).collect()
}
