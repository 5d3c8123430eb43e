//! Reads perf's stream while the program runs, and keeps of each process only its stacks' addresses and its events.

use std::fmt::Write as _;
use std::io::{self, Read, Write};

use anyhow::Result;
use flate2::write::GzEncoder;
use linux_perf_data::linux_perf_event_reader::{ContextSwitchRecord, EventRecord, TaskWasPreempted};
use linux_perf_data::{PerfFileReader, PerfFileRecord};

use super::unwind::{Address, Unwinder};
use crate::model::{MILLISECOND, OrderedMap, OrderedSet, Time};

/// A wait with no stack of its own is taken to be like the last one that had, if their lengths are this close.
const ALIKE: Time = 4;
const PACKED_AT_ONCE: usize = 1 << 18;
/// About what a node takes in the file.
const NODE_BYTES: u64 = 16;
const EXECUTABLE: u32 = 4;

#[derive(Clone, Copy)]
pub struct Settings {
    /// What to add to perf's times for those since the epoch.
    pub clock_offset: Time,
    pub period_ns: Time,
    pub most_bytes: u64,
}

#[derive(Default)]
pub(super) struct Thread {
    pub name: String,
    pub life: Option<(Time, Time)>,
    /// When it left its core, whether it could have run on, and its stack if that was sampled.
    left: Option<(Time, bool, Option<usize>)>,
    leaving_in: Option<usize>,
    running_in: usize,
    last_known_wait: (usize, Time),
}

#[derive(Default)]
pub(super) struct Process {
    pub threads: OrderedMap<i32, Thread>,
    /// Each with its caller's number. They count from 1.
    pub stacks: OrderedSet<(usize, Address)>,
    text: String,
    /// A gzip file may have several members.
    pub packed: Vec<u8>,
    pub is_sampled: bool,
    /// The child of hotseam that it descends from; `None` for such a child.
    pub ancestor: Option<i32>,
}

#[derive(Default)]
pub struct Collected {
    pub(super) processes: OrderedMap<i32, Process>,
    pub(super) unwinder: Unwinder,
    pub warnings: OrderedSet<String>,
    bytes: u64,
}

/// perf's first event is the sampled waits, and its second the clock.
pub fn collect(mut stream: impl Read, settings: Settings) -> Collected {
    let mut collected = Collected::default();
    if let Err(error) = collected.read(&mut stream, settings) {
        collected.warnings.insert(format!("perf's samples end early, and nothing later is known: {error}"));
    }
    // perf would wait for room in the pipe.
    let _ = io::copy(&mut stream, &mut io::sink());
    collected
}

impl Collected {
    fn read(&mut self, stream: impl Read, settings: Settings) -> Result<()> {
        let PerfFileReader { mut perf_file, mut record_iter } =
            PerfFileReader::parse_pipe(io::BufReader::with_capacity(1 << 20, stream))?;
        while let Some(record) = record_iter.next_record(&mut perf_file)? {
            let PerfFileRecord::EventRecord { attr_index, record } = record else { continue };
            let common = record.common_data()?;
            let time =
                common.timestamp.filter(|&time| time > 0).map(|time| time as Time + settings.clock_offset);
            if let (Some(pid), Some(tid), Some(time)) = (common.pid, common.tid, time) {
                self.hear(
                    record.parse()?,
                    (pid, tid),
                    time,
                    Some(settings.period_ns).filter(|_| attr_index == 1),
                )?;
            }
            anyhow::ensure!(self.bytes < settings.most_bytes, "they have filled their part of --max-size");
        }
        Ok(())
    }

    fn thread(&mut self, (pid, tid): (i32, i32)) -> &mut Thread {
        self.processes.entry(pid).or_default().threads.entry(tid).or_default()
    }

    /// `period` is that of a sample of the clock.
    fn hear(
        &mut self,
        record: EventRecord,
        ids @ (pid, tid): (i32, i32),
        time: Time,
        period: Option<Time>,
    ) -> io::Result<()> {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let line = match record {
            EventRecord::Lost(_) => {
                self.warnings
                    .insert("perf lost some events, so counts are too low; a longer --interval helps".into());
                return Ok(());
            }
            _ if pid as u32 == std::process::id() => return Ok(()),
            EventRecord::Mmap2(map) if map.protection & EXECUTABLE != 0 => {
                self.unwinder.map(
                    map.pid,
                    (map.address, map.length),
                    map.page_offset,
                    &text(&map.path.as_slice()),
                );
                None
            }
            EventRecord::Fork(child) => {
                if child.pid != child.ppid {
                    self.unwinder.fork(child.ppid, child.pid);
                    let ancestor = self
                        .processes
                        .get(&child.ppid)
                        .and_then(|parent| parent.ancestor)
                        .unwrap_or(child.ppid);
                    self.processes.entry(child.pid).or_default().ancestor = Some(ancestor);
                }
                self.thread((child.pid, child.tid)).name = self.thread(ids).name.clone();
                None
            }
            EventRecord::Comm(named) => {
                if named.is_execve {
                    self.unwinder.exec(named.pid);
                }
                self.thread((named.pid, named.tid)).name = text(&named.name.as_slice());
                None
            }
            EventRecord::Sample(sample) => {
                let (frames, process) =
                    (self.unwinder.stack(&sample), self.processes.entry(pid).or_default());
                let known = process.stacks.len();
                let stack = frames
                    .into_iter()
                    .rev()
                    .fold(0, |caller, frame| process.stacks.insert_full((caller, frame)).0 + 1);
                self.bytes += (process.stacks.len() - known) as u64 * NODE_BYTES;
                process.is_sampled |= period.is_some();
                self.thread(ids).sampled(stack, period)
            }
            EventRecord::ContextSwitch(ContextSwitchRecord::Out { preempted, .. }) => {
                let thread = self.thread(ids);
                thread.left = Some((time, preempted == TaskWasPreempted::Yes, thread.leaving_in.take()));
                None
            }
            EventRecord::ContextSwitch(_) => self.thread(ids).returned(time),
            _ => None,
        };
        let life = &mut self.thread(ids).life;
        *life = Some((life.map_or(time, |life| life.0), time));
        let (Some((kind, length, stack)), process) = (line, &mut self.processes[&pid]) else { return Ok(()) };
        let _ = writeln!(
            process.text,
            "{kind}\t{tid}\t{}\t{length}\t{stack}",
            if kind == "sample" { time } else { time - length }
        );
        if process.text.len() > PACKED_AT_ONCE {
            self.bytes += process.pack()?;
        }
        Ok(())
    }
}

/// A line's kind, the length of its time, and its stack.
type Line = (&'static str, Time, usize);

impl Thread {
    fn sampled(&mut self, stack: usize, period: Option<Time>) -> Option<Line> {
        match period {
            Some(_) => self.running_in = stack,
            None => self.leaving_in = Some(stack),
        }
        Some(("sample", period?, stack))
    }

    fn returned(&mut self, time: Time) -> Option<Line> {
        let (since, could_run, stack) = self.left.take()?;
        let (length, (last_stack, last_length)) = (time - since, self.last_known_wait);
        let is_alike = length.max(last_length) <= ALIKE * length.min(last_length).max(MILLISECOND / 4);
        if could_run {
            return Some(("queue", length, self.running_in));
        }
        self.last_known_wait = stack.map_or(self.last_known_wait, |stack| (stack, length));
        Some(("wait", length, stack.unwrap_or(if is_alike { last_stack } else { 0 })))
    }
}

impl Process {
    /// Gives the bytes that it added.
    pub fn pack(&mut self) -> io::Result<u64> {
        let before = self.packed.len();
        let mut packer = GzEncoder::new(&mut self.packed, flate2::Compression::fast());
        packer.write_all(std::mem::take(&mut self.text).as_bytes())?;
        Ok((packer.finish()?.len() - before) as u64)
    }
}
