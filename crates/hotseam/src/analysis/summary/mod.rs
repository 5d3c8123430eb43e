//! The run at a glance, and what its input could not tell.

mod digested;
mod machine;

use serde::Serialize;

pub use self::digested::{add_digests, all_unknowns};
use self::machine::MachineLoad;
use super::Amount;
use super::jit::{Joined, Tier, TierCounts};
use super::wording::grouped;
use crate::model::{Basis, Execution, OrderedMap, Set};

#[derive(Serialize)]
pub struct Summary {
    pub processes: Vec<ProcessSummary>,
    pub samples: Amount,
    pub samples_by_tier: TierCounts,
    pub samples_by_tier_basis: Basis,
    /// Interpreted and C1 samples of methods that went on to faster code.
    pub warm_up_samples: Amount,
    pub recorder_samples: Amount,
    /// Whether it was for any process.
    pub machine_was_slow: Option<bool>,
}

#[derive(Serialize)]
pub struct ProcessSummary {
    pub source: Option<String>,
    pub pid: Option<u32>,
    pub is_jvm: bool,
    pub jvm_version: Option<String>,
    /// The main class or jar, without its arguments, which may hold secrets.
    pub program: Option<String>,
    pub recorded_seconds: Option<f64>,
    pub samples: Amount,
    pub period_ms: Option<f64>,
    pub has_jit_log: bool,
    pub gc_pause_seconds: Option<f64>,
    pub busiest_thread: Option<ThreadArrival>,
    pub machine: Option<MachineLoad>,
}

/// How many samples a thread gave, beside how many it would have if it had run Java code throughout.
#[derive(Serialize)]
pub struct ThreadArrival {
    pub name: String,
    pub samples: Amount,
    pub expected: Amount,
}

impl ThreadArrival {
    pub fn sentence(&self) -> String {
        let (name, samples, expected) = (&self.name, grouped(self.samples.0), grouped(self.expected.0));
        format!(
            "The busiest thread, {name}, gave {samples} of the {expected} samples expected if it never waited."
        )
    }
}

pub fn busiest_thread(joined: &Joined) -> Option<ThreadArrival> {
    let period = joined.series?.period_ns?;
    let mut threads = OrderedMap::default();
    for sample in &joined.contexts.samples {
        let (count, _, last) = threads.entry(sample.thread).or_insert((0.0, sample.time, 0));
        (*count, *last) = (*count + sample.count, sample.time);
    }
    let (thread, (count, first, last)) = threads.into_iter().min_by(|a, b| b.1.0.total_cmp(&a.1.0))?;
    let name = joined.process.threads.get_index(thread as usize)?.1.name.clone();
    Some(ThreadArrival {
        name,
        samples: Amount(count),
        expected: Amount((((last - first) / period + 1) as f64).max(count)),
    })
}

pub fn summary(processes: &[Joined]) -> Summary {
    let (mut tiers, mut warm_up, mut recorder) = (TierCounts::default(), 0.0, 0.0);
    for joined in processes {
        let mut compiled_later = Set::default();
        for sample in joined.contexts.samples.iter().rev() {
            let context = joined.contexts.at(sample.context);
            let later = || {
                joined
                    .facts
                    .installed((&context.frame).into())
                    .filter(|code| code.finished > Some(sample.time))
            };
            tiers.add(sample.tier, sample.count);
            let warming = match sample.tier {
                Tier::Interpreted => {
                    compiled_later.contains(&context.frame.function) || later().next().is_some()
                }
                Tier::C1 => later().any(|code| code.is_c2()),
                _ => false,
            };
            if sample.tier.is_compiled() {
                compiled_later.insert(context.frame.function);
            }
            if context.in_recorder {
                recorder += sample.count;
            } else if warming {
                warm_up += sample.count;
            }
        }
    }
    let estimated =
        |joined: &Joined| joined.contexts.frames.iter().any(|frame| frame.execution == Execution::Compiled);
    let loads = machine::loads(&Vec::from_iter(processes.iter().map(|joined| joined.process)));
    Summary {
        machine_was_slow: loads.iter().flatten().map(|load| load.was_slow).max(),
        processes: processes
            .iter()
            .zip(loads)
            .filter(|(joined, _)| !joined.process.digested)
            .map(|(joined, load)| process_summary(joined, load))
            .collect(),
        samples: Amount(tiers.total()),
        samples_by_tier: tiers,
        samples_by_tier_basis: if processes.iter().any(estimated) {
            Basis::Estimated
        } else {
            Basis::Measured
        },
        warm_up_samples: Amount(warm_up),
        recorder_samples: Amount(recorder),
    }
}

fn process_summary(joined: &Joined, machine: Option<MachineLoad>) -> ProcessSummary {
    let process = joined.process;
    let pauses = process.gc_pauses.iter().map(|pause| pause.duration_ns as f64 / 1e9);
    ProcessSummary {
        source: process.source.clone(),
        pid: process.identity.pid,
        is_jvm: process.is_jvm(),
        jvm_version: process.jvm.version.clone(),
        program: process
            .jvm
            .command
            .as_deref()
            .and_then(|command| command.split_whitespace().next())
            .map(String::from)
            .or(process.program.clone()),
        recorded_seconds: process.span().map(|(start, end)| (end - start) as f64 / 1e9),
        samples: Amount(joined.contexts.total),
        period_ms: joined.series.and_then(|series| series.period_ns).map(|period| period as f64 / 1e6),
        has_jit_log: joined.facts.has_log,
        gc_pause_seconds: pauses.reduce(|sum, pause| sum + pause),
        busiest_thread: busiest_thread(joined),
        machine,
    }
}

/// Something that the input could not tell, and how to record it.
#[derive(PartialEq, Serialize)]
pub struct Unknown {
    pub what: String,
    pub how_to_record: String,
}

fn runs_unrecorded_engine(joined: &Joined, package: &str) -> bool {
    joined.run.engine.is_empty()
        && joined.contexts.frames.iter().any(|frame| joined.name(frame.function).starts_with(package))
}

pub fn unknowns(processes: &[Joined]) -> Vec<Unknown> {
    type Gap = (fn(&Joined) -> bool, &'static str, &'static str);
    const RUN: &str = "Record with `hotseam run -- java …`.";
    let gaps: [Gap; 9] = [
        (
            |joined| !joined.facts.unjoined.is_empty(),
            "Which printed compiles belong to some overloaded methods: the text has sizes, and no descriptors.",
            "Pass --classpath, so that the sizes can be matched.",
        ),
        (
            |joined| runs_unrecorded_engine(joined, "org.apache.sysds."),
            "SystemDS's own statistics, and the tasks of its parfor loops.",
            "Record with `hotseam run --engine systemds -- …`, or pass its console output too.",
        ),
        (
            |joined| runs_unrecorded_engine(joined, "org.apache.spark."),
            "Spark's stages and tasks.",
            "Record with `hotseam run --engine spark -- …`, or pass its event log too.",
        ),
        (
            |joined| joined.series.is_none(),
            "What anything cost: there are no execution samples.",
            "Pass the recording of the same process too, or record a longer run with `hotseam run -- java …`.",
        ),
        (
            |joined| joined.facts.foreign_log,
            "What the JIT log says: its compile ids name other methods than the recording's, so it was left out.",
            "Pass the log of the same process.",
        ),
        (
            |joined| !joined.facts.sees_every_compile() && !joined.facts.has_text,
            "Which compiler made the hot code, and how often: the recording leaves out some or all compiles.",
            "Record with `hotseam run -- java …`, or set jdk.Compilation#threshold=0ms.",
        ),
        (
            |joined| {
                !joined.facts.has_decisions
                    && joined.facts.verdicts.is_empty()
                    && joined.flags.interpreter_only().is_none()
            },
            "What was inlined, and why not.",
            RUN,
        ),
        (
            |joined| !joined.facts.has_log,
            "Megamorphic calls, method sizes and call counts: there is no JIT log.",
            "`hotseam run` keeps one; by hand it is -XX:+UnlockDiagnosticVMOptions -XX:+LogCompilation. --classpath gives the sizes alone.",
        ),
        (
            |joined| {
                joined.process.jvm.flags.is_some()
                    && joined.series.is_some()
                    && joined.flags.switch("DebugNonSafepoints") != Some(true)
            },
            "Exactly where the time went within compiled code: samples of inlined methods may be charged to their callers.",
            "Start the JVM with -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints.",
        ),
    ];
    // A launcher that was never sampled has no cost to explain.
    let any_sampled = processes.iter().any(|joined| joined.series.is_some());
    let relevant = || {
        processes
            .iter()
            .filter(move |joined| joined.process.is_jvm() && joined.series.is_some() == any_sampled)
    };
    let found = gaps.into_iter().filter(|(applies, ..)| relevant().any(applies));
    found
        .map(|(_, what, how_to_record)| Unknown { what: what.into(), how_to_record: how_to_record.into() })
        .collect()
}
