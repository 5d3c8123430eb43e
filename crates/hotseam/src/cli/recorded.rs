//! What the commands that record do with a new run folder.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;

use super::{inputs, output, page};
use crate::analysis::answers::report::Report;
use crate::formats::jvm::jfr::mask_secrets;
use crate::model::manifest::{FileEntry, METHOD_SIZES_FILE, Role};
use crate::model::{Needs, OrderedSet};
use crate::record::{self, Recorded};
use crate::render::json;
use crate::session::{Inputs, Session};

const REPORT_FILE: &str = "report.json";
const PAGE_FILE: &str = "report.html";

/// The program's own recording may have put secrets into ours.
pub fn without_secrets(mut recorded: Recorded) -> Recorded {
    let files = recorded.manifest.processes.iter().flat_map(|process| &process.files);
    let recordings = files.filter(|file| matches!(file.role, Role::Recording | Role::UnfinishedChunk));
    let warnings = recordings.filter_map(|file| mask_or_warn(&recorded.folder.join(&file.path)));
    recorded.manifest.warnings.extend(warnings);
    recorded
}

pub fn mask_or_warn(recording: &Path) -> Option<String> {
    // hotseam may just have moved a file that the watchdog comes for, and then masks it itself.
    let error = mask_secrets(recording).err().filter(|error| error.kind() != io::ErrorKind::NotFound)?;
    let name = recording.file_name()?.display();
    Some(format!("{name} may hold environment variables, which could not be masked: {error}"))
}

/// Shows the report on stderr, since stdout is the program's.
pub fn show(session: &Session, report: &Report) -> Result<()> {
    write!(anstream::stderr(), "\n{}\n", output::layout(report, io::stderr()))?;
    output::warn_of(&session.warnings());
    Ok(())
}

/// Gives the report to `read`, and leaves it and the page in the folder.
pub fn report_on(
    recorded: &mut Recorded,
    read: impl FnOnce(&Session, &Report) -> Result<()>,
) -> Result<Report> {
    let entries = recorded.manifest.processes.iter().flat_map(|process| &process.class_path);
    let inputs = Inputs {
        paths: vec![recorded.folder.clone()],
        // The JVM passes over entries that do not exist, and many start scripts have some.
        class_path: OrderedSet::from_iter(entries.filter(|entry| entry.exists()).cloned())
            .into_iter()
            .collect(),
        // On a full disk the manifest lacks the last ones, and the report can still be shown.
        warnings: recorded.manifest.warnings.clone(),
        ..Inputs::default()
    };
    let session = inputs::with_progress(None, |progress| inputs.open(Needs::JOIN, progress))?;
    let (sizes_kept, report) = (keep_method_sizes(recorded, &session), session.report(false));
    let written = output::write_file(&recorded.folder.join(REPORT_FILE), |file| {
        json::write(file, &report, &session.warnings())
    });
    read(&session, &report)?;
    if let Err(error) = sizes_kept
        .and(written)
        .and_then(|()| page::write(session.into_page(&report), None, &recorded.folder.join(PAGE_FILE)))
    {
        output::tell("warning", &format!("{error:#}"));
    }
    Ok(report)
}

fn keep_method_sizes(recorded: &mut Recorded, session: &Session) -> Result<()> {
    let Some((process, write)) = recorded.manifest.processes.first_mut().zip(session.method_sizes()) else {
        return Ok(());
    };
    output::write_file(&recorded.folder.join(METHOD_SIZES_FILE), write)?;
    process.files.push(FileEntry { path: METHOD_SIZES_FILE.into(), role: Role::MethodSizes });
    record::write_manifest(&recorded.folder, &recorded.manifest)
}
