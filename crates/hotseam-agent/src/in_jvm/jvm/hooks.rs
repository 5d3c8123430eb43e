//! The native methods in which a thread waits or wakes another, each wrapped so that [`Hooks`] is told.
//!
//! A wrapper always calls the JDK's own function with the same arguments, and leaves its result and its exception alone.

use std::ffi::CStr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use super::java::Java;
use super::jni::{Jni, Ref};
use super::jvmti::Jvmti;
use super::rebind::Home::{Jvm, Library, Registered};
use super::rebind::{Native, rebind};
use super::{sys, without_panic};

pub enum Signal<'r> {
    /// These two have the other thread's id.
    Unpark(i64),
    Start(i64),
    Notify(Ref<'r>),
    /// To a socket, or to the descriptor that wakes a selector.
    Write(i32),
}

pub enum Awaited<'r> {
    Unpark {
        has_timeout: bool,
    },
    Notify {
        monitor: Ref<'r>,
        timeout: Option<Duration>,
    },
    /// The descriptors that became ready. With none, the time ran out.
    Input(Vec<i32>),
}

pub trait Hooks {
    type Begun;
    fn are_on() -> bool;
    fn begin_wait() -> Self::Begun;
    fn was_sampled(begun: &Self::Begun) -> bool;
    /// Only for a wait that was sampled. These two get the current thread's id.
    fn end_wait(java: &Java, jni: &Jni, thread: i64, begun: Self::Begun, awaited: Awaited) -> Option<()>;
    fn signal(java: &Java, jni: &Jni, thread: i64, signal: Signal) -> Option<()>;
}

type Env = *mut sys::JNIEnv;
type Object = sys::jobject;

static JVM: OnceLock<(Jvmti, &Java)> = OnceLock::new();

/// # Safety
/// `env` is this thread's.
unsafe fn with_thread(env: Env, work: impl FnOnce(&Java, &Jni, i64) -> Option<()>) {
    without_panic(|| {
        // SAFETY: as the caller promises. The program's exception must stay pending, and no other call is allowed until it is cleared.
        let jni = unsafe { Jni::of(env).filter(|_| call!(env, ExceptionCheck) == 0) }?;
        let &(jvmti, java) = JVM.get()?;
        // SAFETY: it is a thread.
        let thread = unsafe { java.id_of(&jni, jvmti.current_thread(&jni)?.borrow()) };
        work(java, &jni, thread)
    });
}

/// Declares a wrapper, and the place for the address of the function that it wraps.
macro_rules! wrapper {
    ($name:ident, $original:ident($this:ident $(, $argument:ident: $type:ty)*) -> $result:ty, |$env:ident, $call:ident| $body:expr) => {
        static $original: AtomicUsize = AtomicUsize::new(0);

        unsafe extern "C" fn $name<H: Hooks>($env: Env, $this: Object $(, $argument: $type)*) -> $result {
            // SAFETY: the address was stored before this was bound, and has the same parameters. The JVM passes this
            // thread's environment, and references of the declared classes that live through the call.
            unsafe {
                let original = std::mem::transmute::<usize, unsafe extern "C" fn(Env, Object $(, $type)*) -> $result>($original.load(Relaxed));
                let $call = || original($env, $this $(, $argument)*);
                if H::are_on() { $body } else { $call() }
            }
        }
    };
}

/// `$what` is worked out from the result, and only if the wait was sampled.
macro_rules! waits {
    ($name:ident, $original:ident $parameters:tt -> $type:ty, |$java:pat_param, $jni:pat_param, $result:pat_param| $what:expr) => {
        wrapper!($name, $original $parameters -> $type, |env, call| {
            let (begun, result) = (H::begin_wait(), call());
            if H::was_sampled(&begun) {
                with_thread(env, |java, jni, thread| {
                    let ($java, $jni, $result) = (java, jni, result);
                    H::end_wait(java, jni, thread, begun, $what)
                });
            }
            result
        });
    };
}

/// The hook comes first, since the other thread may run at once.
macro_rules! signals {
    ($name:ident, $original:ident $parameters:tt -> $type:ty, |$java:pat_param, $jni:pat_param| $what:expr) => {
        wrapper!($name, $original $parameters -> $type, |env, call| {
            with_thread(env, |java, jni, thread| {
                let ($java, $jni) = (java, jni);
                H::signal(java, jni, thread, $what)
            });
            call()
        });
    };
}

waits!(park, PARK(this, is_absolute: u8, time: i64) -> (), |_, _, _| Awaited::Unpark { has_timeout: time != 0 });
signals!(unpark, UNPARK(this, thread: Object) -> (), |java, jni| Signal::Unpark(java.id_of(jni, Ref::new(thread)?)));
signals!(start, START(this) -> (), |java, jni| Signal::Start(java.id_of(jni, Ref::new(this)?)));
signals!(notify, NOTIFY(this) -> (), |_, _| Signal::Notify(Ref::new(this)?));
signals!(notify_all, NOTIFY_ALL(this) -> (), |_, _| Signal::Notify(Ref::new(this)?));
// A virtual thread may leave its carrier inside the call, after which this frame must not call the JVM.
wrapper!(wait, WAIT(this, millis: i64) -> (), |env, call| {
    let begun = JVM.get().zip(Jni::of(env)).filter(|((jvmti, _), jni)| !jvmti.is_on_virtual_thread(jni)).map(|_| H::begin_wait());
    call();
    if let Some(begun) = begun.filter(H::was_sampled) {
        let timeout = u64::try_from(millis).ok().filter(|&millis| millis > 0).map(Duration::from_millis);
        with_thread(env, |java, jni, thread| H::end_wait(java, jni, thread, begun, Awaited::Notify { monitor: Ref::new(this)?, timeout }));
    }
});

macro_rules! reads {
    ($name:ident, $original:ident($($argument:ident: $type:ty),*)) => {
        waits!($name, $original(this, file: Object $(, $argument: $type)*) -> i32, |java, jni, count| {
            Awaited::Input(Vec::from_iter((count != 0).then_some(java.descriptor_of(jni, Ref::new(file)?))))
        });
    };
}

macro_rules! writes {
    ($name:ident, $original:ident($($argument:ident: $type:ty),*) -> $result:ty) => {
        signals!($name, $original(this, file: Object $(, $argument: $type)*) -> $result, |java, jni| {
            Signal::Write(java.descriptor_of(jni, Ref::new(file)?))
        });
    };
}

reads!(read, READ(address: i64, length: i32));
reads!(read_stream, READ_STREAM(bytes: Object, offset: i32, length: i32, timeout: i32));
reads!(poll, POLL(events: i32, timeout: i64));
writes!(write, WRITE(address: i64, length: i32) -> i32);
writes!(write_parts, WRITE_PARTS(address: i64, count: i32) -> i64);
writes!(write_stream, WRITE_STREAM(bytes: Object, offset: i32, length: i32) -> ());
waits!(select, SELECT(this, epoll: i32, events: i64, most: i32, timeout: i32) -> i32, |_, _, count| ready(events, count));
waits!(select_8, SELECT_8(this, events: i64, most: i32, timeout: i64, epoll: i32) -> i32, |_, _, count| ready(events, count));
signals!(wake_selector, WAKE_SELECTOR(this, file: i32) -> i32, |_, _| Signal::Write(file));
signals!(wake_selector_11, WAKE_SELECTOR_11(this, file: i32, byte: i8) -> i32, |_, _| Signal::Write(file));
signals!(wake_selector_8, WAKE_SELECTOR_8(this, file: i32) -> (), |_, _| Signal::Write(file));

/// # Safety
/// `events` is the address of at least `count` of Linux's `epoll_event`, in which the JDK keeps the descriptor.
unsafe fn ready<'r>(events: i64, count: i32) -> Awaited<'r> {
    let (size, offset) = if cfg!(target_arch = "x86_64") { (12, 4) } else { (16, 8) };
    // SAFETY: as the caller promises.
    let descriptor =
        |index| unsafe { (events as *const u8).add(size * index + offset).cast::<i32>().read_unaligned() };
    Awaited::Input((0..count.clamp(0, 4) as usize).map(descriptor).collect())
}

/// Once in a JVM. `helper` is as [`super::rebind::from_boot_class`] needs it.
pub fn install<H: Hooks>(jvmti: Jvmti, java: &'static Java, jni: &Jni, helper: Ref) -> Option<()> {
    const OBJECT: &CStr = c"java.lang.Object";
    const TRANSFER: &CStr = c"(Ljava/io/FileDescriptor;JI)I";
    JVM.set((jvmti, java)).ok()?;
    let (jdk, nio, net) = (jvmti.jdk(), Library("nio"), Library("net"));
    let unsafe_class = if jdk < 9 { c"sun.misc.Unsafe" } else { c"jdk.internal.misc.Unsafe" };
    macro_rules! natives {
        ($($class:expr, $name:expr, $descriptor:expr, $home:expr, $wrapper:ident, $original:ident;)*) => {
            vec![$(Native { class: $class, name: $name, descriptor: $descriptor, home: $home, wrapper: $wrapper::<H> as *const (), original: &$original }),*]
        };
    }
    let natives = natives! {
        unsafe_class, c"unpark", c"(Ljava/lang/Object;)V", Registered, unpark, UNPARK;
        unsafe_class, c"park", c"(ZJ)V", Registered, park, PARK;
        c"java.lang.Thread", c"start0", c"()V", Jvm(c"JVM_StartThread"), start, START;
        OBJECT, c"notify", c"()V", Jvm(c"JVM_MonitorNotify"), notify, NOTIFY;
        OBJECT, c"notifyAll", c"()V", Jvm(c"JVM_MonitorNotifyAll"), notify_all, NOTIFY_ALL;
        OBJECT, if jdk < 19 { c"wait" } else { c"wait0" }, c"(J)V", Jvm(c"JVM_MonitorWait"), wait, WAIT;
        c"sun.nio.ch.SocketDispatcher", c"read0", TRANSFER, nio, read, READ;
        c"sun.nio.ch.FileDispatcherImpl", c"read0", TRANSFER, nio, read, READ;
        c"sun.nio.ch.SocketDispatcher", c"write0", TRANSFER, nio, write, WRITE;
        c"sun.nio.ch.FileDispatcherImpl", c"write0", TRANSFER, nio, write, WRITE;
        c"sun.nio.ch.SocketDispatcher", c"writev0", c"(Ljava/io/FileDescriptor;JI)J", nio, write_parts, WRITE_PARTS;
        c"sun.nio.ch.FileDispatcherImpl", c"writev0", c"(Ljava/io/FileDescriptor;JI)J", nio, write_parts, WRITE_PARTS;
        c"sun.nio.ch.Net", c"poll", c"(Ljava/io/FileDescriptor;IJ)I", nio, poll, POLL;
        c"java.net.SocketInputStream", c"socketRead0", c"(Ljava/io/FileDescriptor;[BIII)I", net, read_stream, READ_STREAM;
        c"java.net.SocketOutputStream", c"socketWrite0", c"(Ljava/io/FileDescriptor;[BII)V", net, write_stream, WRITE_STREAM;
        c"sun.nio.ch.EPoll", c"wait", c"(IJII)I", nio, select, SELECT;
        c"sun.nio.ch.EPollArrayWrapper", c"epollWait", c"(JIJI)I", nio, select_8, SELECT_8;
        c"sun.nio.ch.EventFD", c"set0", c"(I)I", nio, wake_selector, WAKE_SELECTOR;
        c"sun.nio.ch.IOUtil", c"write1", c"(IB)I", nio, wake_selector_11, WAKE_SELECTOR_11;
        c"sun.nio.ch.EPollArrayWrapper", c"interrupt", c"(I)V", nio, wake_selector_8, WAKE_SELECTOR_8;
    };
    rebind(jvmti, java, jni, helper, natives)
}
