//! speedscope's own format: a sampled or an evented profile for each thread.

mod write;

use std::num::NonZeroU32;

use serde::Deserialize;
pub use write::write;

use crate::formats::input::json_text;
use crate::formats::input::stacks::{MAX_DEPTH, too_deep};
use crate::formats::{Problem, Source};
use crate::model::{
    Frame, FrameId, Metric, Needs, NodeId, Process, Run, Sample, Sampler, Thread, Unit, measures,
};

#[derive(Deserialize)]
struct File {
    shared: Shared,
    profiles: Vec<Profile>,
}

#[derive(Deserialize)]
struct Shared {
    frames: Vec<NamedFrame>,
}

#[derive(Deserialize)]
struct NamedFrame {
    name: String,
    file: Option<String>,
    line: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Profile {
    name: String,
    unit: String,
    /// hotseam adds it, since the format has no unit for samples or calls. `name` is then the metric's.
    metric_unit: Option<String>,
    samples: Vec<Vec<usize>>,
    weights: Vec<f64>,
    events: Vec<Event>,
}

#[derive(Deserialize)]
struct Event {
    #[serde(rename = "type")]
    edge: Edge,
    at: f64,
    frame: usize,
}

#[derive(Deserialize)]
enum Edge {
    #[serde(rename = "O")]
    Open,
    #[serde(rename = "C")]
    Close,
}

impl Profile {
    /// With the factor that turns its weights into its unit.
    fn metric(&self) -> (Metric, f64) {
        let are_counts = self.events.is_empty() && self.weights.iter().all(|&weight| weight == 1.0);
        let (name, unit, scale) = match (&self.metric_unit, &*self.unit) {
            (Some(own), _) => (&*self.name, Unit::named(own), 1.0),
            (_, "nanoseconds") => (measures::TIME, Unit::Nanoseconds, 1.0),
            (_, "microseconds") => (measures::TIME, Unit::Nanoseconds, 1e3),
            (_, "milliseconds") => (measures::TIME, Unit::Nanoseconds, 1e6),
            (_, "seconds") => (measures::TIME, Unit::Nanoseconds, 1e9),
            (_, "bytes") => ("bytes", Unit::Bytes, 1.0),
            _ if are_counts => (measures::SAMPLES, Unit::Samples, 1.0),
            _ => ("weight", Unit::Unknown, 1.0),
        };
        (Metric { name: name.into(), unit, rank: 0 }, scale)
    }

    /// Each stack with its own cost.
    fn costs(&self, frames: &[FrameId], run: &mut Run) -> Result<Vec<(NodeId, f64)>, String> {
        let frame =
            |index: usize| frames.get(index).copied().ok_or_else(|| format!("frame {index} is missing"));
        if self.samples.len() != self.weights.len() {
            return Err(format!("it has {} weights for {} samples", self.weights.len(), self.samples.len()));
        }
        let mut costs = Vec::new();
        for (stack, &weight) in self.samples.iter().zip(&self.weights) {
            if stack.len() > MAX_DEPTH {
                return Err(too_deep());
            }
            let root = if stack.is_empty() { run.placeholder_node("<no stack>") } else { NodeId::ROOT };
            let node = stack
                .iter()
                .try_fold(root, |node, &index| frame(index).map(|frame| run.tree.child(node, frame)))?;
            costs.push((node, weight));
        }
        let (mut open, mut before) = (Vec::<(usize, NodeId)>::new(), f64::MIN);
        for (number, event) in (1u64..).zip(&self.events) {
            let top = open.last().map(|&(_, node)| node);
            costs.extend(top.map(|node| (node, event.at - before)));
            match event.edge {
                _ if event.at < before => {
                    return Err(format!("event {number} is earlier than the one before"));
                }
                Edge::Open if open.len() == MAX_DEPTH => return Err(too_deep()),
                Edge::Open => {
                    open.push((event.frame, run.tree.child(top.unwrap_or(NodeId::ROOT), frame(event.frame)?)))
                }
                Edge::Close => {
                    let closed = open.pop_if(|(innermost, _)| *innermost == event.frame);
                    closed
                        .ok_or_else(|| format!("event {number} closes a frame that is not the innermost"))?;
                }
            }
            before = event.at;
        }
        run.count_loss(
            open.len() as u64,
            "frames that are never closed, and count up to their profile's last event",
        );
        if costs.iter().all(|(_, cost)| cost.abs() < 1e100) {
            Ok(costs)
        } else {
            Err("a weight is out of range".into())
        }
    }
}

fn is_speedscope(json: &[u8]) -> bool {
    let has = |key, start: &[u8]| json_text::values_of(json, key).any(|value| value.starts_with(start));
    has("$schema", b"\"https://www.speedscope.app/")
        || has("shared", b"{") && has("frames", b"[")
        || has("profiles", b"[") && (has("type", b"\"sampled\"") || has("type", b"\"evented\""))
}

pub fn recognises(head: &[u8]) -> bool {
    json_text::document(head, is_speedscope).is_some_and(is_speedscope)
}

pub fn read(source: Source, needs: Needs) -> Result<Run, Problem> {
    let mut run = Run::default();
    let file: File = json_text::parse(source, is_speedscope, &mut run)?;
    let frames = Vec::from_iter(file.shared.frames.iter().map(|frame| {
        let function = run.symbols.named(&frame.name, frame.file.as_deref());
        let line =
            frame.line.filter(|_| needs.frame_detail).and_then(|line| NonZeroU32::new(line.try_into().ok()?));
        run.symbols.intern_frame(Frame { line, ..Frame::of(function) })
    }));
    let mut process = Process::other("speedscope profile");
    for (thread, profile) in (0..).zip(file.profiles) {
        let costs = profile.costs(&frames, &mut run);
        let costs = costs.map_err(|cause| Problem::Whole(format!("profile {}: {cause}", thread + 1)))?;
        let (metric, scale) = profile.metric();
        let in_unit = |cost: f64| if scale == 1.0 { cost } else { (cost * scale).round() };
        let series = process.series_mut(run.intern_metric(metric), Sampler::Unknown);
        series.timed = true;
        series.samples.extend(
            costs.into_iter().map(|(node, cost)| Sample { thread, ..Sample::of(node, in_unit(cost)) }),
        );
        process.threads.insert((u32::into(thread), 0), Thread::named(profile.name));
    }
    run.processes.push(process);
    Ok(run)
}
