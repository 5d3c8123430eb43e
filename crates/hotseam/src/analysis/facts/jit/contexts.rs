//! The part of the tree that one process sampled, with the compiled code that each frame ran in.

use std::num::NonZeroU32;

use super::{CompiledCall, Tier};
use crate::model::{Execution, Frame, FunctionId, Map, NodeId, Run, Series, Time, Unit};

/// A node of the tree. Its links are positions in [`Contexts::all`], where parents come first.
pub struct Context {
    pub node: NodeId,
    pub frame: Frame,
    pub parent: Option<u32>,
    /// The frame whose machine code this one runs in: itself, unless it is inlined.
    pub host: u32,
    /// The frame that is charged for this one: itself, unless it only links a call.
    pub owner: u32,
    pub in_recorder: bool,
    /// Samples here and below.
    pub total: f64,
}

pub struct SampleAt {
    pub context: u32,
    pub thread: u32,
    pub time: Time,
    pub count: f64,
    /// Of the top frame.
    pub tier: Tier,
    /// Of the frame that is charged.
    pub owner_tier: Tier,
}

#[derive(Default)]
pub struct Contexts {
    pub all: Vec<Context>,
    /// Their frames, each once. These are far fewer.
    pub frames: Vec<Frame>,
    /// In order of time.
    pub samples: Vec<SampleAt>,
    pub total: f64,
    pub lines: Map<(FunctionId, u16), u32>,
    /// The lowest line that was sampled in each method.
    pub first_lines: Map<FunctionId, u32>,
}

impl Contexts {
    pub(super) fn collect(run: &Run, series: Option<&Series>, unit: Option<Unit>) -> Self {
        let mut contexts = Self::default();
        // Each position plus one. Zeroed memory is free until it is touched, so a small process pays little for a large tree.
        let mut positions = vec![0u32; if series.is_some() { run.tree.size() } else { 0 }];
        let mut has_frame = vec![false; if series.is_some() { run.symbols.frame_count() } else { 0 }];
        let mut unseen = Vec::new();
        for sample in series.iter().flat_map(|series| &series.samples) {
            let mut known = None;
            unseen.extend(run.tree.stack(sample.node).take_while(|node| {
                known = positions[node.index()].checked_sub(1);
                known.is_none()
            }));
            for node in unseen.drain(..).rev() {
                let position = contexts.all.len() as u32;
                let frame = *run.frame(node);
                if !std::mem::replace(&mut has_frame[run.tree.frame(node).index()], true) {
                    contexts.add_frame(frame);
                }
                contexts.all.push(Context {
                    node,
                    frame,
                    parent: known,
                    host: position,
                    owner: position,
                    in_recorder: false,
                    total: 0.0,
                });
                positions[node.index()] = position + 1;
                known = Some(position);
            }
            let Some(context) = known else { continue };
            let count = if unit == Some(Unit::Samples) { sample.value } else { 1.0 };
            let (thread, time) = (sample.thread, sample.time);
            contexts.samples.push(SampleAt {
                context,
                thread,
                time,
                count,
                tier: Tier::Unknown,
                owner_tier: Tier::Unknown,
            });
            contexts.all[context as usize].total += count;
            contexts.total += count;
        }
        contexts.samples.sort_by_key(|sample| sample.time);
        for position in (0..contexts.all.len()).rev() {
            let Context { parent, total, .. } = contexts.all[position];
            parent.into_iter().for_each(|parent| contexts.all[parent as usize].total += total);
        }
        contexts
    }

    fn add_frame(&mut self, frame: Frame) {
        self.frames.push(frame);
        if let (Some(bci), Some(line)) = (frame.bci, frame.line.map(NonZeroU32::get)) {
            self.lines.insert((frame.function, bci), line);
            self.first_lines
                .entry(frame.function)
                .and_modify(|first| *first = line.min(*first))
                .or_insert(line);
        }
    }

    pub fn at(&self, position: u32) -> &Context {
        &self.all[position as usize]
    }

    /// The place in compiled code at which a frame stands.
    pub fn site_of(&self, context: &Context) -> Option<CompiledCall> {
        let host = &self.at(context.host).frame;
        // An inlined method has no entry code, so there a sample with no index is at its start.
        let bci = context.frame.bci.or((context.frame.execution == Execution::Inlined).then_some(0))?;
        let site = CompiledCall { host: host.into(), caller: context.frame.function, bci };
        (host.execution != Execution::Interpreted).then_some(site)
    }
}
