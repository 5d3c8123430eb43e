//! What a thread does at one moment.

use serde::{Deserialize, Serialize};

/// A reader gives the state that the runtime names, in which every park is `Idle`. The time account refines it by the stack.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Running,
    Native,
    File,
    Socket,
    Lock,
    Pool,
    Sleep,
    Gc,
    CpuQueue,
    Unknown,
    /// Waits for another thread's result.
    Thread,
    /// A reader gives this for a thread that the JVM calls running, and whose CPU clock stood still.
    Safepoint,
    /// Waits for work, or for threads whose time is counted already.
    Idle,
}

impl State {
    pub const WORKING: [Self; 12] = [
        Self::Running,
        Self::Native,
        Self::File,
        Self::Socket,
        Self::Lock,
        Self::Pool,
        Self::Sleep,
        Self::Gc,
        Self::CpuQueue,
        Self::Unknown,
        Self::Thread,
        Self::Safepoint,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Native => "native",
            Self::File => "file",
            Self::Socket => "socket",
            Self::Lock => "lock",
            Self::Pool => "pool",
            Self::Sleep => "sleep",
            Self::Gc => "gc",
            Self::CpuQueue => "cpu-queue",
            Self::Unknown => "unknown",
            Self::Thread => "thread",
            Self::Safepoint => "safepoint",
            Self::Idle => "idle",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Running => "running Java code",
            Self::Native => "running native code",
            Self::File => "reading or writing files",
            Self::Socket => "waiting for the network",
            Self::Lock => "waiting for a lock",
            Self::Pool => "waiting for a pool",
            Self::Sleep => "sleeping",
            Self::Gc => "stopped for garbage collection",
            Self::CpuQueue => "waiting for a core",
            Self::Unknown => "not seen by the recording",
            Self::Thread => "waiting for another thread",
            Self::Safepoint => "waiting for other threads to stop",
            Self::Idle => "idle",
        }
    }

    pub fn needs_a_core(self) -> bool {
        matches!(self, Self::Running | Self::Native)
    }

    /// On a core, or in the queue for one.
    pub fn is_runnable(self) -> bool {
        self.needs_a_core() || self == Self::CpuQueue
    }

    /// Such waits could overlap. A sleep counts, since it often stands for a slow peer.
    pub fn waits_for_a_peer(self) -> bool {
        matches!(self, Self::Socket | Self::Sleep)
    }
}
