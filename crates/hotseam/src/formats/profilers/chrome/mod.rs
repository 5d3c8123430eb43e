//! Chrome's trace events: spans as time and calls, and samples.

mod events;
mod samples;
mod spans;

use std::borrow::Cow;

use serde::de::DeserializeSeed;

use self::events::{Event, Listed, ThreadKey, Trace};
use self::samples::Samples;
use self::spans::{Edge, Faults, Span, Track};
use crate::formats::input::demangle::demangle;
use crate::formats::input::json_text;
use crate::formats::{Problem, Source};
use crate::model::{
    Frame, FrameId, Map, Metric, Needs, OrderedMap, OrderedSet, Process, Run, Sample, Sampler, Thread, Unit,
    measures,
};

fn is_trace(json: &[u8]) -> bool {
    if json.starts_with(b"[") {
        json_text::values_of(json, "ph").any(|phase| matches!(phase, [b'"', b'A'..=b'z', b'"', ..]))
    } else {
        json_text::values_of(json, "traceEvents").any(|events| events.starts_with(b"["))
    }
}

pub fn recognises(head: &[u8]) -> bool {
    json_text::document(head, is_trace).is_some_and(is_trace)
}

/// A writer that prints numbers in its locale gives `"dur":2,5`. That is never valid JSON, so it has one reading.
fn mend_decimal_commas(json: &mut [u8]) {
    let comma_after = |colon: usize| {
        let value = json[colon + 2..].trim_ascii_start();
        let digits = value.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (digits > 0 && matches!(value[digits..], [b',', b'0'..=b'9', ..]))
            .then(|| json.len() - value.len() + digits)
    };
    for comma in Vec::from_iter(memchr::memmem::find_iter(json, b"\":").filter_map(comma_after)) {
        json[comma] = b'.';
    }
}

/// It stands for a thread's id. Async spans belong to no thread, and would otherwise take time from its spans.
const ASYNC_THREAD: &str = "async spans";

/// An async span's category, scope and id. Only spans that share them nest.
type AsyncKey<'j> = (Cow<'j, str>, Cow<'j, str>, String);

#[derive(Default)]
struct Reader<'j> {
    run: Run,
    count: usize,
    frames: Map<Cow<'j, str>, FrameId>,
    tracks: OrderedMap<(ThreadKey<'j>, Option<AsyncKey<'j>>), Track>,
    thread_names: Map<ThreadKey<'j>, String>,
    process_names: Map<Cow<'j, str>, String>,
    samples: Samples<'j>,
    faults: Faults,
}

impl<'j> Reader<'j> {
    fn frame(&mut self, name: Cow<'j, str>) -> FrameId {
        *self.frames.entry(name).or_insert_with_key(|name| {
            let function =
                self.run.symbols.named(&demangle(if name.is_empty() { "(unnamed)" } else { name }), None);
            self.run.symbols.intern_frame(Frame::of(function))
        })
    }

    fn add(&mut self, event: Event<'j>) {
        self.count += 1;
        let (thread, name) = (event.thread(), event.name());
        match (&*event.phase, &*name) {
            ("M", "thread_name") => self.thread_names.extend(event.given_name().map(|name| (thread, name))),
            ("M", "process_name") => {
                self.process_names.extend(event.given_name().map(|name| (thread.0, name)))
            }
            ("P", _) | ("I" | "i", "CpuProfile") => self
                .samples
                .add(event)
                .unwrap_or_else(|| self.faults.add("events of samples that are damaged", self.count)),
            ("B" | "E" | "X" | "b" | "e" | "S" | "F", _) => {
                self.add_timed(&event, thread, name).unwrap_or_else(|| {
                    self.faults.add(
                        "events that were skipped because their time or length is missing or negative",
                        self.count,
                    );
                })
            }
            _ => {}
        }
    }

    fn add_timed(&mut self, event: &Event<'j>, thread: ThreadKey<'j>, name: Cow<'j, str>) -> Option<()> {
        let (number, start, is_named, frame) =
            (self.count, event.ts.nanoseconds()?, !name.is_empty(), self.frame(name));
        let key = if matches!(&*event.phase, "B" | "E" | "X") {
            (thread, None)
        } else {
            let (id, is_global) = event.id();
            let process = if is_global { "".into() } else { thread.0 };
            ((process, ASYNC_THREAD.into()), Some((event.cat.text(), event.scope.text(), id)))
        };
        let track = self.tracks.entry(key).or_default();
        match &*event.phase {
            "B" | "b" | "S" => track.edges.push((start, number, Edge::Begin(frame))),
            "E" | "e" | "F" => track.edges.push((start, number, Edge::End(is_named.then_some(frame)))),
            _ => {
                let length = event
                    .dur
                    .nanoseconds()
                    .or_else(|| event.tdur.nanoseconds())
                    .filter(|length| (0..1 << 58).contains(length))?;
                track.spans.push(Span { number, frame, start, end: start + length });
            }
        }
        Some(())
    }

    fn finish(self, listed: Listed<'j>) -> Result<Run, Problem> {
        let Self { mut run, tracks, samples, thread_names, process_names, mut faults, .. } = self;
        let mut process = Process::other("trace events");
        let mut threads = OrderedSet::default();
        for ((key, _), track) in tracks {
            let thread = threads.insert_full(key).0 as u32;
            let costs = track.nest(&mut run.tree, &mut faults).map_err(Problem::Whole)?;
            for (rank, name, unit) in
                [(0, measures::TIME, Unit::Nanoseconds), (1, measures::CALLS, Unit::Calls)]
            {
                let series = process
                    .series_mut(run.intern_metric(Metric { name: name.into(), unit, rank }), Sampler::Tracer);
                series.timed = true;
                series.samples.extend(costs.iter().map(|(&node, costs)| Sample {
                    thread,
                    ..Sample::of(node, costs[rank as usize] as f64)
                }));
            }
        }
        samples.add_to(listed, &mut run, &mut process, |key| threads.insert_full(key).0 as u32)?;
        let has_processes = threads.iter().any(|key| key.0 != threads[0].0);
        for (thread, key) in (0..).zip(threads) {
            let unnamed =
                || if key.1 == ASYNC_THREAD { ASYNC_THREAD.into() } else { format!("thread {}", key.1) };
            let mut name = thread_names.get(&key).cloned().unwrap_or_else(unnamed);
            if has_processes && !key.0.is_empty() {
                name += &format!(" of {} {}", process_names.get(&key.0).map_or("pid", String::as_str), key.0);
            }
            process.threads.insert((thread, 0), Thread::named(name));
        }
        run.processes.push(process);
        faults.0.into_iter().for_each(|(what, (count, first))| {
            run.count_loss(count, &format!("{what}, the first being event {first}"))
        });
        Ok(run)
    }
}

/// Whether the fault is a comma before a closing bracket on the last lines, as tracers that append leave one.
fn is_last_comma(bytes: &[u8], error: &serde_json::Error) -> bool {
    let mut lines = bytes.trim_ascii_end().split_inclusive(|&byte| byte == b'\n');
    let above: usize = lines.by_ref().take(error.line().saturating_sub(1)).map(<[u8]>::len).sum();
    let Some([before @ .., b']' | b'}']) = bytes.get(..above + error.column()) else { return false };
    before.trim_ascii_end().ends_with(b",") && lines.count() <= 2
}

pub fn read(source: Source, _: Needs) -> Result<Run, Problem> {
    let mut run = Run::default();
    let mut bytes = json_text::read(source, is_trace, &mut run)?;
    mend_decimal_commas(&mut bytes);
    let (mut reader, mut listed) = (Reader { run, ..Reader::default() }, Listed::default());
    let mut json = serde_json::Deserializer::from_slice(&bytes);
    let outcome = Trace { add: &mut |event| reader.add(event), listed: &mut listed }.deserialize(&mut json);
    match outcome {
        Ok(()) => json.end().err().into_iter().for_each(|error| {
            reader.run.warn(format!("the text after the trace, from line {}, was not read", error.line()))
        }),
        Err(error) if reader.count == 0 => {
            return Err(Problem::Whole(format!("the trace is cut short or damaged: {error}")));
        }
        Err(error) if error.is_eof() => reader.run.warn(format!(
            "the trace is not closed (it is cut, or its program was killed); its {} whole events were read",
            reader.count
        )),
        Err(error) if is_last_comma(&bytes, &error) => {}
        Err(error) => {
            reader.run.warn(format!("{error}; only the {} events before that were read", reader.count))
        }
    }
    reader.finish(listed)
}
