//! What the profilers of machine code write.

pub mod hpctoolkit;
pub mod perf;
