//! Causes of slowness, ranked by how much of the run they touch.

mod candidate;
mod finding;
mod input;
mod ledger;
mod own_samples;
mod rules;
mod sum;
#[cfg(test)]
mod tests;

pub use self::candidate::Candidate;
pub use self::finding::{Finding, ShareOf, THRESHOLD};
use self::input::{Input, RunInput};
pub use self::rules::{is_released, kinds};
use super::facts::codegen::{codegen, generated_code};
use super::facts::jit::Joined;
use super::facts::summary::describe;
use super::facts::workers::{recorded_loops, workers};
use crate::model::Run;
use crate::model::digest::ProcessDigest;

/// All that a report needs of one process: numerators and denominators, which both add up over processes.
pub fn judge(joined: &Joined) -> ProcessDigest {
    let mut input = Input::of(joined);
    let findings = rules::of_process(&mut input).iter().map(|found| (found.method, found.digest())).collect();
    let mut loops = recorded_loops(joined);
    loops.iter_mut().for_each(|one| one.explained_ns = input.ledger.explained_in(one));
    ProcessDigest {
        findings,
        loops,
        generated: generated_code(joined),
        elapsed_ns: input.recorded.length(),
        thread_ns: input.lock_waits.thread_ns,
        ..describe(joined)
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
    let mut findings = sum::added_up(run, processes);
    findings
        .extend(judge_run(run, processes).into_iter().map(|found| found.clone().with_share(run, found.cost)));
    findings.retain(|finding| finding.share > 0.0);
    findings.iter_mut().for_each(|finding| finding.is_per_process = rules::is_per_process(&finding.kind));
    rank(&mut findings);
    findings
}

/// Paused and blocked threads give no samples, so a share of the samples is a share of the remaining time only.
fn rank(findings: &mut [Finding]) {
    let not_lost_to = |kind| {
        let shown = findings.iter().filter(|finding| finding.kind == kind && finding.above_threshold);
        (1.0 - shown.map(|finding| finding.share).sum::<f64>()).max(f64::EPSILON)
    };
    let running: f64 = ["gc-pressure", "lock-contention"].into_iter().map(not_lost_to).product();
    let cost =
        |finding: &Finding| finding.share * if finding.share_of == ShareOf::Samples { running } else { 1.0 };
    findings.sort_by(|a, b| cost(b).total_cmp(&cost(a)).then_with(|| a.method.cmp(&b.method)));
}
