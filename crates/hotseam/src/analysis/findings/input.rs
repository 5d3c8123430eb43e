//! What every rule is given.

use super::ledger::Ledger;
use crate::analysis::facts::blame::{Blame, is_users};
use crate::analysis::facts::codegen::Codegen;
use crate::analysis::facts::hot_calls::{HotCall, hot_calls};
use crate::analysis::facts::jit::Joined;
use crate::analysis::facts::lock_waits::LockWaits;
use crate::analysis::facts::workers::LoopReport;
use crate::analysis::pattern::Globs;
use crate::model::digest::ProcessDigest;
use crate::model::{Run, Set, TimeRanges};

/// For a rule that judges each process by itself.
pub struct Input<'j> {
    pub joined: &'j Joined<'j>,
    /// What the filters left of the recorded time.
    pub recorded: TimeRanges,
    pub lock_waits: LockWaits,
    pub hot_calls: Vec<HotCall<'j>>,
    pub ledger: Ledger<'j>,
}

impl<'j> Input<'j> {
    pub fn of(joined: &'j Joined<'j>) -> Self {
        let process = joined.process;
        let is_left_out =
            process.narrowing.by_thread_or_code && process.threads.values().all(|thread| thread.left_out);
        let recorded = process.spans.iter().filter(|_| !is_left_out);
        let recorded = TimeRanges::of(recorded.filter_map(|&span| process.narrowing.in_window(span)));
        Self {
            joined,
            lock_waits: LockWaits::of(joined, &recorded),
            recorded,
            hot_calls: hot_calls(joined),
            ledger: Ledger::of(joined),
        }
    }

    /// The unexplained cost under some frames, by the user's nearest method. It then counts as explained.
    pub fn claim_cost_under(&mut self, frames: &Globs, unless: &Globs) -> Vec<Blame> {
        let (run, contexts) = (self.joined.run, &self.joined.contexts);
        let sampled = contexts.frames.iter().map(|frame| frame.function);
        let wanted: Set<_> = sampled.filter(|&function| frames.matches(run.symbols.name(function))).collect();
        if wanted.is_empty() {
            return Vec::new();
        }
        let claimed = self.ledger.explain_stacks(
            |stack| {
                let functions = run.tree.stack(stack).map(|node| run.frame(node).function);
                functions
                    .take_while(|&function| !is_users(run, function))
                    .any(|function| wanted.contains(&function))
                    && !run.names(stack).any(|name| unless.matches(name))
            },
            contexts,
        );
        Blame::all(run, claimed).into_iter().flatten().collect()
    }
}

/// For a rule about an engine, whose loops and statistics belong to the whole run.
pub struct RunInput<'r> {
    pub run: &'r Run,
    pub processes: &'r [ProcessDigest],
    pub loops: Vec<LoopReport>,
    pub codegen: Codegen,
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
