//! What recording cost the program, and whether that is enough to tell the reader first.

use crate::analysis::wording::{duration, grouped, percent};
use crate::model::{
    EventKind, MILLISECOND, Map, NOT_SAMPLED, Process, RecorderCost, Run, Sample, State, TimeDigest,
    TimeRanges, measures,
};

/// Recording is meant to cost under 3%, apart from its start.
const COSTLY: f64 = 0.05;
const COST_OF_THE_START: f64 = 200.0 * MILLISECOND as f64;
const MUCH_WITHOUT_STACKS: f64 = 0.2;
/// A recorder can double what a switch takes.
const MUCH_SWITCHING: f64 = 0.08;

/// Measured on the example TrapStorm.
const NS_TO_LOG_A_TRAP: f64 = 5000.0;

const SWITCHES: [&str; 2] = ["java.lang.VirtualThread.", "jdk.internal.vm.Continuation."];

pub fn cost(run: &Run, process: &Process) -> Option<RecorderCost> {
    let ticks = Some(process.events(EventKind::RecorderCost)).filter(|ticks| !ticks.is_empty())?;
    let costs = || ticks.iter().map(|tick| tick.duration_ns as f64);
    let top = |sample: &Sample| run.names(sample.node).next().unwrap_or_default();
    let unsampled = process.events(EventKind::ThreadSeen).iter().filter(|seen| top(seen) == NOT_SAMPLED);
    // The sampler would find a thread in a switch far too often, since a switch is a safepoint.
    let samples = run.timed_samples(process, measures::CPU).unwrap_or_default();
    let mut is_switch = Map::default();
    let switches = samples.iter().filter(|sample| {
        *is_switch
            .entry(sample.node)
            .or_insert_with(|| SWITCHES.iter().any(|class| top(sample).starts_with(class)))
    });
    let running = process.working_time().iter().filter(|slice| slice.state.needs_a_core());
    Some(RecorderCost {
        lost_ns: costs().sum(),
        longest_ns: costs().fold(0.0, f64::max),
        without_stacks_ns: TimeRanges::of(unsampled.map(Sample::range)).length(),
        logged_traps: process.log.as_ref().map_or(0.0, |log| log.facts.traps.len() as f64),
        switching_ns: running.fold(0.0, |sum, slice| sum + slice.value) * switches.count() as f64
            / samples.len().max(1) as f64,
    })
}

pub fn notes(times: &[&TimeDigest]) -> Vec<String> {
    let costs = Vec::from_iter(times.iter().filter_map(|time| time.recorder));
    let sum = |part: fn(&RecorderCost) -> f64| costs.iter().map(part).sum::<f64>();
    let elapsed: f64 =
        times.iter().flat_map(|time| &time.recorded).map(|(start, end)| (end - start) as f64).sum();
    let running: f64 = times.iter().map(|time| time.ns_in(State::needs_a_core)).sum();
    let (lost, without_stacks, switching) =
        (sum(|cost| cost.lost_ns), sum(|cost| cost.without_stacks_ns), sum(|cost| cost.switching_ns));
    let mut notes = Vec::new();
    if lost > COSTLY * elapsed + COST_OF_THE_START * costs.len() as f64 {
        notes.push(format!(
            "Recording cost the program an estimated {}, which is {} of its time.",
            duration(lost),
            percent(lost / elapsed)
        ));
    }
    if without_stacks > MUCH_WITHOUT_STACKS * elapsed {
        notes.push(format!(
            "To take a stack the JVM stops its threads (a safepoint), and here that held them up for as long as {}. So the sampler took no stacks \
             for {} of the time. Each collection waits in the same way. Unless the machine was overloaded, the usual cause is a long loop over an int, which the JIT \
             compiles without a safepoint: count with a long, or pass -XX:+UseCountedLoopSafepoints.",
            duration(costs.iter().map(|cost| cost.longest_ns).fold(0.0, f64::max)),
            percent(without_stacks / elapsed)
        ));
    }
    if switching > MUCH_SWITCHING * running.max(elapsed) {
        notes.push(format!(
            "Switching between virtual threads took about {} of the running time. While JFR or any JVMTI agent is loaded, a switch takes up to \
             twice as long, so the program is faster without hotseam.",
            percent(switching / running)
        ));
    }
    let traps = sum(|cost| cost.logged_traps);
    if traps * NS_TO_LOG_A_TRAP > COSTLY * elapsed {
        notes.push(format!(
            "Compiled code fell back to the interpreter {} times, and the JVM wrote each time to its JIT log. That slowed the program, \
             and cannot be switched off while it runs. Record with --no-jit-log to see its true speed.",
            grouped(traps)
        ));
    }
    notes
}
