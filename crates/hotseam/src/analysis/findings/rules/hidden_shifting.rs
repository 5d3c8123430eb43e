//! Once C2 has compiled a list's shifting, no safepoint is left in it, and its time shows in the code that runs next.
//! What it cost until then tells how much of that time is its own.

use super::super::ShareOf;
use super::super::claims::{LEAST_NS, LEAST_OVERHEAD};
use super::patterns::{BUILT_IN, Frames};
use super::{Candidate, Input};
use crate::analysis::by_function::ByFunction;
use crate::analysis::facts::blame::sums;
use crate::analysis::facts::hot_spots::{costs_of, describe, functions, total};
use crate::analysis::facts::jit::Joined;
use crate::analysis::wording::{call_path, duration};
use crate::model::jit::Compilation;
use crate::model::{FunctionId, MILLISECOND, NodeId, Origin, Run, Sample, Set, State, Time};

pub const KIND: &str = "list-shifting";
const LEAST_SEEN_NS: f64 = 40.0 * MILLISECOND as f64;
/// A call that moves little takes a tenth of this, even in the interpreter.
const LEAST_NS_A_CALL: f64 = 1000.0;

pub fn find(input: &mut Input) -> Option<Candidate> {
    let (joined, run) = (input.joined, input.joined.run);
    let row = BUILT_IN.iter().find(|row| row.kind.0 == KIND).filter(|_| joined.facts.has_decisions)?;
    let known = ByFunction::of(run);
    let shifts = |function| {
        known.get(function, || {
            row.frames.match_method(joined.name(function), run.symbols.descriptor(function))
        })
    };
    let frames = Frames { run, row, is_wanted: &shifts };
    let running = || joined.process.working_time().iter().filter(|piece| piece.state == State::Running);
    let costs = costs_of(running().filter(|piece| functions(run, piece.node).take(3).any(shifts)));
    let by_method = sums(costs.iter().filter_map(|cost| Some((frames.blame(cost.0.0)?, cost.1))));
    let (method, _) = by_method.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    let stacks =
        Set::from_iter(costs.iter().map(|cost| cost.0.0).filter(|&one| frames.blame(one) == Some(method)));

    let compiles = c2_compiles(joined, method, &shifts);
    let compiled_at = compiles.iter().filter_map(|code| code.finished).min()?;
    let seen =
        Vec::from_iter(running().filter(|piece| piece.time < compiled_at && stacks.contains(&piece.node)));
    let seen_costs = costs_of(seen.iter().copied());
    let called = stacks.iter().flat_map(|&stack| functions(run, stack)).filter(|&one| shifts(one));
    let calls = called.filter_map(|one| joined.facts.all.methods.get(&one)?.invocations_seen).max()?;
    let seen_ns = total(&seen_costs);
    if seen_ns < LEAST_SEEN_NS.max(LEAST_NS_A_CALL * calls as f64) {
        return None;
    }

    // The copy returns to the method's line, or through it to its caller's.
    let returns = Set::from_iter(stacks.iter().flat_map(|&stack| own_lines(run, stack).take(2)));
    let is_on_return = |piece: &&Sample| {
        let top = run.tree.stack(piece.node).next().map(|top| run.frame(top));
        top.is_some_and(|top| top.line.is_some() && returns.contains(&(top.function, top.line)))
    };
    let on_return: f64 = running().filter(is_on_return).map(|piece| piece.value).sum();
    let before = (seen.iter().map(|piece| piece.time).min()?, compiled_at);
    let in_a_loop = compiles.iter().filter(|code| code.osr).filter_map(|code| {
        let below_loop = |(start, end): (Time, Time)| {
            let during = running().filter(move |piece| (start..end).contains(&piece.time));
            during.filter(|piece| functions(run, piece.node).any(|one| Some(one) == code.method))
        };
        let sum = |pieces: &mut dyn Iterator<Item = &Sample>| pieces.map(|piece| piece.value).sum::<f64>();
        let share = sum(&mut below_loop(before).filter(|piece| stacks.contains(&piece.node)))
            / sum(&mut below_loop(before));
        let mut after = below_loop((compiled_at, code.dropped.unwrap_or(Time::MAX)));
        Some(share * sum(&mut after.by_ref().filter(|piece| !stacks.contains(&piece.node))))
    });
    let hidden_ns = in_a_loop.fold(on_return, f64::max);
    if hidden_ns < (LEAST_OVERHEAD * input.work.whole).max(LEAST_NS) {
        return None;
    }

    let spot = describe(run, method, &seen_costs)?;
    let before = format!(
        "It spent {} in {} before the JIT compiled that.",
        duration(seen_ns),
        call_path(&spot.through)
    );
    let after = format!(
        "An estimated {} more is the copying since then. The hot spots show it in the code that runs just after.",
        duration(hidden_ns)
    );
    let found = Candidate::part_of(ShareOf::WorkingTime, hidden_ns, &row.title)
        .fact("through", spot.through, before)
        .fact("estimated_seconds", hidden_ns / 1e9, after);
    Some(Candidate { method: Some(method), location: spot.location, ..found }.fix([], &row.advice))
}

/// Of the shifting itself, and of the code that has `method`'s call of it inlined.
fn c2_compiles<'j>(
    joined: &'j Joined,
    method: FunctionId,
    shifts: &dyn Fn(FunctionId) -> bool,
) -> Vec<&'j Compilation> {
    let own = joined.facts.all.compilations.values().filter(|code| code.method.is_some_and(shifts));
    let decisions = joined.facts.final_decisions();
    let inlining =
        decisions.filter(|(_, call, _)| call.inlined && call.caller == method && shifts(call.callee));
    own.chain(inlining.map(|(.., code)| code)).filter(|code| code.is_c2() && code.is_installed()).collect()
}

fn own_lines(run: &Run, stack: NodeId) -> impl Iterator<Item = (FunctionId, Option<std::num::NonZeroU32>)> {
    let frames = run.tree.stack(stack).map(|node| run.frame(node));
    frames
        .filter(|frame| matches!(run.symbols.origin(frame.function), Origin::User | Origin::Library))
        .map(|frame| (frame.function, frame.line))
}
