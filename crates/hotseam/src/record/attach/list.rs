//! The JVMs that can be attached to. None of them is contacted.

use anyhow::Result;
use serde::Serialize;

use super::process::{self, Process};
use super::user::User;

#[derive(Serialize)]
pub struct RunningJvm {
    pub pid: u32,
    /// The main class or jar, or else the launcher. Never the arguments, which may hold secrets.
    pub program: Option<String>,
}

/// The JVMs, and warnings.
pub fn running_jvms() -> Result<(Vec<RunningJvm>, Vec<String>)> {
    process::ensure_visible()?;
    let (mut jvms, mut closed) = (Vec::new(), Vec::new());
    for process in Process::all() {
        match User::current().may_act_as(process.user).then(|| process.runs_hotspot()) {
            Some(Ok(true)) => jvms.push(RunningJvm { pid: process.pid, program: program(&process) }),
            None | Some(Err(_)) if process.name == "java" => closed.push(process.pid.to_string()),
            _ => {}
        }
    }
    let warning =
        format!("left out, since this user may not look at them: java processes {}", closed.join(", "));
    Ok((jvms, Vec::from_iter((!closed.is_empty()).then_some(warning))))
}

fn program(process: &Process) -> Option<String> {
    let launch = process.launch()?;
    launch.main.or_else(|| Some(launch.executable.file_name()?.to_string_lossy().into_owned()))
}
