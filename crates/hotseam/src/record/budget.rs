//! How much a recording may write, and the part of each of its files.

use std::path::Path;

use bytesize::{ByteSize, MB, MIB};
use rustix::process::{Resource, getrlimit};

/// In bytes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Budget(pub u64);

impl Default for Budget {
    fn default() -> Self {
        Self(1000 * MB)
    }
}

impl std::fmt::Display for Budget {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        ByteSize(self.0).display().si().fmt(out)
    }
}

impl Budget {
    /// Room for one chunk of JFR, and for its copy.
    pub const LEAST: Self = Self(4 * MB);

    /// No more than half of the free disk, nor than the limit on a file's size.
    pub fn as_far_as_it_fits(self, folder: &Path) -> Self {
        let limits = [free_bytes(folder).map(|free| free / 2), getrlimit(Resource::Fsize).current];
        Self(limits.into_iter().flatten().fold(self.0, u64::min))
    }

    /// JFR keeps up to two chunks more, each of 2 MB at least, and copies it all as the JVM ends.
    pub fn recording(self) -> u64 {
        self.0 / 6
    }

    /// `None` where JFR's own size is small enough.
    pub fn chunk(self) -> Option<u64> {
        Some((self.0 / 50).max(MIB)).filter(|&size| size < 12 * MIB)
    }

    /// Of all running JVMs. A log is copied once, when it is cut or merged.
    pub fn jit_logs(self) -> u64 {
        self.0 / 7
    }

    /// The sampler keeps two.
    pub fn sampler_file(self) -> u64 {
        self.0 / 12
    }

    /// They are held in memory until the command ends.
    pub fn native_samples(self) -> u64 {
        self.0 / 3
    }

    /// Of each of an engine's two streams.
    pub fn output_copy(self) -> u64 {
        self.0 / 20
    }

    /// What may be written between a decision to stop and the stop.
    pub fn margin(self) -> u64 {
        (self.0 / 16).clamp(MIB / 2, 16 * MIB)
    }
}

pub fn free_bytes(folder: &Path) -> Option<u64> {
    // Some virtual file systems give no sizes.
    let disk = rustix::fs::statvfs(folder).ok().filter(|disk| disk.f_blocks > 0)?;
    Some(disk.f_bavail.saturating_mul(disk.f_frsize))
}
