//! Follows a wait to the thread that ended it, and that thread's wait in turn, all at one moment.

use super::waits::{Reason, Seen};
use crate::model::{Ending, EventKind, Map, NodeId, Process, State, Time, Wait};

/// A queue of waiters for one lock is this long at most, as far as it is followed.
const LONGEST_CHAIN: usize = 256;
/// A wait that was over before its tick was dated has no record. One that lasts through this many has not ended.
const MOST_TICKS_UNRECORDED: usize = 8;

/// What the last thread of a chain waits for.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    /// Nothing that another thread could end.
    Own,
    /// It was woken, and does not run yet.
    Waking,
    Timeout,
    Network,
    Unknown,
}

pub struct Chain {
    /// Positions among the slices, the first waiter first. Each says whether it waits for the next through a socket.
    pub members: Vec<(usize, bool)>,
    pub end: End,
}

impl Chain {
    pub fn last(&self) -> usize {
        self.members[self.members.len() - 1].0
    }
}

/// The recorded waits at one stack.
#[derive(Default)]
pub struct Site {
    pub waits: usize,
    /// Those that came right after the waiter had handed over one thing, and after it had written.
    pub after_a_request: usize,
    pub after_a_write: usize,
}

pub struct Wakers<'p> {
    pub ticks: Vec<Time>,
    /// By thread, in order of time: the start and the position of each slice, the ends of waits, and the holders of locks.
    slices: Vec<Vec<(Time, usize)>>,
    waits: Vec<Vec<&'p Wait>>,
    holders: Vec<Vec<&'p Wait>>,
    /// By thread, the stretches in which it held a lock that another thread of its own pool waited for.
    held: Vec<Vec<&'p Wait>>,
    /// By thread and stack, for the waits whose waker was missed, as that of a `notify` in optimised code is.
    usual: Map<(u32, NodeId), &'p Wait>,
    pub sites: Map<NodeId, Site>,
}

impl<'p> Wakers<'p> {
    pub fn of(process: &'p Process, all: &[Seen]) -> Self {
        const MOST_SIGNALS_OF_A_REQUEST: u8 = 3;
        let mut ticks = Vec::from_iter(process.events(EventKind::Tick).iter().map(|tick| tick.time));
        ticks.sort_unstable();
        let threads = process.threads.len();
        let (slices, [waits, holders, held]) =
            (vec![Vec::new(); threads], [(); 3].map(|()| vec![Vec::new(); threads]));
        let pool = |thread: u32| process.threads[thread as usize].pool();
        let mut wakers =
            Self { ticks, slices, waits, holders, held, usual: Map::default(), sites: Map::default() };
        all.iter().enumerate().for_each(|(index, seen)| {
            wakers.slices[seen.slice.thread as usize].push((seen.slice.time, index))
        });
        wakers.slices.iter_mut().for_each(|slices| slices.sort_unstable());
        for wait in &process.waits {
            let lists = if wait.ending == Ending::Holder { &mut wakers.holders } else { &mut wakers.waits };
            lists[wait.thread as usize].push(wait);
            if let (Ending::Holder, Some((holder, _))) = (wait.ending, wait.waker)
                && pool(holder) == pool(wait.thread)
            {
                wakers.held[holder as usize].push(wait);
            }
            let (Some([wakes, writes]), Some(&moment)) =
                (wait.sent, wakers.ticks_in((wait.start, wait.end)).first())
            else {
                continue;
            };
            let Some(node) = wakers.seen_at(all, wait.thread, moment).map(|index| all[index].slice.node)
            else {
                continue;
            };
            let site = wakers.sites.entry(node).or_default();
            site.waits += 1;
            site.after_a_request +=
                usize::from((1..=MOST_SIGNALS_OF_A_REQUEST).contains(&wakes.saturating_add(writes)));
            site.after_a_write += usize::from(writes > 0);
            if wait.waker.is_some() || wait.ending == Ending::Network {
                wakers.usual.insert((wait.thread, node), wait);
            }
        }
        wakers
            .waits
            .iter_mut()
            .chain(&mut wakers.holders)
            .chain(&mut wakers.held)
            .for_each(|waits| waits.sort_by_key(|wait| wait.end));
        wakers
    }

    /// What a tick saw stands for the time before it.
    pub fn ticks_in(&self, (start, end): (Time, Time)) -> &[Time] {
        let later = &self.ticks[self.ticks.partition_point(|&tick| tick <= start)..];
        &later[..later.partition_point(|&tick| tick <= end)]
    }

    pub fn seen_at(&self, all: &[Seen], thread: u32, moment: Time) -> Option<usize> {
        let slices = &self.slices[thread as usize];
        let &(_, index) = slices[..slices.partition_point(|&(start, _)| start < moment)].last()?;
        (moment <= all[index].slice.end()).then_some(index)
    }

    pub fn all_seen_at(&self, all: &[Seen], moment: Time) -> impl Iterator<Item = usize> {
        (0..self.slices.len() as u32).filter_map(move |thread| self.seen_at(all, thread, moment))
    }

    /// The agent and JFR may both have recorded it.
    fn covering(waits: &[&'p Wait], moment: Time) -> Option<&'p Wait> {
        let later = waits[waits.partition_point(|wait| wait.end < moment)..].iter().take(2);
        later
            .filter(|wait| wait.start < moment)
            .min_by_key(|wait| (wait.ending == Ending::Unknown, wait.sent.is_none()))
            .copied()
    }

    fn wait_at(&self, all: &[Seen], seen: &Seen, moment: Time) -> Option<&'p Wait> {
        let (slice, waits) = (&seen.slice, &self.waits[seen.slice.thread as usize]);
        let usual = || self.usual.get(&(slice.thread, slice.node)).copied();
        let Some(wait) = Self::covering(&self.holders[slice.thread as usize], moment)
            .or_else(|| Self::covering(waits, moment))
        else {
            let has_ended = waits.last().is_some_and(|last| last.end > moment)
                || self.ticks_in((moment, slice.end())).len() < MOST_TICKS_UNRECORDED;
            return usual().filter(|_| has_ended && seen.reason != Reason::Lock);
        };
        // A thread that waits again at once, in a loop of timeouts or of results, waits all along for whoever ends the last.
        let last = Self::covering(waits, slice.end())
            .filter(|last| last.ending == Ending::Thread && last.sent == Some([0, 0]));
        let is_busy = |last: &&Wait| {
            last.waker
                .and_then(|(waker, _)| self.seen_at(all, waker, moment))
                .is_some_and(|other| !waits_for_others(&all[other]))
        };
        match wait.ending {
            Ending::Timeout => last.or(Some(wait)),
            Ending::Thread if seen.reason == Reason::Result => last.filter(is_busy).or(Some(wait)),
            Ending::Unknown => usual(),
            _ => Some(wait),
        }
    }

    pub fn chain(&self, all: &[Seen], first: usize, moment: Time) -> Chain {
        let mut members = vec![(first, false)];
        let end = loop {
            let seen = &all[members[members.len() - 1].0];
            if !waits_for_others(seen) {
                break End::Own;
            }
            let Some(wait) = self.wait_at(all, seen, moment) else { break End::Unknown };
            let is_signalled = wait.waker.is_some_and(|(_, time)| time < moment && moment <= wait.end);
            let next = wait.waker.and_then(|(waker, _)| self.seen_at(all, waker, moment));
            match (wait.ending, next) {
                (Ending::Timeout, _) => break End::Timeout,
                (Ending::Network, _) | (Ending::Socket, None) => break End::Network,
                (Ending::Socket, _) if is_signalled => break End::Network,
                (Ending::Thread, _) if is_signalled && wait.sent.is_some() => break End::Waking,
                (_, None) => break End::Unknown,
                // Stacks are not taken at quite one moment, so threads that take quick turns can all seem to wait.
                (ending, Some(next)) if members.iter().any(|&(member, _)| member == next) => {
                    break match ending {
                        Ending::Thread => End::Waking,
                        Ending::Socket => End::Network,
                        _ => End::Own,
                    };
                }
                _ if members.len() == LONGEST_CHAIN => break End::Unknown,
                (ending, Some(next)) => {
                    members.last_mut().into_iter().for_each(|member| member.1 = ending == Ending::Socket);
                    members.push((next, false));
                }
            }
        };
        Chain { members, end }
    }

    /// A pool's tasks are awaited as a whole. So a worker that holds up another with a lock is waited for through that lock.
    pub fn add_held_up_worker(&self, all: &[Seen], chain: &mut Chain, moment: Time) {
        if chain.members.iter().any(|&(member, _)| all[member].reason == Reason::Lock) {
            return;
        }
        let held_up = |place: usize| {
            let wait = Self::covering(&self.held[all[chain.members[place].0].slice.thread as usize], moment)?;
            let worker = self.seen_at(all, wait.thread, moment)?;
            (all[worker].reason == Reason::Lock && all[worker].context.is_task).then_some((place, worker))
        };
        let after_a_result = |place: &usize| all[chain.members[place - 1].0].reason == Reason::Result;
        if let Some((place, worker)) = (1..chain.members.len()).filter(after_a_result).find_map(held_up) {
            chain.members.insert(place, (worker, false));
        }
    }
}

fn waits_for_others(seen: &Seen) -> bool {
    let is_own_work = matches!(
        seen.reason,
        Reason::Known(State::Running | State::CpuQueue | State::Unknown | State::Safepoint)
    );
    !is_own_work && !matches!(seen.reason, Reason::File | Reason::Native | Reason::Sleep | Reason::Carrier)
}
