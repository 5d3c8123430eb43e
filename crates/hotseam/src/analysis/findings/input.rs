//! What every rule is given.

use std::cell::OnceCell;
use std::sync::Arc;

use super::elapsed::Elapsed;
use super::ledger::Ledger;
use crate::analysis::facts::blame::blamed_method;
use crate::analysis::facts::calls_out::CallsOut;
use crate::analysis::facts::codegen::Codegen;
use crate::analysis::facts::collections::GcLoss;
use crate::analysis::facts::hot_calls::{HotCall, hot_calls};
use crate::analysis::facts::hot_spots::{costs_of, functions};
use crate::analysis::facts::jit::ProcessProfile;
use crate::analysis::facts::spark::SparkPath;
use crate::analysis::facts::workers::LoopReport;
use crate::model::digest::ProcessDigest;
use crate::model::{Candidate, FunctionId, NodeId, Run, Sample, Set, State, TimeRanges};

/// For a rule that judges each process by itself.
pub struct Input<'j> {
    pub profile: &'j ProcessProfile<'j>,
    /// What the filters left of the recorded time.
    pub recorded: TimeRanges,
    pub gc_loss: Option<GcLoss>,
    pub hot_calls: Vec<HotCall<'j>>,
    pub calls_out: Arc<[CallsOut<'j>]>,
    pub ledger: Ledger<'j>,
    elapsed: OnceCell<Elapsed>,
}

impl<'j> Input<'j> {
    pub fn of(profile: &'j ProcessProfile<'j>, calls_out: Arc<[CallsOut<'j>]>) -> Self {
        let gc_loss = GcLoss::of(profile.run, profile.process);
        let (ledger, hot_calls) =
            rayon::join(|| Ledger::of(profile, gc_loss.as_ref()), || hot_calls(profile));
        Self {
            profile,
            recorded: profile.process.recorded(),
            gc_loss,
            hot_calls,
            calls_out,
            ledger,
            elapsed: OnceCell::new(),
        }
    }

    /// For a cause in a method's own code: no deeper one explains that method, and the user can change it.
    pub fn is_open(&self, found: &Candidate) -> bool {
        found.method.is_some_and(|method| {
            !self.ledger.is_claimed(method) && !self.ledger.is_out_of_users_hands(method)
        })
    }

    /// Whether a stack is within a statement or a commit that was counted. The rules about calls out judge those.
    pub fn is_in_a_statement(&self) -> impl Fn(NodeId) -> bool + use<'j> {
        let (run, sites) = (self.profile.run, &self.profile.process.requests.sites);
        let drivers = Set::from_iter(
            sites
                .iter()
                .filter(|site| site.callee.kind.is_sql())
                .filter_map(|site| functions(run, site.stack).next()),
        );
        move |stack| !drivers.is_empty() && functions(run, stack).any(|function| drivers.contains(&function))
    }

    /// The slices that findings are judged by.
    pub fn slices(&self) -> &'j [Sample] {
        self.profile.process.critical_time().unwrap_or(self.profile.process.working_time())
    }

    /// The working time of all threads in one method and state.
    pub fn working_ns_like(&self, method: FunctionId, state: State) -> f64 {
        let costs = costs_of(self.profile.process.working_time().iter().filter(|slice| slice.state == state));
        costs
            .iter()
            .filter(|cost| blamed_method(self.profile.run, cost.0.0) == Some(method))
            .map(|cost| cost.1)
            .sum()
    }

    pub fn elapsed(&self) -> &Elapsed {
        self.elapsed.get_or_init(|| Elapsed::of(self.profile.process))
    }
}

/// For a rule about an engine, whose loops and statistics belong to the whole run.
pub struct RunInput<'r> {
    pub run: &'r Run,
    pub processes: &'r [ProcessDigest],
    pub loops: Vec<LoopReport>,
    pub codegen: Codegen,
    pub spark: Vec<SparkPath>,
}

impl RunInput<'_> {
    /// The time of which a cost in some processes is a share. Side by side, each of them could lose all of it.
    pub fn elapsed_ns(&self, has_cost: impl Fn(usize) -> bool) -> Option<f64> {
        let own = (0..self.processes.len())
            .filter(|&index| has_cost(index))
            .filter_map(|index| self.processes[index].recorded_seconds);
        let (count, seconds) = own.fold((0, 0.0), |(count, sum), seconds| (count + 1, sum + seconds));
        self.run.elapsed_ns().map(|elapsed| if count > 1 { elapsed.max(seconds * 1e9) } else { elapsed })
    }
}

pub fn elapsed_in_all(processes: &[ProcessDigest]) -> f64 {
    processes.iter().map(|process| process.elapsed_ns).sum()
}
