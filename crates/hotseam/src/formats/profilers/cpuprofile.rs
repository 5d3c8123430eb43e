//! V8's CPU profile, as Node and Chrome write it: a file of its own, or parts of a trace.

use serde::Deserialize;

use crate::formats::input::json_text;
use crate::formats::input::linked_frames::LinkedFrames;
use crate::formats::{Problem, Source};
use crate::model::{Frame, Metric, Needs, Process, Run, Sample, Sampler, Thread, Unit, base_name, measures};

/// Times are in microseconds.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Profile {
    nodes: Vec<Node>,
    samples: Vec<i64>,
    /// Each sample's time after the one before. Some are negative.
    pub time_deltas: Vec<f64>,
    start_time: Option<f64>,
    end_time: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    id: i64,
    call_frame: CallFrame,
    parent: Option<i64>,
    #[serde(default)]
    children: Vec<i64>,
    #[serde(default)]
    hit_count: u32,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CallFrame {
    function_name: String,
    url: String,
    /// Of the function's start, from 0.
    line_number: i32,
}

impl CallFrame {
    /// Many functions share a name or have none, so the place is part of it.
    fn name(&self) -> String {
        let name = if self.function_name.is_empty() { "(anonymous)" } else { &self.function_name };
        match (base_name(self.url.split(['?', '#']).next().unwrap_or_default()), self.line_number) {
            ("", _) | (_, ..0) => name.into(),
            (file, line) => format!("{name} ({file}:{})", i64::from(line) + 1),
        }
    }
}

/// They come after a trace's `time` and `calls`.
pub fn count_metric() -> Metric {
    Metric { name: measures::SAMPLES.into(), unit: Unit::Samples, rank: 2 }
}

fn time_metric() -> Metric {
    Metric { name: "sampled-time".into(), unit: Unit::Nanoseconds, rank: 3 }
}

pub fn add_sample(run: &mut Run, process: &mut Process, metric: Metric, sample: Sample) {
    let series = process.series_mut(run.intern_metric(metric), Sampler::Unknown);
    series.timed = true;
    series.samples.push(sample);
}

impl Profile {
    pub fn append(&mut self, part: Self) {
        self.nodes.extend(part.nodes);
        self.samples.extend(part.samples);
        self.time_deltas.extend(part.time_deltas);
    }

    /// Each sample lasts until the next in time, and the last until the end if that is known.
    fn lengths_ns(&self) -> Option<Vec<f64>> {
        let times = self.time_deltas.iter().scan(0.0, |time, delta| {
            *time += delta;
            Some(*time)
        });
        let mut times = Vec::from_iter(times.enumerate());
        times.sort_by(|a, b| a.1.total_cmp(&b.1));
        let end = self.end_time.zip(self.start_time).map(|(end, start)| end - start);
        let mut lengths = vec![0.0; times.len()];
        for (position, &(index, time)) in times.iter().enumerate() {
            let next = times.get(position + 1).map(|next| next.1).or(end).unwrap_or(time);
            lengths[index] = ((next - time) * 1e3).max(0.0).round();
        }
        (lengths.len() == self.samples.len() && lengths.iter().all(|&length| length < 1e18))
            .then_some(lengths)
    }

    pub fn add_to(self, run: &mut Run, process: &mut Process, thread: u32) -> Result<(), Problem> {
        let mut linked = LinkedFrames::default();
        for Node { id, call_frame, parent, children, .. } in &self.nodes {
            let frame = (call_frame.function_name != "(root)").then(|| {
                let script = Some(&*call_frame.url).filter(|url| !url.is_empty());
                let function = run.symbols.named(&call_frame.name(), script);
                run.symbols.intern_frame(Frame::of(function))
            });
            linked.frames.insert(*id, frame);
            linked.parents.extend(parent.map(|parent| (*id, parent)));
            linked.parents.extend(children.iter().map(|&child| (child, *id)));
        }
        let lengths = self.lengths_ns();
        if lengths.is_none() {
            run.warn("its samples and their times do not match, so the samples were only counted");
        }
        // A profile that was taken without its samples still counts them by node.
        let hits = self.nodes.iter().filter(|node| self.samples.is_empty() && node.hit_count > 0);
        let counts = self.samples.iter().map(|&id| (id, 1)).chain(hits.map(|node| (node.id, node.hit_count)));
        for (index, (id, count)) in counts.enumerate() {
            let sample = Sample { thread, ..Sample::of(linked.node(&id, run)?, count.into()) };
            add_sample(run, process, count_metric(), sample);
            if let Some(&value) = lengths.as_ref().and_then(|lengths| lengths.get(index)) {
                add_sample(run, process, time_metric(), Sample { value, ..sample });
            }
        }
        Ok(())
    }
}

fn is_profile(json: &[u8]) -> bool {
    json.starts_with(b"{")
        && ["nodes", "callFrame"].iter().all(|key| json_text::values_of(json, key).next().is_some())
}

pub fn recognises(head: &[u8]) -> bool {
    json_text::document(head, is_profile).is_some_and(is_profile)
}

pub fn read(source: Source, _: Needs) -> Result<Run, Problem> {
    let mut run = Run::default();
    let profile: Profile = json_text::parse(source, is_profile, &mut run)?;
    if profile.nodes.is_empty() {
        return Err(crate::formats::foreign());
    }
    let mut process = Process::other("V8 profile");
    process.threads.insert((0, 0), Thread::named(String::from("JavaScript")));
    profile.add_to(&mut run, &mut process, 0)?;
    run.processes.push(process);
    Ok(run)
}
