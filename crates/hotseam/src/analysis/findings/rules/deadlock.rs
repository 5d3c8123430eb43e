//! Threads that wait for each other in a circle: for locks, for initialisers, or for tasks of their own pool.

use super::starved_pools::starved_pools;
use super::{Candidate, Input};
use crate::analysis::facts::blame::blamed_frame;
use crate::analysis::facts::jit::ProcessProfile;
use crate::analysis::facts::location::location_of;
use crate::analysis::wording::{duration, place};
use crate::model::{
    Ending, Frame, Map, NodeId, OrderedMap, Process, Run, SECOND, Sample, Sampler, Set, ShareOf, State, Time,
    TimeRanges, Wait,
};

/// Holders are asked for one after another, so a circle must last before it is sure.
const LEAST_NS: Time = SECOND / 4;
const MOST_NAMED: usize = 8;

/// The threads, and when they stood still.
type Deadlock = (Vec<u32>, (Time, Time));

pub fn find(input: &mut Input) -> Option<Candidate> {
    let (profile, run, process) = (input.profile, input.profile.run, input.profile.process);
    let dumps = process.series_from(Sampler::ThreadDumps).map(|series| &series.samples[..]);
    if let Some(found) = dumps.and_then(|stacks| in_dumps(input, stacks)) {
        return Some(found);
    }
    let (all, is_pool) = Some((if dumps.is_some() { Vec::new() } else { circles(process) }, false))
        .filter(|(all, _)| !all.is_empty())
        .unwrap_or_else(|| (starved_pools(run, process), true));
    let lost = TimeRanges::of(all.iter().flat_map(|&(_, range)| input.recorded.parts_within(range))).length();
    // The agent can miss a holder for a tick, which cuts one deadlock into several.
    let last_seen = all.iter().map(|&(_, (_, end))| end).max()?;
    let (threads, range) =
        all.into_iter().max_by_key(|(_, (start, end))| end - start).filter(|_| lost > 0.0)?;
    let middle = range.0.midpoint(range.1);
    let slices = Vec::from_iter(
        process
            .working_time()
            .iter()
            .filter(|slice| threads.contains(&slice.thread) && (slice.time..slice.end()).contains(&middle)),
    );
    let has_ended = process.span().is_some_and(|(_, end)| end - last_seen > SECOND);
    let text = format!(
        "They stood still for {}{}.",
        duration(lost),
        if has_ended {
            ", until a timeout or an interrupt ended it"
        } else {
            ", to the end of the recording: the program hangs"
        }
    );
    Some(candidate(profile, &slices, is_pool, lost, (!has_ended, text)))
}

/// `members` has the stack and the state of each thread.
fn candidate(
    profile: &ProcessProfile,
    members: &[&Sample],
    is_pool: bool,
    lost_ns: f64,
    (hangs, text): (bool, String),
) -> Candidate {
    let is_classes = !is_pool && members.iter().any(|member| member.state == State::Thread);
    let (what, advice) = match (is_pool, is_classes) {
        (true, _) => (
            "tasks that no thread of their own pool is free to run",
            "Do not let a task wait for another task of the same pool. Chain the tasks with thenCompose, or give the inner tasks a pool of their own.",
        ),
        (_, true) => (
            "classes that the others are initialising",
            "Break the cycle between the static initialisers, for example by moving a static field that holds a subclass out of its superclass. Or initialise the classes before the threads start.",
        ),
        _ => (
            "locks that the others hold",
            "Take the locks in the same order everywhere, for example by the objects' ids. Or hold only one lock at a time.",
        ),
    };
    let frames = Vec::from_iter(members.iter().filter_map(|member| {
        let in_initialiser = initialiser(profile.run, member.node).filter(|_| is_classes);
        Some((member.thread, in_initialiser.or(blamed_frame(profile.run, member.node))?))
    }));
    let title = format!("Threads are deadlocked: they wait for {what}");
    let found = Candidate::part_of(ShareOf::ElapsedTime, lost_ns, title);
    let mut found = Candidate { is_urgent: true, ..found }.fact("hangs", hangs, text);
    if let Some((_, frame)) = frames.first() {
        found = Candidate { method: Some(frame.function), ..found }.at(
            profile,
            frame.function,
            frame.line.map(u32::from),
        );
    }
    with_members(found, profile, frames).fix([], advice)
}

/// A dump names the holders at one moment, so one is enough. A deadlock never ends, so the last dump must have it.
fn in_dumps(input: &Input, stacks: &[Sample]) -> Option<Candidate> {
    let (run, process) = (input.profile.run, input.profile.process);
    let mut by_dump = Map::<Time, Vec<&Wait>>::default();
    process.waits.iter().for_each(|wait| by_dump.entry(wait.start).or_default().push(wait));
    let last = stacks.iter().map(|stack| stack.time).max()?;
    let has_timeout = |stack| run.names(stack).take(4).any(|name| name.ends_with(".parkNanos"));
    let for_good = stacks.iter().filter(|stack| stack.time == last && !has_timeout(stack.node));
    let for_good = Map::from_iter(for_good.map(|stack| (stack.thread, stack)));
    let waits = by_dump.get(&last)?.iter().copied().filter(|wait| for_good.contains_key(&wait.thread));
    let threads = threads_in_cycles(waits);
    let first = *threads.first()?;

    by_dump.retain(|_, waits| threads_in_cycles(waits.iter().copied()).contains(&first));
    let text = match Set::from_iter(stacks.iter().map(|stack| stack.time)).len() {
        1 => "They will never go on. One thread dump does not tell how long they have waited.".into(),
        dumps => format!(
            "They are deadlocked in {} of the {dumps} thread dumps, and will never go on.",
            by_dump.len().min(dumps)
        ),
    };
    // With no time between dumps, the deadlock takes the one moment that was seen.
    let lost =
        by_dump.values().map(|waits| input.recorded.within((waits[0].start, waits[0].end))).sum::<f64>();
    let members = Vec::from_iter(threads.iter().map(|thread| for_good[thread]));
    Some(candidate(input.profile, &members, false, lost.max(1.0), (true, text)))
}

/// Each thread waits for at most one other, so a walk that meets its own trail has found a cycle.
fn threads_in_cycles<'w>(waits: impl Iterator<Item = &'w Wait>) -> Vec<u32> {
    let holders = OrderedMap::from_iter(waits.filter_map(|wait| Some((wait.thread, wait.waker?.0))));
    let (mut visited, mut members) = (Set::default(), Vec::new());
    for &start in holders.keys() {
        let (mut trail, mut next) = (Vec::new(), Some(start));
        while let Some(thread) = next.filter(|&thread| visited.insert(thread)) {
            trail.push(thread);
            next = holders.get(&thread).copied();
        }
        members.extend(trail.into_iter().skip_while(|&thread| Some(thread) != next));
    }
    members
}

pub fn with_members(mut found: Candidate, profile: &ProcessProfile, frames: Vec<(u32, &Frame)>) -> Candidate {
    let (run, process) = (profile.run, profile.process);
    for (thread, frame) in frames.into_iter().take(MOST_NAMED) {
        let (name, method) = (&process.threads[thread as usize].name, run.symbols.name(frame.function));
        let location = location_of(run, frame.function, frame.line.map(u32::from));
        let text = format!("The thread {name} waits in {method}{}.", place(&location));
        found = found.fact(
            "member",
            serde_json::json!({ "thread": name, "method": method, "location": location }),
            text,
        );
    }
    found
}

fn initialiser(run: &Run, stack: NodeId) -> Option<&Frame> {
    run.tree
        .stack(stack)
        .map(|node| run.frame(node))
        .find(|frame| run.symbols.name(frame.function).ends_with(".<clinit>"))
}

fn circles(process: &Process) -> Vec<Deadlock> {
    let mut long = OrderedMap::<u32, Vec<&Wait>>::default();
    process
        .waits
        .iter()
        .filter(|wait| wait.ending == Ending::Holder && wait.end - wait.start >= LEAST_NS)
        .for_each(|wait| long.entry(wait.thread).or_default().push(wait));
    long.values_mut().for_each(|waits| waits.sort_by_key(|wait| wait.end));
    let circle = |first: &&Wait| {
        let (mut threads, mut range, mut next) =
            (vec![first.thread], (first.start, first.end), first.waker?.0);
        while next != first.thread {
            let waits = long.get(&next).filter(|_| !threads.contains(&next) && threads.len() < 64)?;
            let wait = waits.get(waits.partition_point(|wait| wait.end < range.0 + LEAST_NS))?;
            threads.push(next);
            (range, next) = ((range.0.max(wait.start), range.1.min(wait.end)), wait.waker?.0);
        }
        (range.1 - range.0 >= LEAST_NS && threads.len() > 1).then_some((threads, range))
    };
    long.values().flatten().filter_map(circle).collect()
}
