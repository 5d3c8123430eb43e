//! One cause, one finding: what a rule claims is not offered to the rules after it.

use super::own_samples::{OwnSamples, by_method};
use crate::analysis::facts::collections::{Cause, GcLoss};
use crate::analysis::facts::heap::without_first_of_each_thread;
use crate::analysis::facts::hot_spots::{Cost, costs_of, functions, total};
use crate::analysis::facts::jit::{MethodCopy, ProcessProfile};
use crate::model::{FunctionId, Map, NodeId, OrderedMap, Origin, Run, Set, State, measures};

/// Allocating and filling a byte takes about this long, in routines of the JVM where no sampler sees it.
const NS_A_BYTE: f64 = 0.25;

pub struct Ledger<'j> {
    run: &'j Run,
    /// The working time that is not claimed yet. It is in samples where there is no time account.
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
    /// The same for the JIT's rules, which need the tier and the time of each sample.
    methods: OrderedMap<MethodCopy, OwnSamples<'j>>,
    claimed_methods: Set<FunctionId>,
}

/// What one cause costs in one method.
#[derive(Default)]
pub struct Claim {
    pub costs: Vec<Cost>,
    pub allocations: Vec<Cost>,
    /// Time that other threads lose by it.
    pub others_waits: Vec<Cost>,
    /// Estimates from the allocation: of the method's own time, and of the collector's.
    pub unseen_ns: f64,
    pub gc_ns: f64,
}

impl Claim {
    pub fn cost(&self) -> f64 {
        total(&self.costs) + total(&self.others_waits) + self.unseen_ns + self.gc_ns
    }
}

impl<'j> Ledger<'j> {
    pub fn of(profile: &'j ProcessProfile<'j>, gc_loss: Option<&GcLoss>) -> Self {
        let (run, process) = (profile.run, profile.process);
        let is_timed = process.account.is_some();
        let costs = match profile.series.filter(|_| !is_timed) {
            Some(series) => costs_of(&series.samples),
            None => costs_of(process.working_time()),
        };
        let allocations =
            run.timed_samples(process, measures::ALLOC).filter(|_| is_timed).unwrap_or_default();
        let allocations = costs_of(without_first_of_each_thread(allocations));
        let allocated = total(&allocations);
        // Allocating less does not end other pauses, such as those of a heap that is too small.
        let is_from_allocation =
            gc_loss.is_none_or(|loss| matches!(loss.cause, Some((Cause::Allocation, _))));
        Self {
            run,
            whole: total(&costs).max(if is_timed { process.recorded().length() } else { 0.0 }),
            gc_ns_a_byte: if is_from_allocation { in_gc(&costs) / allocated.max(1.0) } else { 0.0 },
            costs,
            allocations,
            is_timed,
            allocated,
            claimed: Vec::new(),
            claimed_bytes: 0.0,
            methods: by_method(profile),
            claimed_methods: Set::default(),
        }
    }

    /// What `blame` lays to some method, costliest first. It is explained only by [`Ledger::settle`].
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
                let is_program = |&one: &FunctionId| self.run.symbols.origin(one).is_program();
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
        let costs = Map::from_iter(claim.costs.iter().chain(&claim.others_waits).copied());
        let allocations = Map::from_iter(claim.allocations.iter().copied());
        self.claimed.extend(self.costs.extract_if(.., |cost| costs.contains_key(&cost.0)));
        self.allocations.retain(|cost| !allocations.contains_key(&cost.0));
        self.claimed_bytes += total(&claim.allocations);
    }

    /// `None` without a time account.
    pub fn ns_in_gc(&self) -> Option<f64> {
        self.is_timed.then(|| in_gc(&self.costs))
    }

    pub fn are_collections_explained(&self) -> bool {
        self.gc_ns_a_byte > 0.0 && self.claimed_bytes > self.allocated / 2.0
    }

    /// Offers each method that is not claimed yet to `rule`, and claims those that it answers for.
    pub fn claim_methods<T>(
        &mut self,
        mut rule: impl FnMut(MethodCopy, &OwnSamples<'j>) -> Option<T>,
    ) -> Vec<T> {
        let mut answers = Vec::new();
        self.methods.retain(|&copy, method| {
            let Some(answer) = rule(copy, method) else { return true };
            answers.push(answer);
            self.claimed_methods.insert(copy.function);
            false
        });
        answers
    }

    /// Whether rules have claimed the method, or most of the time in it and below it.
    pub fn is_claimed(&self, method: FunctionId) -> bool {
        let part = |costs: &[Cost]| {
            costs
                .iter()
                .filter(|cost| functions(self.run, cost.0.0).any(|one| one == method))
                .map(|cost| cost.1)
                .sum::<f64>()
        };
        let claimed = part(&self.claimed);
        self.claimed_methods.contains(&method) || claimed > 0.0 && claimed > part(&self.costs)
    }

    /// Whether a method is a library's, in a program whose time is mostly below code of the user's.
    pub fn is_out_of_users_hands(&self, method: FunctionId) -> bool {
        let is_users = |function| self.run.symbols.origin(function) == Origin::User;
        let below_users = || self.costs.iter().filter(|cost| functions(self.run, cost.0.0).any(is_users));
        !is_users(method) && below_users().map(|cost| cost.1).sum::<f64>() >= total(&self.costs) / 2.0
    }
}

fn in_gc(costs: &[Cost]) -> f64 {
    costs.iter().filter(|cost| cost.0.1 == State::Gc).map(|cost| cost.1).sum()
}

pub fn runs(state: State) -> bool {
    state.needs_a_core() || state == State::CpuQueue
}
