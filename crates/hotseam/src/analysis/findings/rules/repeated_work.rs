//! Nearly every call of a costly method has the arguments and the result of an earlier one.

use super::super::claims::Found;
use super::probed::{by_time, claim, from_call, is_below, is_work};
use super::{Candidate, Input};
use crate::analysis::facts::blame::costliest;
use crate::analysis::facts::probes::share_repeated;
use crate::analysis::wording::{call_path, counted, percent};
use crate::model::probes::{Probe, Results};
use crate::model::{FunctionId, Origin, Run, jvm_names};

/// A sort of a few thousand elements looks at each some twenty times, of which a probe sees only a part.
pub const LEAST_REPEATED: f64 = 0.9;
/// A value may be worked out lazily in one call, or change once in a while.
const LEAST_AGREED: f64 = 0.9;
const FEWEST_CHECKED: f64 = 8.0;
/// A method must repeat itself so many times as often as some other part of the program does.
const LEAST_BEYOND_REPLAYS: f64 = 10.0;

const KEEP_THE_RESULT: &str = "Compute it once and keep the result: move the call out of the loop, or cache the results in a map whose key is the arguments. Limit the map's size if there can be many different arguments, and share a result only if its users do not change it.";
const KEEP_THE_OBJECT: &str = "Create it once and reuse it. Keep it in a static final field if its documentation says that threads may share it, \
    and otherwise keep one for each thread.";

/// The part of its calls that repeat, if their results do too.
pub fn repeats(probe: &Probe) -> Option<(f64, Results)> {
    let results = probe.results.filter(|results| {
        results.are_telling
            && results.checked >= FEWEST_CHECKED
            && results.agreed >= LEAST_AGREED * results.checked
    })?;
    Some((share_repeated(probe).filter(|&share| share >= LEAST_REPEATED)?, results))
}

pub fn with_repeats(found: Candidate, whose: &str, share: f64, results: Results) -> Candidate {
    let sets = match results.distinct_arguments {
        1.0 => "There was only one set of arguments.".into(),
        sets => format!("In all there were {} of arguments.", counted(sets, "different set")),
    };
    let repeated = format!("{} of {whose} had the same arguments as an earlier one. {sets}", percent(share));
    let agreed = results.agreed;
    let checked = format!(
        "Of {} that were checked, {agreed} gave the same result as before and changed nothing.",
        counted(results.checked, "repeat")
    );
    found.fact("repeated_share", share, repeated).fact(
        "distinct_arguments",
        results.distinct_arguments,
        checked,
    )
}

/// How often a method is called with each set of arguments. One that is called for its effect, as an iterator is, does not tell.
fn times_each(probe: &Probe) -> Option<f64> {
    let is_new = share_repeated(probe)? < 0.5;
    if is_new {
        Some(1.0)
    } else {
        Some(probe.calls() / probe.results.filter(|results| results.are_telling)?.distinct_arguments)
    }
}

/// Where all of a program's work repeats alike, it replays its input on purpose, as a benchmark does.
fn is_a_replay(input: &Input, probe: &Probe) -> bool {
    let (run, method) = (input.profile.run, probe.method);
    let others = input.profile.process.probes.iter().filter(|other| other.method != method);
    match others.filter_map(times_each).reduce(f64::min) {
        Some(least) => times_each(probe).is_none_or(|own| own < LEAST_BEYOND_REPLAYS * least),
        // With nothing to compare it with, one set of arguments deep within the user's code is no replay.
        None => {
            let stacks = input.ledger.costs.iter().filter(|cost| is_below(run, cost.0.0, method));
            let users_above = |stack| {
                from_call(run, stack, method)
                    .skip(1)
                    .filter(|&node| run.symbols.origin(run.frame(node).function) == Origin::User)
                    .count()
            };
            costliest(stacks.map(|cost| (users_above(cost.0.0), cost.1))).is_none_or(|(users, _)| users < 3)
        }
    }
}

/// Whether it is a constructor, or a factory that returns an object of its own class.
fn makes_its_class(run: &Run, method: FunctionId) -> bool {
    let (class, name) = jvm_names::split(run.symbols.name(method));
    let returns_it = |descriptor: &str| descriptor.ends_with(&format!(")L{};", class.replace('.', "/")));
    name == "<init>" || run.symbols.descriptor(method).is_some_and(returns_it)
}

fn judge(input: &mut Input, probe: &Probe) -> Option<Candidate> {
    let (run, method, (share, results)) = (input.profile.run, probe.method, repeats(probe)?);
    let is_users = run.symbols.origin(method) == Origin::User;
    let (kind, title, advice) = match !is_users && makes_its_class(run, method) {
        true => ("repeated-setup", "creates a library's object anew for each use", KEEP_THE_OBJECT),
        false if is_a_replay(input, probe) => return None,
        false => ("repeated-work", "does the same work again and again", KEEP_THE_RESULT),
    };
    // A wait for a peer may be meant to see a change.
    let Found { candidate, .. } = claim(input, method, is_work, title)?;
    let whose = if is_users {
        "its calls".into()
    } else {
        format!("its calls of {}", call_path(&[run.symbols.name(method).into()]))
    };
    Some(Candidate { kind: kind.into(), ..with_repeats(candidate, &whose, share, results).fix([], advice) })
}

/// The outermost method that repeats comes first, since keeping its result saves most.
pub fn find(input: &mut Input) -> Vec<Candidate> {
    let (run, mut probes) = (input.profile.run, by_time(input));
    probes.sort_by_key(|(probe, _)| run.symbols.origin(probe.method) != Origin::User);
    probes.into_iter().filter_map(|(probe, _)| judge(input, probe)).collect()
}
