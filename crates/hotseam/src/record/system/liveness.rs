//! Whether a process that is no child of ours still runs.

pub fn is_running(pid: u32) -> bool {
    if let Ok(stat) = std::fs::read_to_string(format!("/proc/{pid}/stat")) {
        // In a container, an orphan may stay a zombie for good.
        return !stat.rsplit_once(") ").is_some_and(|(_, fields)| fields.starts_with('Z'));
    }
    // SAFETY: `kill` takes no pointers, and signal 0 only tests for the process.
    i32::try_from(pid).is_ok_and(|pid| pid > 0 && unsafe { libc::kill(pid, 0) } == 0)
}
