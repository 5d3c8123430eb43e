//! Gathers one process's files into its own folder, and says what is missing.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::discovery::Jvm;
use crate::model::manifest::{FileEntry, Manifest, ProcessEntry, Role};
use crate::record::folder::RunFolder;
use crate::record::jvm::leftovers;

#[derive(Clone, Copy, PartialEq)]
enum Transfer {
    Move,
    /// The file is the user's, or is still being written.
    Copy,
}

/// Adds the process to the manifest. A file that cannot be saved costs a warning, not the run.
pub fn process(folder: &RunFolder, pid: u32, jvm: &Jvm, manifest: &mut Manifest) {
    let launch = jvm.launch.as_ref();
    let ours = if jvm.running { Transfer::Copy } else { Transfer::Move };
    let mut saver = Saver { folder, pid, files: Vec::new(), warnings: &mut manifest.warnings };

    // JFR makes the file at the start, and fills it at the end.
    let is_written =
        |recording: &PathBuf| !jvm.running || recording.metadata().is_ok_and(|file| file.len() > 0);
    for recording in folder.recordings(pid).into_iter().filter(is_written) {
        saver.save(&recording, Role::Recording, Transfer::Move);
    }
    let recorded = saver.has(Role::Recording);
    let repositories = leftovers::repositories(folder, pid, launch);
    let parts = folder.thread_sample_parts(pid);
    // Its own file says why it has no recording, if there is more to say than that it ended soon.
    let has_only_samples = !recorded && lack_jfr(&parts);
    if has_only_samples && !jvm.running {
        folder.repositories(pid).iter().for_each(|repository| _ = fs::remove_dir_all(repository));
    } else if !recorded {
        for repository in &repositories {
            let transfer = if repository.starts_with(folder.path()) { ours } else { Transfer::Copy };
            for chunk in leftovers::chunks(repository) {
                saver.save(&chunk, Role::UnfinishedChunk, transfer);
            }
            if transfer == Transfer::Move {
                let _ = fs::remove_dir(repository);
            }
        }
    }

    if let Some(launch) = launch.filter(|_| !jvm.running && !repositories.is_empty()) {
        leftovers::remove_emergency_dump(pid, launch);
    }

    for part in parts {
        // Moving the file stops the sampler of a JVM that lives on.
        saver.save(&part, Role::ThreadSamples, Transfer::Move);
    }

    let our_log = Some((folder.jit_log(pid), ours)).filter(|(path, _)| path.exists());
    let users_log = || Some((leftovers::users_jit_log(pid, launch?)?, Transfer::Copy));
    if let Some((log, transfer)) = our_log.or_else(users_log) {
        let thread_logs = leftovers::compiler_thread_logs(pid, &log, launch);
        saver.save(&log, Role::JitLog, transfer);
        for thread_log in thread_logs.into_iter().chain(folder.cut_thread_logs(pid)) {
            saver.save(&thread_log, Role::CompilerThreadLog, ours);
        }
    }

    let warning = if jvm.running && !recorded {
        Some(
            "outlived the command and is still recording into the run folder: this is what it had saved so far",
        )
    } else if recorded || has_only_samples {
        None
    } else if saver.has(Role::UnfinishedChunk) {
        Some(
            "ended without writing its recording (a crash, a halt or a kill): its last samples may be missing",
        )
    } else if !repositories.is_empty() {
        Some("ended before JFR had saved anything (a crash, a halt or a kill), so it has no samples")
    } else {
        Some(
            "left no recording: the JVM failed to start, ended before JFR began, has no JFR, or found the disk full",
        )
    };
    saver.warnings.extend(warning.map(|text| format!("process {pid} {text}")));

    let files = saver.files;
    if !files.is_empty() {
        let class_path = launch.map(|launch| launch.class_path.clone()).unwrap_or_default();
        manifest.processes.push(ProcessEntry { pid: Some(pid), class_path, files });
    }
}

/// Whether the agent sampled, and did not get as far as starting JFR.
fn lack_jfr(thread_samples: &[PathBuf]) -> bool {
    let text = thread_samples.iter().flat_map(fs::read).filter(|text| !text.is_empty());
    text.map(|text| memchr::memmem::find(&text, b"\njfr\tstarted\n").is_none()).min() == Some(true)
}

struct Saver<'a> {
    folder: &'a RunFolder,
    pid: u32,
    files: Vec<FileEntry>,
    warnings: &'a mut Vec<String>,
}

impl Saver<'_> {
    fn has(&self, role: Role) -> bool {
        self.files.iter().any(|file| file.role == role)
    }

    fn save(&mut self, source: &Path, role: Role, transfer: Transfer) {
        // JFR creates its files empty, long before it fills them.
        if source.metadata().is_ok_and(|file| file.len() == 0) {
            if transfer == Transfer::Move {
                let _ = fs::remove_file(source);
            }
            return;
        }
        let path = PathBuf::from(format!("pid-{}", self.pid)).join(source.file_name().unwrap_or_default());
        match place(source, &self.folder.path().join(&path), transfer) {
            Ok(()) => self.files.push(FileEntry { path, role }),
            Err(error) => self.warnings.push(format!("cannot save {}: {error}", source.display())),
        }
    }
}

fn place(source: &Path, target: &Path, transfer: Transfer) -> io::Result<()> {
    if let Some(parent) = target.parent() {
        fs::create_dir_all(parent)?;
    }
    if transfer == Transfer::Move && fs::rename(source, target).is_ok() {
        return Ok(());
    }
    fs::copy(source, target)?;
    if transfer == Transfer::Move {
        let _ = fs::remove_file(source);
    }
    Ok(())
}
