//! What the watchdog does when a recording grows too large, or its disk or folder fails.

use std::fs;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::jvm::{Jvm, size_on_disk};
use crate::model::OrderedMap;
use crate::record::budget::{Budget, free_bytes};
use crate::record::folder::RunFolder;

const NO_EVENTS: &str = r#"<configuration version="2.0"/>"#;

#[derive(Default, Serialize, Deserialize)]
pub struct Notes {
    pub warnings: Vec<String>,
    /// JVMs whose files made room for later ones'.
    pub dropped: Vec<u32>,
    pub folder_was_removed: bool,
}

pub struct Limits {
    folder: RunFolder,
    budget: Budget,
    began: Instant,
    /// The oldest first.
    jvms: OrderedMap<u32, Jvm>,
    used: u64,
    has_given_up: bool,
    is_handed_over: bool,
    pub notes: Notes,
}

impl Limits {
    pub fn new(folder: RunFolder, budget: Budget) -> Self {
        let (jvms, notes) = Default::default();
        Self {
            folder,
            budget,
            began: Instant::now(),
            jvms,
            used: 0,
            has_given_up: false,
            is_handed_over: false,
            notes,
        }
    }

    pub fn folder_is_gone(&self) -> bool {
        !self.notes.folder_was_removed && !self.folder.settings().exists()
    }

    pub fn has_running_jvm(&self) -> bool {
        self.jvms.values().any(|jvm| jvm.is_running)
    }

    /// Says whether the files grow so fast that the next look must come soon.
    pub fn enforce(&mut self) -> bool {
        if self.folder_is_gone() {
            self.notes.folder_was_removed = true;
            self.restore_folder();
            self.give_up("the run folder was removed");
        }
        for pid in self.folder.pids() {
            self.jvms.entry(pid).or_insert_with(|| Jvm::new(self.folder.clone(), pid));
        }
        let (margin, mut shortened) = (self.budget.margin(), Vec::new());
        for (&pid, jvm) in self.jvms.iter_mut().filter(|(_, jvm)| jvm.is_running) {
            self.notes.warnings.extend(jvm.look(margin));
            shortened.extend((!jvm.is_running && jvm.log.shorten_to(self.budget.jit_logs())).then_some(pid));
        }
        shortened.into_iter().for_each(|pid| self.warn_of_cut_log(pid));
        let running = || self.jvms.values().filter(|jvm| jvm.is_running);
        let (to_come, logs) =
            running().fold((0, 0), |sum, jvm| (sum.0 + jvm.bytes_to_come(), sum.1 + jvm.log.bytes));
        let files = walkdir::WalkDir::new(self.folder.path()).into_iter().flatten();
        let written: u64 = files.map(|file| size_on_disk(file.path())).sum();
        let used_before = std::mem::replace(&mut self.used, written + to_come);

        if free_bytes(self.folder.path()).is_some_and(|free| free < to_come + margin) {
            self.give_up("the disk was nearly full");
        }
        if self.has_given_up {
            self.jvms.values_mut().filter(|jvm| jvm.is_running).for_each(Jvm::stop);
        } else if logs > self.budget.jit_logs() {
            self.cut_largest_log();
        } else if self.used + margin > self.budget.0 && !self.drop_oldest() {
            self.stop_largest();
        }
        self.used.abs_diff(used_before) > margin / 16
    }

    fn warn(&mut self, what: &str, why: &str) {
        let seconds = self.began.elapsed().as_secs_f64();
        self.notes.warnings.push(format!("{what} {seconds:.1} s into the run, because {why}"));
    }

    fn over_budget(&self) -> String {
        format!("all files together may take {} (--max-size)", self.budget)
    }

    /// Without these a JVM may refuse to start, or end when JFR begins its next chunk.
    fn restore_folder(&self) {
        let _ = fs::remove_file(self.folder.path());
        let repositories =
            self.jvms.values().filter(|jvm| jvm.is_running).flat_map(|jvm| jvm.repositories.clone());
        for folder in repositories.chain([self.folder.repository()]) {
            let _ = fs::DirBuilder::new().recursive(true).mode(0o700).create(folder);
        }
        let _ = fs::write(self.folder.settings(), NO_EVENTS);
    }

    fn give_up(&mut self, why: &str) {
        if !std::mem::replace(&mut self.has_given_up, true) {
            let _ = fs::remove_file(self.folder.plan());
            self.warn("recording stopped", &format!("{why}: the program ran on, and nothing later is known"));
        }
    }

    fn cut_largest_log(&mut self) -> Option<()> {
        let (&pid, jvm) =
            self.jvms.iter_mut().filter(|(_, jvm)| jvm.is_running).max_by_key(|(_, jvm)| jvm.log.bytes)?;
        jvm.log.cut(self.budget.jit_logs());
        self.warn_of_cut_log(pid);
        Some(())
    }

    fn warn_of_cut_log(&mut self, pid: u32) {
        let why = format!("{}: what was inlined later is unknown", self.over_budget());
        self.warn(&format!("the JIT log of process {pid} was cut"), &why);
    }

    fn drop_oldest(&mut self) -> bool {
        let older = self.jvms.len().saturating_sub(1);
        let mut ended = self
            .jvms
            .iter()
            .take(older)
            .filter(|(pid, jvm)| !jvm.is_running && !self.notes.dropped.contains(pid));
        let Some((&pid, jvm)) = ended.next().filter(|_| !self.is_handed_over) else { return false };
        jvm.remove_files();
        if self.notes.dropped.is_empty() {
            self.warn("the files of the earliest JVMs were dropped, from", &self.over_budget());
        }
        self.notes.dropped.push(pid);
        true
    }

    fn stop_largest(&mut self) -> Option<()> {
        // One that is stopping may yet make room.
        if self.jvms.values().any(Jvm::is_stopping) {
            return None;
        }
        let recording = self.jvms.iter_mut().filter(|(_, jvm)| jvm.is_running && !jvm.was_stopped);
        let (&pid, jvm) = recording.max_by_key(|(_, jvm)| jvm.bytes_to_come())?;
        jvm.stop();
        let why = format!("{}: it ran on, and nothing later is known", self.over_budget());
        self.warn(&format!("the recording of process {pid} stopped"), &why);
        Some(())
    }

    pub fn newly_finished_recordings(&mut self) -> Vec<PathBuf> {
        self.jvms.values_mut().flat_map(Jvm::newly_finished_recordings).collect()
    }

    /// hotseam is about to gather the files, and masks the secrets of those that are finished.
    pub fn hand_over(&mut self) -> &Notes {
        self.is_handed_over = true;
        self.notes.warnings.extend(self.jvms.values_mut().filter_map(Jvm::await_stop));
        self.newly_finished_recordings();
        &self.notes
    }

    pub fn finish(self) {
        if self.notes.folder_was_removed {
            let _ = fs::remove_dir_all(self.folder.repository());
        }
        if !self.is_handed_over {
            self.folder.tidy();
        }
    }
}
