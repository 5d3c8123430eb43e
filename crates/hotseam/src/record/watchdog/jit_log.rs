//! Cuts a JVM's JIT log. HotSpot cannot be told to stop writing it, so it is left writing into files that have no name and are kept empty.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::record::folder::{RunFolder, entries, is_thread_log};

/// Whatever the JVM's options say.
const THREAD_LOGS: &str = "/tmp";

pub struct JitLog {
    folder: RunFolder,
    pid: u32,
    /// `None` if the JVM keeps no log, or the user's own.
    main: Option<File>,
    thread_logs: Vec<(PathBuf, File)>,
    listed: Option<SystemTime>,
    is_cut: bool,
    /// Of a log that still grows.
    pub bytes: u64,
    pub bytes_elsewhere: u64,
}

fn open(path: &Path) -> Option<File> {
    // The folder is shared, and a link there could lead to any file.
    let flags = rustix::fs::OFlags::RDWR | rustix::fs::OFlags::NOFOLLOW | rustix::fs::OFlags::NONBLOCK;
    let file = File::from(rustix::fs::open(path, flags, rustix::fs::Mode::empty()).ok()?);
    let owner = rustix::fs::fstat(&file).ok()?;
    (owner.st_uid == rustix::process::geteuid().as_raw() && owner.st_nlink == 1).then_some(file)
}

fn length(file: &File) -> u64 {
    file.metadata().map_or(0, |state| state.len())
}

fn end_of_line_before(file: &File, end: u64) -> u64 {
    let from = end.saturating_sub(1 << 12);
    let mut last = vec![0; (end - from) as usize];
    let found =
        file.read_exact_at(&mut last, from).ok().and_then(|()| last.iter().rposition(|&byte| byte == b'\n'));
    found.map_or(end, |position| from + position as u64 + 1)
}

impl JitLog {
    pub fn new(folder: RunFolder, pid: u32) -> Self {
        let main = open(&folder.jit_log(pid));
        Self {
            folder,
            pid,
            main,
            thread_logs: Vec::new(),
            listed: None,
            is_cut: false,
            bytes: 0,
            bytes_elsewhere: 0,
        }
    }

    pub fn look(&mut self, is_running: bool) {
        if self.is_cut {
            self.files().for_each(|file| _ = file.set_len(0));
        }
        if !is_running {
            (self.main, self.thread_logs) = (None, Vec::new());
        } else if self.main.is_some() {
            self.find_thread_logs();
        }
        let size = |file| if self.is_cut { 0 } else { length(file) };
        // As the JVM ends it moves each into the main log.
        let unmerged = self.thread_logs.iter().filter(|(path, _)| path.exists());
        self.bytes_elsewhere = unmerged.map(|(_, file)| size(file)).sum();
        self.bytes = self.bytes_elsewhere + self.main.as_ref().map_or(0, size);
    }

    fn files(&self) -> impl Iterator<Item = &File> {
        self.main.iter().chain(self.thread_logs.iter().map(|(_, file)| file))
    }

    /// The JVM starts compiler threads as it needs them.
    fn find_thread_logs(&mut self) {
        let changed = fs::metadata(THREAD_LOGS).and_then(|folder| folder.modified()).ok();
        // The folder's time is too coarse to show a change that closely follows another.
        let has_settled =
            changed.and_then(|time| time.elapsed().ok()).is_some_and(|age| age.as_millis() > 20);
        if std::mem::replace(&mut self.listed, changed.filter(|_| has_settled)) == changed {
            return;
        }
        for path in entries(THREAD_LOGS.as_ref(), |name| is_thread_log(name, self.pid)) {
            if self.is_cut || self.thread_logs.iter().all(|(known, _)| *known != path) {
                let Some(file) = open(&path) else { continue };
                if self.is_cut {
                    let _ = fs::remove_file(&path);
                }
                self.thread_logs.push((path, file));
            }
        }
    }

    /// For a JVM that has ended, whose log can outgrow its share between two looks. Says whether it had.
    pub fn shorten_to(&self, most: u64) -> bool {
        let log = open(&self.folder.jit_log(self.pid)).filter(|log| length(log) > most);
        log.is_some_and(|log| log.set_len(end_of_line_before(&log, most)).is_ok())
    }

    /// Keeps the start of each file in the run folder, `most` bytes in all.
    pub fn cut(&mut self, most: u64) {
        let Some(main) = self.main.as_ref().filter(|_| !self.is_cut) else { return };
        let (kept, main_path) = ((most as f64 / self.bytes as f64).min(1.0), self.folder.jit_log(self.pid));
        for (path, file) in
            [(&main_path, main)].into_iter().chain(self.thread_logs.iter().map(|(path, file)| (path, file)))
        {
            if fs::remove_file(path).is_ok() {
                let target = self.folder.path().join(path.file_name().unwrap_or_default());
                let mut start = file.take(end_of_line_before(file, (length(file) as f64 * kept) as u64));
                let _ = File::create(target).and_then(|mut copy| io::copy(&mut start, &mut copy));
            }
            let _ = file.set_len(0);
        }
        (self.is_cut, self.bytes, self.bytes_elsewhere) = (true, 0, 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_of_a_jvm_that_has_ended_keeps_whole_lines_within_its_share() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = RunFolder::at(scratch.path().into());
        fs::write(folder.jit_log(7), "<a/>\n<b/>\n<c/>\n").unwrap();
        let log = JitLog::new(folder.clone(), 7);
        assert_eq!([log.shorten_to(15), log.shorten_to(12)], [false, true]);
        assert_eq!(fs::read_to_string(folder.jit_log(7)).unwrap(), "<a/>\n<b/>\n");
    }
}
