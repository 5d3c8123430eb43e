//! What Linux's `/proc` says of a process. Nothing here disturbs it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Result, ensure};

use super::user::User;
use crate::record::folder::entries;
use crate::record::jvm::command_line::Launch;

pub fn ensure_visible() -> Result<()> {
    ensure!(Path::new("/proc/self/status").exists(), "attach needs Linux, with /proc mounted");
    Ok(())
}

/// A process at one moment.
pub struct Process {
    pub pid: u32,
    /// Its id as it sees it itself, which differs in a container.
    pub inner_pid: u32,
    pub name: String,
    pub user: User,
    /// Differs from `pid` when that is the id of a thread.
    pub leader: u32,
    pub is_suspended: bool,
    pub catches_sigquit: bool,
    /// Tells it from a later process with the same id.
    start_ticks: u64,
}

impl Process {
    /// `None` if there is none, or only its zombie.
    pub fn find(pid: u32) -> Option<Self> {
        let (status, stat) = (read(pid, "status").ok()?, read(pid, "stat").ok()?);
        let field = |name: &str| {
            status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')).map(str::trim)
        };
        let effective = |name| field(name)?.split_whitespace().nth(1)?.parse().ok();
        let state = field("State").filter(|state| !state.starts_with(['Z', 'X']))?;
        let caught = field("SigCgt").and_then(|mask| u128::from_str_radix(mask, 16).ok());
        Some(Self {
            pid,
            inner_pid: field("NSpid")
                .and_then(|ids| ids.split_whitespace().last()?.parse().ok())
                .unwrap_or(pid),
            name: field("Name")?.to_owned(),
            user: User { uid: effective("Uid")?, gid: effective("Gid")? },
            leader: field("Tgid")?.parse().ok()?,
            is_suspended: state.starts_with('T'),
            catches_sigquit: caught.is_some_and(|mask| mask & (1 << (libc::SIGQUIT - 1)) != 0),
            start_ticks: stat.rsplit_once(") ")?.1.split(' ').nth(19)?.parse().ok()?,
        })
    }

    /// By rising id.
    pub fn all() -> Vec<Self> {
        let folders = entries(Path::new("/proc"), |_| true);
        let pids = folders.iter().filter_map(|folder| folder.file_name()?.to_str()?.parse().ok());
        let mut all: Vec<_> = pids.filter_map(Self::find).collect();
        all.sort_by_key(|process| process.pid);
        all
    }

    /// The same process as it is now; `None` once it has ended.
    pub fn again(&self) -> Option<Self> {
        Self::find(self.pid).filter(|now| now.start_ticks == self.start_ticks)
    }

    pub fn has_ended(&self) -> bool {
        self.again().is_none()
    }

    pub fn runs_hotspot(&self) -> io::Result<bool> {
        Ok(maps_hotspot(&self.user.access(|| read(self.pid, "maps"))?))
    }

    /// The path of a library that it has loaded, as it sees that.
    pub fn library_ending_in(&self, end: &str) -> Option<String> {
        let maps = self.user.access(|| read(self.pid, "maps")).ok()?;
        let line =
            maps.lines().map(|line| line.trim_end_matches(" (deleted)")).find(|line| line.ends_with(end))?;
        Some(line[line.find('/')?..].into())
    }

    pub fn launch(&self) -> Option<Launch> {
        self.user.access(|| Launch::of_process(self.pid))
    }

    /// Our way to what the process calls `path`. It may be in a container, or have a `/tmp` of its own.
    pub fn path_from_outside(&self, path: &str) -> PathBuf {
        Path::new(&format!("/proc/{}/root", self.pid)).join(path.trim_start_matches('/'))
    }
}

fn read(pid: u32, name: &str) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/{name}"))?).into_owned())
}

/// A debugger or a linker maps the library too, but not as code; and OpenJ9 has one of the same name.
fn maps_hotspot(maps: &str) -> bool {
    let is_code = |line: &str| line.split(' ').nth(1).is_some_and(|rights| rights.contains('x'));
    let is_library = |line: &str| line.trim_end_matches(" (deleted)").ends_with("/libjvm.so");
    maps.lines().any(|line| is_library(line) && is_code(line)) && !maps.contains("/libj9vm")
}

#[cfg(test)]
mod tests {
    use super::maps_hotspot;

    #[test]
    fn only_hotspots_library_as_code_makes_a_jvm() {
        let map = |rights, file| format!("7f00-7f10 {rights} 00000000 08:01 42    /my jdk/lib/{file}\n");
        assert!(maps_hotspot(&map("r-xp", "libjvm.so")));
        assert!(maps_hotspot(&map("r-xp", "libjvm.so (deleted)")));
        assert!(!maps_hotspot(&map("r--p", "libjvm.so")));
        assert!(!maps_hotspot(&(map("r-xp", "libjvm.so") + &map("r-xp", "libj9vm29.so"))));
    }
}
