//! Loads the stack sampler into a running JVM.

use std::io::Write;
use std::time::Duration;

use anyhow::Result;

use super::exchange::SharedFile;
use super::jcmd::{Jcmd, UNKNOWN_COMMAND};
use crate::record::sampler::{self, LIBRARY, Sampling};
use crate::record::socket;

/// Returns the file that the sampler writes. Dropping it stops the sampler, as does the end of the time.
pub fn start(jcmd: &Jcmd, sampling: Sampling, duration: Duration) -> Result<SharedFile> {
    let (library, samples) =
        (SharedFile::create(jcmd.target, ".so")?, SharedFile::create(jcmd.target, ".txt")?);
    library.contents().write_all(LIBRARY)?;
    let options = sampling.agent_options(duration, None, &samples.path_for_jvm());
    let answer = jcmd.ask(&format!("JVMTI.agent_load {} {options}", library.path_for_jvm()))?;
    if answer.contains(UNKNOWN_COMMAND) {
        // JDK 8 lacks the command. By now jcmd has made it open its socket.
        let socket = jcmd.target.reach(&socket::path_of(jcmd.target.inner_pid).to_string_lossy());
        jcmd.target.user.access(|| sampler::load(&socket, &library.path_for_jvm(), &options))?;
    } else {
        sampler::ensure_loaded(&answer)?;
    }
    Ok(samples)
}
