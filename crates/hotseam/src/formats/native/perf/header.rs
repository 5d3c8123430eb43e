//! The line that begins a sample: `command pid[/tid] [cpu] time: period event: …`, of which most may be missing.

use super::frames;
use crate::model::{SECOND, Time};

#[derive(Debug, Default, PartialEq)]
pub struct Header<'l> {
    /// It may hold spaces, digits and colons, so the fields are found from the time or the event.
    pub command: &'l str,
    pub thread: u64,
    pub time: Option<Time>,
    pub period: Option<u64>,
    pub event: &'l str,
    /// The only frame, or a tracepoint's arguments.
    pub rest: &'l str,
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.bytes().position(|byte| byte <= b' ').unwrap_or(text.len()));
    (word, rest.trim_ascii_start())
}

fn last_word(text: &str) -> (&str, &str) {
    let (rest, word) =
        text.split_at(text.bytes().rposition(|byte| byte <= b' ').map_or(0, |space| space + 1));
    (rest.trim_ascii_end(), word)
}

fn time(word: &str) -> Option<Time> {
    let (seconds, fraction) = word.split_once(['.', ','])?;
    let nanoseconds =
        Time::from(fraction.parse::<u32>().ok()?) * 10i64.pow(9u32.checked_sub(fraction.len() as u32)?);
    Some(Time::from(seconds.parse::<u32>().ok()?) * SECOND + nanoseconds)
}

/// The command and the thread, from the text before the time or the event.
fn task(text: &str) -> Option<(&str, u64)> {
    let (before, word) = last_word(text);
    // `-F +misc` adds letters for the processor's mode.
    let text = if word.bytes().all(|mode| b"KUHGgMESp".contains(&mode)) { before } else { text };
    let (before, word) = last_word(text);
    let has_cpu = word
        .strip_prefix('[')
        .and_then(|cpu| cpu.strip_suffix(']'))
        .is_some_and(|cpu| cpu.parse::<i32>().is_ok());
    let (command, ids) = if has_cpu { last_word(before) } else { (before, word) };
    let (pid, tid) = ids.split_once('/').unwrap_or((ids, ids));
    pid.parse::<i32>().ok().filter(|_| !command.is_empty())?;
    Some((command, tid.parse::<i32>().ok()? as u64))
}

/// `cycles:u`, `cpu/event=0x3c/` or `sched:sched_switch`, but not a word of a sentence or half a method's name.
fn is_event(word: &str) -> bool {
    let is_raw = || word.strip_prefix('r').is_some_and(|code| u64::from_str_radix(code, 16).is_ok());
    !word.ends_with(':')
        && (word.contains(['_', '-', '/'])
            || word.starts_with(|c: char| c.is_ascii_lowercase()) && word.contains([':', '.'])
            || matches!(word, "cycles" | "instructions" | "branches" | "faults" | "cs" | "migrations")
            || is_raw())
}

/// A header with no time. A period fills ten columns or more, which tells it from a thread.
fn untimed<'l>(before: &'l str, event: &'l str, rest: &'l str) -> Option<Header<'l>> {
    // With so little to go by, anything but a frame after the event is more likely a sentence.
    let is_frame =
        || frames::looks_like_frame(rest) || frames::address(rest).is_some_and(|(at, _)| at.len() > 3);
    (is_event(event) && (rest.is_empty() || is_frame())).then_some(())?;
    let (earlier, word) = last_word(before);
    let period = word.parse().ok().filter(|_| before.len() - earlier.len() > 10 && task(earlier).is_some());
    let (command, thread) = task(if period.is_some() { earlier } else { before })?;
    // What ends in a colon is a time whose command or thread is missing.
    (!command.ends_with(':')).then_some(Header { command, thread, time: None, period, event, rest })
}

pub fn parse(line: &str) -> Option<Header<'_>> {
    let bytes = line.as_bytes();
    let mut ends = memchr::memchr_iter(b':', bytes)
        .filter(|&at| bytes.get(at + 1).is_none_or(|&next| next <= b' '))
        .take(4);
    ends.find_map(|end| {
        let ((before, word), after) = (last_word(&line[..end]), line[end + 1..].trim_ascii_start());
        let Some(time) = time(word) else { return untimed(before, word, after) };
        let (command, thread) = task(before)?;
        let (word, rest) = first_word(after);
        // An address may be all digits too, but it fills more columns.
        let columns = line.len() - (end + 1) - after.len() + word.len();
        let period = word.parse().ok().filter(|_| {
            first_word(rest).0.ends_with(':')
                || columns <= frames::ADDRESS_COLUMNS && (rest.is_empty() || frames::address(rest).is_some())
        });
        let after = if period.is_some() { rest } else { after };
        let (word, after_word) = first_word(after);
        let (event, rest) = match word.strip_suffix(':') {
            Some(event) => (event, after_word),
            None if word.is_empty()
                || word.starts_with("PERF_RECORD")
                || frames::address(after).is_some() =>
            {
                ("", after)
            }
            None => return None,
        };
        Some(Header { command, thread, time: Some(time), period, event, rest })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_may_look_like_the_other_fields() {
        let full = Header {
            command: "GC Thread: 2",
            thread: 8,
            time: Some(12_500_000_000),
            period: Some(250),
            event: "cycles:u",
            rest: "",
        };
        assert_eq!(parse("GC Thread: 2  7/8  [001] 12,500000:   250 cycles:u:"), Some(full));
        assert_eq!(
            parse("kworker/u8:2 15 cpu-clock:"),
            Some(Header { command: "kworker/u8:2", thread: 15, event: "cpu-clock", ..Header::default() })
        );
        assert_eq!(
            parse("a 1 2.0: sched:sched_switch: prev=3").map(|header| (header.event, header.rest)),
            Some(("sched:sched_switch", "prev=3"))
        );
        assert_eq!(parse("Processed 12 events: 3 were lost"), None);
    }
}
