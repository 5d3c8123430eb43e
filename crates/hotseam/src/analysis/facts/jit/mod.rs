//! The join of one process's samples to what its JIT did.

mod contexts;
mod decisions;
mod facts;
pub mod flags;
mod keys;
mod method_digests;
pub mod methods;
mod placement;
mod printed;
pub mod reasons;
mod records;
mod report;
mod sampled_calls;
pub mod story;
mod tiers;

pub use contexts::{Contexts, SampleAt};

pub use facts::Facts;
pub use flags::Flags;
pub use keys::{CompiledCall, MethodCopy};
use rayon::prelude::*;
use records::Records;
pub use report::{JitBasis, JitReport};
pub use tiers::{Tier, TierCounts};

pub use crate::analysis::periods::execution_metric;
use crate::model::{FunctionId, MetricId, Process, Run, Series, Time};

/// One process, joined.
pub struct ProcessProfile<'r> {
    pub run: &'r Run,
    pub process: &'r Process,
    pub flags: Flags<'r>,
    pub facts: Facts,
    pub contexts: Contexts,
    pub series: Option<&'r Series>,
}

pub fn join(run: &Run) -> Vec<ProcessProfile<'_>> {
    let metric = execution_metric(run);
    run.processes.par_iter().map(|process| ProcessProfile::new(run, process, metric)).collect()
}

impl<'r> ProcessProfile<'r> {
    fn new(run: &'r Run, process: &'r Process, metric: Option<MetricId>) -> Self {
        let flags = Flags::of(&process.jvm);
        let series = metric.and_then(|metric| process.series.get(&metric)).filter(|_| !process.digested);
        let unit = metric.map(|metric| run.metric(metric).unit);
        let (mut contexts, records) =
            rayon::join(|| Contexts::collect(run, series, unit), || Records::of(run, process));
        let facts = Facts::merge(run, process, records, &flags, &contexts);
        contexts.place(run, &facts, &flags);
        Self { run, process, flags, facts, contexts, series }
    }

    pub fn name(&self, function: FunctionId) -> &'r str {
        self.run.symbols.name(function)
    }

    /// The time from which the process's events are counted.
    pub fn origin(&self) -> Time {
        self.process.identity.started.or(self.process.span().map(|span| span.0)).unwrap_or(0)
    }

    /// The tier in which a context's frame ran at some time.
    pub fn tier_at(&self, context: u32, time: Time) -> Tier {
        Tier::of(&self.contexts.at(self.contexts.at(context).host).frame, time, &self.facts, &self.flags)
    }

    /// Bytecode size, and where it is from.
    pub fn bytes_of(&self, function: FunctionId) -> Option<(u32, &'static str)> {
        let logged =
            self.facts.all.methods.get(&function).and_then(|facts| facts.bytes).filter(|&bytes| bytes > 0);
        logged
            .map(|bytes| (bytes, "the JIT log"))
            .or_else(|| Some((self.run.code.get(&function)?.bytes, "the class file")))
            .or_else(|| {
                let key = (self.name(function).into(), self.run.symbols.descriptor(function)?.into());
                Some((*self.process.jvm.method_bytes.get(&key)?, "the JVM"))
            })
    }

    pub fn line_at(&self, function: FunctionId, bci: u16) -> Option<u32> {
        let recorded = self.contexts.lines.get(&(function, bci)).copied();
        recorded.or_else(|| self.run.code.get(&function)?.line_at(bci))
    }
}
