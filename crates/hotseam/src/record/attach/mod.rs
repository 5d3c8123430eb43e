//! Records a running JVM through its attach socket.

mod connection;
mod exchange;
mod guard;
mod harvest;
mod list;
mod process;
mod recording;
mod sampler;
mod user;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result};
use hotseam_agent::commands::LONGEST_WAIT_OF_A_RECORD;
use hotseam_agent::plan::Plan;

pub use list::{RunningJvm, running_jvms};

use crate::model::manifest::{MANIFEST_VERSION, Manifest, ProcessEntry, Role};
use crate::record::folder::RunFolder;
use crate::record::jvm::{class_path, jfr_settings};
use crate::record::system::signals::CaughtSignals;
use crate::record::{Recorded, Sampling, write_manifest};
use connection::Connection;
use harvest::Harvest;
use process::Process;
use recording::{Ending, Recording};

const POLL: Duration = Duration::from_millis(25);
/// Up to here, the first use of JFR was seen to deoptimise every method.
const LAST_JDK_TO_DISCARD_CODE: u32 = 21;

/// Which JVM to record, and how.
pub struct Options {
    pub pid: u32,
    pub duration: Duration,
    pub sampling: Sampling,
    /// A new or empty folder; by default `hotseam-runs/<date-time>`.
    pub out: Option<PathBuf>,
    /// Lists as for `java`. The JVM's own is not used: its files may have changed since it loaded them.
    pub class_path: Vec<String>,
}

/// Records until the time is up, the JVM ends or a signal comes. A failure leaves no folder.
pub fn record(options: &Options, on_start: impl FnOnce()) -> Result<Recorded> {
    process::ensure_visible()?;
    let target = guard::find_attachable(options.pid)?;
    let jvm = Connection::open(&target)?;
    let shares_jfr = recording::any_is_running(&jvm)?;
    let may_discard_code =
        !shares_jfr && jvm.jdk_version().is_some_and(|jdk| jdk <= LAST_JDK_TO_DISCARD_CODE);

    let mut signals = CaughtSignals::start().context("cannot catch signals")?;
    let folder = RunFolder::create(options.out.as_deref())?;
    let mut harvest = match record_into(&folder, &jvm, options, !shares_jfr, &mut signals, on_start) {
        Ok(harvest) => harvest,
        Err(error) => {
            folder.discard();
            return Err(error);
        }
    };
    harvest.warn(
        "was already running: the inlining decisions and the history of code compiled before the attach are unknown",
    );
    if may_discard_code {
        harvest.warn(
            "runs a JDK that discards its compiled code when JFR is first used: \
             if this recording opens with warm-up, attach again",
        );
    }
    if shares_jfr {
        harvest.warn(
            "was making another recording. JFR merges their settings, so each of the two also holds the other's events",
        );
    }
    let Harvest { files, mut warnings, .. } = harvest;
    let class_path = resolve_class_path(&options.class_path, &mut warnings);
    let manifest = Manifest {
        format_version: MANIFEST_VERSION,
        processes: vec![ProcessEntry { pid: Some(options.pid), class_path, files }],
        warnings,
        ..Manifest::default()
    };
    write_manifest(folder.path(), &manifest)?;
    Ok(Recorded { folder: folder.path().to_owned(), manifest, exit_status: 0, ..Recorded::default() })
}

fn record_into<'a>(
    folder: &'a RunFolder,
    jvm: &Connection,
    &Options { duration, ref sampling, .. }: &Options,
    owns_jfr: bool,
    signals: &mut CaughtSignals,
    on_start: impl FnOnce(),
) -> Result<Harvest<'a>> {
    jfr_settings::write(
        &folder.settings(),
        &crate::record::Options { no_jit_log: true, sampling: sampling.clone(), ..Default::default() },
    )?;
    let mut recording = Recording::start(jvm, &fs::read(folder.settings())?, duration)?;
    let start = Instant::now();
    let mut harvest = Harvest::begin(folder.path(), jvm);
    let time_left = Some(duration.saturating_sub(start.elapsed()));
    let plan = |samples| Plan { duration: time_left, owns_jfr, ..sampling.plan(samples, &recording.name()) };
    let samples = sampling.uses_sampler().then(|| sampler::start(jvm, plan));
    let samples = samples.and_then(|loaded| {
        loaded.map_err(|cause| harvest.warn(&crate::record::sampler::not_loaded(cause))).ok()
    });
    on_start();
    let interrupted = wait(jvm.target, duration.saturating_sub(start.elapsed()), signals);
    // So that the file has every request that ended before now.
    thread::sleep(2 * LONGEST_WAIT_OF_A_RECORD);
    match recording.stop()? {
        Ending::Stopped if interrupted => {
            harvest.warn("was recorded for less time than asked: hotseam was interrupted")
        }
        Ending::Stopped => {}
        Ending::AlreadyStopped => {
            harvest.warn("had already stopped the recording when hotseam came to do so")
        }
        Ending::JvmEnded => harvest.warn("ended during the recording"),
    }
    harvest.save_recording(recording.contents())?;
    if let Some(samples) = samples.filter(|file| file.contents().metadata().is_ok_and(|file| file.len() > 0))
    {
        harvest.save("threads.txt", Role::ThreadSamples, samples.contents())?;
    }
    Ok(harvest)
}

/// Says whether a signal cut the wait short.
fn wait(target: &Process, duration: Duration, signals: &mut CaughtSignals) -> bool {
    let start = Instant::now();
    while start.elapsed() < duration && !target.has_ended() {
        // Each of the caught signals would have ended hotseam.
        if !signals.pending().is_empty() {
            return true;
        }
        thread::sleep(POLL);
    }
    false
}

fn resolve_class_path(lists: &[String], warnings: &mut Vec<String>) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for entry in lists.iter().flat_map(|list| list.split(':')) {
        let found = class_path::resolve(Some(entry), None, Path::new("."));
        if found.is_empty() {
            warnings.push(format!("--classpath: nothing was found at {entry}"));
        }
        paths.extend(found);
    }
    paths
}
