//! JDK Flight Recorder files, formats 1.0 to 2.1. Each chunk has its own types, keys and clock.

mod chunk;
mod compiler;
mod cost;
mod cursor;
mod events;
mod flat;
mod frame_ends;
mod header;
mod metadata;
mod reader;
mod resolver;
mod runtime;
mod samples;
mod secrets;
mod settings;
mod threads;
mod wakers;

pub use secrets::mask_secrets;
pub use settings::runtime_version;

use rayon::prelude::*;

use self::chunk::{Chunk, PART_BYTES, Record};
use self::events::{EVENTS, Reading, Row};
use self::header::{Chunks, HEADER_BYTES, Header};
use self::reader::ChunkReader;
use self::resolver::Resolver;
use self::samples::SampleReader;
use crate::formats::input::buffer::Buffer;
use crate::formats::{Problem, Source};
use crate::model::{Needs, Process, Run, SECOND, Time};

/// Whether a recording would have held samples of the measure, had there been any.
pub fn was_recorded(run: &Run, measure: &str) -> bool {
    let mut sources =
        EVENTS.iter().filter(|row| matches!(row.reading, Reading::Sampled(cost) if cost.metric == measure));
    sources.any(|row| run.processes.iter().any(|process| process.enabled_events.contains(row.event)))
}

pub fn recognises(head: &[u8]) -> bool {
    head.starts_with(header::MAGIC)
}

pub fn read(source: Source, needs: Needs) -> Result<Run, Problem> {
    let (pipeline, mut chunks) = (source.pipeline.clone(), Chunks::new(source));
    let (mut run, mut problems, mut unread_spans) = (Run::default(), Vec::new(), Vec::new());
    // A sample can be written into the chunk after its own.
    let is_outside = |header: &Header| {
        needs.window.is_some_and(|(from, to)| {
            header.finished
                && (header.start + header.duration_ns + SECOND < from || header.start - SECOND > to)
        })
    };
    pipeline.for_each_segment(
        |buffer| loop {
            let (header, unread) = chunks.next(buffer)?;
            if !is_outside(&header) {
                return Some((header, unread));
            }
            unread_spans.push((header.start, header.start + header.duration_ns));
            buffer.truncate(0);
        },
        |buffer, (header, unread)| {
            unread.iter().try_for_each(|events| buffer.append(events)).map_err(|error| {
                Problem::at_byte(
                    header.file_offset,
                    format!("a chunk cannot be read, or the file has shrunk: {error}"),
                )
            })?;
            read_chunk(buffer, header, needs)
        },
        |chunk| match chunk {
            Ok(chunk) => run.absorb(chunk, continued_process),
            Err(problem) => problems.push(problem),
        },
    );
    problems.extend(chunks.problem);
    if !unread_spans.is_empty() {
        run.processes.iter_mut().for_each(|process| process.recording_began = None);
        run.processes.push(Process { spans: unread_spans, ..Process::default() });
    }
    if run.processes.is_empty() && !problems.is_empty() {
        return Err(problems.swap_remove(0));
    }
    const SHOWN: usize = 5;
    problems.iter().take(SHOWN).for_each(|problem| run.warn(format!("{problem}; the rest was read")));
    run.count_loss(problems.len().saturating_sub(SHOWN) as u64, "further chunks that could not be read");
    Ok(run)
}

pub fn start_of(source: Source) -> Option<Time> {
    recognises(source.head()).then(|| header::start_in(source.head()))?
}

/// Of a plain file, as far as its headers are sound.
pub fn chunk_starts(source: Source) -> Vec<u64> {
    let mut chunks = Chunks::new(source);
    let mut buffer = Buffer::default();
    let next = || {
        buffer.truncate(0);
        chunks.next(&mut buffer).map(|(header, _)| header.file_offset)
    };
    std::iter::from_fn(next).collect()
}

/// Recordings can be joined with `cat`, so a chunk need not continue the one before it.
fn continued_process(known: &[Process], chunk: &Process) -> Option<usize> {
    let &(start, end) = chunk.spans.first()?;
    let last = known.len().checked_sub(1)?;
    known.iter().enumerate().rev().find_map(|(index, process)| {
        let follows =
            || index == last && process.span().is_some_and(|span| start <= span.1 + SECOND && end >= span.0);
        let same = process.identity.same_process(chunk.identity).unwrap_or_else(follows);
        (same && !process.spans.contains(&(start, end))).then_some(index)
    })
}

fn rows_for(event: &str, needs: Needs) -> impl Iterator<Item = &'static Row> {
    EVENTS.iter().filter(move |row| row.event == event && row.is_needed(needs))
}

fn read_chunk(bytes: &[u8], header: Header, needs: Needs) -> Result<Run, Problem> {
    let at = |offset: usize| header.file_offset + offset as u64;
    let incomplete = incompleteness(bytes, &header);
    let chunk =
        Chunk::index(bytes, header, !needs.identity_only, |name| rows_for(name, needs).next().is_some())
            .map_err(|damage| {
                Problem::at_byte(
                    at(damage.offset),
                    incomplete.iter().fold(damage.cause.into(), |cause, why| format!("{why}: {cause}")),
                )
            })?;

    // Each part resolves its own stacks, so more parts than this would repeat too much.
    const MOST_PARTS: usize = 4;
    let count = bytes.len().div_ceil(PART_BYTES).min(MOST_PARTS);
    let (mut resolvers, mut readers): (Vec<_>, Vec<_>) =
        (0..count).into_par_iter().map(|part| read_part(&chunk, part, count, needs)).unzip();
    SampleReader::agree(&mut readers);
    let mut run = Run::default();
    resolvers.par_iter_mut().zip(readers).for_each(|(resolver, samples)| samples.finish(resolver));
    for mut resolver in resolvers {
        resolver.run.processes.push(resolver.process);
        run.absorb(resolver.run, |_, _| Some(0));
    }
    run.processes[0].spans.push((header.start, header.start + header.duration_ns));
    match (incomplete, chunk.damage) {
        (Some(why), _) => run.warn(format!("at byte {}: {why}; its whole events were read", at(0))),
        (None, Some(damage)) => run.warn(format!(
            "at byte {}: {}; the rest of that chunk is lost",
            at(damage.offset),
            damage.cause
        )),
        (None, None) => {}
    }
    run.count_loss(chunk.damaged_checkpoints, "damaged constant pools that were skipped");
    Ok(run)
}

fn read_part<'c>(
    chunk: &'c Chunk<'c>,
    part: usize,
    parts: usize,
    needs: Needs,
) -> (Resolver<'c>, SampleReader) {
    let is_superseded = |row: &Row| matches!(row.reading, Reading::Sampled(cost) if cost.superseded_by.is_some_and(|other| chunk.has_event(other)));
    let rows_by_type: Vec<Vec<_>> = (chunk.metadata.types.iter())
        .map(|declared| rows_for(&declared.name, needs).filter(|row| !is_superseded(row)).collect())
        .collect();
    let (mut reader, mut unreadable) = (ChunkReader::new(Resolver::new(chunk, needs), needs), 0);
    for (type_index, event) in chunk.events(part, parts) {
        let read = |event: &Record<'c>| {
            match rows_by_type[type_index].iter().find(|row| row.applies_to(event)).map(|row| &row.reading) {
                Some(Reading::Sampled(cost)) => reader.samples.add(&mut reader.resolver, cost, event),
                Some(Reading::Runtime(read) | Reading::Recording(read)) => read(&mut reader, event)?,
                Some(Reading::Skipped) | None => {}
            }
            Some(())
        };
        unreadable += u64::from(event.as_ref().and_then(read).is_none());
    }
    let ChunkReader { mut resolver, samples, .. } = reader;
    resolver.run.count_loss(
        unreadable,
        "events that were skipped because they are damaged or name a missing constant",
    );
    (resolver, samples)
}

fn incompleteness(bytes: &[u8], header: &Header) -> Option<String> {
    if header.metadata_offset == 0 || header.size == HEADER_BYTES as u64 {
        Some("the recorder stopped before it first flushed this chunk".into())
    } else if (bytes.len() as u64) < header.size {
        Some(format!("the file is cut short, with {} of this chunk's {} bytes", bytes.len(), header.size))
    } else {
        (!header.finished).then(|| {
            "this chunk is unfinished (its JVM was killed or still runs) and ends at the last flush".into()
        })
    }
}
