//! The whole answer: findings, hot methods with their JIT state, and what the input could not tell.

use serde::Serialize;

use super::digest::digests;
use crate::analysis::facts::jit::methods::{Methods, methods, not_hidden};
use crate::analysis::facts::jit::{self, Joined};
use crate::analysis::facts::summary::{Summary, Unknown, summary, unknowns};
use crate::analysis::findings::{Finding, findings};
use crate::analysis::views::columns;
use crate::analysis::views::top::{Top, top, top_of_scopes};
use crate::model::Run;
use crate::model::digest::ProcessDigest;

const HOT_METHODS: usize = 10;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Report {
    pub findings: Vec<Finding>,
    pub findings_under_threshold: usize,
    pub summary: Summary,
    pub hot_methods: Methods,
    /// The default metric's costliest procedures, where the hot methods do not show them.
    pub top: Option<Top>,
    pub unknowns: Vec<Unknown>,
    #[serde(skip)]
    pub processes: Vec<ProcessDigest>,
}

/// Every finding, also those under the threshold, costliest first.
pub fn findings_of(run: &Run, processes: &[Joined]) -> Vec<Finding> {
    findings(run, &digests(run, processes))
}

/// With `all`, findings under the threshold are kept. Methods that fit a `hidden` pattern are left out.
pub fn report(run: &Run, all: bool, hidden: &[&str]) -> Report {
    let processes: Vec<Joined> = jit::join(run);
    let shown = not_hidden(run, hidden);
    let (digests, mut hot_methods) = rayon::join(
        || digests(run, &processes),
        || methods(run, &processes, |function| shown[function.index()], HOT_METHODS),
    );
    let (mut findings, summary) = (findings(run, &digests), summary(&digests));
    findings.retain(|finding| finding.function.is_none_or(|function| shown[function.index()]));
    let findings_under_threshold = findings.iter().filter(|finding| !finding.above_threshold).count();
    findings.retain(|finding| all || finding.above_threshold);
    hot_methods.methods.retain(|row| row.exclusive.is_some_and(|samples| samples.0 > 0.0));

    let unknowns = unknowns(run, &digests);
    let in_java = |joined: &Joined| {
        let has_descriptor = |context| run.symbols.is_jvm_method(joined.contexts.at(context).frame.function);
        joined
            .contexts
            .samples
            .iter()
            .filter(|sample| has_descriptor(sample.context))
            .map(|sample| sample.count)
            .sum::<f64>()
    };
    let mostly_java = processes
        .iter()
        .map(in_java)
        .chain(run.digests.methods.values().flat_map(|method| method.tiers.all()))
        .sum::<f64>()
        > 0.9 * summary.samples.0;
    let sampled = run
        .metrics_by_rank()
        .first()
        .filter(|_| !mostly_java)
        .map(|&metric| top(run, Some(metric), HOT_METHODS));
    let stored = |scopes| {
        top_of_scopes(
            scopes,
            &run.symbols,
            columns::main(scopes, None).ok().flatten(),
            &[],
            false,
            HOT_METHODS,
        )
    };
    let top = sampled.or_else(|| run.stored.as_ref().map(stored));
    Report { findings, findings_under_threshold, summary, hot_methods, top, unknowns, processes: digests }
}
