//! Checked access to the little-endian files of a version 4 database, which are linked by absolute offsets.

use std::borrow::Cow;
use std::cell::Cell;
use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;

use positioned_io::ReadAt;

use crate::formats::Problem;
use crate::formats::input::disk::Disk;

pub const MAGIC: &[u8] = b"HPCTOOLKIT";
const MAX_STRING_BYTES: u64 = 1 << 20;
/// Any number of records can point at the same bytes. In a sound file, few do.
const MAX_EXPANSION: u64 = 16;
const ALWAYS_ALLOWED_BYTES: u64 = 256 << 20;

pub struct DbFile {
    content: Content,
    size: u64,
    /// The bytes that were read from it or built from it so far.
    spent: Cell<u64>,
}

enum Content {
    Loaded(Vec<u8>),
    /// `profile.db` can be many gigabytes, of which the summary is a small part.
    OnDisk(File),
}

/// `count` records, `stride` bytes apart.
#[derive(Clone, Copy)]
pub struct Array {
    pub start: u64,
    pub count: u64,
    pub stride: u64,
}

impl DbFile {
    pub fn loaded(path: &Path, disk: &Disk) -> Result<Self, Problem> {
        let bytes = disk.source(path)?.read_whole()?;
        Ok(Self { size: bytes.len() as u64, content: Content::Loaded(bytes), spent: Cell::default() })
    }

    pub fn open(path: &Path, disk: &Disk) -> Result<Self, Problem> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        let on_disk = Self { content: Content::OnDisk(file), size, spent: Cell::default() };
        if on_disk.bytes(0, MAGIC.len() as u64).is_ok_and(|start| *start == *MAGIC) {
            Ok(on_disk)
        } else {
            Self::loaded(path, disk)
        }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn spend(&self, bytes: u64) -> Result<(), Problem> {
        self.spent.update(|spent| spent.saturating_add(bytes));
        if self.spent.get() <= self.size.saturating_mul(MAX_EXPANSION).max(ALWAYS_ALLOWED_BYTES) {
            return Ok(());
        }
        Err(Problem::Whole(format!(
            "its records stand for over {MAX_EXPANSION} times its size, which is the limit"
        )))
    }

    /// Checks the header and the last eight bytes.
    pub fn checked(self, tag: &[u8], footer: &[u8]) -> Result<Self, Problem> {
        let file = self.with_tag(tag)?;
        if !file.ends_with(footer) {
            return Err(Problem::at_byte(file.size(), "the file is cut short: its end mark is missing"));
        }
        Ok(file)
    }

    pub fn ends_with(&self, footer: &[u8]) -> bool {
        self.peek(self.size().saturating_sub(8), 8).is_ok_and(|end| *end == *footer)
    }

    pub fn with_tag(self, tag: &[u8]) -> Result<Self, Problem> {
        let header = self.bytes(0, 16).map_err(|_| Problem::at_byte(self.size(), "the file is cut short"))?;
        if header[..14] != [MAGIC, tag].concat() {
            return Err(Problem::at_byte(
                0,
                format!("this is not an HPCToolkit \"{}\" file", tag.escape_ascii()),
            ));
        } else if header[14] != 4 {
            return Err(Problem::at_byte(
                14,
                format!("database version {}.{} is not supported, only 4", header[14], header[15]),
            ));
        }
        Ok(self)
    }

    pub fn bytes(&self, offset: u64, count: u64) -> Result<Cow<'_, [u8]>, Problem> {
        let bytes = self.peek(offset, count)?;
        self.spend(count).map(|()| bytes)
    }

    fn peek(&self, offset: u64, count: u64) -> Result<Cow<'_, [u8]>, Problem> {
        if offset.checked_add(count).is_none_or(|end| end > self.size()) {
            return Err(Problem::at_byte(offset, "a pointer or a count leads outside the file"));
        }
        Ok(match &self.content {
            Content::Loaded(bytes) => bytes[offset as usize..][..count as usize].into(),
            Content::OnDisk(file) => {
                let mut bytes = Vec::new();
                bytes.try_reserve_exact(count as usize).map_err(|_| {
                    Problem::at_byte(offset, format!("an array of {count} bytes does not fit in memory"))
                })?;
                bytes.resize(count as usize, 0);
                file.read_exact_at(offset, &mut bytes).map_err(|error| match error.kind() {
                    ErrorKind::UnexpectedEof => Problem::at_byte(offset, "the file shrank while it was read"),
                    _ => error.into(),
                })?;
                bytes.into()
            }
        })
    }

    /// An unsigned integer of `width` bytes, at `field` in the record at `record`.
    pub fn uint(&self, record: u64, field: u64, width: u64) -> Result<u64, Problem> {
        self.bytes(record.saturating_add(field), width).map(|bytes| little_endian(&bytes))
    }

    pub fn pointer(&self, record: u64, field: u64) -> Result<u64, Problem> {
        self.uint(record, field, 8)
    }

    /// The section whose size and pointer stand at `pair` in the header.
    pub fn section(&self, pair: u64) -> Result<u64, Problem> {
        self.pointer(pair, 8)
    }

    pub fn string(&self, record: u64, field: u64) -> Result<Option<String>, Problem> {
        let start = match self.pointer(record, field)? {
            0 => return Ok(None),
            start => start,
        };
        let bytes = self.peek(start, self.size().saturating_sub(start).min(MAX_STRING_BYTES))?;
        let end = memchr::memchr(0, &bytes).ok_or_else(|| Problem::at_byte(start, "a string has no end"))?;
        self.spend(end as u64)?;
        Ok(Some(String::from_utf8_lossy(&bytes[..end]).into()))
    }

    /// The offset of each record, once the array is known to fit in the file.
    pub fn records(
        &self,
        Array { start, count, stride }: Array,
    ) -> Result<impl Iterator<Item = u64> + use<>, Problem> {
        let end = count.checked_mul(stride).and_then(|size| size.checked_add(start));
        if count > 0 && (stride < 8 || end.is_none_or(|end| end > self.size())) {
            return Err(Problem::at_byte(
                start,
                format!("an array of {count} records does not fit in the file"),
            ));
        }
        Ok((0..count).map(move |index| start + index * stride))
    }
}

pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Needs;

    #[test]
    fn a_file_that_shrinks_after_it_was_opened_gives_an_error() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, [MAGIC, &[0; 100]].concat()).unwrap();
        let opened = DbFile::open(file.path(), &Disk { needs: Needs::default(), progress: &|_| {} }).unwrap();
        file.as_file().set_len(20).unwrap();
        assert!(opened.pointer(50, 0).unwrap_err().to_string().contains("shrank"));
    }
}
