//! In which machine code each frame ran. HotSpot's frames only say "compiled", so C1 and C2 are told apart by time.

use super::contexts::Context;
use super::{Contexts, Facts, Flags, MethodCopy, Tier};
use crate::model::jit::{C2_LEVEL, Compilation};
use crate::model::{Execution, Frame, FunctionId, MILLISECOND, Map, Run, Time, jvm_names};

/// The log's times are rounded to a millisecond.
const CLOCK_SLACK: Time = 2 * MILLISECOND;

impl Contexts {
    /// Finds each frame's host and owner, and then each sample's tier.
    pub(super) fn place(&mut self, run: &Run, facts: &Facts, flags: &Flags) {
        // Before JDK 17, inlined frames are labelled as compiled ones.
        let marks_inlining = self.frames.iter().any(|frame| frame.execution == Execution::Inlined);
        let mut kinds: Map<FunctionId, (bool, bool)> = Map::default();
        for position in 0..self.all.len() {
            let Context { frame, parent, .. } = self.all[position];
            let (is_linkage, is_recorder) = *kinds.entry(frame.function).or_insert_with(|| {
                let name = run.symbols.name(frame.function);
                (jvm_names::is_linkage(name), jvm_names::is_recorder(name))
            });
            self.all[position].in_recorder = is_recorder;
            let Some(parent) = parent.map(|parent| self.at(parent)) else { continue };
            let inlined = match frame.execution {
                Execution::Inlined => !run.symbols.function(parent.frame.function).placeholder,
                Execution::Compiled if !marks_inlining && parent.frame.execution == Execution::Compiled => {
                    let mut decisions =
                        self.site_of(parent).into_iter().flat_map(|site| facts.decisions_at(site));
                    decisions.any(|decision| decision.inlined && decision.callee == frame.function)
                }
                _ => false,
            };
            let Context { host, owner, in_recorder, .. } = *parent;
            let context = &mut self.all[position];
            context.host = if inlined { host } else { context.host };
            context.owner = if is_linkage { owner } else { context.owner };
            context.in_recorder |= in_recorder;
        }

        let all = &self.all;
        let tier = |context: u32, time| {
            Tier::of(&all[all[context as usize].host as usize].frame, time, facts, flags)
        };
        for sample in &mut self.samples {
            let owner = all[sample.context as usize].owner;
            sample.tier = tier(sample.context, sample.time);
            sample.owner_tier = if owner == sample.context { sample.tier } else { tier(owner, sample.time) };
        }
    }
}

impl Tier {
    /// `host` is the frame that has the machine code.
    pub(super) fn of(host: &Frame, time: Time, facts: &Facts, flags: &Flags) -> Self {
        match host.execution {
            Execution::Interpreted => Self::Interpreted,
            Execution::C1 => Self::C1,
            Execution::C2 => Self::C2,
            Execution::Native | Execution::Kernel => Self::Native,
            Execution::Unknown => Self::Unknown,
            Execution::Compiled | Execution::Inlined => match running_code(facts, host.into(), time) {
                Some(code) if code.is_c2() => Self::C2,
                Some(_) if facts.sees_every_compile() => Self::C1,
                _ if flags.highest_level() < C2_LEVEL => Self::C1,
                _ => Self::Compiled,
            },
        }
    }
}

/// The best code that is live at `time` or, since a frame outlives its code's retirement, the newest.
fn running_code(facts: &Facts, copy: MethodCopy, time: Time) -> Option<&Compilation> {
    let so_far = facts
        .installed(copy)
        .filter(|code| code.finished.is_none_or(|finished| finished <= time + CLOCK_SLACK));
    let live = so_far.clone().filter(|code| code.dropped.is_none_or(|dropped| dropped > time));
    live.max_by_key(|code| code.level).or_else(|| so_far.clone().next_back())
}
