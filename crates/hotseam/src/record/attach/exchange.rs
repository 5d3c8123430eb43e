//! Files that pass between a JVM and us. The run folder will not do: the JVM may run as another user, or
//! see another file system.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use tempfile::{Builder, NamedTempFile};

use super::process::Process;
use super::user::User;
use crate::record::jvm::leftovers;

/// A folder of the JVM's. It is held open, since the way through `/proc` closes when the JVM ends.
pub struct JvmFolder {
    handle: File,
    user: User,
}

impl JvmFolder {
    pub fn open(target: &Process, path: &str) -> io::Result<Self> {
        let open = || {
            OpenOptions::new().read(true).custom_flags(libc::O_DIRECTORY).open(target.path_from_outside(path))
        };
        Ok(Self { handle: target.user.access(open)?, user: target.user })
    }

    fn path(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.handle.as_raw_fd()).into()
    }

    /// The JFR chunks in it that were written after `start`, oldest first.
    pub fn chunks_since(&self, start: SystemTime) -> Vec<File> {
        let open = |path: &PathBuf| {
            OpenOptions::new().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path).ok()
        };
        let is_wanted = |chunk: &File| {
            chunk.metadata().is_ok_and(|file| {
                file.is_file()
                    && file.uid() == self.user.uid
                    && file.modified().is_ok_and(|time| time > start)
            })
        };
        self.user
            .access(|| leftovers::chunks(&self.path()).iter().filter_map(open).filter(is_wanted).collect())
    }
}

/// A file in the JVM's `/tmp` that only its user can read. Dropping it removes it.
pub struct SharedFile {
    // Dropped first, because its path leads through the folder's handle.
    file: NamedTempFile,
    _folder: JvmFolder,
}

impl SharedFile {
    pub fn create(target: &Process, suffix: &str) -> Result<Self> {
        Self::build(target, Builder::new().prefix("hotseam-").rand_bytes(10).suffix(suffix))
    }

    /// It replaces a file of that name which an earlier attach left behind.
    pub fn named(target: &Process, name: &str) -> Result<Self> {
        let _ = target.user.access(|| std::fs::remove_file(target.path_from_outside("/tmp").join(name)));
        Self::build(target, Builder::new().prefix(name).rand_bytes(0))
    }

    fn build(target: &Process, builder: &Builder) -> Result<Self> {
        let create = || -> io::Result<Self> {
            let folder = JvmFolder::open(target, "/tmp")?;
            Ok(Self { file: target.user.access(|| builder.tempfile_in(folder.path()))?, _folder: folder })
        };
        create().with_context(|| format!("cannot create a file in the /tmp of process {}", target.pid))
    }

    pub fn contents(&self) -> &File {
        self.file.as_file()
    }

    /// Random, and the same on no two files.
    pub fn stem(&self) -> String {
        self.file.path().file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// It needs no quoting.
    pub fn path_for_jvm(&self) -> String {
        Path::new("/tmp").join(self.file.path().file_name().unwrap_or_default()).display().to_string()
    }

    pub fn leave_behind(&mut self) {
        self.file.disable_cleanup(true);
    }
}
