//! One thread that the others wait for, through a queue or a full buffer.

use super::super::claims::{LEAST_WAITING, candidates};
use super::{Candidate, Input};
use crate::analysis::facts::blame::{blamed_method, costliest, sums};
use crate::analysis::facts::calls::{Calls, ONE_AT_A_TIME};
use crate::analysis::wording::{duration, percent};
use crate::model::{EventKind, Link, Set, State};

/// Of the stage's own time. Stages that are nearly as slow wait for less.
const LEAST_HELD_UP: f64 = 0.6;
/// With fewer, the others wait for a phase to end, and not for items.
const LEAST_WAITS: usize = 10;

/// Of the stage's own time.
const LEAST_OF_OTHER_STAGES: f64 = 0.1;

const ADVICE: &str = "Make this stage faster, give it batches, or run it on several threads if its items do not depend on each other. \
    A longer queue or more threads in the other stages will not help.";

pub fn find(input: &mut Input) -> Option<Candidate> {
    let (run, process) = (input.profile.run, input.profile.process);
    let queues = process.events(EventKind::Chain).iter().filter_map(|chain| {
        let (_, waiting) = run.links(chain.node).next().filter(|(link, _)| *link == Link::Queue)?;
        Some(((chain.thread, blamed_method(run, waiting)?), chain.value * chain.duration_ns as f64))
    });
    let ((stage, waiter), held_up) = costliest(queues)?;
    let slices = Vec::from_iter(
        input.slices().iter().filter(|slice| slice.thread == stage && slice.state != State::Thread),
    );
    let (stacks, busy) = (
        Set::from_iter(slices.iter().map(|slice| slice.node)),
        slices.iter().map(|slice| slice.value).sum::<f64>(),
    );
    let by_method =
        sums(slices.iter().filter_map(|slice| Some((blamed_method(run, slice.node)?, slice.value))));
    let (method, _) = costliest(by_method)?;
    let waiting = Calls::of(run, process, waiter);
    let is_one_stage = method == waiter || Calls::of(run, process, method).side_by_side() < ONE_AT_A_TIME;
    // Threads at one queue also wake each other, so not every wait there is traced to the stage.
    let at_the_queue = waiting.waiting_ns().clamp(held_up, 2.0 * held_up);
    let holds_up = at_the_queue >= LEAST_HELD_UP * busy * waiting.side_by_side().max(1.0)
        && waiting.waits().len() >= LEAST_WAITS;
    (is_one_stage && holds_up && busy > input.recorded.length() / 2.0).then_some(())?;
    let (state, _) = costliest(slices.iter().map(|slice| (slice.state, slice.value)))?;
    // A timed wait that runs out is no work of a stage, and with next to nothing for the others to do there is one thread.
    let runs_out = slices.iter().filter(|slice| {
        slice.state == State::Sleep
            && run
                .names(slice.node)
                .take(5)
                .any(|name| name.contains("Object.wait") || name.contains(".await"))
    });
    let others = sums(
        process
            .working_time()
            .iter()
            .filter(|slice| slice.thread != stage && !matches!(slice.state, State::Thread | State::CpuQueue))
            .map(|slice| (slice.thread, slice.value)),
    );
    let has_other_stages = others.values().sum::<f64>() >= LEAST_OF_OTHER_STAGES * busy;
    (has_other_stages && runs_out.map(|slice| slice.value).sum::<f64>() < busy / 2.0).then_some(())?;
    let mut claims = input.ledger.find_waits(state, |stack, _| stacks.contains(&stack).then_some(stack));
    claims.retain(|&other, _| other == method);
    let found =
        candidates(input, claims, LEAST_WAITING, "is the slowest stage, and the other threads wait for it")
            .pop()?
            .candidate;
    let (name, share) =
        (&process.threads[stage as usize].name, percent((busy / input.recorded.length()).min(1.0)));
    let text = format!(
        "Its thread, {name}, was busy for {share} of the run. {} waited for it for {}.",
        run.symbols.name(waiter),
        duration(held_up)
    );
    // However fast it gets, the busiest other thread is then waited for.
    let next = others.into_values().fold(0.0, f64::max);
    let found = Candidate {
        elapsed_ns: found.critical_ns.map(|ns| ns.min(input.recorded.length() - next).max(0.0)),
        ..found
    };
    Some(found.fact("thread", &**name, text).fix([], ADVICE))
}
