//! Tests that run the `hotseam` command on real JVMs.

mod findings;
mod jdks;
mod programs;
mod recording;
mod runs;
