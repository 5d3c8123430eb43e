use std::io::{self, Write};

use serde::Serialize;

/// Raised only if a key changes its meaning. New keys may appear in any release.
const SCHEMA_VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a, T> {
    schema_version: u32,
    #[serde(flatten)]
    answer: &'a T,
    warnings: &'a [String],
}

pub fn write(mut out: impl Write, answer: &impl Serialize, warnings: &[String]) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut out, &Document { schema_version: SCHEMA_VERSION, answer, warnings })?;
    writeln!(out)
}
