//! One cause, one finding: what a rule claims is not offered to the rules after it.

use std::sync::OnceLock;

use super::own_samples::{OwnSamples, by_method};
use super::path_costs::{Key, tied_to};
use crate::analysis::facts::blame::{blamed_method, costliest, sums};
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
    /// The same of the critical path, where there is one.
    path: Vec<(Cost, Key)>,
    critical_whole: Option<f64>,
    /// All of the path but the waits that are claimed, by the key of its working time.
    critical: Option<Map<Key, f64>>,
    /// The same by the name of the request.
    requests: Map<&'j str, f64>,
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
    is_mostly_users: OnceLock<bool>,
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
    /// Its part of the critical time, where there is a path.
    pub critical_ns: Option<f64>,
    /// For waits: the costs of the path that they stand for, with the stacks that they waited for.
    pub behind: Vec<Cost>,
}

impl Claim {
    /// What it is judged by.
    pub fn size(&self) -> f64 {
        self.critical_ns.unwrap_or(self.cost())
    }

    pub fn cost(&self) -> f64 {
        total(&self.costs) + total(&self.others_waits) + self.unseen_ns + self.gc_ns
    }
}

impl<'j> Ledger<'j> {
    pub fn of(profile: &'j ProcessProfile<'j>, gc_loss: Option<&GcLoss>) -> Self {
        let (run, process) = (profile.run, profile.process);
        let is_timed = process.account.is_some();
        let mut costs = match profile.series.filter(|_| !is_timed) {
            Some(series) => costs_of(&series.samples),
            None => costs_of(process.working_time()),
        };
        let whole = total(&costs).max(if is_timed { process.recorded().length() } else { 0.0 });
        let path = process.critical_time().map(|path| tied_to(run, path, &mut costs));
        let allocations =
            run.timed_samples(process, measures::ALLOC).filter(|_| is_timed).unwrap_or_default();
        let allocations = costs_of(without_first_of_each_thread(allocations));
        let allocated = total(&allocations);
        // Allocating less does not end other pauses, such as those of a heap that is too small.
        let is_from_allocation =
            gc_loss.is_none_or(|loss| matches!(loss.cause, Some((Cause::Allocation, _))));
        Self {
            run,
            whole,
            critical_whole: path.as_ref().map(|path| path.iter().map(|(cost, _)| cost.1.round()).sum()),
            critical: path
                .as_ref()
                .map(|path| sums(path.iter().map(|&((_, ns), key)| (key, ns))).into_iter().collect()),
            requests: sums(
                path.iter()
                    .flatten()
                    .filter_map(|&(((stack, ..), ns), _)| Some((run.request_of(stack)?, ns))),
            )
            .into_iter()
            .collect(),
            path: path.unwrap_or_default(),
            gc_ns_a_byte: if is_from_allocation { in_gc(&costs) / allocated.max(1.0) } else { 0.0 },
            costs,
            allocations,
            is_timed,
            allocated,
            claimed: Vec::new(),
            claimed_bytes: 0.0,
            methods: by_method(profile),
            claimed_methods: Set::default(),
            is_mostly_users: OnceLock::new(),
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
            for &((stack, state, _), ns) in self.costs.iter().filter(|cost| cost.0.1.is_runnable()) {
                let is_program = |&one: &FunctionId| self.run.symbols.origin(one).is_program();
                let method =
                    functions(self.run, stack).find(is_program).filter(|method| claims.contains_key(method));
                method
                    .into_iter()
                    .filter(|_| blame(stack, state).is_none())
                    .for_each(|method| *own.entry(method).or_default() += ns);
            }
        }
        let gc_on_the_path = if claims.values().all(|claim| claim.gc_ns == 0.0) {
            0.0
        } else {
            self.part_of_on_the_path(|key| key.1 == State::Gc).unwrap_or(0.0)
        };
        for (method, claim) in &mut claims {
            let lacking = total(&claim.allocations) * NS_A_BYTE - total(&claim.costs);
            claim.unseen_ns = lacking.clamp(0.0, own.get(method).copied().unwrap_or(0.0));
            claim.critical_ns = self.critical_ns(&claim.costs).map(|ns| {
                let on_the_path =
                    |method| if claim.unseen_ns > 0.0 { self.part_on_the_path(Some(method)) } else { None };
                ns + claim.unseen_ns * on_the_path(*method).unwrap_or(0.0) + claim.gc_ns * gc_on_the_path
            });
        }
        claims.sort_by(|_, a, _, b| b.size().total_cmp(&a.size()));
        claims
    }

    /// The same for waits, of which only those on the path count where there is one. `waiter` gives the stack that waits in `state`.
    pub fn find_waits(
        &self,
        state: State,
        waiter: impl Fn(NodeId, State) -> Option<NodeId>,
    ) -> OrderedMap<FunctionId, Claim> {
        let is_working_time = self.critical.is_none();
        let mut claims = self
            .find(|stack, state| blamed_method(self.run, is_working_time.then(|| waiter(stack, state))??));
        claims
            .values_mut()
            .for_each(|claim| (claim.allocations, claim.gc_ns, claim.unseen_ns) = Default::default());
        for &(cost @ ((stack, own_state, label), ns), _) in &self.path {
            let Some((waiting, method)) = waiter(stack, own_state)
                .and_then(|waiting| Some((waiting, blamed_method(self.run, waiting)?)))
            else {
                continue;
            };
            let claim = claims.entry(method).or_default();
            claim.costs.push(((waiting, state, label.filter(|_| waiting == stack)), ns));
            claim.behind.push(cost);
            *claim.critical_ns.get_or_insert(0.0) += ns;
        }
        claims.sort_by(|_, a, _, b| b.size().total_cmp(&a.size()));
        claims
    }

    /// The request in which it costs most, with that cost and its part of that request's time.
    pub fn main_request(&self, claim: &Claim) -> Option<(&'j str, f64, f64)> {
        (!self.requests.is_empty()).then_some(())?;
        let keys = Set::from_iter(
            if claim.behind.is_empty() { &claim.costs } else { &claim.behind }.iter().map(|cost| cost.0),
        );
        let claimed = self
            .path
            .iter()
            .filter(|(cost, key)| keys.contains(if claim.behind.is_empty() { key } else { &cost.0 }));
        let (name, ns) =
            costliest(claimed.filter_map(|&(((stack, ..), ns), _)| Some((self.run.request_of(stack)?, ns))))?;
        Some((name, ns, ns / self.requests[name]))
    }

    /// What the sizes of claims are a part of.
    pub fn judged_whole(&self) -> f64 {
        self.critical_whole.unwrap_or(self.whole)
    }

    pub fn critical_ns(&self, costs: &[Cost]) -> Option<f64> {
        let critical = self.critical.as_ref()?;
        Some(costs.iter().filter_map(|cost| critical.get(&cost.0)).fold(0.0, |sum, ns| sum + ns))
    }

    fn part_of_on_the_path(&self, is_wanted: impl Fn(&Key) -> bool) -> Option<f64> {
        let costs = Vec::from_iter(
            self.all_costs().filter(|cost| self.critical.is_some() && is_wanted(&cost.0)).copied(),
        );
        Some(self.critical_ns(&costs)? / total(&costs).max(1.0))
    }

    /// Of the time in which a method, or any code, ran.
    pub fn part_on_the_path(&self, method: Option<FunctionId>) -> Option<f64> {
        self.part_of_on_the_path(|&(stack, state, _)| {
            state.is_runnable()
                && method.is_none_or(|method| functions(self.run, stack).any(|one| one == method))
        })
    }

    pub fn settle(&mut self, claim: &Claim) {
        let costs =
            Map::from_iter(claim.costs.iter().chain(&claim.others_waits).chain(&claim.behind).copied());
        self.path.retain(|(cost, key)| {
            let is_claimed =
                costs.contains_key(&cost.0) || claim.behind.is_empty() && costs.contains_key(key);
            // Its working time has another stack, and stays on offer.
            if is_claimed && !costs.contains_key(key) {
                self.critical
                    .iter_mut()
                    .filter_map(|critical| critical.get_mut(key))
                    .for_each(|ns| *ns -= cost.1);
            }
            !is_claimed
        });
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
        self.claimed_methods.contains(&method) || self.is_its_time_claimed(method)
    }

    pub fn all_costs(&self) -> impl Iterator<Item = &Cost> {
        self.costs.iter().chain(&self.claimed)
    }

    pub fn is_its_time_claimed(&self, method: FunctionId) -> bool {
        let part = |costs: &[Cost]| {
            costs
                .iter()
                .filter(|cost| functions(self.run, cost.0.0).any(|one| one == method))
                .map(|cost| cost.1)
                .sum::<f64>()
        };
        let claimed = part(&self.claimed);
        claimed > 0.0 && claimed > part(&self.costs)
    }

    /// Whether a method is a library's, in a program whose time is mostly below code of the user's.
    pub fn is_out_of_users_hands(&self, method: FunctionId) -> bool {
        let is_users = |function| self.run.symbols.origin(function) == Origin::User;
        let is_mostly_users = || {
            let below_users = self.costs.iter().filter(|cost| functions(self.run, cost.0.0).any(is_users));
            below_users.map(|cost| cost.1).sum::<f64>() >= total(&self.costs) / 2.0
        };
        !is_users(method) && *self.is_mostly_users.get_or_init(is_mostly_users)
    }
}

fn in_gc(costs: &[Cost]) -> f64 {
    costs.iter().filter(|cost| cost.0.1 == State::Gc).map(|cost| cost.1).sum()
}
