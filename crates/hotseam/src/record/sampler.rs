//! How to sample, and the loading of the agent into a JVM that already runs.

use std::time::Duration;

use anyhow::{Result, ensure};
use hotseam_agent::plan::Plan;

/// Both are empty where they could not be built.
pub const AGENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/agent.so"));

#[derive(Debug, Clone)]
pub struct Sampling {
    /// Between JFR's samples. The stack sampler takes half as many.
    pub interval: Duration,
    pub delay: Duration,
    pub no_sampler: bool,
    /// Whether JFR looks for what holds the old objects, which stops the JVM.
    pub leak_paths: bool,
    /// Each call of these is a request.
    pub request_methods: Vec<String>,
}

impl Default for Sampling {
    fn default() -> Self {
        Self {
            interval: Duration::from_millis(10),
            delay: Duration::ZERO,
            no_sampler: false,
            leak_paths: false,
            request_methods: Vec::new(),
        }
    }
}

impl Sampling {
    pub fn uses_sampler(&self) -> bool {
        !self.no_sampler && !AGENT.is_empty()
    }

    /// The part of a plan that `run` and `attach` share. `recording` is the name of JFR's.
    pub fn plan(&self, samples: String, recording: &str) -> Plan {
        // With `leak_paths`, old objects are sampled all along.
        let leak_recording = (!self.leak_paths).then(|| recording.into());
        Plan {
            interval: 2 * self.interval,
            delay: self.delay,
            samples,
            leak_recording,
            request_methods: self.request_methods.clone(),
            ..Plan::default()
        }
    }
}

pub fn not_loaded(cause: impl std::fmt::Display) -> String {
    format!("ran without the stack sampler, so less of its time is seen: {cause:#}")
}

/// The operation of the attach protocol that loads the agent. Both paths are as the JVM sees them.
pub fn load<'p>(library: &'p str, plan: &'p str) -> [&'p str; 4] {
    ["load", library, "true", plan]
}

/// JDK 8 answers with the bare number.
pub fn ensure_loaded(answer: &str) -> Result<()> {
    let said = answer.split_whitespace().collect::<Vec<_>>().join(" ");
    ensure!(said == "0" || said.ends_with("return code: 0"), "the JVM said: {said}");
    Ok(())
}
