//! A pattern that tries the same text again and again.

use super::super::claims::{LEAST_OVERHEAD, candidates};
use super::super::ledger::runs;
use super::{Candidate, Input};
use crate::analysis::facts::blame::blamed_method;
use crate::analysis::facts::hot_spots::total;
use crate::model::{NodeId, Run};

const REPEATS: [&str; 3] = ["Curly.match", "Greedy.match", "Loop.match"];
/// Honest matching ends, so it also spends time on starting and ending matches, and outside its deepest repeats.
const NEARLY_ALL: f64 = 0.9;
/// A match that does not backtrack takes about a microsecond. Each allocates a `Matcher` of about this size.
const LEAST_NS_A_MATCH: f64 = 10_000.0;
const BYTES_A_MATCH: f64 = 200.0;

const ADVICE: &str = "Let each part of the text match in one way only: remove a repeat inside a repeat, such as (a+)+, \
    replace .* by a class that excludes what follows, or make the repeats possessive (++, *+).";

fn nested_repeats(run: &Run, stack: NodeId) -> usize {
    run.names(stack)
        .filter(|name| name.starts_with("java.util.regex.") && REPEATS.iter().any(|end| name.ends_with(end)))
        .count()
}

pub fn find(input: &mut Input) -> Vec<Candidate> {
    let (run, is_timed) = (input.profile.run, input.ledger.is_timed);
    let matches = |stack| run.names(stack).take(3).any(|name| name.starts_with("java.util.regex."));
    let mut claims = input
        .ledger
        .find(|stack, state| (runs(state) && matches(stack)).then(|| blamed_method(run, stack))?);
    claims.retain(|_, claim| {
        let nested: f64 =
            claim.costs.iter().filter(|cost| nested_repeats(run, cost.0.0) >= 2).map(|cost| cost.1).sum();
        let of_matchers = claim.allocations.iter().filter(|cost| nested_repeats(run, cost.0.0) == 0);
        let started = of_matchers.map(|cost| cost.1).sum::<f64>() / BYTES_A_MATCH;
        nested >= NEARLY_ALL * total(&claim.costs) && (!is_timed || nested >= LEAST_NS_A_MATCH * started)
    });
    let found =
        candidates(input, claims, 2.0 * LEAST_OVERHEAD, "matches with a regular expression that backtracks");
    found.into_iter().map(|found| found.candidate.fix([], ADVICE)).collect()
}
