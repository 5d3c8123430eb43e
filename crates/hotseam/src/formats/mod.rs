//! Bytes to the model and back: one module a format, and the table that lists them.

pub mod class_file;
mod error;
mod jfr;
mod jit_log;
pub mod method_sizes;
mod open;
mod pipeline;
mod run_folder;
mod source;

pub use error::Error;
use error::Problem;
pub use open::Opener;
use source::Source;

use crate::model::{Needs, Run};

struct Format {
    name: &'static str,
    /// Whether the start of a file is of this format, sound or not.
    recognises: fn(&[u8]) -> bool,
    read: fn(Source, Needs) -> Result<Run, Problem>,
}

const BINARY_FORMATS: &[Format] =
    &[Format { name: "JFR recordings", recognises: jfr::recognises, read: jfr::read }];

const TEXT_FORMATS: &[Format] =
    &[Format { name: "-XX:+LogCompilation logs", recognises: jit_log::recognises, read: jit_log::read }];

fn read_source(source: Source, needs: Needs) -> Result<Run, Problem> {
    let find = |formats: &'static [Format], source: &Source| {
        formats.iter().find(|format| (format.recognises)(source.head()))
    };
    if source.head().is_empty() {
        return Err(Problem::Whole(
            "the file is empty (a JVM that is killed or halts leaves its recording empty)".into(),
        ));
    }
    if let Some(format) = find(BINARY_FORMATS, &source) {
        return (format.read)(source, needs);
    }
    let text = source.into_text()?;
    let format = find(TEXT_FORMATS, &text).ok_or_else(|| {
        let names: Vec<_> = BINARY_FORMATS.iter().chain(TEXT_FORMATS).map(|format| format.name).collect();
        Problem::Foreign(format!("not a format that hotseam reads ({})", names.join(", ")))
    })?;
    (format.read)(text, needs)
}
