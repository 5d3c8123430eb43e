//! A finding as a row. What queries do not group by is one column of JSON.

use serde::{Deserialize, Serialize};

use crate::model::{Candidate, Evidence, Fix, FunctionId, Location, ShareOf};

#[derive(Serialize, Deserialize)]
pub struct FindingRow {
    kind: String,
    share_of: ShareOf,
    cost: f64,
    title: String,
    details: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Details {
    location: Location,
    evidence: Vec<Evidence>,
    fix: Fix,
    time_ns: Option<f64>,
    critical_ns: Option<f64>,
    elapsed_ns: Option<f64>,
    is_minor: bool,
    is_urgent: bool,
    /// Tables of earlier releases hold findings that no report showed.
    #[serde(skip_serializing)]
    is_superseded: bool,
}

impl FindingRow {
    pub fn of(found: Candidate) -> Self {
        let Candidate {
            location, evidence, fix, time_ns, critical_ns, elapsed_ns, is_minor, is_urgent, ..
        } = found;
        let details = Details {
            location,
            evidence,
            fix,
            time_ns,
            critical_ns,
            elapsed_ns,
            is_minor,
            is_urgent,
            is_superseded: false,
        };
        let details = serde_json::json!(details).to_string();
        Self { kind: found.kind, share_of: found.share_of, cost: found.cost, title: found.title, details }
    }

    pub fn into_candidate(self, method: Option<FunctionId>) -> Option<Candidate> {
        let Self { kind, share_of, cost, title, details } = self;
        let Details {
            location,
            evidence,
            fix,
            time_ns,
            critical_ns,
            elapsed_ns,
            is_minor,
            is_urgent,
            is_superseded,
        } = serde_json::from_str(&details).unwrap_or_default();
        let found = Candidate { kind, method, cost, share_of, title, ..Candidate::default() };
        (!is_superseded).then_some(Candidate {
            location,
            evidence,
            fix,
            time_ns,
            critical_ns,
            elapsed_ns,
            is_minor,
            is_urgent,
            ..found
        })
    }
}
