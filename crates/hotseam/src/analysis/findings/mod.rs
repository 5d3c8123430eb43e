//! Causes of slowness, ranked by the samples that they touch. One file a kind.

mod call_sites;
mod candidate;
mod code_cache_full;
mod codegen_overhead;
mod deopt_churn;
mod heat;
mod huge_method;
mod inline_refused;
mod megamorphic_call;
mod not_compiled;
mod worker_skew;

use rayon::prelude::*;
use serde::Serialize;

use self::candidate::Candidate;
use self::heat::Heat;
use super::Amount;
use super::codegen::Codegen;
use super::jit::Joined;
use super::statistics::share_interval;
use super::workers::Workers;
use crate::model::{Basis, FunctionId, OrderedMap, Run, jvm_names};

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
}

impl Kind {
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
        }
    }
}

impl Serialize for Kind {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Evidence {
    pub fact: &'static str,
    pub value: serde_json::Value,
    pub text: String,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Fix {
    pub jvm_flags: Vec<String>,
    pub advice: String,
    /// Settings of the engine, such as `spark.sql.codegen.hugeMethodLimit=8000`.
    pub engine_settings: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize)]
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
    pub share: f64,
    pub share_of: Whole,
    pub share_interval: Option<[f64; 2]>,
    pub samples: Option<Amount>,
    pub above_threshold: bool,
    pub evidence: Vec<Evidence>,
    pub fix: Fix,
}

/// What a finding's share is a share of.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Whole {
    Samples,
    ElapsedTime,
    ThreadTime,
}

impl Finding {
    /// A finding whose cost is time that was measured, not sampled, so it has no interval.
    fn of_time(kind: Kind, title: impl Into<String>, share: f64, share_of: Whole) -> Self {
        Self {
            kind,
            function: None,
            method: None,
            descriptor: None,
            title: title.into(),
            location: Location::default(),
            processes: 1,
            share: share.min(1.0),
            share_of,
            share_interval: None,
            samples: None,
            above_threshold: share > THRESHOLD,
            evidence: Vec::new(),
            fix: Fix::default(),
        }
    }

    fn about(self, run: &Run, function: Option<FunctionId>) -> Self {
        let descriptor = function.and_then(|function| run.symbols.descriptor(function)).map(String::from);
        Self {
            function,
            method: function.map(|function| run.symbols.name(function).into()),
            descriptor,
            ..self
        }
    }

    fn fact(
        mut self,
        fact: &'static str,
        value: impl Into<serde_json::Value>,
        text: impl Into<String>,
    ) -> Self {
        self.evidence.push(Evidence { fact, value: value.into(), text: text.into() });
        self
    }
}

/// Every finding, also those under the threshold, costliest first.
pub fn findings(run: &Run, processes: &[Joined], workers: &Workers, codegen: &Codegen) -> Vec<Finding> {
    let mut findings = jit_findings(processes);
    findings.extend(worker_skew::find(run, &workers.loops));
    findings.extend(codegen_overhead::find(run, codegen));
    findings.retain(|finding| finding.share > 0.0);
    findings.sort_by(|a, b| b.share.total_cmp(&a.share).then_with(|| a.method.cmp(&b.method)));
    findings
}

/// One cause gives one finding: each rule takes the methods that it explains from those after it.
fn candidates(joined: &Joined) -> Vec<Candidate> {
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

/// The candidates of all processes, added up by kind and method.
fn jit_findings(processes: &[Joined]) -> Vec<Finding> {
    let sample_count: f64 = processes.iter().map(|joined| joined.contexts.total).sum();
    let weighted_total: f64 = processes.iter().map(|joined| joined.contexts.total * joined.weight).sum();
    let per_process: Vec<_> = processes.par_iter().map(candidates).collect();

    let mut groups: OrderedMap<_, Vec<(usize, &Candidate)>> = OrderedMap::default();
    for (index, candidate) in
        per_process.iter().enumerate().flat_map(|(index, found)| found.iter().map(move |one| (index, one)))
    {
        let symbols = &processes[index].run.symbols;
        let method = jvm_names::without_hidden_suffix(symbols.name(candidate.method));
        groups
            .entry((candidate.kind, method, symbols.descriptor(candidate.method)))
            .or_default()
            .push((index, candidate));
    }
    let merge = |group: &Vec<(usize, &Candidate)>| {
        let weighted =
            |&(index, candidate): &(usize, &Candidate)| candidate.samples * processes[index].weight;
        let &(index, costliest) = group.iter().min_by(|a, b| weighted(b).total_cmp(&weighted(a)))?;
        let share = (group.iter().map(weighted).sum::<f64>() / weighted_total).min(1.0);
        let interval = share_interval(share, sample_count);
        Some(Finding {
            kind: costliest.kind,
            function: Some(costliest.method),
            method: Some(processes[index].name(costliest.method).into()),
            descriptor: processes[index].run.symbols.descriptor(costliest.method).map(String::from),
            title: costliest.title.clone(),
            location: costliest.location.clone(),
            processes: group.chunk_by(|a, b| a.0 == b.0).count(),
            share,
            share_of: Whole::Samples,
            share_interval: Some(interval),
            samples: Some(Amount(group.iter().map(|(_, candidate)| candidate.samples).sum())),
            above_threshold: interval[0] > THRESHOLD,
            evidence: costliest.evidence.clone(),
            fix: costliest.fix.clone(),
        })
    };
    groups.values().filter_map(merge).collect()
}
