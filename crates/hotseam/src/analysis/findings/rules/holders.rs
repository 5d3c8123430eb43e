//! What the threads that held a lock or a pooled thing did while others waited for it.

use super::Candidate;
use crate::analysis::facts::hot_spots::{costs_of, functions, hot_spots, total};
use crate::analysis::facts::jit::ProcessProfile;
use crate::analysis::wording::{call_path, percent};
use crate::model::{FunctionId, Map, Sample, Set, State, TimeRanges};

/// No recording says who holds what. Holders are the threads that wait there at other times, or run the same method.
pub fn add(found: Candidate, profile: &ProcessProfile, state: State, method: FunctionId) -> Candidate {
    let (run, slices) = (profile.run, profile.process.working_time());
    let mut known = Map::default();
    let mut is_in_method = |slice: &Sample| {
        *known.entry(slice.node).or_insert_with(|| functions(run, slice.node).any(|one| one == method))
    };
    let waits = Vec::from_iter(slices.iter().filter(|slice| slice.state == state && is_in_method(slice)));
    let waiting = TimeRanges::of(waits.iter().map(|slice| slice.range()));
    let waiters = Set::from_iter(waits.iter().map(|slice| slice.thread));

    let meanwhile =
        slices.iter().filter(|slice| slice.state != state && slice.state != State::Gc).map(|slice| Sample {
            value: slice.value * waiting.within(slice.range()) / slice.duration_ns as f64,
            ..*slice
        });
    let (inside, outside): (Vec<_>, Vec<_>) =
        meanwhile.filter(|slice| slice.value > 0.0).partition(&mut is_in_method);
    let mut costs = costs_of(&inside);
    if total(&costs) < waiting.length() / 3.0 {
        costs = costs_of(inside.iter().chain(outside.iter().filter(|slice| waiters.contains(&slice.thread))));
    }
    let all = total(&costs);
    let Some(spot) = hot_spots(run, costs).into_iter().next().filter(|_| all >= waiting.length() / 3.0)
    else {
        return found;
    };
    let place = spot
        .location
        .file
        .zip(spot.location.line)
        .map(|(file, line)| format!(" ({file}:{line})"))
        .unwrap_or_default();
    let path =
        if spot.through.is_empty() { String::new() } else { format!(", in {}", call_path(&spot.through)) };
    let text = format!(
        "The likely holders spent {} of that time in {}{place}: {}{path}.",
        percent(spot.ns / all),
        spot.method,
        spot.state.meaning()
    );
    found.fact("holders_in", spot.method, text)
}
