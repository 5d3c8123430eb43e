//! A stretch of a plain file. Unlike a stream, it can be split and read from several threads.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;

use positioned_io::ReadAt;
use rayon::prelude::*;

/// Most of a read's time goes to clearing and copying memory, which every core can do.
const BYTES_PER_THREAD: usize = 16 << 20;

#[derive(Clone)]
pub struct FilePart<'a> {
    pub file: &'a File,
    /// It may reach past the end of the file, which may still grow.
    pub range: Range<u64>,
    /// Told how many more bytes were read.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

pub const WHOLE_FILE: Range<u64> = 0..u64::MAX;

impl FilePart<'_> {
    pub fn length(&self) -> usize {
        (self.range.end - self.range.start) as usize
    }

    /// Takes up to `count` bytes from the front without reading them; fewer means that the part ended.
    pub fn split_off(&mut self, count: u64) -> io::Result<Self> {
        let (start, end) = (self.range.start, self.range.end.min(self.file.metadata()?.len()));
        self.range.start += count.min(end.saturating_sub(start));
        Ok(Self { range: start..self.range.start, ..*self })
    }

    pub fn read_into(&self, target: &mut [u8]) -> io::Result<()> {
        let read = |offset: usize, target: &mut [u8]| {
            self.file.read_exact_at(self.range.start + offset as u64, target)?;
            (self.progress)(target.len() as u64);
            Ok(())
        };
        if target.len() <= BYTES_PER_THREAD {
            return read(0, target);
        }
        let stretches = target.par_chunks_mut(BYTES_PER_THREAD).enumerate();
        stretches.try_for_each(|(index, stretch)| read(index * BYTES_PER_THREAD, stretch))
    }
}

impl Read for FilePart<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = buffer.len().min(self.length());
        let read = self.file.read_at(self.range.start, &mut buffer[..wanted])?;
        self.range.start += read as u64;
        (self.progress)(read as u64);
        Ok(read)
    }
}
