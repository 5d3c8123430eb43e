//! The JVM has stopped its threads, and waits for one that is slow to stop.

use super::super::claims::{LEAST_NS, LEAST_OVERHEAD};
use super::{Candidate, Input};
use crate::analysis::facts::blame::{Blame, blamed_method, costliest};
use crate::analysis::facts::hot_spots::total;
use crate::analysis::wording::duration;
use crate::model::{EventKind, Sample, ShareOf, State, TimeRanges};

const ADVICE: &str = "The JIT compiles a loop over an int without a check for safepoints. Count with a long, or split the loop. \
    The flag adds the checks instead.";

pub fn find(input: &mut Input) -> Option<Candidate> {
    let (profile, run, process) = (input.profile, input.profile.run, input.profile.process);
    let costs =
        Vec::from_iter(input.ledger.costs.iter().filter(|cost| cost.0.1 == State::Safepoint).copied());
    let stopped = TimeRanges::of(
        process.working_time().iter().filter(|slice| slice.state == State::Safepoint).map(Sample::range),
    );
    (total(&costs) > 0.0 && stopped.length() >= (LEAST_OVERHEAD * input.recorded.length()).max(LEAST_NS))
        .then_some(())?;
    let text = format!(
        "Threads stood still for {} in all, while the JVM waited for the last of them.",
        duration(stopped.length())
    );
    let mut found =
        Candidate::part_of(ShareOf::WorkingTime, total(&costs), "Threads wait for one to reach a safepoint")
            .fact("stopped_seconds", stopped.length() / 1e9, text);
    found.critical_ns = input.ledger.critical_ns(&costs);
    // The sampler takes few stacks of such a program, so the thread's others stand for those that are missing.
    let running =
        || process.events(EventKind::ThreadSeen).iter().filter(|slice| slice.state == State::Running);
    let (late, _) = costliest(running().map(|slice| (slice.thread, stopped.within(slice.range()))))?;
    let own = running().filter(|slice| slice.thread == late && blamed_method(run, slice.node).is_some());
    if let Some(site) = Blame::top(run, own.map(|slice| Sample { value: slice.duration_ns as f64, ..*slice }))
    {
        let name = &process.threads[late as usize].name;
        found = found.blaming(profile, &site).fact("thread", &**name, format!("That was the thread {name}."));
        found.title = "runs for long without a safepoint, and the other threads wait for it".into();
    }
    Some(found.fix(["-XX:+UseCountedLoopSafepoints".into()], ADVICE))
}
