//! HotSpot's `-XX:+LogCompilation` file, JDK 7 to 25.

mod names;
mod positions;
mod scanner;
mod tag;
mod task;
mod work;

use memchr::memmem;
pub use tag::unescape_units;

use crate::formats::input::buffer::Buffer;
use crate::formats::input::file_part::FilePart;
use crate::formats::input::segments::Segments;
use crate::formats::{Problem, Source};
use crate::model::{Needs, Process, Run};

const FIRST_TAG: &[u8] = b"<hotspot_log ";
/// Nothing after one of these depends on what came before it.
const SEGMENT_STARTS: [&[u8]; 3] = [b"<task ", b"<task_queued ", b"<nmethod "];

pub fn recognises(head: &[u8]) -> bool {
    [FIRST_TAG, b"<start_compile_thread "].iter().any(|tag| memmem::find(head, tag).is_some())
}

pub fn read(source: Source, needs: Needs) -> Result<Run, Problem> {
    let pipeline = source.pipeline.clone();
    // A compiler thread's part has no header, but its first line names the process.
    let header_end = memmem::find(source.head(), b"<tty>").or(memchr::memchr(b'\n', source.head()));
    let header = scanner::scan(&source.head()[..header_end.unwrap_or(0)], false);
    if !needs.runtime {
        return Ok(header);
    }
    let is_jdk_7 = header
        .processes
        .iter()
        .flat_map(|process| &process.jvm.version)
        .any(|version| version.starts_with("1.7"));
    let mut segments = Segments::new(source);
    let mut run = Run::default();
    let continued = |known: &[Process], segment: &Process| {
        known.len().checked_sub(1).filter(|_| segment.log.as_ref().is_some_and(|log| log.origin.is_none()))
    };
    pipeline.for_each_segment(
        |buffer| segments.next(buffer, last_start),
        |bytes, ()| scanner::scan(bytes, is_jdk_7),
        |segment| run.absorb(segment, continued),
    );

    if let Some(error) = segments.failure {
        run.warn(format!("{error}; the log was read up to there"));
    }
    if run.processes.iter().flat_map(|process| &process.log).any(|log| log.origin.is_some() && !log.closed) {
        run.warn(
            "the JIT log is not closed (it is cut, or its JVM was killed or still runs); inlining decisions that the JVM \
             had not merged into it are in the hs_c*_pid*.log files of its temporary folder",
        );
    }
    Ok(run)
}

/// Logs can be joined with `cat`. A part that cannot be read is passed over here, and reported when its turn comes.
pub fn process_starts(mut file: FilePart) -> Vec<u64> {
    const PART_BYTES: u64 = 1 << 20;
    let next_part = |_: &mut Buffer| {
        let mut part = file.split_off(PART_BYTES).ok().filter(|part| part.length() > 0)?;
        part.range.end += FIRST_TAG.len() as u64 - 1;
        Some(part)
    };
    let find = |buffer: &mut Buffer, part: FilePart| {
        drop(buffer.fill(part.clone(), part.length()));
        Vec::from_iter(memmem::find_iter(buffer, FIRST_TAG).map(|at| part.range.start + at as u64))
    };
    let mut starts = Vec::new();
    crate::formats::input::pipeline::Pipeline::default()
        .for_each_segment(next_part, find, |found| starts.extend(found));
    starts
}

fn last_start(bytes: &[u8]) -> Option<usize> {
    memchr::memrchr_iter(b'<', bytes)
        .find(|&at| SEGMENT_STARTS.iter().any(|start| bytes[at..].starts_with(start)))
}
