//! Times a command from a fresh process: Linux would count hotseam's own peak of memory as its child's.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

const BYTES_IN_A_UNIT_OF_RSS: u64 = if cfg!(target_os = "macos") { 1 } else { 1024 };

#[derive(Default, Serialize, Deserialize)]
pub struct Usage {
    /// As `wait` gives it.
    pub status: i32,
    pub wall: Duration,
    /// Of the command and the children that it waited for.
    pub cpu: Duration,
    /// Of the largest of them.
    pub peak_bytes: u64,
}

pub fn command(result: &Path, words: &[OsString]) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg("stopwatch").arg(result).arg("--").args(words);
    Ok(command)
}

/// The stopwatch's own side.
pub fn serve(result: &Path, words: &[OsString]) -> Result<()> {
    let (program, arguments) = words.split_first().context("there is no command to run")?;
    let start = Instant::now();
    let pid = Command::new(program)
        .args(arguments)
        .spawn()
        .with_context(|| format!("cannot run {}", program.display()))?
        .id();
    // SAFETY: all zeroes is a valid `rusage`.
    let (mut status, mut usage) = (0, unsafe { std::mem::zeroed::<libc::rusage>() });
    // SAFETY: both pointers are to live locals.
    if unsafe { libc::wait4(pid as libc::pid_t, &mut status, 0, &mut usage) } < 0 {
        return Err(std::io::Error::last_os_error()).context("cannot wait for the command");
    }
    let duration = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    let usage = Usage {
        status,
        wall: start.elapsed(),
        cpu: duration(usage.ru_utime) + duration(usage.ru_stime),
        peak_bytes: usage.ru_maxrss as u64 * BYTES_IN_A_UNIT_OF_RSS,
    };
    Ok(std::fs::write(result, serde_json::to_vec(&usage)?)?)
}
