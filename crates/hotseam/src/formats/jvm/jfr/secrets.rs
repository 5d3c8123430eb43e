//! Overwrites the secrets in a recording. hotseam asks for none, but JFR merges the settings of all that run at once.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use super::chunk::{Chunk, Record};
use super::cursor::JfrString;
use super::header::{Chunks, HEADER_BYTES, Header, is_of_a_newer_format};
use super::incompleteness;
use crate::formats::Source;
use crate::formats::input::buffer::Buffer;
use crate::formats::input::file_part::{FilePart, WHOLE_FILE};

/// Each event with its field.
const SECRETS: [(&str, &str); 4] = [
    ("jdk.InitialEnvironmentVariable", "value"),
    ("jdk.InitialSystemProperty", "value"),
    ("jdk.SystemProcess", "commandLine"),
    ("jdk.ProcessStart", "command"),
];

/// Every character becomes `*` where it stands, since a chunk's offsets and sizes must not change.
/// What a JVM left half written cannot be searched, and nothing reads it, so it becomes zeros.
pub fn mask_secrets(recording: &Path) -> io::Result<()> {
    let file = File::options().read(true).write(true).open(recording)?;
    let source = Source::of_file(FilePart { file: &file, range: WHOLE_FILE, progress: &|_| {} });
    let mut chunks = Chunks::new(source.map_err(|problem| io::Error::other(problem.to_string()))?);
    let (mut buffer, mut searched, mut outcome) = (Buffer::default(), HEADER_BYTES as u64, Ok(()));
    while let Some((header, unread)) = chunks.next(&mut buffer) {
        unread.iter().try_for_each(|events| buffer.append(events))?;
        outcome = outcome.and(mask_chunk(&file, &buffer, header));
        searched = header.file_offset + buffer.len() as u64;
        buffer.truncate(0);
    }
    match chunks.problem {
        Some(problem) if is_of_a_newer_format(&buffer) => Err(io::Error::other(problem.to_string())),
        Some(_) => outcome.and(erase(&file, searched..file.metadata()?.len())),
        None => outcome,
    }
}

fn mask_chunk(file: &File, bytes: &[u8], header: Header) -> io::Result<()> {
    let at = |position: usize| header.file_offset + position as u64;
    let index =
        |with_constants| Chunk::index(bytes, header, with_constants, |event| secret_of(event).is_some());
    let has_secrets = |chunk: &Chunk| chunk.events(0, 1).next().is_some();
    let indexed = index(false).and_then(|chunk| if has_secrets(&chunk) { index(true) } else { Ok(chunk) });
    for (place, is_varints) in indexed.iter().flat_map(secrets_in) {
        write_at(file, at(place.start), &masked(&bytes[place], is_varints)[..])?;
    }
    match indexed.map_or_else(Some, |chunk| chunk.damage) {
        None => Ok(()),
        Some(damage) if incompleteness(bytes, &header).is_some() => {
            erase(file, at(damage.offset.max(HEADER_BYTES))..at(bytes.len()))
        }
        // Another tool may still read a whole chunk.
        Some(damage) => Err(io::Error::other(damage.cause)),
    }
}

fn secrets_in<'c>(chunk: &'c Chunk) -> impl Iterator<Item = (Range<usize>, bool)> + 'c {
    chunk
        .events(0, 1)
        .filter_map(|(kind, event)| text_of(chunk, &event?, secret_of(&chunk.metadata.types[kind].name)?))
}

fn erase(file: &File, range: Range<u64>) -> io::Result<()> {
    write_at(file, range.start, io::repeat(0).take(range.end.saturating_sub(range.start)))
}

fn write_at(mut file: &File, position: u64, mut bytes: impl Read) -> io::Result<()> {
    file.seek(SeekFrom::Start(position))?;
    io::copy(&mut bytes, &mut file).map(drop)
}

fn secret_of(event: &str) -> Option<&'static str> {
    SECRETS.iter().find(|row| row.0 == event).map(|row| row.1)
}

/// Where a string's characters are, and whether each is a varint.
fn text_of(chunk: &Chunk, event: &Record, field: &str) -> Option<(Range<usize>, bool)> {
    const VARINTS: u8 = 4;
    let (string_type, start) = event.value(field)?;
    let mut start = match { start }.string().ok()? {
        JfrString::Pooled(key) => chunk.constant(string_type, key)?,
        _ => start,
    };
    let mut end = start;
    end.skip_string().ok()?;
    let encoding = start.byte().ok().filter(|encoding| (3..=5).contains(encoding))?;
    start.count().ok()?;
    Some((start.position..end.position, encoding == VARINTS))
}

/// A varint keeps its length by padding.
fn masked(text: &[u8], is_varints: bool) -> Vec<u8> {
    const CONTINUES: u8 = 0x80;
    if !is_varints {
        return vec![b'*'; text.len()];
    }
    let characters = text.split_inclusive(|byte| byte & CONTINUES == 0);
    let masked = |(index, byte): (usize, &u8)| byte & CONTINUES | if index == 0 { b'*' } else { 0 };
    characters.flat_map(|character| character.iter().enumerate().map(masked)).collect()
}
