//! A pattern that tries the same text again and again.

use super::super::claims::{LEAST_OVERHEAD, candidates};
use super::{Candidate, Input};
use crate::analysis::facts::blame::blamed_method;
use crate::analysis::facts::hot_spots::total;
use crate::model::{NodeId, Run};

const REPEATS: [&str; 3] = ["Curly.match", "Greedy.match", "Loop.match"];
/// Honest matching ends, so it also spends time on starting and ending matches, and outside its deepest repeats.
const NEARLY_ALL: f64 = 0.9;
/// What follows a repeat is tried once in an honest match, and at each step back in one that backtracks.
const MUCH_AFTER_THE_REPEAT: f64 = 1.0 / 3.0;
/// A match that does not backtrack takes about a microsecond. Each allocates a `Matcher` of about this size.
const LEAST_NS_A_MATCH: f64 = 10_000.0;
const BYTES_A_MATCH: f64 = 200.0;

const ADVICE: &str = "Let each part of the text match in one way only: remove a repeat inside a repeat, such as (a+)+, \
    replace .* by a class that excludes what follows, leave out a leading .* where you call find, or make the repeats possessive (++, *+).";

fn nested_repeats(run: &Run, stack: NodeId) -> usize {
    run.names(stack)
        .filter(|name| name.starts_with("java.util.regex.") && REPEATS.iter().any(|end| name.ends_with(end)))
        .count()
}

/// A search begins at each place of the text, so there one repeat is enough. This is in what follows that repeat.
fn retries_in_a_search(run: &Run, stack: NodeId) -> bool {
    let is_after_the_repeat = run
        .names(stack)
        .take_while(|name| !REPEATS.iter().any(|end| name.contains(end)))
        .any(|name| name.ends_with(".match") && !name.contains("LastNode"));
    is_after_the_repeat
        && nested_repeats(run, stack) == 1
        && run.names(stack).any(|name| name.contains("Pattern$Start"))
}

pub fn find(input: &mut Input) -> Vec<Candidate> {
    let (run, is_timed) = (input.profile.run, input.ledger.is_timed);
    let matches = |stack| run.names(stack).take(3).any(|name| name.starts_with("java.util.regex."));
    let mut claims = input
        .ledger
        .find(|stack, state| (state.is_runnable() && matches(stack)).then(|| blamed_method(run, stack))?);
    claims.retain(|_, claim| {
        let sum = |is_wanted: &dyn Fn(NodeId) -> bool| {
            claim.costs.iter().filter(|cost| is_wanted(cost.0.0)).map(|cost| cost.1).sum::<f64>()
        };
        let searches = is_timed
            && sum(&|stack| retries_in_a_search(run, stack)) >= MUCH_AFTER_THE_REPEAT * total(&claim.costs);
        let nested = sum(&|stack| nested_repeats(run, stack) >= if searches { 1 } else { 2 });
        let of_matchers = claim.allocations.iter().filter(|cost| nested_repeats(run, cost.0.0) == 0);
        let started = of_matchers.map(|cost| cost.1).sum::<f64>() / BYTES_A_MATCH;
        nested >= NEARLY_ALL * total(&claim.costs) && (!is_timed || nested >= LEAST_NS_A_MATCH * started)
    });
    let found =
        candidates(input, claims, 2.0 * LEAST_OVERHEAD, "matches with a regular expression that backtracks");
    found.into_iter().map(|found| found.candidate.fix([], ADVICE)).collect()
}
