//! The whole answer: findings, hot methods with their JIT state, and what the input could not tell.

use serde::Serialize;

use super::codegen::codegen;
use super::findings::{Finding, findings};
use super::jit::methods::{Methods, methods, not_hidden};
use super::jit::{self, Joined};
use super::summary::{Summary, Unknown, add_digests, all_unknowns, summary};
use super::top::{Top, top, top_of_scopes};
use super::views::columns;
use super::workers::workers;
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

/// Every finding, also those under the threshold, costliest first.
pub fn findings_of(run: &Run, processes: &[Joined]) -> Vec<Finding> {
    findings(run, processes, &workers(run, processes), &codegen(run, processes))
}

/// With `all`, findings under the threshold are kept. Methods that fit a `hidden` pattern are left out.
pub fn report(run: &Run, all: bool, hidden: &[&str]) -> Report {
    let processes: Vec<Joined> = jit::join(run);
    let shown = not_hidden(run, hidden);
    let ((mut findings, mut summary), mut hot_methods) = rayon::join(
        || (findings_of(run, &processes), summary(&processes)),
        || methods(run, &processes, |function| shown[function.index()], HOT_METHODS),
    );
    findings.retain(|finding| finding.function.is_none_or(|function| shown[function.index()]));
    let findings_under_threshold = findings.iter().filter(|finding| !finding.above_threshold).count();
    findings.retain(|finding| all || finding.above_threshold);
    hot_methods.methods.retain(|row| row.exclusive.is_some_and(|samples| samples.0 > 0.0));

    let unknowns = all_unknowns(&processes, &run.digests.processes);
    add_digests(&run.digests.processes, &mut summary);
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
    Report { findings, findings_under_threshold, summary, hot_methods, top, unknowns }
}
