//! What the threads that held a lock or a pooled thing did while others waited for it.

use super::Candidate;
use crate::analysis::facts::hot_spots::{costs_of, functions, hot_spots, total};
use crate::analysis::facts::jit::Joined;
use crate::analysis::wording::{call_path, percent};
use crate::model::{FunctionId, Map, Sample, Set, State, TimeRanges};

/// No recording says who holds what. Holders are the threads that wait there at other times, or run the same method.
pub fn add(found: Candidate, joined: &Joined, state: State, method: FunctionId) -> Candidate {
    let (run, pieces) = (joined.run, joined.process.working_time());
    let mut known = Map::default();
    let mut is_in_method = |piece: &Sample| {
        *known.entry(piece.node).or_insert_with(|| functions(run, piece.node).any(|one| one == method))
    };
    let waits = Vec::from_iter(pieces.iter().filter(|piece| piece.state == state && is_in_method(piece)));
    let waiting = TimeRanges::of(waits.iter().map(|piece| piece.range()));
    let waiters = Set::from_iter(waits.iter().map(|piece| piece.thread));

    let meanwhile =
        pieces.iter().filter(|piece| piece.state != state && piece.state != State::Gc).map(|piece| Sample {
            value: piece.value * waiting.within(piece.range()) / piece.duration_ns as f64,
            ..*piece
        });
    let (inside, outside): (Vec<_>, Vec<_>) =
        meanwhile.filter(|piece| piece.value > 0.0).partition(&mut is_in_method);
    let mut costs = costs_of(&inside);
    if total(&costs) < waiting.length() / 3.0 {
        costs = costs_of(inside.iter().chain(outside.iter().filter(|piece| waiters.contains(&piece.thread))));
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
