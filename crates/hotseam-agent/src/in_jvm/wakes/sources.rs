//! Keeps the latest signals, and finds among them the one that ended a wait.

use std::collections::VecDeque;
use std::sync::Mutex;

use super::Ending;
use super::latest::{Latest, Signalled};
use crate::in_jvm::jvm::hooks::{Awaited, Signal};
use crate::in_jvm::jvm::{Java, Jni, Weak, ends_of};

const MOST_MONITORS: usize = 64;
/// Each costs two system calls to look at.
const MOST_WRITES_TRIED: usize = 32;

static UNPARKS: Latest = Latest::new();
static STARTS: Latest = Latest::new();
static WRITES: Latest = Latest::new();
/// The newest last. Asking for an object's hash would change the hashes that the program gets, so they are compared one by one.
static NOTIFIED: Mutex<VecDeque<(Weak, Signalled)>> = Mutex::new(VecDeque::new());

pub fn note(jni: &Jni, by: Signalled, signal: Signal) -> Option<()> {
    match signal {
        Signal::Unpark(thread) => UNPARKS.set(thread, by),
        Signal::Start(thread) => STARTS.set(thread, by),
        Signal::Write(descriptor) => WRITES.set(descriptor.into(), by),
        Signal::Notify(monitor) => {
            // A program's thread never waits for the hooks.
            let mut notified = NOTIFIED.try_lock().ok()?;
            match notified.back_mut().filter(|(last, _)| jni.is_remembered_in(monitor, last)) {
                Some((_, last)) if last.thread == by.thread => *last = by,
                _ => notified.push_back((jni.remember(monitor)?, by)),
            }
            if notified.len() > MOST_MONITORS {
                notified.pop_front();
            }
        }
    }
    Some(())
}

pub fn forget_monitors() {
    NOTIFIED.try_lock().into_iter().for_each(|mut notified| notified.clear());
}

pub fn starter_of(thread: i64) -> Option<Signalled> {
    STARTS.get(thread)
}

pub fn ending_of(java: &Java, jni: &Jni, thread: i64, (start, end): (u64, u64), awaited: Awaited) -> Ending {
    match awaited {
        Awaited::Unpark { has_timeout } => {
            let otherwise = if has_timeout { Ending::Timeout } else { Ending::Unknown };
            UNPARKS.get(thread).filter(|by| by.time >= start).map_or(otherwise, Ending::Thread)
        }
        Awaited::Notify { timeout: Some(timeout), .. }
            if u128::from(end.saturating_sub(start)) >= timeout.as_nanos() =>
        {
            Ending::Timeout
        }
        Awaited::Notify { monitor, .. } => {
            // The JVM itself notifies a thread's monitor as it ends, which is how `join` works.
            let joined = java.thread_id(jni, monitor).map(|thread| Signalled { thread, time: end });
            let notifier = || {
                let notified = NOTIFIED.try_lock().ok()?;
                let mut recent = notified.iter().filter(|(_, by)| by.time >= start);
                recent.find(|(object, _)| jni.is_remembered_in(monitor, object)).map(|&(_, by)| by)
            };
            notifier().or(joined).map_or(Ending::Unknown, Ending::Thread)
        }
        Awaited::Input(ready) if ready.is_empty() => Ending::Timeout,
        Awaited::Input(ready) => {
            let mut writes = Vec::from_iter(WRITES.since(start));
            writes.sort_by_key(|(_, by)| std::cmp::Reverse(by.time));
            writes.truncate(MOST_WRITES_TRIED);
            ready.into_iter().find_map(|descriptor| writer_to(descriptor, &writes)).unwrap_or(Ending::Network)
        }
    }
}

fn writer_to(descriptor: i32, writes: &[(i64, Signalled)]) -> Option<Ending> {
    let writer = |is_other_end: &dyn Fn(i32) -> bool| {
        writes.iter().find(|(written, _)| is_other_end(*written as i32)).map(|&(_, by)| by)
    };
    if let Some([own, peer]) = ends_of(descriptor) {
        let is_on_this_host = peer.ip() == own.ip() || peer.ip().is_loopback();
        return is_on_this_host
            .then(|| writer(&|other| ends_of(other) == Some([peer, own])))?
            .map(Ending::Socket);
    }
    // A selector is woken through an event descriptor, or through a pipe, whose two ends have one name.
    let name = |descriptor| std::fs::read_link(format!("/proc/self/fd/{descriptor}")).ok();
    let pipe = name(descriptor).filter(|name| name.to_string_lossy().starts_with("pipe:"));
    writer(&|other| other == descriptor || pipe.is_some() && name(other) == pipe).map(Ending::Thread)
}
