//! A process of its own that keeps a recording within its budget and off a full disk, also once hotseam has ended.

mod jit_log;
mod jvm;
mod limits;

use std::io::{self, Read, Write};
use std::os::unix::process::{CommandExt, parent_id};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::time::{ClockId, clock_gettime};

use self::limits::Limits;
pub use self::limits::Notes;
use crate::model::manifest::{MANIFEST_FILE, Manifest};
use crate::record::budget::Budget;
use crate::record::folder::{RunFolder, write_manifest};
use crate::record::system::liveness::is_running;
use crate::record::system::signals::CaughtSignals;

const POLL: Duration = Duration::from_millis(25);
/// Between two looks at files that grow slowly. A look takes at most a hundredth of the time.
const PAUSE: Duration = Duration::from_millis(100);
const PAUSE_TO_COST: u32 = 100;

pub struct Watchdog(Child);

impl Watchdog {
    pub fn start(folder: &RunFolder, budget: Budget, command: u32) -> io::Result<Self> {
        let mut watchdog = Command::new(std::env::current_exe()?);
        watchdog.arg("watchdog").arg(folder.path()).args([budget.0.to_string(), command.to_string()]);
        // It holds none of the user's streams, and no signal to the command's group reaches it.
        watchdog.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        watchdog.current_dir("/").process_group(0).spawn().map(Self)
    }

    /// From here on it touches only the files of JVMs that still run.
    pub fn notes(mut self) -> Option<Notes> {
        self.0.stdin.take()?.write_all(b"\n").ok()?;
        let notes = serde_json::Deserializer::from_reader(self.0.stdout.take()?).into_iter().next()?.ok();
        std::thread::spawn(move || self.0.wait());
        notes
    }
}

/// The watchdog's own side. It ends when hotseam, the command and every JVM have.
///
/// `mask_secrets` gets each JFR file that is finished too late for hotseam, and may give a warning.
pub fn serve(
    folder: PathBuf,
    budget: Budget,
    command: u32,
    mask_secrets: fn(&Path) -> Option<String>,
) -> Result<()> {
    // `pkill hotseam` is meant for the other one.
    #[cfg(target_os = "linux")]
    rustix::thread::set_name(c"jfr-watchdog")?;
    let _signals = CaughtSignals::start()?;
    let (sender, from_hotseam) = channel();
    std::thread::spawn(move || io::stdin().read_exact(&mut [0]).map(|()| sender.send(())));

    let (folder, hotseam) = (RunFolder::at(folder), parent_id());
    let (mut limits, mut due, mut told) = (Limits::new(folder.clone(), budget), Instant::now(), 0);
    let mut has_heard = false;
    loop {
        let received = from_hotseam.recv_timeout(POLL);
        let start = Instant::now();
        if received.is_ok() || start >= due || limits.folder_is_gone() {
            let (before, grows_fast) = (cpu_time(), limits.enforce());
            let cost = cpu_time().saturating_sub(before);
            due = start + if grows_fast { POLL } else { PAUSE.max(cost * PAUSE_TO_COST) };
        }
        match received {
            Ok(()) => {
                let _ = writeln!(io::stdout(), "{}", serde_json::to_string(limits.hand_over())?);
                (told, has_heard) = (limits.notes.warnings.len(), true);
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                let finished = limits.newly_finished_recordings();
                limits.notes.warnings.extend(finished.iter().filter_map(|file| mask_secrets(file)));
                // While hotseam lives, the manifest is its own to write.
                if told != limits.notes.warnings.len() && (!has_heard || parent_id() != hotseam) {
                    told = limits.notes.warnings.len();
                    add_to_manifest(&folder, &limits.notes.warnings);
                }
                if !is_running(command) && !limits.has_running_jvm() {
                    limits.finish();
                    return Ok(());
                }
                std::thread::sleep(POLL);
            }
        }
    }
}

/// By the clock, a look that had to wait for a core would put the next one off for seconds.
fn cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// For when hotseam is no longer there to be told.
fn add_to_manifest(folder: &RunFolder, warnings: &[String]) -> Option<()> {
    let mut manifest: Manifest =
        serde_json::from_slice(&std::fs::read(folder.path().join(MANIFEST_FILE)).ok()?).ok()?;
    manifest.warnings.retain(|known| !warnings.contains(known));
    manifest.warnings.extend_from_slice(warnings);
    write_manifest(folder.path(), &manifest).ok()
}
