//! The figures of one calling context. One thread writes them, so it needs no locked instruction, and any may read.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::clock::Clock;

#[derive(Debug, Default)]
pub struct Counters {
    calls: AtomicU64,
    /// Twice the ticks, plus 1 while a timed call is open. Entering subtracts the time and leaving adds it,
    /// so one word holds both the total and the start, and a reader never sees half of an update.
    ticks: AtomicU64,
    /// Twice the nanoseconds that callers reported, plus 1 while such a call is open.
    reported: AtomicU64,
}

pub struct Reading {
    pub calls: u64,
    pub is_open: bool,
    pub nanoseconds: u64,
}

#[inline]
fn add(counter: &AtomicU64, amount: u64) {
    counter.store(counter.load(Relaxed).wrapping_add(amount), Release);
}

impl Counters {
    #[inline]
    pub fn count_call(&self) {
        add(&self.calls, 1);
    }

    #[inline]
    pub fn start(&self, now: u64) {
        add(&self.ticks, 1u64.wrapping_sub(now << 1));
    }

    #[inline]
    pub fn stop(&self, now: u64) {
        add(&self.ticks, (now << 1).wrapping_sub(1));
    }

    pub fn start_untimed(&self) {
        add(&self.reported, 1);
    }

    pub fn stop_after(&self, nanoseconds: u64) {
        self.reported.store(
            (self.reported.load(Relaxed) & !1).saturating_add(nanoseconds.saturating_mul(2)) & !1,
            Release,
        );
    }

    pub fn read(&self, clock: &Clock) -> Reading {
        let (ticks, reported) = (self.ticks.load(Acquire), self.reported.load(Acquire));
        let closed = if ticks & 1 == 1 { ticks.wrapping_add(clock.now() << 1) } else { ticks };
        // Counters of two cores can differ by a little, which must not turn into an age.
        let timed = clock.to_nanoseconds((closed as i64 >> 1).max(0) as u64);
        Reading {
            calls: self.calls.load(Acquire),
            is_open: (ticks | reported) & 1 == 1,
            nanoseconds: timed.saturating_add(reported >> 1),
        }
    }
}
