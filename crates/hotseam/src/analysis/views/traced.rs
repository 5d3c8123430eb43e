//! A stored tree's trace, as the cost of a window of time.

use std::ops::Range;

use crate::model::{Column, MetricType, Scopes, Time, Trace, Unit, Values, measures};

/// Puts the traced time within the window in place of all columns.
pub fn keep_window(scopes: &mut Scopes, window: &Range<Time>) {
    let both_sides = |traces: &[Trace]| {
        let mut own = vec![0.0; scopes.all().len()];
        for (scope, start, end) in traces.iter().flat_map(Trace::stretches) {
            own[scope as usize] +=
                (end.min(window.end).saturating_sub(start.max(window.start))).max(0) as f64;
        }
        scopes.propagate(own).map(|side| Values::from_dense(&side))
    };
    let mut of_threads = Vec::from_iter(scopes.traces.chunks(1).take(scopes.threads.len()).map(both_sides));
    let column = |(side, values): (usize, Values)| Column {
        unit: Unit::Nanoseconds,
        values,
        by_thread: of_threads.iter_mut().map(|sides| std::mem::take(&mut sides[side])).collect(),
        ..Column::new(side as u32, measures::TRACED, MetricType::BOTH[side])
    };
    scopes.columns = both_sides(&scopes.traces).into_iter().enumerate().map(column).collect();
    scopes.threads =
        scopes.traces.iter().take(scopes.threads.len()).map(|trace| trace.thread.clone()).collect();
    scopes.pair_columns();
    scopes.traces.iter_mut().for_each(|trace| trace.samples.retain(|(time, _)| window.contains(time)));
}
