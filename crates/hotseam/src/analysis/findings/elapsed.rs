//! What working time costs on the clock: a second that ten threads work through side by side is a tenth each.

use crate::analysis::facts::hot_spots::{Cost, costs_of};
use crate::analysis::facts::time::busy_ranges;
use crate::analysis::load::Load;
use crate::model::{Map, NodeId, Process, Sample, State, TextId};

pub struct Elapsed(Map<(NodeId, State, Option<TextId>), f64>);

impl Elapsed {
    pub fn of(process: &Process) -> Self {
        let (slices, busy) = (process.working_time(), busy_ranges(process));
        let load =
            Load::of(slices.iter().map(|one| (one.range(), one.value / one.duration_ns.max(1) as f64)));
        let shared = Vec::from_iter(slices.iter().map(|slice| {
            let around = Load::around(slice.range());
            Sample { value: slice.value * busy.within(around) / load.within(around).max(1.0), ..*slice }
        }));
        Self(costs_of(&shared).into_iter().collect())
    }

    /// The elapsed time that a nanosecond of these costs takes.
    pub fn rate<'c>(&self, costs: impl Iterator<Item = &'c Cost>) -> Option<f64> {
        let both = costs.map(|(key, ns)| (self.0.get(key).copied().unwrap_or(0.0), *ns));
        both.reduce(|a, b| (a.0 + b.0, a.1 + b.1)).map(|(elapsed, working)| (elapsed / working).min(1.0))
    }
}
