//! Whether a process may be attached to. That takes SIGQUIT, which kills all but a ready JVM.

use anyhow::{Context, Result, ensure};

use super::process::Process;
use super::user::User;
use crate::record::jvm::command_line::Launch;

const SEE_THE_LIST: &str = "`hotseam attach` lists the running JVMs";

pub fn find_attachable(pid: u32) -> Result<Process> {
    let process = Process::find(pid)
        .with_context(|| format!("there is no process {pid}, or it has ended; {SEE_THE_LIST}"))?;
    ensure!(process.leader == pid, "{pid} is a thread of process {}: attach to that", process.leader);
    let User { uid, gid } = process.user;
    ensure!(
        User::current().may_act_as(process.user),
        "process {pid} belongs to another user or group (uid {uid}, gid {gid}): \
         run hotseam as that user and group, or as root"
    );
    ensure_is_awake_jvm(&process)?;
    ensure!(
        !process.launch().as_ref().is_some_and(disables_attach),
        "process {pid} runs with -XX:+DisableAttachMechanism: restart it without that"
    );
    Ok(process)
}

pub fn ensure_safe_to_signal(process: &Process) -> Result<()> {
    ensure_is_awake_jvm(process)?;
    ensure!(
        process.catches_sigquit,
        "process {} would die of the signal that asks a JVM to listen, so it was left alone: \
         the JVM is still starting, or runs with -Xrs and has no attach socket",
        process.pid
    );
    Ok(())
}

fn ensure_is_awake_jvm(process: &Process) -> Result<()> {
    let (pid, name) = (process.pid, &process.name);
    let is_jvm = process.runs_hotspot().with_context(|| {
        format!("cannot tell whether process {pid} is a JVM, so it was left alone: its memory map is closed")
    })?;
    ensure!(is_jvm, "process {pid} ({name}) is not a HotSpot JVM; {SEE_THE_LIST}");
    ensure!(!process.is_suspended, "process {pid} is suspended and cannot answer: resume it first");
    Ok(())
}

fn disables_attach(launch: &Launch) -> bool {
    let last =
        launch.jvm_options.iter().rev().find_map(|option| option.strip_suffix("DisableAttachMechanism"));
    last == Some("-XX:+")
}
