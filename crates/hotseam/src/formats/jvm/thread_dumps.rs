//! Thread dumps, as `jstack`, `jcmd PID Thread.print` and `kill -3` print them, among any other output.
//!
//! ```text
//! 2026-03-01 12:00:07
//! Full thread dump OpenJDK 64-Bit Server VM (17.0.15+6 mixed mode, sharing):
//!
//! "main" #1 prio=5 os_prio=0 cpu=91.32ms elapsed=3.10s tid=0x00007f0c nid=0x1a2b waiting on condition  [0x00007f0d]
//!    java.lang.Thread.State: TIMED_WAITING (sleeping)
//!         at java.lang.Thread.sleep(java.base@17.0.15/Native Method)
//! ```

use std::num::NonZeroU32;

use crate::formats::input::lines::for_each_line;
use crate::formats::{Problem, Source};
use crate::model::{
    Frame, FrameId, Metric, Needs, NodeId, Process, Run, Sample, Sampler, State, Thread, Time, Unit,
    jvm_names,
};

const BANNER: &str = "Full thread dump ";

pub fn recognises(head: &[u8]) -> bool {
    String::from_utf8_lossy(head).lines().any(|line| line.trim_start().starts_with(BANNER))
}

pub fn read(source: Source, _: Needs) -> Result<Run, Problem> {
    let mut reader = Reader::default();
    let losses = for_each_line(source, |line| {
        reader.read_line(line);
        Some(())
    });
    reader.end_thread();
    let Reader { mut run, mut process, samples, is_undated, .. } = reader;
    if samples.is_empty() {
        return Err(Problem::Whole("is a thread dump in which no thread has a stack".into()));
    }
    let stacks = run.intern_metric(Metric { name: "stacks".into(), unit: Unit::Samples, rank: 1 });
    let series = process.series_mut(stacks, Sampler::ThreadDumps);
    (series.samples, series.timed) = (samples, !is_undated);
    if is_undated {
        run.warn("a thread dump lacks the date on the line above it, so stacks are counted and not timed");
    }
    losses.report(&mut run);
    run.processes.push(process);
    Ok(run)
}

#[derive(Default)]
struct Reader {
    run: Run,
    process: Process,
    samples: Vec<Sample>,
    last_date: Option<Time>,
    dump_time: Time,
    is_undated: bool,
    thread: Option<Sample>,
    /// Innermost first.
    frames: Vec<FrameId>,
}

impl Reader {
    fn read_line(&mut self, line: &str) {
        if let Some(call) = line.strip_prefix("at ") {
            self.frame(call);
        } else if let Some(state) = line.strip_prefix("java.lang.Thread.State: ") {
            self.thread.iter_mut().for_each(|thread| thread.state = state_named(state));
        } else if let Some(header) = line.strip_prefix('"') {
            self.end_thread();
            self.thread = self.start_thread(header);
        } else if let Some(jvm) = line.strip_prefix(BANNER) {
            self.end_thread();
            self.process.jvm.version =
                jvm.split_once('(').and_then(|(_, rest)| rest.split(' ').next()).map(String::from);
            let date = self.last_date.take();
            self.is_undated |= date.is_none();
            // Dates are to the second. A nanosecond keeps the dumps of one second apart.
            let in_same_second = |date: &Time| (0..crate::model::SECOND).contains(&(self.dump_time - date));
            self.dump_time =
                date.map_or(0, |date| if in_same_second(&date) { self.dump_time + 1 } else { date });
        } else if line.starts_with("JNI global ref") {
            self.end_thread();
        } else if let Some(date) = date_in(line) {
            self.last_date = Some(date);
        }
    }

    /// The report of a deadlock names threads again, without an id.
    fn start_thread(&mut self, header: &str) -> Option<Sample> {
        let (name, details) = header.rsplit_once("\" ")?;
        let word = |prefix| details.split(' ').find_map(|word| word.strip_prefix(prefix));
        let nid = word("nid=")?;
        let os_id =
            nid.strip_prefix("0x").map_or_else(|| nid.parse(), |hex| u64::from_str_radix(hex, 16)).ok()?;
        let entry =
            self.process.threads.entry((os_id, word("#").and_then(|id| id.parse().ok()).unwrap_or(0)));
        let thread = entry.index() as u32;
        entry.or_insert(Thread::named(name));
        Some(Sample { thread, ..Sample::at(self.dump_time, 1.0) })
    }

    fn frame(&mut self, call: &str) {
        let (Some(thread), Some((name, place))) = (&mut self.thread, call.split_once('(')) else { return };
        if self.frames.is_empty() && thread.state == State::Running && place.ends_with("Native Method)") {
            thread.state = State::Native;
        }
        let place = place.rsplit('/').next().and_then(|place| place.trim_end_matches(')').rsplit_once(':'));
        let line = place.and_then(|(_, line)| line.parse::<NonZeroU32>().ok());
        self.process
            .jvm
            .source_files
            .extend(place.map(|(file, _)| (jvm_names::split(name).0.into(), file.into())));
        let function = self.run.symbols.jvm_method(name, "");
        self.frames.push(self.run.symbols.intern_frame(Frame { line, ..Frame::of(function) }));
    }

    fn end_thread(&mut self) {
        let node =
            self.frames.drain(..).rev().fold(NodeId::ROOT, |node, frame| self.run.tree.child(node, frame));
        self.samples
            .extend(self.thread.take().filter(|_| node != NodeId::ROOT).map(|seen| Sample { node, ..seen }));
    }
}

/// It is in the JVM's time zone, which only matters between dumps.
fn date_in(line: &str) -> Option<Time> {
    let date = jiff::civil::DateTime::strptime("%F %T", line)
        .ok()
        .filter(|date| (1970..2100).contains(&date.year()))?;
    date.to_zoned(jiff::tz::TimeZone::UTC).ok()?.timestamp().as_nanosecond().try_into().ok()
}

fn state_named(state: &str) -> State {
    match state {
        "RUNNABLE" => State::Running,
        "TIMED_WAITING (sleeping)" => State::Sleep,
        _ if state.starts_with("BLOCKED") => State::Lock,
        _ => State::Idle,
    }
}
