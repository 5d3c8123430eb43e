//! Tells waiting for work from the waits that work has, by what the thread does otherwise and what the others do meanwhile.

use super::waits::{Context, Stacks, Wait};
use super::{total_ns, weighted_ns};
use crate::model::{
    FunctionId, Map, NodeId, OrderedMap, Process, Run, Sample, Set, State, Thread, Time, TimeRanges, measures,
};

/// A thread that works for less than this part of its sleep is a timer, or sets a pace.
const WORK_TO_SLEEP: f64 = 0.1;
/// While threads wait for a pool, all its things are out: as many threads work for this part of the time.
const STEADY_HOLDERS: f64 = 0.8;
/// Whoever fills a queue with jobs is seen for this part of the time.
const PRODUCER: f64 = 0.2;

struct Seen {
    piece: Sample,
    wait: Wait,
    context: Context,
}

#[derive(Default, Clone)]
struct Habits {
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

/// Gives each piece its state, in the same order.
pub fn working(run: &Run, process: &Process, mut pieces: Vec<Sample>) -> Vec<Sample> {
    pieces.retain(|piece| {
        process.threads.get_index(piece.thread as usize).is_some_and(|(_, one)| !one.name.starts_with("JFR "))
    });
    let mut stacks = Stacks::new(run);
    let read = |piece: Sample| {
        let (wait, context) = stacks.read(piece.node, piece.state);
        Seen { piece, wait, context }
    };
    let mut all = Vec::from_iter(pieces.into_iter().map(read));
    mark_pools(&mut all);
    mark_waits_for_a_pipe(run, process, &mut all);
    let threads = Threads::of(process, &all);
    for seen in &mut all {
        seen.piece.state = threads.state_of(seen);
    }
    discount_waits_for_own_threads(run, process, &threads, &mut all);
    all.into_iter().map(|seen| seen.piece).collect()
}

struct Threads<'p> {
    process: &'p Process,
    habits: Vec<Habits>,
    work: f64,
    /// When some thread waited for a job in each method.
    queue_waits: Map<FunctionId, TimeRanges>,
    /// The threads that were seen in each wait of a task.
    peers: Map<NodeId, Set<u32>>,
    some_thread_works: TimeRanges,
}

impl<'p> Threads<'p> {
    fn of(process: &'p Process, all: &[Seen]) -> Self {
        let mut habits = vec![Habits::default(); process.threads.len()];
        let (mut queue_waits, mut peers): (Map<_, Vec<_>>, Map<_, Set<_>>) = Default::default();
        for Seen { piece, wait, context } in all.iter().filter(|seen| seen.piece.state != State::Unknown) {
            let own = &mut habits[piece.thread as usize];
            own.has_moved |= *own.first_stack.get_or_insert(piece.node) != piece.node;
            match wait {
                Wait::Accept => own.accepts = true,
                Wait::Sleep => own.sleep += weighted_ns(piece),
                Wait::Known(State::Idle) | Wait::Queue | Wait::Permit => own.waits = true,
                Wait::Read | Wait::Carrier => {}
                _ => own.work += weighted_ns(piece),
            }
            if *wait == Wait::Known(State::Socket) {
                own.socket += weighted_ns(piece);
            }
            if let (Wait::Queue | Wait::Accept, Some(caller)) = (wait, context.caller) {
                queue_waits.entry(caller).or_default().push(piece.range());
            }
            if context.is_task && matches!(wait, Wait::Sleep | Wait::Permit | Wait::Read) {
                peers.entry(piece.node).or_default().insert(piece.thread);
            }
        }
        let is_working =
            |seen: &&Seen| matches!(seen.wait, Wait::Known(State::Running) | Wait::Native | Wait::File);
        let some_thread_works = TimeRanges::of(all.iter().filter(is_working).map(|seen| seen.piece.range()));
        let queue_waits =
            queue_waits.into_iter().map(|(caller, ranges)| (caller, TimeRanges::of(ranges))).collect();
        Self {
            process,
            work: habits.iter().map(|own| own.work).sum(),
            habits,
            queue_waits,
            peers,
            some_thread_works,
        }
    }

    /// Whether it accepts connections, or was started by a thread that does.
    fn serves(&self, thread: u32) -> bool {
        let parent = self.process.threads[thread as usize].parent;
        [Some(thread), parent].into_iter().flatten().any(|one| self.habits[one as usize].accepts)
    }

    fn state_of(&self, Seen { piece, wait, context }: &Seen) -> State {
        let own = &self.habits[piece.thread as usize];
        let is_main = self.process.threads[piece.thread as usize].name == "main";
        let has_peers = self.peers.get(&piece.node).is_some_and(|threads| threads.len() > 1);
        let (works, state) = match wait {
            Wait::Known(state) => (true, *state),
            Wait::Accept | Wait::Queue => (false, State::Idle),
            Wait::Carrier => (true, State::Running),
            Wait::Child => (!self.another_works_during(piece), State::Unknown),
            Wait::Permit => (has_peers && context.has_users_code, State::Pool),
            Wait::Read => {
                let is_asked_for = !context.is_listening
                    && (is_main || context.has_users_code && (own.has_moved || has_peers));
                (is_asked_for && (context.is_in_server || !self.serves(piece.thread)), State::Socket)
            }
            // A read that never returns is of a pipe or a terminal.
            Wait::File => (own.has_moved || self.was_on_a_core(piece) != Some(false), State::File),
            Wait::Native => (own.has_moved || self.was_on_a_core(piece) != Some(false), State::Native),
            Wait::Sleep => {
                let is_in_job =
                    context.is_task && (has_peers || own.waits) && (context.has_users_code || has_peers);
                let is_alone =
                    is_main && self.work - own.work <= own.work && !self.started_a_server(piece.thread);
                let is_waited_for = context.is_polling && !self.another_works_during(piece);
                // A server that only sends between its sleeps paces its answers, and the client's wait has that time.
                let work = own.work - if self.serves(piece.thread) { own.socket } else { 0.0 };
                (is_in_job || is_alone || is_waited_for || work >= WORK_TO_SLEEP * own.sleep, State::Sleep)
            }
            // The holder waits for a job, and the others for their turn to.
            Wait::Lock => {
                let holder_waits = context.caller.and_then(|caller| self.queue_waits.get(&caller));
                (
                    holder_waits
                        .is_none_or(|waits| waits.within(piece.range()) < piece.duration_ns as f64 / 2.0),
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
        let is_started = |(other, habits): (&Thread, &Habits)| other.parent == Some(thread) && habits.accepts;
        self.process.threads.values().zip(&self.habits).any(is_started)
    }

    fn was_on_a_core(&self, piece: &Sample) -> Option<bool> {
        let (&(os_id, _), _) = self.process.threads.get_index(piece.thread as usize)?;
        let task = self.process.tasks.get(&os_id);
        let on_core = task.map_or(0.0, |task| task.within(piece.range(), |usage| usage.on_core_ns));
        (!self.process.tasks.is_empty()).then_some(on_core > piece.duration_ns as f64 / 100.0)
    }
}

/// A thread that passes on a child's output waits for it as a worker does for a task. JFR has no path for a pipe.
fn mark_waits_for_a_pipe(run: &Run, process: &Process, all: &mut [Seen]) {
    let reads = run.timed_samples(process, measures::FILE_READ).unwrap_or_default();
    let mut by_thread: Map<u32, Vec<_>> = Map::default();
    for read in reads.iter().filter(|read| read.label.is_none()) {
        by_thread.entry(read.thread).or_default().push(read.range());
    }
    by_thread.retain(|&thread, _| {
        process.threads.get_index(thread as usize).is_some_and(|(_, one)| one.name != "main")
    });
    let by_thread =
        Map::from_iter(by_thread.into_iter().map(|(thread, ranges)| (thread, TimeRanges::of(ranges))));
    for seen in all.iter_mut().filter(|seen| seen.wait == Wait::File && !seen.context.is_task) {
        let in_pipe = by_thread.get(&seen.piece.thread).map_or(0.0, |reads| reads.within(seen.piece.range()));
        if in_pipe > seen.piece.duration_ns as f64 / 2.0 {
            seen.wait = Wait::Known(State::Idle);
        }
    }
}

/// A queue is a pool if a steady number of its takers work whenever others wait, and nobody is seen to fill it.
fn mark_pools(all: &mut [Seen]) {
    let mut takers: OrderedMap<NodeId, Set<u32>> = OrderedMap::default();
    for seen in all
        .iter()
        .filter(|seen| matches!(seen.wait, Wait::Queue | Wait::Permit) && seen.context.has_users_code)
    {
        takers.entry(seen.piece.node).or_default().insert(seen.piece.thread);
    }
    takers.retain(|&stack, threads| threads.len() > 1 && is_pool(all, stack, threads));
    for seen in all
        .iter_mut()
        .filter(|seen| seen.wait != Wait::Known(State::Running) && takers.contains_key(&seen.piece.node))
    {
        seen.wait = Wait::Known(State::Pool);
    }
}

fn is_pool(all: &[Seen], stack: NodeId, takers: &Set<u32>) -> bool {
    let waiting =
        TimeRanges::of(all.iter().filter(|seen| seen.piece.node == stack).map(|seen| seen.piece.range()));
    let is_active = |seen: &&Seen| {
        seen.context.has_users_code
            && !matches!(seen.wait, Wait::Known(State::Idle) | Wait::Queue | Wait::Permit | Wait::Accept)
    };
    let (holders, others): (Vec<_>, Vec<_>) =
        all.iter().filter(is_active).partition(|seen| takers.contains(&seen.piece.thread));
    let producing = TimeRanges::of(others.iter().map(|seen| seen.piece.range()));
    if waiting.iter().map(|range| producing.within(range)).sum::<f64>() > PRODUCER * waiting.length() {
        return false;
    }
    let mut changes: Vec<(Time, i64)> =
        holders.iter().flat_map(|seen| [(seen.piece.time, 1), (seen.piece.end(), -1)]).collect();
    changes.sort_unstable();
    let (mut count, mut time_by_count): (i64, Map<i64, f64>) = Default::default();
    for pair in changes.windows(2) {
        count += pair[0].1;
        *time_by_count.entry(count).or_default() += waiting.within((pair[0].0, pair[1].0));
    }
    time_by_count.into_iter().any(|(count, time)| count > 0 && time > STEADY_HOLDERS * waiting.length())
}

/// A client of a server in the same JVM, and the carrier of a virtual thread, repeat time that is counted already.
fn discount_waits_for_own_threads(run: &Run, process: &Process, threads: &Threads, all: &mut [Seen]) {
    let mut discount = |repeats: &dyn Fn(&Seen) -> bool, is_counted: &dyn Fn(&Seen) -> bool| {
        let total = |keep: &dyn Fn(&Seen) -> bool| {
            total_ns(
                all.iter()
                    .filter(|seen| seen.piece.state != State::Idle && keep(seen))
                    .map(|seen| &seen.piece),
            )
        };
        let repeated = total(repeats);
        if repeated > 0.0 {
            let left = (1.0 - total(is_counted) / repeated).max(0.0);
            all.iter_mut().filter(|seen| repeats(seen)).for_each(|seen| seen.piece.value *= left);
        }
    };
    let is_serving = |seen: &Seen| seen.context.is_in_server || threads.serves(seen.piece.thread);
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
            seen.piece.state == State::Socket && !is_serving(seen) && !calls_out.contains(&seen.piece.thread)
        },
        &is_serving,
    );
    discount(&|seen| seen.wait == Wait::Carrier, &|seen| {
        process.threads[seen.piece.thread as usize].is_virtual()
    });
}
