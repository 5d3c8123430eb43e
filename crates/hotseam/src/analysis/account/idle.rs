//! Tells waiting for work from the waits that work has, by what the thread does otherwise and what the others do meanwhile.

use super::waits::{Reason, Seen};
use super::wakers::Wakers;
use super::{total_ns, weighted_ns};
use crate::analysis::load::Load;
use crate::model::{
    FunctionId, MILLISECOND, Map, NodeId, OrderedMap, Process, Run, Sample, Sampler, Set, State, Thread,
    Time, TimeRanges, measures,
};

/// A thread that works for less than this part of its sleep is a timer, or sets a pace.
const WORK_TO_SLEEP: f64 = 0.1;
/// While threads wait for a pool, all its things are out: as many threads work for this part of the time.
const STEADY_HOLDERS: f64 = 0.8;
/// Whoever fills a queue with jobs is seen for this part of the time.
const PRODUCER: f64 = 0.2;
/// No disk takes this long for one read.
const LONGEST_READ: Time = 500 * MILLISECOND;

#[derive(Default, Clone)]
struct Behaviour {
    /// Nanoseconds in states that are surely work.
    work: f64,
    /// The part of that in which it sends, or waits for a reply.
    socket: f64,
    sleep: f64,
    first_stack: Option<NodeId>,
    has_moved: bool,
    accepts: bool,
    /// Whether it waits for something else than time.
    waits: bool,
}

/// Gives each slice its state. `shown` is the reasons that chains of wakers have shown, by stack.
pub fn settle(
    run: &Run,
    process: &Process,
    wakers: &Wakers,
    shown: &Map<NodeId, Option<Reason>>,
    all: &mut [Seen],
) {
    for seen in all.iter_mut().filter(|seen| seen.reason != Reason::Known(State::Running)) {
        // A client's own thread that never asks for anything only waits for what may come.
        let only_listens = !seen.context.has_users_code
            && wakers
                .sites
                .get(&seen.slice.node)
                .map_or(!wakers.sites.is_empty(), |site| site.after_a_write == 0);
        let listening =
            (only_listens && seen.reason == Reason::Known(State::Socket) && !is_writing(run, seen))
                .then_some(Reason::Read);
        seen.reason = shown.get(&seen.slice.node).copied().flatten().or(listening).unwrap_or(seen.reason);
    }
    mark_pools(all, process.threads.len(), shown);
    mark_waits_for_a_pipe(run, process, all);
    let threads = Threads::of(process, all);
    for seen in all.iter_mut() {
        seen.slice.state = threads.state_of(seen);
    }
    if process.series_from(Sampler::ThreadDumps).is_some() {
        wake_holders(process, wakers, all);
    }
    discount_waits_for_own_threads(run, process, &threads, all);
}

/// A few dumps may never show a thread at work. But it is not idle while working threads wait for its lock.
fn wake_holders(process: &Process, wakers: &Wakers, all: &mut [Seen]) {
    for wait in &process.waits {
        let waiter =
            wakers.seen_at(all, wait.thread, wait.end).filter(|&one| all[one].slice.state == State::Lock);
        let holder = waiter.and(wait.waker).and_then(|(holder, _)| wakers.seen_at(all, holder, wait.end));
        if let Some(holder) = holder.map(|one| &mut all[one]).filter(|one| one.slice.state == State::Idle) {
            holder.slice.state = match holder.reason {
                Reason::Sleep => State::Sleep,
                Reason::Read | Reason::Select | Reason::Accept => State::Socket,
                _ => State::Thread,
            };
        }
    }
}

fn is_writing(run: &Run, seen: &Seen) -> bool {
    run.names(seen.slice.node).take(4).any(|name| name.contains("rite") || name.contains("onnect"))
}

struct Threads<'p> {
    process: &'p Process,
    behaviour: Vec<Behaviour>,
    work: f64,
    has_a_server: bool,
    /// When some thread waited for a job in each method.
    queue_waits: Map<FunctionId, TimeRanges>,
    /// The threads that were seen in each wait of a task.
    peers: Map<NodeId, Set<u32>>,
    some_thread_works: TimeRanges,
}

impl<'p> Threads<'p> {
    fn of(process: &'p Process, all: &[Seen]) -> Self {
        let mut behaviour = vec![Behaviour::default(); process.threads.len()];
        let (mut queue_waits, mut peers): (Map<_, Vec<_>>, Map<_, Set<_>>) = Default::default();
        for Seen { slice, reason, context } in all.iter().filter(|seen| seen.slice.state != State::Unknown) {
            let own = &mut behaviour[slice.thread as usize];
            own.has_moved |= *own.first_stack.get_or_insert(slice.node) != slice.node;
            match reason {
                Reason::Accept => own.accepts = true,
                Reason::Sleep => own.sleep += weighted_ns(slice),
                Reason::Known(State::Idle)
                | Reason::Select
                | Reason::Result
                | Reason::Signal
                | Reason::Queue
                | Reason::Permit => own.waits = true,
                Reason::Read | Reason::Carrier => {}
                _ => own.work += weighted_ns(slice),
            }
            if *reason == Reason::Known(State::Socket) {
                own.socket += weighted_ns(slice);
            }
            if let (Reason::Queue | Reason::Accept, Some(caller)) = (reason, context.caller) {
                queue_waits.entry(caller).or_default().push(slice.range());
            }
            if context.is_task && matches!(reason, Reason::Sleep | Reason::Permit | Reason::Read) {
                peers.entry(slice.node).or_default().insert(slice.thread);
            }
        }
        let is_working = |seen: &&Seen| {
            matches!(seen.reason, Reason::Known(State::Running) | Reason::Native | Reason::File)
        };
        let some_thread_works = TimeRanges::of(all.iter().filter(is_working).map(|seen| seen.slice.range()));
        let queue_waits =
            queue_waits.into_iter().map(|(caller, ranges)| (caller, TimeRanges::of(ranges))).collect();
        Self {
            process,
            work: behaviour.iter().map(|own| own.work).sum(),
            has_a_server: behaviour.iter().any(|own| own.accepts),
            behaviour,
            queue_waits,
            peers,
            some_thread_works,
        }
    }

    /// Whether it accepts connections, or was started by a thread that does.
    fn serves(&self, thread: u32) -> bool {
        let parent = self.process.threads[thread as usize].parent;
        [Some(thread), parent].into_iter().flatten().any(|one| self.behaviour[one as usize].accepts)
    }

    fn state_of(&self, Seen { slice, reason, context }: &Seen) -> State {
        let own = &self.behaviour[slice.thread as usize];
        let is_main = self.process.threads[slice.thread as usize].name == "main";
        let has_peers = self.peers.get(&slice.node).is_some_and(|threads| threads.len() > 1);
        let (works, state) = match reason {
            Reason::Known(state) => (true, *state),
            Reason::Accept | Reason::Queue | Reason::Signal => (false, State::Idle),
            // A selector that returns at once keeps its thread on a core.
            Reason::Select => (part_on_a_core(self.process, slice) > Some(0.5), State::Native),
            Reason::Result => {
                (context.has_users_code && (context.is_task || context.is_in_event_loop), State::Thread)
            }
            Reason::Carrier => (true, State::Running),
            Reason::Child => (!self.another_works_during(slice), State::Unknown),
            Reason::Permit => (has_peers && context.has_users_code, State::Pool),
            Reason::Read => {
                let is_asked_for = is_main || context.has_users_code && (own.has_moved || has_peers);
                (
                    is_asked_for
                        && (context.is_in_server || context.is_in_event_loop || !self.serves(slice.thread)),
                    State::Socket,
                )
            }
            // A read that never returns is of a pipe or a terminal.
            Reason::File => (own.has_moved || !stands_still(self.process, slice), State::File),
            Reason::Native => (own.has_moved || !stands_still(self.process, slice), State::Native),
            Reason::Sleep => {
                let is_in_job =
                    context.is_task && (has_peers || own.waits) && (context.has_users_code || has_peers);
                let is_alone = is_main
                    && self.work - own.work <= own.work
                    && !(self.started_a_server(slice.thread) || self.has_a_server && !context.has_users_code);
                let is_waited_for = context.has_users_code
                    && (context.is_in_event_loop
                        || is_main
                            && own.has_moved
                            && !self.another_works_during(slice)
                            && !self.has_a_server);
                // A server that only sends between its sleeps paces its answers, and the client's wait has that time.
                let work = own.work - if self.serves(slice.thread) { own.socket } else { 0.0 };
                (is_in_job || is_alone || is_waited_for || work >= WORK_TO_SLEEP * own.sleep, State::Sleep)
            }
            // The holder waits for a job, and the others for their turn to.
            Reason::Lock => {
                let holder_waits = context.caller.and_then(|caller| self.queue_waits.get(&caller));
                (
                    holder_waits
                        .is_none_or(|waits| waits.within(slice.range()) < slice.duration_ns as f64 / 2.0),
                    State::Lock,
                )
            }
        };
        if works { state } else { State::Idle }
    }

    fn another_works_during(&self, wait: &Sample) -> bool {
        self.some_thread_works.within(wait.range()) >= wait.duration_ns as f64 / 2.0
    }

    fn started_a_server(&self, thread: u32) -> bool {
        let is_started =
            |(other, behaviour): (&Thread, &Behaviour)| other.parent == Some(thread) && behaviour.accepts;
        self.process.threads.values().zip(&self.behaviour).any(is_started)
    }
}

fn part_on_a_core(process: &Process, slice: &Sample) -> Option<f64> {
    let (&(os_id, _), _) = process.threads.get_index(slice.thread as usize)?;
    let task = process.tasks.get(&os_id);
    let on_core = task.map_or(0.0, |task| task.within(slice.range(), |usage| usage.on_core_ns));
    (!process.tasks.is_empty()).then_some(on_core / slice.duration_ns as f64)
}

fn stands_still(process: &Process, slice: &Sample) -> bool {
    part_on_a_core(process, slice).is_some_and(|part| part <= 0.01)
}

/// A thread that passes on a child's output waits for it as a worker does for a task. JFR has no path for a pipe.
fn mark_waits_for_a_pipe(run: &Run, process: &Process, all: &mut [Seen]) {
    let reads = run.timed_samples(process, measures::FILE_READ).unwrap_or_default();
    let mut by_thread: Map<u32, Vec<_>> = Map::default();
    for read in reads.iter().filter(|read| read.label.is_none()) {
        by_thread.entry(read.thread).or_default().push(read.range());
    }
    let by_thread =
        Map::from_iter(by_thread.into_iter().map(|(thread, ranges)| (thread, TimeRanges::of(ranges))));
    let end = process.span().map_or(Time::MAX, |(_, end)| end);
    let passes_on = |seen: &&mut Seen| {
        seen.reason == Reason::File
            && !(seen.context.is_task && seen.context.has_users_code)
            && process.threads[seen.slice.thread as usize].name != "main"
    };
    for Seen { slice, reason, context } in all.iter_mut().filter(passes_on) {
        let in_pipe = by_thread.get(&slice.thread).map_or(0.0, |reads| reads.within(slice.range()));
        // A read that never returns has no event.
        let never_returns = !context.has_users_code
            && slice.duration_ns >= LONGEST_READ
            && end - slice.end() < LONGEST_READ
            && run.names(slice.node).take(1).any(|name| name.starts_with("java.io.FileInputStream.read"))
            && stands_still(process, slice)
            && !reads.iter().any(|read| read.thread == slice.thread && read.time > slice.time);
        if never_returns || in_pipe > slice.duration_ns as f64 / 2.0 {
            *reason = Reason::Known(State::Idle);
        }
    }
}

/// Where no wakers are known, a queue is a pool if a steady number of its takers work whenever others reason, and nobody is seen to fill it.
fn mark_pools(all: &mut [Seen], threads: usize, shown: &Map<NodeId, Option<Reason>>) {
    let (mut waits, mut active) =
        (OrderedMap::<NodeId, (Set<u32>, Vec<_>)>::default(), vec![Vec::new(); threads]);
    for Seen { slice, reason, .. } in all.iter().filter(|seen| seen.context.has_users_code) {
        match reason {
            Reason::Queue | Reason::Permit => {
                let (takers, ranges) = waits.entry(slice.node).or_default();
                takers.insert(slice.thread);
                ranges.push(slice.range());
            }
            Reason::Known(State::Idle)
            | Reason::Select
            | Reason::Result
            | Reason::Signal
            | Reason::Accept => {}
            _ => active[slice.thread as usize].push(slice.range()),
        }
    }
    let active = Vec::from_iter(active.into_iter().map(TimeRanges::of));
    let load = Load::of(active.iter().flat_map(TimeRanges::iter).map(|range| (range, 1.0)));
    waits.retain(|stack, (takers, ranges)| {
        let (waiting, holders) =
            (TimeRanges::of(ranges.drain(..)), takers.iter().map(|&one| &active[one as usize]));
        !shown.contains_key(stack)
            && takers.len() > 1
            && is_pool(&waiting, holders.flat_map(|own| own.common(&waiting)).collect(), &load)
    });
    for seen in all
        .iter_mut()
        .filter(|seen| seen.reason != Reason::Known(State::Running) && waits.contains_key(&seen.slice.node))
    {
        seen.reason = Reason::Known(State::Pool);
    }
}

/// `holding` is when its takers worked while others waited, and `load` how many threads worked at all.
fn is_pool(waiting: &TimeRanges, holding: Vec<(Time, Time)>, load: &Load) -> bool {
    let (length, held) =
        (waiting.length(), holding.iter().map(|(start, end)| (end - start) as f64).sum::<f64>());
    if waiting.iter().map(|range| load.within(range)).sum::<f64>() - held > PRODUCER * length {
        return false;
    }
    let mut changes = Vec::from_iter(holding.into_iter().flat_map(|(start, end)| [(start, 1), (end, -1)]));
    changes.sort_unstable();
    let (mut count, mut time_by_count): (i64, Map<i64, f64>) = Default::default();
    for pair in changes.windows(2) {
        count += pair[0].1;
        *time_by_count.entry(count).or_default() += (pair[1].0 - pair[0].0) as f64;
    }
    time_by_count.into_iter().any(|(count, time)| count > 0 && time > STEADY_HOLDERS * length)
}

/// A client of a server in the same JVM, and the carrier of a virtual thread, repeat time that is counted already.
fn discount_waits_for_own_threads(run: &Run, process: &Process, threads: &Threads, all: &mut [Seen]) {
    let mut discount = |repeats: &dyn Fn(&Seen) -> bool, is_counted: &dyn Fn(&Seen) -> bool| {
        let total = |keep: &dyn Fn(&Seen) -> bool| {
            total_ns(
                all.iter()
                    .filter(|seen| seen.slice.state != State::Idle && keep(seen))
                    .map(|seen| &seen.slice),
            )
        };
        let repeated = total(repeats);
        if repeated > 0.0 {
            let left = (1.0 - total(is_counted) / repeated).max(0.0);
            all.iter_mut().filter(|seen| repeats(seen)).for_each(|seen| seen.slice.value *= left);
        }
    };
    let is_serving = |seen: &Seen| seen.context.is_in_server || threads.serves(seen.slice.thread);
    let hosts = run.timed_samples(process, measures::SOCKET_READ).unwrap_or_default();
    let is_remote = |host: &str| !matches!(host, "localhost" | "127.0.0.1" | "::1" | "0:0:0:0:0:0:0:1");
    let calls_out = Set::from_iter(
        hosts
            .iter()
            .filter(|read| read.label.is_some_and(|host| is_remote(run.symbols.text(host))))
            .map(|read| read.thread),
    );
    discount(
        &|seen| {
            seen.slice.state == State::Socket && !is_serving(seen) && !calls_out.contains(&seen.slice.thread)
        },
        &is_serving,
    );
    discount(&|seen| seen.reason == Reason::Carrier, &|seen| {
        process.threads[seen.slice.thread as usize].is_virtual()
    });
}
