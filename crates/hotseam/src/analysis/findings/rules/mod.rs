//! The table of rules. One file a kind.

mod code_cache_full;
mod codegen_overhead;
mod deopt_churn;
mod gc_pressure;
mod huge_method;
mod inline_refused;
mod lock_contention;
mod megamorphic_call;
mod not_compiled;
mod patterns;
mod worker_skew;

use self::Find::{InProcess, InRun};
use super::Candidate;
use super::input::{Input, RunInput};

enum Find {
    InProcess(fn(&mut Input) -> Vec<Candidate>),
    InRun(fn(&RunInput) -> Vec<Candidate>),
}

/// In the order in which they claim time. The rows of `patterns.yaml` follow.
const RULES: &[(&str, Find)] = &[
    ("not-compiled", InProcess(not_compiled::interpreter_only)),
    ("huge-method", InProcess(huge_method::find)),
    ("not-compiled", InProcess(not_compiled::with_known_cause)),
    ("code-cache-full", InProcess(|input| Vec::from_iter(code_cache_full::find(input)))),
    ("deopt-churn", InProcess(deopt_churn::find)),
    ("not-compiled", InProcess(not_compiled::with_unknown_cause)),
    ("megamorphic-call", InProcess(megamorphic_call::find)),
    ("inline-refused", InProcess(inline_refused::find)),
    ("gc-pressure", InProcess(|input| Vec::from_iter(gc_pressure::find(input)))),
    ("lock-contention", InProcess(|input| Vec::from_iter(lock_contention::find(input)))),
    ("worker-skew", InRun(worker_skew::find)),
    ("codegen-overhead", InRun(|input| Vec::from_iter(codegen_overhead::find(input)))),
];

/// People have set up `check` with these, so by default it fails on no others.
const RELEASED: [&str; 10] = [
    "huge-method",
    "not-compiled",
    "code-cache-full",
    "inline-refused",
    "megamorphic-call",
    "deopt-churn",
    "gc-pressure",
    "lock-contention",
    "worker-skew",
    "codegen-overhead",
];

pub fn kinds() -> impl Iterator<Item = &'static str> {
    RULES.iter().map(|&(kind, _)| kind).chain(patterns::BUILT_IN.iter().map(|row| &*row.kind))
}

pub fn is_released(kind: &str) -> bool {
    RELEASED.contains(&kind)
}

pub fn is_per_process(kind: &str) -> bool {
    !RULES.iter().any(|(known, find)| *known == kind && matches!(find, InRun(_)))
}

fn of_kind(kind: &str, found: Vec<Candidate>) -> impl Iterator<Item = Candidate> {
    found.into_iter().map(move |candidate| Candidate { kind: kind.into(), ..candidate })
}

pub fn of_process(input: &mut Input) -> Vec<Candidate> {
    let mut found = Vec::new();
    for (kind, find) in RULES {
        match find {
            InProcess(find) => found.extend(of_kind(kind, find(input))),
            InRun(_) => {}
        }
    }
    for row in patterns::BUILT_IN.iter() {
        found.extend(of_kind(&row.kind, row.find(input)));
    }
    found
}

pub fn of_run(input: &RunInput) -> Vec<Candidate> {
    let found = |(kind, find): &'static (&str, Find)| match find {
        InRun(find) => Some(of_kind(kind, find(input))),
        _ => None,
    };
    RULES.iter().filter_map(found).flatten().collect()
}
