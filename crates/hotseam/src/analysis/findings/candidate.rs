//! How a rule describes what it found.

use super::finding::{Finding, THRESHOLD, speedup};
use crate::analysis::facts::blame::Blame;
use crate::analysis::facts::jit::ProcessProfile;
use crate::analysis::facts::location::location_of;
use crate::model::{Candidate, Evidence, Fix, FunctionId, Run, ShareOf};

impl Candidate {
    pub fn new(method: FunctionId, samples: f64, title: impl Into<String>) -> Self {
        Self { method: Some(method), ..Self::part_of(ShareOf::Samples, samples, title) }
    }

    pub fn part_of(share_of: ShareOf, cost: f64, title: impl Into<String>) -> Self {
        Self { cost, share_of, title: title.into(), ..Self::default() }
    }

    pub fn fact(
        mut self,
        fact: &'static str,
        value: impl Into<serde_json::Value>,
        text: impl Into<String>,
    ) -> Self {
        self.evidence.push(Evidence { fact: fact.into(), value: value.into(), text: text.into() });
        self
    }

    pub fn cause(&self) -> Option<&str> {
        self.evidence.iter().find(|entry| entry.fact == "cause")?.value.as_str()
    }

    pub fn fix(mut self, jvm_flags: impl IntoIterator<Item = String>, advice: impl Into<String>) -> Self {
        self.fix =
            Fix { jvm_flags: jvm_flags.into_iter().collect(), advice: advice.into(), ..Fix::default() };
        self
    }

    /// For critical time that the cure spreads over some threads, and does not end.
    pub fn spread_over(self, threads: f64) -> Self {
        Self { elapsed_ns: self.critical_ns.map(|ns| ns * (1.0 - 1.0 / threads)).or(self.elapsed_ns), ..self }
    }

    /// Points at a line in `function`.
    pub fn at(mut self, profile: &ProcessProfile, function: FunctionId, line: Option<u32>) -> Self {
        self.location = location_of(profile.run, function, line);
        self
    }

    pub fn blaming(self, profile: &ProcessProfile, blame: &Blame) -> Self {
        Self { method: Some(blame.function), ..self }.at(profile, blame.function, blame.line)
    }

    /// Points at the first known line of the finding's method.
    pub fn at_method(self, profile: &ProcessProfile) -> Self {
        let Some(method) = self.method else { return self };
        let sampled = || profile.contexts.first_lines.get(&method).copied();
        self.at(profile, method, profile.line_at(method, 0).or_else(sampled))
    }

    /// The finding, as if it were of one process and its share exact.
    pub fn with_share(self, run: &Run, share: f64) -> Finding {
        // A part of nothing is no share.
        let share = if share.is_nan() { 0.0 } else { share.min(1.0) };
        Finding {
            kind: self.kind,
            is_per_process: true,
            function: self.method,
            method: self.method.map(|method| run.symbols.name(method).into()),
            descriptor: self.method.and_then(|method| run.symbols.descriptor(method)).map(String::from),
            title: self.title,
            location: self.location,
            processes: 1,
            costliest_in: Vec::new(),
            share,
            share_of: self.share_of,
            share_interval: None,
            time_share: share,
            speedup_estimate: speedup(share).filter(|_| self.share_of == ShareOf::ElapsedTime),
            samples: None,
            above_threshold: share > THRESHOLD,
            evidence: self.evidence,
            fix: self.fix,
        }
    }
}
