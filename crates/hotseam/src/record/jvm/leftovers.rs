//! Finds files that a JVM left outside their usual place: it died, or the user's options moved them.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use hotseam_agent::commands::emergency_dumps;

use super::command_line::Launch;
use super::option_text::{jfr_value, recorder_options};
use crate::record::folder::{RunFolder, entries, is_thread_log, pid_of_repository};

/// The process's folders in JFR's repository. They outlast a JVM that could not write its recording.
pub fn repositories(folder: &RunFolder, pid: u32, launch: Option<&Launch>) -> Vec<PathBuf> {
    let of_process = |base: &Path| entries(base, |name| pid_of_repository(name) == Some(pid));
    let ours = folder.repositories(pid);
    match launch.and_then(users_repository) {
        // A shared repository may also hold an earlier process with this number.
        Some(base) if ours.is_empty() => of_process(&base).pop().into_iter().collect(),
        _ => ours,
    }
}

fn users_repository(launch: &Launch) -> Option<PathBuf> {
    let list = launch.jvm_options.iter().rev().find_map(|option| recorder_options(option));
    // With a recording of the user's, JFR keeps the repository that it began with.
    let list = list.or(launch.option("-XX:StartFlightRecording").map(|_| ""))?;
    let base = jfr_value(list, "repository").or(launch.option("-Djava.io.tmpdir=")).unwrap_or("/tmp");
    Some(launch.working_folder.join(base))
}

/// JDK 8 and 11 call the chunk that is being written `.part`.
pub fn chunks(repository: &Path) -> Vec<PathBuf> {
    entries(repository, |name| name.ends_with(".jfr") || name.ends_with(".part"))
}

/// JFR copies its chunks into the working folder as a JVM crashes. The originals are in the repository.
pub fn remove_emergency_dump(pid: u32, launch: &Launch) {
    if launch.option("-XX:StartFlightRecording").is_none() {
        emergency_dumps(pid)
            .iter()
            .for_each(|name| _ = std::fs::remove_file(launch.working_folder.join(name)));
    }
}

/// The JIT log of a process whose own `-XX:LogFile` outranked ours.
pub fn users_jit_log(pid: u32, launch: &Launch) -> Option<PathBuf> {
    let path = launch.working_folder.join(launch.option("-XX:LogFile=")?);
    let pattern =
        glob::Pattern::escape(path.to_str()?).replace("%p", &format!("pid{pid}")).replace("%t", "*");
    let header = format!("process='{pid}'");
    let is_this_process = |path: &PathBuf| lines(path, 1024).any(|line| line.contains(&header));
    glob::glob(&pattern).ok()?.flatten().find(is_this_process)
}

/// The compiler threads' logs, which hold all inlining detail and which HotSpot merges only at exit.
pub fn compiler_thread_logs(pid: u32, jit_log: &Path, launch: Option<&Launch>) -> Vec<PathBuf> {
    if is_closed(jit_log) {
        return Vec::new();
    }
    // The log names them, but a killed JVM may not have flushed those lines.
    let mut folders = vec![PathBuf::from("/tmp"), std::env::temp_dir()];
    folders.extend(launch.map(|launch| launch.working_folder.clone()));
    let mut logs: Vec<_> =
        folders.iter().flat_map(|folder| entries(folder, |name| is_thread_log(name, pid))).collect();
    // The temporary folder is shared, and may hold the files of an earlier process with this number.
    let started = jit_log.metadata().and_then(|file| file.created()).ok();
    logs.retain(|log| {
        log.symlink_metadata().is_ok_and(|file| file.is_file() && file.modified().ok() >= started)
    });
    logs.sort();
    logs.dedup_by(|a, b| a.file_name() == b.file_name());
    logs
}

fn is_closed(jit_log: &Path) -> bool {
    let mut tail = Vec::new();
    let read = File::open(jit_log).and_then(|mut file| {
        file.seek(SeekFrom::End(-32))?;
        file.read_to_end(&mut tail)
    });
    read.is_ok() && tail.trim_ascii_end().ends_with(b"</hotspot_log>")
}

/// The lines in a regular file's first bytes.
fn lines(path: &Path, limit: u64) -> impl Iterator<Item = String> + use<> {
    let file = path.is_file().then(|| File::open(path).ok()).flatten();
    file.into_iter().flat_map(move |file| BufReader::new(file.take(limit)).lines().map_while(Result::ok))
}
