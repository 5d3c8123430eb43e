//! The whole answer: findings, hot methods with their JIT state, and what the input could not tell.

use serde::Serialize;

use super::digest::digests;
use super::requests::{NamedRequests, Requests, requests};
use crate::analysis::facts::jit::methods::{Methods, methods, not_hidden};
use crate::analysis::facts::jit::{self, ProcessProfile};
use crate::analysis::facts::spark::{SparkPath, spark_paths};
use crate::analysis::facts::summary::{Summary, Unknown, summary, unknowns};
use crate::analysis::facts::thread_places::{ThreadPlace, thread_places};
use crate::analysis::facts::time::{HotSpot, TimeAccount, added_up_hot_spots, time_account};
use crate::analysis::findings::{Finding, findings};
use crate::analysis::views::columns;
use crate::analysis::views::top::{Top, top, top_of_scopes};
use crate::model::digest::ProcessDigest;
use crate::model::engine::HeavyHitter;
use crate::model::request_digest::Call;
use crate::model::{Run, Set, Time, Trace, Unit};

const HOT_METHODS: usize = 10;
const MOST_REQUESTS: usize = 5;
/// For an input with no time account.
const LEAST_SAMPLES: f64 = 100.0;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Report {
    pub verdict: Verdict,
    /// `None` if the input does not say what threads did when.
    pub time: Option<TimeAccount>,
    /// Where the input has Spark's event log.
    pub spark: Option<SparkPath>,
    /// SystemDS's costliest instructions, where the input has its statistics.
    pub instructions: Vec<HeavyHitter>,
    /// The costliest few, and the same of the calls that no request made.
    pub requests: Vec<NamedRequests>,
    pub calls: Vec<Call>,
    pub findings: Vec<Finding>,
    pub findings_under_threshold: usize,
    pub hot_spots: Vec<HotSpot>,
    pub summary: Summary,
    pub hot_methods: Methods,
    /// The default metric's costliest procedures, where the hot methods do not show them.
    pub top: Option<Top>,
    pub unknowns: Vec<Unknown>,
    /// Of thread dumps that tell no time.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(skip))]
    pub thread_places: Vec<ThreadPlace>,
    /// Of an HPCToolkit database that has them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(skip))]
    pub traces: Vec<TraceSummary>,
    #[serde(skip)]
    pub processes: Vec<ProcessDigest>,
}

#[derive(Serialize)]
pub struct TraceSummary {
    pub thread: String,
    pub samples: usize,
    /// Since the Unix epoch.
    pub first_ns: Option<Time>,
    pub last_ns: Option<Time>,
}

impl TraceSummary {
    fn of(Trace { thread, samples }: &Trace) -> Self {
        let [first_ns, last_ns] = [samples.first(), samples.last()].map(|sample| Some(sample?.0));
        Self { thread: thread.clone(), samples: samples.len(), first_ns, last_ns }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Findings,
    NoKnownCause,
    TooLittleSeen,
}

/// The one list that every command shows, also those under the threshold, costliest first. `shown` is by function.
pub fn listed_findings(run: &Run, digests: &[ProcessDigest], shown: &[bool]) -> Vec<Finding> {
    let mut findings = findings(run, digests);
    findings.retain(|finding| finding.function.is_none_or(|function| shown[function.index()]));
    findings
}

/// With `all`, findings under the threshold are kept. Methods that fit a `hidden` pattern are left out.
pub fn report(run: &Run, all: bool, hidden: &[&str]) -> Report {
    let processes: Vec<ProcessProfile> = jit::join(run);
    let shown = not_hidden(run, hidden);
    let (digests, mut hot_methods) = rayon::join(
        || digests(run, &processes),
        || methods(run, &processes, |function| shown[function.index()], HOT_METHODS),
    );
    let (mut findings, summary) = (listed_findings(run, &digests, &shown), summary(&digests));
    let findings_under_threshold = findings.iter().filter(|finding| !finding.above_threshold).count();
    findings.retain(|finding| all || finding.above_threshold);
    hot_methods.methods.retain(|row| row.exclusive.is_some_and(|samples| samples.0 > 0.0));

    let unknowns = unknowns(run, &digests);
    let in_java = |profile: &ProcessProfile| {
        let has_descriptor = |context| run.symbols.is_jvm_method(profile.contexts.at(context).frame.function);
        profile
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
    let time = time_account(&digests);
    let verdict = match &time {
        _ if findings.iter().any(|finding| finding.above_threshold) => Verdict::Findings,
        Some(time) if time.is_too_short || time.is_mostly_unseen() => Verdict::TooLittleSeen,
        None if !run.processes.is_empty() && run.processes.iter().all(|one| one.is_from_gc_log) => {
            Verdict::NoKnownCause
        }
        None if top
            .as_ref()
            .is_none_or(|top| top.metric.as_ref().is_none_or(|metric| metric.unit == Unit::Samples))
            && summary.samples.0 < LEAST_SAMPLES =>
        {
            Verdict::TooLittleSeen
        }
        _ => Verdict::NoKnownCause,
    };
    let hidden_names = Set::from_iter(
        run.symbols.function_ids().filter(|one| !shown[one.index()]).map(|one| run.symbols.name(one)),
    );
    let mut hot_spots = added_up_hot_spots(&digests);
    hot_spots.retain(|spot| !hidden_names.contains(&*spot.method));
    let Requests { requests, calls } = requests(&digests).cut_short(MOST_REQUESTS);
    Report {
        verdict,
        spark: spark_paths(&run.engine.spark).into_iter().next(),
        instructions: run.engine.heavy_hitters.clone(),
        requests,
        calls,
        time,
        hot_spots,
        findings,
        findings_under_threshold,
        summary,
        hot_methods,
        top,
        unknowns,
        thread_places: thread_places(run),
        traces: run.stored.iter().flat_map(|stored| &stored.traces).map(TraceSummary::of).collect(),
        processes: digests,
    }
}
