//! What one thread or worker did, from when to when.

use super::{NodeId, State, Time};

#[derive(Debug, Clone, Copy)]
pub struct Interval {
    pub start: Time,
    pub end: Time,
    pub state: State,
    /// Its stack, where that is known.
    pub context: Option<NodeId>,
}

/// Nothing is known of the time between its intervals.
#[derive(Debug, Clone, Default)]
pub struct Timeline {
    pub intervals: Vec<Interval>,
}

impl Timeline {
    pub fn of(state: State, ranges: impl IntoIterator<Item = (Time, Time)>) -> Self {
        let interval = |(start, end)| Interval { start, end, state, context: None };
        Self { intervals: ranges.into_iter().map(interval).collect() }
    }

    pub fn ranges(&self, state: State) -> impl DoubleEndedIterator<Item = (Time, Time)> {
        self.intervals.iter().filter(move |one| one.state == state).map(|one| (one.start, one.end))
    }

    /// The same, cut to a window. The intervals must be in order.
    pub fn ranges_within(
        &self,
        state: State,
        (from, to): (Time, Time),
    ) -> impl Iterator<Item = (Time, Time)> {
        self.intervals[self.intervals.partition_point(|one| one.end <= from)..]
            .iter()
            .take_while(move |one| one.start < to)
            .filter(move |one| one.state == state)
            .map(move |one| (one.start.max(from), one.end.min(to)))
    }
}
