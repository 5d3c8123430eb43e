//! A statement that is slow each time that it runs.

use super::super::call_claims::{CallClaim, LEAST_IN_CALLS, MOST_TEXTS};
use super::{Candidate, Input};
use crate::analysis::facts::calls_out::{CallsOut, line_of};
use crate::analysis::facts::hot_spots::{Cost, functions};
use crate::model::requests::CallKind;
use crate::model::{Run, State};

const MS: f64 = 1e6;
/// No round trip explains this.
const SLOW_NS: f64 = 25.0 * MS;
/// A shorter statement is slow if it takes so many times as long as the quickest, which shows the round trip.
const TIMES_THE_QUICKEST: f64 = 10.0;
/// On a busy machine a database in another process takes a few milliseconds to get a core.
const LEAST_NS: f64 = 5.0 * MS;
const LEAST_EMBEDDED_NS: f64 = MS;
/// Fewer runs do not show that it is slow each time, unless one takes seconds.
const LEAST_CALLS: f64 = 3.0;
const SLOW_ONCE_NS: f64 = 1000.0 * MS;

const ADVICE: &str = "Run it under EXPLAIN ANALYZE. If it scans a table to find a few rows, add an index on the columns that it \
    filters, joins or sorts by, and keep functions and leading wildcards away from those columns. If it returns many rows, ask for fewer.";

/// One that neither filters, joins nor sorts has nothing that a better plan could save.
fn searches(run: &Run, calls: &CallsOut) -> bool {
    let words = run.symbols.text(calls.callee.text).split(|letter: char| !letter.is_alphanumeric());
    calls.callee.kind == CallKind::Statement
        && words
            .into_iter()
            .any(|word| ["where", "join", "order"].iter().any(|one| word.eq_ignore_ascii_case(one)))
}

/// Whether the driver was mostly seen to compute, and never to use a socket.
fn is_embedded(input: &Input, calls: &CallsOut) -> bool {
    let run = input.profile.run;
    let Some(driver) = calls.sites.first().map(|site| run.frame(site.stack).function) else { return false };
    let in_driver =
        input.ledger.costs.iter().filter(|cost| functions(run, cost.0.0).any(|one| one == driver));
    let balance = |&((_, state, _), ns): &Cost| match state {
        State::Socket => f64::NEG_INFINITY,
        _ if state.is_runnable() => ns,
        _ => -ns,
    };
    in_driver.map(balance).sum::<f64>() > 0.0
}

pub fn find(input: &mut Input) -> Vec<Candidate> {
    let (run, all) = (input.profile.run, input.calls_out.clone());
    let statements =
        all.iter().filter(|calls| calls.callee.kind == CallKind::Statement && calls.count >= LEAST_CALLS);
    let quickest = statements.map(|calls| calls.usual_ns).fold(f64::INFINITY, f64::min);
    let judge = |calls: &CallsOut| {
        let is_slow = match calls.usual_ns {
            ns if calls.count < LEAST_CALLS => ns >= SLOW_ONCE_NS,
            ns if ns >= SLOW_NS || ns >= LEAST_NS.max(TIMES_THE_QUICKEST * quickest) => true,
            ns => ns >= LEAST_EMBEDDED_NS && is_embedded(input, calls),
        };
        let blamed = calls.builder.filter(|_| is_slow)?;
        let leads_there = &|line| line == line_of(run, blamed);
        // While its thread only waits, a larger pool would serve the others too, so their wait is `pool-wait`.
        let title = "runs a statement that is slow each time";
        let claim = CallClaim {
            calls: &[calls],
            blamed,
            leads_there,
            in_state: |_| true,
            holds_up_in: State::is_runnable,
            least: LEAST_IN_CALLS,
            title,
        };
        Some(claim.candidate(input)?.fix([], ADVICE))
    };
    all.iter().take(MOST_TEXTS).filter(|calls| searches(run, calls)).filter_map(judge).collect()
}
