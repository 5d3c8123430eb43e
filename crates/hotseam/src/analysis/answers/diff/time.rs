//! How two runs' time differs: as a whole, by state and by hot spot.

use serde::Serialize;

use super::names;
use crate::analysis::answers::requests::{NamedRequests, requests};
use crate::analysis::facts::hot_spots::MOST_KEPT;
use crate::analysis::facts::time::{TimeAccount, is_of_requests, time_account};
use crate::model::digest::ProcessDigest;
use crate::model::{
    HotSpotDigest, Location, OrderedMap, OrderedSet, Process, Run, SECOND, State, TimeBasis, TimeDigest,
    TimeRanges,
};

/// Of the longer run's working time.
const LEAST_MOVE: f64 = 0.03;
const DEVIATIONS: f64 = 2.5;
const MOST_HOT_SPOTS: usize = 10;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TimeChange {
    pub elapsed_s: Seconds,
    pub working_s: Seconds,
    /// Of each run's time account.
    pub basis: [Option<TimeBasis>; 2],
    /// Only those that moved, the largest move first. They are of the critical time if both runs have a path.
    pub states: Vec<StateChange>,
    pub hot_spots: Vec<HotSpotChange>,
    pub requests: Vec<RequestChange>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct RequestChange {
    pub name: String,
    /// `None` for a run that had none.
    pub before: Option<Latency>,
    pub after: Option<Latency>,
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Latency {
    pub count: usize,
    pub per_second: f64,
    pub mean_ms: f64,
    pub p50_ms: f64,
    pub p99_ms: f64,
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Seconds {
    pub before: Option<f64>,
    pub after: Option<f64>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct StateChange {
    pub state: State,
    pub seconds: Seconds,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct HotSpotChange {
    pub method: String,
    /// These two are from the run in which it costs more.
    pub location: Location,
    pub state: State,
    /// `None` where it is too small to be among a run's hot spots.
    pub seconds: Seconds,
}

impl From<[Option<f64>; 2]> for Seconds {
    fn from([before, after]: [Option<f64>; 2]) -> Self {
        Self { before, after }
    }
}

impl Seconds {
    pub fn change(self) -> f64 {
        self.after.unwrap_or(0.0) - self.before.unwrap_or(0.0)
    }
}

/// How long one run took.
#[derive(Clone, Default)]
pub struct Timing {
    pub recorded: TimeRanges,
    pub elapsed_s: Option<f64>,
    /// Whether whoever recorded chose the length, as with `attach` or a window.
    pub has_set_length: bool,
    pub working: Option<Working>,
    /// By name, the most time first.
    pub requests: OrderedMap<String, Latency>,
    pub is_of_requests: bool,
}

#[derive(Clone, Copy)]
pub struct Working {
    pub seconds: f64,
    pub observations: f64,
    pub basis: TimeBasis,
}

impl Timing {
    pub fn of(run: &Run, digests: &[ProcessDigest]) -> Self {
        // --max-size keeps only the end of a long recording. What --delay leaves out does not count.
        let start_left_out = |process: &Process| {
            let (began, (first, _)) = process.recording_began.zip(process.span())?;
            (process.narrowing.window.is_none() && first - began > SECOND).then_some((began, first))
        };
        let is_a_part = |process: &Process| {
            process.narrowing.window.is_some()
                || process.was_running_before() && process.recording_began.is_none()
        };
        let of_digests = times(digests).flat_map(|time| time.recorded.iter().copied());
        let recorded = TimeRanges::of(of_digests.chain(run.processes.iter().filter_map(start_left_out)));
        let observations = times(digests).map(TimeDigest::observations).sum();
        Self {
            elapsed_s: Some(recorded.length())
                .filter(|&ns| ns > 0.0)
                .or_else(|| run.elapsed_ns())
                .map(|ns| ns / 1e9),
            has_set_length: run.processes.iter().any(is_a_part),
            working: time_account(digests).map(|time| Working {
                seconds: time.working_s,
                observations,
                basis: time.basis,
            }),
            recorded,
            requests: requests(digests).requests.into_iter().map(latency).collect(),
            is_of_requests: is_of_requests(digests),
        }
    }
}

fn latency(
    NamedRequests { name, count, per_second, total_s, p50_ms, p99_ms, .. }: NamedRequests,
) -> (String, Latency) {
    (name, Latency { count, per_second, mean_ms: 1e3 * total_s / count as f64, p50_ms, p99_ms })
}

fn times(digests: &[ProcessDigest]) -> impl Iterator<Item = &TimeDigest> {
    digests.iter().filter_map(|process| process.time.as_ref())
}

pub fn time_change(sides: [(&Run, &[ProcessDigest]); 2]) -> TimeChange {
    let (timings, digests) = (sides.map(|(run, digests)| Timing::of(run, digests)), sides.map(|side| side.1));
    let working = timings.each_ref().map(|timing| timing.working);
    let (mut states, mut hot_spots) = (Vec::new(), Vec::new());
    if let ([Some(old), Some(new)], [Some(before), Some(after)]) = (working, digests.map(time_account)) {
        let by_path = before.critical_of.is_some() && before.critical_of == after.critical_of;
        let judged = |working: Working, time: &TimeAccount| match time.critical_s.filter(|_| by_path) {
            Some(seconds) => {
                Working { seconds, observations: working.observations * seconds / working.seconds, ..working }
            }
            None => working,
        };
        let (old, new) = (judged(old, &before), judged(new, &after));
        let moved = |seconds: Seconds| {
            let variance = |part: Option<f64>, whole: Working| {
                part.unwrap_or(0.0) * whole.seconds / whole.observations.max(1.0)
            };
            let noise = DEVIATIONS * (variance(seconds.before, old) + variance(seconds.after, new)).sqrt();
            seconds.change().abs() > noise.max(LEAST_MOVE * old.seconds.max(new.seconds))
        };
        states.extend(by_state([before, after], by_path).filter(|one| moved(one.seconds)));
        hot_spots.extend(by_hot_spot(digests, by_path).filter(|one| moved(one.seconds)));
    }
    let larger_first = |a: Seconds, b: Seconds| b.change().abs().total_cmp(&a.change().abs());
    states.sort_by(|a, b| larger_first(a.seconds, b.seconds));
    hot_spots.sort_by(|a, b| larger_first(a.seconds, b.seconds));
    hot_spots.truncate(MOST_HOT_SPOTS);
    let names = OrderedSet::from_iter(timings.iter().flat_map(|timing| timing.requests.keys()));
    let change = |name: &String| {
        let [before, after] = timings.each_ref().map(|timing| timing.requests.get(name).copied());
        RequestChange { name: name.clone(), before, after }
    };
    TimeChange {
        requests: names.into_iter().map(change).collect(),
        elapsed_s: timings.each_ref().map(|timing| timing.elapsed_s).into(),
        working_s: working.map(|working| Some(working?.seconds)).into(),
        basis: working.map(|working| Some(working?.basis)),
        states,
        hot_spots,
    }
}

fn by_state(accounts: [TimeAccount; 2], by_path: bool) -> impl Iterator<Item = StateChange> {
    State::WORKING.into_iter().map(move |state| {
        let seconds = |time: &TimeAccount| {
            let states = if by_path { &time.critical_states } else { &time.states };
            Some(states.iter().find(|part| part.state == state).map_or(0.0, |part| part.seconds))
        };
        StateChange { state, seconds: accounts.each_ref().map(seconds).into() }
    })
}

/// By name alone, since a repair often changes a method's parameters.
fn by_hot_spot(digests: [&[ProcessDigest]; 2], by_path: bool) -> impl Iterator<Item = HotSpotChange> {
    let absent = digests
        .map(|side| times(side).all(|time| time.judged_hot_spots(by_path).len() < MOST_KEPT).then_some(0.0));
    let mut sums: OrderedMap<_, (&HotSpotDigest, [Option<f64>; 2])> = OrderedMap::default();
    for (side, digests) in digests.into_iter().enumerate() {
        for spot in times(digests).flat_map(|time| time.judged_hot_spots(by_path)) {
            let (costliest, seconds) = sums.entry(names::stable(&spot.method)).or_insert((spot, absent));
            *seconds[side].get_or_insert(0.0) += spot.ns / 1e9;
            if spot.ns > costliest.ns {
                *costliest = spot;
            }
        }
    }
    sums.into_iter().map(|(method, (spot, seconds))| HotSpotChange {
        method: method.into(),
        location: spot.location.clone(),
        state: spot.state,
        seconds: seconds.into(),
    })
}
