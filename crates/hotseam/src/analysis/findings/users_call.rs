//! A cause in a library's method is reported at the user's call that leads to it, which is the line that the user can change.

use super::input::Input;
use crate::analysis::facts::blame::costliest;
use crate::analysis::nearest::Nearest;
use crate::analysis::wording::place;
use crate::model::{Candidate, FunctionId, Origin, ShareOf, jvm_names};

fn call_of(input: &Input, method: FunctionId) -> Option<(FunctionId, Option<u32>)> {
    let run = input.profile.run;
    let calls = Nearest::new(run, |one| one == method);
    let caller = |stack| {
        let mut above = run.tree.stack(calls.on(stack)?).map(|node| run.frame(node));
        let users = above.find(|frame| run.symbols.origin(frame.function) == Origin::User);
        Some(users.map(|frame| (frame.function, frame.line.map(u32::from))))
    };
    costliest(input.ledger.all_costs().filter_map(|cost| Some((caller(cost.0.0)?, cost.1))))?.0
}

/// `None` for a cause in how the method is compiled, once another explains why it runs at all.
pub fn at_users_call(input: &Input, found: Candidate) -> Option<Candidate> {
    let run = input.profile.run;
    // The other titles are sentences of their own.
    let names_its_method = matches!(found.share_of, ShareOf::Samples | ShareOf::WorkingTime);
    let method =
        found.method.filter(|&method| names_its_method && run.symbols.origin(method) == Origin::Library);
    let Some((method, (caller, line))) = method.and_then(|method| Some((method, call_of(input, method)?)))
    else {
        return Some(found);
    };
    if found.share_of == ShareOf::Samples && input.ledger.is_its_time_claimed(method) {
        return None;
    }
    let name = jvm_names::without_hidden_suffix(run.symbols.name(method));
    let text = format!(
        "That method is a library's{}. Unless a setting fixes it, call it less often or with less input.",
        place(&found.location)
    );
    let found =
        Candidate { method: Some(caller), title: format!("calls {name}, which {}", found.title), ..found };
    Some(found.at(input.profile, caller, line).fact("library_method", &*name, text))
}
