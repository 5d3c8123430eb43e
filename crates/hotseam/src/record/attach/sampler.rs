//! Loads the agent into a running JVM.

use std::io::Write;

use anyhow::Result;
use hotseam_agent::plan::Plan;

use super::connection::Connection;
use super::exchange::SharedFile;
use crate::record::jvm::libraries::fingerprint;
use crate::record::sampler::{self, AGENT};

/// Returns the file that the sampler writes. Dropping it stops the sampler, as does the end of the plan's duration.
pub fn start(jvm: &Connection, plan_for: impl FnOnce(String) -> Plan) -> Result<SharedFile> {
    let (samples, plan) = (SharedFile::create(jvm.target, ".txt")?, SharedFile::create(jvm.target, ".plan")?);
    plan.contents().write_all(plan_for(samples.path_for_jvm()).to_text().as_bytes())?;
    let load =
        |library: &str| sampler::ensure_loaded(&jvm.operate(sampler::load(library, &plan.path_for_jvm()))?);
    // A JVM never unloads a library, but knows it again by its path, also once the file is gone.
    let name_end = format!("{}.so", fingerprint(AGENT));
    match jvm.target.library_ending_in(&name_end) {
        Some(loaded) => load(&loaded)?,
        None => {
            let library = SharedFile::create(jvm.target, &format!("-{name_end}"))?;
            library.contents().write_all(AGENT)?;
            load(&library.path_for_jvm())?;
        }
    }
    Ok(samples)
}
