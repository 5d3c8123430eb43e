//! Saves what a JVM gives into the run folder, and notes what is missing.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use hotseam_agent::attach_socket::gist;

use super::connection::{Connection, UNKNOWN_COMMAND};
use super::exchange::JvmFolder;
use crate::model::manifest::{FileEntry, Role};
use crate::record::jvm::plan::STACK_DEPTH;

pub struct Harvest<'a> {
    folder: &'a Path,
    pid: u32,
    started: SystemTime,
    /// Where JFR keeps its chunks, which outlast a JVM that is killed.
    repository: Option<JvmFolder>,
    pub files: Vec<FileEntry>,
    pub warnings: Vec<String>,
}

impl<'a> Harvest<'a> {
    /// To be called as soon as the recording runs. It cannot fail, so nothing keeps that from being stopped.
    pub fn begin(folder: &'a Path, jvm: &Connection) -> Self {
        let (pid, started) = (jvm.target.pid, SystemTime::now());
        let mut harvest = Self { folder, pid, started, repository: None, files: vec![], warnings: vec![] };
        if let Err(error) = harvest.save_code_list(jvm) {
            harvest.warn(&format!(
                "gave no code list, so the tier of code compiled earlier is unknown: {error:#}"
            ));
        }
        harvest.read_configuration(jvm);
        harvest
    }

    pub fn warn(&mut self, predicate: &str) {
        self.warnings.push(format!("process {} {predicate}", self.pid));
    }

    /// Falls back on JFR's chunks, and fails if there are none either.
    pub fn save_recording(&mut self, recording: &File) -> Result<()> {
        if has_data(recording) {
            return self.save("recording.jfr", Role::Recording, recording);
        }
        let mut chunks = self.repository.as_ref().map(|at| at.chunks_since(self.started)).unwrap_or_default();
        chunks.retain(has_data);
        ensure!(
            !chunks.is_empty(),
            "process {} saved nothing of the recording: it crashed or was killed, or its /tmp is full",
            self.pid
        );
        self.warn("did not write its recording (a crash, a halt or a kill): its last samples may be missing");
        let mut numbered = chunks.iter().zip(1..);
        numbered.try_for_each(|(chunk, n)| self.save(&format!("chunk-{n}.jfr"), Role::UnfinishedChunk, chunk))
    }

    fn save_code_list(&mut self, jvm: &Connection) -> Result<()> {
        let answer = jvm.ask("Compiler.codelist")?;
        ensure!(!answer.contains(UNKNOWN_COMMAND), "that takes JDK 11 or later");
        // Under -Xint the list is empty, and rightly so.
        ensure!(answer.contains(" [0x") || answer.trim().is_empty(), gist(&answer));
        // As `jcmd` prints it.
        self.save("code-list.txt", Role::CodeList, format!("{}:\n{answer}", self.pid).as_bytes())
    }

    fn read_configuration(&mut self, jvm: &Connection) {
        let Ok(answer) = jvm.ask("JFR.configure") else { return };
        let value = |label| answer.lines().find_map(|line| line.strip_prefix(label));
        self.repository = value("Repository path: ").and_then(|path| JvmFolder::open(jvm.target, path).ok());
        let depth = value("Stack depth: ").and_then(|depth| depth.parse::<u32>().ok());
        if let Some(depth) = depth.filter(|&depth| depth < STACK_DEPTH) {
            self.warn(&format!(
                "keeps {depth} frames of each stack; for more, start it with \
                 -XX:FlightRecorderOptions=stackdepth={STACK_DEPTH}"
            ));
        }
    }

    pub fn save(&mut self, name: &str, role: Role, mut contents: impl Read) -> Result<()> {
        let own_folder = PathBuf::from(format!("pid-{}", self.pid));
        let path = own_folder.join(name);
        let target = self.folder.join(&path);
        fs::create_dir_all(self.folder.join(own_folder))
            .and_then(|()| io::copy(&mut contents, &mut File::create(&target)?))
            .with_context(|| format!("cannot write {}", target.display()))?;
        self.files.push(FileEntry { path, role });
        Ok(())
    }
}

/// JFR creates its files empty, long before it fills them.
fn has_data(file: &File) -> bool {
    file.metadata().is_ok_and(|file| file.len() > 0)
}
