//! SystemDS's `-explain codegen`, and the lines of Spark's code generator.

use super::{LineReader, after, number, word_after};
use crate::model::Run;
use crate::model::engine::Engine;

#[derive(Default)]
pub struct GeneratedCode {
    found: Engine,
    /// The script line of the class whose source is being printed.
    script_line: Option<u32>,
}

impl LineReader for GeneratedCode {
    fn read_line(&mut self, line: &str) -> Option<()> {
        if let Some(rest) = after(line, "Codegen EXPLAIN (generated code for") {
            self.script_line = word_after(rest, "line")
                .and_then(|line| line.trim_start_matches(char::is_alphabetic).parse().ok());
        } else if let Some(class) =
            word_after(line, "public final class ").filter(|_| self.script_line.is_some())
        {
            self.found.script_lines.extend(self.script_line.take().map(|line| (class.into(), line)));
        } else if let Some(time) = after(line, "Code generated in ") {
            self.found.spark_compiles_ms.push(number(time.split_once(" ms")?.0)?);
        }
        Some(())
    }

    fn finish(self: Box<Self>, run: &mut Run) {
        run.engine.absorb(self.found);
    }
}
