//! Runs the command as if nothing stood between it and the shell: same streams, signals and status.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{io, thread};

use anyhow::{Context, Result};

use super::discovery::Discovery;
use crate::record::system::signals::{CaughtSignals, Signal, is_in_our_group, send};

const POLL: Duration = Duration::from_millis(25);
/// How long JVMs get to save their recordings once the command itself has ended.
const GRACE: Duration = Duration::from_secs(2);
const GRACE_AFTER_SIGNAL: Duration = Duration::from_secs(15);

/// The command could not be started.
#[derive(Debug, thiserror::Error)]
#[error("cannot run {program}: {}", if self.not_found() { "command not found".to_owned() } else { cause.to_string() })]
pub struct CannotStart {
    program: String,
    cause: io::Error,
}

impl CannotStart {
    /// What a shell would exit with.
    pub fn exit_status(&self) -> u8 {
        if self.not_found() { 127 } else { 126 }
    }

    fn not_found(&self) -> bool {
        self.cause.kind() == io::ErrorKind::NotFound
    }
}

pub struct Child {
    process: std::process::Child,
    signals: CaughtSignals,
}

impl Child {
    pub fn spawn(mut command: Command) -> Result<Self> {
        let signals = CaughtSignals::start().context("cannot catch signals")?;
        let program = command.get_program().to_string_lossy().into_owned();
        Ok(Self { process: command.spawn().map_err(|cause| CannotStart { program, cause })?, signals })
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// Waits for the command, then briefly for JVMs that outlive it. Returns the status as a shell gives it.
    pub fn wait(&mut self, mut discovery: Option<&mut Discovery>) -> io::Result<u8> {
        let mut ending = None;
        let (start, mut turns) = (Instant::now(), 0_u64);
        let status = loop {
            // Looking for new JVMs takes from a program that fills every core, and JFR needs longer than this to start.
            if turns % 4 == 0 || start.elapsed() < Duration::from_secs(1) {
                discovery.iter_mut().for_each(|discovery| discovery.poll());
            }
            turns += 1;
            let ended = self.process.try_wait()?;
            for signal in self.signals.pending() {
                if ended.is_none() && !signal.reached_the_group {
                    send(self.process.id(), signal.number);
                }
                if signal.asks_to_end() {
                    ending = Some(signal);
                }
            }
            match ended {
                Some(status) => break status,
                None => thread::sleep(POLL),
            }
        };
        discovery.into_iter().for_each(|discovery| self.wait_for_orphans(discovery, ending));
        Ok(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8)
    }

    /// A wrapper script dies of a signal at once, and does not pass it to its JVM.
    fn wait_for_orphans(&mut self, discovery: &mut Discovery, ending: Option<Signal>) {
        discovery.poll();
        if let Some(signal) = ending.filter(|signal| !signal.reached_the_group) {
            discovery.running().filter(|&pid| is_in_our_group(pid)).for_each(|pid| send(pid, signal.number));
        }
        let start = Instant::now();
        loop {
            let stopping = ending.is_some() && discovery.running().any(is_in_our_group);
            let grace = if stopping { GRACE_AFTER_SIGNAL } else { GRACE };
            let impatient = self.signals.pending().iter().any(|signal| signal.asks_to_end());
            if discovery.running().next().is_none() || start.elapsed() > grace || impatient {
                return;
            }
            thread::sleep(POLL);
            discovery.poll();
        }
    }
}
