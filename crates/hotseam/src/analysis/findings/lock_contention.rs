//! Time for which threads that have work are blocked on a lock.

use super::sites::{Site, is_users, names, timed_samples};
use super::{Candidate, Kind, Whole};
use crate::analysis::jit::Joined;
use crate::analysis::wording::{counted, duration, percent};
use crate::analysis::workers::Stretches;
use crate::model::{MILLISECOND, Map, MetricId, NodeId, Run, Sample, Set, Time, jvm_names, measures};

/// Threads that start together queue for less than this, which in a short run is still a large share.
const LEAST_WAITS_NS: f64 = 100.0 * MILLISECOND as f64;

pub struct Waits {
    metric: Option<MetricId>,
    /// Each wait, with the nanoseconds that the lock is to blame for.
    blocked: Vec<Sample>,
    /// The time in which the program's threads had work.
    pub thread_ns: f64,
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
        if names(run, stack).any(jvm_names::is_recorder) {
            Self::Recorder
        } else if names(run, stack).take(inner).any(waits_for_work) {
            Self::Idle
        } else if run.tree.stack(stack).any(|node| !is_platform(&node) || is_unknown(node))
            || names(run, stack).any(runs_tasks)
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

impl Waits {
    pub fn of(joined: &Joined, recorded: &Stretches) -> Self {
        let (metric, waits) = timed_samples(joined, measures::LOCK).unzip();
        let mut working = threads_that_ran_the_program(joined);
        let mut waiters: Map<NodeId, Waiter> = Map::default();
        let (mut blocked, mut idle) = (Vec::new(), Map::<u32, Vec<_>>::default());
        let pauses = Stretches::of_gc_pauses(joined.process);
        for wait in waits.unwrap_or_default() {
            let stretch = (wait.time, wait.time + wait.value as Time);
            match *waiters.entry(wait.node).or_insert_with(|| Waiter::at(joined.run, wait.node)) {
                Waiter::Recorder => {}
                Waiter::Idle => idle.entry(wait.thread).or_default().push(stretch),
                waiter => {
                    working.extend((waiter == Waiter::Program).then_some(wait.thread));
                    // A collection stops the lock's holder too, and is another finding's cost.
                    blocked
                        .push(Sample { value: recorded.within(stretch) - pauses.within(stretch), ..*wait });
                }
            }
        }
        blocked.retain(|wait| wait.value > 0.0 && working.contains(&wait.thread));

        let mut thread_ns = 0.0;
        for (thread, index) in
            joined.process.threads.values().zip(0..).filter(|(_, index)| working.contains(index))
        {
            let idle =
                Stretches::of(thread.idle.iter().copied().chain(idle.remove(&index).unwrap_or_default()));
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
        Self { metric, blocked, thread_ns }
    }

    pub fn describe(&self, joined: &Joined) -> Option<Candidate> {
        let waited: f64 = self.blocked.iter().map(|wait| wait.value).sum();
        let waited = Some(waited.min(self.thread_ns)).filter(|&waited| waited >= LEAST_WAITS_NS)?;
        let threads: Set<u32> = self.blocked.iter().map(|wait| wait.thread).collect();
        let text = format!(
            "{} blocked {} for {}, out of {} of thread time.",
            counted(self.blocked.len() as f64, "wait"),
            counted(threads.len() as f64, "thread"),
            duration(waited),
            duration(self.thread_ns)
        );
        let mut found =
            Candidate::part_of(Whole::ThreadTime, Kind::LockContention, waited, "Threads wait for a lock")
                .fact("blocked_seconds", waited / 1e9, text)
                .fact("basis", "lower-bound", "That is a lower bound: recordings leave out short waits.");
        let site = Site::top(joined.run, self.blocked.iter().map(|wait| (wait.node, wait.value)));
        let class = site.as_ref().zip(self.metric).and_then(|(site, metric)| site.class(joined, metric));
        if let Some(site) = &site {
            let name = site.name(joined);
            found.title = format!("{} in {name}", found.title);
            let text = format!("{} of the waiting was in {name}.", percent(site.share));
            found = site.blamed_in(joined, found).fact("site_share", site.share, text);
        }
        if let Some(class) = &class {
            found = found.fact("class", &**class, format!("The lock there is of class {class}."));
        }
        Some(found.fix([], advice(joined.run, site.as_ref(), class.as_deref().unwrap_or_default())))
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

fn advice(run: &Run, site: Option<&Site>, class: &str) -> &'static str {
    let loads_classes =
        |site: &Site| names(run, site.costliest_stack).any(|name| name.ends_with("ClassLoader.loadClass"));
    match class {
        _ if site.is_some_and(loads_classes) => {
            "The threads queue to load classes. Load them before the threads start, and keep what a lookup by name returns."
        }
        "int[]" => {
            "HotSpot locks an int[] while it initialises a class. Unless the program locks one itself, initialise the class before the threads start."
        }
        "java.util.Hashtable" | "java.util.Collections$SynchronizedMap" => "Use a ConcurrentHashMap.",
        "java.io.PrintStream" => "Print less, or collect each thread's output and print it at once.",
        _ => {
            "Hold the lock for less time: move computing and I/O out of it. Or give each thread or key its own state, and combine the results afterwards."
        }
    }
}
