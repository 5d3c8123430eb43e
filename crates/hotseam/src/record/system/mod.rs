//! Signals, and whether a process still runs.

pub mod liveness;
pub mod signals;
