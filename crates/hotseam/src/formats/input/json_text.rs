//! A JSON document among other output.

use std::borrow::Cow;

use memchr::memmem;
use serde::de::DeserializeOwned;

use super::lines;
use crate::formats::{Problem, Source};
use crate::model::Run;

/// What follows each `"key":`.
pub fn values_of<'t>(text: &'t [u8], key: &'t str) -> impl Iterator<Item = &'t [u8]> {
    memmem::find_iter(text, key).filter_map(move |at| {
        let rest = text[at + key.len()..].strip_prefix(b"\"").filter(|_| text[..at].ends_with(b"\""))?;
        Some(rest.trim_ascii_start().strip_prefix(b":")?.trim_ascii_start())
    })
}

/// The text from the first line that opens an object or a list of objects, passing over the lines of a log in JSON.
pub fn document(text: &[u8], is_wanted: fn(&[u8]) -> bool) -> Option<&[u8]> {
    let line_starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', text).map(|end| end + 1));
    let mut rests = line_starts.map(|at| &text[at..]);
    rests.find_map(|rest| {
        let line = rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())].trim_ascii();
        let next = || rest.trim_ascii_start()[1..].trim_ascii_start().first();
        let opens = line.starts_with(b"[") && next() == Some(&b'{')
            || line.starts_with(b"{") && next() == Some(&b'"');
        let is_other = || !is_wanted(line) && serde_json::from_slice::<serde::de::IgnoredAny>(line).is_ok();
        (opens && !is_other()).then(|| rest.trim_ascii_start())
    })
}

/// No token spans lines, so a line's first token tells.
fn may_be_json(line: &[u8]) -> bool {
    let Some(start) = line.iter().position(|byte| !b"[]{},: \t\r".contains(byte)) else { return true };
    let scalar = || line[start..].split(|byte| b"]},".contains(byte)).next().unwrap_or_default();
    line[start] == b'"' || serde_json::from_slice::<serde::de::IgnoredAny>(scalar()).is_ok()
}

/// Other output is blanked and not removed, which keeps the line numbers of errors right.
pub fn read(source: Source, is_wanted: fn(&[u8]) -> bool, run: &mut Run) -> Result<Vec<u8>, Problem> {
    let mut bytes = source.read_whole()?;
    if let Cow::Owned(plain) = lines::plain_text(&bytes) {
        bytes = plain.into_bytes();
    }
    let start = document(&bytes, is_wanted).map_or(0, |document| bytes.len() - document.len());
    bytes[..start].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    let (mut start, mut tally) = (0, lines::Tally::default());
    while start < bytes.len() {
        let end = memchr::memchr(b'\n', &bytes[start..]).map_or(bytes.len(), |length| start + length);
        let line = &mut bytes[std::mem::replace(&mut start, end + 1)..end];
        let is_skipped = !may_be_json(line);
        if is_skipped {
            line.fill(b' ');
        }
        tally.count(is_skipped);
    }
    tally.report(run);
    Ok(bytes)
}

/// For a format that is of no use in part.
pub fn parse<T: DeserializeOwned>(
    source: Source,
    is_wanted: fn(&[u8]) -> bool,
    run: &mut Run,
) -> Result<T, Problem> {
    serde_json::from_slice(&read(source, is_wanted, run)?)
        .map_err(|error| Problem::Whole(format!("it is cut short or damaged: {error}")))
}
