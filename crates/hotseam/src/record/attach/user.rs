//! The user that a JVM runs as.
//!
//! Root does all that concerns another user's JVM as that user. Otherwise the JVM could name a `jcmd` or a
//! file for root to run or read; and in a container root may not even look at the process.

use std::os::unix::process::CommandExt;
use std::process::Command;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct User {
    pub uid: u32,
    pub gid: u32,
}

impl User {
    pub fn current() -> Self {
        // SAFETY: neither call takes an argument.
        unsafe { Self { uid: libc::geteuid(), gid: libc::getegid() } }
    }

    pub fn may_act_as(self, other: Self) -> bool {
        self.uid == 0 || self == other
    }

    /// Does `work` with this user's rights to files.
    pub fn access<T>(self, work: impl FnOnce() -> T) -> T {
        let before = self.take_over_file_access();
        let outcome = work();
        before.take_over_file_access();
        outcome
    }

    /// For this thread only. Returns who had it.
    #[cfg(target_os = "linux")]
    fn take_over_file_access(self) -> Self {
        // SAFETY: neither call takes a pointer.
        unsafe { Self { gid: libc::setfsgid(self.gid) as u32, uid: libc::setfsuid(self.uid) as u32 } }
    }

    #[cfg(not(target_os = "linux"))]
    fn take_over_file_access(self) -> Self {
        self
    }

    /// Makes the command run as this user, who could read our environment if it were passed on.
    pub fn own(self, command: &mut Command) {
        if self != Self::current() {
            command.uid(self.uid).gid(self.gid).env_clear();
        }
    }
}
