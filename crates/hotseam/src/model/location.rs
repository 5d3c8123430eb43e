//! A place in the source.

use serde::{Deserialize, Serialize};

use super::{Basis, FunctionId, Run, jvm_names};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Location {
    pub file: Option<String>,
    pub line: Option<u32>,
    /// A recording has no file names, so without the class file the name is guessed from the class.
    pub file_basis: Basis,
}

impl Location {
    pub fn of(run: &Run, function: FunctionId, line: Option<u32>) -> Self {
        let class = jvm_names::split(run.symbols.name(function)).0;
        let from_jvm =
            || run.processes.iter().find_map(|process| process.jvm.source_files.get(class).cloned());
        let from_class = run.code.get(&function).and_then(|code| code.source_file.clone()).or_else(from_jvm);
        // Code with no line numbers is generated, and has no file to guess.
        let guessed = line.map(|_| jvm_names::usual_source_file(class));
        match (from_class, guessed) {
            (Some(file), _) => Self { file: Some(file), line, file_basis: Basis::Measured },
            (None, Some(file)) => Self { file: Some(file), line, file_basis: Basis::Estimated },
            (None, None) => Self::default(),
        }
    }
}
