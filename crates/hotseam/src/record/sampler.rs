//! Loads the stack sampler into the JVMs of a run.
//!
//! It goes in through HotSpot's attach socket while JFR starts, before `main`. With `-agentpath`, any fault,
//! such as a folder that forbids running code, would keep the JVM from starting.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::socket;

/// Empty where it could not be built.
pub const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/sampler.so"));

#[derive(Debug, Clone, Copy)]
pub struct Sampling {
    /// Between JFR's samples. The stack sampler takes half as many.
    pub interval: Duration,
    pub delay: Duration,
    pub no_sampler: bool,
    /// Whether JFR looks for what holds the old objects, which stops the JVM.
    pub leak_paths: bool,
}

impl Default for Sampling {
    fn default() -> Self {
        Self {
            interval: Duration::from_millis(10),
            delay: Duration::ZERO,
            no_sampler: false,
            leak_paths: false,
        }
    }
}

impl Sampling {
    pub fn uses_sampler(self) -> bool {
        !self.no_sampler && !LIBRARY.is_empty()
    }

    /// The file must exist. Moving or removing it stops the sampler. Past `part_bytes` the sampler begins another.
    pub fn agent_options(self, duration: Duration, part_bytes: Option<u64>, file: &str) -> String {
        let [interval, delay, duration] =
            [2 * self.interval, self.delay, duration].map(|time| time.as_micros().min(u64::MAX.into()));
        format!("{interval},{delay},{duration},{},{file}", part_bytes.unwrap_or(0))
    }
}

pub fn not_loaded(cause: &anyhow::Error) -> String {
    format!("ran without the stack sampler, so less of its time is seen: {cause:#}")
}

pub fn load(socket: &Path, library: &str, options: &str) -> Result<()> {
    ensure_loaded(&socket::ask(socket, ["load", library, "true", options])?)
}

/// JDK 8 answers with the bare number.
pub fn ensure_loaded(answer: &str) -> Result<()> {
    let said = answer.split_whitespace().collect::<Vec<_>>().join(" ");
    ensure!(said == "0" || said.ends_with("return code: 0"), "the JVM said: {said}");
    Ok(())
}
