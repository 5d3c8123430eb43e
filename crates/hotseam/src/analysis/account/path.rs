//! The critical path: each moment of a program that ends by itself, laid to the one thread that its end waited for.

use super::chains::{links, seen_from_outside};
use super::during;
use super::waits::{Reason, Seen};
use super::wakers::{Chain, End, Wakers};
use crate::model::{Exit, Link, NodeId, Process, Sample, State, Time};

/// With more of the time laid to a working thread picked at random, there is no path to speak of.
const MOST_GUESSED: f64 = 0.5;

pub struct Step {
    /// Who waits for it, the outermost first.
    pub links: Vec<(NodeId, Link)>,
    /// Its node is the root if the path ends with the last of the links.
    pub slice: Sample,
}

pub fn steps(process: &Process, wakers: &Wakers, all: &mut [Seen]) -> Option<Vec<Step>> {
    let roots = roots(process, all)?;
    let mut working = Working::of(all);
    let (mut steps, mut guessed, mut on_path) = (Vec::<Step>::new(), 0, vec![(0, State::Idle); all.len()]);
    for range @ (start, moment) in wakers.ticks.windows(2).map(|pair| (pair[0], pair[1])) {
        let root = roots.iter().find_map(|&thread| wakers.seen_at(all, thread, moment));
        let mut chain = root.map(|root| wakers.chain(all, root, moment));
        let (is_unknown, may_be_for_others) = chain.as_ref().map_or((true, true), |chain| doubts(all, chain));
        let other = may_be_for_others.then(|| working.pick(all, moment, chain.as_ref())).flatten();
        // A thread that waits for this one is not what this one waits for.
        let waits_in_turn = |rest: &Chain| {
            chain
                .iter()
                .flat_map(|chain| &chain.members)
                .any(|own| rest.members.iter().any(|one| one.0 == own.0))
        };
        let other = other.map(|other| wakers.chain(all, other, moment)).filter(|rest| !waits_in_turn(rest));
        guessed += if is_unknown || other.is_some() { moment - start } else { 0 };
        if let Some(mut rest) = other {
            rest.members.splice(..0, chain.into_iter().flat_map(|chain| chain.members));
            chain = Some(rest);
        }
        let Some(mut chain) = chain else { continue };
        wakers.add_held_up_worker(all, &mut chain, moment);
        let (step, own) = step_of(wakers, all, &chain, moment);
        own.into_iter().for_each(|own| on_path[own] = (on_path[own].0 + moment - start, step.slice.state));
        let is_alike = |last: &Step| {
            (last.slice.end(), last.slice.thread, last.slice.node, last.slice.state, &last.links)
                == (start, step.slice.thread, step.slice.node, step.slice.state, &step.links)
        };
        match steps.last_mut().filter(|last| is_alike(last)) {
            Some(last) => last.slice.duration_ns += moment - start,
            None => steps.push(Step { slice: during(step.slice, range), ..step }),
        }
    }
    (guessed as f64 <= MOST_GUESSED * (wakers.ticks.last()? - wakers.ticks.first()?) as f64).then_some(())?;
    // A wait that the program's end waited for is no idleness.
    for (Seen { slice, .. }, (ns, state)) in all.iter_mut().zip(on_path) {
        if slice.state == State::Idle && ns > slice.duration_ns / 2 && state != State::Thread {
            slice.state = state;
        }
    }
    Some(steps)
}

/// The first of them that is alive at a moment is where the path begins.
fn roots(process: &Process, all: &[Seen]) -> Option<Vec<u32>> {
    let main = process.threads.values().position(|thread| thread.name == "main").map(|main| main as u32);
    match process.exit? {
        Exit::Signal => None,
        Exit::Thread(last) => Some([Some(last), main].into_iter().flatten().collect()),
        Exit::LastThread => {
            // The last to work, and then the last to linger, as an idle pool that was not shut down does.
            let last = |may_be_idle: bool| {
                let keeps_it_alive = |Seen { slice, .. }: &&Seen| {
                    let thread = &process.threads[slice.thread as usize];
                    !thread.is_daemon
                        && !thread.is_virtual()
                        && thread.name != "DestroyJavaVM"
                        && (may_be_idle || slice.state != State::Idle)
                };
                all.iter()
                    .filter(keeps_it_alive)
                    .max_by_key(|seen| seen.slice.end())
                    .map(|seen| seen.slice.thread)
            };
            Some([main, last(false), last(true)].into_iter().flatten().collect())
        }
    }
}

/// Whether the chain's last wait is for a thread that is not known, and whether it may be for the threads that work meanwhile.
fn doubts(all: &[Seen], chain: &Chain) -> (bool, bool) {
    let Seen { slice, reason, .. } = &all[chain.last()];
    let is_outside = matches!(
        reason,
        Reason::Lock
            | Reason::Read
            | Reason::Select
            | Reason::Accept
            | Reason::Child
            | Reason::Known(State::Socket)
    );
    let is_unknown =
        chain.end == End::Unknown && !is_outside && seen_from_outside(all, chain).1 == End::Unknown;
    // The program's own thread may sleep, poll or wait for a signal to end, while the others do the job.
    let stands_by = chain.end == End::Timeout
        || matches!(reason, Reason::Sleep | Reason::Child | Reason::Accept)
        || slice.state == State::Idle && *reason == Reason::File;
    (is_unknown, is_unknown || stands_by && chain.members.len() == 1)
}

/// Also gives the slice whose own wait it is.
pub fn step_of(wakers: &Wakers, all: &[Seen], chain: &Chain, moment: Time) -> (Step, Option<usize>) {
    let (last, end) = match seen_from_outside(all, chain) {
        (client, _) if client + 1 < chain.members.len() && blocks_others(wakers, all, chain, moment) => {
            (chain.members.len() - 1, chain.end)
        }
        cut => cut,
    };
    let own = chain.members[last].0;
    let (Seen { slice, reason, context }, mut links) =
        (&all[own], links(wakers, all, &chain.members[..last]));
    let state = match (end, reason) {
        (End::Waking, Reason::Lock) => State::Lock,
        (End::Waking, _) if slice.state != State::Pool => {
            links.push((slice.node, Link::Waking));
            return (
                Step {
                    links,
                    slice: Sample { node: NodeId::ROOT, state: State::Thread, value: 1.0, ..*slice },
                },
                None,
            );
        }
        (_, Reason::Lock) => State::Lock,
        _ if !matches!(slice.state, State::Idle | State::Thread) => slice.state,
        (_, Reason::Child) => State::Unknown,
        (End::Timeout, Reason::Select | Reason::Read | Reason::Accept) if last == 0 => State::Socket,
        (End::Timeout, _) | (_, Reason::Sleep) => State::Sleep,
        (End::Network, _) | (_, Reason::Read | Reason::Select | Reason::Accept) => State::Socket,
        (_, Reason::File) => State::File,
        (_, Reason::Native) => State::Native,
        _ => State::Thread,
    };
    // How a library's thread waits for the network or a timer says nothing. The user's wait for it does.
    let is_plumbing = last > 0
        && !context.has_users_code
        && matches!(state, State::Socket | State::Sleep)
        && slice.state == State::Idle;
    if is_plumbing
        && let Some(&(waiter, link)) = links.last()
        && link == Link::Queue
        && super::chains::is_request(wakers, waiter)
    {
        links.pop();
        links.push((waiter, Link::Request));
    }
    let slice =
        Sample { node: if is_plumbing { NodeId::ROOT } else { slice.node }, state, value: 1.0, ..*slice };
    (Step { links, slice }, (!is_plumbing).then_some(own))
}

/// Whether a server's event loop holds up more than the one call that it is answering.
fn blocks_others(wakers: &Wakers, all: &[Seen], chain: &Chain, moment: Time) -> bool {
    let waits_for_it = |seen: &usize| {
        all[*seen].context.has_users_code
            && !chain.members.iter().any(|(member, _)| member == seen)
            && wakers.chain(all, *seen, moment).last() == chain.last()
    };
    let is_one_call = |&(member, _): &(usize, bool)| {
        super::chains::is_request(wakers, all[member].slice.node) && all[member].context.has_users_code
    };
    all[chain.last()].context.is_in_event_loop
        && (!chain.members.iter().any(is_one_call)
            || wakers.all_seen_at(all, moment).any(|seen| waits_for_it(&seen)))
}

/// The slices in which threads work, for moments in rising order.
struct Working {
    /// The earliest last.
    to_come: Vec<usize>,
    current: Vec<usize>,
    picks: usize,
}

impl Working {
    fn of(all: &[Seen]) -> Self {
        let works = |&index: &usize| !matches!(all[index].slice.state, State::Idle | State::Thread);
        let mut to_come = Vec::from_iter((0..all.len()).filter(works));
        to_come.sort_by_key(|&index| std::cmp::Reverse(all[index].slice.time));
        Self { to_come, current: Vec::new(), picks: 0 }
    }

    /// They take turns, so that in sum each gets its part.
    fn pick(&mut self, all: &[Seen], moment: Time, but_for: Option<&Chain>) -> Option<usize> {
        while let Some(next) = self.to_come.pop_if(|next| all[*next].slice.time < moment) {
            self.current.push(next);
        }
        self.current.retain(|&index| all[index].slice.end() >= moment);
        self.picks += 1;
        let is_other = |index: &usize| {
            but_for.is_none_or(|chain| chain.members.iter().all(|(member, _)| member != index))
        };
        self.current
            .iter()
            .copied()
            .cycle()
            .skip(self.picks % self.current.len().max(1))
            .take(self.current.len())
            .find(is_other)
    }
}
