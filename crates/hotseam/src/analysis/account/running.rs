//! Where running time went. The thread sampler knows how much there was, but sees a thread only at a safepoint.
//! JFR sees the very instruction, but loses the samples that fall in the JVM's own routines.

use std::num::NonZeroU32;

use super::cores::share_queued;
use super::from_events::JAVA_THREADS_A_PERIOD;
use super::{during, span_of, total_ns, weighted_ns};
use crate::model::{
    Account, EventKind, Execution, FrameId, FunctionId, Map, NodeId, Origin, Process, Run, Sample, Sampler,
    Set, State, jvm_names, measures,
};

/// With this part of the running time in JFR's samples, the rest is taken to be like it.
const ENOUGH_COVERAGE: f64 = 0.9;
/// The same, of the time on a core, where threads queue for more than `CROWDED` of their time.
const ENOUGH_ON_CROWDED_CORES: f64 = 0.6;
const CROWDED: f64 = 0.25;
/// Frames that JVMTI shows and JFR hides.
const HIDDEN: [&str; 3] =
    ["java.lang.Thread.runWith", "jdk.internal.vm.Continuation.enter", "jdk.internal.vm.Continuation.enter0"];

pub fn with_jfr_stacks(
    run: &mut Run,
    process: &Process,
    slices: Vec<Sample>,
    account: &mut Account,
) -> Vec<Sample> {
    let (mut running, mut slices): (Vec<_>, Vec<_>) =
        slices.into_iter().partition(|slice| slice.state == State::Running);
    let early = take_those_before_jfr(process, &mut running);
    let with_early = 1.0 + share_that_began_earlier(run, &early, &running);
    slices.extend(early);
    let sampled = span_of(process.events(EventKind::ThreadSeen)).unwrap_or_default();
    let (mut jfr, outside): (Vec<_>, Vec<_>) = jfr_slices(run, process, &running)
        .into_iter()
        .partition(|slice| (sampled.0..sampled.1).contains(&slice.time));
    let without_roots = total_ns(&take_those_without_roots(run, &mut jfr));
    let busiest = fit_each_thread_into((sampled.1 - sampled.0) as f64, &mut jfr);
    let coverage = total_ns(&jfr) / total_ns(&running);
    // On crowded cores JFR's own thread runs late, which loses samples of all code alike.
    let queued = share_queued(process, &running);
    let enough = if queued > CROWDED { ENOUGH_ON_CROWDED_CORES * (1.0 - queued) } else { ENOUGH_COVERAGE };
    // But a thread that JFR saw all the time lost none, so the missing time is that of others.
    if coverage >= enough.max(ENOUGH_COVERAGE * busiest) {
        jfr.iter_mut().for_each(|slice| slice.value /= coverage);
    } else {
        keep_what_jfr_missed(run, &mut running, &jfr);
        let working =
            total_ns(slices.iter().chain(&running).chain(&jfr).filter(|slice| slice.state != State::Idle));
        // On crowded cores the samples that JFR lacks need not be in any routine.
        let in_routines = if queued > CROWDED { 0.0 } else { total_ns(&running) - without_roots };
        account.at_safepoints = in_routines.max(0.0) / working.max(1.0);
        super::clock::name_the_clock(run, process, &mut running);
        slices.append(&mut running);
    }
    jfr.extend(outside);
    account.ns_per_sample = (!jfr.is_empty()).then(|| with_early * total_ns(&jfr) / jfr.len() as f64);
    slices.extend(jfr);
    let mut plain = Map::default();
    for slice in &mut slices {
        slice.node = *plain.entry(slice.node).or_insert_with(|| without_linkage(run, slice.node));
    }
    slices
}

/// No thread runs for longer than there is time, whatever its samples weigh. Gives the busiest one's part of that time.
/// A thread's own life is no such bound: the one sample of a short thread also stands for those that got none.
fn fit_each_thread_into(elapsed_ns: f64, jfr: &mut [Sample]) -> f64 {
    let mut parts = Map::<u32, f64>::default();
    jfr.iter().for_each(|slice| *parts.entry(slice.thread).or_default() += weighted_ns(slice) / elapsed_ns);
    jfr.iter_mut().for_each(|slice| slice.value /= parts[&slice.thread].max(1.0));
    parts.into_values().fold(0.0, f64::max).min(1.0)
}

/// JFR cuts the roots off a deep stack, and the sampler its middle. So there the sampler's stacks say more.
fn take_those_without_roots(run: &Run, jfr: &mut Vec<Sample>) -> Vec<Sample> {
    let is_cut = |node| {
        let function = run.frame(node).function;
        run.symbols.function(function).placeholder && run.symbols.name(function) == "<truncated>"
    };
    let sampler_keeps_roots =
        run.tree.nodes().any(|node| run.tree.parent(node) != NodeId::ROOT && is_cut(node));
    jfr.extract_if(.., |slice| sampler_keeps_roots && run.tree.stack(slice.node).last().is_some_and(is_cut))
        .collect()
}

/// There the sampler's stacks are all that is known.
fn take_those_before_jfr(process: &Process, running: &mut Vec<Sample>) -> Vec<Sample> {
    let Some((_, jfr_began)) = process.before_jfr else { return Vec::new() };
    let early = running.iter().filter(|slice| slice.time < jfr_began);
    let early = early.map(|&slice| during(slice, (slice.time, slice.end().min(jfr_began)))).collect();
    running.retain(|slice| slice.end() > jfr_began);
    running.iter_mut().for_each(|slice| *slice = during(*slice, (slice.time.max(jfr_began), slice.end())));
    early
}

/// The early time in methods that went on running, as a part of the later time. JFR's samples stand for that too.
fn share_that_began_earlier(run: &Run, early: &[Sample], later: &[Sample]) -> f64 {
    let method = |slice: &Sample| run.tree.stack(slice.node).next().map(|top| run.frame(top).function);
    let went_on = Set::from_iter(later.iter().filter(|_| !early.is_empty()).map(method));
    total_ns(early.iter().filter(|slice| went_on.contains(&method(slice)))) / total_ns(later).max(1.0)
}

fn jfr_slices(run: &Run, process: &Process, running: &[Sample]) -> Vec<Sample> {
    let series = run.metric_named(measures::CPU).and_then(|cpu| process.series.get(&cpu));
    let Some((series, period)) = series
        .filter(|one| one.timed && one.source == Sampler::Jfr)
        .and_then(|one| Some((one, one.period_ns?)))
    else {
        return Vec::new();
    };
    let sorted = |time: fn(&Sample) -> i64| {
        let mut times = Vec::from_iter(running.iter().map(time));
        times.sort_unstable();
        move |now| times.partition_point(|&time| time <= now) as f64
    };
    let (started, ended) = (sorted(|slice| slice.time), sorted(Sample::end));
    let mut is_recorders = Map::default();
    let late = places_after_calls(run, process, running);
    let is_late = |one: &&Sample| {
        let frame = run.tree.stack(one.node).next().map(|top| run.frame(top));
        frame.is_some_and(|frame| {
            frame.execution == Execution::Interpreted && late.contains(&(frame.function, frame.line))
        })
    };
    let samples = series.samples.iter().filter(|one| !is_late(one)).filter(|one| {
        !*is_recorders.entry(one.node).or_insert_with(|| run.names(one.node).any(jvm_names::is_recorder))
    });
    let slice = |&one: &Sample| {
        let turns = (started(one.time) - ended(one.time)) / JAVA_THREADS_A_PERIOD;
        Sample { duration_ns: period, value: turns.max(1.0), state: State::Running, ..one }
    };
    samples.map(slice).collect()
}

/// From JDK 25, JFR too puts a sample in one of the JVM's routines at the next safepoint: often back in the caller.
/// These are the places at which the sampler saw the time one call further down.
fn places_after_calls(
    run: &Run,
    process: &Process,
    running: &[Sample],
) -> Set<(FunctionId, Option<NonZeroU32>)> {
    let is_cooperative = process.jvm.feature_version() >= Some(25);
    let callers = running
        .iter()
        .filter(|_| is_cooperative)
        .filter_map(|slice| run.tree.stack(slice.node).nth(1).map(|node| run.frame(node)));
    callers.map(|frame| (frame.function, frame.line)).collect()
}

/// Scales the sampler's slices down to the time that JFR lacks, which goes down the calls to where JFR has too little.
fn keep_what_jfr_missed(run: &Run, running: &mut [Sample], jfr: &[Sample]) {
    let (path_of, parents) = call_paths(run);
    let own = |slices: &[Sample]| {
        let mut own = vec![0.0; parents.len()];
        slices.iter().for_each(|slice| own[path_of[slice.node.index()]] += weighted_ns(slice));
        own
    };
    let (seen, known) = (own(running), own(jfr));
    let own_excess = Vec::from_iter(seen.iter().zip(known).map(|(seen, known)| seen - known));
    let mut excess = own_excess.clone();
    let mut claims = Vec::from_iter(own_excess.iter().map(|own| own.max(0.0)));
    for path in (1..parents.len()).rev() {
        excess[parents[path]] += excess[path];
        claims[parents[path]] += excess[path].max(0.0);
    }
    // The part of each claim below a path that is granted.
    let mut granted = vec![0.0; parents.len()];
    for path in (0..parents.len()).filter(|&path| claims[path] > 0.0) {
        granted[path] =
            excess[path].max(0.0) * if path == 0 { 1.0 } else { granted[parents[path]] } / claims[path];
    }
    for slice in running {
        let path = path_of[slice.node.index()];
        slice.value *= granted[path] * own_excess[path].max(0.0) / seen[path].max(1.0);
    }
}

/// Each node's path through the program's own methods, on which the samplers agree, and each path's parent.
fn call_paths(run: &Run) -> (Vec<usize>, Vec<usize>) {
    let (mut path_of, mut parents, mut known) = (vec![0; run.tree.size()], vec![0], Map::default());
    for node in run.tree.nodes() {
        let (parent, function) = (path_of[run.tree.parent(node).index()], run.frame(node).function);
        path_of[node.index()] = match run.symbols.origin(function) {
            Origin::User | Origin::Library => *known.entry((parent, function)).or_insert_with(|| {
                parents.push(parent);
                parents.len() - 1
            }),
            _ => parent,
        };
    }
    (path_of, parents)
}

/// The samplers name a lambda's class differently, which would split each path in two.
fn without_linkage(run: &mut Run, stack: NodeId) -> NodeId {
    let plain = shown_frames(run, stack)
        .into_iter()
        .rev()
        .fold(NodeId::ROOT, |node, frame| run.tree.child(node, frame));
    if plain == NodeId::ROOT { stack } else { plain }
}

/// The innermost first.
pub fn shown_frames(run: &Run, stack: NodeId) -> Vec<FrameId> {
    let is_shown = |&node: &NodeId| {
        let name = run.symbols.name(run.frame(node).function);
        !jvm_names::is_linkage(name) && !HIDDEN.contains(&name)
    };
    run.tree.stack(stack).filter(is_shown).map(|node| run.tree.frame(node)).collect()
}
