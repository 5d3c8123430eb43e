//! The critical path of each request, as far as ticks fell within it.

use super::chains::{Grafts, links};
use super::critical::{LEAST_OF_THE_WORK, finer};
use super::during;
use super::path::{Step, step_of};
use super::waits::{Reason, Seen};
use super::wakers::Wakers;
use crate::model::requests::{NO_THREAD, Observation, QUEUED, Request};
use crate::model::{Ending, Link, Map, NodeId, OrderedMap, Process, Run, Sample, Set, State, Time};

/// For each name, in the queue and after it. It bounds the work, however many requests wait for however long.
const MOST_TICKS: usize = 3000;

pub struct RequestStep {
    request: u32,
    is_queued: bool,
    /// How many ticks it stands for.
    weight: f64,
    step: Step,
}

pub fn steps(process: &Process, wakers: &Wakers, all: &[Seen]) -> Vec<RequestStep> {
    let requests = &process.requests;
    let mut served = Map::<u32, Vec<_>>::default();
    requests.served.iter().for_each(|one| served.entry(one.request).or_default().push(one));
    let mut pools = Map::<&str, Vec<u32>>::default();
    process
        .threads
        .values()
        .zip(0..)
        .for_each(|(thread, position)| pools.entry(thread.pool()).or_default().push(position));
    // Long requests are kept apart, so that thinning out the many short ones does not lose the slowest.
    let mut ticks = OrderedMap::<_, Vec<(u32, &[Time])>>::default();
    for (position, request) in requests.kept() {
        let seen = served.get(&position).into_iter().flatten().map(|one| one.range.1).max();
        // A tick is dated after its stacks were taken, when a short request may be over.
        let serving = (request.begun, seen.unwrap_or(0).max(request.end));
        for (is_queued, range) in [(true, (request.start, request.begun)), (false, serving)] {
            let within = wakers.ticks_in(range);
            if !within.is_empty() {
                ticks
                    .entry((request.name, is_queued, request.ns().max(1).ilog2() / 2))
                    .or_default()
                    .push((position, within));
            }
        }
    }
    let mut steps = Vec::new();
    for ((_, is_queued, _), ticks) in ticks {
        let stride = ticks.iter().map(|(_, within)| within.len()).sum::<usize>().div_ceil(MOST_TICKS);
        let moments =
            ticks.iter().flat_map(|&(position, within)| within.iter().map(move |&moment| (position, moment)));
        for (turn, (position, moment)) in moments.step_by(stride).enumerate() {
            let request = &requests.all[position as usize];
            let Some(&before) = wakers.ticks[..wakers.ticks.partition_point(|&tick| tick < moment)].last()
            else {
                continue;
            };
            let step = if is_queued {
                let pool =
                    request.thread.and_then(|thread| pools.get(process.threads[thread as usize].pool()));
                Some(in_the_queue(wakers, all, pool.map_or(&[], Vec::as_slice), moment, turn))
            } else {
                let threads = served
                    .get(&position)
                    .into_iter()
                    .flatten()
                    .filter(|one| one.range.0 < moment && moment <= one.range.1);
                being_served(wakers, all, request, threads.map(|one| one.thread), moment)
            };
            steps.extend(step.map(|step| RequestStep {
                request: position,
                is_queued,
                weight: stride as f64 * step.slice.value,
                step: Step { slice: during(step.slice, (before, moment)), ..step },
            }));
        }
    }
    steps
}

fn bare(state: State, links: Vec<(NodeId, Link)>) -> Step {
    Step { links, slice: Sample { state, ..Sample::of(NodeId::ROOT, 1.0) } }
}

/// While all threads of its pool are busy, it waits for what they do. They take turns, so that in sum each gets its part.
fn in_the_queue(wakers: &Wakers, all: &[Seen], pool: &[u32], moment: Time, turn: usize) -> Step {
    let threads = Vec::from_iter(pool.iter().filter_map(|&thread| wakers.seen_at(all, thread, moment)));
    // Jetty's pool also runs its acceptors and selectors.
    let takes_tasks = |&seen: &usize| !matches!(all[seen].reason, Reason::Accept | Reason::Select);
    let threads = Vec::from_iter(threads.into_iter().filter(takes_tasks));
    if threads.is_empty() || threads.iter().any(|&seen| has_no_work(&all[seen])) {
        return bare(State::CpuQueue, vec![(NodeId::ROOT, Link::Waking)]);
    }
    let (mut step, _) =
        step_of(wakers, all, &wakers.chain(all, threads[turn % threads.len()], moment), moment);
    step.links.insert(0, (NodeId::ROOT, Link::Pool));
    step
}

/// A thread keeps its request until it takes another task, and a carrier only repeats its virtual thread.
fn has_no_work(Seen { slice, reason, context }: &Seen) -> bool {
    *reason == Reason::Carrier
        || slice.state == State::Idle
            && !context.has_users_code
            && !matches!(reason, Reason::Read | Reason::Result | Reason::Sleep)
}

/// `None` if the sampler could not tell which stack was the request's.
fn being_served(
    wakers: &Wakers,
    all: &[Seen],
    request: &Request,
    threads: impl Iterator<Item = u32>,
    moment: Time,
) -> Option<Step> {
    let working = threads
        .filter_map(|thread| wakers.seen_at(all, thread, moment))
        .filter(|&seen| !has_no_work(&all[seen]));
    // The path begins at the thread that the others work for.
    let rank = |&seen: &usize| {
        let Seen { slice, reason, .. } = &all[seen];
        (Some(slice.thread) != request.thread, *reason != Reason::Result, slice.state == State::Idle)
    };
    let Some(root) = working.min_by_key(rank) else {
        return (request.left < moment && moment < request.end).then(|| bare(State::Thread, Vec::new()));
    };
    let chain = wakers.chain(all, root, moment);
    let (mut step, _) = step_of(wakers, all, &chain, moment);
    // A library's thread that has gone back to waiting says nothing of the cause.
    if chain.members.len() > 1
        && step.slice.state == State::Thread
        && has_no_work(&all[chain.last()])
        && step.slice.node != NodeId::ROOT
    {
        step = bare(State::Thread, links(wakers, all, &chain.members[..chain.members.len() - 1]));
    }
    // A followed virtual thread stands for others.
    step.slice.value = all[root].slice.value.max(1.0);
    Some(step)
}

/// `working` is the process's finished slices, whose stacks and states are finer.
pub fn observations(
    run: &mut Run,
    process: &Process,
    steps: Vec<RequestStep>,
    working: &[Sample],
) -> Vec<Observation> {
    let (mut grafts, mut by_thread) = (Grafts::default(), Map::<u32, Vec<&Sample>>::default());
    let threads = Set::from_iter(steps.iter().map(|one| one.step.slice.thread));
    // Pauses are laid to each request exactly, and need no sample.
    let finished = working.iter().filter(|slice| slice.state != State::Gc && threads.contains(&slice.thread));
    finished.for_each(|slice| by_thread.entry(slice.thread).or_default().push(slice));
    by_thread.values_mut().for_each(|slices| slices.sort_by_key(|slice| slice.time));
    let (pauses, mut observations) = (process.gc_pauses(), Vec::new());
    for RequestStep { request, is_queued, weight, step: Step { links, slice } } in steps {
        let whole = process.requests.all[request as usize];
        let mut base = root_of(run, &whole);
        if is_queued || links.is_empty() && slice.node == NodeId::ROOT {
            base = run.placeholder_on(base, if is_queued { QUEUED } else { NO_THREAD });
        }
        let (base, slice) = (grafts.base(run, base, &links), Sample { value: 1.0, ..slice });
        // Between two ticks a thread can serve many requests, and then only the sampler's stack is known to be this one's.
        let is_only_one = whole.begun <= slice.time && slice.end() <= whole.end && slice.node != NodeId::ROOT;
        let own = by_thread.get(&slice.thread).filter(|_| is_only_one).map_or(&[][..], Vec::as_slice);
        let weight = weight * (1.0 - pauses.within(slice.range()) / slice.duration_ns as f64).max(0.01);
        for part in finer(slice.state, &[slice], own).unwrap_or(vec![slice]) {
            let slice =
                Sample { node: grafts.onto(run, base, part.node), value: weight * part.value, ..part };
            observations.push(Observation { request, is_queued, slice });
        }
    }
    observations
}

pub fn root_of(run: &mut Run, request: &Request) -> NodeId {
    run.has_chains = true;
    let name = Request::frame_name(run.symbols.text(request.name));
    run.placeholder_node(&name)
}

/// Whether the requests are what the user waits for. `has_own_path` says that the program ends by itself.
pub fn is_a_service(process: &Process, working: &[Sample], has_own_path: bool) -> bool {
    let requests = &process.requests;
    let Some(span) =
        requests.kept().map(|(_, one)| (one.start, one.end)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    else {
        return false;
    };
    // A program that sends the requests itself is a job, whose path leads through them.
    let servers = Set::from_iter(
        requests.kept().filter_map(|(_, one)| one.thread).chain(requests.served.iter().map(|one| one.thread)),
    );
    let is_own_client = process.waits.iter().any(|wait| {
        wait.ending == Ending::Socket
            && !servers.contains(&wait.thread)
            && wait.waker.is_some_and(|(waker, _)| servers.contains(&waker))
    });
    // The work of others counts from the first request on, since a service has started up by then.
    let others = working.iter().filter(|slice| {
        slice.end() > span.0 && slice.state.needs_a_core() && !servers.contains(&slice.thread)
    });
    let in_requests: f64 = requests.kept().map(|(_, one)| one.ns() as f64).sum();
    !(has_own_path && is_own_client) && in_requests >= LEAST_OF_THE_WORK * super::total_ns(others)
}
