//! The requests and the calls out of all processes, added up by name and by text.

use serde::Serialize;

use crate::analysis::facts::time::{HotSpot, StateShare, shares, with_shares};
use crate::model::digest::ProcessDigest;
use crate::model::request_digest::{Call, Difference, RequestDigest, RequestTime};
use crate::model::{OrderedMap, Time, TimeRanges};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Requests {
    /// The most time first.
    pub requests: Vec<NamedRequests>,
    /// Those that no request made, the most time first.
    pub calls: Vec<Call>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct NamedRequests {
    pub name: String,
    pub count: usize,
    /// Over the time from the first request of any name to the last.
    pub per_second: f64,
    pub total_s: f64,
    pub p50_ms: f64,
    pub p99_ms: f64,
    pub max_ms: f64,
    pub states: Vec<StateShare>,
    pub hot_spots: Vec<HotSpot>,
    pub slowest: Slowest,
    pub calls: Vec<Call>,
}

/// The slowest 1%, and at least one.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Slowest {
    pub count: usize,
    pub mean_ms: f64,
    pub states: Vec<StateShare>,
    pub hot_spots: Vec<HotSpot>,
    /// Of several processes, those of the one in which the slowest took longest.
    pub differences: Vec<Difference>,
}

fn added_up<'c>(calls: impl Iterator<Item = &'c Call>) -> Vec<Call> {
    let mut sums = OrderedMap::<_, Call>::default();
    for call in calls {
        let sum = sums.entry((&call.kind, &call.text)).or_insert_with(|| Call {
            count: 0,
            seconds: 0.0,
            ..call.clone()
        });
        (sum.count, sum.seconds) = (sum.count.saturating_add(call.count), sum.seconds + call.seconds);
    }
    sums.sort_by(|_, a, _, b| b.seconds.total_cmp(&a.seconds));
    sums.into_values().collect()
}

fn sum_of(parts: &[&RequestTime]) -> (usize, f64, Vec<StateShare>, Vec<HotSpot>) {
    let (count, ns) =
        parts.iter().fold((0, 0.0), |(count, ns), part| (part.count.saturating_add(count), ns + part.ns));
    (
        count,
        ns,
        shares(parts.iter().flat_map(|part| &part.states)),
        with_shares(parts.iter().flat_map(|part| &part.hot_spots), ns),
    )
}

fn named(parts: &[&RequestDigest], seconds: f64) -> Option<NamedRequests> {
    let weighted = |part: &&RequestDigest| {
        let weight = part.all.count as f64 / part.latencies_ns.len() as f64;
        Vec::from_iter(part.latencies_ns.iter().map(|&ns| (ns, weight)))
    };
    let mut latencies = Vec::from_iter(parts.iter().flat_map(weighted));
    latencies.sort_by_key(|&(ns, _)| ns);
    let (count, ns, states, hot_spots) = sum_of(&Vec::from_iter(parts.iter().map(|part| &part.all)));
    // The least latency that this part of the requests do not exceed.
    let percentile_ms = |part: f64| {
        let mut passed = 0.0;
        let reached = latencies.iter().find(|(_, weight)| {
            passed += weight;
            passed >= part * count as f64 * (1.0 - 1e-9)
        });
        Some(reached?.0 as f64 / 1e6)
    };
    let slowest = sum_of(&Vec::from_iter(parts.iter().map(|part| &part.slowest)));
    let worst = parts.iter().max_by(|a, b| a.slowest.ns.total_cmp(&b.slowest.ns))?;
    Some(NamedRequests {
        name: worst.name.clone(),
        count,
        per_second: count as f64 / seconds,
        total_s: ns / 1e9,
        p50_ms: percentile_ms(0.5)?,
        p99_ms: percentile_ms(0.99)?,
        max_ms: percentile_ms(1.0)?,
        states,
        hot_spots,
        slowest: Slowest {
            count: slowest.0,
            mean_ms: slowest.1 / slowest.0 as f64 / 1e6,
            states: slowest.2,
            hot_spots: slowest.3,
            differences: worst.differences.clone(),
        },
        calls: added_up(parts.iter().flat_map(|part| &part.calls)),
    })
}

pub fn requests(processes: &[ProcessDigest]) -> Requests {
    let times = || processes.iter().filter_map(|process| process.time.as_ref());
    let mut by_name = OrderedMap::<_, Vec<_>>::default();
    times().flat_map(|time| &time.requests).for_each(|one| by_name.entry(&one.name).or_default().push(one));
    let span_of = |all: &[RequestDigest]| {
        all.iter().map(|one| one.span).reduce(|a: (Time, Time), b| (a.0.min(b.0), a.1.max(b.1)))
    };
    let seconds = TimeRanges::of(times().filter_map(|time| span_of(&time.requests))).length() / 1e9;
    let mut requests = Vec::from_iter(by_name.values().filter_map(|parts| named(parts, seconds)));
    requests.sort_by(|a, b| b.total_s.total_cmp(&a.total_s));
    Requests { requests, calls: added_up(times().flat_map(|time| &time.calls)) }
}

impl Requests {
    /// Only the costliest few of each list.
    pub fn cut_short(mut self, most: usize) -> Self {
        self.requests.truncate(most);
        self.calls.truncate(most);
        for one in &mut self.requests {
            one.calls.truncate(most);
            [&mut one.hot_spots, &mut one.slowest.hot_spots]
                .into_iter()
                .for_each(|spots| spots.truncate(most));
        }
        self
    }
}
