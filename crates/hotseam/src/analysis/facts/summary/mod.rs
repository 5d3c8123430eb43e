//! The run at a glance, and what its input could not tell.

mod machine;
mod unknowns;

use serde::Serialize;

use self::machine::MachineLoad;
pub use self::unknowns::{Unknown, gaps_left, unknowns};
use crate::analysis::Amount;
use crate::analysis::facts::jit::{ProcessProfile, Tier, TierCounts, execution_metric};
use crate::analysis::wording::grouped;
use crate::model::digest::ProcessDigest;
use crate::model::secrets::masked;
use crate::model::{Basis, EventKind, Execution, OrderedMap, Sampler, Set};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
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
#[cfg_attr(test, derive(ts_rs::TS))]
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
#[cfg_attr(test, derive(ts_rs::TS))]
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

pub fn busiest_thread(profile: &ProcessProfile) -> Option<ThreadArrival> {
    let period = profile.series?.period_ns?;
    let mut threads = OrderedMap::default();
    for sample in &profile.contexts.samples {
        let (count, _, last) = threads.entry(sample.thread).or_insert((0.0, sample.time, 0));
        (*count, *last) = (*count + sample.count, sample.time);
    }
    let (thread, (count, first, last)) = threads.into_iter().min_by(|a, b| b.1.0.total_cmp(&a.1.0))?;
    let name = profile.process.threads.get_index(thread as usize)?.1.name.clone();
    Some(ThreadArrival {
        name,
        samples: Amount(count),
        expected: Amount((((last - first) / period + 1) as f64).max(count)),
    })
}

/// All of a digest but what the rules add.
pub fn describe(profile: &ProcessProfile) -> ProcessDigest {
    let (mut tiers, mut warm_up, mut recorder) = (TierCounts::default(), 0.0, 0.0);

    let mut compiled_later = Set::default();
    for sample in profile.contexts.samples.iter().rev() {
        let context = profile.contexts.at(sample.context);
        let later = || {
            profile.facts.installed((&context.frame).into()).filter(|code| code.finished > Some(sample.time))
        };
        tiers.add(sample.tier, sample.count);
        let warming = match sample.tier {
            Tier::Interpreted => compiled_later.contains(&context.frame.function) || later().next().is_some(),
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

    let (process, (unknowns, how_to_record)) = (profile.process, unknowns::gaps_of(profile));
    let pauses = process.events(EventKind::GcPause).iter().map(|pause| pause.duration_ns as f64 / 1e9);
    let main_class = process.jvm.command.as_deref().and_then(|command| command.split_whitespace().next());
    ProcessDigest {
        source: process.source.clone(),
        pid: process.identity.pid,
        is_jvm: process.is_jvm(),
        jvm_version: process.jvm.version.clone(),
        program: main_class.or(process.program.as_deref()).map(|name| masked(name).into()),
        has_jit_log: profile.facts.has_log,
        period_ns: profile.series.and_then(|series| series.period_ns),
        recorded_seconds: process.span().map(|(start, end)| {
            match process.series_from(Sampler::ThreadDumps) {
                // Bursts of dumps can be days apart.
                Some(_) => process.spans.iter().map(|(start, end)| (end - start) as f64).sum::<f64>() / 1e9,
                None => (end - start) as f64 / 1e9,
            }
        }),
        span: process.span(),
        gc_pause_seconds: pauses.reduce(|sum, pause| sum + pause),
        samples: profile.contexts.total,
        tiers: tiers.into(),
        tiers_estimated: profile.contexts.frames.iter().any(|frame| frame.execution == Execution::Compiled),
        warm_up_samples: warm_up,
        recorder_samples: recorder,
        unknowns,
        how_to_record,
        execution_metric: profile
            .series
            .and(execution_metric(profile.run))
            .map(|metric| profile.run.metric(metric).name.clone()),
        busiest_thread: busiest_thread(profile)
            .map(|thread| (thread.name, thread.samples.0, thread.expected.0)),
        load: machine::history(process),
        ..ProcessDigest::default()
    }
}

/// For the tables, in which a process must not depend on those that were read beside it.
pub fn machine_was_slow_alone(process: &ProcessDigest) -> Option<bool> {
    summary(std::slice::from_ref(process)).machine_was_slow
}

pub fn summary(processes: &[ProcessDigest]) -> Summary {
    let sum = |of: fn(&ProcessDigest) -> f64| Amount(processes.iter().fold(0.0, |sum, one| sum + of(one)));
    let mut tiers = TierCounts::default();
    for (tier, samples) in processes.iter().flat_map(|process| Tier::ALL.into_iter().zip(process.tiers.all()))
    {
        tiers.add(tier, samples);
    }
    let loads = machine::loads(&Vec::from_iter(processes.iter().map(|process| process.load.as_ref())));
    let stored = processes.iter().filter_map(|process| process.machine_was_slow);
    let is_estimated = processes.iter().any(|process| process.tiers_estimated);
    Summary {
        machine_was_slow: loads.iter().flatten().map(|load| load.was_slow).chain(stored).max(),
        processes: processes
            .iter()
            .zip(loads)
            .map(|(process, load)| process_summary(process, load))
            .collect(),
        samples: sum(|process| process.samples),
        samples_by_tier: tiers,
        samples_by_tier_basis: if is_estimated { Basis::Estimated } else { Basis::Measured },
        warm_up_samples: sum(|process| process.warm_up_samples),
        recorder_samples: sum(|process| process.recorder_samples),
    }
}

fn process_summary(process: &ProcessDigest, machine: Option<MachineLoad>) -> ProcessSummary {
    let arrival = |(name, samples, expected)| ThreadArrival {
        name,
        samples: Amount(samples),
        expected: Amount(expected),
    };
    ProcessSummary {
        source: process.source.clone(),
        pid: process.pid,
        is_jvm: process.is_jvm,
        jvm_version: process.jvm_version.clone(),
        program: process.program.clone(),
        recorded_seconds: process.recorded_seconds,
        samples: Amount(process.samples),
        period_ms: process.period_ns.map(|period| period as f64 / 1e6),
        has_jit_log: process.has_jit_log,
        gc_pause_seconds: process.gc_pause_seconds,
        busiest_thread: process.busiest_thread.clone().map(arrival),
        machine,
    }
}
