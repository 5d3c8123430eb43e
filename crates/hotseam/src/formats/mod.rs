//! Bytes to the model and back: one module a format, and the table that lists them.

mod block;
mod buffer;
mod chrome;
pub mod class_file;
mod code_list;
mod console;
mod cpuprofile;
mod demangle;
mod disk;
mod error;
pub mod figure;
mod file_part;
mod files;
pub mod folded;
mod folders;
mod gathered;
mod groups;
pub mod hpctoolkit;
mod jfr;
mod jit_log;
mod json_text;
mod lines;
mod linked_frames;
pub mod method_sizes;
pub mod native;
mod numbers;
mod open;
mod packed_blocks;
mod perf;
mod pieces;
mod pipeline;
pub mod pprof;
mod repeats;
mod run_folder;
mod source;
pub mod source_files;
mod spark_events;
pub mod speedscope;
pub mod stacks;
pub mod tables;
mod thread_dumps;
mod thread_samples;
mod trace;

pub use error::Error;
use error::Problem;
pub use files::{is_run_folder, members, start_of_recordings};
pub use groups::Groups;
pub use jfr::was_recorded;
pub use open::Opener;
use source::Source;

use crate::model::manifest::MANIFEST_FILE;
use crate::model::{Needs, Run};

type Reader = fn(Source, Needs) -> Result<Run, Problem>;

struct Format {
    /// Empty for a format that is known only so as to say how to convert it.
    name: &'static str,
    /// Whether the start of a file is of this format, sound or not.
    recognises: fn(&[u8]) -> bool,
    read: Reader,
}

const BINARY_FORMATS: &[Format] = &[
    Format { name: "JFR recordings", recognises: jfr::recognises, read: jfr::read },
    Format {
        name: "HPCToolkit databases",
        recognises: hpctoolkit::recognises_v4,
        read: hpctoolkit::refuse_lone_v4_file,
    },
    Format { name: "", recognises: pprof::recognises_legacy, read: pprof::refuse_legacy },
    Format {
        name: "",
        recognises: perf::refused::recognises_recording,
        read: perf::refused::refuse_recording,
    },
    Format { name: "pprof", recognises: pprof::recognises, read: pprof::read },
];

/// These are shown the start without colour codes.
const TEXT_FORMATS: &[Format] = &[
    Format {
        name: "-XX:+LogCompilation logs",
        recognises: |head| has_markup_line(head, jit_log::recognises),
        read: jit_log::read,
    },
    Format { name: "hotseam-trace files", recognises: trace::recognises, read: trace::read },
    Format {
        name: "hotseam's thread samples",
        recognises: thread_samples::recognises,
        read: thread_samples::read,
    },
    Format { name: "hotseam's native samples", recognises: native::recognises, read: native::read },
    Format { name: "thread dumps", recognises: thread_dumps::recognises, read: thread_dumps::read },
    Format { name: "Spark event logs", recognises: spark_events::recognises, read: spark_events::read },
    Format {
        name: "experiment.xml",
        recognises: |head| has_markup_line(head, hpctoolkit::recognises_xml),
        read: hpctoolkit::read_xml,
    },
    Format { name: "jcmd's code list", recognises: code_list::recognises, read: code_list::read },
    Format { name: "Chrome trace events", recognises: chrome::recognises, read: chrome::read },
    Format { name: "V8's .cpuprofile", recognises: cpuprofile::recognises, read: cpuprofile::read },
    Format { name: "speedscope", recognises: speedscope::recognises, read: speedscope::read },
    Format { name: "perf script", recognises: perf::recognises, read: perf::read },
    Format {
        name: "",
        recognises: perf::refused::recognises_too_few_fields,
        read: perf::refused::refuse_too_few_fields,
    },
    Format { name: "folded stacks", recognises: folded::recognises, read: folded::read },
];

/// Those that have no mark at their start, by their names for `--input-format`.
const NAMED_FORMATS: [(&str, Reader); 6] = [
    ("folded", |source, needs| folded::read(source.into_text()?, needs)),
    ("perf", |source, needs| perf::read(source.into_text()?, needs)),
    ("pprof", pprof::read),
    ("chrome", |source, needs| chrome::read(source.into_text()?, needs)),
    ("cpuprofile", |source, needs| cpuprofile::read(source.into_text()?, needs)),
    ("speedscope", |source, needs| speedscope::read(source.into_text()?, needs)),
];

pub fn format_names() -> [&'static str; NAMED_FORMATS.len()] {
    NAMED_FORMATS.map(|(name, _)| name)
}

/// Source code and prose name a format's tags too, but not on a line that begins with a tag.
fn has_markup_line(head: &[u8], recognises: fn(&[u8]) -> bool) -> bool {
    head.split(|&byte| byte == b'\n')
        .any(|line| line.trim_ascii_start().starts_with(b"<") && recognises(line))
}

/// Whether reading the folder that holds a file would read the file too.
pub fn is_profile(file: &std::path::Path) -> bool {
    let is_index = file.ends_with(MANIFEST_FILE)
        || file.ends_with("metrics/default.yaml")
        || file.extension().is_some_and(|end| end == "metric-db");
    // hotseam's own pages and pictures hold names from their inputs, which could pass for a format's marks.
    let is_picture =
        file.extension().is_some_and(|end| ["html", "svg", "dot"].iter().any(|ours| end == *ours));
    is_index
        || !is_picture && !Opener::new(Needs::default()).file(file).is_err_and(|error| error.is_foreign())
}

fn read_source(source: Source, needs: Needs) -> Result<Run, Problem> {
    // Most readers keep what came before an error, but a decompression bomb is refused whole.
    let growth = source.growth.clone();
    let outcome = read_by_content(source, needs);
    growth.check().and(outcome)
}

fn read_by_content(source: Source, needs: Needs) -> Result<Run, Problem> {
    let find =
        |formats: &'static [Format], head: &[u8]| formats.iter().find(|format| (format.recognises)(head));
    if source.head().is_empty() {
        return Err(Problem::Whole(
            "the file is empty; what wrote it may have been killed, or may still be running".into(),
        ));
    }
    if let Some((name, read)) = NAMED_FORMATS.iter().find(|(name, _)| Some(*name) == needs.format) {
        return match read(source, needs)
            .and_then(|run| if run.metrics.is_empty() { Err(foreign()) } else { Ok(run) })
        {
            Err(Problem::Foreign(_)) => {
                Err(Problem::Foreign(format!("it holds nothing in the format {name}")))
            }
            outcome => outcome,
        };
    }
    if let Some(format) = find(BINARY_FORMATS, source.head()) {
        return (format.read)(source, needs);
    }
    let text = source.into_text()?;
    let format = find(TEXT_FORMATS, lines::plain_text(text.head()).as_bytes());
    if let Some(format) = format {
        return (format.read)(text, needs);
    }
    let is_text = !text.head().iter().take(1024).any(|&byte| byte == 0);
    is_text.then(|| console::read(text)).transpose()?.filter(|run| !run.is_empty()).ok_or_else(foreign)
}

fn foreign() -> Problem {
    let names = BINARY_FORMATS.iter().chain(TEXT_FORMATS).map(|format| format.name);
    Problem::Foreign(format!(
        "not a format that hotseam reads ({}, -XX:+PrintCompilation or -Xlog:jit text, console output of SystemDS or Spark); if it is one, name it with --input-format",
        Vec::from_iter(names.filter(|name| !name.is_empty())).join(", ")
    ))
}
