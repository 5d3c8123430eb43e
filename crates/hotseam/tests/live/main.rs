//! Tests that run the `hotseam` command on real JVMs.

// Shared with the tests on stored files, which use more of it.
#[allow(dead_code)]
#[path = "../common/mod.rs"]
mod common;

mod attach;
mod by_rate;
mod engines;
mod findings;
mod harm;
mod jdks;
mod native;
mod peers;
mod probes;
mod programs;
mod prove;
mod recording;
mod requests;
mod runs;
mod rust_programs;
mod secrets;
mod services;
mod turns;
mod unnoticed;
mod waits;
