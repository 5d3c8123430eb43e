//! Checked access to the little-endian files of a version 4 database, which are linked by absolute offsets.

use std::borrow::Cow;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use super::super::Problem;
use super::super::open::Opener;

pub const MAGIC: &[u8] = b"HPCTOOLKIT";
const MAX_STRING_BYTES: u64 = 1 << 20;

pub enum DbFile {
    Loaded(Vec<u8>),
    /// `profile.db` can be many gigabytes, of which the summary is a small part.
    OnDisk(File, u64),
}

/// `count` records, `stride` bytes apart.
#[derive(Clone, Copy)]
pub struct Array {
    pub start: u64,
    pub count: u64,
    pub stride: u64,
}

impl DbFile {
    pub fn loaded(path: &Path, opener: &Opener) -> Result<Self, Problem> {
        opener.source(path)?.read_whole().map(Self::Loaded)
    }

    pub fn open(path: &Path, opener: &Opener) -> Result<Self, Problem> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        let on_disk = Self::OnDisk(file, size);
        if on_disk.bytes(0, MAGIC.len() as u64).is_ok_and(|start| *start == *MAGIC) {
            Ok(on_disk)
        } else {
            Self::loaded(path, opener)
        }
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::Loaded(bytes) => bytes.len() as u64,
            Self::OnDisk(_, size) => *size,
        }
    }

    /// Checks the header and the last eight bytes.
    pub fn checked(self, tag: &[u8], footer: &[u8]) -> Result<Self, Problem> {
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
        } else if *self.bytes(self.size() - 8, 8)? != *footer {
            return Err(Problem::at_byte(self.size(), "the file is cut short: its end mark is missing"));
        }
        Ok(self)
    }

    pub fn bytes(&self, offset: u64, count: u64) -> Result<Cow<'_, [u8]>, Problem> {
        if offset.checked_add(count).is_none_or(|end| end > self.size()) {
            return Err(Problem::at_byte(offset, "a pointer or a count leads outside the file"));
        }
        Ok(match self {
            Self::Loaded(bytes) => bytes[offset as usize..][..count as usize].into(),
            Self::OnDisk(file, _) => {
                let mut bytes = vec![0; count as usize];
                file.read_exact_at(&mut bytes, offset)?;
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
        let bytes = self.bytes(start, self.size().saturating_sub(start).min(MAX_STRING_BYTES))?;
        let end = memchr::memchr(0, &bytes).ok_or_else(|| Problem::at_byte(start, "a string has no end"))?;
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
