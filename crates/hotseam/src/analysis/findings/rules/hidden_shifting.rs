//! Once C2 has compiled a list's shifting, no safepoint is left in it, and its time shows in the code that runs next.
//! What it cost until then tells how much of that time is its own.

use super::super::claims::{LEAST_NS, LEAST_OVERHEAD};
use super::patterns::{BUILT_IN, Frames};
use super::{Candidate, Input};
use crate::analysis::by_function::ByFunction;
use crate::analysis::facts::blame::sums;
use crate::analysis::facts::hot_spots::{costs_of, describe, functions, total};
use crate::analysis::facts::jit::ProcessProfile;
use crate::analysis::wording::{call_path, duration};
use crate::model::ShareOf;
use crate::model::jit::Compilation;
use crate::model::{FunctionId, MILLISECOND, NodeId, Run, Sample, Set, State, Time};

pub const KIND: &str = "list-shifting";
const LEAST_SEEN_NS: f64 = 40.0 * MILLISECOND as f64;
/// A call that moves little takes a tenth of this, even in the interpreter.
const LEAST_NS_A_CALL: f64 = 1000.0;
/// A call that runs this often beside the shifting is in its loop.
const SAME_LOOP: f64 = 0.1;
/// A share from a few samples can miss this much of other work.
const TICK_NS: f64 = 20.0 * MILLISECOND as f64;

pub fn find(input: &mut Input) -> Option<Candidate> {
    let (profile, run) = (input.profile, input.profile.run);
    let row = BUILT_IN.iter().find(|row| row.kind.0 == KIND).filter(|_| profile.facts.has_decisions)?;
    let known = ByFunction::of(run);
    let shifts = |function| {
        known.get(function, || {
            row.frames.match_method(profile.name(function), run.symbols.descriptor(function))
        })
    };
    let frames = Frames { run, row, is_wanted: &shifts };
    let costs = costs_of(running(profile).filter(|slice| functions(run, slice.node).take(3).any(shifts)));
    let by_method = sums(costs.iter().filter_map(|cost| Some((frames.blame(cost.0.0)?, cost.1))));
    let (method, _) = by_method.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    let stacks =
        Set::from_iter(costs.iter().map(|cost| cost.0.0).filter(|&one| frames.blame(one) == Some(method)));

    let compiles = c2_compiles(profile, method, &shifts);
    let compiled_at = compiles.iter().filter_map(|code| code.finished).min()?;
    let seen = Vec::from_iter(
        running(profile).filter(|slice| slice.time < compiled_at && stacks.contains(&slice.node)),
    );
    let seen_costs = costs_of(seen.iter().copied());
    let called = stacks.iter().flat_map(|&stack| functions(run, stack)).filter(|&one| shifts(one));
    let calls = called.filter_map(|one| profile.facts.all.methods.get(&one)?.invocations_seen).max()?;
    let seen_ns = total(&seen_costs);
    if seen_ns < LEAST_SEEN_NS.max(LEAST_NS_A_CALL * calls as f64) {
        return None;
    }

    // The copy returns to the method's line, or through it to its caller's.
    let returns = Set::from_iter(stacks.iter().flat_map(|&stack| own_lines(run, stack).take(2)));
    let is_on_return = |slice: &&Sample| {
        let top = run.tree.stack(slice.node).next().map(|top| run.frame(top));
        top.is_some_and(|top| top.line.is_some() && returns.contains(&(top.function, top.line)))
    };
    let on_return: f64 = running(profile).filter(is_on_return).map(|slice| slice.value).sum();
    let before = (seen.iter().map(|slice| slice.time).min()?, compiled_at);
    let all = profile.facts.all.compilations.values();
    let loops = all.filter(|code| compiles.iter().any(|last| is_loop_of(profile, code, last)));
    let hidden_ns =
        loops.filter_map(|code| hidden_in_loop(profile, code, &stacks, before)).fold(on_return, f64::max);
    if hidden_ns < (LEAST_OVERHEAD * input.ledger.whole).max(LEAST_NS) {
        return None;
    }

    let spot = describe(run, method, &seen_costs)?;
    let before = format!(
        "It spent {} in {} before the JIT compiled that.",
        duration(seen_ns),
        call_path(&spot.through)
    );
    let after = format!(
        "The copying since then took an estimated {} more. The hot spots show it in the code that runs just after.",
        duration(hidden_ns)
    );
    let found = Candidate::part_of(ShareOf::WorkingTime, hidden_ns, &row.title)
        .fact("through", spot.through, before)
        .fact("estimated_seconds", hidden_ns / 1e9, after);
    Some(Candidate { method: Some(method), location: spot.location, ..found }.fix([], &row.advice))
}

fn running<'j>(profile: &'j ProcessProfile) -> impl Iterator<Item = &'j Sample> {
    profile.process.working_time().iter().filter(|slice| slice.state == State::Running)
}

/// The part of the loop's time that the shifting `stacks` had `before`, taken of its time since.
fn hidden_in_loop(
    profile: &ProcessProfile,
    code: &Compilation,
    stacks: &Set<NodeId>,
    before: (Time, Time),
) -> Option<f64> {
    let (run, host) = (profile.run, code.method?);
    let decisions = profile.facts.final_decisions();
    let calls = decisions.filter(|&(_, call, of)| of.method == Some(host) && call.caller == host);
    let frequencies = sums(calls.map(|(_, call, _)| (call.callee, call.frequency.unwrap_or(1.0).into())));
    let frequency = |stack| {
        let mut below_host = functions(run, stack).zip(functions(run, stack).skip(1));
        frequencies.get(&below_host.find(|&(_, caller)| caller == host)?.0).copied()
    };
    // The code can be ready only when the loop has ended. What the method does next is not among its frequent calls.
    let least = SAME_LOOP * stacks.iter().filter_map(|&stack| frequency(stack)).reduce(f64::max)?;
    // The loop's own safepoint is in the method itself.
    let has_run = last_trap(profile, code).is_some();
    let is_in_loop =
        |stack| frequency(stack) >= Some(least) || has_run && functions(run, stack).next() == Some(host);
    let shifting_and_other = |(start, end): (Time, Time)| {
        let costs = costs_of(running(profile).filter(|slice| (start..end).contains(&slice.time)));
        let in_loop = costs.into_iter().filter(|cost| is_in_loop(cost.0.0));
        let (shifting, other): (Vec<_>, Vec<_>) = in_loop.partition(|cost| stacks.contains(&cost.0.0));
        (total(&shifting), total(&other))
    };
    let (shifting, other) = shifting_and_other(before);
    Some(
        shifting / (shifting + other + TICK_NS)
            * shifting_and_other((before.1, code.dropped.unwrap_or(Time::MAX))).1,
    )
}

/// Of the shifting itself, and of the code that has `method`'s call of it inlined.
fn c2_compiles<'j>(
    profile: &'j ProcessProfile,
    method: FunctionId,
    shifts: &dyn Fn(FunctionId) -> bool,
) -> Vec<&'j Compilation> {
    let own = profile.facts.all.compilations.values().filter(|code| code.method.is_some_and(shifts));
    let decisions = profile.facts.final_decisions();
    let inlining =
        decisions.filter(|(_, call, _)| call.inlined && call.caller == method && shifts(call.callee));
    own.chain(inlining.map(|(.., code)| code)).filter(|code| code.is_c2() && code.is_installed()).collect()
}

/// Only a method's last compile has its decisions, but a loop that was compiled just before it goes on as that code.
fn is_loop_of(profile: &ProcessProfile, code: &Compilation, last: &Compilation) -> bool {
    code.osr
        && code.is_c2()
        && code.method == last.method
        && (std::ptr::eq(code, last)
            || code.finished < last.finished && last_trap(profile, code) > last.finished)
}

/// A trap, as at the end of a loop, shows that the code was running then.
fn last_trap(profile: &ProcessProfile, code: &Compilation) -> Option<Time> {
    let all = &profile.facts.all;
    let is_its = |id| all.compilations.get(&id).is_some_and(|trapped| std::ptr::eq(trapped, code));
    all.traps.iter().filter(|trap| is_its(trap.compile)).map(|trap| trap.time).max()
}

fn own_lines(run: &Run, stack: NodeId) -> impl Iterator<Item = (FunctionId, Option<std::num::NonZeroU32>)> {
    let frames = run.tree.stack(stack).map(|node| run.frame(node));
    frames
        .filter(|frame| run.symbols.origin(frame.function).is_program())
        .map(|frame| (frame.function, frame.line))
}
