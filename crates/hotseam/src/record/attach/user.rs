//! The user that a JVM runs as.
//!
//! Root does all that concerns another user's JVM as that user. Otherwise the JVM could name a file
//! for root to read or write; and in a container root may not even look at the process.

use std::io;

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

    /// Does `work` as this user altogether, which JDK 8 asks of whoever connects to it.
    pub fn act<T: Send>(self, work: impl FnOnce() -> io::Result<T> + Send) -> io::Result<T> {
        if self == Self::current() {
            return work();
        }
        // Linux keeps the ids for each thread, and this one ends with the work.
        let as_user = || {
            #[cfg(target_os = "linux")]
            {
                rustix::thread::set_thread_gid(rustix::process::Gid::from_raw(self.gid))?;
                rustix::thread::set_thread_uid(rustix::process::Uid::from_raw(self.uid))?;
            }
            work()
        };
        std::thread::scope(|scope| {
            scope.spawn(as_user).join().unwrap_or_else(|_| Err(io::ErrorKind::Other.into()))
        })
    }
}
