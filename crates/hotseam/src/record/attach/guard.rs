//! Whether `jcmd` may be pointed at a process. It knocks with SIGQUIT, which kills all but a ready JVM.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::process::Process;
use super::user::User;
use crate::record::launch::Launch;

const SEE_THE_LIST: &str = "`hotseam attach` lists the running JVMs";

pub fn find_attachable(pid: u32) -> Result<(Process, Option<Launch>)> {
    let process = Process::find(pid)
        .with_context(|| format!("there is no process {pid}, or it has ended; {SEE_THE_LIST}"))?;
    ensure!(process.leader == pid, "{pid} is a thread of process {}: attach to that", process.leader);
    let User { uid, gid } = process.user;
    ensure!(
        User::current().may_act_as(process.user),
        "process {pid} belongs to another user or group (uid {uid}, gid {gid}): \
         run hotseam as that user and group, or as root"
    );
    ensure_safe_to_knock(&process)?;
    let launch = process.launch();
    if launch.as_ref().is_some_and(disables_attach) {
        bail!(attach_is_disabled(pid));
    }
    Ok((process, launch))
}

pub fn ensure_safe_to_knock(process: &Process) -> Result<()> {
    let (pid, name) = (process.pid, &process.name);
    let is_jvm = process.runs_hotspot().with_context(|| {
        format!("cannot tell whether process {pid} is a JVM, so it was left alone: its memory map is closed")
    })?;
    ensure!(is_jvm, "process {pid} ({name}) is not a HotSpot JVM; {SEE_THE_LIST}");
    ensure!(!process.is_suspended, "process {pid} is suspended and cannot answer: resume it first");
    ensure!(
        process.catches_sigquit || is_listening(process),
        "process {pid} would die of jcmd's signal, so it was left alone: \
         the JVM is still starting, or runs with -Xrs and has no attach socket"
    );
    Ok(())
}

pub fn attach_is_disabled(pid: u32) -> String {
    format!(
        "process {pid} runs with -XX:+DisableAttachMechanism: restart it without that, or under `hotseam run`"
    )
}

/// `jcmd` does not knock if it finds the socket. Where it looks depends on its version.
fn is_listening(process: &Process) -> bool {
    let socket = format!("/tmp/.java_pid{}", process.pid);
    process.user.access(|| Path::new(&socket).exists() && process.reach(&socket).exists())
}

fn disables_attach(launch: &Launch) -> bool {
    let last =
        launch.jvm_options.iter().rev().find_map(|option| option.strip_suffix("DisableAttachMechanism"));
    last == Some("-XX:+")
}
