//! One JVM's files, and the stop of its recording.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use hotseam_agent::attach_socket::{self, PATIENCE};

use super::jit_log::JitLog;
use crate::record::folder::RunFolder;
use crate::record::jvm::command_line::Launch;
use crate::record::jvm::plan::RECORDING_NAME;
use crate::record::jvm::{late_start, leftovers};
use crate::record::system::liveness::is_running;

const RETRY: Duration = Duration::from_millis(100);
const TIME_TO_START_JFR: Duration = Duration::from_secs(2);

pub struct Jvm {
    folder: RunFolder,
    pid: u32,
    launch: Option<Launch>,
    pub is_running: bool,
    pub repositories: Vec<PathBuf>,
    pub log: JitLog,
    /// The chunk that JFR is writing, and the one before, which it may still be finishing.
    open_chunks: Vec<File>,
    pub was_stopped: bool,
    stopping: Option<JoinHandle<Result<()>>>,
    /// Whether its recording had stopped, and whether it had ended, when its finished files were last asked for.
    last_finished: (bool, bool),
}

/// Space that is set aside for a file counts too.
pub fn size_on_disk(path: &Path) -> u64 {
    path.symlink_metadata().map_or(0, |file| file.len().max(file.blocks() * 512) / file.nlink().max(1))
}

fn length(files: &[PathBuf]) -> u64 {
    files.iter().flat_map(|file| file.metadata()).map(|file| file.len()).sum()
}

fn chunks(repositories: &[PathBuf]) -> Vec<PathBuf> {
    repositories.iter().flat_map(|repository| leftovers::chunks(repository)).collect()
}

impl Jvm {
    pub fn new(folder: RunFolder, pid: u32) -> Self {
        let (launch, log) = (Launch::of_process(pid), JitLog::new(folder.clone(), pid));
        let (repositories, open_chunks) = Default::default();
        Self {
            folder,
            pid,
            launch,
            is_running: true,
            repositories,
            log,
            open_chunks,
            was_stopped: false,
            stopping: None,
            last_finished: (false, false),
        }
    }

    /// Gives a warning if its recording would not stop.
    pub fn look(&mut self, margin: u64) -> Option<String> {
        self.is_running = is_running(self.pid);
        self.log.look(self.is_running);
        let found = leftovers::repositories(&self.folder, self.pid, self.launch.as_ref());
        if !found.is_empty() {
            self.repositories = found;
        }
        if self.is_running && !self.was_stopped {
            self.reserve_space(margin);
        } else if !self.is_stopping() {
            self.open_chunks.drain(..).filter(|_| !self.is_running).for_each(release_space);
        }
        if self.is_stopping() { None } else { self.await_stop() }
    }

    /// JFR aborts the JVM when a write fails. With space set aside, none does, whoever fills the disk.
    #[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
    fn reserve_space(&mut self, margin: u64) -> Option<()> {
        let newest = chunks(&self.repositories)
            .into_iter()
            .max_by_key(|chunk| chunk.file_stem().map(ToOwned::to_owned))?;
        let state = newest.metadata().ok()?;
        if self
            .open_chunks
            .last()
            .is_none_or(|known| known.metadata().is_ok_and(|known| known.ino() != state.ino()))
        {
            self.open_chunks.push(File::options().write(true).open(newest).ok()?);
        }
        // Data in a new chunk shows that the one before is whole.
        if state.len() > 1 << 16 {
            self.open_chunks.drain(..self.open_chunks.len() - 1).for_each(release_space);
        }
        #[cfg(target_os = "linux")]
        if state.blocks() * 512 < state.len() + margin / 2 {
            rustix::fs::fallocate(
                self.open_chunks.last()?,
                rustix::fs::FallocateFlags::KEEP_SIZE,
                state.len(),
                margin,
            )
            .ok()?;
        }
        Some(())
    }

    /// What the JVM has outside the run folder, or will copy into it as it ends.
    pub fn bytes_to_come(&self) -> u64 {
        let recording =
            length(&chunks(&self.repositories)).saturating_sub(length(&self.folder.recordings(self.pid)));
        recording + self.log.bytes_elsewhere
    }

    pub fn stop(&mut self) {
        if std::mem::replace(&mut self.was_stopped, true) {
            return;
        }
        let samples = self.folder.thread_samples(self.pid);
        let _ = fs::rename(&samples, samples.with_extension("last.txt"));
        self.log.cut(u64::MAX);
        let (folder, pid, launch) = (self.folder.clone(), self.pid, self.launch.clone());
        self.stopping = Some(thread::spawn(move || {
            // A JVM that is starting has no recording to stop yet.
            let start = Instant::now();
            while is_running(pid) && late_start::records_into(pid, &folder) {
                // Any command of JFR's would set it up in a JVM that does without.
                let has_jfr = !leftovers::repositories(&folder, pid, launch.as_ref()).is_empty();
                match has_jfr.then(|| stop_recording(&folder, pid, launch.as_ref())) {
                    None if start.elapsed() < TIME_TO_START_JFR => thread::sleep(RETRY),
                    Some(Err(_)) if start.elapsed() < PATIENCE => thread::sleep(RETRY),
                    outcome => return outcome.unwrap_or(Ok(())),
                }
            }
            Ok(())
        }));
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping.as_ref().is_some_and(|stopping| !stopping.is_finished())
    }

    pub fn await_stop(&mut self) -> Option<String> {
        let cause = self.stopping.take()?.join().ok()?.err()?;
        Some(format!("JFR could not be stopped in process {}, and records on: {cause:#}", self.pid))
    }

    /// JFR's files in the run folder that it has finished since the last call.
    pub fn newly_finished_recordings(&mut self) -> Vec<PathBuf> {
        let finished = (self.was_stopped && !self.is_stopping(), !self.is_running);
        if std::mem::replace(&mut self.last_finished, finished) == finished {
            return Vec::new();
        }
        let mut files = self.folder.recordings(self.pid);
        if self.is_running {
            // Its chunks, and so the links to them, may still serve a recording of the user's.
            files.retain(|file| file.metadata().is_ok_and(|file| file.nlink() == 1));
        } else {
            files.extend(chunks(&self.folder.repositories(self.pid)));
        }
        files
    }

    pub fn remove_files(&self) {
        let (folder, pid) = (&self.folder, self.pid);
        let logs = [vec![folder.jit_log(pid)], folder.cut_thread_logs(pid)].concat();
        for file in [folder.recordings(pid), folder.thread_sample_parts(pid), logs].concat() {
            let _ = fs::remove_file(file);
        }
        folder.repositories(pid).iter().for_each(|repository| _ = fs::remove_dir_all(repository));
    }
}

fn release_space(chunk: File) {
    let _ = chunk.metadata().and_then(|state| chunk.set_len(state.len()));
}

/// JFR copies its chunks into one file and deletes them, also if the copy finds no room. So links keep them meanwhile.
fn stop_recording(folder: &RunFolder, pid: u32, launch: Option<&Launch>) -> Result<()> {
    let (copies, chunks) = (folder.recordings(pid), chunks(&leftovers::repositories(folder, pid, launch)));
    let link = |(number, chunk)| {
        Some(folder.kept_chunk(pid, number)).filter(|link| fs::hard_link(chunk, link).is_ok())
    };
    let links = Vec::from_iter(chunks.iter().enumerate().filter_map(link));
    let command = |line: &str| attach_socket::command(&attach_socket::path_of(pid), line);
    let said = command(&format!("JFR.stop name={RECORDING_NAME}"));
    let has_stopped = said.as_ref().is_ok_and(|said| said.contains("Stopped recording"))
        || command("JFR.check").is_ok_and(|said| !chunks.is_empty() && !said.contains("(running)"));
    let is_copied = !has_stopped || length(&copies) >= length(&links);
    if is_copied { &links } else { &copies }.iter().for_each(|file| _ = fs::remove_file(file));
    ensure!(has_stopped, "the JVM said: {}", said?);
    Ok(())
}
