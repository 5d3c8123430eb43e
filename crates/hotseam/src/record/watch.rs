//! Notices JVMs by the files that they create, and reads their command lines while they live.

use std::collections::BTreeMap;
use std::thread::JoinHandle;

use super::launch::Launch;
use super::liveness::is_running;
use super::setup::Setup;
use super::socket;

#[derive(Debug, Default)]
pub struct Jvm {
    pub launch: Option<Launch>,
    pub running: bool,
}

pub struct Watch {
    setup: Setup,
    jvms: BTreeMap<u32, Jvm>,
    setups: BTreeMap<u32, JoinHandle<Vec<String>>>,
}

impl Watch {
    pub fn new(setup: Setup) -> Self {
        Self { setup, jvms: BTreeMap::new(), setups: BTreeMap::new() }
    }

    pub fn set_up(&mut self, pid: u32, launch: Option<Launch>) {
        self.setups.entry(pid).or_insert_with(|| self.setup.begin(pid, launch));
    }

    pub fn poll(&mut self) {
        for pid in self.setup.folder.pids() {
            if !self.jvms.contains_key(&pid) {
                let launch = Launch::of_process(pid);
                self.set_up(pid, launch.clone());
                self.jvms.insert(pid, Jvm { launch, running: true });
            }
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
        for (pid, setup) in
            self.setups.into_iter().filter(|(pid, one)| one.is_finished() || !is_running(*pid))
        {
            warnings.extend(setup.join().into_iter().flatten().map(|text| format!("process {pid} {text}")));
            // A JVM that is killed leaves its socket behind.
            if !is_running(pid) {
                let _ = std::fs::remove_file(socket::path_of(pid));
            }
        }
        self.jvms
    }
}
