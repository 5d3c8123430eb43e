//! The whole answer: findings, hot methods with their JIT state, and what the input could not tell.

use serde::Serialize;

use super::findings::{Finding, findings};
use super::jit::methods::{Methods, methods};
use super::jit::{self, Joined};
use super::summary::{Summary, Unknown, summary, unknowns};
use super::top::{Top, top};
use crate::model::Run;

const HOT_METHODS: usize = 10;

#[derive(Serialize)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub findings_under_threshold: usize,
    pub summary: Summary,
    pub hot_methods: Methods,
    /// The default metric's costliest procedures, where the hot methods do not show them.
    pub top: Option<Top>,
    pub unknowns: Vec<Unknown>,
}

/// With `all`, findings under the threshold are kept.
pub fn report(run: &Run, all: bool) -> Report {
    let processes: Vec<Joined> = jit::join(run);
    let (mut findings, mut hot_methods) =
        rayon::join(|| findings(&processes), || methods(run, &processes, |_| true, HOT_METHODS));
    let findings_under_threshold = findings.iter().filter(|finding| !finding.above_threshold).count();
    findings.retain(|finding| all || finding.above_threshold);
    hot_methods.methods.retain(|row| row.exclusive.is_some_and(|samples| samples.0 > 0.0));

    let summary = summary(&processes);
    let in_java = |joined: &Joined| {
        let has_descriptor =
            |context| run.symbols.descriptor(joined.contexts.at(context).frame.function).is_some();
        joined
            .contexts
            .samples
            .iter()
            .filter(|sample| has_descriptor(sample.context))
            .map(|sample| sample.count)
            .sum::<f64>()
    };
    let mostly_java = processes.iter().map(in_java).sum::<f64>() > 0.9 * summary.samples.0;
    let top = run
        .metrics_by_rank()
        .first()
        .filter(|_| !mostly_java)
        .map(|&metric| top(run, Some(metric), HOT_METHODS));
    Report { findings, findings_under_threshold, summary, hot_methods, top, unknowns: unknowns(&processes) }
}
