//! The file that the sampler writes. A long run keeps its latest two parts.

use std::fs::{self, File, OpenOptions};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

/// A recording stays readable below this size.
const LARGEST_FILE: u64 = 1 << 30;

pub struct Output {
    path: PathBuf,
    file: File,
    part_bytes: Option<u64>,
}

impl Output {
    pub fn open(path: &str, part_bytes: Option<u64>) -> Option<Self> {
        Some(Self { path: path.into(), file: OpenOptions::new().append(true).open(path).ok()?, part_bytes })
    }

    /// Says whether a new part has begun. `None` once the file is full, moved or removed.
    pub fn write(&mut self, text: &[u8]) -> Option<bool> {
        self.file.write_all(text).ok()?;
        let own = self.file.metadata().ok()?;
        fs::metadata(&self.path).ok().filter(|named| named.ino() == own.ino())?;
        if own.len() < self.part_bytes.unwrap_or(LARGEST_FILE).min(LARGEST_FILE) {
            return Some(false);
        }
        self.part_bytes?;
        fs::rename(&self.path, self.path.with_extension("earlier.txt")).ok()?;
        self.file = File::create_new(&self.path).ok()?;
        Some(true)
    }
}
