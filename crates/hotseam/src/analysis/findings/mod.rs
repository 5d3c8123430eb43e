//! Causes of slowness, ranked by how much of the run they touch.

mod candidate;
mod claims;
mod elapsed;
mod finding;
mod input;
mod ledger;
mod own_samples;
mod rules;
mod sum;
#[cfg(test)]
mod tests;
mod work;

pub use self::candidate::Candidate;
pub use self::finding::{Finding, ShareOf, THRESHOLD};
use self::input::{Input, RunInput, elapsed_in_all};
pub use self::rules::{is_released, kinds};
use super::facts::codegen::{codegen, generated_code};
use super::facts::jit::Joined;
use super::facts::members;
use super::facts::summary::describe;
use super::facts::workers::{recorded_loops, workers};
use crate::analysis::facts::time::time_digest;
use crate::model::digest::ProcessDigest;
use crate::model::{Process, Run, TimeDigest};

/// All that a report needs of one process: numerators and denominators, which both add up over processes.
pub fn judge(joined: &Joined) -> ProcessDigest {
    let mut input = Input::of(joined);
    let time = time_digest(joined.run, joined.process);
    let digest = |found: Candidate| {
        let time_ns = time.as_ref().and_then(|time| working_time_of(&found, joined.process, time));
        (found.method, Candidate { time_ns, ..found }.digest())
    };
    let findings = rules::of_process(&mut input).into_iter().map(digest).collect();
    let mut loops = recorded_loops(joined);
    loops.iter_mut().for_each(|one| one.explained_ns = input.ledger.explained_in(one));
    ProcessDigest {
        findings,
        time,
        loops,
        generated: generated_code(joined),
        members: members::of_process(joined.run, joined.process),
        elapsed_ns: input.recorded.length(),
        thread_ns: input.lock_waits.thread_ns,
        ..describe(joined)
    }
}

fn working_time_of(found: &Candidate, process: &Process, time: &TimeDigest) -> Option<f64> {
    match found.share_of {
        ShareOf::Samples => Some(found.cost * process.account?.ns_per_sample?),
        ShareOf::ElapsedTime => found.time_ns.or(Some(time.working_ns() * found.cost / time.busy_ns)),
        ShareOf::ThreadTime | ShareOf::WorkingTime => Some(found.cost),
    }
}

/// The cost of each is its share of the whole run.
pub fn judge_run(run: &Run, processes: &[ProcessDigest]) -> Vec<Candidate> {
    let (loops, codegen) = (workers(run, processes).loops, codegen(run, processes));
    let mut found = rules::of_run(&RunInput { run, processes, loops, codegen });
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
    findings.retain(|finding| finding.share > 0.0);
    findings.iter_mut().for_each(|finding| finding.is_per_process = rules::is_per_process(&finding.kind));
    rank(&mut findings);
    findings
}

/// Without a time account: paused and blocked threads give no samples, so a share of those is one of the remaining time.
fn rank(findings: &mut [Finding]) {
    let not_lost_to = |kind| {
        let shown = findings.iter().filter(|finding| finding.kind == kind && finding.above_threshold);
        (1.0 - shown.map(|finding| finding.share).sum::<f64>()).max(f64::EPSILON)
    };
    let running: f64 = ["gc-pressure", "lock-contention"].into_iter().map(not_lost_to).product();
    for finding in findings.iter_mut().filter(|finding| finding.time_share.is_nan()) {
        finding.time_share = finding.share * if finding.share_of == ShareOf::Samples { running } else { 1.0 };
        finding.speedup_estimate =
            sum::speedup(finding.share).filter(|_| finding.share_of == ShareOf::ElapsedTime);
    }
    findings.sort_by(|a, b| b.time_share.total_cmp(&a.time_share).then_with(|| a.method.cmp(&b.method)));
}
