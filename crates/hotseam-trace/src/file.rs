//! The trace file's layout, shared with the `hotseam` command. Not part of the API.
#![allow(missing_docs)]

use serde::{Deserialize, Serialize};

use crate::codegen::CodegenSnapshot;
use crate::parfor::LoopRun;
pub use crate::process::FOLDER_VARIABLE;

pub const FORMAT: &str = "hotseam-trace";
pub const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct TraceFile {
    pub format: String,
    pub format_version: u32,
    pub pid: u32,
    pub program: Option<String>,
    /// From the first use of the library to the saving.
    pub elapsed_ns: u64,
    pub threads: Vec<ThreadCalls>,
    /// `None` if the program never used the counters.
    pub codegen: Option<CodegenSnapshot>,
    pub loops: Vec<LoopRun>,
    pub loop_runs_dropped: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ThreadCalls {
    pub name: String,
    /// Parents first.
    pub contexts: Vec<StoredContext>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StoredContext {
    pub parent: Option<usize>,
    pub class: String,
    pub method: String,
    pub calls: u64,
    pub open_calls: u64,
    pub inclusive_ns: u64,
    pub exclusive_ns: u64,
}
