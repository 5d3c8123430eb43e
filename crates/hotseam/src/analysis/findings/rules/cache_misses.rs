//! A cache is on the stack, and the work below it is done again all the same.

use super::probed::{by_time, claim, from_call, is_below};
use super::repeated_work::{LEAST_REPEATED, repeats, with_repeats};
use super::{Candidate, Input};
use crate::analysis::facts::blame::costliest;
use crate::analysis::facts::hot_spots::functions;
use crate::analysis::facts::probes::{share_repeated, share_with_old_results};
use crate::analysis::wording::{call_path, percent};
use crate::model::probes::Probe;
use crate::model::{FunctionId, NodeId, Origin, Run, State, jvm_names};

/// No hit takes this long.
const LEAST_CALL_NS: f64 = 50_000.0;

const MEND_THE_KEY: &str = "Find out why the cache misses. Check that the key's equals and hashCode compare its content, \
    and that the cache is large enough and lives long enough.";
const SHORTEN_THE_KEY: &str = "Put only what the result depends on into the key. It seems to hold something that changes with each call, such as an id or a time.";
const ENLARGE: &str = "Make the cache large enough for all that is in use, and see that it is switched on and that its entries do not expire at once.";

fn is_a_cache(run: &Run, function: FunctionId) -> bool {
    let (class, name) = jvm_names::split(run.symbols.name(function));
    run.symbols.origin(function) != Origin::User
        && (name == "computeIfAbsent" || jvm_names::split(class).1.contains("Cache"))
}

/// The cache that calls the method, at most through a lambda, and the user's method that asks that cache.
fn cache_above(run: &Run, stack: NodeId, method: FunctionId) -> Option<(FunctionId, FunctionId)> {
    let is_users = |one: FunctionId| run.symbols.origin(one) == Origin::User;
    let callers = Vec::from_iter(from_call(run, stack, method).skip(1).map(|node| run.frame(node).function));
    let cache = callers.iter().position(|&one| is_a_cache(run, one))?;
    let between = callers[..cache].iter().filter(|&&one| is_users(one)).count();
    (between <= 1).then_some((callers[cache], *callers[cache..].iter().find(|&&one| is_users(one))?))
}

/// A library's cache that the method asks, if the time goes to what that cache calls.
fn cache_below(run: &Run, stack: NodeId, method: FunctionId) -> Option<FunctionId> {
    let below = Vec::from_iter(functions(run, stack).take_while(|&one| one != method));
    let cache =
        below.iter().rposition(|&one| is_a_cache(run, one) && run.symbols.origin(one) == Origin::Library)?;
    let loads =
        below[..cache].iter().any(|&one| run.symbols.origin(one).is_program() && !is_a_cache(run, one));
    (loads && below[cache..].iter().all(|&one| run.symbols.origin(one) != Origin::User))
        .then_some(below[cache])
}

/// What `of_stack` gives for most of the method's time.
fn mostly<T: Eq + std::hash::Hash>(
    input: &Input,
    method: FunctionId,
    of_stack: impl Fn(NodeId) -> Option<T>,
) -> Option<T> {
    let costs = input.ledger.costs.iter().filter(|cost| is_below(input.profile.run, cost.0.0, method));
    costliest(costs.map(|cost| (of_stack(cost.0.0), cost.1)))?.0
}

fn judge(input: &mut Input, probe: &Probe) -> Option<Candidate> {
    const TITLE: &str = "does the same work again and again, because a cache keeps missing";
    let (run, method) = (input.profile.run, probe.method);
    (run.symbols.origin(method) == Origin::User).then_some(())?;
    let named = |function| call_path(&[run.symbols.name(function).into()]);
    let above = mostly(input, method, |stack| cache_above(run, stack, method));
    let below = mostly(input, method, |stack| cache_below(run, stack, method));
    let mut claim = |method| Some(claim(input, method, |state| state != State::Gc, TITLE)?.candidate);
    let (found, cache, advice) = match (above, below) {
        (Some((cache, _)), _) if let Some((share, results)) = repeats(probe) => {
            (with_repeats(claim(method)?, "its calls", share, results), cache, MEND_THE_KEY)
        }
        (Some((cache, asker)), _) => {
            let share = share_with_old_results(probe).filter(|&share| share >= LEAST_REPEATED)?;
            let text = format!(
                "{} of the calls of {} had new arguments, but returned the same result as an earlier call.",
                percent(share),
                named(method)
            );
            (claim(asker)?.fact("repeated_share", share, text), cache, SHORTEN_THE_KEY)
        }
        (None, cache) => {
            let is_slow = probe.ns() >= LEAST_CALL_NS * probe.calls();
            let (cache, share) =
                (cache?, share_repeated(probe).filter(|&share| is_slow && share >= LEAST_REPEATED)?);
            let text = format!(
                "{} of its calls had the same arguments as an earlier one, and its time went into loading what the cache did not have.",
                percent(share)
            );
            (claim(method)?.fact("repeated_share", share, text), cache, ENLARGE)
        }
    };
    Some(
        found
            .fact("cache", run.symbols.name(cache), format!("The cache is {}.", named(cache)))
            .fix([], advice),
    )
}

/// The innermost method comes first.
pub fn find(input: &mut Input) -> Vec<Candidate> {
    by_time(input).into_iter().rev().filter_map(|(probe, _)| judge(input, probe)).collect()
}
