//! HotSpot's attach protocol, which `jcmd` speaks too.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// How long a JVM that is well may take to answer.
pub const PATIENCE: Duration = Duration::from_secs(10);

/// Where JVMs open their sockets.
pub fn folder() -> PathBuf {
    if cfg!(target_os = "linux") { "/tmp".into() } else { std::env::temp_dir() }
}

/// The socket of a JVM, as that JVM sees it.
pub fn path_of(pid: u32) -> PathBuf {
    folder().join(format!(".java_pid{pid}"))
}

/// Sends an operation with its three arguments. A refusal is `Ok` too, since only the text tells most of them.
pub fn ask(mut socket: UnixStream, words: [&str; 4], patience: Duration) -> io::Result<String> {
    let mut bytes = Vec::new();
    socket.set_read_timeout(Some(patience))?;
    socket.write_all(format!("1\0{}\0", words.join("\0")).as_bytes())?;
    socket.read_to_end(&mut bytes)?;
    let answer = String::from_utf8_lossy(&bytes);
    let (_status, said) = answer.split_once('\n').ok_or(io::ErrorKind::UnexpectedEof)?;
    Ok(said.to_owned())
}

/// Runs a diagnostic command, such as `VM.version`.
pub fn command(socket: &Path, line: &str) -> io::Result<String> {
    ask(UnixStream::connect(socket)?, ["jcmd", line, "", ""], PATIENCE)
}

/// An answer on one line, without its stack traces.
pub fn gist(answer: &str) -> String {
    let lines = answer.lines().filter(|line| !line.is_empty() && !line.starts_with('\t'));
    let gist = Vec::from_iter(lines.take(3)).join(" ");
    if gist.is_empty() { "no reason was given".to_owned() } else { gist }
}
