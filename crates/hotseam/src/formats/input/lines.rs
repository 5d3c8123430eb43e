//! Text a line at a time, without line ends, colour codes and blank lines.

use std::borrow::Cow;

use super::segments::Segments;
use crate::formats::{Problem, Source};
use crate::model::Run;

/// What became of the lines of a text, or of a segment of it.
#[derive(Default)]
pub struct Tally {
    lines: u64,
    pub skipped: u64,
    first_skipped: u64,
    pub failure: Option<std::io::Error>,
}

impl Tally {
    pub fn count(&mut self, is_skipped: bool) {
        self.continue_with(Self { lines: 1, skipped: is_skipped.into(), first_skipped: 1, failure: None });
    }

    fn continue_with(&mut self, next: Self) {
        if self.skipped == 0 {
            self.first_skipped = self.lines + next.first_skipped;
        }
        self.lines += next.lines;
        self.skipped += next.skipped;
    }

    pub fn report(self, run: &mut Run) {
        if let Some(error) = self.failure {
            run.warn(format!("line {}: {error}; the lines before it were read", self.lines.max(1)));
        }
        let first = self.first_skipped;
        run.count_loss(
            self.skipped,
            &format!("lines that were skipped because they are cut or garbled, the first being line {first}"),
        );
    }
}

/// A lone carriage return ends a line too: a progress bar leaves one before whatever is printed next.
pub fn plain_text(bytes: &[u8]) -> Cow<'_, str> {
    let mut text = std::str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
    if memchr::memchr2(0x1b, b'\r', bytes).is_none() {
        return text;
    }
    if memchr::memchr_iter(b'\r', bytes).any(|at| bytes.get(at + 1) != Some(&b'\n')) {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    if memchr::memchr(0x1b, bytes).is_some() {
        text = anstream::adapter::strip_str(&text).to_string().into();
    }
    text
}

/// What a reader makes of one line.
pub enum LineOutcome {
    Read,
    Skipped,
    /// The whole input is refused, for this cause.
    Refused(String),
}

impl From<Option<()>> for LineOutcome {
    fn from(read: Option<()>) -> Self {
        read.map_or(Self::Skipped, |()| Self::Read)
    }
}

/// A line's number in its segment, and why the input is refused.
pub type Refusal = (u64, String);

/// `read_line` gets each line trimmed.
#[inline]
pub fn read_lines<'t>(
    text: &'t str,
    mut read_line: impl FnMut(&'t str) -> LineOutcome,
) -> Result<Tally, Refusal> {
    let (mut tally, mut start) = (Tally::default(), 0);
    for end in
        memchr::memchr_iter(b'\n', text.as_bytes()).chain((!text.ends_with('\n')).then_some(text.len()))
    {
        let line = text[std::mem::replace(&mut start, end + 1)..end].trim_ascii();
        tally.lines += 1;
        match if line.is_empty() { LineOutcome::Read } else { read_line(line) } {
            LineOutcome::Read => {}
            LineOutcome::Skipped if tally.skipped == 0 => {
                (tally.skipped, tally.first_skipped) = (1, tally.lines)
            }
            LineOutcome::Skipped => tally.skipped += 1,
            LineOutcome::Refused(cause) => return Err((tally.lines, cause)),
        }
    }
    Ok(tally)
}

pub fn last_line_start(bytes: &[u8]) -> Option<usize> {
    memchr::memrchr(b'\n', bytes).map(|end| end + 1)
}

/// `read_line` returns `None` for a line that it cannot read.
pub fn for_each_line(source: Source, mut read_line: impl FnMut(&str) -> Option<()>) -> Tally {
    let (mut segments, mut buffer, mut tally) = (Segments::new(source), Default::default(), Tally::default());
    while segments.next(&mut buffer, last_line_start).is_some() {
        tally.continue_with(
            read_lines(&plain_text(&buffer), |line| read_line(line).into()).unwrap_or_default(),
        );
    }
    Tally { failure: segments.failure, ..tally }
}

/// Parses segments on every core, and merges them in order.
pub fn in_parallel<Parsed: Send>(
    source: Source,
    last_start: fn(&[u8]) -> Option<usize>,
    parse: impl Fn(&str) -> Result<(Parsed, Tally), Refusal> + Sync,
    mut merge: impl FnMut(Parsed) + Send,
) -> Result<Tally, Problem> {
    let pipeline = source.pipeline.clone();
    let (mut segments, mut tally, refusal) =
        (Segments::new(source), Tally::default(), std::sync::OnceLock::new());
    pipeline.for_each_segment(
        |buffer| if refusal.get().is_some() { None } else { segments.next(buffer, last_start) },
        |bytes, ()| parse(&plain_text(bytes)),
        |segment| match segment {
            Ok((parsed, lines)) => {
                merge(parsed);
                tally.continue_with(lines);
            }
            Err((line, cause)) => drop(refusal.set(format!("line {}: {cause}", tally.lines + line))),
        },
    );
    refusal
        .into_inner()
        .map_or(Ok(Tally { failure: segments.failure, ..tally }), |cause| Err(Problem::Whole(cause)))
}
