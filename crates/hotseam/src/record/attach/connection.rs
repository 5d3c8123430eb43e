//! Reaches a running JVM through its attach socket, and makes it open one first if need be.

use std::fs;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};
use std::{io, thread};

use anyhow::{Context, Result, bail, ensure};
use hotseam_agent::{attach_socket, commands};

use super::exchange::SharedFile;
use super::process::Process;
use super::{POLL, guard};
use crate::record::system::signals::send;

/// A JVM may accept a command and never reach a safepoint.
const PATIENCE: Duration = Duration::from_secs(30);
const TIME_TO_LISTEN: Duration = Duration::from_secs(10);

pub const UNKNOWN_COMMAND: &str = "Unknown diagnostic command";

pub struct Connection<'a> {
    pub target: &'a Process,
}

impl<'a> Connection<'a> {
    /// A JVM opens its socket when it gets SIGQUIT and finds a certain file. Without the file it prints a thread dump.
    pub fn open(target: &'a Process) -> Result<Self> {
        let (jvm, pid) = (Self { target }, target.pid);
        if jvm.listens() {
            return Ok(jvm);
        }
        guard::ensure_safe_to_signal(&target.again().with_context(|| format!("process {pid} has ended"))?)?;
        let _request = SharedFile::named(target, &format!(".attach_pid{}", target.inner_pid))?;
        send(pid, libc::SIGQUIT);
        let start = Instant::now();
        while !jvm.listens() {
            ensure!(!target.has_ended(), "process {pid} has ended");
            ensure!(
                start.elapsed() < TIME_TO_LISTEN,
                "process {pid} did not open its attach socket within {TIME_TO_LISTEN:?}: it hangs, has attaching switched off, \
                 or its socket in /tmp was removed"
            );
            thread::sleep(POLL);
        }
        Ok(jvm)
    }

    /// What a diagnostic command printed. One that the JVM refused is `Ok` too: only the text tells.
    pub fn ask(&self, command: &str) -> Result<String> {
        self.ask_within(PATIENCE, command)
    }

    pub fn ask_within(&self, patience: Duration, command: &str) -> Result<String> {
        self.send(command.split(' ').next().unwrap_or(command), ["jcmd", command, "", ""], patience)
    }

    pub fn operate(&self, words: [&str; 4]) -> Result<String> {
        self.send(words[0], words, PATIENCE)
    }

    /// 8, 11, 17 and so on.
    pub fn jdk_version(&self) -> Option<u32> {
        commands::jdk_version(&self.ask("VM.version").ok()?)
    }

    fn send(&self, name: &str, words: [&str; 4], patience: Duration) -> Result<String> {
        let pid = self.target.pid;
        match self.connect().and_then(|socket| attach_socket::ask(socket, words, patience)) {
            Ok(answer) => Ok(answer),
            Err(_) if self.target.has_ended() => bail!("process {pid} has ended"),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                bail!("process {pid} did not answer {name} within {patience:?}")
            }
            Err(error) => bail!("cannot send {name} to process {pid}: {error}"),
        }
    }

    /// A JVM that was killed leaves its socket behind for the next process of that number.
    fn listens(&self) -> bool {
        let asked =
            self.connect().map(|socket| attach_socket::ask(socket, ["jcmd", "VM.version", "", ""], PATIENCE));
        asked.is_ok()
    }

    fn connect(&self) -> io::Result<UnixStream> {
        let path =
            self.target.path_from_outside(&attach_socket::path_of(self.target.inner_pid).to_string_lossy());
        let user = self.target.user;
        user.act(|| {
            // Anyone can put something of this name there first.
            let found = fs::symlink_metadata(&path)?;
            let is_jvms = found.file_type().is_socket() && found.uid() == user.uid;
            if is_jvms { UnixStream::connect(&path) } else { Err(io::ErrorKind::PermissionDenied.into()) }
        })
    }
}
