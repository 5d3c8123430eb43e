//! Runs commands unrecorded, and times them.

use std::ffi::OsString;
use std::io::{Read, Seek};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{ExitStatus, Stdio};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

use super::stopwatch::{self, Usage};
use crate::model::jvm_flags;
use crate::record::jvm::option_text::{quote, split};
use crate::record::jvm::variables::OVERRIDING_OPTIONS;
use crate::record::system::signals::CaughtSignals;

const POLL: Duration = Duration::from_millis(100);
/// How long a killed group may take to give back its memory.
const POLLS_FOR_AN_END: usize = 20;

pub struct Timed {
    pub usage: Usage,
    /// Why the run does not count.
    pub failure: Option<String>,
    /// Both streams.
    pub output: String,
}

impl Timed {
    /// A JVM announces the variable, unless a wrapper hides its stderr.
    pub fn shows_that_flags_arrived(&self) -> bool {
        self.output.contains(&format!("Picked up {OVERRIDING_OPTIONS}"))
    }
}

/// The flags in a text such as `-Xmx2g -XX:+UseZGC`.
pub fn flags_in(text: &str) -> Vec<String> {
    split(text)
}

pub(super) fn users_overriding_options() -> Vec<String> {
    split(&std::env::var(OVERRIDING_OPTIONS).unwrap_or_default())
}

pub(super) fn overriding_options(flags: &[String]) -> String {
    Vec::from_iter(jvm_flags::joined(&users_overriding_options(), flags).iter().map(|flag| quote(flag)))
        .join(" ")
}

/// While it lives, Ctrl-C ends the runs and not hotseam.
pub struct Runner {
    signals: CaughtSignals,
    is_interrupted: bool,
}

impl Runner {
    pub fn start() -> Result<Self> {
        Ok(Self { signals: CaughtSignals::start()?, is_interrupted: false })
    }

    pub fn is_interrupted(&mut self) -> bool {
        self.is_interrupted |= self.signals.pending().iter().any(|signal| signal.asks_to_end());
        self.is_interrupted
    }

    /// `None` if it was interrupted.
    pub fn run(&mut self, words: &[OsString], flags: &[String], limit: Duration) -> Result<Option<Timed>> {
        let files = tempfile::tempfile().and_then(|output| Ok((output, tempfile::NamedTempFile::new()?)));
        let (mut output, result) = files.context("no temporary file can be made for the command's output")?;
        let mut command = stopwatch::command(result.path(), words)?;
        // In a group of its own, a wrapper's JVMs can be stopped with it.
        command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output.try_clone()?).process_group(0);
        command.envs((!flags.is_empty()).then(|| (OVERRIDING_OPTIONS, overriding_options(flags))));

        let (start, (sender, ended)) = (Instant::now(), channel());
        let mut child = command.spawn().context("cannot start a timed run")?;
        let group = Pid::from_child(&child);
        std::thread::spawn(move || sender.send(child.wait()));
        while let Err(RecvTimeoutError::Timeout) = ended.recv_timeout(POLL) {
            if self.is_interrupted() || start.elapsed() > limit {
                kill(group);
                let failure = Some(format!(
                    "it was stopped after {:.0} s, as too slow; `prove --timeout` allows more",
                    limit.as_secs_f64()
                ));
                return Ok((!self.is_interrupted).then(|| Timed {
                    usage: Usage::default(),
                    failure,
                    output: String::new(),
                }));
            }
        }
        let mut bytes = Vec::new();
        output.rewind().and_then(|()| output.read_to_end(&mut bytes))?;
        let output = String::from_utf8_lossy(&bytes).into_owned();
        let usage: Usage = serde_json::from_reader(result)
            .ok()
            .with_context(|| format!("the command was not timed{}", last_words(&output)))?;
        let status = ExitStatus::from_raw(usage.status);
        let failure = (!status.success()).then(|| format!("it ended with {status}{}", last_words(&output)));
        Ok(Some(Timed { usage, failure, output }))
    }
}

fn kill(group: Pid) {
    let _ = kill_process_group(group, Signal::KILL);
    for _ in (0..POLLS_FOR_AN_END).take_while(|_| test_kill_process_group(group).is_ok()) {
        std::thread::sleep(POLL);
    }
}

fn last_words(output: &str) -> String {
    let lines: Vec<_> = output
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with("Picked up ") && !line.starts_with("at "))
        .collect();
    let tail = lines[lines.len().saturating_sub(4)..].join(" / ");
    if tail.is_empty() { tail } else { format!(", saying: {}", String::from_iter(tail.chars().take(400))) }
}
