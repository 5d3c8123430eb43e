//! Writes the page, for the commands that leave one.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::output;

use crate::analysis::answers::page::{Changes, Page, page};
use crate::analysis::answers::report::Report;
use crate::formats::source_files;
use crate::model::Run;
use crate::render::html;

pub fn write(
    run: &mut Run,
    report: &Report,
    source_folder: Option<&Path>,
    path: &Path,
) -> anyhow::Result<()> {
    let mut page = page(run, report);
    if let Some(folder) = source_folder {
        page.sources = source_files::find(folder, page.wanted_sources().iter().map(String::as_str))?;
        if page.sources.is_empty() {
            output::tell("warning", &format!("{} has no source file of the profiled code", folder.display()));
        }
    }
    save(&page, path)
}

pub fn write_with_changes(
    run: &mut Run,
    report: &Report,
    changes: Changes,
    path: &Path,
) -> anyhow::Result<()> {
    save(&Page { changes: Some(changes), ..page(run, report) }, path)
}

fn save(page: &Page, path: &Path) -> anyhow::Result<()> {
    output::write_to(path, |out| html::write(page, out))?;
    output::tell("page", &path.display().to_string());
    Ok(())
}

/// A new file in a folder that only its owner can read.
pub fn temporary_path() -> anyhow::Result<PathBuf> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder =
        builder.prefix("hotseam-").tempdir().context("no temporary folder can be made for the page")?;
    Ok(folder.keep().join("report.html"))
}
