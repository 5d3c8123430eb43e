//! Sets up a JVM that did not get the agent from its launcher, through its attach socket.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::Result;
use hotseam_agent::attach_socket::{self, PATIENCE};
use hotseam_agent::commands::{AGE_FOR_JFR, Listener};
use hotseam_agent::plan::Plan;

use crate::record::folder::RunFolder;
use crate::record::sampler;
use crate::record::system::liveness::is_running;

const POLL: Duration = Duration::from_millis(10);
/// A JVM takes no agent until it has started.
const TIME_TO_START: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct LateStart {
    pub folder: RunFolder,
    pub plan: Plan,
    pub agent: Option<PathBuf>,
}

impl LateStart {
    /// Works in the background, and gives warnings.
    pub fn begin(&self, pid: u32) -> JoinHandle<Vec<String>> {
        let setup = self.clone();
        thread::spawn(move || {
            let mut warnings = Vec::new();
            let failure = setup.set_up(pid, &mut warnings).err();
            warnings.extend(failure.map(|cause| format!("could not start JFR: {cause}")));
            // Whatever is asked of a JVM that ends meanwhile fails.
            if is_running(pid) { warnings } else { Vec::new() }
        })
    }

    fn set_up(&self, pid: u32, warnings: &mut Vec<String>) -> Result<(), String> {
        let has_agent = || !self.folder.thread_sample_parts(pid).is_empty();
        let is_wanted = || is_running(pid) && self.folder.plan().exists();
        let wait = |time: Duration, is_done: &dyn Fn() -> bool| {
            let start = Instant::now();
            while start.elapsed() < time && is_wanted() && !is_done() {
                thread::sleep(POLL);
            }
        };
        wait(TIME_TO_START, &|| has_agent() || attach_socket::path_of(pid).exists());
        if has_agent() || !is_wanted() || !records_into(pid, &self.folder) {
            return Ok(());
        }
        let jvm = Listener::of(pid)?;
        match self.agent.as_ref().map(|agent| self.load(pid, &agent.to_string_lossy())) {
            // From here on the agent sees to everything.
            Some(Ok(())) => return Ok(()),
            Some(Err(cause)) => warnings.push(sampler::not_loaded(cause)),
            None => {}
        }
        let mut jvm = jvm.if_fit_for_jfr()?;
        jvm.add_compiler_directives(&self.plan);
        wait(self.plan.delay.max(AGE_FOR_JFR), &|| false);
        if is_wanted() && jvm.start_jfr(&self.plan)? && self.plan.jfr_before_main {
            warnings.push(
                "had no agent to hold it until JFR had started, so JFR lacks its first moments and the calls that it made then".into(),
            );
        }
        Ok(())
    }

    fn load(&self, pid: u32, agent: &str) -> Result<()> {
        let (plan, start) = (self.folder.plan(), Instant::now());
        fs::write(self.folder.thread_samples(pid), [])?;
        let ask = || -> io::Result<String> {
            let socket = UnixStream::connect(attach_socket::path_of(pid))?;
            attach_socket::ask(socket, sampler::load(agent, &plan.to_string_lossy()), PATIENCE)
        };
        loop {
            match sampler::ensure_loaded(&ask()?) {
                Err(_) if start.elapsed() < TIME_TO_START => thread::sleep(5 * POLL),
                outcome => return outcome,
            }
        }
    }
}

/// A JVM in a container has a number that may be another's here. Only Linux can tell, and only Linux has containers.
pub fn records_into(pid: u32, folder: &RunFolder) -> bool {
    let marker =
        [hotseam_trace::file::FOLDER_VARIABLE.as_bytes(), b"=", folder.path().as_os_str().as_bytes()]
            .concat();
    let has_marker = |all: Vec<u8>| all.split(|&byte| byte == 0).any(|one| one == marker);
    !cfg!(target_os = "linux") || fs::read(format!("/proc/{pid}/environ")).is_ok_and(has_marker)
}
