//! The account of programs that are no JVMs, from perf's samples and the scheduler's switches.

use super::waits::Reason;
use super::{account, during};
use crate::analysis::parallel::{Phase, phases};
use crate::model::{
    Account, EventKind, MILLISECOND, Map, NodeId, Process, Run, Runtime, Sample, State, TimeBasis,
    TimeRanges, measures,
};

/// What a wait is for, by parts of its frames' names. The first that fits decides.
const WAITS: [(&[&str], State); 6] = [
    // A channel has locks of its own, which senders meet on their way to wait for room.
    (&["::mpmc::", "crossbeam_channel::"], State::Idle),
    (
        &[
            "pthread_mutex_lock",
            "lll_lock_wait",
            "pthread_rwlock_",
            "lock_contended",
            "read_contended",
            "write_contended",
        ],
        State::Lock,
    ),
    (&["io_schedule", "fsync", "fdatasync", "folio_wait", "jbd2_", "balance_dirty_pages"], State::File),
    (&["nanosleep"], State::Sleep),
    (
        &["epoll", "accept", "tty_read", "pipe_", "do_wait", "futex", "sigsuspend", "sigtimedwait"],
        State::Idle,
    ),
    (&["sock_", "recv", "sk_wait", "sys_connect", "sys_poll", "sys_ppoll", "select"], State::Socket),
];
/// Of a wait's stack, the kernel's and the runtime's.
const MOST_FRAMES: usize = 20;
/// How many earlier waits are searched for one that lasts through a pause.
const MOST_LOOKED_BACK: usize = 200;

/// A helper thread or a launcher waits like this all the time, so such a wait counts only while nothing else goes on.
fn may_be_idle(slice: &Sample) -> bool {
    slice.label.is_none() && matches!(slice.state, State::Sleep | State::Socket | State::Unknown)
}

/// By process; `None` for one that perf did not record, and for a JVM.
pub fn slices(run: &mut Run) -> Vec<Option<(Account, Vec<Sample>)>> {
    if !run.processes.iter().any(|process| process.is_from_perf) {
        return Vec::new();
    }
    let mpi = Some(run.symbols.intern("MPI"));
    let (run, mut phase_of, mut states) = (&*run, phases(run), Map::default());
    let mut judged = |one: Sample| match phase_of(one.node) {
        Phase { in_mpi: true, .. } => Sample { state: State::Socket, label: mpi, ..one },
        Phase { in_openmp: true, .. } => Sample { state: State::Idle, ..one },
        _ if one.state == State::Idle => {
            Sample { state: *states.entry(one.node).or_insert_with(|| wait_in(run, one.node)), ..one }
        }
        _ => one,
    };
    let (mut all, mut doubtful, mut busy) = (Vec::new(), Vec::new(), Vec::new());
    for (index, process) in run.processes.iter().enumerate() {
        let samples = run.timed_samples(process, measures::CPU_CLOCK).unwrap_or_default();
        let (unsure, waits): (Vec<_>, Vec<_>) = process
            .events(EventKind::OffCore)
            .iter()
            .copied()
            .map(&mut judged)
            .filter(|one| one.state != State::Idle)
            .partition(may_be_idle);
        busy.extend(on_core(process).chain(waits.iter().map(Sample::range)));
        doubtful.extend(unsure.into_iter().map(|one| (index, one)));
        let running =
            samples.iter().map(|one| judged(Sample { time: one.time - one.duration_ns, value: 1.0, ..*one }));
        let slices = Vec::from_iter(running.filter(|one| one.state != State::Idle).chain(waits));
        let resolution = samples.first().map_or(10 * MILLISECOND, |one| one.duration_ns);
        let is_native = process.runtime == Runtime::Native;
        all.push(is_native.then(|| {
            (
                Account {
                    ns_per_sample: Some(resolution as f64),
                    ..account(TimeBasis::PerfEvents, resolution)
                },
                slices,
            )
        }));
    }
    // A pause of the whole run is laid to the thread that stopped last.
    doubtful.sort_by_key(|(_, wait)| wait.time);
    let busy = Vec::from_iter(TimeRanges::of(busy).iter());
    for (from, to) in busy.windows(2).map(|pair| (pair[0].1, pair[1].0)) {
        let earlier = &doubtful[..doubtful.partition_point(|(_, wait)| wait.time <= from)];
        if let Some(&(index, wait)) =
            earlier.iter().rev().take(MOST_LOOKED_BACK).find(|(_, wait)| wait.end() > from)
        {
            all[index]
                .iter_mut()
                .for_each(|(_, slices)| slices.push(during(wait, (from, to.min(wait.end())))));
        }
    }
    all
}

fn has_frame_with(run: &Run, stack: NodeId, parts: &[&str]) -> bool {
    run.names(stack).take(MOST_FRAMES).any(|name| parts.iter().any(|part| name.contains(part)))
}

fn wait_in(run: &Run, stack: NodeId) -> State {
    WAITS
        .iter()
        .find(|(parts, _)| has_frame_with(run, stack, parts))
        .map_or(State::Unknown, |&(_, state)| state)
}

/// The account calls a wait idle until the path shows that something waited for it.
pub fn reason_of_wait(run: &Run, stack: NodeId) -> (Reason, State) {
    let has = |parts: &[&str]| has_frame_with(run, stack, parts);
    match wait_in(run, stack) {
        State::Lock => (Reason::Lock, State::Lock),
        State::File => (Reason::File, State::File),
        State::Sleep => (Reason::Sleep, State::Sleep),
        State::Socket => (Reason::Read, State::Socket),
        _ if has(&["do_wait"]) => (Reason::Child, State::Idle),
        _ if has(&["join", "Join", "future", "arrier"]) => (Reason::Result, State::Idle),
        _ if has(&["futex"]) => (Reason::Queue, State::Idle),
        _ if has(&["pipe_", "tty_read"]) => (Reason::File, State::Idle),
        State::Idle => (Reason::Select, State::Idle),
        _ => (Reason::Known(State::Unknown), State::Unknown),
    }
}

fn on_core(process: &Process) -> impl Iterator<Item = (i64, i64)> {
    let mut since = Vec::from_iter(process.threads.values().map(|thread| thread.started.unwrap_or(i64::MAX)));
    let waits = process.events(EventKind::OffCore).iter();
    let between = Vec::from_iter(
        waits.map(|wait| (std::mem::replace(&mut since[wait.thread as usize], wait.end()), wait.time)),
    );
    between.into_iter().chain(
        since
            .into_iter()
            .zip(process.threads.values())
            .filter_map(|(since, thread)| Some((since, thread.ended?))),
    )
}
