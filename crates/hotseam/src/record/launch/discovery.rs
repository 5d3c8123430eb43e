//! Notices JVMs by the files that they create, and reads their command lines while they live.

use std::collections::BTreeMap;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use hotseam_agent::attach_socket;

use crate::record::folder::entries;
use crate::record::jvm::command_line::Launch;
use crate::record::jvm::late_start::{LateStart, records_into};
use crate::record::system::liveness::is_running;

#[derive(Debug, Default)]
pub struct Jvm {
    pub launch: Option<Launch>,
    pub running: bool,
}

/// Listing a crowded folder takes at most one part in so many of the time.
const PAUSE_TO_COST: u32 = 200;
const SHORTEST_PAUSE: Duration = Duration::from_millis(50);

pub struct Discovery {
    next_listing: Instant,
    setup: LateStart,
    jvms: BTreeMap<u32, Jvm>,
    setups: BTreeMap<u32, JoinHandle<Vec<String>>>,
}

impl Discovery {
    pub fn new(setup: LateStart) -> Self {
        Self { next_listing: Instant::now(), setup, jvms: BTreeMap::new(), setups: BTreeMap::new() }
    }

    /// For a JVM that is known before it has created a file.
    pub fn add(&mut self, pid: u32, launch: Option<Launch>) {
        self.setups.insert(pid, self.setup.begin(pid));
        self.jvms.insert(pid, Jvm { launch, running: true });
    }

    /// A JVM that has neither the agent nor our JIT log creates only its attach socket.
    fn listeners(&mut self) -> Vec<u32> {
        let start = Instant::now();
        if start < self.next_listing || !cfg!(target_os = "linux") {
            return Vec::new();
        }
        let pid_of = |name: &str| name.strip_prefix(".java_pid")?.parse().ok();
        let sockets = entries(&attach_socket::folder(), |name| pid_of(name).is_some());
        let pids = sockets.iter().filter_map(|socket| pid_of(socket.file_name()?.to_str()?));
        let new = pids
            .filter(|pid| !self.jvms.contains_key(pid) && records_into(*pid, &self.setup.folder))
            .collect();
        self.next_listing = start + SHORTEST_PAUSE.max(start.elapsed() * PAUSE_TO_COST);
        new
    }

    pub fn poll(&mut self) {
        for pid in [self.setup.folder.pids(), self.listeners()].concat() {
            if !self.jvms.contains_key(&pid) {
                self.add(pid, Launch::of_process(pid));
            }
        }
        // An ended JVM is not asked about again: its number may be reused.
        for (&pid, jvm) in &mut self.jvms {
            jvm.running = jvm.running && is_running(pid);
            // A launcher may start itself anew, and has no command line meanwhile.
            if jvm.running && jvm.launch.is_none() {
                jvm.launch = Launch::of_process(pid);
            }
        }
    }

    pub fn running(&self) -> impl Iterator<Item = u32> {
        self.jvms.iter().filter(|(_, jvm)| jvm.running).map(|(&pid, _)| pid)
    }

    pub fn finish(mut self, warnings: &mut Vec<String>) -> BTreeMap<u32, Jvm> {
        self.poll();
        for (pid, setup) in
            self.setups.into_iter().filter(|(pid, one)| one.is_finished() || !is_running(*pid))
        {
            warnings.extend(setup.join().into_iter().flatten().map(|text| format!("process {pid} {text}")));
            // A JVM that is killed leaves its socket behind.
            if !is_running(pid) {
                let _ = std::fs::remove_file(attach_socket::path_of(pid));
            }
        }
        self.jvms
    }
}
