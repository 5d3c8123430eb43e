//! The table of rules. One file a kind.

mod blocked_event_loop;
mod cache_misses;
mod code_cache_full;
mod codegen_overhead;
mod commit_per_row;
mod cpu_starved;
mod deadlock;
mod deopt_churn;
mod explicit_gc;
mod failed_lookups;
mod gc_pressure;
mod generated_classes;
mod growing_cost;
mod hand_offs;
mod hang;
mod hidden_shifting;
mod holders;
mod huge_method;
mod inline_refused;
mod io_waits;
mod late_member;
mod library_setup;
mod lock_contention;
mod megamorphic_call;
mod memory_leak;
mod native_deadlock;
mod native_memory_leak;
mod not_compiled;
mod patterns;
mod pinned_thread;
mod pool_wait;
mod probed;
mod process_churn;
mod regex_backtracking;
mod remote_wait;
mod repeated_query;
mod repeated_work;
mod safepoint_wait;
mod serial_waits;
mod sleep_wait;
mod slow_query;
mod slow_stage;
mod small_pools;
mod spark_stages;
mod spinning;
mod start_up;
mod starved_pools;
mod string_append;
mod trap_storm;
mod type_pollution;
mod unused_messages;
mod worker_skew;

use self::Find::{AtMostOne, InProcess, InRun};
use super::Finding;
use super::input::{Input, RunInput};
use crate::model::{Candidate, Runtime};

enum Find {
    InProcess(fn(&mut Input) -> Vec<Candidate>),
    AtMostOne(fn(&mut Input) -> Option<Candidate>),
    InRun(fn(&RunInput) -> Vec<Candidate>),
}

/// How much of a cause's time its cure gives back.
#[derive(Clone, Copy)]
pub enum Gain {
    Whole,
    /// Threads that no longer wait for each other still need cores.
    UpToTheCores,
    Unknown,
}

struct Rule {
    /// A candidate may bring its own, and must where this is empty.
    kind: &'static str,
    find: Find,
    gain: Gain,
    /// The kinds, or causes within a kind, that are only how this one shows. Time that both would claim needs no entry.
    supersedes: &'static [&'static str],
    /// Whether it judges native programs too. The others' causes and cures are a JVM's.
    is_for_any_runtime: bool,
}

const fn rule(kind: &'static str, find: Find) -> Rule {
    Rule { kind, find, gain: Gain::Whole, supersedes: &[], is_for_any_runtime: false }
}

impl Rule {
    const fn gains(self, gain: Gain) -> Self {
        Self { gain, ..self }
    }

    const fn supersedes(self, supersedes: &'static [&'static str]) -> Self {
        Self { supersedes, ..self }
    }

    const fn for_any_runtime(self) -> Self {
        Self { is_for_any_runtime: true, ..self }
    }

    fn of_its_kind(&self, found: Vec<Candidate>) -> impl Iterator<Item = Candidate> {
        found
            .into_iter()
            .map(|one| if one.kind.is_empty() { Candidate { kind: self.kind.into(), ..one } } else { one })
    }
}

/// For rules that look at all threads again for each method.
const MOST_LOOKED_AT: usize = 5;

pub const START_UP: &str = "start-up";

/// In the order in which they claim from the ledger: the deepest cause first.
const RULES: &[Rule] = &[
    rule("not-compiled", InProcess(not_compiled::interpreter_only)),
    rule("huge-method", InProcess(huge_method::find)),
    rule("not-compiled", InProcess(not_compiled::with_known_cause)),
    rule("code-cache-full", AtMostOne(code_cache_full::find)),
    rule("deopt-churn", InProcess(deopt_churn::find)),
    rule("deopt-churn", InProcess(trap_storm::find)),
    rule("not-compiled", InProcess(not_compiled::with_unknown_cause)),
    rule("memory-leak", AtMostOne(memory_leak::find)).gains(Gain::Unknown).supersedes(&["gc-pressure"]),
    rule("native-memory-leak", AtMostOne(native_memory_leak::find)).gains(Gain::Unknown),
    rule("deadlock", AtMostOne(|input| deadlock::find(input).or_else(|| hang::find(input))))
        .gains(Gain::Unknown)
        .supersedes(&["lock-contention", "sleep-wait", "pool-wait", "worker-skew", START_UP]),
    rule("deadlock", AtMostOne(native_deadlock::find)).for_any_runtime(),
    rule("safepoint-wait", AtMostOne(safepoint_wait::find)),
    rule("pinned-thread", InProcess(pinned_thread::find)).gains(Gain::UpToTheCores),
    rule("slow-query", InProcess(slow_query::find)),
    rule("commit-per-row", InProcess(commit_per_row::find)),
    rule("repeated-query", InProcess(repeated_query::statements)),
    rule("process-churn", InProcess(process_churn::find)),
    rule("logging", InProcess(unused_messages::find)),
    rule("reflection", InProcess(failed_lookups::find)),
    rule("repeated-work", InProcess(cache_misses::find)),
    rule("", InProcess(patterns::find)),
    rule("class-churn", AtMostOne(generated_classes::find)),
    rule(hidden_shifting::KIND, AtMostOne(hidden_shifting::find)),
    rule("repeated-setup", InProcess(library_setup::find)),
    rule("regex-backtracking", InProcess(regex_backtracking::find)),
    rule("string-append", InProcess(string_append::find)),
    rule("repeated-work", InProcess(repeated_work::find)),
    rule("growing-cost", InProcess(growing_cost::find)),
    rule("type-pollution", InProcess(type_pollution::find)),
    rule("small-io", InProcess(io_waits::small_io)).for_any_runtime(),
    rule("disk-wait", InProcess(io_waits::disk_wait)).for_any_runtime(),
    rule("blocked-event-loop", InProcess(blocked_event_loop::find)).gains(Gain::UpToTheCores),
    rule("busy-wait", InProcess(spinning::busy_wait))
        .for_any_runtime()
        .gains(Gain::Unknown)
        .supersedes(&["cpu-starved"]),
    rule("atomic-contention", InProcess(spinning::atomic_contention)),
    rule("lock-contention", AtMostOne(lock_contention::find)).for_any_runtime().gains(Gain::UpToTheCores),
    rule("pool-wait", InProcess(pool_wait::find)).gains(Gain::UpToTheCores),
    rule("hand-offs", InProcess(hand_offs::find)),
    rule("serial-waits", InProcess(serial_waits::in_tasks))
        .gains(Gain::UpToTheCores)
        .supersedes(&["worker-skew"]),
    rule("serial-waits", InProcess(serial_waits::on_the_path))
        .gains(Gain::UpToTheCores)
        .supersedes(&["worker-skew"]),
    rule("serial-waits", InProcess(serial_waits::in_callbacks)),
    rule("repeated-query", InProcess(repeated_query::addresses)),
    rule("slow-stage", AtMostOne(slow_stage::find)).for_any_runtime().supersedes(&["worker-skew"]),
    rule("pool-wait", InProcess(pool_wait::in_a_servers_queue)).gains(Gain::UpToTheCores),
    rule("pool-wait", InProcess(small_pools::sized_for_computing)).gains(Gain::UpToTheCores),
    rule("pool-wait", InProcess(small_pools::with_one_thread)).gains(Gain::UpToTheCores),
    rule("remote-wait", InProcess(remote_wait::find)),
    rule("sleep-wait", InProcess(sleep_wait::find)),
    rule("megamorphic-call", InProcess(megamorphic_call::find)),
    rule("inline-refused", InProcess(inline_refused::find)),
    rule("gc-pressure", AtMostOne(gc_pressure::find)),
    rule(START_UP, AtMostOne(start_up::find)).gains(Gain::Unknown).supersedes(&["tiered-stop"]),
    // Workers that take turns on too few cores end at different times, however even their work.
    rule("cpu-starved", AtMostOne(cpu_starved::find)).gains(Gain::Unknown).supersedes(&["worker-skew"]),
    // Every Spark job takes seconds to start, and keeps all cores busy.
    rule("python-udf", InRun(spark_stages::python_udf)).supersedes(&[START_UP, "cpu-starved", "remote-wait"]),
    rule("tiny-tasks", InRun(spark_stages::tiny_tasks)).supersedes(&[START_UP, "cpu-starved"]),
    rule("spill", InRun(spark_stages::spill)).supersedes(&[START_UP, "cpu-starved"]),
    rule("worker-skew", InRun(worker_skew::find)),
    rule("worker-skew", InRun(late_member::find)),
    rule("codegen-overhead", InRun(|input| Vec::from_iter(codegen_overhead::find(input)))),
];

/// `None` for the kind of a pattern.
fn rule_of(kind: &str) -> Option<&'static Rule> {
    RULES.iter().find(|rule| rule.kind == kind)
}

pub fn gain_of(kind: &str) -> Gain {
    rule_of(kind).map_or(Gain::Whole, |rule| rule.gain)
}

pub fn is_per_process(kind: &str) -> bool {
    rule_of(kind).is_none_or(|rule| !matches!(rule.find, InRun(_)))
}

pub fn kinds() -> impl Iterator<Item = &'static str> {
    let rows = patterns::BUILT_IN.iter().map(|row| &*row.kind.0);
    RULES.iter().map(|rule| rule.kind).filter(|kind| !kind.is_empty()).chain(rows)
}

fn not_superseded<'c>(by: impl Iterator<Item = &'c Candidate>) -> impl Fn(&Candidate) -> bool + 'static {
    let names =
        Vec::from_iter(by.filter_map(|one| rule_of(&one.kind)).flat_map(|rule| rule.supersedes).copied());
    move |one| !names.iter().any(|&name| name == one.kind || Some(name) == one.cause())
}

pub fn of_process(input: &mut Input) -> Vec<Candidate> {
    let (mut found, runtime) = (Vec::new(), input.profile.process.runtime);
    for rule in RULES.iter().filter(|rule| rule.is_for_any_runtime || runtime != Runtime::Native) {
        found.extend(rule.of_its_kind(match rule.find {
            InProcess(find) => find(input),
            AtMostOne(find) => Vec::from_iter(find(input)),
            InRun(_) => continue,
        }));
    }
    let is_kept = not_superseded(found.iter());
    found.into_iter().filter(is_kept).collect()
}

pub fn of_run(input: &RunInput) -> Vec<Candidate> {
    let found = RULES.iter().flat_map(|rule| {
        rule.of_its_kind(if let InRun(find) = rule.find { find(input) } else { Vec::new() })
    });
    found.filter(not_superseded(input.processes.iter().flat_map(|process| &process.findings))).collect()
}

/// A process is judged before the engine's log is, so this waits for the sum.
pub fn drop_those_that_an_engines_finding_supersedes(findings: &mut Vec<Finding>) {
    let of_engine = findings.iter().filter(|finding| finding.above_threshold && !finding.is_per_process);
    let kinds =
        Vec::from_iter(of_engine.filter_map(|one| rule_of(&one.kind)).flat_map(|rule| rule.supersedes));
    findings.retain(|finding| !kinds.contains(&&&*finding.kind));
}
