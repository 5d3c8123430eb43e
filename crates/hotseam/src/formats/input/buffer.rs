//! A buffer that is filled again and again, without being zeroed each time as a `Vec` would be.

use std::io::{self, Read};

use super::file_part::FilePart;

const LEAST_GROWTH: usize = 1 << 20;

#[derive(Default)]
pub struct Buffer {
    room: Vec<u8>,
    length: usize,
}

impl Buffer {
    pub fn has_room(&self) -> bool {
        !self.room.is_empty()
    }

    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }

    /// Appends up to `count` bytes; fewer means that the input ended. `count` alone never sizes an allocation.
    pub fn fill(&mut self, mut input: impl Read, count: usize) -> io::Result<usize> {
        let (start, end) = (self.length, self.length.saturating_add(count));
        while self.length < end {
            if self.length == self.room.len() {
                self.grow_to((self.length * 16).min((end + end / 4).max(self.length * 2)));
            }
            let limit = end.min(self.room.len());
            match input.read(&mut self.room[self.length..limit]) {
                Ok(0) => break,
                Ok(read) => self.length += read,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(self.length - start)
    }

    pub fn append(&mut self, part: &FilePart) -> io::Result<()> {
        let end = self.length + part.length();
        if end > self.room.len() {
            self.grow_to(end + end / 4);
        }
        part.read_into(&mut self.room[self.length..end])?;
        self.length = end;
        Ok(())
    }

    /// Fresh zeroed memory is not touched until it is used, so room to spare costs nothing.
    fn grow_to(&mut self, room: usize) {
        let mut larger = vec![0; room.max(LEAST_GROWTH)];
        larger[..self.length].copy_from_slice(self);
        self.room = larger;
    }
}

impl std::ops::Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.room[..self.length]
    }
}
