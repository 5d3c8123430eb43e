//! Notices JVMs by the files that they create, and reads their command lines while they live.

use std::collections::BTreeMap;
use std::thread::JoinHandle;

use super::folder::RunFolder;
use super::launch::Launch;
use super::sampler::{self, Sampling};

#[derive(Debug, Default)]
pub struct Jvm {
    pub launch: Option<Launch>,
    pub running: bool,
}

pub struct Watch<'a> {
    folder: &'a RunFolder,
    jvms: BTreeMap<u32, Jvm>,
    sampling: Sampling,
    loading: BTreeMap<u32, JoinHandle<anyhow::Result<()>>>,
}

impl<'a> Watch<'a> {
    pub fn new(folder: &'a RunFolder, sampling: Sampling) -> Self {
        Self { folder, jvms: BTreeMap::new(), sampling, loading: BTreeMap::new() }
    }

    pub fn load_sampler(&mut self, pid: u32) {
        if self.sampling.uses_sampler() {
            self.loading
                .entry(pid)
                .or_insert_with(|| sampler::load_when_ready(self.folder, pid, self.sampling));
        }
    }

    pub fn poll(&mut self) {
        for pid in self.folder.pids() {
            self.jvms.entry(pid).or_insert_with(|| Jvm { launch: Launch::of_process(pid), running: true });
            self.load_sampler(pid);
        }
        // An ended JVM is not asked about again: its number may be reused.
        for (&pid, jvm) in &mut self.jvms {
            jvm.running = jvm.running && is_running(pid);
        }
    }

    pub fn running(&self) -> impl Iterator<Item = u32> {
        self.jvms.iter().filter(|(_, jvm)| jvm.running).map(|(&pid, _)| pid)
    }

    pub fn finish(mut self, warnings: &mut Vec<String>) -> BTreeMap<u32, Jvm> {
        self.poll();
        for (pid, loading) in
            self.loading.into_iter().filter(|(pid, one)| one.is_finished() || !is_running(*pid))
        {
            if let Ok(Err(cause)) = loading.join() {
                warnings.push(format!("process {pid} {}", sampler::not_loaded(&cause)));
            }
            // A JVM that is killed leaves its socket behind.
            if !is_running(pid) {
                let _ = std::fs::remove_file(sampler::socket_of(pid));
            }
        }
        self.jvms
    }
}

fn is_running(pid: u32) -> bool {
    if let Ok(stat) = std::fs::read_to_string(format!("/proc/{pid}/stat")) {
        // In a container, an orphan may stay a zombie for good.
        return !stat.rsplit_once(") ").is_some_and(|(_, fields)| fields.starts_with('Z'));
    }
    // SAFETY: `kill` takes no pointers, and signal 0 only tests for the process.
    i32::try_from(pid).is_ok_and(|pid| pid > 0 && unsafe { libc::kill(pid, 0) } == 0)
}
