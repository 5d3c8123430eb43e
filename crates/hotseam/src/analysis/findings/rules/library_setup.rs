//! An object of any library is made again and again from no input, so that each is the same as the last.

use super::super::claims::{Found, candidates};
use super::super::ledger::Claim;
use super::probed::is_work;
use super::{Candidate, Input};
use crate::analysis::facts::blame::costliest;
use crate::analysis::facts::hot_spots::{functions, is_plumbing};
use crate::analysis::nearest::Nearest;
use crate::model::{FunctionId, Map, NodeId, Origin, Run, Sample, Set, State, jvm_names};

const LEAST_SHARE: f64 = 0.25;
/// One thread must be seen to come back to it so often, with other work in between.
const LEAST_TIMES: usize = 5;
const FACTORIES: [&str; 6] =
    ["<init>", "newInstance", "getInstance", "newFactory", "createDefault", "buildDefault"];

const ADVICE: &str = "Create it once and reuse it. Keep it in a static final field if its documentation says that threads may share it, \
    and otherwise keep one for each thread.";

/// A constructor with an argument may well do honest work on it, such as parsing.
fn makes_from_nothing(run: &Run, function: FunctionId) -> bool {
    let method = jvm_names::split(run.symbols.name(function)).1;
    run.symbols.origin(function) == Origin::Library
        && run.symbols.descriptor(function).is_some_and(|descriptor| descriptor.starts_with("()"))
        && FACTORIES.iter().any(|start| method.starts_with(start))
}

/// The user's nearest method, and the constructor or factory that it calls.
fn call_in(run: &Run, makers: &Set<FunctionId>, stack: NodeId) -> Option<(FunctionId, FunctionId)> {
    let (mut depth, mut maker) = (0, None);
    for one in functions(run, stack).take_while(|&one| run.symbols.origin(one) != Origin::User) {
        (depth, maker) = (depth + 1, if makers.contains(&one) { Some((depth, one)) } else { maker });
    }
    let (below, called) = maker?;
    run.names(stack).take(depth).skip(below + 1).all(is_plumbing).then_some(())?;
    let is_once =
        run.names(stack).any(|name| name.ends_with(".<clinit>") || name.ends_with("ClassLoader.loadClass"));
    functions(run, stack).nth(depth).filter(|_| !is_once).zip(Some(called))
}

fn times_on_one_thread(slices: &[Sample], claim: &Claim) -> usize {
    let stacks = Set::from_iter(claim.costs.iter().map(|cost| cost.0.0));
    let mut by_thread = Map::<u32, Vec<_>>::default();
    for slice in slices.iter().filter(|slice| slice.state == State::Running) {
        by_thread.entry(slice.thread).or_default().push((slice.time, stacks.contains(&slice.node)));
    }
    let times = |mut own: Vec<(i64, bool)>| {
        own.sort_unstable();
        own.chunk_by(|a, b| a.1 == b.1).filter(|stretch| stretch[0].1).count()
    };
    by_thread.into_values().map(times).max().unwrap_or(0)
}

pub fn find(input: &mut Input) -> Vec<Candidate> {
    let (run, slices) = (input.profile.run, input.profile.process.working_time());
    let makers = Set::from_iter(run.symbols.function_ids().filter(|&one| makes_from_nothing(run, one)));
    if makers.is_empty() || run.symbols.function_ids().all(|one| run.symbols.origin(one) != Origin::User) {
        return Vec::new();
    }
    let making = Nearest::new(run, |one| makers.contains(&one));
    let mut claims = input.ledger.find(|stack, state| {
        let makes = is_work(state) && making.is_on(stack);
        Some(makes.then(|| call_in(run, &makers, stack))??.0)
    });
    claims.truncate(super::MOST_LOOKED_AT);
    claims.retain(|_, claim| times_on_one_thread(slices, claim) >= LEAST_TIMES);
    let describe = |Found { candidate, claim }| {
        let (called, _) = costliest(
            claim.costs.iter().filter_map(|cost| Some((call_in(run, &makers, cost.0.0)?.1, cost.1))),
        )?;
        let name = run.symbols.name(called);
        Some(
            candidate
                .fact(
                    "made_by",
                    name,
                    format!("{name} takes no argument, so it does the same work each time."),
                )
                .fix([], ADVICE),
        )
    };
    candidates(input, claims, LEAST_SHARE, "creates a library's object anew for each use")
        .into_iter()
        .filter_map(describe)
        .collect()
}
