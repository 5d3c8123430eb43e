//! What the sampler and the hooks saw of all threads in one method.

use super::blame::blamed_method;
use crate::analysis::load::Load;
use crate::analysis::statistics::median;
use crate::model::{EventKind, FunctionId, Map, Process, Run, Sample, Set, State, Time, Wait};

pub struct Calls<'p> {
    /// In order of thread and time.
    slices: Vec<&'p Sample>,
    process: &'p Process,
}

impl<'p> Calls<'p> {
    pub fn of(run: &Run, process: &'p Process, method: FunctionId) -> Self {
        let seen = Some(process.events(EventKind::ThreadSeen))
            .filter(|seen| !seen.is_empty())
            .unwrap_or(process.events(EventKind::Wait));
        let mut known = Map::default();
        let mut slices = Vec::from_iter(seen.iter().filter(|slice| {
            *known.entry(slice.node).or_insert_with(|| blamed_method(run, slice.node) == Some(method))
        }));
        slices.sort_by_key(|slice| (slice.thread, slice.time));
        Self { slices, process }
    }

    /// How many threads were in it at once, on average over their time in it.
    pub fn side_by_side(&self) -> f64 {
        let load = Load::of(self.slices.iter().map(|slice| (slice.range(), slice.value)));
        let (met, own) = self.slices.iter().fold((0.0, 0.0), |(met, own), slice| {
            (met + load.within(slice.range()), own + slice.duration_ns as f64)
        });
        met / own.max(1.0)
    }

    pub fn are_on_virtual_threads(&self) -> bool {
        self.slices.iter().any(|slice| self.process.threads[slice.thread as usize].is_virtual())
    }

    /// The time of all threads together in which they did not run.
    pub fn waiting_ns(&self) -> f64 {
        self.slices
            .iter()
            .filter(|slice| slice.state != State::Running)
            .map(|slice| slice.duration_ns as f64)
            .sum()
    }

    /// Every one that a tick fell in: all the long ones, and a sample of the short.
    pub fn waits(&self) -> Vec<&'p Wait> {
        let is_in_it = |wait: &&Wait| {
            let next = self.slices.get(
                self.slices.partition_point(|slice| (slice.thread, slice.end()) < (wait.thread, wait.start)),
            );
            next.is_some_and(|slice| {
                slice.thread == wait.thread && slice.time < wait.start && slice.state != State::Running
            })
        };
        self.process.waits.iter().filter(|wait| wait.sent.is_some()).filter(is_in_it).collect()
    }

    /// How many calls one task makes here, one after another. That shows only where threads are idle between their tasks,
    /// as a service's are. Other requests' calls then overlap with these, which does not help the one that waits.
    pub fn in_turn_in_a_task(&self) -> Option<f64> {
        const LEAST_CALLS: f64 = 2.5;
        const LEAST_TASKS_A_THREAD: usize = 3;
        let calls = Vec::from_iter(self.waits().into_iter().filter(|wait| wait.sent != Some([0, 0])));
        let mut work = Map::<u32, Vec<Time>>::default();
        let tasks = Set::from_iter(calls.iter().map(|call| {
            let ends = work.entry(call.thread).or_insert_with(|| {
                self.process.threads[call.thread as usize].worked.iter().map(|(_, end)| end).collect()
            });
            (call.thread, ends.partition_point(|&end| end < call.start))
        }));
        let each = calls.len() as f64 / tasks.len() as f64;
        (self.process.critical_time().is_none()
            && tasks.len() >= LEAST_TASKS_A_THREAD * work.len()
            && each >= LEAST_CALLS)
            .then_some(each)
    }
}

/// More threads than this at once do not take turns.
pub const ONE_AT_A_TIME: f64 = 1.5;

/// The length of the wait in the middle.
pub fn usual_ns(waits: &[&Wait]) -> Option<f64> {
    median(waits.iter().map(|wait| (wait.end - wait.start) as f64))
}
