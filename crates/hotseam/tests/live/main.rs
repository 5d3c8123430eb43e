//! Tests that run the `hotseam` command on real JVMs.

// Shared with the tests on stored files, which use more of it.
#[allow(dead_code)]
#[path = "../common/mod.rs"]
mod common;

mod attach;
mod causes;
mod engines;
mod findings;
mod flags;
mod harm;
mod jdks;
mod libraries;
mod native;
mod peers;
mod pressure;
mod programs;
mod prove;
mod recording;
mod runs;
mod runtime;
mod rust_programs;
mod time;
mod turns;
mod unnoticed;
