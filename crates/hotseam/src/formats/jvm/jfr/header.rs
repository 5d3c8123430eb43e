//! Cuts a recording into chunks by their 68-byte headers.

use crate::formats::input::buffer::Buffer;
use crate::formats::input::file_part::FilePart;
use crate::formats::{Problem, Source};
use crate::model::Time;

pub const MAGIC: &[u8] = b"FLR\0";
pub const HEADER_BYTES: usize = 68;
/// HotSpot starts a new chunk at about 12 MB, and async-profiler at 100 MB.
const MAX_CHUNK_BYTES: u64 = 4 << 30;

#[derive(Debug, Clone, Copy)]
pub struct Header {
    /// Where the chunk begins in the file.
    pub file_offset: u64,
    pub size: u64,
    /// 0 until the writer first flushes.
    pub metadata_offset: u64,
    pub start: Time,
    pub duration_ns: i64,
    start_ticks: i64,
    ticks_per_second: i64,
    pub finished: bool,
}

impl Header {
    fn parse(bytes: &[u8; HEADER_BYTES], file_offset: u64) -> Result<Self, Problem> {
        let refuse = |cause: String| Err(Problem::at_byte(file_offset, cause));
        let word = |at: usize| i64::from_be_bytes(std::array::from_fn(|index| bytes[at + index]));
        let (major, minor) =
            (u16::from_be_bytes([bytes[4], bytes[5]]), u16::from_be_bytes([bytes[6], bytes[7]]));
        let size = word(8) as u64;
        if !bytes.starts_with(MAGIC) {
            return refuse("no JFR chunk starts here".into());
        } else if major == 0 {
            return refuse(format!(
                "JFR format {major}.{minor} (Oracle JDK 7 and 8, JRockit) is not supported; record with OpenJDK 8u262 or later"
            ));
        } else if is_of_a_newer_format(bytes) {
            return refuse(format!("JFR format {major}.{minor} is newer than this release knows"));
        } else if !(HEADER_BYTES as u64..=MAX_CHUNK_BYTES).contains(&size) {
            return refuse(format!("a chunk claims {size} bytes, outside the limits of 68 bytes to 4 GiB"));
        } else if word(56) <= 0 {
            return refuse("a chunk's clock has no speed".into());
        } else if bytes[67] & 1 == 0 && size > HEADER_BYTES as u64 {
            return refuse("a chunk has uncompressed integers, which are not supported".into());
        }
        Ok(Self {
            file_offset,
            size,
            metadata_offset: word(24) as u64,
            start: plausible(word(32)),
            duration_ns: word(40).clamp(0, MAX_SPAN_NS),
            start_ticks: word(48),
            ticks_per_second: word(56),
            finished: bytes[64] == 0,
        })
    }

    pub fn ticks_to_ns(&self, ticks: i64) -> i64 {
        ((ticks as f64 * (1e9 / self.ticks_per_second as f64)) as i64).clamp(-MAX_SPAN_NS, MAX_SPAN_NS)
    }

    pub fn time_at(&self, ticks: i64) -> Time {
        self.start + self.ticks_to_ns(ticks.wrapping_sub(self.start_ticks))
    }
}

pub fn is_of_a_newer_format(head: &[u8]) -> bool {
    let major = head.strip_prefix(MAGIC).and_then(<[u8]>::first_chunk);
    major.is_some_and(|&major| u16::from_be_bytes(major) > 2)
}

pub fn start_in(head: &[u8]) -> Option<Time> {
    Some(Header::parse(head.first_chunk()?, 0).ok()?.start)
}

/// About nine years. With times held to this and to [`plausible`], their sums cannot overflow.
pub const MAX_SPAN_NS: i64 = 1 << 58;

pub fn plausible(time: Time) -> Time {
    time.clamp(0, 1 << 62)
}

pub struct Chunks<'a> {
    source: Source<'a>,
    offset: u64,
    /// Why reading stopped before the end of the file.
    pub problem: Option<Problem>,
}

impl<'a> Chunks<'a> {
    pub fn new(source: Source<'a>) -> Self {
        Self { offset: source.file.as_ref().map_or(0, |file| file.range.start), source, problem: None }
    }

    /// Reads the next chunk into `buffer`. The last one may be shorter than its header says.
    /// Of a plain file it reads only the header and returns the rest, so that the next chunk need not wait.
    pub fn next(&mut self, buffer: &mut Buffer) -> Option<(Header, Option<FilePart<'a>>)> {
        if self.problem.is_some() {
            return None;
        }
        let header = self.next_header(buffer).map_err(|problem| self.problem = Some(problem)).ok()??;
        let rest = header.size - HEADER_BYTES as u64;
        let unread = match &mut self.source.file {
            Some(file) => file.split_off(rest).map(Some),
            None => buffer.fill(&mut self.source, rest as usize).map(|_| None),
        };
        self.offset += header.size;
        Some((header, unread.map_err(|error| self.problem = Some(error.into())).unwrap_or_default()))
    }

    fn next_header(&mut self, buffer: &mut Buffer) -> Result<Option<Header>, Problem> {
        match &mut self.source.file {
            Some(file) => buffer.fill(file, HEADER_BYTES),
            None => buffer.fill(&mut self.source, HEADER_BYTES),
        }?;
        match buffer.first_chunk() {
            Some(bytes) => Header::parse(bytes, self.offset).map(Some),
            None if buffer.is_empty() => Ok(None),
            None => Err(Problem::at_byte(self.offset, "the file is cut short inside a chunk's header")),
        }
    }
}
