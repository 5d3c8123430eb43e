//! The table of rules. One file a kind.

mod code_cache_full;
mod codegen_overhead;
mod cpu_starved;
mod deopt_churn;
mod explicit_gc;
mod gc_pressure;
mod hidden_shifting;
mod holders;
mod huge_method;
mod inline_refused;
mod io_waits;
mod late_member;
mod lock_contention;
mod megamorphic_call;
mod memory_leak;
mod not_compiled;
mod patterns;
mod pinned_thread;
mod pool_wait;
mod regex_backtracking;
mod sleep_wait;
mod start_up;
mod string_append;
mod superseded;
mod trap_storm;
mod type_pollution;
mod worker_skew;

use self::Find::{InProcess, InRun};
use super::input::{Input, RunInput};
use super::{Candidate, Finding};

enum Find {
    InProcess(fn(&mut Input) -> Vec<Candidate>),
    InRun(fn(&RunInput) -> Vec<Candidate>),
    /// The user's rows, then those of `patterns.yaml`.
    Rows,
}

/// In the order in which they claim time.
const RULES: &[(&str, Find)] = &[
    ("not-compiled", InProcess(not_compiled::interpreter_only)),
    ("huge-method", InProcess(huge_method::find)),
    ("not-compiled", InProcess(not_compiled::with_known_cause)),
    ("code-cache-full", InProcess(|input| Vec::from_iter(code_cache_full::find(input)))),
    ("deopt-churn", InProcess(deopt_churn::find)),
    ("deopt-churn", InProcess(trap_storm::find)),
    ("not-compiled", InProcess(not_compiled::with_unknown_cause)),
    ("megamorphic-call", InProcess(megamorphic_call::find)),
    ("inline-refused", InProcess(inline_refused::find)),
    ("memory-leak", InProcess(|input| Vec::from_iter(memory_leak::find(input)))),
    ("gc-pressure", InProcess(|input| Vec::from_iter(gc_pressure::find(input)))),
    ("lock-contention", InProcess(|input| Vec::from_iter(lock_contention::find(input)))),
    ("pinned-thread", InProcess(pinned_thread::find)),
    ("", Find::Rows),
    (hidden_shifting::KIND, InProcess(|input| Vec::from_iter(hidden_shifting::find(input)))),
    ("regex-backtracking", InProcess(regex_backtracking::find)),
    ("string-append", InProcess(string_append::find)),
    ("type-pollution", InProcess(type_pollution::find)),
    ("small-io", InProcess(io_waits::small_io)),
    ("disk-wait", InProcess(io_waits::disk_wait)),
    ("remote-wait", InProcess(io_waits::remote_wait)),
    ("pool-wait", InProcess(pool_wait::find)),
    ("sleep-wait", InProcess(sleep_wait::find)),
    ("start-up", InProcess(|input| Vec::from_iter(start_up::find(input)))),
    ("cpu-starved", InProcess(|input| Vec::from_iter(cpu_starved::find(input)))),
    ("worker-skew", InRun(worker_skew::find)),
    ("worker-skew", InRun(late_member::find)),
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

/// How much of a cause's time its cure gives back.
pub enum Gain {
    Whole,
    /// Threads that no longer wait for each other still need cores.
    UpToTheCores,
    Unknown,
}

pub fn gain_of(kind: &str) -> Gain {
    match kind {
        "cpu-starved" | "start-up" | "memory-leak" => Gain::Unknown,
        "lock-contention" | "pool-wait" | "pinned-thread" => Gain::UpToTheCores,
        _ => Gain::Whole,
    }
}

pub fn kinds() -> impl Iterator<Item = &'static str> {
    let rows = patterns::BUILT_IN.iter().map(|row| &*row.kind.0);
    RULES.iter().map(|&(kind, _)| kind).filter(|kind| !kind.is_empty()).chain(rows)
}

pub fn is_released(finding: &Finding) -> bool {
    RELEASED.contains(&&*finding.kind) && finding.evidence.iter().all(|entry| entry.fact != late_member::LATE)
}

pub fn is_per_process(kind: &str) -> bool {
    !RULES.iter().any(|(known, find)| *known == kind && matches!(find, InRun(_)))
}

fn of_kind(kind: &str, found: Vec<Candidate>) -> impl Iterator<Item = Candidate> {
    found.into_iter().map(move |candidate| Candidate { kind: kind.into(), ..candidate })
}

pub fn of_process(input: &mut Input) -> Vec<Candidate> {
    let (mut found, process) = (Vec::new(), input.joined.process);
    // Their causes and their cures are a JVM's.
    for (kind, find) in RULES.iter().filter(|_| !process.is_from_perf || process.program.is_none()) {
        match find {
            InProcess(find) => found.extend(of_kind(kind, find(input))),
            Find::Rows => found.extend(patterns::find(input)),
            InRun(_) => {}
        }
    }
    superseded::mark(input, &mut found);
    found
}

pub fn of_run(input: &RunInput) -> Vec<Candidate> {
    let found = |(kind, find): &'static (&str, Find)| match find {
        InRun(find) => Some(of_kind(kind, find(input))),
        _ => None,
    };
    let mut found = Vec::from_iter(RULES.iter().filter_map(found).flatten());
    superseded::mark_in_run(input, &mut found);
    found
}
