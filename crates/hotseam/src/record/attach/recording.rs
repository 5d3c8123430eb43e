//! One JFR recording of ours in a running JVM. It is always called by its name, so no other is touched.

use std::fs::File;
use std::io::Write;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use hotseam_agent::attach_socket::gist;
use hotseam_agent::commands::jfr_set_up;

use super::POLL;
use super::connection::Connection;
use super::exchange::SharedFile;

/// If hotseam is killed, JFR itself stops the recording this long after it was due to end.
const SAFETY_MARGIN: Duration = Duration::from_secs(30);
/// A JVM that is still starting answers already, but as if it had no JFR.
const PATIENCE_TO_START: Duration = Duration::from_secs(10);
/// Stopping includes writing the whole recording.
const PATIENCE_TO_STOP: Duration = Duration::from_secs(120);
/// A JVM that is shutting down no longer answers, but still saves the recording.
const PATIENCE_TO_EXIT: Duration = Duration::from_secs(10);

/// Whether the JVM is making a recording already. Fails if it cannot make one.
pub fn any_is_running(jvm: &Connection) -> Result<bool> {
    let has_jfr = |answer: &str| answer.contains("No available recordings") || answer.contains("name=");
    let (start, mut answer) = (Instant::now(), jvm.ask("JFR.check")?);
    while !has_jfr(&answer) && start.elapsed() < PATIENCE_TO_START && is_young(jvm) {
        thread::sleep(4 * POLL);
        answer = jvm.ask("JFR.check")?;
    }
    ensure!(
        has_jfr(&answer),
        "process {} has no JFR, or has it switched off: it needs JDK 8u262 or later with the jdk.jfr module. \
         The JVM said: {}",
        jvm.target.pid,
        gist(&answer)
    );
    Ok(answer.contains("(running)"))
}

fn is_young(jvm: &Connection) -> bool {
    let seconds = |uptime: String| uptime.trim().split(['.', ',']).next()?.parse().ok();
    jvm.ask("VM.uptime")
        .ok()
        .and_then(seconds)
        .is_some_and(|seconds| Duration::from_secs(seconds) < PATIENCE_TO_START)
}

pub enum Ending {
    Stopped,
    /// By a person, or by its time limit while hotseam was held up.
    AlreadyStopped,
    JvmEnded,
}

pub struct Recording<'a> {
    jvm: &'a Connection<'a>,
    file: SharedFile,
}

impl<'a> Recording<'a> {
    pub fn start(jvm: &'a Connection<'a>, settings: &[u8], duration: Duration) -> Result<Self> {
        jfr_set_up(jvm.jdk_version()).map(|command| jvm.ask(command)).transpose()?;
        let settings_file = SharedFile::create(jvm.target, ".jfc")?;
        settings_file.contents().write_all(settings).context("cannot hand the JFR settings to the JVM")?;
        let mut recording = Self { jvm, file: SharedFile::create(jvm.target, ".jfr")? };
        let command = format!(
            "JFR.start name={} settings={} filename={} duration={}s dumponexit=true",
            recording.name(),
            settings_file.path_for_jvm(),
            recording.file.path_for_jvm(),
            (duration + SAFETY_MARGIN).as_secs()
        );
        match jvm.ask(&command) {
            Ok(answer) if answer.contains("Started recording") => Ok(recording),
            Ok(answer) => bail!("process {} could not start a recording: {}", jvm.target.pid, gist(&answer)),
            // The command may have arrived all the same.
            Err(error) => match recording.stop() {
                Ok(_) => Err(error),
                Err(not_stopped) => bail!("{error:#}; {not_stopped:#}"),
            },
        }
    }

    pub fn stop(&mut self) -> Result<Ending> {
        let Err(cause) = self.ask_to_stop() else { return Ok(Ending::Stopped) };
        let name = self.name();
        if self.jvm.ask("JFR.check").is_ok_and(|answer| !answer.contains(&name)) {
            return Ok(Ending::AlreadyStopped);
        }
        let start = Instant::now();
        while start.elapsed() < PATIENCE_TO_EXIT {
            if self.jvm.target.has_ended() {
                return Ok(Ending::JvmEnded);
            }
            thread::sleep(POLL);
        }
        self.file.leave_behind();
        bail!(
            "the recording {name} could not be stopped ({cause:#}). The JVM will stop it at its time limit, \
             and write it to {}",
            self.file.path_for_jvm()
        )
    }

    /// Empty until the recording has ended.
    pub fn contents(&self) -> &File {
        self.file.contents()
    }

    fn ask_to_stop(&self) -> Result<()> {
        let answer = self.jvm.ask_within(PATIENCE_TO_STOP, &format!("JFR.stop name={}", self.name()))?;
        ensure!(answer.contains("Stopped recording"), gist(&answer));
        Ok(())
    }

    pub fn name(&self) -> String {
        self.file.stem()
    }
}
