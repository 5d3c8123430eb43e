//! Writes the page, for the commands that leave one.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::output;

use crate::analysis::answers::page::Page;
use crate::formats::input::source_files;
use crate::render::html;

pub fn write(mut page: Page, source_folder: Option<&Path>, path: &Path) -> anyhow::Result<()> {
    if let Some(folder) = source_folder {
        page.sources = source_files::find(folder, page.wanted_sources().iter().map(String::as_str))?;
        if page.sources.is_empty() {
            output::tell("warning", &format!("{} has no source file of the profiled code", folder.display()));
        }
    }
    output::write_to(path, |out| html::write(&page, out))?;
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
