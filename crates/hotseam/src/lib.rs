//! Says where a program's time went and why the runtime made it slow.
//!
//! ```no_run
//! let profile = hotseam::open(&["recording.jfr", "hotspot.log"])?;
//! for report in profile.jit_reports().iter().take(10) {
//!     println!("{report}");
//! }
//! # Ok::<(), hotseam::Error>(())
//! ```

// What only the recording commands use is left over.
#![cfg_attr(not(unix), allow(dead_code, unused_imports))]

mod analysis;
mod cli;
mod formats;
#[cfg(fuzzing)]
pub mod fuzzing;
mod model;
#[cfg(unix)]
mod record;
mod render;
mod session;

use std::path::Path;

pub use analysis::facts::jit::{JitBasis, JitReport};
#[doc(hidden)]
pub use cli::main;
pub use formats::Error;
pub use model::{Basis, MetricType};

/// Opens files and folders as one profile. A recording and a JIT log of one process are joined.
pub fn open(inputs: &[impl AsRef<Path>]) -> Result<Profile, Error> {
    let inputs = session::Inputs {
        paths: inputs.iter().map(|path| path.as_ref().into()).collect(),
        ..Default::default()
    };
    inputs.open_whole(model::Needs::JOIN, &|_| {}).map(Profile)
}

/// What [`open`] read.
#[derive(Debug)]
pub struct Profile(session::Session);

impl Profile {
    /// A report for each JVM method that was sampled, compiled or inlined, costliest first.
    pub fn jit_reports(&self) -> Vec<JitReport> {
        self.0.jit(None, 0).0.methods.into_iter().map(|row| row.report).collect()
    }

    /// Writes what `hotseam report --json` prints: the time by state, the findings and the hot spots.
    pub fn write_report(&self, mut out: impl std::io::Write) -> std::io::Result<()> {
        render::json::write(&mut out, &self.0.report(false), &self.warnings())
    }

    /// What was lost or skipped while reading.
    pub fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }
}

#[cfg(test)]
fn seeded_properties() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
