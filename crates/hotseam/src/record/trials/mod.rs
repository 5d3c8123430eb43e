//! Timed runs, unrecorded, for `prove` and `tune`.

pub mod paste;
pub mod runner;
pub mod stopwatch;
