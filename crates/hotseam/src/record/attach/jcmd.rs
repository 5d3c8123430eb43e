//! Finds the JDK's `jcmd`, and sends commands to one JVM with it.

use std::io::{Read, Seek};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use anyhow::{Context, Result, bail};

use super::process::Process;
use super::{POLL, guard};
use crate::record::launch::Launch;
use crate::record::variables::OPTION_VARIABLES;

/// `jcmd` waits for ever on a JVM that accepts a command and never reaches a safepoint.
const PATIENCE: Duration = Duration::from_secs(30);

pub const UNKNOWN_COMMAND: &str = "Unknown diagnostic command";

pub struct Jcmd<'a> {
    path: PathBuf,
    pub target: &'a Process,
}

impl<'a> Jcmd<'a> {
    pub fn find(target: &'a Process, launch: Option<&Launch>) -> Result<Self> {
        let own = launch.into_iter().flat_map(|launch| tool_folders(&launch.executable));
        let home = env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin"));
        let search_path = env::var_os("PATH").unwrap_or_default();
        let folders = own.chain(home).chain(env::split_paths(&search_path));
        let mut candidates = folders.filter(|folder| folder.is_absolute()).map(|folder| folder.join("jcmd"));
        let path = target.user.access(|| candidates.find(|path| path.is_file())).with_context(|| {
            format!(
                "no jcmd was found beside the java of process {}, in JAVA_HOME or on PATH: \
                 install a JDK, not just a JRE, and set JAVA_HOME",
                target.pid
            )
        })?;
        Ok(Self { path, target })
    }

    /// What `jcmd` printed. A command that the JVM refused is `Ok` too: only the text tells.
    pub fn ask(&self, command: &str) -> Result<String> {
        self.ask_within(PATIENCE, command)
    }

    pub fn ask_within(&self, patience: Duration, command: &str) -> Result<String> {
        let pid = self.target.pid;
        guard::ensure_safe_to_knock(
            &self.target.again().with_context(|| format!("process {pid} has ended"))?,
        )?;
        let (status, answer) =
            self.run(command, patience).with_context(|| format!("cannot run {}", self.path.display()))?;
        let name = command.split(' ').next().unwrap_or(command);
        match status {
            Some(status) if status.success() || answer.contains(UNKNOWN_COMMAND) => Ok(answer),
            _ if self.target.has_ended() => bail!("process {pid} has ended"),
            _ if answer.contains("does not support the attach mechanism") => {
                bail!(guard::attach_is_disabled(pid))
            }
            Some(status) => {
                bail!("jcmd could not send {name} to process {pid} ({status}): {}", gist(&answer))
            }
            None => bail!("process {pid} did not answer {name} within {patience:?}"),
        }
    }

    /// 8, 11, 17 and so on.
    pub fn jdk_version(&self) -> Option<u32> {
        let answer = self.ask("VM.version").ok()?;
        let version = answer.lines().find_map(|line| line.strip_prefix("JDK "))?;
        version.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    }

    fn run(&self, command: &str, patience: Duration) -> io::Result<(Option<ExitStatus>, String)> {
        // Unlike a pipe, a file cannot fill up while we wait.
        let mut printed = tempfile::tempfile()?;
        let mut jcmd = Command::new(&self.path);
        jcmd.arg(self.target.pid.to_string()).args(command.split(' ')).current_dir("/");
        jcmd.stdin(Stdio::null()).stdout(printed.try_clone()?).stderr(printed.try_clone()?);
        // Out of reach of Ctrl-C, which must not cut short the command that stops the recording.
        jcmd.process_group(0);
        for name in OPTION_VARIABLES {
            jcmd.env_remove(name);
        }
        self.target.user.own(&mut jcmd);
        let status = wait_or_kill(jcmd.spawn()?, patience)?;
        let mut bytes = Vec::new();
        printed.rewind()?;
        printed.read_to_end(&mut bytes)?;
        Ok((status, String::from_utf8_lossy(&bytes).into_owned()))
    }
}

/// JDK 8 may run `jre/bin/java`, and keeps its tools in `bin`.
fn tool_folders(executable: &Path) -> Vec<PathBuf> {
    let beside = executable.parent();
    let above = beside.filter(|folder| folder.ends_with("jre/bin")).and_then(Path::parent);
    beside.map(Path::to_owned).into_iter().chain(above.map(|jre| jre.with_file_name("bin"))).collect()
}

fn wait_or_kill(mut child: Child, patience: Duration) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    while start.elapsed() < patience {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        thread::sleep(POLL);
    }
    child.kill()?;
    child.wait().map(|_| None)
}

/// An answer on one line, without the leading process id and stack traces.
pub fn gist(answer: &str) -> String {
    let is_pid = |line: &str| line.strip_suffix(':').is_some_and(|pid| pid.parse::<u32>().is_ok());
    let lines = answer.lines().filter(|line| !line.is_empty() && !line.starts_with('\t') && !is_pid(line));
    let gist = lines.take(3).collect::<Vec<_>>().join(" ");
    if gist.is_empty() { "no reason was given".to_owned() } else { gist }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_that_hangs_is_ended() {
        let child = Command::new("sleep").arg("60").spawn().unwrap();
        let pid = child.id();
        assert_eq!(wait_or_kill(child, Duration::from_millis(50)).unwrap(), None);
        assert!(Process::find(pid).is_none());
    }

    #[test]
    fn the_tools_of_jdk_8_are_found_from_its_jre() {
        assert_eq!(tool_folders("/jdk/jre/bin/java".as_ref()), ["/jdk/jre/bin", "/jdk/bin"].map(Path::new));
        assert_eq!(tool_folders("/opt/jdk/bin/java".as_ref()), [Path::new("/opt/jdk/bin")]);
    }
}
