//! What `run --native` keeps of one process: perf's samples and each wait, with named stacks. `docs/formats.md` has the lines.

mod collect;
mod names;
mod perf_map;
mod stream;
mod unwind;
mod write;

use std::num::NonZeroU32;
use std::str::FromStr;

pub use self::collect::{Collected, Settings, collect};
pub use self::write::write;
use crate::formats::input::lines::for_each_line;
use crate::formats::{Problem, Source};
use crate::model::{
    Ending, EventKind, Execution, Frame, Function, FunctionId, Map, Metric, Needs, NodeId, Origin, Process,
    Run, Runtime, Sample, Sampler, State, Thread, Time, Unit, Wait, measures,
};

const HEADER: &str = "hotseam-native\t";

pub fn recognises(head: &[u8]) -> bool {
    String::from_utf8_lossy(head).lines().any(|line| line.starts_with(HEADER))
}

pub fn read(source: Source, needs: Needs) -> Result<Run, Problem> {
    let mut reader = Reader {
        nodes: vec![NodeId::ROOT],
        stacks: vec![NodeId::ROOT],
        keeps_waits: needs.runtime,
        ..Reader::default()
    };
    let losses = for_each_line(source, |line| reader.read_line(line));
    let Reader { mut run, mut process, samples, version, .. } = reader;
    if version > 1 {
        return Err(Problem::Whole(format!(
            "has native samples of version {version}, which need a newer hotseam"
        )));
    }
    let counts = (format!("{} {}", measures::CPU_CLOCK, measures::SAMPLES), Unit::Samples);
    for ((name, unit), rank) in [(measures::CPU_CLOCK.into(), Unit::Nanoseconds), counts]
        .into_iter()
        .zip(measures::CPU_CLOCK_RANK..)
        .filter(|_| !samples.is_empty())
    {
        let series = process.series_mut(run.intern_metric(Metric { name, unit, rank }), Sampler::Perf);
        let value = |one: &Sample| if unit == Unit::Samples { 1.0 } else { one.duration_ns as f64 };
        series.samples = samples.iter().map(|one| Sample { value: value(one), ..*one }).collect();
        (series.timed, series.period_ns) = (true, Some(samples[0].duration_ns));
    }
    losses.report(&mut run);
    run.processes.push(process);
    Ok(run)
}

#[derive(Default)]
struct Reader {
    run: Run,
    process: Process,
    version: u32,
    keeps_waits: bool,
    functions: Vec<FunctionId>,
    nodes: Vec<NodeId>,
    stacks: Vec<NodeId>,
    samples: Vec<Sample>,
    /// How many threads have had each name.
    namesakes: Map<String, usize>,
}

impl Reader {
    fn read_line(&mut self, line: &str) -> Option<()> {
        let fields = &mut line.split('\t');
        match fields.next()? {
            "hotseam-native" => {
                (self.version, self.process.identity.pid) = (number(fields)?, number(fields));
                let is_jvm = fields.next()? == "jvm";
                (self.process.rank, self.process.is_from_perf) = (number(fields), true);
                self.process.runtime = if is_jvm { Runtime::Jvm } else { Runtime::Native };
                self.process.program = (!is_jvm).then(|| fields.next().unwrap_or_default().into());
            }
            "thread" => self.thread(
                number(fields)?,
                (time(fields)?, time(fields)?),
                fields.next().unwrap_or_default(),
            ),
            "function" => {
                let origin = origin_named(fields.next()?);
                let mut text = || {
                    fields.next().filter(|text| !text.is_empty()).map(|text| self.run.symbols.intern(text))
                };
                let (name, module, file) = (text()?, text(), text());
                self.functions.push(self.run.symbols.intern_function(Function {
                    module,
                    file,
                    origin: Some(origin),
                    ..Function::named(name)
                }));
            }
            "node" => {
                let parent = *self.nodes.get(number::<usize>(fields)?)?;
                let function = *self.functions.get(number::<usize>(fields)?.checked_sub(1)?)?;
                let line = NonZeroU32::new(number(fields)?);
                let execution = match self.run.symbols.function(function).origin {
                    _ if fields.next() == Some("1") => Execution::Inlined,
                    Some(Origin::Kernel) => Execution::Kernel,
                    _ => Execution::Native,
                };
                let frame = self.run.symbols.intern_frame(Frame { line, execution, ..Frame::of(function) });
                self.nodes.push(self.run.tree.child(parent, frame));
            }
            "wakers" => self.process.has_wakers = true,
            "io" => self.process.io = Some([time(fields)? as f64, time(fields)? as f64]),
            "stack" => self.stacks.push(*self.nodes.get(number::<usize>(fields)?)?),
            kind @ ("sample" | "wait" | "queue") => {
                let thread = self.process.threads.get_index_of(&(number(fields)?, 0))? as u32;
                let (time, duration_ns) = (time(fields)?, time(fields)?);
                let node = match *self.stacks.get(number::<usize>(fields)?)? {
                    NodeId::ROOT => self.run.placeholder_node("<no stack>"),
                    node => node,
                };
                let one = Sample { thread, time, duration_ns, state: State::Native, ..Sample::of(node, 1.0) };
                match kind {
                    "sample" => self.samples.push(one),
                    _ if !self.keeps_waits => {}
                    "wait" => {
                        self.process.add_event(EventKind::OffCore, Sample { state: State::Idle, ..one });
                        self.waker(&one, fields);
                    }
                    _ => self.process.add_event(EventKind::OffCore, Sample { state: State::CpuQueue, ..one }),
                }
            }
            _ => return None,
        }
        Some(())
    }

    /// A JVM's agent knows its wakers better.
    fn waker(&mut self, wait: &Sample, fields: &mut dyn Iterator<Item = &str>) -> Option<()> {
        let (id, woken_at) =
            (number(fields).filter(|_| self.process.runtime == Runtime::Native)?, time(fields)?);
        let waker = self.process.threads.get_index_of(&(id, 0)).map(|thread| (thread as u32, woken_at));
        let ending = if waker.is_some() { Ending::Thread } else { Ending::Unknown };
        self.process.waits.push(Wait {
            thread: wait.thread,
            start: wait.time,
            end: wait.end(),
            ending,
            waker,
            sent: Some([0, 0]),
        });
        Some(())
    }

    /// Threads of one name are numbered as they began, which is how OpenMP numbers them too.
    fn thread(&mut self, id: u64, (start, end): (Time, Time), name: &str) {
        let number = *self.namesakes.entry(name.into()).and_modify(|number| *number += 1).or_default();
        let rank = self.process.rank.map(|rank| format!("rank {rank} ")).unwrap_or_default();
        let is_native = self.process.runtime == Runtime::Native;
        let name = if is_native { format!("{rank}{name} thread {number}") } else { name.into() };
        self.process
            .threads
            .insert((id, 0), Thread { started: Some(start), ended: Some(end), ..Thread::named(name) });
        if is_native {
            let (first, last) = self.process.spans.pop().unwrap_or((start, end));
            self.process.spans.push((first.min(start), last.max(end)));
        }
    }
}

fn number<N: FromStr>(fields: &mut dyn Iterator<Item = &str>) -> Option<N> {
    fields.next()?.parse().ok()
}

fn time(fields: &mut dyn Iterator<Item = &str>) -> Option<Time> {
    number(fields).filter(|time| (0..1 << 61).contains(time))
}

fn origin_named(name: &str) -> Origin {
    match name {
        "user" => Origin::User,
        "library" => Origin::Library,
        "runtime" => Origin::Runtime,
        "kernel" => Origin::Kernel,
        _ => Origin::Native,
    }
}
