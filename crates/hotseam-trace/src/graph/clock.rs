use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

/// A clock that moves only when told, for tests that expect exact times.
#[derive(Debug, Clone, Default)]
pub struct ManualClock(Arc<AtomicU64>);

impl ManualClock {
    /// A clock at zero. Its clones show the same time.
    pub fn new() -> Self {
        Self::default()
    }

    /// Moves it on.
    pub fn advance(&self, by: Duration) {
        self.0.fetch_add(crate::nanoseconds(by), Relaxed);
    }
}

/// Ticks are stored raw, and scaled only for a snapshot.
#[derive(Debug, Clone)]
pub enum Clock {
    Counter(&'static quanta::Clock),
    Manual(ManualClock),
}

impl Clock {
    /// The first call calibrates the processor's counter, which takes up to 200 ms.
    pub fn counter() -> Self {
        static COUNTER: LazyLock<quanta::Clock> = LazyLock::new(quanta::Clock::new);
        Self::Counter(&COUNTER)
    }

    #[inline]
    pub fn now(&self) -> u64 {
        match self {
            Self::Counter(counter) => counter.raw(),
            Self::Manual(manual) => manual.0.load(Relaxed),
        }
    }

    pub fn to_nanoseconds(&self, ticks: u64) -> u64 {
        match self {
            Self::Counter(counter) => counter.delta_as_nanos(0, ticks),
            Self::Manual(_) => ticks,
        }
    }
}
