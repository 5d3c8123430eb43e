//! Files of perf's that are known only so as to say how to get a readable one.

use super::{before, frames};
use crate::formats::{Problem, Source};
use crate::model::{Needs, Run};

pub fn recognises_recording(head: &[u8]) -> bool {
    head.starts_with(b"PERFILE2")
}

pub fn refuse_recording(_: Source, _: Needs) -> Result<Run, Problem> {
    Err(Problem::Whole("this is perf's own file; read it with `perf script -i FILE | hotseam top -`".into()))
}

/// A tab, and an address that ends where perf's columns for it do.
fn is_frame_of_a_stack(line: &str) -> bool {
    let columns = line.strip_prefix('\t').and_then(|line| line.split_at_checked(frames::ADDRESS_COLUMNS));
    columns.is_some_and(|(address, rest)| {
        rest.starts_with(' ') && u64::from_str_radix(address.trim_start(), 16).is_ok()
    })
}

/// A command, a thread, an address and a symbol.
fn is_sample_without_a_stack(line: &str) -> bool {
    let mut words = line.split_whitespace().skip_while(|word| word.parse::<u32>().is_err()).skip(1);
    line.starts_with(' ')
        && words.next().is_some_and(|word| word.len() > 5 && frames::is_aligned(before(line, word), word))
        && words.next().is_some_and(|symbol| frames::address(symbol).is_none())
}

/// Frames with no header that can be read. `java 4242` alone would pass for a folded stack.
pub fn recognises_too_few_fields(head: &[u8]) -> bool {
    let text = String::from_utf8_lossy(head);
    let lines = text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let frames =
        lines.clone().filter(|line| is_frame_of_a_stack(line) || is_sample_without_a_stack(line)).count();
    frames > 0 && 2 * frames >= lines.count()
}

pub fn refuse_too_few_fields(_: Source, _: Needs) -> Result<Run, Problem> {
    Err(Problem::Whole(
        "this text of `perf script` has too few fields to tell where a sample begins; leave -F out, or give it comm, tid and time too".into(),
    ))
}
