//! HotSpot's attach socket, which a JVM of a run opens as it starts.

use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};

pub const PATIENCE: Duration = Duration::from_secs(10);

pub fn path_of(pid: u32) -> PathBuf {
    format!("/tmp/.java_pid{pid}").into()
}

/// A JVM in a container has a number that may be another's here.
pub fn records_into(pid: u32, folder: &Path) -> bool {
    let marker =
        [hotseam_trace::file::FOLDER_VARIABLE.as_bytes(), b"=", folder.as_os_str().as_bytes()].concat();
    std::fs::read(format!("/proc/{pid}/environ"))
        .is_ok_and(|all| all.split(|&byte| byte == 0).any(|one| one == marker))
}

/// `words` are an operation and its three arguments.
pub fn ask(socket: &Path, words: [&str; 4]) -> Result<String> {
    let exchange = || -> io::Result<String> {
        let (mut stream, mut answer) = (UnixStream::connect(socket)?, Vec::new());
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.write_all(format!("1\0{}\0", words.join("\0")).as_bytes())?;
        stream.read_to_end(&mut answer).map(|_| String::from_utf8_lossy(&answer).into_owned())
    };
    let answer =
        exchange().context("its attach socket does not answer; is -XX:+DisableAttachMechanism set?")?;
    let Some((_, said)) = answer.trim().split_once('\n') else { bail!("the JVM refused it") };
    Ok(said.to_owned())
}

/// As `jcmd` would.
pub fn command(pid: u32, line: &str) -> Result<String> {
    ask(&path_of(pid), ["jcmd", line, "", ""])
}
