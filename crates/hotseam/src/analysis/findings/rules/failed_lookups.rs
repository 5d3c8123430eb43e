//! A class is looked for again and again, and never found. A loader remembers only the classes that it has.

use super::super::claims::{LEAST_OVERHEAD, candidates};
use super::super::ledger::Claim;
use super::probed::is_work;
use super::{Candidate, Input};
use crate::analysis::facts::blame::blamed_method;
use crate::analysis::facts::hot_spots::total;
use crate::analysis::nearest::Nearest;

const LOOKUPS: [&str; 2] = ["Class.forName", "ClassLoader.loadClass"];
/// A class that is found takes longer to define than to find.
const MOST_IN_DEFINING: f64 = 0.03;
const LEAST_IN_SEARCHING: f64 = 0.4;

const ADVICE: &str = "Look each name up once, and remember the ones that are missing too.";

pub fn find(input: &mut Input) -> Vec<Candidate> {
    let run = input.profile.run;
    let has =
        |stack, parts: &[&str]| run.names(stack).any(|name| parts.iter().any(|part| name.contains(part)));
    if !run
        .symbols
        .function_ids()
        .any(|one| run.symbols.name(one) == "java.lang.ClassNotFoundException.<init>")
    {
        return Vec::new();
    }
    let lookups = Nearest::new(run, |one| LOOKUPS.iter().any(|part| run.symbols.name(one).contains(part)));
    let mut claims = input.ledger.find(|stack, state| {
        let looks_up = is_work(state) && lookups.is_on(stack);
        (looks_up && !has(stack, &[".<clinit>"])).then(|| blamed_method(run, stack))?
    });
    let part = |claim: &Claim, parts: &[&str]| {
        claim.costs.iter().filter(|cost| has(cost.0.0, parts)).map(|cost| cost.1).sum::<f64>()
            / total(&claim.costs)
    };
    claims.retain(|_, claim| {
        part(claim, &[".defineClass"]) <= MOST_IN_DEFINING
            && part(claim, &["URLClassPath", "ClassNotFoundException", "findBootstrapClass"])
                >= LEAST_IN_SEARCHING
    });
    let found = candidates(
        input,
        claims,
        2.0 * LEAST_OVERHEAD,
        "looks again and again for classes that do not exist",
    );
    found.into_iter().map(|found| found.candidate.fix([], ADVICE)).collect()
}
