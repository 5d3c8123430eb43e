//! The waits of threads that had work for a lock, and how long they had work.

use super::blame::is_users;
use super::jit::Joined;
use crate::model::{Map, NodeId, Run, Sample, Set, State, Time, TimeRanges, jvm_names, measures};

pub struct LockWaits {
    pub blocked: Vec<Sample>,
    /// The time in which the program's threads had work.
    pub thread_ns: f64,
    /// Whether `blocked` is pieces of the time account, and not whole waits.
    pub is_sampled: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Waiter {
    Program,
    /// Of the JDK alone, which is housekeeping unless its thread also runs the program.
    Platform,
    Idle,
    Recorder,
}

impl Waiter {
    fn at(run: &Run, stack: NodeId) -> Self {
        // Only the frames below the user's tell what is waited for: their whole program may run below an `await`.
        let is_platform = |&node: &NodeId| !is_users(run, run.frame(node).function);
        let inner = run.tree.stack(stack).take_while(is_platform).count();
        let is_unknown = |node| run.symbols.function(run.frame(node).function).placeholder;
        if run.names(stack).any(jvm_names::is_recorder) {
            Self::Recorder
        } else if run.names(stack).take(inner).any(waits_for_work) {
            Self::Idle
        } else if run.tree.stack(stack).any(|node| !is_platform(&node) || is_unknown(node))
            || run.names(stack).any(runs_tasks)
        {
            Self::Program
        } else {
            Self::Platform
        }
    }
}

/// These take a lock on their way into or out of a wait for something else.
fn waits_for_work(name: &str) -> bool {
    let (class, method) = jvm_names::split(name);
    match class.strip_prefix("java.util.concurrent.") {
        Some(_) => matches!(method, "take" | "takeFirst" | "getTask") || method.starts_with("await"),
        None => class == "java.lang.Object" && method.starts_with("wait"),
    }
}

fn runs_tasks(name: &str) -> bool {
    name.starts_with("java.util.concurrent.") && name.ends_with(".runWorker")
}

impl LockWaits {
    pub fn of(joined: &Joined, recorded: &TimeRanges) -> Self {
        if joined.process.account.is_some_and(|account| account.basis.sees_every_thread()) {
            return Self::sampled(joined, recorded);
        }
        let waits = joined.run.timed_samples(joined.process, measures::LOCK);
        let mut working = threads_that_ran_the_program(joined);
        let was_idle = |wait: &Sample| {
            let worked = &joined.process.threads[wait.thread as usize].worked;
            joined.process.account.is_some() && wait.duration_ns > 0 && worked.within(wait.range()) == 0.0
        };
        let mut waiters: Map<NodeId, Waiter> = Map::default();
        let (mut blocked, mut idle) = (Vec::new(), Map::<u32, Vec<_>>::default());

        for wait in waits.unwrap_or_default() {
            match *waiters.entry(wait.node).or_insert_with(|| Waiter::at(joined.run, wait.node)) {
                Waiter::Recorder => {}
                waiter if waiter == Waiter::Idle || was_idle(wait) => {
                    idle.entry(wait.thread).or_default().push(wait.range())
                }
                waiter => {
                    working.extend((waiter == Waiter::Program).then_some(wait.thread));
                    blocked.push(*wait);
                }
            }
        }
        blocked.retain(|wait| working.contains(&wait.thread));

        let mut thread_ns = 0.0;
        for (thread, index) in
            joined.process.threads.values().zip(0..).filter(|(_, index)| working.contains(index))
        {
            let idle = TimeRanges::of(
                thread.timeline.ranges(State::Idle).chain(idle.remove(&index).unwrap_or_default()),
            );
            let life = (thread.started.unwrap_or(Time::MIN), thread.ended.unwrap_or(Time::MAX));
            thread_ns += recorded
                .parts_within(life)
                .map(|part| (part.1 - part.0) as f64 - idle.within(part))
                .sum::<f64>();
        }
        // In a process that hardly works, a few waits would be most of the work.
        if !joined.process.threads.values().any(|thread| thread.left_out) {
            thread_ns = thread_ns.max(recorded.length());
        }
        Self { blocked, thread_ns, is_sampled: false }
    }

    /// A sampler also sees the waits that are too short to be events, and those of virtual threads.
    fn sampled(joined: &Joined, recorded: &TimeRanges) -> Self {
        let pieces = joined.process.working_time();
        let blocked = pieces.iter().filter(|piece| piece.state == State::Lock).copied().collect();
        let working: f64 = pieces.iter().map(|piece| piece.value).sum();
        let is_whole = !joined.process.narrowing.by_thread_or_code;
        Self {
            blocked,
            thread_ns: working.max(if is_whole { recorded.length() } else { 0.0 }),
            is_sampled: true,
        }
    }
}

fn threads_that_ran_the_program(joined: &Joined) -> Set<u32> {
    let contexts = &joined.contexts;
    let mut in_program = Vec::with_capacity(contexts.all.len());
    for context in &contexts.all {
        let function = context.frame.function;
        let below_program = context.parent.is_some_and(|parent| in_program[parent as usize]);
        in_program.push(below_program || is_users(joined.run, function) || runs_tasks(joined.name(function)));
    }
    let own = contexts.samples.iter().filter(|sample| in_program[sample.context as usize]);
    own.map(|sample| sample.thread).collect()
}
