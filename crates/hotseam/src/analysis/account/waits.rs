//! What a stack says of why its thread does not run.

use std::sync::OnceLock;

use rayon::prelude::*;

use crate::model::{FunctionId, NodeId, OrderedSet, Origin, Run, Sample, Set, State, jvm_names};

/// All but `Known` are work in one program and idleness in another, so the other threads must tell.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reason {
    Known(State),
    /// Idle until a client connects.
    Accept,
    /// For any of a selector's channels.
    Select,
    /// For a future, a latch, a barrier or a thread's end.
    Result,
    /// For a condition or a `notify`, which can stand for anything.
    Signal,
    /// For an item of a queue: a job, or a pooled thing.
    Queue,
    Permit,
    /// From a socket of the program's own: a reply, or the next request.
    Read,
    File,
    Sleep,
    Lock,
    /// Native code that may compute or block.
    Native,
    /// For another process, which may only steer this one, as PySpark's driver does.
    Child,
    /// A thread that carries a virtual one.
    Carrier,
}

/// The first row that has a part of the name of one of the platform's innermost frames decides.
const PLATFORM: [(Reason, &[&str]); 13] = [
    (
        Reason::Accept,
        &[
            "SocketImpl.accept",
            "SocketImpl.socketAccept",
            "ServerSocketChannelImpl.accept",
            "ServerSocketChannelImpl.blockingAccept",
            "ServerSocket.accept",
        ],
    ),
    (Reason::Select, &SELECTS),
    (
        Reason::Known(State::Idle),
        &[
            ".getTask",
            "ThreadPoolExecutor.processWorkerExit",
            "ForkJoinPool.awaitWork",
            "TimerThread.mainLoop",
            "ReferenceQueue.remove",
            "WatchService",
            "waitForProcessExit",
            "Datagram",
            "sun.rmi.transport.tcp.TCPTransport.handleMessages",
        ],
    ),
    (Reason::Sleep, &["Thread.sleep"]),
    (
        Reason::Known(State::Socket),
        &[
            "sun.net.www.http.HttpClient.",
            "sun.net.www.http.Chunked",
            "sun.net.www.MeteredStream.",
            "HttpClientImpl.send",
            "jdk.internal.net.http.ResponseSubscribers",
            "InetAddress.",
            "Socket.connect",
            "SocketChannelImpl.connect",
            "SocketChannelImpl.write",
            "SocketOutputStream.",
            "sun.rmi.server.UnicastRef.invoke",
        ],
    ),
    (Reason::Read, &["SocketInputStream.", "SocketChannelImpl.", "NioSocketImpl.", "SocketDispatcher."]),
    (Reason::Child, &["ProcessImpl.waitFor", "UNIXProcess.waitFor"]),
    (Reason::Queue, &TAKES),
    (Reason::Permit, &["Semaphore."]),
    (Reason::Result, &RESULTS),
    (Reason::Signal, &["Object.wait", "ConditionObject.await"]),
    (Reason::Lock, &["Lock.lock", "Lock.tryLock", "StampedLock.", "ObjectMonitor::enter"]),
    (
        Reason::File,
        &[
            "java.io.FileInputStream.",
            "java.io.FileOutputStream.",
            "RandomAccessFile.",
            "java.io.FileDescriptor.",
            "FileSystem.",
            "FileDispatcherImpl.",
            "FileChannelImpl.",
            "sun.nio.fs.",
            ".force0",
            "FileCleanable.",
        ],
    ),
];

const SELECTS: [&str; 3] = ["SelectorImpl.", "sun.nio.ch.EPoll", "sun.nio.ch.KQueue"];
const RESULTS: [&str; 9] = [
    "Future.",
    "FutureTask.",
    "Promise.",
    "ForkJoinTask.",
    "CountDownLatch.",
    "CyclicBarrier.",
    "Phaser.",
    "Thread.join",
    ".awaitTermination",
];
const TAKES: [&str; 4] = ["Queue.take", "Queue.poll", "Deque.take", "Deque.poll"];
/// The JVM calls a thread runnable while it waits in these.
const WAITS_IN_THE_JVM: [&str; 2] = ["waitForReferencePendingList", "takeVirtualThreadListToUnblock"];
const NATIVE_CALLS: [&str; 9] = [
    "sun.nio.ch.Net.poll",
    "java.io.FileInputStream.",
    "java.io.FileOutputStream.",
    "RandomAccessFile.",
    "Dispatcher",
    "FileSystem.",
    "SocketInputStream.",
    "SocketOutputStream.",
    "java.util.zip.",
];
const PARKS: [&str; 3] = ["LockSupport.park", "Unsafe.park", "VirtualThread.park"];
const NATIVE_POLLS: [&str; 4] = ["epollWait", "epollBusyWait", "keventWait", "ioUringEnter"];
/// A loop that always has work is never seen in its selector.
const EVENT_LOOPS: [&str; 7] = [
    ".NioEventLoop.run",
    ".EpollEventLoop.run",
    ".KQueueEventLoop.run",
    ".SingleThreadIoEventLoop.runIo",
    "org.xnio.nio.WorkerThread.run",
    "AbstractPollingIoProcessor$Processor.run",
    "grizzly.nio.SelectorRunner.run",
];
const BORROWS: [&str; 11] = [
    "getConnection",
    "borrow",
    "checkout",
    "checkOut",
    "getPoolEntry",
    "getResource",
    "lease",
    "acquireConnection",
    "getPooledConnection",
    "takeConnection",
    "awaitAvailable",
];
const CLIENTS: [&str; 12] = [
    ".jdbc",
    "Jdbc",
    ".client.",
    ".clients.",
    "okhttp3.",
    "org.postgresql.",
    "com.mysql.",
    "com.mongodb.",
    "ClientCalls.",
    "org.apache.http.impl.",
    "org.apache.hc.",
    "Client.",
];
const SERVERS: [&str; 6] = [".server.", "Server", ".coyote.", ".catalina.", "httpserver.", "io.undertow."];

/// A slice with what its stack says.
#[derive(Clone, Copy)]
pub struct Seen {
    pub slice: Sample,
    pub reason: Reason,
    pub context: Context,
}

/// What is known of a stack whatever the state.
#[derive(Clone, Copy)]
pub struct Context {
    /// The innermost frame that is not the platform's.
    pub caller: Option<FunctionId>,
    pub has_users_code: bool,
    /// Whether it runs a task of an executor.
    pub is_task: bool,
    pub is_in_server: bool,
    /// Whether a thread that serves connections from a selector runs it.
    pub is_in_event_loop: bool,
}

/// Each slice with what its stack says.
pub fn read_stacks(run: &Run, slices: Vec<Sample>) -> Vec<Seen> {
    let (loops, stacks) =
        (event_loops(run, &slices), OrderedSet::from_iter(slices.iter().map(|one| (one.node, one.state))));
    let serves = Vec::from_iter(run.symbols.function_ids().map(|_| OnceLock::new()));
    let known: Vec<_> = Vec::from_iter(&stacks)
        .par_iter()
        .map(|&&(stack, state)| read(run, &serves, &loops, stack, state))
        .collect();
    let seen = |slice: Sample| {
        let (reason, context) = known[stacks.get_index_of(&(slice.node, slice.state))?];
        Some(Seen { slice, reason, context })
    };
    slices.into_iter().filter_map(seen).collect()
}

fn has_any(name: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| name.contains(part))
}

/// The methods that loop around a selector: its caller, and that one's nearest callers in the same package of a library.
pub fn event_loops(run: &Run, slices: &[Sample]) -> Set<FunctionId> {
    const MOST_FRAMES: usize = 3;
    let selects = |name: &str| has_any(name, &SELECTS) || has_any(name, &NATIVE_POLLS);
    let (mut loops, stacks) = (
        Set::default(),
        Set::from_iter(slices.iter().filter(|one| one.state == State::Native).map(|one| one.node)),
    );
    for stack in stacks.into_iter().filter(|&stack| run.names(stack).take(1).any(selects)) {
        let functions = run.tree.stack(stack).map(|node| run.frame(node).function);
        let mut callers =
            functions.skip_while(|&one| run.symbols.name(one).starts_with("sun.nio.ch.")).peekable();
        let package =
            |one| jvm_names::split(run.symbols.name(one)).0.rsplit_once('.').map(|(package, _)| package);
        let Some(&first) = callers.peek() else { continue };
        let most = if run.symbols.origin(first) == Origin::Library {
            MOST_FRAMES + usize::from(run.names(stack).take(1).any(|name| has_any(name, &NATIVE_POLLS)))
        } else {
            1
        };
        loops.extend(callers.take(most).take_while(|&one| package(one) == package(first)));
    }
    loops.extend(run.symbols.function_ids().filter(|&one| {
        run.symbols.origin(one) == Origin::Library
            && EVENT_LOOPS.iter().any(|end| run.symbols.name(one).ends_with(end))
    }));
    loops
}

/// Whether a thread in native code with this innermost frame waits for work.
pub fn is_idle_in(innermost: &str) -> bool {
    why_waiting(State::Native, &[innermost], &[innermost], false) == Reason::Known(State::Idle)
}

/// Whether a runnable thread with this innermost frame is a virtual one that is not mounted.
pub fn waits_for_a_carrier(innermost: &str) -> bool {
    innermost
        .strip_prefix("jdk.internal.vm.Continuation.")
        .is_some_and(|method| method == "doYield" || method.starts_with("yield"))
}

fn read(
    run: &Run,
    serves: &[OnceLock<bool>],
    loops: &Set<FunctionId>,
    stack: NodeId,
    state: State,
) -> (Reason, Context) {
    let functions = run.tree.stack(stack).map(|node| run.frame(node).function);
    let mut frames = Vec::with_capacity(128);
    // Of running code only the innermost name matters, and looking all of them up is slow.
    frames.extend(functions.enumerate().map(|(depth, one)| {
        (
            one,
            if depth == 0 || state != State::Running { run.symbols.name(one) } else { "" },
            run.symbols.origin(one),
        )
    }));
    // On its way into or out of a system call, a thread is not in native code to the JVM.
    let is_in_call = |(_, name, origin): &(_, &str, _)| {
        *origin == Origin::Runtime && run.frame(stack).line.is_none() && has_any(name, &NATIVE_CALLS)
    };
    if state == State::Running && frames.first().is_some_and(is_in_call) {
        return read(run, serves, loops, stack, State::Native);
    }
    let first_of_program = frames.iter().position(|frame| frame.2.is_program());
    let first_of_user = frames.iter().position(|frame| frame.2 == Origin::User);
    let names = |end: Option<usize>| {
        Vec::from_iter(frames[..end.unwrap_or(frames.len())].iter().map(|frame| frame.1))
    };
    let is_task = |name| {
        has_any(
            name,
            &["ThreadPoolExecutor.runWorker", "ForkJoinTask.doExec", "VirtualThread.run", ".runJob"],
        )
    };
    let context = Context {
        caller: first_of_program.map(|index| frames[index].0),
        has_users_code: first_of_user.is_some(),
        is_task: state != State::Running && frames.iter().any(|frame| is_task(frame.1)),
        is_in_event_loop: state != State::Running && frames.iter().any(|frame| loops.contains(&frame.0)),
        is_in_server: frames.iter().any(|frame| {
            frame.2 != Origin::User
                && *serves[frame.0.index()].get_or_init(|| has_any(run.symbols.name(frame.0), &SERVERS))
        }),
    };
    let is_java = |origin: Origin| origin.is_program() || matches!(origin, Origin::Runtime | Origin::Unknown);
    let wait = match frames.first() {
        _ if matches!(state, State::Unknown | State::Thread | State::Safepoint) => Reason::Known(state),
        // The JVM's own threads, and the recorder's work on any.
        _ if !frames.iter().any(|frame| is_java(frame.2))
            || frames.iter().any(|frame| frame.2 == Origin::Recorder) =>
        {
            Reason::Known(State::Idle)
        }
        Some((_, "jdk.internal.vm.Continuation.run" | "jdk.internal.vm.Continuation.enterSpecial", _)) => {
            Reason::Carrier
        }
        Some((_, name, _)) if has_any(name, &WAITS_IN_THE_JVM) => Reason::Known(State::Idle),
        Some((_, name, _)) if state == State::Running && waits_for_a_carrier(name) => {
            Reason::Known(State::CpuQueue)
        }
        _ if state == State::Running => Reason::Known(state),
        _ => why_waiting(state, &names(first_of_program), &names(first_of_user), first_of_user.is_some()),
    };
    // A virtual thread that keeps its carrier holds up the others, whatever it waits for.
    let is_near = |part| frames.iter().take(4).any(|frame| frame.1.contains(part));
    let is_virtual = || frames.iter().any(|frame| frame.1 == "java.lang.VirtualThread.run");
    let wait = match wait {
        Reason::Sleep if is_near("parkOnCarrierThread") => Reason::Known(State::Sleep),
        Reason::Signal if is_near("Object.wait") && is_virtual() => Reason::Result,
        _ => wait,
    };
    (wait, context)
}

/// `platform` is the innermost frames up to the program's, and `foreign` up to the user's.
fn why_waiting(state: State, platform: &[&str], foreign: &[&str], has_users_code: bool) -> Reason {
    let is_in = |frames: &[&str], parts: &[&str]| frames.iter().any(|name| has_any(name, parts));
    let named = PLATFORM.iter().find(|(_, parts)| is_in(platform, parts)).map(|&(wait, _)| wait);
    let library = &foreign[platform.len()..];
    let is_parked = is_in(platform, &PARKS);
    let wait = match (named, state) {
        // A library's own queue, such as Jetty's, locks on the way in and out.
        _ if state != State::Native && is_in(&library[..library.len().min(2)], &TAKES) => Reason::Queue,
        // Threads queue up for a stream that they share.
        (Some(Reason::File | Reason::Known(State::Socket)), State::Lock) => Reason::Lock,
        (Some(Reason::Signal) | None, State::Idle) if is_in(&library[..library.len().min(4)], &RESULTS) => {
            Reason::Result
        }
        (Some(wait), _) => wait,
        (None, State::Native) if is_in(&foreign[..foreign.len().min(1)], &NATIVE_POLLS) => Reason::Select,
        (None, State::Native) => Reason::Native,
        (None, State::Lock) => Reason::Lock,
        (None, State::Sleep) => Reason::Sleep,
        // The program parks for a time by itself.
        (None, _)
            if is_parked
                && library.is_empty()
                && platform.last().is_some_and(|name| name.ends_with("LockSupport.parkNanos")) =>
        {
            Reason::Sleep
        }
        (None, _) => Reason::Signal,
    };
    let borrows = |name: &&str| BORROWS.iter().any(|verb| jvm_names::split(name).1.starts_with(verb));
    let is_for_others = matches!(wait, Reason::Queue | Reason::Permit | Reason::Result | Reason::Signal);
    let side = library.iter().find(|name| has_any(name, &CLIENTS) || has_any(name, &SERVERS));
    let is_client = side.is_some_and(|name| has_any(name, &CLIENTS));
    match wait {
        _ if is_for_others && library.iter().any(borrows) => Reason::Known(State::Pool),
        Reason::Read if is_client => Reason::Known(State::Socket),
        Reason::Read if side.is_some() && !has_users_code => Reason::Known(State::Idle),
        // A call that blocks until the client's own threads have the reply.
        Reason::Result | Reason::Signal if is_client && has_users_code && is_parked => Reason::Read,
        _ => wait,
    }
}
