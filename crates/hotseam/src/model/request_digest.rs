//! What is kept of requests and calls out once a process has been judged.

use serde::{Deserialize, Serialize};

use super::{HotSpotDigest, Location, State, Time};

/// All that a report needs of one process's requests of one name.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RequestDigest {
    pub name: String,
    /// From the start of the first to the end of the last.
    pub span: (Time, Time),
    /// In rising order. Of more than 1,000 requests, one for each thousandth.
    pub latencies_ns: Vec<i64>,
    pub all: RequestTime,
    pub slowest: RequestTime,
    /// The largest first.
    pub differences: Vec<Difference>,
    pub calls: Vec<Call>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RequestTime {
    pub count: usize,
    pub ns: f64,
    pub states: Vec<(State, f64)>,
    pub hot_spots: Vec<HotSpotDigest>,
}

/// Something on which each of the slowest requests spent more time than each of the others.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Difference {
    pub state: State,
    pub method: Option<String>,
    pub location: Location,
    pub slowest_ms: f64,
    pub typical_ms: f64,
    pub text: String,
}

/// All calls with one text.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Call {
    pub kind: String,
    pub text: String,
    pub count: u64,
    pub seconds: f64,
    /// The user's method that builds it.
    pub method: Option<String>,
    pub location: Location,
}
