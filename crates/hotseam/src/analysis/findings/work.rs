//! The working time that no rule has explained yet, with the allocation and the collections that go with it.

use crate::analysis::facts::hot_spots::{Cost, costs_of, functions, total};
use crate::analysis::facts::jit::Joined;
use crate::model::{FunctionId, Map, NodeId, OrderedMap, Origin, Run, Sample, State, measures};

/// Allocating and filling a byte takes about this long, in routines of the JVM where no sampler sees it.
const NS_A_BYTE: f64 = 0.25;

pub struct Work<'r> {
    run: &'r Run,
    /// In samples, where there is no time account.
    pub costs: Vec<Cost>,
    /// In bytes.
    pub allocations: Vec<Cost>,
    pub is_timed: bool,
    /// What a finding must be a large part of.
    pub whole: f64,
    allocated: f64,
    gc_ns_a_byte: f64,
    claimed: Vec<Cost>,
    claimed_bytes: f64,
}

/// What one cause costs in one method.
#[derive(Default)]
pub struct Claim {
    pub costs: Vec<Cost>,
    pub allocations: Vec<Cost>,
    /// Time that other threads lose by it.
    pub knock_on: Vec<Cost>,
    /// Estimates from the allocation: of the method's own time, and of the collector's.
    pub unseen_ns: f64,
    pub gc_ns: f64,
}

impl Claim {
    pub fn cost(&self) -> f64 {
        total(&self.costs) + total(&self.knock_on) + self.unseen_ns + self.gc_ns
    }
}

impl<'r> Work<'r> {
    pub fn of(joined: &Joined<'r>, recorded_ns: f64) -> Self {
        let (run, process) = (joined.run, joined.process);
        let is_timed = process.account.is_some();
        let costs = match joined.series.filter(|_| !is_timed) {
            Some(series) => costs_of(&series.samples),
            None => costs_of(process.working_time()),
        };
        let allocations =
            run.timed_samples(process, measures::ALLOC).filter(|_| is_timed).unwrap_or_default();
        let allocations = costs_of(without_first_of_each_thread(allocations));
        let allocated = total(&allocations);
        Self {
            run,
            whole: total(&costs).max(if is_timed { recorded_ns } else { 0.0 }),
            gc_ns_a_byte: in_gc(&costs) / allocated.max(1.0),
            costs,
            allocations,
            is_timed,
            allocated,
            claimed: Vec::new(),
            claimed_bytes: 0.0,
        }
    }

    /// What `blame` lays to some method, costliest first. It is explained only by [`Work::settle`].
    pub fn find(&self, blame: impl Fn(NodeId, State) -> Option<FunctionId>) -> OrderedMap<FunctionId, Claim> {
        let mut claims: OrderedMap<FunctionId, Claim> = OrderedMap::default();
        for cost @ &((stack, state, _), _) in &self.costs {
            blame(stack, state)
                .into_iter()
                .for_each(|method| claims.entry(method).or_default().costs.push(*cost));
        }
        for cost @ &((stack, state, _), bytes) in &self.allocations {
            let Some(claim) = blame(stack, state).map(|method| claims.entry(method).or_default()) else {
                continue;
            };
            claim.allocations.push(*cost);
            claim.gc_ns += bytes * self.gc_ns_a_byte;
        }
        let mut own: Map<FunctionId, f64> = Map::default();
        if claims.values().any(|claim| !claim.allocations.is_empty()) {
            for &((stack, state, _), ns) in self.costs.iter().filter(|cost| runs(cost.0.1)) {
                let is_program = |&one: &FunctionId| {
                    matches!(self.run.symbols.origin(one), Origin::User | Origin::Library)
                };
                let method =
                    functions(self.run, stack).find(is_program).filter(|method| claims.contains_key(method));
                method
                    .into_iter()
                    .filter(|_| blame(stack, state).is_none())
                    .for_each(|method| *own.entry(method).or_default() += ns);
            }
        }
        for (method, claim) in &mut claims {
            let lacking = total(&claim.allocations) * NS_A_BYTE - total(&claim.costs);
            claim.unseen_ns = lacking.clamp(0.0, own.get(method).copied().unwrap_or(0.0));
        }
        claims.sort_by(|_, a, _, b| b.cost().total_cmp(&a.cost()));
        claims
    }

    pub fn settle(&mut self, claim: &Claim) {
        let costs = Map::from_iter(claim.costs.iter().chain(&claim.knock_on).copied());
        let allocations = Map::from_iter(claim.allocations.iter().copied());
        self.claimed.extend(self.costs.extract_if(.., |cost| costs.contains_key(&cost.0)));
        self.allocations.retain(|cost| !allocations.contains_key(&cost.0));
        self.claimed_bytes += total(&claim.allocations);
    }

    /// `None` without a time account.
    pub fn ns_in_gc(&self) -> Option<f64> {
        self.is_timed.then(|| in_gc(&self.costs))
    }

    /// For pauses that allocating less would not end, such as those of a heap that is too small.
    pub fn leave_collections_out(&mut self) {
        self.gc_ns_a_byte = 0.0;
    }

    pub fn are_collections_explained(&self) -> bool {
        self.gc_ns_a_byte > 0.0 && self.claimed_bytes > self.allocated / 2.0
    }

    /// Whether rules have explained most of the time that is `wanted`.
    pub fn is_explained(&self, wanted: impl Fn(NodeId, State) -> bool) -> bool {
        let part = |costs: &[Cost]| {
            costs.iter().filter(|cost| wanted(cost.0.0, cost.0.1)).map(|cost| cost.1).sum::<f64>()
        };
        let claimed = part(&self.claimed);
        claimed > 0.0 && claimed > part(&self.costs)
    }
}

fn in_gc(costs: &[Cost]) -> f64 {
    costs.iter().filter(|cost| cost.0.1 == State::Gc).map(|cost| cost.1).sum()
}

pub fn runs(state: State) -> bool {
    state.needs_a_core() || state == State::CpuQueue
}

/// A thread's first sample weighs all that it allocated before the recording began.
pub fn without_first_of_each_thread(samples: &[Sample]) -> impl Iterator<Item = &Sample> {
    let mut first: Map<u32, i64> = Map::default();
    samples.iter().for_each(|one| {
        _ = first.entry(one.thread).and_modify(|time| *time = one.time.min(*time)).or_insert(one.time)
    });
    samples.iter().filter(move |one| first[&one.thread] != one.time)
}
