//! The text of `perf script`. A sample runs from its header to the next, so blank lines do not matter.

mod frames;
mod header;
pub mod refused;

use self::header::Header;
use crate::formats::input::lines::{self, LineOutcome, Refusal, Tally};
use crate::formats::input::stacks::{MAX_DEPTH, too_deep};
use crate::formats::{Problem, Source};
use crate::model::{
    Frame, FrameId, Map, Metric, MetricId, Needs, NodeId, OrderedMap, Process, Run, Runtime, Sample, Sampler,
    Thread, Time, Unit, measures,
};

/// The text before a part of it.
fn before<'t>(text: &'t str, part: &str) -> &'t str {
    &text[..part.as_ptr().addr() - text.as_ptr().addr()]
}

fn is_frame(text: &str, line: &str) -> bool {
    frames::looks_like_frame(line) || frames::is_aligned(before(text, line), line)
}

pub fn recognises(head: &[u8]) -> bool {
    let text = String::from_utf8_lossy(head);
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty()).peekable();
    // `--header` can fill the whole head on a large machine.
    text.starts_with("# ========")
        && text.contains("# perf version")
        && lines.clone().all(|line| line.starts_with('#'))
        || std::iter::from_fn(|| Some((lines.next()?, lines.peek().copied()))).any(|(line, next)| {
            header::parse(line).is_some_and(|header| {
                header.time.is_some() && header.period.is_some() && !header.event.is_empty()
                    || next.into_iter().chain([header.rest]).any(|line| is_frame(&text, line))
            })
        })
}

fn last_header_start(bytes: &[u8]) -> Option<usize> {
    let mut breaks = memchr::memrchr_iter(b'\n', bytes);
    let mut end = breaks.next()?;
    breaks
        .find(|&start| {
            header::parse(lines::plain_text(&bytes[start..std::mem::replace(&mut end, start)]).trim_ascii())
                .is_some()
        })
        .map(|start| start + 1)
}

/// The first and last time of each event.
type Spans = OrderedMap<String, (Time, Time)>;

/// The metrics of an event's periods and of its count, and its span.
type EventMetrics = (Option<MetricId>, MetricId, (Time, Time));

#[derive(Default)]
struct Segment<'t> {
    text: &'t str,
    run: Run,
    process: Process,
    needs: Needs,
    /// The sample being read, and its frames from the leaf up.
    header: Option<Header<'t>>,
    stack: Vec<FrameId>,
    /// Lines repeat, so each is parsed once. Its frames are a range of `known_frames`.
    known_lines: Map<&'t str, (u32, u32)>,
    known_frames: Vec<FrameId>,
    roots: Map<&'t str, NodeId>,
    events: OrderedMap<(&'t str, bool), EventMetrics>,
}

impl<'t> Segment<'t> {
    #[inline]
    fn read_line(&mut self, line: &'t str) -> LineOutcome {
        if self.stack.len() > MAX_DEPTH {
            return LineOutcome::Refused(too_deep());
        }
        if let Some(&(start, end)) = self.known_lines.get(line) {
            self.stack.extend_from_slice(&self.known_frames[start as usize..end as usize]);
        } else if let Some(header) = header::parse(line).filter(|_| !line.starts_with('#')) {
            self.end_sample();
            self.header = Some(header).filter(|header| {
                !header.rest.starts_with("PERF_RECORD") && !header.event.starts_with("PERF_RECORD")
            });
        } else if !line.starts_with('#') {
            return self.header.is_some().then(|| self.add_frames(line)).flatten().into();
        }
        LineOutcome::Read
    }

    fn add_frames(&mut self, line: &'t str) -> Option<()> {
        let is_indented = before(self.text, line).ends_with([' ', '\t']);
        let frames = if is_frame(self.text, line) || is_indented && frames::has_module(line) {
            frames::parse(line, &mut self.run.symbols, self.needs.frame_detail)?
        } else {
            (frames::is_source_note(line) && (is_indented || line.starts_with('|'))).then(Vec::new)?
        };
        let start = self.known_frames.len() as u32;
        self.stack.extend(&frames);
        self.known_frames.extend(frames);
        self.known_lines.insert(line, (start, self.known_frames.len() as u32));
        Some(())
    }

    fn end_sample(&mut self) {
        let Some(Header { command, thread, time, period, event, rest }) = self.header.take() else {
            return self.stack.clear();
        };
        if self.stack.is_empty() && !rest.is_empty() {
            self.hear_lone_frame(rest);
        }
        let (run, process) = (&mut self.run, &mut self.process);
        let root = *self.roots.entry(command).or_insert_with(|| {
            process.runtime = Runtime::Other;
            process.program.get_or_insert_with(|| command.into());
            let function = run.symbols.native_function(command, None);
            run.tree.child(NodeId::ROOT, run.symbols.intern_frame(Frame::of(function)))
        });
        let node = self.stack.drain(..).rev().fold(root, |node, frame| run.tree.child(node, frame));
        let (weighted, counted, span) = self
            .events
            .entry((event, period.is_some()))
            .or_insert_with(|| metrics(run, event, period.is_some()));
        *span = time.map_or(*span, |time| (span.0.min(time), span.1.max(time)));

        let timed = self.needs.timeline || self.needs.threads;
        let mut sample = Sample::of(node, 1.0);
        if timed {
            let entry = process.threads.entry((thread, root_key(command)));
            (sample.thread, sample.time) = (entry.index() as u32, time.unwrap_or(0));
            entry.or_insert_with(|| Thread::named(format!("{command} {}", thread as i64)));
        }
        for (metric, value) in weighted.zip(period).into_iter().chain([(*counted, 1)]) {
            let series = process.series_mut(metric, Sampler::Perf);
            series.timed = timed;
            series.samples.push(Sample { value: value as f64, ..sample });
        }
    }

    fn hear_lone_frame(&mut self, line: &'t str) {
        match self.known_lines.get(line) {
            Some(&(start, end)) => {
                self.stack.extend_from_slice(&self.known_frames[start as usize..end as usize])
            }
            None => drop(self.add_frames(line)),
        }
    }
}

/// A thread changes its command when it runs another program or names itself.
fn root_key(command: &str) -> u64 {
    std::hash::BuildHasher::hash_one(&foldhash::fast::FixedState::default(), command)
}

fn metrics(run: &mut Run, event: &str, has_period: bool) -> EventMetrics {
    let mut intern = |name: String, unit, rank| run.intern_metric(Metric { name, unit, rank });
    let is_clock = event.starts_with("cpu-clock") || event.starts_with("task-clock");
    let name = if event.is_empty() { "period" } else { event };
    let weighted =
        has_period.then(|| intern(name.into(), if is_clock { Unit::Nanoseconds } else { Unit::Unknown }, 0));
    let counted = intern(
        format!("{event} {}", measures::SAMPLES).trim_start().into(),
        Unit::Samples,
        u32::from(has_period),
    );
    (weighted, counted, (Time::MAX, Time::MIN))
}

fn parse(text: &str, needs: Needs) -> Result<((Run, Spans), Tally), Refusal> {
    let mut segment = Segment { text, needs, ..Segment::default() };
    let tally = lines::read_lines(text, |line| segment.read_line(line))?;
    segment.end_sample();
    segment.process.series.values_mut().filter(|series| !series.timed).for_each(|series| series.compact());
    segment.run.processes.push(segment.process);
    Ok((
        (
            segment.run,
            segment.events.iter().map(|((event, _), (.., span))| (event.to_string(), *span)).collect(),
        ),
        tally,
    ))
}

pub fn read(source: Source, needs: Needs) -> Result<Run, Problem> {
    let (mut run, mut spans) = (Run::default(), Spans::default());
    let join = |a: (Time, Time), b: (Time, Time)| (a.0.min(b.0), a.1.max(b.1));
    let merge = |(segment, events): (Run, Spans)| {
        run.absorb(segment, |_, _| Some(0));
        events.into_iter().for_each(|(event, span)| {
            _ = spans.entry(event).and_modify(|known| *known = join(*known, span)).or_insert(span)
        });
    };
    let tally = lines::in_parallel(source, last_header_start, |text| parse(text, needs), merge)?;
    let whole = spans.values().copied().reduce(join).filter(|(start, end)| start <= end);
    run.processes.iter_mut().for_each(|process| process.spans.extend(whole));
    join_respelled_events(&mut run, &mut spans);
    if spans.len() > 1 {
        let events = Vec::from_iter(spans.keys().map(String::as_str)).join(", ");
        run.warn(format!("it has several events, which are never added ({events}); --metric chooses one"));
    }
    tally.report(&mut run);
    Ok(run)
}

/// perf adds `:u` by itself when it may not see the kernel. So where `cycles` and `cycles:u` were never on together,
/// they are one event of joined recordings.
fn join_respelled_events(run: &mut Run, spans: &mut Spans) {
    let is_respelled = |event: &&String| {
        let (own, bare) = (spans[*event], event.strip_suffix(":u").and_then(|bare| spans.get(bare)));
        bare.is_some_and(|bare| bare.0 <= bare.1 && (own.1 < bare.0 || bare.1 < own.0))
    };
    for event in Vec::from_iter(spans.keys().filter(is_respelled).cloned()) {
        spans.shift_remove(&event);
        for metric in &mut run.metrics {
            if metric.name.split(' ').next() == Some(&event) {
                metric.name = metric.name.replacen(":u", "", 1);
            }
        }
        run.join_equal_metrics();
    }
}
