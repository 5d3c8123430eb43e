//! The line that begins a sample: `command pid[/tid] [cpu] time: period event: …`, of which most may be missing.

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
    !word.ends_with(':')
        && (word.starts_with(|c: char| c.is_ascii_lowercase()) || word.contains(['_', '-', '/']))
}

pub fn parse(line: &str) -> Option<Header<'_>> {
    let bytes = line.as_bytes();
    let mut ends = memchr::memchr_iter(b':', bytes)
        .filter(|&at| bytes.get(at + 1).is_none_or(|&next| next <= b' '))
        .take(4);
    ends.find_map(|end| {
        let ((before, word), after) = (last_word(&line[..end]), line[end + 1..].trim_ascii_start());
        let ((command, thread), time) = (task(before)?, time(word));
        if time.is_none() {
            // With so little to go by, anything after the event is more likely a sentence.
            let is_sample = is_event(word) && (after.is_empty() || super::frames::looks_like_frame(after));
            return is_sample.then_some(Header {
                command,
                thread,
                event: word,
                rest: after,
                ..Header::default()
            });
        }
        let (word, rest) = first_word(after);
        let period = word.parse().ok().filter(|_| rest.is_empty() || first_word(rest).0.ends_with(':'));
        let (word, after_word) = first_word(if period.is_some() { rest } else { after });
        let (event, rest) = word
            .strip_suffix(':')
            .map_or(("", if period.is_some() { rest } else { after }), |event| (event, after_word));
        Some(Header { command, thread, time, period, event, rest })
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
