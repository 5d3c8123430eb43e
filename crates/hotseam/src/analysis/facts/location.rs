//! Where in the source a method is.

use crate::model::{Basis, FunctionId, Location, Run, base_name, jvm_names};

pub fn location_of(run: &Run, function: FunctionId, line: Option<u32>) -> Location {
    if run.symbols.function(function).origin.is_some() {
        let file = run.symbols.function(function).file.map(|file| base_name(run.symbols.text(file)).into());
        return file.map_or_else(Location::default, |file| Location {
            file: Some(file),
            line,
            file_basis: Basis::Measured,
        });
    }
    let class = jvm_names::split(run.symbols.name(function)).0;
    let from_jvm = || run.processes.iter().find_map(|process| process.jvm.source_files.get(class).cloned());
    let from_class = run.code.get(&function).and_then(|code| code.source_file.clone()).or_else(from_jvm);
    // Code with no line numbers is generated, and has no file to guess.
    let guessed = line.map(|_| jvm_names::usual_source_file(class));
    match (from_class, guessed) {
        (Some(file), _) => Location { file: Some(file), line, file_basis: Basis::Measured },
        (None, Some(file)) => Location { file: Some(file), line, file_basis: Basis::Estimated },
        (None, None) => Location::default(),
    }
}
