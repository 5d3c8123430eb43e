//! What a sample of the chains says of each place where threads wait, and chains as stacks.

use super::waits::{Reason, Seen};
use super::wakers::{Chain, End, Wakers};
use crate::model::{FrameId, Link, Map, NodeId, OrderedMap, Run, Sample, Set, State, Time};

/// Bounds the work, however many threads wait for however long.
const MOST_SAMPLED: f64 = 20_000.0;
const MOSTLY: f64 = 0.7;
/// Fewer are no loop.
const LEAST_REQUESTS: usize = 5;
const MOST_LINKS: usize = 4;

/// A chain, with the time around its moment and the number of waiting threads that it stands for.
pub struct Sampled {
    pub chain: Chain,
    pub range: (Time, Time),
    pub weight: f64,
}

/// Evenly in time, of the waits for locks, and of the user's code for other threads.
pub fn sample(wakers: &Wakers, all: &[Seen]) -> Vec<Sampled> {
    let is_wanted = |seen: &Seen| match seen.reason {
        Reason::Lock => seen.context.caller.is_some(),
        Reason::Queue | Reason::Permit | Reason::Signal | Reason::Result | Reason::Known(State::Pool) => {
            seen.context.has_users_code
        }
        _ => false,
    };
    let waits = || all.iter().enumerate().filter(|(_, seen)| is_wanted(seen));
    let moments = |seen: &Seen| wakers.ticks_in(seen.slice.range()).len().max(1);
    let stride = (waits().map(|(_, seen)| moments(seen)).sum::<usize>() as f64 / MOST_SAMPLED).ceil().max(1.0)
        as usize;
    let (mut sampled, mut skipped) = (Vec::new(), 0);
    for (index, seen @ Seen { slice, .. }) in waits() {
        let ticks = wakers.ticks_in(slice.range());
        for turn in (skipped..moments(seen)).step_by(stride) {
            let range = (
                turn.checked_sub(1).map_or(slice.time, |before| ticks[before]),
                ticks.get(turn).copied().unwrap_or(slice.end()),
            );
            let moment = ticks.get(turn).copied().unwrap_or(slice.end() - slice.duration_ns / 2);
            sampled.push(Sampled {
                chain: wakers.chain(all, index, moment),
                range,
                weight: slice.value * stride as f64,
            });
        }
        skipped = (skipped + stride - moments(seen) % stride) % stride;
    }
    sampled
}

/// By stack, the reason that the chains show: a pool, the network or a timer. `None` where they show that it is none of those.
pub fn reasons(wakers: &Wakers, all: &[Seen], sampled: &[Sampled]) -> Map<NodeId, Option<Reason>> {
    let mut takers = Map::<NodeId, Set<u32>>::default();
    all.iter()
        .filter(|seen| seen.reason != Reason::Known(State::Running))
        .for_each(|seen| _ = takers.entry(seen.slice.node).or_default().insert(seen.slice.thread));
    let mut votes = OrderedMap::<NodeId, [f64; 4]>::default();
    for Sampled { chain, range, weight } in sampled.iter().filter(|one| one.chain.members.len() > 1) {
        let (first, (last, end)) = (&all[chain.members[0].0], seen_from_outside(all, chain));
        let stack = first.slice.node;
        let is_answer =
            first.reason == Reason::Result || first.reason == Reason::Signal && is_request(wakers, stack);
        let other =
            chain.members.iter().map(|&(member, _)| &all[member].slice).find(|other| other.node != stack);
        let vote = match (first.reason, end) {
            // Whoever gives one back takes one at other times. A queue of jobs is filled by someone else.
            (Reason::Queue | Reason::Permit | Reason::Signal, _)
                if other.is_some_and(|other| takers[&stack].contains(&other.thread)) =>
            {
                0
            }
            (_, End::Network) if is_answer && !all[chain.members[last].0].context.has_users_code => 1,
            (_, End::Timeout) if is_answer && !all[chain.members[last].0].context.has_users_code => 2,
            _ if other.is_none() => continue,
            _ => 3,
        };
        votes.entry(stack).or_default()[vote] += weight * (range.1 - range.0) as f64;
    }
    let reason = |votes: [f64; 4]| {
        let most = votes.iter().position(|&vote| vote > MOSTLY * votes.iter().sum::<f64>())?;
        [State::Pool, State::Socket, State::Sleep].get(most).map(|&state| Reason::Known(state))
    };
    votes.into_iter().map(|(stack, votes)| (stack, reason(votes))).collect()
}

pub fn is_request(wakers: &Wakers, stack: NodeId) -> bool {
    wakers.sites.get(&stack).is_some_and(|site| {
        site.after_a_request >= LEAST_REQUESTS && site.after_a_request as f64 > MOSTLY * site.waits as f64
    })
}

/// A server in the same process that only lets time pass is a slow peer to its client. Gives the member at which the chain then ends.
pub fn seen_from_outside(all: &[Seen], chain: &Chain) -> (usize, End) {
    let (last, reason) = (chain.members.len() - 1, |member: usize| all[member].reason);
    let lets_time_pass =
        reason(chain.last()) == Reason::Sleep || matches!(chain.end, End::Timeout | End::Unknown);
    let has_a_queue = |from: usize| {
        chain.members[from..]
            .iter()
            .any(|&(member, _)| matches!(reason(member), Reason::Lock | Reason::Known(State::Pool)))
    };
    match chain.members.iter().rposition(|&(_, is_socket)| is_socket) {
        Some(client) if lets_time_pass && !has_a_queue(client) => (client, End::Network),
        _ => (last, chain.end),
    }
}

/// The waits that are worth showing: the first, those of the user's code, and those for a lock or a pool.
pub fn links(wakers: &Wakers, all: &[Seen], members: &[(usize, bool)]) -> Vec<(NodeId, Link)> {
    let link = |&(member, is_socket): &(usize, bool)| {
        let Seen { slice, reason, context } = &all[member];
        let link = match reason {
            Reason::Lock => Link::Lock,
            _ if slice.state == State::Pool => Link::Pool,
            _ if !context.has_users_code && member != members[0].0 => return None,
            _ if is_socket => Link::Peer,
            Reason::Known(State::Thread) => Link::Initialiser,
            Reason::Result | Reason::Read | Reason::Known(State::Socket | State::Sleep)
                if is_request(wakers, slice.node) =>
            {
                Link::Request
            }
            Reason::Queue | Reason::Signal | Reason::Permit => Link::Queue,
            _ => Link::Result,
        };
        Some((slice.node, link))
    };
    let mut links = Vec::from_iter(members.iter().filter_map(link));
    // Those that queue for one lock or pool wake each other in turn.
    links
        .dedup_by(|next, kept| next == kept || next.1 == kept.1 && matches!(next.1, Link::Lock | Link::Pool));
    if links.len() > MOST_LINKS {
        links.drain(1..=links.len() - MOST_LINKS);
    }
    links
}

/// Puts stacks on top of each other.
#[derive(Default)]
pub struct Grafts(Map<(NodeId, NodeId), NodeId>);

impl Grafts {
    pub fn onto(&mut self, run: &mut Run, base: NodeId, stack: NodeId) -> NodeId {
        *self.0.entry((base, stack)).or_insert_with(|| {
            let frames: Vec<FrameId> = super::running::shown_frames(run, stack);
            frames.into_iter().rev().fold(base, |node, frame| run.tree.child(node, frame))
        })
    }

    /// The node on which the stack of the thread that they all wait for goes.
    pub fn base(&mut self, run: &mut Run, root: NodeId, links: &[(NodeId, Link)]) -> NodeId {
        run.has_chains |= !links.is_empty();
        links.iter().fold(root, |base, &(stack, link)| {
            let waiter = self.onto(run, base, stack);
            run.placeholder_on(waiter, link.name())
        })
    }
}

/// The waits for locks, pools and queues, as events of the kind `Chain`.
pub fn events(run: &mut Run, wakers: &Wakers, all: &[Seen], sampled: &[Sampled]) -> Vec<Sample> {
    let (mut grafts, mut events) = (Grafts::default(), Vec::new());
    for Sampled { chain, range, weight } in sampled {
        let (end, _) = seen_from_outside(all, chain);
        let (links, last) = (links(wakers, all, &chain.members[..end]), all[chain.members[end].0].slice);
        if matches!(links.first(), Some((_, Link::Lock | Link::Pool | Link::Queue)))
            && last.state != State::Idle
            && last.node != links[0].0
        {
            let base = grafts.base(run, NodeId::ROOT, &links);
            events.push(super::during(
                Sample { node: grafts.onto(run, base, last.node), value: *weight, ..last },
                *range,
            ));
        }
    }
    events
}
