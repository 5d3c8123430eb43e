//! Compiled code that falls back to the interpreter on call after call, and is kept all the same.

use super::super::claims::{LEAST_OVERHEAD, candidates};
use super::{Candidate, Input};
use crate::analysis::facts::blame::{costliest, sums};
use crate::analysis::facts::hot_spots::functions;
use crate::analysis::facts::jit::story::trap_line;
use crate::analysis::wording::counted;

/// A trap takes some microseconds, so with fewer than one in this time the method is slow for another reason.
const MOST_NS_A_TRAP: f64 = 100_000.0;
const LEAST_TRAPS: f64 = 1000.0;

const ADVICE: &str = "HotSpot has given up recompiling it. Move the case that traps into a method of its own, \
    or let it run during warm-up. Remove any flag that lowers a RecompilationCutoff.";

pub fn find(input: &mut Input) -> Vec<Candidate> {
    let (profile, run) = (input.profile, input.profile.run);
    let kept = profile.facts.all.traps.iter().filter(|trap| run.symbols.text(trap.action) == "none");
    let mut counts = sums(kept.clone().filter_map(|trap| Some((trap.method?, 1.0))));
    counts.retain(|_, count| *count >= LEAST_TRAPS);
    let mut found = Vec::new();
    for (method, count) in counts {
        // Unpacking the frame is charged to the method or to its caller, by which of the two is on top just then.
        let callers = input.ledger.costs.iter().filter_map(|((stack, ..), cost)| {
            let mut frames = functions(run, *stack);
            Some((frames.next().filter(|&top| top == method).and(frames.next())?, *cost))
        });
        let caller = costliest(callers).map(|(caller, _)| caller);
        let is_near =
            |stack| functions(run, stack).next().is_some_and(|top| top == method || Some(top) == caller);
        let mut claims =
            input.ledger.find(|stack, state| (state.is_runnable() && is_near(stack)).then_some(method));
        claims.retain(|_, claim| !input.ledger.is_timed || claim.cost() <= MOST_NS_A_TRAP * count);
        let Some(trap) = kept.clone().rfind(|trap| trap.method == Some(method)) else { continue };
        let reason = run.symbols.text(trap.reason);
        let text = format!(
            "Its compiled code hit {} with the action \"none\", the last for \"{reason}\".",
            counted(count, "trap")
        );
        found.extend(
            candidates(
                input,
                claims,
                LEAST_OVERHEAD,
                "keeps falling back from its compiled code to the interpreter",
            )
            .into_iter()
            .map(|found| {
                found
                    .candidate
                    .fact("traps", count, &*text)
                    .at(profile, method, trap_line(profile, trap))
                    .fix([], ADVICE)
            }),
        );
    }
    found
}
