//! Overwrites the secrets in a recording. hotseam asks for none, but JFR merges the settings of all that run at once.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;

use positioned_io::WriteAt;

use super::chunk::{Chunk, Record};
use super::cursor::JfrString;
use super::header::Chunks;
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
pub fn mask_secrets(recording: &Path) -> io::Result<()> {
    let file = File::options().read(true).write(true).open(recording)?;
    let source = Source::of_file(FilePart { file: &file, range: WHOLE_FILE, progress: &|_| {} });
    let mut chunks = Chunks::new(source.map_err(|problem| io::Error::other(problem.to_string()))?);
    let (mut buffer, mut target) = (Buffer::default(), file.try_clone()?);
    while let Some((header, unread)) = chunks.next(&mut buffer) {
        unread.iter().try_for_each(|events| buffer.append(events))?;
        let index = |with_constants| {
            Chunk::index(&buffer, header, with_constants, |event| secret_of(event).is_some())
        };
        let has_secrets = index(false).is_ok_and(|chunk| chunk.events(0, 1).next().is_some());
        if let Some(Ok(chunk)) = has_secrets.then(|| index(true)) {
            for (type_index, event) in chunk.events(0, 1) {
                let field = secret_of(&chunk.metadata.types[type_index].name);
                if let Some((place, is_varints)) =
                    event.zip(field).and_then(|(event, field)| text_of(&chunk, &event, field))
                {
                    target.write_all_at(
                        header.file_offset + place.start as u64,
                        &masked(&buffer[place], is_varints),
                    )?;
                }
            }
        }
        buffer.truncate(0);
    }
    Ok(())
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
