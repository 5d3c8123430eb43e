//! A run as Parquet tables: a folder for each, with one or more files in it.

mod files;
mod findings;
mod read;
mod write;

pub use read::{read, recognises};
pub use write::write;

use serde::{Deserialize, Serialize};

use self::Kind::{Flag, Integer, Number, Text, Texts};
use crate::model::{FunctionId, Symbols};

/// Raised only if a column changes its meaning. New columns and tables may appear in any release.
const VERSION: u32 = 1;

#[derive(Clone, Copy)]
enum Kind {
    Text,
    Texts,
    Integer,
    Number,
    Flag,
}

struct Table {
    name: &'static str,
    /// Names of one kind, parted by spaces.
    columns: &'static [(Kind, &'static str)],
}

const TIERS: &str =
    "interpreted_samples c1_samples c2_samples compiled_samples native_samples unknown_samples";

const PROCESSES: Table = Table {
    name: "processes",
    columns: &[
        (Text, "process source program jvm_version"),
        (Integer, "format_version pid period_ns"),
        (Flag, "is_jvm has_jit_log machine_was_slow tiers_estimated"),
        (
            Number,
            "recorded_seconds gc_pause_seconds samples elapsed_ns thread_ns warm_up_samples recorder_samples",
        ),
        (Number, TIERS),
        (Texts, "unknowns how_to_record"),
        (Text, "time"),
    ],
};
const STACKS: Table = Table {
    name: "stacks",
    columns: &[
        (Text, "process metric unit method descriptor"),
        (Integer, "metric_rank period_ns"),
        (Texts, "methods descriptors"),
        (Number, "value"),
    ],
};
const METHODS: Table = Table {
    name: "methods",
    columns: &[
        (Text, "process method descriptor"),
        (Number, TIERS),
        (Integer, "c1_compiles c2_compiles c1_failures c2_failures highest_tier invocations bytes"),
        (Flag, "some_compiles_unseen some_invocations_unseen estimated surely_c2 site_by_c2 is_inlined"),
        (Number, "site_samples"),
        (Text, "inlining_reason"),
    ],
};
const FINDINGS: Table = Table {
    name: "findings",
    columns: &[(Text, "process kind method descriptor share_of"), (Number, "cost"), (Text, "title details")],
};
const WORKERS: Table = Table {
    name: "workers",
    columns: &[
        (Text, "process loop_name loop_kind worker"),
        (Integer, "loop_id tasks"),
        (Number, "loop_ms busy_ms idle_ms"),
    ],
};
const ERRORS: Table = Table { name: "errors", columns: &[(Text, "source message")] };
const WARNINGS: Table = Table { name: "warnings", columns: &[(Text, "message")] };

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format_version: u32,
    #[serde(flatten)]
    row: T,
}

/// A row about a method.
#[derive(Serialize, Deserialize)]
struct About<T> {
    method: Option<String>,
    descriptor: Option<String>,
    #[serde(flatten)]
    row: T,
}

impl<T> About<T> {
    fn new(symbols: &Symbols, function: Option<FunctionId>, row: T) -> Self {
        let descriptor = function.and_then(|function| symbols.descriptor(function)).map(String::from);
        Self { method: function.map(|function| symbols.name(function).into()), descriptor, row }
    }
}

#[derive(Serialize, Deserialize)]
struct OfProcess<T> {
    /// `None` in a sum over processes, and for a finding whose process is unknown.
    process: Option<String>,
    #[serde(flatten)]
    row: T,
}

#[derive(Serialize, Deserialize)]
struct Stack {
    process: Option<String>,
    metric: String,
    unit: String,
    metric_rank: u32,
    period_ns: Option<i64>,
    /// The innermost frame again, for queries.
    method: String,
    descriptor: Option<String>,
    /// The outermost first. A frame with no descriptor has an empty one.
    methods: Vec<String>,
    descriptors: Vec<String>,
    value: f64,
}

#[derive(Serialize, Deserialize)]
struct Message {
    source: Option<String>,
    message: String,
}
