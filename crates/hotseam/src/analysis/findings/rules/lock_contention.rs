//! Time for which threads that have work are blocked on a lock.

use super::{Candidate, Input};
use crate::analysis::facts::blame::Blame;
use crate::analysis::findings::ShareOf;
use crate::analysis::wording::{counted, duration, percent};
use crate::model::{MILLISECOND, Run, Sample, Set, State, measures};

/// Threads that start together queue for less than this, which in a short run is still a large share.
const LEAST_WAITS_NS: f64 = 100.0 * MILLISECOND as f64;

pub fn find(input: &mut Input) -> Option<Candidate> {
    let (joined, thread_ns, is_sampled) =
        (input.joined, input.lock_waits.thread_ns, input.lock_waits.is_sampled);
    let waits = joined.run.timed_samples(joined.process, measures::LOCK).unwrap_or_default();
    input
        .ledger
        .explain_waits(waits.iter().chain(&input.lock_waits.blocked).map(|wait| (wait.thread, wait.range())));
    // A collection stops the lock's holder too.
    let unexplained = |wait: &Sample| Sample {
        value: (input.recorded.within(wait.range()) - input.ledger.stopped_in(wait.range()))
            * if is_sampled { wait.value / wait.duration_ns as f64 } else { 1.0 },
        ..*wait
    };
    let blocked =
        Vec::from_iter(input.lock_waits.blocked.iter().map(unexplained).filter(|wait| wait.value > 0.0));

    let waited: f64 = blocked.iter().map(|wait| wait.value).sum();
    let waited = Some(waited.min(thread_ns)).filter(|&waited| waited >= LEAST_WAITS_NS)?;
    let threads: Set<u32> = blocked.iter().map(|wait| wait.thread).collect();
    let text = format!(
        "{} blocked {} for {}, out of {} of thread time.",
        if is_sampled { "Locks".into() } else { counted(blocked.len() as f64, "wait") },
        counted(threads.len() as f64, "thread"),
        duration(waited),
        duration(thread_ns)
    );
    let mut found = Candidate::part_of(ShareOf::ThreadTime, waited, "Threads wait for a lock").fact(
        "blocked_seconds",
        waited / 1e9,
        text,
    );
    found = if is_sampled {
        found.fact("basis", "estimated", "That is an estimate, from samples of every thread.")
    } else {
        found.fact("basis", "lower-bound", "That is a lower bound: recordings leave out short waits.")
    };
    let site = Blame::top(joined.run, blocked);
    let class = site.as_ref().and_then(|site| site.class(joined.run));
    if let Some(site) = &site {
        let name = site.name(joined.run);
        found.title = format!("{} in {name}", found.title);
        let text = format!("{} of the waiting was in {name}.", percent(site.share));
        found = found.blaming(joined, site).fact("site_share", site.share, text);
        found = super::holders::add(found, joined, State::Lock, site.function);
    }
    if let Some(class) = &class {
        found = found.fact("class", &**class, format!("The lock there is of class {class}."));
    }
    Some(found.fix([], advice(joined.run, site.as_ref(), class.as_deref().unwrap_or_default())))
}

fn advice(run: &Run, site: Option<&Blame>, class: &str) -> &'static str {
    let loads_classes =
        |site: &Blame| run.names(site.stack).any(|name| name.ends_with("ClassLoader.loadClass"));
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
