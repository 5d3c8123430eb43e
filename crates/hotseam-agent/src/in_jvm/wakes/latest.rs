//! The latest signal to each thread or descriptor, in fixed memory and without a lock.

use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::Acquire, Ordering::Relaxed, Ordering::Release};

const SLOTS: usize = 2048;

/// Who signalled, and when.
#[derive(Clone, Copy)]
pub struct Signalled {
    pub thread: i64,
    pub time: u64,
}

struct Slot {
    key: AtomicI64,
    thread: AtomicI64,
    time: AtomicU64,
}

/// Keys that share a slot overwrite each other, which only leaves a waker unknown.
pub struct Latest([Slot; SLOTS]);

impl Latest {
    pub const fn new() -> Self {
        Self(
            [const { Slot { key: AtomicI64::new(0), thread: AtomicI64::new(0), time: AtomicU64::new(0) } };
                SLOTS],
        )
    }

    pub fn set(&self, key: i64, signal: Signalled) {
        let slot = &self.0[key as usize % SLOTS];
        slot.key.store(key, Relaxed);
        slot.thread.store(signal.thread, Relaxed);
        slot.time.store(signal.time, Release);
    }

    pub fn get(&self, key: i64) -> Option<Signalled> {
        Some(self.0[key as usize % SLOTS].read()).filter(|(known, _)| *known == key).map(|(_, signal)| signal)
    }

    pub fn since(&self, time: u64) -> impl Iterator<Item = (i64, Signalled)> {
        self.0.iter().filter(move |slot| slot.time.load(Relaxed) >= time).map(Slot::read)
    }
}

impl Slot {
    fn read(&self) -> (i64, Signalled) {
        let time = self.time.load(Acquire);
        (self.key.load(Relaxed), Signalled { thread: self.thread.load(Relaxed), time })
    }
}
