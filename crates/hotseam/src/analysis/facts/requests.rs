//! For each name of a request: its latencies, where its time goes, and what its slowest 1% did that the others did not.

use super::blame::{blamed_frame, costliest, sums};
use super::calls_out::{CallsOut, Line};
use super::hot_spots::{costs_of, hot_spots};
use super::location::location_of;
use crate::analysis::account::{Route, routes};
use crate::analysis::wording::{duration, place};
use crate::model::request_digest::{Difference, RequestDigest, RequestTime};
use crate::model::requests::{NO_THREAD, QUEUED, Request};
use crate::model::{Link, NodeId, OrderedMap, Process, Run, Sample, State, jvm_names};

const MOST_LATENCIES: usize = 1000;
const MOST_DIFFERENCES: usize = 3;
/// Of the time by which the slowest are slower.
const LEAST_DIFFERENCE: f64 = 0.1;

/// What the request itself does or waits for, whatever the holder of its lock does meanwhile.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Cause {
    state: State,
    line: Option<Line>,
    /// For the time in which no thread had it.
    placeholder: Option<&'static str>,
}

fn cause_of(run: &Run, slice: &Sample) -> Cause {
    let held_up = run.links(slice.node).filter_map(|(link, waiting)| match link {
        Link::Lock => Some((State::Lock, waiting)),
        Link::Pool => Some((State::Pool, waiting)),
        _ => None,
    });
    let (state, stack): (_, NodeId) = held_up.last().unwrap_or((slice.state, slice.node));
    let line = blamed_frame(run, stack).map(|frame| (frame.function, frame.line));
    let placeholder = [QUEUED, NO_THREAD]
        .into_iter()
        .find(|&own| line.is_none() && run.names(stack).any(|name| name == own));
    Cause { state, line, placeholder }
}

fn time_of(run: &Run, requests: &[(u32, &Request)], slices: &[Sample]) -> RequestTime {
    let costs = costs_of(slices);
    let state =
        |&((node, state, _), ns): &_| (cause_of(run, &Sample { state, ..Sample::of(node, ns) }).state, ns);
    RequestTime {
        count: requests.len(),
        ns: requests.iter().map(|(_, request)| request.ns() as f64).sum(),
        states: sums(costs.iter().map(state)).into_iter().collect(),
        hot_spots: hot_spots(run, costs),
    }
}

/// By state and method, since a method's time scatters over its lines.
fn differences(run: &Run, counts: [usize; 2], slices: &[Vec<Sample>; 2]) -> Vec<Difference> {
    let mut each = OrderedMap::<_, ([f64; 2], Vec<(Cause, f64)>)>::default();
    for (side, slice) in (0..2).flat_map(|side| slices[side].iter().map(move |slice| (side, slice))) {
        let cause = cause_of(run, slice);
        let (ns, lines) =
            each.entry((cause.state, cause.line.map(|line| line.0), cause.placeholder)).or_default();
        ns[side] += slice.value / counts[side] as f64;
        lines.extend((side == 1).then_some((cause, slice.value)));
    }
    each.sort_by(|_, (a, _), _, (b, _)| (b[1] - b[0]).total_cmp(&(a[1] - a[0])));
    let slower_by: f64 = each.values().map(|(ns, _)| ns[1] - ns[0]).sum();
    let large = each
        .into_values()
        .take(MOST_DIFFERENCES)
        .filter(|(ns, _)| counts[0] > 0 && ns[1] - ns[0] > LEAST_DIFFERENCE * slower_by);
    let describe = |([typical, slowest], lines): ([f64; 2], Vec<(Cause, f64)>)| {
        let (Cause { state, line, placeholder }, _) = costliest(lines)?;
        let method = line
            .map(|(function, _)| String::from(jvm_names::without_hidden_suffix(run.symbols.name(function))));
        let location =
            line.map(|(function, line)| location_of(run, function, line.map(u32::from))).unwrap_or_default();
        let doing = match (placeholder, &method) {
            (Some(QUEUED), _) => "queued for a thread of the server".into(),
            (Some(_), _) => "waiting for a callback, on no thread".into(),
            (None, Some(method)) => format!("{} in {method}{}", state.meaning(), place(&location)),
            (None, None) => state.meaning().into(),
        };
        let others = if typical > 0.0 { duration(typical) } else { "none".into() };
        let text = format!("Each spent {} {doing}, where the others spent {others}.", duration(slowest));
        Some(Difference {
            state,
            method,
            location,
            slowest_ms: slowest / 1e6,
            typical_ms: typical / 1e6,
            text,
        })
    };
    large.filter_map(describe).collect()
}

pub fn request_digests(run: &Run, process: &Process, calls: &[CallsOut]) -> Vec<RequestDigest> {
    let pauses = process.gc_pauses();
    let digest = |route: Route| {
        let (groups, all) = (route.typical_and_slowest(), &route.requests);
        let slices = groups.map(|requests| route.slices(requests, &pauses));
        let kept = all.len().min(MOST_LATENCIES);
        Some(RequestDigest {
            name: run.symbols.text(route.name).into(),
            span: (all.iter().map(|(_, one)| one.start).min()?, all.iter().map(|(_, one)| one.end).max()?),
            latencies_ns: (1..=kept).map(|rank| all[(rank * all.len()).div_ceil(kept) - 1].1.ns()).collect(),
            all: time_of(run, all, &slices.concat()),
            slowest: time_of(run, groups[1], &slices[1]),
            differences: differences(run, groups.map(<[_]>::len), &slices),
            calls: calls
                .iter()
                .filter(|one| one.request == Some(route.name))
                .map(|one| one.listed(run))
                .collect(),
        })
    };
    routes(run, process).into_iter().filter_map(digest).collect()
}
