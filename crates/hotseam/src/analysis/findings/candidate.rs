//! A finding before its share is known.

use serde_json::json;

use super::finding::{Evidence, Finding, Fix, ShareOf, THRESHOLD};
use crate::analysis::facts::blame::Blame;
use crate::analysis::facts::jit::Joined;
use crate::analysis::facts::location::location_of;
use crate::model::digest::FindingDigest;
use crate::model::{FunctionId, Location, Run};

#[derive(Clone)]
pub struct Candidate {
    /// The table of rules sets it.
    pub kind: String,
    pub method: Option<FunctionId>,
    /// For a finding of the whole run: the position of its process, if that is known.
    pub process: Option<usize>,
    /// Whether it is added to the like findings of other processes, as those of a process's own rules are.
    pub adds_up: bool,
    /// The numerator of its share, in the unit of `share_of`: samples or nanoseconds.
    pub cost: f64,
    pub share_of: ShareOf,
    /// The working time that it touches, where there is a time account.
    pub time_ns: Option<f64>,
    /// The elapsed time that it takes, if that is known better than from its part of the working time.
    pub elapsed_ns: Option<f64>,
    /// Under its rule's own threshold.
    pub is_minor: bool,
    /// Shown whatever its share, since it will end the program.
    pub is_urgent: bool,
    /// Whether another finding names its cause, or it lies in code that the user cannot change.
    pub is_superseded: bool,
    pub title: String,
    pub location: Location,
    pub evidence: Vec<Evidence>,
    pub fix: Fix,
}

impl Candidate {
    pub fn new(method: FunctionId, samples: f64, title: impl Into<String>) -> Self {
        Self { method: Some(method), ..Self::part_of(ShareOf::Samples, samples, title) }
    }

    pub fn part_of(share_of: ShareOf, cost: f64, title: impl Into<String>) -> Self {
        Self {
            kind: String::new(),
            method: None,
            process: None,
            adds_up: false,
            cost,
            share_of,
            title: title.into(),
            time_ns: None,
            elapsed_ns: None,
            is_minor: false,
            is_urgent: false,
            is_superseded: false,
            location: Location::default(),
            evidence: Vec::new(),
            fix: Fix::default(),
        }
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

    /// Points at a line in `function`.
    pub fn at(mut self, joined: &Joined, function: FunctionId, line: Option<u32>) -> Self {
        self.location = location_of(joined.run, function, line);
        self
    }

    pub fn blaming(self, joined: &Joined, blame: &Blame) -> Self {
        Self { method: Some(blame.function), ..self }.at(joined, blame.function, blame.line)
    }

    /// Points at the first known line of the finding's method.
    pub fn at_method(self, joined: &Joined) -> Self {
        let Some(method) = self.method else { return self };
        let sampled = || joined.contexts.first_lines.get(&method).copied();
        self.at(joined, method, joined.line_at(method, 0).or_else(sampled))
    }

    /// The finding, as if it were of one process and its share exact.
    pub fn with_share(self, run: &Run, share: f64) -> Finding {
        Finding {
            kind: self.kind,
            is_per_process: true,
            is_superseded: self.is_superseded,
            function: self.method,
            method: self.method.map(|method| run.symbols.name(method).into()),
            descriptor: self.method.and_then(|method| run.symbols.descriptor(method)).map(String::from),
            title: self.title,
            location: self.location,
            processes: 1,
            costliest_in: Vec::new(),
            // A part of nothing is no share.
            share: if share.is_nan() { 0.0 } else { share.min(1.0) },
            share_of: self.share_of,
            share_interval: None,
            time_share: f64::NAN,
            speedup_estimate: None,
            samples: None,
            above_threshold: share > THRESHOLD,
            evidence: self.evidence,
            fix: self.fix,
        }
    }

    pub fn digest(&self) -> FindingDigest {
        FindingDigest {
            kind: self.kind.clone(),
            share_of: json!(self.share_of).as_str().unwrap_or_default().into(),
            cost: self.cost,
            title: self.title.clone(),
            details: json!({ "location": self.location, "evidence": self.evidence, "fix": self.fix, "time_ns": self.time_ns, "elapsed_ns": self.elapsed_ns, "is_minor": self.is_minor, "is_urgent": self.is_urgent, "is_superseded": self.is_superseded })
                .to_string(),
        }
    }

    /// `None` for a share of something that only a later release knows.
    pub fn from_digest(method: Option<FunctionId>, digest: &FindingDigest) -> Option<Self> {
        #[derive(Default, serde::Deserialize)]
        #[serde(default)]
        struct Details {
            location: Location,
            evidence: Vec<Evidence>,
            fix: Fix,
            time_ns: Option<f64>,
            elapsed_ns: Option<f64>,
            is_minor: bool,
            is_urgent: bool,
            is_superseded: bool,
        }
        let share_of = serde_json::from_value(json!(digest.share_of)).ok()?;
        let Details { location, evidence, fix, time_ns, elapsed_ns, is_minor, is_urgent, is_superseded } =
            serde_json::from_str(&digest.details).unwrap_or_default();
        Some(Self {
            kind: digest.kind.clone(),
            method,
            process: None,
            adds_up: true,
            cost: digest.cost,
            time_ns,
            elapsed_ns,
            is_urgent,
            is_minor,
            is_superseded,
            share_of,
            title: digest.title.clone(),
            location,
            evidence,
            fix,
        })
    }
}
