//! Any library makes a class of its own for each call, as one that compiles scripts, expressions or templates does.

use super::super::claims::{LEAST_OVERHEAD, candidates};
use super::{Candidate, Input};
use crate::analysis::facts::blame::{blamed_method, costliest, sums};
use crate::analysis::facts::hot_spots::functions;
use crate::analysis::facts::probes::counted_calls;
use crate::analysis::nearest::Nearest;
use crate::model::{FunctionId, NodeId, Origin, Run, Set};

/// A framework defines many classes as it starts, but in few calls.
const LEAST_CALLS: f64 = 20.0;
/// Of the making of a class. Defining it is only the last step.
const LEAST_IN_DEFINING: f64 = 0.04;
const LEAST_DEFINING_NS: f64 = 100e6;

const ADVICE: &str = "Compile each script or expression once, keep the result in a map by its source, and pass what varies as arguments. \
    Each new class also starts in the interpreter.";

/// The libraries' methods between the user's and the defining of a class that no loader was asked for, the innermost first.
fn makers(run: &Run, defining: NodeId) -> Option<Vec<FunctionId>> {
    let callers = functions(run, defining).take_while(|&one| run.symbols.origin(one) != Origin::User);
    let is_loading =
        |name: &str| [".loadClass", ".<clinit>", ".forName"].iter().any(|end| name.ends_with(end));
    (!run.names(defining).any(is_loading))
        .then(|| callers.filter(|&one| run.symbols.origin(one) == Origin::Library).collect())
}

pub fn find(input: &mut Input) -> Option<Candidate> {
    let (run, process) = (input.profile.run, input.profile.process);
    (!process.probes.is_empty()).then_some(())?;
    let defines = Nearest::new(run, |one| run.symbols.name(one) == "java.lang.ClassLoader.defineClass");
    let defining = input.ledger.costs.iter().filter_map(|&((stack, ..), ns)| {
        let makers = makers(run, defines.on(stack)?)?;
        Some(((blamed_method(run, stack)?, makers), ns))
    });
    let ((method, makers), defining_ns) = costliest(defining).filter(|&(_, ns)| ns >= LEAST_DEFINING_NS)?;
    counted_calls(process, method).filter(|calls| calls.count >= LEAST_CALLS)?;

    // The outermost of them in which the defining still counts. One further out does other work.
    let own = input.ledger.costs.iter().filter(|cost| blamed_method(run, cost.0.0) == Some(method));
    let below = sums(own.flat_map(|&((stack, ..), ns)| {
        Set::from_iter(functions(run, stack)).into_iter().map(move |one| (one, ns))
    }));
    let &maker = makers.iter().rfind(|&one| defining_ns >= LEAST_IN_DEFINING * below[one])?;
    let making = Nearest::new(run, |one| one == maker);
    let claims = input.ledger.find(|stack, state| {
        blamed_method(run, stack).filter(|&one| one == method && state.is_runnable() && making.is_on(stack))
    });
    let found = candidates(input, claims, 2.0 * LEAST_OVERHEAD, "compiles a new class for each use").pop()?;
    Some(found.candidate.fix([], ADVICE))
}
