//! What the rules that judge by probes share: a probed method's time, and the user's method to lay it to.

use super::super::claims::{Found, candidates};
use super::Input;
use crate::analysis::facts::blame::costliest;
use crate::analysis::facts::hot_spots::{functions, total};
use crate::analysis::facts::location::location_of;
use crate::analysis::wording::place;
use crate::model::probes::Probe;
use crate::model::{FunctionId, NodeId, Origin, Run, State};

/// A probed method is judged only if it takes this part of the time.
const LEAST_SHARE: f64 = 0.2;

/// With their working time, the most first.
pub fn by_time<'j>(input: &Input<'j>) -> Vec<(&'j Probe, f64)> {
    let time_of = |probe: &Probe| {
        let costs =
            input.ledger.costs.iter().filter(|cost| is_below(input.profile.run, cost.0.0, probe.method));
        total(&Vec::from_iter(costs.copied()))
    };
    let mut all = Vec::from_iter(input.profile.process.probes.iter().map(|probe| (probe, time_of(probe))));
    all.sort_by(|a, b| b.1.total_cmp(&a.1));
    all
}

pub fn is_below(run: &Run, stack: NodeId, method: FunctionId) -> bool {
    functions(run, stack).any(|one| one == method)
}

pub fn is_work(state: State) -> bool {
    state.is_runnable() || state == State::File
}

/// The nodes of a stack from the method's outermost call to the root.
pub fn from_call(run: &Run, stack: NodeId, method: FunctionId) -> impl Iterator<Item = NodeId> {
    let call = run.tree.stack(stack).filter(|&node| run.frame(node).function == method).last();
    run.tree.stack(call.unwrap_or(NodeId::ROOT))
}

/// Claims the time in and below the method. A library's is laid to the user's method that calls it.
pub fn claim(input: &mut Input, method: FunctionId, counts: fn(State) -> bool, title: &str) -> Option<Found> {
    let run = input.profile.run;
    let users = |stack| {
        from_call(run, stack, method)
            .map(|node| run.frame(node))
            .filter(|frame| run.symbols.origin(frame.function) == Origin::User)
    };
    (!input.ledger.is_claimed(method)).then_some(())?;
    let claims =
        input.ledger.find(|stack, state| Some(counts(state).then(|| users(stack).next())??.function));
    let mut found = candidates(input, claims, LEAST_SHARE, title).into_iter().next()?;
    let callers = found.claim.costs.iter().filter_map(|cost| {
        let caller = users(cost.0.0).nth(1)?;
        Some(((caller.function, caller.line), cost.1))
    });
    if let Some(((caller, line), _)) = costliest(callers) {
        let (name, location) = (run.symbols.name(caller), location_of(run, caller, line.map(u32::from)));
        let text = format!("It is called from {name}{}.", place(&location));
        found.candidate =
            found.candidate.fact("caller", serde_json::json!({ "method": name, "location": location }), text);
    }
    Some(found)
}
