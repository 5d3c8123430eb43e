//! Samples every process of a command with Linux's `perf`.
//!
//! perf attaches to hotseam, whose children inherit its events. So the command stays hotseam's own child, and no fault of perf's reaches it.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStderr, ChildStdout, Command, Stdio};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rustix::time::{ClockId, clock_gettime};

use crate::model::{SECOND, Time};

const INSTALL: &str = "--native needs Linux's perf, 5.12 or later: install it, on Debian with `apt install linux-perf` and on Ubuntu with `apt install linux-tools-generic`";
const PARANOID: &str = "/proc/sys/kernel/perf_event_paranoid";
/// This many bytes of each sample's stack are copied, to be unwound.
const CALL_GRAPH: &str = "dwarf,16384";
/// Of a thread's waits, this many a second get their stack.
const WAITS: &str = "context-switches/freq=100/";

pub struct Perf {
    process: Child,
    errors: BufReader<ChildStderr>,
}

/// What to add to perf's times for those since the epoch.
pub fn clock_offset() -> Time {
    let [real, monotonic] = [ClockId::Realtime, ClockId::Monotonic]
        .map(clock_gettime)
        .map(|now| now.tv_sec * SECOND + now.tv_nsec);
    real - monotonic
}

impl Perf {
    /// Returns once perf is sampling. `read` gets its stream, on a thread of its own.
    pub fn start<T: Send + 'static>(
        interval: Duration,
        read: impl FnOnce(ChildStdout) -> T + Send + 'static,
    ) -> Result<(Self, JoinHandle<T>)> {
        ensure!(
            cfg!(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))),
            "--native needs Linux, on x86-64 or 64-bit Arm"
        );
        let mut command = Command::new("perf");
        command.args([
            "record",
            "--output=-",
            "--clockid=mono",
            "--switch-events",
            "--no-buildid",
            "--call-graph",
            CALL_GRAPH,
        ]);
        command.args(["--event", WAITS, "--event", &format!("cpu-clock/period={}/", interval.as_nanos())]);
        command.args(["--control=fd:0,2", &format!("--pid={}", std::process::id())]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
        let mut process = command.spawn().map_err(|error| anyhow!("{INSTALL} ({error})"))?;
        let (stream, errors) =
            process.stdout.take().zip(process.stderr.take()).context("perf has no output")?;
        let (mut perf, reader) =
            (Self { process, errors: BufReader::new(errors) }, std::thread::spawn(|| read(stream)));
        let mut said = String::new();
        perf.tell("ping\n");
        while !said.ends_with("ack\n") {
            if perf.errors.read_line(&mut said)? == 0 {
                bail!("{}", refusal(&shortened(&said)));
            }
        }
        Ok((perf, reader))
    }

    fn tell(&mut self, command: &str) {
        let _ = self.process.stdin.as_mut().map(|control| control.write_all(command.as_bytes()));
    }

    /// Gives what the samples lack.
    pub fn finish(mut self) -> Option<String> {
        let has_ended = !matches!(self.process.try_wait(), Ok(None));
        let said = shortened(&self.stop());
        let level = std::fs::read_to_string(PARANOID).ok().and_then(|level| level.trim().parse::<i32>().ok());
        if has_ended {
            return Some(format!(
                "perf ended before the program, and nothing later is known. It said: {said}"
            ));
        }
        (level > Some(1) && !rustix::process::geteuid().is_root()).then(|| {
            "unless perf may see the kernel, time in it and what threads waited for are unknown; `sudo sysctl kernel.perf_event_paranoid=1` allows that".into()
        })
    }

    fn stop(&mut self) -> String {
        let mut said = String::new();
        self.tell("stop\n");
        // If the pipe of its commands closes first, perf drops its last samples.
        let _ = (self.errors.read_to_string(&mut said), self.process.wait());
        said
    }
}

impl Drop for Perf {
    fn drop(&mut self) {
        self.stop();
    }
}

fn shortened(text: &str) -> String {
    Vec::from_iter(text.split_whitespace().take(40)).join(" ")
}

fn refusal(said: &str) -> String {
    if !["paranoid", "ermission", "not permitted", "is limited"].iter().any(|word| said.contains(word)) {
        return format!("perf does not start: {said}. {INSTALL}");
    }
    let level = std::fs::read_to_string(PARANOID).unwrap_or_else(|_| "unknown".into());
    format!(
        "perf may not sample here (kernel.perf_event_paranoid is {}). Allow it with `sudo sysctl kernel.perf_event_paranoid=1`, \
         and in a container with `--cap-add PERFMON`. It said: {said}",
        level.trim()
    )
}
