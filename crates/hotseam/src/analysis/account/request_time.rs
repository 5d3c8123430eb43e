//! Divides the measured time of requests. Their lengths, their queueing and the collector's pauses are exact, and the
//! observations say how the rest divides.

use super::cores::GC_PAUSE;
use super::request_path::root_of;
use super::{during, weighted_ns};
use crate::model::requests::{Observation, QUEUED, Request};
use crate::model::{
    Link, Map, NOT_SAMPLED, NodeId, OrderedMap, Process, Run, Sample, State, TextId, TimeRanges,
};

/// A shorter time in the queue is what it takes to wake a thread.
const WAKING_NS: f64 = 2e6;

/// The stacks of the parts that are not observed. They are made beforehand, since the model does not change later.
#[derive(Clone, Copy)]
struct Bare {
    paused: NodeId,
    queued: NodeId,
    waking: NodeId,
    unseen: NodeId,
}

const BARE: [&str; 3] = [GC_PAUSE, QUEUED, NOT_SAMPLED];

pub fn add_bare_stacks(run: &mut Run, process: &Process) {
    let firsts = OrderedMap::from_iter(process.requests.all.iter().map(|request| (request.name, request)));
    for request in firsts.values() {
        let root = root_of(run, request);
        let [_, queued, _] = BARE.map(|name| run.placeholder_on(root, name));
        run.placeholder_on(queued, Link::Waking.name());
    }
}

/// The requests of one name, and what was observed of them.
pub struct Route<'p> {
    pub name: TextId,
    /// With their positions, the quickest first.
    pub requests: Vec<(u32, &'p Request)>,
    observations: Map<u32, Vec<&'p Observation>>,
    bare: Bare,
}

pub fn routes<'p>(run: &Run, process: &'p Process) -> Vec<Route<'p>> {
    if process.requests.all.is_empty() {
        return Vec::new();
    }
    let name_of = |node| run.symbols.name(run.frame(node).function);
    let placeholders =
        run.tree.nodes().filter(|&node| run.symbols.function(run.frame(node).function).placeholder);
    let nodes = Map::from_iter(placeholders.map(|node| ((run.tree.parent(node), name_of(node)), node)));
    let bare = |name: TextId| {
        let root = *nodes.get(&(NodeId::ROOT, &*Request::frame_name(run.symbols.text(name))))?;
        let [paused, queued, unseen] = BARE.map(|name| nodes.get(&(root, name)).copied());
        Some(Bare {
            paused: paused?,
            queued: queued?,
            waking: *nodes.get(&(queued?, Link::Waking.name()))?,
            unseen: unseen?,
        })
    };
    let mut by_name = OrderedMap::<TextId, (Vec<_>, Map<u32, Vec<_>>)>::default();
    process.requests.kept().for_each(|one| by_name.entry(one.1.name).or_default().0.push(one));
    for observation in &process.requests.observations {
        let route = by_name.get_mut(&process.requests.all[observation.request as usize].name);
        route
            .into_iter()
            .for_each(|(_, observed)| observed.entry(observation.request).or_default().push(observation));
    }
    let route = |(name, (mut requests, observations)): (_, (Vec<(u32, &'p Request)>, _))| {
        requests.sort_by_key(|(_, request)| request.ns());
        Some(Route { name, requests, observations, bare: bare(name)? })
    };
    by_name.into_iter().filter_map(route).collect()
}

impl<'p> Route<'p> {
    /// The others, and the slowest 1%.
    pub fn typical_and_slowest(&self) -> [&[(u32, &'p Request)]; 2] {
        self.requests.split_at(self.requests.len() - self.requests.len().div_ceil(100)).into()
    }

    /// Their values are in nanoseconds, and add up to the length of these requests.
    pub fn slices(&self, requests: &[(u32, &Request)], pauses: &TimeRanges) -> Vec<Sample> {
        let bare = |node, state, range, ns| during(Sample { state, ..Sample::of(node, ns) }, range);
        let Some(span) =
            requests.iter().map(|(_, one)| (one.start, one.end)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        else {
            return Vec::new();
        };
        let mut paused = OrderedMap::<_, f64>::default();
        for part in requests.iter().flat_map(|(_, one)| pauses.parts_within((one.start, one.end))) {
            *paused.entry(part).or_default() += (part.1 - part.0) as f64;
        }
        let mut slices =
            Vec::from_iter(paused.into_iter().map(|(part, ns)| bare(self.bare.paused, State::Gc, part, ns)));
        for is_queued in [true, false] {
            let range = |one: &Request| if is_queued { (one.start, one.begun) } else { (one.begun, one.end) };
            let ns: f64 = requests
                .iter()
                .map(|(_, one)| range(one))
                .map(|range| (range.1 - range.0) as f64 - pauses.within(range))
                .sum();
            let observed =
                requests.iter().filter_map(|(position, _)| self.observations.get(position)).flatten();
            let observed =
                Vec::from_iter(observed.filter(|one| one.is_queued == is_queued).map(|one| one.slice));
            let seen = super::total_ns(&observed);
            let (node, state) = match is_queued {
                _ if seen > 0.0 => {
                    slices.extend(
                        observed
                            .iter()
                            .map(|&slice| Sample { value: weighted_ns(&slice) * ns / seen, ..slice }),
                    );
                    continue;
                }
                true if ns > WAKING_NS * requests.len() as f64 => (self.bare.queued, State::Pool),
                true => (self.bare.waking, State::CpuQueue),
                false => (self.bare.unseen, State::Unknown),
            };
            slices.extend((ns > 0.0).then(|| bare(node, state, span, ns)));
        }
        slices
    }
}

/// The slices of all requests, each with its weight as its value.
pub fn path(run: &Run, process: &Process) -> Vec<Sample> {
    let pauses = process.gc_pauses();
    let of_route =
        |route: Route| route.typical_and_slowest().map(|requests| route.slices(requests, &pauses)).concat();
    let slices = routes(run, process).into_iter().flat_map(of_route);
    slices.map(|slice| Sample { value: slice.value / slice.duration_ns.max(1) as f64, ..slice }).collect()
}
