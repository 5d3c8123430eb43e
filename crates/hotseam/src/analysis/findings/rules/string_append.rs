//! A long string that is copied whole for each piece that is added to it.

use std::cell::LazyCell;

use super::super::claims::{LEAST_OVERHEAD, candidates};
use super::{Candidate, Input};
use crate::analysis::by_function::ByFunction;
use crate::analysis::facts::blame::blamed_method;
use crate::analysis::facts::hot_spots::{costs_of, functions, total};
use crate::model::{NodeId, Run};

const JOINS: [&str; 5] = [
    "java.lang.StringConcatHelper.",
    "java.lang.String.concat",
    "java.lang.StringBuilder.",
    "java.lang.StringBuffer.",
    "java.lang.String$$StringConcat",
];
/// Short strings allocate a third of their bytes as `String` and builder objects, and long ones next to none.
const LEAST_IN_ARRAYS: f64 = 0.95;
/// Short joins spend their time in Java code, where JFR samples it. Long copies spend it in the JVM's routines.
const LEAST_BYTES_A_SAMPLED_NS: f64 = 5.0;
/// The same in time, since an allocation sample also weighs the other objects of its loop. Copies show in the joins or just after.
const LEAST_TIME_TO_SAMPLED: f64 = 3.0;

const ADVICE: &str = "Make one StringBuilder before the loop, append to it, and call toString once after it.";

fn copies(run: &Run, stack: NodeId) -> bool {
    run.names(stack).take(1).any(|name| {
        [".allocateUninitializedArray", ".copyOf", ".getBytes", ".arraycopy"]
            .iter()
            .any(|part| name.contains(part))
    })
}

pub fn find(input: &mut Input) -> Vec<Candidate> {
    let run = input.profile.run;
    let known = ByFunction::of(run);
    let is_join =
        |one| known.get(one, || JOINS.iter().any(|prefix| run.symbols.name(one).starts_with(prefix)));
    let joins = |stack| {
        let mut innermost = functions(run, stack).take(8);
        // An exception's message is no work of its catcher's loop.
        innermost.any(is_join) && !innermost.any(|one| run.symbols.name(one).contains("Exception."))
    };
    let mut claims = input
        .ledger
        .find(|stack, state| (state.is_runnable() && joins(stack)).then(|| blamed_method(run, stack))?);
    let period = input.profile.series.and_then(|series| series.period_ns).unwrap_or_default() as f64;
    claims.retain(|_, claim| !claim.allocations.is_empty());
    let samples =
        LazyCell::new(|| input.profile.series.map_or(Vec::new(), |series| costs_of(&series.samples)));
    claims.retain(|&method, claim| {
        let sampled = samples.iter().filter(|((stack, ..), _)| {
            joins(*stack) && !copies(run, *stack) && blamed_method(run, *stack) == Some(method)
        });
        let sampled_ns = period * sampled.map(|cost| cost.1).sum::<f64>();
        let is_array = |class| run.symbols.text(class).starts_with('[');
        let in_arrays: f64 =
            claim.allocations.iter().filter(|cost| cost.0.2.is_some_and(is_array)).map(|cost| cost.1).sum();
        let returned =
            input.ledger.costs.iter().filter(|cost| functions(run, cost.0.0).next() == Some(method));
        let with_copies = total(&claim.costs) + returned.map(|cost| cost.1).sum::<f64>();
        with_copies >= LEAST_TIME_TO_SAMPLED * sampled_ns
            && in_arrays > LEAST_IN_ARRAYS * total(&claim.allocations)
            && in_arrays > LEAST_BYTES_A_SAMPLED_NS * sampled_ns
    });
    let found = candidates(input, claims, LEAST_OVERHEAD, "copies a long string each time it adds to it");
    found.into_iter().map(|found| found.candidate.fix([], ADVICE)).collect()
}
