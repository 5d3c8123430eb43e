//! One cause, one finding: what a rule explains is not offered to those after it.

use super::own_samples::OwnSamples;
use crate::analysis::facts::jit::{Joined, MethodCopy};
use crate::model::engine::ParallelLoop;
use crate::model::{Execution, FunctionId, Map, OrderedMap, Set, Time, TimeRanges};

pub struct Ledger<'j> {
    /// The methods that no rule has explained yet. The recorder's samples are left out.
    unexplained: OrderedMap<MethodCopy, OwnSamples<'j>>,
    explained: Set<FunctionId>,
    /// Time that is explained for every thread, and for single ones.
    stopped: TimeRanges,
    blocked: Map<u32, TimeRanges>,
}

impl<'j> Ledger<'j> {
    pub fn of(joined: &'j Joined) -> Self {
        let contexts = &joined.contexts;
        let mut ledger = Self {
            unexplained: OrderedMap::default(),
            explained: Set::default(),
            stopped: TimeRanges::default(),
            blocked: Map::default(),
        };
        for sample in contexts.samples.iter().filter(|sample| !contexts.at(sample.context).in_recorder) {
            let owner = &contexts.at(contexts.at(sample.context).owner).frame;
            if joined.run.symbols.is_jvm_method(owner.function) {
                ledger.unexplained.entry(owner.into()).or_default().samples.push(sample);
            }
        }
        for frame in &contexts.frames {
            let Some(method) = ledger.unexplained.get_mut(&MethodCopy::from(frame)) else { continue };
            method.seen_compiled |= matches!(
                frame.execution,
                Execution::Compiled | Execution::Inlined | Execution::C1 | Execution::C2
            );
        }
        ledger
    }

    /// Offers each unexplained method to `rule`, and retires those that it answers for.
    pub fn explain<T>(&mut self, mut rule: impl FnMut(MethodCopy, &OwnSamples<'j>) -> Option<T>) -> Vec<T> {
        let mut answers = Vec::new();
        self.unexplained.retain(|&copy, method| {
            let Some(answer) = rule(copy, method) else { return true };
            answers.push(answer);
            self.explained.insert(copy.function);
            false
        });
        answers
    }

    pub fn explain_for_all_threads(&mut self, ranges: &TimeRanges) {
        self.stopped.add(ranges.iter());
    }

    pub fn explain_waits(&mut self, waits: impl Iterator<Item = (u32, (Time, Time))>) {
        let mut by_thread: Map<u32, Vec<_>> = Map::default();
        waits.for_each(|(thread, range)| by_thread.entry(thread).or_default().push(range));
        by_thread
            .into_iter()
            .for_each(|(thread, ranges)| self.blocked.entry(thread).or_default().add(ranges));
    }

    /// Nanoseconds of a range that are explained for every thread.
    pub fn stopped_in(&self, range: (Time, Time)) -> f64 {
        self.stopped.within(range)
    }

    /// Nanoseconds for which some of a loop's workers waited while others could go on.
    pub fn explained_in(&self, one: &ParallelLoop) -> f64 {
        let (windows, waits) =
            (one.windows(), one.workers.iter().filter_map(|worker| self.blocked.get(&worker.thread?)));
        waits.flat_map(|own| windows.iter().map(|&window| own.within(window))).sum()
    }

    pub fn is_explained(&self, function: FunctionId) -> bool {
        self.explained.contains(&function)
    }
}
