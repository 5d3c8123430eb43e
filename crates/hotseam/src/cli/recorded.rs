//! What the commands that record do with a new run folder.

use std::io::{self, Write};

use super::output::Output;
use super::{inputs, output, page};
use crate::analysis::answers::report::{Report, report};
use crate::formats::{class_file, method_sizes};
use crate::model::manifest::{FileEntry, METHOD_SIZES_FILE, Role};
use crate::model::{Needs, Run};
use crate::record::{self, Recorded};
use crate::render::json;

const REPORT_FILE: &str = "report.json";
const PAGE_FILE: &str = "report.html";

/// Shows the report on stderr, and leaves it and the page in the folder.
pub fn report_on(recorded: &mut Recorded) -> anyhow::Result<(Run, Report)> {
    report_and_show(recorded, |report, warnings| {
        write!(anstream::stderr(), "\n{}\n", output::layout(report, io::stderr()))?;
        output::warn_of(warnings);
        Ok(())
    })
}

/// The same on stdout, for when no program has a claim to it.
pub fn print_report_on(recorded: &mut Recorded, output: &Output) -> anyhow::Result<(Run, Report)> {
    report_and_show(recorded, |report, warnings| output.print(report, warnings))
}

/// The same, unseen.
pub fn save_report_on(recorded: &mut Recorded) -> anyhow::Result<(Run, Report)> {
    report_and_show(recorded, |_, _| Ok(()))
}

fn report_and_show(
    recorded: &mut Recorded,
    show: impl FnOnce(&Report, &[String]) -> anyhow::Result<()>,
) -> anyhow::Result<(Run, Report)> {
    let mut run = inputs::open(std::slice::from_ref(&recorded.folder), &[], &[], Needs::JOIN)?;
    let sizes_kept = keep_method_sizes(recorded, &mut run);
    // On a full disk the manifest lacks the last warnings, and the report can still be shown.
    recorded.manifest.warnings.iter().for_each(|warning| run.warn(warning));
    let (report, warnings) = (report(&run, false, &[]), run.warnings());
    let written =
        output::write_file(&recorded.folder.join(REPORT_FILE), |file| json::write(file, &report, &warnings));
    show(&report, &warnings)?;
    if let Err(error) = sizes_kept
        .and(written)
        .and_then(|()| page::write(&mut run, &report, None, &recorded.folder.join(PAGE_FILE)))
    {
        output::tell("warning", &format!("{error:#}"));
    }
    Ok((run, report))
}

fn keep_method_sizes(recorded: &mut Recorded, run: &mut Run) -> anyhow::Result<()> {
    let entries = recorded.manifest.processes.iter().flat_map(|process| &process.class_path);
    // The JVM passes over entries that do not exist, and many start scripts have some.
    let class_path: indexmap::IndexSet<_> = entries.filter(|entry| entry.exists()).cloned().collect();
    class_file::load(run, &Vec::from_iter(class_path));
    let Some(process) = recorded.manifest.processes.first_mut().filter(|_| !run.code.is_empty()) else {
        return Ok(());
    };
    output::write_file(&recorded.folder.join(METHOD_SIZES_FILE), |file| method_sizes::write(run, file))?;
    process.files.push(FileEntry { path: METHOD_SIZES_FILE.into(), role: Role::MethodSizes });
    record::write_manifest(&recorded.folder, &recorded.manifest)
}
