//! A child process is started for each small item.

use super::super::call_claims::{CallClaim, LEAST_IN_CALLS, MOST_TEXTS};
use super::{Candidate, Input};
use crate::analysis::facts::calls_out::CallsOut;
use crate::model::requests::CallKind;

const LEAST_PROCESSES: f64 = 20.0;
/// A child that runs for longer has work to do, beside which its start costs little.
const LONGEST_NS: f64 = 250e6;

const ADVICE: &str =
    "Do this work in Java, give one process many items at a time, or keep one running and send it each item.";

pub fn find(input: &mut Input) -> Vec<Candidate> {
    let (run, all) = (input.profile.run, input.calls_out.clone());
    let is_churn = |calls: &&CallsOut| {
        calls.callee.kind == CallKind::Process
            && calls.count >= LEAST_PROCESSES
            && calls.ns / calls.count < LONGEST_NS
    };
    let judge = |calls: &CallsOut| {
        let blamed = calls.builder?;
        // Starting it, reading its output and waiting for it are on different lines.
        let leads_there = &|(function, _)| function == run.frame(blamed).function;
        let title = "starts a process for each item";
        let claim = CallClaim {
            calls: &[calls],
            blamed,
            leads_there,
            in_state: |_| true,
            holds_up_in: |_| true,
            least: LEAST_IN_CALLS,
            title,
        };
        Some(claim.candidate(input)?.fix([], ADVICE))
    };
    all.iter().take(MOST_TEXTS).filter(is_churn).filter_map(judge).collect()
}
