//! Loads the stack sampler into the JVMs of a run.
//!
//! It goes in through HotSpot's attach socket while JFR starts, before `main`. With `-agentpath`, any fault,
//! such as a folder that forbids running code, would keep the JVM from starting.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{fs, os::unix::ffi::OsStrExt};

use anyhow::{Context, Result, bail, ensure};

use super::folder::{RunFolder, entries, pid_of_repository};

/// Empty where it could not be built.
pub const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/sampler.so"));

const POLL: Duration = Duration::from_millis(10);
/// A JVM whose JFR repository is elsewhere is asked after this time.
const TIME_TO_START: Duration = Duration::from_millis(500);
const PATIENCE: Duration = Duration::from_secs(10);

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

    /// The file must exist. Removing it stops the sampler.
    pub fn agent_options(self, duration: Duration, file: &str) -> String {
        let [interval, delay, duration] =
            [2 * self.interval, self.delay, duration].map(|time| time.as_micros().min(u64::MAX.into()));
        format!("{interval},{delay},{duration},{file}")
    }
}

pub fn not_loaded(cause: &anyhow::Error) -> String {
    format!("ran without the stack sampler, so less of its time is seen: {cause:#}")
}

/// Tries in the background. The outcome is an error only if the JVM lived on without the sampler.
pub fn load_when_ready(folder: &RunFolder, pid: u32, sampling: Sampling) -> JoinHandle<Result<()>> {
    let marker =
        [hotseam_trace::file::FOLDER_VARIABLE.as_bytes(), b"=", folder.path().as_os_str().as_bytes()]
            .concat();
    let (library, file, repository) = (folder.sampler(), folder.thread_samples(pid), folder.repository());
    thread::spawn(move || {
        // A JVM in a container has a number that may be another's here.
        let is_ours = || {
            fs::read(format!("/proc/{pid}/environ"))
                .is_ok_and(|all| all.split(|&byte| byte == 0).any(|one| one == marker))
        };
        let has_repository = || !entries(&repository, |name| pid_of_repository(name) == Some(pid)).is_empty();
        let (start, mut outcome) = (Instant::now(), Ok(()));
        while start.elapsed() < PATIENCE && is_ours() {
            if has_repository() || start.elapsed() > TIME_TO_START {
                fs::write(&file, []).with_context(|| format!("cannot write {}", file.display()))?;
                let options = sampling.agent_options(Duration::MAX, &file.to_string_lossy());
                outcome = load(&socket_of(pid), &library.to_string_lossy(), &options);
                if outcome.is_ok() {
                    break;
                }
            }
            thread::sleep(if start.elapsed() < 2 * TIME_TO_START { POLL } else { 20 * POLL });
        }
        if start.elapsed() < 2 * TIME_TO_START { Ok(()) } else { outcome }
    })
}

pub fn socket_of(pid: u32) -> PathBuf {
    format!("/tmp/.java_pid{pid}").into()
}

pub fn load(socket: &Path, library: &str, options: &str) -> Result<()> {
    let exchange = || -> io::Result<String> {
        let (mut stream, mut answer) = (UnixStream::connect(socket)?, String::new());
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.write_all(format!("1\0load\0{library}\0true\0{options}\0").as_bytes())?;
        stream.read_to_string(&mut answer).map(|_| answer)
    };
    let answer =
        exchange().context("its attach socket does not answer; is -XX:+DisableAttachMechanism set?")?;
    let Some((_, said)) = answer.trim().split_once('\n') else { bail!("the JVM refused it") };
    ensure_loaded(said)
}

/// JDK 8 answers with the bare number.
pub fn ensure_loaded(answer: &str) -> Result<()> {
    let said = answer.split_whitespace().collect::<Vec<_>>().join(" ");
    ensure!(said == "0" || said.ends_with("return code: 0"), "the JVM said: {said}");
    Ok(())
}
