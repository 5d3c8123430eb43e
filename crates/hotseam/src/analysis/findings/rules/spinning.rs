//! Threads that keep a core busy without getting on: they spin, or fight over one atomic value.

use super::super::claims::{LEAST_WAITING, candidates};
use super::super::ledger::Claim;
use super::{Candidate, Input};
use crate::analysis::facts::blame::blamed_method;
use crate::analysis::facts::calls::{Calls, ONE_AT_A_TIME};
use crate::analysis::facts::hot_spots::Cost;
use crate::analysis::nearest::Nearest;
use crate::model::{Frame, FunctionId, OrderedMap, Origin, Run, Runtime, Set, State, jvm_names};

/// Calls that only ask whether something is there yet.
const ASKS: [&str; 9] = [
    "java.lang.Thread.yield",
    "java.lang.Thread.onSpinWait",
    "sun.nio.ch.SelectorImpl.select",
    "java.util.concurrent.FutureTask.isDone",
    "java.util.concurrent.CompletableFuture.isDone",
    "java.util.concurrent.atomic.AtomicBoolean.get",
    "java.util.concurrent.locks.ReentrantLock.tryLock",
    "java.lang.Thread.isAlive",
    "java.util.concurrent.ThreadPoolExecutor.isTerminated",
];
/// The same of any queue that threads share, where they take no timeout.
const QUEUE_ASKS: [&str; 4] = ["poll", "relaxedPoll", "isEmpty", "peek"];
/// The same in C, C++ and Rust, as parts of names.
const NATIVE_ASKS: [&str; 9] = [
    "sched_yield",
    "this_thread::yield",
    "yield_now",
    "spin_loop",
    "_mm_pause",
    "pthread_spin_lock",
    "try_lock",
    "trylock",
    "try_recv",
];
const UPDATES: [&str; 6] =
    [".incrementAndGet", ".addAndGet", ".getAnd", ".compareAndSet", ".updateAndGet", ".accumulateAndGet"];

fn asks_a_queue(run: &Run, function: FunctionId) -> bool {
    let (class, method) = jvm_names::split(run.symbols.name(function));
    let is_shared = class.starts_with("java.util.concurrent.")
        || run.symbols.origin(function) == Origin::Library && !class.contains("Priority");
    QUEUE_ASKS.contains(&method)
        && is_shared
        && ["Queue", "Deque"].iter().any(|part| class.contains(part))
        && run.symbols.descriptor(function).is_none_or(|descriptor| descriptor.starts_with("()"))
}

/// By method, the running time that `is_wanted`, by the frame of the program and the method of the platform or the queue that it calls.
fn claims(
    input: &Input,
    is_wanted: impl Fn(&Frame, Option<FunctionId>) -> bool,
) -> OrderedMap<FunctionId, Claim> {
    let run = input.profile.run;
    let callers = Nearest::new(run, |function| match run.symbols.origin(function) {
        Origin::Runtime => false,
        origin => origin == Origin::User || input.profile.process.runtime != Runtime::Native,
    });
    let queues =
        Nearest::new(run, |one| run.symbols.origin(one) == Origin::Library && asks_a_queue(run, one));
    let mut claims = input.ledger.find(|stack, state| {
        let from = queues.on(stack).map_or(stack, |queue| run.tree.parent(queue));
        let caller = callers.on(from).filter(|_| state.is_runnable())?;
        let called = run.tree.stack(stack).take_while(|&node| node != caller).last();
        is_wanted(run.frame(caller), called.map(|node| run.frame(node).function))
            .then(|| blamed_method(run, stack))?
    });
    claims.sort_by(|_, a, _, b| b.cost().total_cmp(&a.cost()));
    claims.truncate(super::MOST_LOOKED_AT);
    claims
}

pub fn busy_wait(input: &mut Input) -> Vec<Candidate> {
    const ADVICE: &str = "Block until there is something to do: take from the queue, get the future, or await a latch. \
        A selector returns at once while a channel is registered for writing, or has input that nobody reads.";
    const NATIVE_ADVICE: &str =
        "Block until there is something to do: wait on a condition variable, a channel or a mutex.";
    let (run, elapsed) = (input.profile.run, input.recorded.length());
    let is_native = input.profile.process.runtime == Runtime::Native;
    let asks_natively = |name: &str| {
        NATIVE_ASKS.iter().any(|ask| name.contains(ask))
            || name.to_lowercase().contains("atomic") && name.contains("::load")
    };
    let mut claims = claims(input, |frame, called| {
        called.is_some_and(|called| {
            let name = run.symbols.name(called);
            ASKS.iter().any(|ask| name.starts_with(ask))
                || asks_a_queue(run, called)
                || is_native && asks_natively(name)
        }) || run
            .code
            .get(&frame.function)
            .zip(frame.line)
            .is_some_and(|(code, line)| code.spins_at(line.into()))
    });
    if let Some((_, costliest)) = claims.first_mut() {
        add_threads_kept_from_a_core(input, costliest);
    }
    let found = candidates(input, claims, LEAST_WAITING, "spins while it waits").into_iter();
    // It takes a core from everything else on the machine, also where the program ends no later for it.
    found
        .map(|found| Candidate {
            is_urgent: found.claim.cost() > (elapsed / 2.0).max(1e9),
            ..found.candidate.fix([], if is_native { NATIVE_ADVICE } else { ADVICE })
        })
        .collect()
}

/// Where spinning takes most of the cores' time, other threads queue because of it.
fn add_threads_kept_from_a_core(input: &Input, claim: &mut Claim) {
    let own = Set::from_iter(claim.costs.iter().map(|cost| cost.0));
    let (spinning, others): (Vec<&Cost>, Vec<&Cost>) =
        input.ledger.costs.iter().partition(|cost| own.contains(&cost.0));
    let on_a_core =
        |costs: &[&Cost]| costs.iter().filter(|cost| cost.0.1.needs_a_core()).map(|cost| cost.1).sum::<f64>();
    if on_a_core(&spinning) > on_a_core(&others) {
        claim.others_waits.extend(others.into_iter().filter(|cost| cost.0.1 == State::CpuQueue));
        claim.critical_ns = claim
            .critical_ns
            .zip(input.ledger.critical_ns(&claim.others_waits))
            .map(|(own, queued)| own + queued);
    }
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
    let mut claims = claims(input, |_, called| called.map(|one| run.symbols.name(one)).is_some_and(updates));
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
