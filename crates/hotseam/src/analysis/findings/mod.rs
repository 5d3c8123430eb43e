//! Causes of slowness, ranked by how much of the run they touch.

mod call_claims;
mod candidate;
mod claims;
mod elapsed;
mod finding;
mod input;
mod ledger;
mod own_samples;
mod path_costs;
mod rules;
mod sum;
#[cfg(test)]
mod tests;
mod users_call;

use std::sync::Arc;

pub use self::finding::{Finding, THRESHOLD};
use self::input::{Input, RunInput, elapsed_in_all};
pub use self::rules::{START_UP, kinds};
use super::facts::calls_out::calls_out;
use super::facts::codegen::{codegen, generated_code};
use super::facts::jit::ProcessProfile;
use super::facts::members;
use super::facts::spark::{spark_paths, spill_ns};
use super::facts::summary::describe;
use super::facts::workers::{recorded_loops, workers};
use crate::analysis::facts::time::time_digest;
use crate::model::digest::ProcessDigest;
use crate::model::{Candidate, Process, Run, ShareOf, TimeDigest};

/// All that a report needs of one process: numerators and denominators, which both add up over processes.
pub fn judge(profile: &ProcessProfile) -> ProcessDigest {
    let calls: Arc<[_]> = calls_out(profile.run, profile.process).into();
    let by_rules = || {
        let mut input = Input::of(profile, calls.clone());
        (rules::of_process(&mut input), input)
    };
    let ((found, input), time) = rayon::join(by_rules, || time_digest(profile.run, profile.process, &calls));
    let digest = |found: Candidate| {
        let time_ns = time.as_ref().and_then(|time| working_time_of(&found, profile.process, time));
        let critical_ns =
            found.critical_ns.or_else(|| Some(time_ns? * input.ledger.part_on_the_path(found.method)?));
        Candidate { time_ns, critical_ns, ..found }
    };
    let findings =
        found.into_iter().map(digest).filter_map(|found| users_call::at_users_call(&input, found)).collect();
    ProcessDigest {
        findings,
        time,
        loops: recorded_loops(profile),
        generated: generated_code(profile),
        members: members::of_process(profile.run, profile.process),
        spill_ns: spill_ns(profile.run, profile.process),
        elapsed_ns: input.recorded.length(),
        thread_ns: if input.ledger.is_timed { input.ledger.whole } else { input.recorded.length() },
        ..describe(profile)
    }
}

fn working_time_of(found: &Candidate, process: &Process, time: &TimeDigest) -> Option<f64> {
    match found.share_of {
        ShareOf::Samples => Some(found.cost * process.account?.ns_per_sample?),
        ShareOf::ElapsedTime => found.time_ns.or(Some(time.working_ns() * found.cost / time.busy_ns)),
        ShareOf::ThreadTime | ShareOf::WorkingTime | ShareOf::CriticalTime => {
            found.time_ns.or(Some(found.cost))
        }
    }
}

/// The cost of each is its share of the whole run.
pub fn judge_run(run: &Run, processes: &[ProcessDigest]) -> Vec<Candidate> {
    let (loops, codegen) = (workers(run, processes).loops, codegen(run, processes));
    let mut found =
        rules::of_run(&RunInput { run, processes, loops, codegen, spark: spark_paths(&run.engine.spark) });
    found.retain(|candidate| candidate.cost > 0.0);
    found
}

/// Every finding, also those under the threshold, costliest first.
pub fn findings(run: &Run, processes: &[ProcessDigest]) -> Vec<Finding> {
    let (mut of_processes, of_run): (Vec<_>, Vec<_>) =
        judge_run(run, processes).into_iter().partition(|found| found.adds_up);
    let elapsed = elapsed_in_all(processes);
    of_processes.iter_mut().for_each(|found| found.cost *= elapsed);
    let mut findings = sum::added_up(run, processes, of_processes);
    findings.extend(of_run.into_iter().map(|found| found.clone().with_share(run, found.cost)));
    findings.retain(|finding| finding.share > 0.0 || finding.time_share > 0.0 || finding.above_threshold);
    findings.iter_mut().for_each(|finding| finding.is_per_process = rules::is_per_process(&finding.kind));
    rules::drop_those_that_an_engines_finding_supersedes(&mut findings);
    let is_fatal = |finding: &Finding| finding.evidence.iter().any(|entry| entry.fact == finding::FATAL);
    findings.sort_by(|a, b| {
        is_fatal(b).cmp(&is_fatal(a)).then(b.share.total_cmp(&a.share)).then_with(|| a.method.cmp(&b.method))
    });
    findings
}
