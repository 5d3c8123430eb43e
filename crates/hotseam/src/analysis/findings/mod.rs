//! Causes of slowness, ranked by how much of the run they touch. One file a kind.

mod call_sites;
mod candidate;
mod code_cache_full;
mod codegen_overhead;
mod deopt_churn;
mod gc_pressure;
mod heat;
mod huge_method;
mod inline_refused;
mod lock_contention;
mod megamorphic_call;
mod not_compiled;
mod sites;
mod sum;
mod worker_skew;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::candidate::Candidate;
use self::heat::Heat;
use self::sum::{Source, added_up};
use super::Amount;
use super::codegen::Codegen;
use super::jit::Joined;
use super::workers::{Stretches, Workers};
use crate::model::{Basis, FunctionId, Run};

/// A finding is shown when its share, or the lower end of its interval, is above this.
pub const THRESHOLD: f64 = 0.05;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    HugeMethod,
    NotCompiled,
    CodeCacheFull,
    InlineRefused,
    MegamorphicCall,
    DeoptChurn,
    WorkerSkew,
    CodegenOverhead,
    GcPressure,
    LockContention,
}

impl Kind {
    pub const ALL: [Self; 10] = [
        Self::HugeMethod,
        Self::NotCompiled,
        Self::CodeCacheFull,
        Self::InlineRefused,
        Self::MegamorphicCall,
        Self::DeoptChurn,
        Self::WorkerSkew,
        Self::CodegenOverhead,
        Self::GcPressure,
        Self::LockContention,
    ];

    /// Whether each process is judged by itself. An engine's loops and statistics belong to the whole run.
    pub fn is_per_process(self) -> bool {
        !matches!(self, Self::WorkerSkew | Self::CodegenOverhead)
    }

    fn stops_threads(self) -> bool {
        matches!(self, Self::GcPressure | Self::LockContention)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::HugeMethod => "huge-method",
            Self::NotCompiled => "not-compiled",
            Self::CodeCacheFull => "code-cache-full",
            Self::InlineRefused => "inline-refused",
            Self::MegamorphicCall => "megamorphic-call",
            Self::DeoptChurn => "deopt-churn",
            Self::WorkerSkew => "worker-skew",
            Self::CodegenOverhead => "codegen-overhead",
            Self::GcPressure => "gc-pressure",
            Self::LockContention => "lock-contention",
        }
    }
}

impl Serialize for Kind {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Evidence {
    pub fact: String,
    pub value: serde_json::Value,
    pub text: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Fix {
    pub jvm_flags: Vec<String>,
    pub advice: String,
    /// Settings of the engine, such as `spark.sql.codegen.hugeMethodLimit=8000`.
    pub engine_settings: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Location {
    pub file: Option<String>,
    pub line: Option<u32>,
    /// A recording has no file names, so without the class file the name is guessed from the class.
    pub file_basis: Basis,
}

#[derive(Serialize)]
pub struct Finding {
    pub kind: Kind,
    #[serde(skip)]
    pub function: Option<FunctionId>,
    pub method: Option<String>,
    pub descriptor: Option<String>,
    pub title: String,
    pub location: Location,
    /// In how many processes it occurs.
    pub processes: usize,
    pub costliest_in: Vec<Source>,
    pub share: f64,
    pub share_of: Whole,
    pub share_interval: Option<[f64; 2]>,
    pub samples: Option<Amount>,
    pub above_threshold: bool,
    pub evidence: Vec<Evidence>,
    pub fix: Fix,
}

/// What a finding's share is a share of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Whole {
    Samples,
    ElapsedTime,
    ThreadTime,
}

/// What one process adds to the findings of a run: numerators and denominators, which both add up over processes.
pub struct Judgement {
    pub source: Option<String>,
    pub candidates: Vec<Candidate>,
    pub samples: f64,
    /// What one of its samples counts for beside other processes'.
    pub sample_weight: f64,
    pub elapsed_ns: f64,
    pub thread_ns: f64,
}

impl Judgement {
    pub fn of(joined: &Joined) -> Self {
        let process = joined.process;
        let is_left_out = process.narrowed && process.threads.values().all(|thread| thread.left_out);
        let recorded = process.spans.iter().filter(|_| !is_left_out);
        let recorded = Stretches::of(recorded.filter_map(|&span| process.in_window(span)));
        let locks = lock_contention::Waits::of(joined, &recorded);
        let mut candidates = jit_candidates(joined);
        candidates.extend(gc_pressure::find(joined, recorded.length()));
        candidates.extend(locks.describe(joined));
        Self {
            source: process.source.clone(),
            candidates,
            samples: joined.contexts.total,
            sample_weight: joined.weight,
            elapsed_ns: recorded.length(),
            thread_ns: locks.thread_ns,
        }
    }
}

/// Every finding, also those under the threshold, costliest first.
pub fn findings(run: &Run, processes: &[Joined], workers: &Workers, codegen: &Codegen) -> Vec<Finding> {
    let mut judgements: Vec<_> =
        processes.par_iter().filter(|joined| !joined.process.digested).map(Judgement::of).collect();
    judgements.extend(Judgement::all_digested(run));
    let mut findings = added_up(run, &judgements);
    findings.extend(
        engine_findings(run, workers, codegen).into_iter().map(|candidate| candidate.out_of(run, 1.0)),
    );
    findings.retain(|finding| finding.share > 0.0);
    rank(&mut findings);
    findings
}

/// The cost of each is its share of the whole run.
pub fn engine_findings(run: &Run, workers: &Workers, codegen: &Codegen) -> Vec<Candidate> {
    let found =
        worker_skew::find(run, &workers.loops).into_iter().chain(codegen_overhead::find(run, codegen));
    found.filter(|candidate| candidate.cost > 0.0).collect()
}

/// Paused and blocked threads give no samples, so a share of the samples is a share of the remaining time only.
fn rank(findings: &mut [Finding]) {
    let not_lost_to = |kind| {
        let shown = findings.iter().filter(|finding| finding.kind == kind && finding.above_threshold);
        (1.0 - shown.map(|finding| finding.share).sum::<f64>()).max(f64::EPSILON)
    };
    let running: f64 = Kind::ALL.into_iter().filter(|kind| kind.stops_threads()).map(not_lost_to).product();
    let cost =
        |finding: &Finding| finding.share * if finding.share_of == Whole::Samples { running } else { 1.0 };
    findings.sort_by(|a, b| cost(b).total_cmp(&cost(a)).then_with(|| a.method.cmp(&b.method)));
}

/// One cause gives one finding: each rule takes the methods that it explains from those after it.
fn jit_candidates(joined: &Joined) -> Vec<Candidate> {
    let mut heat = Heat::of(joined);
    let mut found = not_compiled::interpreter_only(joined, &mut heat);
    found.extend(huge_method::find(joined, &mut heat));
    found.extend(not_compiled::with_known_cause(joined, &mut heat));
    found.extend(code_cache_full::find(joined, &mut heat));
    found.extend(deopt_churn::find(joined, &mut heat));
    found.extend(not_compiled::with_unknown_cause(joined, &mut heat));
    found.extend(call_sites::find(joined, &heat));
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_rank_by_the_time_in_which_threads_ran() {
        let order = |blocked| {
            let finding =
                |whole, kind, share| Candidate::part_of(whole, kind, share, "").out_of(&Run::default(), 1.0);
            let mut findings = [
                finding(Whole::Samples, Kind::InlineRefused, 0.8),
                finding(Whole::ThreadTime, Kind::LockContention, blocked),
            ];
            rank(&mut findings);
            findings.map(|finding| finding.kind)
        };
        assert_eq!(order(0.6), [Kind::LockContention, Kind::InlineRefused]);
        assert_eq!(order(0.1), [Kind::InlineRefused, Kind::LockContention]);
    }
}
