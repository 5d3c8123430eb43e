//! What the class files said, kept in the run folder because they may be rebuilt or deleted later.

use std::io::{BufReader, Write};

use serde::{Deserialize, Serialize};

use crate::formats::{Problem, Source};
use crate::model::Run;
use crate::model::jit::MethodCode;

#[derive(Serialize, Deserialize)]
struct Entry {
    name: String,
    descriptor: String,
    #[serde(flatten)]
    code: MethodCode,
}

pub fn write(run: &Run, out: impl Write) -> std::io::Result<()> {
    let entries = run.symbols.function_ids().filter_map(|id| {
        let code = run.code.get(&id)?.clone();
        Some(Entry {
            name: run.symbols.name(id).into(),
            descriptor: run.symbols.descriptor(id)?.into(),
            code,
        })
    });
    Ok(serde_json::to_writer(out, &entries.collect::<Vec<_>>())?)
}

pub fn read(source: Source) -> Result<Run, Problem> {
    let entries: Vec<Entry> =
        serde_json::from_reader(BufReader::new(source)).map_err(|error| Problem::Whole(error.to_string()))?;
    let mut run = Run::default();
    run.code = entries
        .into_iter()
        .map(|entry| (run.symbols.jvm_method(&entry.name, &entry.descriptor), entry.code))
        .collect();
    Ok(run)
}
