//! Threads that could run have no core.

use super::{Candidate, Input};
use crate::analysis::account::waits_for_a_carrier;
use crate::analysis::facts::blame::Blame;
use crate::analysis::wording::{counted, duration};
use crate::model::{Origin, Process, SECOND, Sample, ShareOf, State, TimeRanges};

/// With twice as many busy threads as cores half of the time is queueing, which pools are often sized for.
const LEAST_SHARE: f64 = 0.6;
/// With this part of its cores in use, the program competes with itself.
const USES_ITS_CORES: f64 = 0.7;

pub fn find(input: &mut Input) -> Option<Candidate> {
    let (process, elapsed) = (input.profile.process, input.recorded.length());
    // Virtual threads that queue for a carrier are like the tasks in a pool's queue.
    let is_virtual = |stack| input.profile.run.names(stack).take(1).any(waits_for_a_carrier);
    // A woken thread's wait is in its own working time already.
    let is_on_the_path = |stack| input.profile.run.request_of(stack).is_some();
    let queueing = input.ledger.costs.iter().filter(|((stack, state, _), _)| {
        *state == State::CpuQueue && !is_virtual(*stack) && !is_on_the_path(*stack)
    });
    let queued: f64 = queueing.clone().map(|cost| cost.1).sum();
    if queued < (LEAST_SHARE * input.ledger.whole).max(SECOND as f64) {
        return None;
    }
    let cores = f64::from(process.cores?);
    let used = cores_used_while_queueing(process).min(cores);
    let found = Candidate::part_of(ShareOf::WorkingTime, queued, "Threads wait for a core")
        .fact(
            "queued_seconds",
            queued / 1e9,
            format!(
                "They waited for {} in all, {:.1} threads at a time on average.",
                duration(queued),
                queued / elapsed
            ),
        )
        .fact(
            "cores_used",
            used,
            format!("Meanwhile the JVM used {used:.1} of its {}.", counted(cores, "core")),
        );
    if used < USES_ITS_CORES * cores {
        return Some(found.fix([], "Other processes are using the cores, or a container's CPU limit holds the JVM back. Raise the limit, or move the other processes elsewhere."));
    }
    let found = found.fix([], "The program has more busy threads than cores. To make it faster, add cores or do less work. To make each task end sooner, use no more threads than cores.");
    let run = input.profile.run;
    let busiest = Blame::top(run, queueing.map(|&((stack, ..), ns)| Sample::of(stack, ns)))
        .filter(|blame| blame.share > 0.5 && run.symbols.origin(blame.function) == Origin::User);
    Some(match busiest {
        Some(blame) => Candidate { title: "keeps more threads busy than there are cores".into(), ..found }
            .blaming(input.profile, &blame),
        None => found,
    })
}

fn cores_used_while_queueing(process: &Process) -> f64 {
    let in_state = |state| process.working_time().iter().filter(move |slice| slice.state == state);
    let is_long = |slice: &&Sample| slice.value >= slice.duration_ns as f64 / 2.0;
    let queueing = TimeRanges::of(in_state(State::CpuQueue).filter(is_long).map(Sample::range));
    let counted = process
        .tasks
        .values()
        .flat_map(|task| queueing.iter().map(|range| task.within(range, |usage| usage.on_core_ns)));
    let seen = in_state(State::Running)
        .map(|slice| slice.value * queueing.within(slice.range()) / slice.duration_ns.max(1) as f64);
    // The counters lack short-lived threads, and the account the JVM's own.
    counted.sum::<f64>().max(seen.sum()) / queueing.length()
}
